//! The cases in `conformance/cccl`, with the releases of Thrust, CUB and libcu++ that conda-forge has.
//! Each file takes long to build, so the quick form has few, and only for the CPU device.

use super::Workbench;
use super::programs::{listed_cases_pass, on_cpu, on_simulator};
use anyhow::Result;
use xtask::shell::{CommandExt, scratch};
use xtask::sim::Driver;
use xtask::test::Length;
use xtask::{cudart, install};

fn cases_pass_with(version: &str) -> Result<()> {
    let cccl = cudart::cccl(version)?;
    let (prefix, program) = (install::stage()?, scratch("cudart/cccl")?.join(version));
    let build = |names: &[&str], flags: &[&str]| {
        let sources = names.iter().map(|name| format!("conformance/cccl/{name}.cu"));
        let mut nvcc = cudart::nvcc(&prefix);
        nvcc.env("CCCL_ROOT", &cccl).arg("conformance/cudart/main.cu").args(sources).args(flags);
        // CMake names this folder, and so each of our wrappers is found twice.
        nvcc.arg("-isystem").arg(cudart::toolkit(&prefix).join("include"));
        nvcc.args(["--extended-lambda", "-o"]).arg(&program).run()
    };
    if Length::current() == Length::Quick {
        build(&["scans", "libcudacxx"], &["--isa", "native"])?;
        return listed_cases_pass(&program, 4, &on_cpu());
    }
    // The simulated GPU is newer, so CUB has to learn what its kernels were tuned for.
    build(
        &["scans", "libcudacxx", "cub", "thrust"],
        &["-arch=compute_75", "--offload-arch=gfx942"],
    )?;
    let all = [on_cpu(), on_simulator(Driver::Cuda, "cuda")?, on_simulator(Driver::Hsa, "hsa")?];
    all.iter().try_for_each(|environment| listed_cases_pass(&program, 12, environment))
}

#[test]
fn cases_pass_with_each_release() -> Result<()> {
    let count = if Length::current() == Length::Long { 2 } else { 1 };
    [cudart::CCCL, "2.8.5"].into_iter().take(count).try_for_each(cases_pass_with)
}

#[test]
fn names_its_package_if_it_is_missing() -> Result<()> {
    // No release has this header, so it does not matter what the machine has installed.
    let it = Workbench::new(&[("a.cu", "#include <thrust/absent.h>\n")])?;
    it.refuses("nvcc -c a.cu", "conda-forge's package cccl")
}
