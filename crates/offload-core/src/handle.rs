//! Handles, and the tables in which they are looked up.

use offload_hal::{Error, Result, error};
use offload_sync::{Padded, Rank, RwLock};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What C holds in place of an object: 4 bits of kind, 12 of salt and a 48-bit serial number.
///
/// It is never followed, so any value is safe to pass. Serial numbers are never reused, not even
/// after a shutdown. No live handle is a valid address, so one passed as a pointer faults at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Platform = 1,
    Device,
    Queue,
    Event,
    Program,
    Symbol,
    Subscription,
}

const SERIAL_BITS: u32 = 48;
const KIND_SHIFT: u32 = 60;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

/// Tells this copy of the library from another that is linked statically into the same process.
#[inline]
fn salt() -> u64 {
    ((&raw const NEXT_SERIAL as u64 >> 12) % 4093) << SERIAL_BITS
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Platform,
        Self::Device,
        Self::Queue,
        Self::Event,
        Self::Program,
        Self::Symbol,
        Self::Subscription,
    ];

    fn with_article(self) -> &'static str {
        ["a platform", "a device", "a queue", "an event", "a program", "a symbol", "a subscription"]
            [self as usize - 1]
    }

    #[inline]
    fn stamp(self, serial: u64) -> Handle {
        Handle((self as u64) << KIND_SHIFT | salt() | serial)
    }

    #[inline]
    pub fn new_handle(self) -> Handle {
        self.stamp(NEXT_SERIAL.fetch_add(1, Ordering::Relaxed))
    }

    /// Explains why `handle`, the argument `subject`, is not a live object of this kind.
    #[cold]
    pub fn rejection(self, handle: Handle, subject: &'static str) -> Error {
        let (value, expected) = (handle.0, self.with_article());
        macro_rules! invalid {
            ($($message:tt)*) => {
                match self {
                    Self::Platform => error!(InvalidPlatform, $($message)*),
                    Self::Device => error!(InvalidDevice, $($message)*),
                    Self::Queue => error!(InvalidQueue, $($message)*),
                    Self::Event => error!(InvalidEvent, $($message)*),
                    _ => error!(InvalidArgument, $($message)*),
                }
            };
        }
        let serial = value & ((1 << SERIAL_BITS) - 1);
        let issued = (1..NEXT_SERIAL.load(Ordering::Relaxed)).contains(&serial);
        match Self::ALL.into_iter().find(|kind| issued && kind.stamp(serial) == handle) {
            _ if value == 0 => error!(InvalidNullHandle, "is null; expected {expected}"),
            Some(kind) if kind == self => invalid!(
                "{value:#x} is stale: it was destroyed, or dates from before a shutdown; \
                 expected {expected} that is live"
            ),
            Some(kind) => invalid!("{value:#x} is {}; expected {expected}", kind.with_article()),
            None => invalid!("{value:#x} is not a handle from this library; expected {expected}"),
        }
        .about(subject)
    }
}

/// Handles for events that one thread has set aside, so that it need not share a counter.
#[derive(Default)]
pub(crate) struct EventHandles(Range<u64>);

impl EventHandles {
    #[inline]
    pub fn take(&mut self) -> Handle {
        Handle(self.0.next().unwrap_or_else(|| self.refill()))
    }

    #[cold]
    fn refill(&mut self) -> u64 {
        const BLOCK: u64 = 256;
        let Handle(first) = Kind::Event.stamp(NEXT_SERIAL.fetch_add(BLOCK, Ordering::Relaxed));
        self.0 = first + 1..first + BLOCK;
        first
    }
}

/// Serial numbers are consecutive, so one multiplication spreads them well.
#[derive(Default)]
pub(crate) struct SerialHasher(u64);

impl Hasher for SerialHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0 ^ u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0 = value.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

pub(crate) type HandleMap<T> = HashMap<Handle, T, BuildHasherDefault<SerialHasher>>;

/// Enough that threads with a queue each seldom share a lock's cache line.
const SHARDS: usize = 32;

#[cold]
pub(crate) fn no_room() -> Error {
    error!(OutOfResources, "no memory for another handle")
}

/// The live objects of one kind.
pub(crate) struct Table<T> {
    kind: Kind,
    shards: [Padded<RwLock<HandleMap<Arc<T>>>>; SHARDS],
}

impl<T> Table<T> {
    pub fn new(kind: Kind) -> Self {
        let shard = |_| Padded(RwLock::new(Rank::Table, HandleMap::default()));
        Self { kind, shards: std::array::from_fn(shard) }
    }

    fn shard(&self, handle: Handle) -> &RwLock<HandleMap<Arc<T>>> {
        &self.shards[handle.0 as usize % SHARDS]
    }

    /// Adds the object that `make` builds around its new handle.
    #[inline]
    pub fn insert(&self, make: impl FnOnce(Handle) -> T) -> Result<Handle> {
        let handle = self.kind.new_handle();
        let object = Arc::new(make(handle));
        let mut shard = self.shard(handle).write();
        shard.try_reserve(1).map_err(|_| no_room())?;
        shard.insert(handle, object);
        Ok(handle)
    }

    #[inline]
    pub fn find(&self, handle: Handle) -> Option<Arc<T>> {
        self.shard(handle).read().get(&handle).cloned()
    }

    #[inline]
    pub fn get(&self, handle: Handle, subject: &'static str) -> Result<Arc<T>> {
        self.find(handle).ok_or_else(|| self.kind.rejection(handle, subject))
    }

    #[inline]
    pub fn remove(&self, handle: Handle, subject: &'static str) -> Result<Arc<T>> {
        let object = self.shard(handle).write().remove(&handle);
        object.ok_or_else(|| self.kind.rejection(handle, subject))
    }

    /// The live objects.
    pub fn objects(&self) -> Vec<Arc<T>> {
        let mut objects = Vec::new();
        for shard in &self.shards {
            objects.extend(shard.read().values().cloned());
        }
        objects
    }

    /// The live handles, newest first.
    pub fn handles(&self) -> Vec<Handle> {
        let mut handles = Vec::new();
        for shard in &self.shards {
            handles.extend(shard.read().keys());
        }
        handles.sort_unstable_by(|a: &Handle, b| b.cmp(a));
        handles
    }
}
