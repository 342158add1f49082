//! Signals, and the thread that runs their handlers.
//!
//! A handle is the address of the value, as in ROCr, so that reading one takes no lock.

use crate::call::{Call, entries};
use crate::queue;
use crate::status::*;
use crate::system::TICKS_PER_SECOND;
use crate::world::{self, Guard, Id, World, finding};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering::*};
use std::time::{Duration, Instant};

/// `!OPTIONS.checks`, from `hsa_init` on, where it is cheaper to read.
pub static UNCHECKED: AtomicBool = AtomicBool::new(false);

/// How many signals are destroyed after one before its handle means something again.
const QUARANTINE: usize = 4096;
const GPU_ONLY: u64 = 1;

/// Never freed.
#[derive(Default)]
pub struct Cell {
    pub value: AtomicI64,
    is_alive: AtomicBool,
    /// The queue whose doorbell it is, or 0.
    queue: AtomicUsize,
}

#[derive(Default)]
pub struct Record {
    pub queue: Option<Id>,
    is_gpu_only: bool,
    /// How many pending packets and copies will decrement it.
    completes: usize,
    /// How many depend on it.
    holds_up: usize,
    /// The GPU whose profiled packet last completed it, and when that started and ended.
    pub times: Option<(usize, [u64; 2])>,
}

pub struct Handler {
    signal: Id,
    condition: (u32, i64),
    call: unsafe extern "C" fn(i64, usize) -> bool,
    data: usize,
}

/// The signals of a packet or a copy.
#[derive(Clone, Default)]
pub struct Links {
    pub dependencies: Vec<Id>,
    pub completion: Option<Id>,
}

pub fn cell(signal: Id) -> &'static Cell {
    // SAFETY: a handle is the address of a cell. Any other would crash ROCr too.
    unsafe { &*(signal as *const Cell) }
}

fn is_met((condition, operand): (u32, i64), value: i64) -> bool {
    [value == operand, value != operand, value < operand, value >= operand][condition as usize]
}

impl Links {
    /// A dependency is met by exactly 0, so a failed copy strands what follows it.
    pub fn are_met(&self) -> bool {
        self.dependencies.iter().all(|&signal| cell(signal).value.load(Acquire) == 0)
    }
}

impl World {
    pub fn create_signal(&mut self, value: i64, record: Record) -> Id {
        let reused = (self.dead_signals.len() > QUARANTINE).then(|| self.dead_signals.pop_front());
        let signal =
            reused.flatten().unwrap_or_else(|| Box::into_raw(Box::<Cell>::default()) as Id);
        cell(signal).value.store(value, Relaxed);
        cell(signal).queue.store(record.queue.unwrap_or(0), Relaxed);
        cell(signal).is_alive.store(true, Release);
        self.signals.insert(signal, record);
        signal
    }

    pub fn create_doorbell(&mut self, queue: Id) -> Id {
        self.create_signal(-1, Record { queue: Some(queue), ..Record::default() })
    }

    pub fn destroy_signal(&mut self, signal: Id) {
        self.signals.remove(&signal);
        self.dead_signals.push_back(signal);
        cell(signal).is_alive.store(false, Release);
    }

    /// Notes that work refers to the signals, or says which rule that would break.
    pub fn link(&mut self, links: &Links) -> std::result::Result<(), &'static str> {
        if !links
            .dependencies
            .iter()
            .chain(&links.completion)
            .all(|it| self.signals.contains_key(it))
        {
            return Err("it names a signal that does not exist");
        }
        let is_spent = |it: Id| cell(it).value.load(Acquire) <= self.signals[&it].completes as i64;
        // After a fault, a client clears signals to let stranded copies through.
        if links.completion.is_some_and(is_spent) && !self.queues.values().any(|it| it.is_dead) {
            return Err("its completion signal has no count left for it");
        }
        self.count(links, 1);
        if let Some(record) = links.completion.and_then(|it| self.signals.get_mut(&it)) {
            record.times = None;
        }
        Ok(())
    }

    /// Undoes [`Self::link`], and adds `change` to the completion signal.
    pub fn unlink(&mut self, links: &Links, change: i64) {
        self.count(links, -1);
        links.completion.into_iter().for_each(|it| _ = cell(it).value.fetch_add(change, AcqRel));
        world::changed();
    }

    fn count(&mut self, links: &Links, change: isize) {
        let dependencies = links.dependencies.iter().map(|signal| (signal, false));
        for (signal, completes) in dependencies.chain(links.completion.iter().map(|it| (it, true)))
        {
            if let Some(record) = self.signals.get_mut(signal) {
                let count = if completes { &mut record.completes } else { &mut record.holds_up };
                *count = count.saturating_add_signed(change);
            }
        }
    }
}

impl Call {
    fn signal(&self, signal: Id) -> Result<&Record> {
        let record = self.signals.get(&signal).filter(|record| record.queue.is_none());
        record.ok_or_else(|| self.refuse(INVALID_SIGNAL, "there is no such signal"))
    }
}

fn run_handlers(_: Id) -> Guard {
    let mut world = world::lock();
    while world.users > 0 {
        let value = |handler: &Handler| cell(handler.signal).value.load(Acquire);
        let Some(index) = world.handlers.iter().rposition(|it| is_met(it.condition, value(it)))
        else {
            world = world::sleep(world, None);
            continue;
        };
        let handler = world.handlers.remove(index);
        drop(world);
        // SAFETY: the handler came with its data.
        let again = unsafe { (handler.call)(value(&handler), handler.data) };
        world = world::lock();
        world.handlers.extend(again.then_some(handler));
    }
    world
}

