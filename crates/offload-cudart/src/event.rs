//! Events. One of CUDA's can be recorded again, so it stands for the latest of several of liboffload's.

use crate::api::types::cudaEvent_t;
use crate::device::Device;
use crate::graph::capture::{self, Mark};
use crate::graph::operation::Operation;
use crate::status::{Failure, Result};
use crate::stream::{Stream, new_handle};
use crate::{Table, runtime};
use offload_sys::{OLX_EVENT_FLAGS_ENABLE_PROFILING, OLX_EVENT_FLAGS_NONE, olx_event_flags_t};
use std::sync::{Arc, LazyLock};

static EVENTS: LazyLock<Table<usize, Event>> = LazyLock::new(Table::default);

/// An event as it is at one moment.
#[derive(Clone)]
pub struct Event {
    pub device: &'static Device,
    pub is_timed: bool,
    /// `None` until it is recorded, and then it counts as complete.
    pub record: Option<Arc<Record>>,
    /// If it was last recorded in a capture, it stands for nodes and not for `record`.
    mark: Option<Arc<Mark>>,
}

/// It lasts while a thread waits for it, even if the event is recorded again meanwhile.
pub struct Record(pub offload_client::Event);

impl Drop for Record {
    fn drop(&mut self) {
        let _ = self.0.destroy();
    }
}

impl Event {
    pub fn create(is_timed: bool) -> Result<cudaEvent_t> {
        let (device, handle) = (runtime::working()?, new_handle());
        EVENTS.insert(handle, Self { device, is_timed, record: None, mark: None });
        Ok(handle as cudaEvent_t)
    }

    pub fn destroy(handle: cudaEvent_t) -> Result {
        EVENTS.remove(&(handle as usize)).map(drop).ok_or_else(|| unknown(handle))
    }

    pub fn get(handle: cudaEvent_t) -> Result<Self> {
        EVENTS.get(&(handle as usize)).map(|it| it.clone()).ok_or_else(|| unknown(handle))
    }

    /// In a capture, an external record is a node, and any other only marks a place.
    pub fn record(handle: cudaEvent_t, stream: &Arc<Stream>, is_external: bool) -> Result {
        let device = Self::get(handle)?.device;
        require!(
            device.ordinal == stream.device.ordinal,
            cudaErrorInvalidResourceHandle,
            "event is of device {}; expected the stream's, {}",
            device.ordinal,
            stream.device.ordinal
        );
        match (capture::is_on(stream), is_external) {
            (false, false) => {
                Self::record_with(handle, |flags| stream.submit(|queue| queue.event(flags)))
            }
            (false, true) => Err(not_captured()),
            (true, true) => capture::add(stream, Operation::Record(device, handle)),
            (true, false) => {
                let mark = Arc::new(Mark::new(stream)?);
                Self::change(handle, |event| event.mark = Some(mark))
            }
        }
    }

    /// `add` puts an event with those flags in a queue.
    pub fn record_with(
        handle: cudaEvent_t,
        add: impl FnOnce(olx_event_flags_t) -> Result<offload_client::Event>,
    ) -> Result {
        let is_timed = Self::get(handle)?.is_timed;
        let flags = if is_timed { OLX_EVENT_FLAGS_ENABLE_PROFILING } else { OLX_EVENT_FLAGS_NONE };
        let record = Arc::new(Record(add(flags)?));
        Self::change(handle, |event| (event.record, event.mark) = (Some(record), None))
    }

    fn change(handle: cudaEvent_t, change: impl FnOnce(&mut Self)) -> Result {
        EVENTS
            .get_mut(&(handle as usize))
            .map(|mut it| change(&mut it))
            .ok_or_else(|| unknown(handle))
    }

    /// Makes a stream's later work wait for it. In a capture, an external wait is a node.
    pub fn hold_up(handle: cudaEvent_t, stream: &Arc<Stream>, is_external: bool) -> Result {
        let (Self { record, mark, .. }, is_captured) = (Self::get(handle)?, capture::is_on(stream));
        match (record, mark) {
            _ if is_external && is_captured => capture::add(stream, Operation::Wait(handle)),
            _ if is_external => Err(not_captured()),
            (_, Some(mark)) => mark.join(stream),
            (Some(_), None) if is_captured => capture::refuse_outside_event(stream),
            (Some(record), None) => stream.submit(|queue| queue.after(record.0)),
            (None, None) => Ok(()),
        }
    }

    pub fn check_uncaptured(&self) -> Result {
        self.mark.as_ref().map_or(Ok(()), |mark| Err(mark.misuse()))
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.check_uncaptured()?;
        self.device.after(self.record.as_ref().map_or(Ok(true), |it| it.0.is_complete()))
    }

    pub fn wait(&self) -> Result {
        self.device.check().and(self.check_uncaptured())?;
        self.device.after(self.record.as_ref().map_or(Ok(()), |it| it.0.wait()))
    }
}

fn not_captured() -> Failure {
    failure!(
        cudaErrorIllegalState,
        "flags asks for a node; expected a stream that is being captured"
    )
}

pub fn destroy_all(device: &Device) {
    EVENTS.retain(|_, event| event.device.ordinal != device.ordinal);
}

fn unknown(handle: cudaEvent_t) -> Failure {
    failure!(cudaErrorInvalidResourceHandle, "event is {handle:?}; expected one that is live")
}
