//! The simulator catches what it claims to. Each test is a client that breaks a rule.

use crate::harness::*;
use std::ffi::CString;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// Long enough that nothing runs unless it is waited for.
const NEVER: &str = "delay=4000000000";

/// The call fails with this status, and with one finding.
macro_rules! refused {
    ($status:literal, $($call:tt)*) => {{
        let before = cu!(cudaSimFindings());
        assert_eq!((cu!($($call)*), cu!(cudaSimFindings()) - before), ($status, 1));
    }};
}

/// Makes device 0's context current, and gives it and a stream.
fn start() -> (usize, usize) {
    cu!(cuInit(0));
    let context = made!(cuDevicePrimaryCtxRetain(0));
    cu!(cuCtxSetCurrent(context));
    (context, made!(cuStreamCreate(1)))
}

#[test]
fn calls_need_the_right_context_and_abi() {
    isolated("", || {
        let mut out = 0usize;
        refused!(3, cuDeviceGetCount(&raw mut out));
        let (_, stream) = start();
        refused!(801, cuMemAlloc(&raw mut out, 8));
        cu!(cuCtxSetCurrent(0));
        refused!(201, cuStreamQuery(stream));
        cu!(cuCtxSetCurrent(made!(cuDevicePrimaryCtxRetain(1))));
        refused!(400, cuStreamQuery(stream));
        let event = made!(cuEventCreate(2));
        refused!(400, cuEventQuery(event));
        refused!(0, cuDevicePrimaryCtxRelease_v2(1));
        refused!(201, cuDevicePrimaryCtxRelease_v2(1));
    });
}

#[test]
fn a_capture_forbids_unsafe_calls_as_the_modes_say() {
    isolated("", || {
        let (context, captured) = start();
        let other = made!(cuStreamCreate(1));
        let query = move |mut mode: u32| {
            cu!(cuCtxSetCurrent(context));
            cu!(cuThreadExchangeStreamCaptureMode(&raw mut mode));
            cu!(cuStreamQuery(other))
        };
        // For each mode of the capture: a query in each mode on its thread, and on another.
        let expected = [[[900, 900, 0], [900, 0, 0]], [[900, 900, 0], [0; 3]], [[0; 3]; 2]];
        for (mode, expected) in expected.into_iter().enumerate() {
            cu!(cuStreamBeginCapture_v2(captured, mode));
            let elsewhere = std::thread::spawn(move || [0, 1, 2].map(query)).join().unwrap();
            assert_eq!([[0, 1, 2].map(query), elsewhere], expected);
            cu!(cuStreamEndCapture(captured, 0));
        }
    });
}

#[test]
fn work_is_late_and_keeps_its_memory() {
    isolated(NEVER, || {
        let (context, stream) = start();
        let (device, host) = (made!(cuMemAlloc_v2(64)), made!(cuMemAllocHost_v2(64)));
        let first_byte = || unsafe { (host as *const u8).read_volatile() };
        cu!(cuMemsetD8Async(device, 9, 64, stream));
        cu!(cuMemcpyDtoHAsync_v2(host, device, 64, stream));
        assert_eq!((cu!(cuStreamQuery(stream)), first_byte()), (600, 0xcd));
        refused!(1, cuMemFree_v2(device));
        assert_eq!((cu!(cuStreamSynchronize(stream)), first_byte()), (0, 9));

        refused!(1, cuMemsetD32Async(device + 2, 0, 1, stream));
        refused!(1, cuMemsetD8Async(device + 1, 0, 64, stream));
        refused!(1, cuMemcpyHtoDAsync_v2(device, device, 8, stream));
        refused!(1, cuMemFree_v2(host));
        let peer = made!(cuDevicePrimaryCtxRetain(1));
        refused!(1, cuMemcpyPeerAsync(device, peer, host, context, 8, stream));
    });
}

#[test]
fn work_finishes_unasked_and_a_callback_may_not_call_the_driver() {
    static STATUS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn callback(stream: usize) {
        STATUS.store(cu!(cuStreamQuery(stream)), SeqCst);
    }
    isolated("", || {
        let (_, stream) = start();
        cu!(cuLaunchHostFunc(stream, callback as *const (), stream));
        while STATUS.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        assert_eq!(STATUS.load(SeqCst), 800);
    });
}

#[test]
fn the_host_cannot_touch_device_memory() {
    let touch = || unsafe {
        start();
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        (made!(cuMemAlloc_v2(64)) as *mut u8).write_volatile(1);
    };
    if let Some(output) = in_child("", touch) {
        assert_eq!(output.status.signal(), Some(libc::SIGSEGV));
        assert!(String::from_utf8_lossy(&output.stderr).contains("the host touched device memory"));
    }
}

