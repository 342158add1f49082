//! Compares an access with the earlier ones in the shadow, and adds it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_kernel_abi::{Operand, Site};

use super::announcement::{Announcement, LANES, Run};
use super::order::{Horizon, Order, Releases};
use super::shadow::{Cell, Class, PAGE_BYTES, PageTable, Spares, Spread, by_page};

/// The action of a write that has no digest, but the address of its source.
const LONG_COPY: u32 = Site::WRITE | Site::COPY;

impl Class {
    #[inline]
    pub fn of(action: u32, is_shared: bool) -> Self {
        let is_volatile = action & Site::VOLATILE != 0;
        let [read, write] = match action & Site::ATOMIC != 0 || is_volatile && !is_shared {
            true => [Self::AtomicRead, Self::AtomicWrite],
            false if is_volatile => [Self::VolatileRead, Self::VolatileWrite],
            false => [Self::Read, Self::Write],
        };
        if action & Site::WRITE != 0 { write } else { read }
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }

    /// Whether two accesses of this class race, unless they store the same.
    #[inline]
    fn is_exclusive(self) -> bool {
        matches!(self, Self::Write | Self::VolatileWrite)
    }

    /// The other classes that it races with, as a bit for each.
    #[inline]
    fn rivals(self) -> u8 {
        use Class::*;
        let bit = |class: Class| 1 << class as u8;
        match self {
            Read => bit(Write) | bit(VolatileWrite) | bit(AtomicWrite),
            Write => !bit(Write),
            VolatileRead => bit(Write) | bit(VolatileWrite),
            VolatileWrite => bit(Read) | bit(Write) | bit(VolatileRead),
            AtomicRead => bit(Write),
            AtomicWrite => bit(Read) | bit(Write),
        }
    }
}

/// Two accesses that nothing orders.
pub struct Race {
    pub address: usize,
    pub thread: usize,
    pub earlier: Cell,
    pub earlier_class: Class,
}

/// One announced access, on its way into a shadow.
pub struct Recorder<'a> {
    pub op: &'a Announcement<'a>,
    pub class: Class,
    /// That of the warp's first lane.
    pub cell: Cell,
    pub order: &'a Order,
    pub releases: &'a Releases,
    pub shadow: &'a PageTable,
    pub spares: &'a Spares,
    /// Whether races within a warp go unreported.
    pub trusts_warps: bool,
    pub races: &'a mut Vec<Race>,
}

/// The cells of a run within one page, and the lanes that they belong to.
#[derive(Clone, Copy)]
struct Span {
    address: usize,
    /// Two to the power of these are the bytes of a cell, and the cells of a lane.
    cell_shift: u32,
    lane_shift: u32,
    /// The run's first lane, and how many of its cells come before this page.
    first: usize,
    skipped: usize,
}

impl Span {
    #[inline]
    fn lane(self, index: usize) -> usize {
        self.first + ((self.skipped + index) >> self.lane_shift)
    }

    fn address(self, index: usize) -> usize {
        self.address + (index << self.cell_shift)
    }
}

/// The first of some cells, if all are of one time and one warp. So they are when one run made them.
#[inline]
fn common(cells: &[AtomicU64]) -> Option<Cell> {
    let first = cells.first()?.load(Relaxed);
    let differences = cells.iter().fold(0, |all, cell| all | cell.load(Relaxed) ^ first);
    (differences & Cell::TIME_AND_WARP == 0).then_some(Cell(first))
}

