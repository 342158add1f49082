//! `cargo xtask dist --conda`.
//!
//! The product is built from source with conda-forge's compilers, as the manual tells users to, and
//! rattler-build packs the result. So a second run builds only what has changed.

use super::make_readable;
use crate::install::{VERSION, llvm, replace};
use crate::packages;
use crate::shell::{CommandExt, cargo, command_in, files, path_with, root, scratch};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Package {
    pub file: PathBuf,
    /// A local channel that has the file. Only from a channel does conda install a package's dependencies.
    pub channel: PathBuf,
}

pub fn run(output: Option<PathBuf>) -> Result<Package> {
    let output = super::output_folder(output)?;
    let rattler_build = packages::conda("rattler-build", "rattler-build")?.join("bin");
    let work = tempfile::tempdir_in(scratch("tmp")?)?;
    let (tree, built) = (work.path().join("tree"), work.path().join("channel"));
    build(&tree)?;
    make_readable(&tree)?;

    let mut pack = command_in(work.path(), rattler_build.join("rattler-build"));
    pack.args([
        "build",
        "--quiet",
        "--log-style=plain",
        "--channel=conda-forge",
        "--package-format=conda:9",
    ]);
    pack.arg("--recipe").arg(root().join("packaging/conda/recipe.yaml"));
    pack.arg("--output-dir").arg(&built).env("PATH", path_with(&rattler_build)?);
    pack.env("OFFLOAD_VERSION", VERSION).env("OFFLOAD_TREE", &tree).run()?;

    let package =
        files(&built.join("linux-64"), &["conda"])?.pop().context("it wrote no package")?;
    let name = package.file_name().unwrap_or_default();
    let made = Package { file: output.join(name), channel: output.join("channel") };
    // Not `fs::copy`: only its owner may read what rattler-build has written.
    let copy = |from: &Path, to: &Path| replace(to, |new| Ok(fs::write(new, fs::read(from)?)?));
    copy(&package, &made.file)?;
    copy(&package, &made.channel.join("linux-64").join(name))?;
    for index in ["linux-64/repodata.json", "noarch/repodata.json"] {
        copy(&built.join(index), &made.channel.join(index))?;
    }
    println!("Wrote {}, and the channel {}", made.file.display(), made.channel.display());
    Ok(made)
}

/// The environment that the package is built in.
pub fn build_environment() -> Result<PathBuf> {
    packages::conda_environment("build", &root().join("packaging/conda/environment.yml"))
}

fn build(tree: &Path) -> Result<()> {
    let environment = build_environment()?;
    let mut install = cargo("xtask");
    install.args(["install", "--prefix"]).arg(tree);
    install.env("PATH", path_with(&environment.join("bin"))?);
    install.env(llvm::PREFIX_VARIABLE, &environment);
    // Cargo does not notice that `cc` is another one, so this build has a folder of its own.
    install.env("CARGO_TARGET_DIR", environment.join("target"));
    for variable in ["DESTDIR", "LD_LIBRARY_PATH", "OLCC_CLANG"] {
        install.env_remove(variable);
    }
    install.run()
}
