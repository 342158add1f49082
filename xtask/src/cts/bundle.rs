//! `cargo xtask cts --bundle`: a folder that tests the GPUs and the CPU of a machine that has no
//! tools and no network.

use super::build::{self, Flavor};
use super::site::Site;
use crate::install::{self, Prefix};
use crate::shell::{
    CommandExt, build_release, cargo, command, files, path_with, root, scratch, target,
};
use crate::test::Length;
use crate::{cudart, demo, packages, sim};
use anyhow::{Context, Result, ensure};
use nvidia_tools::Toolkit;
use std::fs;
use std::path::{Path, PathBuf};

const LIMIT_MIB: u64 = 56;
/// A cubin for each generation. The PTX that comes with them serves later ones.
const TARGETS: [&str; 5] = ["sm_75", "sm_80", "sm_90", "sm_100", "sm_120"];
/// What the suite needs beyond glibc.
const SYSTEM_LIBRARIES: [&str; 2] = ["libstdc++.so.6", "libgcc_s.so.1"];

pub fn write(prefix: &Prefix, folder: &Path) -> Result<()> {
    packages::require(&[packages::NVIDIA_TOOLS])?;
    let site = Site {
        description: "hardware",
        gpu_targets: TARGETS.map(String::from).into(),
        ptxas: Some(Toolkit::Cuda12.ptxas()?),
        checks_kernels: false,
        has_wide_twins: false,
        environment: Vec::new(),
    };
    let suite = build::suite(&site, &Flavor::Plain)?;
    let (matmul, matmul_image) = demo::compile(prefix, site.olcc(prefix)?, "cts/demo")?;

    let search_path = path_with(&Toolkit::Cuda12.ptxas()?.with_file_name(""))?;
    let programs = cudart::build_conformance("cudart/bundle", || {
        let mut nvcc = cudart::nvcc(prefix);
        nvcc.args(["-arch", &TARGETS.join(",")]).env("PATH", &search_path);
        nvcc
    })?;

    let (recordings, scaling_images) = (record_random_kernels()?, build_scaling_images(prefix)?);

    let (folder, mut bytes) = (std::path::absolute(folder)?, 0);
    let mut add = |from: &Path, place: &str, is_program: bool| {
        let to = folder.join(place).join(from.file_name().context("a file has a name")?);
        install::replace(&to, |new| match is_program {
            true => command("strip").arg(from).arg("-o").arg(new).run(),
            false => Ok(fs::copy(from, new).map(drop)?),
        })?;
        bytes += fs::metadata(to)?.len();
        anyhow::Ok(())
    };
    let clients = build::CLIENTS.map(|client| suite.with_file_name(client.1));
    let tools = [prefix.tool("ol-info"), sim::build_overhead_benchmark()?, matmul, programs];
    let cpu_tools = ["replay-kernels", "bench"].map(|name| target().join("release").join(name));
    for program in [&suite].into_iter().chain(&clients).chain(&tools).chain(&cpu_tools) {
        add(program, "bin", true)?;
    }
    add(&matmul_image, "bin", false)?;
    for image in files(&suite.with_file_name("kernels"), &["bin"])? {
        add(&image, "bin/kernels", false)?;
    }
    for recording in recordings {
        add(&recording, "random", false)?;
    }
    for image in scaling_images {
        add(&image, "scaling", false)?;
    }
    for source in cudart::conformance_sources()? {
        add(&source, "cudart", false)?;
    }
    add(&prefix.library(), "lib", true)?;
    add(&cudart::library(prefix), "lib", true)?;
    for name in SYSTEM_LIBRARIES {
        let path = command("cc").arg(format!("-print-file-name={name}")).text()?;
        add(Path::new(path.trim_end()), "lib", false)?;
    }
    add(&root().join("conformance/bundle/run.sh"), "", false)?;

    let mib = bytes.div_ceil(1 << 20);
    ensure!(mib < LIMIT_MIB, "the folder takes {mib} MiB, and should be under {LIMIT_MIB}");
    println!("Wrote {mib} MiB to {}; copy it to a GPU machine and start run.sh", folder.display());
    Ok(())
}

fn empty_folder(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(scratch(name)?)?;
    scratch(name)
}

/// Runs the compiler's random kernels here, and keeps their images and results for `replay-kernels`.
fn record_random_kernels() -> Result<Vec<PathBuf>> {
    build_release("kernel-runner")?;
    let folder = empty_folder("cts/random-kernels")?;
    let mut test = cargo("test");
    test.args(["--quiet", "--package", "olcc", "--test", "olcc", "random_kernels"]);
    // The long form's kernels would not fit.
    test.envs([Length::Quick.variable()]).env("OLCC_RECORD", &folder).run()?;
    files(&folder, &["kernels"])
}

fn build_scaling_images(prefix: &Prefix) -> Result<Vec<PathBuf>> {
    build_release("bench")?;
    let folder = empty_folder("cts/scaling")?;
    let mut bench = command(target().join("release/bench"));
    bench.args(["--quick", "--filter", "scaling", "--prefix"]).arg(&prefix.0);
    bench.arg("--images").arg(&folder).text()?;
    files(&folder, &["bin"])
}
