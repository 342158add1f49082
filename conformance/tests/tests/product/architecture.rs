//! Holds the crates to the dependencies that `docs/maintainers/architecture.md` gives them.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use xtask::shell::{CommandExt, cargo, root};

const PAGE: &str = "docs/maintainers/architecture.md";

#[test]
fn crates_use_what_the_page_says() -> Result<()> {
    let page = fs::read_to_string(root().join(PAGE))?;
    let mut drawn: BTreeMap<_, _> = page.lines().filter_map(row).collect();
    let listing = cargo("metadata").args(["--no-deps", "--format-version=1"]).text()?;
    let listing: Value = serde_json::from_str(&listing)?;
    for package in items(&listing["packages"]) {
        let name = package["name"].as_str().context("a package has a name")?;
        let own = items(&package["dependencies"]).filter(|it| it["path"].is_string());
        let actual: BTreeSet<_> =
            own.filter(|it| it["kind"].is_null()).filter_map(|it| it["name"].as_str()).collect();
        match drawn.remove(name) {
            Some(uses) => ensure!(uses == actual, "{name} uses {actual:?}; {PAGE} says {uses:?}"),
            None => ensure!(!name.starts_with("offload"), "{PAGE} lacks {name}"),
        }
    }
    ensure!(drawn.is_empty(), "{PAGE} has crates that do not exist: {:?}", drawn.keys());
    Ok(())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// A crate's name, and those that it uses.
fn row(line: &str) -> Option<(&str, BTreeSet<&str>)> {
    let cells: Vec<_> = line.strip_prefix("| `")?.split('|').collect();
    let [name, _job, uses, ""] = cells[..] else { return None };
    Some((name.strip_suffix("` ")?, uses.split('`').skip(1).step_by(2).collect()))
}
