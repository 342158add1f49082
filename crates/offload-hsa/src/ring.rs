//! HSA queues, here called *rings*, and publishing AQL packets in them.
//!
//! A GPU runs only a few rings at once, so streams share them. That cannot deadlock, because a
//! packet only ever waits for work that was submitted before it. A ring that others may write to is
//! *open*: that of an exposed stream, which has it to itself.

use crate::fault::{self, on_queue_error};
use crate::gpu::Gpu;
use crate::runtime::Runtime;
use crate::runtime::ffi::*;
use offload_hal::Result;
use offload_sync::{Mutex, Rank};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{mem, ptr};

/// With more rings than the hardware has slots for, the driver takes turns among them, slowly.
/// Other libraries and processes need slots too.
const MAX_RINGS: usize = 4;
const PACKETS: u32 = 1024;
/// How many signals one barrier packet waits for.
pub(crate) const BARRIER_SIGNALS: usize = 5;

/// The 64 bytes of a packet. Its first word says what it is.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) union Packet {
    pub(crate) dispatch: hsa_kernel_dispatch_packet_t,
    barrier: hsa_barrier_and_packet_t,
    words: [u32; 16],
}

/// The header of a packet that starts once the earlier ones have finished, and that sees and
/// publishes the writes of the host and of the copy engines.
pub(crate) const fn header(kind: hsa_packet_type_t) -> u16 {
    (kind << HSA_PACKET_HEADER_TYPE
        | 1 << HSA_PACKET_HEADER_BARRIER
        | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
        | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) as u16
}

impl Packet {
    /// Holds up the ring until the first [`BARRIER_SIGNALS`] signals are 0.
    pub(crate) fn barrier(
        mut signals: impl Iterator<Item = hsa_signal_t>,
        completion_signal: hsa_signal_t,
    ) -> Self {
        let none = hsa_signal_t { handle: 0 };
        let barrier = hsa_barrier_and_packet_t {
            header: header(HSA_PACKET_TYPE_BARRIER_AND),
            reserved0: 0,
            reserved1: 0,
            dep_signal: std::array::from_fn(|_| signals.next().unwrap_or(none)),
            reserved2: 0,
            completion_signal,
        };
        Self { barrier }
    }
}

/// The rings of one GPU, made as streams come to need them.
pub(crate) struct Rings(Mutex<Set>);

#[derive(Default)]
struct Set {
    rings: Vec<Arc<Ring>>,
    exposed: Vec<Arc<Ring>>,
    cooperative: Option<Arc<Ring>>,
    /// The runtime's own cooperative queue, which we hold but never write to.
    reservation: Option<Arc<Ring>>,
    are_inactive: bool,
}

pub(crate) struct Ring {
    /// The address of the runtime's record.
    pub(crate) queue: usize,
    slots: usize,
    size: u64,
    doorbell: hsa_signal_t,
    is_open: bool,
    /// How many packets are known to fit, unless it is open. Its lock is the turn to publish.
    room: Mutex<u64>,
}

impl Default for Rings {
    fn default() -> Self {
        Self(Mutex::new(Rank::Rings, Set::default()))
    }
}

impl Set {
    /// Those that our packets are in.
    fn all(&self) -> impl Iterator<Item = &Arc<Ring>> {
        self.rings.iter().chain(&self.exposed).chain(&self.cooperative)
    }
}

impl Rings {
    /// The ring that the fewest streams hold, which is a new one if it can be.
    pub(crate) fn lease(&self, gpu: &Gpu) -> Result<Arc<Ring>> {
        let rings = &mut self.0.lock().rings;
        // Under the lock, so that no ring is made after the others were inactivated.
        gpu.health()?;
        let is_full = rings.len() >= MAX_RINGS.min(gpu.facts.max_rings as usize);
        match rings.iter().min_by_key(|ring| Arc::strong_count(ring)) {
            Some(ring) if is_full || Arc::strong_count(ring) == 1 => Ok(Arc::clone(ring)),
            _ => Ring::new(gpu, HSA_QUEUE_TYPE_MULTI, false)
                .inspect(|ring| rings.push(Arc::clone(ring))),
        }
    }

    /// A new ring for one stream, until [`Self::give_up`].
    pub(crate) fn make_exposed(&self, gpu: &Gpu) -> Result<Arc<Ring>> {
        let rings = &mut self.0.lock().exposed;
        gpu.health()?;
        Ring::new(gpu, HSA_QUEUE_TYPE_MULTI, true).inspect(|ring| rings.push(Arc::clone(ring)))
    }

    /// # Safety
    ///
    /// Nothing may use the ring any more.
    pub(crate) unsafe fn give_up(&self, hsa: &Runtime, ring: &Arc<Ring>) {
        self.0.lock().exposed.retain(|other| !Arc::ptr_eq(other, ring));
        // SAFETY: by the caller's guarantee.
        unsafe { ring.destroy(hsa) };
    }

    /// The ring of all cooperative launches, so that no two of them each hold a part of the GPU.
    ///
    /// The runtime's cooperative queue would do, but ROCr ignores our callback for it, and aborts the
    /// process on a trap. We only hold that queue, so that the driver takes turns between this process
    /// and others that launch cooperatively.
    pub(crate) fn cooperative(&self, gpu: &Gpu) -> Result<Arc<Ring>> {
        let set = &mut *self.0.lock();
        gpu.health()?;
        if set.reservation.is_none() {
            set.reservation = Some(Ring::new(gpu, HSA_QUEUE_TYPE_COOPERATIVE, true)?);
        }
        Ok(Arc::clone(match &mut set.cooperative {
            Some(ring) => ring,
            none => none.insert(Ring::new(gpu, HSA_QUEUE_TYPE_MULTI, false)?),
        }))
    }

