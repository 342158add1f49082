//! The reference executor: one fiber for each thread of a group, run in a fixed order.
//!
//! Lanes meet as they do in vector code. `olcc` numbers the lane operations in program order and
//! adds one at the end of each loop that holds any, so releasing a warp's lowest site first lets
//! the lanes that are behind catch up with those ahead.

use std::ops::Range;
use std::ptr::{self, NonNull};

use offload_kernel_abi::{Exchange, ReferenceEntry, Thread, WARP_SIZE};

use crate::Fault;
use crate::check::{Checker, Stop};
use crate::fiber::{Fiber, StackSize, Trap, Wait};
use crate::kernel::position;

const LANES: usize = WARP_SIZE as usize;

/// For how many turns lanes wait for others that keep pausing. Those may be spinning on a lock
/// that a waiting lane holds, so in the end the waiting lanes go on alone.
const PATIENCE: u32 = 1 << 14;

#[derive(Default)]
struct Warp {
    /// The second is for the upper half of a wide warp.
    exchanges: [Exchange; 2],
    turns_waited: u32,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// Never reallocated during a run, since a fiber must not move.
    fibers: Vec<Fiber>,
    waits: Vec<Wait>,
    warps: Vec<Warp>,
    /// Whether a warp has twice the lanes; see [`crate::Kernel::with_wide_warps`].
    pub has_wide_warps: bool,
    /// Reused last in, first out, so threads that never wait all run on one warm stack.
    free_stacks: Vec<*mut u8>,
    /// Set during a run of a checked image. The fibers use it too, while the scheduler waits.
    checker: Option<NonNull<Checker>>,
}

impl Scheduler {
    fn lanes(&self) -> usize {
        LANES << usize::from(self.has_wide_warps)
    }

    /// Makes room for groups of `threads` threads.
    pub fn reserve(&mut self, threads: usize) -> Result<(), Fault> {
        (self.fibers.try_reserve(threads))
            .and(self.waits.try_reserve(threads))
            .and(self.warps.try_reserve(threads.div_ceil(LANES)))
            .and(self.free_stacks.try_reserve(threads))
            .map_err(|_| Fault::OutOfResources(format!("cannot allocate {threads} fibers")))
    }

    /// Runs the group that `group` describes.
    ///
    /// # Safety
    ///
    /// `entry` may run with `group`. [`Self::reserve`] has succeeded for its size, and `stacks`
    /// points to a stack of `size` for each thread.
    pub unsafe fn run(
        &mut self,
        entry: ReferenceEntry,
        group: &Thread,
        stacks: *mut u8,
        size: StackSize,
        checker: Option<&mut Checker>,
    ) -> Result<(), Trap> {
        let threads = group.group.iter().product::<u32>() as usize;
        self.checker = checker.map(|checker| {
            checker.begin_group();
            NonNull::from(checker)
        });
        let checker = self.checker.map_or(ptr::null_mut(), NonNull::as_ptr);
        self.fibers.extend((0..threads).map(|index| {
            let thread_id = position(index as u64, group.group);
            Fiber::checked(
                Thread { thread_id, lane: (index % LANES) as u32, ..*group },
                checker,
                index,
            )
        }));
        self.waits.resize(threads, Wait::Ready);
        self.warps.resize_with(threads.div_ceil(self.lanes()), Warp::default);
        self.free_stacks.extend((0..threads).map(|i| stacks.wrapping_add(i * size.total())));

        // SAFETY: the caller's promises are passed on.
        let outcome = unsafe { self.run_to_end(entry, size, group.group_id) };
        self.checker = None;
        self.fibers.clear();
        self.waits.clear();
        self.warps.clear();
        self.free_stacks.clear();
        outcome
    }

    unsafe fn run_to_end(
        &mut self,
        entry: ReferenceEntry,
        size: StackSize,
        group_id: [u32; 3],
    ) -> Result<(), Trap> {
        let found = |Stop| Trap { reason: ptr::null(), group_id, thread_id: [0; 3] };
        loop {
            let mut busy = false;
            for warp in 0..self.warps.len() {
                let lanes = warp * self.lanes()..self.waits.len().min((warp + 1) * self.lanes());
                for thread in lanes.clone() {
                    // SAFETY: the promises made to `run` are passed on.
                    unsafe { self.take_turn(thread, entry, size)? };
                }
                let has_met = self.release_masks(warp, lanes.clone()).map_err(found)?;
                busy |= has_met || self.release_lanes(warp, lanes);
            }
            if !busy && !self.release_barrier().map_err(found)? {
                return Ok(());
            }
        }
    }

