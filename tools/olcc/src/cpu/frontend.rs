//! clang runs as if for a GPU, so that kernels, address spaces and by-value structs come out as
//! a GPU build sees them. That target's data layout agrees with the host's for every C type.

use crate::front::{Device, Vendor};
use crate::nvidia;

/// The oldest GPU with all the operations that the headers have. Sources tend to keep tensor cores
/// and inline PTX for later ones.
pub const CUDA_ARCH: u32 = 70;

/// Otherwise clang keeps only lines when it optimises, as `ptxas` requires.
const FULL_DEBUG_INFO: &str = "--cuda-noopt-device-debug";
/// That flag and others have no effect at some levels of `-O` and `-g`.
const QUIET: &str = "-Wno-unused-command-line-argument";

pub fn device() -> Device {
    let flags = ["-U__NVPTX__", "-U__PTX__", "-D__OFFLOAD_CPU__=1", nvidia::NO_TOOLKIT];
    let cuda = [
        &format!("--offload-arch=sm_{CUDA_ARCH}"),
        "--cuda-feature=+ptx74",
        FULL_DEBUG_INFO,
        QUIET,
    ];
    Device {
        vendor: Vendor::Cpu,
        name: "the CPU device".into(),
        flags: flags.map(Into::into).into(),
        c_flags: vec![format!("--target={}", nvidia::TRIPLE).into()],
        cuda_flags: cuda.map(Into::into).into(),
    }
}
