//! A kernel: its occupancy, its arguments and its dispatch packet.

use crate::info::Facts;
use crate::ring::{Packet, header};
use crate::runtime::ffi::*;
use offload_hal::{Executor, Kernel, KernelInfo, Parameter, Result, Shape, error};
use offload_image::amd::{self, Hidden};
use std::ptr;
use std::sync::Arc;

/// The stack of each thread of a kernel whose depth of calls the compiler could not bound.
pub(crate) const DYNAMIC_STACK_BYTES: u32 = 16 << 10;
/// The most groups on a compute unit, each of which needs a barrier of the hardware's.
const MAX_GROUPS_PER_UNIT: u32 = 16;
/// The waves on a SIMD that have scalar registers enough for any kernel, before gfx10.
const SURE_WAVES_PER_SIMD: u32 = 7;

pub(crate) struct HsaKernel {
    facts: Arc<Facts>,
    /// The program holds this too, for launches that outlive the kernel.
    metadata: Arc<amd::Kernel>,
    /// The address of its descriptor on the GPU.
    object: u64,
    info: KernelInfo,
    parameters: Vec<Parameter>,
}

/// A launch, less its arguments. It may only be used while its program is loaded.
pub(crate) struct Launch {
    metadata: *const amd::Kernel,
    object: u64,
    pub(crate) shape: Shape,
}

// SAFETY: the pointer is to data that never changes.
unsafe impl Send for Launch {}

impl HsaKernel {
    pub(crate) fn new(facts: &Arc<Facts>, metadata: &Arc<amd::Kernel>, object: u64) -> Self {
        let info = KernelInfo {
            argument_bytes: metadata.explicit_bytes,
            static_shared_bytes: metadata.shared_bytes as usize,
            max_group_threads: metadata.max_group_threads.min(facts.info.max_group_threads),
            executor: Executor::Native,
        };
        let parameters =
            metadata.parameters.iter().map(|&(offset, size)| Parameter { offset, size }).collect();
        Self { facts: Arc::clone(facts), metadata: Arc::clone(metadata), object, info, parameters }
    }

    /// How many of its waves a compute unit has room for.
    fn waves_per_unit(&self) -> u32 {
        let facts = &self.facts;
        let (registers, granule) = register_file(&facts.info.architecture, self.metadata.wave_size);
        let taken = self.metadata.vector_registers.clamp(1, registers).next_multiple_of(granule);
        facts.waves_per_unit.min(facts.simds_per_unit * (registers / taken))
    }

    #[inline]
    pub(crate) fn prepare(&self, shape: Shape) -> Result<Launch> {
        let Shape { grid, group, .. } = shape;
        if (0..3).any(|axis| grid[axis].checked_mul(group[axis]).is_none()) {
            let error = error!(
                InvalidSize,
                "is {grid:?} with groups of {group:?}; an AMD GPU counts threads, and takes at \
                 most {} along each axis",
                u32::MAX
            );
            return Err(error.about("NumGroups"));
        }
        Ok(Launch { metadata: Arc::as_ptr(&self.metadata), object: self.object, shape })
    }
}

impl Kernel for HsaKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Too high a count would deadlock, so whatever is not known is taken at its worst.
    fn cooperative_groups(&self, threads: u32, dynamic_shared_bytes: usize) -> Result<u32> {
        if self.metadata.needs_grid_barrier {
            return Err(error!(
                Unsupported,
                "the kernel may use HIP's grid barrier, which is not set up; expected one that \
                 does not declare hidden_multigrid_sync_arg"
            ));
        }
        let facts = &self.facts;
        let waves = self.waves_per_unit().min(facts.simds_per_unit * SURE_WAVES_PER_SIMD);
        let by_waves = waves / threads.div_ceil(self.metadata.wave_size).max(1);
        let total = facts.info.max_shared_bytes;
        let granule = if total > 64 << 10 { 1280 } else { 512 };
        let shared =
            (self.info.static_shared_bytes + dynamic_shared_bytes).next_multiple_of(granule);
        let by_shared = total.checked_div(shared).map_or(u32::MAX, |groups| groups as u32);
        // One group of a size that fits can always run.
        Ok(facts.cooperative_units * by_waves.min(by_shared).clamp(1, MAX_GROUPS_PER_UNIT))
    }

    /// The largest of the group sizes that put the most threads on a compute unit at once.
    fn best_group_size(&self, dynamic_shared_bytes: usize) -> Result<usize> {
        let (facts, lanes) = (&self.facts, self.metadata.wave_size);
        let waves = self.waves_per_unit();
        let shared = self.info.static_shared_bytes + dynamic_shared_bytes;
        let most_groups = facts.info.max_shared_bytes.checked_div(shared).unwrap_or(usize::MAX);
        let limit = self.info.max_group_threads;
        let resident =
            |&size: &u32| most_groups.min((waves / size.div_ceil(lanes)) as usize) * size as usize;
        let sizes = (1..=limit.div_ceil(lanes)).map(|waves| limit.min(waves * lanes));
        Ok(sizes.max_by_key(resident).unwrap_or(limit) as usize)
    }
}

