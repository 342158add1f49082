//! Allocating, registering and asking about memory.

use super::*;
use crate::graph::capture::check_unsafe_call;
use crate::graph::memory::Block;
use crate::memory::{self, Kind};
use crate::properties::ALIGNMENT;
use crate::runtime::{self, working};
use crate::stream::Stream;
use crate::unit;
use offload_client::address_info;
use offload_sys::*;

/// Stores null if it fails, since programs test the pointer.
pub(super) fn allocate_into(
    place: Option<&mut *mut c_void>,
    allocate: impl FnOnce() -> Result<usize>,
) -> Result {
    let place = given(place, "the place for the pointer")?;
    *place = std::ptr::null_mut();
    allocate().map(|address| *place = address as _)
}

/// On the current device, and not in a stream's order.
fn allocate(place: ol_alloc_type_t, size: usize, flags: c_uint) -> Result<usize> {
    check_unsafe_call()?;
    memory::allocate(working()?, place, size, flags)
}

/// Waits for the block's device first, which programs rely on.
fn free(pointer: *mut c_void, kind: Kind) -> Result {
    // With null this is the usual way to start the runtime.
    if pointer.is_null() && kind != Kind::Registered {
        return working().map(drop);
    }
    check_unsafe_call()?;
    if let Some(block) = Block::at(pointer as usize).filter(|_| kind == Kind::Device) {
        return block.device.synchronize().and_then(|()| block.free());
    }
    memory::owner(pointer as usize, kind)?.synchronize()?;
    memory::release(pointer as usize, kind)
}