    unsafe fn take_turn(
        &mut self,
        thread: usize,
        entry: ReferenceEntry,
        size: StackSize,
    ) -> Result<(), Trap> {
        if self.waits[thread] != Wait::Ready {
            return Ok(());
        }
        let fiber = &mut self.fibers[thread];
        if fiber.memory().is_null()
            && let Some(stack) = self.free_stacks.pop()
        {
            // SAFETY: the stack is free, and the caller of `run` vouches for it and for `entry`.
            unsafe { fiber.start(stack, size, size.total(), move |_| entry()) };
        }
        // SAFETY: the fiber is ready, and `fibers` does not grow during a run.
        self.waits[thread] = unsafe { fiber.resume() };
        match self.waits[thread] {
            Wait::Trapped(trap) => return Err(trap),
            Wait::Finished => self.free_stacks.push(fiber.memory()),
            _ => {}
        }
        Ok(())
    }

    /// In a checked image, lets go the lanes of each mask that all wait for it or have returned.
    /// Returns whether there were any.
    fn release_masks(&mut self, warp: usize, lanes: Range<usize>) -> Result<bool, Stop> {
        let Some(mut checker) = self.checker else { return Ok(false) };
        // SAFETY: the checker outlives the run, and no fiber is running.
        let (checker, waits) = (unsafe { checker.as_mut() }, &mut self.waits[lanes.clone()]);
        let set = |waits: &[Wait], holds: &dyn Fn(Wait) -> bool| {
            waits.iter().rev().fold(0u32, |set, &wait| set << 1 | u32::from(holds(wait)))
        };
        let (mut has_met, mut unmet, mut seen) = (false, None, 0);
        for lane in 0..waits.len() {
            let Wait::Meet(mask) = waits[lane] else { continue };
            if seen >> lane & 1 == 1 {
                continue;
            }
            let alive = set(waits, &|wait| wait != Wait::Finished);
            let present =
                set(waits, &|it| matches!(it, Wait::Meet(own) if (own ^ mask) & alive == 0));
            seen |= present;
            match mask & alive & !present {
                0 => {
                    checker.mask_met(warp, present, present == alive)?;
                    let members =
                        waits.iter_mut().enumerate().filter(|it| present >> it.0 & 1 == 1);
                    members.for_each(|(_, wait)| *wait = Wait::Ready);
                    has_met = true;
                }
                absent => unmet = unmet.or(Some((lane, absent.trailing_zeros() as usize))),
            }
        }
        let can_move = |wait: &Wait| matches!(wait, Wait::Ready | Wait::Exchange { .. });
        match unmet.filter(|_| !waits.iter().any(can_move)) {
            Some((lane, absent)) => {
                Err(checker.mask_unmet(lanes.start + lane, lanes.start + absent))
            }
            None => Ok(has_met),
        }
    }

    /// Completes the warp's earliest lane operation if it is due. Returns whether a lane can run.
    fn release_lanes(&mut self, index: usize, lanes: Range<usize>) -> bool {
        let (warp, waits) = (&mut self.warps[index], &mut self.waits[lanes.clone()]);
        let some_are_ready = waits.contains(&Wait::Ready);
        let sites = waits.iter().filter_map(|wait| match wait {
            Wait::Exchange { site, .. } => Some(*site),
            _ => None,
        });
        let Some(earliest) = sites.min() else { return some_are_ready };
        if some_are_ready && warp.turns_waited < PATIENCE {
            warp.turns_waited += 1;
            return true;
        }

        *warp = Warp::default();
        let mut met = 0u32;
        for (lane, (wait, fiber)) in waits.iter_mut().zip(&mut self.fibers[lanes]).enumerate() {
            if let Wait::Exchange { site, value } = *wait
                && site == earliest
            {
                let (half, lane) = (&mut warp.exchanges[lane / LANES], lane % LANES);
                half.values[lane] = value;
                half.ballot |= u32::from(value != 0) << lane;
                fiber.deliver((&raw const warp.exchanges).cast());
                *wait = Wait::Ready;
                met |= 1 << lane;
            }
        }
        if let Some(mut checker) = self.checker {
            let alive = waits.iter().filter(|wait| **wait != Wait::Finished).count();
            // SAFETY: the checker outlives the run, and no fiber is running.
            unsafe { checker.as_mut() }.lanes_met(index, met, met.count_ones() as usize == alive);
        }
        true
    }

    /// Returns whether any thread was waiting at a barrier.
    fn release_barrier(&mut self) -> Result<bool, Stop> {
        if let Some(mut checker) = self.checker {
            let waiting = (0..self.waits.len()).filter(|&index| self.waits[index] == Wait::Barrier);
            // SAFETY: the checker outlives the run, and no fiber is running.
            unsafe { checker.as_mut() }.barrier(waiting)?;
        }
        let waiting = self.waits.iter_mut().filter(|wait| **wait == Wait::Barrier);
        Ok(waiting.map(|wait| *wait = Wait::Ready).count() > 0)
    }
}
