//! Loom explores the interleavings of these scenarios on the real queue, over a stream that runs its
//! work only when it is waited for.

use crate::{Clock, DeviceThreads, Queue, Stream, Timing};
use loom::thread;
use offload_hal::{Command, Kernel, Location, Operand, Queue as _, Result, Shape, Strided, error};
use offload_sync::{Mutex, Rank};
use std::sync::Arc;
use std::time::Duration;

/// The digits of the work and the host functions that have run, in order.
type Log = Arc<Mutex<Vec<usize>>>;

struct Lazy {
    /// The work that has been issued, and how much of it has run.
    work: Mutex<(Vec<usize>, usize)>,
    log: Log,
}

fn unused<T>() -> Result<T> {
    Err(error!(Unsupported, "no scenario does this"))
}

impl Clock for Lazy {
    type Reading = ();

    fn read(&self, _: Duration) -> Result<Option<()>> {
        unused()
    }

    fn between(&self, (): &(), (): &()) -> Result<i64> {
        unused()
    }
}

impl Stream for Lazy {
    type Work = usize;
    /// How much work is before it.
    type Marker = usize;

    fn copy(&self, _: Operand<'_>, _: Operand<'_>, _: usize) -> Result<(usize, Timing)> {
        unused()
    }

    fn copy_strided(&self, _: Operand<'_>, _: Operand<'_>, _: &Strided) -> Result<(usize, Timing)> {
        unused()
    }

    fn prefetch(&self, _: usize, digit: usize, _: bool) -> (usize, Timing) {
        (digit, Timing::Queued)
    }

    fn fill(&self, _: Operand<'_>, _: &[u8], digit: usize) -> (usize, Timing) {
        (digit, Timing::Queued)
    }

    fn launch(&self, _: &dyn Kernel, _: Shape) -> Result<usize> {
        unused()
    }

    unsafe fn issue(&self, digit: &usize, _: &[u8]) -> Result {
        self.work.lock().0.push(*digit);
        Ok(())
    }

    fn mark(&self, _: bool) -> Option<Result<usize>> {
        Some(Ok(self.work.lock().0.len()))
    }

    fn native_marker(&self, _: &usize) -> Option<usize> {
        None
    }

    fn stand_in(&self, _: Option<&usize>) -> Result<usize> {
        unused()
    }

    fn reading(&self, _: &usize) -> Result {
        unused()
    }

    fn expose(&self) -> Result<usize> {
        unused()
    }

    fn close(&self) {}

    fn recycle(&self, _: usize) {}

    fn can_follow(&self, _: &Self) -> bool {
        false
    }

    fn follow(&self, _: &usize) -> Result {
        unused()
    }

    fn poll(&self, marker: Option<&usize>) -> Option<Result> {
        let (issued, ran) = &*self.work.lock();
        (*ran >= marker.copied().unwrap_or(issued.len())).then_some(Ok(()))
    }

    fn wait(&self, marker: Option<&usize>) -> Result {
        let (issued, ran) = &mut *self.work.lock();
        let end = marker.copied().unwrap_or(issued.len()).max(*ran);
        self.log.lock().extend(&issued[*ran..end]);
        *ran = end;
        Ok(())
    }

    fn health(&self) -> Result {
        Ok(())
    }
}

fn model(scenario: fn(&Arc<Queue<Lazy>>, &Log)) {
    offload_sync::model(move || {
        let (threads, log) =
            (DeviceThreads::new("model"), Arc::new(Mutex::new(Rank::Leaf, vec![])));
        let stream = Lazy { work: Mutex::new(Rank::Stream, (vec![], 0)), log: Arc::clone(&log) };
        scenario(&Arc::new(Queue::new(stream, &threads, &Arc::default()).unwrap()), &log);
    });
}

fn work(queue: &Queue<Lazy>, digit: usize) {
    let destination = Operand { address: 0, device_address: 0, location: Location::Pageable };
    // SAFETY: the stream touches no memory.
    unsafe { queue.submit(Command::Fill { destination, pattern: &[], size: digit }) }.unwrap();
}

fn call(queue: &Queue<Lazy>, log: &Log, digit: usize, outcome: Result) {
    let log = Arc::clone(log);
    let function = move || {
        log.lock().push(digit);
        outcome
    };
    // SAFETY: the command owns all that it uses.
    unsafe { queue.submit(Command::Call(Box::new(function))) }.unwrap();
}

#[test]
fn work_keeps_its_order_as_the_queue_stops_deferring() {
    model(|queue, log| {
        work(queue, 1);
        call(queue, log, 2, Ok(()));
        work(queue, 3);
        work(queue, 4);
        queue.synchronize().unwrap();
        assert_eq!(*log.lock(), [1, 2, 3, 4]);
        assert!(queue.has_finished(queue.submitted()));
    });
}

#[test]
fn no_position_has_finished_before_its_work_has_run() {
    model(|queue, log| {
        call(queue, log, 1, Ok(()));
        work(queue, 2);
        let position = queue.checkpoint();
        let shared = Arc::clone(queue);
        let waiter = thread::spawn(move || shared.synchronize().unwrap());
        if queue.has_finished(position) || queue.is_idle() {
            assert_eq!(*log.lock(), [1, 2]);
        }
        waiter.join().unwrap();
        assert!(queue.has_finished(position));
    });
}

#[test]
fn a_checkpoint_is_passed_while_later_work_is_pending() {
    model(|queue, _| {
        work(queue, 1);
        let position = queue.checkpoint();
        let shared = Arc::clone(queue);
        let submitter = thread::spawn(move || work(&shared, 2));
        assert!(!queue.has_finished(position));
        queue.stream().wait(Some(&1)).unwrap();
        assert!(queue.has_finished(position));
        submitter.join().unwrap();
        assert!(!queue.has_finished(queue.submitted()));
    });
}

#[test]
fn a_failure_is_reported_once_while_another_thread_submits() {
    model(|queue, log| {
        call(queue, log, 1, Err(error!(BackendFailure, "planned")));
        let shared = Arc::clone(queue);
        let submitter = thread::spawn(move || work(&shared, 2));
        assert_eq!(queue.synchronize().unwrap_err().to_string(), "planned");
        submitter.join().unwrap();
        queue.synchronize().unwrap();
        assert_eq!(*log.lock(), [1, 2]);
    });
}
