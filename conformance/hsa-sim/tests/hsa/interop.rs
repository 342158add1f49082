//! Timing, rows, prefetching and sharing, where the runtime's calls or its limits show.

use crate::api::*;
use crate::harness::*;
use crate::sharing::*;

#[test]
fn times_are_on_the_hosts_clock() {
    on_simulator("", || check_times(|| ()));
}

#[test]
fn rows_take_one_call_where_the_runtime_allows_it() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let (gpu, size) = (runtime.gpus[0], 4 << 20);
        let (queue, [device, pinned, _]) =
            (queue(gpu).unwrap(), KINDS.map(|kind| allocate(gpu, kind, size).unwrap()));
        let bytes = Vec::from_iter((0..size).map(|at| (at % 251) as u8));
        runtime.write(pinned, &bytes).unwrap();
        let upload = |pitch: usize| {
            let calls = trace(|| {
                copy_rows(queue, [device.0, 4, 12], [pinned.0, pitch, 3 * pitch], [4, 3, 1])
                    .unwrap();
                sync(queue).unwrap();
            });
            let expected = [0, 1, 2].map(|row| &bytes[row * pitch..][..4]).concat();
            assert_eq!(runtime.read(device, 12).unwrap(), expected);
            ["hsa_amd_memory_async_copy_rect", "hsa_amd_memory_async_copy"]
                .map(|it| count(&calls, it))
        };
        assert_eq!(upload(8), [1, 0]);
        assert_eq!(upload(9), [0, 3]);
        // The runtime refuses this pitch.
        assert_eq!(upload(1 << 20), [1, 3]);
    });
}

#[test]
fn rows_that_the_runtime_refuses_wait_for_their_kernel_and_come_before_the_next() {
    on_simulator("", || {
        // More than the GPU's copy queue holds, with a pitch that is too long.
        const ROWS: usize = 70;
        const PITCH: usize = 1 << 20;
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        let [wide, packed] = [PITCH, 4].map(|row| allocate(gpu, KINDS[0], ROWS * row).unwrap());
        let mut expected = Vec::from_iter(0..ROWS as u32);
        for &row in &expected {
            runtime.write(wide.at(row as usize * PITCH), &row.to_le_bytes()).unwrap();
        }
        let queue = queue(gpu).unwrap();
        let flag = crate::queues::stall(program, queue);
        program.run(queue, c"step", &[wide.0, 100]).unwrap();
        copy_rows(queue, [packed.0, 4, 4 * ROWS], [wide.0, PITCH, PITCH * ROWS], [4, ROWS, 1])
            .unwrap();
        program.run(queue, c"step", &[packed.0 + 4 * (ROWS - 1), 0]).unwrap();
        flag.store(1, std::sync::atomic::Ordering::SeqCst);
        sync(queue).unwrap();
        (expected[0], expected[ROWS - 1]) = (100, expected[ROWS - 1] * 3);
        let expected = Vec::from_iter(expected.into_iter().flat_map(u32::to_le_bytes));
        assert_eq!(runtime.read(packed, 4 * ROWS).unwrap(), expected);
    });
}

#[test]
fn only_shared_virtual_memory_is_prefetched_and_a_failure_is_no_fault() {
    for (settings, expected) in [("svm=on", 2), ("svm=off", 0)] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let queue = queue(runtime.gpus[0]).unwrap();
            let memories = KINDS.map(|kind| allocate(runtime.gpus[0], kind, 64).unwrap());
            control("FailNextCopy", ());
            let calls = trace(|| {
                for memory in memories {
                    prefetch(queue, memory, 64, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE).unwrap();
                    prefetch(queue, memory, 64, OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST).unwrap();
                }
                sync(queue).unwrap();
            });
            assert_eq!(count(&calls, "hsa_amd_svm_prefetch_async"), expected);
        });
    }
}

