//! Keeps what was released until the work that was pending at that moment has finished.
//!
//! A kernel's pointers are opaque, so any pending work may use any allocation. Waiting for it would
//! deadlock a caller who is about to unblock a host function; so a release puts a *fence* (an event)
//! behind each busy queue, and the resource waits in line until those have completed.
//!
//! The line is first in, first out, which loses nothing: an earlier entry's unfinished fence is
//! work that was also pending at every later release. It follows that a release need only fence
//! the queues that took work since the last one, so its cost is constant per submission.

use crate::queue::Queue;
use offload_hal as hal;
use offload_sync::{Mutex, Rank, Spin};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool,
    Ordering::{Acquire, Relaxed, Release},
};
use std::time::Duration;

/// Below this many unfenced queues, looking for idle ones is not worth it.
const FIRST_PRUNE: usize = 16;

/// How often a shutdown looks whether long work has finished.
const FINISH_POLL: Duration = Duration::from_micros(500);

pub(crate) struct Pending {
    /// Every busy queue is in `unfenced` or in a fence, which is what keeps a destroyed one alive.
    state: Mutex<State>,
    /// Whether `state.line` has entries.
    has_line: AtomicBool,
    /// Whether no queue is unfenced and nothing is in line or being dropped. It may be false anyway.
    is_quiet: AtomicBool,
}

struct State {
    /// The queues whose `unfenced` flag is set.
    unfenced: Vec<Arc<Queue>>,
    prune_at: usize,
    line: VecDeque<Entry>,
    /// A thread is dropping an entry. Only one does, so that a program's late destructors finish
    /// before memory that was freed after it goes.
    collecting: bool,
}

struct Entry {
    fences: Vec<Fence>,
    /// How many of the fences are known to have completed.
    passed: usize,
    _resource: Box<dyn Send>,
}

struct Fence {
    queue: Arc<Queue>,
    /// Missing if the backend could not make one; then the whole queue has to drain.
    event: Option<Arc<dyn hal::Event>>,
}

impl Fence {
    fn behind(queue: Arc<Queue>) -> Self {
        Self { event: queue.backend.record().ok(), queue }
    }

    fn has_passed(&self) -> bool {
        match &self.event {
            Some(event) => event.poll().is_some(),
            None => self.queue.backend.is_idle(),
        }
    }
}

impl Entry {
    fn is_due(&mut self) -> bool {
        self.passed += self.fences[self.passed..].iter().take_while(|f| f.has_passed()).count();
        self.passed == self.fences.len()
    }
}

impl State {
    /// Clears every queue's flag, and splits them into the busy and the idle.
    ///
    /// The flag is cleared first: a racing submitter either has its work seen, or sets it again.
    fn take_unfenced(&mut self) -> (Vec<Arc<Queue>>, Vec<Arc<Queue>>) {
        let (busy, idle): (Vec<_>, Vec<_>) = self.unfenced.drain(..).partition(|queue| {
            queue.unfenced.store(false, Relaxed);
            !queue.backend.is_idle()
        });
        // Nobody tells us when these take work.
        for queue in busy.iter().chain(&idle).filter(|queue| queue.is_exposed.load(Relaxed)) {
            self.add_unfenced(Arc::clone(queue));
        }
        (busy, idle)
    }

    fn add_unfenced(&mut self, queue: Arc<Queue>) {
        if !queue.unfenced.swap(true, Release) {
            self.unfenced.push(queue);
        }
    }
}

impl Pending {
    pub fn new() -> Self {
        let state = State {
            unfenced: Vec::new(),
            prune_at: FIRST_PRUNE,
            line: VecDeque::new(),
            collecting: false,
        };
        Self {
            state: Mutex::new(Rank::Pending, state),
            has_line: AtomicBool::new(false),
            is_quiet: AtomicBool::new(true),
        }
    }

    /// Call after each submission, while still holding what the command uses.
    #[inline]
    pub fn submitted_to(&self, queue: &Arc<Queue>) {
        if !queue.unfenced.load(Acquire) {
            self.watch(queue);
        }
    }

