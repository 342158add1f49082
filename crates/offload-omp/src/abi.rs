//! The records and flags that clang 22 passes.

use std::ffi::{c_char, c_void};
use std::ops::BitOr;

/// The device number with which a construct asks for the default device.
pub const DEFAULT_DEVICE: i64 = -1;
/// OpenMP's `omp_initial_device`, which names the host in a routine.
pub const INITIAL_DEVICE: i64 = -1;
/// OpenMP's `omp_invalid_device`.
pub const INVALID_DEVICE: i64 = -2;

/// What a routine returns when it fails, and a launch when the host is to run the region.
pub const FAILURE: i32 = -1;

/// The bit of `requires unified_shared_memory`.
pub const UNIFIED_SHARED_MEMORY: u64 = 8;

/// The place of a construct.
#[repr(C)]
pub struct Ident {
    pub reserved: [i32; 4],
    /// `;file;function;line;column;;`
    pub text: *const c_char,
}

/// The offload code of one executable or shared object.
#[repr(C)]
pub struct Descriptor {
    pub image_count: i32,
    pub images: *const Image,
    pub entries: *const Entry,
    pub entries_end: *const Entry,
}

#[repr(C)]
pub struct Image {
    pub start: *const u8,
    pub end: *const u8,
    pub entries: [*const Entry; 2],
}

/// Pairs something of the host's with a symbol of the images.
#[repr(C)]
pub struct Entry {
    pub reserved: u64,
    pub version: u16,
    pub language: u16,
    pub flags: u32,
    pub host: usize,
    pub name: *const c_char,
    pub size: usize,
    pub data: u64,
    pub auxiliary: usize,
}

impl Entry {
    pub const VERSION: u16 = 1;
    pub const OPENMP: u16 = 1;
    pub const INDIRECT: u32 = 8;
    pub const REQUIRES: u32 = 0x10;
    pub const VIRTUAL_TABLE: u32 = 0x20;
}

/// A user-defined mapper. It calls `__tgt_push_mapper_component` with the first argument.
pub type Mapper = unsafe extern "C" fn(*mut c_void, usize, usize, i64, MapType, *const c_char);

/// The list items of a construct, as parallel arrays. The last two may be null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Clauses {
    pub bases: *mut usize,
    pub begins: *const usize,
    pub sizes: *const i64,
    pub types: *const MapType,
    pub names: *const *const c_char,
    pub mappers: *const Option<Mapper>,
}

#[repr(C)]
pub struct KernelArguments {
    pub version: u32,
    pub count: u32,
    pub clauses: Clauses,
    /// Zero if unknown.
    pub trip_count: u64,
    /// Version 1 ends before this.
    pub shape: LaunchShape,
}

/// How a region asks to be launched. Zero means that there is no clause.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LaunchShape {
    pub flags: u64,
    pub teams: [u32; 3],
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

impl LaunchShape {
    pub const NOWAIT: u64 = 1;
    /// `begins` points to [`PackedArguments`].
    pub const PACKED: u64 = 2;
}

/// The arguments of a CUDA-style launch.
#[repr(C)]
pub struct PackedArguments {
    pub size: usize,
    pub data: *const u8,
}

/// One dimension of a strided section. `offset` counts elements, and `stride` bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub offset: usize,
    pub count: usize,
    pub stride: usize,
}

/// One item of a `depend` clause.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Dependence {
    pub address: usize,
    pub length: usize,
    pub flags: u8,
}

/// What to do with a list item.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapType(u64);

impl MapType {
    pub const NONE: Self = Self(0);
    pub const TO: Self = Self(1);
    pub const FROM: Self = Self(2);
    pub const ALWAYS: Self = Self(4);
    pub const DELETE: Self = Self(8);
    /// The base is the address of a pointer, which is mapped and attached along with the item.
    pub const POINTER_AND_OBJECT: Self = Self(0x10);
    pub const PARAMETER: Self = Self(0x20);
    /// The device's address of the base goes back into `bases`.
    pub const RETURN: Self = Self(0x40);
    pub const PRIVATE: Self = Self(0x80);
    /// The base is the value.
    pub const LITERAL: Self = Self(0x100);
    pub const IMPLICIT: Self = Self(0x200);
    pub const CLOSE: Self = Self(0x400);
    pub const PRESENT: Self = Self(0x1000);
    pub const HOLD: Self = Self(0x2000);
    /// The base is the address of a pointer to attach. Nothing is mapped.
    pub const ATTACH: Self = Self(0x4000);
    /// The begin points to [`Dimension`]s.
    pub const STRIDED: Self = Self(1 << 44);

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub fn only(self, flags: Self) -> Self {
        Self(self.0 & flags.0)
    }

    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }

    /// The index of the entry that spans this member and its siblings.
    pub fn parent(self) -> Option<usize> {
        ((self.0 >> 48) as usize).checked_sub(1)
    }

    /// Whether it is a field in which a lambda holds a reference or a pointer.
    pub fn is_capture(self) -> bool {
        self.has(Self::LITERAL) && self.has(Self::POINTER_AND_OBJECT)
    }
}

impl BitOr for MapType {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The array of `count` items at `first`, which is empty if that is null or `count` is negative.
///
/// # Safety
///
/// Otherwise the array must be valid for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: impl TryInto<usize>) -> &'a [T] {
    match count.try_into() {
        // SAFETY: the caller vouches for it.
        Ok(count) if !first.is_null() => unsafe { std::slice::from_raw_parts(first, count) },
        _ => &[],
    }
}
