//! Everything that the simulated runtime knows, behind one lock, and its threads.

use crate::copy::Copy;
use crate::executable::{Executable, Reader, Symbol};
use crate::locks::Lock;
use crate::memory::Region;
use crate::options::OPTIONS;
use crate::queue::Queue;
use crate::signal::{Handler, Record};
use crate::status::*;
use crate::system::EventHandler;
use sim_kit::{Arena, Findings, Plan, trap};
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A handle, or an address.
pub type Id = usize;
pub type Guard = MutexGuard<'static, World>;

pub static FINDINGS: Findings = Findings::new("hsa-sim");
static CHANGED: Condvar = Condvar::new();

#[derive(Default)]
pub struct World {
    /// Unmatched calls of `hsa_init`.
    pub users: usize,
    /// One for each GPU.
    pub arenas: Vec<Arena>,
    /// By first address.
    pub regions: BTreeMap<usize, Region>,
    /// The dma-buf of each region that has been exported.
    pub exports: BTreeMap<usize, File>,
    pub locks: Vec<Lock>,
    pub signals: BTreeMap<Id, Record>,
    /// Destroyed signals, oldest first.
    pub dead_signals: VecDeque<Id>,
    pub handlers: Vec<Handler>,
    pub event_handlers: Vec<EventHandler>,
    /// Whether ROCr has stopped listening for page faults, as it does at the first.
    pub is_deaf: bool,
    /// The GPUs that have had a page fault. The kernel driver runs no queue of the process on them
    /// again, be it a copy engine's or a new one, and `hsa_shut_down` does not change that.
    pub evicted: Vec<usize>,
    pub queues: BTreeMap<Id, Queue>,
    /// Oldest first.
    pub copies: Vec<Copy>,
    pub fails_next_copy: bool,
    pub readers: BTreeMap<Id, Reader>,
    pub executables: BTreeMap<Id, Executable>,
    pub symbols: BTreeMap<Id, Symbol>,
    pub plan: Plan,
    /// How many host threads are waiting for a signal. While any is, work runs without delay.
    pub waiters: usize,
    /// The names of the threads that are running, each with what it serves.
    pub threads: Vec<(&'static str, Id)>,
}

pub fn lock() -> Guard {
    static WORLD: LazyLock<Mutex<World>> = LazyLock::new(|| {
        let arenas: Vec<_> =
            (0..OPTIONS.devices).map(|_| Arena::reserve(OPTIONS.memory, OPTIONS.guard)).collect();
        trap::install(arenas.iter().map(|arena| arena.range.clone()).collect(), |it| finding(it));
        Mutex::new(World { arenas, plan: Plan::new(OPTIONS.fail.clone()), ..World::default() })
    });
    WORLD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wakes everything that is in [`sleep`].
pub fn changed() {
    CHANGED.notify_all();
}

/// Gives up the lock until something changes, or the deadline has come.
pub fn sleep(world: Guard, deadline: Option<Instant>) -> Guard {
    let limit = deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
    CHANGED.wait_timeout(world, limit).unwrap_or_else(PoisonError::into_inner).0
}

/// A handle that is never reused, and is no address that could be followed.
pub fn new_id() -> Id {
    static NEXT: AtomicUsize = AtomicUsize::new(0xdead << 48);
    NEXT.fetch_add(64, Ordering::Relaxed)
}

/// Reports a broken rule.
pub fn finding(text: impl Display) {
    FINDINGS.add(text, OPTIONS.report.as_deref());
}

impl World {
    /// Makes sure that a thread of this name is running `body` for `id`.
    pub fn start(&mut self, name: &'static str, id: Id, body: fn(Id) -> Guard) -> Result {
        if !self.threads.contains(&(name, id)) {
            let run = move || body(id).leave(name, id);
            sim_kit::spawn(run).map_err(|_| OUT_OF_RESOURCES)?;
            self.threads.push((name, id));
        }
        Ok(())
    }

    /// The last thing that a thread does.
    pub fn leave(&mut self, name: &'static str, id: Id) {
        self.threads.retain(|&thread| thread != (name, id));
        changed();
    }

    /// When work that is due at that time may run, unless that is now.
    pub fn delay_until(&self, due: Instant) -> Option<Instant> {
        (self.waiters == 0 && due > Instant::now()).then_some(due)
    }

    /// How many objects of each kind there are.
    pub fn live_objects(&self) -> [(usize, &'static str); 6] {
        [
            (self.queues.len(), "queues"),
            (self.signals.values().filter(|signal| signal.queue.is_none()).count(), "signals"),
            (self.regions.values().filter(|region| !region.is_variable()).count(), "allocations"),
            (self.locks.len(), "locks"),
            (self.executables.len(), "executables"),
            (self.readers.len(), "code object readers"),
        ]
    }
}