/// Gives the address and the pitch.
fn allocate_rows(width: usize, rows: usize) -> Result<(*mut c_void, usize)> {
    let pitch = width.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
    let address = allocate(OL_ALLOC_TYPE_DEVICE, pitch.saturating_mul(rows), 0)?;
    Ok((address as _, pitch))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMalloc(devPtr: Option<&mut *mut c_void>, size: usize) -> cudaError_t {
    call(|| allocate_into(devPtr, || allocate(OL_ALLOC_TYPE_DEVICE, size, 0)))
}

/// Defaults: flags = cudaMemAttachGlobal
#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocManaged(
    devPtr: Option<&mut *mut c_void>,
    size: usize,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        require!(
            [cudaMemAttachGlobal, cudaMemAttachHost].contains(&flags),
            cudaErrorInvalidValue,
            "flags is {flags}; expected cudaMemAttachGlobal or cudaMemAttachHost"
        );
        allocate_into(devPtr, || allocate(OL_ALLOC_TYPE_MANAGED, size, 0))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocPitch(
    devPtr: Option<&mut *mut c_void>,
    pitch: Option<&mut usize>,
    width: usize,
    height: usize,
) -> cudaError_t {
    call(|| {
        let (address, pitch) = (given(devPtr, "devPtr")?, given(pitch, "pitch")?);
        allocate_rows(width, height).map(|made| (*address, *pitch) = made)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMalloc3D(
    pitchedDevPtr: Option<&mut cudaPitchedPtr>,
    extent: cudaExtent,
) -> cudaError_t {
    call(|| {
        answer(pitchedDevPtr, "pitchedDevPtr", || {
            let cudaExtent { width, height, depth } = extent;
            let (ptr, pitch) = allocate_rows(width, height.saturating_mul(depth))?;
            Ok(cudaPitchedPtr { ptr, pitch, xsize: width, ysize: height })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFree(devPtr: *mut c_void) -> cudaError_t {
    call(|| free(devPtr, Kind::Device))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaMallocHost(ptr: Option<&mut *mut c_void>, size: usize) -> cudaError_t {
    cudaHostAlloc(ptr, size, cudaHostAllocDefault)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostAlloc(
    pHost: Option<&mut *mut c_void>,
    size: usize,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        check_flags(
            flags,
            cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined,
        )?;
        allocate_into(pHost, || allocate(OL_ALLOC_TYPE_HOST, size, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaFreeHost(ptr: *mut c_void) -> cudaError_t {
    call(|| free(ptr, Kind::Pinned))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostRegister(ptr: *mut c_void, size: usize, flags: c_uint) -> cudaError_t {
    call(|| {
        let unsupported = cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
        require!(
            flags & unsupported == 0,
            cudaErrorNotSupported,
            "flags is {flags:#x}; expected memory that can be written"
        );
        check_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped)?;
        check_unsafe_call()?;
        memory::register(ptr as usize, size, flags)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostUnregister(ptr: *mut c_void) -> cudaError_t {
    call(|| free(ptr, Kind::Registered))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostGetDevicePointer(
    pDevice: Option<&mut *mut c_void>,
    pHost: *mut c_void,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        working().and(check_flags(flags, 0))?;
        let found = address_info(pHost as usize)?;
        require!(
            [OLX_ADDRESS_KIND_PINNED, OLX_ADDRESS_KIND_MANAGED].contains(&found.Kind),
            cudaErrorInvalidValue,
            "pHost is {pHost:?}; expected pinned memory"
        );
        answer(pDevice, "pDevice", || Ok(found.DevicePtr))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaHostGetFlags(pFlags: Option<&mut c_uint>, pHost: *mut c_void) -> cudaError_t {
    call(|| {
        let flags = memory::host_flags(pHost as usize).ok_or_else(|| {
            failure!(cudaErrorInvalidValue, "pHost is {pHost:?}; expected pinned memory")
        });
        answer(pFlags, "pFlags", || Ok(flags? | cudaHostAllocMapped))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaPointerGetAttributes(
    attributes: Option<&mut cudaPointerAttributes>,
    ptr: *const c_void,
) -> cudaError_t {
    use cudaMemoryType::*;
    call(|| {
        let (devices, found) = (runtime::devices()?, address_info(ptr as usize)?);
        let owner = devices.iter().find(|device| device.handle.raw() == found.Device);
        let kind = match found.Kind {
            OLX_ADDRESS_KIND_PINNED => cudaMemoryTypeHost,
            OLX_ADDRESS_KIND_DEVICE => cudaMemoryTypeDevice,
            OLX_ADDRESS_KIND_MANAGED => cudaMemoryTypeManaged,
            _ => cudaMemoryTypeUnregistered,
        };
        answer(attributes, "attributes", || {
            Ok(cudaPointerAttributes {
                r#type: MaybeUninit::new(kind),
                device: owner.map_or(cudaInvalidDeviceId, |device| device.ordinal),
                devicePointer: found.DevicePtr,
                hostPointer: if kind == cudaMemoryTypeDevice {
                    std::ptr::null_mut()
                } else {
                    ptr.cast_mut()
                },
            })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetSymbolAddress(
    devPtr: Option<&mut *mut c_void>,
    symbol: *const c_void,
) -> cudaError_t {
    call(|| answer(devPtr, "devPtr", || Ok(unit::variable(symbol as usize, working()?)?.0 as _)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGetSymbolSize(
    size: Option<&mut usize>,
    symbol: *const c_void,
) -> cudaError_t {
    call(|| answer(size, "size", || Ok(unit::variable(symbol as usize, working()?)?.1)))
}

fn check_managed(pointer: *const c_void, size: usize) -> Result {
    let address = pointer as usize;
    let is_managed = address_info(address)?.Kind == OLX_ADDRESS_KIND_MANAGED;
    require!(
        is_managed
            && offload_client::allocation(address).is_some_and(|it| size <= it.end - address),
        cudaErrorInvalidValue,
        "devPtr is {pointer:?} with {size} bytes; expected managed memory"
    );
    Ok(())
}

fn check_location(device: c_int) -> Result {
    if device == cudaCpuDeviceId { Ok(()) } else { runtime::device(device).map(drop) }
}

/// Memory moves to the host or to the stream's device. For another device this is only checked.
///
/// Defaults: stream = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemPrefetchAsync(
    devPtr: *const c_void,
    count: usize,
    dstDevice: c_int,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| {
        let (stream, to_host) = (Stream::get(stream)?, dstDevice == cudaCpuDeviceId);
        check_location(dstDevice).and(check_managed(devPtr, count))?;
        if !to_host && dstDevice != stream.device.ordinal {
            return Ok(());
        }
        stream.submit(|queue| queue.prefetch(devPtr as usize, count, to_host))
    })
}

/// A hint, which is only checked.
#[unsafe(no_mangle)]
pub extern "C" fn cudaMemAdvise(
    devPtr: *const c_void,
    count: usize,
    advice: MaybeUninit<cudaMemoryAdvise>,
    device: c_int,
) -> cudaError_t {
    use cudaMemoryAdvise::*;
    call(|| {
        working().and_then(|_| check_managed(devPtr, count))?;
        match choice(advice, cudaMemoryAdvise::from_repr, "advice")? {
            cudaMemAdviseSetReadMostly
            | cudaMemAdviseUnsetReadMostly
            | cudaMemAdviseUnsetPreferredLocation => Ok(()),
            _ => check_location(device),
        }
    })
}

/// A hint, since every stream and the host may use managed memory at any time.
///
/// Defaults: length = 0, flags = cudaMemAttachSingle
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamAttachMemAsync(
    stream: cudaStream_t,
    devPtr: *mut c_void,
    length: usize,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        check_flags(flags, cudaMemAttachGlobal | cudaMemAttachHost | cudaMemAttachSingle)?;
        Stream::get(stream).and_then(|_| check_managed(devPtr, length))
    })
}
