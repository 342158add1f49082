//! A range of host memory and its copy on a device.

use crate::abi::MapType;
use crate::device::{Device, Direction, Transfer};
use crate::ol::{self, Pointer};
use crate::pool::Piece;
use crate::report::{Name, Result, info};
use offload_sync::{Mutex, Rank};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

pub const POINTER_BYTES: usize = size_of::<usize>();

/// What made a block. Only a construct's goes away with its last reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// With its serial number.
    Construct(u64),
    DeclareTarget,
    Association,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    /// The construct that made it is allocating it and copying in.
    Filling,
    /// The construct that took its last reference is copying out.
    Draining,
    Gone,
}

/// A reference count. It changes only under the table's lock.
#[derive(Default)]
struct Count {
    value: AtomicU64,
    /// The serial number of the construct that changed it last.
    changed_by: AtomicU64,
}

impl Count {
    fn add_once(&self, construct: u64, step: i64) {
        if self.changed_by.load(Relaxed) != construct {
            self.changed_by.store(construct, Relaxed);
            self.value.store(self.value.load(Relaxed).saturating_add_signed(step), Relaxed);
        }
    }
}

pub struct Block {
    pub host: Range<usize>,
    /// The address of the whole object, or the pointer's value, of which this is a section.
    pub base: usize,
    pub origin: Origin,
    owner: &'static Device,
    /// A copy, since the library that mapped it may be unloaded first.
    name: Option<CString>,
    address: AtomicUsize,
    storage: OnceLock<Piece>,
    state: AtomicU8,
    references: Count,
    /// Those of `ompx_hold`, which `delete` leaves alone.
    holds: Count,
    /// The device's value of each attached pointer, by the pointer's host address.
    attached: Mutex<BTreeMap<usize, usize>>,
    has_attached: AtomicBool,
    /// Under unified memory, the host's value of each pointer that was attached to this block.
    referrers: Mutex<BTreeMap<usize, usize>>,
}

impl Block {
    /// With no device address, it is [`State::Filling`] and must be allocated.
    pub fn new(
        owner: &'static Device,
        origin: Origin,
        base: usize,
        host: Range<usize>,
        address: Option<usize>,
        name: Name,
    ) -> Self {
        let state = if address.is_some() { State::Ready } else { State::Filling };
        Self {
            host,
            base,
            origin,
            owner,
            name: name.text().map(CString::from),
            address: AtomicUsize::new(address.unwrap_or(0)),
            storage: OnceLock::new(),
            state: AtomicU8::new(state as u8),
            references: Count::default(),
            holds: Count::default(),
            attached: Mutex::new(Rank::Queue, BTreeMap::new()),
            has_attached: AtomicBool::new(false),
            referrers: Mutex::new(Rank::Queue, BTreeMap::new()),
        }
    }

    pub fn allocate(&self) -> Result {
        let (begin, size) = (self.host.start, self.host.len());
        let address = self.owner.allocating(begin, size, || {
            let (piece, address) = self.owner.pool.take_like(self.base, begin, size)?;
            self.storage.get_or_init(|| piece);
            Ok(address)
        })?;
        self.address.store(address, Relaxed);
        Ok(())
    }

    #[inline]
    pub fn is(&self, state: State) -> bool {
        self.state.load(Acquire) == state as u8
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        self.is(State::Filling) || self.is(State::Draining)
    }

    pub fn set(&self, state: State) {
        self.state.store(state as u8, Release);
    }

    #[inline]
    pub fn contains(&self, begin: usize, size: usize) -> bool {
        self.host.start <= begin && begin.saturating_add(size) <= self.host.end
    }

    /// The device's address for a host address, which may lie outside the block.
    #[inline]
    pub fn translate(&self, host: usize) -> usize {
        self.address.load(Relaxed).wrapping_add(host.wrapping_sub(self.host.start))
    }

    fn count(&self, kind: MapType) -> &Count {
        if kind.has(MapType::HOLD) { &self.holds } else { &self.references }
    }

    pub fn retain(&self, construct: u64, kind: MapType) {
        self.count(kind).add_once(construct, 1);
    }

    pub fn release(&self, construct: u64, kind: MapType) {
        self.count(kind).add_once(construct, -1);
        if kind.has(MapType::DELETE) {
            self.count(kind).value.store(0, Relaxed);
        }
    }

    pub fn has_ompx_hold(&self) -> bool {
        self.holds.value.load(Relaxed) != 0
    }

    pub fn is_unused(&self) -> bool {
        matches!(self.origin, Origin::Construct(_))
            && self.references.value.load(Relaxed) == 0
            && !self.has_ompx_hold()
    }

