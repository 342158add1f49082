//! Runs each test in a process of its own, so that a crash or a hang costs only that test.

use super::build::{self, Flavor};
use super::known::KnownFailures;
use super::site::{Backend, Site};
use crate::shell::{CommandExt, command};
use crate::test::Length;
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What `timeout` exits with when it has had to end its command.
const TIMED_OUT: i32 = 124;

#[derive(Clone)]
pub struct Device {
    pub backend: Option<Backend>,
    pub uid: String,
    pub name: String,
    /// For the CPU device, the instruction set that its kernels use. Empty with another library.
    pub architecture: String,
}

impl Device {
    /// From a line of the suite's listing.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('\t');
        let backend = Backend::of_platform(fields.next()?);
        let mut next = || fields.next().map(String::from);
        Some(Self { backend, uid: next()?, name: next()?, architecture: next()? })
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// With what the device lacks.
    Skipped(String),
    /// With how: an assertion, a signal or a hang.
    Failed(String),
    /// With the reason from the list.
    KnownFailure(String),
}

pub struct TestRun {
    pub name: String,
    pub outcome: Outcome,
    pub output: String,
    pub elapsed: Duration,
}

pub struct DeviceRun {
    pub device: Device,
    pub tests: Vec<TestRun>,
}

pub struct Runner {
    pub program: PathBuf,
    pub devices: Vec<Device>,
    environment: Vec<(&'static str, OsString)>,
    known: KnownFailures,
    /// After this many seconds a test counts as hung.
    pub patience: u32,
    /// Whether a test fails if a simulator reports a broken rule, even one that failed no call.
    heeds_findings: bool,
    /// A command that each test is run under.
    pub wrapper: Vec<String>,
}

impl Runner {
    /// Builds the suite, and finds the devices of `backend` or else all.
    pub fn new(
        site: &Site,
        flavor: &Flavor,
        backend: Option<Backend>,
        length: Length,
    ) -> Result<Self> {
        let mut environment = site.environment.clone();
        let (name, value) = length.variable();
        environment.push((name, value.into()));
        // Checked kernels have no vector code, and the suite has to expect that.
        environment
            .extend(site.checks_kernels.then(|| ("OFFLOAD_CPU_EXECUTOR", "reference".into())));
        let mut runner = Self {
            program: build::suite(site, flavor)?,
            devices: Vec::new(),
            environment,
            known: KnownFailures::default(),
            heeds_findings: true,
            wrapper: Vec::new(),
            patience: if length == Length::Long { 1200 } else { 120 },
        };
        let listing = runner.command().arg("--list-devices").text()?;
        let mut lines = listing.lines();
        let implementation = lines.next().context("the suite listed nothing")?;
        let wanted = |device: &Device| backend.is_none() || device.backend == backend;
        runner.devices = lines.filter_map(Device::parse).filter(wanted).collect();
        ensure!(!runner.devices.is_empty(), "the library has no device to test; ol-info says why");
        runner.known = KnownFailures::read(implementation)?;
        if implementation == "other" {
            // LLVM's library hangs in some tests, and leaks what the others leave to the shutdown.
            (runner.patience, runner.heeds_findings) = (30, false);
            // At shutdown it unloads the second GPU's programs with no context current.
            if site.description == "simulator" && backend == Some(Backend::Cuda) {
                runner.devices.truncate(1);
            }
        }
        Ok(runner)
    }

    /// The suite's program, ended with all its children if it hangs.
    pub fn command(&self) -> Command {
        let mut suite = command("timeout");
        suite.args(["--kill-after=5", &self.patience.to_string()]).args(&self.wrapper);
        suite.arg(&self.program).envs(self.environment.iter().cloned()).stdin(Stdio::null());
        suite
    }

    /// The full names of the tests that match.
    pub fn tests(&self, filter: Option<&str>) -> Result<Vec<String>> {
        let pattern = match filter {
            Some(pattern) if pattern.contains(['*', '?', ':', '-']) => pattern.to_owned(),
            word => format!("*{}*", word.unwrap_or_default()),
        };
        let mut list = self.command();
        let listing =
            list.arg("--gtest_list_tests").arg(format!("--gtest_filter={pattern}")).text()?;
        let (mut group, mut tests) = ("", Vec::new());
        for line in listing.lines() {
            match line.strip_prefix("  ") {
                Some(test) => tests.push(format!("{group}{test}")),
                None => group = line,
            }
        }
        ensure!(!tests.is_empty(), "no test matches {pattern}");
        Ok(tests)
    }

    pub fn run(&self, device: &Device, name: &str) -> Result<TestRun> {
        let started = Instant::now();
        let (mut reader, writer) = io::pipe()?;
        let mut child = (self.command().arg(format!("--gtest_filter={name}")))
            .env("OFFLOAD_CTS_DEVICE", &device.uid)
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let mut output = Vec::new();
        reader.read_to_end(&mut output)?;
        let (status, output) = (child.wait()?, String::from_utf8_lossy(&output).into_owned());
        let outcome = match (status.code(), status.signal()) {
            (Some(0), _) if self.heeds_findings && output.contains("-sim: ") => {
                Outcome::Failed("broke a rule of the simulated driver".into())
            }
            (Some(0), _) if output.contains("[  SKIPPED ]") => {
                let need = output.lines().find(|line| line.starts_with("needs "));
                need.map_or(Outcome::Failed("skipped with no reason".into()), |need| {
                    Outcome::Skipped(need.to_owned())
                })
            }
            (Some(0), _) if output.contains("[  PASSED  ] 1 test") => Outcome::Passed,
            (Some(0), _) => Outcome::Failed("exited before the test had ended".into()),
            (Some(TIMED_OUT), _) => Outcome::Failed(format!("hung for {} s", self.patience)),
            (_, Some(signal)) => Outcome::Failed(format!("crashed with signal {signal}")),
            _ => Outcome::Failed("failed".into()),
        };
        let outcome = self.known.judge(device.backend.map(Backend::name), name, outcome);
        Ok(TestRun { name: name.to_owned(), outcome, output, elapsed: started.elapsed() })
    }
}
