//! The LLVM that the product is built with: the system's, or one that the builder names.

use crate::shell::{CommandExt, command, on_path};
use anyhow::{Context, Result};
use std::env;
use std::path::PathBuf;

/// Names LLVM's prefix, also to the crate `llvm-sys`.
pub const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";

pub fn named_prefix() -> Option<PathBuf> {
    env::var_os(PREFIX_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// LLVM's OpenMP runtime for the host.
pub fn libomp() -> Result<PathBuf> {
    let config = match named_prefix() {
        Some(prefix) => prefix.join("bin/llvm-config"),
        None if on_path("llvm-config-22") => "llvm-config-22".into(),
        None => "llvm-config".into(),
    };
    let folder = command(config).arg("--libdir").text()?;
    Ok(PathBuf::from(folder.trim_end_matches('\n')).join("libomp.so"))
}

/// The name that it has where programs run: `libomp.so.5` on Debian, and `libomp.so` elsewhere.
pub fn libomp_soname() -> Result<String> {
    let library = libomp()?;
    let headers = command("objdump").arg("-p").arg(&library).text()?;
    let name = headers.lines().find_map(|line| line.trim().strip_prefix("SONAME"));
    Ok(name.with_context(|| format!("{} has no SONAME", library.display()))?.trim().into())
}
