//! Device memory that lasts for one launch.

use crate::abi::MapType;
use crate::device::Device;
use crate::map::Item;
use crate::pool::Piece;
use crate::report::{Name, Result};
use smallvec::SmallVec;
use std::ops::Range;

const WORD: usize = size_of::<usize>();

/// What a kernel gets when it has no use for a launch environment.
const NO_ENVIRONMENT: usize = usize::MAX;

pub struct Privates<'a> {
    device: &'a Device,
    copies: SmallVec<[Private; 4]>,
}

struct Private {
    host: Range<usize>,
    address: usize,
    piece: Piece,
}

impl<'a> Privates<'a> {
    #[inline]
    pub fn new(device: &'a Device) -> Self {
        Self { device, copies: SmallVec::new() }
    }

    fn allocate(&mut self, base: usize, begin: usize, size: usize) -> Result<usize> {
        self.device.allocating(begin, size, || {
            let (piece, address) = self.device.pool.take_like(base, begin, size.max(1))?;
            self.copies.push(Private { host: begin..begin + size, address, piece });
            Ok(address)
        })
    }

    fn store<const N: usize>(&self, address: usize, words: [usize; N], name: Name) -> Result {
        // SAFETY: the source is the array.
        unsafe { self.device.send(address, words.as_ptr() as usize, N * WORD, name) }
    }

    /// The kernel's first argument: two counters at zero, and the buffer for reductions.
    #[inline]
    pub fn launch_environment(&mut self, reduction_bytes: usize) -> Result<usize> {
        if reduction_bytes == 0 {
            return Ok(NO_ENVIRONMENT);
        }
        let (buffer, record) =
            (self.allocate(0, 0, reduction_bytes)?, self.allocate(0, 0, 2 * WORD)?);
        self.store(record, [0, buffer], Name::UNKNOWN).map(|()| record)
    }

    /// Makes the copy of a private item, and gives the device's address for its base.
    ///
    /// # Safety
    ///
    /// The item must be valid on the host.
    pub unsafe fn add(&mut self, item: &Item) -> Result<usize> {
        // With `ATTACH`, what is private is the pointer or descriptor at the base.
        let is_pointer = item.kind.has(MapType::ATTACH);
        let begin = if is_pointer { item.base } else { item.begin };
        let mut make = || {
            let address = self.allocate(item.base, begin, item.size)?;
            if item.size > 0 && (is_pointer || item.kind.has(MapType::TO)) {
                // SAFETY: the caller vouches for the item.
                unsafe { self.device.send(address, begin, item.size, item.name) }?;
            }
            if is_pointer && item.size >= WORD {
                // SAFETY: as above.
                let value = unsafe { (begin as *const usize).read_unaligned() };
                self.store(
                    address,
                    [self.device.translate_pointer(value, item.begin, 0)],
                    item.name,
                )?;
            }
            Ok(address.wrapping_sub(begin.wrapping_sub(item.base)))
        };
        make().map_err(|cause| item.failure("cannot be made private", cause))
    }

    /// Points a field of a lambda's private copy at the device's copy of `target`.
    pub fn capture(&self, field: usize, target: &Item) -> Result {
        let closure = self.copies.iter().rfind(|copy| copy.host.contains(&field));
        closure.map_or(Ok(()), |closure| {
            let value = self.device.translate_pointer(target.base, target.begin, target.size);
            self.store(closure.address + (field - closure.host.start), [value], target.name)
        })
    }
}

impl Drop for Privates<'_> {
    #[inline]
    fn drop(&mut self) {
        for copy in self.copies.iter().rev() {
            self.device.deleting(copy.address, || self.device.pool.give_back(copy.piece));
        }
    }
}
