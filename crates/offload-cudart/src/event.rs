//! Events. One of CUDA's can be recorded again, so it stands for the latest of several of liboffload's.

use crate::api::types::cudaEvent_t;
use crate::device::Device;
use crate::status::{Failure, Result};
use crate::stream::{Stream, new_handle};
use crate::{Table, runtime};
use offload_sys::{OLX_EVENT_FLAGS_ENABLE_PROFILING, OLX_EVENT_FLAGS_NONE};
use std::sync::{Arc, LazyLock};

static EVENTS: LazyLock<Table<usize, Event>> = LazyLock::new(Table::default);

/// An event as it is at one moment.
#[derive(Clone)]
pub struct Event {
    pub device: &'static Device,
    pub is_timed: bool,
    /// `None` until it is recorded, and then it counts as complete.
    pub record: Option<Arc<Record>>,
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
        EVENTS.insert(handle, Self { device, is_timed, record: None });
        Ok(handle as cudaEvent_t)
    }

    pub fn destroy(handle: cudaEvent_t) -> Result {
        EVENTS.remove(&(handle as usize)).map(drop).ok_or_else(|| unknown(handle))
    }

    pub fn get(handle: cudaEvent_t) -> Result<Self> {
        EVENTS.get(&(handle as usize)).map(|it| it.clone()).ok_or_else(|| unknown(handle))
    }

    pub fn record(handle: cudaEvent_t, stream: &Arc<Stream>) -> Result {
        let Self { device, is_timed, .. } = Self::get(handle)?;
        require!(
            device.ordinal == stream.device.ordinal,
            cudaErrorInvalidResourceHandle,
            "event is of device {}; expected the stream's, {}",
            device.ordinal,
            stream.device.ordinal
        );
        let flags = if is_timed { OLX_EVENT_FLAGS_ENABLE_PROFILING } else { OLX_EVENT_FLAGS_NONE };
        let record = Arc::new(Record(stream.submit(|queue| queue.event(flags))?));
        EVENTS.get_mut(&(handle as usize)).ok_or_else(|| unknown(handle))?.record = Some(record);
        Ok(())
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.device.after(self.record.as_ref().map_or(Ok(true), |it| it.0.is_complete()))
    }

    pub fn wait(&self) -> Result {
        self.device.check()?;
        self.device.after(self.record.as_ref().map_or(Ok(()), |it| it.0.wait()))
    }
}

pub fn destroy_all(device: &Device) {
    EVENTS.retain(|_, event| event.device.ordinal != device.ordinal);
}

fn unknown(handle: cudaEvent_t) -> Failure {
    failure!(cudaErrorInvalidResourceHandle, "event is {handle:?}; expected one that is live")
}
