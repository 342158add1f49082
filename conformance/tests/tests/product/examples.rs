//! Builds the installed copy of the C and C++ examples, and runs them.

use crate::outside::{build, configure, expect, with_toolkit};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use xtask::install::{self, Prefix};
use xtask::packages;
use xtask::shell::{CommandExt, command, command_in};
use xtask::sim::{Driver, Simulator};

/// Each example checks its own result, and then prints this.
const CORRECT: &str = "is correct on";
const MPI: &str = "build/bin/mpi";
const LAVAPIPE: &str = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json";

#[test]
fn give_the_right_results() -> Result<()> {
    let outside = crate::outside::folder()?;
    let prefix = install::lay_out(outside.path().join("prefix"))?;
    let examples = &prefix.0.join("share/doc/liboffload/examples");
    let drivers = [Driver::Cuda, Driver::Hsa];
    let [cuda, hsa] = drivers.map(Driver::simulated_architecture);
    let targets = format!("-DOFFLOAD_TARGETS=cpu;{cuda};{hsa}");
    configure(examples, &prefix, &["-G", "Ninja", &targets])?;
    build(examples)?;

    let example = |name: &str| command_in(examples, examples.join("build/bin").join(name));
    for name in ["pipeline", "cuda", "jit", "openmp", "vulkan"] {
        let mut program = example(name);
        program.env("OFFLOAD_DEVICES", "cpu").env("VK_ICD_FILENAMES", LAVAPIPE);
        print!("{name}: {}", expect(&mut program, CORRECT)?);
    }
    ranks_share_the_cores(&prefix, examples)?;

    for driver in drivers {
        let environment = Simulator::build(driver)?.environment("");
        let on_the_gpu = format!("({})", driver.simulated_architecture());
        for mut program in [example("pipeline"), example("cuda"), mpirun(examples, 2, MPI)] {
            print!("simulator: {}", expect(program.envs(environment.clone()), &on_the_gpu)?);
        }
    }
    // The HSA simulator cannot run AMD's machine code, and this kernel has no other form.
    let on_cuda = Simulator::build(Driver::Cuda)?.environment("");
    print!("simulator: {}", expect(example("jit").envs(on_cuda), &format!("({cuda})"))?);
    vulkan_shares_with_cuda(example("vulkan"), outside.path())
}

#[test]
fn of_whole_cuda_programs_meet_openmp_and_mpi() -> Result<()> {
    let outside = crate::outside::folder()?;
    let prefix = install::lay_out(outside.path().join("prefix"))?;
    let examples = &prefix.0.join("share/doc/liboffload/examples");
    with_toolkit(&prefix, &examples.join("layers"), "make")?.text()?;
    let (mut layers, profile) =
        (command(examples.join("layers/layers")), outside.path().join("run.json"));
    expect(layers.env("OFFLOAD_DEVICES", "cpu").env("OFFLOAD_PROFILE", &profile), CORRECT)?;
    let profile = std::fs::read_to_string(profile)?;
    ensure!(
        profile.contains("twice(") && profile.contains("__omp_offloading"),
        "the layers have two runtimes"
    );

    let mut nvcc = with_toolkit(&prefix, examples, "nvcc")?;
    nvcc.args(["-ccbin", "mpicxx", "-arch=sm_90", "cuda-mpi/main.cu", "-o", "cuda-mpi/sum"])
        .text()?;
    let ranks = || mpirun(examples, 2, "cuda-mpi/sum");
    let on_its_own = "rank 1: the sum is correct on device 1, ";
    expect(ranks().env("OFFLOAD_DEVICES", "cpu").env("OFFLOAD_CPU_DEVICES", "2"), on_its_own)?;
    let simulator = Simulator::build(Driver::Cuda)?.environment("");
    expect(ranks().envs(simulator), &format!("{on_its_own}Simulated")).map(drop)
}

/// The simulated GPU passes for lavapipe's device, and maps the memory that lavapipe exports.
fn vulkan_shares_with_cuda(mut example: Command, folder: &Path) -> Result<()> {
    let probe = folder.join("vulkan_uuid");
    command("cc")
        .args(["conformance/clients/vulkan_uuid.c", "-lvulkan", "-o"])
        .arg(&probe)
        .run()?;
    let uuid = command(probe).env("VK_ICD_FILENAMES", LAVAPIPE).text()?;
    let findings = folder.join("findings");
    let settings = format!("uuid={uuid},report={}", findings.display());
    example.envs(Simulator::build(Driver::Cuda)?.environment(&settings));
    let expected = format!("the shared descriptor {CORRECT}");
    print!("simulator: {}", expect(example.env("VK_ICD_FILENAMES", LAVAPIPE), &expected)?);
    ensure!(!findings.exists(), "the example broke a rule of the CUDA driver");
    Ok(())
}

/// On this machine alone, over shared memory.
fn mpirun(examples: &Path, ranks: usize, program: &str) -> Command {
    let mut mpirun = command_in(examples, "mpirun");
    for setting in
        [["plm", "isolated"], ["pml", "ob1"], ["btl", "self,vader"], ["oob_tcp_if_include", "lo"]]
    {
        mpirun.arg("--mca").args(setting);
    }
    mpirun.args(packages::is_root().then_some("--allow-run-as-root"));
    mpirun.args(["--timeout", "120", "--oversubscribe", "--bind-to", "none"]);
    mpirun.args(["-n", &ranks.to_string(), program]).env_remove("OFFLOAD_CPU_THREADS");
    mpirun
}

fn ranks_share_the_cores(prefix: &Prefix, examples: &Path) -> Result<()> {
    let mut ol_info = command_in(examples, prefix.tool("ol-info"));
    let listing =
        expect(ol_info.env("OFFLOAD_DEVICES", "cpu").env_remove("OFFLOAD_CPU_THREADS"), "CPU")?;
    let cores = listing.lines().find_map(|line| line.trim().strip_prefix("compute units"));
    let cores: usize = cores.context("ol-info gives no compute units")?.trim().parse()?;
    for ranks in 1..=3 {
        let printed = expect(mpirun(examples, ranks, MPI).env("OFFLOAD_DEVICES", "cpu"), CORRECT)?;
        let share = format!("has {} threads; its band {CORRECT}", (cores / ranks).max(1));
        ensure!(printed.matches(&share).count() == ranks, "on {cores} cores:\n{printed}");
    }
    println!("mpi: correct with 1, 2 and 3 ranks, which share {cores} cores");
    Ok(())
}
