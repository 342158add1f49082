//! `ol-nvcc` and `ol-hipcc`: whole programs, from those compilers' command lines.
//!
//! [`flags`] reads the command line into a [`Request`]. A CUDA or HIP file is compiled for each device
//! ([`device`]) and for the host ([`host`]), and becomes one object file. Other sources, and the link, go to
//! the host's own compiler ([`system`]). With `-dc` an object file keeps its device code as bitcode, and a
//! later step links that ([`relocatable`]).

mod architectures;
mod cccl;
mod device;
mod flags;
mod host;
mod relocatable;
mod request;
mod system;
mod words;

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use rayon::prelude::*;

use self::request::{Action, Item, Request};
use self::system::System;
use crate::clang::Clang;
use crate::front::{Input, Language};
use crate::{Dependencies, Error, Options, target};

/// Our passes over the IR recurse as deep as its expressions.
const STACK_BYTES: usize = 64 << 20;

/// Whose command line it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flavor {
    /// NVIDIA's `nvcc`.
    #[default]
    Nvcc,
    /// AMD's `hipcc`.
    Hipcc,
}

impl Flavor {
    /// The driver that a command's name stands for, if any.
    pub fn of_command(name: &OsStr) -> Option<Self> {
        let ends_with = |ending: &str| name.as_encoded_bytes().ends_with(ending.as_bytes());
        ends_with("nvcc").then_some(Self::Nvcc).or(ends_with("hipcc").then_some(Self::Hipcc))
    }

    fn name(self) -> &'static str {
        if self == Self::Nvcc { "ol-nvcc" } else { "ol-hipcc" }
    }
}

/// Does what a command line asks, and prints any warning or error.
pub fn drive(flavor: Flavor, arguments: Vec<OsString>) -> ExitCode {
    let _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
    match flags::parse(flavor, arguments).and_then(|request| run(&request)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(flavor, &format!("{error}\n"));
            ExitCode::FAILURE
        }
    }
}

/// Prints the compiler's messages under the name that the user has called it by.
fn say(flavor: Flavor, messages: &str) {
    let renamed = messages.split_inclusive('\n').map(|line| match line.strip_prefix("olcc: ") {
        Some(rest) => format!("{}: {rest}", flavor.name()),
        None => line.into(),
    });
    let _ = std::io::stderr().write_all(renamed.collect::<String>().as_bytes());
}

fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Error> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => std::fs::write(path, bytes).map_err(|cause| Error::io("write", path, &cause)),
        None => (std::io::stdout().write_all(bytes))
            .map_err(|cause| Error::io("write", Path::new("the standard output"), &cause)),
    }
}

fn run(request: &Request) -> Result<(), Error> {
    if let Action::Print(text) = &request.action {
        return write(None, text.as_bytes());
    }
    let system = System::new(request)?;
    system.describe();
    request.check_files()?;
    let has_kernels =
        |it: &Item| matches!(it, Item::Source(_, language) if language.is_cuda_like());
    if !request.options.optimise && !request.is_quiet && request.items.iter().any(has_kernels) {
        say(
            request.flavor,
            "olcc: note: unoptimised kernels run on the CPU's reference executor, which is very slow\n",
        );
    }
    let scratch = Clang::new(&request.options)?;
    let links = matches!(request.action, Action::Link | Action::DeviceLink | Action::Archive);
    let build = |(index, item): (usize, &Item)| match *item {
        Item::Source(ref path, language) if links => {
            // An archive's members go by their names.
            let name = Path::new(path.file_name().unwrap_or_default()).with_extension("o");
            let object = scratch.write(format!("{index}/object"), b"")?.with_file_name(name);
            compile(request, &system, &Input { path, language, bitcode: None }, Some(&object))?;
            Ok(Item::File(object))
        }
        Item::Source(ref path, language) => {
            let input = Input { path, language, bitcode: None };
            compile(request, &system, &input, request.output_for(path).as_deref())
                .map(|()| item.clone())
        }
        _ => Ok(item.clone()),
    };
    let items: Vec<Result<_, Error>> = request.items.par_iter().enumerate().map(build).collect();
    let mut items = items.into_iter().collect::<Result<Vec<_>, _>>()?;
    let output = request.output_for(Path::new("a")).unwrap_or_default();
    match request.action {
        Action::Archive => system.archive(&items, &output),
        Action::DeviceLink => {
            let found = relocatable::gather(request, &items)?;
            write(Some(&output), &relocatable::link(request, found.units)?)
        }
        Action::Link => {
            let found = relocatable::gather(request, &items)?;
            if !found.units.is_empty() {
                let object = relocatable::link(request, found.units)?;
                items.push(Item::File(scratch.write("device-link.o", &object)?));
            }
            system.link(&items, found.needs_libomp, &output)?;
            drop(scratch);
            request.run_arguments.as_ref().map_or(Ok(()), |arguments| {
                let cause = Command::new(Path::new(".").join(&output)).args(arguments).exec();
                Err(Error::io("run", &output, &cause))
            })
        }
        _ => Ok(()),
    }
}

