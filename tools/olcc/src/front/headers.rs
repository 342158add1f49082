//! The headers that kernels see. They are part of olcc, so it needs no folder of its own to run.

use std::ffi::OsString;

use super::{Language, Vendor};
use crate::Error;
use crate::clang::Clang;

macro_rules! headers {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../include/offload/", $folder, "/", $name)))),*]
    };
}

type Headers = &'static [(&'static str, &'static str)];

const FOR_CPU: Headers = headers!("cpu": "gpuintrin.h");
const FOR_GPU: Headers = headers!("gpu": "gpuintrin.h");
const FOR_ALL: Headers = headers!("cpu": "offload_assert.h", "offload_maths.h");
/// CUDA has the host's C library in place of these.
const FOR_C: Headers =
    headers!("cpu": "assert.h", "cassert", "cstdio", "math.h", "stdio.h", "string.h");
const FOR_CUDA: Headers = headers!("cuda":
    "cooperative_groups.h",
    "cuComplex.h",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_runtime.h",
    "math_constants.h",
    "offload/atomics.h",
    "offload/integers.h",
    "offload/keywords.h",
    "offload/libc.h",
    "offload/maths.h",
    "offload/memory.h",
    "offload/rounding.h",
    "offload/short_float.h",
    "offload/threads.h",
    "offload/vectors.h",
    "offload/warp.h",
);

/// Headers of the toolkits whose device side is in one of ours.
const ALIASES: [(&str, &str); 4] = [
    (
        "cuda_runtime.h",
        "builtin_types.h cuda.h cuda_profiler_api.h cuda_runtime_api.h device_atomic_functions.h \
         device_functions.h device_launch_parameters.h driver_types.h hip/hip_runtime.h \
         hip/hip_runtime_api.h hip/hip_vector_types.h host_defines.h math_functions.h \
         vector_functions.h vector_types.h",
    ),
    ("cuda_fp16.h", "hip/hip_fp16.h"),
    ("cuda_bf16.h", "hip/hip_bf16.h"),
    (
        "cooperative_groups.h",
        "cooperative_groups/reduce.h cooperative_groups/scan.h hip/hip_cooperative_groups.h",
    ),
];

/// Writes the headers for a language unless they are there, and gives the flags that find them.
pub fn install(clang: &Clang, vendor: Vendor, language: Language) -> Result<[OsString; 2], Error> {
    // Searched first, CUDA's take the place of those of a toolkit that the user names with -I.
    let (name, own, flag) = match language.is_cuda_like() {
        true => ("cuda", FOR_CUDA, "-I"),
        false => ("c", FOR_C, "-isystem"),
    };
    let folder = clang.folder().join(name);
    if !folder.exists() {
        let write =
            |file: &str, text: &str| clang.write(&format!("{name}/{file}"), text.as_bytes());
        let intrinsics = if vendor == Vendor::Cpu { FOR_CPU } else { FOR_GPU };
        for (file, text) in [own, FOR_ALL, intrinsics].concat() {
            write(file, text)?;
        }
        for (target, aliases) in ALIASES.iter().filter(|_| language.is_cuda_like()) {
            for alias in aliases.split_whitespace() {
                write(alias, &format!("#include <{target}>\n"))?;
            }
        }
    }
    Ok([flag.into(), folder.into()])
}
