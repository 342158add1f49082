//! The folder that tests a GPU machine.

use anyhow::{Context, Result, ensure};
use std::fs;
use xtask::cts::bundle::write;
use xtask::install;
use xtask::shell::{CommandExt, command, scratch, target};
use xtask::sim::{self, Simulator};

/// Writes the folder, moves it, and runs it on the simulator with only basic tools on the path.
pub fn check() -> Result<()> {
    let (written, moved) = (scratch("cts/bundle-written")?, scratch("cts/bundle moved")?);
    write(&install::stage()?, &written)?;
    fs::remove_dir_all(&moved)?;
    fs::rename(written, &moved)?;
    let simulator = Simulator::build(sim::Driver::Cuda)?;
    let cache = target().join("image-cache");
    let script = |settings| {
        let mut script = command(moved.join("run.sh"));
        script.env_clear().env("PATH", "/usr/bin:/bin").envs(simulator.environment(settings));
        // Without it, the simulator would compile the PTX again for each case.
        script.env("OFFLOAD_CACHE_DIR", &cache);
        script
    };
    ensure!(
        script("devices=0").arg("--gpu").text().is_err(),
        "run.sh should fail where there is no GPU"
    );
    // This GPU is newer than every cubin, and so takes the PTX that no other step loads.
    script("devices=1,arch=sm_130").text()?;
    let report = fs::read_to_string(moved.join("report.txt"))?;
    let families = ["differential", "tuned", "irregular", "streaming", "modelled"]
        .map(|it| format!("random/{it}-"));
    let parts = ["conformance on CPU-0", "launches of native code", "| scaling of n-body"];
    for part in parts.into_iter().chain(families.iter().map(String::as_str)) {
        ensure!(report.contains(part), "the report lacks {part:?}");
    }
    println!("{}", report.lines().last().context("the report is empty")?);
    Ok(())
}
