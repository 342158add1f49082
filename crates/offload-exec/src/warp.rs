//! Decides which lanes of a warp go on, by one rule for both executors.
//!
//! Lanes run until each is at a [`Stop`]. The earliest stop in program order that can be passed then
//! is, so lanes that are behind catch up with those ahead, as they do in lockstep. A lane that yields
//! sits out the rest of the *round*, in which every warp of the group gets one turn.
//!
//! Lanes ahead of one that yields may hold the lock that it wants. But it may just as well be waiting
//! for another group, or not waiting at all, and then they should stay with it. So they go ahead only
//! once its loop has been seen to need that; see [`WaitingLoops`].

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_kernel_abi::StopKind::{Barrier, Converge, Step, Yield};
use offload_kernel_abi::{MAX_GROUP_THREADS, Stop, WARP_SIZE, Warp};

const LANES: usize = WARP_SIZE as usize;

/// After so many rounds of reading nothing new, a loop is taken to be waiting.
const IDLE_ROUNDS: u32 = 64;
/// After so many rounds of holding up other lanes, it is taken to wait for them whatever it reads.
const BUSY_ROUNDS: u32 = 1 << 14;

/// What a kernel's launches have shown of its loops. Each has the bit of its site, modulo 64.
#[derive(Debug, Default)]
pub(crate) struct WaitingLoops {
    /// Those that do wait. They no longer hold up lanes at a `Step`.
    waiting: AtomicU64,
    /// Those that have stalled a whole launch. They no longer hold up lanes at a `Converge` either,
    /// which then find fewer active lanes there.
    stalling: AtomicU64,
}

/// Lanes that go on together.
pub(crate) struct Release {
    pub lanes: u32,
    /// Whether they have exchanged values with whichever lanes were at their site.
    pub have_converged: bool,
    /// The lanes that their mask names, and that will never come.
    pub absent: u32,
}

/// How a round has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Round {
    /// All threads have returned.
    Last,
    /// All that have not are at a barrier, and pass it in the next round.
    Barrier,
    /// Some have yielded. `has_news` is false if the group seems to be only waiting.
    Yielded { has_news: bool },
}

/// The numbers of the lanes in a set, the lowest first.
pub(crate) fn members(mut lanes: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lowest
    })
}

/// Those of the lanes `among` for which something `holds`. The others' fields may be unset.
pub(crate) fn those(among: u32, holds: impl Fn(usize) -> bool) -> u32 {
    match among {
        // Without a branch for each lane this becomes vector code.
        u32::MAX => (0..LANES).fold(0, |lanes, lane| lanes | u32::from(holds(lane)) << lane),
        _ => members(among).fold(0, |lanes, lane| lanes | u32::from(holds(lane)) << lane),
    }
}

pub(crate) fn yielded(warp: &Warp) -> u32 {
    those(warp.stopped, |lane| warp.stops[lane].is(Yield))
}

/// The lanes at stops that they may pass within a round.
fn at_lane_operations(warp: &Warp) -> u32 {
    those(warp.stopped, |lane| !warp.stops[lane].is(Yield) && !warp.stops[lane].is(Barrier))
}

/// The stop that the warp would try to pass first. Lanes that are ready come before any.
pub(crate) fn earliest_stop(warp: &Warp) -> Option<Stop> {
    let stops = members(at_lane_operations(warp)).map(|lane| warp.stops[lane]);
    stops.chain((warp.notes.ready != 0).then_some(Stop::BARRIER)).min()
}

fn loops_of(warp: &Warp, yielded: u32) -> u64 {
    members(yielded).fold(0, |loops, lane| loops | 1 << (warp.stops[lane].site() % u64::BITS))
}

fn union_of_masks(warp: &Warp, lanes: u32) -> u32 {
    members(lanes).fold(0, |union, lane| union | warp.masks[lane])
}

/// Lets the next lanes go, if any can in this round. No lane of the warp is running.
pub(crate) fn next_lanes(warp: &mut Warp, loops: &WaitingLoops) -> Option<Release> {
    let release = match std::mem::take(&mut warp.notes.ready) {
        0 => {
            let release = choose(warp, loops)?;
            let given = |lane| if release.lanes >> lane & 1 == 1 { warp.values[lane] } else { 0 };
            warp.exchange.values = std::array::from_fn(given);
            warp.exchange.ballot = those(u32::MAX, |lane| warp.exchange.values[lane] != 0);
            release
        }
        lanes => Release { lanes, have_converged: false, absent: 0 },
    };
    warp.stopped &= !release.lanes;
    Some(release)
}

