//! Decides which lanes of a warp go on, by one rule for both executors.
//!
//! Lanes run until each is at a [`Stop`]. The earliest stop in program order that can be passed then
//! is, so lanes that are behind catch up with those ahead, as they do in lockstep. A lane that yields
//! sits out the rest of the *round*, in which every warp of the group gets one turn.
//!
//! Lanes ahead of one that yields are *blocked* at their stop, so that the warp stays together while it
//! waits for another. But they may own the lock that it wants. So when a launch cannot go on otherwise,
//! the earliest site at which lanes are blocked is opened, and blocks none from then on.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use offload_kernel_abi::StopKind::{Barrier, Converge, Lockstep, Yield};
use offload_kernel_abi::{Stop, WARP_SIZE, Warp};

const LANES: usize = WARP_SIZE as usize;

/// A launch in which some loop keeps reading new things never seems stalled. So a site also opens
/// once a warp has been blocked for this many rounds: the earliest of the *candidates*, at which any
/// warp has been blocked for a part of that time. Lanes at later ones may only be waiting for those.
const PATIENCE: u32 = 1 << 20;
const CANDIDATE_FROM: u32 = PATIENCE / 16;
/// A warp's impatience has its rounds below this bit, and above it the openings that it knows of.
const OPENINGS_SHIFT: u32 = 24;
/// A round counts as so many if such a loop is the one that blocks them.
const WEIGHT_OF_NEWS: u32 = 64;
/// Rounds may be far apart, so this much time between two counts as one more.
const TIME_PER_ROUND: Duration = Duration::from_micros(10);
/// A longer gap counts no more, so that a warp is a candidate for some rounds before its site opens.
const LONGEST_GAP: Duration = Duration::from_millis(500);

thread_local! {
    /// The time, in rounds, since the running group's last round, unless this one does not count. A
    /// group stays with its thread.
    static GAP: Cell<Option<u32>> = const { Cell::new(Some(0)) };
}

/// Says how long ago the group that this thread runs next had its last round. With `None`, its next
/// round tries nobody's patience.
pub(crate) fn set_gap(gap: Option<Duration>) {
    GAP.set(gap.map(|gap| gap.min(LONGEST_GAP).div_duration_f32(TIME_PER_ROUND) as u32));
}

/// The sites of a kernel that block no lanes. Sites that are 1024 apart share a bit.
#[derive(Debug, Default)]
pub(crate) struct OpenSites {
    bits: [AtomicU64; 16],
    /// How many have been opened. Each opening renews the patience of all warps.
    openings: AtomicU32,
    /// The earliest candidate, inverted so that zero stands for none.
    candidate: AtomicU32,
}

impl OpenSites {
    fn place(&self, site: u32) -> (&AtomicU64, u64) {
        (&self.bits[(site / u64::BITS) as usize % self.bits.len()], 1 << (site % u64::BITS))
    }

    fn contains(&self, site: u32) -> bool {
        let (word, bit) = self.place(site);
        word.load(Relaxed) & bit != 0
    }

    pub fn insert(&self, site: u32) {
        let (word, bit) = self.place(site);
        word.fetch_or(bit, Relaxed);
        self.openings.fetch_add(1, Relaxed);
        self.candidate.store(0, Relaxed);
    }
}

/// What is known of a group in which some thread has yielded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Yielded {
    /// False if the group seems to be only waiting.
    pub has_news: bool,
    /// The earliest site whose opening would let some lanes go on.
    pub blocked_at: Option<u32>,
}

/// How a round has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Round {
    /// All threads have returned.
    Last,
    /// All that have not are at a barrier, and pass it in the next round.
    Barrier,
    Yielded(Yielded),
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
#[cfg(feature = "testing")]
pub(crate) fn earliest_stop(warp: &Warp) -> Option<Stop> {
    let stops = members(at_lane_operations(warp)).map(|lane| warp.stops[lane]);
    stops.chain((warp.notes.ready != 0).then_some(Stop::BARRIER)).min()
}

fn union_of_masks(warp: &Warp, lanes: u32) -> u32 {
    members(lanes).fold(0, |union, lane| union | warp.masks[lane])
}

