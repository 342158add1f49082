//! Threads that start on demand and take turns at a list of tasks.
//!
//! A thread is *searching* from the moment it is woken until it claims a task or sleeps again. One
//! invariant keeps work moving: while a listed task wants a thread, some thread is searching or all
//! are busy. So a submitter makes a system call only when nobody is searching, and then wakes just
//! one thread; the last searcher to find work wakes however many more are wanted.

mod watcher;

use crate::atomic::{AtomicBool, AtomicUsize, Ordering, fence};
use crate::thread::Thread;
use crate::{Condvar, CpuSet, Mutex, MutexGuard, Padded, Rank, Spin};
use std::collections::VecDeque;
use std::ffi::CString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

/// How long a thread beyond [`PoolOptions::keep`] sleeps before it ends.
const RETIRE_AFTER: Duration = Duration::from_millis(500);

/// Something that threads can work on, perhaps several at once and again and again.
pub trait Task: Send + Sync {
    /// How many threads could claim it now. On zero the pool drops it from its list, and the task
    /// must [`Pool::list`] itself again when that changes. Runs under the pool's lock.
    fn demand(&self) -> usize;

    /// Whether it wants a thread and has none at all. Runs under the pool's lock.
    fn is_unattended(&self) -> bool;

    /// Reserves a turn, without blocking. The pool may ask even while the task is not listed.
    fn claim(&self) -> Option<Claim>;

    /// Takes the reserved turn.
    fn run(self: Arc<Self>, claim: Claim);
}

/// What a thread has reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The task to itself.
    Whole,
    /// A place beside other threads.
    Share,
}

/// The shape of a [`Pool`].
pub struct PoolOptions {
    /// What debuggers call its threads.
    pub name: &'static str,
    /// The most threads it starts, other than for a task that would starve.
    pub limit: usize,
    /// How many threads stay when idle. At least one.
    pub keep: usize,
    /// How many threads may poll for work at once.
    pub spinners: usize,
    /// Where its threads run, if not wherever the thread that starts them does.
    pub cpus: Option<CpuSet>,
    /// The size of each thread's stack.
    pub stack_bytes: usize,
}

/// A set of threads. They keep the pool alive, so its owner must call [`Pool::stop`].
pub struct Pool {
    options: PoolOptions,
    state: Padded<Mutex<State>>,
    wake: Condvar,
    wake_watcher: Condvar,
    /// Whether `state.tasks` has entries, for polling without the lock.
    has_tasks: Padded<AtomicBool>,
    searching: Padded<AtomicUsize>,
    started: AtomicBool,
    stopping: AtomicBool,
}

#[derive(Default)]
struct State {
    tasks: VecDeque<Arc<dyn Task>>,
    threads: Vec<Thread>,
    /// Sleepers that nobody has woken yet.
    sleeping: usize,
    /// Wake-ups that no sleeper has taken yet.
    wakeups: usize,
    /// Counts the times that a thread has come for a task.
    turns: u64,
    watcher: Option<Thread>,
    is_watched: bool,
}

impl Pool {
    /// A pool with no threads yet.
    pub fn new(options: PoolOptions) -> Arc<Self> {
        Arc::new(Self {
            options,
            state: Padded(Mutex::new(Rank::Pool, State::default())),
            wake: Condvar::default(),
            wake_watcher: Condvar::default(),
            has_tasks: Padded::default(),
            searching: Padded::default(),
            started: AtomicBool::new(false),
            stopping: AtomicBool::new(false),
        })
    }

    /// A pool for work that may block: it grows whenever all its threads are taken.
    pub fn for_blocking(name: &'static str, cpus: Option<CpuSet>) -> Arc<Self> {
        Self::new(PoolOptions {
            name,
            limit: usize::MAX,
            keep: 1,
            spinners: 1,
            cpus,
            stack_bytes: crate::STACK_BYTES,
        })
    }

    /// Starts the first thread. Call this before accepting work: from then on, failing to start a
    /// thread only delays a task until another is free.
    #[inline]
    pub fn ensure_started(self: &Arc<Self>) -> io::Result<()> {
        if self.started.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut state = self.state.lock();
        if state.threads.is_empty() {
            self.start_thread(&mut state)?;
        }
        self.started.store(true, Ordering::Release);
        Ok(())
    }

    /// Adds a task that is not on the list.
    pub fn list(self: &Arc<Self>, task: Arc<dyn Task>) {
        let mut state = self.state.lock();
        state.tasks.push_back(task);
        self.has_tasks.store(true, Ordering::Relaxed);
        // Pairs with the fence in `stop_searching`: we see the searcher gone, or it sees the task.
        fence(Ordering::SeqCst);
        if self.searching.load(Ordering::Relaxed) == 0 {
            self.recruit(state, 1);
        }
    }

    /// Runs `action` once, on one of the pool's threads.
    pub fn spawn(self: &Arc<Self>, action: impl FnOnce() + Send + 'static) {
        let action = Mutex::new(Rank::Leaf, Some(action));
        self.list(Arc::new(Once { unclaimed: AtomicBool::new(true), action }));
    }

    /// Whether any task is listed.
    pub fn has_tasks(&self) -> bool {
        self.has_tasks.load(Ordering::Relaxed)
    }

    /// Ends the threads, once no task wants them, and waits for that.
    pub fn stop(&self) {
        let (threads, watcher) = {
            let mut state = self.state.lock();
            self.stopping.store(true, Ordering::Relaxed);
            (std::mem::take(&mut state.threads), state.watcher.take())
        };
        if let Some(watcher) = watcher {
            self.wake_watcher.notify_one();
            watcher.join();
        }
        if !threads.is_empty() {
            self.wake.notify_all();
        }
        threads.into_iter().filter(|thread| !thread.is_current()).for_each(Thread::join);
        // Listed tasks usually hold the pool, which would keep both alive.
        let stale = std::mem::take(&mut self.state.lock().tasks);
        drop(stale);
    }

