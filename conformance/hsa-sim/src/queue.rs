//! Queues: their rings of packets, their indices and their doorbells.

use crate::call::{Call, entries};
use crate::machine::MAX_QUEUES;
use crate::options::OPTIONS;
use crate::packet::{INVALID, Packet};
use crate::processor;
use crate::signal::cell;
use crate::status::*;
use crate::world::{self, Id, World, finding};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};

const COOPERATIVE: u32 = 2;

pub type Words = [u32; 16];
pub type OnError = Option<unsafe extern "C" fn(Status, Id, usize)>;

#[repr(C, align(64))]
struct Slot([AtomicU32; 16]);

/// What the client sees. It starts with `hsa_queue_t`, and its address is the queue's handle.
#[repr(C)]
pub struct Ring {
    kind: u32,
    features: u32,
    base: usize,
    doorbell: Id,
    size: u32,
    reserved: u32,
    id: u64,
    write_index: AtomicU64,
    pub read_index: AtomicU64,
    slots: Box<[Slot]>,
}

pub struct Queue {
    pub ring: Box<Ring>,
    pub gpu: usize,
    pub on_error: (OnError, usize),
    /// Those that the doorbell has announced and that have not finished, oldest first.
    pub packets: VecDeque<Packet>,
    /// The index of the next packet to be announced.
    fetched: u64,
    /// The index after the highest that has been written to the doorbell.
    announced: u64,
    /// How many calls have given it. Only the cooperative queue of a GPU is given again.
    users: usize,
    pub is_profiled: bool,
    /// Why a packet was refused, until the processor reports that.
    pub error: Option<Status>,
    /// Whether it has failed or been inactivated. Its signals then never fire.
    pub is_dead: bool,
    pub has_page_faulted: bool,
}

impl Queue {
    pub fn is_cooperative(&self) -> bool {
        self.ring.kind == COOPERATIVE
    }
}

pub fn ring(queue: Id) -> &'static Ring {
    // SAFETY: a handle is the address of a ring. Any other would crash ROCr too.
    unsafe { &*(queue as *const Ring) }
}

impl Ring {
    fn slot(&self, index: u64) -> &[AtomicU32; 16] {
        &self.slots[index as usize & (self.slots.len() - 1)].0
    }

    pub fn read(&self, index: u64) -> Words {
        self.slot(index).each_ref().map(|word| word.load(Acquire))
    }

    /// Gives the slot back to the client.
    pub fn pass(&self, index: u64) {
        self.slot(index)[0].store(INVALID, Relaxed);
        self.read_index.store(index + 1, Release);
    }

    /// All that a doorbell does when checks are off.
    #[inline]
    pub fn complete_at_once(&self, last: u64) {
        for index in self.read_index.load(Relaxed)..=last {
            let [low, high] = [14, 15].map(|at| self.slot(index)[at].load(Relaxed) as usize);
            if let signal @ 1.. = high << 32 | low {
                cell(signal).value.store(0, Release);
            }
            self.pass(index);
        }
    }
}

impl World {
    /// Takes in the packets up to `rung`, or up to one that another writer is still filling.
    pub fn ring_doorbell(&mut self, id: Id, rung: u64) {
        let Some(queue) = self.queues.get_mut(&id) else { return };
        queue.announced = queue.announced.max(rung.saturating_add(1));
        let last = queue.announced - 1;
        while let Some(queue) = self.queues.get(&id)
            && (queue.fetched <= last && !queue.is_dead && queue.error.is_none())
        {
            let (index, ring, gpu) = (queue.fetched, &queue.ring, queue.gpu);
            let fetched = if last >= ring.write_index.load(Acquire) {
                Err((INVALID_PACKET_FORMAT, "the doorbell has an index that was not taken".into()))
            } else if index - ring.read_index.load(Acquire) >= ring.size.into() {
                Err((INVALID_PACKET_FORMAT, "it was written into a full ring".into()))
            } else {
                // Until its header is set, the rest of a slot is its writer's.
                if index != rung && ring.slot(index)[0].load(Acquire) & 0xff == INVALID {
                    break;
                }
                self.fetch(gpu, id, index, ring.read(index))
            };
            let queue = self.queues.get_mut(&id).expect("the lock has been held");
            queue.fetched += 1;
            match fetched {
                Ok(packet) => queue.packets.push_back(packet),
                Err((status, why)) => {
                    finding(format_args!("packet {index}: {why}"));
                    queue.error = Some(status);
                }
            }
        }
        world::changed();
    }

    /// Drops a queue's packets without completing them.
    pub fn abort(&mut self, id: Id) {
        let Some(queue) = self.queues.get_mut(&id) else { return };
        queue.is_dead = true;
        std::mem::take(&mut queue.packets).iter().for_each(|packet| self.unlink(&packet.links, 0));
    }
}

