//! The process's current runtime: counted start and stop, and what a `fork` does to it.
//!
//! Nothing here takes a lock, so a fork at any moment leaves the child able to start afresh.

use crate::recent::{self, Contents, Recent, Slot};
use crate::{Runtime, queue, tools};
use arc_swap::ArcSwapOption;
use offload_hal::{Backend, Error, PlatformKind, Result, error};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

pub(crate) struct Instance {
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
pub fn init(
    backends: &[(PlatformKind, Backend)],
    chosen: &dyn Fn(PlatformKind) -> bool,
) -> Result<bool> {
    watch_for_forks()?;
    // The first use makes the thread's slot, which the fork handler should not have to.
    Slot::with_mine(true, |_| ());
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
            Err(_) if queue::inside_host_function() || tools::inside_callback() => {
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
        instance.runtime.threads.detach_from(&instance);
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

/// As [`with_runtime`], and with the thread's latest lookups if the call `is_brief`: other threads
/// may wait for it to give them back.
#[inline]
pub fn with_recent<R>(
    is_brief: bool,
    call: impl FnOnce(&Runtime, Option<&mut Recent>) -> Result<R>,
) -> Result<R> {
    Slot::with_mine(is_brief, |mine| {
        let current;
        let (instance, recent) = match mine {
            Some((slot, contents)) => {
                if contents.instance.as_ref().is_none_or(|it| it.users.load(SeqCst) == 0) {
                    attach(slot, contents);
                }
                (&contents.instance, Some(&mut contents.recent))
            }
            None => {
                current = CURRENT.load();
                (&*current, None)
            }
        };
        call(&instance.as_ref().ok_or_else(uninitialized)?.runtime, recent)
    })
}

/// Offers a call the shortest way: what the thread has looked up, in a runtime that no tool watches.
/// If this or `call` gives `None`, nothing has been done.
#[inline(always)]
pub fn again<R>(call: impl FnOnce(&Runtime, &mut Recent) -> Option<R>) -> Option<R> {
    Slot::with_mine_if_fresh(
        #[inline(always)]
        |Contents { recent, instance }| {
            let Instance { users, runtime } = &**instance.as_ref()?;
            if users.load(SeqCst) > 0 && !runtime.tools.is_active() {
                call(runtime, recent)
            } else {
                None
            }
        },
    )
}

/// Moves a thread on from no runtime, or one that has ended, to the current one.
#[cold]
fn attach(slot: &Arc<Slot>, contents: &mut Contents) {
    *contents = Contents { recent: Recent::default(), instance: CURRENT.load_full() };
    if let Some(instance) = &contents.instance {
        instance.runtime.threads.add(slot);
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
    queue::leave_host_function();
    tools::leave_callback();
    recent::abandon();
    if let Some(instance) = CURRENT.swap(None) {
        INHERITED_USERS.fetch_add(instance.users.load(SeqCst), SeqCst);
        std::mem::forget(instance);
    }
}