    /// Makes up to `wanted` more threads search.
    fn recruit(self: &Arc<Self>, mut state: MutexGuard<'_, State>, wanted: usize) {
        let woken = wanted.min(state.sleeping);
        state.sleeping -= woken;
        state.wakeups += woken;
        self.searching.fetch_add(woken, Ordering::Relaxed);
        let room = self.options.limit.saturating_sub(state.threads.len());
        // A model has no clock.
        if wanted - woken > room && !state.is_watched && !cfg!(loom) {
            self.alert_watcher(&mut state);
        }
        for _ in 0..(wanted - woken).min(room) {
            if self.stopping.load(Ordering::Relaxed) || self.start_thread(&mut state).is_err() {
                break;
            }
        }
        drop(state);
        for _ in 0..woken {
            self.wake.notify_one();
        }
    }

    fn start_thread(self: &Arc<Self>, state: &mut State) -> io::Result<()> {
        let pool = Arc::clone(self);
        let name = CString::new(self.options.name)?;
        // The thread cannot stop searching before this count: its first task needs the lock we hold.
        state.threads.push(Thread::spawn(&name, self.options.stack_bytes, move || pool.work())?);
        self.searching.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    fn work(self: Arc<Self>) {
        if let Some(cpus) = &self.options.cpus {
            cpus.enter();
        }
        let mut last = None;
        while let Some((task, claim)) = self.search(last.take()) {
            self.stop_searching();
            // A task reports its own failures; this only keeps the thread count true.
            let _ = catch_unwind(AssertUnwindSafe(|| Arc::clone(&task).run(claim)));
            self.searching.fetch_add(1, Ordering::Relaxed);
            last = Some(task);
        }
    }

    /// Finds work, sleeping if need be. `None` ends the thread.
    fn search(&self, mut last: Option<Arc<dyn Task>>) -> Option<(Arc<dyn Task>, Claim)> {
        let mut spin = Spin::lazy();
        loop {
            let may_spin = self.searching.load(Ordering::Relaxed) <= self.options.spinners;
            if self.has_tasks() {
                let next = self.next_task(&mut self.state.lock());
                if let Some(task) = next {
                    match task.claim() {
                        Some(claim) => return Some((task, claim)),
                        None => continue,
                    }
                }
                // Others did that work themselves, but more is likely to follow.
                spin = Spin::lazy();
            }
            if !may_spin || self.stopping.load(Ordering::Relaxed) || !spin.pause() {
                last = None;
                if !self.sleep() {
                    return None;
                }
                spin = Spin::lazy();
            } else if let Some(claim) = last.as_ref().and_then(|task| task.claim()) {
                // A stream of launches on one queue reaches every core without the lock.
                return last.map(|task| (task, claim));
            }
        }
    }

    /// The first task that wants a thread. It moves to the back, so that tasks take turns.
    fn next_task(&self, state: &mut State) -> Option<Arc<dyn Task>> {
        self.demand(state)?;
        state.turns += 1;
        state.tasks.rotate_left(1);
        state.tasks.back().cloned()
    }

    /// Drops tasks from the front until one wants threads, and says how many.
    fn demand(&self, state: &mut State) -> Option<usize> {
        while let Some(task) = state.tasks.front() {
            match task.demand() {
                0 => drop(state.tasks.pop_front()),
                wanted => return Some(wanted),
            }
        }
        self.has_tasks.store(false, Ordering::Relaxed);
        None
    }

    fn stop_searching(self: &Arc<Self>) {
        if self.searching.fetch_sub(1, Ordering::Relaxed) > 1 {
            return;
        }
        fence(Ordering::SeqCst);
        if self.has_tasks() {
            let mut state = self.state.lock();
            if let Some(wanted) = self.demand(&mut state) {
                self.recruit(state, wanted);
            }
        }
    }

    /// Sleeps unless there is work. Returns false if the thread should end.
    fn sleep(&self) -> bool {
        let mut state = self.state.lock();
        if self.demand(&mut state).is_some() {
            return true;
        }
        self.searching.fetch_sub(1, Ordering::Relaxed);
        state.sleeping += 1;
        let mut timed_out = false;
        loop {
            if state.wakeups > 0 {
                state.wakeups -= 1;
                return true;
            }
            let surplus = state.threads.len() > self.options.keep;
            if self.stopping.load(Ordering::Relaxed) || (surplus && timed_out) {
                state.sleeping -= 1;
                state.threads.retain(|thread| !thread.is_current());
                return false;
            }
            (state, timed_out) = match surplus {
                true => self.wake.wait_for(state, RETIRE_AFTER),
                false => (self.wake.wait(state), false),
            };
        }
    }
}

/// A closure as a task.
struct Once<F> {
    unclaimed: AtomicBool,
    action: Mutex<Option<F>>,
}

impl<F: FnOnce() + Send> Task for Once<F> {
    fn demand(&self) -> usize {
        self.unclaimed.load(Ordering::Relaxed).into()
    }

    fn is_unattended(&self) -> bool {
        self.demand() > 0
    }

    fn claim(&self) -> Option<Claim> {
        self.unclaimed.swap(false, Ordering::Relaxed).then_some(Claim::Whole)
    }

    fn run(self: Arc<Self>, _: Claim) {
        let action = self.action.lock().take();
        if let Some(action) = action {
            action();
        }
    }
}
