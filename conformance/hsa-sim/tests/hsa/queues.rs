//! Order across rings and copy engines, full rings, and pooling.

use crate::api::*;
use crate::harness::*;
use std::sync::atomic::{AtomicU32, Ordering};

/// Holds up a queue on the GPU, not on the host, until the flag is set.
pub fn stall(program: Program, queue: Queue) -> &'static AtomicU32 {
    let flag = allocate(program.1, OL_ALLOC_TYPE_HOST, 4).unwrap();
    let atomic = unsafe { AtomicU32::from_ptr(flag.0 as _) };
    atomic.store(0, Ordering::SeqCst);
    program.run(queue, c"spin", &[flag.0]).unwrap();
    atomic
}

#[test]
fn a_full_ring_or_engine_never_blocks_the_submitter() {
    for (settings, kernels, copies) in [("ring=2", 50, 0), ("ring=8", 50, 1), ("", 1, 700)] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let word = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 8).unwrap();
            let (program, queue) = (Program::standard(word.1).unwrap(), queue(word.1).unwrap());
            let (flag, mut expected) = (stall(program, queue), 0u32);
            fill(queue, word, &[0], 8).unwrap();
            for addend in 0..kernels {
                program.run(queue, c"step", &[word.0, addend]).unwrap();
                (0..copies).for_each(|_| copy(queue, word.at(4), word, 4).unwrap());
                expected = expected.wrapping_mul(3).wrapping_add(addend as u32);
            }
            copy(queue, word.at(4), word, 4).unwrap();
            let end = event(queue).unwrap();
            flag.store(1, Ordering::SeqCst);
            sync_event(end).unwrap();
            assert_eq!(runtime.read_word(word.at(4)).unwrap(), expected);
        });
    }
}

#[test]
fn copies_behind_a_kernel_hold_up_no_other_copy_and_no_load() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let gpu = runtime.gpus[0];
        let (words, other) =
            (allocate(gpu, KINDS[0], 32).unwrap(), allocate(gpu, KINDS[0], 4).unwrap());
        let (program, stalled) = (Program::standard(gpu).unwrap(), queue(gpu).unwrap());
        let (flag, follower) = (stall(program, stalled), queue(gpu).unwrap());
        fill(stalled, words, &[1], 32).unwrap();
        copy_rows(stalled, [words.0 + 16, 8, 16], [words.0, 8, 16], [4, 2, 1]).unwrap();
        program.run(stalled, c"step", &[words.0 + 24, 1]).unwrap();
        follow(follower, stalled).unwrap();
        (0..100).for_each(|_| copy(follower, words, words.at(24), 4).unwrap());
        // Nor do they hold back the commands of their own queue.
        native_event(event(follower).unwrap()).unwrap();

        runtime.write(other, &[5, 0, 0, 0]).unwrap();
        Program::standard(gpu).unwrap().run(NOW, c"step", &[other.0, 1]).unwrap();
        assert_eq!(runtime.read_word(other).unwrap(), 16);
        flag.store(1, Ordering::SeqCst);
        sync(follower).unwrap();
        assert_eq!(runtime.read_word(words).unwrap(), 0x0303_0304);
    });
}

#[test]
fn a_copy_follows_its_own_kernel_while_an_older_one_still_waits() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let words = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 16).unwrap();
        runtime.write(words, &[0, 1, 0, 2].map(u32::to_le_bytes).concat()).unwrap();
        let program = Program::standard(words.1).unwrap();
        let stalled = [words, words.at(8)].map(|to| {
            let queue = queue(words.1).unwrap();
            let flag = stall(program, queue);
            copy(queue, to, to.at(4), 4).unwrap();
            (queue, flag)
        });
        for ((queue, flag), expected) in stalled.into_iter().rev().zip([[0, 2], [1, 2]]) {
            flag.store(1, Ordering::SeqCst);
            sync(queue).unwrap();
            assert_eq!([0, 8].map(|at| runtime.read_word(words.at(at)).unwrap()), expected);
        }
    });
}

#[test]
fn many_queues_together_do_not_fill_the_gpus_copy_queue() {
    on_simulator("delay=100000000", || {
        let runtime = Runtime::start();
        let bytes = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 100).unwrap();
        let queues = Vec::from_iter((0..100).map(|value| {
            let queue = queue(bytes.1).unwrap();
            fill(queue, bytes.at(value.into()), &[value], 1).unwrap();
            queue
        }));
        queues.into_iter().for_each(|queue| sync(queue).unwrap());
        assert_eq!(runtime.read(bytes, 100).unwrap(), Vec::from_iter(0..100));
    });
}

#[test]
fn cooperative_launches_of_two_queues_run_one_after_the_other() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let counts = allocate(runtime.gpus[0], OL_ALLOC_TYPE_HOST, 8).unwrap();
        let [first, second] = [0, 4].map(|at| unsafe { AtomicU32::from_ptr(counts.at(at).0 as _) });
        let (program, queues) =
            (Program::standard(counts.1).unwrap(), [(); 3].map(|()| queue(counts.1).unwrap()));
        // The first count wraps around, so that its group waits until we raise it.
        first.store(u32::MAX, Ordering::SeqCst);
        second.store(0, Ordering::SeqCst);
        program.meet(queues[0], [counts.0, 0], Some(1)).unwrap();
        program.meet(queues[1], [counts.0 + 4, 0], Some(1)).unwrap();
        while first.load(Ordering::SeqCst) != 0 {
            std::thread::yield_now();
        }
        (0..10).for_each(|_| sync_event(timed_event(queues[2]).unwrap()).unwrap());
        assert_eq!(second.load(Ordering::SeqCst), 0);
        first.store(1, Ordering::SeqCst);
        sync(queues[1]).unwrap();
        assert_eq!(second.load(Ordering::SeqCst), 1);
    });
}

