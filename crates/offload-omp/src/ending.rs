//! The end of a thread that has used `nowait`, and of the process.

use crate::device::Device;
use crate::{fork, launch, libomp, runtime};
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{
    AtomicU32, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
    fence,
};
use std::time::Duration;

/// Counts the `nowait` regions that have started.
///
/// They must finish before libomp shuts down. It then waits for their tasks under a lock, which a
/// region on another thread needs in order to start, or to make a team.
#[derive(Default)]
pub struct NowaitRegions(AtomicUsize);

impl NowaitRegions {
    /// `region` must look its kernel up itself. Then it is either waited for, or finds none.
    pub fn count<R>(&self, region: impl FnOnce() -> R) -> R {
        note_nowait();
        self.0.fetch_add(1, SeqCst);
        fence(SeqCst);
        let result = region();
        self.0.fetch_sub(1, SeqCst);
        result
    }

    /// Gives false if some are left, which this thread may not wait for.
    fn wait(&self) -> bool {
        fence(SeqCst);
        // A region that calls `exit` would wait for itself.
        while self.0.load(SeqCst) > 0 && libomp::is_initial_task() && !launch::is_region_thread() {
            std::thread::sleep(Duration::from_micros(100));
        }
        self.0.load(SeqCst) == 0
    }
}

/// The process in which libomp has started its helper threads for `nowait`, or 0.
static HELPERS_PROCESS: AtomicU32 = AtomicU32::new(0);
static EXIT_STATUS: OnceLock<c_int> = OnceLock::new();

pub fn note_nowait() {
    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
    }
    extern "C" fn keep(status: c_int, _: *mut c_void) {
        let _ = EXIT_STATUS.set(status);
    }
    if HELPERS_PROCESS.load(Relaxed) == 0 {
        HELPERS_PROCESS.store(std::process::id(), Relaxed);
        on_exit(keep, std::ptr::null_mut());
    }
}

/// libomp's destructor waits for its helper threads. That never ends if one of them is in the region
/// that has called `exit`, or if they belong to the parent of a `fork`. So the process ends before it.
fn leave_if_libomp_would_hang(has_unfinished_regions: bool) {
    if let Some(&status) = EXIT_STATUS.get()
        && (has_unfinished_regions || HELPERS_PROCESS.load(Relaxed) != std::process::id())
    {
        // SAFETY: null means every stream, and `_exit` has no preconditions.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status);
        }
    }
}

/// Lets a thread's `nowait` constructs finish when it ends or calls `exit`. The destructors of its
/// own variables run first then, before any exit handler destroys data or unregisters an image.
struct TaskBarrier;

impl Drop for TaskBarrier {
    fn drop(&mut self) {
        // After a hard pause the calls below start libomp again. In a forked child, libomp 19 then
        // fails an assertion at exit, unless a routine such as this has made it start in full.
        if fork::is_child() {
            libomp::omp_get_max_threads();
        }
        if libomp::is_initial_task() {
            libomp::wait_for_children();
        }
    }
}

pub fn finish_tasks_when_thread_ends() {
    thread_local!(static BEFORE_EXIT: TaskBarrier = const { TaskBarrier });
    // This fails only if the thread is ending already.
    let _ = BEFORE_EXIT.try_with(|_| ());
}

/// Runs after the program's exit handlers and destructors, and before libomp ends the tool.
/// The unit tests leave it out, since they are not linked with liboffload.
#[cfg_attr(not(test), used, unsafe(link_section = ".fini_array"))]
#[cfg_attr(test, allow(dead_code))]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn end() {
        if let Some(runtime) = runtime::current() {
            runtime.remove_libraries(|library| library.is_executable());
            let have_finished = runtime.nowait_regions.wait();
            runtime.devices().for_each(Device::finalize);
            leave_if_libomp_would_hang(!have_finished);
        }
    }
    end
};