fn choose(warp: &Warp, loops: &WaitingLoops) -> Option<Release> {
    let mut rest = Some(at_lane_operations(warp)).filter(|&lanes| lanes != 0)?;
    let yielded = yielded(warp);
    let are_known = |known: &AtomicU64| loops_of(warp, yielded) & !known.load(Relaxed) == 0;
    let (mut behind, mut first_unmet) = (yielded, None);
    while let Some(stop) = members(rest).map(|lane| warp.stops[lane]).min() {
        let here = those(rest, |lane| warp.stops[lane] == stop);
        rest &= !here;
        let lanes = if stop.is(Step) {
            if are_known(&loops.waiting) { here } else { 0 }
        } else if stop.is(Converge) {
            let is_complete = behind == 0 || union_of_masks(warp, here) & behind == 0;
            if is_complete && are_known(&loops.stalling) { here } else { 0 }
        } else {
            first_unmet.get_or_insert(here);
            complete_meetings(warp, stop, here)
        };
        if lanes != 0 {
            return Some(Release { lanes, have_converged: stop.is(Converge), absent: 0 });
        }
        if yielded != 0 {
            behind |= here;
        }
    }
    // A GPU may hang here or not. The lanes go on with those that have come.
    let lanes = first_unmet.filter(|_| yielded == 0)?;
    let absent = union_of_masks(warp, lanes) & warp.stopped & !lanes;
    Some(Release { lanes, have_converged: false, absent })
}

/// The lanes, at any site, of each meeting that one of `here` is at and that nobody is missing from.
fn complete_meetings(warp: &Warp, stop: Stop, mut here: u32) -> u32 {
    let mut complete = 0;
    while let Some(first) = members(here).next() {
        // Lanes that have returned count in no mask.
        let mask = warp.masks[first] & warp.stopped;
        let present = those(warp.stopped, |lane| {
            warp.stops[lane].is_like(stop) && warp.masks[lane] & warp.stopped == mask
        });
        if mask & !present == 0 {
            complete |= present;
        }
        here &= !present;
    }
    complete
}

/// Readies the warps of a group for the next round. `is_stalled` says that all the launch's groups
/// have been waiting for a while, and that no other can start.
pub(crate) fn end_round<'a>(
    warps: impl Iterator<Item = &'a mut Warp>,
    loops: &WaitingLoops,
    is_stalled: bool,
) -> Round {
    let mut seen = [const { None }; MAX_GROUP_THREADS as usize / LANES];
    let (mut any_left, mut any_yielded, mut has_news) = (false, false, false);
    for (warp, place) in warps.zip(&mut seen) {
        let yielded = yielded(warp);
        let read_news = those(yielded, |lane| warp.values[lane] != 0) != 0;
        learn(warp, yielded, read_news, loops, is_stalled);
        has_news |= read_news || yielded != warp.notes.yielded;
        warp.notes.ready = yielded;
        any_left |= warp.stopped != 0;
        any_yielded |= yielded != 0;
        *place = Some(warp);
    }
    for Warp { notes, stopped, .. } in seen.into_iter().flatten() {
        match any_yielded {
            true => notes.yielded = notes.ready,
            false => notes.ready = *stopped,
        }
    }
    match (any_yielded, any_left) {
        (true, _) => Round::Yielded { has_news },
        (false, true) => Round::Barrier,
        (false, false) => Round::Last,
    }
}

fn learn(warp: &mut Warp, yielded: u32, read_news: bool, loops: &WaitingLoops, is_stalled: bool) {
    if yielded == 0 || at_lane_operations(warp) == 0 {
        (warp.notes.idle_rounds, warp.notes.busy_rounds) = (0, 0);
        return;
    }
    let (these, notes) = (loops_of(warp, yielded), &mut warp.notes);
    let rounds = if read_news { &mut notes.busy_rounds } else { &mut notes.idle_rounds };
    *rounds = rounds.saturating_add(1);
    let is_stalling = is_stalled || notes.busy_rounds >= BUSY_ROUNDS;
    let is_waiting = is_stalling || notes.idle_rounds >= IDLE_ROUNDS;
    for (known, holds) in [(&loops.waiting, is_waiting), (&loops.stalling, is_stalling)] {
        if holds && these & !known.load(Relaxed) != 0 {
            known.fetch_or(these, Relaxed);
        }
    }
}
