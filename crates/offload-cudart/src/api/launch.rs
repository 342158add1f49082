//! Launches in all their forms.
//!
//! clang turns `kernel<<<...>>>(arguments)` into a push of the configuration, and then a call of the
//! kernel's stub, which pops that and calls `cudaLaunchKernel`.

use super::*;
use crate::kernel::{self, Launch};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

thread_local! {
    /// It has several if the arguments of a launch call a function that launches.
    static PUSHED: ManuallyDrop<RefCell<SmallVec<[Launch; 2]>>> =
        const { ManuallyDrop::new(RefCell::new(SmallVec::new_const())) };
    /// Whether the next `cudaLaunchKernel` is a stub's, which drops the result.
    static IS_IN_STUB: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn plain(grid: dim3, block: dim3, shared_bytes: usize, stream: cudaStream_t) -> Launch {
    Launch { grid, block, shared_bytes, stream, is_cooperative: false }
}

#[unsafe(no_mangle)]
pub extern "C" fn __offloadPushLaunch(
    gridDim: dim3,
    blockDim: dim3,
    sharedMem: usize,
    stream: cudaStream_t,
) {
    PUSHED.with(|all| all.borrow_mut().push(plain(gridDim, blockDim, sharedMem, stream)));
}

/// A stub that was called as a plain function gets a grid of nothing, which is then refused.
#[unsafe(no_mangle)]
pub extern "C" fn __cudaPopCallConfiguration(
    gridDim: &mut dim3,
    blockDim: &mut dim3,
    sharedMem: &mut usize,
    stream: &mut cudaStream_t,
) -> c_int {
    let launch = PUSHED.with(|all| {
        let mut all = all.borrow_mut();
        let launch = all.pop();
        // No destructor will free it.
        all.shrink_to_fit();
        launch
    });
    let launch = launch.unwrap_or(plain(dim3::line(0), dim3::line(0), 0, std::ptr::null_mut()));
    (*gridDim, *blockDim, *sharedMem, *stream) =
        (launch.grid, launch.block, launch.shared_bytes, launch.stream);
    IS_IN_STUB.set(true);
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaLaunchKernel(
    func: *const c_void,
    gridDim: dim3,
    blockDim: dim3,
    args: *mut *mut c_void,
    sharedMem: usize,
    stream: cudaStream_t,
) -> cudaError_t {
    let is_in_stub = IS_IN_STUB.replace(false);
    call(|| {
        // SAFETY: the caller vouches for the arguments and the kernel.
        let outcome = unsafe { plain(gridDim, blockDim, sharedMem, stream).submit(func, args) };
        if let (true, Err(failure)) = (is_in_stub, &outcome) {
            kernel::note_refusal(func, failure);
        }
        outcome
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaLaunchCooperativeKernel(
    func: *const c_void,
    gridDim: dim3,
    blockDim: dim3,
    args: *mut *mut c_void,
    sharedMem: usize,
    stream: cudaStream_t,
) -> cudaError_t {
    let launch = Launch { is_cooperative: true, ..plain(gridDim, blockDim, sharedMem, stream) };
    // SAFETY: the caller vouches for the arguments and the kernel.
    call(|| unsafe { launch.submit(func, args) })
}

/// The attributes other than `cudaLaunchAttributeCooperative` are hints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaLaunchKernelExC(
    config: Option<&cudaLaunchConfig_t>,
    func: *const c_void,
    args: *mut *mut c_void,
) -> cudaError_t {
    call(|| {
        let it = given(config, "config")?;
        let mut launch = plain(it.gridDim, it.blockDim, it.dynamicSmemBytes, it.stream);
        require!(
            it.numAttrs == 0 || !it.attrs.is_null(),
            cudaErrorInvalidValue,
            "attrs is null; expected {} attributes",
            it.numAttrs
        );
        // SAFETY: the caller has that many attributes, each with the value that its id names, and
        // vouches for the arguments and the kernel.
        unsafe {
            for attribute in (0..it.numAttrs as usize).map(|index| &*it.attrs.add(index)) {
                let id = choice(attribute.id, cudaLaunchAttributeID::from_repr, "an attribute")?;
                if id == cudaLaunchAttributeID::cudaLaunchAttributeCooperative {
                    launch.is_cooperative = attribute.val.cooperative != 0;
                }
            }
            launch.submit(func, args)
        }
    })
}
