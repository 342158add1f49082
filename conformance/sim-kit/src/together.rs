//! Running all the groups of a launch at once, however many there are.

use crate::twin::{self, Shape};
use offload_exec::{Fault, Kernel, Progress, Workspace};

/// Gives each group of a launch a thread.
///
/// # Safety
///
/// As for [`twin::run`].
pub unsafe fn run_together(kernel: &Kernel, bytes: &[u8], shape: Shape) -> Result<(), Fault> {
    let count = shape.0.iter().product::<u32>();
    let progress = &Progress::new(count as usize);
    std::thread::scope(|scope| {
        let start = |group| {
            // SAFETY: by the caller's guarantee, which lasts until every thread has been joined.
            let body = move || unsafe {
                twin::run_share(
                    kernel,
                    bytes,
                    shape,
                    group..group + 1,
                    progress,
                    &mut Workspace::new(),
                )
            };
            std::thread::Builder::new().spawn_scoped(scope, body).inspect_err(|_| progress.fail())
        };
        let threads: Vec<_> = (0..u64::from(count)).map(start).collect();
        threads.into_iter().try_for_each(|thread| {
            let thread = thread.map_err(|cause| Fault::OutOfResources(cause.to_string()))?;
            thread.join().expect("running a twin does not panic")
        })
    })
}
