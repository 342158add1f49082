//! The counter of a grid's barrier, which a kernel that has such a barrier takes as a hidden parameter.

use offload_client::{Device, ErrorKind, Program, Queue, Result, Symbol};
use offload_kernel_abi::unit::GRID_PREFIX;
use offload_sys::OL_ALLOC_TYPE_DEVICE;
use std::ffi::{CStr, CString, c_void};

/// A kernel, and whether it has that parameter.
pub fn find_kernel(program: Program, name: &CStr) -> Result<(Symbol, bool)> {
    let mark = CString::new([GRID_PREFIX.as_bytes(), name.to_bytes()].concat()).unwrap_or_default();
    let kernel = program.kernel(name)?;
    match program.variable(&mark) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok((kernel, false)),
        found => found.map(|_| (kernel, true)),
    }
}

/// Calls `submit` with one more argument: a new counter for a cooperative launch, and otherwise null.
///
/// # Safety
///
/// `arguments` must have an address for each of `sizes`.
#[cold]
pub unsafe fn launch(
    device: Device,
    queue: Queue,
    is_cooperative: bool,
    (arguments, sizes): (*mut *mut c_void, &[usize]),
    submit: impl Fn(*mut *mut c_void, &[usize]) -> Result,
) -> Result {
    let submit_with = |mut counter: usize| {
        // SAFETY: the caller vouches for that many.
        let given = (0..sizes.len()).map(|index| unsafe { *arguments.add(index) });
        let mut all: Vec<_> = given.chain([(&raw mut counter).cast()]).collect();
        submit(all.as_mut_ptr(), &[sizes, &[size_of::<usize>()]].concat())
    };
    if !is_cooperative {
        return submit_with(0);
    }
    let size = size_of::<u64>();
    let counter = device.allocate(OL_ALLOC_TYPE_DEVICE, size, size)?;
    // SAFETY: the memory has that size.
    let outcome = unsafe { queue.fill(counter, &[0], size) }.and_then(|()| submit_with(counter));
    // The memory stays until the work that is in queues now has run.
    outcome.and(offload_client::free(counter))
}
