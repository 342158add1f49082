//! A device's primary context: making it current, remembering its fault, and its pooled objects.

use crate::driver::ffi::*;
use crate::driver::{Driver, Failure, Outcome, is_fatal, unless};
use offload_gpu::{DeviceThreads, Releaser};
use offload_hal::{Error, FailureKind, Result, error};
use offload_sync::{Mutex, PolledMutex, Rank};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

const KEPT_STREAMS: usize = 64;
const KEPT_EVENTS: usize = 4096;

/// One reference to a primary context. Everything made in the context holds this.
pub(crate) struct PrimaryContext {
    pub(crate) driver: Arc<Driver>,
    pub(crate) device: CUdevice,
    pub(crate) handle: CUcontext,
    /// The driver may wait for all of the device's work before it frees memory or unloads a module.
    pub(crate) releaser: Arc<Releaser>,
    /// What ended the context's use, if something has.
    fault: OnceLock<(CUresult, Error)>,
    streams: PolledMutex<Vec<CUstream>>,
    /// Those that note no time, and those that do.
    events: [PolledMutex<Vec<CUevent>>; 2],
    /// The streams that others know and we will destroy.
    pub(crate) exposed: Mutex<BTreeSet<usize>>,
    /// Whether direct access to a device has been enabled, if that has been tried.
    peers: Mutex<BTreeMap<CUdevice, bool>>,
}

impl PrimaryContext {
    pub(crate) fn retain(
        driver: &Arc<Driver>,
        device: CUdevice,
        threads: &DeviceThreads,
    ) -> Result<Self> {
        let mut handle = CUcontext::default();
        // SAFETY: the driver writes one handle.
        unsafe { driver.cuDevicePrimaryCtxRetain(&mut handle, device) }
            .map_err(|failure| driver.error(failure, ""))?;
        Ok(Self {
            driver: Arc::clone(driver),
            device,
            handle,
            releaser: Releaser::new(threads),
            fault: OnceLock::new(),
            streams: PolledMutex::new(Rank::Leaf),
            events: [(); 2].map(|()| PolledMutex::new(Rank::Leaf)),
            exposed: Mutex::new(Rank::Leaf, BTreeSet::new()),
            peers: Mutex::new(Rank::Leaf, BTreeMap::new()),
        })
    }

    /// Makes driver calls with this context current, and then restores the thread's own. This is for
    /// calls that add to a stream, which no capture forbids. Others go through [`Self::attempt`].
    ///
    /// Asking is only a read of the driver's thread-local storage. On a thread that also uses the CUDA
    /// runtime it saves a push and a pop, which count references.
    #[inline]
    pub(crate) fn try_enqueue<T>(&self, calls: impl FnOnce(&Driver) -> Outcome<T>) -> Outcome<T> {
        let (cu, mut current) = (&*self.driver, CUcontext::default());
        // SAFETY: the driver writes one handle.
        if unsafe { cu.cuCtxGetCurrent(&mut current) }.is_ok() && current == self.handle {
            return calls(cu);
        }
        // SAFETY: the context is retained.
        unsafe { cu.cuCtxPushCurrent_v2(self.handle) }?;
        let outcome = calls(cu);
        // SAFETY: the driver writes one handle. A failure cannot undo the calls, so theirs counts.
        let _ = unsafe { cu.cuCtxPopCurrent_v2(&mut current) };
        outcome
    }

    /// As [`Self::try_enqueue`], with a failure put into words.
    #[inline]
    pub(crate) fn enqueue<T>(&self, calls: impl FnOnce(&Driver) -> Outcome<T>) -> Result<T> {
        self.try_enqueue(calls).map_err(|failure| self.error(failure))
    }

    /// Makes any driver calls with this context current, and the thread in the relaxed capture mode.
    ///
    /// In the default mode, while any thread captures a graph, the driver refuses to allocate, free or
    /// wait, and spoils the capture too. That guards a graph against missing such a step, but none of
    /// ours belongs in one.
    pub(crate) fn attempt<T>(&self, calls: impl FnOnce(&Driver) -> Outcome<T>) -> Outcome<T> {
        self.try_enqueue(|cu| {
            let mut mode = CU_STREAM_CAPTURE_MODE_RELAXED;
            // SAFETY: the driver reads and writes one mode.
            let mut exchange = || unsafe { cu.cuThreadExchangeStreamCaptureMode(&mut mode) };
            let relaxed = exchange();
            let outcome = calls(cu);
            let _ = relaxed.and_then(|()| exchange());
            outcome
        })
    }

