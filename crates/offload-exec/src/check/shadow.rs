//! Remembers earlier accesses: for each piece of memory, one [`Cell`] for each [`Class`] of access.
//!
//! Everything is made when it is first needed, so an array that is only read has cells only for reads,
//! each for as large a piece as its accesses allow. Threads share global memory's cells without locks.
//! Two that update a cell at the same instant may miss each other, but never invent an access.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::lock;
use crate::warp::members;

/// How far apart the threads of several accesses are, that one cell stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// There was only the one that the cell describes.
    Thread,
    Warp,
    Group,
    Grid,
}

/// An access, or zero for none. From the top: its time, thread, [`Spread`], a digest of what it stored,
/// and the number of its site. A *time* is the group's number above the group's clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell(pub u64);

impl Cell {
    pub const SITES: usize = 1 << Self::DIGEST;
    /// The bits of the time, the thread's warp and the spread.
    pub const TIME_AND_WARP: u64 = u64::MAX << (Self::THREAD + 5) | 3 << Self::SPREAD;
    const DIGEST: u32 = 12;
    const SPREAD: u32 = 20;
    const THREAD: u32 = 22;
    const TIME: u32 = 32;

    #[inline]
    pub fn new(time: u32, thread: usize, site: u16) -> Self {
        Self(u64::from(time) << Self::TIME | (thread as u64) << Self::THREAD | u64::from(site))
    }

    /// The bits that say who made the access, given those of a time that are its group's.
    pub fn owner_bits(group_bits: u32) -> u64 {
        u64::from(group_bits) << Self::TIME | u64::from(u32::MAX << Self::SPREAD)
    }

    #[inline]
    pub fn time(self) -> u32 {
        (self.0 >> Self::TIME) as u32
    }

    #[inline]
    pub fn thread(self) -> usize {
        (self.0 as u32 >> Self::THREAD) as usize
    }

    pub fn site(self) -> usize {
        self.0 as usize % Self::SITES
    }

    #[inline]
    pub fn spread(self) -> Spread {
        [Spread::Thread, Spread::Warp, Spread::Group, Spread::Grid]
            [(self.0 >> Self::SPREAD) as usize % 4]
    }

    #[inline]
    pub fn with_spread(self, spread: Spread) -> Self {
        Self(self.0 & !(3 << Self::SPREAD) | (spread as u64) << Self::SPREAD)
    }

    /// The same by a later thread.
    #[inline]
    pub fn after(self, threads: usize) -> Self {
        Self(self.0 + ((threads as u64) << Self::THREAD))
    }

    #[inline]
    pub fn digest(self) -> u8 {
        (self.0 >> Self::DIGEST) as u8
    }

    /// Expects no digest yet. Multiplying by the golden ratio keeps near values apart.
    #[inline]
    pub fn storing(self, value: u64) -> Self {
        Self(
            self.0
                | value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - u8::BITS)
                    << Self::DIGEST,
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Read,
    Write,
    /// In global memory, volatile accesses count as atomic.
    VolatileRead,
    VolatileWrite,
    AtomicRead,
    AtomicWrite,
}

const CLASSES: [Class; 6] = [
    Class::Read,
    Class::Write,
    Class::VolatileRead,
    Class::VolatileWrite,
    Class::AtomicRead,
    Class::AtomicWrite,
];

const PAGE_SHIFT: u32 = 12;
pub const PAGE_BYTES: usize = 1 << PAGE_SHIFT;
/// A cell covers 1, 2, 4, 8 or 16 bytes.
const SIZES: usize = 5;

type Cells = Box<[AtomicU64]>;

/// Cells of finished launches, by size. Taking them from the system again would cost a page fault each.
#[derive(Default)]
pub struct Spares([Mutex<Vec<Cells>>; SIZES]);

/// A page's cells of one size.
#[derive(Default)]
pub struct Plane {
    /// A cell covers two to the power of this.
    pub shift: u32,
    /// A bit for each class that has cells.
    present: AtomicU8,
    cells: [OnceLock<Cells>; CLASSES.len()],
}

impl Plane {
    /// Those that it has of some classes, which are given as a bit for each.
    #[inline]
    pub fn cells(&self, classes: u8) -> impl Iterator<Item = (Class, &[AtomicU64])> {
        let present = members((self.present.load(Relaxed) & classes).into());
        present.filter_map(|index| Some((*CLASSES.get(index)?, &**self.cells[index].get()?)))
    }

