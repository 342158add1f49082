//! The memory and the state of one running group, on either executor.

use std::ffi::CStr;
use std::ops::Range;
use std::ptr;

use offload_kernel_abi::{
    ASSERTION_REASON, SHARED_MARGIN, StopKind, Thread, Variant, VectorEntry, dynamic_shared_offset,
};

use crate::check::{GroupChecker, Kind, Mappings, Share};
use crate::fiber::{Cause, Failure, Fiber, Wait};
use crate::kernel::{Code, position};
use crate::warp::Yielded;
use crate::workspace::Mapping;
use crate::{Fault, Launch, reference};

/// Groups that are interleaved keep their shared and scratch memory within so much, which is about a
/// core's first cache.
const INTERLEAVED_BYTES: usize = 32 << 10;
const MAX_INTERLEAVED_GROUPS: usize = 64;

/// A launch and the code that serves it.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub code: &'a Code,
    pub launch: &'a Launch,
    /// Absent on the reference executor.
    pub variant: Option<&'a (Variant, VectorEntry)>,
    /// Present if the code is checked.
    pub share: Option<&'a Share<'a>>,
    /// How many groups are alive at once.
    strip_groups: usize,
}

impl<'a> Job<'a> {
    #[inline]
    pub fn new(
        code: &'a Code,
        launch: &'a Launch,
        variant: Option<&'a (Variant, VectorEntry)>,
        share: Option<&'a Share<'a>>,
    ) -> Self {
        let mut job = Self { code, launch, variant, share, strip_groups: 1 };
        if let Some((variant, _)) = variant.filter(|it| it.0.interleaves_groups) {
            let bytes = job.shared_bytes() + variant.scratch_bytes(launch.group);
            job.strip_groups = (INTERLEAVED_BYTES / bytes.max(1)).clamp(1, MAX_INTERLEAVED_GROUPS);
        }
        job
    }

    fn dynamic_shared_offset(self) -> usize {
        dynamic_shared_offset(self.code.shared_bytes)
    }

    fn shared_bytes(self) -> usize {
        self.dynamic_shared_offset() + self.launch.dynamic_shared_bytes as usize
    }

    /// Each group's shared memory has a margin of its own.
    fn shared_pitch(self) -> usize {
        match self.shared_bytes() {
            0 => 0,
            bytes => bytes.next_multiple_of(128) + SHARED_MARGIN,
        }
    }

    /// For stacks, and after vector code's one stack for its scratch memory.
    fn private_bytes(self) -> usize {
        match self.variant {
            Some((variant, _)) => {
                let scratch = self.strip_groups * variant.scratch_bytes(self.launch.group);
                self.code.stack.for_vector_code().total() + scratch
            }
            None => self.launch.group_threads() * self.code.stack.total(),
        }
    }
}

/// Why a slot has stopped running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    /// Every thread of every group that it was given has returned.
    Finished,
    /// Its group may be waiting for another.
    Yielded(Yielded),
}

/// Runs groups one after another. It must not move while one is unfinished.
#[derive(Default)]
pub(crate) struct Slot {
    // The fibers come before the memory that they run on, so that they are dropped first.
    vector: Option<Fiber>,
    reference: reference::Group,
    /// The groups after the running ones.
    later: Range<u64>,
    checker: Option<Box<GroupChecker>>,
    mappings: Mappings,
    shared: Mapping,
    /// The pitch and the number of groups that `shared` is ready for.
    shared_layout: Option<(usize, usize)>,
    private: Mapping,
}

impl Slot {
    /// Gets the memory for a group of `job`, and gives up any group that it has.
    #[inline]
    pub fn reserve(&mut self, job: Job) -> Result<(), Fault> {
        self.vector = None;
        if job.variant.is_none() {
            self.reference.reserve(job.launch.group_threads())?;
        }
        self.reserve_shared(job.shared_pitch(), job.strip_groups)?;
        self.private.reserve(job.private_bytes(), "private memory")
    }

