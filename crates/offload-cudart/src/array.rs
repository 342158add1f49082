//! CUDA arrays. Each is plain device memory with no gaps between its rows, which kernels sample in software.

use crate::api::types::cudaChannelFormatKind::{self, *};
use crate::api::types::*;
use crate::device::Device;
use crate::memory::{self, Kind};
use crate::status::{Result, check_flags, choice};
use crate::stream::new_handle;
use crate::transfer::Extent;
use crate::{Table, runtime};
use offload_client::Pitched;
use offload_sys::OL_ALLOC_TYPE_DEVICE;
use std::ffi::{c_int, c_uint};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

static ARRAYS: LazyLock<Table<usize, Array>> = LazyLock::new(Table::default);
/// The handles of each one's levels.
static MIPMAPS: LazyLock<Table<usize, Vec<usize>>> = LazyLock::new(Table::default);

/// The largest sizes, which are those of NVIDIA's GPUs from `sm_60` on.
pub const MAX_2D: [c_int; 2] = [131072, 65536];
pub const MAX_3D: [c_int; 3] = [16384; 3];
/// Also that of cubemaps.
pub const MAX_LAYERED: [c_int; 3] = [32768, 32768, 2048];

#[derive(Clone, Copy)]
pub struct Format {
    pub kind: cudaChannelFormatKind,
    pub bits: c_int,
    pub channels: c_int,
}

#[derive(Clone, Copy)]
pub struct Array {
    pub device: &'static Device,
    pub address: usize,
    pub format: Format,
    /// As the program gave it, with zero for a dimension that it lacks.
    pub extent: cudaExtent,
    pub flags: c_uint,
    is_level: bool,
}

impl Format {
    pub fn of(&cudaChannelFormatDesc { x, y, z, w, f }: &cudaChannelFormatDesc) -> Result<Self> {
        let kind = choice(f, cudaChannelFormatKind::from_repr, "the format's kind")
            .map_err(|failure| failure.if_invalid(cudaError::cudaErrorInvalidChannelDescriptor))?;
        let channels = [([0, 0, 0], 1), ([x, 0, 0], 2), ([x, x, x], 4)]
            .into_iter()
            .find(|(others, _)| *others == [y, z, w]);
        match (kind, x, channels) {
            (
                cudaChannelFormatKindSigned | cudaChannelFormatKindUnsigned,
                8 | 16 | 32,
                Some((_, channels)),
            )
            | (cudaChannelFormatKindFloat, 16 | 32, Some((_, channels))) => {
                Ok(Self { kind, bits: x, channels })
            }
            _ => Err(failure!(
                cudaErrorInvalidChannelDescriptor,
                "the format is {:?} of {kind:?}; expected 1, 2 or 4 like channels of 8, 16 or 32 \
                 bits, or floats of 16 or 32",
                [x, y, z, w]
            )),
        }
    }

    pub fn description(self) -> cudaChannelFormatDesc {
        let [x, y, z, w] = [0, 1, 2, 3].map(|it| if it < self.channels { self.bits } else { 0 });
        cudaChannelFormatDesc { x, y, z, w, f: MaybeUninit::new(self.kind) }
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        (self.channels * self.bits / 8) as usize
    }
}

fn check_shape(cudaExtent { width, height, depth }: cudaExtent, flags: c_uint) -> Result {
    let stacked = cudaArrayLayered | cudaArrayCubemap;
    check_flags(flags, stacked | cudaArraySurfaceLoadStore | cudaArrayTextureGather)?;
    let (fits, shape) = match (flags & cudaArrayLayered != 0, flags & cudaArrayCubemap != 0) {
        (false, false) => (height != 0 || depth == 0, "a height if there is a depth"),
        (true, false) => (depth != 0, "at least one layer"),
        (false, true) => (width == height && depth == 6, "6 squares"),
        (true, true) => (width == height && depth != 0 && depth % 6 == 0, "squares in sixes"),
    };
    let size = [width, height, depth];
    require!(
        width != 0 && fits,
        cudaErrorInvalidValue,
        "the extent is {size:?}; expected a width, and {shape}"
    );
    require!(
        flags & cudaArrayTextureGather == 0 || height != 0 && depth == 0,
        cudaErrorInvalidValue,
        "the extent is {size:?}; expected two dimensions for cudaArrayTextureGather"
    );
    let most = match (flags & stacked, depth) {
        (0, 0) => [MAX_2D[0], MAX_2D[1], 0],
        (0, _) => MAX_3D,
        _ => MAX_LAYERED,
    };
    require!(
        size.iter().zip(most).all(|(&size, most)| size <= most as usize),
        cudaErrorInvalidValue,
        "the extent is {size:?}; expected at most {most:?}"
    );
    Ok(())
}

impl Array {
    pub fn create(format: Format, extent: cudaExtent, flags: c_uint) -> Result<cudaArray_t> {
        check_shape(extent, flags)?;
        Self::allocate(format, extent, flags, false).map(|handle| handle as _)
    }

