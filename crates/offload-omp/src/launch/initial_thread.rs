//! Chooses the thread on which a CPU region starts.
//!
//! A region must begin as an initial thread outside any team, but shares libomp with the host.
//! Handing it to another thread costs microseconds, so it stays on the caller's unless it could
//! tell the difference.

use crate::image::Imports;
use crate::libomp::{self, *};
use crate::report::{Result, error};
use crate::runtime::runtime;
use offload_sync::{Condvar, CpuSet, Mutex, Pool, PoolOptions, Rank, Spin};
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Threads that libomp knows as initial threads. There is one for each region in flight.
pub struct InitialThreads(Mutex<Option<Arc<OwnedPool>>>);

/// A pool whose threads end with its last user.
struct OwnedPool(Arc<Pool>);

impl Drop for OwnedPool {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Default for InitialThreads {
    fn default() -> Self {
        Self(Mutex::new(Rank::Leaf, None))
    }
}

impl InitialThreads {
    fn get(&self) -> Arc<OwnedPool> {
        // None retires when idle, since libomp keeps a team of threads for each.
        let (name, limit, keep) = ("omp-target", usize::MAX, usize::MAX);
        Arc::clone(self.0.lock().get_or_insert_with(|| {
            let cpus = CpuSet::of_process();
            let spinners = cpus.as_ref().map_or(1, CpuSet::count);
            // The region might have run on a thread of libomp's, whose stack `OMP_STACKSIZE` sets.
            let stack_bytes = kmp_get_stacksize_s().max(offload_sync::STACK_BYTES);
            let options = PoolOptions { name, limit, keep, spinners, cpus, stack_bytes };
            Arc::new(OwnedPool(Pool::new(options)))
        }))
    }

    pub fn exist(&self) -> bool {
        self.0.lock().is_some()
    }

    /// Ends the threads. libomp does not survive a hard pause while it knows other initial threads.
    pub fn end(&self) {
        let threads = self.0.lock().take();
        drop(threads);
    }
}

thread_local!(static IS_REGION_THREAD: Cell<bool> = const { Cell::new(false) });

/// Whether this is one of the [`InitialThreads`].
pub fn is_region_thread() -> bool {
    IS_REGION_THREAD.get()
}

/// `is_limited` says that the construct has a clause that bounds its threads.
#[inline]
pub fn run(imports: Imports, is_limited: bool, region: impl Fn() -> Result + Sync) -> Result {
    let sees_host = imports.sees_team
        && !is_initial_task()
        // All that may remain is a task of the initial thread, as clang makes for `depend`.
        && (omp_in_explicit_task() == 0
            || omp_get_level() > 0
            || omp_get_num_teams() > 1
            || imports.sees_task);
    let could_tell = sees_host || (imports.awaits_tasks && may_have_pending_tasks());
    let region = || {
        let _controls = imports.sets_controls.then(Controls::save);
        region()
    };
    if !could_tell {
        return region();
    }
    // Clang applies a `target`'s `thread_limit` to the encountering task, which stays behind.
    let limit = (is_limited && omp_in_explicit_task() != 0).then(|| omp_get_thread_limit());
    hand_over(&|| match limit.filter(|&limit| limit < omp_get_thread_limit()) {
        Some(limit) => libomp::with_thread_limit(limit, region),
        None => region(),
    })
}

#[inline(never)]
fn hand_over(region: &(dyn Fn() -> Result + Sync)) -> Result {
    struct Reply {
        is_done: AtomicBool,
        /// The result, and whether the caller sleeps.
        state: Mutex<(Result, bool)>,
        done: Condvar,
    }
    let threads = runtime().initial_threads.get();
    let pool = &threads.0;
    pool.ensure_started().map_err(|cause| error!("no thread can be started for it: {cause}"))?;
    let reply = Arc::new(Reply {
        is_done: AtomicBool::new(false),
        state: Mutex::new(Rank::Event, (Ok(()), false)),
        done: Condvar::default(),
    });
    // SAFETY: this function returns only after the last use of `region`.
    let region: &'static (dyn Fn() -> Result + Sync) = unsafe { std::mem::transmute(region) };
    let theirs = Arc::clone(&reply);
    let float_mode = FloatMode::current();
    pool.spawn(move || {
        IS_REGION_THREAD.set(true);
        float_mode.apply();
        let result = region();
        let mut state = theirs.state.lock();
        state.0 = result;
        theirs.is_done.store(true, Ordering::Release);
        if state.1 {
            theirs.done.notify_one();
        }
    });
    let (mut spin, is_done) = (Spin::eager(), || reply.is_done.load(Ordering::Acquire));
    while !is_done() && spin.pause() {}
    let mut state = reply.state.lock();
    while !is_done() {
        state.1 = true;
        state = reply.done.wait(state);
    }
    std::mem::replace(&mut state.0, Ok(()))
}

/// C's `femode_t`: a thread's rounding, its traps, and whether it flushes subnormal numbers.
#[repr(C)]
#[derive(Clone, Copy)]
struct FloatMode([u32; 2]);

unsafe extern "C" {
    safe fn fegetmode(mode: &mut FloatMode) -> c_int;
    fn fesetmode(mode: &FloatMode) -> c_int;
}

impl FloatMode {
    fn current() -> Self {
        let mut mode = Self([0; 2]);
        fegetmode(&mut mode);
        mode
    }

    fn apply(self) {
        // SAFETY: the mode came from `fegetmode`, and our own code on this thread uses no floats.
        unsafe { fesetmode(&self) };
    }
}

/// The current task's control variables, which are put back when this is dropped.
struct Controls {
    threads: i32,
    is_dynamic: i32,
    levels: i32,
    schedule: (i32, i32),
    device: i32,
    allocator: usize,
}

impl Controls {
    fn save() -> Self {
        let mut schedule = (0, 0);
        omp_get_schedule(&mut schedule.0, &mut schedule.1);
        Self {
            threads: omp_get_max_threads(),
            is_dynamic: omp_get_dynamic(),
            levels: omp_get_max_active_levels(),
            schedule,
            device: omp_get_default_device(),
            allocator: omp_get_default_allocator(),
        }
    }
}

impl Drop for Controls {
    fn drop(&mut self) {
        omp_set_num_threads(self.threads);
        omp_set_dynamic(self.is_dynamic);
        omp_set_max_active_levels(self.levels);
        omp_set_schedule(self.schedule.0, self.schedule.1);
        omp_set_default_device(self.device);
        // SAFETY: libomp gave us this handle.
        unsafe { omp_set_default_allocator(self.allocator) };
    }
}
