//! Takes an access through its three checks: its bounds, the bytes that were written, and races.

use offload_kernel_abi::{ByteMask, Operand, QuietRange, Site, Thread};

use super::announcement::{Announcement, LANES, Run, Runs};
use super::bounds::{Access, Region, Space};
use super::findings::Kind;
use super::group::{Abort, GroupChecker, SiteRef};
use super::race::{Race, Recorder};
use super::shadow::{Cell, Class, Spread};
use super::written::Written;
use super::{counted, text};
use crate::kernel::position;
use crate::warp::members;

/// So many unwritten bytes in a row may be the padding of a struct that is copied.
const MAX_PADDING: usize = 15;
const MASK_BYTES: usize = ByteMask::BITS as usize;

/// What a launch has learnt of a site.
pub struct SiteState {
    number: u16,
    /// That of its last access, and nearly always of its next.
    region: Region,
    /// Whether its accesses there need no cells.
    is_quiet: bool,
}

/// What the code learns from an announcement.
pub struct Answer<'a> {
    /// For each lane, the mask of what it reads. They start as zero.
    pub unwritten: &'a mut [ByteMask; LANES],
    /// Empty for scalar code.
    pub quiet: &'a mut [QuietRange],
}

/// The likely source of an unwritten value.
#[derive(Clone)]
pub struct UnwrittenRead {
    site: SiteRef,
    address: usize,
    region: Region,
}

impl Announcement<'_> {
    #[inline]
    pub(super) fn access(&self, lane: usize) -> Access {
        let [base, object, address, bytes] =
            [Operand::Base, Operand::Object, Operand::Address, Operand::Bytes]
                .map(|it| self.get(it, lane));
        Access { base, object, address, bytes, writes: self.has(Site::WRITE) }
    }

    fn describe(&self, lane: usize) -> String {
        let bytes = counted(self.get(Operand::Bytes, lane), "byte");
        format!("the {} of {bytes} at {}", verb(self.site), text(self.site.place))
    }
}

fn verb(site: &Site) -> &'static str {
    match (site.action & Site::ATOMIC != 0, site.action & Site::WRITE != 0) {
        (true, true) => "atomic write",
        (true, false) => "atomic read",
        (false, true) => "write",
        (false, false) => "read",
    }
}

/// What the quick path leaves to the slow one.
enum Remainder {
    /// The site's region does not serve the run, and nothing is done yet.
    Everything,
    /// Its races are recorded, but it reads or stores unwritten bytes or has found a race.
    Reports { has_unwritten: bool },
}

impl GroupChecker {
    #[inline]
    pub(super) fn access(
        &mut self,
        thread: &Thread,
        op: &Announcement,
        answer: &mut Answer,
    ) -> Result<(), Abort> {
        let mut runs = op.runs();
        while let Some((run, remainder)) = self.pass(op, &mut runs, answer) {
            match remainder {
                Remainder::Everything => {
                    let is_served = self.find_region(thread, op, run.first)?;
                    runs.put_back(run, is_served);
                }
                Remainder::Reports { has_unwritten } => self.finish(op, run, has_unwritten, answer),
            }
        }
        if op.has(Site::ATOMIC | Site::VOLATILE) {
            self.synchronise(thread, op);
        }
        Ok(())
    }

    /// Checks runs until one needs more than the usual.
    fn pass(
        &mut self,
        op: &Announcement,
        runs: &mut Runs,
        answer: &mut Answer,
    ) -> Option<(Run, Remainder)> {
        let launch = &*self.launch;
        let new = || SiteState {
            number: launch.number_of(op.site),
            region: Region::nothing(),
            is_quiet: false,
        };
        let SiteState { number, region, is_quiet } =
            self.sites.entry(SiteRef::new(op.site)).or_insert_with(new);
        let is_shared = region.space == Space::Shared;
        let class = Class::of(op.site.action, is_shared);
        let cell = Cell::new(self.order.time_of_access(class.is_atomic()), op.thread(0), *number);
        let has_races = (is_shared || region.space == Space::Global && !launch.is_old)
            && !self.order.has_run_out()
            && !*is_quiet;
        let written = written(region, &self.shared_written, &self.group);
        let mut recorder = Recorder {
            op,
            class,
            cell,
            order: &self.order,
            releases: &launch.releases,
            shadow: if is_shared { &self.shared_shadow } else { &launch.shadow },
            spares: &launch.checker.spare_cells,
            trusts_warps: launch.is_old,
            races: &mut self.races,
        };
        let alignment = (op.site.alignment as usize).saturating_sub(1);
        let may_store_unwritten =
            op.varies(Operand::Unwritten) || op.get(Operand::Unwritten, 0) != 0;

        // With one base and size, a lane's address is all that tells it from the first.
        let first = op.access(op.lanes.trailing_zeros() as usize);
        let is_alike =
            ![Operand::Base, Operand::Object, Operand::Bytes].iter().any(|&it| op.varies(it));
        if *is_quiet && is_alike && region.serves(&first) {
            offer_quiet_range(answer, first.base, region, written);
            let last_offset = region.extent.len() - first.bytes;
            let is_fine = |address: usize| {
                address.wrapping_sub(region.extent.start) <= last_offset
                    && address & alignment == 0
                    && written.is_none_or(|(it, start)| {
                        it.has_all(address - start..address - start + first.bytes)
                    })
            };
            if members(op.lanes).all(|lane| is_fine(op.get(Operand::Address, lane))) {
                return None;
            }
        }
        for run in runs.filter(|run| run.bytes != 0) {
            let lane = if is_alike { first } else { op.access(run.first) };
            let access = Access { address: run.address, bytes: run.total(), ..lane };
            let strides = if run.count > 1 && !run.is_repeated { run.bytes } else { 0 };
            if !region.serves(&access) || (run.address | strides) & alignment != 0 {
                return Some((run, Remainder::Everything));
            }
            if has_races {
                recorder.record(run);
            }
            let mut lanes = run.first..run.first + run.count;
            let mut has_unwritten =
                may_store_unwritten && lanes.any(|it| op.get(Operand::Unwritten, it) != 0);
            if let Some((written, start)) = written.filter(|_| !has_unwritten) {
                let range = run.address - start..run.address - start + access.bytes;
                match op.has(Site::READ) {
                    true => has_unwritten = !written.has_all(range),
                    false if access.writes => written.mark(range),
                    false => {}
                }
            }
            if has_unwritten || !recorder.races.is_empty() {
                return Some((run, Remainder::Reports { has_unwritten }));
            }
        }
        None
    }

