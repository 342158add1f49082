//! Skips the runtime for a plain access that is plainly within its variable or allocation.
//!
//! LLVM then hoists the bounds out of loops, and folds the test away for a private array whose loop
//! it unrolls. Shared memory has no shortcut, since the checker records each access of it.

use super::{ADDRESS, BASE, BYTES};
use crate::ir::{Builder, Function, Linkage, Module, Type, Value};

/// The function that stands for [`offload_kernel_abi::Services::extent`].
pub const EXTENT: &str = "offload.extent";

pub fn extent_type() -> Type {
    Type::structure(&[Type::int(64); 2])
}

pub struct Shortcuts {
    /// Takes the arguments of an announcement, then a start, a size and an alignment.
    announce_unless_within: Function,
    extent: Function,
}

impl Shortcuts {
    pub fn new(module: Module, announce: Function) -> Self {
        let extent = module.add_function(EXTENT, Type::function(extent_type(), &[Type::pointer()]));
        extent.add_attributes(&["memory", "speculatable", "willreturn", "nosync"]);

        let number = Type::int(64);
        let mut types: Vec<_> = announce.parameters().into_iter().map(Value::ty).collect();
        let count = types.len();
        types.extend([number; 3]);
        let function = module.add_function("check.shortcut", Type::function(Type::void(), &types));
        function.0.set_linkage(Linkage::LLVMInternalLinkage);
        function.add_attributes(&["alwaysinline"]);
        let (b, parameters) = (Builder::at_end(function.append_block()), function.parameters());
        let (op, &[start, size, alignment]) = parameters.split_at(count) else {
            unreachable!("three were added");
        };
        let (address, bytes) = (b.cast_pointer(op[ADDRESS], number), op[BYTES]);
        let is_outside =
            b.or(b.below(size, bytes), b.below(b.sub(size, bytes), b.sub(address, start)));
        let is_misaligned = b.non_zero(b.and(address, b.add_constant(alignment, -1)));
        b.when(b.or(is_outside, is_misaligned), || {
            b.call(announce, op);
        });
        b.finish(None);
        Self { announce_unless_within: function, extent }
    }

    /// Replaces an announcement. `size` is that of the variable at its base, if there is one.
    pub fn take(&self, call: Value, size: Option<u64>, alignment: u32) {
        let (b, base) = (Builder::before(call), call.operand(BASE));
        let [start, size] = match size {
            Some(size) => [b.cast_pointer(base, Type::int(64)), Value::i64(size as i64)],
            None => {
                let extent = b.call(self.extent, &[base]);
                [0, 1].map(|field| b.part(extent, field))
            }
        };
        let bounds = [start, size, Value::i64(alignment.into())];
        b.call(self.announce_unless_within, &[&call.arguments()[..], &bounds].concat());
        call.erase();
    }
}
