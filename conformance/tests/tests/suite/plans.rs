//! Which cases run where.

use crate::plan::Plan;
use anyhow::{Context, Result};
use std::{fs, thread};
use xtask::cts::build::Flavor;
use xtask::cts::levels;
use xtask::cts::site::Backend::{self, Cuda, Host, Hsa};
use xtask::sim::LLVM_LIBRARY;
use xtask::test::Length::{self, Long, Quick};

const EVERY_DEVICE: usize = usize::MAX;
const ALL_BUT_THE_SLOWEST: &str = "-Scale.*:Exhaustion.*";

/// The others count the process's memory and threads, replace its allocator or start other
/// processes, or take most of its address space, none of which means anything under a checker.
pub const FOR_CHECKERS: &str =
    "-Scale.*:Exhaustion.*:Process.*:BadAddresses.*:Pressure.*:Sources.*";

pub fn all(length: Length) -> Result<Vec<Plan>> {
    let mut plans = Backend::ALL.map(|backend| whole(backend, length)).to_vec();
    plans.extend(hsa_runtimes());
    plans.extend(llvms_library());
    plans.extend(crowded(length)?);
    plans.push(checked_kernels(length));
    for backend in Backend::ALL {
        plans.extend(later_levels(backend, length));
        plans.push(races(backend, length));
    }
    Ok(plans)
}

pub fn whole(backend: Backend, length: Length) -> Plan {
    let plan = Plan::new(format!("cts-{}", backend.name()), backend, "*");
    Plan { length, devices: EVERY_DEVICE, ..plan }
}

/// Each kind of runtime that the backend treats differently.
fn hsa_runtimes() -> [Plan; 4] {
    const MEMORY: &str = "Memory.*:Copies.*:Fills.*";
    [
        ("wave64", "lanes=64,svm=off,ring=4", "*"),
        ("1.0", "version=1.0", MEMORY),
        ("1.6", "version=1.6", MEMORY),
        ("1.12", "version=1.12", MEMORY),
    ]
    .map(|(name, settings, filter)| Plan {
        simulator: Some(settings),
        ..Plan::new(format!("cts-hsa::{name}"), Hsa, filter)
    })
}

/// LLVM's library works on real GPUs, so running it is a check on the simulators. Its tests of
/// misuse are left out: they end in hangs, or in undefined behaviour that varies from run to run.
fn llvms_library() -> [Plan; 2] {
    const MISUSE: &str = "-*Refuse*:*BadList*:Process.*:Threads.*Wait*:Threads.Fifty*:\
                          Threads.*Destroy*:Threads.*ShutDown*";
    let plan = |backend: Backend, also| {
        let name = format!("cts-{}-llvm", backend.name());
        let plan = Plan::new(name, backend, format!("{MISUSE}:{also}"));
        Plan { flavor: Flavor::Other(LLVM_LIBRARY.into()), ..plan }
    };
    let hsa = "Queues.HostFunction*:Queues.TakeAny*:Copies.OfNothing*:Lifetime.Shutdown*";
    [
        Plan { devices: EVERY_DEVICE, ..plan(Cuda, "*WaitsForItself*:Copies.RunInQueueOrder*") },
        Plan { simulator: Some("devices=2"), ..plan(Hsa, hsa) },
    ]
}

/// The CPU device when its workers cannot all run at once. The quick form has the cases in which
/// groups run side by side.
fn crowded(length: Length) -> Result<[Plan; 2]> {
    let filter = match length {
        Quick => "Waiting.*:Cooperative.*:Kernels.*:Failures.*:BadAddresses.*",
        Long => ALL_BUT_THE_SLOWEST,
    };
    let (core, workers) = (first_allowed_core()?, 4 * thread::available_parallelism()?.get());
    let wrappers = [
        ("one_core", format!("env OFFLOAD_CPU_THREADS=2 taskset --cpu-list {core}")),
        ("many_workers", format!("env OFFLOAD_CPU_THREADS={workers}")),
    ];
    Ok(wrappers.map(|(name, wrapper)| Plan {
        length,
        wrapper: wrapper.split(' ').map(String::from).collect(),
        ..Plan::new(format!("cts-crowded::{name}"), Host, filter)
    }))
}

fn first_allowed_core() -> Result<String> {
    let status = fs::read_to_string("/proc/self/status")?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    Ok(list.context("no list of cores")?.trim().chars().take_while(char::is_ascii_digit).collect())
}

/// `olcc --check` must find nothing. The quick form has the cases that are about kernels.
fn checked_kernels(length: Length) -> Plan {
    let filter = match length {
        Quick => "Kernels.*:Launches.*:Programs.*:Cooperative.*",
        Long => "-Scale.*:Exhaustion.*:BadAddresses.*",
    };
    Plan {
        checks_kernels: true,
        devices: EVERY_DEVICE,
        ..Plan::new("kernel-checker", Host, filter)
    }
}

/// The quick form leaves to the other steps what takes long, and what only tests a GPU's driver.
fn later_levels(backend: Backend, length: Length) -> impl Iterator<Item = Plan> {
    let filter = match (length, backend) {
        (Long, _) => "*",
        (Quick, Host) => ALL_BUT_THE_SLOWEST,
        (Quick, _) => "Launches.*:Kernels.*:Events.*:Memory.*:Progress.*:Contexts.*",
    };
    levels::later().map(move |level| Plan {
        flavor: Flavor::Level(level),
        ..Plan::new(format!("cts-level-{}::{}", level.0, backend.name()), backend, filter)
    })
}

/// ThreadSanitizer makes a case that has a race exit with a failure. On a GPU backend, the quick
/// form has the cases with several threads or queues, on one device.
fn races(backend: Backend, length: Length) -> Plan {
    let (filter, devices) = match (length, backend) {
        (Long, _) | (_, Host) => (FOR_CHECKERS, EVERY_DEVICE),
        (Quick, _) => (
            "Threads.*:Queues.*:Events.*:Lifetime.*:Failures.*:Copies.*:Memory.*:Releases.*:Cycles.*",
            1,
        ),
    };
    let plan = Plan::new(format!("race-checker::{}", backend.name()), backend, filter);
    Plan { flavor: Flavor::Races, length, devices, simulator: Some(""), ..plan }
}
