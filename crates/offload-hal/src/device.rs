//! Platforms, devices and their memory.

use crate::{
    Allocations, Command, Error, ExternalMemory, Memory, MemoryKind, Operand, Program, Queue,
    Result, Strided, error,
};
use std::any::Any;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

/// All that the core is told about a backend.
pub struct Backend {
    /// Those of the platforms that it provides.
    pub families: &'static [Family],
    /// Starts it. It ends when its last device is dropped.
    ///
    /// A missing driver is no error: it gives a platform that says so. An error is for a setting that
    /// the user must correct. Two instances can overlap, one ending while the next starts.
    pub start: fn() -> Result<Vec<Platform>>,
}

/// A kind of platform, by the names under which users choose it.
#[derive(Debug)]
pub struct Family {
    /// Its `ol_platform_backend_t`.
    pub id: u32,
    /// The items of `OFFLOAD_DEVICES` that include it.
    pub names: &'static [&'static str],
    /// What OpenMP calls the runtime behind its native handles.
    pub runtime_name: &'static str,
}

/// The devices behind one driver.
pub struct Platform {
    /// What it is.
    pub info: PlatformInfo,
    /// Its devices, in the order in which they are listed.
    pub devices: Vec<Arc<dyn Device>>,
}

/// The facts about a platform.
#[derive(Clone, Debug)]
pub struct PlatformInfo {
    /// Its kind.
    pub family: &'static Family,
    /// Its name, such as `CPU`.
    pub name: String,
    /// Who makes the driver.
    pub vendor: String,
    /// The driver's version.
    pub version: String,
    /// Why there are no devices. Empty if there are some.
    pub absence: String,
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
    /// What graphics APIs know it by. Zero if they do not.
    pub uuid: [u8; 16],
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
    /// The width of the memory bus, or zero if it is unknown.
    pub memory_bus_bits: u32,
    /// The second-level cache, or zero if it is unknown.
    pub cache_bytes: u64,
    /// The domain, bus, device and function, in 16, 8, 5 and 3 bits.
    pub pci_address: u32,
    /// The most threads that a compute unit runs at once.
    pub max_unit_threads: u32,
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
    /// Whether it runs launches that are [`cooperative`](crate::Shape::cooperative).
    pub has_cooperative_launch: bool,
    /// Its native vector widths.
    pub vector_widths: VectorWidths,
}

/// The driver's own names for a device.
#[derive(Clone, Copy, Debug)]
pub struct NativeDevice {
    /// A `CUdevice` or an `hsa_agent_t`.
    pub device: usize,
    /// The primary `CUcontext`, or zero where the driver has no such thing.
    pub context: usize,
}

/// A size that a device sets aside for its kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Each thread's stack.
    Stack,
    /// What their `malloc` can give out.
    Heap,
}

/// Something that holds memory and runs kernels.
pub trait Device: Any + Send + Sync {
    /// The facts about it.
    fn info(&self) -> &DeviceInfo;

    /// How much of its memory nobody uses.
    fn free_bytes(&self) -> Result<u64>;

    /// Makes a limit at least so large if it can, and gives the limit as it is then.
    fn raise_limit(&self, limit: Limit, bytes: usize) -> Result<usize>;

    /// The first failure in its queues since the last call, or its sticky fault. It must not wait.
    fn take_failure(&self) -> Option<Error>;

    /// Whether its kernels can be given access to the device memory of another device.
    fn can_access_peer(&self, peer: &dyn Device) -> Result<bool>;

    /// Gives them that access, which [`Self::can_access_peer`] has said is possible.
    fn enable_peer_access(&self, _peer: &dyn Device) -> Result {
        Ok(())
    }

    /// Allocates `size` bytes, at least one, aligned to 256.
    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>>;

    /// Brings a range of host memory within the device's reach. The range may be one whose earlier
    /// pin has not been dropped yet, because work is pending on it.
    fn pin(&self, address: usize, size: usize) -> Result<Box<dyn Memory>>;

    /// Allocates device memory, like [`Self::allocate`], that [`Memory::export`] works on.
    fn allocate_exportable(&self, _size: usize) -> Result<Box<dyn Memory>> {
        Err(unsupported(self.info(), "export memory"))
    }

    /// Maps the first `size` bytes, at least one, behind a descriptor as device memory. The
    /// descriptor is open, and stays the caller's.
    fn import(
        &self,
        _kind: ExternalMemory,
        _descriptor: BorrowedFd<'_>,
        _size: usize,
    ) -> Result<Box<dyn Memory>> {
        Err(unsupported(self.info(), "import memory"))
    }

    /// Checks that someone else has allocated the range as memory of that kind for this device.
    fn check_adoption(&self, _kind: MemoryKind, _address: usize, _size: usize) -> Result {
        Err(unsupported(self.info(), "adopt memory"))
    }

    /// Whether the range lies in memory that another library allocated on this device. The core asks
    /// every device about an unknown address, so this must not start one that is not in use.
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

    /// Whether this device's queues take a [`Command::CopyStrided`] between operands that
    /// [`Self::can_copy`] accepted; if not, the core copies row by row.
    fn can_copy_strided(&self, _to: &Operand<'_>, _from: &Operand<'_>, _rows: &Strided) -> bool {
        false
    }

    /// Whether a [`Command::Prefetch`] of the memory could achieve anything.
    fn can_prefetch(&self, _memory: &Operand<'_>) -> bool {
        false
    }

    /// Runs a command to its end on the calling thread, if that beats a queue.
    ///
    /// # Safety
    ///
    /// What the command uses must stay valid until this returns.
    unsafe fn run_here(&self, _command: &Command<'_>) -> Option<Result> {
        None
    }

    /// Makes an empty queue.
    fn create_queue(&self) -> Result<Box<dyn Queue>>;

    /// Makes a queue over the caller's stream, which is [exposed](Queue::native) from the start.
    /// If `owned`, dropping the queue destroys the stream; after an error it is still the caller's.
    ///
    /// # Safety
    ///
    /// `native` must be a stream of the driver's that lives until the queue's work has finished.
    unsafe fn wrap_queue(&self, _native: usize, _owned: bool) -> Result<Box<dyn Queue>> {
        Err(unsupported(self.info(), "wrap a native queue"))
    }

    /// The driver's names for it, valid for as long as it lives.
    fn native(&self) -> Result<NativeDevice> {
        Err(unsupported(self.info(), "give a native handle"))
    }

    /// Whether [`Self::load`] would accept the image, without loading or compiling it.
    fn accepts(&self, image: &[u8]) -> bool;

    /// Loads an image, which is not kept, and runs its constructors. It may run a compiler first, so
    /// the caller holds no lock.
    fn load(&self, image: &[u8], allocations: &Arc<dyn Allocations>) -> Result<Box<dyn Program>>;
}

fn unsupported(device: &DeviceInfo, action: &str) -> Error {
    error!(Unsupported, "device {:?} cannot {action}", device.name)
}
