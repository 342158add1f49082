//! Device memory for mappings and private copies, kept for reuse.
//!
//! Programs map the same sizes again and again, and a GPU's allocator takes far longer than the
//! rest of a construct. Threads use different shelves, so they do not contend.

use crate::ol;
use crate::report::{Result, error, setting};
use offload_sync::{Mutex, Padded, Rank};
use offload_sys::OL_ALLOC_TYPE_DEVICE;
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What liboffload aligns to, and the smallest piece.
const ALIGNMENT: usize = 256;
/// The most alignment that a device's copy takes over from its original.
const MAX_ALIGNMENT: usize = 4096;
const SHELVES: usize = 8;
const SHELF_BYTES: usize = 16 << 20;
const DEFAULT_THRESHOLD: usize = 4 << 20;

pub struct Pool {
    device: ol::Device,
    /// The largest piece that is kept.
    threshold: usize,
    shelves: [Padded<Mutex<Shelf>>; SHELVES],
}

#[derive(Default)]
struct Shelf {
    by_class: Vec<Vec<usize>>,
    bytes: usize,
}

/// An allocation that must go back to its pool.
#[derive(Clone, Copy)]
pub struct Piece {
    start: usize,
    capacity: usize,
}

/// Rounds a size up to one of four steps per power of two, and numbers that class.
fn class(size: usize) -> (usize, usize) {
    let shift = (size.max(ALIGNMENT) - 1).ilog2() - 2;
    let steps = size.max(ALIGNMENT).div_ceil(1 << shift);
    (steps << shift, shift as usize * 4 + steps)
}

impl Pool {
    pub fn new(device: ol::Device) -> Self {
        let threshold = setting("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD");
        Self {
            device,
            threshold: threshold.map_or(DEFAULT_THRESHOLD, |it| SHELF_BYTES.min(it as usize)),
            shelves: std::array::from_fn(|_| Padded(Mutex::new(Rank::Leaf, Shelf::default()))),
        }
    }

    fn shelf(&self) -> &Mutex<Shelf> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static OWN: Cell<usize> = const { Cell::new(SHELVES) });
        let own = OWN.with(|own| {
            if own.get() == SHELVES {
                own.set(NEXT.fetch_add(1, Relaxed) % SHELVES);
            }
            own.get()
        });
        &self.shelves[own]
    }

    /// Storage for the `size` bytes at `begin` of the object at `base`, and their address in it.
    /// The device's `base` comes out as well aligned as the host's, which compiled code relies on.
    pub fn take_like(&self, base: usize, begin: usize, size: usize) -> Result<(Piece, usize)> {
        let alignment = 1 << (base | MAX_ALIGNMENT).trailing_zeros();
        let misalignment = begin % alignment;
        let total = size.checked_add(misalignment + alignment.saturating_sub(ALIGNMENT));
        let piece = self.take(total.ok_or_else(|| error!("{size} bytes are too many"))?)?;
        Ok((piece, piece.start.next_multiple_of(alignment) + misalignment))
    }

    fn take(&self, size: usize) -> Result<Piece> {
        let mut capacity = size;
        if size <= self.threshold {
            let index;
            (capacity, index) = class(size);
            let mut shelf = self.shelf().lock();
            if let Some(start) = shelf.by_class.get_mut(index).and_then(Vec::pop) {
                shelf.bytes -= capacity;
                return Ok(Piece { start, capacity });
            }
        }
        self.allocate(capacity).map(|start| Piece { start, capacity })
    }

    /// An allocation of its own. What is kept here makes way for it if need be.
    pub fn allocate(&self, size: usize) -> Result<usize> {
        let attempt = || self.device.allocate(OL_ALLOC_TYPE_DEVICE, size, ALIGNMENT);
        attempt().or_else(|_| {
            self.trim();
            attempt()
        })
    }

    pub fn give_back(&self, Piece { start, capacity }: Piece) {
        if capacity <= self.threshold {
            let (mut shelf, (_, index)) = (self.shelf().lock(), class(capacity));
            if shelf.bytes + capacity <= SHELF_BYTES {
                if shelf.by_class.len() <= index {
                    shelf.by_class.resize_with(index + 1, Vec::new);
                }
                shelf.by_class[index].push(start);
                shelf.bytes += capacity;
                return;
            }
        }
        release(start);
    }

    /// Frees all that is kept.
    pub fn trim(&self) {
        for shelf in &self.shelves {
            let kept = std::mem::take(&mut *shelf.lock());
            kept.by_class.into_iter().flatten().for_each(release);
        }
    }
}

/// This fails only if the program has freed the memory itself, and then nothing is left to do.
fn release(start: usize) {
    let _ = ol::free(start);
}

#[test]
fn classes_are_distinct_and_waste_at_most_a_quarter() {
    let mut previous = class(1);
    for size in ALIGNMENT..100_000 {
        let (capacity, index) = class(size);
        assert!((size..=size + size / 4).contains(&capacity), "{size} became {capacity}");
        assert_eq!(class(capacity), (capacity, index));
        assert_eq!(index > previous.1, capacity > previous.0, "at {size}");
        previous = (capacity, index);
    }
}