    #[inline]
    pub fn make_cells(&self, class: Class, spares: &Spares) -> &[AtomicU64] {
        self.cells[class as usize].get_or_init(|| {
            self.present.fetch_or(1 << class as u8, Relaxed);
            self.empty_cells(spares)
        })
    }

    fn empty_cells(&self, spares: &Spares) -> Cells {
        let Some(mut cells) = lock(&spares.0[self.shift as usize]).pop() else {
            return (0..PAGE_BYTES >> self.shift).map(|_| AtomicU64::new(0)).collect();
        };
        cells.fill_with(AtomicU64::default);
        cells
    }

    fn split(&self, shift: u32, spares: &Spares) -> Self {
        let finer = Self { shift, ..Self::default() };
        for (class, old) in self.cells(u8::MAX) {
            for (index, cell) in finer.make_cells(class, spares).iter().enumerate() {
                cell.store(old[index >> (self.shift - shift)].load(Relaxed), Relaxed);
            }
        }
        finer
    }
}

#[derive(Default)]
pub struct Page {
    /// A bit for each plane that there is. Only the finest is kept up.
    present: AtomicU8,
    planes: [OnceLock<Box<Plane>>; SIZES],
}

impl Page {
    /// A plane in which no cell straddles a multiple of `alignment`'s lowest bit.
    #[inline]
    pub fn plane(&self, alignment: usize, spares: &Spares) -> &Plane {
        let finest = self.present.load(Relaxed).trailing_zeros() as usize;
        let wanted = (alignment.trailing_zeros() as usize).min(SIZES - 1);
        match self.planes.get(finest).and_then(OnceLock::get) {
            Some(plane) if finest <= wanted => plane,
            coarser => self.add_plane(wanted, coarser.map(|it| &**it), spares),
        }
    }

    #[cold]
    fn add_plane(&self, shift: usize, coarser: Option<&Plane>, spares: &Spares) -> &Plane {
        let empty = || Plane { shift: shift as u32, ..Plane::default() };
        let new = || Box::new(coarser.map_or_else(empty, |it| it.split(shift as u32, spares)));
        let plane = self.planes[shift].get_or_init(new);
        self.present.fetch_or(1 << shift, Relaxed);
        plane
    }

    /// Forgets the accesses to these bytes of it.
    pub fn clear(&self, bytes: std::ops::Range<usize>) {
        for plane in self.planes.iter().filter_map(OnceLock::get) {
            let part = bytes.start >> plane.shift..bytes.end.div_ceil(1 << plane.shift);
            for cells in plane.cells.iter().filter_map(OnceLock::get) {
                cells[part.clone()].iter().for_each(|cell| cell.store(0, Relaxed));
            }
        }
    }

    pub fn recycle(self, spares: &Spares) {
        for plane in self.planes.into_iter().filter_map(OnceLock::into_inner) {
            let cells = plane.cells.into_iter().filter_map(OnceLock::into_inner);
            lock(&spares.0[plane.shift as usize]).extend(cells);
        }
    }
}

const LEVEL_BITS: u32 = 9;

/// A level of a table that is indexed as the processor's page tables are.
struct Level<T>([OnceLock<Box<T>>; 1 << LEVEL_BITS]);

impl<T> Default for Level<T> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; 1 << LEVEL_BITS])
    }
}

impl<T: Default> Level<T> {
    #[inline]
    fn entry(&self, address: usize, depth: u32) -> &T {
        self.0[(address >> (PAGE_SHIFT + depth * LEVEL_BITS)) % self.0.len()]
            .get_or_init(Box::default)
    }

    fn take(&mut self) -> impl Iterator<Item = Box<T>> {
        self.0.iter_mut().filter_map(OnceLock::take)
    }
}

/// The pages of a 48-bit address space.
#[derive(Default)]
pub struct PageTable(Box<Level<Level<Level<Level<Page>>>>>);

impl PageTable {
    #[inline]
    pub fn page(&self, address: usize) -> &Page {
        self.0.entry(address, 3).entry(address, 2).entry(address, 1).entry(address, 0)
    }

    pub fn recycle(&mut self, spares: &Spares) {
        for mut upper in self.0.take() {
            for mut middle in upper.take() {
                for mut lower in middle.take() {
                    lower.take().for_each(|page| page.recycle(spares));
                }
            }
        }
    }
}

/// Cuts a range at the boundaries of pages.
#[inline]
pub fn by_page(
    std::ops::Range { mut start, end }: std::ops::Range<usize>,
) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        let piece =
            (start < end).then(|| (start, (PAGE_BYTES - start % PAGE_BYTES).min(end - start)))?;
        start += piece.1;
        Some(piece)
    })
}
