//! Timing, rows, prefetching and sharing, where the driver's calls or its limits show.

use crate::api::*;
use crate::harness::*;
use crate::sharing::*;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

#[test]
fn times_stay_right_once_the_gpus_clock_has_run_for_a_week() {
    // A float of that many milliseconds is good to 64 of them.
    on_simulator("", || {
        check_times(|| {
            control("SkipSeconds", (7 * 24 * 3600,));
            std::thread::sleep(Duration::from_millis(1100));
        })
    });
}

#[test]
fn rows_take_one_call_or_else_one_for_each_slice_or_row() {
    on_simulator("", || {
        let (runtime, mut bytes) = (Runtime::start(), Vec::from_iter(0..=255));
        let (gpu, host) = (runtime.gpus[0], runtime.pageable(&mut bytes));
        let (queue, device) = (queue(gpu).unwrap(), allocate(gpu, KINDS[0], 256).unwrap());
        let upload = |slice: usize| {
            fill(NOW, device, &[0], 256).unwrap();
            let calls = trace(|| {
                copy_rows(queue, [device.0, 1, 2], [host.0, 10, slice], [1, 2, 3]).unwrap();
                sync(queue).unwrap();
            });
            let expected = [0, 10, slice, slice + 10, 2 * slice, 2 * slice + 10, 0];
            assert_eq!(runtime.read(device, 7).unwrap(), expected.map(|it| it as u8));
            ["cuMemcpy3DAsync_v2", "cuMemcpyHtoDAsync_v2"].map(|name| count(&calls, name))
        };
        assert_eq!(upload(40), [1, 0]);
        assert_eq!(upload(45), [3, 0]);
        // The driver refuses rows that run out of a registration, though the core was not told of it.
        let mut context = std::ptr::null_mut();
        check(unsafe { olxGetDeviceNativeHandle(gpu, std::ptr::null_mut(), &mut context) })
            .unwrap();
        cu!(cuCtxSetCurrent(context));
        assert_eq!(cu!(cuMemHostRegister_v2(host.0, 20, 0)), 0);
        assert_eq!(upload(40), [1, 6]);
        assert_eq!(cu!(cuMemHostUnregister(host.0)), 0);
    });
}

#[test]
fn only_managed_memory_is_prefetched_and_only_by_a_gpu_that_can() {
    for (settings, expected) in [("extras=on", 2), ("extras=off", 0)] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let queue = queue(runtime.gpus[0]).unwrap();
            let calls = trace(|| {
                for memory in KINDS.map(|kind| allocate(runtime.gpus[0], kind, 64).unwrap()) {
                    prefetch(queue, memory, 64, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE).unwrap();
                    prefetch(queue, memory, 64, OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST).unwrap();
                }
            });
            assert_eq!(count(&calls, "cuMemPrefetchAsync"), expected);
        });
    }
}

#[test]
fn what_a_gpu_lacks_is_unsupported() {
    on_simulator("extras=off", || {
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        assert!(!device_info::<bool>(gpu, OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
        assert_fails(program.meet(NOW, [0; 2], Some(1)), OL_ERRC_UNSUPPORTED, &[]);
        assert_fails(allocate_exportable(gpu, 1), OL_ERRC_UNSUPPORTED, &[]);
        assert_fails(import(gpu, EXPORTED, &plain_file(1), 1), OL_ERRC_UNSUPPORTED, &[]);
    });
}

#[test]
fn an_opaque_descriptor_is_shared_and_stays_the_callers() {
    on_simulator("", || {
        let (before, runtime, file) = (open_descriptors(), Runtime::start(), plain_file(100));
        let (gpu, opaque) = (runtime.gpus[0], OLX_EXTERNAL_MEMORY_OPAQUE_FD);
        assert_eq!(&device_info::<[u8; 16]>(gpu, OLX_DEVICE_INFO_UUID), b"simulated gpu #0");
        assert_fails(import(gpu, opaque, &file, 101), OL_ERRC_INVALID_ARGUMENT, &["101 bytes"]);
        let (memory, mut byte) = (import(gpu, opaque, &file, 100).unwrap(), [0]);
        fill(NOW, memory, &[6], 100).unwrap();
        memory.free().unwrap();
        file.read_exact_at(&mut byte, 99).unwrap();
        assert_eq!((byte, open_descriptors()), ([6], before + 1));

        let theirs = export(allocate_exportable(runtime.gpus[1], 8).unwrap()).unwrap();
        assert_fails(import(gpu, EXPORTED, &theirs, 8), OL_ERRC_INVALID_ARGUMENT, &["another"]);
    });
}

#[test]
fn the_driver_is_told_whether_an_allocation_is_dedicated() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let (gpu, mut byte) = (runtime.gpus[0], [0]);
        let (ordinary, dedicated) = (plain_file(8), sim_kit::file::create("dedicated", 8).unwrap());
        let types = [OLX_EXTERNAL_MEMORY_OPAQUE_FD, OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED];
        for (wrong, file) in types.into_iter().zip([&dedicated, &ordinary]) {
            assert_fails(import(gpu, wrong, file, 8), OL_ERRC_INVALID_ARGUMENT, &["dedicated"]);
        }
        fill(NOW, import(gpu, types[1], &dedicated, 8).unwrap(), &[6], 8).unwrap();
        dedicated.read_exact_at(&mut byte, 7).unwrap();
        assert_eq!(byte, [6]);
    });
}

