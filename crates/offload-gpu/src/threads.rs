//! The threads of one device: they issue deferred commands, watch events and release resources.

use offload_hal::{Event, Result, error};
use offload_sync::{CpuSet, Mutex, Pool, Rank, Spin};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// The pause between two polls of something that has been pending for a while.
pub(crate) const NAP: Duration = Duration::from_micros(100);

/// The threads of one device. Dropping this waits for them to end, so that none of them is left
/// deferring the last reference to something of the driver's after a shutdown.
pub struct DeviceThreads(Arc<Workers>);

/// What tasks hold instead of [`DeviceThreads`], so that they do not keep it alive.
pub(crate) struct Workers {
    pool: Arc<Pool>,
    arrivals: Mutex<Arrivals>,
}

#[derive(Default)]
struct Arrivals {
    watches: Vec<(Order, Watch)>,
    has_watcher: bool,
}

/// An event's queue, and its position there.
type Order = (usize, u64);
type Watch = (Arc<dyn Event>, Waker);

impl DeviceThreads {
    /// Starts no thread until one is needed.
    pub fn new(name: &'static str) -> Arc<Self> {
        let pool = Pool::for_blocking(name, CpuSet::of_process());
        let arrivals = Mutex::new(Rank::Leaf, Arrivals::default());
        Arc::new(Self(Arc::new(Workers { pool, arrivals })))
    }

    pub(crate) fn workers(&self) -> Arc<Workers> {
        Arc::clone(&self.0)
    }
}

impl Drop for DeviceThreads {
    fn drop(&mut self) {
        self.0.pool.stop();
    }
}

impl Workers {
    /// Must have succeeded before any task is spawned.
    pub(crate) fn start(&self) -> Result {
        let started = self.pool.ensure_started();
        started.map_err(|cause| error!(OutOfResources, "cannot start a thread: {cause}"))
    }

    pub(crate) fn spawn(&self, action: impl FnOnce() + Send + 'static) {
        self.pool.spawn(action);
    }

    /// Wakes `waker` when `event` completes.
    ///
    /// One thread polls for all of them. A driver's callback would not come after a fault, and a
    /// blocking wait would take a thread for each event.
    pub(crate) fn watch(self: Arc<Self>, order: Order, event: Arc<dyn Event>, waker: Waker) {
        let mut arrivals = self.arrivals.lock();
        arrivals.watches.push((order, (event, waker)));
        if !std::mem::replace(&mut arrivals.has_watcher, true) {
            drop(arrivals);
            let workers = Arc::clone(&self);
            self.spawn(move || workers.run_watcher());
        }
    }

    fn run_watcher(&self) {
        let mut watched = BTreeMap::<Order, Vec<Watch>>::new();
        let mut spin = Spin::eager();
        loop {
            let mut arrivals = self.arrivals.lock();
            if watched.is_empty() && arrivals.watches.is_empty() {
                arrivals.has_watcher = false;
                return;
            }
            let arrived = std::mem::take(&mut arrivals.watches);
            drop(arrivals);
            for (order, watch) in arrived {
                watched.entry(order).or_default().push(watch);
            }
            if wake_completed(&mut watched) {
                spin = Spin::eager();
            } else if !spin.pause() {
                std::thread::sleep(NAP);
            }
        }
    }
}

/// Polls each queue's events up to the first pending one. Says whether any had completed.
fn wake_completed(watched: &mut BTreeMap<Order, Vec<Watch>>) -> bool {
    let (before, mut from) = (watched.len(), (0, 0));
    while let Some((&order, watches)) = watched.range(from..).next() {
        if watches[0].0.poll().is_none() {
            from = (order.0 + 1, 0);
            continue;
        }
        for (_, waker) in watched.remove(&order).into_iter().flatten() {
            waker.wake();
        }
    }
    watched.len() < before
}
