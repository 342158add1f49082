//! From source files to one module of unoptimised bitcode, for any target.
//!
//! clang translates each file on its own, against the headers that [`headers`] writes out, and
//! [`link`] joins the results. A CUDA or HIP file is compiled as its device side, so host code in it
//! is checked and then dropped. `ol-nvcc` makes one more pass over such a file, for the host.

mod chevrons;
mod constants;
mod dependencies;
mod explain;
mod headers;
mod job;
mod link;
pub mod managed;
pub mod marks;
mod printf;
mod unfold;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use dependencies::Dependencies;
pub use job::Job;
pub use printf::CPU_PRINT;

use crate::clang::Clang;
use crate::define::arithmetic::Dialect;
use crate::{Error, Options, Output};

/// Whose device the code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Cpu,
    Nvidia,
    Amd,
    /// None: it is the host's side of a CUDA or HIP file.
    Host,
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

/// What a source is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Language {
    C,
    Cxx,
    Cuda,
    Hip,
}

impl Language {
    pub fn of(source: &Path) -> Result<Self, Error> {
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

    pub fn is_cuda_like(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }
}

/// One file of an image.
pub struct Input<'a> {
    pub path: &'a Path,
    pub language: Language,
    /// What [`translate_one`] has made of it for this target, if that was done earlier.
    pub bitcode: Option<&'a [u8]>,
}

impl<'a> Input<'a> {
    /// A source whose ending gives its language.
    pub fn source(path: &'a Path) -> Result<Self, Error> {
        Ok(Self { path, language: Language::of(path)?, bitcode: None })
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

pub fn translate(
    clang: &Clang,
    inputs: &[Input],
    options: &Options,
    device: &Device,
) -> Result<Translation, Error> {
    let has_cuda = inputs.iter().any(|input| input.language.is_cuda_like());
    let (mut whole, mut modules) = (Translation::default(), Vec::new());
    for input in inputs {
        let part = match input.bitcode {
            Some(bitcode) => Translation { bitcode: bitcode.into(), ..Translation::default() },
            None => translate_one(Job::new(clang, input, options, device)?)?,
        };
        whole.warnings += &part.warnings;
        whole.dependencies.merge(part.dependencies);
        modules.push((input.path, input.language.dialect(), part.bitcode));
    }
    let linked = link::run(&modules, options, device, has_cuda)?;
    whole.warnings += &linked.warnings;
    if has_cuda && !linked.has_kernels && !options.is_for_program {
        whole.warnings += "olcc: warning: the image has no kernels; a template needs an explicit \
                           instantiation, such as `template __global__ void scale<float>(float *);`\n";
    }
    Ok(Translation { bitcode: linked.bitcode, ..whole })
}

/// Translates one file, and leaves it as clang wrote it.
pub fn translate_one(mut job: Job) -> Result<Translation, Error> {
    let mut outcome = job.compile();
    while let Err(Error::Source(messages)) = &outcome
        && chevrons::close_up(&mut job, messages)?
    {
        outcome = job.compile();
    }
    let job = &job;
    // Host code keeps C++'s meaning, so there this only makes a constant expression compile.
    if (job.device.vendor != Vendor::Host || outcome.is_err()) && unfold::is_needed(&outcome) {
        outcome = match (outcome, unfold::compile(job)) {
            // These warnings quote the source as it was written.
            (Ok((_, warnings)), Ok((bitcode, _))) => Ok((bitcode, warnings)),
            (_, rewritten) => rewritten,
        };
    }
    let (bitcode, warnings) =
        outcome.map_err(|failure| explain::unsupported(failure, job.language, job.device))?;
    let warnings = warnings.lines().map(|line| explain::summary(line, job.device) + "\n").collect();
    Ok(Translation { bitcode, warnings, dependencies: job.dependencies()? })
}
