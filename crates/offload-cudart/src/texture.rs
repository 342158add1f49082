//! Texture and surface objects. Each is the address of an [`__offloadImage`] in device memory, from which
//! the header `offload/sampler.h` does the rest.

use crate::api::types::cudaChannelFormatKind::*;
use crate::api::types::*;
use crate::array::{self, Array, Format};
use crate::device::Device;
use crate::memory::{self, Kind};
use crate::status::{Result, choice};
use crate::{Table, runtime};
use offload_client::{Queue, address_info};
use offload_sys::{OL_ALLOC_TYPE_DEVICE, OLX_ADDRESS_KIND_UNKNOWN};
use std::ffi::{c_int, c_uint, c_ulonglong, c_void};
use std::sync::LazyLock;

static OBJECTS: LazyLock<Table<c_ulonglong, Object>> = LazyLock::new(Table::default);

/// The most texels in plain memory, in one dimension and in two. The last number is the pitch in bytes.
pub const MAX_LINEAR: c_int = 1 << 28;
pub const MAX_PITCHED: [c_int; 3] = [131072, 65000, 2097120];
pub const PITCH_ALIGNMENT: usize = 32;

/// What an object was made from.
#[derive(Clone, Copy)]
pub struct Object {
    device: &'static Device,
    pub resource: cudaResourceDesc,
    /// A surface has none.
    pub sampling: Option<cudaTextureDesc>,
    pub view: Option<cudaResourceViewDesc>,
}

// SAFETY: the addresses in a description are only kept, and never followed.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}

/// The texels that a resource names.
struct Texels {
    kind: cudaResourceType,
    format: Format,
    /// Those of its array.
    flags: c_uint,
    levels: Vec<__offloadImageLevel>,
}

/// `row` is the pitch in texels.
fn level(
    start: usize,
    size: [usize; 3],
    row: usize,
    format: Format,
) -> Result<__offloadImageLevel> {
    let loads = row * size[1] * size[2] * format.bytes().div_ceil(4);
    require!(
        loads <= c_int::MAX as usize,
        cudaErrorNotSupported,
        "the resource has {loads} texels or words of 4 bytes; expected fewer than 2^31"
    );
    let [size, pitch] = [size, [1, row, row * size[1]]].map(|all| all.map(|it| it as c_int));
    Ok(__offloadImageLevel { start, size, pitch })
}

fn in_memory(
    start: *mut c_void,
    size: [usize; 2],
    row: usize,
    format: Format,
) -> Result<__offloadImageLevel> {
    let (start, bytes) = (start as usize, (row * (size[1] - 1) + size[0]) * format.bytes());
    require!(
        address_info(start)?.Kind != OLX_ADDRESS_KIND_UNKNOWN
            && start.is_multiple_of(format.bytes()),
        cudaErrorInvalidValue,
        "devPtr is {start:#x}; expected a device's memory, aligned to a texel"
    );
    let room = offload_client::allocation(start).map_or(bytes, |whole| whole.end - start);
    require!(
        bytes <= room,
        cudaErrorInvalidValue,
        "the resource spans {bytes} bytes; expected at most {room}"
    );
    level(start, [size[0], size[1], 1], row, format)
}

fn linear(it: UnnamedLinear) -> Result<(Format, __offloadImageLevel)> {
    let format = Format::of(&it.desc)?;
    let count = it.sizeInBytes / format.bytes();
    require!(
        count <= MAX_LINEAR as usize,
        cudaErrorInvalidValue,
        "sizeInBytes is that of {count} texels; expected at most {MAX_LINEAR}"
    );
    Ok((format, in_memory(it.devPtr, [count, 1], count, format)?))
}

fn pitched(it: UnnamedPitch2D) -> Result<(Format, __offloadImageLevel)> {
    let (format, size) = (Format::of(&it.desc)?, [it.width, it.height, it.pitchInBytes]);
    require!(
        size.iter().zip(MAX_PITCHED).all(|(size, most)| (1..=most as usize).contains(size)),
        cudaErrorInvalidValue,
        "the width, height and pitch are {size:?}; expected 1 to {MAX_PITCHED:?}"
    );
    let row = it.pitchInBytes / format.bytes();
    require!(
        it.pitchInBytes.is_multiple_of(PITCH_ALIGNMENT) && row >= it.width,
        cudaErrorInvalidValue,
        "pitchInBytes is {}; expected a multiple of {PITCH_ALIGNMENT} with room for a row",
        it.pitchInBytes
    );
    Ok((format, in_memory(it.devPtr, [it.width, it.height], row, format)?))
}

