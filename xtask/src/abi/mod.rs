//! Holds the product to the record of its released ABI, in `conformance/abi/`.
//!
//! The record is a set of one-line facts for each header and library. Facts may be added, but each
//! that is on record must stay true.

pub mod header;

use crate::cudart;
use crate::install::{self, Prefix};
use crate::shell::{CommandExt, command, files, root};
use anyhow::{Context, Result, ensure};
use apigen::Level;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub type Facts = BTreeSet<String>;

pub fn folder() -> PathBuf {
    root().join("conformance/abi")
}

/// The symbols that a shared library defines, with their versions.
pub fn exports(library: &Path) -> Result<Facts> {
    let mut nm = command("nm");
    let listing = nm.args(["--dynamic", "--defined-only", "--just-symbols"]).arg(library).text()?;
    Ok(listing.lines().map(String::from).collect())
}

fn library_facts(library: &Path) -> Result<Facts> {
    let headers = command("objdump").arg("--private-headers").arg(library).text()?;
    let soname = headers.lines().find_map(|line| line.trim().strip_prefix("SONAME"));
    let mut facts = exports(library)?;
    facts.insert(format!("SONAME {}", soname.context("a library has no SONAME")?.trim()));
    Ok(facts)
}

/// The facts of a tree, by the name of their file in the record.
pub fn current(prefix: &Prefix) -> Result<BTreeMap<String, Facts>> {
    let mut all = BTreeMap::new();
    for level in Level::ALL {
        let header = prefix.include().join("offload").join(install::header(level, "OffloadExt.h"));
        all.insert(format!("level{}.txt", level.0), header::facts(&header)?);
    }
    let compat = fs::read_dir(prefix.compat())?.map(|entry| Ok(entry?.path()));
    let libraries = cudart::libraries::ALL.iter().map(|it| it.file(prefix));
    let own = [prefix.library(), cudart::library(prefix)].into_iter().chain(libraries);
    for library in compat.chain(own.map(anyhow::Ok)) {
        let library = library?;
        if library.is_symlink() {
            continue;
        }
        let name = library.file_name().unwrap_or_default().display();
        all.insert(format!("{name}.txt"), library_facts(&library)?);
    }
    Ok(all)
}

pub fn recorded(name: &str) -> Result<Facts> {
    Ok(fs::read_to_string(folder().join(name))?.lines().map(String::from).collect())
}

/// Fails if a recorded fact is no longer true, and otherwise counts the new ones.
pub fn compare(current: &BTreeMap<String, Facts>) -> Result<usize> {
    let (mut broken, mut on_record) = (Vec::new(), 0);
    for file in files(&folder(), &["txt"])? {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let (was, is) = (recorded(&name)?, current.get(&*name).cloned().unwrap_or_default());
        broken.extend(was.difference(&is).map(|fact| format!("{name}: {fact}")));
        on_record += was.len();
    }
    ensure!(
        broken.is_empty(),
        "these were released, and are no longer so:\n    {}",
        broken.join("\n    ")
    );
    Ok(current.values().map(Facts::len).sum::<usize>() - on_record)
}

/// `cargo xtask abi`. It never takes a fact away.
pub fn record() -> Result<()> {
    let current = current(&install::stage()?)?;
    let added = compare(&current)?;
    for (name, facts) in &current {
        let lines: String = facts.iter().flat_map(|fact| [fact, "\n"]).collect();
        install::write(&folder().join(name), &lines)?;
    }
    println!("Added {added} facts to conformance/abi");
    Ok(())
}