/// Makes of one source what the request asks, or an object file if it asks for a link.
fn compile(
    request: &Request,
    system: &System,
    input: &Input,
    output: Option<&Path>,
) -> Result<(), Error> {
    if !input.language.is_cuda_like() {
        return system.compile(input, output);
    }
    let options = &options_for(request, system, input, output)?;
    let (made, dependencies, warnings) = match request.action {
        Action::Preprocess | Action::Dependencies => {
            let (text, dependencies) = host::preprocess(request, input, options)?;
            (text, dependencies, String::new())
        }
        Action::Ptx | Action::Cubin => {
            let target = architectures::only_nvidia(request)?;
            let (mut codes, built) =
                target::compile(&[target], std::slice::from_ref(input), options)?;
            if request.action == Action::Cubin && codes.len() == 1 {
                return Err(Error::Environment("-cubin needs NVIDIA's ptxas on PATH".into()));
            }
            (codes.swap_remove(0).image, built.dependencies, built.warnings)
        }
        Action::HostSource => {
            let (assembly, dependencies, warnings) =
                compile_both_sides(request, input, options, host::ASSEMBLY)?;
            (host::as_source(&assembly), dependencies, warnings)
        }
        _ => compile_both_sides(request, input, options, &["-c"])?,
    };
    if !request.is_quiet {
        say(request.flavor, &warnings);
    }
    if let Some(rule) = &request.rule {
        let is_all = request.action == Action::Dependencies;
        let (path, target) = request.rule_for(input.path);
        let path = if is_all { rule.file.as_deref().or(output) } else { Some(&*path) };
        write(path, &dependencies.rule(&target, rule.has_phony_targets))?;
        if is_all {
            return Ok(());
        }
    }
    write(output, &made)
}

fn options_for(
    request: &Request,
    system: &System,
    input: &Input,
    output: Option<&Path>,
) -> Result<Options, Error> {
    let mut options = request.options.clone();
    options.clang_flags.extend(system.include_flags()?);
    if input.language == Language::Hip {
        options.macros.insert(0, "__HIP_PLATFORM_AMD__".into());
    } else {
        options.macros.insert(0, "__NVCC__".into());
        options.clang_flags.extend(architectures::list_flags(&request.gpus).map(OsString::from));
    }
    if request.is_relocatable {
        // One source may be compiled twice, with other macros or into another file.
        let mut hasher = DefaultHasher::new();
        let place = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| PathBuf::from(path));
        let output = output.filter(|_| request.action == Action::Compile).map(place);
        (place(input.path), output, &options.macros).hash(&mut hasher);
        options.unit_id = Some(format!("{:016x}", hasher.finish()));
        options.macros.insert(0, "__CUDACC_RDC__".into());
    }
    Ok(options)
}

/// Gives what `kind` asks clang for, the files that were read, and the warnings.
fn compile_both_sides(
    request: &Request,
    input: &Input,
    options: &Options,
    kind: &[&str],
) -> Result<(Vec<u8>, Dependencies, String), Error> {
    let device_side = || {
        let (unit, dependencies) = device::translate(request, input, options)?;
        let (code, warnings) = match &options.unit_id {
            Some(_) => (host::DeviceCode::Relocatable(relocatable::store(&unit)?), String::new()),
            None => device::link(request, &[unit], options)
                .map(|it| (host::DeviceCode::Image(it.0), it.1))?,
        };
        Ok::<_, Error>((code, dependencies, warnings))
    };
    let (device_side, host_side) =
        rayon::join(device_side, || host::translate(request, input, options));
    // Every pass sees most mistakes, and clang's warnings for the host stand for all.
    let ((code, more_dependencies, more_warnings), (mut host_side, mut flags)) =
        (device_side?, host_side?);
    flags.extend(kind.iter().map(OsString::from));
    let object = host::finish(&host_side.bitcode, &code, input.language, &flags, options)?;
    host_side.dependencies.merge(more_dependencies);
    Ok((object, host_side.dependencies, host_side.warnings + &more_warnings))
}
