//! What we call in the host runtime.

use crate::abi::{Dependence, Ident};
use crate::{ending, loader};
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

// Those that are `safe` accept any argument, on any thread.
unsafe extern "C" {
    pub safe fn omp_get_default_device() -> c_int;
    pub safe fn omp_set_default_device(device: c_int);
    pub safe fn kmp_get_stacksize_s() -> usize;
    pub safe fn omp_get_level() -> c_int;
    pub safe fn omp_get_num_teams() -> c_int;
    pub safe fn omp_get_thread_limit() -> c_int;
    pub safe fn omp_in_explicit_task() -> c_int;
    pub safe fn omp_get_max_threads() -> c_int;
    pub safe fn omp_set_num_threads(threads: c_int);
    pub safe fn omp_get_dynamic() -> c_int;
    pub safe fn omp_set_dynamic(is_dynamic: c_int);
    pub safe fn omp_get_max_active_levels() -> c_int;
    pub safe fn omp_set_max_active_levels(levels: c_int);
    pub safe fn omp_get_schedule(kind: &mut c_int, chunk: &mut c_int);
    pub safe fn omp_set_schedule(kind: c_int, chunk: c_int);
    pub safe fn omp_get_default_allocator() -> usize;
    pub fn omp_set_default_allocator(allocator: usize);
    pub fn ompt_libomp_connect(client: *const c_void);

    safe fn __kmpc_get_target_offload() -> c_int;
    safe fn __kmpc_get_parent_taskid() -> u64;
    safe fn __kmpc_global_thread_num(place: &Ident) -> i32;
    fn __kmpc_omp_has_task_team(thread: i32) -> bool;
    fn __kmpc_omp_taskwait(place: &Ident, thread: i32) -> i32;
    fn __kmpc_set_thread_limit(place: &Ident, thread: i32, limit: i32);
    fn __kmpc_omp_task_alloc(
        place: &Ident,
        thread: i32,
        flags: i32,
        size: usize,
        shared_size: usize,
        entry: TaskEntry,
    ) -> *mut c_void;
    fn __kmpc_omp_target_task_alloc(
        place: &Ident,
        thread: i32,
        flags: i32,
        size: usize,
        shared_size: usize,
        entry: TaskEntry,
        device: i64,
    ) -> *mut c_void;
    fn __kmpc_omp_task_begin_if0(place: &Ident, thread: i32, task: *mut c_void);
    fn __kmpc_omp_task_complete_if0(place: &Ident, thread: i32, task: *mut c_void);
    fn __kmpc_omp_task_with_deps(
        place: &Ident,
        thread: i32,
        task: *mut c_void,
        count: i32,
        dependences: *mut Dependence,
        unaliased_count: i32,
        unaliased: *mut Dependence,
    ) -> i32;
    fn __kmpc_omp_wait_deps(
        place: &Ident,
        thread: i32,
        count: i32,
        dependences: *mut Dependence,
        unaliased_count: i32,
        unaliased: *const Dependence,
    );
}

type TaskEntry = unsafe extern "C" fn(thread: i32, task: *mut c_void) -> i32;

/// libomp's record of a task, with our body as its private data.
#[repr(C)]
struct Task {
    header: [usize; 5],
    body: Box<dyn FnOnce() + Send>,
}

const TIED: i32 = 1;
const NOWHERE: &Ident = &Ident { reserved: [0, 2, 0, 0], text: c";unknown;unknown;0;0;;".as_ptr() };

/// The values of `OMP_TARGET_OFFLOAD`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Disabled,
    Default,
    Mandatory,
}

/// Starts libomp, and with it any tool.
pub fn policy() -> Policy {
    match __kmpc_get_target_offload() {
        0 => Policy::Disabled,
        2 => Policy::Mandatory,
        _ => Policy::Default,
    }
}

/// Whether this thread is outside every construct. No routine of OpenMP's shows a league of one team.
pub fn is_initial_task() -> bool {
    __kmpc_get_parent_taskid() == 0
}

