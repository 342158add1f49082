//! Completion signals, pooled. One is 1 while its work is pending, 0 after, and negative if it failed.

use crate::gpu::Gpu;
use crate::runtime::Runtime;
use crate::runtime::ffi::*;
use offload_hal::Result;
use offload_sync::{Mutex, Rank};
use std::sync::Arc;

/// What runs a piece of work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Engine {
    /// The packet processor: kernels and barriers.
    Ring,
    Copy,
}

/// The signals of one engine. None is destroyed before the GPU is let go.
pub(crate) struct Signals(Mutex<Lists>);

#[derive(Default)]
struct Lists {
    all: Vec<hsa_signal_t>,
    free: Vec<hsa_signal_t>,
}

/// A signal on loan. Whatever refers to the signal holds the ticket, so it is never reset too soon.
pub(crate) struct Ticket {
    gpu: Arc<Gpu>,
    pub(crate) engine: Engine,
    pub(crate) signal: hsa_signal_t,
}

impl Default for Signals {
    fn default() -> Self {
        Self(Mutex::new(Rank::Leaf, Lists::default()))
    }
}

impl Signals {
    pub(crate) fn any_failed(&self, hsa: &Runtime) -> bool {
        // SAFETY: the signals are alive.
        self.0.lock().all.iter().any(|&signal| unsafe { hsa.hsa_signal_load_scacquire(signal) } < 0)
    }

    /// Sets those whose value is chosen to 0. Says whether all are 0 now.
    pub(crate) fn clear(&self, hsa: &Runtime, is_chosen: fn(i64) -> bool) -> bool {
        let mut are_clear = true;
        for &signal in &self.0.lock().all {
            // SAFETY: the signals are alive.
            unsafe {
                match hsa.hsa_signal_load_scacquire(signal) {
                    0 => {}
                    value if is_chosen(value) => hsa.hsa_signal_store_screlease(signal, 0),
                    _ => are_clear = false,
                }
            }
        }
        are_clear
    }

    /// # Safety
    ///
    /// Nothing may refer to the signals any more.
    pub(crate) unsafe fn destroy(&self, hsa: &Runtime) {
        for signal in std::mem::take(&mut *self.0.lock()).all {
            // SAFETY: by the caller's guarantee.
            let _ = unsafe { hsa.hsa_signal_destroy(signal) };
        }
    }
}

impl Ticket {
    pub(crate) fn new(gpu: &Arc<Gpu>, engine: Engine) -> Result<Arc<Self>> {
        let lists = &gpu.signals[engine as usize].0;
        let free = lists.lock().free.pop();
        let mut signal = free.unwrap_or(hsa_signal_t { handle: 0 });
        if free.is_none() {
            // SAFETY: the runtime writes one handle. With no list, any agent may wait for it.
            unsafe { gpu.hsa.hsa_signal_create(0, 0, std::ptr::null(), &mut signal) }
                .map_err(|failure| gpu.error(failure))?;
            lists.lock().all.push(signal);
        }
        Ok(Arc::new(Self { gpu: Arc::clone(gpu), engine, signal }))
    }

    /// Says whether work is pending, without the system call that would wake waiters.
    ///
    /// # Safety
    ///
    /// Nothing else may refer to the signal.
    #[inline]
    pub(crate) unsafe fn set_pending(&self, is_pending: bool) {
        // SAFETY: the signal is alive.
        unsafe { self.gpu.hsa.hsa_signal_silent_store_relaxed(self.signal, is_pending.into()) };
    }

    /// Ends the wait for work that the runtime does not have.
    pub(crate) fn finish(&self) {
        // SAFETY: the signal is alive.
        unsafe { self.gpu.hsa.hsa_signal_store_screlease(self.signal, 0) };
    }

    /// Whether its work has succeeded, or been given up after a fault.
    #[inline]
    pub(crate) fn has_finished(&self) -> bool {
        // SAFETY: the signal is alive.
        unsafe { self.gpu.hsa.hsa_signal_load_scacquire(self.signal) == 0 }
    }

    /// Waits for about that many ticks at most, and gives the signal's value.
    pub(crate) fn wait(&self, ticks: u64) -> i64 {
        let (below, state) = (HSA_SIGNAL_CONDITION_LT, HSA_WAIT_STATE_BLOCKED);
        // SAFETY: the signal is alive.
        unsafe { self.gpu.hsa.hsa_signal_wait_scacquire(self.signal, below, 1, ticks, state) }
    }
}

/// Waits until one of the tickets is no longer pending. It sets no time limit, because some versions
/// of ROCr read out of bounds when that is reached.
pub(crate) fn wait_for_any(hsa: &Runtime, tickets: &[Arc<Ticket>]) {
    let mut signals: Vec<_> = tickets.iter().map(|ticket| ticket.signal).collect();
    let count = signals.len();
    let (mut below, mut ones) = (vec![HSA_SIGNAL_CONDITION_LT; count], vec![1; count]);
    // SAFETY: the signals are alive, and the lists are equally long. The result is an index, no status.
    let _ = unsafe {
        hsa.hsa_amd_signal_wait_any(
            count as u32,
            signals.as_mut_ptr(),
            below.as_mut_ptr(),
            ones.as_mut_ptr(),
            u64::MAX,
            HSA_WAIT_STATE_BLOCKED,
            &mut 0,
        )
    };
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.gpu.signals[self.engine as usize].0.lock().free.push(self.signal);
    }
}
