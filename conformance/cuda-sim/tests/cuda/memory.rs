//! Allocations, pinning, copies and fills.

use crate::api::*;
use crate::harness::*;
use crate::queues::Spinner;
use crate::sharing::plain_file;

fn count(calls: &[String], name: &str) -> usize {
    calls.iter().filter(|call| *call == name).count()
}

fn numbers(size: usize, seed: usize) -> Vec<u8> {
    (0..size).map(|index| (index % 251 + seed) as u8).collect()
}

#[test]
fn copies_go_between_every_two_kinds_of_memory_on_every_queue() {
    for settings in ["pageable=eager", "pageable=late,peers=off"] {
        on_simulator(settings, || {
            const SIZE: usize = 70_000;
            let runtime = Runtime::start();
            let devices = [runtime.gpus[0], runtime.gpus[1], runtime.cpu];
            let (mut pageable, mut registered) = (vec![0; SIZE], vec![0; SIZE]);
            let mut buffers =
                vec![runtime.pageable(&mut pageable), runtime.pageable(&mut registered)];
            register(devices[0], buffers[1], SIZE).unwrap();
            buffers[1].1 = devices[0];
            for device in devices {
                buffers.extend(KINDS.map(|kind| allocate(device, kind, SIZE).unwrap()));
            }
            let pairs = buffers.iter().flat_map(|to| buffers.iter().map(move |from| (*to, *from)));
            let queues = [NOW, queue(devices[0]).unwrap(), queue(devices[2]).unwrap()];
            for (index, (to, from)) in pairs.filter(|(to, from)| to.0 != from.0).enumerate() {
                for (turn, (queue, size)) in
                    queues.iter().flat_map(|&q| [(q, 100), (q, SIZE)]).enumerate()
                {
                    let bytes = numbers(size, index * 6 + turn);
                    runtime.write(from, &bytes).unwrap();
                    copy(queue, to, from, size).unwrap();
                    if queue != NOW {
                        sync(queue).unwrap();
                    }
                    assert!(runtime.read(to, size).unwrap() == bytes, "pair {index}, turn {turn}");
                }
            }
        });
    }
}

#[test]
fn overlapping_ranges_are_copied_as_by_memmove() {
    on_simulator("", || {
        let (runtime, size) = (Runtime::start(), (5 << 19) + 3);
        let memory = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, size + 9).unwrap();
        let (queue, mut expected) = (queue(memory.1).unwrap(), numbers(size + 9, 0));
        runtime.write(memory, &expected).unwrap();
        for (to, from) in [(9, 0), (1, 4), (2, 2)] {
            copy(queue, memory.at(to), memory.at(from), size).unwrap();
            expected.copy_within(from..from + size, to);
        }
        sync(queue).unwrap();
        assert!(runtime.read(memory, size + 9).unwrap() == expected);
    });
}

#[test]
fn fills_take_any_pattern_at_any_alignment() {
    on_simulator("", || {
        const SIZE: usize = 600_000;
        let runtime = Runtime::start();
        let queue = queue(runtime.gpus[0]).unwrap();
        for memory in KINDS.map(|kind| allocate(runtime.gpus[0], kind, SIZE).unwrap()) {
            let mut expected = vec![0; SIZE];
            runtime.write(memory, &expected).unwrap();
            for length in [1, 2, 3, 4, 6, 8, 17, 64, 68, 5000] {
                for (offset, count) in [(0, SIZE / length - 1), (1, 1), (2, 7), (3, 100), (4, 33)] {
                    let (pattern, size) = (numbers(length, length + offset), length * count);
                    fill(queue, memory.at(offset), &pattern, size).unwrap();
                    expected[offset..offset + size].copy_from_slice(&pattern.repeat(count));
                    sync(queue).unwrap();
                    assert!(
                        runtime.read(memory, SIZE).unwrap() == expected,
                        "{length} at {offset}"
                    );
                }
            }
        }
    });
}

