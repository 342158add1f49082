//! A context's pending work, and the releases that wait for it.
//!
//! Freeing memory must not wait for the work that may use it, since the caller may be the one who
//! will let that work go on. So the release is put on a list, under a position in each queue that
//! it has to wait for, and a later call carries it out. [`resource`] decides which queues those are.
//!
//! All devices of a context share the lock here, and a driver may block in any call. So no backend
//! is called, and nothing of a backend's is dropped, while it is held.

#[cfg(all(test, loom))]
mod models;
mod queue;
mod resource;

pub(crate) use queue::{OpaqueKind, Submission, TrackedQueue};
pub(crate) use resource::{Release, Resource, Scope, Users};

use crate::Handle;
use crate::pressure::PendingMemory;
use offload_sync::atomic::{AtomicBool, Ordering::Relaxed};
use offload_sync::{PolledMutex, Rank};
use resource::{Destructors, PendingRelease};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// The most queues that one call of [`PendingWork::collect`] asks about their progress.
const POLLED_QUEUES: usize = 8;

/// Looking for idle queues may cost a driver call for each, so it is done no more often than this.
const LEAST_PRUNE_INTERVAL: usize = 32;

/// A position in a queue.
type Point = (Handle, u64);

pub(crate) struct PendingWork {
    state: PolledMutex<State>,
    /// Whether `state.releases` has entries.
    has_releases: AtomicBool,
    /// That of the default context, unless this is it.
    default: Option<Arc<Self>>,
}

#[derive(Default)]
struct State {
    /// Every queue that may have unfinished work. This is what keeps a destroyed one alive. They are
    /// in order of their latest opaque work, so a release can skip those with none in its life.
    busy: BTreeMap<(u64, Handle), Arc<TrackedQueue>>,
    /// Counts the additions to `busy`, and the searches of it, since idle queues were taken out.
    since_prune: usize,
    releases: BTreeMap<Point, Waiting>,
    /// The queue that `collect` looked at last.
    cursor: Handle,
    /// Those of destroyed programs, which run when the program's own release is due.
    destructors: Vec<Weak<Destructors>>,
    /// In the default context, all the others. Their work may use its memory too.
    others: Vec<Weak<PendingWork>>,
}

/// A release that waits for several queues is shared among them, and happens when the last lets go.
struct Waiting {
    queue: Arc<TrackedQueue>,
    releases: Vec<Arc<PendingRelease>>,
}

impl State {
    /// The first point that is waited for in each of the next `count` queues that have any.
    fn next_points(&mut self, count: usize) -> Vec<(Point, Arc<TrackedQueue>)> {
        let mut points = Vec::<(Point, _)>::new();
        while points.len() < count {
            let mut later = self.releases.range((Handle(self.cursor.0 + 1), 0)..);
            let next = later.next().or_else(|| self.releases.first_key_value());
            let is_new = |point| points.first().is_none_or(|first| first.0 != point);
            let Some((&point, waiting)) = next.filter(|it| is_new(*it.0)) else { break };
            self.cursor = point.0;
            points.push((point, Arc::clone(&waiting.queue)));
        }
        points
    }

    /// Adds to `since_prune`. A prune asks every busy queue, so it is due once that count is in
    /// proportion to them, which makes its cost constant for each addition or search.
    fn is_prune_due(&mut self, cost: usize) -> bool {
        self.since_prune += cost;
        let is_due = self.since_prune > LEAST_PRUNE_INTERVAL + self.busy.len() / 2;
        if is_due {
            self.since_prune = 0;
        }
        is_due
    }
}

impl PendingWork {
    /// Makes the list of the default context, or else of another.
    pub fn new(default: Option<&Arc<Self>>) -> Arc<Self> {
        let (state, has_releases) = (PolledMutex::new(Rank::Pending), AtomicBool::new(false));
        let new = Arc::new(Self { state, has_releases, default: default.cloned() });
        if let Some(default) = default {
            let others = &mut default.state.lock().others;
            others.retain(|other| other.strong_count() > 0);
            others.push(Arc::downgrade(&new));
        }
        new
    }