/// The vector registers that the waves on one SIMD share, and the unit in which they take them.
/// Some later processors have more, for which the group size is merely cautious.
fn register_file(processor: &str, lanes: u32) -> (u32, u32) {
    match processor.trim_start_matches("gfx").as_bytes() {
        b"90a" | [b'9', b'4' | b'5', _] => (512, 8),
        [_, _, _] => (256, 4),
        _ => (1024 * 32 / lanes, 16 * 32 / lanes),
    }
}

impl Launch {
    /// The size of a block that holds the arguments, and is aligned for them.
    ///
    /// # Safety
    ///
    /// The program must be loaded.
    #[inline]
    pub(crate) unsafe fn block_bytes(&self) -> usize {
        // SAFETY: the program holds the metadata.
        match unsafe { &*self.metadata } {
            amd::Kernel { block_bytes: 0, .. } => 0,
            kernel => kernel.block_bytes.max(kernel.block_alignment),
        }
    }

    #[inline]
    fn dimensions(&self) -> u16 {
        let is_used = |axis: usize| self.shape.grid[axis] > 1 || self.shape.group[axis] > 1;
        if is_used(2) { 3 } else { 1 + u16::from(is_used(1)) }
    }

    /// Writes the explicit arguments, and the hidden ones for a launch in the ring `queue`.
    ///
    /// # Safety
    ///
    /// The program must be loaded, `arguments` must be exactly the kernel's, and `block` must have
    /// room for [`Self::block_bytes`].
    #[inline]
    pub(crate) unsafe fn write_arguments(&self, block: *mut u8, arguments: &[u8], queue: usize) {
        let Shape { grid, group, dynamic_shared_bytes, .. } = self.shape;
        // SAFETY: the metadata was checked to place every argument inside the block.
        unsafe {
            let kernel = &*self.metadata;
            block.copy_from_nonoverlapping(arguments.as_ptr(), arguments.len());
            block.add(arguments.len()).write_bytes(0, kernel.block_bytes - arguments.len());
            for &(offset, field) in &kernel.hidden {
                let at = block.add(offset);
                match field {
                    Hidden::Groups(axis) => ptr::write_unaligned(at.cast(), grid[axis]),
                    Hidden::GroupSize(axis) => ptr::write_unaligned(at.cast(), group[axis] as u16),
                    Hidden::Dimensions => ptr::write_unaligned(at.cast(), self.dimensions()),
                    Hidden::DynamicSharedBytes => {
                        ptr::write_unaligned(at.cast(), dynamic_shared_bytes as u32);
                    }
                    Hidden::Queue => ptr::write_unaligned(at.cast(), queue),
                }
            }
        }
    }

    /// # Safety
    ///
    /// The program must be loaded.
    #[inline]
    pub(crate) unsafe fn packet(&self, block: usize, completion_signal: hsa_signal_t) -> Packet {
        // SAFETY: the program holds the metadata.
        let kernel = unsafe { &*self.metadata };
        let Shape { grid, group, dynamic_shared_bytes, .. } = self.shape;
        let least_stack = if kernel.has_dynamic_stack { DYNAMIC_STACK_BYTES } else { 0 };
        let dispatch = hsa_kernel_dispatch_packet_t {
            __bindgen_anon_1: hsa_kernel_dispatch_packet_s__bindgen_ty_1 {
                full_header: u32::from(header(HSA_PACKET_TYPE_KERNEL_DISPATCH))
                    | u32::from(self.dimensions()) << u16::BITS,
            },
            workgroup_size_x: group[0] as u16,
            workgroup_size_y: group[1] as u16,
            workgroup_size_z: group[2] as u16,
            reserved0: 0,
            grid_size_x: grid[0] * group[0],
            grid_size_y: grid[1] * group[1],
            grid_size_z: grid[2] * group[2],
            private_segment_size: kernel.private_bytes.max(least_stack),
            group_segment_size: kernel.shared_bytes + dynamic_shared_bytes as u32,
            kernel_object: self.object,
            kernarg_address: block as _,
            reserved2: 0,
            completion_signal,
        };
        Packet { dispatch }
    }
}