#[test]
fn small_allocations_are_reused_but_never_stand_in_the_way() {
    on_simulator("memory=8", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[0];
        let churn = || KINDS.map(|kind| allocate(gpu, kind, 1 << 20).unwrap().free().unwrap());
        churn();
        assert_eq!(trace(|| (0..10).for_each(|_| churn().into_iter().for_each(drop))), [""; 0]);

        let cached = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 1000).unwrap();
        cached.free().unwrap();
        assert_fails(runtime.read(cached, 4), OL_ERRC_INVALID_ARGUMENT, &["freed"]);

        allocate(gpu, OL_ALLOC_TYPE_DEVICE, 8 << 20).unwrap();
        let words = ["CUDA_ERROR_OUT_OF_MEMORY", "asking for 4096 bytes"];
        assert_fails(allocate(gpu, OL_ALLOC_TYPE_DEVICE, 4096), OL_ERRC_OUT_OF_RESOURCES, &words);
    });
}

#[test]
fn memory_that_was_freed_before_work_began_need_not_wait_for_it() {
    on_simulator("memory=8", || {
        let runtime = Runtime::start();
        let (gpu, blocked) = (runtime.gpus[0], queue(runtime.cpu).unwrap());
        allocate(gpu, OL_ALLOC_TYPE_DEVICE, 1000).unwrap().free().unwrap();
        let (open, gate) = std::sync::mpsc::channel();
        host_function(blocked, move || gate.recv().unwrap()).unwrap();
        let whole = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 8 << 20);
        open.send(()).unwrap();
        whole.unwrap();
    });
}

#[test]
fn a_release_that_was_put_off_makes_no_later_call_wait_for_the_device() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[0];
        let [first, second, on_cpu] = [gpu, gpu, runtime.cpu].map(|device| queue(device).unwrap());
        let [program, unused] = [gpu; 2].map(|gpu| Program::standard(gpu).unwrap());
        let mut blocks = KINDS.map(|kind| allocate(gpu, kind, 2 << 20).unwrap()).to_vec();
        blocks.push(allocate_exportable(gpu, 8).unwrap());
        blocks.push(import(gpu, OLX_EXTERNAL_MEMORY_OPAQUE_FD, &plain_file(8), 8).unwrap());
        let small = allocate(gpu, KINDS[0], 5000).unwrap();
        blocks.push(small);

        let earlier = Spinner::start(program, first);
        blocks.into_iter().for_each(|block| block.free().unwrap());
        unused.destroy().unwrap();
        let later = Spinner::start(program, second);
        earlier.release();
        sync(first).unwrap();
        sync(on_cpu).unwrap();
        allocate(runtime.gpus[1], KINDS[0], 2 << 20).unwrap();
        assert_eq!(allocate(gpu, KINDS[0], 5000).unwrap().0, small.0, "it is not cached at once");
        later.release();
    });
}

#[test]
fn an_allocation_gets_the_memory_that_is_on_its_way_back_to_the_driver() {
    on_simulator("memory=8", || {
        let runtime = Runtime::start();
        let (gpu, blocked) = (runtime.gpus[0], queue(runtime.cpu).unwrap());
        for _ in 0..50 {
            let whole = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 8 << 20).unwrap();
            let (open, gate) = std::sync::mpsc::channel();
            host_function(blocked, move || gate.recv().unwrap()).unwrap();
            whole.free().unwrap();
            open.send(()).unwrap();
            sync(blocked).unwrap();
        }
    });
}