#[test]
fn a_stalled_kernel_shares_its_ring_with_no_queue_while_others_are_idle() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let word = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        let program = Program::standard(word.1).unwrap();
        let flag = stall(program, queue(word.1).unwrap());
        runtime.write(word, &[0; 4]).unwrap();
        for other in [(); 10].map(|()| queue(word.1).unwrap()) {
            program.run(other, c"step", &[word.0, 1]).unwrap();
            sync(other).unwrap();
        }
        assert_eq!(runtime.read_word(word).unwrap(), (3u32.pow(10) - 1) / 2);
        flag.store(1, Ordering::SeqCst);
    });
}

#[test]
fn work_can_wait_for_more_queues_than_a_barrier_has_room_for() {
    for settings in ["delay=1000000", "delay=1000000,ring=2"] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let words = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 128).unwrap();
            let (program, last) = (Program::standard(words.1).unwrap(), queue(words.1).unwrap());
            for (value, by_kernel) in [(1, false), (2, true)] {
                for index in 0..13 {
                    let other = queue(words.1).unwrap();
                    fill(other, words.at(index * 4), &[value, 0, 0, 0], 4).unwrap();
                    follow(last, other).unwrap();
                }
                if by_kernel {
                    program.run(last, c"step", &[words.0 + 12 * 4, 0]).unwrap();
                }
                copy(last, words.at(64), words, 52).unwrap();
                sync(last).unwrap();
                let mut expected = [value, 0, 0, 0].repeat(13);
                expected[48] *= if by_kernel { 3 } else { 1 };
                assert_eq!(runtime.read(words.at(64), 52).unwrap(), expected);
            }
        });
    }
}

#[test]
fn a_random_relay_between_queues_keeps_its_order() {
    for settings in ["ring=4", "delay=0", "delay=5000"] {
        on_simulator(settings, || {
            let runtime = Runtime::start();
            let places = [(0, 0), (0, 0), (0, 1), (0, 2), (1, 0)]
                .map(|(gpu, kind)| allocate(runtime.gpus[gpu], KINDS[kind], 4).unwrap());
            let programs = [0, 1].map(|gpu| Program::standard(runtime.gpus[gpu]).unwrap());
            let queues = [0, 0, 0, 0, 0, 0, 1].map(|gpu| (gpu, queue(runtime.gpus[gpu]).unwrap()));
            let (mut state, mut expected, mut at, mut last) = (1u64, 0u32, 0, queues[0].1);
            let mut below = |limit: usize| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 33) as usize % limit
            };
            fill(last, places[0], &[0], 4).unwrap();
            for turn in 0..scaled(1000, 10_000) as usize {
                let (gpu, next) = queues[below(queues.len())];
                follow(next, std::mem::replace(&mut last, next)).unwrap();
                match below(20) {
                    0 => host_function(next, || ()).unwrap(),
                    1..8 => {
                        let to = (at + 1 + below(places.len() - 1)) % places.len();
                        copy(next, places[to], places[std::mem::replace(&mut at, to)], 4).unwrap();
                    }
                    _ => {
                        programs[gpu].run(next, c"step", &[places[at].0, turn]).unwrap();
                        expected = expected.wrapping_mul(3).wrapping_add(turn as u32);
                    }
                }
            }
            sync(last).unwrap();
            assert_eq!(runtime.read_word(places[at]).unwrap(), expected);
        });
    }
}

#[test]
fn signals_argument_blocks_and_rings_are_reused() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let word = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        let program = Program::standard(word.1).unwrap();
        let calls = trace(|| {
            for _ in 0..100 {
                let queue = queue(word.1).unwrap();
                (0..5).for_each(|_| program.run(queue, c"step", &[word.0, 0]).unwrap());
                sync(queue).unwrap();
                check(unsafe { olDestroyQueue(queue) }).unwrap();
            }
        });
        assert!(count(&calls, "hsa_signal_create") < 250, "for 500 launches");
        assert!(count(&calls, "hsa_queue_create") <= 4);
        assert!(count(&calls, "hsa_amd_memory_pool_allocate") <= 1);
    });
}

#[test]
fn a_finished_signal_is_not_reused_while_a_barrier_still_names_it() {
    on_simulator("delay=100000000", || {
        let runtime = Runtime::start();
        let words = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 8).unwrap();
        let program = Program::standard(words.1).unwrap();
        let [ahead, behind] = [(); 2].map(|()| queue(words.1).unwrap());
        let flag = stall(program, behind);
        program.run(ahead, c"step", &[words.0, 0]).unwrap();
        follow(behind, ahead).unwrap();
        program.run(behind, c"step", &[words.0 + 4, 0]).unwrap();
        sync(ahead).unwrap();
        program.run(ahead, c"step", &[words.0, 0]).unwrap();
        assert_eq!(control("Findings", ()), 0);
        flag.store(1, Ordering::SeqCst);
        [ahead, behind].into_iter().for_each(|queue| sync(queue).unwrap());
    });
}
