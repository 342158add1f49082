//! Memory and programs, and the work that each must outlast.
//!
//! A copy or a fill names its memory, and a launch its program, so those are noted as *users*. But
//! the pointers of a kernel or a host function are opaque. It is taken to use every resource that
//! existed when it was submitted and that it can reach.

use super::queue::OpaqueKind::{HostFunction, Kernel};
use super::queue::{OpaqueKind, now, tick};
use super::{PendingWork, Submission, TrackedQueue};
use crate::Handle;
use crate::handle::HandleMap;
use crate::pressure::PendingMemory;
use offload_sync::{Mutex, PolledMutex, Rank};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

/// Something of a backend's that pending work may use. Dropping it releases it.
pub(crate) trait Release: Send + Sync + 'static {
    /// The bytes that releasing it gives back, as far as they are known.
    fn bytes(&self) -> usize {
        0
    }

    /// Whether its driver may wait for all of the device's work before it lets go.
    fn may_wait_for_device(&self) -> bool {
        false
    }

    /// Whether releasing it will run destructors, which may use any memory within their reach.
    fn has_destructors(&self) -> bool {
        false
    }

    /// Releases it on behalf of a later call, which must not wait for a device.
    fn release_late(self: Box<Self>);
}

/// The opaque work that can reach a resource.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    /// The kernels of this platform, whose devices may reach each other's memory.
    pub gpu: Option<Handle>,
    /// Host functions, and kernels on the CPU.
    pub host: bool,
    /// It is a pin, which that platform's driver also uses for copies that do not name it.
    pub is_pin: bool,
}

impl Scope {
    fn includes_kernels_of(&self, gpu: Option<Handle>) -> bool {
        if gpu.is_some() { gpu == self.gpu } else { self.host }
    }
}

/// The latest position at which each queue has named a resource.
pub(crate) struct Users {
    /// Most resources only ever have this one. Its queue's lock orders the writes of the position.
    first: OnceLock<(Weak<TrackedQueue>, AtomicU64)>,
    others: PolledMutex<HandleMap<(Weak<TrackedQueue>, u64)>>,
}

impl Users {
    #[inline]
    pub fn add(&self, &Submission { queue, position, .. }: &Submission<'_>) {
        let (first, latest) = self.first.get_or_init(|| (Arc::downgrade(queue), AtomicU64::new(0)));
        if first.as_ptr() == Arc::as_ptr(queue) {
            latest.store(position, Relaxed);
        } else {
            self.add_other(queue, position);
        }
    }

    fn add_other(&self, queue: &Arc<TrackedQueue>, position: u64) {
        let mut users = self.others.lock();
        if users.len() == users.capacity() {
            users.retain(|_, (user, _)| user.strong_count() > 0);
            // Room for as many again keeps these sweeps rare.
            let live = users.len();
            users.reserve(live);
        }
        users.entry(queue.handle).or_insert_with(|| (Arc::downgrade(queue), 0)).1 = position;
    }

    /// Whether the work of any is still pending.
    pub fn any_pending(&mut self) -> bool {
        self.live().any(|(queue, position)| !queue.backend.has_finished(position))
    }

    /// A queue that has gone was idle.
    fn live(&mut self) -> impl Iterator<Item = (Arc<TrackedQueue>, u64)> {
        let first = self.first.get().map(|(queue, at)| (queue, at.load(Relaxed)));
        let others = self.others.get_mut().values().map(|(queue, at)| (queue, *at));
        first.into_iter().chain(others).filter_map(|(queue, at)| Some((queue.upgrade()?, at)))
    }
}

/// Owns a `T`. Dropping this releases it as soon as the work that may use it has finished.
pub(crate) struct Resource<T: Release> {
    /// Absent only while this is dropped.
    inner: Option<T>,
    pub users: Users,
    scope: Scope,
    born: u64,
    pending: Arc<PendingWork>,
    /// What it counts towards while its release waits.
    memory: Arc<PendingMemory>,
}

/// What a release has to wait for.
#[derive(Default)]
struct Obstacles {
    /// With no position, all that is in the queue.
    queues: Vec<(Arc<TrackedQueue>, Option<u64>)>,
    /// Those that are being given such work right now.
    arriving: Vec<(Arc<TrackedQueue>, OpaqueKind)>,
    destructors: Vec<Arc<Destructors>>,
}

impl<T: Release> Resource<T> {
    pub fn new(
        inner: T,
        scope: Scope,
        pending: &Arc<PendingWork>,
        memory: &Arc<PendingMemory>,
    ) -> Self {
        let users = Users { first: OnceLock::new(), others: PolledMutex::new(Rank::Leaf) };
        let (pending, memory) = (Arc::clone(pending), Arc::clone(memory));
        Self { inner: Some(inner), users, scope, born: tick(), pending, memory }
    }

    pub fn get(&self) -> &T {
        self.inner.as_ref().expect("only dropping takes it")
    }

    /// That of its context.
    pub fn pending(&self) -> &Arc<PendingWork> {
        &self.pending
    }

