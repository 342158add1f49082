//! Platforms, devices and their memory.

use crate::{Operand, Program, Queue, Result};
use std::any::Any;
use std::sync::Arc;

/// Starts a backend, which ends when its last device is dropped.
///
/// A missing driver is no error: it gives a platform that says so. An error is for a setting that
/// the user must correct. Two instances can overlap, one ending while the next starts.
pub type Backend = fn() -> Result<Vec<Platform>>;

/// A family of devices behind one driver.
pub struct Platform {
    /// What it is.
    pub info: PlatformInfo,
    /// Its devices, in the order in which they are listed.
    pub devices: Vec<Arc<dyn Device>>,
}

/// The facts about a platform.
#[derive(Clone, Debug)]
pub struct PlatformInfo {
    /// The driver family.
    pub kind: PlatformKind,
    /// Its name, such as `CPU`.
    pub name: String,
    /// Who makes the driver.
    pub vendor: String,
    /// The driver's version.
    pub version: String,
    /// Why there are no devices. Empty if there are some.
    pub absence: String,
}

/// A driver family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlatformKind {
    /// NVIDIA's driver.
    Cuda,
    /// AMD's HSA runtime.
    Hsa,
    /// CPU cores presented as a device.
    Cpu,
    /// The program's own memory.
    Host,
}

/// What a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    /// A GPU.
    Gpu,
    /// CPU cores presented as a device.
    Cpu,
    /// The device that names ordinary host memory.
    Host,
}

/// How many values of each type one instruction works on.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct VectorWidths {
    pub char: u32,
    pub short: u32,
    pub int: u32,
    pub long: u32,
    pub float: u32,
    pub double: u32,
    /// Zero without native half-precision arithmetic.
    pub half: u32,
}

/// The facts about a device.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// What it is.
    pub kind: DeviceKind,
    /// A short name.
    pub name: String,
    /// The name that it is sold under.
    pub product_name: String,
    /// Tells it from the machine's other devices, and is the same in every run.
    pub uid: String,
    /// Who makes it.
    pub vendor: String,
    /// The maker's PCI id.
    pub vendor_id: u32,
    /// The version of its driver.
    pub driver_version: String,
    /// The instruction set that kernels run as, such as `avx2` or `sm_90`.
    pub architecture: String,
    /// Multiprocessors, or worker threads.
    pub compute_units: u32,
    /// The core clock.
    pub clock_mhz: u32,
    /// The memory clock.
    pub memory_clock_mhz: u32,
    /// Lanes in a warp.
    pub warp_size: u32,
    /// The most threads in a group.
    pub max_group_threads: u32,
    /// The largest group in each dimension.
    pub max_group: [u32; 3],
    /// The most groups in each dimension.
    pub max_grid: [u32; 3],
    /// The most shared memory, static and dynamic together, in a group.
    pub max_shared_bytes: usize,
    /// All of its memory.
    pub memory_bytes: u64,
    /// The largest [`MemoryKind::Device`] allocation.
    pub max_allocation_bytes: u64,
    /// Whether all its memory is ordinary host memory.
    pub shares_host_memory: bool,
    /// Whether kernels can use half precision.
    pub has_half: bool,
    /// Its native vector widths.
    pub vector_widths: VectorWidths,
}

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// On the host, within the device's reach.
    Host,
    /// On the device.
    Device,
    /// Wherever it is being used.
    Managed,
}

/// An allocation, or a pinned range. Dropping it releases it; by then no work uses it.
pub trait Memory: Send + Sync {
    /// Its first byte, as kernels and copies name it.
    fn address(&self) -> usize;
}

/// Something that holds memory and runs kernels.
pub trait Device: Any + Send + Sync {
    /// The facts about it.
    fn info(&self) -> &DeviceInfo;

    /// Allocates `size` bytes, at least one, aligned to 256.
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>>;

    /// Brings a range of host memory within the device's reach. The range may be one whose earlier
    /// pin has not been dropped yet, because work is pending on it.
    fn pin(&self, address: usize, size: usize) -> Result<Box<dyn Memory>>;

    /// Whether the range lies in memory that another library allocated on this device.
    fn holds_foreign(&self, _address: usize, _size: usize) -> bool {
        false
    }

    /// Whether this device's kernels can use memory that was allocated or pinned for another.
    fn reaches(&self, _memory: &Operand<'_>) -> bool {
        false
    }

    /// Whether this device's queues can make the copy; if not, the core stages it. A device must
    /// manage copies within its own memory, and between that and the host's.
    fn can_copy(&self, destination: &Operand<'_>, source: &Operand<'_>) -> bool;

    /// Whether this device's queues can fill the memory. A device must manage its own.
    fn can_fill(&self, destination: &Operand<'_>) -> bool;

    /// Makes an empty queue.
    fn create_queue(&self) -> Result<Box<dyn Queue>>;

    /// Whether [`Self::load`] would accept the image, without loading it.
    fn accepts(&self, image: &[u8]) -> bool;

    /// Loads an image, which is not kept, and runs its constructors.
    fn load(&self, image: &[u8]) -> Result<Box<dyn Program>>;
}
