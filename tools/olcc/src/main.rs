//! The `olcc` command. Under a name that ends in `nvcc` or `hipcc` it is that compiler's driver.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use olcc::{Dependencies, Error, Flavor, Language, Options, Target};

/// Compiles GPU kernels for liboffload's devices: CUDA, HIP, C and C++ with <gpuintrin.h>, PTX and
/// LLVM IR.
#[derive(Parser)]
#[command(version, args_override_self = true)]
#[command(after_help = "Dependencies, as for a C compiler:
  -MD         Also write a make rule that lists the files read [default: the output's name with .d]
  -MMD        The same, without the system's headers
  -MF FILE    Write the rule to this file
  -MT TARGET  Make it a rule for this target
  -MP         Add an empty rule for each header

Environment:
  OLCC_CLANG  The clang 22 to run [default: clang-22]
  OLCC_DUMP   A folder to write the LLVM IR into after each stage
  CUDA_PATH   The CUDA toolkit whose libdevice to use, if there is none beside ptxas
  ROCM_PATH   The ROCm whose device libraries to use")]
struct Arguments {
    /// The files to link into one image: .cu for CUDA, .hip for HIP, .c for C; .cpp, .cc or .cxx
    /// for C++; .ptx for PTX; .ll or .bc for LLVM IR; - for the standard input
    #[arg(required_unless_present_any = ["list", "completions"], value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The image to write [default: the first source's name with .bin, in the current folder]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// cpu; sm_NN for an NVIDIA GPU, as a cubin if ptxas is on PATH and otherwise as PTX;
    /// compute_NN for PTX in any case; or an AMD GPU, such as gfx942, gfx90a:xnack+ or
    /// gfx11-generic. Several targets give one bundle
    #[arg(long = "target", value_name = "TARGET", default_value = "cpu")]
    targets: Vec<Target>,
    /// The language of all the files [default: by their endings; PTX or IR on the standard input]
    #[arg(short = 'x', value_name = "LANGUAGE")]
    language: Option<Language>,
    /// Build the CPU device's vector code for one instruction set alone, or for this machine's.
    /// Where that is lacking, the kernels run on the slow reference executor
    #[arg(long, value_name = "SET", value_parser = olcc::ISA_NAMES)]
    isa: Option<String>,
    /// Search a folder for headers
    #[arg(short = 'I', value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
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
    /// Make the CPU device fail a launch at a bad access, a race or a mismatched barrier
    #[arg(long)]
    check: bool,
    /// Write C source that defines the array NAME and NAME_size, which are static if the output
    /// ends in .h, .hpp or .inc [default output: the first source's name with .bin.h]
    #[arg(long, value_name = "NAME", value_parser = identifier)]
    c_array: Option<String>,
    /// Print the targets, kernels, arguments and globals of an image, and compile nothing
    #[arg(long, value_name = "IMAGE", exclusive = true)]
    list: Option<PathBuf>,
    /// Print a script that completes olcc's options in this shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
    #[command(flatten)]
    rule: Rule,
}

/// clap would show these with two dashes, so the help describes them by hand.
#[derive(clap::Args)]
struct Rule {
    #[arg(long = "MD", hide = true)]
    all_files: bool,
    #[arg(long = "MMD", hide = true)]
    own_files: bool,
    #[arg(long = "MF", hide = true, value_name = "FILE")]
    file: Option<PathBuf>,
    #[arg(long = "MT", hide = true, value_name = "TARGET")]
    target: Option<OsString>,
    #[arg(long = "MP", hide = true)]
    phony: bool,
}

fn identifier(name: &str) -> Result<String, &'static str> {
    let is_valid = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_valid.then(|| name.into()).ok_or("expected a C identifier")
}

/// Rewrites the spellings of C compilers that clap cannot parse.
fn respell(argument: OsString) -> OsString {
    match argument.to_str() {
        Some("-O") => "-O1".into(),
        Some(text @ ("-MD" | "-MMD" | "-MF" | "-MT" | "-MP")) => format!("-{text}").into(),
        Some(text) if text.starts_with("-std=") => format!("-{text}").into(),
        Some(text) if text.starts_with("-MF") || text.starts_with("-MT") => {
            format!("-{}={}", &text[..3], &text[3..]).into()
        }
        _ => argument,
    }
}

