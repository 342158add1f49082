//! One GPU, as the core sees it.

use crate::copier::Copier;
use crate::copy::{self, End};
use crate::foreign::{self, Foreign};
use crate::gpu::Gpu;
use crate::info::Facts;
use crate::kernel::DYNAMIC_STACK_BYTES;
use crate::memory::Heap;
use crate::pin::PinTable;
use crate::program::HsaProgram;
use crate::runtime::ffi::HSA_AMD_AGENT_INFO_MEMORY_AVAIL;
use crate::runtime::{Runtime, if_known};
use crate::shared::{Exportable, Import};
use crate::stream::{HsaStream, Joins};
use crate::strided::Rows;
use offload_gpu::{Anchors, DeviceThreads};
use offload_hal::{
    Allocations, Device, DeviceInfo, Error, ExternalMemory, Limit, Location, Memory, MemoryKind,
    NativeDevice, Operand, Program, Queue, Result, Strided, error,
};
use std::any::Any;
use std::os::fd::BorrowedFd;
use std::sync::{Arc, OnceLock};

pub(crate) struct HsaDevice {
    /// First, so that its threads have let go of the GPU before the rest is dropped.
    threads: Arc<DeviceThreads>,
    anchors: Arc<Anchors<HsaStream>>,
    copier: Arc<Copier>,
    joins: Arc<Joins>,
    hsa: Arc<Runtime>,
    pub(crate) facts: Arc<Facts>,
    pins: Arc<PinTable>,
    /// Made at first use, so that we take on the faults only of GPUs that we use.
    active: OnceLock<Arc<Heap>>,
}

impl HsaDevice {
    pub(crate) fn new(hsa: &Arc<Runtime>, facts: Facts, pins: &Arc<PinTable>) -> Self {
        Self {
            threads: DeviceThreads::new("offload-hsa"),
            anchors: Arc::default(),
            copier: Arc::default(),
            joins: Arc::default(),
            hsa: Arc::clone(hsa),
            facts: Arc::new(facts),
            pins: Arc::clone(pins),
            active: OnceLock::new(),
        }
    }

    /// Also the way to the [`Gpu`], and fails once that has faulted.
    #[inline]
    fn heap(&self) -> Result<&Arc<Heap>> {
        let heap = match self.active.get() {
            Some(heap) => heap,
            None => {
                let gpu = Gpu::new(&self.hsa, &self.facts)?;
                self.active.get_or_init(|| Heap::new(gpu))
            }
        };
        heap.driver.health().map(|()| heap)
    }

    fn is_open_to(&self, other: &Self) -> bool {
        self.facts.pools.device.users.contains(&other.facts.agent)
    }

    /// Whether another GPU can reach an address in this one's memory. Our allocations are opened to
    /// all that can; a program's variables and other libraries' memory are not.
    fn has_opened(&self, address: usize, to: &Self) -> bool {
        self.is_open_to(to) && self.heap().is_ok_and(|heap| heap.overlaps(address..address + 1))
    }
}

impl Device for HsaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.facts.info
    }

    fn free_bytes(&self) -> Result<u64> {
        let gpu = &self.heap()?.driver;
        if_known(self.hsa.agent_info(self.facts.agent, HSA_AMD_AGENT_INFO_MEMORY_AVAIL))
            .map_err(|failure| gpu.error(failure))?
            .ok_or_else(|| error!(Unsupported, "this ROCr is too old to say what memory is free"))
    }

    /// Kernels have no `malloc`.
    fn raise_limit(&self, limit: Limit, _: usize) -> Result<usize> {
        Ok(if limit == Limit::Stack { DYNAMIC_STACK_BYTES as usize } else { 0 })
    }

    fn take_failure(&self) -> Option<Error> {
        self.active.get()?.driver.health().err()
    }

    fn can_access_peer(&self, peer: &dyn Device) -> Result<bool> {
        Ok((peer as &dyn Any).downcast_ref::<Self>().is_some_and(|peer| peer.is_open_to(self)))
    }

    fn allocate(&self, kind: MemoryKind, size: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(self.heap()?.allocate(kind, size)?))
    }

    fn pin(&self, address: usize, size: usize) -> Result<Box<dyn Memory>> {
        self.heap()?;
        Ok(Box::new(self.pins.pin(address, size)?))
    }

    fn allocate_exportable(&self, size: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Exportable::allocate(self.heap()?, size)?))
    }

    /// What AMD's Vulkan drivers call an opaque descriptor is a dma-buf too.
    fn import(
        &self,
        _: ExternalMemory,
        descriptor: BorrowedFd<'_>,
        size: usize,
    ) -> Result<Box<dyn Memory>> {
        Ok(Box::new(Import::map(&self.heap()?.driver, descriptor, size)?))
    }

    fn check_adoption(&self, kind: MemoryKind, address: usize, size: usize) -> Result {
        foreign::adopt(self.heap()?, kind, address, size)
    }

    fn holds_foreign(&self, address: usize, size: usize) -> bool {
        let is_ours = |start| self.active.get().is_some_and(|heap| heap.overlaps(start..start + 1));
        let found = Foreign::containing(&self.hsa, address, size).ok().flatten();
        found.is_some_and(|found| found.is_on(&self.facts) && !is_ours(found.start))
    }

    fn reaches(&self, memory: &Operand<'_>) -> bool {
        match End::of(memory, self.facts.agent) {
            End::Own | End::Shared => true,
            End::Peer(peer) => peer.has_opened(memory.address, self),
            End::Pageable | End::Unreachable => false,
        }
    }

    fn can_copy(&self, to: &Operand<'_>, from: &Operand<'_>) -> bool {
        let agent = self.facts.agent;
        let are_open = |own: &Operand<'_>, other: &Operand<'_>| match End::of(other, agent) {
            End::Peer(peer) => self.reaches(other) && self.has_opened(own.address, peer),
            _ => true,
        };
        copy::plan(agent, to, from, 1).is_some() && are_open(to, from) && are_open(from, to)
    }

    fn can_fill(&self, destination: &Operand<'_>) -> bool {
        matches!(End::of(destination, self.facts.agent), End::Own | End::Shared)
    }

    fn can_copy_strided(&self, to: &Operand<'_>, from: &Operand<'_>, geometry: &Strided) -> bool {
        Rows::plan(self.facts.agent, to, from, geometry).is_some()
    }

    fn can_prefetch(&self, memory: &Operand<'_>) -> bool {
        self.hsa.svm.is_some()
            && matches!(memory.location, Location::Managed(_))
            && matches!(End::of(memory, self.facts.agent), End::Shared)
    }

    fn create_queue(&self) -> Result<Box<dyn Queue>> {
        let stream =
            HsaStream::new(&self.heap()?.driver, Arc::clone(&self.copier), Arc::clone(&self.joins));
        Ok(Box::new(offload_gpu::Queue::new(stream, &self.threads, &self.anchors)?))
    }

    fn native(&self) -> Result<NativeDevice> {
        Ok(NativeDevice { device: self.facts.agent.handle as usize, context: 0 })
    }

    fn accepts(&self, image: &[u8]) -> bool {
        let codes = offload_image::amd::choose(image, &self.facts.isas);
        codes.is_ok_and(|codes| codes.iter().any(|code| code.open().is_ok()))
            || matches!(offload_image::source::for_amd(image, &self.facts.isas), Ok(Some(_)))
    }

    fn load(&self, image: &[u8], _: &Arc<dyn Allocations>) -> Result<Box<dyn Program>> {
        Ok(Box::new(HsaProgram::load(&self.heap()?.driver, image)?))
    }
}
