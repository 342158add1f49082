//! Makes an allocation wait for freed memory that pending work still keeps.
//!
//! A program that allocates, launches and frees in a loop runs ahead of its device. But the work may
//! also be waiting for the very thread that allocates, so no wait here is endless.

use crate::Runtime;
use crate::device::Device;
use offload_hal::{Code, MemoryKind, Result, error};
use offload_sync::Spin;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

/// A host function that has run for this long is taken to be blocked.
const HOST_FUNCTION_PATIENCE: Duration = Duration::from_secs(5);
/// How long other work may take to give any memory back.
const PATIENCE: Duration = Duration::from_secs(60);
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// Linux grants pageable memory that it does not have, and kills the process when a kernel touches it.
/// So there is no failure to react to, and an allocation waits once this part of it is pending.
const PENDING_HOST_FRACTION: u64 = 4;
const ALWAYS_TOLERATED_BYTES: u64 = 16 << 20;

/// What has been freed of one GPU's memory, or of the host's, and is still kept for work.
#[derive(Default)]
pub(crate) struct PendingMemory {
    bytes: AtomicUsize,
    /// How many releases have had to wait, and how many of those have happened.
    postponed: AtomicU64,
    returned: AtomicU64,
    /// Those of the bytes that a wait has given up on. Later ones do not wait for them.
    stalled: AtomicUsize,
}

impl PendingMemory {
    pub fn add(&self, bytes: usize) {
        self.postponed.fetch_add(1, Relaxed);
        self.bytes.fetch_add(bytes, Relaxed);
    }

    pub fn remove(&self, bytes: usize) {
        let left = self.bytes.fetch_sub(bytes, Relaxed) - bytes;
        self.stalled.fetch_min(left, Relaxed);
        self.returned.fetch_add(1, Release);
    }
}

/// A limit on the address space counts too, since the pending work may itself need some of that.
#[inline]
fn is_too_much(bytes: u64, device: &Device) -> bool {
    bytes > ALWAYS_TOLERATED_BYTES && {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the system writes one structure.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
        bytes > device.info().memory_bytes.min(limit.rlim_cur) / PENDING_HOST_FRACTION
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn pending_memory<'r>(
        &'r self,
        device: &'r Device,
        kind: MemoryKind,
    ) -> &'r Arc<PendingMemory> {
        let is_own = device.gpu.is_some() && kind != MemoryKind::Host;
        if is_own { &device.pending_memory } else { &self.pending_host_memory }
    }

    /// Calls `obtain`, and again each time that memory comes back for as long as it finds too little.
    #[inline]
    pub(crate) fn obtain_when_possible<T>(
        &self,
        device: &Device,
        kind: MemoryKind,
        obtain: impl Fn() -> Result<T>,
    ) -> Result<T> {
        let pending = self.pending_memory(device, kind);
        let is_overcommitted = device.gpu.is_none() || kind == MemoryKind::Managed;
        loop {
            let returned = pending.returned.load(Acquire);
            let ahead = pending.bytes.load(Relaxed).saturating_sub(pending.stalled.load(Relaxed));
            let is_far_ahead = is_overcommitted && is_too_much(ahead as u64, device);
            if is_far_ahead && self.await_more(pending, returned) {
                continue;
            }
            match obtain() {
                Err(cause) if cause.code() == Code::OutOfResources => {
                    if !self.await_more(pending, returned) {
                        return Err(match pending.bytes.load(Relaxed) {
                            0 => cause,
                            bytes => error!(
                                OutOfResources,
                                "{cause}; {bytes} bytes that were freed come back only once pending \
                                 work finishes, which seems to be blocked"
                            ),
                        });
                    }
                }
                outcome => return outcome,
            }
        }
    }

    /// Waits until more than `returned` blocks have come back. Returns false if none will soon.
    #[cold]
    fn await_more(&self, pending: &PendingMemory, returned: u64) -> bool {
        let (started, has_more) = (Instant::now(), || pending.returned.load(Acquire) > returned);
        let is_blocked = || {
            let contexts = self.default_context.pending.all_contexts();
            let queues: Vec<_> =
                contexts.iter().flat_map(|it| it.queues_keeping(pending)).collect();
            let mut ends = queues.iter().map(|queue| queue.history().predecessors.clone());
            // With no queue left, another thread is releasing the memory just now.
            !queues.is_empty() && ends.all(|it| it.are_blocked(HOST_FUNCTION_PATIENCE))
        };
        let mut next_look = Duration::ZERO;
        Spin::until(|| {
            self.collect_all();
            let waited = started.elapsed();
            if has_more() || pending.postponed.load(Relaxed) == returned || waited > PATIENCE {
                return true;
            }
            // This looks at every pending release.
            waited >= next_look && {
                next_look = waited + LOOK_INTERVAL;
                is_blocked()
            }
        });
        if !has_more() {
            pending.stalled.store(pending.bytes.load(Relaxed), Relaxed);
        }
        has_more()
    }
}
