//! What the library costs a process that only starts it, lists the devices and shuts it down.

use crate::install::{self, Prefix, link_arguments};
use crate::outside::command_in;
use crate::packages;
use crate::shell::{CommandExt, command, root, scratch};
use crate::sim::LLVM_LIBRARY;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const MIB: f64 = (1 << 20) as f64;
const LIBRARY_LIMIT_MIB: f64 = 3.0;
const RESIDENT_LIMIT_MIB: f64 = 8.0;
const ROUNDS: usize = 101;

struct Client(PathBuf);

struct Footprint {
    resident_mib: f64,
    objects: Vec<PathBuf>,
}

impl Client {
    fn build(name: &str, prefix: &Prefix, library: &Path) -> Result<Self> {
        let (mut cc, program) = (command("cc"), scratch("startup")?.join(name));
        cc.args(["-O2", "conformance/startup/client.c", "-I"]).arg(prefix.include());
        cc.args(link_arguments(library)).arg("-o").arg(&program).run()?;
        Ok(Self(program))
    }

    fn command(&self) -> Command {
        command_in(root(), &self.0)
    }

    /// From the start of the process to its end.
    fn milliseconds(&self) -> Result<f64> {
        let (mut command, started) = (self.command(), Instant::now());
        command.run()?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    }
}

fn footprint(mut client: Command) -> Result<Footprint> {
    let report = client.arg("report").text()?;
    let values = |key| report.lines().filter_map(move |line: &str| line.strip_prefix(key));
    let kib = values("VmHWM:").next().context("the client reports no peak memory")?;
    let resident_mib = kib.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0;
    Ok(Footprint { resident_mib, objects: values("object:").map(PathBuf::from).collect() })
}

fn mib(path: &Path) -> Result<f64> {
    Ok(fs::metadata(path)?.len() as f64 / MIB)
}

/// Holds an installed library to its limits, apart from time. A GPU's driver is not counted.
pub fn check(prefix: &Prefix) -> Result<()> {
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

/// `cargo xtask bench-startup`.
pub fn bench() -> Result<()> {
    packages::require(&[&["liboffload-22-dev"]])?;
    let prefix = install::lay_out(scratch("startup")?.join("prefix"))?;
    let libraries = [PathBuf::from(LLVM_LIBRARY), prefix.library()];
    let clients = [
        Client::build("llvm", &prefix, &libraries[0])?,
        Client::build("ours", &prefix, &libraries[1])?,
    ];
    // They take turns, so that a change in the machine's load meets both.
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (client, times) in clients.iter().zip(&mut times) {
            times.push(client.milliseconds()?);
        }
    }
    let mut columns = Vec::new();
    for ((client, library), mut times) in clients.iter().zip(&libraries).zip(times) {
        times.sort_by(f64::total_cmp);
        let Footprint { resident_mib, objects } = footprint(client.command())?;
        let loaded = objects.iter().map(|object| mib(object)).sum::<Result<f64>>()?;
        columns.push([times[ROUNDS / 2], resident_mib, loaded, mib(library)?]);
    }
    println!("| Measure | LLVM | liboffload | Ratio |\n| --- | ---: | ---: | ---: |");
    let rows = [
        "the whole process, ms",
        "peak resident memory, MiB",
        "shared objects loaded, MiB",
        "the library alone, MiB",
    ];
    for (row, name) in rows.iter().enumerate() {
        let (llvms, ours) = (columns[0][row], columns[1][row]);
        println!("| {name} | {llvms:.2} | {ours:.2} | {:.1} |", llvms / ours);
    }
    Ok(())
}
