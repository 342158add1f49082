//! The suite on the CPU device when its workers cannot all run at once.

use super::build::{self, Flavor};
use super::run::Runner;
use super::site::Site;
use super::{Backend, report};
use crate::install;
use crate::test::Length;
use anyhow::{Context, Result, ensure};
use std::fs;

/// The tests in which groups run side by side. The long form has all but the slowest.
const QUICK: &str = "Waiting.*:Cooperative.*:Kernels.*:Failures.*:BadAddresses.*";
const LONG: &str = "-Scale.*:Exhaustion.*";

pub fn run(length: Length) -> Result<()> {
    let prefix = install::stage()?;
    let site = Site::choose(Some(Backend::Host), &prefix)?;
    let suite = build::suite(&prefix, &prefix.library(), &site, Flavor::Plain)?;
    let mut runner = Runner::new(suite, &site, length);
    let tests = runner.tests(Some(if length == Length::Long { LONG } else { QUICK }))?;

    let workers = 4 * std::thread::available_parallelism()?.get();
    let mut runs = Vec::new();
    for wrapper in [
        format!("env OFFLOAD_CPU_THREADS=2 taskset --cpu-list {}", first_allowed_core()?),
        format!("env OFFLOAD_CPU_THREADS={workers}"),
    ] {
        println!("\n{wrapper}");
        runner.wrapper = wrapper.split(' ').map(String::from).collect();
        let device = runner.devices(Some(Backend::Host))?.1.swap_remove(0);
        runs.push(runner.run(device, &tests)?);
        report::print(&runs[runs.len() - 1], &site);
    }
    ensure!(report::print_totals(&runs) == 0, "tests failed with more workers than cores");
    Ok(())
}

fn first_allowed_core() -> Result<String> {
    let status = fs::read_to_string("/proc/self/status")?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    Ok(list.context("no list of cores")?.trim().chars().take_while(char::is_ascii_digit).collect())
}
