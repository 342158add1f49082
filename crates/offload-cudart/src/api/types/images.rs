//! The types of arrays, textures and surfaces.

use std::ffi::{c_int, c_uint, c_ulonglong, c_void};
use std::mem::MaybeUninit;
use strum::FromRepr;

pub struct cudaArray;
pub struct cudaMipmappedArray;

pub type cudaArray_t = *mut cudaArray;
pub type cudaArray_const_t = *const cudaArray;
pub type cudaMipmappedArray_t = *mut cudaMipmappedArray;
pub type cudaMipmappedArray_const_t = *const cudaMipmappedArray;
pub type cudaTextureObject_t = c_ulonglong;
pub type cudaSurfaceObject_t = c_ulonglong;

pub const cudaArrayDefault: c_uint = 0;
pub const cudaArrayLayered: c_uint = 1;
pub const cudaArraySurfaceLoadStore: c_uint = 2;
pub const cudaArrayCubemap: c_uint = 4;
pub const cudaArrayTextureGather: c_uint = 8;

/// What kind of number a channel is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned = 0,
    cudaChannelFormatKindUnsigned = 1,
    cudaChannelFormatKindFloat = 2,
    cudaChannelFormatKindNone = 3,
}

/// What a texture or a surface is of.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaResourceType {
    cudaResourceTypeArray = 0,
    cudaResourceTypeMipmappedArray = 1,
    cudaResourceTypeLinear = 2,
    cudaResourceTypePitch2D = 3,
}

/// What a texture has beyond its edges.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaTextureAddressMode {
    cudaAddressModeWrap = 0,
    cudaAddressModeClamp = 1,
    cudaAddressModeMirror = 2,
    cudaAddressModeBorder = 3,
}

/// Whether a texture gives the nearest texel, or blends those around.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaTextureFilterMode {
    cudaFilterModePoint = 0,
    cudaFilterModeLinear = 1,
}

/// Whether a texture gives integers as they are, or as shares of the largest.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaTextureReadMode {
    cudaReadModeElementType = 0,
    cudaReadModeNormalizedFloat = 1,
}

/// What an access beyond a surface's edges does.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum cudaSurfaceBoundaryMode {
    cudaBoundaryModeZero = 0,
    cudaBoundaryModeClamp = 1,
    cudaBoundaryModeTrap = 2,
}

/// The format in which a view shows an array.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum cudaResourceViewFormat {
    cudaResViewFormatNone = 0,
    cudaResViewFormatUnsignedChar1 = 1,
    cudaResViewFormatUnsignedChar2 = 2,
    cudaResViewFormatUnsignedChar4 = 3,
    cudaResViewFormatSignedChar1 = 4,
    cudaResViewFormatSignedChar2 = 5,
    cudaResViewFormatSignedChar4 = 6,
    cudaResViewFormatUnsignedShort1 = 7,
    cudaResViewFormatUnsignedShort2 = 8,
    cudaResViewFormatUnsignedShort4 = 9,
    cudaResViewFormatSignedShort1 = 10,
    cudaResViewFormatSignedShort2 = 11,
    cudaResViewFormatSignedShort4 = 12,
    cudaResViewFormatUnsignedInt1 = 13,
    cudaResViewFormatUnsignedInt2 = 14,
    cudaResViewFormatUnsignedInt4 = 15,
    cudaResViewFormatSignedInt1 = 16,
    cudaResViewFormatSignedInt2 = 17,
    cudaResViewFormatSignedInt4 = 18,
    cudaResViewFormatHalf1 = 19,
    cudaResViewFormatHalf2 = 20,
    cudaResViewFormatHalf4 = 21,
    cudaResViewFormatFloat1 = 22,
    cudaResViewFormatFloat2 = 23,
    cudaResViewFormatFloat4 = 24,
}

/// The bits in each channel of a texel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaChannelFormatDesc {
    pub x: c_int,
    pub y: c_int,
    pub z: c_int,
    pub w: c_int,
    pub f: MaybeUninit<cudaChannelFormatKind>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct UnnamedArray {
    pub array: cudaArray_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct UnnamedMipmap {
    pub mipmap: cudaMipmappedArray_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct UnnamedLinear {
    pub devPtr: *mut c_void,
    pub desc: cudaChannelFormatDesc,
    pub sizeInBytes: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct UnnamedPitch2D {
    pub devPtr: *mut c_void,
    pub desc: cudaChannelFormatDesc,
    pub width: usize,
    pub height: usize,
    pub pitchInBytes: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union UnnamedResource {
    pub array: UnnamedArray,
    pub mipmap: UnnamedMipmap,
    pub linear: UnnamedLinear,
    pub pitch2D: UnnamedPitch2D,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaResourceDesc {
    pub resType: MaybeUninit<cudaResourceType>,
    pub res: UnnamedResource,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaResourceViewDesc {
    pub format: MaybeUninit<cudaResourceViewFormat>,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub firstMipmapLevel: c_uint,
    pub lastMipmapLevel: c_uint,
    pub firstLayer: c_uint,
    pub lastLayer: c_uint,
}

/// `maxAnisotropy` and `disableTrilinearOptimization` are hints.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudaTextureDesc {
    pub addressMode: [MaybeUninit<cudaTextureAddressMode>; 3],
    pub filterMode: MaybeUninit<cudaTextureFilterMode>,
    pub readMode: MaybeUninit<cudaTextureReadMode>,
    pub sRGB: c_int,
    pub borderColor: [f32; 4],
    pub normalizedCoords: c_int,
    pub maxAnisotropy: c_uint,
    pub mipmapFilterMode: MaybeUninit<cudaTextureFilterMode>,
    pub mipmapLevelBias: f32,
    pub minMipmapLevelClamp: f32,
    pub maxMipmapLevelClamp: f32,
    pub disableTrilinearOptimization: c_int,
    pub seamlessCubemap: c_int,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct __offloadImageLevel {
    pub start: usize,
    /// In texels, and at least 1. Layers and the faces of cubes count as the third dimension.
    pub size: [c_int; 3],
    /// The texels from one column, row or slice to the next.
    pub pitch: [c_int; 3],
}

/// What a texture or surface object is the address of. Kernels have its layout compiled in.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct __offloadImage {
    pub texelBytes: c_int,
    pub channelBits: c_int,
    pub isSigned: c_int,
    pub isHalf: c_int,
    /// The integer that is read as 1.0, or zero if integers are read as such.
    pub divisor: f32,
    /// Whether coordinates run from 0 to 1.
    pub isNormalized: c_int,
    pub isLinear: c_int,
    /// After how many times its size an axis repeats: 1 to wrap, 2 to mirror, or 0.
    pub period: [c_int; 3],
    pub hasBorder: [c_int; 3],
    pub border: [c_uint; 4],
    pub blendsLevels: c_int,
    pub levelBias: f32,
    /// These two are within the levels that there are.
    pub minLevel: f32,
    pub maxLevel: f32,
    /// Enough for the widest array.
    pub levels: [__offloadImageLevel; 18],
}
