//! Loom explores the interleavings of these scenarios on the real list, over queues whose progress
//! the scenario decides.

use super::{OpaqueKind, PendingWork, Release, Resource, Scope, TrackedQueue};
use crate::Handle;
use loom::thread;
use offload_hal::{self as hal, Command, Result, error};
use offload_sync::atomic::Ordering::{AcqRel, Acquire, Release as Publish};
use offload_sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::Arc;

#[derive(Default)]
struct Counters {
    submitted: AtomicU64,
    finished: AtomicU64,
}

impl Counters {
    fn finish(&self) {
        self.finished.store(self.submitted.load(Acquire), Publish);
    }
}

impl hal::Queue for Counters {
    unsafe fn submit(&self, _: Command<'_>) -> Result {
        self.submitted.fetch_add(1, AcqRel);
        Ok(())
    }

    fn record(&self, _: bool) -> Result<Arc<dyn hal::Event>> {
        Err(error!(Unsupported, "the list needs no events"))
    }

    fn submitted(&self) -> u64 {
        self.submitted.load(Acquire)
    }

    fn has_finished(&self, position: u64) -> bool {
        self.finished.load(Acquire) >= position
    }

    fn synchronize(&self) -> Result {
        self.finish();
        Ok(())
    }

    fn report_failure(&self, _: u64) -> Result {
        Ok(())
    }

    fn is_idle(&self) -> bool {
        self.has_finished(self.submitted())
    }
}

/// Counts its releases.
struct Block(Arc<AtomicUsize>);

impl Release for Block {
    fn release_late(self: Box<Self>) {}
}

impl Drop for Block {
    fn drop(&mut self) {
        self.0.fetch_add(1, AcqRel);
    }
}

fn block(pending: &Arc<PendingWork>) -> (Resource<Block>, Arc<AtomicUsize>) {
    let (releases, scope) = (Arc::default(), Scope { gpu: None, host: true, is_pin: false });
    (Resource::new(Block(Arc::clone(&releases)), scope, pending, &Arc::default()), releases)
}

fn queue(pending: &Arc<PendingWork>, number: u64) -> (Arc<TrackedQueue>, Arc<Counters>) {
    let counters = Arc::new(Counters::default());
    (TrackedQueue::new(Handle(number), counters.clone(), Handle(0), None, pending), counters)
}

fn nothing() -> Command<'static> {
    Command::Call(Box::new(|| Ok(())))
}

fn launch(queue: &Arc<TrackedQueue>) {
    // SAFETY: the command uses nothing.
    let submit = || unsafe { queue.backend.submit(nothing()) };
    queue.submit_opaque(OpaqueKind::Kernel, submit, |_| ()).unwrap();
}

fn model(scenario: fn(&Arc<PendingWork>)) {
    offload_sync::model(move || {
        let pending = PendingWork::new(None);
        scenario(&pending);
        pending.close();
    });
}

/// The block must be kept now, and go once the queue has finished.
fn expect_kept_until_finished(queue: &TrackedQueue, counters: &Counters, releases: &AtomicUsize) {
    queue.pending.collect();
    assert_eq!(releases.load(Acquire), 0);
    counters.finish();
    queue.pending.collect();
    assert_eq!(releases.load(Acquire), 1);
}

#[test]
fn a_queue_that_takes_work_while_it_is_pruned_stays_busy() {
    model(|pending| {
        let ((queue, counters), (block, releases)) = (queue(pending, 1), block(pending));
        launch(&queue);
        counters.finish();
        let pruners = [(); 2].map(|()| {
            let pending = Arc::clone(pending);
            thread::spawn(move || pending.prune())
        });
        launch(&queue);
        pruners.into_iter().for_each(|pruner| pruner.join().unwrap());
        drop(block);
        expect_kept_until_finished(&queue, &counters, &releases);
    });
}

#[test]
fn a_launch_counts_even_if_another_thread_is_still_listing_its_queue() {
    model(|pending| {
        let ((queue, counters), (block, releases)) = (queue(pending, 1), block(pending));
        let shared = Arc::clone(&queue);
        let other = thread::spawn(move || launch(&shared));
        launch(&queue);
        drop(block);
        other.join().unwrap();
        expect_kept_until_finished(&queue, &counters, &releases);
    });
}

#[test]
fn work_that_frees_its_memory_before_its_launch_has_returned_keeps_it() {
    model(|pending| {
        let ((queue, counters), (block, releases)) = (queue(pending, 1), block(pending));
        let mut worker = None;
        let submit = || {
            counters.submitted.store(1, Publish);
            worker = Some(thread::spawn(move || drop(block)));
            Ok(())
        };
        queue.submit_opaque(OpaqueKind::HostFunction, submit, |_| ()).unwrap();
        worker.unwrap().join().unwrap();
        expect_kept_until_finished(&queue, &counters, &releases);
    });
}

#[test]
fn a_free_that_races_with_a_copy_waits_for_it() {
    model(|pending| {
        let ((queue, counters), (block, releases)) = (queue(pending, 1), block(pending));
        let (block, shared) = (Arc::new(block), Arc::clone(&queue));
        let operand = Arc::clone(&block);
        // SAFETY: the command uses nothing.
        let copier =
            thread::spawn(move || unsafe { shared.submit(nothing(), |it| operand.users.add(it)) });
        pending.prune();
        drop(block);
        copier.join().unwrap().unwrap();
        expect_kept_until_finished(&queue, &counters, &releases);
    });
}

#[test]
fn a_release_that_two_queues_keep_happens_once_after_both() {
    model(|pending| {
        let (block, releases) = block(pending);
        let queues = [queue(pending, 1), queue(&PendingWork::new(Some(pending)), 2)];
        queues.iter().for_each(|(queue, _)| launch(queue));
        let [(first, first_counters), (second, second_counters)] = queues;
        let waiter = thread::spawn(move || {
            first_counters.finish();
            first.pending.collect();
        });
        drop(block);
        waiter.join().unwrap();
        pending.collect();
        expect_kept_until_finished(&second, &second_counters, &releases);
        second.pending.close();
    });
}
