//! Runs clang, as a front end and as a linker. No shell is involved, so arguments stay text.

use std::ffi::{CStr, OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::{Error, Options};

const NAME: &str = "clang-22";

pub struct Clang {
    program: PathBuf,
    folder: TempDir,
}

impl Clang {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("olcc-")
            .map_err(|cause| Error::io("create a folder in", &std::env::temp_dir(), &cause))?;
        let program = options.clang.clone().or_else(beside_llvm).unwrap_or_else(|| NAME.into());
        Ok(Self { program, folder })
    }

    /// A folder for intermediate files, removed when this is dropped.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes an intermediate file, and returns its path.
    pub fn write(&self, name: impl AsRef<Path>, contents: &[u8]) -> Result<PathBuf, Error> {
        let path = self.folder().join(name);
        (path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| std::fs::write(&path, contents))
            .map_err(|cause| Error::io("write", &path, &cause))?;
        Ok(path)
    }

    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }

    /// Optimises bitcode and generates code for a GPU, and gives that and the warnings.
    pub fn generate(
        &self,
        bitcode: &[u8],
        options: &Options,
        flags: &[&str],
    ) -> Result<(Vec<u8>, String), Error> {
        let mut command = self.command();
        command.args(flags).args(["-nogpulib", "-Wno-pass-failed", "-fno-crash-diagnostics"]);
        command.arg(if options.optimise { "-O2" } else { "-O0" });
        command.args(options.debug_info.then_some("-g"));
        self.compile(command.arg(self.write("linked.bc", bitcode)?))
    }

    /// Runs a command that compiles one file, and gives the result and the warnings.
    pub fn compile(&self, command: &mut Command) -> Result<(Vec<u8>, String), Error> {
        let output = self.run(command.args(["-o", "-"]))?;
        let messages = String::from_utf8_lossy(&output.stderr)
            .replace(&*self.folder().to_string_lossy(), "olcc");
        if output.status.success() {
            Ok((output.stdout, messages))
        } else if messages.is_empty() {
            Err(Error::Environment(format!("{} failed: {}", self.program.display(), output.status)))
        } else {
            Err(Error::Source(messages))
        }
    }

    /// Links `objects` with lld, and returns the file that results.
    pub fn link(&self, objects: &[Vec<u8>], flags: &[&str]) -> Result<Vec<u8>, Error> {
        let linked = self.folder().join("image");
        let mut command = self.command();
        command.args(["-fuse-ld=lld", "-o"]).arg(&linked);
        for (index, object) in objects.iter().enumerate() {
            command.arg(self.write(format!("{index}.o"), object)?);
        }
        let output = self.run(command.args(flags))?;
        let messages = String::from_utf8_lossy(&output.stderr);
        if messages.contains("invalid linker name") {
            return Err(Error::Environment(
                "cannot find ld.lld: install the package lld-22".into(),
            ));
        }
        if !output.status.success() {
            return Err(Error::Environment(format!("cannot link the image:\n{messages}")));
        }
        std::fs::read(&linked).map_err(|cause| Error::io("read", &linked, &cause))
    }

    fn run(&self, command: &mut Command) -> Result<Output, Error> {
        command.stdin(Stdio::null()).output().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::Environment(format!(
                "cannot find {}: install the package clang-22, or set OLCC_CLANG to a clang 22",
                self.program.display()
            )),
            _ => Error::io("run", &self.program, &cause),
        })
    }
}

/// The clang that was installed with the LLVM in this process, as in a conda environment. That need not
/// be on the search path, where the system's may come first.
fn beside_llvm() -> Option<PathBuf> {
    // SAFETY: the address is not followed, and the loader's name for a loaded file is a C string.
    let library = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        let is_known = libc::dladdr(llvm_sys::core::LLVMGetVersion as _, &mut found) != 0;
        is_known.then(|| CStr::from_ptr(found.dli_fname))?
    };
    let library = Path::new(OsStr::from_bytes(library.to_bytes())).canonicalize().ok()?;
    Some(library.ancestors().nth(2)?.join("bin").join(NAME)).filter(|it| it.is_file())
}

/// Joined to its flag, a value cannot be taken for a response file.
pub fn joined(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(flag), value.as_ref()].into_iter().collect()
}

/// Spells a path so that clang takes it for neither an option nor a response file.
pub fn plain_path(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@' | b'=') => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}
