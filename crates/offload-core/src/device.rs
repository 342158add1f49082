//! Backends, started when first listed, and their platforms and devices.

use crate::Runtime;
use crate::handle::{Handle, Kind};
use crate::queue::Queue;
use offload_hal::{self as hal, Command, DeviceInfo, PlatformInfo, Result};
use offload_sync::{Mutex, Rank};
use std::sync::{Arc, OnceLock};

/// How many queues for calls without one a device keeps between calls.
const SPARE_QUEUES: usize = 32;

pub(crate) struct LazyBackend {
    start: hal::Backend,
    platforms: OnceLock<Result<Vec<Platform>>>,
}

struct Platform {
    handle: Handle,
    info: PlatformInfo,
    devices: Vec<Arc<Device>>,
}

pub(crate) struct Device {
    pub handle: Handle,
    platform: Handle,
    spare_queues: Mutex<Vec<Arc<Queue>>>,
    pub backend: Arc<dyn hal::Device>,
}

impl LazyBackend {
    pub fn new(start: hal::Backend) -> Self {
        Self { start, platforms: OnceLock::new() }
    }

    fn start(&self) -> Result<&[Platform]> {
        let start = || Ok((self.start)()?.into_iter().map(Platform::new).collect());
        self.platforms.get_or_init(start).as_deref().map_err(Clone::clone)
    }
}

impl Platform {
    fn new(platform: hal::Platform) -> Self {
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
        let spare = self.spare_queues.lock().pop();
        let queue = match spare {
            Some(queue) => queue,
            None => Arc::new(Queue::new(Kind::Queue.new_handle(), self)?),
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
    /// The platforms of the backend at `index`, which this starts. `None` is past the last backend.
    pub fn platforms_of(&self, index: usize) -> Result<Option<Vec<Handle>>> {
        let platforms = self.backends.get(index).map(LazyBackend::start).transpose()?;
        Ok(platforms.map(|all| all.iter().map(|platform| platform.handle).collect()))
    }

    /// The devices of the backend at `index`, likewise.
    pub fn devices_of(&self, index: usize) -> Result<Option<Vec<Handle>>> {
        let platforms = self.backends.get(index).map(LazyBackend::start).transpose()?;
        Ok(platforms.map(|all| all.iter().flat_map(|p| &p.devices).map(|d| d.handle).collect()))
    }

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

    /// Devices are few and never go, so a scan without a lock beats a table.
    #[inline]
    pub(crate) fn device(&self, handle: Handle, subject: &'static str) -> Result<&Arc<Device>> {
        let mut devices = self.started_platforms().flat_map(|platform| &platform.devices);
        let device = devices.find(|device| device.handle == handle);
        device.ok_or_else(|| Kind::Device.rejection(handle, subject))
    }

    fn started_platforms(&self) -> impl Iterator<Item = &Platform> {
        self.backends.iter().filter_map(|backend| backend.platforms.get()?.as_ref().ok()).flatten()
    }
}
