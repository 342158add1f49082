//! Compiles the code in the manual, and runs the commands that are marked for it.

mod blocks;

use anyhow::{Context, Result, bail, ensure};
use blocks::Block;
use nvidia_tools::Toolkit;
use std::path::Path;
use std::{env, fs};
use xtask::install::{self, Prefix};
use xtask::shell::{CommandExt, command_in, files, in_parallel, root};

const FRAGMENT_HEADERS: [&str; 5] =
    ["offload/OffloadExt.h", "stdio.h", "stdlib.h", "string.h", "unistd.h"];
const FRAGMENT_VARIABLES: &str = "ol_device_handle_t Device, Host; ol_queue_handle_t Queue; \
    ol_event_handle_t Event; ol_program_handle_t Program; ol_symbol_handle_t Kernel;";

#[test]
fn code_is_sound() -> Result<()> {
    // The pages' commands are those that one types, which take no care of spaces in the prefix.
    let outside = tempfile::tempdir()?;
    let prefix = install::lay_out(outside.path().join("prefix"))?;
    let results = in_parallel(&files(root(), &["md"])?, |page| check_page(page, &prefix));
    let (mut checked, mut failed) = (0, 0);
    for result in results {
        match result {
            Ok(blocks) => checked += blocks,
            Err(error) => {
                eprintln!("{error:#}");
                failed += 1;
            }
        }
    }
    ensure!(failed == 0, "the code of {failed} pages is wrong");
    ensure!(checked > 0, "no code was found");
    println!("{checked} blocks of code are sound");
    Ok(())
}

/// Gives the number of blocks that there was something to do with.
fn check_page(page: &Path, prefix: &Prefix) -> Result<usize> {
    let (text, folder) = (fs::read_to_string(page)?, tempfile::tempdir()?);
    let mut checked = 0;
    for block in blocks::parse(&text) {
        let place = || format!("{}:{}", page.display(), block.line);
        checked += usize::from(check_block(&block, folder.path(), prefix).with_context(place)?);
    }
    Ok(checked)
}

fn check_block(block: &Block, folder: &Path, prefix: &Prefix) -> Result<bool> {
    if let Some(name) = block.value("file") {
        install::write(&folder.join(name), &block.text)?;
    }
    if let Some(path) = block.value("from") {
        return is_excerpt(&block.text, path).map(|()| true);
    }
    match block.language {
        // A page that names its files builds them with its own commands.
        _ if block.value("file").is_some() => {}
        "sh" if block.is("run") => run(&block.text, folder, prefix)?,
        "c" | "cpp" | "cuda" | "hip" => compile(block, folder, prefix)?,
        "rust" | "cmake" => bail!("this block needs from=PATH or file=NAME"),
        "" | "sh" | "console" | "text" | "toml" | "yaml" | "json" | "make" => return Ok(false),
        other => bail!("nothing checks the language {other:?}"),
    }
    Ok(true)
}

fn is_excerpt(text: &str, path: &str) -> Result<()> {
    let unindented =
        |text: &str| text.lines().flat_map(|line| [line.trim(), "\n"]).collect::<String>();
    let whole =
        fs::read_to_string(root().join(path)).with_context(|| format!("cannot read {path}"))?;
    ensure!(unindented(&whole).contains(&unindented(text)), "this is no excerpt of {path}");
    Ok(())
}

fn run(script: &str, folder: &Path, prefix: &Prefix) -> Result<()> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([prefix.0.join("bin")].into_iter().chain(env::split_paths(&inherited)))?;
    let mut bash = command_in(folder, "bash");
    bash.args(["-eo", "pipefail", "-c", &format!("exec 2>&1\n{script}")]).env("PATH", path);
    bash.env("PREFIX", &prefix.0).env("PKG_CONFIG_PATH", prefix.pkg_config()).text().map(drop)
}

/// A fragment becomes the body of a function.
fn whole_file(block: &Block) -> String {
    if !block.is("fragment") {
        return block.text.clone();
    }
    let (includes, statements): (Vec<_>, Vec<_>) =
        block.text.lines().partition(|line| line.starts_with("#include"));
    let headers: String = FRAGMENT_HEADERS.map(|name| format!("#include <{name}>\n")).concat();
    let (includes, given, statements) = (includes.join("\n"), block.given, statements.join("\n"));
    format!(
        "{includes}\n{headers}{FRAGMENT_VARIABLES}\n{given}\nvoid fragment(void) {{\n{statements}\n}}\n"
    )
}

fn compile(block: &Block, folder: &Path, prefix: &Prefix) -> Result<()> {
    let ending = if block.language == "cuda" { "cu" } else { block.language };
    let (name, text) = (format!("line-{}.{ending}", block.line), whole_file(block));
    fs::write(folder.join(&name), &text)?;
    if ["cu", "hip"].contains(&ending) || text.contains("<gpuintrin.h>") {
        return command_in(folder, prefix.tool("olcc")).arg(name).run();
    }
    let mut clang = command_in(folder, "clang-22");
    clang.args(["-fsyntax-only", "-Wall", "-Werror", &name, "-I"]).arg(prefix.include());
    if block.is("fragment") {
        clang.arg("-Wno-unused");
    }
    if !text.contains("#include") {
        // A lone declaration must agree with the header's.
        clang.args(["-include", "offload/OffloadExt.h"]);
    }
    if text.contains("#pragma omp") {
        clang.args(["-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"]);
    }
    if text.contains("<cuda.h>") {
        clang.arg("-isystem").args(Toolkit::Cuda12.header()?.parent());
    }
    clang.run()
}
