//! Turns each `printf` into a call with a format and a struct of the arguments, which is what
//! NVIDIA's driver takes, and our functions for the CPU device and AMD GPUs as well.

use super::{Device, Vendor};
use crate::ir::{Builder, Module, Type, Value};
use crate::source::source_error;
use crate::{Error, amd};

/// The CPU device's function. It also takes the size of the struct.
pub const CPU_PRINT: &str = "offload.printf";

pub fn lower(module: Module, device: &Device) -> Result<(), Error> {
    let printf = module.function("printf").filter(|function| !function.is_defined());
    for call in printf.map_or(Vec::new(), |function| function.calls()) {
        let (b, arguments) = (Builder::before(call), call.arguments());
        let Some((&format, values)) = arguments.split_first() else { continue };
        let types: Vec<_> = values.iter().map(|value| value.ty()).collect();
        if !types.iter().all(|ty| ty.is_machine_scalar()) {
            return Err(source_error(call, "printf takes only numbers and pointers"));
        }
        let ty = Type::structure(&types);
        let packed = b.variable(ty).aligned(8);
        for (&value, index) in values.iter().zip(0..) {
            b.store(value, b.offset(packed, ty.field(index).1 as i64));
        }

        let size = Value::i64(ty.size() as i64);
        let generic = |pointer| b.cast_pointer(pointer, Type::pointer());
        let (name, arguments) = match device.vendor {
            Vendor::Cpu => (CPU_PRINT, vec![format, packed, size]),
            Vendor::Amd => (amd::print::PRINT, vec![generic(format), generic(packed), size]),
            _ => ("vprintf", vec![format, packed]),
        };
        let result = b.call(module.declare(name, Type::int(32), &arguments), &arguments);
        if call.ty() == result.ty() {
            call.replace_uses(result);
        }
        if !call.is_used() {
            call.erase();
        }
    }
    Ok(())
}
