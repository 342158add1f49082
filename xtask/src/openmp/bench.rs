//! `cargo xtask bench-openmp`: one binary on our library and on LLVM's.

use super::programs::{self, BENCH};
use crate::shell::CommandExt;
use crate::{install, packages};
use anyhow::{Context, Result};

/// The libraries take turns, and each case keeps its best round, since noise only adds time.
const ROUNDS: usize = 3;

pub fn run() -> Result<()> {
    packages::require(&[&["clang-tools-22", "liboffload-22-dev"]])?;
    let prefix = install::stage()?;
    programs::build(&prefix, &[BENCH])?;
    let mut cases: Vec<(String, [f64; 2])> = Vec::new();
    for _ in 0..ROUNDS {
        for (side, mut program) in
            [BENCH.on_llvms()?, BENCH.on_ours(&prefix)?].into_iter().enumerate()
        {
            for (index, line) in program.arg("printTimes").text()?.lines().enumerate() {
                let (time, name) = line.split_once(' ').context("a line has no name")?;
                if index == cases.len() {
                    cases.push((name.into(), [f64::INFINITY; 2]));
                }
                cases[index].1[side] = cases[index].1[side].min(time.parse()?);
            }
        }
    }
    println!("| Case | LLVM, ns | Ours, ns | Times as fast |\n| --- | ---: | ---: | ---: |");
    for (name, [llvms, ours]) in &cases {
        println!("| {name} | {llvms:.0} | {ours:.0} | {:.1} |", llvms / ours);
    }
    let logarithms: f64 = cases.iter().map(|(_, [llvms, ours])| (llvms / ours).ln()).sum();
    println!("| geometric mean | | | {:.1} |", (logarithms / cases.len() as f64).exp());
    Ok(())
}
