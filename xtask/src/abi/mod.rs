//! Holds the product to the record of its released ABI, in `conformance/abi/`.
//!
//! The record is a set of one-line facts for each header and library. Facts may be added, but each
//! that is on record must stay true.

mod header;

use crate::install::{self, Prefix, copy_tree, link_arguments};
use crate::shell::{CommandExt, command, files, root, scratch};
use crate::sim::{Driver, Simulator};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Facts = BTreeSet<String>;

fn folder() -> PathBuf {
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
fn current(prefix: &Prefix) -> Result<BTreeMap<String, Facts>> {
    let mut all = BTreeMap::new();
    for (level, path) in [(22, "offload/OffloadExt.h"), (23, "offload/level23/OffloadExt.h")] {
        all.insert(format!("level{level}.txt"), header::facts(&prefix.include().join(path))?);
    }
    let compat = fs::read_dir(prefix.compat())?.map(|entry| Ok(entry?.path()));
    for library in compat.chain([anyhow::Ok(prefix.library())]) {
        let library = library?;
        if library.is_symlink() {
            continue;
        }
        let name = library.file_name().unwrap_or_default().display();
        all.insert(format!("{name}.txt"), library_facts(&library)?);
    }
    Ok(all)
}

fn recorded(name: &str) -> Result<Facts> {
    Ok(fs::read_to_string(folder().join(name))?.lines().map(String::from).collect())
}

/// Fails if a recorded fact is no longer true, and otherwise counts the new ones.
fn compare(current: &BTreeMap<String, Facts>) -> Result<usize> {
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

pub fn check() -> Result<()> {
    let prefix = install::stage()?;
    match compare(&current(&prefix)?)? {
        0 => println!("the ABI is as released"),
        added => println!("{added} facts are new; `cargo xtask abi` records them for the release"),
    }
    notices_changes()?;
    released_images_run(&prefix)
}

/// The check can fail: each of these edits to a copy of the header breaks a recorded fact.
fn notices_changes() -> Result<()> {
    const EDITS: [(&str, &str, &str); 5] = [
        ("OL_ERRC_HOST_IO = 2", "OL_ERRC_HOST_IO = 99", "OL_ERRC_HOST_IO"),
        ("olMemFree(void *", "olMemFree(char *", "function olMemFree:"),
        ("uint32_t y;", "uint32_t w; uint32_t y;", "ol_dimensions_t.z"),
        (
            "size_t DynSharedMemory;",
            "size_t DynSharedMemory; int More;",
            "ol_kernel_launch_size_args_t: size",
        ),
        ("cb_t)(void *UserData)", "cb_t)(int UserData)", "ol_host_function_cb_t"),
    ];
    let copy = scratch("abi/edited")?;
    copy_tree("include/offload", &["h"], &copy)?;
    let mut text = fs::read_to_string(copy.join("OffloadAPI.h"))?;
    for (from, to, _) in EDITS {
        text = text.replace(from, to);
    }
    fs::write(copy.join("OffloadAPI.h"), text)?;
    let (was, is) = (recorded("level22.txt")?, header::facts(&copy.join("OffloadExt.h"))?);
    for (_, edit, fact) in EDITS {
        ensure!(was.difference(&is).any(|it| it.contains(fact)), "`{edit}` goes unnoticed");
    }
    Ok(())
}

fn released_images_run(prefix: &Prefix) -> Result<()> {
    let build = |name: &str| -> Result<_> {
        let (mut cc, program) = (command("cc"), scratch("abi")?.join(name));
        cc.arg(folder().join(name).with_extension("c")).arg("-I").arg(prefix.include());
        cc.args(link_arguments(&prefix.library())).arg("-o").arg(&program).run()?;
        Ok(program)
    };
    let (load, load_waits) = (build("load")?, build("load_waits")?);
    // In version 1, a loop with a barrier in it never lets another group run.
    let versions: [(u32, &[&str]); 2] =
        [(1, &["tickets", "in_turn"]), (2, &["tickets", "in_turn", "by_groups"])];
    for (version, waiting_kernels) in versions {
        let start = |program, image: &str, devices: &str| {
            let mut start = command(program);
            start.arg(folder().join(format!("{image}-v{version}.bin")));
            start.env("OFFLOAD_DEVICES", devices);
            start
        };
        for executor in ["vector", "reference"] {
            let setting = [("OFFLOAD_CPU_EXECUTOR", executor)];
            for image in ["image", "bundle"] {
                start(&load, image, "cpu").arg(executor).envs(setting).run()?;
            }
            start(&load_waits, "waits", "cpu").args(waiting_kernels).envs(setting).run()?;
        }
        for (driver, devices) in [(Driver::Cuda, "cuda"), (Driver::Hsa, "hsa")] {
            let simulator = Simulator::build(driver)?.environment("");
            start(&load, "bundle", devices).arg("native").envs(simulator).run()?;
        }
        println!("the images of format version {version} run");
    }
    Ok(())
}
