//! Running all the groups of a launch at once, so that they may wait for each other.

use crate::twin::{self, Shape};
use crate::{spawn, trap};
use offload_exec::{Kernel, Workspace};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// After a group has failed, how long the others get to finish or to reach the kernel's own code.
const GRACE: Duration = Duration::from_millis(200);

/// In place of a group's thread: it has not started, or has been claimed by whichever came first of
/// its own end and its being stopped.
const WAITING: usize = 0;
const CLAIMED: usize = 1;

/// Why a launch ended early.
pub enum Stop {
    /// A group trapped, or got no thread.
    Trap,
    /// A group used this address, which is not mapped.
    Address(usize),
}

/// Runs each group of a launch on a thread of its own.
///
/// # Safety
///
/// As for [`twin::run`].
pub unsafe fn run_together(kernel: &Kernel, bytes: &[u8], shape: Shape) -> Result<(), Stop> {
    let count = shape.0.iter().product::<u32>() as usize;
    let threads: Arc<[_]> = (0..count).map(|_| AtomicUsize::new(WAITING)).collect();
    let (report, reports) = mpsc::channel();
    for group in 0..count {
        let (kernel, bytes, threads) = (kernel.clone(), bytes.to_vec(), Arc::clone(&threads));
        let sender = report.clone();
        // SAFETY: by the caller's guarantee, which lasts until every group has reported.
        let body = move || unsafe {
            let on_fault = |address| {
                threads[group].store(CLAIMED, SeqCst);
                drop(sender.send(Err(Stop::Address(address))));
            };
            let (groups, mut workspace) = (group as u64..group as u64 + 1, Workspace::new());
            let outcome = trap::guard(&on_fault, || {
                threads[group].store(libc::pthread_self() as usize, SeqCst);
                let outcome = twin::run_groups(&kernel, &bytes, shape, groups, &mut workspace);
                while threads[group].swap(CLAIMED, SeqCst) == CLAIMED {
                    libc::pause();
                }
                outcome
            });
            drop(sender.send(outcome.map_err(|_| Stop::Trap)));
        };
        if spawn(|| trap::with_signal_stack(body)).is_err() {
            drop(report.send(Err(Stop::Trap)));
        }
    }

    let (mut outcome, mut left) = (Ok(()), count);
    while left > 0 {
        match reports.recv_timeout(GRACE) {
            Ok(next) => (outcome, left) = (outcome.and(next), left - 1),
            Err(_) if outcome.is_ok() => {}
            // They may be waiting for the one that failed. To a thread, this is a bad address.
            Err(_) => threads.iter().for_each(|thread| {
                let claim = |running| (running > CLAIMED).then_some(CLAIMED);
                if let Ok(running) = thread.fetch_update(SeqCst, SeqCst, claim) {
                    // SAFETY: a thread that has been claimed waits for the signal.
                    unsafe { libc::pthread_kill(running as _, libc::SIGSEGV) };
                }
            }),
        }
    }
    outcome
}
