//! How an object file from `ol-nvcc` describes its device code to the CUDA runtime layer.
//!
//! Users keep such objects and the programs made of them, so a layout never changes under its version.

use std::ffi::{c_char, c_void};

/// The version that `ol-nvcc` writes.
pub const VERSION: u32 = 1;

/// Takes a [`Unit`], before the file's own constructors run.
pub const REGISTER: &str = "__offloadRegisterUnit";
/// Takes the same, after its destructors.
pub const UNREGISTER: &str = "__offloadUnregisterUnit";
/// Takes the [`Symbol::host`] of a managed variable, and gives the variable's address.
pub const MANAGED_ADDRESS: &str = "__offloadManagedAddress";
/// Device code finds a managed variable through a pointer that has its name, after this prefix.
pub const MANAGED_PREFIX: &str = "__offload_managed_";
/// If an image has a variable with a kernel's name after this prefix, the kernel has one more parameter
/// than its source says. It is null, or in a cooperative launch points to a `u64` of zero for the grid's
/// barrier.
pub const GRID_PREFIX: &str = "__offload_grid_";

/// A 32-bit variable in code for an NVIDIA GPU, with a tenth of the `__CUDA_ARCH__` that it was compiled
/// for. That may be less than the GPU's own, and CUB's host code must choose the same tuning.
pub const ARCH: &std::ffi::CStr = c"__offload_cuda_arch";
/// The same number for the CPU device and for AMD GPUs: the oldest GPU with all the operations that the
/// headers have. Sources tend to keep tensor cores and inline PTX for later ones.
pub const DEFAULT_ARCH: u32 = 70;

/// What clang puts between the name of a `static` kernel or variable and a hash of its file. An image
/// has the name without this mark unless another file has taken that.
pub const FILE_MARKS: [&str; 2] = ["__intern__", "__static__"];

/// A name without its [mark](FILE_MARKS), if it has one.
pub fn unmarked(name: &str) -> Option<&str> {
    FILE_MARKS.iter().find_map(|mark| name.rsplit_once(mark)).map(|(plain, _)| plain)
}

/// One source file.
#[repr(C)]
pub struct Unit {
    /// [`VERSION`].
    pub version: u32,
    /// 1 if the file is HIP, whose launches are not held to CUDA's limits.
    pub is_hip: u32,
    /// The size of the image, which follows at [`IMAGE_OFFSET`]. Files that were linked share one.
    pub image: *const u64,
    /// Its kernels and variables.
    pub symbols: *const Symbol,
    /// How many those are.
    pub symbol_count: u64,
}

/// From the size of an image to its first byte.
pub const IMAGE_OFFSET: usize = 16;

/// A kernel or a variable.
#[repr(C)]
pub struct Symbol {
    /// The address by which host code names it.
    pub host: *const c_void,
    /// Its name for the linker.
    pub name: *const c_char,
    /// [`KERNEL`], [`VARIABLE`] or [`MANAGED`].
    pub kind: u64,
}

/// A `__global__` function.
pub const KERNEL: u64 = 0;
/// A `__device__` or `__constant__` variable.
pub const VARIABLE: u64 = 1;
/// A `__managed__` variable. The image's variable of that name holds its first value.
pub const MANAGED: u64 = 2;
