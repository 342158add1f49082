//! Handles, callbacks and structs.

use super::*;
use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ushort, c_void};
use std::fmt;
use std::mem::MaybeUninit;

pub struct CUstream_st;
pub struct CUevent_st;
pub struct CUmemPoolHandle_st;

pub type cudaStream_t = *mut CUstream_st;
pub type cudaEvent_t = *mut CUevent_st;
pub type cudaMemPool_t = *mut CUmemPoolHandle_st;

pub type cudaHostFn_t = Option<unsafe extern "C" fn(userData: *mut c_void)>;
pub type cudaStreamCallback_t =
    Option<unsafe extern "C" fn(stream: cudaStream_t, status: cudaError_t, userData: *mut c_void)>;

/// The headers have their own, with constructors.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dim3 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}

impl dim3 {
    pub(crate) fn line(x: c_uint) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl fmt::Display for dim3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", [self.x, self.y, self.z])
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaPitchedPtr {
    pub ptr: *mut c_void,
    pub pitch: usize,
    pub xsize: usize,
    pub ysize: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaExtent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaPos {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

/// At an end that is an array, a position counts texels. So does the width if either end is one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaMemcpy3DParms {
    pub srcArray: cudaArray_t,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub dstArray: cudaArray_t,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub extent: cudaExtent,
    pub kind: MaybeUninit<cudaMemcpyKind>,
}

/// The same holds here.
#[repr(C)]
pub struct cudaMemcpy3DPeerParms {
    pub srcArray: cudaArray_t,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub srcDevice: c_int,
    pub dstArray: cudaArray_t,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub dstDevice: c_int,
    pub extent: cudaExtent,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaMemLocation {
    pub r#type: MaybeUninit<cudaMemLocationType>,
    pub id: c_int,
}

/// `maxSize` and `usage` are hints.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaMemPoolProps {
    pub allocType: MaybeUninit<cudaMemAllocationType>,
    pub handleTypes: MaybeUninit<cudaMemAllocationHandleType>,
    pub location: cudaMemLocation,
    pub win32SecurityAttributes: *mut c_void,
    pub maxSize: usize,
    pub usage: c_ushort,
    pub reserved: [c_uchar; 54],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaMemAccessDesc {
    pub location: cudaMemLocation,
    pub flags: MaybeUninit<cudaMemAccessFlags>,
}

#[repr(C)]
pub struct cudaPointerAttributes {
    pub r#type: MaybeUninit<cudaMemoryType>,
    pub device: c_int,
    pub devicePointer: *mut c_void,
    pub hostPointer: *mut c_void,
}

/// The sizes of constant and local memory and the number of registers are unknown, and zero.
#[repr(C)]
#[derive(Default)]
pub struct cudaFuncAttributes {
    pub sharedSizeBytes: usize,
    pub constSizeBytes: usize,
    pub localSizeBytes: usize,
    pub maxThreadsPerBlock: c_int,
    pub numRegs: c_int,
    pub ptxVersion: c_int,
    pub binaryVersion: c_int,
    pub cacheModeCA: c_int,
    pub maxDynamicSharedSizeBytes: c_int,
    pub preferredShmemCarveout: c_int,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaAccessPolicyWindow {
    pub base_ptr: *mut c_void,
    pub num_bytes: usize,
    pub hitRatio: f32,
    pub hitProp: MaybeUninit<cudaAccessProperty>,
    pub missProp: MaybeUninit<cudaAccessProperty>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union cudaLaunchAttributeValue {
    pub pad: [c_char; 64],
    pub accessPolicyWindow: cudaAccessPolicyWindow,
    pub cooperative: c_int,
    pub programmaticStreamSerializationAllowed: c_int,
    pub priority: c_int,
    pub sharedMemCarveout: c_uint,
}

#[repr(C)]
pub struct cudaLaunchAttribute_st {
    pub id: MaybeUninit<cudaLaunchAttributeID>,
    pub pad: [c_char; 4],
    pub val: cudaLaunchAttributeValue,
}

pub type cudaLaunchAttribute = cudaLaunchAttribute_st;

#[repr(C)]
pub struct cudaLaunchConfig_st {
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub dynamicSmemBytes: usize,
    pub stream: cudaStream_t,
    pub attrs: *mut cudaLaunchAttribute,
    pub numAttrs: c_uint,
}

pub type cudaLaunchConfig_t = cudaLaunchConfig_st;
