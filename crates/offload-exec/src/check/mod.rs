//! Finds bugs in kernels that were built with `olcc --check`.
//!
//! Such code runs on the reference executor, and announces each fence and barrier before it
//! happens, and each access that it cannot clear by itself.
//! [`bounds`] judges the address, and [`shadow`] what the access means for shared memory,
//! given the [`order`] that synchronisation has put threads in. The first finding ends the launch.

mod bounds;
mod mappings;
mod order;
mod shadow;

use std::ffi::{CStr, c_char};
use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use offload_kernel_abi::{CheckedOp, Site, Thread, WARP_SIZE};

use self::bounds::Bounds;
pub(crate) use self::mappings::{Mappings, Right};
use self::order::Order;
use self::shadow::{Problem, Shadow};
use crate::Fault;
use crate::kernel::position;
use crate::warp::members;

/// What the checker knows of the memory that the runtime hands out.
pub trait Heap: Debug + Send + Sync {
    /// The live allocation that holds `address`.
    fn live(&self, address: usize) -> Option<Range<usize>>;
    /// The freed allocation that contained `address`, as long as nothing else can be there.
    fn freed(&self, address: usize) -> Option<Range<usize>>;
}

/// A read of memory that nobody wrote is most often half of a race, which is the better report. So
/// the group goes on, until its next barrier or for this many operations, to see whether a
/// write follows.
const STEPS_OF_GRACE: u32 = 1 << 22;

/// A bug, and the thread that met it.
pub(crate) struct Finding {
    pub thread: usize,
    pub text: String,
}

/// The launch has to stop, and [`Checker::take_finding`] says why.
pub(crate) struct Abort;

#[derive(Default)]
pub(crate) struct Checker {
    bounds: Bounds,
    order: Order,
    shadow: Shadow,
    group: [u32; 3],
    /// The barrier or meeting that each thread last went to.
    barriers: Vec<*const Site>,
    /// Whether the kernel says which lanes meet.
    follows_masks: bool,
    finding: Option<Finding>,
    grace: u32,
}

impl Checker {
    /// Prepares for groups like that of `thread`.
    pub fn begin_run(&mut self, thread: &Thread, heap: Option<Arc<dyn Heap>>) -> Result<(), Fault> {
        let threads = thread.group.iter().product::<u32>() as usize;
        (self.group, self.finding, self.follows_masks) = (thread.group, None, false);
        self.bounds = Bounds::new(heap);
        self.barriers.resize(threads, std::ptr::null());
        self.order.resize(threads);
        (self.shadow.resize(thread.shared_end as usize - thread.shared as usize))
            .map_err(|_| Fault::OutOfResources("cannot allocate the checker's records".into()))
    }

    /// Lets go of the heap, which an idle worker must not keep alive, and of what it found in a group
    /// that was abandoned.
    pub fn end_run(&mut self) {
        (self.bounds, self.finding) = (Bounds::default(), None);
    }

    pub fn begin_group(&mut self) {
        self.order.begin_group();
    }

    /// The live allocation that holds `base`, or an empty range.
    pub fn allocation_at(&mut self, thread: &Thread, base: usize) -> Range<usize> {
        self.bounds.allocation_at(thread, base).unwrap_or_default()
    }

    /// Judges the next operation of the thread with this index.
    ///
    /// # Safety
    ///
    /// The operation's site and object, like those of every operation since [`Self::begin_run`],
    /// are valid.
    pub unsafe fn check(
        &mut self,
        index: usize,
        thread: &Thread,
        op: &CheckedOp,
    ) -> Result<(), Abort> {
        // SAFETY: the caller vouches for both.
        let (site, object) = unsafe { (&*op.site, op.object.as_ref()) };
        if self.finding.is_some() {
            self.grace = self.grace.checked_sub(1).ok_or(Abort)?;
        }
        match site.action {
            Site::DECLARE => self.bounds.declare(thread, op.base, object),
            action if action & Site::BARRIER != 0 => self.barriers[index] = site,
            Site::FENCE => self.order.fence(index),
            Site::CALL if !self.bounds.is_code(op.address) => {
                let (line, address) = (text(site.place), op.address);
                let text = format!(
                    "invalid address: the call at {line} goes to {address:#x}, which is no code"
                );
                self.finding.get_or_insert(Finding { thread: index, text });
                return Err(Abort);
            }
            action if action & Site::MEET != 0 => {
                (self.barriers[index], self.follows_masks) = (site, true);
            }
            _ if op.bytes == 0 => {}
            _ => {
                if let Err(trouble) = self.bounds.judge(thread, op, site, object) {
                    let text =
                        format!("{}: {} {}", trouble.kind, describe(site, op), trouble.detail);
                    self.finding.get_or_insert(Finding { thread: index, text });
                    return Err(Abort);
                }
                let mut action = site.action;
                if (thread.shared as usize..thread.shared_end as usize).contains(&op.address) {
                    // CUDA's atomics are all relaxed, and its users make locks of these regardless.
                    action |= if action & Site::SWAP != 0 { Site::RELEASE } else { 0 };
                    // SAFETY: the bounds were just checked, and the caller vouches for the sites.
                    let outcome = unsafe { self.shadow.access(&self.order, index, thread, op) };
                    outcome.or_else(|problem| self.report(index, thread, op, site, problem))?;
                }
                self.order.synchronise(index, action);
            }
        }
        Ok(())
    }

