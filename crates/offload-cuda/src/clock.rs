//! A GPU's clock, which can only be read by recording an event.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::unless;
use crate::stream::CudaStream;
use offload_gpu::Clock;
use offload_hal::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An event that notes its time, on loan from its context.
pub(crate) struct TimedEvent {
    context: Arc<PrimaryContext>,
    pub(crate) handle: CUevent,
}

impl TimedEvent {
    pub(crate) fn record(context: &Arc<PrimaryContext>, stream: CUstream) -> Result<Arc<Self>> {
        let handle = context.record_event(stream, true)?;
        Ok(Arc::new(Self { context: Arc::clone(context), handle }))
    }

    /// One with no work before it.
    pub(crate) fn now(context: &Arc<PrimaryContext>) -> Result<Arc<Self>> {
        let stream = context.take_stream()?;
        let event = Self::record(context, stream);
        context.return_stream(stream);
        event
    }
}

impl Drop for TimedEvent {
    fn drop(&mut self) {
        self.context.return_event(self.handle, true);
    }
}

impl Clock for CudaStream {
    type Reading = Arc<TimedEvent>;

    fn read(&self, patience: Duration) -> Result<Option<Arc<TimedEvent>>> {
        let (event, started) = (TimedEvent::now(&self.context)?, Instant::now());
        // Streams may share a channel of the hardware, so even an idle one can be delayed.
        self.context.enter(|cu| {
            // SAFETY: the event is alive, and has been recorded.
            while unless(CUDA_ERROR_NOT_READY, unsafe { cu.cuEventQuery(event.handle) })?.is_none()
            {
                if started.elapsed() > patience {
                    return Ok(None);
                }
            }
            Ok(Some(Arc::clone(&event)))
        })
    }

    fn between(&self, start: &Arc<TimedEvent>, end: &Arc<TimedEvent>) -> Result<i64> {
        let mut milliseconds = 0.0;
        // SAFETY: the driver writes one number, and both events are alive.
        self.context.enter(|cu| unsafe {
            cu.cuEventElapsedTime(&mut milliseconds, start.handle, end.handle)
        })?;
        Ok((f64::from(milliseconds) * 1e6).round() as i64)
    }
}
