//! The cases in `conformance/cudart`, on the CPU device and on both simulators.

use super::{Workbench, ended};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use xtask::once::once;
use xtask::shell::{CommandExt, command, root, scratch};
use xtask::sim::{Driver, Simulator};
use xtask::test::Length;
use xtask::{cudart, install};

pub type Environment = Vec<(&'static str, OsString)>;

pub fn on_cpu() -> Environment {
    vec![("OFFLOAD_DEVICES", "cpu".into()), ("OFFLOAD_CPU_DEVICES", "2".into())]
}

pub fn on_simulator(driver: Driver, family: &str) -> Result<Environment> {
    let own = Simulator::build(driver)?.environment("");
    Ok(own.into_iter().chain([("OFFLOAD_DEVICES", family.into())]).collect())
}

fn all_cases_pass(environment: &Environment) -> Result<()> {
    let prefix = install::stage()?;
    let nvcc = || {
        let mut nvcc = cudart::nvcc(&prefix);
        nvcc.args(["-arch=sm_90", "--offload-arch=gfx942"]);
        nvcc.args((Length::current() == Length::Long).then_some("-DLONG_FORM"));
        nvcc
    };
    once("cudart-cases", || cudart::build_conformance("cudart/cases", nvcc).map(drop))?;
    listed_cases_pass(&scratch("cudart/cases")?.join("cudart"), 40, environment)
}

pub fn listed_cases_pass(program: &Path, least: usize, environment: &Environment) -> Result<()> {
    let names = command(program).text()?;
    ensure!(names.lines().count() >= least, "the program lists too few cases:\n{names}");
    cases_pass(program, &names.lines().collect::<Vec<_>>(), environment)
}

pub fn cases_pass(program: &Path, names: &[&str], environment: &Environment) -> Result<()> {
    let mut failures = Vec::new();
    for name in names {
        let it =
            ended(command("timeout").arg("120").arg(program).arg(name).envs(environment.clone()))?;
        // Each setting has all that a case needs, so none may skip.
        if !it.succeeded || !it.output.is_empty() || it.errors.contains("-sim:") {
            failures.push(format!("{name}: {}{}", it.output, it.errors));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

#[test]
fn pass_on_the_cpu() -> Result<()> {
    all_cases_pass(&on_cpu())
}

#[test]
fn pass_on_the_cuda_simulator() -> Result<()> {
    all_cases_pass(&on_simulator(Driver::Cuda, "cuda")?)
}

#[test]
fn pass_on_the_hsa_simulator() -> Result<()> {
    all_cases_pass(&on_simulator(Driver::Hsa, "hsa")?)
}

#[test]
fn in_hip_run_on_each_device_that_they_were_built_for() -> Result<()> {
    let source = std::fs::read_to_string(root().join("conformance/cudart/program.hip"))?;
    let it = Workbench::new(&[("program.cpp", &source)])?;
    it.run("hipcc -Wall -Werror --offload-arch=gfx942 -arch sm_90 program.cpp")?;
    let run = |environment: Environment| -> Result<String> {
        let mut program: Command = it.command("./a.out")?;
        program.envs(environment).text()
    };
    let expected = "5 7 5 8, hipErrorOutOfMemory on ";
    assert!(run(vec![("OFFLOAD_DEVICES", "cpu".into())])?.starts_with(expected));
    assert_eq!(run(on_simulator(Driver::Hsa, "hsa")?)?, format!("{expected}gfx942\n"));
    assert_eq!(run(on_simulator(Driver::Cuda, "cuda")?)?, format!("{expected}sm_90\n"));
    Ok(())
}

#[test]
fn see_only_the_devices_that_they_fit() -> Result<()> {
    let source = r#"__global__ void k() {}
        int main() {
          int count; cudaDeviceProp first = {};
          cudaError_t status = cudaGetDeviceCount(&count);
          cudaGetDeviceProperties(&first, 0);
          printf("%d %d %d", status, count, first.major);
        }"#;
    let it = Workbench::new(&[("a.cu", source)])?;
    it.run("nvcc a.cu -o cpu && nvcc -arch=sm_35 a.cu -o old && nvcc -arch=sm_100 a.cu -o new")?;
    let run =
        |program, family| ended(it.command(program)?.envs(on_simulator(Driver::Cuda, family)?));
    assert_eq!(run("./old", "gpu,cpu")?.output, "0 3 9");
    assert_eq!(run("./old", "cpu,cuda:1")?.output, "0 2 7");
    assert_eq!(run("./new", "gpu,cpu")?.output, "0 1 7");
    let none = run("./cpu", "cuda")?;
    assert_eq!(none.output, "100 0 0");
    assert_eq!(none.errors.matches("no code for Simulated sm_90 GPU").count(), 1, "{none:#?}");
    Ok(())
}

#[test]
fn say_so_if_they_end_with_work_unfinished() -> Result<()> {
    const ENDLESS: &str = "__device__ volatile int Stop;
        __global__ void k() { while (!Stop) __nanosleep(1000); }
        int main() { k<<<1, 1>>>(); }";
    let it = Workbench::new(&[("a.cu", ENDLESS)])?;
    it.run("nvcc --isa native a.cu")?;
    let it = ended(&mut it.command("./a.out")?)?;
    ensure!(it.succeeded && it.errors.contains("ending with work unfinished"), "{it:#?}");
    Ok(())
}
