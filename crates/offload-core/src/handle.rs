//! Handles, and the tables in which they are looked up.

use offload_hal::{Error, Result, error};
use offload_sync::{Padded, PolledMutex, Rank};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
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
    Context,
}

const SERIAL_BITS: u32 = 48;
const KIND_SHIFT: u32 = 60;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

/// Tells this copy of the library from another that is linked statically into the same process.
#[inline]
fn salt() -> u64 {
    ((&raw const NEXT_SERIAL as u64 >> 12) % 4093) << SERIAL_BITS
}

#[inline]
pub(crate) fn next_serial() -> u64 {
    NEXT_SERIAL.fetch_add(1, Ordering::Relaxed)
}

/// What messages call each [`Kind`], in its order.
const NOUNS: [&str; 8] = [
    "a platform",
    "a device",
    "a queue",
    "an event",
    "a program",
    "a symbol",
    "a subscription",
    "a context",
];

impl Kind {
    #[inline]
    pub fn new_handle(self) -> Handle {
        Handle((self as u64) << KIND_SHIFT | salt() | next_serial())
    }

    /// Explains why `handle`, the argument `subject`, is not a live object of this kind.
    #[cold]
    pub fn rejection(self, handle: Handle, subject: &'static str) -> Error {
        let (value, expected) = (handle.0, NOUNS[self as usize - 1]);
        macro_rules! invalid {
            ($($message:tt)*) => {
                match self {
                    Self::Platform => error!(InvalidPlatform, $($message)*),
                    Self::Device => error!(InvalidDevice, $($message)*),
                    Self::Queue => error!(InvalidQueue, $($message)*),
                    Self::Event => error!(InvalidEvent, $($message)*),
                    Self::Context => error!(InvalidContext, $($message)*),
                    _ => error!(InvalidArgument, $($message)*),
                }
            };
        }
        let (kind, serial) = (value >> KIND_SHIFT, value & ((1 << SERIAL_BITS) - 1));
        let was_issued = (1..NEXT_SERIAL.load(Ordering::Relaxed)).contains(&serial)
            && value == kind << KIND_SHIFT | salt() | serial;
        match NOUNS.get((kind as usize).wrapping_sub(1)).filter(|_| was_issued) {
            _ if value == 0 => error!(InvalidNullHandle, "is null; expected {expected}"),
            Some(_) if kind == self as u64 => invalid!(
                "{value:#x} is stale: it was destroyed, or dates from before a shutdown; \
                 expected {expected} that is live"
            ),
            Some(noun) => invalid!("{value:#x} is {noun}; expected {expected}"),
            None => invalid!("{value:#x} is not a handle from this library; expected {expected}"),
        }
        .about(subject)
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
const SLABS: usize = 32;

/// The live objects of one kind. The low bits of a handle pick a slab, and the next ones its slot.
///
/// A new object passes over the serial numbers whose slots are taken. A slab is at most half full,
/// so that takes two tries on average.
pub(crate) struct Table<T> {
    kind: Kind,
    slabs: Box<[Padded<PolledMutex<Slab<T>>>; SLABS]>,
}

struct Slab<T> {
    /// None, or a power of two of them.
    slots: Vec<Option<(Handle, T)>>,
    live: usize,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), live: 0 }
    }
}

impl<T> Slab<T> {
    #[inline]
    fn slot(&mut self, handle: Handle) -> Option<&mut Option<(Handle, T)>> {
        let mask = self.slots.len().wrapping_sub(1);
        self.slots.get_mut((handle.0 as usize / SLABS) & mask)
    }

    /// Handles that had different slots still do, since the index only gains a bit.
    #[cold]
    fn grow(&mut self) -> Result {
        let (mut slots, count) = (Vec::new(), (2 * self.slots.len()).max(2));
        (slots.try_reserve_exact(count))
            .map_err(|_| error!(OutOfResources, "no memory for another handle"))?;
        slots.resize_with(count, || None);
        for (handle, object) in std::mem::replace(&mut self.slots, slots).into_iter().flatten() {
            self.slots[handle.0 as usize / SLABS % count] = Some((handle, object));
        }
        Ok(())
    }
}

impl<T: Clone> Table<T> {
    pub fn new(kind: Kind) -> Self {
        let slab = |_| Padded(PolledMutex::new(Rank::Table));
        Self { kind, slabs: Box::new(std::array::from_fn(slab)) }
    }

    #[inline]
    fn slab(&self, handle: Handle) -> &PolledMutex<Slab<T>> {
        &self.slabs[handle.0 as usize % SLABS]
    }

    /// Adds the object that `make`, which may take no lock, builds around its new handle.
    #[inline]
    pub fn insert(&self, make: impl FnOnce(Handle) -> T) -> Result<Handle> {
        loop {
            let handle = self.kind.new_handle();
            let mut slab = self.slab(handle).lock();
            if 2 * slab.live >= slab.slots.len() {
                slab.grow()?;
            }
            if let Some(slot @ None) = slab.slot(handle) {
                *slot = Some((handle, make(handle)));
                slab.live += 1;
                return Ok(handle);
            }
        }
    }

    #[inline]
    pub fn find(&self, handle: Handle) -> Option<T> {
        let mut slab = self.slab(handle).lock();
        slab.slot(handle)?.as_ref().filter(|it| it.0 == handle).map(|it| it.1.clone())
    }

    #[inline]
    pub fn get(&self, handle: Handle, subject: &'static str) -> Result<T> {
        self.find(handle).ok_or_else(|| self.kind.rejection(handle, subject))
    }

    #[inline]
    pub fn remove(&self, handle: Handle, subject: &'static str) -> Result<T> {
        let mut slab = self.slab(handle).lock();
        let entry = slab.slot(handle).and_then(|slot| slot.take_if(|it| it.0 == handle));
        let (_, object) = entry.ok_or_else(|| self.kind.rejection(handle, subject))?;
        slab.live -= 1;
        Ok(object)
    }

    /// The handles of the `wanted` objects, newest first.
    pub fn handles(&self, wanted: impl Fn(&T) -> bool) -> Vec<Handle> {
        let mut handles = Vec::new();
        for slab in &*self.slabs {
            let slots = &slab.lock().slots;
            handles.extend(slots.iter().flatten().filter(|it| wanted(&it.1)).map(|it| it.0));
        }
        handles.sort_unstable_by(|a: &Handle, b| b.cmp(a));
        handles
    }

    /// The `wanted` objects, oldest first.
    pub fn objects(&self, wanted: impl Fn(&T) -> bool) -> Vec<T> {
        self.handles(wanted).into_iter().rev().filter_map(|handle| self.find(handle)).collect()
    }
}
