//! Turns running out of heap in a small allocation into an error, where Rust would abort the process.
//!
//! Memory, queued commands and handles are allocated fallibly. The many small allocations of a
//! call are not, so when `malloc` fails they come from a fixed reserve, and the call in progress ends
//! normally. From then on, calls that would create something [refuse](require_room) until `malloc`
//! works again; calls that wait or release go ahead.

use offload_hal::{Result, error};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

const SLOTS: usize = 64;

/// Slot sizes. Anything larger fails, which aborts unless it is fallible. Reading an image and
/// listing many objects are such cases.
const SMALL: usize = 256;
const MEDIUM: usize = 4 << 10;
const LARGE: usize = 64 << 10;

#[cfg_attr(feature = "allocator", global_allocator)]
#[cfg_attr(not(feature = "allocator"), allow(dead_code))]
static HEAP: HeapWithReserve = HeapWithReserve;

static SMALL_SLOTS: [Slots<SMALL>; 16] = [const { Slots::new() }; 16];
static MEDIUM_SLOTS: Slots<MEDIUM> = Slots::new();
static LARGE_SLOTS: Slots<LARGE> = Slots::new();
static DRAWN_ON: AtomicBool = AtomicBool::new(false);

/// Zeroed and untouched until needed, so it takes no physical memory.
#[repr(C, align(256))]
struct Slots<const SIZE: usize> {
    bytes: UnsafeCell<[[u8; SIZE]; SLOTS]>,
    taken: AtomicU64,
}

// SAFETY: a bit of `taken` gives its slot to one holder at a time.
unsafe impl<const SIZE: usize> Sync for Slots<SIZE> {}

impl<const SIZE: usize> Slots<SIZE> {
    const fn new() -> Self {
        Self { bytes: UnsafeCell::new([[0; SIZE]; SLOTS]), taken: AtomicU64::new(0) }
    }

    fn take(&self, layout: Layout) -> Option<*mut u8> {
        let fits = layout.size() <= SIZE && layout.align() <= align_of::<Self>();
        let claim = |taken: u64| (fits && taken != u64::MAX).then(|| taken | (taken + 1));
        let before = self.taken.fetch_update(Ordering::Acquire, Ordering::Relaxed, claim).ok()?;
        Some(self.bytes.get().cast::<u8>().wrapping_add(before.trailing_ones() as usize * SIZE))
    }

    fn give_back(&self, pointer: *mut u8) -> bool {
        let slot = (pointer as usize).wrapping_sub(self.bytes.get() as usize) / SIZE;
        slot < SLOTS && self.taken.fetch_and(!(1 << slot), Ordering::Release) != 0
    }
}

#[inline]
fn in_reserve(pointer: *mut u8) -> bool {
    fn within<T>(area: &T, pointer: *mut u8) -> bool {
        (pointer as usize).wrapping_sub(area as *const T as usize) < size_of::<T>()
    }
    within(&SMALL_SLOTS, pointer) || within(&MEDIUM_SLOTS, pointer) || within(&LARGE_SLOTS, pointer)
}

#[cold]
fn draw(layout: Layout) -> *mut u8 {
    DRAWN_ON.store(true, Ordering::Relaxed);
    (SMALL_SLOTS.iter().find_map(|slots| slots.take(layout)))
        .or_else(|| MEDIUM_SLOTS.take(layout))
        .or_else(|| LARGE_SLOTS.take(layout))
        .unwrap_or(std::ptr::null_mut())
}

struct HeapWithReserve;

// SAFETY: each block is the system's or one whole slot, and `in_reserve` tells which.
unsafe impl GlobalAlloc for HeapWithReserve {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's guarantees are the ones that `System` needs.
        let block = unsafe { System.alloc(layout) };
        if block.is_null() { draw(layout) } else { block }
    }

    /// The system backs a large block's pages only as they are touched.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`, and a block of the reserve has that size.
        unsafe {
            let block = System.alloc_zeroed(layout);
            if !block.is_null() {
                return block;
            }
            let block = draw(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !in_reserve(block) {
            // SAFETY: the block is the system's.
            return unsafe { System.dealloc(block, layout) };
        }
        let _ = SMALL_SLOTS.iter().any(|slots| slots.give_back(block))
            || MEDIUM_SLOTS.give_back(block)
            || LARGE_SLOTS.give_back(block);
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `block` is live with `layout`, and `size` is valid for its alignment. A failed
        // `realloc` leaves the block as it was.
        unsafe {
            if !in_reserve(block) {
                let grown = System.realloc(block, layout, size);
                if !grown.is_null() {
                    return grown;
                }
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

/// Whether `malloc` has failed and has not been seen to work since.
pub fn is_drawn_on() -> bool {
    DRAWN_ON.load(Ordering::Relaxed)
}

/// Refuses while the heap is exhausted.
#[inline]
pub fn require_room() -> Result {
    if is_drawn_on() { probe() } else { Ok(()) }
}

#[cold]
fn probe() -> Result {
    let layout = Layout::new::<[u8; LARGE]>();
    // SAFETY: the layout has a size. `black_box` keeps the compiler from assuming success.
    let block = std::hint::black_box(unsafe { System.alloc(layout) });
    if block.is_null() {
        return Err(error!(OutOfResources, "the process has run out of memory"));
    }
    // SAFETY: it was allocated just above.
    unsafe { System.dealloc(block, layout) };
    DRAWN_ON.store(false, Ordering::Relaxed);
    Ok(())
}
