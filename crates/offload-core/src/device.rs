//! Backends, started when first listed, and their platforms and devices.

use crate::Runtime;
use crate::handle::{Handle, Kind};
use crate::queue::Queue;
use crate::selection::Selection;
use offload_hal::{
    self as hal, Command, DeviceInfo, NativeDevice, PlatformInfo, PlatformKind, Result,
};
use offload_sync::{Mutex, Rank};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

/// How many queues for calls without one a device keeps between calls.
const SPARE_QUEUES: usize = 32;

pub(crate) struct LazyBackend {
    pub kind: PlatformKind,
    /// Some `olInit` has asked for it.
    pub is_chosen: AtomicBool,
    start: hal::Backend,
    platforms: OnceLock<Result<Vec<Platform>>>,
}

pub(crate) struct Platform {
    pub handle: Handle,
    pub info: PlatformInfo,
    pub devices: Vec<Arc<Device>>,
}

pub(crate) struct Device {
    pub handle: Handle,
    platform: Handle,
    spare_queues: Mutex<Vec<Arc<Queue>>>,
    pub backend: Arc<dyn hal::Device>,
}

impl LazyBackend {
    pub fn new((kind, start): (PlatformKind, hal::Backend)) -> Self {
        Self { kind, is_chosen: AtomicBool::new(false), start, platforms: OnceLock::new() }
    }

    pub fn start(&self, selection: &Selection) -> Result<&[Platform]> {
        let start =
            || Ok((self.start)()?.into_iter().map(|it| Platform::new(it, selection)).collect());
        self.platforms.get_or_init(start).as_deref().map_err(Clone::clone)
    }
}

impl Platform {
    fn new(mut platform: hal::Platform, selection: &Selection) -> Self {
        if !selection.admits(platform.info.kind) {
            platform.devices.clear();
            platform.info.absence = "OFFLOAD_DEVICES leaves them out".into();
        }
        let handle = Kind::Platform.new_handle();
        let device = |backend| {
            Arc::new(Device {
                handle: Kind::Device.new_handle(),
                platform: handle,
                spare_queues: Mutex::new(Rank::Spares, Vec::new()),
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

    /// Runs one command to its end, unordered against every other queue. `submitted` is told which
    /// queue it went to.
    ///
    /// # Safety
    ///
    /// What the command uses must stay valid until this returns.
    pub unsafe fn run_now(
        &self,
        command: Command<'_>,
        submitted: impl FnOnce(&Arc<Queue>),
    ) -> Result {
        // SAFETY: the caller gives the same guarantee.
        if let Some(result) = unsafe { self.backend.run_here(&command) } {
            return result;
        }
        let spare = self.spare_queues.lock().pop();
        let queue = match spare {
            Some(queue) => queue,
            None => Arc::new(Queue::new(
                Kind::Queue.new_handle(),
                self.handle,
                self.backend.create_queue()?,
            )),
        };
        // SAFETY: the caller keeps the operands valid, and we wait before returning.
        let result = unsafe { queue.backend.submit_before_wait(command) }.and_then(|()| {
            submitted(&queue);
            queue.backend.synchronize()
        });
        let mut spares = self.spare_queues.lock();
        if spares.len() < SPARE_QUEUES {
            spares.push(queue);
        }
        result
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

    /// Devices are few and never go, so a scan without a lock beats a table.
    #[inline]
    pub(crate) fn device(&self, handle: Handle, subject: &'static str) -> Result<&Arc<Device>> {
        let device = self.started_devices().find(|device| device.handle == handle);
        device.ok_or_else(|| Kind::Device.rejection(handle, subject))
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
