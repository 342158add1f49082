//! The driver's entry points: those that our backend or LLVM's calls.

mod capture;
mod context;
mod device;
mod launch;
mod memory;
mod module;
mod shared;
mod stream;
mod strided;
mod transfer;

pub use capture::Capture;
pub use shared::Shared;

use crate::call::entries;
use crate::status::NOT_SUPPORTED;

/// A function that is exported, as it is by the driver, but that a caller should never reach.
macro_rules! refused {
    ($why:literal: $($name:ident)*) => {
        entries! { $(fn $name(call) { Err(call.refuse(NOT_SUPPORTED, $why)) })* }
    };
}

refused!("this is the old ABI, with 32-bit sizes or older rules; use the _v2 form":
    cuDeviceTotalMem cuMemGetInfo cuMemAlloc cuMemAllocHost cuMemFree cuMemHostRegister cuModuleGetGlobal
    cuMemcpyHtoD cuMemcpyDtoH cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync cuMemcpy3DAsync
    cuCtxPushCurrent cuCtxPopCurrent cuStreamDestroy cuDevicePrimaryCtxRelease
    cuDevicePrimaryCtxSetFlags);
refused!("this would destroy the memory of every other user of the context":
    cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2);
// LLVM's library will not start without these names, and never calls them for its C API.
refused!("the simulator does not implement this":
    cuMemAllocAsync cuMemFreeAsync);
