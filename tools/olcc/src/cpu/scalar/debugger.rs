//! Shows a debugger what the CPU device keeps elsewhere: a thread's ids, and shared variables.
//!
//! Expects shared variables that are still globals. Without optimisation each function gets them as
//! local variables, so they are there in every frame, inlined or not.

use super::shared::{functions_using, is_shared};
use crate::Error;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, DebugInfo, Kind, Module, Type};
use crate::source::variable_name;

type ByAxis = fn(usize) -> Primitive;

const IDS: [(&str, ByAxis); 4] = [
    ("threadIdx", Primitive::ThreadId),
    ("blockIdx", Primitive::GroupId),
    ("blockDim", Primitive::GroupSize),
    ("gridDim", Primitive::GridSize),
];

pub fn run(module: Module, optimise: bool) -> Result<(), Error> {
    if !optimise {
        add_locals(module)?;
    }
    let info = DebugInfo::new(module);
    for variable in module.globals() {
        info.place_plainly(variable);
        // It will have no one address.
        if is_shared(variable) {
            variable.hide_from_debugger();
        }
    }
    Ok(())
}

fn add_locals(module: Module) -> Result<(), Error> {
    let (info, number) = (DebugInfo::new(module), Type::int(32));
    for variable in module.globals().into_iter().filter(|&variable| is_shared(variable)) {
        // clang describes no declaration, so a dynamic array is shown as a pointer to its start.
        let described = variable.debug_variable();
        let (name, ty) = described.clone().unwrap_or_else(|| {
            let ty = variable.value_type();
            let element = if ty.kind() == Kind::LLVMArrayTypeKind { ty.element() } else { ty };
            (variable_name(&variable.name()), info.pointer_to(element))
        });
        for function in functions_using(variable)?.into_iter().filter(|f| f.has_debug_info()) {
            let b = Builder::at_start(function);
            let slot = b.variable(variable.ty());
            b.store(variable, slot);
            info.declare(slot, described.is_some(), &name, ty);
        }
    }

    let index = info.index_type();
    for function in module.defined_functions().into_iter().filter(|f| f.has_debug_info()) {
        let b = Builder::at_start(function);
        for (name, id) in IDS {
            let slot = b.variable(number.array(3));
            for axis in 0..3 {
                b.store(id(axis).call(&b, number, &[]), b.offset(slot, 4 * axis as i64));
            }
            info.declare(slot, false, name, index);
        }
    }
    Ok(())
}
