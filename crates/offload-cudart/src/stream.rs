//! Streams, and the order that CUDA's legacy default stream puts between them.
//!
//! A stream is a queue. A command in the legacy stream comes after all earlier ones in *blocking* streams,
//! and the other way round. That takes an event only where a program changes between the two while the
//! first is busy.

use crate::api::types::{cudaStream_t, cudaStreamLegacy, cudaStreamPerThread};
use crate::device::Device;
use crate::graph::capture;
use crate::hints::Hints;
use crate::runtime::this_thread;
use crate::status::Result;
use crate::{Table, runtime};
use offload_client::Queue;
use offload_sys::OLX_EVENT_FLAGS_NONE;
use parking_lot::Mutex;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// The streams that the program has made, by their handles.
static CREATED: LazyLock<Table<usize, Arc<Stream>>> = LazyLock::new(Table::default);

thread_local! {
    /// Whether the call that is under way was compiled with `--default-stream per-thread`.
    pub static NULL_IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// A handle of a stream, an event or any other object. None is given out twice, so a stale one is always noticed.
pub fn new_handle() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(16, Relaxed)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Legacy,
    Blocking,
    NonBlocking,
}

pub struct Stream {
    pub device: &'static Device,
    pub queue: Queue,
    pub kind: Kind,
    /// No other stream of the process ever has it.
    pub id: usize,
    pub hints: Mutex<Hints>,
    /// How many of the legacy stream's commands it is behind. The lock of [`Order`] guards this.
    legacy_commands: AtomicU64,
    /// Whether it is in [`Order::ahead`], under the same lock.
    is_ahead: AtomicBool,
}

/// A device's default streams.
#[derive(Default)]
pub struct Streams {
    /// Locked during a submission, since CUDA never runs a legacy command beside a blocking stream's.
    order: Mutex<Order>,
    /// By thread.
    per_thread: Table<libc::pthread_t, Arc<Stream>>,
}

#[derive(Default)]
struct Order {
    legacy: Option<Arc<Stream>>,
    legacy_commands: u64,
    /// The blocking streams, destroyed ones too, with commands that the legacy stream is not behind.
    ahead: Vec<Arc<Stream>>,
}

impl Stream {
    fn new(device: &'static Device, kind: Kind) -> Result<Arc<Self>> {
        let (queue, (hints, legacy_commands, is_ahead)) =
            (Queue::new(device.handle)?, Default::default());
        Ok(Arc::new(Self {
            device,
            queue,
            kind,
            id: new_handle(),
            hints,
            legacy_commands,
            is_ahead,
        }))
    }

    pub fn create(kind: Kind) -> Result<cudaStream_t> {
        let (stream, handle) = (Self::new(runtime::working()?, kind)?, new_handle());
        CREATED.insert(handle, stream);
        Ok(handle as cudaStream_t)
    }

    /// Its pending work still runs.
    pub fn destroy(handle: cudaStream_t) -> Result {
        let (_, stream) = CREATED.remove(&(handle as usize)).ok_or_else(|| unknown(handle))?;
        capture::abandon(|origin| origin.id == stream.id);
        Ok(())
    }

    /// The stream that a handle stands for, unless its device has failed.
    #[inline]
    pub fn get(handle: cudaStream_t) -> Result<Arc<Self>> {
        if handle == cudaStreamPerThread || handle.is_null() && NULL_IS_PER_THREAD.get() {
            return per_thread(runtime::working()?);
        }
        if handle.is_null() || handle == cudaStreamLegacy {
            let device = runtime::working()?;
            let legacy = &mut device.streams.order.lock().legacy;
            return Ok(Arc::clone(match legacy {
                Some(known) => known,
                None => legacy.insert(Self::new(device, Kind::Legacy)?),
            }));
        }
        let stream = CREATED.get(&(handle as usize)).map(|it| Arc::clone(&it));
        let stream = stream.ok_or_else(|| unknown(handle))?;
        stream.device.check().map(|()| stream)
    }

    /// Has `add` put commands in the queue, behind all that they must follow.
    #[inline]
    pub fn submit<T>(
        self: &Arc<Self>,
        add: impl FnOnce(Queue) -> offload_client::Result<T>,
    ) -> Result<T> {
        capture::check_stream(self)?;
        if self.kind == Kind::NonBlocking {
            return Ok(add(self.queue)?);
        }
        let mut order = self.device.streams.order.lock();
        if self.kind == Kind::Legacy {
            while let Some(other) = order.ahead.last() {
                self.follow(other)?;
                other.is_ahead.store(false, Relaxed);
                order.ahead.pop();
            }
            order.legacy_commands += 1;
        } else {
            if self.legacy_commands.load(Relaxed) != order.legacy_commands {
                order.legacy.as_ref().map_or(Ok(()), |legacy| self.follow(legacy))?;
                self.legacy_commands.store(order.legacy_commands, Relaxed);
            }
            if !self.is_ahead.load(Relaxed) {
                order.add_ahead(self);
            }
        }
        Ok(add(self.queue)?)
    }

