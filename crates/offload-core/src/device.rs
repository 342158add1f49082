//! Backends, started when first listed, and their platforms and devices.

use crate::Runtime;
use crate::handle::{Handle, Kind};
use crate::pending::Scope;
use crate::pressure::PendingMemory;
use crate::selection::Selection;
use offload_hal::{
    self as hal, Backend, Command, DeviceInfo, DeviceKind, Error, Limit, NativeDevice,
    PlatformInfo, Result, error,
};
use offload_sync::{Mutex, Rank};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

/// How many queues for calls without one a device keeps between calls.
const IDLE_QUEUES: usize = 32;

pub(crate) struct LazyBackend {
    pub descriptor: &'static Backend,
    /// Some `olInit` has asked for it.
    pub is_chosen: AtomicBool,
    platforms: OnceLock<Result<Vec<Platform>>>,
}

pub(crate) struct Platform {
    pub handle: Handle,
    pub info: PlatformInfo,
    pub devices: Vec<Arc<Device>>,
}

pub(crate) struct Device {
    pub handle: Handle,
    pub platform: Handle,
    /// The same, unless the device shares the host's memory.
    pub gpu: Option<Handle>,
    /// Of its own memory, if it has any.
    pub pending_memory: Arc<PendingMemory>,
    idle_queues: Mutex<Vec<Arc<dyn hal::Queue>>>,
    pub backend: Arc<dyn hal::Device>,
}

impl LazyBackend {
    pub fn new(descriptor: &'static Backend) -> Self {
        Self { descriptor, is_chosen: AtomicBool::new(false), platforms: OnceLock::new() }
    }

    pub fn start(&self, selection: &Selection) -> Result<&[Platform]> {
        let platform = |it| Platform::new(it, selection);
        let start = || Ok((self.descriptor.start)()?.into_iter().map(platform).collect());
        self.platforms.get_or_init(start).as_deref().map_err(Clone::clone)
    }
}

impl Platform {
    fn new(mut platform: hal::Platform, selection: &Selection) -> Self {
        let has_host = platform.devices.iter().any(|it| it.info().kind == DeviceKind::Host);
        if !has_host && !selection.admits(platform.info.family) {
            platform.devices.clear();
            platform.info.absence = "OFFLOAD_DEVICES leaves them out".into();
        }
        let handle = Kind::Platform.new_handle();
        let device = |backend: Arc<dyn hal::Device>| {
            Arc::new(Device {
                handle: Kind::Device.new_handle(),
                platform: handle,
                gpu: (!backend.info().shares_host_memory).then_some(handle),
                pending_memory: Arc::default(),
                idle_queues: Mutex::new(Rank::Leaf, Vec::new()),
                backend,
            })
        };
        let devices = platform.devices.into_iter().map(device).collect();
        Self { handle, info: platform.info, devices }
    }
}

impl Device {
    #[inline]
    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// The work that can reach its memory, which may or may not be mapped for the host.
    pub fn scope(&self, is_mapped: bool) -> Scope {
        Scope { gpu: self.gpu, host: is_mapped || self.gpu.is_none(), is_pin: false }
    }

    /// Lends a queue that has no work, and that must have none again afterwards.
    pub fn with_idle_queue(&self, call: impl FnOnce(&Arc<dyn hal::Queue>) -> Result) -> Result {
        let kept = self.idle_queues.lock().pop();
        let queue = kept.map_or_else(|| self.backend.create_queue().map(Arc::from), Ok)?;
        let result = call(&queue);
        let mut kept = self.idle_queues.lock();
        if kept.len() < IDLE_QUEUES {
            kept.push(queue);
        }
        result
    }

    /// Runs a copy or a fill to its end, unordered against every queue.
    ///
    /// # Safety
    ///
    /// What the command uses must stay valid until this returns.
    pub unsafe fn run_now(&self, command: Command<'_>) -> Result {
        // SAFETY: the caller keeps the operands valid, and the queue is waited for.
        unsafe {
            self.backend.run_here(&command).unwrap_or_else(|| {
                self.with_idle_queue(|queue| {
                    queue.submit_before_wait(command).and_then(|()| queue.synchronize())
                })
            })
        }
    }
}

impl Runtime {
    /// The facts about a platform.
    pub fn platform_info(&self, handle: Handle) -> Result<&PlatformInfo> {
        let platform = self.started_platforms().find(|platform| platform.handle == handle);
        Ok(&platform.ok_or_else(|| Kind::Platform.rejection(handle, "Platform"))?.info)
    }

    /// A device's platform, and the facts about the device.
    pub fn device_info(&self, handle: Handle) -> Result<(Handle, &DeviceInfo)> {
        let device = self.device(handle, "Device")?;
        Ok((device.platform, device.info()))
    }

    /// The driver's names for a device.
    pub fn native_device(&self, handle: Handle) -> Result<NativeDevice> {
        self.device(handle, "Device")?.backend.native()
    }

    /// How much of a device's memory nobody uses.
    pub fn free_bytes(&self, handle: Handle) -> Result<u64> {
        self.device(handle, "Device")?.backend.free_bytes()
    }

    /// Makes a limit at least so large, and gives it.
    pub fn raise_limit(&self, handle: Handle, limit: Limit, bytes: usize) -> Result<usize> {
        match self.device(handle, "Device")?.backend.raise_limit(limit, bytes)? {
            reached if reached >= bytes => Ok(reached),
            reached => {
                Err(error!(Unsupported, "is {bytes}; the device stays at {reached}").about("Size"))
            }
        }
    }

    /// The first failure on a device since the last call.
    pub fn take_failure(&self, handle: Handle) -> Result<Option<Error>> {
        Ok(self.device(handle, "Device")?.backend.take_failure())
    }

    /// Whether a device's kernels can be given access to the memory of another.
    pub fn can_access_peer(&self, device: Handle, peer: Handle) -> Result<bool> {
        let (device, peer) = (self.device(device, "Device")?, self.device(peer, "Peer")?);
        Ok(device.handle != peer.handle && device.backend.can_access_peer(&*peer.backend)?)
    }

    /// Gives them that access.
    pub fn enable_peer_access(&self, device: Handle, peer: Handle) -> Result {
        if !self.can_access_peer(device, peer)? {
            let error = error!(Unsupported, "is no other device whose memory Device can reach");
            return Err(error.about("Peer"));
        }
        let peer = &*self.device(peer, "Peer")?.backend;
        self.device(device, "Device")?.backend.enable_peer_access(peer)
    }

    /// Devices are few and never go, so a scan without a lock beats a table.
    #[inline]
    pub(crate) fn device(&self, handle: Handle, subject: &'static str) -> Result<&Arc<Device>> {
        for backend in &self.backends {
            let Some(Ok(platforms)) = backend.platforms.get() else { continue };
            for platform in platforms {
                if let Some(device) = platform.devices.iter().find(|it| it.handle == handle) {
                    return Ok(device);
                }
            }
        }
        Err(Kind::Device.rejection(handle, subject))
    }

    #[inline]
    pub(crate) fn started_devices(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.started_platforms().flat_map(|platform| &platform.devices)
    }

    #[inline]
    fn started_platforms(&self) -> impl Iterator<Item = &Platform> {
        self.backends.iter().filter_map(|backend| backend.platforms.get()?.as_ref().ok()).flatten()
    }
}
