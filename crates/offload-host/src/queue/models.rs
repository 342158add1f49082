//! Loom explores the interleavings of these scenarios on the real queue, event and pool code. A lost
//! wake-up shows as a deadlock, and a missing hand-over as a race on a cell.

use super::HostQueue;
use crate::workers::Workers;
use loom::sync::mpsc;
use loom::thread;
use offload_hal::{Command, Location, Operand, Queue, Result, error};
use offload_sync::UnsafeCell;
use std::sync::Arc;

fn model(width: usize, scenario: fn(&Workers)) {
    offload_sync::model(move || scenario(&Workers::new(width, None)));
}

fn queue(workers: &Workers) -> Arc<HostQueue> {
    Arc::new(HostQueue::new(workers.0.clone(), Arc::default()))
}

/// Adds a fill, which has one unit for every four bytes.
fn fill(queue: &HostQueue, bytes: &mut [u8], value: u8) {
    let address = bytes.as_mut_ptr() as usize;
    let destination = Operand { address, device_address: address, location: Location::Pageable };
    let command = Command::Fill { destination, pattern: &[value], size: bytes.len() };
    // SAFETY: each scenario waits for the fill before its buffer goes.
    unsafe { queue.submit(command) }.unwrap();
}

fn call(queue: &HostQueue, function: impl FnOnce() -> Result + Send + 'static) {
    // SAFETY: the command owns all that it uses.
    unsafe { queue.submit(Command::Call(Box::new(function))) }.unwrap();
}

/// A number that loom watches for unordered accesses.
#[derive(Clone)]
struct Watched(Arc<UnsafeCell<u32>>);

// SAFETY: loom fails the model if two accesses are unordered.
unsafe impl Send for Watched {}

impl Watched {
    #[allow(clippy::arc_with_non_send_sync)]
    fn new() -> Self {
        Self(Arc::new(UnsafeCell::new(0)))
    }

    /// Appends a digit, and gives the number.
    fn append(&self, digit: u32) -> u32 {
        // SAFETY: as for `Send`.
        self.0.with_mut(|number| unsafe {
            *number = *number * 10 + digit;
            *number
        })
    }

    fn appender(&self, digit: u32) -> impl FnOnce() -> Result + Send + use<> {
        let this = self.clone();
        move || {
            this.append(digit);
            Ok(())
        }
    }
}

#[test]
fn work_finishes_though_nobody_waits_for_the_queue() {
    model(1, |workers| {
        let (queue, mut bytes, (sender, done)) = (queue(workers), [0; 2], mpsc::channel());
        fill(&queue, &mut bytes[..1], 1);
        fill(&queue, &mut bytes[1..], 2);
        call(&queue, move || sender.send(()).map_err(|_| error!(Unknown, "nobody listens")));
        done.recv().unwrap();
        assert_eq!(bytes, [1, 2]);
    });
}

#[test]
fn a_waiter_and_a_worker_race_for_the_queue() {
    model(1, |workers| {
        let (queue, mut bytes) = (queue(workers), [0; 1]);
        for value in 1..=2 {
            fill(&queue, &mut bytes, value);
            queue.synchronize().unwrap();
            assert_eq!(bytes, [value]);
            assert!(queue.is_idle());
        }
    });
}

#[test]
fn the_last_thread_out_of_a_step_starts_the_next() {
    model(2, |workers| {
        let (queue, mut bytes) = (queue(workers), [0; 8]);
        fill(&queue, &mut bytes, 1);
        fill(&queue, &mut bytes[6..], 2);
        queue.synchronize().unwrap();
        assert_eq!(bytes, [1, 1, 1, 1, 1, 1, 2, 2]);
    });
}

#[test]
fn two_threads_submit_and_wait_on_one_queue() {
    model(1, |workers| {
        let queue = queue(workers);
        let client = move |queue: Arc<HostQueue>, value| {
            let mut bytes = [0];
            fill(&queue, &mut bytes, value);
            queue.synchronize().unwrap();
            assert_eq!(bytes, [value]);
        };
        let shared = Arc::clone(&queue);
        let other = thread::spawn(move || client(shared, 1));
        client(queue, 2);
        other.join().unwrap();
    });
}

#[test]
fn a_wait_sees_what_host_functions_wrote_in_order() {
    model(1, |workers| {
        let (queue, number) = (queue(workers), Watched::new());
        number.append(1);
        call(&queue, number.appender(2));
        call(&queue, number.appender(3));
        queue.record(false).unwrap().wait().unwrap();
        assert_eq!(number.append(4), 1234);
    });
}

#[test]
fn an_event_orders_another_queue_and_passes_on_its_failure() {
    model(1, |workers| {
        let (first, second, number) = (queue(workers), queue(workers), Watched::new());
        let append = number.appender(1);
        call(&first, move || append().and(Err(error!(BackendFailure, "planned"))));
        // SAFETY: the command owns all that it uses.
        unsafe { second.submit(Command::Wait(first.record(false).unwrap())) }.unwrap();
        assert_eq!(second.synchronize().unwrap_err().to_string(), "planned");
        assert_eq!(number.append(2), 12);
    });
}

#[test]
fn a_blocked_host_function_does_not_hold_up_another() {
    model(1, |workers| {
        let (blocked, free, (sender, receiver)) = (queue(workers), queue(workers), mpsc::channel());
        call(&blocked, move || receiver.recv().map_err(|_| error!(Unknown, "nobody sent")));
        call(&free, move || sender.send(()).map_err(|_| error!(Unknown, "nobody listens")));
        blocked.synchronize().unwrap();
    });
}
