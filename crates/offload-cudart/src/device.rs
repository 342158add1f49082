//! A device by its number: its sticky failure, its settings, and its reset.

use crate::api::types::cudaError::*;
use crate::api::types::{cudaDeviceProp, cudaFuncCache};
use crate::status::{Failure, Result, print};
use crate::stream::Streams;
use crate::{array, event, graph, kernel, memory, pool, properties, texture, unit};
use offload_sys::*;
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{c_int, c_uint};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub struct Device {
    pub ordinal: c_int,
    pub handle: offload_client::Device,
    pub streams: Streams,
    pub settings: Mutex<Settings>,
    properties: OnceLock<cudaDeviceProp>,
    /// Locked while a failure moves here from liboffload, so that no thread finds it in neither place.
    failure: Mutex<Option<Failure>>,
    /// Whether `failure` has one.
    has_failed: AtomicBool,
}

/// What a program has set and may read again. The limits are by enumerator.
#[derive(Default)]
pub struct Settings {
    pub flags: c_uint,
    pub cache_config: Option<cudaFuncCache>,
    pub limits: BTreeMap<usize, usize>,
    /// The current pool, unless that is the default one.
    pub pool: Option<usize>,
    pub peers: BTreeSet<c_int>,
}

impl Device {
    pub fn new((&handle, ordinal): (&offload_client::Device, c_int)) -> Self {
        let (streams, settings, properties, failure, has_failed) = Default::default();
        Self { ordinal, handle, streams, settings, properties, failure, has_failed }
    }

    #[inline]
    pub fn properties(&self) -> Result<&cudaDeviceProp> {
        match self.properties.get() {
            Some(known) => Ok(known),
            None => properties::read(self.handle).map(|it| self.properties.get_or_init(|| it)),
        }
    }

    /// Gives the sticky failure, if one has been found.
    #[inline]
    pub fn check(&self) -> Result {
        if self.has_failed.load(Relaxed) { self.poll() } else { Ok(()) }
    }

    /// The same, after a look for a new one. That is printed, since many programs ignore their errors.
    pub fn poll(&self) -> Result {
        let mut failure = self.failure.lock();
        if failure.is_none()
            && let Ok(Some((kind, text))) = self.handle.take_failure()
        {
            let code = match kind {
                OLX_FAILURE_KIND_ADDRESS => cudaErrorIllegalAddress,
                OLX_FAILURE_KIND_ASSERTION => cudaErrorAssert,
                _ => cudaErrorLaunchFailure,
            };
            print(format_args!("device {}: {text}", self.ordinal));
            *failure = Some(Failure { code, reason: text.into() });
            self.has_failed.store(true, Relaxed);
        }
        failure.clone().map_or(Ok(()), Err)
    }

    /// The result of a wait or a query. A failure anywhere on the device outranks it.
    #[inline]
    pub fn after<T>(&self, outcome: offload_client::Result<T>) -> Result<T> {
        self.poll()?;
        Ok(outcome?)
    }

    pub fn synchronize(&self) -> Result {
        self.check()?;
        self.after(self.handle.wait())
    }

    /// Waits for its work, and destroys all that the program has made on it. A GPU that has faulted
    /// stays so, and is found to have failed again.
    pub fn reset(&self) -> Result {
        let waited = self.after(self.handle.wait());
        if let Err(refusal @ Failure { code: cudaErrorNotPermitted, .. }) = waited {
            return Err(refusal);
        }
        graph::destroy_all(self);
        self.streams.destroy_all(self);
        texture::forget_all(self);
        array::forget_all(self);
        event::destroy_all(self);
        memory::release_all(self);
        pool::destroy_all(self);
        kernel::forget_all(self);
        unit::images().iter().for_each(|image| image.unload(self));
        *self.settings.lock() = Settings::default();

        let mut failure = self.failure.lock();
        // What failed after the first failure was part of it.
        let _ = self.handle.take_failure();
        if matches!(self.handle.take_failure(), Ok(None)) {
            *failure = None;
            self.has_failed.store(false, Relaxed);
        }
        Ok(())
    }

    /// At exit: reports a failure that nobody has asked about, and releases the layer's own queues.
    pub fn end(&self, deadline: Instant) {
        let mut pause = Duration::from_micros(20);
        let is_busy = || self.streams.all(self).iter().any(|it| it.queue.is_idle() == Ok(false));
        while is_busy() && Instant::now() < deadline {
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(5));
        }
        if is_busy() {
            print(format_args!(
                "device {}: the program is ending with work unfinished, whose output and errors are \
                 lost; call cudaDeviceSynchronize first",
                self.ordinal
            ));
        }
        // Only a wait hears of a GPU's fault, and gives a tool the times of its latest work.
        for stream in self.streams.all(self).iter().filter(|it| it.queue.is_idle() != Ok(false)) {
            let _ = stream.queue.wait();
        }
        let _ = self.poll();
        self.streams.destroy_default();
    }
}
