//! Proves from the spec that the suite tests all of it. A test prints each fact that it has
//! asserted, so only what ran and passed counts.

use super::run::{DeviceRun, Outcome};
use crate::generate;
use anyhow::{Result, ensure};
use apigen::{Enum, Spec};
use std::collections::HashSet;

/// The facts that these runs have shown, one a line.
pub fn shown(runs: &[DeviceRun]) -> String {
    let passed = runs.iter().flat_map(|run| &run.tests).filter(|it| it.outcome == Outcome::Passed);
    let lines = passed.flat_map(|test| test.output.lines());
    lines.filter_map(|line| line.strip_prefix("covered: ")).flat_map(|fact| [fact, "\n"]).collect()
}

pub fn prove(shown: &str) -> Result<()> {
    let covered: HashSet<_> = shown.lines().collect();
    let sources = generate::sources()?;
    let spec = Spec::parse(&sources)?;
    let mut facts: Vec<_> = spec.enums.iter().flat_map(Enum::properties).collect();
    let properties = facts.len();
    for function in &spec.functions {
        let (name, errors) = (function.name, spec.errors(function));
        // What only a GPU can do is shown on a CPU by its refusal, and by native.cpp on the GPUs.
        let needs_gpu = name.contains("Native") || name.contains("RPC");
        let result = if needs_gpu { "UNSUPPORTED" } else { "SUCCESS" };
        facts.extend(["", "WithCodeLoc"].map(|twin| format!("{name}{twin} OL_ERRC_{result}")));
        facts.extend(errors.iter().map(|(code, _)| format!("{name} {}", spec.error_name(code))));
    }
    let functions = spec.functions.len();
    let errors = facts.len() - properties - 2 * functions;
    facts.retain(|fact| !covered.contains(fact.as_str()));
    ensure!(
        facts.is_empty(),
        "the spec declares what no test shows:\n    {}",
        facts.join("\n    ")
    );
    println!(
        "The suite shows all {functions} functions, {errors} errors and {properties} properties."
    );
    Ok(())
}
