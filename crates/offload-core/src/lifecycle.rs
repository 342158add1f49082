//! The process's current runtime: counted start and stop, and what a `fork` does to it.
//!
//! Nothing here takes a lock, so a fork at any moment leaves the child able to start afresh.

use crate::{Runtime, host_function, tools};
use arc_swap::ArcSwapOption;
use offload_hal::{Backend, Error, Family, Result, error};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

struct Instance {
    /// Unmatched calls of [`init`]. Zero is final: the next `init` makes a new instance.
    users: AtomicUsize,
    runtime: Runtime,
}

/// Reading it writes to no shared cache line, yet a shutdown can tell when the last call has left.
static CURRENT: ArcSwapOption<Instance> = ArcSwapOption::const_empty();

/// In the child of a fork, the parent's unmatched calls of [`init`].
static INHERITED_USERS: AtomicUsize = AtomicUsize::new(0);

/// Starts the runtime, or counts one more user, and says whether it started it.
///
/// `backends` are in the order of their devices. The last provides the host device, and is used
/// even if it is not `chosen`.
pub fn init(backends: &[&'static Backend], chosen: &dyn Fn(&Family) -> bool) -> Result<bool> {
    watch_for_forks()?;
    loop {
        let current = CURRENT.load();
        let join = |instance: &Arc<Instance>| {
            instance.users.fetch_update(SeqCst, SeqCst, |n| (n > 0).then_some(n + 1)).is_ok()
        };
        if let Some(instance) = current.as_ref().filter(|instance| join(instance)) {
            instance.runtime.choose_backends(chosen);
            return Ok(false);
        }
        let fresh = Instance { users: AtomicUsize::new(1), runtime: Runtime::new(backends) };
        fresh.runtime.choose_backends(chosen);
        if same(&CURRENT.compare_and_swap(&*current, Some(Arc::new(fresh))), &current) {
            return Ok(true);
        }
    }
}

fn same(a: &Option<Arc<Instance>>, b: &Option<Arc<Instance>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

/// Undoes one [`init`]. The last waits for all work and releases everything.
pub fn shut_down() -> Result {
    let Some(instance) = CURRENT.load_full() else {
        let inherited = INHERITED_USERS.fetch_update(SeqCst, SeqCst, |n| n.checked_sub(1));
        return inherited.map(drop).map_err(|_| uninitialized());
    };
    loop {
        match instance.users.fetch_update(SeqCst, SeqCst, |n| (n > 1).then(|| n - 1)) {
            Ok(_) => return Ok(()),
            Err(0) => return Err(uninitialized()),
            Err(_) if host_function::is_inside() || tools::inside_callback() => {
                return Err(error!(
                    InvalidArgument,
                    "the last shutdown was called from a host function or a tool, and would wait \
                     for itself"
                ));
            }
            Err(_) => {}
        }
        // Pending host functions may use the API, so they finish while it still works.
        instance.runtime.finish_work();
        if instance.users.compare_exchange(1, 0, SeqCst, SeqCst).is_ok() {
            break;
        }
    }
    instance.runtime.report_ending();
    // This fails if an `init` has already put a new instance in its place.
    drop(CURRENT.compare_and_swap(&instance, None));
    sole_owner(instance).runtime.close();
    Ok(())
}

/// Waits for calls that other threads are still making.
fn sole_owner(mut instance: Arc<Instance>) -> Instance {
    loop {
        match Arc::try_unwrap(instance) {
            Ok(instance) => return instance,
            Err(shared) => instance = shared,
        }
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// Whether an [`init`] is in effect.
pub fn is_initialized() -> bool {
    CURRENT.load().is_some()
}

/// Runs `call` on the current runtime. A shutdown waits for it, so it must not run user callbacks,
/// other than those of tools.
#[inline]
pub fn with_runtime<R>(call: impl FnOnce(&Runtime) -> Result<R>) -> Result<R> {
    match &*CURRENT.load() {
        Some(instance) => call(&instance.runtime),
        None => Err(uninitialized()),
    }
}

#[cold]
fn uninitialized() -> Error {
    match INHERITED_USERS.load(SeqCst) {
        0 => error!(Uninitialized, "the library is not initialized; call olInit first"),
        _ => error!(
            Uninitialized,
            "this process is the child of a fork, and cannot use its parent's devices, queues \
             or programs; call olInit to start afresh"
        ),
    }
}

fn watch_for_forks() -> Result {
    static WATCHING: AtomicBool = AtomicBool::new(false);
    // Two racing calls may both register; the handler does nothing the second time it runs.
    if !WATCHING.load(SeqCst) {
        // SAFETY: the handler lives as long as the process, since the library is never unloaded.
        if unsafe { libc::pthread_atfork(None, None, Some(abandon_in_child)) } != 0 {
            return Err(error!(OutOfResources, "no memory to register a fork handler"));
        }
        WATCHING.store(true, SeqCst);
    }
    Ok(())
}

/// The child has none of the parent's threads, and any of its locks may be held for ever. So the
/// runtime is leaked untouched, which also leaves the memory that it allocated readable.
extern "C" fn abandon_in_child() {
    host_function::leave();
    tools::leave_callback();
    if let Some(instance) = CURRENT.swap(None) {
        INHERITED_USERS.fetch_add(instance.users.load(SeqCst), SeqCst);
        std::mem::forget(instance);
    }
}