impl Texels {
    fn of(resource: &cudaResourceDesc) -> Result<Self> {
        use cudaResourceType::*;
        let kind = choice(resource.resType, cudaResourceType::from_repr, "resType")?;
        let of_arrays = |handles: &[cudaArray_t]| {
            let arrays: Vec<_> = handles.iter().map(|&it| Array::get(it)).collect::<Result<_>>()?;
            let Array { format, flags, .. } = arrays[0];
            let levels =
                arrays.iter().map(|it| level(it.address, it.size(), it.extent.width, format));
            Ok(Self { kind, format, flags, levels: levels.collect::<Result<_>>()? })
        };
        let of_memory = |(format, only)| Self { kind, format, flags: 0, levels: vec![only] };
        // SAFETY: the type says which member the program has set, and any bits are valid for each.
        unsafe {
            match kind {
                cudaResourceTypeArray => of_arrays(&[resource.res.array.array]),
                cudaResourceTypeMipmappedArray => {
                    of_arrays(&array::levels(resource.res.mipmap.mipmap)?)
                }
                cudaResourceTypeLinear => linear(resource.res.linear).map(of_memory),
                cudaResourceTypePitch2D => pitched(resource.res.pitch2D).map(of_memory),
            }
        }
    }

    /// Keeps the levels and layers of a view, in its format.
    fn narrow(&mut self, view: &cudaResourceViewDesc) -> Result {
        use cudaResourceType::*;
        require!(
            [cudaResourceTypeArray, cudaResourceTypeMipmappedArray].contains(&self.kind),
            cudaErrorInvalidValue,
            "pResViewDesc is given for plain memory; expected an array"
        );
        let name = choice(view.format, cudaResourceViewFormat::from_repr, "the view's format")?;
        // The formats come in threes, of 1, 2 and 4 channels.
        if let Some(index) = (name as usize).checked_sub(1) {
            let kind = match index / 3 {
                6.. => cudaChannelFormatKindFloat,
                0 | 2 | 4 => cudaChannelFormatKindUnsigned,
                _ => cudaChannelFormatKindSigned,
            };
            let bits = [8, 8, 16, 16, 32, 32, 16, 32][index / 3];
            let format = Format { kind, bits, channels: 1 << (index % 3) };
            require!(
                format.bytes() == self.format.bytes(),
                cudaErrorInvalidValue,
                "the view's format is {name:?}; expected one of {} bytes, as the array has",
                self.format.bytes()
            );
            self.format = format;
        }
        let (first, last) = (view.firstMipmapLevel as usize, view.lastMipmapLevel as usize);
        let count = self.levels.len();
        require!(
            first <= last && last < count,
            cudaErrorInvalidValue,
            "the view has levels {first} to {last}; expected some of the {count}"
        );
        self.levels = self.levels[first..=last].to_vec();
        if self.flags & cudaArrayLayered != 0 {
            let (first, last) = (view.firstLayer as usize, view.lastLayer as usize);
            let count = self.levels[0].size[2] as usize;
            require!(
                first <= last && last < count,
                cudaErrorInvalidValue,
                "the view has layers {first} to {last}; expected some of the {count}"
            );
            for level in &mut self.levels {
                level.start += first * level.pitch[2] as usize * self.format.bytes();
                level.size[2] = (last - first + 1) as c_int;
            }
        }
        Ok(())
    }

    /// An image that is read texel by texel.
    fn image(&self) -> __offloadImage {
        let mut image = __offloadImage {
            texelBytes: self.format.bytes() as c_int,
            channelBits: self.format.bits,
            isSigned: (self.format.kind == cudaChannelFormatKindSigned).into(),
            isHalf: (self.format.kind == cudaChannelFormatKindFloat && self.format.bits == 16)
                .into(),
            ..Default::default()
        };
        image.levels[..self.levels.len()].copy_from_slice(&self.levels);
        image
    }

