//! Tries the installed product as a user would, after moving it to a folder with an awkward name.

use anyhow::{Context, Result, ensure};
use apigen::{Level, Spec};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use xtask::install::{self, Prefix, link_arguments};
use xtask::once::once;
use xtask::shell::{CommandExt, command, scratch};
use xtask::sim::{Driver, Simulator};
use xtask::startup::{Client, Footprint, footprint, mib};
use xtask::{abi, demo, generate};

const LIBRARY_LIMIT_MIB: f64 = 3.0;
const RESIDENT_LIMIT_MIB: f64 = 8.0;

/// The tree that these tests share.
fn moved() -> Result<Prefix> {
    let folder = scratch("product")?;
    let prefix = Prefix(folder.join("moved, with spaces and é"));
    once("product", || {
        fs::remove_dir_all(&folder)?;
        Ok(fs::rename(install::lay_out(folder.join("first"))?.0, &prefix.0)?)
    })?;
    Ok(prefix)
}

/// Each library exports its functions under its version, and nothing else.
#[test]
fn exports() -> Result<()> {
    let prefix = moved()?;
    let sources = generate::sources()?;
    let spec = Spec::parse(&sources)?;
    let all: Vec<_> = spec.functions.iter().map(|function| function.name.to_owned()).collect();
    let compat = Level::RELEASED.map(|level| {
        let names = spec.functions_of(level).map(|(name, _)| name).collect();
        (prefix.compat().join(level.soname()), "VERS1.0", names)
    });
    for (library, version, names) in
        [(prefix.library(), "OFFLOAD_1", all)].into_iter().chain(compat)
    {
        let twins = names
            .iter()
            .flat_map(|name| ["", "WithCodeLoc"].map(|twin| format!("{name}{twin}@@{version}")));
        let expected: BTreeSet<_> = twins.chain([version.to_owned()]).collect();
        let found = abi::exports(&library)?;
        let odd: Vec<_> = found.symmetric_difference(&expected).collect();
        ensure!(odd.is_empty(), "{} should not differ in {odd:?}", library.display());
    }
    let dynamic = command("readelf").arg("--dynamic").arg(prefix.library()).text()?;
    ensure!(dynamic.contains("[liboffload.so.1]") && dynamic.contains("NODELETE"), "{dynamic}");
    ensure!(!dynamic.contains("LLVM") && !dynamic.contains("stdc++"), "{dynamic}");
    Ok(())
}

/// It defines the API and nothing else, and behaves like the shared library beside other Rust code.
#[test]
fn static_library() -> Result<()> {
    let (prefix, folder) = (moved()?, scratch("product")?);
    let symbols = |kind| {
        let mut nm = command("nm");
        nm.args(["--extern-only", "--just-symbols", kind]).arg(prefix.static_library()).text()
    };
    let shared = abi::exports(&prefix.library())?;
    let shared: BTreeSet<_> =
        shared.iter().filter_map(|it| it.strip_suffix("@@OFFLOAD_1")).collect();
    let defined = symbols("--defined-only")?;
    ensure!(defined.lines().collect::<BTreeSet<_>>() == shared, "it defines:\n{defined}");
    ensure!(!symbols("--undefined-only")?.contains("__cxa_thread_atexit"), "it is not wrapped");

    let (mut rustc, program) = (command("rustc"), folder.join("beside"));
    rustc.args(["--edition=2024", "-", "-lstatic=offload", "-L"]).arg(prefix.lib());
    rustc.arg("-o").arg(&program).filter(
        r#"#[global_allocator]
        static HEAP: std::alloc::System = std::alloc::System;
        unsafe extern "C" { safe fn olInit() -> usize; }
        fn main() { assert_eq!(olInit(), 0); }"#,
    )?;
    // With no shutdown, only the library's .fini_array completes this file.
    let profile = folder.join("profile.json");
    command(program).env("OFFLOAD_PROFILE", &profile).stderr(Stdio::null()).run()?;
    serde_json::from_slice::<serde_json::Value>(&fs::read(profile)?).context("the profile")?;
    Ok(())
}

