//! Traces an address back to the pointer that it was computed from, and to its variable if it has one.

use std::collections::HashMap;

use offload_kernel_abi::Object;

use super::constant;
use crate::cpu::scalar::{is_shared, source_name};
use crate::ir::{Builder, Function, Module, Opcode, Type, Value};
use crate::source::variable_name;

/// A plain pointer, and a pointer to an [`Object`] or null.
type Base = (Value, Value);

pub struct Provenance {
    module: Module,
    known: HashMap<Value, Base>,
}

impl Provenance {
    pub fn new(module: Module) -> Self {
        Self { module, known: HashMap::new() }
    }

    /// Both values are there wherever `pointer` is, in `function`.
    pub fn of(&mut self, mut pointer: Value, function: Function) -> Base {
        use Opcode::*;
        while let Some(LLVMGetElementPtr | LLVMAddrSpaceCast) =
            pointer.opcode().or(pointer.constant_opcode())
        {
            pointer = pointer.operand(0);
        }
        if let Some(&origin) = self.known.get(&pointer) {
            return origin;
        }
        let origin = match pointer.opcode() {
            Some(LLVMPHI) => return self.of_phi(pointer, function),
            Some(LLVMSelect) => {
                let [a, c] = [1, 2].map(|side| self.of(pointer.operand(side), function));
                let (b, condition) = (Builder::before(pointer), pointer.operand(0));
                (b.select(condition, a.0, c.0), b.select(condition, a.1, c.1))
            }
            opcode => {
                let b = opcode.map_or_else(
                    || Builder::at_start(function),
                    |_| Builder::before(pointer.next()),
                );
                let object = self.describe(pointer).unwrap_or(Type::pointer().zero());
                (b.cast_pointer(pointer, Type::pointer()), object)
            }
        };
        self.known.insert(pointer, origin);
        origin
    }

    fn of_phi(&mut self, phi: Value, function: Function) -> Base {
        let b = Builder::before(phi);
        let (base, object) = (b.phi(Type::pointer(), &[]), b.phi(Type::pointer(), &[]));
        self.known.insert(phi, (base, object));
        for (value, from) in phi.incoming() {
            let origin = self.of(value, function);
            base.add_incoming(origin.0, from);
            object.add_incoming(origin.1, from);
        }
        (base, object)
    }

    fn describe(&self, variable: Value) -> Option<Value> {
        let (name, bytes, is_writable) = if variable.is(Opcode::LLVMAlloca) {
            // Inlining and splitting append to a name.
            (variable.name().split('.').next()?.into(), variable.allocated_bytes()?, true)
        } else if !variable.is_global() || variable.as_function().is_some() {
            return None;
        } else if is_shared(variable) && variable.is_declaration() {
            (String::new(), Object::DYNAMIC_SHARED, true)
        } else {
            let name = variable_name(source_name(&variable.name()));
            (name, variable.value_type().size(), !variable.is_read_only())
        };
        let fields =
            [self.module.string(&name), Value::i64(bytes as i64), Value::i64(is_writable.into())];
        Some(constant(self.module, &fields))
    }
}
