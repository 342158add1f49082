//! Reporting operations to tools.
//!
//! The C layer describes each operation as a [`Call`] and runs it through [`Runtime::observe`],
//! which costs one branch until somebody subscribes. [`execution`] adds the device's own times.

mod execution;
mod record;

use crate::handle::Kind;
use crate::{Handle, Runtime};
use execution::Timelines;
use offload_hal::{Result, clock};
use offload_sync::{Mutex, Rank, Spin};
pub use record::{Call, Operation, Outcome, Phase, Record};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// Something that watches operations. Its own calls of the API are not reported.
pub trait Tool: Send + Sync {
    /// Whether it is to be told of that phase.
    fn wants(&self, phase: Phase) -> bool;

    /// Called on any thread, and on several at once.
    fn notify(&self, record: &Record<'_>);

    /// The runtime or the process is ending. It may be told twice.
    fn finish(&self) {}
}

pub(crate) struct Tools {
    /// Whether there is any subscriber.
    active: AtomicBool,
    state: Mutex<State>,
    timelines: Timelines,
}

#[derive(Default)]
struct State {
    audience: Audience,
    /// The devices that have been handed out.
    devices: Vec<Handle>,
    /// Those whose end has begun, with the id and time of that.
    ending: Vec<(Call, u64, u64)>,
}

/// The subscribers at one moment. An operation keeps its own, so none sees an end without a begin.
#[derive(Clone, Default)]
struct Audience(Arc<[Arc<Subscriber>]>);

struct Subscriber {
    handle: Handle,
    tool: Box<dyn Tool>,
    is_live: AtomicBool,
    /// The threads that may be in its callback.
    visitors: AtomicUsize,
}

thread_local!(static INSIDE_CALLBACK: Cell<bool> = const { Cell::new(false) });

pub(crate) fn inside_callback() -> bool {
    INSIDE_CALLBACK.get()
}

pub(crate) fn leave_callback() {
    INSIDE_CALLBACK.set(false);
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Audience {
    fn wants(&self, phase: Phase) -> bool {
        self.0.iter().any(|subscriber| subscriber.tool.wants(phase))
    }

    fn tell(&self, record: &Record<'_>) {
        let was_inside = INSIDE_CALLBACK.replace(true);
        for subscriber in self.0.iter().filter(|it| it.tool.wants(record.phase)) {
            subscriber.visitors.fetch_add(1, SeqCst);
            if subscriber.is_live.load(SeqCst) {
                subscriber.tool.notify(record);
            }
            subscriber.visitors.fetch_sub(1, SeqCst);
        }
        INSIDE_CALLBACK.set(was_inside);
    }

    /// A device has no handle until it has started, so both phases come after that.
    fn tell_started(&self, devices: &[Handle]) {
        for &device in devices {
            let call = Call { device, ..Call::new(Operation::DeviceStart) };
            let begin = Record::begin(&call, new_id(), clock::now());
            self.tell(&begin);
            self.tell(&Record { phase: Phase::End, end: clock::now(), ..begin });
        }
    }
}

impl Tools {
    pub fn new() -> Self {
        let state = Mutex::new(Rank::Leaf, State::default());
        Self { active: AtomicBool::new(false), state, timelines: Timelines::new() }
    }

    /// The devices that have been handed out.
    pub fn devices(&self) -> Vec<Handle> {
        self.state.lock().devices.clone()
    }

    fn audience(&self) -> Audience {
        self.state.lock().audience.clone()
    }

    /// Reports the end of the devices, and lets each tool conclude.
    pub fn finish(&self) {
        let (audience, ending) = (self.audience(), std::mem::take(&mut self.state.lock().ending));
        for (call, id, start) in &ending {
            let begin = Record::begin(call, *id, *start);
            audience.tell(&Record { phase: Phase::End, end: clock::now(), ..begin });
        }
        audience.0.iter().for_each(|subscriber| subscriber.tool.finish());
    }
}

impl Runtime {
    /// Adds a tool, and tells it of the devices that have started.
    pub fn subscribe(&self, tool: Box<dyn Tool>) -> Handle {
        let (handle, is_live, visitors) = (Kind::Subscription.new_handle(), true.into(), 0.into());
        let subscriber = Arc::new(Subscriber { handle, tool, is_live, visitors });
        let devices = {
            let mut state = self.tools.state.lock();
            state.audience.0 = state.audience.0.iter().chain([&subscriber]).cloned().collect();
            self.tools.active.store(true, Relaxed);
            state.devices.clone()
        };
        Audience(Arc::new([subscriber])).tell_started(&devices);
        handle
    }

    /// Removes a tool, and waits for its callbacks unless the caller is in one.
    pub fn unsubscribe(&self, handle: Handle) -> Result {
        let leaving: Vec<_> = {
            let mut state = self.tools.state.lock();
            let (leaving, staying): (Vec<_>, Vec<_>) =
                state.audience.0.iter().cloned().partition(|it| it.handle == handle);
            self.tools.active.store(!staying.is_empty(), Relaxed);
            state.audience.0 = staying.into();
            leaving
        };
        let subscriber =
            leaving.first().ok_or_else(|| Kind::Subscription.rejection(handle, "Subscription"))?;
        subscriber.is_live.store(false, SeqCst);
        Spin::until(|| inside_callback() || subscriber.visitors.load(SeqCst) == 0);
        Ok(())
    }

    /// Runs an operation, and reports it as what `describe` gives if anybody is watching.
    #[inline(always)]
    pub fn observe<R: Outcome>(
        &self,
        describe: impl FnOnce() -> Call,
        run: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        if self.tools.active.load(Relaxed) { self.report(describe, run) } else { run() }
    }

    #[cold]
    #[inline(never)]
    fn report<R: Outcome>(
        &self,
        describe: impl FnOnce() -> Call,
        run: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        if inside_callback() {
            return run();
        }
        let (audience, id, mut call) = (self.tools.audience(), new_id(), describe());
        self.complete(&mut call);
        let start = call.start.unwrap_or(u64::MAX).min(clock::now());
        audience.tell(&Record::begin(&call, id, start));
        let timing = self.start_timing(&audience, &call);
        let result = run();
        let end = clock::now();
        let timing = timing.filter(|_| result.is_ok()).and_then(|it| self.stop_timing(it));
        result.iter().for_each(|outcome| outcome.note_in(&mut call));
        let error = result.as_ref().err().map(|error| error.code());
        audience.tell(&Record { phase: Phase::End, end, error, ..Record::begin(&call, id, start) });
        self.report_executed(audience, call, id, timing);
        result
    }

    /// Call with devices that are about to be handed out.
    pub(crate) fn report_started(&self, devices: &[Handle]) {
        let (audience, new) = {
            let mut state = self.tools.state.lock();
            let new: Vec<_> =
                devices.iter().filter(|it| !state.devices.contains(it)).copied().collect();
            state.devices.extend(&new);
            (state.audience.clone(), new)
        };
        audience.tell_started(&new);
    }

    /// Call once the last shutdown has finished the work, while the API still answers.
    pub(crate) fn report_ending(&self) {
        self.tools.timelines.deliver_all();
        let (audience, devices) = (self.tools.audience(), self.tools.devices());
        for device in devices {
            let call = Call { device, ..Call::new(Operation::DeviceEnd) };
            let (id, start) = (new_id(), clock::now());
            audience.tell(&Record::begin(&call, id, start));
            self.tools.state.lock().ending.push((call, id, start));
        }
    }
}
