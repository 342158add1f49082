//! Reads the command lines of nvcc and hipcc.
//!
//! No argument parser has nvcc's grammar: a long name may follow one dash, a value follows a space or `=`
//! or is joined to a letter, and most values are lists.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::request::{Action, Item, Request, Rule};
use super::{Flavor, architectures, words};
use crate::front::Language;
use crate::{Error, Options};

/// Option files that nest deeper than this are taken to include each other.
const MAX_NESTING: usize = 16;

/// The flags that take no value. The first name of each is the one that [`Parser::switch`] knows.
const SWITCHES: &str = "\
    -c --compile; -dc --device-c; -dw --device-w; -dlink --device-link; -link --link; -lib --lib --emit-static-lib; \
    -run --run; -E --preprocess; -cuda --cuda; -ptx --ptx; -cubin --cubin; -shared --shared; \
    -M --generate-dependencies; -MM --generate-nonsystem-dependencies; \
    -MD --generate-dependencies-with-compile; -MMD --generate-nonsystem-dependencies-with-compile; \
    -MP --generate-dependency-targets; -g --debug; -G --device-debug; -pg --profile; --check; \
    -w --disable-warnings; -res-usage --resource-usage --res-usage -resource-usage; -v --verbose; -V --version; -h --help; \
    -arch-ls --list-gpu-arch; -code-ls --list-gpu-code; -fgpu-rdc; -fno-gpu-rdc; \
    -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda; \
    -expt-relaxed-constexpr --expt-relaxed-constexpr; \
    -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler \
    -forward-unknown-to-host-linker --forward-unknown-to-host-linker \
    -forward-unknown-opts --forward-unknown-opts";

/// The same for those that take one, and [`Parser::setting`].
const SETTINGS: &str = "\
    -o --output-file; -odir --output-directory; -x --x; -optf --options-file; \
    -I --include-path; -isystem --system-include; -include --pre-include; -D --define-macro; \
    -U --undefine-macro; -l --library; -L --library-path; -O --optimize; -std --std; -m --machine; \
    -MF --dependency-output; -MT --dependency-target-name; -ccbin --compiler-bindir; \
    -Xcompiler --compiler-options -Xarch_host; -Xlinker --linker-options; \
    -arch --gpu-architecture; -code --gpu-code; -gencode --generate-code; \
    --offload-arch --amdgpu-target --cuda-gpu-arch; -rdc --relocatable-device-code; \
    -default-stream --default-stream -fgpu-default-stream; -cudart --cudart; -run-args --run-args; \
    -fmad --fmad; --isa";

/// These only tune NVIDIA's or AMD's code, messages or intermediate files. Each also has a form with two
/// dashes. Fast maths is among them, since it permits an error and does not ask for one.
const IGNORED_SWITCHES: &str = "\
    use_fast_math use-fast-math lineinfo generate-line-info keep save-temps dlto lto gen-opt-lto \
    restrict extra-device-vectorization src-in-ptx source-in-ptx \
    Wno-deprecated-gpu-targets Wno-deprecated-declarations Wreorder Wdefault-stream-launch \
    Wext-lambda-captures-this Wmissing-launch-bounds allow-unsupported-compiler \
    no-compress err-no display-error-number no-err-no no-display-error-number objtemp \
    objdir-as-tempdir nodlink no-device-link no-host-device-move-forward nohdmoveforward \
    no-align-double no-host-device-initializer-list nohdinitlist keep-device-functions \
    hip-link munsafe-fp-atomics mno-unsafe-fp-atomics mcumode mno-cumode fgpu-flush-denormals-to-zero \
    fno-gpu-flush-denormals-to-zero fgpu-approx-transcendentals offload-compress";
const IGNORED_SETTINGS: &str = "\
    Xptxas ptxas-options Xnvlink nvlink-options Xcudafe Xcicc Xfatbin Xarchive archive-options \
    maxrregcount ftz prec-div prec-sqrt dopt keep-dir t threads split-compile Ofc Ofast-compile \
    Werror diag-suppress diag-warn diag-error cudadevrt compress-mode time opt-info optimization-info \
    static-global-template-stub device-entity-has-hidden-visibility Xarch_device mllvm \
    rocm-path hip-path rocm-device-lib-path gpu-max-threads-per-block parallel-jobs";

/// The flags whose value may be joined to them.
const JOINED: [&str; 9] = ["-MF", "-MT", "-I", "-D", "-U", "-l", "-L", "-O", "-isystem"];
/// What starts a flag that hipcc, which is clang, takes for the host.
const FOR_CLANG: [&str; 9] =
    ["-f", "-W", "-m", "-g", "-pthread", "-pedantic", "-static", "-pie", "-rdynamic"];

