//! Runs clang as if for a GPU, so that kernels, address spaces and by-value structs come out as
//! a GPU build sees them. That target's data layout agrees with the host's for every C type.

use std::ffi::OsStr;
use std::path::Path;

use crate::clang::{Clang, Translation};
use crate::{Error, Options};

macro_rules! header {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../include/offload/cpu/", $name)))
    };
}

const HEADERS: [(&str, &str); 3] = [header!("gpuintrin.h"), header!("math.h"), header!("string.h")];

const FLAGS: [&str; 9] = [
    "--target=nvptx64-nvidia-cuda",
    "-nogpulib",
    "-nostdlibinc",
    "--cuda-path=/nonexistent",
    // Otherwise clang ignores the kernel attribute on a function called `round` or `memcpy`.
    "-fno-builtin",
    "-U__NVPTX__",
    "-U__PTX__",
    "-D__OFFLOAD_CPU__=1",
    "-isystem",
];

pub fn translate(clang: &Clang, source: &Path, options: &Options) -> Result<Translation, Error> {
    for (name, text) in HEADERS {
        clang.write(name, text.as_bytes())?;
    }
    let flags = FLAGS.iter().map(OsStr::new).chain([clang.folder().as_os_str()]);
    clang.translate(source, options, &flags.collect::<Vec<_>>())
}
