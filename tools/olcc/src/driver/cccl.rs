//! Finds an installed CCCL, which has Thrust, CUB and libcu++. NVIDIA's toolkit includes one, so builds
//! do not say where it is.

use std::path::{Path, PathBuf};

/// Where the headers are, under a prefix or under its `include`. Version 3 has a folder of its own.
const FOLDERS: [&str; 4] = ["include/cccl", "include", "cccl", ""];

/// The first folder that has it, if any: beside the user's own, under `CCCL_ROOT` or the active conda
/// environment, and then under our `prefix` or the system's.
pub fn folder(include_folders: &[PathBuf], prefix: &Path) -> Option<PathBuf> {
    let named = ["CCCL_ROOT", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(std::env::var_os)
        .filter(|it| !it.is_empty());
    let prefixes = named
        .map(PathBuf::from)
        .chain([prefix, "/usr/local".as_ref(), "/usr".as_ref()].map(Path::to_owned));
    let places = include_folders.iter().cloned().chain(prefixes);
    let mut folders = places.flat_map(|place| FOLDERS.map(|it| place.join(it)));
    folders.find(|folder| folder.join("thrust/version.h").is_file())
}