fn failed(action: &str, path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::Environment(format!("cannot {action} {}: {cause}", path.display()))
}

fn list(path: &Path) -> Result<(), Error> {
    let image = std::fs::read(path).map_err(|cause| failed("read", path, &cause))?;
    let listing = olcc::list(&image).map_err(|cause| failed("list", path, &cause))?;
    print(listing.as_bytes())
}

fn completions(shell: Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "olcc", &mut script);
    print(&script)
}

fn print(text: &[u8]) -> Result<(), Error> {
    match std::io::stdout().write_all(text) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(failed("write", Path::new("the standard output"), &cause))
        }
        _ => Ok(()),
    }
}

fn compile(arguments: Arguments) -> Result<(), Error> {
    let (sources, rule) = (&arguments.sources, arguments.rule);
    let mut standard_input = Vec::new();
    if sources.iter().any(|source| source == Path::new("-")) {
        (std::io::stdin().read_to_end(&mut standard_input))
            .map_err(|cause| failed("read", Path::new("the standard input"), &cause))?;
    }
    let options = Options {
        language: arguments.language,
        standard_input,
        isa: arguments.isa.as_deref().and_then(olcc::isa_named),
        include_folders: arguments.include,
        macros: arguments.define,
        standard: arguments.standard,
        optimise: arguments.level != "0",
        debug_info: arguments.debug_info,
        check: arguments.check,
        depend_on_system_headers: rule.all_files,
        ..Options::from_environment()
    };
    let path = arguments.output.unwrap_or_else(|| {
        let ending = if arguments.c_array.is_some() { "bin.h" } else { "bin" };
        let name = sources[0].file_name().filter(|&name| name != "-");
        Path::new(name.unwrap_or("a".as_ref())).with_extension(ending)
    });
    let rule_path =
        rule.file.or_else(|| (rule.all_files || rule.own_files).then(|| path.with_extension("d")));
    if rule_path.as_ref() == Some(&path) {
        return Err(failed(
            "write",
            &path,
            &"it is both the image and the rule; choose one with -MF",
        ));
    }

    let output = olcc::build(&arguments.targets, sources, &options)?;
    for written in rule_path.iter().chain([&path]) {
        let Ok(real) = written.canonicalize() else { continue };
        if output.dependencies.paths().any(|read| read.canonicalize().is_ok_and(|it| it == real)) {
            let written = written.display();
            return Err(Error::Environment(format!(
                "the output {written} is the source or a header"
            )));
        }
    }
    let mut messages = output.warnings;
    if arguments.verbose {
        messages.extend(output.kernels.iter().map(ToString::to_string));
    }
    // A closed standard error is no reason to withhold the image.
    let _ = std::io::stderr().write_all(messages.as_bytes());

    let write =
        |path: &Path, bytes| std::fs::write(path, bytes).map_err(|e| failed("write", path, &e));
    if let Some(rule_path) = &rule_path {
        let target = rule.target.map_or(Dependencies::escape(&path), OsString::into_encoded_bytes);
        write(rule_path, output.dependencies.rule(&target, rule.phony))?;
    }
    let is_header = path.extension().is_some_and(|it| it == "h" || it == "hpp" || it == "inc");
    match arguments.c_array {
        Some(name) => write(&path, olcc::c_array(&output.image, &name, is_header).into()),
        None => write(&path, output.image),
    }
}

fn run_olcc() -> Result<(), Error> {
    let arguments = Arguments::parse_from(std::env::args_os().map(respell));
    match (&arguments.list, arguments.completions) {
        (Some(image), _) => list(image),
        (_, Some(shell)) => completions(shell),
        _ => compile(arguments),
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os();
    if let Some(flavor) = arguments.next().and_then(|name| Flavor::of_command(&name)) {
        return olcc::drive(flavor, arguments.collect());
    }
    match run_olcc() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
