//! Runs the groups of a kernel that may wait, several at a time on one thread.
//!
//! Groups start in rising order, as on a GPU, so one that waits for an earlier one never waits for
//! ever. A thread starts another group when all its own seem to be waiting, up to a limit for the
//! whole launch. Those that have started and not finished are *resident*, and take turns.

use std::io::Write;
use std::time::{Duration, Instant};

use crate::progress::{Poll, Stall};
use crate::slot::{Job, Turn};
use crate::warp::{self, Yielded};
use crate::{Fault, Progress, Workspace};

/// As many groups may be resident as have this many threads, which is about what a large GPU holds.
const RESIDENT_THREADS: usize = 1 << 18;
/// But no more than this, since each takes a few of the process's limited memory mappings.
const MAX_RESIDENT_GROUPS: usize = 1024;
/// The slots that a workspace keeps for the next launch.
const KEPT_SLOTS: usize = 4;

/// The most rounds in a row for a group that has news, before the next group's turn.
const ROUNDS_PER_TURN: usize = 64;

/// A thread's passes try the patience of blocked lanes only this far ahead of the other threads'. One
/// of those may be computing, or off its core, with the lock that the lanes' warp is waiting for.
const PASSES_PER_LAP: usize = 8;

/// A longer gap between two passes counts for at most twice the last. Slow passes recur, whereas one
/// long gap may mean that the whole process was stopped.
const ORDINARY_GAP: Duration = Duration::from_millis(4);

/// How long a thread's groups wait before it starts more. A short wait is cheaper to sit out.
const WAIT_BEFORE_MORE: Duration = Duration::from_micros(20);
/// The same once it has its share of the grid. A group stays with the thread that started it, so
/// threads that are slow to wake should still get theirs.
const WAIT_BEYOND_SHARE: Duration = Duration::from_millis(2);
/// The same for groups that keep reading new things, and so are probably working.
const WAIT_WHILE_BUSY: Duration = Duration::from_millis(10);

/// After so long with no news a thread naps between its passes over its groups.
const IDLE_BEFORE_NAPS: Duration = Duration::from_millis(3);
const NAP: Duration = Duration::from_micros(100);
/// After so long with no news, and no group to start, it votes that the launch has stalled.
const IDLE_BEFORE_VOTE: Duration = Duration::from_millis(4);
const STALL_BEFORE_WARNING: Duration = Duration::from_secs(2);

/// # Safety
///
/// The job's code may run with its launch. The caller clears the workspace's slots afterwards.
pub(crate) unsafe fn run(
    job: Job,
    progress: &Progress,
    workspace: &mut Workspace,
) -> Result<(), Fault> {
    progress.join();
    let mut residents = Residents { job, progress, workspace, count: 0, is_at_limit: false };
    let outcome = residents.run();
    progress.leave();
    workspace.slots.truncate(KEPT_SLOTS);
    outcome
}

/// One thread's groups. Only [`run`] makes one, whose caller vouches for the job.
struct Residents<'a> {
    job: Job<'a>,
    progress: &'a Progress,
    workspace: &'a mut Workspace,
    /// They are in the workspace's first slots, the oldest first.
    count: usize,
    /// Whether its last attempt to start a group has failed.
    is_at_limit: bool,
}

/// What came of giving each group a turn.
#[derive(Default)]
struct Pass {
    has_news: bool,
    has_finished: bool,
    /// The groups that finished while an older one went on waiting, perhaps for more like them.
    overtakers: usize,
    /// The earliest site at which any lanes are blocked.
    blocked_at: Option<u32>,
}

/// How long one thread's groups have been waiting.
struct Clocks {
    since_start_or_finish: Instant,
    since_news: Instant,
    vote: Option<Poll>,
    since_stall: Option<Instant>,
}

impl Clocks {
    fn new(now: Instant) -> Self {
        Self { since_start_or_finish: now, since_news: now, vote: None, since_stall: None }
    }
}

