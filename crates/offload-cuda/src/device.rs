//! One GPU, as the core sees it.

use crate::context::{PrimaryContext, can_access_peer};
use crate::copy::{self, End};
use crate::driver::ffi::CUdevice;
use crate::driver::{Driver, Outcome};
use crate::foreign::Pointer;
use crate::info::{self, Facts};
use crate::limits::{self, Setting};
use crate::memory::Heap;
use crate::pin::PinTable;
use crate::program::CudaProgram;
use crate::shared::{Exportable, External, Mapping, too_large};
use crate::stream::CudaStream;
use offload_gpu::{Anchors, DeviceThreads, adoption_refusal};
use offload_hal::{
    Allocations, Device, DeviceInfo, Error, ExternalMemory, Limit, Location, Memory, MemoryKind,
    NativeDevice, Operand, Program, Queue, Result, Strided, error,
};
use std::any::Any;
use std::ffi::c_int;
use std::os::fd::BorrowedFd;
use std::sync::{Arc, OnceLock};

pub(crate) struct CudaDevice {
    /// First, so that its threads have let go of the context before the rest is dropped.
    threads: Arc<DeviceThreads>,
    anchors: Arc<Anchors<CudaStream>>,
    driver: Arc<Driver>,
    pub(crate) handle: CUdevice,
    ordinal: c_int,
    facts: Arc<Facts>,
    pins: Arc<PinTable>,
    limits: Vec<Setting>,
    /// Made at first use: a context takes a good part of a second and hundreds of megabytes.
    active: OnceLock<Arc<Heap>>,
}

impl CudaDevice {
    pub(crate) fn new(
        driver: &Arc<Driver>,
        ordinal: c_int,
        pins: &Arc<PinTable>,
        limits: &[Setting],
    ) -> Outcome<Self> {
        let mut handle = 0;
        // SAFETY: the driver writes one integer.
        unsafe { driver.cuDeviceGet(&mut handle, ordinal) }?;
        Ok(Self {
            threads: DeviceThreads::new("offload-cuda"),
            anchors: Arc::default(),
            driver: Arc::clone(driver),
            handle,
            ordinal,
            facts: Arc::new(info::read(driver, handle)?),
            pins: Arc::clone(pins),
            limits: limits.into(),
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
                let context = PrimaryContext::retain(&self.driver, self.handle, &self.threads)?;
                self.limits.iter().try_for_each(|limit| limit.apply(&context))?;
                self.active.get_or_init(|| Heap::new(context))
            }
        };
        heap.driver.health().map(|()| heap)
    }

    pub(crate) fn context(&self) -> Result<&Arc<PrimaryContext>> {
        Ok(&self.heap()?.driver)
    }

    /// Whether anything in the process has the primary context in use.
    fn is_started(&self) -> bool {
        self.active.get().is_some() || {
            let (mut flags, mut is_active, cu) = (0, 0, &self.driver);
            // SAFETY: the driver writes two integers.
            let _ =
                unsafe { cu.cuDevicePrimaryCtxGetState(self.handle, &mut flags, &mut is_active) };
            is_active != 0
        }
    }

    /// The allocation that holds a range, if someone else made it. A block of ours does not count:
    /// the core asks about that only after it was freed.
    fn foreign(&self, address: usize, size: usize) -> Result<Option<Pointer>> {
        let heap = self.heap()?;
        let found = Pointer::containing(&heap.driver, address, size)?;
        Ok(found.filter(|found| !heap.overlaps(found.range.clone())))
    }

    fn require_sharing(&self) -> Result {
        match self.facts.can_share {
            true => Ok(()),
            false => Err(error!(Unsupported, "this GPU cannot share memory by a file descriptor")),
        }
    }
}

