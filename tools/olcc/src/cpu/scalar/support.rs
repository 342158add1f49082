//! Refuses what the CPU device cannot run, with the line that asks for it.

use std::collections::HashSet;

use offload_kernel_abi::MAX_PRIVATE_BYTES;

use crate::Error;
use crate::cpu::check::MARK_PREFIX;
use crate::cpu::primitive::Primitive;
use crate::cpu::{SHARED_SPACE, source_error};
use crate::front::CPU_PRINT;
use crate::ir::{Function, Module, Opcode, Value};
use crate::ptx::FAILED_ASSERTION;
use crate::source::readable;

/// What kernels may take from the C library; each maths function also with `f` appended.
const LIBRARY: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf \
    erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma \
    llrint llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter pow remainder \
    rint round scalbn sin sinh sqrt tan tanh tgamma trunc \
    j0 j1 y0 y1 clock_gettime free malloc memcmp memcpy memmove memset strlen";

/// The names that the source uses and nothing will define. Optimisation may yet remove the uses.
pub fn undefined_symbols(module: Module) -> HashSet<String> {
    let is_provided = |name: &str| {
        let mut library = LIBRARY.split_whitespace();
        name.starts_with("llvm.")
            || name.starts_with(MARK_PREFIX)
            || [CPU_PRINT, FAILED_ASSERTION].contains(&name)
            || library.any(|known| name == known || name.strip_suffix('f') == Some(known))
    };
    let functions = module.functions().into_iter().filter(|&f| Primitive::of(f).is_none());
    let symbols = functions.map(|function| function.0).chain(module.globals());
    let missing = symbols.filter(|s| s.is_declaration() && s.ty().address_space() != SHARED_SPACE);
    missing.map(Value::name).filter(|name| !is_provided(name)).collect()
}

pub fn check(module: Module, undefined: &HashSet<String>) -> Result<(), Error> {
    let functions = module.functions().into_iter().map(|function| function.0);
    for symbol in functions.chain(module.globals()).filter(|s| undefined.contains(&s.name())) {
        if let Some(user) = symbol.users().pop() {
            // clang turns its builtin into a call of the function that NVIDIA's driver has.
            let name = readable(&symbol.name()).replace("vprintf", "__builtin_printf");
            let message = format!("{name} is not defined, and the CPU device does not provide it");
            return Err(match user.opcode() {
                Some(_) => source_error(user, &message),
                None => Error::Source(format!("olcc: error: {message}")),
            });
        }
    }
    for function in module.defined_functions() {
        let bytes = frame_bytes(function);
        if bytes > MAX_PRIVATE_BYTES as u64 {
            let message = format!(
                "this needs {bytes} bytes of private memory, and a thread has {MAX_PRIVATE_BYTES}"
            );
            return Err(source_error(function.0, &message));
        }
        for call in function.instructions().into_iter().filter(|i| i.is(Opcode::LLVMCall)) {
            let what = match call.intrinsic() {
                Some(name) if name.starts_with("nvvm.") => format!("NVIDIA's intrinsic {name}"),
                Some(name) if name == "va_start" => "a function with variable arguments".into(),
                _ => continue,
            };
            return Err(source_error(call, &format!("the CPU device cannot run {what}")));
        }
    }
    Ok(())
}

/// The size of a function's private variables, leaving out arrays of variable length.
pub fn frame_bytes(function: Function) -> u64 {
    let variables = function.instructions().into_iter().filter(|i| i.is(Opcode::LLVMAlloca));
    let sizes =
        variables.filter_map(|v| Some(v.allocated_bytes()?.next_multiple_of(v.alignment().into())));
    sizes.fold(0, u64::saturating_add)
}
