//! Installs by each route, and runs the installed copy of the demo through pkg-config and CMake.

use crate::outside::{build, configure, edit, expect};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use xtask::install::{self, Prefix};
use xtask::shell::{CommandExt, cargo, command, command_in, target};
use xtask::{dist, packages};

const CORRECT: &str = "product is correct";

#[test]
fn install() -> Result<()> {
    let outside = crate::outside::folder()?;
    let prefix = staged_and_moved(outside.path())?;
    demo_runs(&prefix, outside.path(), "Unix Makefiles", false)?;
    crate::levels::check(&prefix, &outside.path().join("levels"))
}

#[test]
fn tarball_and_deb() -> Result<()> {
    let outside = crate::outside::folder()?;
    let outside = outside.path();
    let made = dist::run(Some(outside.join("dist")))?;
    let (tarball, deb) =
        (unpacked(&made.tarball, outside)?, installed_by_dpkg(&made.deb, outside)?);
    demo_runs(&tarball, outside, "Ninja", false).context("the tarball")?;
    demo_runs(&deb, outside, "Ninja", true).context("the .deb")
}

fn demo_runs(prefix: &Prefix, outside: &Path, generator: &str, is_system: bool) -> Result<()> {
    let demo = outside.join(if is_system { "system demo" } else { "own demo" });
    fs::rename(prefix.0.join("share/doc/liboffload/examples/matmul"), &demo)?;
    through_pkg_config(prefix, &demo, is_system)?;
    through_cmake(prefix, &demo, generator)?;
    if !is_system {
        follows_changes(&demo)?;
        passes_options(&demo)?;
    }
    Ok(())
}

fn staged_and_moved(outside: &Path) -> Result<Prefix> {
    // Cargo's own files must not get that umask.
    cargo("build").args(["--quiet", "--package", "xtask"]).run()?;
    let mut xtask = command("sh");
    xtask.args(["-c", r#"umask 077 && exec "$0" "$@""#]).arg(target().join("debug/xtask"));
    // If DESTDIR were ignored, this prefix would still be one of ours.
    let prefix = outside.join("opt");
    xtask
        .args(["install", "--prefix"])
        .arg(&prefix)
        .env("DESTDIR", outside.join("stage"))
        .text()?;
    ensure!(!prefix.exists(), "install ignores DESTDIR");
    let moved = Prefix(outside.join("moved prefix"));
    fs::rename(outside.join("stage").join(prefix.strip_prefix("/")?), &moved.0)?;
    let private = command("find").arg(&moved.0).args(["!", "-perm", "-o+r"]).text()?;
    ensure!(private.is_empty(), "only their owner can use:\n{private}");
    apigen::Spec::parse(&apigen::Sources::read(&moved.0.join("share/offload/api-spec"))?)?;
    Ok(moved)
}

fn unpacked(tarball: &Path, outside: &Path) -> Result<Prefix> {
    command_in(outside, "tar").arg("-xf").arg(tarball).run()?;
    Ok(Prefix(outside.join(dist::name())))
}

/// The package goes into a root of its own, so that the machine stays as it is.
fn installed_by_dpkg(deb: &Path, outside: &Path) -> Result<Prefix> {
    if packages::is_debian_12() {
        // That root has none of the dependencies, so this shows that they can be met.
        command("apt-get").args(["--simulate", "-qq", "install"]).arg(deb).text()?;
    }
    let root: PathBuf = outside.join("root");
    fs::create_dir_all(root.join("var/lib/dpkg"))?;
    let mut dpkg = command("dpkg");
    dpkg.args(["--force-not-root,depends,bad-path", "--log=/dev/null", "--root"]).arg(&root);
    let output = dpkg.arg("--install").arg(deb).output()?;
    ensure!(output.status.success(), "dpkg: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Prefix(root.join("usr")))
}

fn through_pkg_config(prefix: &Prefix, demo: &Path, is_system: bool) -> Result<()> {
    // pkg-config escapes the spaces in its answers, for a shell to read.
    const SCRIPT: &str = r#"eval "$(pkg-config "$@" --variable=olcc offload) kernel.c -o matmul.bin"
        eval "cc -O2 main.c $(pkg-config "$@" --cflags --libs offload) -o matmul"
        ./matmul matmul.bin"#;
    let mut shell = command_in(demo, "sh");
    shell.args(["-ec", SCRIPT, "sh"]).env("PKG_CONFIG_PATH", prefix.pkg_config());
    if is_system {
        let mut query = command("pkg-config");
        query.args(["--cflags", "--libs", "offload"]).env("PKG_CONFIG_PATH", prefix.pkg_config());
        let flags = query.text()?;
        ensure!(flags.trim() == "-loffload", "the package's flags name system folders: {flags}");
        // It is not really in /usr.
        shell.arg("--define-prefix").env("LD_LIBRARY_PATH", prefix.lib());
    }
    expect(&mut shell, CORRECT).map(drop)
}

fn through_cmake(prefix: &Prefix, demo: &Path, generator: &str) -> Result<()> {
    configure(demo, prefix, &["-G", generator, "-DCMAKE_BUILD_TYPE=Release"])?;
    build(demo)?;
    expect(&mut command_in(demo, demo.join("build/matmul")), CORRECT).map(drop)
}

/// A header that only the kernel's depfile names rebuilds the image, and nothing else does.
fn follows_changes(demo: &Path) -> Result<()> {
    ensure!(!build(demo)?.contains("Building"), "an unchanged project is built again");
    // With the old image, this group size would give a wrong product.
    edit(&demo.join("matmul.h"), |text| text.replace("TILE 32", "TILE 16"))?;
    edit(&demo.join("CMakeLists.txt"), |text| {
        text.replace("Offload::offload)", "Offload::offload_static)")
    })?;
    build(demo)?;
    let program = demo.join("build/matmul");
    let dynamic = command("readelf").arg("--dynamic").arg(&program).text()?;
    ensure!(!dynamic.contains("liboffload"), "the static target links the shared library");
    expect(&mut command_in(demo, program), CORRECT).map(drop)
}

/// Each keyword of `offload_add_kernels` reaches olcc, also through generator expressions.
fn passes_options(demo: &Path) -> Result<()> {
    const CALL: &str = r#"offload_add_kernels(matmul extra SOURCES "a b/extra.c" TARGETS gfx942
        INCLUDE_DIRECTORIES . "$<$<BOOL:0>:/absent>" "$<1:/absent;/also>" OPTIONS -std=c23
        DEFINITIONS "TEXT=\"a, $b\"" "$<TARGET_PROPERTY:matmul,COMPILE_DEFINITIONS>"
                    "$<1:ONE;TWO=2>")
        add_custom_target(matmul_extra)
    "#;
    const KERNEL: &str = r#"#include <gpuintrin.h>
        #include <matmul.h>
        static_assert(EMBED_IMAGE && __AMDGPU__ && __STDC_VERSION__ > 202300 && sizeof TEXT == 6);
        static_assert(ONE + TWO == 3);
        __gpu_kernel void extra(void) {}
    "#;
    install::write(&demo.join("a b/extra.c"), KERNEL)?;
    let lists = demo.join("CMakeLists.txt");
    fs::write(&lists, fs::read_to_string(&lists)? + CALL)?;
    ensure!(build(demo)?.contains("Building kernel image extra"), "a second image is not built");
    Ok(())
}
