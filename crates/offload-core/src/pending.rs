//! Keeps what was released until the work that was pending at that moment has finished.
//!
//! A kernel's pointers are opaque, so any pending work may use any allocation. Waiting for it would
//! deadlock a caller who is about to unblock a host function; so a release puts a *fence* (an event)
//! behind each busy queue, and the resource waits in line until those have completed.
//!
//! The line is first in, first out, which loses nothing: an earlier entry's unfinished fence is
//! work that was also pending at every later release. It follows that a release need only fence
//! the queues that took work since the last one, so its cost is constant per submission.
//!
//! Every device shares the lock here, and a driver may block in any call. So no backend is called
//! while it is held.

use crate::queue::Queue;
use offload_hal as hal;
use offload_sync::{Mutex, Rank, Spin};
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};
use std::time::Duration;

/// Below this many unfenced queues, looking for destroyed ones is not worth it.
const FIRST_PRUNE: usize = 16;

/// How often a shutdown looks whether long work has finished.
const FINISH_POLL: Duration = Duration::from_micros(500);

/// Something of a backend's that pending work may use.
pub(crate) trait Resource: Send + 'static {
    /// Drops it on behalf of a call that did not release it, and must not wait for a device.
    fn drop_without_waiting(self: Box<Self>);
}

impl Resource for Box<dyn hal::Memory> {
    fn drop_without_waiting(self: Box<Self>) {
        hal::Memory::drop_without_waiting(*self);
    }
}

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
    fences: Arc<Fences>,
    resource: Box<dyn Resource>,
}

/// What an entry waits for. It is shared so that it can be polled outside the lock.
struct Fences {
    all: Vec<Fence>,
    /// False while `all` only names the queues, and the releasing thread is making their events.
    are_placed: bool,
    /// How many are known to have completed.
    passed: AtomicUsize,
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

impl Fences {
    fn new(all: impl Iterator<Item = Fence>, are_placed: bool) -> Arc<Self> {
        Arc::new(Self { all: all.collect(), are_placed, passed: AtomicUsize::new(0) })
    }

    fn have_passed(&self) -> bool {
        self.are_placed && {
            let known = self.passed.load(Acquire);
            let passed = known + self.all[known..].iter().take_while(|it| it.has_passed()).count();
            self.passed.fetch_max(passed, Release);
            passed == self.all.len()
        }
    }
}

impl State {
    /// Clears every queue's flag. The caller then asks which are busy, so a racing submitter either
    /// has its work seen, or sets the flag again.
    fn take_unfenced(&mut self) -> Vec<Arc<Queue>> {
        let queues = std::mem::take(&mut self.unfenced);
        for queue in &queues {
            queue.unfenced.store(false, Relaxed);
            // Nobody tells us when these take work.
            if queue.is_exposed.load(Relaxed) {
                self.add_unfenced(Arc::clone(queue));
            }
        }
        queues
    }

    /// Takes the first entry, if it has these fences and no earlier one is still being dropped.
    fn pop_if_first(&mut self, fences: &Arc<Fences>) -> Option<Entry> {
        let is_first = self.line.front().is_some_and(|it| Arc::ptr_eq(&it.fences, fences));
        if is_first && !self.collecting { self.line.pop_front() } else { None }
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
        let mut state = self.state.lock();
        // Before the queue's flag, on whose word another submitter skips this.
        self.is_quiet.store(false, Relaxed);
        state.add_unfenced(Arc::clone(queue));
        if state.unfenced.len() < state.prune_at {
            return;
        }
        // A queue that nothing else holds has been destroyed, so once it is idle it stays so.
        let is_destroyed = |queue: &&Arc<Queue>| Arc::strong_count(queue) == 1;
        let destroyed: Vec<_> = state.unfenced.iter().filter(is_destroyed).cloned().collect();
        drop(state);
        let idle = destroyed.iter().filter(|queue| queue.backend.is_idle());
        let idle: HashSet<_> = idle.map(Arc::as_ptr).collect();
        // `destroyed` outlives this guard, so no queue is dropped under the lock.
        let mut state = self.state.lock();
        state.unfenced.retain(|queue| !idle.contains(&Arc::as_ptr(queue)));
        state.prune_at = FIRST_PRUNE.max(2 * state.unfenced.len());
    }