impl Recorder<'_> {
    /// Records a run that is within bounds.
    #[inline]
    pub fn record(&mut self, run: Run) {
        let may_differ = self.class.is_exclusive() && self.op.varies(Operand::Value);
        if run.count == 1 {
            return self.record_lane(run);
        } else if !run.is_repeated && run.bytes.is_power_of_two() {
            return self.record_consecutive(run);
        }
        // Whichever thread made an earlier access of the same place, the first or the last is another.
        let step = if run.is_repeated && !may_differ { run.count - 1 } else { 1 };
        run.each_lane().step_by(step).for_each(|lane| self.record_lane(lane));
    }

    /// Scattered lanes mostly have one cell each, which is not worth setting up loops for.
    #[inline]
    fn record_lane(&mut self, run: Run) {
        let plane = self.shadow.page(run.address).plane(run.address | run.bytes, self.spares);
        if run.bytes != 1 << plane.shift || self.op.site.action == LONG_COPY {
            return self.record_consecutive(run);
        }
        let (index, horizon) = ((run.address % PAGE_BYTES) >> plane.shift, self.order.horizon());
        let mut new = self.cell.after(run.first);
        for (class, cells) in plane.cells(self.class.rivals()) {
            let old = Cell(cells[index].load(Relaxed));
            if !horizon.is_plainly_over(old, new) {
                self.compare(old, class, new, run.address);
            }
        }
        if self.class.is_exclusive() {
            new = new.storing(self.op.get(Operand::Value, run.first) as u64);
        }
        self.add(&plane.make_cells(self.class, self.spares)[index], new, horizon, run.address);
    }

    #[inline]
    fn add(&mut self, place: &AtomicU64, new: Cell, horizon: Horizon, address: usize) {
        match Cell(place.load(Relaxed)) {
            old if horizon.is_plainly_over(old, new) => place.store(new.0, Relaxed),
            old => self.merge(place, old, new, address),
        }
    }

    #[inline(never)]
    fn record_consecutive(&mut self, run: Run) {
        for (address, bytes) in by_page(run.address..run.address + run.total()) {
            let plane = self.shadow.page(address).plane(run.address | run.bytes, self.spares);
            let (cell_shift, start) = (plane.shift, (address % PAGE_BYTES) >> plane.shift);
            let part = start..start + (bytes >> cell_shift);
            let span = Span {
                address,
                cell_shift,
                lane_shift: usize::BITS - ((run.bytes >> cell_shift) - 1).leading_zeros(),
                first: run.first,
                skipped: (address - run.address) >> cell_shift,
            };
            for (class, cells) in plane.cells(self.class.rivals()) {
                self.compare_all(&cells[part.clone()], class, span);
            }
            let own = &plane.make_cells(self.class, self.spares)[part];
            if self.class.is_exclusive() {
                let (op, copied) = (self.op, self.copied_value(run));
                let value = |lane| copied.unwrap_or_else(|| op.get(Operand::Value, lane) as u64);
                self.add_all(own, span, |cell, lane| cell.storing(value(lane)));
            } else {
                self.add_all(own, span, |cell, _| cell);
            }
        }
    }

    #[inline]
    fn compare_all(&mut self, cells: &[AtomicU64], class: Class, span: Span) {
        let (horizon, cell) = (self.order.horizon(), self.cell);
        if common(cells).is_some_and(|old| horizon.is_over_for_all(old)) {
            return;
        }
        for (index, old) in cells.iter().enumerate() {
            let (old, new) = (Cell(old.load(Relaxed)), cell.after(span.lane(index)));
            if !horizon.is_plainly_over(old, new) {
                self.compare(old, class, new, span.address(index));
            }
        }
    }

    /// `finish` adds to the cell of a lane what that stores.
    #[inline]
    fn add_all(&mut self, cells: &[AtomicU64], span: Span, finish: impl Fn(Cell, usize) -> Cell) {
        let (horizon, cell) = (self.order.horizon(), self.cell);
        let new = |index| finish(cell.after(span.lane(index)), span.lane(index));
        let places = cells.iter().enumerate();
        let common = common(cells);
        if common.is_some_and(|old| horizon.is_over_for_all(old)) {
            return places.for_each(|(index, place)| place.store(new(index).0, Relaxed));
        }
        // One more reader of what other warps read is the same for each lane.
        if let Some(old) = common.filter(|_| !self.class.is_exclusive())
            && let Some(spread) = self.order.distance(old, new(0).thread(), self.releases)
            && spread > Spread::Warp
        {
            if spread != old.spread() {
                cells
                    .iter()
                    .for_each(|it| it.store(Cell(it.load(Relaxed)).with_spread(spread).0, Relaxed));
            }
            return;
        }
        places.for_each(|(index, place)| self.add(place, new(index), horizon, span.address(index)));
    }

    /// A digest of what a long copy stores.
    #[inline]
    fn copied_value(&self, run: Run) -> Option<u64> {
        (self.op.site.action == LONG_COPY).then(|| {
            let source = self.op.get(Operand::Value, run.first) as *const u8;
            // SAFETY: the source was announced just before, and a launch ends if that cannot be read.
            let bytes = (0..run.bytes).map(|offset| unsafe { source.add(offset).read_volatile() });
            bytes.fold(0, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
        })
    }

    /// Judges an earlier access of a rival class.
    fn compare(&mut self, old: Cell, class: Class, new: Cell, address: usize) {
        let (order, thread) = (self.order, new.thread());
        let Some(distance) = order.distance(old, thread, self.releases) else { return };
        // Threads that all store one value may read it back. This one was probably among them.
        let reads_own_value = class.is_exclusive()
            && !self.op.has(Site::WRITE)
            && match old.spread() {
                Spread::Thread => false,
                Spread::Grid => true,
                _ => order.is_of_this_group(old) && old.thread() / LANES == self.op.warp,
            };
        // The thread that a counter shows to be the last may reset it.
        let follows_own_atomic =
            class.is_atomic() && self.op.has(Site::WRITE) && order.has_acquired(thread);
        if !reads_own_value && !follows_own_atomic {
            self.found(Race { address, thread, earlier: old, earlier_class: class }, distance);
        }
    }

    /// Adds an access to a cell of its own class, which may hold one that is not over.
    fn merge(&mut self, place: &AtomicU64, old: Cell, new: Cell, address: usize) {
        let thread = new.thread();
        let merged = match self.order.distance(old, thread, self.releases) {
            None => new,
            Some(distance) if old.digest() != new.digest() => {
                self.found(
                    Race { address, thread, earlier: old, earlier_class: self.class },
                    distance,
                );
                new
            }
            Some(distance) if self.class.is_exclusive() && distance < Spread::Grid => {
                new.with_spread(distance)
            }
            Some(distance) => old.with_spread(distance),
        };
        // Memory that all groups read then stays in every core's cache.
        if merged != old {
            place.store(merged.0, Relaxed);
        }
    }

    #[cold]
    fn found(&mut self, race: Race, distance: Spread) {
        let is_known = self.races.iter().any(|it| it.earlier.site() == race.earlier.site());
        let is_trusted = self.trusts_warps && distance == Spread::Warp;
        if !is_known && !is_trusted {
            self.races.push(race);
        }
    }
}