const HELP: &str = include_str!("help.txt");

/// Build systems know the compiler, and read its version, by the last two lines.
const VERSION: &str = concat!(
    "ol-nvcc ",
    env!("CARGO_PKG_VERSION"),
    ", part of liboffload. It is not NVIDIA's, and answers to build systems as:\n",
    "nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release 12.0, V12.0.0\n"
);
const HIP_VERSION: &str =
    concat!("ol-hipcc ", env!("CARGO_PKG_VERSION"), ", part of liboffload.\nHIP version: 6.0.0\n");

#[derive(Default)]
struct Parser {
    request: Request,
    /// From `-x`. nvcc applies it to every source, and hipcc to those that follow.
    language: Option<Language>,
    rule: Rule,
    wants_rule: bool,
    wants_run: bool,
    run_arguments: Vec<OsString>,
    forwards_unknown: bool,
    /// The first flag that is none of ours.
    unknown: Option<OsString>,
}

pub fn parse(flavor: Flavor, arguments: Vec<OsString>) -> Result<Request, Error> {
    let (before, after) = match flavor {
        Flavor::Nvcc => ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"),
        Flavor::Hipcc => ("", "HIPCC_COMPILE_FLAGS_APPEND"),
    };
    let mut parser = Parser::default();
    parser.request.flavor = flavor;
    parser.request.options = Options { is_for_program: true, ..Options::from_environment() };
    parser.request.host_compiler = std::env::var_os("NVCC_CCBIN").map(PathBuf::from);
    if flavor == Flavor::Hipcc {
        parser.request.host_flags.push("-O3".into());
    }
    for words in [words::of_variable(before)?, arguments, words::of_variable(after)?] {
        parser.read(words, 0)?;
    }
    parser.finish()
}

