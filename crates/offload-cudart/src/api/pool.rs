//! Stream-ordered memory. An allocation is made at once, and liboffload keeps a freed one for as long as
//! earlier work can reach it. So a device has just its default pool, whose settings are hints.

use super::memory::allocate_into;
use super::*;
use crate::device::Device;
use crate::memory::{self, Kind};
use crate::runtime;
use crate::stream::Stream;
use offload_sys::OL_ALLOC_TYPE_DEVICE;

/// The handle of a pool is the number of its device, plus one.
fn device_of(pool: cudaMemPool_t) -> Result<&'static Device> {
    let device = runtime::devices()?.get((pool as usize).wrapping_sub(1));
    device.ok_or_else(|| failure!(cudaErrorInvalidValue, "memPool is {pool:?}; expected a pool"))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocAsync(
    devPtr: Option<&mut *mut c_void>,
    size: usize,
    hStream: cudaStream_t,
) -> cudaError_t {
    let device = || Stream::get(hStream).map(|stream| stream.device);
    call(|| allocate_into(devPtr, || memory::allocate(device()?, OL_ALLOC_TYPE_DEVICE, size, 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocFromPoolAsync(
    ptr: Option<&mut *mut c_void>,
    size: usize,
    memPool: cudaMemPool_t,
    stream: cudaStream_t,
) -> cudaError_t {
    let device = || Stream::get(stream).and(device_of(memPool));
    call(|| allocate_into(ptr, || memory::allocate(device()?, OL_ALLOC_TYPE_DEVICE, size, 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeAsync(devPtr: *mut c_void, hStream: cudaStream_t) -> cudaError_t {
    call(|| {
        Stream::get(hStream)?;
        if devPtr.is_null() { Ok(()) } else { memory::release(devPtr as usize, Kind::Device) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetDefaultMemPool(
    memPool: Option<&mut cudaMemPool_t>,
    device: c_int,
) -> cudaError_t {
    call(|| answer(memPool, "memPool", || Ok((runtime::device(device)?.ordinal as usize + 1) as _)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetMemPool(
    memPool: Option<&mut cudaMemPool_t>,
    device: c_int,
) -> cudaError_t {
    cudaDeviceGetDefaultMemPool(memPool, device)
}

/// The device of a pool, an attribute, and whether that has 64 bits and not those of an `int`.
fn setting(
    pool: cudaMemPool_t,
    attribute: MaybeUninit<cudaMemPoolAttr>,
    value: *mut c_void,
) -> Result<(&'static Device, usize, bool)> {
    require!(!value.is_null(), cudaErrorInvalidValue, "value is null; expected a pointer");
    let name = choice(attribute, cudaMemPoolAttr::from_repr, "attr")?;
    Ok((device_of(pool)?, name as usize, name == cudaMemPoolAttr::cudaMemPoolAttrReleaseThreshold))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemPoolSetAttribute(
    memPool: cudaMemPool_t,
    attr: MaybeUninit<cudaMemPoolAttr>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let (device, name, is_wide) = setting(memPool, attr, value)?;
        // SAFETY: the caller has a value of the attribute's type there.
        let value = unsafe { if is_wide { *value.cast() } else { (*value.cast::<u32>()).into() } };
        device.settings.lock().pool.insert(name, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemPoolGetAttribute(
    memPool: cudaMemPool_t,
    attr: MaybeUninit<cudaMemPoolAttr>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let (device, name, is_wide) = setting(memPool, attr, value)?;
        let set = device.settings.lock().pool.get(&name).copied();
        // SAFETY: the caller has room for a value of the attribute's type there.
        unsafe {
            match is_wide {
                true => *value.cast() = set.unwrap_or(0),
                false => *value.cast() = set.unwrap_or(1) as u32,
            }
        }
        Ok(())
    })
}

/// A pool keeps nothing of its own to give back.
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolTrimTo(memPool: cudaMemPool_t, _minBytesToKeep: usize) -> cudaError_t {
    call(|| device_of(memPool).map(drop))
}
