//! Finds `liboffload.so`, unless the runtime is linked statically.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(all(feature = "static", not(feature = "dynamic"))) {
        return;
    }
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    if let Err(message) = link_installed_library() {
        println!("cargo::error={message}");
    }
}

fn link_installed_library() -> Result<(), String> {
    let mut query = Command::new("pkg-config");
    let answer = query.args(["--variable=libdir", "offload"]).output();
    let answer = answer.map_err(|cause| format!("cannot run pkg-config: {cause}"))?;
    let folder = String::from_utf8_lossy(&answer.stdout).trim_end().replace("\\ ", " ");
    let library = fs::canonicalize(PathBuf::from(folder).join("liboffload.so.1")).map_err(|_| {
        "pkg-config finds no liboffload; install it, and add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH"
    })?;
    println!("cargo::rerun-if-changed={}", library.display());

    // A dependency cannot give a program an rpath, but `cargo run` and `cargo test` put this
    // folder on the loader's path.
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    for name in ["liboffload.so", "liboffload.so.1"] {
        let _ = fs::remove_file(out.join(name));
        std::os::unix::fs::symlink(&library, out.join(name))
            .map_err(|cause| format!("cannot write to {}: {cause}", out.display()))?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=offload");
    Ok(())
}