    /// Gives the device's copy of the pointer at `pointer` a value that copies then leave alone.
    pub fn attach(&self, pointer: usize, value: usize) -> Result {
        if !self.is_attached(pointer, value) {
            self.store(pointer, value)?;
            self.attached.lock().insert(pointer, value);
            self.has_attached.store(true, Release);
        }
        Ok(())
    }

    pub fn is_attached(&self, pointer: usize, value: usize) -> bool {
        self.attached.lock().get(&pointer) == Some(&value)
    }

    pub fn note_referrer(&self, pointer: usize, host_value: usize) {
        self.referrers.lock().insert(pointer, host_value);
    }

    pub fn take_referrers(&self) -> BTreeMap<usize, usize> {
        std::mem::take(&mut *self.referrers.lock())
    }

    pub fn store(&self, pointer: usize, value: usize) -> Result {
        let source = &raw const value as usize;
        // SAFETY: the source is `value`.
        unsafe { self.owner.send(self.translate(pointer), source, POINTER_BYTES, self.name()) }
    }

    /// Copies the part of `host` that is in this block. Each side keeps its attached pointers.
    ///
    /// # Safety
    ///
    /// That part must be valid on the host.
    #[inline]
    pub unsafe fn copy(&self, direction: Direction, host: Range<usize>, name: Name) -> Result {
        let Range { start, end } = host.start.max(self.host.start)..host.end.min(self.host.end);
        if start >= end {
            return Ok(());
        }
        let part = |start: usize, end: usize| {
            let device = match self.origin {
                Origin::Association => self.owner.user_pointer(self.translate(start)),
                _ => self.owner.own_pointer(self.translate(start)),
            };
            let [from, to] = direction.order(Pointer(self.owner.host, start), device);
            // SAFETY: the block holds the device's side, and the caller vouches for the host's.
            unsafe { ol::copy(to, from, end - start) }
        };
        let (device, size) = (self.translate(start), end - start);
        self.owner.transferring(Transfer { direction, host: start, device, size, name }, || {
            let mut next = start;
            if self.has_attached.load(Acquire) {
                let first = start.saturating_sub(POINTER_BYTES - 1);
                let pointers: Vec<_> =
                    self.attached.lock().range(first..end).map(|it| *it.0).collect();
                for pointer in pointers {
                    if next < pointer {
                        part(next, pointer)?;
                    }
                    next = pointer + POINTER_BYTES;
                }
            }
            if next < end { part(next, end) } else { Ok(()) }
        })
    }

    pub fn name(&self) -> Name {
        // SAFETY: each use ends while the block lives.
        self.name.as_ref().map_or(Name::UNKNOWN, |name| unsafe { Name::new(name.as_ptr()) })
    }
}

/// A block just before a `fork`. Its locks may be held in the child, so what they guard is copied.
pub struct SavedBlock {
    block: Arc<Block>,
    attached: BTreeMap<usize, usize>,
    referrers: BTreeMap<usize, usize>,
}

impl SavedBlock {
    pub(super) fn new(block: Arc<Block>) -> Self {
        let attached = block.attached.lock().clone();
        let referrers = block.referrers.lock().clone();
        Self { block, attached, referrers }
    }

    /// The child's block for the same memory, unless another thread was removing it at the fork.
    /// It never frees that memory, whose pages the child shares with its parent until one writes.
    pub(super) fn restore(&self, owner: &'static Device) -> Option<Block> {
        let old = Some(&*self.block).filter(|it| it.is(State::Ready) && !it.is_unused())?;
        let origin = match old.origin {
            // The child numbers its constructs from 1 again.
            Origin::Construct(_) => Origin::Construct(0),
            lasting => lasting,
        };
        let address = Some(old.address.load(Relaxed));
        let new = Block::new(owner, origin, old.base, old.host.clone(), address, old.name());
        new.references.value.store(old.references.value.load(Relaxed), Relaxed);
        new.holds.value.store(old.holds.value.load(Relaxed), Relaxed);
        new.has_attached.store(!self.attached.is_empty(), Relaxed);
        new.attached.lock().clone_from(&self.attached);
        new.referrers.lock().clone_from(&self.referrers);
        Some(new)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        info!(Changes, self.owner, "removing the mapping of {self}");
        if let Some(&piece) = self.storage.get() {
            self.owner.deleting(*self.address.get_mut(), || self.owner.pool.give_back(piece));
        }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, size, host) = (self.name(), self.host.len(), self.host.start);
        write!(f, "{name}: {size} bytes, host {host:#x}, device {:#x}, ", self.translate(host))?;
        match self.origin {
            Origin::Construct(_) => write!(f, "references {}", self.references.value.load(Relaxed)),
            Origin::DeclareTarget => f.write_str("declare target"),
            Origin::Association => f.write_str("associated"),
        }?;
        match self.holds.value.load(Relaxed) {
            0 => Ok(()),
            holds => write!(f, ", holds {holds}"),
        }
    }
}
