//! The programs of `conformance/openmp` on our `libomptarget`.

use anyhow::{Result, ensure};
use std::env;
use std::path::Path;
use xtask::abi;
use xtask::install::{self, Prefix};
use xtask::once::once;
use xtask::openmp::programs::{
    self, AMDGPU, DEVICE_RUNTIME, DUPLICATE, GPU, NESTS, OPENED, PLUGIN, Program, SUITE, UNIFIED,
    built, source,
};
use xtask::openmp::{LLVM_FOLDER, SONAME, library};
use xtask::shell::{CommandExt, command};
use xtask::sim::{self, Driver, Simulator};

/// Builds all the programs, which share objects.
fn prepare() -> Result<Prefix> {
    let prefix = install::stage()?;
    let all = [PLUGIN, OPENED, DUPLICATE, SUITE, UNIFIED, NESTS, GPU, AMDGPU, DEVICE_RUNTIME];
    once("openmp", || programs::build(&prefix, &all))?;
    Ok(prefix)
}

#[test]
fn suite() -> Result<()> {
    SUITE.on_ours(&prepare()?)?.run()
}

#[test]
fn unified_memory() -> Result<()> {
    UNIFIED.on_ours(&prepare()?)?.run()
}

#[test]
fn on_cuda() -> Result<()> {
    simulated(Driver::Cuda, &[GPU])
}

#[test]
fn with_llvms_device_runtime() -> Result<()> {
    simulated(Driver::Cuda, &[DEVICE_RUNTIME])
}

#[test]
fn on_hsa() -> Result<()> {
    simulated(Driver::Hsa, &[GPU, AMDGPU])
}

/// We have each of LLVM's symbols, under the same version, and nothing of Rust's.
#[test]
fn exports() -> Result<()> {
    let mut expected = abi::exports(&Path::new(LLVM_FOLDER).join(SONAME))?;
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
    let found = abi::exports(&library(&install::stage()?))?;
    let odd: Vec<_> = found.symmetric_difference(&expected).collect();
    ensure!(odd.is_empty(), "{SONAME} should not differ in {odd:?}");
    Ok(())
}

#[test]
fn random_nests_agree_with_llvm() -> Result<()> {
    let [ours, llvms] = [NESTS.on_ours(&prepare()?)?, NESTS.on_llvms()?]
        .map(|mut program| program.arg("printNests").text());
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

fn simulated(driver: Driver, programs: &[Program]) -> Result<()> {
    let prefix = &prepare()?;
    // Each also tries the other vendor's images.
    let drivers = [Driver::Cuda, Driver::Hsa];
    once("openmp-images", || drivers.into_iter().try_for_each(|it| gpu_images(prefix, it)))?;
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
