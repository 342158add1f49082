//! The allocations and registered ranges that the program has made through this layer.

use crate::api::types::cudaError::*;
use crate::device::Device;
use crate::status::{Failure, Result};
use crate::{Table, runtime};
use offload_client::address_info;
use offload_sys::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::c_uint;
use std::sync::LazyLock;

/// By first byte.
static BLOCKS: LazyLock<Table<usize, Block>> = LazyLock::new(Table::default);
/// The size and flags of each block of host memory, in order, since those are asked for by inner addresses.
static HOST_RANGES: Mutex<BTreeMap<usize, (usize, c_uint)>> = Mutex::new(BTreeMap::new());

/// Each has its own call to release it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Device or managed memory.
    Device,
    Pinned,
    Registered,
}

#[derive(Clone, Copy)]
struct Block {
    device: &'static Device,
    kind: Kind,
}

/// Gives null for no bytes. `flags` are those of host memory.
pub fn allocate(
    device: &'static Device,
    place: ol_alloc_type_t,
    size: usize,
    flags: c_uint,
) -> Result<usize> {
    if size == 0 {
        return Ok(0);
    }
    let address = (device.handle.allocate(place, size, 1))
        .map_err(|error| Failure::from(error).if_invalid(cudaErrorMemoryAllocation))?;
    let kind = if place == OL_ALLOC_TYPE_HOST { Kind::Pinned } else { Kind::Device };
    if kind == Kind::Pinned {
        HOST_RANGES.lock().insert(address, (size, flags));
    }
    BLOCKS.insert(address, Block { device, kind });
    Ok(address)
}

pub fn register(address: usize, size: usize, flags: c_uint) -> Result {
    let device = runtime::working()?;
    let end = address.checked_add(size).filter(|_| address != 0 && size != 0).ok_or_else(|| {
        failure!(cudaErrorInvalidValue, "ptr is {address:#x} with {size} bytes; expected memory")
    })?;
    let mut ranges = HOST_RANGES.lock();
    require!(
        ranges.range(..end).next_back().is_none_or(|(start, (size, _))| start + size <= address),
        cudaErrorHostMemoryAlreadyRegistered,
        "ptr is {address:#x} with {size} bytes; expected none that is pinned already"
    );
    require!(
        [OLX_ADDRESS_KIND_UNKNOWN, OLX_ADDRESS_KIND_PINNED].contains(&address_info(address)?.Kind),
        cudaErrorInvalidValue,
        "ptr is {address:#x}, a device's memory; expected the host's"
    );
    // SAFETY: CUDA asks the program to keep the range until it is unregistered.
    unsafe { device.handle.pin(address, size) }?;
    ranges.insert(address, (size, flags));
    BLOCKS.insert(address, Block { device, kind: Kind::Registered });
    Ok(())
}

/// The flags with which the host memory at an address was allocated or registered.
pub fn host_flags(address: usize) -> Option<c_uint> {
    let ranges = HOST_RANGES.lock();
    let (start, &(size, flags)) = ranges.range(..=address).next_back()?;
    (address - start < size).then_some(flags)
}

/// The device of the block that starts at an address.
pub fn owner(address: usize, kind: Kind) -> Result<&'static Device> {
    let block = BLOCKS.get(&address).filter(|block| block.kind == kind);
    block.map(|block| block.device).ok_or_else(|| unknown(address, kind))
}

/// Does not wait. liboffload keeps the memory for the pending work that can reach it.
pub fn release(address: usize, kind: Kind) -> Result {
    let block = BLOCKS.remove_if(&address, |_, block| block.kind == kind);
    let (_, Block { device, .. }) = block.ok_or_else(|| unknown(address, kind))?;
    if kind != Kind::Device {
        HOST_RANGES.lock().remove(&address);
    }
    Ok(match kind {
        Kind::Registered => device.handle.unpin(address),
        _ => offload_client::free(address),
    }?)
}

pub fn release_all(device: &Device) {
    let own = BLOCKS.iter().filter(|block| block.device.ordinal == device.ordinal);
    for (address, kind) in own.map(|block| (*block.key(), block.kind)).collect::<Vec<_>>() {
        let _ = release(address, kind);
    }
}

fn unknown(address: usize, kind: Kind) -> Failure {
    let (code, source) = match kind {
        Kind::Device => (cudaErrorInvalidValue, "cudaMalloc or its kin"),
        Kind::Pinned => (cudaErrorInvalidValue, "cudaMallocHost or cudaHostAlloc"),
        Kind::Registered => (cudaErrorHostMemoryNotRegistered, "cudaHostRegister"),
    };
    let expected = "expected the start of live memory from";
    Failure::new(code, format_args!("the pointer is {address:#x}; {expected} {source}"))
}
