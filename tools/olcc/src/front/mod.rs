//! From source files to one module of unoptimised bitcode, for any target.
//!
//! clang translates each file on its own, against the headers that [`headers`] writes out, and
//! [`link`] joins the results. A CUDA or HIP file is compiled as its device side, so host code in it
//! is checked and then dropped.

mod dependencies;
mod explain;
mod headers;
mod job;
mod link;
mod printf;
mod unfold;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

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
        let part = translate_one(&Job::new(clang, source, options, device)?)?;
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
fn translate_one(job: &Job) -> Result<Translation, Error> {
    let mut outcome = job.compile();
    if unfold::is_needed(&outcome) {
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