    #[cold]
    fn finish(&mut self, op: &Announcement, run: Run, has_unwritten: bool, answer: &mut Answer) {
        let region = self.sites[&SiteRef::new(op.site)].region.clone();
        std::mem::take(&mut self.races)
            .into_iter()
            .for_each(|it| self.report_race(op, &region, &it));
        if has_unwritten && op.has(Site::WRITE) {
            answer.quiet.fill(QuietRange::default());
        }
        for lane in run.each_lane().filter(|_| has_unwritten) {
            answer.unwritten[lane.first] = self.follow_unwritten(op, &region, lane);
        }
    }

    /// Gives the site the region of this lane's access, and says whether that lies within it.
    #[cold]
    fn find_region(
        &mut self,
        thread: &Thread,
        op: &Announcement,
        lane: usize,
    ) -> Result<bool, Abort> {
        let access = op.access(lane);
        let (region, trouble) = self.bounds.judge(&self.launch, thread, &access);
        if let Some(trouble) = trouble {
            let detail =
                || format!("{} {}", op.describe(lane), region.explain(trouble.kind, &access));
            if !trouble.is_harmless {
                return Err(self.abort(
                    trouble.kind,
                    op.thread(lane),
                    &text(op.site.place),
                    detail(),
                ));
            }
            self.report(trouble.kind, op.thread(lane), op.site, None, &|_| detail());
        }
        let alignment = op.site.alignment.max(1) as usize;
        if !access.address.is_multiple_of(alignment) {
            let (what, address) = (op.describe(lane), access.address);
            let detail = format!("{what} is at {address:#x}, and needs a multiple of {alignment}");
            return Err(self.abort(
                Kind::Misaligned,
                op.thread(lane),
                &text(op.site.place),
                detail,
            ));
        }
        let is_served = region.serves(&access);
        let is_quiet = op.has(Site::QUIET) && self.bounds.is_quiet(&self.launch, &region);
        self.sites
            .entry(SiteRef::new(op.site))
            .and_modify(|it| (it.region, it.is_quiet) = (region, is_quiet));
        Ok(is_served)
    }

    /// Notes what an atomic or volatile access signals to other threads, or learns from them.
    fn synchronise(&mut self, thread: &Thread, op: &Announcement) {
        let address = op.get(Operand::Address, op.lanes.trailing_zeros() as usize) as *mut u8;
        let is_shared = (thread.shared..thread.shared_end).contains(&address);
        // CUDA's atomics are all relaxed, and within a group its users make locks of these regardless.
        if op.has(Site::RELEASE) || op.has(Site::SWAP) && is_shared {
            self.order.fence(op.warp, op.lanes, op.has(Site::RELEASE));
        }
        if op.has(Site::WRITE) {
            self.order.release(op.warp, op.lanes, &self.launch.releases);
        }
        if op.has(Site::ACQUIRE) || op.has(Site::READ) && !op.has(Site::ATOMIC) && !is_shared {
            self.acquire_later(op);
        }
    }