    /// Whether it is known that no work is pending, so that what is released now can go at once.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.is_quiet.load(Acquire)
    }

    /// Drops `resource` once all work that is pending now has finished, which may be at once.
    #[inline]
    pub fn retire(&self, resource: impl Resource) {
        if self.is_quiet() { drop(resource) } else { self.retire_behind_work(resource) }
    }

    fn retire_behind_work(&self, resource: impl Resource) {
        self.collect();
        // The entry takes its place in line at once, since later ones rely on its fences.
        let mut state = self.state.lock();
        let queues = state.take_unfenced().into_iter();
        let unplaced = Fences::new(queues.map(|queue| Fence { queue, event: None }), false);
        state.line.push_back(Entry { fences: Arc::clone(&unplaced), resource: Box::new(resource) });
        self.is_quiet.store(false, Relaxed);
        self.has_line.store(true, Relaxed);
        drop(state);

        let busy = unplaced.all.iter().map(|it| &it.queue).filter(|it| !it.backend.is_idle());
        let placed = Fences::new(busy.cloned().map(Fence::behind), true);

        let mut state = self.state.lock();
        let due = if placed.all.is_empty() { state.pop_if_first(&unplaced) } else { None };
        if due.is_some() {
            self.is_quiet.store(state.unfenced.is_empty() && state.line.is_empty(), Release);
        } else if let Some(entry) =
            state.line.iter_mut().rfind(|it| Arc::ptr_eq(&it.fences, &unplaced))
        {
            entry.fences = Arc::clone(&placed);
        }
        drop(state);
        drop(due);
        // With no work of its own to wait for, it may have held up another thread's entry, or the reverse.
        if placed.all.is_empty() {
            self.collect();
        }
    }

    /// Drops whatever no longer has to wait.
    #[inline]
    pub fn collect(&self) {
        if self.has_line.load(Relaxed) {
            self.collect_due();
        }
    }

    fn collect_due(&self) {
        while let Some(fences) = self.first_fences().filter(|fences| fences.have_passed()) {
            let mut state = self.state.lock();
            let Some(entry) = state.pop_if_first(&fences) else { continue };
            state.collecting = true;
            drop(state);
            entry.resource.drop_without_waiting();
            self.state.lock().collecting = false;
        }
    }

    /// Gives `None` also while another thread is dropping an entry. That thread will look again.
    fn first_fences(&self) -> Option<Arc<Fences>> {
        let mut state = self.state.lock();
        if state.line.is_empty() {
            state.line.shrink_to(64);
            self.has_line.store(false, Relaxed);
        }
        state.line.front().filter(|_| !state.collecting).map(|entry| Arc::clone(&entry.fences))
    }

    /// How many released resources are waiting.
    pub fn waiting(&self) -> usize {
        self.state.lock().line.len()
    }

    /// Waits for all work that is pending now in the `wanted` queues.
    pub fn finish(&self, wanted: impl Fn(&Queue) -> bool) {
        let queues: Vec<_> = {
            let state = self.state.lock();
            let fenced = state.line.iter().flat_map(|entry| &entry.fences.all).map(|f| &f.queue);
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
pub(crate) struct Retiring<T: Resource> {
    resource: Option<T>,
    pending: Arc<Pending>,
}

impl<T: Resource> Retiring<T> {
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

impl<T: Resource> Drop for Retiring<T> {
    fn drop(&mut self) {
        if let Some(resource) = self.resource.take() {
            self.pending.retire(resource);
        }
    }
}