/// Holds an installed library to its limits, apart from time. A GPU's driver is not counted.
#[test]
fn size_and_memory() -> Result<()> {
    let prefix = &moved()?;
    let mut client = Client::build("checked", prefix, &prefix.library())?.command();
    // Where there is no AMD GPU, an installed HSA runtime must stay unloaded.
    client.env("OFFLOAD_DEVICES", if Path::new("/dev/kfd").exists() { "cpu" } else { "hsa,cpu" });
    let (size, Footprint { resident_mib, objects }) = (mib(&prefix.library())?, footprint(client)?);
    println!("liboffload.so: {size:.2} MiB; a process that starts it: {resident_mib:.1} MiB");
    ensure!(size <= LIBRARY_LIMIT_MIB, "the library should be at most {LIBRARY_LIMIT_MIB} MiB");
    ensure!(
        resident_mib < RESIDENT_LIMIT_MIB,
        "the process should be under {RESIDENT_LIMIT_MIB} MiB"
    );
    for object in objects {
        let name = object.file_name().unwrap_or_default().to_string_lossy();
        let allowed = [
            "liboffload.so",
            "libc.so",
            "libm.so",
            "libgcc_s.so",
            "ld-linux",
            "libdl.so",
            "libpthread.so",
        ];
        ensure!(allowed.iter().any(|start| name.starts_with(start)), "it should not need {name}");
    }
    Ok(())
}

#[test]
fn completions() -> Result<()> {
    let prefix = moved()?;
    const COMPLETE: &str = r#"source "$0"; COMP_WORDS=("$1" "$2"); COMP_CWORD=1
        [[ $(complete -p "$1") =~ -F\ ([^ ]+) ]]; "${BASH_REMATCH[1]}" "$1" "$2" "$1"
        echo "${COMPREPLY[@]}""#;
    for (tool, typed, expected) in [("olcc", "--ta", "--target\n"), ("ol-info", "--j", "--json\n")]
    {
        let script = prefix.0.join("share/bash-completion/completions").join(tool);
        let offered =
            command("bash").args(["-c", COMPLETE]).arg(script).args([tool, typed]).text()?;
        ensure!(offered == expected, "{tool} {typed} completes to {offered:?}");
    }
    Ok(())
}

#[test]
fn headers() -> Result<()> {
    let (prefix, folder) = (moved()?, scratch("product")?);
    const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"];
    let headers = Level::ALL
        .map(|level| ["OffloadAPI.h", "OffloadExt.h"].map(|it| install::header(level, it)));
    for compiler in ["gcc", "clang-22"] {
        for (language, standard) in [("c", "-std=c11"), ("c++", "-std=c++17")] {
            for header in headers.as_flattened() {
                let mut compile = command(compiler);
                compile.args(STRICT).args(["-fsyntax-only", standard, "-x", language, "-", "-I"]);
                // LLVM's own clients name the header without its folder.
                compile
                    .arg(prefix.include().join("offload"))
                    .filter(&format!("#include <{header}>\n"))?;
            }
        }
    }
    let (mut compile, program) = (command("g++"), folder.join("printing"));
    compile
        .args(STRICT)
        .args(["-std=c++17", "conformance/clients/printing.cpp", "-I"])
        .arg(prefix.include());
    compile
        .args(link_arguments(&prefix.lib().join("liboffload.so")))
        .arg("-o")
        .arg(&program)
        .run()?;
    let printed = command(program).text()?;
    let expected = "OLX_PLATFORM_BACKEND_CPU
unknown enumerator
{.Dimensions = 2, .NumGroups = {.x = 3, .y = 4, .z = 1}, .GroupSize = {.x = 5, .y = 6, .z = 1}, \
.DynSharedMemory = 7}
{.Code = OL_ERRC_NOT_FOUND, .Details = gone}
OL_ERRC_NOT_FOUND OL_SUCCESS
.Program = nullptr, .Name = step, .Kind = OL_SYMBOL_KIND_KERNEL, .Symbol = nullptr
";
    ensure!(printed == expected, "OffloadPrint.hpp printed:\n{printed}");
    Ok(())
}

