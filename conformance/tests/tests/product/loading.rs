//! Loads what other tools make, through an installed library that has to find its own `olcc`.

use crate::outside::expect;
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::install::{self, link_arguments};
use xtask::shell::{CommandExt, command, command_in};
use xtask::sim::{Driver, Simulator};

const SOURCE: &str = "#include <gpuintrin.h>
    __attribute__((visibility(\"protected\"))) int Answer = ANSWER;
    __gpu_kernel void ask(int *Out) { Out[__gpu_thread_id_x()] = Answer; }";
const NVPTX: &str = "--target=nvptx64-nvidia-cuda";
const PTX_78: &str = "--cuda-feature=+ptx78";

/// Each file has an answer of its own.
fn write_images(folder: &Path) -> Result<()> {
    fs::write(folder.join("ask.c"), SOURCE)?;
    for (name, answer, flags) in [
        ("nvptx.bc", 1, &[NVPTX, PTX_78, "-march=sm_80", "-c", "-emit-llvm"][..]),
        ("amdgcn.bc", 2, &["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c", "-emit-llvm"]),
        ("70.ptx", 70, &[NVPTX, PTX_78, "-march=sm_70", "-S"]),
        ("90.ptx", 90, &[NVPTX, PTX_78, "-march=sm_90", "-S"]),
    ] {
        let mut clang = command_in(folder, "clang-22");
        clang.args(flags).args(["-O2", "-nogpulib", "-ffreestanding", "ask.c", "-o", name]);
        clang.arg(format!("-DANSWER={answer}")).run()?;
    }
    let mut fatbinary = command_in(folder, nvidia_tools::fatbinary()?);
    fatbinary.args(["--create=fatbin", "-64", "--compress-all"]);
    fatbinary.args([70, 90].map(|sm| format!("--image3=kind=ptx,sm={sm},file={sm}.ptx"))).run()?;
    let mut bundle = command_in(folder, "llvm-offload-binary-22");
    bundle.arg("--image=file=amdgcn.bc,triple=amdgcn-amd-amdhsa,arch=gfx942");
    bundle
        .args(["--image=file=nvptx.bc,triple=nvptx64-nvidia-cuda,arch=sm_80", "-o", "bundle"])
        .run()
}

#[test]
fn ptx_and_bitcode_in_each_wrapping() -> Result<()> {
    let outside = crate::outside::folder()?;
    let (folder, prefix) = (outside.path(), install::lay_out(outside.path().join("prefix"))?);
    write_images(folder)?;
    for (name, targets) in [("both", ["cpu", "compute_80"]), ("gpus", ["gfx942", "compute_80"])] {
        let mut olcc = command_in(folder, prefix.tool("olcc"));
        olcc.args(targets.iter().flat_map(|target| ["--target", target]));
        olcc.args(["-DANSWER=3", "ask.c", "-o", name]).run()?;
    }
    let mut cc = command("cc");
    cc.arg("conformance/clients/load.c").arg("-I").arg(prefix.include());
    let library = prefix.compat().join("libLLVMOffload.so.22.1");
    cc.args(link_arguments(&library)).arg("-o").arg(folder.join("load")).run()?;

    let load = |image: &str| -> Command {
        let mut load = command_in(folder, folder.join("load"));
        load.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", folder).arg(image);
        load
    };
    let on_cpu = |image: &str, answer: u32| {
        expect(load(image).env("OFFLOAD_DEVICES", "cpu"), &format!("the answer is {answer}\n"))
    };
    let cached = || fs::read_dir(folder.join(".cache/liboffload")).map_or(0, Iterator::count);
    on_cpu("both", 3)?;
    ensure!(cached() == 0, "the CPU's own code was not preferred");
    for (image, answer) in [("gpus", 3), ("90.ptx", 90), ("fatbin", 90), ("nvptx.bc", 1)] {
        on_cpu(image, answer)?;
    }
    on_cpu("bundle", 1)?;
    ensure!(cached() == 4, "the same code was not found again in another wrapping");
    let baseline = [("OFFLOAD_DEVICES", "cpu"), ("OFFLOAD_CPU_ISA", "baseline")];
    expect(load("70.ptx").envs(baseline), "the answer is 70\n")?;

    for (driver, image, answer) in [(Driver::Cuda, "nvptx.bc", 1), (Driver::Hsa, "amdgcn.bc", 2)] {
        let simulator = Simulator::build(driver)?.environment("");
        for image in [image, "bundle"] {
            let mut load = load(image);
            load.envs(simulator.clone()).env("OFFLOAD_DEVICES", "gpu");
            expect(&mut load, &format!("the answer is {answer}\n"))?;
        }
    }

    fs::remove_file(prefix.tool("olcc"))?;
    let said = load("90.ptx").env("OFFLOAD_DEVICES", "cpu").env_remove("PATH").output()?.stdout;
    let advice =
        format!("install liboffload's kernel compiler as {}", prefix.tool("olcc").display());
    ensure!(str::from_utf8(&said)?.contains(&advice), "{}", String::from_utf8_lossy(&said));
    Ok(())
}
