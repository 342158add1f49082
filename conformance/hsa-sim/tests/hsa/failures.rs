//! Faults of the device, and failures of the runtime.

use crate::api::*;
use crate::harness::*;
use crate::sharing::*;
use std::collections::BTreeSet;
use std::sync::mpsc;

#[test]
fn a_fault_reaches_every_waiter_strands_no_copy_and_lasts_until_shutdown() {
    for settings in ["", "ring=2"] {
        on_simulator(settings, || {
            for cause in ["HSA_STATUS_ERROR_EXCEPTION", "page fault at 0x8", "a copy failed"] {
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
                    "page fault at 0x8" => program.run(queues[0], c"step", &[8, 0]).unwrap(),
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
                runtime.write(allocate(spare, OL_ALLOC_TYPE_DEVICE, 4).unwrap(), &[0; 4]).unwrap();
            }
        });
    }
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
