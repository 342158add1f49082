//! The sizes of a context's stack and heap, which the environment and the program can raise.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::{Outcome, unless};
use offload_hal::{Limit, Result, env};

/// Each limit, and the variables that set it: ours, and then LLVM's.
const VARIABLES: [(CUlimit, [&str; 2]); 2] = [
    (CU_LIMIT_STACK_SIZE, ["OFFLOAD_CUDA_STACK_SIZE", "LIBOMPTARGET_STACK_SIZE"]),
    (CU_LIMIT_MALLOC_HEAP_SIZE, ["OFFLOAD_CUDA_HEAP_SIZE", "LIBOMPTARGET_HEAP_SIZE"]),
];

/// What one variable asks for.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    which: CUlimit,
    variable: &'static str,
    bytes: usize,
}

impl Setting {
    pub(crate) fn from_environment() -> Result<Vec<Self>> {
        let mut limits = Vec::new();
        for (which, names) in VARIABLES {
            if let Some(variable) = names.into_iter().find(|name| env::value(name).is_some())
                && let Some(bytes) = env::number(variable, 0..=isize::MAX as usize)?
            {
                limits.push(Self { which, variable, bytes });
            }
        }
        Ok(limits)
    }

    pub(crate) fn apply(self, context: &PrimaryContext) -> Result {
        let Self { which, variable, bytes } = self;
        raise(context, which, bytes).map_err(|failure| {
            context.driver.error(failure, &format!(", asking for the {bytes} bytes of {variable}"))
        })
    }
}

/// Never lowers it, since other libraries share the context and may rely on what they have set.
fn raise(context: &PrimaryContext, which: CUlimit, bytes: usize) -> Outcome {
    if current(context, which)? >= bytes {
        return Ok(());
    }
    // SAFETY: the call has no pointers.
    context.attempt(|cu| unsafe { cu.cuCtxSetLimit(which, bytes) })
}

fn current(context: &PrimaryContext, which: CUlimit) -> Outcome<usize> {
    let mut bytes = 0;
    // SAFETY: the driver writes one size.
    context.attempt(|cu| unsafe { cu.cuCtxGetLimit(&mut bytes, which) }).map(|()| bytes)
}

/// Gives the limit afterwards, which is the old one if the driver has refused the size.
pub(crate) fn try_raise(context: &PrimaryContext, limit: Limit, bytes: usize) -> Result<usize> {
    let which = match limit {
        Limit::Stack => CU_LIMIT_STACK_SIZE,
        Limit::Heap => CU_LIMIT_MALLOC_HEAP_SIZE,
    };
    unless(CUDA_ERROR_OUT_OF_MEMORY, unless(CUDA_ERROR_INVALID_VALUE, raise(context, which, bytes)))
        .and_then(|_| current(context, which))
        .map_err(|failure| context.error(failure))
}
