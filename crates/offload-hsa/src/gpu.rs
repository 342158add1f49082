//! A GPU in use: its pooled objects, waiting for its work, and stopping that after a fault.

use crate::fault::{self, Cause, Fault};
use crate::info::Facts;
use crate::output::Output;
use crate::ring::Rings;
use crate::runtime::{Failure, Runtime};
use crate::signal::{Engine, Signals, Ticket};
use crate::slab::Slabs;
use offload_hal::{Error, Result};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// How long a fault may go unnoticed. No signal fires for one, so waits are cut into slices.
const SLICE: Duration = Duration::from_millis(20);
/// How long copies get to finish after a fault, before their engine is taken to have stopped too.
const GRACE: Duration = Duration::from_secs(5);
/// The pause between two looks at something that has no signal.
pub(crate) const NAP: Duration = Duration::from_micros(100);

/// Everything made on the GPU holds this.
pub(crate) struct Gpu {
    pub(crate) hsa: Arc<Runtime>,
    pub(crate) facts: Arc<Facts>,
    pub(crate) fault: Arc<Fault>,
    pub(crate) rings: Rings,
    /// One for each [`Engine`].
    pub(crate) signals: [Signals; 2],
    /// One for each [`Engine`]: the arguments of kernels, and the staged bytes of copies.
    pub(crate) slabs: [Slabs; 2],
    pub(crate) output: Output,
    started: Instant,
    /// The slice, counted from `started`, in which copies were last checked for failure.
    patrolled: AtomicU64,
    /// When we began to bring it to rest.
    stopping: OnceLock<Instant>,
}

impl Gpu {
    pub(crate) fn new(hsa: &Arc<Runtime>, facts: &Arc<Facts>) -> Result<Self> {
        Ok(Self {
            hsa: Arc::clone(hsa),
            facts: Arc::clone(facts),
            fault: Fault::watch(hsa, facts.agent).map_err(|failure| hsa.error(failure, ""))?,
            rings: Rings::default(),
            signals: Default::default(),
            slabs: Default::default(),
            output: Output::default(),
            started: Instant::now(),
            patrolled: AtomicU64::new(0),
            stopping: OnceLock::new(),
        })
    }

    #[cold]
    pub(crate) fn error(&self, failure: Failure) -> Error {
        self.hsa.error(failure, "")
    }

    /// Fails once the GPU has faulted.
    #[inline]
    pub(crate) fn health(&self) -> Result {
        self.fault.get().map_or(Ok(()), |cause| Err(self.explain(cause)))
    }

    #[cold]
    fn explain(&self, cause: &Cause) -> Error {
        self.output.drain(self);
        cause.error(&self.hsa, self.output.assertion.get().map(String::as_str))
    }

    /// The outcome of the work behind the tickets, once that has finished or will never run.
    pub(crate) fn poll(&self, tickets: &[Arc<Ticket>]) -> Option<Result> {
        // Read before the fault is, since `stop` clears signals whose work never ran.
        let has_finished = tickets.iter().all(|ticket| ticket.has_finished());
        if !has_finished {
            self.patrol();
        }
        self.output.drain(self);
        match self.fault.get() {
            None => has_finished.then_some(Ok(())),
            Some(_) => self.stop().then(|| self.health()),
        }
    }

    /// Waits for that outcome.
    pub(crate) fn wait(&self, tickets: &[Arc<Ticket>]) -> Result {
        let slice = self.hsa.ticks_per_second / 1000 * SLICE.as_millis() as u64;
        loop {
            if let Some(outcome) = self.poll(tickets) {
                return outcome;
            } else if self.fault.get().is_some() {
                std::thread::sleep(NAP);
            } else if let Some(ticket) = tickets.iter().find(|ticket| !ticket.has_finished())
                && ticket.wait(slice) < 0
            {
                self.fault.note(Cause::Copy);
            }
        }
    }

    /// Looks for a failed copy, at most once a slice. Only its own signal tells of one, and the
    /// work that it strands may be in any stream.
    pub(crate) fn patrol(&self) {
        let now = (self.started.elapsed().as_millis() / SLICE.as_millis()) as u64;
        if self.patrolled.fetch_max(now, Ordering::Relaxed) < now
            && self.signals[Engine::Copy as usize].any_failed(&self.hsa)
        {
            self.fault.note(Cause::Copy);
        }
    }

    /// Brings a faulted GPU to rest, so that memory may be released. Says whether it is there.
    ///
    /// Kernels can be aborted, and the copier gives up the copies that it still has. Those that the
    /// runtime has cannot be: one that waits for a failed copy would block its engine for ever. So they
    /// are let through, while what they use is still allocated. After a page fault they never run.
    #[cold]
    pub(crate) fn stop(&self) -> bool {
        self.rings.inactivate(&self.hsa);
        self.signals[Engine::Ring as usize].clear(&self.hsa, |_| true);
        self.signals[Engine::Copy as usize].clear(&self.hsa, |value| value < 0)
            || self.stopping.get_or_init(Instant::now).elapsed() > GRACE
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: all work has ended, since it would hold this. The rings go first, because their
        // packets name the rest.
        unsafe {
            self.rings.destroy(&self.hsa);
            self.signals.iter().for_each(|signals| signals.destroy(&self.hsa));
            self.slabs.iter().for_each(|slabs| slabs.destroy(&self.hsa));
            self.output.destroy(&self.hsa);
        }
        if fault::has_lost_gpus() {
            // The rings stay then, and their callbacks point to this.
            std::mem::forget(Arc::clone(&self.fault));
        }
    }
}
