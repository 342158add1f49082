//! What some lanes of a warp are about to do, from either executor.

use offload_kernel_abi::{OPERANDS, Operand, Site, WARP_SIZE};

use crate::warp::those;

pub const LANES: usize = WARP_SIZE as usize;

pub struct Announcement<'a> {
    pub site: &'a Site,
    pub warp: usize,
    pub lanes: u32,
    pub uniform: &'a [u64; OPERANDS],
    /// The rest is as for [`offload_kernel_abi::Services::check_warp`].
    pub each: &'a [[u64; LANES]; OPERANDS],
    pub varying: u32,
    pub follows: u32,
    pub repeats: u32,
}

/// Neighbouring lanes that access consecutive memory, or all the same, from one base.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: usize,
    pub count: usize,
    pub address: usize,
    /// What each lane accesses.
    pub bytes: usize,
    pub is_repeated: bool,
}

impl Run {
    /// All that it accesses.
    #[inline]
    pub fn total(self) -> usize {
        if self.is_repeated { self.bytes } else { self.bytes * self.count }
    }

    /// One of its lanes.
    #[inline]
    pub fn only(self, lane: usize) -> Self {
        let offset = if self.is_repeated { 0 } else { (lane - self.first) * self.bytes };
        Self { first: lane, count: 1, address: self.address.wrapping_add(offset), ..self }
    }

    pub fn each_lane(self) -> impl Iterator<Item = Self> {
        (self.first..self.first + self.count).map(move |lane| self.only(lane))
    }
}

impl<'a> Announcement<'a> {
    /// For the thread with this number in its group.
    #[inline]
    pub fn of_thread(site: &'a Site, thread: usize, uniform: &'a [u64; OPERANDS]) -> Self {
        let (warp, lanes, each) = (thread / LANES, 1 << (thread % LANES), &[[0; LANES]; OPERANDS]);
        Self { site, warp, lanes, uniform, each, varying: 0, follows: 0, repeats: 0 }
    }

    #[inline]
    pub fn varies(&self, operand: Operand) -> bool {
        self.varying >> operand as u32 & 1 != 0
    }

    #[inline]
    pub fn get(&self, operand: Operand, lane: usize) -> usize {
        let index = operand as usize;
        (if self.varies(operand) { self.each[index][lane % LANES] } else { self.uniform[index] })
            as usize
    }

    #[inline]
    pub fn has(&self, action: u32) -> bool {
        self.site.action & action != 0
    }

    #[inline]
    pub fn thread(&self, lane: usize) -> usize {
        self.warp * LANES + lane
    }

    /// Cuts its lanes into runs.
    #[inline]
    pub fn runs(&self) -> Runs<'_> {
        let lanes = self.lanes;
        let mut joined = lanes & lanes << 1;
        for operand in [Operand::Bytes, Operand::Base, Operand::Object] {
            if self.varies(operand) {
                joined &= self.like_the_lane_before(operand);
            }
        }
        Runs {
            op: self,
            rest: lanes,
            follows: self.follows & joined,
            repeats: self.repeats & joined,
        }
    }

    #[inline(never)]
    fn like_the_lane_before(&self, operand: Operand) -> u32 {
        let values = &self.each[operand as usize];
        those(u32::MAX, |lane| values[lane] == values[lane.saturating_sub(1)])
    }
}

pub struct Runs<'a> {
    op: &'a Announcement<'a>,
    rest: u32,
    follows: u32,
    repeats: u32,
}

impl Runs<'_> {
    /// Has a run come again without its first lane, and that lane by itself if it `is_kept`.
    pub fn put_back(&mut self, run: Run, is_kept: bool) {
        let first = 1 << run.first;
        self.rest |= u32::MAX >> (LANES - run.count) << run.first;
        self.rest &= if is_kept { u32::MAX } else { !first };
        (self.follows, self.repeats) = (self.follows & !(first << 1), self.repeats & !(first << 1));
    }
}

impl Iterator for Runs<'_> {
    type Item = Run;

    #[inline]
    fn next(&mut self) -> Option<Run> {
        let first = (self.rest != 0).then(|| self.rest.trailing_zeros() as usize)?;
        let length = |joined: u32| (joined >> first >> 1).trailing_ones();
        let (following, repeating) = (length(self.follows), length(self.repeats));
        let count = 1 + following.max(repeating) as usize;
        self.rest &= (u64::MAX << (first + count)) as u32;
        let (address, bytes) =
            (self.op.get(Operand::Address, first), self.op.get(Operand::Bytes, first));
        Some(Run { first, count, address, bytes, is_repeated: repeating > 0 })
    }
}
