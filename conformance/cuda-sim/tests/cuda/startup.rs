//! Finding the driver, sharing it with others, and outliving it.

use crate::api::*;
use crate::harness::*;
use std::fs;

/// Why the CUDA platform has no devices.
fn absence() -> String {
    let runtime = Runtime::start();
    let mut platforms = Vec::<ol_platform_handle_t>::new();
    check(unsafe { olxIteratePlatforms(Some(collect), (&raw mut platforms).cast()) }).unwrap();
    assert!(runtime.gpus.is_empty());
    let property = OLX_PLATFORM_INFO_ABSENCE_REASON;
    text(|size, to| unsafe { olGetPlatformInfo(platforms[0], property, size, to) })
}

#[test]
fn an_unusable_driver_is_explained() {
    for (settings, reason) in [
        ("devices=0", "cuInit failed with CUDA_ERROR_NO_DEVICE (100): there is no device"),
        ("driver=11.2", "supports CUDA 11.2; 11.4 or later is needed"),
        ("fail=cuInit:1:803", "cuInit failed with error (803): the driver has no text for it"),
        ("fail=cuDriverGetVersion:1:34", "the CUDA toolkit's stub"),
        ("fail=cuDeviceGetName:2:999", "device 1: cuDeviceGetName failed"),
    ] {
        on_simulator(settings, || assert!(absence().contains(reason)));
    }
}

#[test]
fn a_missing_function_is_named() {
    isolated("", || {
        let (source, library) = (scratch("partial.c"), scratch("partial.so"));
        fs::write(&source, "int cuDriverGetVersion(int *v) { *v = 12000; return 0; }").unwrap();
        run("cc", &[&"-shared", &"-Wl,-soname,libcuda.so.1", &source, &"-o", &library]);
        let _loaded = unsafe { libloading::Library::new(&library) }.unwrap();
        assert_eq!(absence(), "libcuda.so.1 (CUDA 12.0) lacks the function cuCtxEnablePeerAccess");
    });
}

#[test]
fn listing_devices_gives_their_facts_and_makes_no_context() {
    on_simulator("devices=3,arch=sm_86,memory=512", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[2];
        let of = |property| text(|size, to| unsafe { olGetDeviceInfo(gpu, property, size, to) });
        assert_eq!(of(OLX_DEVICE_INFO_ARCHITECTURE), "sm_86");
        assert_eq!(of(OL_DEVICE_INFO_UID), "GPU-73696d75-6c61-7465-6420-677075202332");
        assert_eq!(device_info::<u64>(gpu, OL_DEVICE_INFO_GLOBAL_MEM_SIZE), 512 << 20);
        assert_eq!(device_info::<u64>(gpu, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE), 99 << 10);
        assert_clean();
    });
}

#[test]
fn the_callers_context_stays_current_and_its_memory_can_be_used() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let [first, second] = [0, 1].map(|device| made!(cuDevicePrimaryCtxRetain(device)));
        cu!(cuCtxSetCurrent(first));
        let theirs = Buffer(made!(cuMemAlloc_v2(64)), runtime.gpus[0]);
        for current in [0, second, first] {
            cu!(cuCtxSetCurrent(current));
            let program = Program::standard(theirs.1).unwrap();
            program.run(NOW, c"mixed", &[2, theirs.0, 300]).unwrap();
            assert_eq!(runtime.read_word(theirs), Ok(302));
            program.destroy().unwrap();
            assert_eq!(made!(cuCtxGetCurrent()), current);
        }
        assert_fails(runtime.read(theirs, 65), OL_ERRC_INVALID_ARGUMENT, &[]);
        assert_fails(
            runtime.read(Buffer(theirs.0, runtime.gpus[1]), 4),
            OL_ERRC_INVALID_ARGUMENT,
            &[],
        );

        drop(runtime);
        assert_eq!(cu!(cuMemFree_v2(theirs.0)), 0, "a shutdown must not reset the context");
        assert_eq!([0, 1].map(|device| cu!(cuDevicePrimaryCtxRelease_v2(device))), [0, 0]);
    });
}

#[test]
fn the_environment_raises_the_stack_and_heap_limits() {
    on_simulator("", || {
        let set = |name, value| unsafe { std::env::set_var(name, value) };
        let limits = || -> Result<_> {
            let (runtime, null) = (Runtime::start(), std::ptr::null_mut());
            let context =
                output(|to| unsafe { olxGetDeviceNativeHandle(runtime.gpus[1], null, to) })?;
            cu!(cuCtxSetCurrent(context));
            Ok([0, 2].map(|limit| made!(cuCtxGetLimit(limit))))
        };
        assert_eq!(limits(), Ok([1024, 8 << 20]));
        set("LIBOMPTARGET_STACK_SIZE", "4096");
        set("LIBOMPTARGET_HEAP_SIZE", "33554432");
        assert_eq!(limits(), Ok([4096, 32 << 20]));
        set("OFFLOAD_CUDA_STACK_SIZE", "8192");
        set("OFFLOAD_CUDA_HEAP_SIZE", "100");
        assert_eq!(limits(), Ok([8192, 8 << 20]));

        set("OFFLOAD_CUDA_STACK_SIZE", "1000000");
        assert_fails(
            limits(),
            OL_ERRC_INVALID_ARGUMENT,
            &["1000000 bytes of OFFLOAD_CUDA_STACK_SIZE"],
        );
        set("OFFLOAD_CUDA_HEAP_SIZE", "8G");
        check(unsafe { olInit() }).unwrap();
        let mut devices = Vec::<Device>::new();
        let listed =
            check(unsafe { olIterateDevices(Some(collect::<Device>), (&raw mut devices).cast()) });
        assert_fails(listed, OL_ERRC_INVALID_VALUE, &["OFFLOAD_CUDA_HEAP_SIZE", "whole number"]);
        check(unsafe { olShutDown() }).unwrap();
    });
}

#[test]
fn a_forked_child_has_no_gpu_and_is_told_why() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let memory = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        let mut status = -1;
        match unsafe { libc::fork() } {
            0 => unsafe {
                libc::_exit((!absence().contains("forked") || cu!(cudaSimFindings()) > 0).into())
            },
            child => unsafe { libc::waitpid(child, &mut status, 0) },
        };
        assert_eq!(status, 0);
        runtime.write(memory, &[1; 4]).unwrap();
    });
}

#[test]
fn an_exit_handler_can_clean_up_after_the_driver_has_gone() {
    static mut PROGRAM: Option<Program> = None;
    extern "C" fn clean_up() {
        assert_eq!(cu!(cuInit(0)), 4);
        unsafe { PROGRAM }.unwrap().destroy().unwrap();
        check(unsafe { olShutDown() }).unwrap();
    }
    isolated("exit=early", || {
        cu!(cudaSimFindings());
        unsafe { libc::atexit(clean_up) };
        let runtime = std::mem::ManuallyDrop::new(Runtime::start());
        let gpu = runtime.gpus[0];
        let memory = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 4 << 20).unwrap();
        fill(queue(gpu).unwrap(), memory, &[1], 4 << 20).unwrap();
        unsafe { PROGRAM = Some(Program::standard(gpu).unwrap()) };
    });
}
