//! The constants that are no enumerators.

use super::cudaStream_t;
use std::ffi::{c_int, c_uint};

pub const cudaStreamDefault: c_uint = 0;
pub const cudaStreamNonBlocking: c_uint = 1;

pub const cudaEventDefault: c_uint = 0;
pub const cudaEventBlockingSync: c_uint = 1;
pub const cudaEventDisableTiming: c_uint = 2;
pub const cudaEventInterprocess: c_uint = 4;
pub const cudaEventRecordDefault: c_uint = 0;
pub const cudaEventRecordExternal: c_uint = 1;
pub const cudaEventWaitDefault: c_uint = 0;
pub const cudaEventWaitExternal: c_uint = 1;

pub const cudaHostAllocDefault: c_uint = 0;
pub const cudaHostAllocPortable: c_uint = 1;
pub const cudaHostAllocMapped: c_uint = 2;
pub const cudaHostAllocWriteCombined: c_uint = 4;

pub const cudaHostRegisterDefault: c_uint = 0;
pub const cudaHostRegisterPortable: c_uint = 1;
pub const cudaHostRegisterMapped: c_uint = 2;
pub const cudaHostRegisterIoMemory: c_uint = 4;
pub const cudaHostRegisterReadOnly: c_uint = 8;

pub const cudaMemAttachGlobal: c_uint = 1;
pub const cudaMemAttachHost: c_uint = 2;
pub const cudaMemAttachSingle: c_uint = 4;

pub const cudaDeviceScheduleAuto: c_uint = 0;
pub const cudaDeviceScheduleSpin: c_uint = 1;
pub const cudaDeviceScheduleYield: c_uint = 2;
pub const cudaDeviceScheduleBlockingSync: c_uint = 4;
pub const cudaDeviceBlockingSync: c_uint = 4;
pub const cudaDeviceScheduleMask: c_uint = 7;
pub const cudaDeviceMapHost: c_uint = 8;
pub const cudaDeviceLmemResizeToMax: c_uint = 16;
pub const cudaDeviceMask: c_uint = 255;

pub const cudaInitDeviceFlagsAreValid: c_uint = 1;
pub const cudaPeerAccessDefault: c_uint = 0;
pub const cudaOccupancyDefault: c_uint = 0;
pub const cudaOccupancyDisableCachingOverride: c_uint = 1;

pub const cudaStreamLegacy: cudaStream_t = 1 as cudaStream_t;
pub const cudaStreamPerThread: cudaStream_t = 2 as cudaStream_t;

pub const cudaCpuDeviceId: c_int = -1;
pub const cudaInvalidDeviceId: c_int = -2;

/// The release whose API this is a part of.
pub const CUDART_VERSION: c_int = 12000;
