//! Runs clang, as a front end and as a linker. No shell is involved, so arguments stay text.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::{Error, Options};

pub struct Clang {
    program: PathBuf,
    folder: TempDir,
}

/// Unoptimised bitcode with line numbers, and clang's warnings.
pub struct Translation {
    pub bitcode: Vec<u8>,
    pub warnings: String,
}

impl Clang {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("olcc-")
            .map_err(|cause| Error::io("create a folder in", &std::env::temp_dir(), &cause))?;
        Ok(Self { program: options.clang.clone().unwrap_or_else(|| "clang-22".into()), folder })
    }

    /// A folder for intermediate files, removed when this is dropped.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes an intermediate file, and returns its path.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf, Error> {
        let path = self.folder().join(name);
        std::fs::write(&path, contents).map_err(|cause| Error::io("write", &path, &cause))?;
        Ok(path)
    }

    /// Translates `source` for the target that `target_flags` describe.
    pub fn translate(
        &self,
        source: &Path,
        options: &Options,
        target_flags: &[&OsStr],
    ) -> Result<Translation, Error> {
        let lines = if options.debug_info { "-g" } else { "-gline-tables-only" };
        let bitcode =
            ["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", lines].map(OsStr::new);
        let (bitcode, warnings) =
            self.compile(source, options, &[target_flags, &bitcode].concat())?;
        Ok(Translation { bitcode, warnings })
    }

    /// Compiles `source` to whatever `flags` ask for, and gives that and the warnings.
    pub fn compile(
        &self,
        source: &Path,
        options: &Options,
        flags: &[&OsStr],
    ) -> Result<(Vec<u8>, String), Error> {
        let is_cxx = match source.extension().and_then(OsStr::to_str) {
            Some("c") => false,
            Some("cpp" | "cc" | "cxx" | "c++" | "C") => true,
            _ => {
                let source = source.display();
                return Err(Error::Environment(format!(
                    "cannot tell the language of {source}: expected .c, .cpp, .cc or .cxx"
                )));
            }
        };
        let mut command = Command::new(&self.program);
        command.args(flags).args(["-o", "-"]);
        command.arg(if options.optimise { "-O2" } else { "-O0" });
        if is_cxx {
            command.args(["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]);
        }
        command.args(options.standard.iter().map(|standard| format!("-std={standard}")));
        for folder in &options.include_folders {
            command.arg("-I").arg(plain_path(folder));
        }
        for definition in &options.macros {
            // Joined to its flag, a definition cannot be taken for a response file.
            command.arg([OsStr::new("-D"), definition].into_iter().collect::<OsString>());
        }
        command.arg("-x").arg(if is_cxx { "c++" } else { "c" }).arg(plain_path(source));

        let output = self.run(&mut command)?;
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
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
        let mut command = Command::new(&self.program);
        command.args(["-fuse-ld=lld", "-o"]).arg(&linked);
        for (index, object) in objects.iter().enumerate() {
            command.arg(self.write(&format!("{index}.o"), object)?);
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

/// Spells a path so that clang takes it for neither an option nor a response file.
fn plain_path(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@' | b'=') => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}
