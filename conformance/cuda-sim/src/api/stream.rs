//! Streams, events and callbacks.

use crate::call::{Call, Out, entries};
use crate::engine::{Action, Point, Stream};
use crate::status::*;
use crate::world::{Event, Id, new_id};

impl Call {
    /// Where an event of the current context was recorded. Never recording it is reported: the
    /// driver would call it complete, which is not what anyone means.
    fn event_point(&mut self, id: Id) -> Result<Point> {
        self.own_event(id)?;
        self.recorded_point(id)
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
        call.require(stream != 0, "the null stream cannot be destroyed")?;
        let stream = call.stream(stream)?;
        call.destroy_stream(stream);
        Ok(())
    }

    fn cuStreamQuery(call, stream: Id) {
        let stream = call.stream(stream)?;
        call.query(call.end_of(stream))
    } unchecked {}

    fn cuStreamSynchronize(call, stream: Id) {
        let stream = call.stream(stream)?;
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
        call.events.insert(id, Event { device, point: None });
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
        let stream = call.stream(stream)?;
        call.own_event(event)?;
        let point = call.end_of(stream);
        call.events.entry(event).and_modify(|event| event.point = Some(point));
        Ok(())
    } unchecked {}

    fn cuEventQuery(call, event: Id) {
        let point = call.event_point(event)?;
        call.query(point)
    } unchecked {}

    fn cuEventSynchronize(call, event: Id) {
        let point = call.event_point(event)?;
        call.wait_for(point)
    } unchecked {}
}
