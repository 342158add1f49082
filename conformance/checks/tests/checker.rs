//! `olcc --check` through the C API, against the runtime's own record of allocations.

use offload_capi as _;
use offload_sys::*;
use std::ffi::{CStr, c_void};
use std::path::Path;
use std::ptr::null_mut;

/// Makes a call and gives its error's text, if it fails.
macro_rules! failure {
    ($call:expr) => {
        // SAFETY: every pointer is valid, but for those that the checked kernel is to refuse.
        unsafe {
            $call.as_ref().map(|it| CStr::from_ptr(it.Details).to_string_lossy().into_owned())
        }
    };
}

macro_rules! succeed {
    ($call:expr) => {
        assert_eq!(failure!($call), None, "{}", stringify!($call))
    };
}

unsafe extern "C" fn keep_last_two(device: ol_device_handle_t, data: *mut c_void) -> bool {
    // SAFETY: it is the array of the one caller.
    let pair = unsafe { &mut *data.cast::<[ol_device_handle_t; 2]>() };
    *pair = [pair[1], device];
    true
}

#[test]
fn a_launch_fails_for_memory_that_is_not_the_kernels_to_use() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/store.cu");
    let options = olcc::Options { check: true, ..Default::default() };
    let image = olcc::compile(&source, &options).unwrap().image;
    let (mut pair, mut program, mut kernel) = ([null_mut(); 2], null_mut(), null_mut());
    // SAFETY: no other thread of this process reads the environment yet.
    unsafe { std::env::set_var("OFFLOAD_CHECK_EXIT_CODE", "0") };
    succeed!(olInit());
    succeed!(olIterateDevices(Some(keep_last_two), (&raw mut pair).cast()));
    let [cpu, host] = pair;
    succeed!(olCreateProgram(cpu, image.as_ptr().cast(), image.len(), &mut program));
    succeed!(olGetSymbol(program, c"store".as_ptr(), OL_SYMBOL_KIND_KERNEL, &mut kernel));

    let allocate = |device, kind, bytes| {
        let mut address = null_mut();
        succeed!(olMemAlloc(device, kind, bytes, &mut address));
        address
    };
    let launch = |address: *mut c_void, offset: isize| {
        let (arguments, mut queue) = ([address as isize, offset], null_mut());
        let one = ol_dimensions_t { x: 1, y: 1, z: 1 };
        let size = ol_kernel_launch_size_args_t {
            Dimensions: 1,
            NumGroups: one,
            GroupSize: one,
            DynSharedMemory: 0,
        };
        succeed!(olCreateQueue(cpu, &mut queue));
        succeed!(olLaunchKernel(queue, cpu, kernel, arguments.as_ptr().cast(), 16, &size));
        let outcome = failure!(olSyncQueue(queue));
        succeed!(olDestroyQueue(queue));
        outcome.unwrap_or_default()
    };
    let expect = |report: String, words: &str| {
        let who = "kernel store, group [0, 0, 0], thread [0, 0, 0]: ";
        assert!([who, words, "store.cu:1"].iter().all(|part| report.contains(part)), "{report}");
    };

    let [first, second] = [(); 2].map(|()| allocate(cpu, OL_ALLOC_TYPE_DEVICE, 100));
    assert_eq!(launch(first, 99), "");
    expect(launch(first, 100), "out of bounds");
    expect(launch(first, second as isize - first as isize), "out of bounds");
    expect(launch(null_mut(), 8), "null pointer");
    expect(launch(c"read only".as_ptr().cast_mut().cast(), 0), "invalid address");
    let mut plain = [0u8; 4];
    assert_eq!((launch(plain.as_mut_ptr().cast(), 3), plain), (String::new(), [0, 0, 0, 1]));

    for (device, kind, bytes) in
        [(cpu, OL_ALLOC_TYPE_MANAGED, 100), (host, OL_ALLOC_TYPE_HOST, 300 << 20)]
    {
        let freed = allocate(device, kind, bytes);
        succeed!(olMemFree(freed));
        let next = allocate(device, kind, bytes);
        expect(launch(freed, 5), "use of freed memory");
        assert_eq!(launch(next, 5), "");
    }
    succeed!(olShutDown());
}
