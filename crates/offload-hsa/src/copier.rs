//! Giving copies to the runtime only once they can run.
//!
//! ROCr has a few copy queues for each GPU. All its clients share them, and it loads code through one
//! of them. A copy that waited there for a kernel would hold up all of that, so it waits here instead,
//! and a thread *issues* it when the kernel has finished. Its signal is pending from the start, so
//! later packets and events need not know of the delay.

use crate::fault::Cause;
use crate::gpu::Gpu;
use crate::ring::BARRIER_SIGNALS;
use crate::runtime::Outcome;
use crate::runtime::ffi::*;
use crate::signal::{self, Engine, Ticket};
use crate::strided::Rows;
use crate::track::Point;
use offload_hal::{Result, error};
use offload_sync::{CpuSet, Mutex, Pool, Rank};
use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, ptr};

/// The most unfinished copies that the runtime has from us. It takes up to two packets for each, in
/// a queue of 64, and when that is full it spins under a lock that all copies need. This leaves half
/// of the queue to other libraries.
const MAX_ISSUED: usize = 16;

/// A copy between memory that both agents can reach. The ranges do not overlap.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) to: (usize, hsa_agent_t),
    pub(crate) from: (usize, hsa_agent_t),
    pub(crate) size: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Request {
    Linear(Transfer),
    Rectangle(Rows),
    /// The rows of a rectangle that the runtime refused, from this one on.
    RowsFrom(Rows, usize),
}

/// The way to the runtime for all copies of one GPU. Its thread starts when one first has to wait.
pub(crate) struct Copier {
    pool: Arc<Pool>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Oldest first, so a copy comes after those that it waits for.
    waiting: VecDeque<Job>,
    /// The ticket of each copy that the runtime has, and those that it waits for.
    issued: Vec<(Arc<Ticket>, Point)>,
    /// Present while the thread serves `waiting`. Finishing it wakes the thread.
    alarm: Option<Arc<Ticket>>,
}

struct Job {
    request: Request,
    awaited: Point,
    ticket: Arc<Ticket>,
}

impl Default for Copier {
    fn default() -> Self {
        Self {
            pool: Pool::for_blocking("offload-copier", CpuSet::of_process()),
            state: Arc::new(Mutex::new(Rank::Ring, State::default())),
        }
    }
}

impl Drop for Copier {
    fn drop(&mut self) {
        self.pool.stop();
    }
}

impl Copier {
    /// Has a copy made after `awaited`, and then finishes `ticket`. It never waits. After an error, no
    /// part of the copy is pending.
    ///
    /// # Safety
    ///
    /// The ticket must be pending and new. The ranges must stay valid until it has finished.
    pub(crate) unsafe fn submit(
        &self,
        gpu: &Arc<Gpu>,
        request: Request,
        awaited: Point,
        ticket: Arc<Ticket>,
    ) -> Result {
        let (mut job, mut state) = (Job { request, awaited, ticket }, self.state.lock());
        // SAFETY: the caller vouches for the ranges.
        if state.obstacles(&mut job).is_none() && unsafe { state.issue(gpu, &mut job) }? {
            return Ok(());
        }
        if let Some(alarm) = &state.alarm {
            alarm.finish();
        } else {
            (self.pool.ensure_started())
                .map_err(|cause| error!(OutOfResources, "cannot start a thread: {cause}"))?;
            let alarm = Arc::clone(state.alarm.insert(Ticket::new(gpu, Engine::Ring)?));
            let (gpu, state) = (Arc::clone(gpu), Arc::clone(&self.state));
            self.pool.spawn(move || serve(&gpu, &state, alarm));
        }
        state.waiting.push_back(job);
        Ok(())
    }
}

/// Issues the waiting copies until none is left, or gives them up after a fault.
fn serve(gpu: &Arc<Gpu>, shared: &Mutex<State>, alarm: Arc<Ticket>) {
    let mut state = loop {
        let mut state = shared.lock();
        // SAFETY: others touch the alarm only under the lock, or after a fault. It is set before we
        // look for one, so that `Gpu::stop`, which clears it, cannot come in between unnoticed.
        unsafe { alarm.set_pending(true) };
        match gpu.health().and_then(|()| state.issue_all(gpu)) {
            Ok(_) if state.waiting.is_empty() => break state,
            Ok(mut obstacles) => {
                drop(state);
                obstacles.push(Arc::clone(&alarm));
                signal::wait_for_any(&gpu.hsa, &obstacles);
                gpu.patrol();
            }
            Err(refusal) => {
                gpu.fault.note(Cause::Refusal(refusal));
                drop(state);
                // First, so that no kernel runs behind a copy that was never made.
                gpu.stop();
                break shared.lock();
            }
        }
    };
    alarm.finish();
    state.alarm = None;
    mem::take(&mut state.waiting).iter().for_each(|job| job.ticket.finish());
}

