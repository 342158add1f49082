//! The suite's cases, read from its source so that tests can be listed before anything is built.

use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::fs;
use xtask::cts::build::Flavor;
use xtask::cts::run::Runner;
use xtask::cts::site::{Backend, Site};
use xtask::shell::{files, root};
use xtask::test::Length;

/// Each as `Group.Case`.
pub type Cases = BTreeSet<String>;

pub fn read() -> Result<Cases> {
    let mut cases = Cases::new();
    for file in files(&root().join("conformance/suite"), &["cpp"])? {
        for rest in fs::read_to_string(file)?.split("\nTEST_F(").skip(1) {
            let names = rest.split(')').next().and_then(|names| names.split_once(','));
            cases.extend(names.map(|(group, case)| format!("{}.{}", group.trim(), case.trim())));
        }
    }
    Ok(cases)
}

/// Whether a filter in GoogleTest's form takes a case. Of its wildcards, this knows only `*`.
pub fn matches(filter: &str, case: &str) -> bool {
    let (taken, left_out) = filter.split_once('-').unwrap_or((filter, ""));
    let any = |patterns: &str| patterns.split(':').any(|pattern| fits(pattern, case));
    (taken.is_empty() || any(taken)) && !any(left_out)
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| (0..=text.len()).any(|at| fits(rest, &text[at..])))
}

/// No case is lost because [`read`] or [`matches`] disagrees with GoogleTest.
pub fn are_those_of_the_program() -> Result<()> {
    let (host, cases) = (Some(Backend::Host), read()?);
    let runner = Runner::new(&Site::choose(host)?, &Flavor::Plain, host, Length::Quick)?;
    for filter in crate::plans::all(Length::current())?.iter().map(|plan| &plan.filter) {
        let listed: Cases = runner.tests(Some(filter))?.into_iter().collect();
        let ours = cases.iter().filter(|case| matches(filter, case)).cloned().collect();
        let odd: Vec<_> = listed.symmetric_difference(&ours).collect();
        ensure!(odd.is_empty(), "{filter} differs in {odd:?}; start each case's line with TEST_F");
    }
    Ok(())
}