#[test]
fn a_free_that_the_driver_blocks_holds_up_no_other_thread() {
    on_simulator("depth=1", || {
        let runtime = Runtime::start();
        let (gpu, cpu) = (runtime.gpus[0], runtime.cpu);
        let address = allocate(gpu, KINDS[0], 4).unwrap().0;
        let spinner = Spinner::start(Program::standard(gpu).unwrap(), queue(gpu).unwrap());
        take_trace();
        let freeing = std::thread::spawn(move || check(unsafe { olMemFree(address as _) }));
        while count(&take_trace(), "cuEventRecord") == 0 {
            std::thread::yield_now();
        }
        // Enough for the core to look for those that it no longer has to watch.
        for _ in 0..40 {
            let (queue, memory) = (queue(cpu).unwrap(), allocate(cpu, KINDS[0], 4).unwrap());
            fill(queue, memory, &[1], 4).unwrap();
            sync(queue).unwrap();
            check(unsafe { olDestroyQueue(queue) }).unwrap();
        }
        allocate(cpu, KINDS[0], 4).unwrap().free().unwrap();
        assert!(!freeing.is_finished());
        spinner.release();
        freeing.join().unwrap().unwrap();
    });
}

#[test]
fn a_large_block_is_not_kept_for_the_few_bytes_that_were_asked_of_it() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let (gpu, kind) = (runtime.gpus[0], OL_ALLOC_TYPE_DEVICE);
        for _ in 0..20 {
            // SAFETY: the call writes one address.
            let aligned = output(|to| unsafe { olxMemAllocAligned(gpu, kind, 64, 2 << 20, to) });
            let memory = Buffer(aligned.unwrap() as usize, gpu);
            assert_eq!(count(&trace(|| memory.free().unwrap()), "cuMemFree_v2"), 1);
        }
    });
}

#[test]
fn the_simulated_memory_does_not_count_against_the_limit_on_data() {
    on_simulator("memory=8192", || {
        let limit = libc::rlimit { rlim_cur: 1 << 30, rlim_max: 1 << 30 };
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
        let runtime = Runtime::start();
        allocate_exportable(runtime.gpus[0], 2 << 30).unwrap().free().unwrap();
        let last = allocate(runtime.gpus[0], KINDS[0], 2 << 30).unwrap().at((2 << 30) - 4);
        fill(NOW, last, &[9], 4).unwrap();
        assert_eq!(runtime.read(last, 4).unwrap(), [9; 4]);
    });
}

#[test]
fn allocations_are_aligned_even_if_the_drivers_are_not() {
    on_simulator("misalign=on", || {
        let runtime = Runtime::start();
        let host = allocate(runtime.gpus[0], OL_ALLOC_TYPE_HOST, 2 << 20).unwrap();
        let device = allocate(host.1, OL_ALLOC_TYPE_DEVICE, 2 << 20).unwrap();
        assert_eq!(host.0 % 256, 0);
        copy(NOW, host, device, 2 << 20).unwrap();
    });
}

#[test]
fn each_byte_is_registered_once_however_pins_overlap() {
    on_simulator("", || {
        let (runtime, mut bytes) = (Runtime::start(), numbers(3000, 0));
        let (host, [first, second]) =
            (runtime.pageable(&mut bytes), [0, 1].map(|at| runtime.gpus[at]));
        let device = allocate(first, OL_ALLOC_TYPE_DEVICE, 3000).unwrap();
        let calls = trace(|| {
            register(first, host.at(1000), 1000).unwrap();
            register(second, host.at(500), 2000).unwrap();
            unregister(first, host.at(1000)).unwrap();
        });
        assert_eq!(
            [count(&calls, "cuMemHostRegister_v2"), count(&calls, "cuMemHostUnregister")],
            [3, 0]
        );

        // The first runs across the three pieces, and the second also out of them.
        for size in [2000, 2500] {
            copy(NOW, device, host.at(500), size).unwrap();
            assert_eq!(runtime.read(device, size).unwrap(), bytes[500..500 + size]);
        }
        let calls = trace(|| unregister(second, host.at(500)).unwrap());
        assert_eq!(count(&calls, "cuMemHostUnregister"), 3);

        let pinned = allocate(first, OL_ALLOC_TYPE_HOST, 100).unwrap();
        register(second, pinned, 100).unwrap();
        unregister(second, pinned).unwrap();
        assert_fails(register(first, Buffer(4096, first), 100), OL_ERRC_INVALID_ARGUMENT, &[]);
    });
}
