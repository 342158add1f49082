//! The reference executor: one fiber for each thread of a group, run in a fixed order.
//!
//! `olcc` makes a stop of each lane operation, each volatile access, and the end of each loop that
//! holds any. So [`warp`] lets lanes meet here just where they do in vector code.

use offload_kernel_abi::{Thread, WARP_SIZE, Warp};

use crate::Fault;
use crate::check::{GroupChecker, Mappings};
use crate::fiber::{Failure, Fiber, Wait};
use crate::kernel::{Code, position};
use crate::slot::Turn;
use crate::warp::{self, Round, members};

const LANES: usize = WARP_SIZE as usize;

/// One running group.
#[derive(Default)]
pub(crate) struct Group {
    /// Neither is reallocated during a run, since fibers point into both.
    fibers: Vec<Fiber>,
    warps: Vec<Warp>,
    /// For the halves of a wide warp; see [`crate::Kernel::with_wide_warps`].
    #[cfg(feature = "testing")]
    exchanges: [offload_kernel_abi::Exchange; 2],
    /// Reused last in, first out, so threads that never wait all run on one warm stack.
    free_stacks: Vec<*mut u8>,
}

impl Group {
    /// Makes room for `threads` threads. No group is running.
    pub fn reserve(&mut self, threads: usize) -> Result<(), Fault> {
        self.clear();
        (self.fibers.try_reserve(threads))
            .and(self.warps.try_reserve(threads.div_ceil(LANES)))
            .and(self.free_stacks.try_reserve(threads))
            .map_err(|_| Fault::OutOfResources(format!("cannot allocate {threads} fibers")))
    }

    /// Abandons whatever threads are left.
    #[inline]
    pub fn clear(&mut self) {
        self.fibers.clear();
        self.warps.clear();
        self.free_stacks.clear();
    }

    /// Sets up the group that `group` describes.
    ///
    /// # Safety
    ///
    /// [`Self::reserve`] has succeeded for its size. `stacks` points to one of the code's stacks for
    /// each thread. Those and the checker, unless it is null, stay in place until the group is cleared.
    pub unsafe fn start(
        &mut self,
        code: &Code,
        group: &Thread,
        stacks: *mut u8,
        checker: *mut GroupChecker,
    ) {
        self.clear();
        let threads = group.group.iter().product::<u32>() as usize;
        self.warps.extend((0..threads).step_by(LANES).map(|first| {
            let mut warp = Warp::default();
            warp.notes.ready = u32::MAX >> LANES.saturating_sub(threads - first);
            warp
        }));
        self.fibers.extend((0..threads).map(|index| {
            let thread_id = position(index as u64, group.group);
            let mut fiber =
                Fiber::new(Thread { thread_id, lane: (index % LANES) as u32, ..*group });
            fiber.inside.checker = checker;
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
        loop {
            for warp in 0..self.warps.len() {
                #[cfg(feature = "testing")]
                if code.has_wide_warps {
                    // SAFETY: the caller's promises are passed on.
                    unsafe { self.run_wide_warp(warp & !1, code, mappings)? };
                    continue;
                }
                while let Some(lanes) = warp::next_lanes(&mut self.warps[warp], &code.open_sites) {
                    // SAFETY: the same.
                    unsafe { self.run_lanes(warp, lanes, code, mappings)? };
                }
            }
            let round =
                warp::end_round(|visit| self.warps.iter_mut().for_each(visit), &code.open_sites);
            if let Round::Yielded(yielded) = round {
                return Ok(Turn::Yielded(yielded));
            }
            if round == Round::Last {
                return Ok(Turn::Finished);
            }
        }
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
                    && let Some(released) = warp::next_lanes(warp, &code.open_sites)
                {
                    (lanes[half], self.exchanges[half]) = (released, warp.exchange);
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
}
