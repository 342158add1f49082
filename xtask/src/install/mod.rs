//! Building the product, and laying it out under a prefix.
//!
//! No file names a prefix other than `/usr`, so the tree can be moved.

mod levels;
mod link;
pub mod llvm;

pub use levels::header;
pub use link::{link_arguments, link_library, shared_object};

use crate::cudart::libraries;
use crate::once::once;
use crate::shell::{CommandExt, cargo, command, files, root, scratch, target};
use crate::{cudart, openmp, packages};
use anyhow::{Context, Result};
use apigen::Level;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const SONAME: &str = "liboffload.so.1";
const TOOLS: [&str; 2] = ["olcc", "ol-info"];

/// An installed tree.
pub struct Prefix(pub PathBuf);

impl Prefix {
    pub fn tool(&self, name: &str) -> PathBuf {
        self.0.join("bin").join(name)
    }

    pub fn include(&self) -> PathBuf {
        self.0.join("include")
    }

    pub fn lib(&self) -> PathBuf {
        self.0.join("lib")
    }

    pub fn library(&self) -> PathBuf {
        self.lib().join(SONAME)
    }

    pub fn static_library(&self) -> PathBuf {
        self.lib().join("liboffload.a")
    }

    pub fn pkg_config(&self) -> PathBuf {
        self.lib().join("pkgconfig")
    }

    pub fn compat(&self) -> PathBuf {
        self.lib().join("offload/compat")
    }
}

/// `cargo xtask install`.
pub fn run(prefix: &Path) -> Result<()> {
    // SAFETY: `umask` has no preconditions. Others must be able to use what is installed.
    unsafe { libc::umask(0o022) };
    let mut prefix = std::path::absolute(prefix)?;
    let is_system = prefix == Path::new("/usr");
    if let Some(staging) = env::var_os("DESTDIR").filter(|folder| !folder.is_empty()) {
        prefix = std::path::absolute(staging)?.join(prefix.strip_prefix("/")?);
    }
    let prefix = lay_out(prefix)?;
    if is_system {
        tie_to_usr(&prefix)?;
    }
    println!("Installed in {}", prefix.0.display());
    Ok(())
}

/// For a tree that will be `/usr`: makes pkg-config leave out the folders that are searched anyway,
/// which would otherwise come before a program's own.
pub fn tie_to_usr(prefix: &Prefix) -> Result<()> {
    pkg_config_files()?.into_iter().try_for_each(|(name, text)| {
        let text = text.replace("${pcfiledir}/../..", "/usr").replace(" -Wl,-rpath,${libdir}", "");
        write(&prefix.pkg_config().join(name), &text)
    })
}

/// Builds everything, and installs it under an absolute path.
pub fn lay_out(prefix: PathBuf) -> Result<Prefix> {
    let (staged, prefix) = (stage()?, Prefix(prefix));
    once("static-library", || link::link_static(&runtime_archive(), &staged.static_library()))?;
    copy(&staged.static_library(), &prefix.static_library())?;
    let compat = Level::RELEASED.map(|level| staged.compat().join(level.soname()));
    let programs = TOOLS.map(|tool| staged.tool(tool)).into_iter().chain(compat);
    let layers = [openmp::library(&staged), cudart::library(&staged), cudart::locator(&staged)];
    let libraries = libraries::ALL.iter().flat_map(|it| [it.file(&staged), it.locator(&staged)]);
    for program in programs.chain([staged.library()]).chain(layers).chain(libraries) {
        replace(&prefix.0.join(program.strip_prefix(&staged.0)?), |new| {
            command("strip").arg("--strip-unneeded").arg(&program).arg("-o").arg(new).run()
        })?;
    }
    link_development_name(&prefix)?;
    levels::lay_out(&prefix)?;
    cudart::lay_out(&prefix)?;
    copy_headers(&prefix)?;
    write_package_files(&prefix)?;
    write_completions(&staged, &prefix)?;
    copy_documents(&prefix)?;
    Ok(prefix)
}

/// Builds the tools and the shared libraries, and puts them with debug information under `target/`.
pub fn stage() -> Result<Prefix> {
    let prefix = Prefix(scratch("prefix")?);
    once("prefix", || build_into(&prefix))?;
    Ok(prefix)
}

/// All at once, even for one of them: alone, a package gets other features and so is built again.
pub fn build_packages() -> Result<()> {
    let libraries =
        ["offload-capi", "offload-cublas", "offload-cudart", "offload-curand", "offload-omp"];
    let packages = libraries.into_iter().chain(TOOLS).flat_map(|name| ["--package", name]);
    once("packages", || cargo("build").arg("--release").args(packages).run())
}

fn build_into(prefix: &Prefix) -> Result<()> {
    if llvm::named_prefix().is_none() {
        packages::require(&[packages::BUILD])?;
    }
    build_packages()?;
    copy_headers(prefix)?;
    write_package_files(prefix)?;
    for tool in TOOLS {
        copy(&target().join("release").join(tool), &prefix.tool(tool))?;
    }
    link_library(&runtime_archive(), &prefix.library(), &["-Wl,-z,defs"])?;
    link_development_name(prefix)?;
    Level::RELEASED.into_iter().try_for_each(|level| link::link_compat(prefix, level))?;
    openmp::link(prefix)?;
    cudart::link(prefix)?;
    libraries::ALL.iter().try_for_each(|it| it.link(prefix))?;
    cudart::lay_out(prefix)?;
    levels::lay_out(prefix)
}

