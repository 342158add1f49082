//! The objects in which a program describes a product, and their attributes.

use crate::operand::Address;
use crate::status::{INVALID_VALUE, given, unsupported};
use bytemuck::bytes_of_mut as bytes;
use offload_cudalib::{Handle, Handles, Result, require};
use std::ffi::c_int;

pub static LAYOUTS: Handles<Layout> = Handles::new("cublasLtMatrixLayoutCreate", INVALID_VALUE);
pub static MATMULS: Handles<Matmul> = Handles::new("cublasLtMatmulDescCreate", INVALID_VALUE);
pub static PREFERENCES: Handles<Preference> =
    Handles::new("cublasLtMatmulPreferenceCreate", INVALID_VALUE);

/// An attribute of a type that means "that of D".
pub const SAME_TYPE: c_int = -1;

pub trait Descriptor: Sized + 'static {
    fn all() -> &'static Handles<Self>;

    /// The value of an attribute, by its number in `cublasLt.h`.
    fn field(&mut self, attribute: c_int) -> Option<&mut [u8]>;
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub data_type: c_int,
    pub order: c_int,
    pub shape: [u64; 2],
    pub ld: i64,
    pub batch: c_int,
    pub stride: i64,
}

impl Layout {
    pub fn new(data_type: c_int, shape: [u64; 2], ld: i64) -> Self {
        Self { data_type, shape, ld, batch: 1, ..Self::default() }
    }
}

impl Descriptor for Layout {
    fn all() -> &'static Handles<Self> {
        &LAYOUTS
    }

    fn field(&mut self, attribute: c_int) -> Option<&mut [u8]> {
        Some(match attribute {
            0 => bytes(&mut self.data_type),
            1 => bytes(&mut self.order),
            2 => bytes(&mut self.shape[0]),
            3 => bytes(&mut self.shape[1]),
            4 => bytes(&mut self.ld),
            5 => bytes(&mut self.batch),
            6 => bytes(&mut self.stride),
            _ => return None,
        })
    }
}

/// The bias or the auxiliary matrix of an epilogue.
#[derive(Clone, Copy, Default)]
pub struct Extra {
    pub address: usize,
    pub data_type: c_int,
    pub stride: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Matmul {
    pub compute_type: c_int,
    pub scale_type: c_int,
    pub pointer_mode: c_int,
    /// For A, B and C.
    pub operations: [c_int; 3],
    pub epilogue: c_int,
    pub bias: Extra,
    pub auxiliary: Extra,
    pub auxiliary_ld: i64,
    sm_count: c_int,
    fast_accumulation: i8,
}

impl Matmul {
    pub fn new(compute_type: c_int, scale_type: c_int) -> Self {
        let extra = Extra { data_type: SAME_TYPE, ..Extra::default() };
        Self {
            compute_type,
            scale_type,
            epilogue: 1,
            bias: extra,
            auxiliary: extra,
            ..Self::default()
        }
    }
}

impl Descriptor for Matmul {
    fn all() -> &'static Handles<Self> {
        &MATMULS
    }

    fn field(&mut self, attribute: c_int) -> Option<&mut [u8]> {
        Some(match attribute {
            0 => bytes(&mut self.compute_type),
            1 => bytes(&mut self.scale_type),
            2 => bytes(&mut self.pointer_mode),
            3..=5 => bytes(&mut self.operations[attribute as usize - 3]),
            7 => bytes(&mut self.epilogue),
            8 => bytes(&mut self.bias.address),
            10 => bytes(&mut self.bias.stride),
            11 => bytes(&mut self.auxiliary.address),
            12 => bytes(&mut self.auxiliary_ld),
            13 => bytes(&mut self.auxiliary.stride),
            15 => bytes(&mut self.sm_count),
            22 => bytes(&mut self.auxiliary.data_type),
            25 => bytes(&mut self.fast_accumulation),
            26 => bytes(&mut self.bias.data_type),
            _ => return None,
        })
    }
}

/// There is one algorithm, which needs no workspace and no alignment. So these are only kept.
#[derive(Clone, Copy)]
pub struct Preference {
    workspace_bytes: u64,
    alignments: [u32; 4],
}

impl Preference {
    pub const DEFAULT: Self = Self { workspace_bytes: 0, alignments: [256; 4] };
}

impl Descriptor for Preference {
    fn all() -> &'static Handles<Self> {
        &PREFERENCES
    }

    fn field(&mut self, attribute: c_int) -> Option<&mut [u8]> {
        Some(match attribute {
            1 => bytes(&mut self.workspace_bytes),
            5..=8 => bytes(&mut self.alignments[attribute as usize - 5]),
            _ => return None,
        })
    }
}

fn field(descriptor: &mut impl Descriptor, attribute: c_int) -> Result<&mut [u8]> {
    let unknown = || unsupported(format_args!("the attribute {attribute} is not supported"));
    descriptor.field(attribute).ok_or_else(unknown)
}

/// The program's buffer, if it has the size of the field.
fn buffer(address: Address, size: usize, field: &[u8]) -> Result<*mut u8> {
    let own = field.len();
    require!(size == own, INVALID_VALUE, "sizeInBytes is {size}; expected {own}");
    Ok(address.given("buf")?.cast())
}

pub fn set<D: Descriptor>(
    handle: Handle,
    attribute: c_int,
    address: Address,
    size: usize,
) -> Result {
    D::all().with(handle, |descriptor| {
        let field = field(descriptor, attribute)?;
        // SAFETY: the program vouches for a buffer of that size.
        unsafe { buffer(address, size, field)?.copy_to(field.as_mut_ptr(), size) };
        Ok(())
    })
}

/// With a size of zero, it only tells the size that is needed.
pub fn get<D: Descriptor>(
    handle: Handle,
    attribute: c_int,
    address: Address,
    size: usize,
    written: Option<&mut usize>,
) -> Result {
    D::all().with(handle, |descriptor| {
        let field = field(descriptor, attribute)?;
        if size == 0 {
            return given(written, "sizeWritten").map(|it| *it = field.len());
        }
        // SAFETY: the program vouches for a buffer of that size.
        unsafe { buffer(address, size, field)?.copy_from(field.as_ptr(), size) };
        written.into_iter().for_each(|it| *it = size);
        Ok(())
    })
}
