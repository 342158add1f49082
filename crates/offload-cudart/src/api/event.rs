//! Events.

use super::*;
use crate::event::Event;
use crate::stream::Stream;

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventCreate(event: Option<&mut cudaEvent_t>) -> cudaError_t {
    cudaEventCreateWithFlags(event, cudaEventDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventCreateWithFlags(
    event: Option<&mut cudaEvent_t>,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        require!(
            flags & cudaEventInterprocess == 0,
            cudaErrorNotSupported,
            "flags has cudaEventInterprocess; no event can be shared"
        );
        check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming)?;
        answer(event, "event", || Event::create(flags & cudaEventDisableTiming == 0))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventDestroy(event: cudaEvent_t) -> cudaError_t {
    call(|| Event::destroy(event))
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaEventRecord(event: cudaEvent_t, stream: cudaStream_t) -> cudaError_t {
    call(|| Event::record(event, &Stream::get(stream)?, false))
}

/// Defaults: stream = 0, flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaEventRecordWithFlags(
    event: cudaEvent_t,
    stream: cudaStream_t,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        let stream = check_flags(flags, cudaEventRecordExternal).and(Stream::get(stream))?;
        Event::record(event, &stream, flags != 0)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventQuery(event: cudaEvent_t) -> cudaError_t {
    call(|| {
        require!(Event::get(event)?.is_complete()?, cudaErrorNotReady, "");
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventSynchronize(event: cudaEvent_t) -> cudaError_t {
    call(|| Event::get(event)?.wait())
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamWaitEvent(
    stream: cudaStream_t,
    event: cudaEvent_t,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        let stream = check_flags(flags, cudaEventWaitExternal).and(Stream::get(stream))?;
        Event::hold_up(event, &stream, flags != 0)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaEventElapsedTime(
    ms: Option<&mut f32>,
    start: cudaEvent_t,
    end: cudaEvent_t,
) -> cudaError_t {
    call(|| {
        let (ms, start, end) = (given(ms, "ms")?, Event::get(start)?, Event::get(end)?);
        start.check_uncaptured().and(end.check_uncaptured())?;
        let are_timed =
            start.is_timed && end.is_timed && start.device.ordinal == end.device.ordinal;
        let (true, Some(first), Some(second)) = (are_timed, &start.record, &end.record) else {
            return Err(failure!(
                cudaErrorInvalidResourceHandle,
                "start and end must be recorded, of one device, and not have timing disabled"
            ));
        };
        require!(start.is_complete()? && end.is_complete()?, cudaErrorNotReady, "");
        *ms = second.0.milliseconds_since(first.0)?;
        Ok(())
    })
}
