//! Gives the barrier of a grid its counter, as a hidden last parameter of the kernel.
//!
//! Each cooperative launch thus has a counter of its own, whatever else runs or has failed, and any
//! other launch can tell that it has none. The CUDA runtime layer passes it.
//!
//! It inlines, so it expects that [`crate::define`] has run.

use offload_kernel_abi::unit::GRID_PREFIX;

use crate::Error;
use crate::ir::{GLOBAL_SPACE, Module, Type, Value};
use crate::source::{readable, source_error};

/// What `<cooperative_groups.h>` calls for the counter's address.
const COUNTER: &str = "__offload_grid_counter";

pub fn lower(module: Module, has_host_code: bool) -> Result<(), Error> {
    let Some(counter) = module.function(COUNTER) else { return Ok(()) };
    let users = module.functions_reaching(|call| call.callee() == Some(counter));
    users.into_iter().filter(|it| !it.is_kernel()).for_each(|it| it.inline_always());
    module.run_portable_passes("always-inline");

    for function in module.defined_functions() {
        let mut calls = counter.calls();
        calls.retain(|call| call.block().function() == function);
        let Some(&first) = calls.first() else { continue };
        let name = function.name();
        if !function.is_kernel() {
            if !function.0.is_used() {
                calls.iter().for_each(|call| call.replace_and_erase(call.ty().zero()));
                continue;
            }
            let message = format!(
                "a grid cannot be synchronised in a function that is recursive or called through \
                 a pointer, as {} is; pass it the grid as a thread_group",
                readable(&name)
            );
            return Err(source_error(first, &message));
        } else if !has_host_code {
            let message = "a barrier for the whole grid needs the CUDA runtime layer; build the \
                           program with ol-nvcc";
            return Err(source_error(first, message));
        }
        let parameters = function.with_parameter(module, Type::pointer()).parameters();
        calls.iter().for_each(|call| call.replace_and_erase(parameters[parameters.len() - 1]));
        let mark =
            module.declare_global(&format!("{GRID_PREFIX}{name}"), Type::int(32), GLOBAL_SPACE);
        mark.set_initializer(Some(Value::i32(0)));
        mark.offer_to_host();
    }
    Ok(())
}
