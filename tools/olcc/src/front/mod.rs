//! From source files to one module of unoptimised bitcode, for any target.
//!
//! clang translates each file on its own, against the headers that [`headers`] writes out, and
//! [`link`] joins the results. A CUDA or HIP file is compiled as its device side, so host code in it
//! is checked and then dropped.

mod dependencies;
mod explain;
mod headers;
mod link;
mod printf;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub use dependencies::Dependencies;
pub use printf::CPU_PRINT;

use crate::clang::{Clang, plain_path};
use crate::define::arithmetic::Dialect;
use crate::{Error, Options, Output};

/// Whose device the code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Cpu,
    Nvidia,
    Amd,
}

/// What clang is told about a target.
pub struct Device {
    pub vendor: Vendor,
    /// What messages call it.
    pub name: String,
    /// For every language.
    pub flags: Vec<OsString>,
    /// For C and C++.
    pub c_flags: Vec<OsString>,
    /// For CUDA and HIP.
    pub cuda_flags: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    C,
    Cxx,
    Cuda,
    Hip,
}

impl Language {
    fn of(source: &Path) -> Result<Self, Error> {
        let ending = source.extension().and_then(OsStr::to_str).unwrap_or_default();
        match &*ending.to_ascii_lowercase() {
            "c" if ending == "c" => Ok(Self::C),
            "c" | "cpp" | "cc" | "cxx" | "c++" => Ok(Self::Cxx),
            "cu" => Ok(Self::Cuda),
            "hip" => Ok(Self::Hip),
            _ => Err(Error::Environment(format!(
                "cannot tell the language of {}: expected .c, .cpp, .cc, .cxx, .cu or .hip",
                source.display()
            ))),
        }
    }

    fn dialect(self) -> Dialect {
        if self == Self::Hip { Dialect::Amd } else { Dialect::Nvidia }
    }

    fn is_cuda_like(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }
}

/// Unoptimised bitcode with line numbers, clang's warnings, and the files that it read.
#[derive(Default)]
pub struct Translation {
    pub bitcode: Vec<u8>,
    pub warnings: String,
    pub dependencies: Dependencies,
}

impl Translation {
    /// The result of the compilation that made `image` of this.
    pub fn finish(self, image: Vec<u8>, more_warnings: &str) -> Output {
        let (warnings, dependencies) = (self.warnings + more_warnings, self.dependencies);
        Output { image, kernels: Vec::new(), warnings, dependencies }
    }
}

const FLAGS: &[&str] = &[
    "-c",
    "-emit-llvm",
    "-Xclang",
    "-disable-llvm-passes",
    "-nogpulib",
    // Otherwise clang ignores the kernel attribute on a function called `round` or `memcpy`.
    "-fno-builtin",
    // clang's <gpuintrin.h> says `asm`, which a strict language standard would not know.
    "-fasm",
    // No device has the library functions for complex products and quotients.
    "-fcomplex-arithmetic=improved",
    // Otherwise clang itself makes poison of a constant that is too large for an integer type.
    "-fno-strict-float-cast-overflow",
    // It does so for a shift of constants by the width or more, and no flag prevents that.
    "-Werror=shift-count-overflow",
    // A function that ends without a `return` gives an unset value.
    "-fno-strict-return",
];

const CUDA_FLAGS: &[&str] = &[
    "--offload-device-only",
    "-nogpuinc",
    "-fuse-cuid=none",
    "-Xclang",
    "-fgpu-rdc",
    "-fno-threadsafe-statics",
    "-fno-math-errno",
    // As for C, so that a function such as `__fadd_rn` is never fused with what calls it.
    "-ffp-contract=on",
    // nvcc accepts these, and its users read floats as `float4` and as `int` all the time.
    "-fno-strict-aliasing",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-writable-strings",
    "-include",
    "cuda_runtime.h",
];

