//! Where the suite runs: on this machine's own devices, or on a simulator.

use crate::install::{self, Prefix};
use crate::shell::{path_with, root};
use crate::sim::{self, Driver, Simulator};
use anyhow::Result;
use nvidia_tools::Toolkit;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    Host,
    Cuda,
    Hsa,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Host, Self::Cuda, Self::Hsa];

    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Cuda => "cuda",
            Self::Hsa => "hsa",
        }
    }

    pub fn driver(self) -> Option<Driver> {
        match self {
            Self::Host => None,
            Self::Cuda => Some(Driver::Cuda),
            Self::Hsa => Some(Driver::Hsa),
        }
    }

    /// The backend behind a platform, from the enumerator that it reports.
    pub fn of_platform(enumerator: &str) -> Option<Self> {
        match enumerator {
            "OL_PLATFORM_BACKEND_HOST" | "OLX_PLATFORM_BACKEND_CPU" => Some(Self::Host),
            "OL_PLATFORM_BACKEND_CUDA" => Some(Self::Cuda),
            "OL_PLATFORM_BACKEND_AMDGPU" => Some(Self::Hsa),
            _ => None,
        }
    }
}

pub struct Site {
    /// What a result rests on, in a word or two.
    pub description: &'static str,
    /// What kernels are built for, besides the CPU.
    pub gpu_targets: Vec<String>,
    /// The `ptxas` that makes cubins of them, in place of any on the search path.
    pub ptxas: Option<PathBuf>,
    /// Whether kernels are built with `olcc --check`.
    pub checks_kernels: bool,
    /// Whether their CPU images are the twins of 64 lanes that the HSA simulator can run.
    pub has_wide_twins: bool,
    pub environment: Vec<(&'static str, OsString)>,
}

pub fn wide_twin_headers() -> PathBuf {
    root().join("conformance/hsa-sim/wave64")
}

impl Site {
    pub fn choose(backend: Option<Backend>) -> Result<Self> {
        let hardware = |gpu_targets| Self {
            description: "hardware",
            gpu_targets,
            ptxas: None,
            checks_kernels: false,
            has_wide_twins: false,
            environment: vec![],
        };
        if backend == Some(Backend::Host) {
            return Ok(hardware(Vec::new()));
        }
        let gpus = sim::gpu_architectures(&install::stage()?)?;
        let Some(driver) = backend.and_then(Backend::driver) else { return Ok(hardware(gpus)) };
        match gpus.into_iter().filter(|name| driver.runs(name)).collect::<Vec<_>>() {
            own if own.is_empty() => Self::simulator(&Simulator::build(driver)?, ""),
            own => Ok(hardware(own)),
        }
    }

    pub fn simulator(simulator: &Simulator, settings: &str) -> Result<Self> {
        let driver = simulator.1;
        let ptxas = match driver {
            Driver::Cuda => Some(Toolkit::Cuda12.ptxas()?),
            Driver::Hsa => None,
        };
        let environment = simulator.environment(settings);
        // These include the user's own settings.
        let has_wide_twins = environment.iter().any(|(name, value)| {
            *name == "HSA_SIM" && value.to_string_lossy().split(',').any(|it| it == "lanes=64")
        });
        Ok(Self {
            description: "simulator",
            gpu_targets: vec![driver.simulated_architecture().to_owned()],
            ptxas,
            checks_kernels: false,
            has_wide_twins,
            environment: environment.into(),
        })
    }

    /// The compiler, set to build for the CPU and for this site's GPUs.
    pub fn olcc(&self, prefix: &Prefix) -> Result<Command> {
        let mut olcc = sim::olcc_for(prefix, &self.gpu_targets);
        olcc.args(self.checks_kernels.then_some("--check"));
        if self.has_wide_twins {
            olcc.arg("-I").arg(wide_twin_headers());
        }
        if let Some(folder) = self.ptxas.as_deref().and_then(Path::parent) {
            olcc.env("PATH", path_with(folder)?);
        }
        Ok(olcc)
    }
}
