//! Faults of the device, and failures of the driver.

use crate::api::*;
use crate::harness::*;
use std::collections::BTreeSet;
use std::sync::mpsc;

#[test]
fn a_fault_reaches_every_waiter_and_lasts_until_shutdown() {
    on_simulator("", || {
        for (kernel, status) in [(c"trap", "LAUNCH_FAILED"), (c"increment", "ILLEGAL_ADDRESS")] {
            let runtime = Runtime::start();
            let (gpu, spare) = (runtime.gpus[0], runtime.gpus[1]);
            let queues = [gpu, gpu, spare, runtime.cpu].map(|device| queue(device).unwrap());
            let (program, memory) =
                (Program::standard(gpu).unwrap(), allocate(gpu, KINDS[0], 4).unwrap());

            // Everything is submitted before the kernel can start.
            let ((open, gate), (signal, ran)) = (mpsc::channel(), mpsc::channel());
            host_function(queues[0], move || gate.recv().unwrap()).unwrap();
            program.run(queues[0], kernel, &[8]).unwrap();
            queues.iter().for_each(|&queue| follow(queue, queues[0]).unwrap());
            host_function(queues[0], move || signal.send(()).unwrap()).unwrap();
            let behind = event(queues[0]).unwrap();
            open.send(()).unwrap();

            let faulted = |result| assert_fails(result, OL_ERRC_BACKEND_FAILURE, &[status]);
            ran.recv().unwrap();
            faulted(sync_event(behind));
            queues.into_iter().for_each(|queue| faulted(sync(queue)));
            faulted(sync(queues[0]));
            faulted(sync_event(event(queues[1]).unwrap()));
            faulted(fill(queues[1], memory, &[0], 4));
            faulted(allocate(gpu, KINDS[0], 4).map(drop));
            memory.free().unwrap();

            sync(queues[2]).unwrap();
            runtime.write(allocate(spare, KINDS[0], 4).unwrap(), &[0; 4]).unwrap();
        }
    });
}

#[test]
fn a_held_command_that_fails_is_reported_once_and_loses_no_other() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let memory = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 4).unwrap();
        let (program, queue) = (Program::standard(memory.1).unwrap(), queue(memory.1).unwrap());
        let (open, gate) = mpsc::channel();
        host_function(queue, move || gate.recv().unwrap()).unwrap();
        let before = event(queue).unwrap();
        program.run(queue, c"increment", &[memory.0]).unwrap();
        fill(queue, memory, &[7], 4).unwrap();
        let behind = event(queue).unwrap();
        fail("cuLaunchKernel", 1, 701);
        open.send(()).unwrap();

        sync_event(before).unwrap();
        assert_fails(sync_event(behind), OL_ERRC_OUT_OF_RESOURCES, &["cuLaunchKernel"]);
        assert_fails(sync(queue), OL_ERRC_OUT_OF_RESOURCES, &["cuLaunchKernel"]);
        sync(queue).unwrap();
        assert_eq!(runtime.read(memory, 4).unwrap(), [7; 4]);
    });
}

/// Makes every driver call that the backend has, and checks the results.
fn use_everything(runtime: &Runtime, bytes: &mut [u8; 256]) -> Result {
    let &[gpu, peer] = &runtime.gpus[..] else { return Err((OL_ERRC_NOT_FOUND, "no GPU".into())) };
    let (first, second, host) = (queue(gpu)?, queue(gpu)?, runtime.pageable(bytes));
    let program = Program::standard(gpu)?;
    let [device, pinned, managed] = KINDS.map(|kind| allocate(gpu, kind, 2 << 20));
    let (device, pinned, managed, remote) =
        (device?, pinned?, managed?, allocate(peer, KINDS[0], 256)?);
    register(gpu, host, 100)?;

    for (offset, length) in [(0, 1), (0, 2), (0, 4), (1, 2), (2, 4), (0, 8)] {
        fill(first, device.at(offset), &[1, 2, 3, 4, 5, 6, 7, 8][..length], 1 << 19)?;
    }
    program.launch(first, c"share", &[managed.0, 1], (2, 100 << 10))?;
    follow(second, first)?;
    copy(second, remote, device, 256)?;
    copy(second, managed, remote, 256)?;
    sync_event(event(second)?)?;
    fill(second, managed.at(128), &std::array::from_fn::<_, 33, _>(|at| at as u8), 66)?;
    host_function(second, || ())?;
    program.run(second, c"increment", &[managed.0])?;
    copy(second, pinned, managed, 256)?;
    follow(first, second)?;
    copy(first, host, managed, 256)?;
    sync(first)?;
    sync(second)?;
    assert_eq!((bytes[0], bytes[7], bytes[128 + 35]), (2, 8, 2));

    let kernel = program.symbol(c"mixed", OL_SYMBOL_KIND_KERNEL)?;
    output(|to| unsafe { olCalculateOptimalOccupancy(gpu, kernel, 0, to) })?;
    assert_eq!(runtime.read_word(program.variable(c"Digits")?)?, 123);
    fill(first, device, &[0], 4)?;
    device.free()?;
    unregister(gpu, host)?;
    sync(first)?;
    program.destroy()
}

/// The functions whose failure the program may not hear of, because all still went as it asked.
fn may_pass_unreported(function: &str) -> bool {
    let undoes = ["Destroy", "Free", "Unload", "Unregister", "Release", "Pop"];
    let is_repeated = ["Query"];
    let has_a_slower_way = ["cuEventCreate", "cuEventRecord"];
    // A push comes before each of those.
    let mut words = undoes.iter().chain(&is_repeated).chain(&has_a_slower_way).chain(&["Push"]);
    words.any(|word| function.contains(word))
}

/// Fails the first `limit` calls of each function, one at a time.
fn fail_each_call(status: u32, limit: usize) {
    let attempt = || {
        let (mut bytes, mut outcome) = ([0; 256], Ok(()));
        let calls = trace(|| outcome = use_everything(&Runtime::start(), &mut bytes));
        assert_clean();
        (calls, outcome)
    };
    let (calls, outcome) = attempt();
    outcome.unwrap();
    // This leaves out only the functions that give an error's text or ask about a foreign pointer,
    // and perhaps two queries that depend on timing.
    let functions: BTreeSet<_> = calls.into_iter().collect();
    assert!(functions.len() >= 48, "{functions:?}");

    let (mut failed, mut reported) = (0, 0);
    for function in &functions {
        for nth in 1..=limit {
            fail(function, nth, status);
            let (calls, outcome) = attempt();
            if !calls.iter().any(|call| call.ends_with('!')) {
                break;
            }
            assert!(outcome.is_err() || may_pass_unreported(function), "call {nth} of {function}");
            (failed, reported) = (failed + 1, reported + usize::from(outcome.is_err()));
        }
    }
    println!(
        "note: {failed} calls of {} functions failed; {reported} gave errors",
        functions.len()
    );
}

#[test]
fn failing_each_driver_call_in_turn_gives_an_error_and_no_leak() {
    on_simulator("", || fail_each_call(999, usize::MAX));
}

#[test]
fn a_fault_at_any_driver_call_gives_an_error_and_no_leak() {
    on_simulator("", || fail_each_call(700, scaled(2, 1000) as usize));
}
