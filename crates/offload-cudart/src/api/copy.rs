//! Copies and fills. A plain call differs from its `Async` form only in its [`Mode`].

use super::*;
use crate::stream::Stream;
use crate::transfer::{self, Mode, Transfer, direction, direction_as, line, slices};
use crate::{runtime, unit};
use cudaMemcpyKind::*;
use offload_client::Pitched;

/// The address of some bytes in a variable, on the device of a stream.
fn within(symbol: *const c_void, offset: usize, count: usize, mode: Mode) -> Result<Pitched> {
    let device = Stream::get(mode.unwrap_or_default())?.device;
    let (address, size) = unit::variable(symbol as usize, device)?;
    require!(
        offset.checked_add(count).is_some_and(|end| end <= size),
        cudaErrorInvalidValue,
        "count is {count} from offset {offset}; expected to stay within the symbol's {size} bytes"
    );
    Ok(line(address + offset))
}

pub(super) fn to_symbol(
    symbol: *const c_void,
    from: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    mode: Mode,
) -> Result<Transfer> {
    let kind = direction_as(kind, cudaMemcpyHostToDevice)?;
    let to = within(symbol, offset, count, mode)?;
    Ok(Transfer { to, from: line(from as _), extent: [count, 1, 1], kind })
}

pub(super) fn from_symbol(
    to: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    mode: Mode,
) -> Result<Transfer> {
    let kind = direction_as(kind, cudaMemcpyDeviceToHost)?;
    let from = within(symbol, offset, count, mode)?;
    Ok(Transfer { to: line(to as _), from, extent: [count, 1, 1], kind })
}

pub(super) fn rows(start: *const c_void, pitch: usize) -> Pitched {
    Pitched(start as usize, [pitch, 0])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy(
    dst: *mut c_void,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe {
        transfer::copy(line(dst as _), line(src as _), [count, 1, 1], direction(kind)?, None)
    })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyAsync(
    dst: *mut c_void,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe {
        transfer::copy(
            line(dst as _),
            line(src as _),
            [count, 1, 1],
            direction(kind)?,
            Some(stream),
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2D(
    dst: *mut c_void,
    dpitch: usize,
    src: *const c_void,
    spitch: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe {
        transfer::copy(
            rows(dst, dpitch),
            rows(src, spitch),
            [width, height, 1],
            direction(kind)?,
            None,
        )
    })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DAsync(
    dst: *mut c_void,
    dpitch: usize,
    src: *const c_void,
    spitch: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe {
        transfer::copy(
            rows(dst, dpitch),
            rows(src, spitch),
            [width, height, 1],
            direction(kind)?,
            Some(stream),
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy3D(p: Option<&cudaMemcpy3DParms>) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { Transfer::of(given(p, "p")?)?.run(None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy3DAsync(
    p: Option<&cudaMemcpy3DParms>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { Transfer::of(given(p, "p")?)?.run(Some(stream)) })
}

/// # Safety
///
/// As for [`transfer::copy`].
unsafe fn copy_peer(
    (to, to_device): (*mut c_void, c_int),
    (from, from_device): (*const c_void, c_int),
    count: usize,
    mode: Mode,
) -> Result {
    runtime::device(to_device).and(runtime::device(from_device))?;
    // SAFETY: the caller gives the same guarantee.
    unsafe {
        transfer::copy(
            line(to as _),
            line(from as _),
            [count, 1, 1],
            cudaMemcpyDeviceToDevice,
            mode,
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyPeer(
    dst: *mut c_void,
    dstDevice: c_int,
    src: *const c_void,
    srcDevice: c_int,
    count: usize,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy_peer((dst, dstDevice), (src, srcDevice), count, None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyPeerAsync(
    dst: *mut c_void,
    dstDevice: c_int,
    src: *const c_void,
    srcDevice: c_int,
    count: usize,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy_peer((dst, dstDevice), (src, srcDevice), count, Some(stream)) })
}

/// Defaults: offset = 0, kind = cudaMemcpyHostToDevice
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyToSymbol(
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { to_symbol(symbol, src, count, offset, kind, None)?.run(None) })
}

/// Defaults: offset = 0, kind = cudaMemcpyHostToDevice, stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyToSymbolAsync(
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { to_symbol(symbol, src, count, offset, kind, Some(stream))?.run(Some(stream)) })
}

/// Defaults: offset = 0, kind = cudaMemcpyDeviceToHost
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyFromSymbol(
    dst: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { from_symbol(dst, symbol, count, offset, kind, None)?.run(None) })
}

/// Defaults: offset = 0, kind = cudaMemcpyDeviceToHost, stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyFromSymbolAsync(
    dst: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe {
        from_symbol(dst, symbol, count, offset, kind, Some(stream))?.run(Some(stream))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemset(devPtr: *mut c_void, value: c_int, count: usize) -> cudaError_t {
    call(|| transfer::fill(line(devPtr as _), value as u8, [count, 1, 1], None))
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemsetAsync(
    devPtr: *mut c_void,
    value: c_int,
    count: usize,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| transfer::fill(line(devPtr as _), value as u8, [count, 1, 1], Some(stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemset2D(
    devPtr: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
) -> cudaError_t {
    call(|| transfer::fill(rows(devPtr, pitch), value as u8, [width, height, 1], None))
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemset2DAsync(
    devPtr: *mut c_void,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| transfer::fill(rows(devPtr, pitch), value as u8, [width, height, 1], Some(stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemset3D(
    pitchedDevPtr: cudaPitchedPtr,
    value: c_int,
    extent: cudaExtent,
) -> cudaError_t {
    call(|| {
        let to = slices(pitchedDevPtr, cudaPos { x: 0, y: 0, z: 0 });
        transfer::fill(to, value as u8, [extent.width, extent.height, extent.depth], None)
    })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemset3DAsync(
    pitchedDevPtr: cudaPitchedPtr,
    value: c_int,
    extent: cudaExtent,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| {
        let to = slices(pitchedDevPtr, cudaPos { x: 0, y: 0, z: 0 });
        transfer::fill(to, value as u8, [extent.width, extent.height, extent.depth], Some(stream))
    })
}

fn without_devices(parameters: Option<&cudaMemcpy3DPeerParms>) -> Result<cudaMemcpy3DParms> {
    let p = given(parameters, "p")?;
    runtime::device(p.dstDevice).and(runtime::device(p.srcDevice))?;
    let &cudaMemcpy3DPeerParms {
        srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, ..
    } = p;
    let kind = MaybeUninit::new(cudaMemcpyDeviceToDevice);
    Ok(cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy3DPeer(p: Option<&cudaMemcpy3DPeerParms>) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { Transfer::of(&without_devices(p)?)?.run(None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy3DPeerAsync(
    p: Option<&cudaMemcpy3DPeerParms>,
    stream: cudaStream_t,
) -> cudaError_t {
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { Transfer::of(&without_devices(p)?)?.run(Some(stream)) })
}
