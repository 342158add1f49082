//! The reference executor: one fiber for each thread of a group, run in a fixed order.
//!
//! `olcc` makes a stop of each lane operation, each volatile access, and the end of each loop that
//! holds any. So [`warp`] lets lanes meet here just where they do in vector code.

use std::ptr::{self, NonNull};

use offload_kernel_abi::{PerLane, Stop, Thread, WARP_SIZE, Warp};

use crate::Fault;
use crate::check::{self, Checker, Mappings};
use crate::fiber::{Cause, Failure, Fiber, Wait};
use crate::kernel::{Code, position};
use crate::slot::Turn;
use crate::warp::{self, Release, Round, members, those};

const LANES: usize = WARP_SIZE as usize;

/// The lanes of a warp in a checked image that have announced a meeting, and wait for its mask.
/// To [`warp`] they are at a barrier.
#[derive(Clone, Default)]
struct Announced {
    lanes: u32,
    masks: PerLane,
}

/// One running group.
#[derive(Default)]
pub(crate) struct Group {
    id: [u32; 3],
    /// Neither is reallocated during a run, since fibers point into both.
    fibers: Vec<Fiber>,
    warps: Vec<Warp>,
    announced: Vec<Announced>,
    /// For the halves of a wide warp; see [`crate::Kernel::with_wide_warps`].
    #[cfg(feature = "testing")]
    exchanges: [offload_kernel_abi::Exchange; 2],
    /// Reused last in, first out, so threads that never wait all run on one warm stack.
    free_stacks: Vec<*mut u8>,
    /// Set during a run of a checked image. The fibers use it too, while the group waits for them.
    checker: Option<NonNull<Checker>>,
}

impl Group {
    /// Makes room for `threads` threads. No group is running.
    pub fn reserve(&mut self, threads: usize) -> Result<(), Fault> {
        self.clear();
        (self.fibers.try_reserve(threads))
            .and(self.warps.try_reserve(threads.div_ceil(LANES)))
            .and(self.announced.try_reserve(threads.div_ceil(LANES)))
            .and(self.free_stacks.try_reserve(threads))
            .map_err(|_| Fault::OutOfResources(format!("cannot allocate {threads} fibers")))
    }

    /// Abandons whatever threads are left.
    #[inline]
    pub fn clear(&mut self) {
        self.checker = None;
        self.fibers.clear();
        self.warps.clear();
        self.announced.clear();
        self.free_stacks.clear();
    }

    /// Sets up the group that `group` describes.
    ///
    /// # Safety
    ///
    /// [`Self::reserve`] has succeeded for its size. `stacks` points to one of the code's stacks for
    /// each thread. Those and the checker stay in place until the group is cleared.
    pub unsafe fn start(
        &mut self,
        code: &Code,
        group: &Thread,
        stacks: *mut u8,
        checker: Option<&mut Checker>,
    ) {
        self.clear();
        let threads = group.group.iter().product::<u32>() as usize;
        self.id = group.group_id;
        self.checker = checker.map(|checker| {
            checker.begin_group();
            NonNull::from(checker)
        });
        self.warps.extend((0..threads).step_by(LANES).map(|first| {
            let mut warp = Warp::default();
            warp.notes.ready = u32::MAX >> LANES.saturating_sub(threads - first);
            warp
        }));
        self.announced.resize(self.warps.len(), Announced::default());
        let checker = self.checker.map_or(ptr::null_mut(), NonNull::as_ptr);
        self.fibers.extend((0..threads).map(|index| {
            let thread_id = position(index as u64, group.group);
            let mut fiber =
                Fiber::new(Thread { thread_id, lane: (index % LANES) as u32, ..*group });
            (fiber.inside.index, fiber.inside.checker) = (index, checker);
            fiber
        }));
        self.free_stacks.extend((0..threads).map(|i| stacks.wrapping_add(i * code.stack.total())));
    }

    /// Runs rounds until all threads have returned, or some have yielded.
    ///
    /// # Safety
    ///
    /// The group was started for `code`, which may run with its launch, and has not failed.
    pub unsafe fn resume(&mut self, code: &Code, mappings: &mut Mappings) -> Result<Turn, Failure> {
        let group_id = self.id;
        let found = |check::Abort| Failure { cause: Cause::Finding, group_id, thread_id: [0; 3] };
        loop {
            for warp in 0..self.warps.len() {
                #[cfg(feature = "testing")]
                if code.has_wide_warps {
                    // SAFETY: the caller's promises are passed on.
                    unsafe { self.run_wide_warp(warp & !1, code, mappings)? };
                    continue;
                }
                while let Some(lanes) = self.next_lanes(warp, code).map_err(found)? {
                    // SAFETY: the same.
                    unsafe { self.run_lanes(warp, lanes, code, mappings)? };
                }
            }
            let round =
                warp::end_round(|visit| self.warps.iter_mut().for_each(visit), &code.open_sites);
            if let Round::Yielded(yielded) = round {
                return Ok(Turn::Yielded(yielded));
            }
            if let Some(checker) = self.checker() {
                let stopped = self.warps.iter().map(|warp| members(warp.stopped)).enumerate();
                let threads =
                    stopped.flat_map(|(warp, lanes)| lanes.map(move |l| warp * LANES + l));
                checker.barrier(threads).map_err(found)?;
            }
            if round == Round::Last {
                return Ok(Turn::Finished);
            }
        }
    }

