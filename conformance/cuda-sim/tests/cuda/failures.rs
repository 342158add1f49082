//! Faults of the device, and failures of the driver.

use crate::api::*;
use crate::harness::*;
use crate::sharing::*;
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
            // Not even memory that is kept for reuse may be handed out afterwards.
            allocate(gpu, KINDS[0], 4).unwrap().free().unwrap();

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

const QUESTIONS: &str = "cuStreamSynchronize|cuStreamQuery|cuEventSynchronize|cuEventQuery";

#[test]
fn a_wait_that_the_driver_fails_again_and_again_still_ends_after_the_work() {
    on_simulator("delay=30000", || {
        let runtime = Runtime::start();
        let memory = allocate(runtime.gpus[0], OL_ALLOC_TYPE_MANAGED, 1).unwrap();
        let (queue, address) = (queue(memory.1).unwrap(), memory.0 as *const u8);
        let read = move || unsafe { address.read_volatile() };
        let after = |outcome| (read(), outcome);
        // Each gives what it saw once the work should have finished, and the outcome.
        let waits: [&dyn Fn() -> (u8, Result); 3] = [
            &|| {
                let (report, seen) = mpsc::channel();
                host_function(queue, move || report.send(read()).unwrap()).unwrap();
                (seen.recv().unwrap(), sync(queue))
            },
            &|| after(sync(queue)),
            &|| after(sync_event(event(queue).unwrap())),
        ];
        let mut value = 0;
        for status in [900, 999] {
            for wait in waits {
                value += 1;
                fill(queue, memory, &[value], 1).unwrap();
                fail(QUESTIONS, 1, status);
                control("RepeatFailure", (20,));
                let (seen, outcome) = wait();
                assert_eq!(seen, value, "after status {status}");
                assert_fails(outcome, OL_ERRC_BACKEND_FAILURE, &["Synchronize"]);
                sync(queue).unwrap();
            }
        }

        // An exposed queue waits for an event, which the driver may not make.
        native_queue(queue).unwrap();
        fill(queue, memory, &[0], 1).unwrap();
        fail("cuEventRecord", 1, 999);
        assert_fails(sync(queue), OL_ERRC_BACKEND_FAILURE, &["cuEventRecord"]);
        assert_eq!(read(), 0);
    });
}

