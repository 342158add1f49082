//! The clang commands that translate one source file.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

use super::input::STANDARD_INPUT;
use super::{Dependencies, Device, Input, Language, Vendor, headers};
use crate::clang::{Clang, joined, plain_path};
use crate::{Error, Options};

/// A function that ends without a `return` gives an unset value.
const FLAGS: &[&str] =
    &["-c", "-Xclang", "-disable-llvm-passes", "-nogpulib", "-fno-strict-return"];

const DEVICE_FLAGS: &[&str] = &[
    // Otherwise clang ignores the kernel attribute on a function called `round` or `memcpy`.
    "-fno-builtin",
    // clang's <gpuintrin.h> says `asm`, which a strict language standard would not know.
    "-fasm",
    // No device has the library functions for complex products and quotients.
    "-fcomplex-arithmetic=improved",
    // Otherwise clang itself makes poison of a constant that is too large for an integer type.
    "-fno-strict-float-cast-overflow",
];

const CUDA_DEVICE_FLAGS: &[&str] = &[
    "--offload-device-only",
    "-Xclang",
    "-fgpu-rdc",
    "-fno-threadsafe-statics",
    "-fno-math-errno",
    // As for C, so that a function such as `__fadd_rn` is never fused with what calls it.
    "-ffp-contract=on",
];

/// For both sides of a CUDA or HIP file.
const CUDA_FLAGS: &[&str] = &[
    "-nogpuinc",
    "-fuse-cuid=none",
    // With no toolkit to go by, clang would write launches as CUDA 9 did.
    "-Xclang",
    "-target-sdk-version=12.0",
    // nvcc accepts these, and its users read floats as `float4` and as `int` all the time.
    "-fno-strict-aliasing",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-writable-strings",
];

/// One source file, for one device.
pub struct Job<'a> {
    pub(super) clang: &'a Clang,
    pub(super) language: Language,
    pub(super) device: &'a Device,
    source: PathBuf,
    options: &'a Options,
    headers: [OsString; 2],
    /// The files that clang reads in the place of some of the source's.
    pub(super) substitutes: BTreeMap<PathBuf, PathBuf>,
    /// Whether `__host__` also means `inline`, so that clang checks only what device code calls.
    pub(super) inlines_host_functions: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        clang: &'a Clang,
        input: &Input<'a>,
        options: &'a Options,
        device: &'a Device,
    ) -> Result<Self, Error> {
        let (language, source) = match input.is_standard_input() {
            true => (input.language, clang.write(STANDARD_INPUT, &options.standard_input)?),
            false => (input.language, plain_path(input.path)),
        };
        let headers = headers::install(clang, device.vendor, language)?;
        let (substitutes, inlines_host_functions) = Default::default();
        Ok(Self {
            clang,
            language,
            device,
            source,
            options,
            headers,
            substitutes,
            inlines_host_functions,
        })
    }

    /// Gives unoptimised bitcode, and the warnings.
    pub fn compile(&self) -> Result<(Vec<u8>, String), Error> {
        self.clang.compile(self.read_source().arg("-emit-llvm"))
    }

    /// The text after the preprocessor. `flags` may say how.
    pub fn preprocess(&self, flags: &[&str]) -> Result<(Vec<u8>, Dependencies), Error> {
        let (text, _) = self.clang.compile(self.read_source().arg("-E").args(flags))?;
        Ok((text, self.dependencies()?))
    }

    /// The files that the last run of [`Self::read_source`] read.
    pub(super) fn dependencies(&self) -> Result<Dependencies, Error> {
        let path = self.rule();
        let rule = std::fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        Ok(Dependencies::parse(&rule, self.clang.folder()))
    }

    fn rule(&self) -> PathBuf {
        self.clang.folder().join("rule")
    }

    /// A command that lacks only the kind of its output.
    pub(super) fn read_source(&self) -> Command {
        let (mut command, options, rule) = (self.command(), self.options, self.rule());
        command.args(&self.headers);
        if self.language.is_cuda_like() {
            command.args(["-include", "cuda_runtime.h"]);
            // For an AMD GPU clang takes any file for HIP, and for the other targets none.
            command.arg(if self.language == Language::Hip {
                "-D__HIPCC__=1"
            } else {
                "-U__HIPCC__"
            });
        }
        for folder in &options.include_folders {
            command.arg("-I").arg(plain_path(folder));
        }
        command.args(options.macros.iter().map(|definition| joined("-D", definition)));
        command.args(&options.clang_flags);
        command.args(self.inlines_host_functions.then_some("-D__OFFLOAD_INLINE_HOST_FUNCTIONS"));
        for (path, copy) in &self.substitutes {
            let pair = [path.as_os_str(), copy.as_os_str()].join(";".as_ref());
            command.args(["-Xclang", "-remap-file", "-Xclang"]).arg(pair);
        }

        // For HIP's device side, clang's driver ignores -MF.
        let front_end =
            [OsStr::new("-MT"), "image".as_ref(), "-dependency-file".as_ref(), rule.as_ref()];
        let system = options.depend_on_system_headers.then_some("-sys-header-deps".as_ref());
        command.args(front_end.into_iter().chain(system).flat_map(|it| ["-Xclang".as_ref(), it]));
        if self.source.ends_with(STANDARD_INPUT) {
            command.args(["-iquote", "."]);
        }
        command.arg(&self.source);
        command
    }

    /// A command that lacks its input, the preprocessor's options and the kind of its output.
    pub(super) fn command(&self) -> Command {
        let Self { clang, language, device, options, .. } = *self;
        let mut command = clang.command();
        command.args(FLAGS).args(&device.flags);
        command.arg(joined("-ffile-prefix-map=", clang.folder().join("=olcc/")));
        if device.vendor != Vendor::Host {
            command.args(DEVICE_FLAGS).arg(if options.optimise { "-O2" } else { "-O0" });
            command.arg(if options.debug_info { "-g" } else { "-gline-tables-only" });
            // The checker's reports name private arrays.
            command.args(options.check.then_some("-fno-discard-value-names"));
            command.args(if language.is_cuda_like() { CUDA_DEVICE_FLAGS } else { &[] });
            command.args((!options.fuses).then_some("-ffp-contract=off"));
        }
        if language.is_cuda_like() {
            command.args(CUDA_FLAGS).args(&device.cuda_flags);
            command.args(options.unit_id.iter().map(|id| format!("-cuid={id}")));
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
        // Our headers for CUDA need C++11.
        let raise = |name: &String| match language.is_cuda_like() {
            true => name.replace("++98", "++11").replace("++03", "++11"),
            false => name.clone(),
        };
        command
            .args(options.standard.iter().filter(applies).map(|it| format!("-std={}", raise(it))));
        let spelling = match language {
            Language::C => "c",
            Language::Cxx => "c++",
            _ if device.vendor == Vendor::Amd => "hip",
            _ => "cuda",
        };
        command.args(["-x", spelling]);
        command
    }
}