    /// As [`Self::attempt`], with a failure put into words.
    pub(crate) fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Outcome<T>) -> Result<T> {
        self.attempt(calls).map_err(|failure| self.error(failure))
    }

    /// Destroys something. Nobody is left to hear of a failure, but the destruction is not skipped
    /// just because the context could not be made current at the first try.
    pub(crate) fn release(&self, call: impl Fn(&Driver) -> Outcome) {
        let try_once = || self.attempt(|driver| Ok(call(driver)));
        let _ = try_once().or_else(|_| try_once());
    }

    /// Puts a failure into words, and remembers it if the context does not survive it.
    #[cold]
    pub(crate) fn error(&self, failure: Failure) -> Error {
        if is_fatal(failure) { self.give_up(failure) } else { self.driver.error(failure, "") }
    }

    /// Treats the context as lost from now on.
    #[cold]
    pub(crate) fn give_up(&self, failure: Failure) -> Error {
        let text = self.driver.explain(failure);
        let kind = match failure.status {
            CUDA_ERROR_ILLEGAL_ADDRESS => FailureKind::Address,
            CUDA_ERROR_ASSERT => FailureKind::Assertion,
            _ => FailureKind::Other,
        };
        let fault =
            error!(BackendFailure, "the device has faulted and accepts no more work: {text}")
                .of_kind(kind);
        self.fault.get_or_init(|| (failure.status, fault)).1.clone()
    }

    /// Fails once the context has faulted.
    #[inline]
    pub(crate) fn health(&self) -> Result {
        self.fault.get().map_or(Ok(()), |(_, fault)| Err(fault.clone()))
    }

    /// Whether the driver has shut itself down because the process is exiting.
    pub(crate) fn has_exited(&self) -> bool {
        matches!(self.fault.get(), Some((CUDA_ERROR_DEINITIALIZED, _)))
    }

    pub(crate) fn take_stream(&self) -> Result<CUstream> {
        let pooled = self.streams.lock().pop();
        let mut stream = pooled.unwrap_or_default();
        if pooled.is_none() {
            // SAFETY: the driver writes one handle.
            self.enter(|cu| unsafe { cu.cuStreamCreate(&mut stream, CU_STREAM_NON_BLOCKING) })?;
        }
        Ok(stream)
    }

    /// Takes back an idle stream.
    pub(crate) fn return_stream(&self, stream: CUstream) {
        if !keep(&self.streams, stream, KEPT_STREAMS) {
            // SAFETY: the caller has given the stream up.
            self.release(|cu| unsafe { cu.cuStreamDestroy_v2(stream) });
        }
    }

    /// Records an event at the end of a stream of this context.
    #[inline]
    pub(crate) fn record_event(&self, stream: CUstream, is_timed: bool) -> Result<CUevent> {
        let mut event = self.events[usize::from(is_timed)].lock().pop();
        let flags = if is_timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        // SAFETY: the driver writes one handle, and both objects are of this context.
        let recorded = self.enqueue(|cu| unsafe {
            let mut handle = event.unwrap_or_default();
            if event.is_none() {
                cu.cuEventCreate(&mut handle, flags)?;
                event = Some(handle);
            }
            cu.cuEventRecord(handle, stream).map(|()| handle)
        });
        if let (Err(_), Some(event)) = (&recorded, event) {
            self.return_event(event, is_timed);
        }
        recorded
    }

    /// Takes back an event. It may be pending: a stream that waits for it has copied its state.
    #[inline]
    pub(crate) fn return_event(&self, event: CUevent, is_timed: bool) {
        if !keep(&self.events[usize::from(is_timed)], event, KEPT_EVENTS) {
            // SAFETY: the caller has given the event up.
            self.release(|cu| unsafe { cu.cuEventDestroy_v2(event) });
        }
    }

    /// Lets this device reach the peer's memory directly if the hardware can, and says whether it does.
    /// Copies between the two work either way, through the host if they must.
    pub(crate) fn connect(&self, peer: &Self) -> Result<bool> {
        if let Some(&is_connected) = self.peers.lock().get(&peer.device) {
            return Ok(is_connected);
        }
        let is_connected = self.enter(|cu| {
            if !can_access_peer(cu, self.device, peer.device)? {
                return Ok(false);
            }
            // SAFETY: the peer's context is retained.
            let enabled = unsafe { cu.cuCtxEnablePeerAccess(peer.handle, 0) };
            let enabled = unless(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, enabled);
            Ok(unless(CUDA_ERROR_TOO_MANY_PEERS, enabled)?.is_some())
        })?;
        self.peers.lock().insert(peer.device, is_connected);
        Ok(is_connected)
    }

    pub(crate) fn is_connected(&self, peer: CUdevice) -> bool {
        self.peers.lock().get(&peer) == Some(&true)
    }
}

pub(crate) fn can_access_peer(cu: &Driver, device: CUdevice, peer: CUdevice) -> Outcome<bool> {
    let mut can = 0;
    // SAFETY: the driver writes one integer.
    unsafe { cu.cuDeviceCanAccessPeer(&mut can, device, peer) }.map(|()| can != 0)
}

#[inline]
fn keep(pool: &PolledMutex<Vec<Handle>>, handle: Handle, limit: usize) -> bool {
    let mut pool = pool.lock();
    let has_room = pool.len() < limit;
    if has_room {
        pool.push(handle);
    }
    has_room
}

impl Drop for PrimaryContext {
    fn drop(&mut self) {
        let events = self.events.each_ref().map(|it| std::mem::take(&mut *it.lock())).concat();
        let streams = std::mem::take(&mut *self.streams.lock());
        // SAFETY: nothing else holds the pooled objects, and this is the one release of our retain.
        unsafe {
            events.into_iter().for_each(|event| self.release(|cu| cu.cuEventDestroy_v2(event)));
            streams.into_iter().for_each(|stream| self.release(|cu| cu.cuStreamDestroy_v2(stream)));
            let _ = self.driver.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