impl Residents<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        // Groups that never yield do not pay for reading a clock.
        let mut clocks: Option<Clocks> = None;
        let (mut last_pass, mut gap) = (None, Duration::ZERO);
        let (mut passes, mut completed_lap) = (0, None);
        while !self.progress.has_failed() {
            // A thread with no group may always start one, or it would have to wait for a place.
            if self.count == 0 && !self.start_group(usize::MAX)? {
                break;
            }
            let poll = self.progress.current_poll();
            completed_lap.take_if(|&mut lap| self.progress.is_lap_over(lap));
            // Blocked lanes stay patient while their warp may be waiting for a group that can yet start.
            let is_full = self.is_at_limit || self.progress.started() == self.job.launch.groups();
            let pass = self.pass((is_full && completed_lap.is_none()).then_some(gap))?;
            passes += usize::from(completed_lap.is_none());
            if passes == PASSES_PER_LAP {
                (passes, completed_lap) = (0, Some(self.progress.complete_lap()));
            }
            if pass.has_news || pass.has_finished {
                self.progress.report_news();
            }
            if pass.has_finished {
                (clocks, last_pass, gap) = (None, None, Duration::ZERO);
                self.start_groups(pass.overtakers)?;
            } else {
                let now = Instant::now();
                let clocks = clocks.get_or_insert(Clocks::new(now));
                let elapsed = now - last_pass.replace(now).unwrap_or(now);
                gap = elapsed.min(2 * gap.max(ORDINARY_GAP / 2));
                self.wait(clocks, now, &pass, poll)?;
            }
        }
        Ok(())
    }

    /// Gives each group a turn. `gap` is the time from one pass to the next, if this one counts.
    fn pass(&mut self, gap: Option<Duration>) -> Result<Pass, Fault> {
        let (mut pass, mut index, mut rounds) = (Pass::default(), 0, 0);
        while index < self.count && !self.progress.has_failed() {
            warp::set_gap(gap.map(|gap| if rounds == 0 { gap } else { Duration::ZERO }));
            // SAFETY: the slot's group has started for this job, and so far only yielded.
            match unsafe { self.workspace.slots[index].resume(self.job)? } {
                Turn::Yielded(Yielded { has_news, blocked_at }) => {
                    pass.has_news |= has_news;
                    pass.blocked_at = pass.blocked_at.into_iter().chain(blocked_at).min();
                    rounds += 1;
                    if !has_news || rounds == ROUNDS_PER_TURN {
                        (index, rounds) = (index + 1, 0);
                    }
                }
                Turn::Finished => {
                    self.workspace.slots[index..self.count].rotate_left(1);
                    (self.count, rounds) = (self.count - 1, 0);
                    self.progress.finish_group();
                    pass.has_finished = true;
                    pass.overtakers += usize::from(index > 0);
                }
            }
        }
        Ok(pass)
    }

    /// Returns whether it could.
    fn start_group(&mut self, limit: usize) -> Result<bool, Fault> {
        let groups = self.job.launch.groups();
        if self.progress.started() == groups || self.progress.resident() >= limit {
            return Ok(false);
        }
        let slot = self.workspace.slot(self.count);
        match slot.reserve(self.job) {
            // The groups that are running may well finish without this one.
            Err(_) if self.count > 0 => return Ok(false),
            reserved => reserved?,
        }
        let Some(group) = self.progress.claim(groups, limit) else { return Ok(false) };
        // SAFETY: the slot is reserved, and the caller of `run` vouches for the job.
        unsafe { slot.start(self.job, group..group + 1) };
        self.count += 1;
        Ok(true)
    }

    /// Starts up to `wanted` groups, and says whether that was any.
    fn start_groups(&mut self, wanted: usize) -> Result<bool, Fault> {
        let limit = (RESIDENT_THREADS / self.job.launch.group_threads()).min(MAX_RESIDENT_GROUPS);
        let before = self.count;
        while self.count < before + wanted && self.start_group(limit)? {}
        if wanted > 0 {
            self.is_at_limit = self.count == before;
        }
        Ok(self.count > before)
    }

    /// Acts on a pass, begun during `poll`, in which no group finished.
    fn wait(
        &mut self,
        clocks: &mut Clocks,
        now: Instant,
        pass: &Pass,
        poll: Poll,
    ) -> Result<(), Fault> {
        // If a new poll has begun since this thread voted, another had news, or a site was opened.
        if pass.has_news || clocks.vote.is_some_and(|vote| vote != poll) {
            *clocks =
                Clocks { since_start_or_finish: clocks.since_start_or_finish, ..Clocks::new(now) };
        }
        let (waited, idle) = (now - clocks.since_start_or_finish, now - clocks.since_news);
        let share = self.job.launch.groups().div_ceil(self.progress.width() as u64);
        let below_share = share.saturating_sub(self.count as u64).min(self.count as u64) as usize;
        // Doubling keeps the passes few that it takes to start a whole grid.
        let wanted = match below_share {
            _ if waited >= WAIT_WHILE_BUSY || idle >= WAIT_BEYOND_SHARE => self.count,
            more if idle >= WAIT_BEFORE_MORE => more,
            _ => 0,
        };
        if self.start_groups(wanted)? {
            *clocks = Clocks::new(Instant::now());
            self.progress.report_news();
            return Ok(());
        }

        if idle >= IDLE_BEFORE_VOTE {
            if clocks.vote.replace(poll).is_none() {
                self.progress.vote(poll, pass.blocked_at);
            }
            match self.progress.stall() {
                None => clocks.since_stall = None,
                Some(Stall { blocked_at: Some(site) }) => {
                    // One more pass shows whether something happened just before the last vote.
                    if clocks.since_stall.replace(now).is_some() {
                        self.job.code.open_sites.insert(site);
                        self.progress.report_news();
                    }
                }
                Some(_) if now - *clocks.since_stall.get_or_insert(now) >= STALL_BEFORE_WARNING => {
                    self.warn()
                }
                Some(_) => {}
            }
        }
        // What they wait for may need this core.
        if idle >= IDLE_BEFORE_NAPS {
            std::thread::sleep(NAP);
        } else if waited >= WAIT_BEFORE_MORE {
            std::thread::yield_now();
        }
        Ok(())
    }

    /// The launch goes on, since its groups may be waiting for the host or for another launch.
    fn warn(&self) {
        let unstarted = self.job.launch.groups() - self.progress.started();
        if unstarted > 0 && self.progress.should_warn() {
            let _ = writeln!(
                std::io::stderr(),
                "liboffload: {}: all {} running groups are waiting, and the other {unstarted} \
                 cannot start until one ends; if they wait for those, launch fewer groups",
                self.job.code.title(),
                self.progress.resident(),
            );
        }
    }
}
