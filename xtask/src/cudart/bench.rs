//! `cargo xtask bench-cudart`: what the layer adds to a launch, a texture's fetch, a small program's build
//! and run, and cuBLAS beside OpenBLAS.

use super::nvcc;
use crate::install::{self, Prefix};
use crate::packages;
use crate::shell::{CommandExt, command, scratch};
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

fn median(runs: usize, command: &mut Command) -> Result<Duration> {
    let mut once = || {
        let start = Instant::now();
        command.run().map(|()| start.elapsed())
    };
    let mut times = (0..runs).map(|_| once()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[runs / 2])
}

pub fn run() -> Result<()> {
    let folder = scratch("bench-cudart")?;
    // What is installed has no debug information for the loader to map.
    let prefix = install::lay_out(folder.join("prefix"))?;
    let [launch, image, small] = ["launch", "launch.bin", "small"].map(|name| folder.join(name));
    let source = "tools/bench/cudart/launch.cu";
    nvcc(&prefix).args(["-O2", source, "-loffload", "-o"]).arg(&launch).run()?;
    command(prefix.tool("olcc")).args([source, "-I", "include", "-o"]).arg(&image).run()?;
    println!("| Measure | Time |\n| --- | ---: |");
    command(launch).arg(image).run()?;
    let texture = folder.join("texture");
    nvcc(&prefix).args(["-O2", "tools/bench/cudart/texture.cu", "-o"]).arg(&texture).run()?;
    command(texture).run()?;
    let build = median(5, nvcc(&prefix).args(["tools/bench/cudart/small.cu", "-o"]).arg(&small))?;
    println!("| building a small program | {:.2} s |", build.as_secs_f64());
    println!("| its whole run | {:.1} ms |", median(101, &mut command(small))?.as_secs_f64() * 1e3);
    sgemm(&prefix, &folder.join("sgemm"))?;
    thrust(&prefix, &folder)
}

fn thrust(prefix: &Prefix, folder: &Path) -> Result<()> {
    let (cccl, source) = (super::cccl(super::CCCL)?, "tools/bench/cudart/thrust.cu");
    let [ours, theirs] = ["thrust", "thrust-openmp"].map(|name| folder.join(name));
    let build =
        median(1, nvcc(prefix).env("CCCL_ROOT", &cccl).args(["-O2", source, "-o"]).arg(&ours))?;
    let mut peer = command("g++");
    peer.args(["-O3", "-march=native", "-fopenmp", "-std=c++17", "-x", "c++", source, "-I"]);
    peer.arg(cccl.join("include/cccl")).arg("-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP");
    peer.arg("-o").arg(&theirs).run()?;
    let times = |program: &Path| -> Result<Vec<f64>> {
        let printed = command(program).env("OFFLOAD_DEVICES", "cpu").text()?;
        Ok(printed.lines().map(str::parse).collect::<Result<_, _>>()?)
    };
    println!(
        "\n| Thrust, 16 million keys | Time | On OpenMP | Ratio |\n| --- | ---: | ---: | ---: |"
    );
    for ((name, own), peer) in
        ["reduce", "scan", "sort"].iter().zip(times(&ours)?).zip(times(&theirs)?)
    {
        println!("| {name} | {own:.1} ms | {peer:.1} ms | {:.2} |", own / peer);
    }
    println!("| building that program | {:.0} s | | |", build.as_secs_f64());
    Ok(())
}

fn sgemm(prefix: &Prefix, program: &Path) -> Result<()> {
    packages::require(&[packages::BLAS])?;
    let flags = ["-O2", "tools/bench/cudart/sgemm.cpp", "-lcublas", "-l:libopenblas.so.0", "-o"];
    nvcc(prefix).args(flags).arg(program).run()?;
    command(program).env("OFFLOAD_DEVICES", "cpu").run()
}
