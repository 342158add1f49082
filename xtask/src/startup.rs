//! What the library costs a process that only starts it, lists the devices and shuts it down.

use crate::install::{self, Prefix, link_arguments};
use crate::packages;
use crate::shell::{CommandExt, command, command_in, root, scratch};
use crate::sim::LLVM_LIBRARY;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const MIB: f64 = (1 << 20) as f64;
const ROUNDS: usize = 101;

pub struct Client(PathBuf);

pub struct Footprint {
    pub resident_mib: f64,
    pub objects: Vec<PathBuf>,
}

impl Client {
    pub fn build(name: &str, prefix: &Prefix, library: &Path) -> Result<Self> {
        let (mut cc, program) = (command("cc"), scratch("startup")?.join(name));
        cc.args(["-O2", "conformance/startup/client.c", "-I"]).arg(prefix.include());
        cc.args(link_arguments(library)).arg("-o").arg(&program).run()?;
        Ok(Self(program))
    }

    pub fn command(&self) -> Command {
        command_in(root(), &self.0)
    }

    /// From the start of the process to its end.
    fn milliseconds(&self) -> Result<f64> {
        let (mut command, started) = (self.command(), Instant::now());
        command.run()?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    }
}

pub fn footprint(mut client: Command) -> Result<Footprint> {
    let report = client.arg("report").text()?;
    let values = |key| report.lines().filter_map(move |line: &str| line.strip_prefix(key));
    let kib = values("VmHWM:").next().context("the client reports no peak memory")?;
    let resident_mib = kib.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0;
    Ok(Footprint { resident_mib, objects: values("object:").map(PathBuf::from).collect() })
}

pub fn mib(path: &Path) -> Result<f64> {
    Ok(fs::metadata(path)?.len() as f64 / MIB)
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
