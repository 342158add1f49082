//! A device's facts in CUDA's terms.
//!
//! Programs choose their paths by these. So the CPU passes for the GPU that its code is compiled as, and
//! no device claims what this layer lacks, or what works only here, such as access to pageable memory.

use crate::api::types::cudaDeviceAttr::{self, *};
use crate::api::types::cudaDeviceProp;
use crate::array::{MAX_2D, MAX_3D, MAX_LAYERED};
use crate::status::Result;
use crate::texture::{MAX_LINEAR, MAX_PITCHED, PITCH_ALIGNMENT};
use offload_client::Device;
use offload_sys::*;
use std::ffi::{c_char, c_int};

/// What `__CUDA_ARCH__` is, over ten, for a device that is not NVIDIA's.
const OTHER_ARCH: c_int = 70;
/// The shared memory that a CUDA kernel has without asking for more.
const DEFAULT_SHARED_BYTES: usize = 48 << 10;
/// These are the same on every NVIDIA GPU.
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const REGISTERS: c_int = 64 << 10;
const CONSTANT_BYTES: usize = 64 << 10;
/// What liboffload aligns an allocation to, and so each row of a pitched one.
pub const ALIGNMENT: usize = 256;

pub fn read(device: Device) -> Result<cudaDeviceProp> {
    let number = |name| device.property::<u32>(name).map(|value| value as c_int);
    let bytes = |name| device.property::<u64>(name).map(|value| value as usize);
    let limits = |name, most: [u32; 3]| {
        let own = device.property::<[u32; 3]>(name);
        own.map(|own| std::array::from_fn(|axis| own[axis].min(most[axis]) as c_int))
    };
    let is_cpu = device.property::<u32>(OL_DEVICE_INFO_TYPE)? == OL_DEVICE_TYPE_CPU.0;
    let architecture = device.text(OLX_DEVICE_INFO_ARCHITECTURE)?;
    let arch =
        architecture.strip_prefix("sm_").and_then(|it| it.parse().ok()).unwrap_or(OTHER_ARCH);
    let (shared, pci) =
        (bytes(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)?, number(OLX_DEVICE_INFO_PCI_ADDRESS)?);
    let clock_khz = number(OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY)? * 1000;

    let mut it: cudaDeviceProp = bytemuck::Zeroable::zeroed();
    it.name = text(&device.text(OL_DEVICE_INFO_PRODUCT_NAME)?);
    it.gcnArchName = text(&architecture);
    it.uuid.bytes = device.property(OLX_DEVICE_INFO_UUID)?;
    (it.major, it.minor) = (arch / 10, arch % 10);
    (it.pciDomainID, it.pciBusID, it.pciDeviceID) =
        (pci >> 16 & 0xffff, pci >> 8 & 0xff, pci >> 3 & 0x1f);
    (it.clockRate, it.clockInstructionRate) = (clock_khz, clock_khz);
    it.multiProcessorCount = number(OL_DEVICE_INFO_NUM_COMPUTE_UNITS)?;
    it.maxThreadsPerMultiProcessor = number(OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT)?;
    it.maxBlocksPerMultiProcessor = if is_cpu { 1 } else { it.maxThreadsPerMultiProcessor / 64 };
    it.warpSize = number(OLX_DEVICE_INFO_WARP_SIZE)?;
    it.maxThreadsPerBlock = number(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?;
    it.maxThreadsDim = limits(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, MAX_BLOCK)?;
    it.maxGridSize = limits(OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION, MAX_GRID)?;
    (it.regsPerBlock, it.regsPerMultiprocessor) = (REGISTERS, REGISTERS);
    it.singleToDoublePrecisionPerfRatio = 2;

    it.totalGlobalMem = bytes(OL_DEVICE_INFO_GLOBAL_MEM_SIZE)?;
    it.totalConstMem = CONSTANT_BYTES;
    it.sharedMemPerBlock = shared.min(DEFAULT_SHARED_BYTES);
    it.sharedMemPerBlockOptin = shared;
    (it.sharedMemPerMultiprocessor, it.maxSharedMemoryPerMultiProcessor) = (shared, shared);
    it.l2CacheSize = bytes(OLX_DEVICE_INFO_CACHE_SIZE)? as c_int;
    it.memoryClockRate = number(OL_DEVICE_INFO_MEMORY_CLOCK_RATE)? * 1000;
    // Programs divide by the bandwidth that follows from this. A channel of a CPU's memory has 64 bits.
    it.memoryBusWidth = number(OLX_DEVICE_INFO_MEMORY_BUS_WIDTH)?.max(64);
    it.memPitch = i32::MAX as usize;
    (it.textureAlignment, it.texturePitchAlignment, it.surfaceAlignment) =
        (ALIGNMENT, PITCH_ALIGNMENT, ALIGNMENT);
    set_array_limits(&mut it);

    it.cooperativeLaunch =
        device.property::<u8>(OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT)?.into();
    it.hostNativeAtomicSupported = is_cpu.into();
    // Before sm_60 the host may not touch managed memory while a kernel runs.
    it.concurrentManagedAccess = (arch >= 60).into();
    it.computePreemptionSupported = it.concurrentManagedAccess;
    it.asyncEngineCount = 2;
    for feature in [
        &mut it.deviceOverlap,
        &mut it.concurrentKernels,
        &mut it.unifiedAddressing,
        &mut it.managedMemory,
        &mut it.canMapHostMemory,
        &mut it.hostRegisterSupported,
        &mut it.memoryPoolsSupported,
        &mut it.globalL1CacheSupported,
        &mut it.localL1CacheSupported,
    ] {
        *feature = 1;
    }
    // An AMD GPU sees a registered range at an address of its own.
    it.canUseHostPointerForRegisteredMem = (device.backend()? != OL_PLATFORM_BACKEND_AMDGPU).into();
    Ok(it)
}

/// A texture or a surface can have any array.
fn set_array_limits(it: &mut cudaDeviceProp) {
    let [side, _, layers] = MAX_LAYERED;
    [it.maxTexture1D, it.maxTexture1DMipmap, it.maxSurface1D] = [MAX_2D[0]; 3];
    [it.maxTexture2D, it.maxTexture2DMipmap, it.maxTexture2DGather, it.maxSurface2D] = [MAX_2D; 4];
    [it.maxTexture3D, it.maxTexture3DAlt, it.maxSurface3D] = [MAX_3D; 3];
    [it.maxTexture1DLayered, it.maxSurface1DLayered] = [[side, layers]; 2];
    [it.maxTexture2DLayered, it.maxSurface2DLayered] = [MAX_LAYERED; 2];
    [it.maxTextureCubemap, it.maxSurfaceCubemap] = [side; 2];
    [it.maxTextureCubemapLayered, it.maxSurfaceCubemapLayered] = [[side, layers / 6 * 6]; 2];
    (it.maxTexture1DLinear, it.maxTexture2DLinear) = (MAX_LINEAR, MAX_PITCHED);
}

fn text(text: &str) -> [c_char; 256] {
    let mut bytes = text.bytes().take(255);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char)
}

