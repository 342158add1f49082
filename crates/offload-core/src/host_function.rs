//! Host functions, and the graph of which waits for which.
//!
//! A host function waits for those before it, in its queue or through events, and for those before
//! whatever it waits for in a call of the API. A call that would close a cycle is refused.

use crate::handle::next_serial;
use crate::pending::OpaqueKind;
use crate::{Handle, Runtime};
use offload_hal::{Command, Result};
use offload_sync::{Mutex, Rank};
use std::cell::Cell;
use std::collections::HashSet;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub(crate) struct HostFunction {
    queue: Handle,
    /// Unique, and greater for a later function of the same queue.
    number: u64,
    has_returned: AtomicBool,
    state: Mutex<State>,
}

struct State {
    waits_for: Predecessors,
    /// When it started, or last came back from a wait. Missing during one.
    running_since: Option<Instant>,
}

/// The host functions that must return before a point in a queue is reached: of each queue the last.
#[derive(Clone, Default)]
pub(crate) struct Predecessors(Option<Arc<[Arc<HostFunction>]>>);

thread_local! {
    /// The host function that this thread is running.
    static CURRENT: Cell<*const HostFunction> = const { Cell::new(ptr::null()) };
}

pub(crate) fn is_inside() -> bool {
    !CURRENT.get().is_null()
}

pub(crate) fn leave() {
    CURRENT.set(ptr::null());
}

impl HostFunction {
    fn set_running(&self) {
        let running_since = Some(Instant::now());
        *self.state.lock() = State { waits_for: Predecessors::default(), running_since };
    }
}

impl Predecessors {
    fn unreturned(&self) -> impl Iterator<Item = &Arc<HostFunction>> {
        self.0.iter().flat_map(|all| &**all).filter(|it| !it.has_returned.load(Relaxed))
    }

    pub fn union<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all: Vec<_> = parts.into_iter().flat_map(Self::unreturned).cloned().collect();
        all.sort_unstable_by_key(|it| (it.queue, std::cmp::Reverse(it.number)));
        all.dedup_by_key(|it| it.queue);
        Self((!all.is_empty()).then(|| all.into()))
    }

    /// Whether any of them, or any that those wait for in turn, is `wanted`.
    fn lead_to(&self, wanted: impl Fn(&HostFunction, &State) -> bool) -> bool {
        let (mut seen, mut work) = (HashSet::new(), Vec::from_iter(self.unreturned().cloned()));
        while let Some(function) = work.pop() {
            if seen.insert(function.number) {
                let state = function.state.lock();
                if wanted(&function, &state) {
                    return true;
                }
                work.extend(state.waits_for.unreturned().cloned());
            }
        }
        false
    }

    /// Whether they wait for the caller, or for a host function that has run for longer than `limit`
    /// without waiting in the API.
    pub fn are_blocked(&self, limit: Duration) -> bool {
        self.lead_to(|function, state| {
            ptr::eq(function, CURRENT.get())
                || state.running_since.is_some_and(|since| since.elapsed() > limit)
        })
    }
}

/// Runs `wait`, which waits for a point with those `predecessors`. Gives `None` instead if the caller
/// is a host function that they wait for.
#[inline]
pub(crate) fn unless_cyclic<R>(
    predecessors: impl FnOnce() -> Predecessors,
    wait: impl FnOnce() -> R,
) -> Option<R> {
    // SAFETY: the function's closure keeps it alive for as long as it is current.
    let Some(caller) = (unsafe { CURRENT.get().as_ref() }) else { return Some(wait()) };
    // The edges go in before the search, so of two calls that race at least one sees the cycle.
    let predecessors = predecessors();
    *caller.state.lock() = State { waits_for: predecessors.clone(), running_since: None };
    let outcome = (!predecessors.lead_to(|function, _| ptr::eq(function, caller))).then(wait);
    caller.set_running();
    outcome
}

/// The error for a wait that [`unless_cyclic`] has refused. `code` is that of the argument's kind.
macro_rules! cyclic_wait {
    ($code:ident, $subject:literal, $handle:expr) => {
        offload_hal::error!(
            $code,
            "{:#x} is waiting for the host function that made this call, which would wait for \
             itself; expected work that can finish before it returns",
            $handle.0
        )
        .about($subject)
    };
}
pub(crate) use cyclic_wait;

impl Runtime {
    /// Adds a call of `function`, which must not panic, to a queue.
    pub fn launch_host_function(
        &self,
        handle: Handle,
        function: impl FnOnce() + Send + 'static,
    ) -> Result {
        let found = self.queues.get(handle, "Queue")?;
        // The graph must have the functions in the queue's order, and each before it can run.
        let (queue, _order) = (&found.tracked, found.dependency_order.lock());
        if is_inside() {
            self.has_new_generation.store(true, Relaxed);
        }
        let earlier = queue.history().predecessors.clone();
        let state = State { waits_for: earlier.clone(), running_since: None };
        let node = Arc::new(HostFunction {
            queue: handle,
            number: next_serial(),
            has_returned: AtomicBool::new(false),
            state: Mutex::new(Rank::Leaf, state),
        });
        queue.history().predecessors = Predecessors(Some([Arc::clone(&node)].into()));
        let call = Command::Call(Box::new(move || {
            node.set_running();
            CURRENT.set(Arc::as_ptr(&node));
            function();
            leave();
            node.has_returned.store(true, Relaxed);
            Ok(())
        }));
        // SAFETY: the command owns all that it uses.
        let submit = || unsafe { queue.backend.submit(call) };
        let outcome = queue.submit_opaque(OpaqueKind::HostFunction, submit, |_| ());
        outcome.inspect_err(|_| queue.history().predecessors = earlier)
    }
}
