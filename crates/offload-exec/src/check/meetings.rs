//! Follows threads to barriers, lane operations and atomics, and past them.
//!
//! Only the arrival is announced, and the lanes of a warp may arrive one by one. That they have gone on
//! shows when one of them next announces anything. So this needs nothing from either executor.

use offload_kernel_abi::{Operand, Site};

use super::announcement::{Announcement, LANES};
use super::findings::Kind;
use super::group::{GroupChecker, SiteRef};
use super::text;
use crate::warp::those;

/// Lanes that wait for the rest of their mask.
#[derive(Clone, Copy)]
struct Meeting {
    site: SiteRef,
    mask: u32,
    arrived: u32,
}

#[derive(Clone, Default)]
pub struct Warp {
    /// The lanes that are at a barrier, a meeting or an atomic read.
    pub waiting: u32,
    at_barrier: u32,
    acquiring: u32,
    meetings: Vec<Meeting>,
    /// One that went on without some of its mask. That is right only if those go on to return.
    incomplete: Option<Meeting>,
}

/// The first thread to come to a barrier that all must share.
pub type FirstAtBarrier = Option<(SiteRef, usize)>;

fn lowest(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize
}

impl GroupChecker {
    /// Notes that these lanes, of which some were waiting, have gone on.
    pub(super) fn go_on(&mut self, index: usize, lanes: u32) {
        let acquiring = self.warps[index].acquiring & lanes;
        if acquiring != 0 {
            self.order.acquire(index, acquiring, &self.launch.releases);
            self.warps[index].acquiring &= !acquiring;
        }
        while let Some(at) =
            self.warps[index].meetings.iter().position(|it| it.arrived & lanes != 0)
        {
            let meeting = self.warps[index].meetings.swap_remove(at);
            self.complete(index, meeting.site, meeting.mask);
            if meeting.site.action & Site::UNALIGNED == 0 {
                self.miss(index, meeting);
            }
        }
        if self.warps[index].at_barrier & lanes != 0 {
            self.order.barrier();
            self.first_at_barrier = None;
            self.warps.iter_mut().for_each(|warp| (warp.at_barrier, warp.waiting) = (0, 0));
        }
        self.warps[index].waiting &= !lanes;
    }

    /// Notes a meeting that has gone on without some of its mask.
    fn miss(&mut self, index: usize, meeting: Meeting) {
        let warp = &mut self.warps[index];
        warp.incomplete = Some(meeting);
        let at_barrier = self.first_at_barrier.map(|(site, _)| (site, warp.at_barrier));
        let others = warp.meetings.iter().map(|it| (it.site, it.arrived)).chain(at_barrier);
        for (site, lanes) in others.collect::<Vec<_>>() {
            self.wait_elsewhere(index, site, lanes);
        }
    }

    /// Reports if these lanes, which wait at `site`, were missed at a meeting.
    #[inline]
    fn wait_elsewhere(&mut self, index: usize, site: SiteRef, lanes: u32) {
        let missed = |it: &Meeting| it.mask & !it.arrived & lanes;
        if let Some(meeting) = self.warps[index].incomplete.take_if(|it| missed(it) != 0) {
            let [here, there] =
                [meeting.arrived, missed(&meeting)].map(|it| index * LANES + lowest(it));
            self.report_apart(Kind::Mask, (meeting.site, here), (site, there));
        }
    }

    #[cold]
    fn report_apart(&mut self, kind: Kind, here: (SiteRef, usize), there: (SiteRef, usize)) {
        self.report(kind, here.1, &here.0, Some(&there.0), &|this| {
            let (first, second) = (text(here.0.place), text(there.0.place));
            format!("this one at {first}, and thread {:?} at {second}", this.position(there.1))
        });
    }

    fn complete(&mut self, index: usize, site: SiteRef, mask: u32) {
        if site.action & Site::SYNC != 0 {
            self.order.lanes_met(index, mask);
        }
    }

    pub(super) fn arrive_at_barrier(&mut self, op: &Announcement) {
        let own = (SiteRef::new(op.site), op.thread(lowest(op.lanes)));
        self.wait_elsewhere(op.warp, own.0, op.lanes);
        let warp = &mut self.warps[op.warp];
        warp.at_barrier |= op.lanes;
        warp.waiting |= op.lanes;
        if !op.has(Site::UNALIGNED) {
            let first = *self.first_at_barrier.get_or_insert(own);
            if first.0 != own.0 {
                self.report_apart(Kind::Barriers, first, own);
            }
        }
    }

    pub(super) fn arrive_at_meeting(&mut self, op: &Announcement) {
        let (site, mut rest) = (SiteRef::new(op.site), op.lanes);
        if !op.has(Site::UNALIGNED) {
            self.wait_elsewhere(op.warp, site, op.lanes);
        }
        while rest != 0 {
            let mask = op.get(Operand::Value, lowest(rest)) as u32;
            let mut arrived = match op.varies(Operand::Value) {
                true => those(rest, |lane| op.get(Operand::Value, lane) as u32 == mask),
                false => rest,
            };
            rest &= !arrived;
            let warp = &mut self.warps[op.warp];
            let is_same = |it: &Meeting| it.mask == mask && it.site.action == site.action;
            if let Some(at) = warp.meetings.iter().position(is_same) {
                arrived |= warp.meetings.swap_remove(at).arrived;
            }
            if mask & !arrived == 0 {
                self.complete(op.warp, site, mask);
            } else {
                warp.meetings.push(Meeting { site, mask, arrived });
                warp.waiting |= arrived;
            }
        }
    }

    /// What an atomic read tells a thread is known only once it has happened.
    pub(super) fn acquire_later(&mut self, op: &Announcement) {
        let warp = &mut self.warps[op.warp];
        warp.acquiring |= op.lanes;
        warp.waiting |= op.lanes;
    }
}