    /// Does for one lane what a run without unwritten bytes does not need, and gives the mask of its read.
    fn follow_unwritten(&mut self, op: &Announcement, region: &Region, lane: Run) -> ByteMask {
        let whole = ByteMask::MAX >> (MASK_BYTES - lane.bytes.min(MASK_BYTES));
        let range = |start: usize| lane.address - start..lane.address - start + lane.bytes;
        let is_long = lane.bytes > MASK_BYTES;
        let read = match written(region, &self.shared_written, &self.group)
            .filter(|_| op.has(Site::READ))
        {
            Some((written, start)) if is_long => {
                written.has_gap(range(start), MAX_PADDING + 1).into()
            }
            Some((written, start)) => written.missing(range(start)) as ByteMask,
            None => 0,
        };
        if read != 0 {
            self.unwritten_reads.resize(self.warps.len() * LANES, None);
            let read = UnwrittenRead {
                site: SiteRef::new(op.site),
                address: lane.address + read.trailing_zeros() as usize,
                region: region.clone(),
            };
            self.unwritten_reads[op.thread(lane.first)] = Some(read);
        }
        if !op.has(Site::WRITE) {
            return read;
        }

        let mut stored = op.get(Operand::Unwritten, lane.first) as ByteMask & whole;
        if read != 0 && !op.has(Site::EXCHANGE) {
            stored = whole;
        }
        let may_be_padding = op.has(Site::COPY) && !is_long && stored != whole;
        if stored != 0 && region.space == Space::Global && !may_be_padding {
            self.report_unwritten(op, lane.first, &format!("the {}", verb(op.site)));
            stored = 0;
        }
        self.has_kept_unwritten |= stored != 0;
        match written(region, &self.shared_written, &self.group) {
            Some((written, start)) if is_long => written.mark(range(start)),
            Some((written, start)) => written.set_missing(range(start), stored.into()),
            None => {}
        }
        read
    }

    /// Reports that `what` depends on a value that nobody wrote.
    #[cold]
    pub(super) fn report_unwritten(&mut self, op: &Announcement, lane: usize, what: &str) {
        self.report(Kind::Unwritten, op.thread(lane), op.site, None, &|this| {
            let start = format!("{what} at {} depends on", text(op.site.place));
            // A shuffle may have brought it from another lane, and shared memory from another warp.
            let threads = [op.thread(lane)].into_iter().chain(op.thread(0)..op.thread(LANES)).chain(0..this.unwritten_reads.len());
            let Some(read) = threads.into_iter().find_map(|it| this.unwritten_reads.get(it)?.as_ref()) else {
                return format!("{start} a variable that was never set");
            };
            let memory = if read.region.space == Space::Shared { "shared" } else { "device" };
            let (line, place) = (text(read.site.place), read.region.place(read.address));
            let copied = if this.has_kept_unwritten { ", or which got such a value" } else { "" };
            format!("{start} uninitialised {memory} memory: the read at {line} {place}, which nobody wrote{copied}")
        });
    }

    fn report_race(&mut self, op: &Announcement, region: &Region, race: &Race) {
        let (launch, earlier) = (self.launch.clone(), race.earlier);
        let other = launch.site(earlier.site());
        let is_shared = region.space == Space::Shared;
        let classes = [Class::of(op.site.action, is_shared), race.earlier_class];
        let is_atomic =
            [Some(op.site), other].iter().flatten().any(|it| it.action & Site::ATOMIC != 0);
        let kind = match is_shared {
            _ if classes.contains(&Class::Read) && is_atomic => Kind::BesideAtomics,
            true => Kind::SharedRace,
            false => Kind::GlobalRace,
        };
        self.report(kind, race.thread, op.site, other, &|this| {
            let is_near = this.order.is_of_this_group(earlier);
            let who = match earlier.thread() {
                thread if !is_near => {
                    let group = position(this.order.group_of(earlier), this.group.grid);
                    format!("group {group:?}, thread {:?}", this.position(thread))
                }
                _ if earlier.spread() == Spread::Grid => "several groups, one of them".into(),
                thread if thread == race.thread => "several threads, one of them".into(),
                thread => format!("thread {:?}", this.position(thread)),
            };
            let (verb, line) =
                other.map_or(("access", "another line".into()), |it| (verb(it), text(it.place)));
            let order =
                if is_near && earlier.spread() != Spread::Grid { "no barrier" } else { "nothing" };
            let (access, place) = (op.describe(race.thread % LANES), region.place(race.address));
            format!("{access} {place}, and {order} separates it from the {verb} by {who} at {line}")
        });
    }
}

/// The written bytes of a region, and the address from which they count. Absent if all count as written.
#[inline]
fn written<'a>(
    region: &'a Region,
    shared: &'a Written,
    group: &Thread,
) -> Option<(&'a Written, usize)> {
    match region.space {
        Space::Shared => Some((shared, group.shared as usize)),
        _ => Some((region.block()?.written()?, region.extent.start)),
    }
}

/// Lets vector code skip the quiet reads from `base` that are in the written start of its region.
fn offer_quiet_range(
    answer: &mut Answer,
    base: usize,
    region: &Region,
    written: Option<(&Written, usize)>,
) {
    let (base, extent) = (base as u64, &region.extent);
    let index = base.wrapping_mul(QuietRange::FACTOR) >> (u64::BITS - QuietRange::INDEX_BITS);
    let Some(range) = answer.quiet.get_mut(index as usize) else { return };
    let bytes = match (region.block(), written) {
        (Some(block), _) => block.written_prefix(),
        (_, Some((written, start))) => {
            written.end_of_written(extent.start - start..extent.end - start) + start - extent.start
        }
        _ => extent.len(),
    };
    *range = QuietRange { base, start: extent.start as u64, bytes: bytes as u64 };
}
