//! The host's own compiler, which takes plain C and C++ and does the link, and the installed tree.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::request::{Action, Item, Request};
use super::{Flavor, architectures, cccl, say};
use crate::Error;
use crate::clang::{joined, plain_path};
use crate::front::{Input, Language};

const RUNTIME: &str = "lib/liboffload-cudart.so.1";
const TOOLKIT: &str = "lib/offload/toolkit";

/// The folder that olcc is installed under.
pub fn prefix() -> Result<PathBuf, Error> {
    let own =
        std::env::current_exe().map_err(|cause| Error::io("find", Path::new("olcc"), &cause))?;
    Ok(own.ancestors().nth(2).unwrap_or(Path::new("/")).into())
}

fn compiler(request: &Request) -> PathBuf {
    match &request.host_compiler {
        Some(folder) if folder.is_dir() => folder.join("g++"),
        Some(program) => program.clone(),
        None => "c++".into(),
    }
}

/// Whether the host's compiler takes a flag.
pub fn knows(request: &Request, flag: &OsStr) -> bool {
    let mut command = Command::new(compiler(request));
    command
        .args(["-E", "-x", "c++", "/dev/null"])
        .arg(flag)
        .output()
        .is_ok_and(|it| it.status.success())
}

pub struct System<'r> {
    request: &'r Request,
    prefix: PathBuf,
    toolkit: PathBuf,
}

