//! The sizes of a context's stack and heap, which the environment can raise.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use offload_hal::{Result, env};

/// Each limit, and the variables that set it: ours, and then LLVM's.
const VARIABLES: [(CUlimit, [&str; 2]); 2] = [
    (CU_LIMIT_STACK_SIZE, ["OFFLOAD_CUDA_STACK_SIZE", "LIBOMPTARGET_STACK_SIZE"]),
    (CU_LIMIT_MALLOC_HEAP_SIZE, ["OFFLOAD_CUDA_HEAP_SIZE", "LIBOMPTARGET_HEAP_SIZE"]),
];

/// What one variable asks for.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    which: CUlimit,
    variable: &'static str,
    bytes: usize,
}

impl Limit {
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

    /// Never lowers it, since other libraries share the context and may rely on what they have set.
    pub(crate) fn raise(self, context: &PrimaryContext) -> Result {
        let Self { which, variable, bytes } = self;
        let mut current = 0;
        // SAFETY: the driver writes one size.
        let raised = context.attempt(|cu| unsafe {
            cu.cuCtxGetLimit(&mut current, which)?;
            if current < bytes { cu.cuCtxSetLimit(which, bytes) } else { Ok(()) }
        });
        raised.map_err(|failure| {
            context.driver.error(failure, &format!(", asking for the {bytes} bytes of {variable}"))
        })
    }
}