    #[cold]
    fn watch(&self, queue: &Arc<Queue>) {
        // Declared before the guard, so that queues are dropped after it.
        let _idle;
        let mut state = self.state.lock();
        // Before the queue's flag, on whose word another submitter skips this.
        self.is_quiet.store(false, Relaxed);
        if state.unfenced.len() >= state.prune_at {
            let busy;
            (busy, _idle) = state.take_unfenced();
            busy.into_iter().for_each(|queue| state.add_unfenced(queue));
            state.prune_at = FIRST_PRUNE.max(2 * state.unfenced.len());
        }
        state.add_unfenced(Arc::clone(queue));
    }

    /// Whether it is known that no work is pending, so that what is released now can go at once.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.is_quiet.load(Acquire)
    }

    /// Drops `resource` once all work that is pending now has finished, which may be at once.
    #[inline]
    pub fn retire(&self, resource: impl Send + 'static) {
        if self.is_quiet() { drop(resource) } else { self.retire_behind_work(resource) }
    }

    fn retire_behind_work(&self, resource: impl Send + 'static) {
        self.collect();
        let mut state = self.state.lock();
        let (busy, _idle) = state.take_unfenced();
        if busy.is_empty() && state.line.is_empty() && !state.collecting {
            self.is_quiet.store(state.unfenced.is_empty(), Release);
            drop(state);
            return drop(resource);
        }
        let fences = busy.into_iter().map(Fence::behind).collect();
        state.line.push_back(Entry { fences, passed: 0, _resource: Box::new(resource) });
        self.has_line.store(true, Relaxed);
        drop(state);
    }

    /// Drops whatever no longer has to wait.
    #[inline]
    pub fn collect(&self) {
        if self.has_line.load(Relaxed) {
            self.collect_due();
        }
    }

    fn collect_due(&self) {
        let mut state = self.state.lock();
        if state.collecting {
            return;
        }
        while state.line.front_mut().is_some_and(Entry::is_due) {
            let entry = state.line.pop_front();
            state.collecting = true;
            drop(state);
            drop(entry);
            state = self.state.lock();
            state.collecting = false;
        }
        if state.line.is_empty() {
            state.line.shrink_to(64);
            self.has_line.store(false, Relaxed);
        }
    }

    /// How many released resources are waiting.
    pub fn waiting(&self) -> usize {
        self.state.lock().line.len()
    }

    /// Waits for all work that is pending now in the `wanted` queues.
    pub fn finish(&self, wanted: impl Fn(&Queue) -> bool) {
        let queues: Vec<_> = {
            let state = self.state.lock();
            let fenced = state.line.iter().flat_map(|entry| &entry.fences).map(|f| &f.queue);
            state.unfenced.iter().chain(fenced).cloned().collect()
        };
        // A wait would take a failure that another thread's wait has yet to report.
        let busy = queues.into_iter().filter(|queue| wanted(queue) && !queue.backend.is_idle());
        for fence in busy.map(Fence::behind).collect::<Vec<_>>() {
            let mut spin = Spin::eager();
            while !fence.has_passed() {
                if !spin.pause() {
                    std::thread::sleep(FINISH_POLL);
                }
            }
        }
        self.collect();
    }
}

/// A backend resource that is [retired](Pending::retire) when dropped.
pub(crate) struct Retiring<T: Send + 'static> {
    resource: Option<T>,
    pending: Arc<Pending>,
}

impl<T: Send + 'static> Retiring<T> {
    pub fn new(resource: T, pending: &Arc<Pending>) -> Self {
        Self { resource: Some(resource), pending: Arc::clone(pending) }
    }

    pub fn get(&self) -> &T {
        self.resource.as_ref().expect("only dropping takes the resource")
    }

    /// For an owner that is being dropped, and knows that no work uses the resource.
    pub fn drop_now(&mut self) {
        self.resource = None;
    }
}

impl<T: Send + 'static> Drop for Retiring<T> {
    fn drop(&mut self) {
        if let Some(resource) = self.resource.take() {
            self.pending.retire(resource);
        }
    }
}