impl Call {
    /// A kernel that has started cannot be aborted here, so this waits for it.
    fn inactivate(&mut self, id: Id) -> Result {
        let Some(queue) = self.queues.get_mut(&id) else {
            return Err(self.refuse(INVALID_QUEUE, "there is no such queue"));
        };
        queue.is_dead = true;
        self.wait_until(|world| !world.threads.contains(&(processor::NAME, id)));
        self.abort(id);
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_scacquire(queue: Id) -> u64 {
    ring(queue).read_index.load(Acquire)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_write_index_relaxed(queue: Id) -> u64 {
    ring(queue).write_index.load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_add_write_index_relaxed(queue: Id, count: u64) -> u64 {
    ring(queue).write_index.fetch_add(count, Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_cas_write_index_relaxed(queue: Id, expected: u64, value: u64) -> u64 {
    ring(queue)
        .write_index
        .compare_exchange(expected, value, Relaxed, Relaxed)
        .unwrap_or_else(|found| found)
}

entries! {
    fn hsa_queue_create(
        call, agent: Id, size: u32, kind: u32, on_error: OnError, data: usize,
        _private: u32, _group: u32, out: usize,
    ) {
        let gpu = call.gpu(agent)?;
        let fits = size.is_power_of_two() && (OPTIONS.ring.min(64)..=OPTIONS.ring).contains(&size);
        call.require(fits && out != 0, "the size is no power of two within the agent's limits")?;
        let mut shared = call.queues.iter_mut().filter(|(_, it)| it.gpu == gpu && it.is_cooperative());
        if let Some((&id, queue)) = shared.next().filter(|_| kind == COOPERATIVE) {
            queue.users += 1;
            return call.put(out, id);
        } else if kind > COOPERATIVE || (kind == COOPERATIVE && !OPTIONS.cooperative) {
            return Err(call.refuse(INVALID_QUEUE_CREATION, "the agent has no queue of that type"));
        } else if call.queues.values().filter(|queue| queue.gpu == gpu).count() >= MAX_QUEUES {
            return Err(OUT_OF_RESOURCES);
        }
        let slots: Box<[_]> = (0..size).map(|_| Slot([INVALID; 16].map(AtomicU32::new))).collect();
        let mut ring = Box::new(Ring {
            kind,
            features: 1,
            base: slots.as_ptr() as usize,
            doorbell: 0,
            size,
            reserved: 0,
            id: world::new_id() as u64,
            write_index: AtomicU64::new(0),
            read_index: AtomicU64::new(0),
            slots,
        });
        let id = &raw const *ring as Id;
        call.start(processor::NAME, id, processor::run)?;
        ring.doorbell = call.create_doorbell(id);
        // ROCr makes the cooperative queue for itself, with a callback that aborts.
        let on_error = on_error.filter(|_| kind != COOPERATIVE);
        let (on_error, packets) = ((on_error, data), VecDeque::new());
        let queue = Queue {
            ring, gpu, on_error, packets, fetched: 0, announced: 0, users: 1,
            is_profiled: false, error: None, is_dead: false, has_page_faulted: false,
        };
        call.queues.insert(id, queue);
        call.put(out, id)
    }

    fn hsa_amd_profiling_set_profiler_enabled(call, id: Id, is_on: i32) {
        let is_unused = call.queues.get(&id).map(|queue| queue.fetched == 0);
        let is_unused = is_unused.ok_or_else(|| call.refuse(INVALID_QUEUE, "there is no such queue"))?;
        call.require(is_unused, "the queue has been used, and may not notice")?;
        call.queues.entry(id).and_modify(|queue| queue.is_profiled = is_on != 0);
        Ok(())
    }

    fn hsa_queue_inactivate(call, id: Id) {
        call.inactivate(id)
    }

    fn hsa_queue_destroy(call, id: Id) {
        if let Some(queue) = call.queues.get_mut(&id).filter(|queue| queue.users > 1) {
            queue.users -= 1;
            return Ok(());
        }
        if call.queues.get(&id).is_some_and(|queue| !queue.is_dead && !queue.packets.is_empty()) {
            finding("hsa_queue_destroy: packets are still pending");
        }
        // ROCr then waits for the last word of a handler that has already ended.
        let hangs = OPTIONS.version <= 6 && call.queues.get(&id).is_some_and(|it| it.has_page_faulted);
        call.require(!hangs, "this version never returns for a queue that had a page fault")?;
        call.inactivate(id)?;
        let doorbell = call.queues.remove(&id).map(|queue| queue.ring.doorbell);
        doorbell.into_iter().for_each(|doorbell| call.destroy_signal(doorbell));
        Ok(())
    }
}
