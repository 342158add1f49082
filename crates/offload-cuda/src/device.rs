//! One GPU, as the core sees it.

use crate::context::Context;
use crate::copy::{self, End};
use crate::driver::ffi::CUdevice;
use crate::driver::{Driver, Outcome};
use crate::info::{self, Facts};
use crate::memory::Heap;
use crate::pin::PinTable;
use crate::program::CudaProgram;
use crate::stream::CudaStream;
use offload_gpu::Threads;
use offload_hal::{
    Allocations, Device, DeviceInfo, Memory, MemoryKind, Operand, Program, Queue, Result, error,
};
use std::ffi::c_int;
use std::sync::{Arc, OnceLock};

pub(crate) struct CudaDevice {
    /// First, so that its threads have let go of the context before the rest is dropped.
    threads: Arc<Threads>,
    driver: Arc<Driver>,
    pub(crate) handle: CUdevice,
    ordinal: c_int,
    facts: Arc<Facts>,
    pins: Arc<PinTable>,
    /// Made at first use: a context takes a good part of a second and hundreds of megabytes.
    active: OnceLock<Arc<Heap>>,
}

impl CudaDevice {
    pub(crate) fn new(driver: &Arc<Driver>, ordinal: c_int, pins: &Arc<PinTable>) -> Outcome<Self> {
        let mut handle = 0;
        // SAFETY: the driver writes one integer.
        unsafe { driver.cuDeviceGet(&mut handle, ordinal) }?;
        Ok(Self {
            threads: Threads::new("offload-cuda"),
            driver: Arc::clone(driver),
            handle,
            ordinal,
            facts: Arc::new(info::read(driver, handle)?),
            pins: Arc::clone(pins),
            active: OnceLock::new(),
        })
    }

    /// Also the way to the context, and fails once that has faulted.
    #[inline]
    fn heap(&self) -> Result<&Arc<Heap>> {
        let heap = match self.active.get() {
            Some(heap) => heap,
            None => {
                // If two threads race, the loser's reference to the context is released again.
                let context = Arc::new(Context::retain(&self.driver, self.handle)?);
                self.active.get_or_init(|| Arc::new(Heap::new(context)))
            }
        };
        heap.context.health().map(|()| heap)
    }

    pub(crate) fn context(&self) -> Result<&Arc<Context>> {
        Ok(&self.heap()?.context)
    }
}

impl Device for CudaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.facts.info
    }

    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>> {
        if kind == MemoryKind::Managed && !self.facts.has_managed_memory {
            return Err(error!(Unsupported, "this GPU or its driver has no managed memory"));
        }
        Ok(Box::new(self.heap()?.allocate(kind, size)?))
    }

    fn pin(&self, address: usize, size: usize) -> Result<Box<dyn Memory>> {
        if !self.facts.pins_in_place {
            return Err(error!(
                Unsupported,
                "this GPU cannot reach registered memory at its host address; allocate \
                 OL_ALLOC_TYPE_HOST memory instead"
            ));
        }
        Ok(Box::new(self.pins.pin(self.context()?, address..address + size)?))
    }

    fn holds_foreign(&self, address: usize, size: usize) -> bool {
        self.heap().is_ok_and(|heap| heap.is_foreign(self.ordinal, address, size))
    }

    fn reaches(&self, memory: &Operand<'_>) -> bool {
        match End::of(memory, self.handle) {
            End::Own | End::Pinned => true,
            // Device memory of a peer is opened only for copies, and only once there is one.
            End::Peer(_) => matches!(memory.location, offload_hal::Location::Managed(_)),
            End::Pageable | End::Unreachable => false,
        }
    }

    fn can_copy(&self, destination: &Operand<'_>, source: &Operand<'_>) -> bool {
        copy::is_possible(End::of(destination, self.handle), End::of(source, self.handle))
    }

    fn can_fill(&self, destination: &Operand<'_>) -> bool {
        matches!(End::of(destination, self.handle), End::Own | End::Pinned)
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        let stream = CudaStream::new(self.context()?, &self.pins)?;
        Ok(Box::new(offload_gpu::Queue::new(stream, &self.threads)?))
    }

    fn accepts(&self, image: &[u8]) -> bool {
        let codes = offload_image::nvidia::choose(image, self.facts.sm);
        codes.is_ok_and(|codes| codes[0].open().is_ok())
    }

    fn load(&self, image: &[u8], _: &Arc<dyn Allocations>) -> Result<Box<dyn Program>> {
        Ok(Box::new(CudaProgram::load(self.heap()?, &self.pins, &self.facts, image)?))
    }
}
