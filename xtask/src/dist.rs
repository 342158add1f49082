//! `cargo xtask dist`.

pub mod conda;

use crate::install::{self, Prefix, VERSION, replace};
use crate::shell::{CommandExt, command, on_path, scratch, target};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Packages {
    pub tarball: PathBuf,
    pub deb: PathBuf,
}

/// The folder that the tarball unpacks to.
pub fn name() -> String {
    format!("liboffload-{VERSION}-x86_64-linux")
}

pub fn run(output: Option<PathBuf>) -> Result<Packages> {
    let output = output_folder(output)?;
    let work = tempfile::tempdir_in(scratch("tmp")?)?;
    let tree = install::lay_out(work.path().join(name()))?;
    let packages = Packages {
        tarball: output.join(format!("{}.tar.gz", name())),
        deb: output.join(format!("liboffload_{VERSION}_amd64.deb")),
    };
    tarball(work.path(), &packages.tarball)?;
    deb(tree, &work.path().join("deb"), &packages.deb)?;
    Ok(packages)
}

fn output_folder(named: Option<PathBuf>) -> Result<PathBuf> {
    Ok(std::path::absolute(named.unwrap_or_else(|| target().join("dist")))?)
}

fn make_readable(folder: &Path) -> Result<()> {
    command("chmod").args(["-R", "u=rwX,go=rX,a-s"]).arg(folder).run()
}

fn tarball(work: &Path, path: &Path) -> Result<()> {
    make_readable(work)?;
    replace(path, |new| {
        let mut tar = command("tar");
        tar.args(["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--force-local"]);
        tar.arg("--file").arg(new).arg("--directory").arg(work).arg(name()).run()
    })?;
    println!("Wrote {}", path.display());
    Ok(())
}

/// Moves `tree` to `usr/` under `root`, and packs that.
fn deb(tree: Prefix, root: &Path, path: &Path) -> Result<()> {
    ensure!(on_path("dpkg-deb"), "the Debian package needs dpkg-deb; install dpkg");
    let usr = Prefix(root.join("usr"));
    fs::create_dir_all(root)?;
    fs::rename(tree.0, &usr.0)?;
    install::tie_to_usr(&usr)?;
    // Debian's zsh has a folder of its own for packages.
    let (zsh, manual) = (usr.0.join("share/zsh"), usr.0.join("share/doc/liboffload"));
    fs::rename(zsh.join("site-functions"), zsh.join("vendor-completions"))?;
    fs::copy(manual.join("LICENSE"), manual.join("copyright"))?;

    let usage = command("du").args(["-sk", "--apparent-size"]).arg(root).text()?;
    let control = install::template("control.in")?
        .replace("@KIB@", usage.split('\t').next().unwrap_or_default())
        .replace("@GLIBC@", &glibc_version()?);
    install::write(&root.join("DEBIAN/control"), &control)?;
    install::write(&root.join("DEBIAN/triggers"), "activate-noawait ldconfig\n")?;
    install::write(
        &root.join("DEBIAN/shlibs"),
        &format!("liboffload 1 liboffload (>= {VERSION})\n"),
    )?;
    make_readable(root)?;
    replace(path, |new| {
        let mut dpkg = command("dpkg-deb");
        dpkg.args(["--root-owner-group", "-Zgzip", "-z6", "--build"])
            .args([root, new])
            .text()
            .map(drop)
    })?;
    println!("Wrote {}", path.display());
    Ok(())
}

fn glibc_version() -> Result<String> {
    let answer = command("getconf").arg("GNU_LIBC_VERSION").text()?;
    Ok(answer.trim().strip_prefix("glibc ").context("the C library is not glibc")?.into())
}