    #[cold]
    fn report(
        &mut self,
        index: usize,
        thread: &Thread,
        op: &CheckedOp,
        site: &Site,
        problem: Problem,
    ) -> Result<(), Abort> {
        if matches!(problem, Problem::Unwritten) && self.finding.is_some() {
            return Ok(());
        }
        let access = describe(site, op);
        let place = self.bounds.place_in_shared(thread, op.address);
        let (text, outcome) = match problem {
            Problem::Unwritten => {
                self.grace = STEPS_OF_GRACE;
                (
                    format!("uninitialised shared memory: {access} {place}, which nobody wrote"),
                    Ok(()),
                )
            }
            Problem::Race { thread, site } => {
                let (verb, line, other) = (verb(site), text(site.place), self.id(thread));
                let earlier = format!("the {verb} by thread {other:?} at {line}");
                let text = format!(
                    "race on shared memory: {access} {place}, and no barrier separates it from {earlier}"
                );
                (text, Err(Abort))
            }
        };
        self.finding = Some(Finding { thread: index, text });
        outcome
    }

    /// Notes that these lanes of a warp met at a lane operation, and that no other is left if `all`.
    pub fn lanes_met(&mut self, warp: usize, lanes: u32, all: bool) {
        if !self.follows_masks {
            self.order.lanes_met(warp, lanes, all);
        }
    }

    /// The same for lanes that have all come to meetings with one mask. In an image of format
    /// version 1, those that exchange values have to be at the same one.
    pub fn mask_met(&mut self, warp: usize, lanes: u32, all: bool) -> Result<(), Abort> {
        self.order.lanes_met(warp, lanes, all);
        let mut threads = members(lanes).map(|lane| warp * WARP_SIZE as usize + lane);
        let Some(first) = threads.next() else { return Ok(()) };
        let needs_values = |thread| self.site(thread).action & Site::READ != 0;
        let is_apart = |&it: &usize| {
            self.barriers[it] != self.barriers[first] && (needs_values(it) || needs_values(first))
        };
        let Some(other) = threads.find(is_apart) else { return Ok(()) };
        Err(self.apart(
            "the lanes of a mask are at different calls, and so exchange nothing",
            first,
            other,
        ))
    }

    /// Reports that `thread` waits for `other`, which waits elsewhere.
    pub fn mask_unmet(&mut self, thread: usize, other: usize) -> Abort {
        self.apart("a mask names a lane that never comes", thread, other)
    }

    fn apart(&mut self, what: &str, thread: usize, other: usize) -> Abort {
        let [here, there] = [thread, other].map(|it| text(self.site(it).place));
        let text =
            format!("{what}: this one at {here}, and thread {:?} at {there}", self.id(other));
        self.finding.get_or_insert(Finding { thread, text });
        Abort
    }

    /// Where a thread waits.
    fn site(&self, thread: usize) -> &Site {
        // SAFETY: a checked image announces each barrier and meeting, with a constant of its own.
        unsafe { &*self.barriers[thread] }
    }

    /// Judges the end of a stretch of the group, after which the threads in `waiting` pass a barrier.
    pub fn barrier(&mut self, waiting: impl Iterator<Item = usize>) -> Result<(), Abort> {
        let apart = || {
            let mut aligned = waiting.filter(|&it| self.site(it).action & Site::UNALIGNED == 0);
            let first = aligned.next()?;
            Some((first, aligned.find(|&it| self.barriers[it] != self.barriers[first])?))
        };
        if let Some((first, other)) = self.finding.is_none().then(apart).flatten() {
            self.apart("threads wait at different barriers", first, other);
        }
        self.order.barrier();
        if self.finding.is_some() { Err(Abort) } else { Ok(()) }
    }

    /// What was found. It comes before any trap, which it may have caused.
    pub fn take_finding(&mut self) -> Option<Finding> {
        self.finding.take()
    }

    fn id(&self, index: usize) -> [u32; 3] {
        position(index as u64, self.group)
    }
}

/// A string of a site or an object.
fn text(string: *const c_char) -> String {
    // SAFETY: olcc makes these C strings, and their image is loaded while its kernel runs.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

fn verb(site: &Site) -> &'static str {
    match (site.action & Site::ATOMIC != 0, site.action & Site::WRITE != 0) {
        (true, true) => "atomic write",
        (true, false) => "atomic read",
        (false, true) => "write",
        (false, false) => "read",
    }
}

fn describe(site: &Site, op: &CheckedOp) -> String {
    let unit = if op.bytes == 1 { "byte" } else { "bytes" };
    format!("the {} of {} {unit} at {}", verb(site), op.bytes, text(site.place))
}