#[test]
fn a_driver_that_never_answers_again_is_a_fault_and_no_hang() {
    on_simulator("", || {
        let runtime = Runtime::start();
        let memory = allocate(runtime.gpus[0], OL_ALLOC_TYPE_DEVICE, 1).unwrap();
        let queue = queue(memory.1).unwrap();
        fill(queue, memory, &[1], 1).unwrap();
        fail(QUESTIONS, 1, 999);
        control("RepeatFailure", (usize::MAX,));
        assert_fails(sync(queue), OL_ERRC_BACKEND_FAILURE, &["999"]);
        assert_fails(fill(queue, memory, &[1], 1), OL_ERRC_BACKEND_FAILURE, &["has faulted"]);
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
    with_own_events(|| device.free().and_then(|()| unregister(gpu, host)))?;
    sync(first)?;
    program.destroy()
}

/// Makes the rest of the calls.
fn use_the_rest(runtime: &Runtime, _: &mut [u8; 256]) -> Result {
    let &gpu = runtime.gpus.first().ok_or((OL_ERRC_NOT_FOUND, "no GPU".into()))?;
    let (program, managed) = (Program::standard(gpu)?, allocate(gpu, KINDS[2], 8)?);
    let opaque = import(gpu, OLX_EXTERNAL_MEMORY_OPAQUE_FD, &plain_file(8), 8)?;
    let borrowed = output(|to| unsafe {
        olxWrapNativeQueue(gpu, std::ptr::null_mut(), OLX_OWNERSHIP_BORROWED, to)
    })?;
    fill(borrowed, opaque, &[1], 8)?;
    with_own_events(|| prefetch(borrowed, managed, 8, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE))?;
    sync(borrowed)?;
    with_own_events(|| check(unsafe { olDestroyQueue(borrowed) }))?;
    match adopt(Buffer(8, gpu), KINDS[0], 8) {
        Err((OL_ERRC_INVALID_ARGUMENT, _)) => {}
        outcome => outcome?,
    }
    let exposed = use_extensions(runtime, program)?;
    program.destroy()?;
    with_own_events(|| check(unsafe { olDestroyQueue(exposed) }))
}

/// A function that the backend never calls, for marking a place in a trace.
const MARK: &str = "cuCtxGetDevice";

/// Marks calls that only give a hint, or make events for the library's own use.
fn with_own_events(calls: impl FnOnce() -> Result) -> Result {
    cu!(cuCtxGetDevice([0i32].as_mut_ptr()));
    let outcome = calls();
    cu!(cuCtxGetDevice([0i32].as_mut_ptr()));
    outcome
}

fn has_word(call: &str, words: &[&str]) -> bool {
    words.iter().any(|word| call.contains(word))
}

/// How many launches, copies and fills a trace has. That does not depend on timing.
fn commands(calls: &[String]) -> usize {
    calls.iter().filter(|call| has_word(call, &["Launch", "Memcpy", "Memset"])).count()
}

/// Whether the program may not hear of the failure in a trace, because all still went as it asked.
/// With no failure it gives the driver `expected` commands.
fn may_pass_unreported(calls: &[String], expected: usize) -> bool {
    let (before, after) = calls.split_at(calls.iter().position(|it| it.ends_with('!')).unwrap());
    let undoes = ["Destroy", "Free", "Unload", "Unmap", "Unregister", "Release", "Pop"];
    match &after[0][..] {
        // No trace shows which call this was for: what the thread does next depends on how far the
        // others have got. The failure takes that call's path, and each call is failed by name too.
        "cuCtxPushCurrent_v2!" => commands(calls) == expected,
        "cuEventCreate!" | "cuEventRecord!" => {
            let is_own = |call: &&String| call.ends_with('+');
            let surrounds = ["GetCurrent", "Push", "Pop", "CaptureMode"];
            let next = after.iter().filter(is_own).find(|call| !has_word(call, &surrounds));
            let waits_instead = next.is_some_and(|call| call == "cuStreamSynchronize+");
            waits_instead || count(before, MARK) % 2 == 1
        }
        failed => {
            has_word(failed, &undoes)
                || has_word(failed, &["Query", "GetCurrent", "Prefetch", "Captur"])
        }
    }
}

/// Fails the first `limit` calls of each function, one at a time.
fn fail_each_call(status: u32, limit: usize) {
    let (mut all, mut failed, mut reported) = (BTreeSet::new(), 0, 0);
    for (index, program) in [use_everything, use_the_rest].into_iter().enumerate() {
        let attempt = || {
            let (mut bytes, mut outcome, descriptors) = ([0; 256], Ok(()), open_descriptors());
            let calls = trace(|| outcome = program(&Runtime::start(), &mut bytes));
            assert_clean();
            assert_eq!(open_descriptors(), descriptors);
            (calls, outcome)
        };
        let (calls, outcome) = attempt();
        outcome.unwrap();
        let expected = commands(&calls);
        // These surround every other call from one place, or are made alike by both programs.
        let is_repetitive = |function: &str| {
            ["cuCtxGetCurrent", "cuCtxPopCurrent_v2", "cuThreadExchangeStreamCaptureMode"]
                .contains(&function)
                || (index > 0
                    && (function.starts_with("cuDevice") || function.starts_with("cuModule")))
        };
        let few = limit.min(scaled(2, 1000) as usize);
        let limit_of = |function: &str| if is_repetitive(function) { few } else { limit };
        for function in BTreeSet::from_iter(calls).into_iter().filter(|function| function != MARK) {
            for nth in 1..=limit_of(&function) {
                fail(&function, nth, status);
                let (calls, outcome) = attempt();
                if !calls.iter().any(|call| call.ends_with('!')) {
                    break;
                }
                assert!(
                    outcome.is_err() || may_pass_unreported(&calls, expected),
                    "program {index} did not hear that call {nth} of {function} failed:\n{}",
                    calls.join("\n")
                );
                (failed, reported) = (failed + 1, reported + usize::from(outcome.is_err()));
            }
            fail(&function, 0, 0);
            all.insert(function);
        }
    }
    // This leaves out only the functions that give an error's text or the state of a context, and
    // perhaps a query that depends on timing.
    assert!(all.len() >= 72, "{} of them: {all:?}", all.len());
    println!("note: {failed} calls of {} functions failed; {reported} gave errors", all.len());
}

#[test]
fn failing_each_driver_call_in_turn_gives_an_error_and_no_leak() {
    on_simulator("memory=32", || fail_each_call(999, usize::MAX));
}

#[test]
fn a_fault_at_any_driver_call_gives_an_error_and_no_leak() {
    on_simulator("memory=32", || fail_each_call(700, scaled(2, 1000) as usize));
}
