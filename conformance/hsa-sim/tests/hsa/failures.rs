//! Faults of the device, and failures of the runtime.

use crate::api::*;
use crate::harness::*;
use crate::queues::stall;
use crate::sharing::*;
use std::collections::BTreeSet;
use std::ptr;
use std::sync::atomic::Ordering;
use std::sync::mpsc;

const PAGE_FAULT: &str = "page fault at 0x8";

#[test]
fn a_fault_reaches_every_waiter_strands_no_copy_and_lasts_until_shutdown() {
    for settings in ["", "ring=2"] {
        on_simulator(settings, || {
            // A page fault comes last, because it outlasts a shutdown.
            for cause in ["HSA_STATUS_ERROR_EXCEPTION", "a copy failed", PAGE_FAULT] {
                let runtime = Runtime::start();
                let (gpu, spare) = (runtime.gpus[0], runtime.gpus[1]);
                let queues = [gpu, gpu, spare, runtime.cpu].map(|device| queue(device).unwrap());
                let program = Program::standard(gpu).unwrap();
                let memory = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 4).unwrap();

                // Everything is submitted before any of it can start.
                let (open, gate) = mpsc::channel();
                host_function(queues[0], move || gate.recv().unwrap()).unwrap();
                match cause {
                    "a copy failed" => drop(control("FailNextCopy", ())),
                    PAGE_FAULT => program.run(queues[0], c"step", &[8, 0]).unwrap(),
                    _ => program.run(queues[0], c"trap", &[]).unwrap(),
                }
                for queue in [queues[0], queues[1]].repeat(3) {
                    follow(queue, queues[0]).unwrap();
                    fill(queue, memory, &[0], 4).unwrap();
                    program.run(queue, c"step", &[memory.0, 0]).unwrap();
                }
                queues[2..].iter().for_each(|&queue| follow(queue, queues[1]).unwrap());
                let behind = event(queues[0]).unwrap();
                open.send(()).unwrap();

                let faulted = |result| assert_fails(result, OL_ERRC_BACKEND_FAILURE, &[cause]);
                queues.into_iter().rev().for_each(|queue| faulted(sync(queue)));
                faulted(sync_event(behind));
                faulted(sync(queues[0]));
                faulted(fill(queues[1], memory, &[0], 4));
                faulted(allocate(gpu, OL_ALLOC_TYPE_DEVICE, 4).map(drop));
                memory.free().unwrap();
                let on_spare = allocate(spare, OL_ALLOC_TYPE_DEVICE, 4)
                    .and_then(|memory| runtime.write(memory, &[0; 4]));
                if cause == PAGE_FAULT { faulted(on_spare) } else { on_spare.unwrap() }
            }
        });
    }
}

#[test]
fn after_a_page_fault_no_wait_shutdown_or_restart_hangs() {
    for settings in ["version=1.0", "version=1.6", "version=1.14"] {
        on_simulator(settings, || {
            let faulted = |result| assert_fails(result, OL_ERRC_BACKEND_FAILURE, &[PAGE_FAULT]);
            let runtime = Runtime::start();
            let programs = [0, 1].map(|gpu| Program::standard(runtime.gpus[gpu]).unwrap());
            // The runtime would never report the second.
            programs.iter().for_each(|program| faulted(program.run(NOW, c"step", &[8, 0])));
            drop(runtime);

            let runtime = Runtime::start();
            runtime.gpus.iter().for_each(|&gpu| faulted(Program::standard(gpu).map(drop)));
            assert_eq!(runtime.gpus.len(), 2);
            runtime.write(allocate(runtime.cpu, KINDS[0], 4).unwrap(), &[0; 4]).unwrap();
        });
    }
}

#[test]
fn a_page_fault_ends_the_load_and_the_copy_that_it_stops() {
    isolated("", || {
        // Another library's copy, which waits for ever, keeps ours and the load in the GPU's queue.
        hsa!(hsa_init());
        let runtime = Runtime::start();
        let (gpu, program) = (runtime.gpus[0], Program::standard(runtime.gpus[0]).unwrap());
        let (words, copier) = (allocate(gpu, KINDS[0], 8).unwrap(), queue(gpu).unwrap());
        let mut signals = [0usize; 2];
        signals.iter_mut().for_each(|to| _ = hsa!(hsa_signal_create(1, 0, 0, &raw mut *to)));
        let (never, done) = (signals.as_ptr(), signals[1]);
        assert_eq!(
            hsa!(hsa_amd_memory_async_copy(words.0, GPU, words.0 + 4, GPU, 4, 1, never, done)),
            0
        );
        copy(copier, words, words.at(4), 4).unwrap();

        let (before, device) = (control("LiveObjects", ()), gpu as usize);
        let load = std::thread::spawn(move || Program::standard(device as _).map(drop));
        while control("LiveObjects", ()) == before {
            std::thread::yield_now();
        }
        for outcome in [program.run(NOW, c"step", &[8, 0]), load.join().unwrap(), sync(copier)] {
            assert_fails(outcome, OL_ERRC_BACKEND_FAILURE, &[PAGE_FAULT]);
        }
        drop(runtime);
        assert_eq!(control("Findings", ()), 0);
    });
}

