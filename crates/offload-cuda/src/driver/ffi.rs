//! The part of the driver API that the backend calls, declared by hand under NVIDIA's names.
//!
//! Functions carry the suffix of the ABI that is declared here. A plain name is the oldest ABI, and
//! a higher suffix can mean other arguments, so neither is ever tried in its place.

#![allow(non_camel_case_types, non_snake_case)]

use super::declare::{constants, functions, structures, types};
use super::{Failure, Outcome, Version};
use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

/// An object of the driver's, which any thread may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(pub(crate) usize);

types! {
    CUresult = c_uint;
    CUdevice = c_int;
    CUdeviceptr = u64;
    CUuuid = [u8; 16];
    CUcontext = Handle;
    CUstream = Handle;
    CUevent = Handle;
    CUmodule = Handle;
    CUfunction = Handle;
    CUexternalMemory = Handle;
    CUmemGenericAllocationHandle = u64;
    CUmemAllocationHandleType = c_uint;
    CUmemAllocationGranularity_flags = c_uint;
    CUstreamCaptureStatus = c_uint;
    CUstreamCaptureMode = c_uint;
    CUdevice_attribute = c_uint;
    CUfunction_attribute = c_uint;
    CUpointer_attribute = c_uint;
    CUjit_option = c_uint;
    CUlimit = c_uint;
    CUoccupancyB2DSize = Option<unsafe extern "C" fn(c_int) -> usize>;
}

structures! {
    CUDA_MEMCPY3D {
        _source_origin: [usize; 4],
        srcMemoryType: c_uint,
        srcHost: usize,
        srcDevice: CUdeviceptr,
        _source_array: [usize; 2],
        srcPitch: usize,
        srcHeight: usize,
        _destination_origin: [usize; 4],
        dstMemoryType: c_uint,
        dstHost: usize,
        dstDevice: CUdeviceptr,
        _destination_array: [usize; 2],
        dstPitch: usize,
        dstHeight: usize,
        WidthInBytes: usize,
        Height: usize,
        Depth: usize,
    }
    CUmemLocation {
        type_: c_uint,
        id: c_int,
    }
    CUmemAllocationProp {
        type_: c_uint,
        requestedHandleTypes: CUmemAllocationHandleType,
        location: CUmemLocation,
        _unused: [u64; 2],
    }
    CUmemAccessDesc {
        location: CUmemLocation,
        flags: c_uint,
    }
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
        type_: c_uint,
        _padding: c_uint,
        handle__fd: c_int,
        _other_handles: [c_uint; 3],
        size: u64,
        flags: c_uint,
        reserved: [c_uint; 16],
    }
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
        offset: u64,
        size: u64,
        flags: c_uint,
        reserved: [c_uint; 16],
    }
}

