//! Builds from a git URL: the Rust example as a project of its own, and `cargo install`.
//!
//! It gives the commands as a user would, which takes minutes, and so is only in the long form.

use crate::outside::{edit, expect};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::install::{self, Prefix, copy_tree};
use xtask::shell::{CommandExt, cargo, command, command_in, root, scratch};
use xtask::sim::{Driver, Simulator};

const CORRECT: &str = "saxpy is correct";

#[test]
fn example_and_tools_build() -> Result<()> {
    let (url, outside) = (snapshot()?, crate::outside::folder()?);
    let outside = outside.path();
    let cargo_in = |folder: &Path, subcommand| {
        let mut cargo = cargo(subcommand);
        cargo.current_dir(folder).env_remove("LD_LIBRARY_PATH");
        // Not our own folder: `cargo install` would take our artifacts for its own, however old.
        cargo.env("CARGO_TARGET_DIR", outside.join("target"));
        cargo
    };

    let project = outside.join("project");
    write_project(&project, &url)?;
    expect(&mut cargo_in(&project, "run"), CORRECT).context("cargo run")?;
    let mut simulated = cargo_in(&project, "run");
    simulated.envs(Simulator::build(Driver::Cuda)?.environment(""));
    expect(&mut simulated, "correct on Simulated").context("the CUDA simulator")?;
    follows_the_kernel(&project, cargo_in(&project, "run"))?;
    links_dynamically(cargo_in(&project, "run")).context("the feature `dynamic`")?;

    let (mut install, tools) = (cargo_in(outside, "install"), Prefix(outside.join("tools")));
    install.args(["--git", &url, "olcc", "ol-info", "--root"]).arg(&tools.0).run()?;
    expect(&mut command_in(outside, tools.tool("ol-info")), "Platform CPU")?;
    let mut olcc = command_in(&project, tools.tool("olcc"));
    olcc.arg("src/saxpy.cu").run()?;
    expect(command_in(&project, tools.tool("olcc")).args(["--list", "saxpy.bin"]), "saxpy")
        .map(drop)
}

/// Commits the working tree to a repository under `target/`, and gives its URL. The same files give
/// the same commit, which Cargo then need not build again.
fn snapshot() -> Result<String> {
    let repository = scratch("from-git")?.join("liboffload.git");
    if repository.exists() {
        fs::remove_dir_all(&repository)?;
    }
    let git = || {
        let mut git = command("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_DIR", &repository)
            .env_remove("GIT_INDEX_FILE");
        for role in ["AUTHOR", "COMMITTER"] {
            let facts =
                [("NAME", "xtask"), ("EMAIL", "xtask@localhost"), ("DATE", "2000-01-01T00:00Z")];
            git.envs(facts.map(|(fact, value)| (format!("GIT_{role}_{fact}"), value)));
        }
        git
    };
    git().args(["init", "--quiet", "--bare", "--initial-branch=main"]).run()?;
    git().env("GIT_WORK_TREE", root()).args(["add", "--all"]).run()?;
    git().env("GIT_WORK_TREE", root()).args(["commit", "--quiet", "--message=Snapshot"]).run()?;
    let escape = |&byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let path: String = repository.as_os_str().as_encoded_bytes().iter().map(escape).collect();
    Ok(format!("file://{path}"))
}

fn write_project(project: &Path, url: &str) -> Result<()> {
    copy_tree("examples/rust", &["toml", "rs", "cu"], project)?;
    edit(&project.join("Cargo.toml"), |manifest| {
        let by_url = |text: String, name| {
            text.replace(&format!("path = \"../../crates/{name}\""), &format!("git = \"{url}\""))
        };
        ["offload", "offload-build"].into_iter().fold(manifest.into(), by_url)
    })?;
    // The allocator is the program's to choose.
    edit(&project.join("src/main.rs"), |main| {
        format!(
            "{main}#[global_allocator]\nstatic HEAP: std::alloc::System = std::alloc::System;\n"
        )
    })
}

/// A change to the kernel is compiled, and its error shown.
fn follows_the_kernel(project: &Path, mut run: Command) -> Result<()> {
    let kernel = project.join("src/saxpy.cu");
    edit(&kernel, |source| source.replace("x[i]", "typo[i]"))?;
    let messages = String::from_utf8_lossy(&run.output()?.stderr).into_owned();
    ensure!(messages.contains("undeclared identifier 'typo'"), "after an edit:\n{messages}");
    edit(&kernel, |source| source.replace("typo[i]", "x[i]"))
}

fn links_dynamically(mut run: Command) -> Result<()> {
    run.args(["--features", "offload/dynamic"])
        .env("PKG_CONFIG_PATH", install::stage()?.pkg_config());
    // The runner takes the program's path, with the environment that Cargo has made for it.
    let runner = "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER";
    expect(&mut run, CORRECT)?;
    expect(run.env(runner, "ldd"), "liboffload.so.1 => /").map(drop)
}
