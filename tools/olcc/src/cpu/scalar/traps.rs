//! Makes a trap or a failed assertion fail the launch instead of the process.
//!
//! Guarantees that every `unreachable` follows a call of [`Primitive::Trap`] or
//! [`Primitive::Exit`], and that no trap instruction is left.

use offload_kernel_abi::ASSERTION_REASON;

use crate::cpu::primitive::Primitive;
use crate::cpu::source_line;
use crate::ir::{Builder, Module, Opcode, Type, Value};
use crate::ptx::FAILED_ASSERTION;

pub fn run(module: Module) {
    if let Some(handler) = module.function("__cxa_pure_virtual").filter(|f| !f.is_defined()) {
        handler.0.set_linkage(crate::ir::Linkage::LLVMInternalLinkage);
        Builder::at_end(handler.append_block()).unreachable();
    }
    for block in module.functions().into_iter().flat_map(|function| function.blocks()) {
        let mut has_ended = false;
        for instruction in block.instructions() {
            let primitive = Primitive::called_by(instruction);
            has_ended |= matches!(primitive, Some(Primitive::Trap | Primitive::Exit));
            if matches!(instruction.intrinsic().as_deref(), Some("trap" | "debugtrap")) {
                trap_before(instruction, "trap");
                instruction.erase();
                has_ended = true;
            } else if let Some(what) = failed_assertion(instruction) {
                trap_before(instruction, &what);
                instruction.erase();
                has_ended = true;
            } else if instruction.is(Opcode::LLVMUnreachable) && !has_ended {
                trap_before(instruction, "unreachable code reached");
            }
        }
    }
}

/// PTX passes an assertion's texts as addresses, which are constants only after optimisation.
pub fn lower_lifted_assertions(module: Module) {
    for call in module.function(FAILED_ASSERTION).map_or(Vec::new(), |it| it.calls()) {
        let [text, file] = [0, 1].map(|index| call.operand(index).pointed_text());
        match (text, file, call.operand(2).as_int()) {
            (Some(text), Some(file), Some(line)) => {
                let reason = format!("{ASSERTION_REASON} `{text}` failed at {file}:{line}");
                Primitive::Trap.call(
                    &Builder::before(call),
                    Type::void(),
                    &[module.string(&reason)],
                );
            }
            _ => trap_before(call, &format!("{ASSERTION_REASON} failed")),
        }
        call.erase();
    }
}

fn failed_assertion(call: Value) -> Option<String> {
    call.callee().filter(|callee| callee.name() == "__assert_fail" && !call.is_used())?;
    let text = call.arguments().first().and_then(|text| text.pointed_text());
    let text = text.map_or(String::new(), |text| format!(" `{text}`"));
    Some(format!("{ASSERTION_REASON}{text} failed"))
}

fn trap_before(instruction: Value, what: &str) {
    let reason = source_line(instruction).map_or(what.into(), |place| format!("{what} at {place}"));
    let b = Builder::before(instruction);
    Primitive::Trap.call(&b, Type::void(), &[b.module().string(&reason)]);
}