fn runtime_archive() -> PathBuf {
    target().join("release/liboffload_capi.a")
}

fn link_development_name(prefix: &Prefix) -> Result<()> {
    make_link(&prefix.lib().join("liboffload.so"), SONAME)
}

/// Makes `path` a symbolic link.
pub fn make_link(path: &Path, target: impl AsRef<Path>) -> Result<()> {
    replace(path, |new| Ok(symlink(target, new)?))
}

fn copy_headers(prefix: &Prefix) -> Result<()> {
    copy_tree("include", &["h", "hpp"], &prefix.include())
}

/// A file of `packaging/`, with the version filled in.
pub fn template(name: &str) -> Result<String> {
    Ok(fs::read_to_string(root().join("packaging").join(name))?.replace("@VERSION@", VERSION))
}

/// The name and the text of each.
fn pkg_config_files() -> Result<Vec<(String, String)>> {
    let mut files = vec![("offload.pc".into(), template("offload.pc.in")?)];
    for level in Level::ALL {
        let text = template("offload-level.pc.in")?.replace("@LEVEL@", &level.0.to_string());
        let text = text.replace("@ROOT@", &levels::include_root(level));
        files.push((format!("offload-level{}.pc", level.0), text));
    }
    Ok(files)
}

fn write_package_files(prefix: &Prefix) -> Result<()> {
    let cmake = prefix.lib().join("cmake/Offload");
    for (name, text) in pkg_config_files()? {
        write(&prefix.pkg_config().join(name), &text)?;
    }
    let levels = Level::ALL.map(|level| level.0.to_string()).join(" ");
    let config = template("OffloadConfig.cmake")?.replace("@LEVELS@", &levels);
    write(&cmake.join("OffloadConfig.cmake"), &config)?;
    write(&cmake.join("OffloadConfigVersion.cmake"), &template("OffloadConfigVersion.cmake.in")?)
}

fn write_completions(staged: &Prefix, prefix: &Prefix) -> Result<()> {
    for tool in TOOLS {
        for (shell, path) in [
            ("bash", format!("share/bash-completion/completions/{tool}")),
            ("zsh", format!("share/zsh/site-functions/_{tool}")),
            ("fish", format!("share/fish/vendor_completions.d/{tool}.fish")),
        ] {
            let script = command(staged.tool(tool)).args(["--completions", shell]).text()?;
            write(&prefix.0.join(path), &script)?;
        }
    }
    Ok(())
}

/// The spec, and the manual with all that it links to.
fn copy_documents(prefix: &Prefix) -> Result<()> {
    const EXAMPLES: &[&str] = &["c", "cpp", "cu", "h", "comp", "rs", "toml", "txt", "md"];
    copy_tree("api-spec", &["yaml", "md"], &prefix.0.join("share/offload/api-spec"))?;
    let manual = prefix.0.join("share/doc/liboffload");
    copy_tree("docs", &["md", "svg"], &manual.join("docs"))?;
    copy_tree("examples", EXAMPLES, &manual.join("examples"))?;
    let makefile = "examples/layers/Makefile";
    copy(&root().join(makefile), &manual.join(makefile))?;
    for name in ["README.md", "CHANGELOG.md", "LICENSE"] {
        copy(&root().join(name), &manual.join(name))?;
    }
    make_link(&manual.join("api-spec"), "../../offload/api-spec")
}

/// Copies the files with these endings from a folder of the repository.
pub fn copy_tree(folder: &str, endings: &[&str], to: &Path) -> Result<()> {
    let from = root().join(folder);
    files(&from, endings)?
        .iter()
        .try_for_each(|file| copy(file, &to.join(file.strip_prefix(&from)?)))
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if fs::read(to).is_ok_and(|old| fs::read(from).is_ok_and(|new| new == old)) {
        return Ok(());
    }
    replace(to, |new| {
        fs::copy(from, new)?;
        // The checkout's umask has no say in who may use what is installed.
        let is_program = fs::metadata(new)?.permissions().mode() & 0o100 != 0;
        Ok(fs::set_permissions(
            new,
            PermissionsExt::from_mode(if is_program { 0o755 } else { 0o644 }),
        )?)
    })
}

/// Leaves the file alone if it has this text already.
pub fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    replace(path, |new| Ok(fs::write(new, text)?))
}

/// Has `write` make a file beside `path`, then renames it: a running program keeps the old file.
pub fn replace(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    // SAFETY: this system call has no preconditions. glibc has `gettid` only since 2.30.
    let new = path.with_extension(format!("new-{}", unsafe { libc::syscall(libc::SYS_gettid) }));
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        write(&new)?;
        anyhow::Ok(fs::rename(&new, path)?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}
