//! Links the objects of both executors with the table and the manifest that describe them.

use std::mem::offset_of;

use offload_image::cpu::{NOTE_SECTION, note, seal};
use offload_kernel_abi::{
    Checks, GlobalInfo, KernelInfo, Manifest, Services, TABLE_SYMBOL, Table, VERSION, Variant,
};

use super::reference::{self, StackSize};
use super::scalar::Program;
use super::vector::Code;
use super::{Unit, helpers};
use crate::Error;
use crate::clang::Clang;
use crate::front::CPU_PRINT;
use crate::ir::{Builder, Linkage, Module, Type, Value};

/// No start files, so that loading runs no code. The C library supplies `memcpy` and rare maths.
const LINKER_FLAGS: [&str; 8] = [
    "-shared",
    "-nostdlib",
    "-Wl,-z,defs,-z,noexecstack,-Bsymbolic,--threads=1",
    "-Wl,--exclude-libs,ALL",
    "-Wl,--as-needed",
    "-lgcc",
    "-lm",
    "-lc",
];

pub fn link(
    clang: &Clang,
    unit: &Unit,
    program: &Program,
    stack: StackSize,
    reference_object: Vec<u8>,
    vector_code: Vec<Code>,
) -> Result<Vec<u8>, Error> {
    let module = Module::new();
    let mut addresses = Vec::new();
    let mut address_of = |symbol: &str| {
        addresses.push(module.declare_global(symbol, Type::int(8), 0));
        addresses.len() as u32 - 1
    };
    let kernels = program.kernels.iter().map(|kernel| KernelInfo {
        name: kernel.name.clone(),
        role: kernel.role,
        parameters: kernel.parameters.clone(),
        shared_bytes: kernel.shared_bytes,
        max_group_threads: kernel.max_group_threads,
        reference: address_of(&reference::entry_symbol(kernel)),
        variants: (vector_code.iter().filter_map(|code| code.kernels.get(&kernel.name)))
            .flat_map(|code| &code.variants)
            .map(|(symbol, variant)| Variant { entry: address_of(symbol), ..*variant })
            .collect(),
        may_wait: kernel.may_wait,
    });
    let kernels = kernels.collect();
    let globals = program.globals.iter().map(|global| GlobalInfo {
        name: global.name.clone(),
        address: address_of(&global.symbol),
        size: global.size,
        writable: global.writable,
    });
    let globals = globals.collect();
    let manifest = Manifest {
        version: VERSION,
        address_count: addresses.len() as u32,
        stack_bytes: stack.usable,
        stack_reserve: stack.reserve,
        checks: match unit.options {
            options if !options.check => Checks::Nothing,
            options if options.is_for_program => Checks::Program,
            _ => Checks::Kernels,
        },
        kernels,
        globals,
    };

    addresses.insert(0, Type::pointer().zero());
    let table = Value::array(Type::pointer(), &addresses);
    module.define_global(TABLE_SYMBOL, table, Linkage::LLVMExternalLinkage).export();
    let print = Type::function(Type::int(32), &[Type::pointer(), Type::pointer(), Type::int(64)]);
    define_service(module, CPU_PRINT, print, offset_of!(Services, print), Type::int(32));
    helpers::define(module);
    let note =
        module.define_global("note", Value::bytes(&note(&manifest)), Linkage::LLVMInternalLinkage);
    note.aligned(4).set_section(NOTE_SECTION);
    note.set_read_only(true);
    let mut objects = vec![unit.machine.emit(module).map_err(Error::Internal)?, reference_object];
    objects.extend(vector_code.into_iter().map(|code| code.object));

    let mut image = clang.link(&objects, &LINKER_FLAGS)?;
    seal(&mut image).map_err(|error| Error::Internal(error.to_string()))?;
    Ok(image)
}

/// Makes a service a function, which to both executors is one of a library like any other.
fn define_service(module: Module, name: &str, ty: Type, service: usize, result: Type) {
    let function = module.add_function(name, ty);
    function.0.set_linkage(Linkage::LLVMExternalLinkage);
    let b = Builder::at_end(function.append_block());
    let value = call_service(&b, service, result, &function.parameters());
    b.finish((!result.is_void()).then_some(value));
}

/// Calls the function at byte offset `service` in the runtime's `Services`.
pub fn call_service(b: &Builder, service: usize, result: Type, arguments: &[Value]) -> Value {
    let (module, pointer) = (b.module(), Type::pointer());
    let table = module.global(TABLE_SYMBOL).unwrap_or_else(|| {
        let table = module.declare_global(TABLE_SYMBOL, pointer, 0);
        table.export();
        table
    });
    let services = b.load(pointer, b.offset(table, offset_of!(Table, services) as i64));
    let function = b.load(pointer, b.offset(services, service as i64));
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    b.call_pointer(Type::function(result, &parameters), function, arguments)
}
