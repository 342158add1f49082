//! The headers that kernels see. They are part of olcc, so it needs no folder of its own to run.

use std::ffi::OsString;

use include_dir::{Dir, include_dir};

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
static FOR_CUDA: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../include/offload/cuda");

/// Writes the headers for a language unless they are there, and gives the flags that find them.
pub fn install(clang: &Clang, vendor: Vendor, language: Language) -> Result<[OsString; 2], Error> {
    // Searched first, CUDA's take the place of those of a toolkit that the user names with -I.
    let (name, own, flag) = match language.is_cuda_like() {
        true => ("cuda", &[][..], "-I"),
        false => ("c", FOR_C, "-isystem"),
    };
    let folder = clang.folder().join(name);
    if !folder.exists() {
        let intrinsics =
            if matches!(vendor, Vendor::Cpu | Vendor::Host) { FOR_CPU } else { FOR_GPU };
        for (file, text) in [own, FOR_ALL, intrinsics].concat() {
            clang.write(format!("{name}/{file}"), text.as_bytes())?;
        }
        if language.is_cuda_like() {
            FOR_CUDA.extract(&folder).map_err(|cause| Error::io("write", &folder, &cause))?;
        }
    }
    Ok([flag.into(), folder.into()])
}
