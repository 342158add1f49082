//! Skips the runtime for accesses that can be neither a race nor a read of unwritten memory: those of
//! private variables, and reads of constants.
//!
//! Their bounds are tested inline. LLVM folds the test away for a loop that it unrolls, so such a
//! variable can still live in registers.

use offload_kernel_abi::{Operand, Site};

use super::unwritten::Marks;
use super::{action_of, alignment_of, field, helper, operand};
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Function, Module, Opcode, Type, Value};

/// Whether an access is at a constant place within a private variable.
pub fn is_plainly_private(mut pointer: Value, bytes: Value) -> bool {
    let mut offset = 0i64;
    while pointer.is(Opcode::LLVMGetElementPtr) {
        let (constant, terms) = pointer.address_terms();
        if !terms.is_empty() {
            return false;
        }
        (pointer, offset) = (pointer.operand(0), offset.wrapping_add(constant));
    }
    let size = pointer.is(Opcode::LLVMAlloca).then(|| pointer.allocated_bytes()).flatten();
    let bytes = bytes.as_int().and_then(|bytes| u64::try_from(bytes).ok());
    let end = u64::try_from(offset).ok().zip(bytes).map(|(start, bytes)| start + bytes);
    size.zip(end).is_some_and(|(size, end)| end <= size)
}

/// The action of an announcement, if it is an access.
fn access_of(call: Value) -> Option<u32> {
    action_of(call).filter(|&action| Site::is_access(action))
}

pub struct Shortcuts {
    /// The inline test. It takes a site, an object, its size, and the offset, size and alignment of an access.
    pub function: Function,
}

impl Shortcuts {
    pub fn new(module: Module) -> Self {
        let (pointer, number) = (Type::pointer(), Type::int(64));
        let (function, b) =
            helper(module, "check.bounds", &[pointer, pointer, number, number, number, number]);
        let [site, object, size, offset, bytes, alignment] = function.parameters()[..] else {
            unreachable!("it has six")
        };
        let is_outside = b.or(b.below(size, bytes), b.below(b.sub(size, bytes), offset));
        let is_misaligned = b.non_zero(b.and(offset, b.add_constant(alignment, -1)));
        b.when(b.or(is_outside, is_misaligned), || {
            let (address, zero) = (b.reinterpret(offset, pointer), number.zero());
            let arguments = [site, address, bytes, pointer.zero(), object, zero, zero];
            Primitive::Check.call(&b, Type::int(32), &arguments);
        });
        b.finish(None);
        Self { function }
    }

    /// Removes an announcement that has turned out to be plainly private, and says whether it was.
    pub fn drop_if_idle(&self, call: Value) -> bool {
        let is_idle = access_of(call).is_some()
            && is_plainly_private(operand(call, Operand::Address), operand(call, Operand::Bytes));
        if is_idle {
            Marks::erase_with_marks(call);
        }
        is_idle
    }

    /// Replaces an announcement by the inline test, if that is enough. Its base and object are set.
    pub fn take(&self, call: Value) {
        let [address, bytes, base, object] =
            [Operand::Address, Operand::Bytes, Operand::Base, Operand::Object]
                .map(|it| operand(call, it));
        let (Some(action), Some(size)) = (access_of(call), field(object, 1)) else { return };
        let variable = base.without_constant_casts();
        let reads_constant = action & Site::WRITE == 0 && field(object, 2) == Some(0);
        if !variable.is(Opcode::LLVMAlloca) && !reads_constant {
            return;
        }
        let (b, site, number) = (Builder::before(call), call.operand(0), Type::int(64));
        let offset = b.sub(b.cast_pointer(address, number), b.cast_pointer(base, number));
        let [size, alignment] = [size, alignment_of(call)].map(|it| Value::i64(it as i64));
        b.call(self.function, &[site, object, size, offset, bytes, alignment]);
        Marks::erase_with_marks(call);
    }
}