    #[inline]
    fn reserve_shared(&mut self, pitch: usize, groups: usize) -> Result<(), Fault> {
        if self.shared_layout == Some((pitch, groups)) {
            return Ok(());
        }
        self.shared_layout = None;
        self.shared
            .reserve(SHARED_MARGIN + (groups * pitch).max(SHARED_MARGIN), "shared memory")?;
        // A masked access that reaches into a page that was never written takes hundreds of cycles, each time. Rows
        // with no lane on are given the start of shared memory, even in a kernel that has none.
        let margins = (0..=groups).map(|group| group * pitch);
        for byte in margins.flat_map(|it| [it, it + SHARED_MARGIN - 1]).chain([SHARED_MARGIN]) {
            // SAFETY: that byte has just been reserved, and no group is running.
            unsafe { self.shared.start().add(byte).write_volatile(0) };
        }
        self.shared_layout = Some((pitch, groups));
        Ok(())
    }

    /// Abandons its group, and lets go of all that belongs to the launch.
    #[inline]
    pub fn clear(&mut self, job: Job) {
        self.vector = None;
        if job.variant.is_none() {
            self.reference.clear();
        }
        self.checker = None;
        self.mappings = Mappings::default();
    }

    #[inline]
    fn thread(&self, job: Job, group: u64) -> Thread {
        let shared = self.shared.start().wrapping_add(SHARED_MARGIN);
        Thread {
            arguments: job.launch.arguments,
            shared,
            dynamic_shared: shared.wrapping_add(job.dynamic_shared_offset()),
            shared_end: shared.wrapping_add(job.shared_bytes()),
            private: ptr::null_mut(),
            private_end: ptr::null_mut(),
            stack_limit: ptr::null_mut(),
            grid: job.launch.grid,
            group: job.launch.group,
            group_id: position(group, job.launch.grid),
            thread_id: [0; 3],
            lane: 0,
            operands: ptr::null_mut(),
            shared_pitch: job.shared_pitch(),
            strip_groups: job.strip_groups as u64,
            vote: 0,
        }
    }

    /// Prepares to run `groups`, of which there is at least one.
    ///
    /// # Safety
    ///
    /// [`Self::reserve`] has just succeeded for `job`, whose code may run with its launch and lives
    /// until the slot is cleared.
    #[inline]
    pub unsafe fn start(&mut self, job: Job, groups: Range<u64>) {
        self.later = groups;
        self.start_next_groups(job);
    }

    /// Returns whether there were any. Only unchecked vector code goes from group to group by itself.
    #[inline]
    fn start_next_groups(&mut self, job: Job) -> bool {
        let Some(group) = self.later.next() else { return false };
        let (mut thread, mut checker) = (self.thread(job, group), ptr::null_mut());
        if let Some(share) = job.share {
            let own = GroupChecker::begin(&mut self.checker, share, &thread, group);
            (thread.operands, checker) = (own.operands.get(), own);
        }
        let Some(&(variant, entry)) = job.variant else {
            // SAFETY: the caller of `start` has reserved the memory, and the slot stays in place.
            unsafe { self.reference.start(job.code, &thread, self.private.start(), checker) };
            return true;
        };
        let (stack, size) = (self.private.start(), job.code.stack.for_vector_code());
        let (shared, scratch) = (thread.shared, stack.wrapping_add(size.total()));
        let count = if checker.is_null() { std::mem::take(&mut self.later).end - group } else { 1 };
        let fiber = self.vector.insert(Fiber::new(thread));
        fiber.inside.tiles = variant.tile.count(job.launch.group);
        fiber.inside.open_sites = &*job.code.open_sites;
        fiber.inside.checker = checker;
        // SAFETY: the stack and scratch memory are reserved, and the caller vouches for the launch.
        unsafe {
            fiber
                .start(stack, size, job.private_bytes(), move |t| entry(t, shared, scratch, count));
        }
        true
    }

