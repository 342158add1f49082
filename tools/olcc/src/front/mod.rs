//! From source files to one module of unoptimised bitcode, for any target.
//!
//! clang translates each file on its own, against the headers that [`headers`] writes out, and
//! [`link`] joins the results. A CUDA or HIP file is compiled as its device side, so host code in it
//! is checked and then dropped. `ol-nvcc` makes one more pass over such a file, for the host. PTX and
//! LLVM IR come in through [`lowered`].

mod constants;
mod declarations;
mod dependencies;
mod explain;
mod grid;
mod headers;
mod input;
mod is_constant;
mod job;
mod link;
pub mod lowered;
pub mod managed;
pub mod marks;
mod printf;
mod respell;
mod unfold;

use std::ffi::OsString;

pub use dependencies::Dependencies;
pub use input::{Input, Language};
pub use job::Job;
pub use printf::CPU_PRINT;

use crate::clang::Clang;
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
    let translate = |input: &Input| match input.bitcode {
        Some(bitcode) => Ok(Translation { bitcode: bitcode.into(), ..Translation::default() }),
        None if input.language.is_source() => {
            translate_one(Job::new(clang, input, options, device)?)
        }
        None => lowered::for_gpu(input, options, device),
    };
    let lifted =
        if device.vendor == Vendor::Cpu { lowered::for_cpu(inputs, options)? } else { None };
    let is_lifted = lifted.is_some();
    let parts = lifted.map_or_else(|| inputs.iter().map(translate).collect(), Ok)?;
    let (mut whole, mut modules) = (Translation::default(), Vec::new());
    for (input, part) in inputs.iter().zip(parts) {
        whole.warnings += &part.warnings;
        whole.dependencies.merge(part.dependencies);
        modules.push((input.path, (!is_lifted).then(|| input.language.dialect()), part.bitcode));
    }
    let linked = link::run(clang, &modules, options, device, has_cuda)?;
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
        && respell::substitute(&mut job, messages)?
    {
        outcome = job.compile();
    }
    // nvcc only warns of a function for both sides that calls one for the host, if no kernel uses it.
    if let Err(Error::Source(messages)) = &outcome
        && job.device.vendor != Vendor::Host
        && messages.contains("in __host__ __device__ function")
    {
        job.inlines_host_functions = true;
        match job.compile() {
            Ok((bitcode, _)) => outcome = Ok((bitcode, String::new())),
            Err(_) => job.inlines_host_functions = false,
        }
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
