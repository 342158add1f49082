//! `cargo xtask test` and `cargo xtask stress`: the same kind of steps, in quick and long forms.

use crate::shell::{CommandExt, cargo, target};
use crate::{abi, cts, docs, fuzz, generate, lint, outside, packages, product};
use anyhow::{Result, ensure};
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Quick,
    Long,
}

impl Length {
    /// Tests read this variable to choose between their forms.
    pub fn variable(self) -> (&'static str, &'static str) {
        ("OFFLOAD_STRESS", if self == Self::Long { "1" } else { "0" })
    }
}

type Step = (&'static str, fn(Length) -> Result<()>);

/// What `test` runs first.
const QUICK_ONLY: &[Step] = &[
    ("gen", |_| generate::run(true)),
    ("lint-rust", |_| lint::rust()),
    ("lint-c", |_| lint::c()),
    ("architecture", |_| crate::architecture::check()),
    ("links", |_| docs::links()),
    ("product", |_| product::check()),
    ("abi", |_| abi::check()),
    ("packages", |_| outside::packages::check()),
    ("examples", |_| outside::examples::check()),
    ("docs", |_| docs::code()),
    ("bench", |_| crate::bench::run(&["--quick".into()])),
];

/// What both commands run.
const BOTH: &[Step] = &[
    ("rust", rust_tests),
    ("from-git", outside::git::check),
    ("loom", loom_models),
    ("fuzz", fuzz::run),
    ("cts-host", |length| conformance(cts::Backend::Host, length)),
    ("cts-crowded", cts::crowded::run),
    ("kernel-checker", cts::check_checker),
    ("cts-cuda", |length| conformance(cts::Backend::Cuda, length)),
    ("cts-cuda-llvm", cts::check_cuda_simulator),
    ("cts-hsa", cts::check_hsa),
    ("cts-hsa-llvm", cts::check_hsa_simulator),
    ("cts-level-23", cts::check_level_23),
    ("cts-bundle", cts::check_bundle),
    ("openmp", crate::openmp::test),
    ("memory-checker", cts::checkers::memory),
    ("race-checker", cts::checkers::races),
];

/// What `stress` runs last.
const LONG_ONLY: &[Step] = &[("planted-faults", |_| cts::planted::run())];

/// Runs the `chosen` steps, or all of them, and goes on after a failure.
pub fn run(length: Length, chosen: &[String]) -> Result<()> {
    let mut steps = match length {
        Length::Quick => [QUICK_ONLY, BOTH].concat(),
        Length::Long => [BOTH, LONG_ONLY].concat(),
    };
    let names: Vec<_> = steps.iter().map(|step| step.0).collect();
    for name in chosen {
        ensure!(names.contains(&name.as_str()), "no step {name:?}; there are: {}", names.join(" "));
    }
    steps.retain(|step| chosen.is_empty() || chosen.iter().any(|name| name == step.0));

    packages::require(&[
        packages::BUILD,
        packages::GENERATE,
        packages::CONFORMANCE,
        packages::NVIDIA_TOOLS,
        packages::TEST,
        packages::OUTSIDE,
    ])?;
    packages::require_component("rustfmt", "fmt")?;
    packages::require_component("clippy", "clippy")?;
    let mut summary = Vec::new();
    for (name, step) in steps {
        println!("\n==> {name}");
        let started = Instant::now();
        let passed = step(length).map_err(|error| eprintln!("error: {error:#}")).is_ok();
        summary.push((name, passed, started.elapsed().as_secs()));
    }
    println!();
    for (name, passed, seconds) in &summary {
        println!("{name:<16} {:<6} {seconds:>5} s", if *passed { "ok" } else { "FAILED" });
    }
    let failed = summary.iter().filter(|step| !step.1).count();
    println!("steps: {} passed, {failed} failed", summary.len() - failed);
    ensure!(failed == 0, "some steps failed; run one alone by giving its name");
    Ok(())
}

fn rust_tests(length: Length) -> Result<()> {
    cargo("test")
        .args(["--workspace", "--locked", "--no-fail-fast"])
        .envs([length.variable()])
        .run()
}

fn loom_models(length: Length) -> Result<()> {
    let mut test = cargo("test");
    test.args(["--package", "offload-host", "--lib", "--target-dir"]).arg(target().join("loom"));
    test.env("RUSTFLAGS", "--cfg loom -Copt-level=1 -Cdebuginfo=0").envs([length.variable()]);
    test.arg("queue::models").run()
}

fn conformance(backend: cts::Backend, length: Length) -> Result<()> {
    cts::run(&cts::Options { backend: Some(backend), ..Default::default() }, length)
}
