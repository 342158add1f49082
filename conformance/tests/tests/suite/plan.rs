//! One way to run the suite, and the tests that come of it.

use crate::cases::{self, Cases};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use std::collections::BTreeMap;
use std::fs;
use xtask::cts::build::Flavor;
use xtask::cts::run::{DeviceRun, Runner};
use xtask::cts::site::{Backend, Site};
use xtask::cts::{coverage, instrumented, report, tally};
use xtask::once::once;
use xtask::shell::scratch;
use xtask::sim::Simulator;
use xtask::test::Length;

#[derive(Clone)]
pub struct Plan {
    /// How its tests' names start.
    pub name: String,
    pub backend: Backend,
    pub flavor: Flavor,
    pub length: Length,
    /// The cases to run, in GoogleTest's form.
    pub filter: String,
    /// The most devices to run them on.
    pub devices: usize,
    /// With settings, a GPU backend runs on its simulator even where there is a GPU.
    pub simulator: Option<&'static str>,
    pub checks_kernels: bool,
    /// A command that each case is run under.
    pub wrapper: Vec<String>,
}

impl Plan {
    /// The quick form of the cases on the backend's first device.
    pub fn new(name: impl Into<String>, backend: Backend, filter: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            backend,
            flavor: Flavor::Plain,
            length: Length::Quick,
            filter: filter.into(),
            devices: 1,
            simulator: None,
            checks_kernels: false,
            wrapper: Vec::new(),
        }
    }

    pub fn trials(&self, cases: &Cases) -> Result<Vec<Trial>> {
        let trial = |(name, cases): (String, Vec<_>)| {
            let plan = self.clone();
            crate::trial(name.clone(), move || plan.run_once(&name, &cases).map(drop))
        };
        Ok(self.groups(cases)?.into_iter().map(trial).collect())
    }

    /// The cases of each of its tests, by that test's name.
    fn groups(&self, cases: &Cases) -> Result<BTreeMap<String, Vec<String>>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for case in cases.iter().filter(|case| cases::matches(&self.filter, case)) {
            let group = case.split('.').next().unwrap_or(case);
            groups.entry(format!("{}::{group}", self.name)).or_default().push(case.clone());
        }
        ensure!(!groups.is_empty(), "{} has no case", self.name);
        Ok(groups)
    }

    pub fn shows_the_whole_spec(&self) -> Result<()> {
        let groups = self.groups(&cases::read()?)?;
        let shown = groups.iter().map(|(name, cases)| self.run_once(name, cases));
        coverage::prove(&shown.collect::<Result<String>>()?)
    }

    pub fn runner(&self) -> Result<(Runner, Site)> {
        let is_instrumented = self.flavor == Flavor::Races;
        let simulator = if is_instrumented { instrumented::simulator } else { Simulator::build };
        let site = match self.backend.driver().zip(self.simulator) {
            Some((driver, settings)) => Site::simulator(&simulator(driver)?, settings)?,
            None => Site::choose(Some(self.backend))?,
        };
        let site = Site { checks_kernels: self.checks_kernels, ..site };
        let mut runner = Runner::new(&site, &self.flavor, Some(self.backend), self.length)?;
        runner.devices.truncate(self.devices);
        runner.wrapper.clone_from(&self.wrapper);
        runner.patience *= if is_instrumented { 5 } else { 1 };
        Ok((runner, site))
    }

    /// Runs a test unless it has passed in this run, and gives the facts that it has shown.
    fn run_once(&self, name: &str, cases: &[String]) -> Result<String> {
        let shown = scratch("cts/shown")?.join(name);
        once(name, || {
            let ((runner, site), mut runs) = (self.runner()?, Vec::new());
            for device in &runner.devices {
                let tests = cases.iter().map(|case| runner.run(device, case));
                runs.push(DeviceRun {
                    device: device.clone(),
                    tests: tests.collect::<Result<_>>()?,
                });
            }
            runs.iter().for_each(|run| report::print(run, &site));
            tally::record(name, &runs)?;
            ensure!(report::print_totals(&runs) == 0, "cases of {name} failed");
            Ok(fs::write(&shown, coverage::shown(&runs))?)
        })?;
        Ok(fs::read_to_string(shown)?)
    }
}