pub fn translate(
    clang: &Clang,
    sources: &[PathBuf],
    options: &Options,
    device: &Device,
) -> Result<Translation, Error> {
    let languages = sources.iter().map(|source| Language::of(source));
    let has_cuda =
        languages.collect::<Result<Vec<_>, _>>()?.into_iter().any(Language::is_cuda_like);
    let (mut whole, mut modules) = (Translation::default(), Vec::new());
    for source in sources {
        let part = match translate_one(clang, source, options, device) {
            // `(1u << warpSize) - 1` is a shift of constants only because our `warpSize` is one.
            Err(Error::Source(messages))
                if has_cuda && messages.contains("-Wshift-count-overflow") =>
            {
                let mut options = options.clone();
                options.macros.push("__OFFLOAD_VARIABLE_WARP_SIZE".into());
                translate_one(clang, source, &options, device)?
            }
            outcome => outcome?,
        };
        whole.warnings += &part.warnings;
        whole.dependencies.merge(part.dependencies);
        modules.push((source.as_path(), Language::of(source)?.dialect(), part.bitcode));
    }
    let linked = link::run(&modules, options, device, has_cuda)?;
    whole.warnings += &linked.warnings;
    if has_cuda && !linked.has_kernels {
        whole.warnings += "olcc: warning: the image has no kernels; a template needs an explicit \
                           instantiation, such as `template __global__ void scale<float>(float *);`\n";
    }
    Ok(Translation { bitcode: linked.bitcode, ..whole })
}

/// Translates one file, and leaves it as clang wrote it.
pub fn translate_one(
    clang: &Clang,
    source: &Path,
    options: &Options,
    device: &Device,
) -> Result<Translation, Error> {
    let language = Language::of(source)?;
    let mut command = clang.command();
    command.args(FLAGS).args(&device.flags).args(headers::install(clang, device.vendor, language)?);
    command.arg(if options.optimise { "-O2" } else { "-O0" });
    command.arg(if options.debug_info { "-g" } else { "-gline-tables-only" });
    // The checker's reports name private arrays.
    command.args(options.check.then_some("-fno-discard-value-names"));
    command.arg(joined("-ffile-prefix-map=", clang.folder().join("=olcc/")));
    if language.is_cuda_like() {
        command.args(CUDA_FLAGS).args(&device.cuda_flags);
        command.args((language == Language::Hip).then_some("-D__HIPCC__=1"));
    } else {
        command.arg("-nostdlibinc").args(&device.c_flags);
    }
    if language == Language::Cxx {
        command.args(["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]);
    }
    // Files of several languages share one command, and each takes the standard that is its own.
    let applies = |name: &&String| match language {
        Language::C => !name.contains("++"),
        _ => name.contains("++") || !["c", "gnu", "iso"].iter().any(|it| name.starts_with(it)),
    };
    command.args(options.standard.iter().filter(applies).map(|name| format!("-std={name}")));
    for folder in &options.include_folders {
        command.arg("-I").arg(plain_path(folder));
    }
    command.args(options.macros.iter().map(|definition| joined("-D", definition)));

    let rule = clang.folder().join("rule");
    // For HIP's device side, clang's driver ignores -MF.
    let front_end =
        [OsStr::new("-MT"), "image".as_ref(), "-dependency-file".as_ref(), rule.as_ref()];
    let system = options.depend_on_system_headers.then_some("-sys-header-deps".as_ref());
    command.args(front_end.into_iter().chain(system).flat_map(|it| ["-Xclang".as_ref(), it]));
    let spelling = match language {
        Language::C => "c",
        Language::Cxx => "c++",
        _ if device.vendor == Vendor::Amd => "hip",
        _ => "cuda",
    };
    let (bitcode, warnings) = (clang
        .compile(command.args(["-x", spelling]).arg(plain_path(source))))
    .map_err(|failure| explain::unsupported(failure, language, device))?;
    let warnings = warnings.lines().map(|line| explain::summary(line, device) + "\n").collect();
    let rule = std::fs::read(&rule).map_err(|cause| Error::io("read", &rule, &cause))?;
    Ok(Translation { bitcode, warnings, dependencies: Dependencies::parse(&rule, clang.folder()) })
}

/// Joined to its flag, a value cannot be taken for a response file.
fn joined(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(flag), value.as_ref()].into_iter().collect()
}