impl State {
    /// Gives `None` if the job can be issued, and otherwise the tickets to watch for its sake. There
    /// are none if it waits for another job. It may wait for issued copies in the runtime: they always
    /// move on.
    fn obstacles(&mut self, job: &mut Job) -> Option<Point> {
        self.issued.retain(|(ticket, _)| !ticket.has_finished());
        let issued = || self.issued.iter().map(|(ticket, _)| ticket);
        if self.issued.len() >= MAX_ISSUED {
            return Some(issued().cloned().collect());
        }
        job.awaited.retain(|ticket| !ticket.has_finished());
        let is_issued = |ticket| issued().any(|other| Arc::ptr_eq(ticket, other));
        match job.awaited.iter().find(|ticket| !is_issued(ticket)) {
            Some(ticket) if ticket.engine == Engine::Copy => Some(Vec::new()),
            Some(ticket) => Some(vec![Arc::clone(ticket)]),
            // More would take a second barrier packet.
            None => (job.awaited.len() > BARRIER_SIGNALS).then(|| job.awaited.clone()),
        }
    }

    /// Issues all that can be, and gives the tickets of which one must finish before more can.
    fn issue_all(&mut self, gpu: &Arc<Gpu>) -> Result<Point> {
        let (mut watched, mut index) = (Point::new(), 0);
        let mut waiting = mem::take(&mut self.waiting);
        let outcome = loop {
            let Some(job) = waiting.get_mut(index) else { break Ok(watched) };
            match self.obstacles(job) {
                Some(issued) if self.issued.len() >= MAX_ISSUED => {
                    watched.extend(issued);
                    break Ok(watched);
                }
                Some(obstacles) => {
                    watched.extend(obstacles);
                    index += 1;
                }
                // SAFETY: whoever submitted the job vouched for its ranges.
                None => match unsafe { self.issue(gpu, job) } {
                    Ok(true) => drop(waiting.remove(index)),
                    Ok(false) => {}
                    Err(refusal) => break Err(refusal),
                },
            }
        };
        self.waiting = waiting;
        outcome
    }

    /// Makes one call of the runtime for a job that has no obstacle. Says whether that was its last.
    ///
    /// # Safety
    ///
    /// The job's ranges must stay valid until its ticket has finished.
    unsafe fn issue(&mut self, gpu: &Arc<Gpu>, job: &mut Job) -> Result<bool> {
        let (mut ticket, agent) = (Arc::clone(&job.ticket), gpu.facts.agent);
        let signals: Vec<_> = job.awaited.iter().map(|ticket| ticket.signal).collect();
        // ROCr refuses an empty list unless it is null.
        let (count, list) =
            (signals.len() as u32, if signals.is_empty() { ptr::null() } else { signals.as_ptr() });
        let start = |transfer: Transfer, signal| -> Outcome {
            let Transfer { to: (to, receiver), from: (from, sender), size } = transfer;
            // SAFETY: the signals are kept in `issued`, and the caller vouches for the ranges.
            unsafe {
                gpu.hsa.hsa_amd_memory_async_copy(
                    to as _, receiver, from as _, sender, size, count, list, signal,
                )
            }
        };
        match job.request {
            Request::Linear(transfer) => start(transfer, ticket.signal),
            Request::Rectangle(rows) => {
                // SAFETY: as above.
                match unsafe { rows.start(gpu, count, list, ticket.signal) } {
                    Ok(false) => {
                        job.request = Request::RowsFrom(rows, 0);
                        return Ok(false);
                    }
                    outcome => outcome.map(drop),
                }
            }
            Request::RowsFrom(rows, index) if index + 1 == rows.count() => {
                start(rows.row(agent, index), ticket.signal)
            }
            Request::RowsFrom(rows, index) => {
                ticket = Ticket::new(gpu, Engine::Copy)?;
                // SAFETY: the ticket is new.
                unsafe { ticket.set_pending(true) };
                job.request = Request::RowsFrom(rows, index + 1);
                start(rows.row(agent, index), ticket.signal).inspect_err(|_| ticket.finish())
            }
        }
        .map_err(|failure| gpu.error(failure))?;
        let is_last = Arc::ptr_eq(&ticket, &job.ticket);
        let awaited = mem::replace(&mut job.awaited, vec![Arc::clone(&ticket)]);
        self.issued.push((ticket, awaited));
        Ok(is_last)
    }
}
