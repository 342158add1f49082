//! libdevice, the maths library of the CUDA toolkit, and what else PTX may call.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use offload_image::nvidia::Arch;

use crate::Error;
use crate::clang::Clang;
use crate::maths::vendor;
use crate::source::readable;

/// The functions that the driver defines.
const FROM_DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Where libdevice is in a toolkit: in NVIDIA's layout, and in Debian's.
const LIBDEVICE: [&str; 2] =
    ["nvvm/libdevice/libdevice.10.bc", "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"];
/// Where toolkits are installed.
const TOOLKITS: [&str; 3] = ["/usr/local/cuda", "/opt/cuda", "/usr"];

/// The flags that make clang use libdevice.
pub fn flags(clang: &Clang, ptxas: Option<&Path>) -> Result<Vec<OsString>, Error> {
    let symbol =
        |name: &str, is_float| Some(format!("__nv_{name}{}", if is_float { "f" } else { "" }));
    let beside_ptxas = ptxas.and_then(|ptxas| ptxas.ancestors().nth(2)).map(PathBuf::from);
    let toolkits = beside_ptxas.into_iter().chain(vendor::roots("CUDA_PATH", &TOOLKITS));
    let mut places = toolkits.flat_map(|toolkit| LIBDEVICE.map(|path| toolkit.join(path)));
    vendor::flags(clang, symbol, places.find(|path| path.is_file()).as_slice())
}

/// Refuses PTX that the driver would fail to link, where the message is of less help.
pub fn check_all_defined(ptx: &str, arch: Arch) -> Result<(), Error> {
    let declarations = ptx.lines().filter_map(|line| line.strip_prefix(".extern "));
    let mut names = declarations.filter(|rest| !rest.starts_with(".shared")).filter_map(|rest| {
        rest.trim_end_matches([';', '(', ' ']).rsplit(' ').next()?.split('[').next()
    });
    let Some(name) = names.find(|name| !FROM_DRIVER.contains(name)) else { return Ok(()) };
    let name = readable(name);
    Err(Error::Source(format!(
        "olcc: error: {name} is not defined, and {arch} does not provide it"
    )))
}
