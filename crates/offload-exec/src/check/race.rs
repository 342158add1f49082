//! Compares an access with the earlier ones in the shadow, and adds it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_kernel_abi::{Operand, Site};

use super::announcement::{Announcement, LANES, Run};
use super::order::{Order, Releases};
use super::shadow::{Cell, Class, PAGE_BYTES, PageTable, Spares, Spread, by_page};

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

    /// The other classes that it races with.
    #[inline]
    fn rivals(self) -> &'static [Self] {
        use Class::*;
        match self {
            Read => &[Write, VolatileWrite, AtomicWrite],
            Write => &[Read, VolatileRead, VolatileWrite, AtomicRead, AtomicWrite],
            VolatileRead => &[Write, VolatileWrite],
            VolatileWrite => &[Read, Write, VolatileRead],
            AtomicRead => &[Write],
            AtomicWrite => &[Read, Write],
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

impl Recorder<'_> {
    /// Records a run that is within bounds.
    #[inline]
    pub fn record(&mut self, run: Run) {
        let may_differ = self.class.is_exclusive() && self.op.varies(Operand::Value);
        if run.count == 1 || !run.is_repeated && run.bytes.is_power_of_two() {
            self.record_consecutive(run);
        } else if run.is_repeated && !may_differ {
            // Whichever thread made an earlier access, one of these two is another.
            self.record_consecutive(run.only(run.first));
            self.record_consecutive(run.only(run.first + run.count - 1));
        } else {
            run.each_lane().for_each(|lane| self.record_consecutive(lane));
        }
    }

    fn record_consecutive(&mut self, run: Run) {
        let lane_shift = run.bytes.next_power_of_two().ilog2();
        let copied = self.copied_value(run);
        for (start, bytes) in by_page(run.address..run.address + run.total()) {
            let plane = self.shadow.page(start).plane(run.address | run.bytes, self.spares);
            let first = (start % PAGE_BYTES) >> plane.shift;
            let part = first..first + (bytes >> plane.shift);
            let address = |index: usize| start + (index << plane.shift);
            let lane = |index: usize| run.first + ((address(index) - run.address) >> lane_shift);

            for &class in self.class.rivals() {
                let Some(cells) = plane.cells(class) else { continue };
                for (index, old) in cells[part.clone()].iter().enumerate() {
                    let (old, new) = (Cell(old.load(Relaxed)), self.cell.after(lane(index)));
                    if !self.order.is_plainly_over(old, new) {
                        self.compare(old, class, new, address(index));
                    }
                }
            }
            let is_exclusive = self.class.is_exclusive();
            for (index, place) in plane.make_cells(self.class, self.spares)[part].iter().enumerate()
            {
                let (old, mut new) = (Cell(place.load(Relaxed)), self.cell.after(lane(index)));
                if is_exclusive {
                    new = new
                        .storing(copied.unwrap_or(self.op.get(Operand::Value, lane(index)) as u64));
                }
                match self.order.is_plainly_over(old, new) {
                    true => place.store(new.0, Relaxed),
                    false => self.merge(place, old, new, address(index)),
                }
            }
        }
    }

    /// A digest of what a long copy stores.
    #[inline]
    fn copied_value(&self, run: Run) -> Option<u64> {
        (self.op.site.action == Site::WRITE | Site::COPY).then(|| {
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
    #[inline]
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
        if !is_known && !(self.trusts_warps && distance == Spread::Warp) {
            self.races.push(race);
        }
    }
}
