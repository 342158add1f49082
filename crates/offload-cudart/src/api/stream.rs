//! Streams and host functions.

use super::*;
use crate::graph::capture;
use crate::graph::operation::{Operation, host_call};
use crate::runtime::working;
use crate::stream::{Kind, NULL_IS_PER_THREAD, Stream};

/// Makes the null stream of this thread's next call its per-thread stream. The headers call this.
#[unsafe(no_mangle)]
pub extern "C" fn __offloadUsePerThreadStream() {
    NULL_IS_PER_THREAD.set(true);
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreate(pStream: Option<&mut cudaStream_t>) -> cudaError_t {
    cudaStreamCreateWithFlags(pStream, cudaStreamDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithFlags(
    pStream: Option<&mut cudaStream_t>,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        check_flags(flags, cudaStreamNonBlocking)?;
        let kind = if flags == cudaStreamDefault { Kind::Blocking } else { Kind::NonBlocking };
        answer(pStream, "pStream", || Stream::create(kind))
    })
}

/// A priority is clamped to the device's range, which has only 0.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCreateWithPriority(
    pStream: Option<&mut cudaStream_t>,
    flags: c_uint,
    _priority: c_int,
) -> cudaError_t {
    cudaStreamCreateWithFlags(pStream, flags)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetStreamPriorityRange(
    leastPriority: Option<&mut c_int>,
    greatestPriority: Option<&mut c_int>,
) -> cudaError_t {
    let ends = leastPriority.into_iter().chain(greatestPriority);
    call(|| working().map(|_| ends.for_each(|end| *end = 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetPriority(
    hStream: cudaStream_t,
    priority: Option<&mut c_int>,
) -> cudaError_t {
    call(|| answer(priority, "priority", || Stream::get(hStream).map(|_| 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetFlags(
    hStream: cudaStream_t,
    flags: Option<&mut c_uint>,
) -> cudaError_t {
    call(|| {
        answer(flags, "flags", || match Stream::get(hStream)?.kind {
            Kind::NonBlocking => Ok(cudaStreamNonBlocking),
            _ => Ok(cudaStreamDefault),
        })
    })
}

/// Every attribute of a stream is a hint.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamSetAttribute(
    hStream: cudaStream_t,
    attr: MaybeUninit<cudaLaunchAttributeID>,
    value: Option<&cudaLaunchAttributeValue>,
) -> cudaError_t {
    call(|| {
        let name = choice(attr, cudaLaunchAttributeID::from_repr, "attr")?;
        Stream::get(hStream)?.hints.lock().set(name, given(value, "value")?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetAttribute(
    hStream: cudaStream_t,
    attr: MaybeUninit<cudaLaunchAttributeID>,
    value_out: Option<&mut cudaLaunchAttributeValue>,
) -> cudaError_t {
    call(|| {
        let name = choice(attr, cudaLaunchAttributeID::from_repr, "attr")?;
        answer(value_out, "value_out", || Ok(Stream::get(hStream)?.hints.lock().get(name)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamCopyAttributes(dst: cudaStream_t, src: cudaStream_t) -> cudaError_t {
    call(|| {
        let hints = Stream::get(src)?.hints.lock().clone();
        Stream::get(dst).map(|stream| *stream.hints.lock() = hints)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetId(
    hStream: cudaStream_t,
    streamId: Option<&mut c_ulonglong>,
) -> cudaError_t {
    call(|| answer(streamId, "streamId", || Ok(Stream::get(hStream)?.id as c_ulonglong)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetDevice(
    hStream: cudaStream_t,
    device: Option<&mut c_int>,
) -> cudaError_t {
    call(|| answer(device, "device", || Ok(Stream::get(hStream)?.device.ordinal)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamDestroy(stream: cudaStream_t) -> cudaError_t {
    call(|| Stream::destroy(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamSynchronize(stream: cudaStream_t) -> cudaError_t {
    call(|| Stream::get(stream)?.synchronize())
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamQuery(stream: cudaStream_t) -> cudaError_t {
    call(|| {
        require!(Stream::get(stream)?.is_idle()?, cudaErrorNotReady, "");
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaLaunchHostFunc(
    stream: cudaStream_t,
    func: cudaHostFn_t,
    userData: *mut c_void,
) -> cudaError_t {
    call(|| {
        let (stream, parameters) =
            (Stream::get(stream)?, cudaHostNodeParams { r#fn: func, userData });
        // SAFETY: the caller vouches for the function and its data.
        let function = unsafe { host_call(parameters, stream.device) }?;
        match capture::is_on(&stream) {
            true => capture::add(&stream, Operation::Host(parameters)),
            false => stream.submit(|queue| queue.call(function)),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamAddCallback(
    stream: cudaStream_t,
    callback: cudaStreamCallback_t,
    userData: *mut c_void,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        let function = check_flags(flags, 0).and(given(callback, "callback"))?;
        let (handle, data) = (stream as usize, userData as usize);
        let stream = Stream::get(stream)?;
        let device = stream.device;
        let function = move || {
            let status =
                device.poll().map_or_else(|failure| failure.code, |()| cudaError::cudaSuccess);
            // SAFETY: the caller vouches for the function and its data.
            unsafe { function(handle as _, status, data as _) }
        };
        stream.submit(|queue| queue.call(function))
    })
}