/// Waits for the sibling tasks that these name. libomp merges duplicates in place, hence the copy.
pub fn wait_for(mut dependences: Vec<Dependence>) {
    if !dependences.is_empty() {
        let (thread, count) = (__kmpc_global_thread_num(NOWHERE), dependences.len() as i32);
        // SAFETY: the thread is this one, and the list has that length.
        unsafe {
            __kmpc_omp_wait_deps(NOWHERE, thread, count, dependences.as_mut_ptr(), 0, null())
        };
    }
}

/// Makes `body` a deferred target task of the current task.
pub fn defer(mut dependences: Vec<Dependence>, body: impl FnOnce() + Send + 'static) {
    ending::note_nowait();
    let (thread, count) = (__kmpc_global_thread_num(NOWHERE), dependences.len() as i32);
    // SAFETY: the record has room for a `Task`, and its body is in place before it can run.
    unsafe {
        let task =
            __kmpc_omp_target_task_alloc(NOWHERE, thread, TIED, size_of::<Task>(), 0, run, -1);
        (&raw mut (*task.cast::<Task>()).body).write(Box::new(body));
        let list = dependences.as_mut_ptr();
        __kmpc_omp_task_with_deps(NOWHERE, thread, task, count, list, 0, null_mut());
    }
}

unsafe extern "C" fn run(_thread: i32, task: *mut c_void) -> i32 {
    // SAFETY: `defer` wrote the body, and libomp runs a task once.
    (unsafe { (&raw const (*task.cast::<Task>()).body).read() })();
    0
}

/// Waits for the children of the current task.
pub fn wait_for_children() {
    // SAFETY: the thread is this one.
    unsafe { __kmpc_omp_taskwait(NOWHERE, __kmpc_global_thread_num(NOWHERE)) };
}

/// Whether `address` is in the code of `omp_pause_resource`, for C or for Fortran.
pub fn is_in_pause_routine(address: usize) -> bool {
    static ROUTINES: OnceLock<Vec<Range<usize>>> = OnceLock::new();
    // The lookup takes the loader's lock, so no other thread is made to wait for it.
    let routines = ROUTINES.get().unwrap_or_else(|| {
        // Distributions differ in what they call the file.
        let file = loader::file_containing(ompt_libomp_connect as *const () as usize);
        let extent = |name| loader::function_extent(loader::symbol(Some(file.as_ref()?), name)?);
        let found = [c"omp_pause_resource", c"omp_pause_resource_"]
            .into_iter()
            .filter_map(extent)
            .collect();
        ROUTINES.get_or_init(|| found)
    });
    routines.iter().any(|routine| routine.contains(&address))
}

/// Whether an initial thread may have unfinished tasks. It runs each at once, until the first
/// `nowait` or detachable one gives it a task team. Only an explicit task can ask about that.
pub fn may_have_pending_tasks() -> bool {
    // SAFETY: the thread is this one.
    in_task(|thread| unsafe { __kmpc_omp_has_task_team(thread) })
}

/// Runs `body` under a thread limit. Only the end of a task lifts one, so it gets a task.
pub fn with_thread_limit<R>(limit: i32, body: impl FnOnce() -> R) -> R {
    in_task(|thread| {
        // SAFETY: the thread is this one.
        unsafe { __kmpc_set_thread_limit(NOWHERE, thread, limit) };
        body()
    })
}

/// Runs `body` as an undeferred task, and gives it libomp's number for this thread.
fn in_task<R>(body: impl FnOnce(i32) -> R) -> R {
    let thread = __kmpc_global_thread_num(NOWHERE);
    // SAFETY: this is the sequence of an undeferred task, whose entry libomp never calls.
    unsafe {
        let task = __kmpc_omp_task_alloc(NOWHERE, thread, TIED, size_of::<Task>(), 0, run);
        __kmpc_omp_task_begin_if0(NOWHERE, thread, task);
        let result = body(thread);
        __kmpc_omp_task_complete_if0(NOWHERE, thread, task);
        result
    }
}
