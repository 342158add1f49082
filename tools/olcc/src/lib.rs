//! Compiles kernels, written against `<gpuintrin.h>` or in CUDA, PTX or LLVM IR, into images that
//! liboffload loads.
//!
//! This is the only crate that uses LLVM. [`build`] is the driver: for each target it has clang
//! translate the sources, and leaves the rest to that target's pipeline.
//! `docs/maintainers/compiler.md` walks through the one for the CPU. [`drive`] builds whole
//! programs, as `ol-nvcc` and `ol-hipcc`.

mod amd;
mod clang;
mod cpu;
mod define;
mod driver;
mod embed;
mod front;
mod ir;
mod list;
mod maths;
mod nvidia;
mod progress;
mod ptx;
mod report;
mod source;
mod target;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use offload_kernel_abi::Isa;

pub use driver::{Flavor, drive};
pub use embed::c_array;
pub use front::{Dependencies, Language};
pub use list::list;
pub use report::{KernelReport, Remark, SlowOperation, SourceLine};
pub use target::{Target, build};

/// What `--isa` takes.
pub const ISA_NAMES: [&str; 4] = ["baseline", "avx2", "avx512", "native"];

/// The instruction set that one of [`ISA_NAMES`] stands for.
pub fn isa_named(name: &str) -> Option<Isa> {
    let isas = [Isa::Baseline, Isa::Avx2, Isa::Avx512, Isa::detect()];
    Some(isas[ISA_NAMES.iter().position(|it| *it == name)?])
}

/// How to compile a source file.
#[derive(Clone, Debug)]
pub struct Options {
    /// That of every file, whatever its ending.
    pub language: Option<Language>,
    /// The contents of the file `-`.
    pub standard_input: Vec<u8>,
    /// The one instruction set to build vector code for, in place of all.
    pub isa: Option<Isa>,
    /// Folders to search for headers.
    pub include_folders: Vec<PathBuf>,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub macros: Vec<OsString>,
    /// More flags for clang as it reads a source, such as `-isystem`.
    pub clang_flags: Vec<OsString>,
    /// Whether the image goes with its sources' host code, under the CUDA runtime layer.
    pub is_for_program: bool,
    /// What tells a source's `static` kernels and variables from those of other files.
    pub unit_id: Option<String>,
    /// The language standard, such as `c23` or `c++20`; clang's default if absent.
    pub standard: Option<String>,
    /// Whether to optimise. Unoptimised kernels run on the reference executor.
    pub optimise: bool,
    /// Whether a product and a sum in one expression may be rounded only once.
    pub fuses: bool,
    /// Whether to keep debug information.
    pub debug_info: bool,
    /// Whether the CPU device checks the kernels for bugs as they run.
    pub check: bool,
    /// Whether [`Output::dependencies`] has the system's headers too.
    pub depend_on_system_headers: bool,
    /// The clang to run, in place of the `clang-22` that came with LLVM or is on the search path.
    pub clang: Option<PathBuf>,
    /// A folder to write the IR into after each stage.
    pub dump_folder: Option<PathBuf>,
    /// What tests change.
    #[cfg(feature = "testing")]
    pub shortcuts: Shortcuts,
}

/// Ways for a test to compile faster than a user does, or to reach code that its machine cannot run.
#[cfg(feature = "testing")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortcuts {
    /// Leaves out the code for better instruction sets.
    pub best_isa: Option<Isa>,
    /// Lowers the code meant for AVX-512 to AVX2, and puts it in the place of the AVX2 code.
    pub emulate_avx512: bool,
    /// Builds only one of a kernel's tiles for each instruction set, chosen by its name.
    pub one_tile: bool,
    /// Leaves out a large kernel's rarely used forms, as for a user. Most tests want them all.
    pub keeps_budget: bool,
    /// Runs LLVM's code generator at its cheapest level, after all other optimisation.
    pub quick_machine_code: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            language: None,
            standard_input: Vec::new(),
            isa: None,
            include_folders: Vec::new(),
            macros: Vec::new(),
            clang_flags: Vec::new(),
            is_for_program: false,
            unit_id: None,
            standard: None,
            optimise: true,
            fuses: true,
            debug_info: false,
            check: false,
            depend_on_system_headers: false,
            clang: None,
            dump_folder: None,
            #[cfg(feature = "testing")]
            shortcuts: Shortcuts::default(),
        }
    }
}

impl Options {
    /// The defaults, with what `OLCC_CLANG` and `OLCC_DUMP` say.
    pub fn from_environment() -> Self {
        let variable =
            |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        Self {
            clang: variable("OLCC_CLANG"),
            dump_folder: variable("OLCC_DUMP"),
            ..Self::default()
        }
    }
}

/// The result of a compilation.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The bytes to give to `olCreateProgram`.
    pub image: Vec<u8>,
    /// How each kernel will run.
    pub kernels: Vec<KernelReport>,
    /// What clang warned of, as it printed it.
    pub warnings: String,
    /// The files that were read.
    pub dependencies: Dependencies,
}

/// Why there is no image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The source is at fault. The text is in a compiler's form, `file:line: error: ...`.
    Source(String),
    /// A tool is missing, or a file cannot be read or written.
    Environment(String),
    /// olcc is at fault.
    Internal(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source(text) => f.write_str(text.trim_end()),
            Self::Environment(text) => write!(f, "olcc: error: {}", text.trim_end()),
            Self::Internal(text) => write!(f, "olcc: internal error: {}", text.trim_end()),
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        Self::Environment(format!("cannot {action} {}: {cause}", path.display()))
    }
}

/// Compiles one file for the CPU device.
pub fn compile(source: &Path, options: &Options) -> Result<Output, Error> {
    compile_for(&[Target::Cpu], source, options)
}

/// Compiles one file for each target.
pub fn compile_for(targets: &[Target], source: &Path, options: &Options) -> Result<Output, Error> {
    build(targets, &[source.to_owned()], options)
}
