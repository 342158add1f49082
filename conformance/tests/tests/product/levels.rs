//! Builds source that was written for each of LLVM's releases, by each route.

use crate::outside::{build, configure, expect};
use anyhow::{Context, Result};
use apigen::Level;
use std::fs;
use std::path::Path;
use xtask::install::{self, Prefix, link_arguments};
use xtask::shell::{CommandExt, command_in, root};

pub fn check(prefix: &Prefix, folder: &Path) -> Result<()> {
    let mut lists = String::from(
        "cmake_minimum_required(VERSION 3.20)\nproject(levels CXX)\nfind_package(Offload REQUIRED)\n",
    );
    for Level(level) in Level::ALL {
        lists += &format!(
            "add_executable(cmake{level} main.cpp)
            target_compile_definitions(cmake{level} PRIVATE LEVEL={level})
            target_link_libraries(cmake{level} PRIVATE Offload::level{level})\n"
        );
    }
    install::write(&folder.join("CMakeLists.txt"), &lists)?;
    fs::copy(root().join("conformance/clients/llvm_source.cpp"), folder.join("main.cpp"))?;
    configure(folder, prefix, &["-G", "Ninja", "-DCMAKE_CXX_STANDARD=17"])?;
    build(folder)?;
    for level in Level::ALL {
        through_pkg_config(prefix, folder, level)?;
        let mut programs = vec![format!("build/cmake{}", level.0), "pkg-config".into()];
        if Level::RELEASED.contains(&level) {
            through_llvms_layout(prefix, folder, level)?;
            programs.push("llvm".into());
        }
        for program in &programs {
            let expected = format!("level {}: OL_SUCCESS", level.0);
            expect(&mut command_in(folder, folder.join(program)), &expected)
                .with_context(|| format!("{program} at level {}", level.0))?;
        }
    }
    println!("each level builds through CMake, pkg-config and LLVM's layout");
    Ok(())
}

fn through_pkg_config(prefix: &Prefix, folder: &Path, level: Level) -> Result<()> {
    const SCRIPT: &str = r#"flags=$(pkg-config --cflags --libs "offload-level$0")
        eval "c++ -std=c++17 -DLEVEL=$0 main.cpp $flags -o pkg-config""#;
    let mut shell = command_in(folder, "sh");
    shell.args(["-ec", SCRIPT, &level.0.to_string()]);
    shell.env("PKG_CONFIG_PATH", prefix.pkg_config()).run()
}

/// With the paths that Unified Runtime's build takes from an installed LLVM.
fn through_llvms_layout(prefix: &Prefix, folder: &Path, level: Level) -> Result<()> {
    let (llvm, mut cxx) = (prefix.llvm(level), command_in(folder, "c++"));
    cxx.args(["-std=c++17", &format!("-DLEVEL={}", level.0), "main.cpp", "-o", "llvm"]);
    cxx.arg("-I").arg(llvm.join("include/offload")).arg("-I").arg(llvm.join("include"));
    cxx.args(link_arguments(&llvm.join("lib/libLLVMOffload.so"))).run()
}