fn find(table: &'static str, name: &str) -> Option<&'static str> {
    let mut flags = table.split(';').map(str::split_whitespace);
    flags.find(|names| names.clone().any(|it| it == name))?.next()
}

fn is_in(table: &str, name: &str) -> bool {
    table.split_whitespace().any(|it| it == name.trim_start_matches('-'))
}

fn wrong(flag: &str, value: &OsStr, expected: &str) -> Error {
    Error::Environment(format!("{flag} is '{}'; expected {expected}", value.display()))
}

impl Parser {
    fn read(&mut self, words: Vec<OsString>, nesting: usize) -> Result<(), Error> {
        if nesting > MAX_NESTING {
            return Err(Error::Environment(format!("option files nest over {MAX_NESTING} deep")));
        }
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let (bytes, text) = (word.as_bytes(), word.to_string_lossy());
            let rest = |from: usize| OsStr::from_bytes(&bytes[from..]).to_owned();
            let name = text.split('=').next().unwrap_or_default();
            let known = find(SETTINGS, name);
            if bytes.starts_with(b"@") {
                self.read(words::of_file(rest(1).as_ref())?, nesting + 1)?;
            } else if !bytes.starts_with(b"-") {
                self.file(word.into());
            } else if let Some(flag) = find(SWITCHES, &text) {
                self.switch(flag);
            } else if text == "-O" && words.as_slice().first().is_none_or(|it| it.len() != 1) {
                self.setting("-O", "1".as_ref(), nesting)?;
            } else if known.is_some() || is_in(IGNORED_SETTINGS, name) && !self.is_for_host(&text) {
                let value = if name == text { words.next() } else { Some(rest(name.len() + 1)) };
                let value =
                    value.ok_or_else(|| Error::Environment(format!("{name} needs a value")))?;
                known.map_or(Ok(()), |flag| self.setting(flag, &value, nesting))?;
            } else if is_in(IGNORED_SWITCHES, &text) || text == "-m64" {
            } else if let Some(flag) = JOINED.iter().find(|flag| text.starts_with(*flag)) {
                self.setting(flag, &rest(flag.len()), nesting)?;
            } else {
                self.other(word);
            }
        }
        Ok(())
    }

    /// To clang, `-Werror` has no value.
    fn is_for_host(&self, flag: &str) -> bool {
        self.request.flavor == Flavor::Hipcc && flag.starts_with("-Werror")
    }

    fn other(&mut self, flag: OsString) {
        let starts = |start: &str| flag.as_bytes().starts_with(start.as_bytes());
        if self.request.flavor == Flavor::Nvcc || !FOR_CLANG.into_iter().any(starts) {
            self.unknown.get_or_insert(flag.clone());
        }
        match flag.as_bytes().strip_prefix(b"-Wl,") {
            Some(flags) => {
                let flags = flags.split(|&byte| byte == b',').map(OsStr::from_bytes);
                self.request.items.extend(flags.map(|it| Item::LinkerFlag(it.into())));
            }
            None => self.request.host_flags.push(flag),
        }
    }

    fn file(&mut self, path: PathBuf) {
        let is_hipcc = self.request.flavor == Flavor::Hipcc;
        let language = Language::of(&path)
            .ok()
            .filter(|it| it.is_source())
            .map(|it| if is_hipcc && it != Language::C { Language::Hip } else { it });
        self.request.items.push(
            match self.language.filter(|_| is_hipcc && !is_binary(&path)).or(language) {
                Some(language) => Item::Source(path, language),
                None => Item::File(path),
            },
        );
    }

    fn define(&mut self, name: &str) {
        self.request.options.macros.push(name.into());
    }

    fn switch(&mut self, flag: &str) {
        let request = &mut self.request;
        let list = |start: &str| architectures::ALL.map(|sm| format!("{start}_{sm}\n")).concat();
        let action = match flag {
            "-c" | "-dc" | "-dw" => Some(Action::Compile),
            "-dlink" => Some(Action::DeviceLink),
            "-lib" => Some(Action::Archive),
            "-E" => Some(Action::Preprocess),
            "-M" | "-MM" => Some(Action::Dependencies),
            "-cuda" => Some(Action::HostSource),
            "-ptx" => Some(Action::Ptx),
            "-cubin" => Some(Action::Cubin),
            "-h" => Some(Action::Print(HELP.into())),
            "-V" if request.flavor == Flavor::Nvcc => Some(Action::Print(VERSION.into())),
            "-V" => Some(Action::Print(HIP_VERSION.into())),
            "-arch-ls" => Some(Action::Print(list("compute"))),
            "-code-ls" => Some(Action::Print(list("sm"))),
            _ => None,
        };
        // `-c` says least: `-M -c` writes a rule, and `-ptx -c` writes PTX.
        if let Some(action) =
            action.filter(|it| *it != Action::Compile || request.action == Action::Link)
            && !matches!(request.action, Action::Print(_))
        {
            request.action = action;
        }
        match flag {
            "-dc" | "-fgpu-rdc" => request.is_relocatable = true,
            "-dw" | "-fno-gpu-rdc" => request.is_relocatable = false,
            "-M" | "-MM" | "-MD" | "-MMD" => {
                self.wants_rule = true;
                request.options.depend_on_system_headers = !flag.starts_with("-MM");
            }
            "-MP" => self.rule.has_phony_targets = true,
            "-run" => self.wants_run = true,
            "-shared" => request.is_shared = true,
            "-g" | "-pg" => request.host_flags.push(flag.into()),
            "-G" => (request.options.optimise, request.options.debug_info) = (false, true),
            "--check" => request.options.check = true,
            "-w" => request.is_quiet = true,
            "-res-usage" => request.wants_remarks = true,
            "-v" => request.is_verbose = true,
            "-extended-lambda" => self.define("__CUDACC_EXTENDED_LAMBDA__"),
            "-expt-relaxed-constexpr" => self.define("__CUDACC_RELAXED_CONSTEXPR__"),
            "-forward-unknown-to-host-compiler" => self.forwards_unknown = true,
            _ => {}
        }
    }

    fn setting(&mut self, flag: &str, value: &OsStr, nesting: usize) -> Result<(), Error> {
        let (request, text) = (&mut self.request, &*value.to_string_lossy());
        let is_nvcc = request.flavor == Flavor::Nvcc;
        let list = || if is_nvcc { words::list(value) } else { vec![value.into()] }.into_iter();
        let paths = || list().map(unquoted).map(PathBuf::from);
        let passed_on =
            || if is_nvcc { words::passed_on(value, flag) } else { Ok(vec![value.into()]) };
        match (flag, text) {
            ("-o", _) => request.output = Some(value.into()),
            ("-odir", _) => request.output_folder = value.into(),
            ("-x", "cu" | "cuda") => self.language = Some(Language::Cuda),
            ("-x", "hip") => self.language = Some(Language::Hip),
            ("-x", "c++") => self.language = Some(Language::Cxx),
            ("-x", "c") => self.language = Some(Language::C),
            ("-x", "none") => self.language = None,
            ("-x", _) => return Err(wrong(flag, value, "cu, hip, c++ or c")),
            ("-optf", _) => {
                return paths().try_for_each(|path| self.read(words::of_file(&path)?, nesting + 1));
            }
            ("-I", _) => request.options.include_folders.extend(paths()),
            ("-isystem" | "-include" | "-U", _) => {
                let pairs =
                    paths().flat_map(|it| [flag.into(), crate::clang::plain_path(&it).into()]);
                request.options.clang_flags.extend(pairs);
            }
            ("-D", _) => request.options.macros.extend(list()),
            ("-l", _) => request.items.extend(list().map(Item::Library)),
            ("-L", _) => request.library_folders.extend(paths()),
            ("-O", _) if text.parse::<u8>().is_ok() || ["s", "z", "g", "fast"].contains(&text) => {
                request.host_flags.push(format!("-O{text}").into());
            }
            ("-O", _) => return Err(wrong(flag, value, "a level from 0 to 3")),
            ("-std", _) => request.options.standard = Some(text.into()),
            ("-m", "64") => {}
            ("-m", _) => return Err(wrong(flag, value, "64")),
            ("-MF", _) => self.rule.file = Some(value.into()),
            ("-MT", _) => self.rule.target = Some(value.into()),
            ("-ccbin", _) => request.host_compiler = Some(unquoted(value.into()).into()),
            ("-Xcompiler", _) => request.host_flags.extend(passed_on()?),
            ("-Xlinker", _) => request.items.extend(passed_on()?.into_iter().map(Item::LinkerFlag)),
            ("-arch" | "-code" | "--offload-arch", _) => {
                for name in text.split([',', '[', ']', '"']).filter(|name| !name.is_empty()) {
                    request.gpus.extend(architectures::named(flag, name)?);
                }
            }
            ("-gencode", _) => request.gpus.extend(architectures::generated(text)?),
            ("-rdc", "true" | "false") => request.is_relocatable = text == "true",
            ("-fmad", "true" | "false") => request.options.fuses = text == "true",
            ("-rdc" | "-fmad", _) => return Err(wrong(flag, value, "true or false")),
            ("-default-stream", "per-thread") => {
                self.define("CUDA_API_PER_THREAD_DEFAULT_STREAM=1")
            }
            ("-default-stream", "legacy" | "null") => {}
            ("-default-stream", _) => return Err(wrong(flag, value, "legacy or per-thread")),
            ("-cudart", "none" | "shared" | "static") => request.has_no_runtime = text == "none",
            ("-cudart", _) => return Err(wrong(flag, value, "none, shared or static")),
            ("--isa", _) => {
                let isa = crate::isa_named(text)
                    .ok_or_else(|| wrong(flag, value, &crate::ISA_NAMES.join(", ")))?;
                request.options.isa = Some(isa);
            }
            ("-run-args", _) => self.run_arguments.extend(list()),
            _ => unreachable!("{flag} is in the table of settings"),
        }
        Ok(())
    }

    fn finish(self) -> Result<Request, Error> {
        let mut request = self.request;
        if let Some(flag) = self.unknown.filter(|_| !self.forwards_unknown) {
            return Err(Error::Environment(format!(
                "unknown flag '{}'; --help lists the flags, and -Xcompiler passes one to the host's compiler",
                flag.display()
            )));
        }
        for item in &mut request.items {
            if let (Some(language), Flavor::Nvcc, Item::Source(path, _) | Item::File(path)) =
                (self.language, request.flavor, &*item)
                && !is_binary(path)
            {
                *item = Item::Source(path.clone(), language);
            }
        }
        // To hipcc these are for device code as well.
        if request.flavor == Flavor::Hipcc {
            let level = request.host_flags.iter().rfind(|it| it.as_bytes().starts_with(b"-O"));
            request.options.optimise &= level.is_none_or(|level| level != "-O0");
            request.options.debug_info |= request.host_flags.iter().any(|flag| flag == "-g");
            request.options.fuses &= request.host_flags.iter().all(|it| it != "-ffp-contract=off");
        }
        // The checker names the line at which the host touches device memory. A later flag wins.
        if request.options.check {
            request.host_flags.insert(0, "-g1".into());
        }
        architectures::tidy(&mut request.gpus);
        request.rule = self.wants_rule.then_some(self.rule);
        request.run_arguments = self.wants_run.then_some(self.run_arguments);
        Ok(request)
    }
}

/// Whether `-x` has no say in what a file is.
fn is_binary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [".o", ".obj", ".lo", ".a", ".so"].iter().any(|it| name.ends_with(it)) || name.contains(".so.")
}

/// nvcc passes a path through a shell, so builds quote it once more than they should.
fn unquoted(path: OsString) -> OsString {
    match path.as_bytes() {
        [b'"', inner @ .., b'"'] => OsStr::from_bytes(inner).into(),
        _ => path,
    }
}
