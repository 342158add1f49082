//! The CPU device and the host device, which differ only in what they are called.

use crate::machine::{self, Machine};
use crate::memory::{self, Mapped};
use crate::operation::Operation;
use crate::plain::{self, PlainProgram};
use crate::program::HostProgram;
use crate::queue::{FirstFailure, HostQueue};
use crate::shared_file::SharedFile;
use crate::workers::Workers;
use offload_exec::{
    CALL_STACK_BYTES, Isa, LoadOptions, MAX_GROUP_THREADS, MAX_SHARED_BYTES, WARP_SIZE,
};
use offload_hal::{
    Allocations, Command, Device, DeviceInfo, DeviceKind, Error, ExternalMemory, Limit, Location,
    Memory, MemoryKind, Operand, Program, Queue, Result, Strided, VERSION, VectorWidths, error,
};
use offload_image::source;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

pub const ISA_NAMES: [(&str, Isa); 3] =
    [("baseline", Isa::Baseline), ("avx2", Isa::Avx2), ("avx512", Isa::Avx512)];

pub struct HostDevice {
    info: DeviceInfo,
    options: LoadOptions,
    workers: Arc<Workers>,
    first_failure: Arc<FirstFailure>,
}

pub fn describe(
    machine: &Machine,
    kind: DeviceKind,
    index: usize,
    threads: usize,
    isa: Isa,
) -> DeviceInfo {
    let (name, uid) = match kind {
        DeviceKind::Host => ("Host".to_owned(), "HOST".to_owned()),
        _ => (machine.model.clone(), format!("CPU-{index}")),
    };
    let isa_name = ISA_NAMES.iter().find(|named| named.1 == isa).map_or("", |named| named.0);
    let bytes = match isa {
        Isa::Baseline => 16,
        Isa::Avx2 => 32,
        Isa::Avx512 => 64,
    };
    DeviceInfo {
        kind,
        product_name: name.clone(),
        name,
        uid,
        uuid: [0; 16],
        vendor: machine.vendor.clone(),
        vendor_id: machine.vendor_id,
        driver_version: VERSION.to_owned(),
        architecture: isa_name.to_owned(),
        compute_units: threads as u32,
        clock_mhz: machine.clock_mhz,
        // Only the firmware knows the clock of the memory modules. The caches run at the core's.
        memory_clock_mhz: machine.clock_mhz,
        memory_bus_bits: 0,
        cache_bytes: machine.cache_bytes,
        pci_address: 0,
        max_unit_threads: MAX_GROUP_THREADS,
        warp_size: WARP_SIZE,
        max_group_threads: MAX_GROUP_THREADS,
        max_group: [MAX_GROUP_THREADS; 3],
        max_grid: [u32::MAX; 3],
        max_shared_bytes: MAX_SHARED_BYTES,
        memory_bytes: machine.memory_bytes,
        max_allocation_bytes: machine.memory_bytes,
        shares_host_memory: true,
        has_half: false,
        has_cooperative_launch: true,
        vector_widths: VectorWidths {
            char: bytes,
            short: bytes / 2,
            int: bytes / 4,
            long: bytes / 8,
            float: bytes / 4,
            double: bytes / 8,
            half: 0,
        },
    }
}

impl HostDevice {
    pub fn new(info: DeviceInfo, options: LoadOptions, workers: Arc<Workers>) -> Self {
        Self { info, options, workers, first_failure: Arc::default() }
    }

    fn check_room(&self, size: usize) -> Result {
        // Linux may grant more than there is, and kill the process when a kernel touches it.
        let limit = self.info.memory_bytes;
        if size as u64 > limit {
            let error = error!(OutOfResources, "is {size} bytes; this process can have {limit}");
            return Err(error.about("Size"));
        }
        Ok(())
    }
}

fn within_reach(operand: &Operand<'_>) -> bool {
    !matches!(operand.location, Location::Device(_))
}

impl Device for HostDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_bytes(&self) -> Result<u64> {
        Ok(machine::free_memory().min(self.info.memory_bytes))
    }

    /// A kernel's `malloc` is the host's.
    fn raise_limit(&self, limit: Limit, _: usize) -> Result<usize> {
        Ok(match limit {
            Limit::Stack => CALL_STACK_BYTES as usize,
            Limit::Heap => self.info.memory_bytes as usize,
        })
    }

    fn take_failure(&self) -> Option<Error> {
        self.first_failure.take()
    }

    fn can_access_peer(&self, peer: &dyn Device) -> Result<bool> {
        Ok(peer.info().shares_host_memory)
    }

    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>> {
        self.check_room(size)?;
        memory::allocate(kind, size)
    }

    fn pin(&self, address: usize, size: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Mapped::new(address, size)?))
    }

    fn allocate_exportable(&self, size: usize) -> Result<Box<dyn Memory>> {
        self.check_room(size)?;
        Ok(Box::new(SharedFile::allocate(size)?))
    }

    fn import(
        &self,
        kind: ExternalMemory,
        descriptor: BorrowedFd<'_>,
        size: usize,
    ) -> Result<Box<dyn Memory>> {
        match kind {
            ExternalMemory::Exported => Ok(Box::new(SharedFile::import(descriptor, size)?)),
            ExternalMemory::Opaque { .. } => Err(error!(
                Unsupported,
                "is OPAQUE_FD, which only a GPU's driver can read; on a CPU, have Vulkan import our \
                 memory with VK_EXT_external_memory_host"
            )
            .about("Type")),
        }
    }

    fn check_adoption(&self, _: MemoryKind, address: usize, size: usize) -> Result {
        Mapped::new(address, size).map(drop)
    }

    fn can_copy_strided(&self, _: &Operand<'_>, _: &Operand<'_>, _: &Strided) -> bool {
        true
    }

    /// A kernel goes through a queue, where a release of its memory can find it.
    unsafe fn run_here(&self, command: &Command<'_>) -> Option<Result> {
        let (operation, payload) = Operation::of(command)?;
        let is_direct = operation.units() == 1 && !matches!(operation, Operation::Launch { .. });
        // SAFETY: the caller keeps the operands valid.
        is_direct.then(|| unsafe { operation.run_alone(payload.as_ptr()) })
    }

    fn can_copy(&self, destination: &Operand<'_>, source: &Operand<'_>) -> bool {
        within_reach(destination) && within_reach(source)
    }

    fn can_fill(&self, destination: &Operand<'_>) -> bool {
        within_reach(destination)
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HostQueue::new(self.workers.0.clone(), Arc::clone(&self.first_failure))))
    }

    fn accepts(&self, image: &[u8]) -> bool {
        offload_exec::check(image).is_ok()
            || plain::recognize(image).is_some()
            || matches!(source::for_cpu(image), Ok(Some(_)))
    }

    fn load(&self, image: &[u8], allocations: &Arc<dyn Allocations>) -> Result<Box<dyn Program>> {
        let cores = self.info.compute_units;
        Ok(match plain::recognize(image) {
            Some(exports) => Box::new(PlainProgram::load(image, exports)?),
            None => Box::new(HostProgram::load(image, self.options, cores, allocations)?),
        })
    }
}