    fn sampled(&self, how: &cudaTextureDesc) -> Result<__offloadImage> {
        use cudaTextureAddressMode::*;
        let (mut image, Format { kind, bits, .. }) = (self.image(), self.format);
        let is_integer = kind != cudaChannelFormatKindFloat;
        let read = choice(how.readMode, cudaTextureReadMode::from_repr, "readMode")?;
        if is_integer && read == cudaTextureReadMode::cudaReadModeNormalizedFloat {
            require!(
                bits < 32,
                cudaErrorInvalidNormSetting,
                "readMode is {read:?}; expected integers of 8 or 16 bits for that"
            );
            image.divisor = ((1 << (bits - image.isSigned)) - 1) as f32;
        }
        require!(how.sRGB == 0, cudaErrorNotSupported, "sRGB is set; no texture can convert it");
        if self.kind == cudaResourceType::cudaResourceTypeLinear {
            return Ok(image);
        }

        let blends = |mode, name| {
            let is_linear = choice(mode, cudaTextureFilterMode::from_repr, name)?
                == cudaTextureFilterMode::cudaFilterModeLinear;
            require!(
                !is_linear || !is_integer || image.divisor != 0.0,
                cudaErrorInvalidFilterSetting,
                "{name} is linear; expected a texture that gives floats for that"
            );
            Ok(c_int::from(is_linear))
        };
        image.isLinear = blends(how.filterMode, "filterMode")?;
        let is_mipmap = self.kind == cudaResourceType::cudaResourceTypeMipmappedArray;
        if is_mipmap {
            image.blendsLevels = blends(how.mipmapFilterMode, "mipmapFilterMode")?;
            image.levelBias = how.mipmapLevelBias;
            image.maxLevel = how.maxMipmapLevelClamp.max(0.0).min((self.levels.len() - 1) as f32);
            image.minLevel = how.minMipmapLevelClamp.max(0.0).min(image.maxLevel);
        }
        let is_cube = self.flags & cudaArrayCubemap != 0;
        let is_seamless = is_cube && how.seamlessCubemap != 0;
        require!(
            !is_seamless || image.isLinear == 0,
            cudaErrorNotSupported,
            "seamlessCubemap is set; no filter can blend the faces of a cube"
        );
        let is_normalized = how.normalizedCoords != 0 || is_mipmap || is_cube;
        image.isNormalized = is_normalized.into();
        image.border = how.borderColor.map(f32::to_bits);
        for (axis, mode) in how.addressMode.into_iter().enumerate().filter(|_| !is_seamless) {
            match choice(mode, cudaTextureAddressMode::from_repr, "addressMode")? {
                cudaAddressModeWrap if is_normalized => image.period[axis] = 1,
                cudaAddressModeMirror if is_normalized => image.period[axis] = 2,
                cudaAddressModeBorder => image.hasBorder[axis] = 1,
                _ => {}
            }
        }
        Ok(image)
    }
}

impl Object {
    /// Makes a surface if there is no `sampling`.
    pub fn create(
        resource: &cudaResourceDesc,
        sampling: Option<&cudaTextureDesc>,
        view: Option<&cudaResourceViewDesc>,
    ) -> Result<c_ulonglong> {
        let (device, mut texels) = (runtime::working()?, Texels::of(resource)?);
        view.map_or(Ok(()), |view| texels.narrow(view))?;
        require!(
            sampling.is_some() || texels.kind == cudaResourceType::cudaResourceTypeArray,
            cudaErrorInvalidValue,
            "resType is {:?}; expected an array for a surface",
            texels.kind
        );
        let image = sampling.map_or_else(|| Ok(texels.image()), |how| texels.sampled(how))?;
        let address = memory::allocate(device, OL_ALLOC_TYPE_DEVICE, size_of_val(&image), 0)?;
        // SAFETY: both ranges have that size, and nobody else knows the new one yet.
        unsafe { Queue::NONE.copy(address, (&raw const image).addr(), size_of_val(&image)) }
            .inspect_err(|_| _ = memory::release(address, Kind::Device))?;
        let (sampling, view) = (sampling.copied(), view.copied());
        OBJECTS.insert(address as _, Self { device, resource: *resource, sampling, view });
        Ok(address as _)
    }

    pub fn get(handle: c_ulonglong, is_texture: bool) -> Result<Self> {
        let found =
            OBJECTS.get(&handle).map(|it| *it).filter(|it| it.sampling.is_some() == is_texture);
        let kind = if is_texture { "texture" } else { "surface" };
        found.ok_or_else(|| {
            failure!(cudaErrorInvalidValue, "the object is {handle:#x}; expected a live {kind}")
        })
    }

    /// Pending kernels can still use it.
    pub fn destroy(handle: c_ulonglong, is_texture: bool) -> Result {
        if handle == 0 {
            return Ok(());
        }
        Self::get(handle, is_texture)?;
        OBJECTS.remove(&handle).map_or(Ok(()), |_| memory::release(handle as usize, Kind::Device))
    }
}

/// Their memory goes with the rest of the device's.
pub fn forget_all(device: &Device) {
    OBJECTS.retain(|_, object| object.device.ordinal != device.ordinal);
}
