//! Makes `__gpu_exit` end one thread on an AMD GPU, as it does elsewhere.

use crate::Error;
use crate::ir::{Builder, Module};
use crate::source::{readable, source_error};

/// `s_endpgm` ends the whole wavefront. One lane can end only by returning from the kernel.
pub fn run(module: Module) -> Result<(), Error> {
    let Some(exit) = module.function("llvm.amdgcn.endpgm") else { return Ok(()) };
    for function in module.functions_reaching(|call| call.callee() == Some(exit)) {
        if !function.is_kernel() {
            function.inline_always();
        }
    }
    module.run_portable_passes("always-inline");
    for call in exit.calls() {
        let block = call.block();
        let function = block.function();
        if !function.is_kernel() {
            let message = format!(
                "on an AMD GPU, __gpu_exit cannot be in a function that is recursive or called \
                 through a pointer, as {} is; return to the kernel instead",
                readable(&function.0.name())
            );
            return Err(source_error(function.0, &message));
        }
        block.split_before(call);
        Builder::at_end(block).finish(None);
        call.erase();
    }
    Ok(())
}