/// Lets the next lanes go, if any can in this round. No lane of the warp is running.
pub(crate) fn next_lanes(warp: &mut Warp, open: &OpenSites) -> Option<u32> {
    let lanes = match std::mem::take(&mut warp.notes.ready) {
        0 => {
            let lanes = choose(warp, |site| open.contains(site))?;
            let given = |lane| if lanes >> lane & 1 == 1 { warp.values[lane] } else { 0 };
            warp.exchange.values = std::array::from_fn(given);
            warp.exchange.ballot = those(u32::MAX, |lane| warp.exchange.values[lane] != 0);
            lanes
        }
        lanes => lanes,
    };
    warp.stopped &= !lanes;
    Some(lanes)
}

fn choose(warp: &Warp, is_open: impl Fn(u32) -> bool) -> Option<u32> {
    let mut rest = Some(at_lane_operations(warp)).filter(|&lanes| lanes != 0)?;
    let yielded = yielded(warp);
    let (mut behind, mut first_unmet) = (yielded, None);
    while let Some(stop) = members(rest).map(|lane| warp.stops[lane]).min() {
        let here = those(rest, |lane| warp.stops[lane] == stop);
        rest &= !here;
        let lanes = if stop.is(Lockstep) || stop.is(Converge) {
            let may_pass =
                behind == 0 || is_open(stop.site()) && union_of_masks(warp, here) & behind == 0;
            if may_pass { here } else { 0 }
        } else {
            first_unmet.get_or_insert(here);
            complete_meetings(warp, stop, here)
        };
        if lanes != 0 {
            return Some(lanes);
        }
        if yielded != 0 {
            behind |= here;
        }
    }
    // A GPU may hang here or not. The lanes go on with those that have come.
    first_unmet.filter(|_| yielded == 0)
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

/// Readies the warps of a group for the next round. `for_each` visits them.
pub(crate) fn end_round(
    mut for_each: impl FnMut(&mut dyn FnMut(&mut Warp)),
    open: &OpenSites,
) -> Round {
    let (mut any_left, mut any_yielded, mut has_news) = (false, false, false);
    let mut blocked_at = None;
    for_each(&mut |warp| {
        let yielded = yielded(warp);
        let read_news = those(yielded, |lane| warp.values[lane] != 0) != 0;
        blocked_at = blocked_at.into_iter().chain(count_blocked_round(warp, read_news, open)).min();
        has_news |= read_news || yielded != warp.notes.yielded;
        warp.notes.ready = yielded;
        any_left |= warp.stopped != 0;
        any_yielded |= yielded != 0;
    });
    for_each(&mut |Warp { notes, stopped, has_parted, .. }| match any_yielded {
        true => notes.yielded = notes.ready,
        false => (notes.ready, *has_parted) = (*stopped, 0),
    });
    match (any_yielded, any_left) {
        (true, _) => Round::Yielded(Yielded { has_news, blocked_at }),
        (false, true) => Round::Barrier,
        (false, false) => Round::Last,
    }
}

/// Counts a round against the patience of a warp whose turn is over, and says where it is blocked.
fn count_blocked_round(warp: &mut Warp, read_news: bool, open: &OpenSites) -> Option<u32> {
    let openings = open.openings.load(Relaxed) << OPENINGS_SHIFT;
    // If a site has been opened since the last round, the rounds start again.
    let rounds = Some(warp.notes.impatience ^ openings).filter(|it| it >> OPENINGS_SHIFT == 0);
    let Some(lanes) = choose(warp, |_| true) else {
        if rounds >= Some(CANDIDATE_FROM) {
            // Any other candidate is named again in its next round.
            open.candidate.store(0, Relaxed);
        }
        warp.notes.impatience = openings;
        return None;
    };
    let site = warp.stops[lanes.trailing_zeros() as usize].site();
    let weight = if read_news { WEIGHT_OF_NEWS } else { 1 };
    let rounds = rounds.unwrap_or(0) + GAP.get().map_or(0, |gap| gap + weight);
    warp.notes.impatience = openings | rounds;
    if rounds >= CANDIDATE_FROM {
        let earliest = !open.candidate.fetch_max(!site, Relaxed).max(!site);
        if rounds >= PATIENCE {
            open.insert(earliest);
        }
    }
    Some(site)
}
