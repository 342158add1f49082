//! The device's own times for a command: a timed event on each side, read once both have completed.
//!
//! No thread waits for them. They are delivered by later calls on the same queue, by waits and by the
//! shutdown, so what is kept is in proportion to the work that is pending.

use super::{Audience, Call, Operation, Phase, Record};
use crate::handle::HandleMap;
use crate::queue::Queue;
use crate::{Handle, Runtime};
use offload_hal::{Event, clock};
use offload_sync::{Mutex, Rank};
use std::collections::VecDeque;
use std::sync::Arc;

/// A command that is being submitted.
pub(super) enum Started {
    /// It has no queue, so it runs during the call, from this time.
    Now(u64),
    Queued(Arc<Queue>, Arc<dyn Event>),
}

/// When a command starts and ends.
#[derive(Clone)]
pub(super) enum Interval {
    Known([u64; 2]),
    Between([Arc<dyn Event>; 2]),
}

struct Span {
    audience: Audience,
    call: Call,
    id: u64,
    interval: Interval,
}

/// The spans that have not been delivered, by queue and in its order.
pub(super) struct Timelines(Mutex<HandleMap<VecDeque<Span>>>);

impl Span {
    /// Reports nothing if the device has failed and cannot say.
    fn deliver(self) -> Option<()> {
        let [start, end] = match &self.interval {
            Interval::Known(times) => *times,
            Interval::Between([start, end]) => {
                let (time, length) = (start.time().ok()?, end.nanoseconds_since(&**start).ok()?);
                [time, time + length.max(0) as u64]
            }
        };
        let begin = Record::begin(&self.call, self.id, start);
        self.audience.tell(&Record { phase: Phase::Executed, end, ..begin });
        Some(())
    }
}

impl Timelines {
    pub fn new() -> Self {
        Self(Mutex::new(Rank::Timelines, HandleMap::default()))
    }

    fn deliver(&self, queue: Handle) {
        // The lock is shared by all devices, so the driver is asked outside it.
        let first = || self.0.lock().get(&queue)?.front().map(|it| (it.id, it.interval.clone()));
        while let Some((id, interval)) = first() {
            if matches!(interval, Interval::Between([_, end]) if end.poll().is_none()) {
                return;
            }
            self.take_if_first(queue, id).and_then(Span::deliver);
        }
    }

    fn take_if_first(&self, queue: Handle, id: u64) -> Option<Span> {
        let mut timelines = self.0.lock();
        let spans =
            timelines.get_mut(&queue).filter(|it| it.front().is_some_and(|it| it.id == id))?;
        let span = spans.pop_front();
        if spans.is_empty() {
            timelines.remove(&queue);
        }
        span
    }

    pub fn deliver_all(&self) {
        self.deliver_those(|_| true);
    }

    /// Those of the queues whose first span is `wanted`.
    fn deliver_those(&self, wanted: impl Fn(&Span) -> bool) {
        let timelines = self.0.lock();
        let chosen = timelines.iter().filter(|(_, spans)| spans.front().is_some_and(&wanted));
        let queues: Vec<_> = chosen.map(|(&queue, _)| queue).collect();
        drop(timelines);
        queues.into_iter().for_each(|queue| self.deliver(queue));
    }
}

impl Runtime {
    /// Lets the tools conclude, because the process is ending with no shutdown.
    pub fn finish_tools(&self) {
        // A GPU's driver has run its own exit handlers by now, and cannot be asked for times.
        let needs_no_driver = |span: &Span| {
            self.device(span.call.device, "Device").is_ok_and(|it| it.info().shares_host_memory)
        };
        self.tools.timelines.deliver_those(needs_no_driver);
        self.tools.finish();
    }

    pub(super) fn start_timing(&self, audience: &Audience, call: &Call) -> Option<Started> {
        use Operation::{Copy, Fill, HostFunction, Launch};
        let is_command = matches!(call.operation, Copy | Fill | Launch | HostFunction);
        if !is_command || !audience.wants(Phase::Executed) {
            return None;
        }
        if call.queue.0 == 0 {
            return Some(Started::Now(clock::now()));
        }
        let queue = self.queues.find(call.queue)?;
        queue.tracked.record(true).ok().map(|(start, _)| Started::Queued(queue, start))
    }

    pub(super) fn stop_timing(&self, started: Started) -> Option<Interval> {
        Some(match started {
            Started::Now(start) => Interval::Known([start, clock::now()]),
            Started::Queued(queue, start) => {
                Interval::Between([start, queue.tracked.record(true).ok()?.0])
            }
        })
    }

    /// Adds the call's own span, if it has one, and delivers those that have finished.
    pub(super) fn report_executed(
        &self,
        audience: Audience,
        call: Call,
        id: u64,
        interval: Option<Interval>,
    ) {
        let (timelines, queue) = (&self.tools.timelines, call.queue);
        match interval {
            Some(interval) => {
                let span = Span { audience, call: Call { location: 0, ..call }, id, interval };
                timelines.0.lock().entry(queue).or_default().push_back(span);
                timelines.deliver(queue);
            }
            None if matches!(call.operation, Operation::Wait | Operation::QueueDestroy) => {
                timelines.deliver_all();
            }
            None => {}
        }
    }
}