pub fn attribute(it: &cudaDeviceProp, name: cudaDeviceAttr) -> c_int {
    match name {
        cudaDevAttrMaxThreadsPerBlock => it.maxThreadsPerBlock,
        cudaDevAttrMaxBlockDimX => it.maxThreadsDim[0],
        cudaDevAttrMaxBlockDimY => it.maxThreadsDim[1],
        cudaDevAttrMaxBlockDimZ => it.maxThreadsDim[2],
        cudaDevAttrMaxGridDimX => it.maxGridSize[0],
        cudaDevAttrMaxGridDimY => it.maxGridSize[1],
        cudaDevAttrMaxGridDimZ => it.maxGridSize[2],
        cudaDevAttrMaxSharedMemoryPerBlock => it.sharedMemPerBlock as c_int,
        cudaDevAttrTotalConstantMemory => it.totalConstMem as c_int,
        cudaDevAttrWarpSize => it.warpSize,
        cudaDevAttrMaxPitch => it.memPitch as c_int,
        cudaDevAttrMaxRegistersPerBlock => it.regsPerBlock,
        cudaDevAttrClockRate => it.clockRate,
        cudaDevAttrTextureAlignment => it.textureAlignment as c_int,
        cudaDevAttrGpuOverlap => it.deviceOverlap,
        cudaDevAttrMultiProcessorCount => it.multiProcessorCount,
        cudaDevAttrCanMapHostMemory => it.canMapHostMemory,
        cudaDevAttrSurfaceAlignment => it.surfaceAlignment as c_int,
        cudaDevAttrConcurrentKernels => it.concurrentKernels,
        cudaDevAttrPciBusId => it.pciBusID,
        cudaDevAttrPciDeviceId => it.pciDeviceID,
        cudaDevAttrMemoryClockRate => it.memoryClockRate,
        cudaDevAttrGlobalMemoryBusWidth => it.memoryBusWidth,
        cudaDevAttrL2CacheSize => it.l2CacheSize,
        cudaDevAttrMaxThreadsPerMultiProcessor => it.maxThreadsPerMultiProcessor,
        cudaDevAttrAsyncEngineCount => it.asyncEngineCount,
        cudaDevAttrUnifiedAddressing => it.unifiedAddressing,
        cudaDevAttrPciDomainId => it.pciDomainID,
        cudaDevAttrTexturePitchAlignment => it.texturePitchAlignment as c_int,
        cudaDevAttrComputeCapabilityMajor => it.major,
        cudaDevAttrComputeCapabilityMinor => it.minor,
        cudaDevAttrGlobalL1CacheSupported => it.globalL1CacheSupported,
        cudaDevAttrLocalL1CacheSupported => it.localL1CacheSupported,
        cudaDevAttrMaxSharedMemoryPerMultiprocessor => it.sharedMemPerMultiprocessor as c_int,
        cudaDevAttrMaxRegistersPerMultiprocessor => it.regsPerMultiprocessor,
        cudaDevAttrManagedMemory => it.managedMemory,
        cudaDevAttrHostNativeAtomicSupported => it.hostNativeAtomicSupported,
        cudaDevAttrSingleToDoublePrecisionPerfRatio => it.singleToDoublePrecisionPerfRatio,
        cudaDevAttrConcurrentManagedAccess => it.concurrentManagedAccess,
        cudaDevAttrComputePreemptionSupported => it.computePreemptionSupported,
        cudaDevAttrCanUseHostPointerForRegisteredMem => it.canUseHostPointerForRegisteredMem,
        cudaDevAttrCooperativeLaunch => it.cooperativeLaunch,
        cudaDevAttrMaxSharedMemoryPerBlockOptin => it.sharedMemPerBlockOptin as c_int,
        cudaDevAttrHostRegisterSupported => it.hostRegisterSupported,
        cudaDevAttrMaxBlocksPerMultiprocessor => it.maxBlocksPerMultiProcessor,
        cudaDevAttrMemoryPoolsSupported => it.memoryPoolsSupported,
        cudaDevAttrMaxTexture1DWidth => it.maxTexture1D,
        cudaDevAttrMaxTexture2DWidth => it.maxTexture2D[0],
        cudaDevAttrMaxTexture2DHeight => it.maxTexture2D[1],
        cudaDevAttrMaxTexture3DWidth => it.maxTexture3D[0],
        cudaDevAttrMaxTexture3DHeight => it.maxTexture3D[1],
        cudaDevAttrMaxTexture3DDepth => it.maxTexture3D[2],
        cudaDevAttrMaxTexture2DLayeredWidth => it.maxTexture2DLayered[0],
        cudaDevAttrMaxTexture2DLayeredHeight => it.maxTexture2DLayered[1],
        cudaDevAttrMaxTexture2DLayeredLayers => it.maxTexture2DLayered[2],
        cudaDevAttrMaxTexture1DLayeredWidth => it.maxTexture1DLayered[0],
        cudaDevAttrMaxTexture1DLayeredLayers => it.maxTexture1DLayered[1],
        cudaDevAttrMaxTexture2DGatherWidth => it.maxTexture2DGather[0],
        cudaDevAttrMaxTexture2DGatherHeight => it.maxTexture2DGather[1],
        cudaDevAttrMaxTexture3DWidthAlt => it.maxTexture3DAlt[0],
        cudaDevAttrMaxTexture3DHeightAlt => it.maxTexture3DAlt[1],
        cudaDevAttrMaxTexture3DDepthAlt => it.maxTexture3DAlt[2],
        cudaDevAttrMaxTextureCubemapWidth => it.maxTextureCubemap,
        cudaDevAttrMaxTextureCubemapLayeredWidth => it.maxTextureCubemapLayered[0],
        cudaDevAttrMaxTextureCubemapLayeredLayers => it.maxTextureCubemapLayered[1],
        cudaDevAttrMaxSurface1DWidth => it.maxSurface1D,
        cudaDevAttrMaxSurface2DWidth => it.maxSurface2D[0],
        cudaDevAttrMaxSurface2DHeight => it.maxSurface2D[1],
        cudaDevAttrMaxSurface3DWidth => it.maxSurface3D[0],
        cudaDevAttrMaxSurface3DHeight => it.maxSurface3D[1],
        cudaDevAttrMaxSurface3DDepth => it.maxSurface3D[2],
        cudaDevAttrMaxSurface1DLayeredWidth => it.maxSurface1DLayered[0],
        cudaDevAttrMaxSurface1DLayeredLayers => it.maxSurface1DLayered[1],
        cudaDevAttrMaxSurface2DLayeredWidth => it.maxSurface2DLayered[0],
        cudaDevAttrMaxSurface2DLayeredHeight => it.maxSurface2DLayered[1],
        cudaDevAttrMaxSurface2DLayeredLayers => it.maxSurface2DLayered[2],
        cudaDevAttrMaxSurfaceCubemapWidth => it.maxSurfaceCubemap,
        cudaDevAttrMaxSurfaceCubemapLayeredWidth => it.maxSurfaceCubemapLayered[0],
        cudaDevAttrMaxSurfaceCubemapLayeredLayers => it.maxSurfaceCubemapLayered[1],
        cudaDevAttrMaxTexture1DLinearWidth => it.maxTexture1DLinear,
        cudaDevAttrMaxTexture2DLinearWidth => it.maxTexture2DLinear[0],
        cudaDevAttrMaxTexture2DLinearHeight => it.maxTexture2DLinear[1],
        cudaDevAttrMaxTexture2DLinearPitch => it.maxTexture2DLinear[2],
        cudaDevAttrMaxTexture2DMipmappedWidth => it.maxTexture2DMipmap[0],
        cudaDevAttrMaxTexture2DMipmappedHeight => it.maxTexture2DMipmap[1],
        cudaDevAttrMaxTexture1DMipmappedWidth => it.maxTexture1DMipmap,
        // No device here has what the others ask about.
        _ => 0,
    }
}
