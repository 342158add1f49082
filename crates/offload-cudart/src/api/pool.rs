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

fn device_at(location: &cudaMemLocation) -> Result<&'static Device> {
    choice(location.r#type, cudaMemLocationType::from_repr, "the location's type")?;
    runtime::device(location.id)
}

/// Memory that was within a device's reach stays so, as with `cudaDeviceDisablePeerAccess`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemPoolSetAccess(
    memPool: cudaMemPool_t,
    descList: *const cudaMemAccessDesc,
    count: usize,
) -> cudaError_t {
    call(|| {
        let owner = device_of(memPool)?;
        for index in 0..count {
            // SAFETY: the caller has that many, unless the list is null.
            let it =
                unsafe { &*given(descList.as_ref().map(|_| descList.add(index)), "descList")? };
            let (user, flags) = (
                device_at(&it.location)?,
                choice(it.flags, cudaMemAccessFlags::from_repr, "flags")?,
            );
            if flags == cudaMemAccessFlags::cudaMemAccessFlagsProtNone {
                owner.settings.lock().pool_users.remove(&user.ordinal);
            } else if user.ordinal != owner.ordinal {
                user.handle.enable_access(owner.handle)?;
                owner.settings.lock().pool_users.insert(user.ordinal);
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolGetAccess(
    flags: Option<&mut MaybeUninit<cudaMemAccessFlags>>,
    memPool: cudaMemPool_t,
    location: Option<&mut cudaMemLocation>,
) -> cudaError_t {
    use cudaMemAccessFlags::*;
    call(|| {
        let (owner, user) = (device_of(memPool)?, device_at(given(location, "location")?)?.ordinal);
        let can = user == owner.ordinal || owner.settings.lock().pool_users.contains(&user);
        let access = if can { cudaMemAccessFlagsProtReadWrite } else { cudaMemAccessFlagsProtNone };
        answer(flags, "flags", || Ok(MaybeUninit::new(access)))
    })
}
