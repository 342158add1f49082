//! The smaller enumerations.

use strum::FromRepr;

/// The direction of a copy.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemcpyKind {
    cudaMemcpyHostToHost = 0,
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
    cudaMemcpyDefault = 4,
}

/// What an address is in.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemoryType {
    cudaMemoryTypeUnregistered = 0,
    cudaMemoryTypeHost = 1,
    cudaMemoryTypeDevice = 2,
    cudaMemoryTypeManaged = 3,
}

/// How managed memory will be used.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly = 2,
    cudaMemAdviseSetPreferredLocation = 3,
    cudaMemAdviseUnsetPreferredLocation = 4,
    cudaMemAdviseSetAccessedBy = 5,
    cudaMemAdviseUnsetAccessedBy = 6,
}

/// The settings of a pool.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemPoolAttr {
    cudaMemPoolReuseFollowEventDependencies = 1,
    cudaMemPoolReuseAllowOpportunistic = 2,
    cudaMemPoolReuseAllowInternalDependencies = 3,
    cudaMemPoolAttrReleaseThreshold = 4,
}

/// The sizes that a device sets aside.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaLimit {
    cudaLimitStackSize = 0,
    cudaLimitPrintfFifoSize = 1,
    cudaLimitMallocHeapSize = 2,
    cudaLimitDevRuntimeSyncDepth = 3,
    cudaLimitDevRuntimePendingLaunchCount = 4,
    cudaLimitMaxL2FetchGranularity = 5,
    cudaLimitPersistingL2CacheSize = 6,
}

/// Who may use a device.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaComputeMode {
    cudaComputeModeDefault = 0,
    cudaComputeModeExclusive = 1,
    cudaComputeModeProhibited = 2,
    cudaComputeModeExclusiveProcess = 3,
}

/// The facts about a pair of devices.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaDeviceP2PAttr {
    cudaDevP2PAttrPerformanceRank = 1,
    cudaDevP2PAttrAccessSupported = 2,
    cudaDevP2PAttrNativeAtomicSupported = 3,
    cudaDevP2PAttrCudaArrayAccessSupported = 4,
}

/// The settings of a kernel.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout = 9,
}

/// How to split a GPU's first-level cache.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaFuncCache {
    cudaFuncCachePreferNone = 0,
    cudaFuncCachePreferShared = 1,
    cudaFuncCachePreferL1 = 2,
    cudaFuncCachePreferEqual = 3,
}

/// The usual values for that split, as a percentage.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxShared = 100,
    cudaSharedmemCarveoutMaxL1 = 0,
}

/// The width of the banks of shared memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault = 0,
    cudaSharedMemBankSizeFourByte = 1,
    cudaSharedMemBankSizeEightByte = 2,
}

/// Whether a stream is being captured.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaStreamCaptureStatus {
    cudaStreamCaptureStatusNone = 0,
    cudaStreamCaptureStatusActive = 1,
    cudaStreamCaptureStatusInvalidated = 2,
}

/// How long data should stay in the second-level cache.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaAccessProperty {
    cudaAccessPropertyNormal = 0,
    cudaAccessPropertyStreaming = 1,
    cudaAccessPropertyPersisting = 2,
}

/// The options of a launch or a stream.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore = 0,
    cudaLaunchAttributeAccessPolicyWindow = 1,
    cudaLaunchAttributeCooperative = 2,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8,
    cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
}

/// What kind of place a `cudaMemLocation` names.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemLocationType {
    cudaMemLocationTypeDevice = 1,
}

/// What a device may do with a pool's memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemAccessFlags {
    cudaMemAccessFlagsProtNone = 0,
    cudaMemAccessFlagsProtReadWrite = 3,
}

/// What a pool's memory is like.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemAllocationType {
    cudaMemAllocationTypeInvalid = 0,
    cudaMemAllocationTypePinned = 1,
}

/// How a pool could be shared between processes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaMemAllocationHandleType {
    cudaMemHandleTypeNone = 0,
    cudaMemHandleTypePosixFileDescriptor = 1,
    cudaMemHandleTypeWin32 = 2,
    cudaMemHandleTypeWin32Kmt = 4,
    cudaMemHandleTypeFabric = 8,
}
