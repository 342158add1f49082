//! The `openmp` step of `cargo xtask test`.

use super::programs::{
    self, AMDGPU, DUPLICATE, GPU, NESTS, OPENED, PLUGIN, Program, SUITE, UNIFIED, built, source,
};
use super::{LLVM_FOLDER, SONAME};
use crate::install::{self, Prefix};
use crate::shell::{CommandExt, command, in_parallel};
use crate::sim::{self, Driver, Simulator};
use crate::test::Length;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::env;
use std::path::Path;

pub fn run(length: Length) -> Result<()> {
    let prefix = install::stage()?;
    exports(&prefix).context("exports")?;
    programs::build(&prefix, &[PLUGIN, OPENED, DUPLICATE, SUITE, UNIFIED, NESTS, GPU, AMDGPU])?;
    for program in [SUITE, UNIFIED] {
        let summary = program.on_ours(&prefix)?.envs([length.variable()]).text()?;
        print!("{}: {summary}", program.name);
    }
    nests(&prefix, length).context("random nests")?;
    let drivers = [Driver::Cuda, Driver::Hsa];
    in_parallel(&drivers, |&driver| gpu_images(&prefix, driver))
        .into_iter()
        .collect::<Result<()>>()?;
    simulated(&prefix, Driver::Cuda, &[GPU])?;
    simulated(&prefix, Driver::Hsa, &[GPU, AMDGPU])
}

/// We have each of LLVM's symbols, under the same version, and nothing of Rust's.
fn exports(prefix: &Prefix) -> Result<()> {
    let symbols = |library: &Path| {
        let mut nm = command("nm");
        let listing =
            nm.args(["--dynamic", "--defined-only", "--just-symbols"]).arg(library).text()?;
        anyhow::Ok(listing.lines().map(str::to_owned).collect::<BTreeSet<_>>())
    };
    let mut expected = symbols(&Path::new(LLVM_FOLDER).join(SONAME))?;
    // libomp looks these up, and does without if they are missing.
    let optional = [
        "__tgt_get_num_devices",
        "omp_get_interop_rc_desc",
        "omp_get_interop_rec_desc",
        "omp_get_num_interop_properties",
        "tgt_pause_resource",
    ];
    expected.extend(optional.map(|name| format!("{name}@@VERS1.0")));
    expected.insert("VERS1.0".into());
    let found = symbols(&super::library(prefix))?;
    let odd: Vec<_> = found.symmetric_difference(&expected).collect();
    ensure!(odd.is_empty(), "{SONAME} should not differ in {odd:?}");
    Ok(())
}

fn nests(prefix: &Prefix, length: Length) -> Result<()> {
    let [ours, llvms] = [NESTS.on_ours(prefix)?, NESTS.on_llvms()?]
        .map(|mut program| program.arg("printNests").envs([length.variable()]).text());
    let (ours, llvms, mut seed) = (ours?, llvms?, "");
    for (our_line, llvms_line) in ours.lines().zip(llvms.lines()) {
        ensure!(our_line == llvms_line, "at {seed} we print {our_line:?}, and LLVM {llvms_line:?}");
        if our_line.starts_with("seed") {
            seed = our_line;
        }
    }
    ensure!(ours.len() == llvms.len() && !seed.is_empty(), "an output ends early");
    println!("nests: {} lines agree with LLVM's library, up to {seed}", ours.lines().count());
    Ok(())
}

/// One is a bundle, whose `cpu` member gives the simulator results. The other is plain, as clang's are.
fn gpu_images(prefix: &Prefix, driver: Driver) -> Result<()> {
    let (architecture, kernels) = (driver.simulated_architecture(), source("gpu_kernels.c"));
    // The clock of gfx90a is slower than that of later GPUs.
    let others = matches!(driver, Driver::Hsa).then_some("gfx90a");
    for architecture in others.into_iter().chain([architecture]) {
        let mut bundle = sim::olcc_for(prefix, &[architecture.into()]);
        bundle.arg(&kernels).arg("-o").arg(built(architecture)?).run()?;
    }
    let mut plain = command(prefix.tool("olcc"));
    plain.args(["--target", architecture]).arg(kernels);
    plain.arg("-o").arg(built(&format!("{architecture}-plain"))?).run()
}

fn simulated(prefix: &Prefix, driver: Driver, programs: &[Program]) -> Result<()> {
    let architecture = driver.simulated_architecture();
    let [(path, simulator), settings] = Simulator::build(driver)?.environment("");
    let folders =
        env::join_paths([prefix.compat()].into_iter().chain(env::split_paths(&simulator)))?;
    for program in programs {
        let mut run = program.on_ours(prefix)?;
        run.envs([(path, folders.clone()), settings.clone()]);
        run.env("OFFLOAD_CPU_DEVICES", "0").env("TEST_ARCHITECTURE", architecture);
        print!("{}, on a simulated {architecture}: {}", program.name, run.text()?);
    }
    Ok(())
}
