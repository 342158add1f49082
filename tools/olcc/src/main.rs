//! The `olcc` command.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use olcc::{Error, Options, Target};

/// Compiles GPU kernels written in C or C++ against <gpuintrin.h> for liboffload's devices.
#[derive(Parser)]
#[command(version, args_override_self = true)]
#[command(after_help = "Environment:
  OLCC_CLANG  The clang 22 to run [default: clang-22]
  OLCC_DUMP   A folder to write the LLVM IR into after each stage")]
struct Arguments {
    /// The source file: .c for C; .cpp, .cc or .cxx for C++
    source: PathBuf,
    /// The image to write [default: the source's name with .bin, in the current folder]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// cpu; sm_NN for an NVIDIA GPU, as a cubin if ptxas is on PATH and otherwise as PTX;
    /// compute_NN for PTX in any case; or an AMD GPU, such as gfx942, gfx90a:xnack+ or
    /// gfx11-generic. Several targets give one bundle
    #[arg(long = "target", value_name = "TARGET", default_value = "cpu")]
    targets: Vec<Target>,
    /// Search a folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<OsString>,
    /// 0 builds for the reference executor alone; every other level optimises fully
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2")]
    #[arg(value_parser = ["0", "1", "2", "3", "s", "z", "g"])]
    level: String,
    /// Keep debug information
    #[arg(short = 'g')]
    debug_info: bool,
    /// The language standard, also spelled -std=STANDARD
    #[arg(long = "std", value_name = "STANDARD")]
    standard: Option<String>,
    /// Say how each kernel will run, and which of its operations are slow
    #[arg(short)]
    verbose: bool,
}

/// Rewrites the spellings of C compilers that clap cannot parse.
fn respell(argument: OsString) -> OsString {
    match argument.to_str() {
        Some("-O") => "-O1".into(),
        Some(text) if text.starts_with("-std=") => format!("-{text}").into(),
        _ => argument,
    }
}

fn run(arguments: Arguments) -> Result<(), Error> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let options = Options {
        include_folders: arguments.include,
        macros: arguments.define,
        standard: arguments.standard,
        optimise: arguments.level != "0",
        debug_info: arguments.debug_info,
        clang: variable("OLCC_CLANG"),
        dump_folder: variable("OLCC_DUMP"),
        ..Options::default()
    };
    let source = &arguments.source;
    let path = (arguments.output)
        .unwrap_or_else(|| Path::new(source.file_name().unwrap_or_default()).with_extension("bin"));
    if path.canonicalize().is_ok_and(|path| source.canonicalize().is_ok_and(|s| s == path)) {
        return Err(Error::Environment(format!("the output {} is the source", path.display())));
    }

    let output = olcc::compile_for(&arguments.targets, source, &options)?;
    let mut messages = output.warnings;
    if arguments.verbose {
        messages.extend(output.kernels.iter().map(ToString::to_string));
    }
    // A closed standard error is no reason to withhold the image.
    let _ = std::io::stderr().write_all(messages.as_bytes());
    std::fs::write(&path, output.image)
        .map_err(|cause| Error::Environment(format!("cannot write {}: {cause}", path.display())))
}

fn main() -> ExitCode {
    match run(Arguments::parse_from(std::env::args_os().map(respell))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