impl Device for CudaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.facts.info
    }

    fn free_bytes(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the driver writes two sizes.
        self.context()?.enter(|cu| unsafe { cu.cuMemGetInfo_v2(&mut free, &mut total) })?;
        Ok(free as u64)
    }

    fn raise_limit(&self, limit: Limit, bytes: usize) -> Result<usize> {
        limits::try_raise(self.context()?, limit, bytes)
    }

    fn take_failure(&self) -> Option<Error> {
        self.active.get()?.driver.health().err()
    }

    fn can_access_peer(&self, peer: &dyn Device) -> Result<bool> {
        let Some(peer) = (peer as &dyn Any).downcast_ref::<Self>() else { return Ok(false) };
        can_access_peer(&self.driver, self.handle, peer.handle)
            .map_err(|failure| self.driver.error(failure, ""))
    }

    fn enable_peer_access(&self, peer: &dyn Device) -> Result {
        match (peer as &dyn Any).downcast_ref::<Self>() {
            Some(peer) if self.context()?.connect(peer.context()?)? => Ok(()),
            _ => Err(error!(OutOfResources, "this GPU has as many peers as it can have")),
        }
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

    fn allocate_exportable(&self, size: usize) -> Result<Box<dyn Memory>> {
        self.require_sharing()?;
        Ok(Box::new(Exportable::allocate(self.heap()?, self.ordinal, size)?))
    }

    fn import(
        &self,
        kind: ExternalMemory,
        descriptor: BorrowedFd<'_>,
        size: usize,
    ) -> Result<Box<dyn Memory>> {
        if size as u64 > self.facts.info.memory_bytes {
            return Err(too_large(size, "the GPU has less"));
        }
        Ok(match kind {
            ExternalMemory::Exported => {
                self.require_sharing()?;
                Box::new(Mapping::import(self.context()?, self.ordinal, descriptor, size)?)
            }
            ExternalMemory::Opaque { is_dedicated } => {
                Box::new(External::import(self.context()?, descriptor, size, is_dedicated)?)
            }
        })
    }

    fn check_adoption(&self, kind: MemoryKind, address: usize, size: usize) -> Result {
        let suits = |found: &Pointer| match kind {
            _ if found.kind() != kind => false,
            MemoryKind::Device => found.is_on(self.ordinal),
            MemoryKind::Managed => self.facts.has_managed_memory,
            MemoryKind::Host => self.facts.pins_in_place,
        };
        let found = self.foreign(address, size)?.filter(suits);
        found.map(drop).ok_or_else(|| adoption_refusal(kind, address, size))
    }

    fn holds_foreign(&self, address: usize, size: usize) -> bool {
        self.is_started()
            && matches!(self.foreign(address, size), Ok(Some(found)) if found.is_on(self.ordinal))
    }

    fn reaches(&self, memory: &Operand<'_>) -> bool {
        match End::of(memory, self.handle) {
            End::Own | End::Pinned => true,
            End::Peer(peer) => {
                matches!(memory.location, Location::Managed(_))
                    || self.active.get().is_some_and(|it| it.driver.is_connected(peer.handle))
                        && peer
                            .heap()
                            .is_ok_and(|it| it.overlaps(memory.address..memory.address + 1))
            }
            End::Pageable | End::Unreachable => false,
        }
    }

    fn can_copy(&self, destination: &Operand<'_>, source: &Operand<'_>) -> bool {
        copy::is_possible(End::of(destination, self.handle), End::of(source, self.handle))
    }

    fn can_fill(&self, destination: &Operand<'_>) -> bool {
        matches!(End::of(destination, self.handle), End::Own | End::Pinned)
    }

    fn can_copy_strided(&self, to: &Operand<'_>, from: &Operand<'_>, geometry: &Strided) -> bool {
        copy::local_route((End::of(to, self.handle), End::of(from, self.handle)), 0).is_some()
            && geometry.to.row.max(geometry.from.row) <= self.facts.max_pitch
    }

    fn can_prefetch(&self, memory: &Operand<'_>) -> bool {
        self.facts.can_prefetch
            && matches!(memory.location, Location::Managed(_))
            && matches!(End::of(memory, self.handle), End::Own | End::Peer(_))
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        let stream = CudaStream::new(self.context()?, &self.pins)?;
        Ok(Box::new(offload_gpu::Queue::new(stream, &self.threads, &self.anchors)?))
    }

    unsafe fn wrap_queue(&self, native: usize, owned: bool) -> Result<Box<dyn Queue>> {
        // SAFETY: the caller gives the same guarantee.
        let stream = unsafe { CudaStream::borrow(self.context()?, &self.pins, native) }?;
        let queue = offload_gpu::Queue::new(stream, &self.threads, &self.anchors)?;
        queue.native()?;
        if owned {
            queue.stream().take_ownership()?;
        }
        Ok(Box::new(queue))
    }

    fn native(&self) -> Result<NativeDevice> {
        Ok(NativeDevice { device: self.handle as usize, context: self.context()?.handle.0 })
    }

    fn accepts(&self, image: &[u8]) -> bool {
        let codes = offload_image::nvidia::choose(image, self.facts.sm);
        codes.is_ok_and(|codes| codes[0].open().is_ok())
            || matches!(offload_image::source::for_nvidia(image, self.facts.sm), Ok(Some(_)))
    }

    fn load(&self, image: &[u8], _: &Arc<dyn Allocations>) -> Result<Box<dyn Program>> {
        Ok(Box::new(CudaProgram::load(self.heap()?, &self.pins, &self.facts, image)?))
    }
}
