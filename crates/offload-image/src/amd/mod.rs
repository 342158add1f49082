//! Code objects for AMD GPUs, of versions 5 and 6, alone or in bundles.
//!
//! The HSA runtime loads a code object but launches nothing: where each argument goes is for its
//! client to read from the metadata.

mod arch;
mod layout;
mod metadata;

pub use arch::Arch;

use crate::inventory::inventory;
use crate::{Result, bundle, elf, invalid};
use metadata::Metadata;
use std::collections::BTreeMap;
use std::fmt;

/// Where the ELF header has the OS ABI, and after it that ABI's version.
const OS_ABI_AT: usize = 7;
const OS_ABI_HSA: u8 = 64;
/// The code object version of ABI version 0.
const FIRST_VERSION: u32 = 2;

/// The kernel in which clang calls the constructors.
pub const CONSTRUCTORS: &str = "amdgcn.device.init";
/// The same for destructors.
pub const DESTRUCTORS: &str = "amdgcn.device.fini";

/// Whether a kernel is one of those two.
pub fn is_toolchain_kernel(name: &str) -> bool {
    [CONSTRUCTORS, DESTRUCTORS].contains(&name)
}

/// One code object in an image, of which only the target has been read.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    /// What it was compiled for.
    pub arch: Arch,
    /// 5 or 6.
    pub version: u32,
    /// The ELF file.
    pub bytes: &'a [u8],
}

/// What a launch must know about a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The name of its descriptor.
    pub symbol: String,
    /// The offset and size of each parameter that it declares.
    pub parameters: Vec<(usize, usize)>,
    /// Where its last declared parameter ends.
    pub explicit_bytes: usize,
    /// The size of its argument block, which holds the explicit and all the hidden arguments.
    pub block_bytes: usize,
    /// The alignment of that block, at most 4096.
    pub block_alignment: usize,
    /// The offsets of the hidden arguments that are not zero.
    pub hidden: Vec<(usize, Hidden)>,
    /// Whether it must be told where shared and private memory lie, as on GPUs before gfx9.
    pub needs_apertures: bool,
    /// Whether it may use the grid barrier of ROCm's device library, which the runtime must set up.
    pub needs_grid_barrier: bool,
    /// The shared memory that it declares.
    pub shared_bytes: u32,
    /// The stack of each thread, as far as the compiler could tell.
    pub private_bytes: u32,
    /// Whether recursion or indirect calls may take more than that.
    pub has_dynamic_stack: bool,
    /// The most threads in a group, at least one.
    pub max_group_threads: u32,
    /// 32 or 64 lanes.
    pub wave_size: u32,
    /// The vector registers of each thread.
    pub vector_registers: u32,
}

/// An argument that the runtime supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The groups along an axis, as a `u32`.
    Groups(usize),
    /// The threads of a group along an axis, as a `u16`.
    GroupSize(usize),
    /// How many axes are used, as a `u16`.
    Dimensions,
    /// As a `u32`.
    DynamicSharedBytes,
    /// The address of the HSA queue.
    Queue,
}

/// The code in `image` that runs on a GPU with these instruction sets, its own first, best first.
/// If there is none, the error says what the image holds and what the GPU needs.
pub fn choose<'a>(image: &'a [u8], gpu: &[Arch]) -> Result<Vec<Code<'a>>> {
    let images = match bundle::is_bundle(image) {
        true => bundle::members(image)?.iter().map(|member| member.image).collect(),
        false => vec![image],
    };
    let (mut codes, mut unreadable) = (Vec::new(), None);
    for read in images.into_iter().filter_map(Code::read) {
        match read {
            Ok(code) if gpu.iter().any(|isa| code.arch.runs_on(isa)) => codes.push(code),
            Ok(_) => {}
            Err(cause) => unreadable = unreadable.or(Some(cause)),
        }
    }
    if codes.is_empty() {
        let (id, processor) =
            gpu.first().map(|own| (own.to_string(), own.processor.as_str())).unwrap_or_default();
        return Err(unreadable.unwrap_or_else(|| {
            invalid!(
                "the image is {}; this device needs a code object that runs on {id} (olcc \
                 --target {processor}), or LLVM IR for amdgcn",
                inventory(image)
            )
        }));
    }
    // Code that is built for one mode does without the other's precautions.
    codes.sort_by_key(|Code { arch, .. }| {
        (arch.is_generic(), arch.xnack.is_none(), arch.sramecc.is_none())
    });
    Ok(codes)
}

impl<'a> Code<'a> {
    /// Gives `None` for anything but an ELF file for an AMD GPU.
    pub fn read(bytes: &'a [u8]) -> Option<Result<Self>> {
        (elf::machine(bytes) == Some(elf::AMDGPU)).then(|| {
            let version = FIRST_VERSION + u32::from(bytes[OS_ABI_AT + 1]);
            if bytes[OS_ABI_AT] != OS_ABI_HSA {
                return Err(invalid!("the code object is not built for amdgcn-amd-amdhsa"));
            } else if !(5..=6).contains(&version) {
                return Err(invalid!("the code object has version {version}; expected 5 or 6"));
            }
            Ok(Self { arch: Metadata::read(bytes)?.arch()?, version, bytes })
        })
    }

    /// Checks the whole of it, and gives its kernels by name.
    pub fn open(&self) -> Result<BTreeMap<String, Kernel>> {
        if let Some(name) = layout::check(self.bytes)? {
            return Err(invalid!("the code object uses {name:?}, which it does not define"));
        }
        Metadata::read(self.bytes)?.kernels()
    }

    /// The size of each variable that is visible, and not the toolchain's own.
    pub fn variables(&self) -> Result<BTreeMap<String, usize>> {
        layout::variables(self.bytes)
    }
}

impl fmt::Display for Code<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a code object for {}", self.arch)
    }
}