    /// Runs until the groups have finished or one yields.
    ///
    /// # Safety
    ///
    /// It was started for `job`, and has neither finished nor failed.
    #[inline]
    pub unsafe fn resume(&mut self, job: Job) -> Result<Turn, Fault> {
        let failure = loop {
            let Some(fiber) = &mut self.vector else {
                // SAFETY: the caller's promises are passed on.
                match unsafe { self.reference.resume(job.code, &mut self.mappings) } {
                    Ok(Turn::Finished) if self.start_next_groups(job) => continue,
                    Ok(turn) => return Ok(turn),
                    Err(failure) => break failure,
                }
            };
            // SAFETY: the same, and the slot has not moved.
            match unsafe { fiber.resume(&mut self.mappings) } {
                Wait::Finished if self.start_next_groups(job) => {}
                Wait::Finished => return Ok(Turn::Finished),
                Wait::Yielded(yielded) => return Ok(Turn::Yielded(yielded)),
                Wait::Failed(failure) => break failure,
                // These two come from a function that vector code has called for one lane.
                Wait::Stop { stop, .. } if stop.is(StopKind::Lockstep) => {}
                Wait::Stop { stop, .. } if stop.is(StopKind::Yield) => {
                    return Ok(Turn::Yielded(Yielded { has_news: true, blocked_at: None }));
                }
                Wait::Stop { .. } => {
                    unreachable!("olcc gives no vector code to a kernel whose callees synchronise")
                }
            }
        };
        Err(self.explain(job, failure))
    }

    #[cold]
    fn explain(&mut self, job: Job, Failure { cause, group_id, thread_id }: Failure) -> Fault {
        let kernel = job.code.title();
        let at =
            |thread_id: [u32; 3]| format!("{kernel}, group {group_id:?}, thread {thread_id:?}");
        let report = |kind, place: &str, detail| {
            self.checker
                .iter()
                .for_each(|it| it.report_fault(kind, thread_id, place, String::clone(detail)));
        };
        let (address, what) = match cause {
            Cause::Trap(reason) => {
                // SAFETY: the reason is a C string in the image, which is alive during a run.
                let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
                if let Some(place) = reason.strip_prefix("stack overflow at ") {
                    report(
                        Kind::StackOverflow,
                        place,
                        &format!("the function at {place} has no room"),
                    );
                }
                let is_assertion = reason.starts_with(ASSERTION_REASON);
                let fault = if is_assertion { Fault::Assertion } else { Fault::Trap };
                return fault(format!("{}: {reason}", at(thread_id)));
            }
            Cause::Finding => {
                return Fault::Trap(
                    self.checker.as_mut().and_then(|it| it.take_failure()).unwrap_or_default(),
                );
            }
            Cause::Print(address) => {
                (address, format!("printf was given no string, but {address:#x}"))
            }
            Cause::Access(Some(address)) => (address, format!("it may not access {address:#x}")),
            Cause::Access(None) => (0, "one is misaligned, or beyond the address space".into()),
        };
        report(Kind::InvalidAddress, "", &what);
        // Vector code does not know which lane it was, and in version 1 not which of its groups.
        let place = match (job.variant, job.code.version) {
            (None, _) => at(thread_id),
            (Some(_), 1) => format!("{kernel}, group {group_id:?} or a later one"),
            (Some(_), _) => format!("{kernel}, group {group_id:?}"),
        };
        let hint =
            if job.share.is_some() { "" } else { "; build it with --check to find the line" };
        Fault::Address(address, format!("{place}: invalid address: {what}{hint}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_that_idle_lanes_reach_are_present() {
        for (pitch, groups, pages) in [(0, 64, &[0, 1][..]), (3 * 4096, 2, &[0, 1, 3, 6])] {
            let (mut slot, mut present) = (Slot::default(), [0u8; 8]);
            slot.reserve_shared(pitch, groups).unwrap();
            // SAFETY: a mapping has at least 64 KiB, and there is a byte for each of these pages.
            let status = unsafe {
                libc::mincore(slot.shared.start().cast(), 8 * 4096, present.as_mut_ptr())
            };
            assert_eq!(status, 0);
            assert_eq!(Vec::from_iter((0..8).filter(|&page| present[page] & 1 == 1)), pages);
        }
    }
}
