//! Memory that both the host and kernels use.

use crate::sys::*;
use crate::{Buffer, Device, Pod, Result};
use std::ops::Deref;

/// A [`Buffer`] in pinned or managed memory, whose elements the host can [`access`](Self::access)
/// with no copy. Copies, fills and launches take it as they take any buffer.
///
/// ```
/// # use offload::*;
/// # let device = &Device::all()?[0];
/// # let (queue, on_device) = (Queue::new(device)?, Buffer::zeroed(device, 3)?);
/// let mut staging = HostBuffer::pinned(device, 3)?;
/// staging.access()?.copy_from_slice(&[1, 2, 3]);
/// queue.copy(&on_device, &staging)?;
/// staging.access()?.fill(0); // This waits for the copy.
/// assert_eq!(queue.to_vec(&on_device)?, [1, 2, 3]);
/// # Ok::<(), Error>(())
/// ```
///
/// No work on it can start while the host has the elements:
///
/// ```compile_fail,E0502
/// # fn f(queue: &offload::Queue, mut x: offload::HostBuffer<i32>) -> offload::Result<i32> {
/// let elements = x.access()?;
/// queue.fill(&x, 1)?;
/// Ok(elements[0])
/// # }
/// ```
#[derive(Debug)]
pub struct HostBuffer<T>(Buffer<T>);

impl<T: Pod> HostBuffer<T> {
    /// Allocates `len` zeroed elements in pinned host memory. A GPU copies it without staging, and
    /// its kernels reach it over the bus.
    pub fn pinned(device: &Device, len: usize) -> Result<Self> {
        Buffer::zeroed_in(OL_ALLOC_TYPE_HOST, device, len).map(Self)
    }

    /// Allocates `len` zeroed elements in managed memory, which may move to where it is used.
    pub fn managed(device: &Device, len: usize) -> Result<Self> {
        Buffer::zeroed_in(OL_ALLOC_TYPE_MANAGED, device, len).map(Self)
    }

    /// Waits for the copies, fills and launches that were given this buffer or a slice of it, and
    /// lends its elements. Other work is not waited for, unless it is ahead of those in a queue.
    ///
    /// It fails while a [slice](Buffer::slice) lives, since that could start more work. It also
    /// reports, once, a failure of the work that it waits for.
    pub fn access(&mut self) -> Result<&mut [T]> {
        self.0.wait_until_unused()?;
        // SAFETY: the host can reach these initialised elements, and no work uses them. More could
        // only start through `self`, which stays borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.0.as_raw(), self.0.len()) })
    }
}

impl<T> Deref for HostBuffer<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}