#[test]
fn ol_info() -> Result<()> {
    let prefix = moved()?;
    let ol_info = |name, value| {
        let mut ol_info = command(prefix.tool("ol-info"));
        ol_info.env(name, value);
        ol_info
    };
    let report = ol_info("OFFLOAD_CPU_THREADS", "3").arg("--json").text()?;
    let report: serde_json::Value = serde_json::from_str(&report)?;
    let mut platforms = report["platforms"].as_array().into_iter().flatten();
    let cpu = platforms.find(|platform| platform["backend"] == "cpu").context("no CPU platform")?;
    let device = &cpu["devices"][0];
    ensure!(
        device["type"] == "cpu" && device["compute_units"] == 3 && device["warp_size"] == 32,
        "{cpu}"
    );
    let text = ol_info("OFFLOAD_CPU_DEVICES", "0").text()?;
    ensure!(
        text.contains("No devices: OFFLOAD_CPU_DEVICES is 0") && text.contains(": Host\n"),
        "{text}"
    );
    let refusal = ol_info("OFFLOAD_CPU_THREADS", "-1").output()?;
    let message = String::from_utf8_lossy(&refusal.stderr);
    ensure!(
        refusal.status.code() == Some(1) && message.contains("OFFLOAD_CPU_THREADS"),
        "{message}"
    );
    Ok(())
}

/// A loader that asks for one of LLVM's libraries without its version gets ours.
#[test]
fn plain_names() -> Result<()> {
    let (prefix, folder) = (moved()?, scratch("product")?);
    let loader = folder.join("loader");
    command("cc").args(["conformance/clients/loader.c", "-ldl", "-o"]).arg(&loader).run()?;
    let [first, second] = [22, 23].map(|level| prefix.llvm(Level(level)).join("lib"));
    for (path, name, function, version) in [
        (&prefix.compat(), "libLLVMOffload.so", "olInit", "22.1"),
        (&prefix.compat(), "libomptarget.so", "__tgt_register_lib", "22.1"),
        (&first, "libLLVMOffload.so", "olInit", "22.1"),
        (&first, "libomptarget.so", "__tgt_register_lib", "22.1"),
        (&second, "libLLVMOffload.so", "olInit", "23.1"),
    ] {
        let found = command(&loader).args([name, function]).env("LD_LIBRARY_PATH", path).text()?;
        let expected = prefix.compat().join(format!("{name}.{version}")).canonicalize()?;
        ensure!(Path::new(&found).canonicalize()? == expected, "{name} is {found}");
    }
    Ok(())
}

/// A binary that was built against LLVM's library runs on ours, with every kind of device.
#[test]
fn llvms_client() -> Result<()> {
    let prefix = moved()?;
    let [cuda, hsa] = [Simulator::build(Driver::Cuda)?, Simulator::build(Driver::Hsa)?];
    let path = std::env::join_paths([prefix.compat(), cuda.0, hsa.0])?;
    let output = command("llvm-offload-device-info-22").env("LD_LIBRARY_PATH", path).output()?;
    let [listing, complaints] =
        [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(output.status.success() && complaints.is_empty(), "{}: {complaints}", output.status);
    let platforms = ["CUDA", "AMDGPU", "CPU"].map(|name| format!("Platform Name: {name}\n"));
    ensure!(
        platforms.iter().all(|line| listing.contains(line)) && listing.contains("Type: CPU\n"),
        "{listing}"
    );
    Ok(())
}

#[test]
fn the_demo() -> Result<()> {
    let printed = demo::build()?.text()?;
    print!("{printed}");
    ensure!(printed.contains("product is correct") && printed.contains("GFLOP/s"), "no result");
    if !printed.contains("executor: native") {
        // The standard library rounds a fractional quota down, and we round it up.
        let cores = std::thread::available_parallelism()?.get();
        let on_all =
            [cores, cores + 1].iter().any(|n| printed.contains(&format!("worker threads: {n}\n")));
        ensure!(printed.contains("executor: vector") && on_all, "not vectorised on {cores} cores");
    }
    Ok(())
}
