//! Judges the announcements of the groups that run one after another in a slot.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use offload_kernel_abi::{Operand, Site, Thread, WarpOperands};

use super::access::{Answer, SiteState, UnwrittenRead};
use super::announcement::{Announcement, LANES};
use super::bounds::{self, Bounds};
use super::findings::{Finding, Kind};
use super::launch::{LaunchChecker, Share};
use super::meetings::{FirstAtBarrier, Warp};
use super::memory::Storage;
use super::order::Order;
use super::race::Race;
use super::shadow::{PAGE_BYTES, PageTable, by_page};
use super::text;
use super::written::Written;
use crate::kernel::position;
use crate::warp::members;

/// A site that is kept beyond its announcement, but not beyond its launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteRef(*const Site);

impl SiteRef {
    pub fn new(site: &Site) -> Self {
        Self(site)
    }
}

impl Deref for SiteRef {
    type Target = Site;

    fn deref(&self) -> &Site {
        // SAFETY: it is a constant of the image, which is loaded while its kernel runs.
        unsafe { &*self.0 }
    }
}

/// For a table that is consulted at every access.
#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    #[inline]
    fn write_usize(&mut self, address: usize) {
        self.0 = (self.0 ^ address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// The launch has to stop, and [`GroupChecker::take_failure`] says why.
pub struct Abort;

/// It lasts for one launch.
pub struct GroupChecker {
    pub(super) launch: Arc<LaunchChecker>,
    /// Where vector code leaves its operands.
    pub operands: Box<std::cell::UnsafeCell<WarpOperands>>,
    pub(super) bounds: Bounds,
    pub(super) sites: HashMap<SiteRef, SiteState, BuildHasherDefault<AddressHasher>>,
    /// What has been reported from here, which is not worded again.
    reported: HashSet<(Kind, SiteRef, Option<SiteRef>)>,
    pub(super) races: Vec<Race>,
    failure: Option<String>,

    /// The running group, as its first thread sees it.
    pub(super) group: Thread,
    pub(super) order: Order,
    pub(super) warps: Vec<Warp>,
    pub(super) first_at_barrier: FirstAtBarrier,
    pub(super) shared_shadow: PageTable,
    pub(super) shared_written: Written,
    /// For each thread, its latest. Empty until there is one.
    pub(super) unwritten_reads: Vec<Option<UnwrittenRead>>,
    /// Whether the launch has stored such a value, so that its read may not be the source.
    pub(super) has_kept_unwritten: bool,
}

impl GroupChecker {
    /// Readies a slot's checker for the group with this number, which `group` describes.
    pub fn begin<'a>(
        own: &'a mut Option<Box<Self>>,
        share: &Share,
        group: &Thread,
        number: u64,
    ) -> &'a mut Self {
        let launch = share.add_group();
        let shared = group.shared as usize..group.shared_end as usize;
        let this = own.get_or_insert_with(|| {
            Box::new(Self {
                launch: Arc::clone(launch),
                operands: Box::default(),
                bounds: Bounds::default(),
                sites: HashMap::default(),
                reported: HashSet::new(),
                races: Vec::new(),
                failure: None,
                group: *group,
                order: Order::default(),
                warps: Vec::new(),
                first_at_barrier: None,
                shared_shadow: PageTable::default(),
                shared_written: Written::new(shared.len()),
                unwritten_reads: Vec::new(),
                has_kept_unwritten: false,
            })
        });
        let threads = group.group.iter().product::<u32>() as usize;
        (this.group, this.first_at_barrier) = (*group, None);
        this.order.begin_group(number, launch.groups, threads);
        this.warps.clear();
        this.warps.resize(threads.div_ceil(LANES), Warp::default());
        forget(&this.shared_shadow, shared.clone());
        this.shared_written.clear();
        this.unwritten_reads.clear();
        this.operands
            .get_mut()
            .quiet
            .iter_mut()
            .filter(|it| shared.contains(&(it.start as usize)))
            .for_each(|it| it.bytes = 0);
        this
    }

    /// Judges what some lanes of `thread`'s warp are about to do.
    #[inline]
    pub fn check(
        &mut self,
        thread: &Thread,
        op: &Announcement,
        answer: &mut Answer,
    ) -> Result<(), Abort> {
        if self.warps[op.warp].waiting & op.lanes != 0 {
            self.go_on(op.warp, op.lanes);
        }
        if Site::is_access(op.site.action) {
            return self.access(thread, op, answer);
        }
        if self.order.has_run_out() {
            self.report(Kind::Unchecked, op.thread(0), op.site, None, &|_| {
                "this group has synchronised too often for its races to be followed further".into()
            });
        }
        match op.site.action {
            _ if op.has(Site::BARRIER) => self.arrive_at_barrier(op),
            _ if op.has(Site::MEET) && self.launch.is_old => {}
            _ if op.has(Site::MEET) => self.arrive_at_meeting(op),
            _ if op.has(Site::FENCE) => {
                self.order.fence(op.warp, op.lanes, !op.has(Site::IN_GROUP))
            }
            _ if op.has(Site::UNWRITTEN) => {
                let what = match op.site.action & !Site::UNWRITTEN {
                    Site::READ => "the address",
                    Site::WRITE => "the output",
                    _ => "the branch",
                };
                self.report_unwritten(op, op.lanes.trailing_zeros() as usize, what);
            }
            _ if op.has(Site::DECLARE) => {
                self.bounds.declare(thread, &op.access(op.lanes.trailing_zeros() as usize))
            }
            Site::MALLOC => members(op.lanes).for_each(|lane| self.malloc(op, lane)),
            Site::FREE => members(op.lanes).for_each(|lane| self.free(op, lane)),
            _ => return members(op.lanes).try_for_each(|lane| self.call(op, lane)),
        }
        Ok(())
    }

    fn call(&mut self, op: &Announcement, lane: usize) -> Result<(), Abort> {
        let address = op.get(Operand::Address, lane);
        if self.bounds.is_code(address) {
            return Ok(());
        }
        let line = text(op.site.place);
        let detail = format!("the call at {line} goes to {address:#x}, which is no code");
        Err(self.abort(Kind::InvalidAddress, op.thread(lane), &line, detail))
    }

    fn malloc(&mut self, op: &Announcement, lane: usize) {
        let [start, bytes] = [Operand::Address, Operand::Bytes].map(|it| op.get(it, lane));
        if start != 0 {
            // Another block may have been here during this launch.
            forget(&self.launch.shadow, start..start + bytes);
            let storage = Storage::Kernel(text(op.site.place));
            self.launch.checker.memory.add(start..start + bytes, 0, storage, true);
        }
    }

    fn free(&mut self, op: &Announcement, lane: usize) {
        let (address, memory) = (op.get(Operand::Address, lane), &self.launch.checker.memory);
        let block = memory.find(address);
        let is_own = |it: &&Arc<_>| -> bool {
            let super::memory::Block { extent, storage, .. } = &***it;
            extent.start == address && matches!(storage, Storage::Kernel(_))
        };
        if address != 0 && !block.as_ref().filter(is_own).is_some_and(|it| memory.free(it)) {
            self.report(Kind::InvalidFree, op.thread(lane), op.site, None, &|_| {
                let place = block
                    .as_ref()
                    .map_or(format!("is {address:#x}"), |it| bounds::place_in_block(address, it));
                let expected = "expected the start of a live block from a kernel's `malloc`";
                format!("the pointer at {} {place}; {expected}", text(op.site.place))
            });
        }
    }

    /// Reports a finding about one or two sites, unless it has done so before.
    #[cold]
    pub(super) fn report(
        &mut self,
        kind: Kind,
        thread: usize,
        site: &Site,
        other: Option<&Site>,
        detail: &dyn Fn(&Self) -> String,
    ) {
        if self.reported.insert((kind, SiteRef::new(site), other.map(SiteRef::new))) {
            let places =
                [Some(site), other].map(|it| it.map_or(String::new(), |it| text(it.place)));
            let finding = Finding::new(kind, detail(self), &[&places[0], &places[1]]);
            self.launch.report(finding, self.who(self.position(thread)));
        }
    }

    /// Reports a finding after which the kernel cannot go on.
    #[cold]
    pub(super) fn abort(
        &mut self,
        kind: Kind,
        thread: usize,
        place: &str,
        detail: String,
    ) -> Abort {
        let finding = Finding::new(kind, detail, &[place]);
        self.failure = Some(self.launch.report(finding, self.who(self.position(thread))));
        Abort
    }

    /// Reports a fault that no announcement foretold.
    pub fn report_fault(&self, kind: Kind, thread: [u32; 3], place: &str, detail: String) {
        self.launch.report(Finding::new(kind, detail, &[place]), self.who(thread));
    }

    /// The text of the finding that ended the launch.
    pub fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }

    /// Makes the device memory at `address` readable, if there is any.
    pub fn open(&self, address: usize) {
        let checker = &self.launch.checker;
        checker.memory.find(address).iter().for_each(|block| checker.guard.open(block));
    }

    pub(super) fn position(&self, thread: usize) -> [u32; 3] {
        position(thread as u64, self.group.group)
    }

    fn who(&self, thread: [u32; 3]) -> String {
        format!("group {:?}, thread {thread:?}", self.group.group_id)
    }
}

impl Drop for GroupChecker {
    fn drop(&mut self) {
        self.shared_shadow.recycle(&self.launch.checker.spare_cells);
    }
}

fn forget(shadow: &PageTable, addresses: std::ops::Range<usize>) {
    for (start, bytes) in by_page(addresses) {
        shadow.page(start).clear(start % PAGE_BYTES..start % PAGE_BYTES + bytes);
    }
}
