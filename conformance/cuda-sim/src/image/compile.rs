//! Making PTX runnable, where a driver would compile it for the GPU.

use super::Refusal;
use crate::status::*;
use offload_jit::{Environment, Error, Isa, Target};
use std::sync::LazyLock;

/// As at `cuInit`. What a test sets later is meant for the library's use of olcc, not for ours.
pub static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(Environment::of_process);

/// What olcc gives a meaning in names: lists of constructors, which here are the loader's to run,
/// and escapes.
const RESERVED: [(&str, &str); 4] = [
    ("nvptx$device$", "nvptx_device_"),
    ("__init_array_", "$init_array_"),
    ("__fini_array_", "$fini_array_"),
    ("$u", "$_u"),
];

/// What a symbol of the PTX is called in the compiled image.
pub fn compiled_name(text: &str) -> String {
    RESERVED.iter().fold(text.into(), |text, (reserved, plain)| text.replace(reserved, plain))
}

/// Gives a CPU image that computes what the PTX says.
pub fn compile(ptx: &str) -> std::result::Result<Vec<u8>, Refusal> {
    // A driver lets the host find every variable, visible or not.
    let ptx = compiled_name(ptx).replace("\n.global ", "\n.visible .global ");
    let ptx = ptx.replace("\n.const ", "\n.visible .const ");
    offload_jit::compile_in(&ENVIRONMENT, ptx.as_bytes(), Target::Cpu(Isa::detect())).map_err(
        |cause| match cause {
            Error::Input(log) => (INVALID_PTX, log),
            Error::Tool(log) | Error::Setting(log) => (JIT_COMPILER_NOT_FOUND, log),
        },
    )
}