    /// The lists of all contexts.
    pub fn all_contexts(self: &Arc<Self>) -> Vec<Arc<Self>> {
        let default = self.default.as_ref().unwrap_or(self);
        let others = default.state.lock().others.clone();
        others.iter().filter_map(Weak::upgrade).chain([Arc::clone(default)]).collect()
    }

    /// The queues that may have unfinished work.
    pub fn busy_queues(&self) -> Vec<Arc<TrackedQueue>> {
        self.state.lock().busy.values().cloned().collect()
    }

    /// Adds a queue to the busy ones, or moves it to its new place among them.
    fn list(&self, queue: &Arc<TrackedQueue>) {
        let mut state = self.state.lock();
        let mut history = queue.history();
        let time = history.time();
        let earlier = history.listed_at.replace(time);
        drop(history);
        let was_listed = earlier.and_then(|at| state.busy.remove(&(at, queue.handle))).is_some();
        state.busy.insert((time, queue.handle), Arc::clone(queue));
        if !was_listed && state.is_prune_due(1) {
            drop(state);
            self.prune();
        }
    }

    /// Forgets the queues that have become idle.
    pub fn prune(&self) {
        self.busy_queues().iter().for_each(|queue| self.forget_if_idle(queue));
    }

    /// The caller's reference keeps the queue from being dropped under the lock.
    pub fn forget_if_idle(&self, queue: &TrackedQueue) {
        let seen = queue.history().submissions();
        if seen.is_some() && queue.backend.is_idle() {
            let (mut state, mut history) = (self.state.lock(), queue.history());
            // A racing submitter has either counted its work by now, or will list the queue again.
            let is_unchanged = history.submissions() == seen;
            if let Some(at) = history.listed_at.take_if(|_| is_unchanged) {
                state.busy.remove(&(at, queue.handle));
            }
        }
    }

    /// Makes a release wait until a queue of this context has passed `position`.
    fn add_release(&self, queue: &Arc<TrackedQueue>, position: u64, release: &Arc<PendingRelease>) {
        let mut state = self.state.lock();
        let new = || Waiting { queue: Arc::clone(queue), releases: Vec::new() };
        let waiting = state.releases.entry((queue.handle, position)).or_insert_with(new);
        waiting.releases.push(Arc::clone(release));
        let is_first = waiting.releases.len() == 1;
        self.has_releases.store(true, Relaxed);
        drop(state);
        if is_first {
            queue.backend.checkpoint();
        }
    }

    /// Carries out releases that no longer have to wait. Successive calls take the queues in turn.
    #[inline]
    pub fn collect(&self) {
        if self.has_releases.load(Relaxed) {
            self.collect_from(POLLED_QUEUES);
        }
    }

    /// The same for up to that many queues.
    pub fn collect_from(&self, most_queues: usize) {
        let points = self.state.lock().next_points(most_queues);
        points.into_iter().for_each(|(point, queue)| self.collect_queue(&queue, point));
    }

    /// The queues that keep any of that memory.
    pub fn queues_keeping(&self, memory: &PendingMemory) -> Vec<Arc<TrackedQueue>> {
        let state = self.state.lock();
        let keeps = |it: &&Waiting| it.releases.iter().any(|release| release.may_return(memory));
        let mut queues: Vec<_> =
            state.releases.values().filter(keeps).map(|it| &it.queue).collect();
        queues.dedup_by_key(|queue| queue.handle);
        queues.into_iter().cloned().collect()
    }

    fn collect_queue(&self, queue: &TrackedQueue, mut point: Point) {
        while queue.backend.has_finished(point.1) {
            let mut state = self.state.lock();
            let due = state.releases.remove(&point);
            self.has_releases.store(!state.releases.is_empty(), Relaxed);
            let next = state.releases.range(point..=(point.0, u64::MAX)).next().map(|it| *it.0);
            drop(state);
            drop(due);
            let Some(next) = next else { return };
            point = next;
        }
    }

    /// Lets go of everything. The queues refer back to this, so nothing else would.
    pub fn close(&self) {
        let state = std::mem::take(&mut *self.state.lock());
        drop(state);
    }
}
