//! A GPU image with a real OpenMP device runtime. Debian ships only LLVM 19's, which needs clang 19.

use super::programs::built;
use crate::packages;
use crate::shell::{CommandExt, command};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Builds the regions of a source to PTX, and gives bitcode that registers that as a program starts.
pub fn image(source: &Path) -> Result<PathBuf> {
    let runtime = packages::unpacked("libomp-19-dev")?.join("usr/lib/llvm-19/lib");
    let [ptx, bundle, wrapper] = ["regions.ptx", "regions.bin", "regions.bc"].map(built);
    let (ptx, bundle, wrapper) = (ptx?, bundle?, wrapper?);

    let mut clang = command("clang-19");
    clang.args(["-O2", "-S", "-fopenmp", "--offload-arch=sm_90", "--offload-device-only"]);
    clang.args(["-nogpulib", "-nogpuinc", "--cuda-feature=+ptx78", "-isystem"]);
    clang.arg(runtime.join("clang/19/include"));
    // The pass for the host gets this too, and warns, but only its list of regions is used.
    clang.args(["-Wno-linker-warnings", "-Xclang", "-mlink-builtin-bitcode", "-Xclang"]);
    clang.arg(runtime.join("libomptarget-nvptx-sm_90.bc")).arg(source).arg("-o").arg(&ptx).run()?;

    let mut pack = command("llvm-offload-binary-22");
    pack.current_dir(built("")?).arg("-o").arg(&bundle);
    pack.arg("--image=file=regions.ptx,triple=nvptx64-nvidia-cuda,arch=sm_90,kind=openmp").run()?;
    let mut wrap = command("llvm-offload-wrapper-22");
    wrap.args(["--kind=openmp", "--triple=x86_64-pc-linux-gnu", "-o"])
        .arg(&wrapper)
        .arg(bundle)
        .run()?;
    Ok(wrapper)
}