#[test]
fn a_trap_in_a_cooperative_launch_is_an_error() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let program = Program::standard(runtime.gpus[0]).unwrap();
        let (kernel, mut shape) =
            (program.symbol(c"trap", OL_SYMBOL_KIND_KERNEL).unwrap(), one_group(1, 0));
        shape.NumGroups.x = 2;
        let options =
            [OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, OLX_KERNEL_LAUNCH_PROP_TYPE_NONE]
                .map(|r#type| olx_kernel_launch_prop_t { r#type, data: ptr::from_ref(&true) as _ });
        let (options, no_arguments) = (options.as_ptr(), ptr::null_mut());
        let outcome = check(unsafe {
            olxLaunchKernel(NOW, program.1, kernel, &shape, options, 0, no_arguments, ptr::null())
        });
        assert_fails(outcome, OL_ERRC_BACKEND_FAILURE, &["HSA_STATUS_ERROR_EXCEPTION"]);
    });
}

#[test]
fn a_copy_that_is_refused_after_its_kernel_fails_the_wait() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let words = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 8).unwrap();
        let (program, queue) = (Program::standard(words.1).unwrap(), queue(words.1).unwrap());
        let flag = stall(program, queue);
        (0..3).for_each(|_| copy(queue, words.at(4), words, 4).unwrap());
        fail("hsa_amd_memory_async_copy", 2, 0x1008);
        flag.store(1, Ordering::SeqCst);
        assert_fails(sync(queue), OL_ERRC_BACKEND_FAILURE, &["async_copy", "0x1008"]);
    });
}

/// Makes every call that the backend has, and checks the results.
fn use_everything(runtime: &Runtime, bytes: &mut [u8]) -> Result {
    let &[gpu, peer] = &runtime.gpus[..] else { return Err((OL_ERRC_NOT_FOUND, "no GPU".into())) };
    let (first, second, host) = (queue(gpu)?, queue(gpu)?, runtime.pageable(bytes));
    let program = Program::standard(gpu)?;
    let size = bytes.len();
    let [device, pinned, managed] = KINDS.map(|kind| allocate(gpu, kind, size));
    let (device, pinned, managed, remote) =
        (device?, pinned?, managed?, allocate(peer, KINDS[0], 4)?);
    register(gpu, host, 100)?;

    fill(first, device, &[1, 0, 0, 0], size)?;
    program.run(first, c"step", &[device.0, 1])?;
    follow(second, first)?;
    copy(second, remote, device, 4)?;
    copy(second, pinned, device, 4)?;
    program.run(second, c"step", &[pinned.0, 2])?;
    copy(second, managed, pinned, 4)?;
    copy(second, device.at(4), managed, 4)?;
    copy(second, host, device, size)?;
    copy(second, device, host, size)?;
    sync(second)?;
    assert_eq!((bytes[0], bytes[4], bytes[size - 4]), (4, 14, 1));
    assert_eq!(runtime.read_word(program.variable(c"Started")?)?, 7);
    unregister(gpu, host)?;
    use_extensions(runtime, program)?;
    program.destroy()
}

#[test]
fn failing_each_runtime_call_in_turn_gives_an_error_and_no_leak() {
    // A status that means nothing to the backend, so that it has no way around the failure.
    const STATUS: u32 = 0x1026;
    for (settings, expected) in [("delay=100,memory=32", 39), ("delay=100,memory=32,svm=off", 36)] {
        on_simulator(settings, || {
            let (mut failed, mut reported, mut bytes) = (0, 0, vec![0; (1 << 20) + 4096]);
            let clean = trace(|| use_everything(&Runtime::start(), &mut bytes).unwrap());
            let (functions, descriptors) = (BTreeSet::from_iter(clean), open_descriptors());
            assert_eq!(functions.len(), expected, "{functions:?}");
            // Function by function, since how many signals are made depends on timing.
            for function in &functions {
                // Releasing cannot be refused, so nobody need hear of it.
                let endings = ["_destroy", "_free", "_unlock", "_unmap_buffer", "_shut_down"];
                let is_release = endings.iter().any(|ending| function.ends_with(ending));
                for nth in 1.. {
                    let mut outcome = Ok(());
                    fail(function, nth, STATUS);
                    let calls = trace(|| outcome = use_everything(&Runtime::start(), &mut bytes));
                    assert_clean();
                    assert_eq!(open_descriptors(), descriptors);
                    if !calls.iter().any(|call| call.ends_with('!')) {
                        assert!(nth > 1 && outcome.is_ok(), "{function}: {outcome:?}");
                        break;
                    }
                    assert!(outcome.is_err() || is_release, "call {nth} of {function}");
                    (failed, reported) = (failed + 1, reported + usize::from(outcome.is_err()));
                }
            }
            println!("note: {failed} calls of {expected} functions, {reported} errors; ");
        });
    }
}