    /// Aborts the packets that are in the rings, and all that follow.
    pub(crate) fn inactivate(&self, hsa: &Runtime) {
        let mut set = self.0.lock();
        if !mem::replace(&mut set.are_inactive, true) {
            for ring in set.all() {
                // SAFETY: the queue is alive.
                let _ = unsafe { hsa.hsa_queue_inactivate(ring.queue as _) };
            }
        }
    }

    /// # Safety
    ///
    /// Nothing may use the rings any more.
    pub(crate) unsafe fn destroy(&self, hsa: &Runtime) {
        let set = mem::take(&mut *self.0.lock());
        for ring in set.all().chain(&set.reservation) {
            // SAFETY: by the caller's guarantee.
            unsafe { ring.destroy(hsa) };
        }
    }
}

impl Ring {
    fn new(gpu: &Gpu, kind: hsa_queue_type_t, is_open: bool) -> Result<Arc<Self>> {
        let (agent, sizes) = (gpu.facts.agent, &gpu.facts.ring_sizes);
        let size = PACKETS.max(*sizes.start()).min(*sizes.end());
        let (fault, mut queue) = (Arc::as_ptr(&gpu.fault).cast_mut().cast(), ptr::null_mut());
        let (on_error, unknown) = (Some(on_queue_error as _), u32::MAX);
        // SAFETY: the fault record outlives the queue, and the runtime gives a valid queue.
        let made = unsafe {
            (gpu.hsa)
                .hsa_queue_create(agent, size, kind, on_error, fault, unknown, unknown, &mut queue)
                .map_err(|failure| gpu.error(failure))?;
            // Some runtimes do not notice this being turned on once the queue has been used.
            if kind != HSA_QUEUE_TYPE_COOPERATIVE {
                (gpu.hsa.hsa_amd_profiling_set_profiler_enabled(queue, 1))
                    .inspect_err(|_| _ = gpu.hsa.hsa_queue_destroy(queue))
                    .map_err(|failure| gpu.error(failure))?;
            }
            queue.read()
        };
        Ok(Arc::new(Self {
            queue: queue as usize,
            slots: made.base_address as usize,
            size: made.size.into(),
            doorbell: made.doorbell_signal,
            is_open,
            room: Mutex::new(Rank::Ring, 0),
        }))
    }

    /// # Safety
    ///
    /// Nothing may use the ring any more.
    unsafe fn destroy(&self, hsa: &Runtime) {
        if !fault::has_lost_gpus() {
            // SAFETY: by the caller's guarantee.
            let _ = unsafe { hsa.hsa_queue_destroy(self.queue as _) };
        }
    }

    /// How many packets anyone has put in it.
    pub(crate) fn written(&self, hsa: &Runtime) -> u64 {
        // SAFETY: the queue is alive.
        unsafe { hsa.hsa_queue_load_write_index_relaxed(self.queue as _) }
    }

    /// How many more packets fit, and the index of the next.
    fn vacancy(&self, hsa: &Runtime) -> (u64, u64) {
        // SAFETY: the queue is alive.
        let read = unsafe { hsa.hsa_queue_load_read_index_scacquire(self.queue as _) };
        let written = self.written(hsa);
        // One slot stays free, as it does under HIP.
        ((self.size - 1).saturating_sub(written - read), written)
    }

    /// Takes the index of a free slot. An index cannot be given back, so where there are other
    /// writers it is taken only if none of them has been quicker.
    #[inline]
    fn claim(&self, hsa: &Runtime, room: &mut u64) -> Option<u64> {
        let queue = self.queue as *const hsa_queue_t;
        if self.is_open {
            while let (1.., index) = self.vacancy(hsa) {
                // SAFETY: the queue is alive.
                if unsafe { hsa.hsa_queue_cas_write_index_relaxed(queue, index, index + 1) }
                    == index
                {
                    return Some(index);
                }
            }
            return None;
        }
        if *room == 0 {
            *room = self.vacancy(hsa).0;
        }
        *room = room.checked_sub(1)?;
        // SAFETY: the queue is alive.
        Some(unsafe { hsa.hsa_queue_add_write_index_relaxed(queue, 1) })
    }

    /// Publishes the packet that `make` gives, and gives its index. If the ring is full, gives `None`
    /// without calling that.
    ///
    /// # Safety
    ///
    /// The packet must be valid, and what it names must stay so until it has finished.
    #[inline]
    pub(crate) unsafe fn try_publish(
        &self,
        hsa: &Runtime,
        make: impl FnOnce() -> Packet,
    ) -> Option<u64> {
        let mut room = self.room.lock();
        let index = self.claim(hsa, &mut room)?;
        // SAFETY: the queue is alive, and the slot is ours. The packet processor leaves it alone from
        // passing it until the store of its first word.
        unsafe {
            let words = make().words;
            let slot = (self.slots as *mut Packet).add((index & (self.size - 1)) as usize);
            slot.cast::<u32>().add(1).copy_from_nonoverlapping(words[1..].as_ptr(), 15);
            AtomicU32::from_ptr(slot.cast()).store(words[0], Ordering::Release);
            hsa.hsa_signal_store_screlease(self.doorbell, index as i64);
        }
        Some(index)
    }
}