    /// Makes later commands wait for those that are in `other` now.
    fn follow(&self, other: &Self) -> offload_client::Result {
        if other.queue.is_idle()? {
            return Ok(());
        }
        let event = other.queue.event(OLX_EVENT_FLAGS_NONE)?;
        self.queue.after(event).and(event.destroy())
    }

    /// Waits for its own commands.
    #[inline]
    pub fn wait(&self) -> Result {
        self.device.after(self.queue.wait())
    }

    /// The other streams that a wait for this one, or a query, covers.
    fn covered(&self) -> Vec<Arc<Self>> {
        match self.kind {
            Kind::Legacy => self.device.streams.order.lock().ahead.clone(),
            _ => Vec::new(),
        }
    }

    pub fn synchronize(&self) -> Result {
        capture::check_stream(self)?;
        self.covered().iter().try_for_each(|other| other.wait())?;
        self.wait()
    }

    pub fn is_idle(&self) -> Result<bool> {
        capture::check_stream(self)?;
        let covered = self.covered();
        let mut streams = covered.iter().map(|other| &**other).chain([self]);
        self.device.after(streams.try_fold(true, |all, it| Ok(all && it.queue.is_idle()?)))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _ = self.queue.destroy();
    }
}

impl Order {
    /// Sheds idle streams before the list grows, or it would keep every one that was ever destroyed.
    fn add_ahead(&mut self, stream: &Arc<Stream>) {
        if self.ahead.len() == self.ahead.capacity() {
            self.ahead.retain(|other| {
                let is_busy = other.queue.is_idle() != Ok(true);
                other.is_ahead.store(is_busy, Relaxed);
                is_busy
            });
            self.ahead.reserve(self.ahead.len());
        }
        stream.is_ahead.store(true, Relaxed);
        self.ahead.push(Arc::clone(stream));
    }
}

impl Streams {
    /// All of a device's streams that may have work.
    pub fn all(&self, device: &Device) -> Vec<Arc<Stream>> {
        let created = CREATED.iter().filter(|it| it.device.ordinal == device.ordinal);
        let mut all: Vec<_> = created.map(|it| Arc::clone(&it)).collect();
        let order = self.order.lock();
        all.extend(order.ahead.iter().chain(&order.legacy).cloned());
        all
    }

    pub fn destroy_default(&self) {
        *self.order.lock() = Order::default();
        self.per_thread.clear();
    }

    pub fn destroy_all(&self, device: &Device) {
        CREATED.retain(|_, stream| stream.device.ordinal != device.ordinal);
        self.destroy_default();
    }
}

fn unknown(handle: cudaStream_t) -> crate::status::Failure {
    failure!(cudaErrorInvalidResourceHandle, "stream is {handle:?}; expected one that is live")
}

fn per_thread(device: &'static Device) -> Result<Arc<Stream>> {
    extern "C" fn at_thread_exit(_: *mut c_void) {
        if runtime::check_process().is_ok() {
            for device in runtime::started_devices() {
                if let Some((_, stream)) = device.streams.per_thread.remove(&this_thread()) {
                    capture::abandon(|origin| origin.id == stream.id);
                }
            }
        }
    }
    // Unlike Rust's, the destructor of a key does not run before the main thread's static ones.
    static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: the call writes the key, and this library is never unloaded.
        (unsafe { libc::pthread_key_create(&mut key, Some(at_thread_exit)) } == 0).then_some(key)
    });

    if let Some(known) = device.streams.per_thread.get(&this_thread()) {
        return Ok(Arc::clone(&known));
    }
    // SAFETY: the key is live. Its value only has to be other than null.
    let arm = |key| unsafe { libc::pthread_setspecific(key, std::ptr::dangling()) } == 0;
    require!(KEY.is_some_and(arm), cudaErrorOperatingSystem, "the thread can have no more keys");
    let stream = Stream::new(device, Kind::Blocking)?;
    device.streams.per_thread.insert(this_thread(), Arc::clone(&stream));
    Ok(stream)
}