    fn allocate(
        format: Format,
        extent: cudaExtent,
        flags: c_uint,
        is_level: bool,
    ) -> Result<usize> {
        let device = runtime::working()?;
        let mut array = Self { device, address: 0, format, extent, flags, is_level };
        array.address = memory::allocate(device, OL_ALLOC_TYPE_DEVICE, array.bytes(), 0)?;
        let handle = new_handle();
        ARRAYS.insert(handle, array);
        Ok(handle)
    }

    pub fn get(handle: cudaArray_const_t) -> Result<Self> {
        ARRAYS.get(&(handle as usize)).map(|it| *it).ok_or_else(|| {
            failure!(
                cudaErrorInvalidResourceHandle,
                "array is {handle:?}; expected one that is live"
            )
        })
    }

    /// Waits for its device first, as `cudaFree` does.
    pub fn destroy(handle: cudaArray_t) -> Result {
        let array = Self::get(handle)?;
        require!(
            !array.is_level,
            cudaErrorInvalidValue,
            "array is a level of a mipmap; expected one from cudaMallocArray"
        );
        array.device.synchronize()?;
        release(handle as usize)
    }

    /// Its texels in each dimension.
    pub fn size(&self) -> [usize; 3] {
        [self.extent.width, self.extent.height.max(1), self.extent.depth.max(1)]
    }

    fn bytes(&self) -> usize {
        self.size().iter().product::<usize>() * self.format.bytes()
    }

    /// The start of a box within it. The first number of both arguments counts bytes.
    pub fn part(&self, corner: [usize; 3], extent: Extent) -> Result<Pitched> {
        let mut whole = self.size();
        whole[0] *= self.format.bytes();
        require!(
            (0..3).all(|axis| corner[axis].saturating_add(extent[axis]) <= whole[axis]),
            cudaErrorInvalidValue,
            "the copy has {extent:?} bytes, rows and slices from {corner:?}; expected to stay \
             within the array's {whole:?}"
        );
        let ([x, y, z], pitches) = (corner, [whole[0], whole[0] * whole[1]]);
        Ok(Pitched(self.address + x + y * pitches[0] + z * pitches[1], pitches))
    }

    /// The start of `count` bytes, which may go on into the next rows.
    pub fn run(&self, x: usize, y: usize, count: usize) -> Result<Pitched> {
        let start = self.part([x, y, 0], [0, 1, 1])?;
        let room = self.address + self.bytes() - start.0;
        require!(
            count <= room,
            cudaErrorInvalidValue,
            "count is {count}; expected at most the {room} bytes that the array has left"
        );
        Ok(start)
    }
}

fn release(handle: usize) -> Result {
    ARRAYS.remove(&handle).map_or(Ok(()), |(_, array)| memory::release(array.address, Kind::Device))
}

/// Each level has half the size of the one before. The count is clamped to as many as there can be.
pub fn create_mipmap(
    format: Format,
    extent: cudaExtent,
    count: c_uint,
    flags: c_uint,
) -> Result<cudaMipmappedArray_t> {
    check_shape(extent, flags)?;
    let cudaExtent { width, height, depth } = extent;
    let is_stacked = flags & (cudaArrayLayered | cudaArrayCubemap) != 0;
    let longest = width.max(height).max(if is_stacked { 0 } else { depth });
    let mut levels = Vec::new();
    for level in 0..count.clamp(1, longest.ilog2() + 1) {
        let shrink = |size: usize| (size >> level).max(size.min(1));
        let depth = if is_stacked { depth } else { shrink(depth) };
        let extent = cudaExtent { width: shrink(width), height: shrink(height), depth };
        let made = Array::allocate(format, extent, flags, true);
        levels.push(made.inspect_err(|_| levels.iter().for_each(|&it| _ = release(it)))?);
    }
    let handle = new_handle();
    MIPMAPS.insert(handle, levels);
    Ok(handle as _)
}

pub fn levels(mipmap: cudaMipmappedArray_const_t) -> Result<Vec<cudaArray_t>> {
    let levels = MIPMAPS.get(&(mipmap as usize)).ok_or_else(|| {
        failure!(
            cudaErrorInvalidResourceHandle,
            "mipmappedArray is {mipmap:?}; expected one that is live"
        )
    })?;
    Ok(levels.iter().map(|&level| level as _).collect())
}

pub fn destroy_mipmap(mipmap: cudaMipmappedArray_t) -> Result {
    let levels = levels(mipmap)?;
    Array::get(levels[0])?.device.synchronize()?;
    MIPMAPS.remove(&(mipmap as usize));
    levels.into_iter().try_for_each(|level| release(level as usize))
}

/// Their memory goes with the rest of the device's.
pub fn forget_all(device: &Device) {
    ARRAYS.retain(|_, array| array.device.ordinal != device.ordinal);
    MIPMAPS.retain(|_, levels| ARRAYS.contains_key(&levels[0]));
}
