//! Arrays and mipmaps, and the copies that name an array and no third dimension.

use super::copy::rows;
use super::*;
use crate::array::{self, Array, Format};
use crate::graph::capture::check_unsafe_call;
use crate::transfer::{self, Mode, direction_as, line};
use cudaMemcpyKind::*;
use offload_client::Pitched;

#[unsafe(no_mangle)]
pub extern "C" fn cudaCreateChannelDesc(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    f: MaybeUninit<cudaChannelFormatKind>,
) -> cudaChannelFormatDesc {
    cudaChannelFormatDesc { x, y, z, w, f }
}

/// Defaults: height = 0, flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocArray(
    array: Option<&mut cudaArray_t>,
    desc: Option<&cudaChannelFormatDesc>,
    width: usize,
    height: usize,
    flags: c_uint,
) -> cudaError_t {
    cudaMalloc3DArray(array, desc, cudaExtent { width, height, depth: 0 }, flags)
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMalloc3DArray(
    array: Option<&mut cudaArray_t>,
    desc: Option<&cudaChannelFormatDesc>,
    extent: cudaExtent,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        let format = check_unsafe_call().and(Format::of(given(desc, "desc")?))?;
        answer(array, "array", || Array::create(format, extent, flags))
    })
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocMipmappedArray(
    mipmappedArray: Option<&mut cudaMipmappedArray_t>,
    desc: Option<&cudaChannelFormatDesc>,
    extent: cudaExtent,
    numLevels: c_uint,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        let format = check_unsafe_call().and(Format::of(given(desc, "desc")?))?;
        answer(mipmappedArray, "mipmappedArray", || {
            array::create_mipmap(format, extent, numLevels, flags)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeArray(array: cudaArray_t) -> cudaError_t {
    call(|| {
        if array.is_null() {
            Ok(())
        } else {
            check_unsafe_call().and_then(|()| Array::destroy(array))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeMipmappedArray(mipmappedArray: cudaMipmappedArray_t) -> cudaError_t {
    call(|| match mipmappedArray.is_null() {
        true => Ok(()),
        false => check_unsafe_call().and_then(|()| array::destroy_mipmap(mipmappedArray)),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetMipmappedArrayLevel(
    levelArray: Option<&mut cudaArray_t>,
    mipmappedArray: cudaMipmappedArray_const_t,
    level: c_uint,
) -> cudaError_t {
    call(|| {
        let all = array::levels(mipmappedArray)?;
        let found = all.get(level as usize).copied().ok_or_else(|| {
            failure!(cudaErrorInvalidValue, "level is {level}; expected less than {}", all.len())
        });
        answer(levelArray, "levelArray", || found)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetChannelDesc(
    desc: Option<&mut cudaChannelFormatDesc>,
    array: cudaArray_const_t,
) -> cudaError_t {
    call(|| answer(desc, "desc", || Ok(Array::get(array)?.format.description())))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaArrayGetInfo(
    desc: Option<&mut cudaChannelFormatDesc>,
    extent: Option<&mut cudaExtent>,
    flags: Option<&mut c_uint>,
    array: cudaArray_t,
) -> cudaError_t {
    call(|| {
        let array = Array::get(array)?;
        offer(desc, array.format.description());
        offer(extent, array.extent);
        offer(flags, array.flags);
        Ok(())
    })
}

/// One end of a copy.
#[derive(Clone, Copy)]
enum End {
    Memory(Pitched),
    /// With an offset in bytes and one in rows.
    Array(cudaArray_const_t, usize, usize),
}

/// Copies `height` rows of `width` bytes. With no height, the bytes may go on from one row to the next.
///
/// # Safety
///
/// As for [`transfer::copy`].
unsafe fn copy(
    to: End,
    from: End,
    width: usize,
    height: Option<usize>,
    kind: MaybeUninit<cudaMemcpyKind>,
    mode: Mode,
) -> Result {
    let usual = match (to, from) {
        (End::Memory(_), _) => cudaMemcpyDeviceToHost,
        (_, End::Memory(_)) => cudaMemcpyHostToDevice,
        _ => cudaMemcpyDeviceToDevice,
    };
    let (kind, extent) = (direction_as(kind, usual)?, [width, height.unwrap_or(1), 1]);
    let start = |end| match (end, height) {
        (End::Memory(start), _) => Ok(start),
        (End::Array(array, x, y), Some(_)) => Array::get(array)?.part([x, y, 0], extent),
        (End::Array(array, x, y), None) => Array::get(array)?.run(x, y, width),
    };
    // SAFETY: the caller gives the same guarantee.
    unsafe { transfer::copy(start(to)?, start(from)?, extent, kind, mode) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DToArray(
    dst: cudaArray_t,
    wOffset: usize,
    hOffset: usize,
    src: *const c_void,
    spitch: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) = (End::Array(dst, wOffset, hOffset), End::Memory(rows(src, spitch)));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, width, Some(height), kind, None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DToArrayAsync(
    dst: cudaArray_t,
    wOffset: usize,
    hOffset: usize,
    src: *const c_void,
    spitch: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    let (to, from) = (End::Array(dst, wOffset, hOffset), End::Memory(rows(src, spitch)));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, width, Some(height), kind, Some(stream)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DFromArray(
    dst: *mut c_void,
    dpitch: usize,
    src: cudaArray_const_t,
    wOffset: usize,
    hOffset: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) = (End::Memory(rows(dst, dpitch)), End::Array(src, wOffset, hOffset));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, width, Some(height), kind, None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DFromArrayAsync(
    dst: *mut c_void,
    dpitch: usize,
    src: cudaArray_const_t,
    wOffset: usize,
    hOffset: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    let (to, from) = (End::Memory(rows(dst, dpitch)), End::Array(src, wOffset, hOffset));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, width, Some(height), kind, Some(stream)) })
}

/// Defaults: kind = cudaMemcpyDeviceToDevice
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpy2DArrayToArray(
    dst: cudaArray_t,
    wOffsetDst: usize,
    hOffsetDst: usize,
    src: cudaArray_const_t,
    wOffsetSrc: usize,
    hOffsetSrc: usize,
    width: usize,
    height: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) =
        (End::Array(dst, wOffsetDst, hOffsetDst), End::Array(src, wOffsetSrc, hOffsetSrc));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, width, Some(height), kind, None) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyToArray(
    dst: cudaArray_t,
    wOffset: usize,
    hOffset: usize,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) = (End::Array(dst, wOffset, hOffset), End::Memory(line(src as _)));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, count, None, kind, None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyToArrayAsync(
    dst: cudaArray_t,
    wOffset: usize,
    hOffset: usize,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    let (to, from) = (End::Array(dst, wOffset, hOffset), End::Memory(line(src as _)));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, count, None, kind, Some(stream)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyFromArray(
    dst: *mut c_void,
    src: cudaArray_const_t,
    wOffset: usize,
    hOffset: usize,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) = (End::Memory(line(dst as _)), End::Array(src, wOffset, hOffset));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, count, None, kind, None) })
}

/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyFromArrayAsync(
    dst: *mut c_void,
    src: cudaArray_const_t,
    wOffset: usize,
    hOffset: usize,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
    stream: cudaStream_t,
) -> cudaError_t {
    let (to, from) = (End::Memory(line(dst as _)), End::Array(src, wOffset, hOffset));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, count, None, kind, Some(stream)) })
}

/// Defaults: kind = cudaMemcpyDeviceToDevice
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemcpyArrayToArray(
    dst: cudaArray_t,
    wOffsetDst: usize,
    hOffsetDst: usize,
    src: cudaArray_const_t,
    wOffsetSrc: usize,
    hOffsetSrc: usize,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    let (to, from) =
        (End::Array(dst, wOffsetDst, hOffsetDst), End::Array(src, wOffsetSrc, hOffsetSrc));
    // SAFETY: the caller vouches for its memory.
    call(|| unsafe { copy(to, from, count, None, kind, None) })
}
