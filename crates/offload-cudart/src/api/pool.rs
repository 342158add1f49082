//! Stream-ordered memory, and its pools.

use super::graph_memory;
use super::memory::allocate_into;
use super::*;
use crate::device::Device;
use crate::graph::memory::Block;
use crate::graph::{capture, store};
use crate::memory::{self, Kind};
use crate::pool::{self, device_of};
use crate::runtime;
use crate::stream::Stream;
use offload_sys::OL_ALLOC_TYPE_DEVICE;

/// From the stream's device, unless a pool is named.
fn allocate(size: usize, pool: Option<cudaMemPool_t>, stream: cudaStream_t) -> Result<usize> {
    let stream = Stream::get(stream)?;
    let device = pool.map_or(Ok(stream.device), device_of)?;
    if size == 0 || !capture::is_on(&stream) {
        return memory::allocate(device, OL_ALLOC_TYPE_DEVICE, size, 0);
    }
    let (graph, dependencies) = store().position(&stream)?;
    let mut parameters = graph_memory::parameters(device, size);
    // SAFETY: the parameters list no accesses.
    let operation = unsafe { graph_memory::allocation(graph, &dependencies, &mut parameters) }?;
    capture::add(&stream, operation).map(|()| parameters.dptr as usize)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocAsync(
    devPtr: Option<&mut *mut c_void>,
    size: usize,
    hStream: cudaStream_t,
) -> cudaError_t {
    call(|| allocate_into(devPtr, || allocate(size, None, hStream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocFromPoolAsync(
    ptr: Option<&mut *mut c_void>,
    size: usize,
    memPool: cudaMemPool_t,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| allocate_into(ptr, || allocate(size, Some(memPool), stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeAsync(devPtr: *mut c_void, hStream: cudaStream_t) -> cudaError_t {
    call(|| {
        let (stream, address) = (Stream::get(hStream)?, devPtr as usize);
        match Block::at(address) {
            _ if address == 0 => Ok(()),
            _ if capture::is_on(&stream) => capture::add(&stream, graph_memory::release(devPtr)?),
            Some(block) => block.free(),
            None => memory::release(address, Kind::Device),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetDefaultMemPool(
    memPool: Option<&mut cudaMemPool_t>,
    device: c_int,
) -> cudaError_t {
    call(|| answer(memPool, "memPool", || runtime::device(device).map(pool::default_of)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGetMemPool(
    memPool: Option<&mut cudaMemPool_t>,
    device: c_int,
) -> cudaError_t {
    call(|| {
        let device = runtime::device(device)?;
        let current = device.settings.lock().pool;
        answer(memPool, "memPool", || Ok(current.map_or(pool::default_of(device), |it| it as _)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceSetMemPool(device: c_int, memPool: cudaMemPool_t) -> cudaError_t {
    call(|| {
        let (device, owner) = (runtime::device(device)?, device_of(memPool)?.ordinal);
        require!(
            owner == device.ordinal,
            cudaErrorInvalidValue,
            "memPool is of device {owner}; expected one of device {}",
            device.ordinal
        );
        device.settings.lock().pool = Some(memPool as usize);
        Ok(())
    })
}

/// The device whose memory the properties ask for.
pub(super) fn device_for(properties: &cudaMemPoolProps) -> Result<&'static Device> {
    let kind = choice(properties.allocType, cudaMemAllocationType::from_repr, "allocType")?;
    require!(
        kind == cudaMemAllocationType::cudaMemAllocationTypePinned,
        cudaErrorInvalidValue,
        "allocType is {kind:?}; expected cudaMemAllocationTypePinned"
    );
    let sharing =
        choice(properties.handleTypes, cudaMemAllocationHandleType::from_repr, "handleTypes")?;
    require!(
        sharing == cudaMemAllocationHandleType::cudaMemHandleTypeNone,
        cudaErrorNotSupported,
        "handleTypes is {sharing:?}; no pool can be shared"
    );
    device_at(&properties.location)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolCreate(
    memPool: Option<&mut cudaMemPool_t>,
    poolProps: Option<&cudaMemPoolProps>,
) -> cudaError_t {
    call(|| {
        answer(memPool, "memPool", || device_for(given(poolProps, "poolProps")?).map(pool::create))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPoolDestroy(memPool: cudaMemPool_t) -> cudaError_t {
    call(|| pool::destroy(memPool))
}

/// An attribute, and whether that has 64 bits and not those of an `int`.
fn setting(attribute: MaybeUninit<cudaMemPoolAttr>, value: *mut c_void) -> Result<(usize, bool)> {
    require!(!value.is_null(), cudaErrorInvalidValue, "value is null; expected a pointer");
    let name = choice(attribute, cudaMemPoolAttr::from_repr, "attr")?;
    Ok((name as usize, name == cudaMemPoolAttr::cudaMemPoolAttrReleaseThreshold))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemPoolSetAttribute(
    memPool: cudaMemPool_t,
    attr: MaybeUninit<cudaMemPoolAttr>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let (name, is_wide) = setting(attr, value)?;
        // SAFETY: the caller has a value of the attribute's type there.
        let value = unsafe { if is_wide { *value.cast() } else { (*value.cast::<u32>()).into() } };
        pool::with(memPool, |pool| _ = pool.attributes.insert(name, value))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaMemPoolGetAttribute(
    memPool: cudaMemPool_t,
    attr: MaybeUninit<cudaMemPoolAttr>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let (name, is_wide) = setting(attr, value)?;
        let set = pool::with(memPool, |pool| pool.attributes.get(&name).copied())?;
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

pub(super) fn device_at(location: &cudaMemLocation) -> Result<&'static Device> {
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
        // SAFETY: the caller has that many, unless the list is null.
        for it in unsafe { list(descList, count, "descList") }? {
            let (user, flags) = (
                device_at(&it.location)?,
                choice(it.flags, cudaMemAccessFlags::from_repr, "flags")?,
            );
            if flags == cudaMemAccessFlags::cudaMemAccessFlagsProtNone {
                pool::with(memPool, |pool| pool.users.remove(&user.ordinal))?;
            } else if user.ordinal != owner.ordinal {
                user.handle.enable_access(owner.handle)?;
                pool::with(memPool, |pool| pool.users.insert(user.ordinal))?;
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
        let can = user == owner.ordinal || pool::with(memPool, |pool| pool.users.contains(&user))?;
        let access = if can { cudaMemAccessFlagsProtReadWrite } else { cudaMemAccessFlagsProtNone };
        answer(flags, "flags", || Ok(MaybeUninit::new(access)))
    })
}
