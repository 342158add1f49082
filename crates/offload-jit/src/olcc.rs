//! `olcc`'s command line, and what its answers mean.

use crate::environment::Environment;
use crate::process::{self, Outcome};
use crate::{Error, Isa, Target};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The variables that change what `olcc` makes of an input.
const CHOICES: [&str; 3] = ["OLCC_CLANG", "CUDA_PATH", "ROCM_PATH"];
/// How its lines start when the input is not to blame.
const OWN_FAILURES: [&str; 2] = ["olcc: error:", "olcc: internal error:"];
/// How much of what it says goes into an error.
const MESSAGE_BYTES: usize = 4096;

/// One compiler, set up for one target.
pub struct Olcc<'a> {
    program: PathBuf,
    flags: Vec<String>,
    environment: &'a Environment,
}

impl<'a> Olcc<'a> {
    pub fn new(program: PathBuf, target: Target<'_>, environment: &'a Environment) -> Self {
        let mut flags = vec!["--target".into()];
        match target {
            Target::Cpu(isa) => flags.extend(["cpu", "--isa", isa_name(isa)].map(String::from)),
            Target::Ptx(sm) => flags.push(format!("compute_{sm}")),
            Target::Amd(arch) => flags.push(arch.into()),
        }
        Self { program, flags, environment }
    }

    /// All that the result depends on, apart from the input. The file stands for the compiler's
    /// version: asking for that would take as long as loading LLVM, and a rebuild does not change it.
    pub fn identity(&self) -> Option<Vec<u8>> {
        let file = std::fs::metadata(&self.program).ok()?;
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        let stamp = format!("{} {} {} {times:?}", std::env::consts::ARCH, file.ino(), file.size());
        let mut parts = vec![self.program.as_os_str().as_bytes(), stamp.as_bytes()];
        parts.extend(CHOICES.map(|it| self.environment.get(it).unwrap_or_default().as_bytes()));
        parts.extend(self.flags.iter().map(String::as_bytes));
        Some(parts.join(&0))
    }

    pub fn run(&self, input: &[u8]) -> Result<Vec<u8>, Error> {
        let mut command = vec![self.program.as_os_str(), OsStr::new("-")];
        command.extend(self.flags.iter().map(OsStr::new));
        command.extend(["-o", process::OUTPUT].map(OsStr::new));
        let program = self.program.display();
        let Outcome { status, output, messages } = process::run(&command, self.environment, input)
            .map_err(|cause| Error::Tool(format!("{program} cannot be run: {cause}")))?;

        let messages = String::from_utf8_lossy(&messages);
        let is_own = |line: &str| OWN_FAILURES.iter().any(|start| line.starts_with(start));
        let blames_input = !messages.trim().is_empty() && !messages.lines().any(is_own);
        let ending = match status {
            Some(0) if !output.is_empty() => return Ok(output),
            Some(1) if blames_input => return Err(Error::Input(shortened(&messages))),
            Some(0) => "wrote no image".into(),
            Some(status @ ..=128) => format!("failed with status {status}"),
            Some(status) => format!("was ended by signal {}", status - 128),
            None => "was ended by a signal".into(),
        };
        Err(Error::Tool(match shortened(&messages) {
            said if said.is_empty() => format!("{program} {ending}"),
            said => format!("{program} {ending}: {said}"),
        }))
    }
}

fn isa_name(isa: Isa) -> &'static str {
    match isa {
        Isa::Baseline => "baseline",
        Isa::Avx2 => "avx2",
        Isa::Avx512 => "avx512",
    }
}

/// The start of the messages, fit for a C string even if they quote binary input.
fn shortened(messages: &str) -> String {
    let characters = messages.trim().char_indices().take_while(|it| it.0 < MESSAGE_BYTES);
    characters.map(|it| it.1).filter(|&it| it != '\0').collect()
}