#[test]
fn launches_are_checked_against_the_image() {
    isolated("driver=12.2", || {
        let (_, stream) = start();
        for bytes in
            [image("12.cubin"), CString::new(image("sm_90.ptx")).unwrap().into_bytes_with_nul()]
        {
            let module = made!(cuModuleLoadDataEx(bytes.as_ptr(), 0, 0, 0));
            let [mixed, init] = [c"mixed", c"nvptx$device$init"]
                .map(|name| made!(cuModuleGetFunction(module, name.as_ptr())));
            let (arguments, sizes) = ([0usize; 3], [18usize, 24]);
            let [exact, padded] = [0, 1]
                .map(|at| [1, arguments.as_ptr() as usize, 2, &raw const sizes[at] as usize, 0]);
            refused!(701, cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 0, stream, 0, padded.as_ptr()));
            refused!(1, cuLaunchKernel(mixed, 1, 0, 1, 1, 1, 1, 0, stream, 0, exact.as_ptr()));
            refused!(
                1,
                cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 49 << 10, stream, 0, exact.as_ptr())
            );
            refused!(1, cuLaunchKernel(init, 1, 1, 1, 2, 1, 1, 0, stream, 0, 0));
            // All that is wrong with this one is that the constructors have not run.
            refused!(1, cuLaunchKernel(mixed, 1, 1, 1, 1, 1, 1, 0, stream, 0, exact.as_ptr()));
            refused!(500, cuFuncGetParamInfo(mixed, 0, 0, 0));
        }
    });
}

#[test]
fn timing_rows_and_virtual_memory_have_their_rules() {
    isolated(NEVER, || {
        let ((_, stream), mut out) = (start(), 0usize);
        let ([start, end, plain], device) =
            ([0, 0, 2].map(|flags| made!(cuEventCreate(flags))), made!(cuMemAlloc_v2(64)));
        cu!(cuEventRecord(start, stream));
        cu!(cuEventRecord(plain, stream));
        cu!(cuMemsetD8Async(device, 0, 64, stream));
        cu!(cuEventRecord(end, stream));
        assert_eq!(cu!(cuEventElapsedTime(&raw mut out, start, end)), 600);
        refused!(400, cuEventElapsedTime(&raw mut out, start, plain));
        refused!(1, cuMemPrefetchAsync(device, 64, 0, stream));
        refused!(720, cuLaunchCooperativeKernel(0, 133, 1, 1, 1, 1, 1, 0, stream, 0));

        let rows = |pitch: usize, height: usize| {
            let side = |start| [0, 0, 0, 0, 2, 0, start, 0, 0, pitch, height];
            [&side(device)[..], &side(device + 32), &[4, 2, 2]].concat()
        };
        assert_eq!(cu!(cuMemcpy3DAsync_v2(rows(8, 2).leak().as_ptr(), stream)), 0);
        for (pitch, height) in [(3, 2), (8, 1), (8, 3)] {
            refused!(1, cuMemcpy3DAsync_v2(rows(pitch, height).leak().as_ptr(), stream));
        }

        let (size, private) = (2 << 20, [1u32, 0, 1, 0, 0, 0, 0, 0].to_vec());
        refused!(1, cuMemCreate(&raw mut out, 4096, private.as_ptr(), 0));
        let memory = made!(cuMemCreate(size, private.as_ptr(), 0));
        refused!(1, cuMemExportToShareableHandle(&raw mut out, memory, 1, 0));
        let address = made!(cuMemAddressReserve(size, 0, 0, 0));
        assert_eq!(cu!(cuMemMap(address, size, 0, memory, 0)), 0);
        refused!(1, cuMemsetD8Async(address, 0, 1, stream));
        assert_eq!(cu!(cuMemSetAccess(address, size, [1u32, 0, 3].as_ptr(), 1)), 0);
        assert_eq!(cu!(cuMemsetD8Async(address, 0, 1, stream)), 0);
        refused!(1, cuMemUnmap(address, size));
        refused!(1, cuMemAddressFree(address, size));
    });
}

#[test]
fn constructors_must_be_listed() {
    isolated("", || {
        let ((_, stream), cubin) = (start(), image("12.cubin"));
        let module = made!(cuModuleLoadDataEx(cubin.as_ptr(), 0, 0, 0));
        let init = made!(cuModuleGetFunction(module, c"nvptx$device$init".as_ptr()));
        cu!(cuLaunchKernel(init, 1, 1, 1, 1, 1, 1, 0, stream, 0, 0));
        assert_eq!((cu!(cuStreamSynchronize(stream)), cu!(cudaSimFindings())), (719, 1));
    });
}