    /// Adds the opaque work of one context, and gives the other contexts that may use its memory.
    fn find_obstacles(
        &self,
        context: &PendingWork,
        found: &mut Obstacles,
    ) -> Vec<Weak<PendingWork>> {
        let (Self { scope, born, .. }, mut state) = (self, context.state.lock());
        let (since, mut looks) = (if scope.is_pin { 0 } else { *born }, 0usize);
        for (_, queue) in state.busy.range((since, Handle(0))..) {
            looks += 1;
            let (by_kernels, history) = (scope.includes_kernels_of(queue.gpu), queue.history());
            if by_kernels && (history.is_exposed || scope.is_pin && queue.gpu.is_some()) {
                found.queues.push((Arc::clone(queue), None));
            }
            for (kind, can_reach) in [(Kernel, by_kernels), (HostFunction, scope.host)] {
                match history.latest_since(kind, *born).filter(|_| can_reach) {
                    Some(_) if history.is_arriving(kind) => {
                        found.arriving.push((Arc::clone(queue), kind))
                    }
                    Some(position) => found.queues.push((Arc::clone(queue), Some(position))),
                    None => {}
                }
            }
        }
        state.destructors.retain(|it| it.strong_count() > 0);
        found.destructors.extend(state.destructors.iter().filter_map(Weak::upgrade));
        let (others, cost) = (state.others.clone(), looks.div_ceil(LOOKS_PER_PRUNE));
        if state.is_prune_due(cost) {
            drop(state);
            context.prune();
        }
        others
    }

    fn is_device_busy(&self) -> bool {
        let mut queues = self.pending.all_contexts().into_iter().flat_map(|it| it.busy_queues());
        queues.any(|queue| queue.gpu == self.scope.gpu && !queue.backend.is_idle())
    }
}

/// How many times a release may look at an idle queue before that is forgotten.
const LOOKS_PER_PRUNE: usize = 32;

impl<T: Release> Drop for Resource<T> {
    fn drop(&mut self) {
        let Some(inner) = self.inner.take() else { return };
        let mut found = Obstacles::default();
        found.queues.extend(self.users.live().map(|(queue, position)| (queue, Some(position))));
        for other in self.find_obstacles(&self.pending, &mut found).iter().filter_map(Weak::upgrade)
        {
            self.find_obstacles(&other, &mut found);
        }
        let Obstacles { mut queues, arriving, mut destructors } = found;
        queues.retain(|(queue, position)| match *position {
            Some(position) => !queue.backend.has_finished(position),
            None => !queue.backend.is_idle(),
        });
        // Programs do not wait for each other, or a chain of them would be released recursively.
        destructors.retain(|it| {
            !inner.has_destructors()
                && it.time >= self.born
                && self.scope.includes_kernels_of(it.gpu)
        });
        if queues.is_empty() && arriving.is_empty() && destructors.is_empty() {
            let must_not_wait = inner.may_wait_for_device() && self.is_device_busy();
            return if must_not_wait { Box::new(inner).release_late() } else { drop(inner) };
        }

        let (bytes, memory) = (inner.bytes(), Arc::clone(&self.memory));
        memory.add(bytes);
        let own = inner.has_destructors().then(|| Destructors::add(self.scope.gpu, &self.pending));
        let inner = Some(Box::new(inner) as _);
        let release = Arc::new(PendingRelease { inner, bytes, memory, destructors: own });
        for (queue, kind) in arriving {
            let mut history = queue.history();
            if history.is_arriving(kind) {
                history.behind_arriving.push(Arc::clone(&release));
            } else {
                queues.push((Arc::clone(&queue), history.latest_since(kind, 0)));
            }
        }
        destructors.iter().for_each(|it| it.waiting.lock().push(Arc::clone(&release)));
        for (queue, position) in queues {
            let position = position.unwrap_or_else(|| queue.backend.checkpoint());
            queue.pending.add_release(&queue, position, &release);
        }
        self.pending.collect();
    }
}

/// Dropping this carries out a release that has waited.
pub(super) struct PendingRelease {
    inner: Option<Box<dyn Release>>,
    bytes: usize,
    memory: Arc<PendingMemory>,
    /// Dropped after they have run.
    destructors: Option<Arc<Destructors>>,
}

impl PendingRelease {
    /// Whether carrying it out may give back some of that memory, its own or what waits behind it.
    pub fn may_return(&self, memory: &PendingMemory) -> bool {
        std::ptr::eq(&*self.memory, memory) || self.destructors.is_some()
    }
}

impl Drop for PendingRelease {
    fn drop(&mut self) {
        self.inner.take().into_iter().for_each(Release::release_late);
        self.memory.remove(self.bytes);
    }
}

/// Destructors that have yet to run. They count as a kernel from when their program was destroyed.
pub(super) struct Destructors {
    time: u64,
    gpu: Option<Handle>,
    waiting: Mutex<Vec<Arc<PendingRelease>>>,
}

impl Destructors {
    fn add(gpu: Option<Handle>, pending: &PendingWork) -> Arc<Self> {
        let new = Arc::new(Self { time: now(), gpu, waiting: Mutex::new(Rank::Leaf, Vec::new()) });
        pending.state.lock().destructors.push(Arc::downgrade(&new));
        new
    }
}
