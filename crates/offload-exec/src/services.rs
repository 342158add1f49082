//! The calls that kernel code makes into the runtime. Each may only be made on a fiber.

use std::ffi::c_char;

use offload_kernel_abi::{
    ByteMask, Exchange, Extent, Object, PerLane, Services, Site, Stop, StopKind, Thread, WARP_SIZE,
    Warp, WarpOperands,
};

use crate::check::{Announcement, Answer};
use crate::fiber::{Cause, Switch, Wait, fail, leave, running};
use crate::print::Request;
use crate::warp::{self, Round, Yielded};

/// A thread yields at one pause in this many, since most pauses are only atomics.
const PAUSES_PER_YIELD: u32 = 16;

pub(crate) static SERVICES: Services = Services {
    thread,
    barrier,
    exchange,
    pause,
    exit,
    trap,
    print,
    check,
    extent,
    stop,
    next_lanes,
    end_round,
    yield_group,
    check_thread,
    check_warp,
};

unsafe extern "C" fn thread() -> *mut Thread {
    // SAFETY: called on a fiber.
    unsafe { &raw mut (*running()).thread }
}

unsafe extern "C" fn stop(stop: Stop, value: u32, mask: u32) -> *const Exchange {
    // SAFETY: called on a fiber.
    unsafe {
        let inside = running();
        leave(Switch::Wait(Wait::Stop { stop, value, mask }));
        (*inside).exchange
    }
}

unsafe extern "C" fn barrier() {
    // SAFETY: called on a fiber.
    unsafe { leave(Switch::Wait(Wait::Stop { stop: Stop::BARRIER, value: 0, mask: 0 })) }
}

unsafe extern "C" fn exchange(site: u32, value: u32) -> *const Exchange {
    // SAFETY: called on a fiber.
    unsafe { stop(Stop::new(site, StopKind::Converge), value, 0) }
}

/// Counts a call on this fiber, and says whether it is the last of a `period`.
unsafe fn completes(period: u32) -> bool {
    // SAFETY: called on a fiber.
    let calls = unsafe { &mut (*running()).calls };
    *calls = (*calls + 1) % period;
    *calls == 0
}

unsafe extern "C" fn pause() {
    // SAFETY: called on a fiber.
    unsafe {
        if completes(PAUSES_PER_YIELD) {
            // Such code does not say what it has read, so that has to count as news.
            stop(Stop::new(0, StopKind::Yield), 1, 0);
        }
    }
}

unsafe extern "C" fn next_lanes(warp: *mut Warp) -> u32 {
    // SAFETY: called on the fiber of vector code, which owns the warp.
    let warp = unsafe { &mut *warp };
    // Most warps of such a kernel only go from barrier to barrier, and leave nothing to decide.
    if warp.has_parted == 0 {
        warp.stopped &= !warp.notes.ready;
        return std::mem::take(&mut warp.notes.ready);
    }
    // SAFETY: called on a fiber. The kernel outlives its run.
    let open = unsafe { &*(*running()).open_sites };
    warp::next_lanes(warp, open).unwrap_or(0)
}

unsafe extern "C" fn end_round(first: *mut Warp, stride: usize) -> u32 {
    // SAFETY: as for `next_lanes`, and each of the group's tiles has a warp of its own.
    unsafe {
        let inside = running();
        let tiles = (*inside).tiles as usize;
        let warps = || (0..tiles).map(|tile| &mut *first.byte_add(tile * stride));
        if warps().all(|warp| warp.has_parted == 0) {
            warps().for_each(|warp| warp.notes.ready = warp.stopped);
            return u32::from(warps().any(|warp| warp.stopped != 0));
        }
        let round = warp::end_round(|visit| warps().for_each(visit), &*(*inside).open_sites);
        if let Round::Yielded(yielded) = round {
            leave(Switch::Wait(Wait::Yielded(yielded)));
        }
        u32::from(round != Round::Last)
    }
}

unsafe extern "C" fn yield_group(has_news: u32) {
    // SAFETY: called on a fiber.
    unsafe {
        let inside = running();
        (*inside).has_news |= has_news != 0;
        if completes((*inside).tiles) {
            let has_news = std::mem::take(&mut (*inside).has_news);
            leave(Switch::Wait(Wait::Yielded(Yielded { has_news, blocked_at: None })));
        }
    }
}

unsafe extern "C" fn exit() -> ! {
    loop {
        // SAFETY: called on a fiber.
        unsafe { leave(Switch::Wait(Wait::Finished)) }
    }
}

unsafe extern "C" fn trap(reason: *const c_char) -> ! {
    // SAFETY: called on a fiber.
    unsafe { fail(Cause::Trap(reason)) }
}

unsafe extern "C" fn print(format: *const c_char, arguments: *const u8, bytes: usize) -> i32 {
    // SAFETY: called on a fiber.
    unsafe {
        leave(Switch::Print(Request { format, arguments, bytes }));
        (*running()).printed
    }
}

unsafe extern "C" fn check(
    site: *const Site,
    address: usize,
    bytes: usize,
    base: usize,
    object: *const Object,
    value: u64,
) {
    // SAFETY: the caller's promises are passed on.
    unsafe {
        check_thread(site, address as u64, bytes as u64, base as u64, object as u64, value, 0)
    };
}

extern "C" fn extent(_: usize) -> Extent {
    Extent { start: 0, bytes: 0 }
}

unsafe extern "C" fn check_thread(
    site: *const Site,
    address: u64,
    bytes: u64,
    base: u64,
    object: u64,
    value: u64,
    unwritten: u64,
) -> ByteMask {
    let (operands, mut answer) =
        ([address, bytes, base, object, value, unwritten], PerLane::default());
    // SAFETY: called on a fiber of a checked image, with a constant of that image.
    unsafe {
        let Thread { thread_id: [x, y, z], group: [width, height, _], .. } = (*running()).thread;
        let thread = (x + width * (y + height * z)) as usize;
        announce(
            &Announcement::of_thread(&*site, thread, &operands),
            Answer { unwritten: &mut answer, quiet: &mut [] },
        );
        answer[thread % answer.len()]
    }
}

unsafe extern "C" fn check_warp(
    site: *const Site,
    first: u32,
    lanes: u32,
    varying: u32,
    follows: u32,
    repeats: u32,
) {
    // SAFETY: the same, and the code has finished writing its operands.
    unsafe {
        let WarpOperands { varying: each, unwritten, uniform, quiet } =
            &mut *(*running()).thread.operands;
        let (site, warp) = (&*site, (first / WARP_SIZE) as usize);
        *unwritten = PerLane::default();
        announce(
            &Announcement { site, warp, lanes, uniform, each, varying, follows, repeats },
            Answer { unwritten, quiet },
        );
    }
}

/// # Safety
///
/// The thread is on a fiber of a checked image, whose checker only the running fiber uses.
unsafe fn announce(op: &Announcement, mut answer: Answer) {
    // SAFETY: the caller vouches for both.
    unsafe {
        let inside = running();
        if op.lanes != 0 && (*(*inside).checker).check(&(*inside).thread, op, &mut answer).is_err()
        {
            fail(Cause::Finding);
        }
    }
}
