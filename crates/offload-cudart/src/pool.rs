//! Memory pools. An allocation is made at once, and liboffload keeps a freed one for as long as earlier
//! work can reach it. So a pool holds no memory: it is a device, and settings that are hints.

use crate::api::types::cudaMemPool_t;
use crate::device::Device;
use crate::status::Result;
use crate::stream::new_handle;
use crate::{Table, runtime};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::sync::LazyLock;

static POOLS: LazyLock<Table<usize, Pool>> = LazyLock::new(Table::default);

pub struct Pool {
    pub device: &'static Device,
    /// By enumerator.
    pub attributes: BTreeMap<usize, u64>,
    /// The other devices that have access.
    pub users: BTreeSet<c_int>,
}

impl Pool {
    fn new(device: &'static Device) -> Self {
        Self { device, attributes: BTreeMap::new(), users: BTreeSet::new() }
    }
}

/// The handle of a device's default pool is its number plus one.
pub fn default_of(device: &Device) -> cudaMemPool_t {
    (device.ordinal as usize + 1) as _
}

pub fn create(device: &'static Device) -> cudaMemPool_t {
    let handle = new_handle();
    POOLS.insert(handle, Pool::new(device));
    handle as _
}

pub fn with<T>(handle: cudaMemPool_t, work: impl FnOnce(&mut Pool) -> T) -> Result<T> {
    let key = handle as usize;
    let pool = match runtime::devices()?.get(key.wrapping_sub(1)) {
        Some(device) => Some(POOLS.entry(key).or_insert_with(|| Pool::new(device))),
        None => POOLS.get_mut(&key),
    };
    pool.map(|mut pool| work(&mut pool))
        .ok_or_else(|| failure!(cudaErrorInvalidValue, "memPool is {handle:?}; expected a pool"))
}

pub fn device_of(handle: cudaMemPool_t) -> Result<&'static Device> {
    with(handle, |pool| pool.device)
}

/// Its allocations live on.
pub fn destroy(handle: cudaMemPool_t) -> Result {
    let device = device_of(handle)?;
    require!(
        handle != default_of(device),
        cudaErrorInvalidValue,
        "memPool is a device's default pool; expected one from cudaMemPoolCreate"
    );
    POOLS.remove(&(handle as usize));
    device.settings.lock().pool.take_if(|current| *current == handle as usize);
    Ok(())
}

pub fn destroy_all(device: &Device) {
    POOLS.retain(|_, pool| pool.device.ordinal != device.ordinal);
}