#[test]
fn what_a_runtime_lacks_is_unsupported() {
    on_simulator("version=1.0,cooperative=off", || {
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        assert!(!device_info::<bool>(gpu, OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
        assert_fails(program.meet(NOW, [0; 2], Some(1)), OL_ERRC_UNSUPPORTED, &[]);
        assert_fails(allocate_exportable(gpu, 1), OL_ERRC_UNSUPPORTED, &[]);
    });
}

#[test]
fn anothers_shared_virtual_memory_is_adopted_as_managed() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let memory = Buffer(made!(hsa_amd_vmem_address_reserve(8192, 0, 1)), runtime.gpus[0]);
        assert_fails(adopt(memory, OL_ALLOC_TYPE_HOST, 4), OL_ERRC_INVALID_ARGUMENT, &["pinned"]);
        adopt(memory, OL_ALLOC_TYPE_MANAGED, 4).unwrap();
        fill(NOW, memory, &[0], 4).unwrap();
        Program::standard(memory.1).unwrap().run(NOW, c"step", &[memory.0, 5]).unwrap();
        assert_eq!(runtime.read_word(memory).unwrap(), 5);
        check(unsafe { olxMemDisown(memory.0 as _) }).unwrap();
        assert_eq!(hsa!(hsa_amd_vmem_address_free(memory.0, 8192)), 0);
    });
}

#[test]
fn an_exposed_ring_is_its_queues_alone_and_a_full_one_blocks_no_event() {
    on_simulator("ring=2", || {
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        let queues = [gpu; 6].map(|gpu| queue(gpu).unwrap());
        let rings = queues.map(|queue| native_queue(queue).unwrap());
        assert_eq!(std::collections::BTreeSet::from(rings).len(), rings.len());

        let flag = allocate(gpu, OL_ALLOC_TYPE_HOST, 4).unwrap();
        fill(NOW, flag, &[0], 4).unwrap();
        program.run(queues[0], c"spin", &[flag.0]).unwrap();
        let events = [timed_event, event, timed_event].map(|make| make(queues[0]).unwrap());
        queues[1..].iter().for_each(|&queue| sync_event(timed_event(queue).unwrap()).unwrap());
        fill(NOW, flag, &[1], 4).unwrap();
        sync_event(events[2]).unwrap();
        assert!(milliseconds(events[0], events[2]).unwrap() >= 0.0);

        let calls = trace(|| {
            queues.iter().for_each(|&queue| check(unsafe { olDestroyQueue(queue) }).unwrap());
            flag.free().unwrap();
        });
        assert_eq!(count(&calls, "hsa_queue_destroy"), rings.len());
    });
}

#[test]
fn an_event_behind_several_pending_waits_gives_its_signal_at_once() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        let ([waiter, first, second], flag) =
            ([gpu; 3].map(|gpu| queue(gpu).unwrap()), allocate(gpu, KINDS[1], 4).unwrap());
        fill(NOW, flag, &[0], 4).unwrap();
        for spinner in [first, second] {
            program.run(spinner, c"spin", &[flag.0]).unwrap();
            follow(waiter, spinner).unwrap();
        }
        let behind = event(waiter).unwrap();
        let signal = native_event(behind).unwrap();
        assert_eq!(
            (hsa!(hsa_signal_load_scacquire(signal)), native_event(behind).unwrap()),
            (1, signal)
        );
        fill(NOW, flag, &[1], 4).unwrap();
        while hsa!(hsa_signal_wait_scacquire(signal, 2, 1, 1000, 0)) != 0 {}
    });
}

#[test]
fn a_kernel_that_may_want_hips_grid_barrier_is_not_cooperative() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let program = Program::standard(runtime.gpus[0]).unwrap();
        let kernel = program.symbol(c"call_anything", OL_SYMBOL_KIND_KERNEL).unwrap();
        let most = output(|to| unsafe {
            olxGetKernelMaxCooperativeGroupCount(program.1, kernel, &one_group(1, 0), to)
        });
        assert_fails(most, OL_ERRC_UNSUPPORTED, &["grid barrier"]);
    });
}
