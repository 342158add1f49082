//! NVIDIA's `cuda.h`, `ptxas` and `fatbinary`, for tests.
//!
//! They may not be redistributed, so the first use installs NVIDIA's own Python packages into
//! `target/nvidia` with pip. Nothing here is needed to build or run the library.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::Mutex;
use std::{fs, io};

/// A release of the CUDA toolkit. The two write different layouts of cubin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    /// CUDA 12.9, whose cubins load on the most drivers.
    Cuda12,
    /// CUDA 13.5.
    Cuda13,
}

impl Toolkit {
    /// Every release.
    pub const ALL: [Self; 2] = [Self::Cuda12, Self::Cuda13];

    /// The path of `cuda.h`.
    pub fn header(self) -> io::Result<PathBuf> {
        match self {
            Self::Cuda12 => {
                file("nvidia-cuda-runtime-cu12==12.9.79", "cuda_runtime/include/cuda.h")
            }
            Self::Cuda13 => file("nvidia-cuda-runtime==13.5.76", "cu13/include/cuda.h"),
        }
    }

    /// The path of `ptxas`.
    pub fn ptxas(self) -> io::Result<PathBuf> {
        match self {
            Self::Cuda12 => file("nvidia-cuda-nvcc-cu12==12.9.86", "cuda_nvcc/bin/ptxas"),
            Self::Cuda13 => file("nvidia-cuda-nvcc==13.5.37", "cu13/bin/ptxas"),
        }
    }
}

/// The path of `fatbinary`, which only CUDA 13's packages hold.
pub fn fatbinary() -> io::Result<PathBuf> {
    Ok(Toolkit::Cuda13.ptxas()?.with_file_name("fatbinary"))
}

fn file(requirement: &str, path: &str) -> io::Result<PathBuf> {
    Ok(python_package(requirement)?.join("nvidia").join(path))
}

/// The folder of any Python package, which is installed if it has not been.
pub fn python_package(requirement: &str) -> io::Result<PathBuf> {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _turn = INSTALLING.lock();
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let folder = workspace.join("target/nvidia").join(requirement.replace("==", "-"));
    if !folder.exists() {
        install(requirement, &folder)?;
    }
    Ok(folder)
}

/// Makes the folder appear whole or not at all, so that processes may race or be interrupted.
fn install(requirement: &str, folder: &Path) -> io::Result<()> {
    let draft = folder.with_file_name(format!("draft-{}", process::id()));
    let failed = |cause: &dyn std::fmt::Display| {
        io::Error::other(format!("cannot install {requirement} with pip (python3-pip): {cause}"))
    };
    let pip = Command::new("python3")
        .args(["-m", "pip", "install", "--no-deps", "--only-binary=:all:", requirement, "--target"])
        .arg(&draft)
        .output()
        .map_err(|cause| failed(&cause))?;
    if !pip.status.success() {
        return Err(failed(&String::from_utf8_lossy(&pip.stderr)));
    }
    match fs::rename(&draft, folder) {
        Err(_) if folder.exists() => fs::remove_dir_all(&draft),
        outcome => outcome,
    }
}