    /// For use while no fiber is running.
    fn checker<'a>(&self) -> Option<&'a mut Checker> {
        // SAFETY: the checker outlives the run, and each caller lets go of it before a fiber runs.
        self.checker.map(|mut checker| unsafe { checker.as_mut() })
    }

    /// Gives the warps from `first` on their turn as the two halves of one.
    #[cfg(feature = "testing")]
    unsafe fn run_wide_warp(
        &mut self,
        first: usize,
        code: &Code,
        mappings: &mut Mappings,
    ) -> Result<(), Failure> {
        let halves = first..self.warps.len().min(first + 2);
        loop {
            let earliest = self.warps[halves.clone()].iter().filter_map(warp::earliest_stop).min();
            let mut lanes = [0; 2];
            self.exchanges = Default::default();
            for (half, warp) in self.warps[halves.clone()].iter_mut().enumerate() {
                if warp::earliest_stop(warp) == earliest
                    && let Some(release) = warp::next_lanes(warp, &code.open_sites)
                {
                    (lanes[half], self.exchanges[half]) = (release.lanes, warp.exchange);
                }
            }
            if lanes == [0; 2] {
                return Ok(());
            }
            for (index, lanes) in halves.clone().zip(lanes) {
                // SAFETY: the promises made to `resume` are passed on.
                unsafe { self.run_lanes(index, lanes, code, mappings)? };
            }
        }
    }

    unsafe fn run_lanes(
        &mut self,
        index: usize,
        lanes: u32,
        code: &Code,
        mappings: &mut Mappings,
    ) -> Result<(), Failure> {
        // SAFETY: the promises made to `resume` are passed on.
        members(lanes).try_for_each(|lane| unsafe { self.run_thread(index, lane, code, mappings) })
    }

    /// Runs a lane that has been let go to its next stop.
    unsafe fn run_thread(
        &mut self,
        index: usize,
        lane: usize,
        code: &Code,
        mappings: &mut Mappings,
    ) -> Result<(), Failure> {
        let (fiber, warp) = (&mut self.fibers[index * LANES + lane], &mut self.warps[index]);
        if !fiber.has_started() {
            let (entry, size) = (code.reference, code.stack);
            let stack = self.free_stacks.pop().expect("there is a stack for each thread");
            // SAFETY: the stack is free, and the caller of `resume` vouches for it and for `entry`.
            unsafe { fiber.start(stack, size, size.total(), move |_| entry()) };
        }
        fiber.inside.exchange = &raw const warp.exchange;
        #[cfg(feature = "testing")]
        if code.has_wide_warps {
            fiber.inside.exchange = self.exchanges.as_ptr();
        }
        // SAFETY: the lane has been let go, and `fibers` does not grow during a run.
        match unsafe { fiber.resume(mappings) } {
            Wait::Stop { stop, value, mask } => {
                (warp.stops[lane], warp.values[lane], warp.masks[lane]) = (stop, value, mask);
            }
            Wait::Meet(mask) => {
                warp.stops[lane] = Stop::BARRIER;
                self.announced[index].lanes |= 1 << lane;
                self.announced[index].masks[lane] = mask;
            }
            Wait::Finished => {
                self.free_stacks.push(fiber.inside.thread.private);
                return Ok(());
            }
            Wait::Failed(failure) => return Err(failure),
            Wait::Yielded(_) => unreachable!("only vector code yields as a group"),
        }
        warp.stopped |= 1 << lane;
        Ok(())
    }

    fn next_lanes(&mut self, index: usize, code: &Code) -> Result<Option<u32>, check::Abort> {
        let Some(checker) = self.checker() else {
            let release = warp::next_lanes(&mut self.warps[index], &code.open_sites);
            return Ok(release.map(|release| release.lanes));
        };
        let (warp, announced) = (&mut self.warps[index], &mut self.announced[index]);
        let (alive, mut rest, mut unmet) = (warp.stopped, announced.lanes, None);
        while let Some(first) = members(rest).next() {
            let mask = announced.masks[first] & alive;
            let present = those(rest, |lane| announced.masks[lane] & alive == mask);
            if mask == present {
                checker.mask_met(index, present, present == alive)?;
                announced.lanes &= !present;
                warp.stopped &= !present;
                return Ok(Some(present));
            }
            unmet.get_or_insert((present, mask & !present));
            rest &= !present;
        }

        let (lanes, absent) = match warp::next_lanes(warp, &code.open_sites) {
            Some(Release { lanes, have_converged, absent: 0 }) => {
                if have_converged {
                    checker.lanes_met(index, lanes, lanes == alive);
                }
                return Ok(Some(lanes));
            }
            // Each waits for the other, and which came first depends on the optimiser.
            Some(Release { lanes, absent, .. })
                if absent.trailing_zeros() < lanes.trailing_zeros() =>
            {
                (absent, lanes)
            }
            Some(Release { lanes, absent, .. }) => (lanes, absent),
            None => match unmet.filter(|_| warp::yielded(warp) == 0) {
                Some(unmet) => unmet,
                None => return Ok(None),
            },
        };
        let thread = |lanes: u32| index * LANES + lanes.trailing_zeros() as usize;
        Err(checker.mask_unmet(thread(lanes), thread(absent)))
    }
}
