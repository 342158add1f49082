//! Typed device memory.

use crate::sys::*;
use crate::{Device, ErrorKind, Event, Pod, Program, Queue, Result, invalid, ol};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::{Arc, Mutex, PoisonError};

/// Elements of `T` in a device's memory, which a [`Queue`](crate::Queue) reads and writes.
///
/// The memory is freed when the buffer and its slices have been dropped and pending work has
/// finished.
#[derive(Debug)]
pub struct Buffer<T> {
    pub(crate) address: usize,
    len: usize,
    owner: Owner,
    element: PhantomData<T>,
}

#[derive(Clone, Debug)]
enum Owner {
    Allocation(Arc<Allocation>),
    Program(Program),
}

#[derive(Debug)]
struct Allocation {
    address: usize,
    latest: LatestCopy,
    /// Only for memory that the host can access: the latest launch in each queue that was given it.
    launches: Option<Mutex<Vec<Use>>>,
    device: Device,
}

/// The queue of some work on a buffer, and an event behind that work.
type Use = (ol::Queue, Arc<Event>);

/// The latest copy or fill of some memory. It runs after all earlier ones.
pub(crate) type LatestCopy = Mutex<Option<Use>>;

impl<T: Pod> Buffer<T> {
    /// Allocates `len` elements whose bytes are zero.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        Self::zeroed_in(OL_ALLOC_TYPE_DEVICE, device, len)
    }

    pub(crate) fn zeroed_in(kind: ol_alloc_type_t, device: &Device, len: usize) -> Result<Self> {
        let buffer = Self::allocate(kind, device, len)?;
        // SAFETY: the range is the new allocation's, and with no queue the fill ends in the call.
        unsafe { ol::Queue::NONE.fill(buffer.address, &[0], buffer.size()) }?;
        Ok(buffer)
    }

    /// Allocates a copy of `values`.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let buffer = Self::allocate(OL_ALLOC_TYPE_DEVICE, device, values.len())?;
        // SAFETY: both have this size, and with no queue the copy ends in the call.
        unsafe { ol::Queue::NONE.copy(buffer.address, values.as_ptr() as usize, buffer.size()) }?;
        Ok(buffer)
    }

    /// The caller must write all of it.
    fn allocate(kind: ol_alloc_type_t, device: &Device, len: usize) -> Result<Self> {
        let size = len.checked_mul(size_of::<T>()).ok_or_else(|| {
            let message = format!("Buffer: {len} elements of {} bytes overflow", size_of::<T>());
            ol::error(ErrorKind::OutOfResources, message)
        })?;
        // The C API has no empty allocation.
        let address = device.handle.allocate(kind, size.max(1), align_of::<T>())?;
        let launches = (kind != OL_ALLOC_TYPE_DEVICE).then(Mutex::default);
        let allocation =
            Allocation { address, latest: Mutex::default(), launches, device: device.clone() };
        Ok(Self { address, len, owner: Owner::Allocation(allocation.into()), element: PhantomData })
    }

    pub(crate) fn of_variable(program: &Program, address: usize, len: usize) -> Self {
        Self { address, len, owner: Owner::Program(program.clone()), element: PhantomData }
    }

    /// A buffer for part of the same memory, which it keeps alive.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&first) => first as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let len = self.len;
            return Err(invalid(format!("Buffer::slice: {start}..{end} is not in 0..{len}")));
        }
        let (address, len) =
            (self.address + start as usize * size_of::<T>(), (end - start) as usize);
        Ok(Self { address, len, owner: self.owner.clone(), element: PhantomData })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        match &self.owner {
            Owner::Allocation(allocation) => &allocation.device,
            Owner::Program(program) => program.device(),
        }
    }

    /// Its address on the device.
    pub fn as_raw(&self) -> *mut T {
        self.address as *mut T
    }

    pub(crate) fn size(&self) -> usize {
        self.len * size_of::<T>()
    }

    pub(crate) fn latest_copy(&self) -> &LatestCopy {
        match &self.owner {
            Owner::Allocation(allocation) => &allocation.latest,
            Owner::Program(program) => program.latest_copy(),
        }
    }
}

impl<T> Buffer<T> {
    /// Notes that the latest work in `queue` is a launch that was given this buffer.
    #[inline]
    pub(crate) fn note_launch(&self, queue: &Queue) -> Result<()> {
        let Owner::Allocation(allocation) = &self.owner else { return Ok(()) };
        let Some(launches) = &allocation.launches else { return Ok(()) };
        // The event is made under the lock, so that it is behind the one that it replaces.
        let mut launches = launches.lock().unwrap_or_else(PoisonError::into_inner);
        let event = queue.event_or_finish()?;
        launches.retain(|(other, event)| *other != queue.handle && event.is_complete() != Ok(true));
        launches.push((queue.handle, event));
        Ok(())
    }

    /// Succeeds only if no other buffer has this memory, and no work uses it any more.
    pub(crate) fn wait_until_unused(&mut self) -> Result<()> {
        let unshared = match &mut self.owner {
            Owner::Allocation(allocation) => Arc::get_mut(allocation),
            Owner::Program(_) => None,
        };
        let Some(Allocation { latest, launches: Some(launches), .. }) = unshared else {
            return Err(invalid("HostBuffer::access: a slice of the buffer lives; drop it first"));
        };
        let mut outcome = Ok(());
        // A wait that is refused, as in a host function, leaves its work pending.
        let mut is_pending = |(_, event): &Use| {
            let Err(error) = event.wait() else { return false };
            outcome = outcome.clone().and(Err(error));
            event.is_complete() != Ok(true)
        };
        launches.get_mut().unwrap_or_else(PoisonError::into_inner).retain(&mut is_pending);
        latest.get_mut().unwrap_or_else(PoisonError::into_inner).take_if(|it| !is_pending(it));
        outcome
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let _ = ol::free(self.address);
    }
}
