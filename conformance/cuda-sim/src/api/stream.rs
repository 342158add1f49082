//! Streams, events and callbacks.

use crate::call::{Call, LEGACY_STREAM, Out, entries};
use crate::engine::{Action, Point, Stream};
use crate::status::*;
use crate::world::{Event, Id, new_id};
use std::sync::Arc;

const DISABLE_TIMING: u32 = 2;

impl Call {
    /// Where an event of the current context was recorded. Never recording it is reported: the
    /// driver would call it complete, which is not what anyone means.
    fn event_point(&mut self, id: Id) -> Result<Point> {
        self.own_event(id)?;
        self.recorded_point(id)
    }

    /// A stream that is not being captured. An event in one that is could never be waited for.
    fn running_stream(&mut self, handle: Id) -> Result<Id> {
        let id = self.stream(handle)?;
        match self.streams[&id].capture.is_some() {
            true => Err(self.refuse(STREAM_CAPTURE_UNSUPPORTED, "the stream is being captured")),
            false => Ok(id),
        }
    }

    fn event_time(&mut self, id: Id) -> Result<u64> {
        self.event_point(id)?;
        let time = self.events[&id].time.as_ref();
        let time = time.ok_or_else(|| self.refuse(INVALID_HANDLE, "the event notes no time"))?;
        time.get().copied().ok_or(NOT_READY)
    }

    fn own_event(&mut self, id: Id) -> Result {
        self.own("event", self.events.get(&id).map(|event| event.device)).map(drop)
    }

    fn recorded_point(&self, id: Id) -> Result<Point> {
        let point = self.events.get(&id).and_then(|event| event.point);
        point.ok_or_else(|| self.refuse(INVALID_HANDLE, "the event is gone or was never recorded"))
    }

    fn query(&self, point: Point) -> Result {
        if self.has_reached(point) { Ok(()) } else { Err(NOT_READY) }
    }

    fn destroy_event(&mut self, id: Id) -> Result {
        self.own_event(id)?;
        self.events.remove(&id);
        Ok(())
    }
}

entries! {
    fn cuStreamCreate(call, out: Out<Id>, flags: u32) {
        let (device, id) = (call.device()?, new_id());
        call.require(flags <= 1, "the flags are unknown")?;
        call.put(out, id)?;
        call.streams.insert(id, Stream::new(device, flags == 0));
        Ok(())
    }

    fn cuStreamDestroy_v2(call, stream: Id) {
        call.require(stream > LEGACY_STREAM, "the null stream cannot be destroyed")?;
        let stream = call.stream(stream)?;
        call.destroy_stream(stream);
        Ok(())
    }

    fn cuStreamGetCtx(call, stream: Id, out: Out<Id>) {
        let device = match call.streams.get(&stream).filter(|it| !it.is_destroyed) {
            Some(stream) => stream.device,
            None if stream <= LEGACY_STREAM => call.device()?,
            None => return Err(call.refuse(INVALID_HANDLE, "there is no such stream")),
        };
        call.put(out, call.devices[device].context)
    }

    fn cuStreamQuery(call, stream: Id) {
        let stream = call.running_stream(stream)?;
        call.query(call.end_of(stream))
    } unchecked {}

    fn cuStreamSynchronize(call, stream: Id) {
        let stream = call.running_stream(stream)?;
        call.wait_for(call.end_of(stream))
    } unchecked {}

    fn cuStreamWaitEvent(call, stream: Id, event: Id, flags: u32) {
        let (stream, point) = (call.stream(stream)?, call.recorded_point(event)?);
        call.require(flags == 0, "the flags must be 0")?;
        call.submit(stream, Vec::new(), Action::Wait(point)).map(drop)
    } unchecked {}

    fn cuLaunchHostFunc(call, stream: Id, function: extern "C" fn(usize), data: usize) {
        let (stream, function) = (call.stream(stream)?, Box::new(move |_| function(data)));
        call.submit(stream, Vec::new(), Action::Callback { function, always: false }).map(drop)
    }

    fn cuStreamAddCallback(
        call, handle: Id, function: extern "C" fn(Id, Status, usize), data: usize, flags: u32,
    ) {
        call.require(flags == 0, "the flags must be 0")?;
        let stream = call.stream(handle)?;
        let function = Box::new(move |status| function(handle, status, data));
        call.submit(stream, Vec::new(), Action::Callback { function, always: true }).map(drop)
    }

    fn cuEventCreate(call, out: Out<Id>, flags: u32) {
        let (device, id) = (call.device()?, new_id());
        call.require(flags < 8, "the flags are unknown")?;
        call.put(out, id)?;
        call.events.insert(id, Event { device, point: None, time: (flags & DISABLE_TIMING == 0).then(Arc::default) });
        Ok(())
    } unchecked {
        out.offer(8);
    }

    fn cuEventDestroy(call, event: Id) {
        call.destroy_event(event)
    } unchecked {}

    fn cuEventDestroy_v2(call, event: Id) {
        call.destroy_event(event)
    } unchecked {}

    fn cuEventRecord(call, event: Id, stream: Id) {
        call.running_stream(stream).map(|id| call.wait_for_room(id))?;
        let stream = call.running_stream(stream)?;
        call.own_event(event)?;
        let point = call.end_of(stream);
        let time = call.events[&event].time.is_some().then(|| call.time_of_end(stream));
        call.events.entry(event).and_modify(|event| (event.point, event.time) = (Some(point), time));
        Ok(())
    } unchecked {}

    fn cuEventQuery(call, event: Id) {
        let point = call.event_point(event)?;
        call.query(point)
    } unchecked {}

    fn cuEventElapsedTime(call, out: Out<f32>, start: Id, end: Id) {
        let (start, end) = (call.event_time(start)?, call.event_time(end)?);
        call.put(out, (end.wrapping_sub(start) as i64 as f64 / 1e6) as f32)
    }

    fn cuEventSynchronize(call, event: Id) {
        let point = call.event_point(event)?;
        call.wait_for(point)
    } unchecked {}
}