constants! {
    CUresult {
        CUDA_SUCCESS = 0,
        CUDA_ERROR_INVALID_VALUE = 1,
        CUDA_ERROR_OUT_OF_MEMORY = 2,
        CUDA_ERROR_DEINITIALIZED = 4,
        CUDA_ERROR_STUB_LIBRARY = 34,
        CUDA_ERROR_DEVICE_UNAVAILABLE = 46,
        CUDA_ERROR_INVALID_IMAGE = 200,
        CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
        CUDA_ERROR_ECC_UNCORRECTABLE = 214,
        CUDA_ERROR_INVALID_PTX = 218,
        CUDA_ERROR_NVLINK_UNCORRECTABLE = 220,
        CUDA_ERROR_JIT_COMPILER_NOT_FOUND = 221,
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
        CUDA_ERROR_JIT_COMPILATION_DISABLED = 223,
        CUDA_ERROR_CONTAINED = 226,
        CUDA_ERROR_INVALID_SOURCE = 300,
        CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND = 302,
        CUDA_ERROR_INVALID_HANDLE = 400,
        CUDA_ERROR_NOT_FOUND = 500,
        CUDA_ERROR_NOT_READY = 600,
        CUDA_ERROR_ILLEGAL_ADDRESS = 700,
        CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
        CUDA_ERROR_LAUNCH_TIMEOUT = 702,
        CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
        CUDA_ERROR_CONTEXT_IS_DESTROYED = 709,
        CUDA_ERROR_ASSERT = 710,
        CUDA_ERROR_TOO_MANY_PEERS = 711,
        CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
        CUDA_ERROR_LAUNCH_FAILED = 719,
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
        CUDA_ERROR_TENSOR_MEMORY_LEAK = 721,
        CUDA_ERROR_NOT_SUPPORTED = 801,
        CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
        CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD = 908,
    }
    CUdevice_attribute {
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
        CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
        CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
        CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
        CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
        CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
        CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
        CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
        CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED = 103,
    }
    CUfunction_attribute {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    }
    CUpointer_attribute {
        CU_POINTER_ATTRIBUTE_CONTEXT = 1,
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
        CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    }
    CUlimit {
        CU_LIMIT_STACK_SIZE = 0,
        CU_LIMIT_MALLOC_HEAP_SIZE = 2,
    }
    CUjit_option {
        CU_JIT_ERROR_LOG_BUFFER = 5,
        CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    }
    c_uint {
        CU_STREAM_NON_BLOCKING = 1,
        CU_STREAM_CAPTURE_STATUS_NONE = 0,
        CU_STREAM_CAPTURE_MODE_RELAXED = 2,
        CU_EVENT_DEFAULT = 0,
        CU_EVENT_DISABLE_TIMING = 2,
        CU_MEM_ATTACH_GLOBAL = 1,
        CU_MEMHOSTREGISTER_PORTABLE = 1,
        CU_MEMHOSTREGISTER_DEVICEMAP = 2,
        CU_MEMORYTYPE_HOST = 1,
        CU_MEMORYTYPE_DEVICE = 2,
        CU_MEM_ALLOCATION_TYPE_PINNED = 1,
        CU_MEM_LOCATION_TYPE_DEVICE = 1,
        CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
        CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0,
        CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD = 1,
        CUDA_EXTERNAL_MEMORY_DEDICATED = 1,
    }
    CUdevice {
        CU_DEVICE_CPU = -1,
    }
    usize {
        CU_STREAM_LEGACY = 1,
        CU_STREAM_PER_THREAD = 2,
        CU_LAUNCH_PARAM_END_AS_INT = 0,
        CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT = 1,
        CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT = 2,
    }
}