/// Words as a shell would take them. CMake parses these lines, and knows only double quotes.
fn quoted<'w>(words: impl IntoIterator<Item = &'w OsStr>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+,-./:=@_".contains(c);
    let quote = |word: &OsStr| match word.to_string_lossy() {
        text if text.chars().all(is_plain) => text.into_owned(),
        text => format!("{text:?}"),
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

impl<'r> System<'r> {
    pub fn new(request: &'r Request) -> Result<Self, Error> {
        let prefix = prefix()?;
        Ok(Self { request, toolkit: prefix.join(TOOLKIT), prefix })
    }

    fn library_flag(&self) -> OsString {
        joined("-L", self.toolkit.join("lib64"))
    }

    /// With `-v`, says where things are, in the form that build systems read from nvcc.
    pub fn describe(&self) {
        let (top, include) = (self.toolkit.display(), joined("-I", self.toolkit.join("include")));
        let path = std::env::var("PATH").unwrap_or_default();
        self.log(&format!("TOP={top}\n#$ NVVMIR_LIBRARY_DIR={top}/nvvm/libdevice\n#$ PATH={path}"));
        self.log(&format!("INCLUDES={}", quoted([&*include])));
        self.log(&format!("LIBRARIES={}", quoted([&*self.library_flag()])));
        match self.request.gpus.iter().find_map(architectures::nvidia) {
            Some(oldest) => self.log(&format!("PTX from -arch compute_{}", oldest.sm)),
            None => self.log(&format!("for NVIDIA GPUs too, add -arch {}", architectures::DEFAULT)),
        }
    }

    fn log(&self, line: &str) {
        if self.request.is_verbose {
            say(self.request.flavor, &format!("#$ {line}\n"));
        }
    }

    fn run(&self, command: &mut Command) -> Result<(), Error> {
        let program = PathBuf::from(command.get_program());
        self.log(&quoted([program.as_os_str()].into_iter().chain(command.get_args())));
        match command.status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => {
                Err(Error::Environment(format!("{} failed ({status})", program.display())))
            }
            Err(cause) => Err(not_run(&program, &cause)),
        }
    }

    /// The flags by which any compiler finds liboffload's own headers, and CCCL's.
    fn late_folders(&self) -> impl Iterator<Item = OsString> {
        let cccl = cccl::folder(&self.request.options.include_folders, &self.prefix);
        [self.prefix.join("include")].into_iter().chain(cccl).map(|it| joined("-idirafter", it))
    }

    /// Those flags for clang, and the folders that `-ccbin` adds to the system's, as `mpicxx` does.
    pub fn include_flags(&self) -> Result<Vec<OsString>, Error> {
        let mut flags = self.late_folders().collect::<Vec<_>>();
        if self.request.host_compiler.is_none() {
            return Ok(flags);
        }
        let program = compiler(self.request);
        let mut command = Command::new(&program);
        command
            .args(["-E", "-v", "-x", "c++", "/dev/null"])
            .env("LC_ALL", "C")
            .stdin(Stdio::null());
        let output = command.output().map_err(|cause| not_run(&program, &cause))?;
        let lines = output.stderr.split(|&byte| byte == b'\n');
        let folders = lines.skip_while(|line| !line.starts_with(b"#include <")).skip(1);
        let folders = folders.map_while(|line| line.strip_prefix(b" ")).map(OsStr::from_bytes);
        // The compiler's own folders come after those, and its C++ library's are the first of them.
        let added =
            folders.take_while(|folder| !Path::new(folder).iter().any(|part| part == "c++"));
        flags.extend(added.map(|folder| joined("-isystem", folder)));
        Ok(flags)
    }

    /// Does for a C or C++ file what [`super::compile`] does for CUDA.
    pub fn compile(&self, input: &Input, output: Option<&Path>) -> Result<(), Error> {
        let (request, options, is_c) =
            (self.request, &self.request.options, input.language == Language::C);
        let mut command = Command::new(compiler(request));
        match request.action {
            Action::Ptx | Action::Cubin | Action::HostSource => {
                return Err(Error::Environment(format!(
                    "{} has no device code; add -x cu",
                    input.path.display()
                )));
            }
            Action::Preprocess | Action::Dependencies => command.arg("-E"),
            _ => command.arg("-c"),
        };
        command.arg(joined("-I", self.toolkit.join("include")));
        command.args(self.late_folders());
        command.arg(if request.flavor == Flavor::Nvcc {
            "-D__NVCC__"
        } else {
            "-D__HIP_PLATFORM_AMD__"
        });
        command.args(options.include_folders.iter().map(|folder| joined("-I", plain_path(folder))));
        command.args(options.macros.iter().map(|definition| joined("-D", definition)));
        command
            .args(&options.clang_flags)
            .args(&request.host_flags)
            .args(request.is_quiet.then_some("-w"));
        let standard = options.standard.iter().filter(|name| name.contains("++") != is_c);
        command.args(standard.map(|name| format!("-std={name}")));
        if let Some(rule) = &request.rule {
            let (file, target) = request.rule_for(input.path);
            let own = if options.depend_on_system_headers { "-M" } else { "-MM" };
            match request.action {
                Action::Dependencies => {
                    command.arg(own).args(rule.file.iter().map(|it| joined("-MF", it)))
                }
                _ => command.arg(format!("{own}D")).arg(joined("-MF", file)),
            };
            command
                .arg("-MT")
                .arg(OsStr::from_bytes(&target))
                .args(rule.has_phony_targets.then_some("-MP"));
        }
        command.args(["-x", if is_c { "c" } else { "c++" }]).arg(plain_path(input.path));
        self.run(command.args(output.map(|path| joined("-o", path))))
    }

    pub fn archive(&self, items: &[Item], output: &Path) -> Result<(), Error> {
        // `ar` would add to an old one.
        let _ = std::fs::remove_file(output);
        let files = items
            .iter()
            .filter_map(|it| if let Item::File(path) = it { Some(plain_path(path)) } else { None });
        self.run(Command::new("ar").arg("qcsD").arg(plain_path(output)).args(files))
    }

    pub fn link(&self, items: &[Item], needs_libomp: bool, output: &Path) -> Result<(), Error> {
        let (request, lib) = (self.request, self.prefix.join("lib"));
        let mut command = Command::new(compiler(request));
        command.args(request.is_shared.then_some("-shared")).arg(joined("-o", output));
        // libomp also serves gcc's OpenMP code if it comes first, and so the program has one runtime.
        if needs_libomp {
            command.arg("-Wl,--push-state,--no-as-needed,-loffload-libomp,--pop-state");
        }
        // nvcc lets a library come before the files that need it.
        let is_group = |item: &Item| matches!(item, Item::LinkerFlag(it) if it == "--start-group" || it == "-(");
        let has_no_group = !items.iter().any(is_group);
        command.args(has_no_group.then_some("-Wl,--start-group"));
        for item in items {
            match item {
                Item::File(path) | Item::Source(path, _) => command.arg(plain_path(path)),
                Item::Library(name)
                    if name.as_bytes().starts_with(b"cudart") && !request.has_no_runtime =>
                {
                    continue;
                }
                Item::Library(name) => command.arg(joined("-l", name)),
                Item::LinkerFlag(flag) => command.arg("-Xlinker").arg(flag),
            };
        }
        command.args(has_no_group.then_some("-Wl,--end-group")).args(&request.host_flags);
        command.args(request.library_folders.iter().map(|folder| joined("-L", plain_path(folder))));
        command.arg(self.library_flag()).arg(joined("-L", &lib)).arg("-Wl,--as-needed");
        if items.iter().any(|it| matches!(it, Item::Library(name) if name == "nvidia-ml")) {
            // Given to the linker itself, the folder comes after the system's, where a real NVML is.
            command.arg("-Xlinker").arg(joined("-L", self.toolkit.join("lib64/stubs")));
        }
        if !request.has_no_runtime {
            // The first leaves the second nothing to do, but CMake learns from that what to link with.
            command.arg(self.prefix.join(RUNTIME)).arg("-lcudart");
        }
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(lib);
        self.run(command.args(["-lstdc++", "-lm", "-lpthread", "-ldl", "-lrt"]))
    }
}

fn not_run(program: &Path, cause: &std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::Environment(format!(
            "cannot find {}: install the package g++, or name a compiler with -ccbin",
            program.display()
        )),
        _ => Error::io("run", program, cause),
    }
}
