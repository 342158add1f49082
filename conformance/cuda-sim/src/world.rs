//! Everything that the simulated driver knows, behind one lock.

use crate::api::Shared;
use crate::engine::{Point, Stream};
use crate::kernel::{Function, Module};
use crate::options::OPTIONS;
use crate::status::Status;
use sim_kit::{Arena, Findings, Plan};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

/// A handle. None is ever reused, and none is an address that could be followed.
pub type Id = usize;
pub type Guard = MutexGuard<'static, World>;

pub static FINDINGS: Findings = Findings::new("cuda-sim");

#[derive(Default)]
pub struct World {
    pub has_exited: bool,
    pub devices: Vec<Device>,
    pub streams: BTreeMap<Id, Stream>,
    pub events: BTreeMap<Id, Event>,
    pub modules: BTreeMap<Id, Module>,
    pub functions: BTreeMap<Id, Function>,
    /// By first address.
    pub regions: BTreeMap<usize, Region>,
    pub shared: Shared,
    /// The nanoseconds that a test has added to the GPUs' clock.
    pub skipped: u64,
    pub pageable_copies: u64,
    pub plan: Plan,
}

/// A device and its primary context.
pub struct Device {
    pub retains: usize,
    /// New each time the context is made.
    pub context: Id,
    pub null_stream: Id,
    pub flags: u32,
    pub limits: BTreeMap<u32, usize>,
    pub fault: Option<Status>,
    /// The devices whose memory its kernels can reach, besides its own.
    pub peers: Vec<usize>,
    pub arena: Arena,
}

pub struct Event {
    pub device: usize,
    pub point: Option<Point>,
    /// When the point was reached, if the event notes that.
    pub time: Option<Arc<OnceLock<u64>>>,
}

#[derive(Clone, Copy)]
pub struct Region {
    pub kind: Kind,
    pub device: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device,
    Managed,
    Pinned,
    Registered,
    /// Virtual memory that has been mapped and given access.
    Virtual,
    /// A buffer of this external memory.
    External(Id),
    /// A variable of this module.
    Variable(Id),
}

impl Kind {
    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }
}

pub fn lock() -> Guard {
    static WORLD: LazyLock<Mutex<World>> = LazyLock::new(|| {
        let device = |_| Device {
            retains: 0,
            context: 0,
            null_stream: 0,
            flags: 0,
            limits: BTreeMap::new(),
            fault: None,
            peers: Vec::new(),
            arena: Arena::reserve(OPTIONS.memory, OPTIONS.guard),
        };
        let devices = (0..OPTIONS.devices).map(device).collect();
        Mutex::new(World { devices, plan: Plan::new(OPTIONS.fail.clone()), ..World::default() })
    });
    WORLD.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn new_id() -> Id {
    static NEXT: AtomicUsize = AtomicUsize::new(0x100);
    NEXT.fetch_add(8, Ordering::Relaxed)
}

/// Reports a broken rule.
pub fn finding(text: impl Display) {
    FINDINGS.add(text, OPTIONS.report.as_deref());
}

impl World {
    pub fn clock(&self) -> u64 {
        sim_kit::clock() + self.skipped
    }

    /// The region that holds an address, and where it starts.
    pub fn region_at(&self, address: usize) -> Option<(usize, Region)> {
        let (&start, region) = self.regions.range(..=address).next_back()?;
        (address - start < region.size).then_some((start, *region))
    }

    pub fn is_device_address(&self, address: usize) -> bool {
        self.devices.iter().any(|device| device.arena.range.contains(&address))
    }

    /// Whether work that has not finished uses the module, or the region that starts there.
    pub fn is_in_use(&self, object: usize) -> bool {
        self.streams.values().any(|stream| stream.uses(object))
    }

    /// What has been made in a device's context and not destroyed.
    pub fn live_objects(&self, device: usize) -> Vec<String> {
        let streams = self.streams.iter().filter(|&(&id, stream)| {
            stream.device == device
                && !stream.is_destroyed
                && id != self.devices[device].null_stream
        });
        let events = self.events.values().filter(|event| event.device == device);
        let modules = self.modules.values().filter(|module| module.device == device);
        let regions = self
            .regions
            .values()
            .filter(|region| region.device == device && !matches!(region.kind, Kind::Variable(_)));
        (streams.map(|_| "a stream".into()))
            .chain(events.map(|_| "an event".into()))
            .chain(modules.map(|_| "a module".into()))
            .chain(self.shared.live_objects(device).map(String::from))
            .chain(
                regions.map(|region| format!("{} bytes of {:?} memory", region.size, region.kind)),
            )
            .collect()
    }
}