functions! {
    fn cuInit(flags: c_uint);
    fn cuGetErrorName(status: CUresult, name: *mut *const c_char);
    fn cuGetErrorString(status: CUresult, text: *mut *const c_char);

    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice);
    fn cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice);
    fn cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    fn cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice);

    fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    fn cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    fn cuDevicePrimaryCtxGetState(device: CUdevice, flags: *mut c_uint, is_active: *mut c_int);
    fn cuCtxGetCurrent(context: *mut CUcontext);
    fn cuCtxPushCurrent_v2(context: CUcontext);
    fn cuCtxPopCurrent_v2(context: *mut CUcontext);
    fn cuCtxGetLimit(value: *mut usize, limit: CUlimit);
    fn cuCtxSetLimit(limit: CUlimit, value: usize);
    fn cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint);

    fn cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    fn cuStreamDestroy_v2(stream: CUstream);
    fn cuStreamGetCtx(stream: CUstream, context: *mut CUcontext);
    fn cuStreamIsCapturing(stream: CUstream, status: *mut CUstreamCaptureStatus);
    fn cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode);
    fn cuStreamQuery(stream: CUstream);
    fn cuStreamSynchronize(stream: CUstream);
    fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    fn cuEventCreate(event: *mut CUevent, flags: c_uint);
    fn cuEventDestroy_v2(event: CUevent);
    fn cuEventRecord(event: CUevent, stream: CUstream);
    fn cuEventQuery(event: CUevent);
    fn cuEventSynchronize(event: CUevent);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);

    fn cuMemAlloc_v2(address: *mut CUdeviceptr, size: usize);
    fn cuMemAllocManaged(address: *mut CUdeviceptr, size: usize, flags: c_uint);
    fn cuMemAllocHost_v2(address: *mut *mut c_void, size: usize);
    fn cuMemFree_v2(address: CUdeviceptr);
    fn cuMemFreeHost(address: *mut c_void);
    fn cuMemHostRegister_v2(address: *mut c_void, size: usize, flags: c_uint);
    fn cuMemHostUnregister(address: *mut c_void);
    fn cuPointerGetAttributes(
        count: c_uint,
        attributes: *mut CUpointer_attribute,
        values: *mut *mut c_void,
        address: CUdeviceptr,
    );

    fn cuMemGetAllocationGranularity(
        granularity: *mut usize,
        properties: *const CUmemAllocationProp,
        which: CUmemAllocationGranularity_flags,
    );
    fn cuMemCreate(
        memory: *mut CUmemGenericAllocationHandle,
        size: usize,
        properties: *const CUmemAllocationProp,
        flags: c_ulonglong,
    );
    fn cuMemRelease(memory: CUmemGenericAllocationHandle);
    fn cuMemGetAllocationPropertiesFromHandle(
        properties: *mut CUmemAllocationProp, memory: CUmemGenericAllocationHandle,
    );
    fn cuMemExportToShareableHandle(
        descriptor: *mut c_void,
        memory: CUmemGenericAllocationHandle,
        kind: CUmemAllocationHandleType,
        flags: c_ulonglong,
    );
    fn cuMemImportFromShareableHandle(
        memory: *mut CUmemGenericAllocationHandle,
        descriptor: *mut c_void,
        kind: CUmemAllocationHandleType,
    );
    fn cuMemAddressReserve(
        address: *mut CUdeviceptr, size: usize, alignment: usize, near: CUdeviceptr, flags: c_ulonglong,
    );
    fn cuMemAddressFree(address: CUdeviceptr, size: usize);
    fn cuMemMap(
        address: CUdeviceptr,
        size: usize,
        offset: usize,
        memory: CUmemGenericAllocationHandle,
        flags: c_ulonglong,
    );
    fn cuMemUnmap(address: CUdeviceptr, size: usize);
    fn cuMemSetAccess(address: CUdeviceptr, size: usize, access: *const CUmemAccessDesc, count: usize);
    fn cuImportExternalMemory(
        memory: *mut CUexternalMemory, description: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC,
    );
    fn cuExternalMemoryGetMappedBuffer(
        address: *mut CUdeviceptr,
        memory: CUexternalMemory,
        description: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
    );
    fn cuDestroyExternalMemory(memory: CUexternalMemory);

    fn cuMemPrefetchAsync(address: CUdeviceptr, size: usize, to: CUdevice, stream: CUstream);
    fn cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream);
    fn cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, size: usize, stream: CUstream);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, size: usize, stream: CUstream);
    fn cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, size: usize, stream: CUstream);
    fn cuMemcpyPeerAsync(
        to: CUdeviceptr,
        to_context: CUcontext,
        from: CUdeviceptr,
        from_context: CUcontext,
        size: usize,
        stream: CUstream,
    );
    fn cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: CUstream);
    fn cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: CUstream);
    fn cuMemsetD32Async(to: CUdeviceptr, value: c_uint, count: usize, stream: CUstream);
    fn cuMemsetD2D8Async(
        to: CUdeviceptr, pitch: usize, value: u8, width: usize, height: usize, stream: CUstream,
    );
    fn cuMemsetD2D16Async(
        to: CUdeviceptr, pitch: usize, value: u16, width: usize, height: usize, stream: CUstream,
    );
    fn cuMemsetD2D32Async(
        to: CUdeviceptr, pitch: usize, value: c_uint, width: usize, height: usize, stream: CUstream,
    );

    fn cuModuleLoadDataEx(
        module: *mut CUmodule,
        image: *const c_void,
        count: c_uint,
        options: *mut CUjit_option,
        values: *mut *mut c_void,
    );
    fn cuModuleUnload(module: CUmodule);
    fn cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    fn cuModuleGetGlobal_v2(
        address: *mut CUdeviceptr, size: *mut usize, module: CUmodule, name: *const c_char,
    );
    fn cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
    fn cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
    #[since = 12040]
    fn cuFuncGetParamInfo(function: CUfunction, index: usize, offset: *mut usize, size: *mut usize);
    fn cuOccupancyMaxPotentialBlockSize(
        groups: *mut c_int,
        threads: *mut c_int,
        function: CUfunction,
        shared_for_size: CUoccupancyB2DSize,
        shared: usize,
        limit: c_int,
    );
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        groups: *mut c_int, function: CUfunction, threads: c_int, shared: usize,
    );
    fn cuLaunchCooperativeKernel(
        function: CUfunction,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        group_x: c_uint, group_y: c_uint, group_z: c_uint,
        shared: c_uint,
        stream: CUstream,
        arguments: *mut *mut c_void,
    );
    fn cuLaunchKernel(
        function: CUfunction,
        grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        group_x: c_uint, group_y: c_uint, group_z: c_uint,
        shared: c_uint,
        stream: CUstream,
        arguments: *mut *mut c_void,
        extra: *mut *mut c_void,
    );
}
