//! Finds an installed CCCL, which has Thrust, CUB and libcu++. NVIDIA's toolkit includes one, so builds
//! do not say where it is.

use std::path::{Path, PathBuf};

/// Where a package or a toolkit puts the headers, under its prefix. Version 3 has a folder of its own.
const FOLDERS: [&str; 2] = ["include/cccl", "include"];

/// The first folder that has it, if any: beside the user's own, under `CCCL_ROOT` or the active conda
/// environment, and then under our `prefix` or the system's.
pub fn folder(include_folders: &[PathBuf], prefix: &Path) -> Option<PathBuf> {
    let named = ["CCCL_ROOT", "CONDA_PREFIX"].into_iter().filter_map(std::env::var_os);
    let prefixes = named
        .map(PathBuf::from)
        .chain([prefix, "/usr/local".as_ref(), "/usr".as_ref()].map(Path::to_owned));
    let own = include_folders.iter().flat_map(|folder| [folder.clone(), folder.join("cccl")]);
    let mut folders = own.chain(prefixes.flat_map(|prefix| FOLDERS.map(|it| prefix.join(it))));
    folders.find(|folder| folder.join("thrust/version.h").is_file())
}
