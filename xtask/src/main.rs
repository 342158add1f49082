//! Everything that CI or a maintainer does, as commands that also work on a laptop.
//!
//! This program builds with Rust alone, since its first job is to install everything else.

use clap::Parser;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use xtask::{abi, bench, cts, demo, dist, generate, install, openmp, sim, startup, test};

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask", about = "Builds and tests liboffload")]
enum Task {
    /// Build everything and run a matrix product on the best device
    Demo,
    /// Run the lints, the check of generated files and all tests
    Test(test::Options),
    /// Run the long forms of the tests
    Stress(test::Options),
    /// Run the conformance suite on each device
    Cts(cts::Options),
    /// Install the library, its headers and its tools
    Install {
        /// The folder that gets bin/, include/, lib/ and share/; DESTDIR, if set, is put before it
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
    /// Make a tarball and a Debian package
    Dist {
        /// The folder that gets them [default: target/dist]
        #[arg(long, value_name = "DIR")]
        output: Option<PathBuf>,
        /// Make a conda package instead, and a channel that has it; needs micromamba
        #[arg(long)]
        conda: bool,
    },
    /// Add what is new in the headers and libraries to the record of the released ABI
    Abi,
    /// Write everything that derives from api-spec/
    Gen {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Compare speed with Intel's OpenCL runtime and PoCL
    Bench {
        /// Passed on to the benchmark; see `cargo xtask bench -- --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measure what we and LLVM add to the CUDA driver, on a GPU or else on the simulator
    BenchCuda {
        /// Passed on to the benchmark; see `cargo xtask bench-cuda -- --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measure what we and LLVM add to a launch over HSA, on a GPU or else on the simulator
    BenchHsa {
        /// Passed on to the benchmark; see `cargo xtask bench-hsa -- --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Compare the size, start-up time and memory with those of LLVM's library
    BenchStartup,
    /// Compare the cost of OpenMP constructs with LLVM's libomptarget
    BenchOpenmp,
    /// Time a launch through the CUDA runtime layer, and a small program's build and run
    BenchCudart,
    /// Run a program on a simulated GPU driver; cuda.md and hsa.md in docs/maintainers have the settings
    Sim {
        driver: sim::Driver,
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo => demo::run(),
        Task::Test(options) => test::run(test::Length::Quick, &options),
        Task::Stress(options) => test::run(test::Length::Long, &options),
        Task::Cts(options) => cts::run(&options),
        Task::Install { prefix } => install::run(&prefix),
        Task::Dist { output, conda: false } => dist::run(output).map(drop),
        Task::Dist { output, conda: true } => dist::conda::run(output).map(drop),
        Task::Abi => abi::record(),
        Task::Gen { check } => generate::run(check),
        Task::Bench { arguments } if arguments.is_empty() => {
            bench::run(&[]).and_then(|()| startup::bench())
        }
        Task::Bench { arguments } => bench::run(&arguments),
        Task::BenchCuda { arguments } => sim::overhead(sim::Driver::Cuda, &arguments),
        Task::BenchHsa { arguments } => sim::overhead(sim::Driver::Hsa, &arguments),
        Task::BenchStartup => startup::bench(),
        Task::BenchCudart => xtask::cudart::bench::run(),
        Task::BenchOpenmp => openmp::bench(),
        Task::Sim { driver, command } => sim::run(driver, &command),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
