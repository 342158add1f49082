//! libdevice, the maths library of the CUDA toolkit, and what else PTX may call.

use std::ffi::OsString;
use std::path::Path;

use offload_image::nvidia::Arch;

use crate::clang::Clang;
use crate::{Error, gpu_headers};

/// The functions that the driver defines.
const FROM_DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Where libdevice is from the folder of `ptxas`: in NVIDIA's layout, and in Debian's.
const LIBDEVICE: [&str; 2] =
    ["../nvvm/libdevice/libdevice.10.bc", "../lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"];

/// Writes the headers, and gives the flags that make clang use them and libdevice.
pub fn flags(clang: &Clang, ptxas: Option<&Path>) -> Result<Vec<OsString>, Error> {
    let symbol =
        |name: &str, is_float| Some(format!("__nv_{name}{}", if is_float { "f" } else { "" }));
    let mut flags = gpu_headers::flags(clang, symbol)?;
    let places = ptxas.and_then(Path::parent).map(|folder| LIBDEVICE.map(|path| folder.join(path)));
    if let Some(libdevice) = places.into_iter().flatten().find(|path| path.is_file()) {
        flags.extend(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"].map(Into::into));
        flags.push(libdevice.into());
    }
    Ok(flags)
}

/// Refuses PTX that the driver would fail to link, where the message is of less help.
pub fn check_all_defined(ptx: &str, arch: Arch) -> Result<(), Error> {
    let declarations = ptx.lines().filter_map(|line| line.strip_prefix(".extern "));
    let mut names = declarations.filter(|rest| !rest.starts_with(".shared")).filter_map(|rest| {
        rest.trim_end_matches([';', '(', ' ']).rsplit(' ').next()?.split('[').next()
    });
    let Some(name) = names.find(|name| !FROM_DRIVER.contains(name)) else { return Ok(()) };
    Err(match name.strip_prefix("__nv_") {
        Some(name) => Error::Environment(format!(
            "{name} on {arch} needs libdevice from the CUDA toolkit: put the toolkit's ptxas on PATH"
        )),
        None => Error::Source(format!(
            "olcc: error: {name} is not defined, and {arch} does not provide it"
        )),
    })
}
