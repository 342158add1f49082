//! `cargo xtask test` and `cargo xtask stress`: they install and build what the tests share, and
//! start nextest, whose settings are in `.config/nextest.toml`.

use crate::cts::build::{self, Flavor};
use crate::cts::site::{Backend, Site};
use crate::cts::tally;
use crate::shell::{CommandExt, build_release, cargo, target};
use crate::{lint, packages};
use anyhow::{Result, ensure};
use nvidia_tools::Toolkit;
use std::env;
use std::process::Command;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Quick,
    Long,
}

impl Length {
    /// The form that this process was asked for.
    pub fn current() -> Self {
        let (name, long) = Self::Long.variable();
        if env::var(name).is_ok_and(|value| value == long) { Self::Long } else { Self::Quick }
    }

    /// Tests read this variable to choose between their forms.
    pub fn variable(self) -> (&'static str, &'static str) {
        ("OFFLOAD_STRESS", if self == Self::Long { "1" } else { "0" })
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// Run only these steps, which docs/maintainers/testing.md lists, or the tests with this in their names
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Passed on to `cargo nextest run`
    #[arg(last = true, value_name = "NEXTEST")]
    nextest: Vec<String>,
}

/// The steps that are not tests of the workspace's own build.
const COMMANDS: [&str; 4] = ["lint-rust", "lint-c", "doc-tests", "loom"];

/// The steps of `conformance/tests` whose names also occur in those of other tests.
const AMBIGUOUS: [&str; 14] = [
    "abi",
    "architecture",
    "bench",
    "conda",
    "cts-cuda",
    "cts-hsa",
    "cudart",
    "docs",
    "examples",
    "links",
    "loading",
    "openmp",
    "packages",
    "product",
];

/// A filter in nextest's language.
fn filterset(filter: &str) -> String {
    let step = |name| format!("package(conformance-tests) & test(/^{name}::/)");
    match filter {
        "rust" => "not package(conformance-tests)".into(),
        "gen" => step("generated"),
        "from-git" => step("from_git"),
        _ if AMBIGUOUS.contains(&filter) => step(filter),
        _ => format!("test(~{})", filter.replace(',', "\\,")),
    }
}

/// Goes on after a failure.
pub fn run(length: Length, options: &Options) -> Result<()> {
    packages::require(&[
        packages::BUILD,
        packages::GENERATE,
        packages::CONFORMANCE,
        packages::NVIDIA_TOOLS,
        packages::TEST,
        packages::BLAS,
        packages::OUTSIDE,
    ])?;
    packages::require_component("rustfmt", "fmt")?;
    packages::require_component("clippy", "clippy")?;
    packages::require_nextest()?;

    let is_whole = options.filters.is_empty();
    let names = |step| options.filters.iter().any(|filter| filter == step);
    let lints = |step| names(step) || is_whole && length == Length::Quick;
    let filters = options.filters.iter().filter(|filter| !COMMANDS.contains(&filter.as_str()));
    let filtersets: Vec<_> = filters.map(|it| format!("--filterset={}", filterset(it))).collect();
    let nextest = || {
        let mut nextest = cargo("nextest");
        let profile = if length == Length::Long { "stress" } else { "default" };
        nextest.args(["run", "--locked", "--profile", profile]).envs([length.variable()]);
        nextest
    };
    let tests = || {
        // With a filter, each test builds what it needs, so that nothing else is built.
        if is_whole {
            prepare()?;
        }
        nextest().arg("--workspace").args(&filtersets).args(&options.nextest).run()
    };
    let doc_tests =
        || cargo("test").args(["--workspace", "--doc", "--locked", "--no-fail-fast"]).run();
    let loom = || with_loom(nextest()).args(&options.nextest).run();
    type Part<'a> = (&'a str, bool, &'a dyn Fn() -> Result<()>);
    let parts: [Part; 5] = [
        ("lint-rust", lints("lint-rust"), &lint::rust),
        ("lint-c", lints("lint-c"), &lint::c),
        ("tests", is_whole || !filtersets.is_empty(), &tests),
        ("doc-tests", is_whole || names("doc-tests") || names("rust"), &doc_tests),
        ("loom", is_whole || names("loom"), &loom),
    ];

    tally::clear()?;
    let mut summary = Vec::new();
    for (name, _, part) in parts.into_iter().filter(|part| part.1) {
        println!("\n==> {name}");
        let started = Instant::now();
        let passed = part().map_err(|error| eprintln!("error: {error:#}")).is_ok();
        summary.push((name, passed, started.elapsed().as_secs()));
    }
    println!();
    tally::print()?;
    for (name, passed, seconds) in &summary {
        println!("{name:<10} {:<6} {seconds:>5} s", if *passed { "ok" } else { "FAILED" });
    }
    ensure!(summary.iter().all(|part| part.1), "some failed; run one alone by giving its name");
    Ok(())
}

/// Does the long builds on all cores, so that no test waits for them or runs beside them.
fn prepare() -> Result<()> {
    for toolkit in Toolkit::ALL {
        toolkit.header().and_then(|_| toolkit.ptxas())?;
    }
    let site = Site::choose(Some(Backend::Host))?;
    for flavor in [Flavor::Plain, Flavor::Races] {
        build::suite(&site, &flavor)?;
    }
    ["cuda-sim", "hsa-sim", "bench", "driver-overhead"].into_iter().try_for_each(build_release)
}

/// Loom takes the place of the locks and atomics, so its models need a build of their own.
fn with_loom(mut nextest: Command) -> Command {
    nextest.args(["host", "core", "gpu"].map(|name| format!("--package=offload-{name}")));
    nextest.args(["--lib", "--filterset=test(/(^|::)models::/)", "--target-dir"]);
    nextest.arg(target().join("loom")).env("RUSTFLAGS", "--cfg loom -Copt-level=1 -Cdebuginfo=0");
    nextest
}