#[inline]
fn store(signal: Id, value: i64, wakes: bool) {
    let queue = cell(signal).queue.load(Relaxed);
    if UNCHECKED.load(Relaxed) {
        return match queue {
            0 => cell(signal).value.store(value, Release),
            _ => queue::ring(queue).complete_at_once(value as u64),
        };
    }
    let mut world = world::lock();
    match world.signals.get(&signal) {
        None => return finding("a value is stored in a signal that does not exist"),
        Some(Record { queue: Some(_), .. }) => return world.ring_doorbell(queue, value as u64),
        Some(record) if record.completes > 0 || (record.holds_up > 0 && value != 0) => {
            finding("a signal is reset while a packet or a copy refers to it");
        }
        Some(_) => {}
    }
    cell(signal).value.store(value, Release);
    if wakes {
        world::changed();
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_relaxed(signal: Id, value: i64) {
    store(signal, value, true);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_screlease(signal: Id, value: i64) {
    store(signal, value, true);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_silent_store_relaxed(signal: Id, value: i64) {
    store(signal, value, false);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_subtract_screlease(signal: Id, value: i64) {
    let _world = world::lock();
    cell(signal).value.fetch_sub(value, AcqRel);
    world::changed();
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_load_scacquire(signal: Id) -> i64 {
    if !cell(signal).is_alive.load(Relaxed) {
        finding("a signal is read after it was destroyed");
    }
    cell(signal).value.load(Acquire)
}

/// Ends early now and then, as the header allows.
#[unsafe(no_mangle)]
extern "C" fn hsa_signal_wait_scacquire(signal: Id, how: u32, to: i64, ticks: u64, _: u32) -> i64 {
    static WAITS: AtomicUsize = AtomicUsize::new(0);
    let mut value = hsa_signal_load_scacquire(signal);
    if is_met((how, to), value) || WAITS.fetch_add(1, Relaxed).is_multiple_of(3) {
        return value;
    }
    let nanoseconds = ticks.saturating_mul(1_000_000_000 / TICKS_PER_SECOND);
    let deadline = Instant::now() + Duration::from_nanos(nanoseconds).min(Duration::from_secs(1));
    let mut world = world::lock();
    world.waiters += 1;
    world::changed();
    loop {
        value = cell(signal).value.load(Acquire);
        if is_met((how, to), value) || Instant::now() >= deadline {
            world.waiters -= 1;
            return value;
        }
        world = world::sleep(world, Some(deadline));
    }
}

/// Unlike a wait for one signal, this does not hurry work: it is for threads in the background.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_signal_wait_any(
    count: u32,
    signals: *const Id,
    conditions: *const u32,
    operands: *const i64,
    ticks: u64,
    _state: u32,
    out: *mut i64,
) -> u32 {
    if ticks != u64::MAX {
        finding("hsa_amd_signal_wait_any: some versions read out of bounds when the time is up");
    }
    let mut world = world::lock();
    loop {
        for index in 0..count as usize {
            // SAFETY: the caller passes that many of each, and room for a value.
            unsafe {
                let value = hsa_signal_load_scacquire(*signals.add(index));
                if is_met((*conditions.add(index), *operands.add(index)), value) {
                    out.write(value);
                    return index as u32;
                }
            }
        }
        world = world::sleep(world, None);
    }
}

entries! {
    fn hsa_signal_create(call, value: i64, count: u32, consumers: *const Id, out: usize) {
        if count > 0 {
            call.list(consumers, count as usize)?.into_iter().try_for_each(|it| call.agent(it).map(drop))?;
        }
        let signal = call.create_signal(value, Record::default());
        call.put(out, signal)
    }

    fn hsa_amd_signal_create(call, value: i64, _count: u32, _agents: usize, flags: u64, out: usize) {
        let record = Record { is_gpu_only: flags & GPU_ONLY != 0, ..Record::default() };
        let signal = call.create_signal(value, record);
        call.put(out, signal)
    }

    fn hsa_signal_destroy(call, signal: Id) {
        let record = call.signal(signal)?;
        let is_used = record.completes + record.holds_up > 0
            || call.handlers.iter().any(|handler| handler.signal == signal);
        call.require(!is_used, "a packet, a copy or a handler still refers to the signal")?;
        call.destroy_signal(signal);
        Ok(())
    }

    fn hsa_amd_profiling_get_dispatch_time(call, agent: Id, signal: Id, out: usize) {
        match (call.gpu(agent)?, call.signal(signal)?.times) {
            (gpu, Some((its, times))) if its == gpu => call.put(out, times),
            _ => Err(call.refuse(INVALID_SIGNAL, "no profiled packet of the agent has completed it")),
        }
    }

    fn hsa_amd_signal_async_handler(
        call, signal: Id, how: u32, to: i64,
        handler: Option<unsafe extern "C" fn(i64, usize) -> bool>, data: usize,
    ) {
        if call.signal(signal)?.is_gpu_only {
            return Err(call.refuse(INVALID_SIGNAL, "only GPUs can wait for the signal"));
        }
        let handler = handler.ok_or_else(|| call.refuse(INVALID_ARGUMENT, "the handler is null"))?;
        call.start("hsa-sim-handlers", 0, run_handlers)?;
        call.handlers.push(Handler { signal, condition: (how, to), call: handler, data });
        world::changed();
        Ok(())
    }
}
