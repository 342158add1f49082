//! The end of a thread that has used `nowait`, and of the process.

use crate::device::Device;
use crate::{fork, launch, libomp, runtime};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst, fence};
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
        self.0.fetch_add(1, SeqCst);
        fence(SeqCst);
        let result = region();
        self.0.fetch_sub(1, SeqCst);
        result
    }

    fn wait(&self) {
        fence(SeqCst);
        // A region that calls `exit` would wait for itself.
        while self.0.load(SeqCst) > 0 && libomp::is_initial_task() && !launch::is_region_thread() {
            std::thread::sleep(Duration::from_micros(100));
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
            runtime.nowait_regions.wait();
            runtime.devices().for_each(Device::finalize);
        }
    }
    end
};