#[test]
fn an_exposed_stream_is_destroyed_with_its_queue_and_never_reused() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let first = queue(runtime.gpus[0]).unwrap();
        let (stream, kept) = (native_queue(first).unwrap(), event(first).unwrap());
        let calls = trace(|| {
            check(unsafe { olDestroyQueue(first) }).unwrap();
            allocate(runtime.gpus[0], KINDS[0], 1).unwrap().free().unwrap();
        });
        assert_eq!(count(&calls, "cuStreamDestroy_v2"), 1);
        assert_ne!(native_queue(queue(runtime.gpus[0]).unwrap()).unwrap(), stream);
        sync_event(kept).unwrap();
    });
}

/// A stream of the first GPU, whose context is left current, and a queue that borrows it.
fn borrowed(gpu: Device) -> (usize, Queue) {
    let mut context = std::ptr::null_mut();
    check(unsafe { olxGetDeviceNativeHandle(gpu, std::ptr::null_mut(), &mut context) }).unwrap();
    cu!(cuCtxSetCurrent(context));
    let stream = made!(cuStreamCreate(1));
    let wrap = |to| unsafe { olxWrapNativeQueue(gpu, stream as _, OLX_OWNERSHIP_BORROWED, to) };
    (stream, output(wrap).unwrap())
}

#[test]
fn a_capture_is_left_alone() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let ((stream, queue), gpu) = (borrowed(runtime.gpus[0]), runtime.gpus[0]);
        let memory = allocate(gpu, KINDS[0], 4).unwrap();
        fill(queue, memory, &[1], 4).unwrap();
        cu!(cuStreamBeginCapture_v2(stream, 0));
        fill(queue, memory, &[2], 4).unwrap();
        allocate(gpu, KINDS[0], 4).unwrap().free().unwrap();
        assert!(!output(|to| unsafe { olxQueryQueue(queue, to) }).unwrap());
        for refused in
            [sync(queue), event(queue).map(drop), check(unsafe { olDestroyQueue(queue) })]
        {
            assert_fails(refused, OL_ERRC_INVALID_QUEUE, &["captured"]);
        }
        cu!(cuStreamEndCapture(stream, 0));
        sync(queue).unwrap();
        assert_eq!(runtime.read(memory, 4).unwrap(), [1; 4]);
        check(unsafe { olDestroyQueue(queue) }).unwrap();
        assert_eq!(cu!(cuStreamDestroy_v2(stream)), 0);
    });
}

#[test]
fn other_queues_work_during_a_capture_and_do_not_spoil_it() {
    // Nothing runs unless it is waited for.
    on_simulator("delay=4000000000", || {
        let runtime = Runtime::start();
        let ((stream, captured), gpu) = (borrowed(runtime.gpus[0]), runtime.gpus[0]);
        check(unsafe { olDestroyQueue(captured) }).unwrap();
        let (queue, (report, seen)) = (queue(gpu).unwrap(), std::sync::mpsc::channel());
        let memory = allocate(gpu, KINDS[2], 2 << 20).unwrap();
        cu!(cuStreamBeginCapture_v2(stream, 0));

        fill(queue, memory, &[7], 4).unwrap();
        let address = memory.0 as *const u8;
        host_function(queue, move || report.send(unsafe { *address }).unwrap()).unwrap();
        assert_eq!(seen.recv(), Ok(7));
        sync(queue).unwrap();
        memory.free().unwrap();
        allocate(gpu, KINDS[0], 2 << 20).unwrap();
        Program::standard(gpu).unwrap().destroy().unwrap();

        let mut mode = 0u32;
        assert_eq!((cu!(cuThreadExchangeStreamCaptureMode(&raw mut mode)), mode), (0, 0));
        cu!(cuStreamEndCapture(stream, 0));
        assert_eq!(cu!(cuStreamDestroy_v2(stream)), 0);
    });
}

#[test]
fn no_thread_touches_a_borrowed_stream_once_its_queue_is_destroyed() {
    on_simulator("delay=0", || {
        let (runtime, is_done) = (Runtime::start(), AtomicBool::new(false));
        let (gpu, memory) =
            (runtime.gpus[0] as usize, allocate(runtime.gpus[0], KINDS[0], 4).unwrap());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(SeqCst) {
                    allocate(gpu as _, KINDS[0], 4).unwrap().free().unwrap();
                    check(unsafe { olxSyncDevice(gpu as _) }).unwrap();
                }
            });
            for _ in 0..scaled(300, 20_000) {
                let (stream, queue) = borrowed(gpu as _);
                fill(queue, memory, &[0], 4).unwrap();
                check(unsafe { olDestroyQueue(queue) }).unwrap();
                assert_eq!(cu!(cuStreamDestroy_v2(stream)), 0);
            }
            is_done.store(true, SeqCst);
        });

        let ((stream, queue), (report, outcome)) = (borrowed(gpu as _), std::sync::mpsc::channel());
        host_function(queue, move || report.send(check(unsafe { olDestroyQueue(queue) })).unwrap())
            .unwrap();
        assert_fails(outcome.recv().unwrap(), OL_ERRC_INVALID_QUEUE, &["wait for"]);
        check(unsafe { olDestroyQueue(queue) }).unwrap();
        assert_eq!(cu!(cuStreamDestroy_v2(stream)), 0);
    });
}

#[test]
fn an_address_that_was_taken_for_the_hosts_is_asked_about_again() {
    on_simulator("", || {
        let (runtime, byte) = (Runtime::start(), 0u8);
        let (queue, memory) =
            (queue(runtime.gpus[0]).unwrap(), allocate(runtime.gpus[0], KINDS[0], 1).unwrap());
        let upload = || {
            check(unsafe { olxMemcpy(queue, memory.0 as _, (&raw const byte).cast(), 1) }).unwrap()
        };
        upload();
        assert!(count(&trace(upload), "cuPointerGetAttributes") > 0);
        sync(queue).unwrap();
    });
}
