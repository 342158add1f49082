//! Running `olcc` in a scratch folder, and running a test's other half in a process of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use nvidia_tools::Toolkit;
use offload_exec::Isa;
use olcc::Options;
use tempfile::TempDir;

use crate::harness::Target;

pub fn kernel_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/develop/kernels").join(name)
}

/// Options that leave out the code which this machine cannot run.
pub fn quick() -> Options {
    let mut options = Options::default();
    options.shortcuts.best_isa = Some(Isa::detect());
    options
}

pub fn build(source: &Path, options: &Options) -> olcc::Output {
    olcc::compile(source, options).unwrap_or_else(|error| panic!("{error}"))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn load(&self, name: &str) -> Target {
        Target::vector(&self.read(name), Isa::detect())
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0);
        command
    }

    /// `olcc` with NVIDIA's `ptxas` and libdevice, and with no ROCm.
    pub fn compiler(&self) -> Command {
        let toolkit = Toolkit::Cuda12.ptxas().unwrap().with_file_name("");
        let folders = env::var_os("PATH").unwrap();
        let path =
            env::join_paths([toolkit].into_iter().chain(env::split_paths(&folders))).unwrap();
        let mut olcc = self.command(env!("CARGO_BIN_EXE_olcc"));
        olcc.env("PATH", path).env("ROCM_PATH", self.0.path());
        olcc
    }

    /// Gives the standard output, or all that a failure printed.
    pub fn olcc(&self, arguments: &[&str]) -> Result<String, String> {
        outcome(self.compiler().args(arguments))
    }
}

pub fn outcome(command: &mut Command) -> Result<String, String> {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if status.success() { Ok(text(stdout)) } else { Err(text(stdout) + &text(stderr)) }
}

const CHILD_IMAGE: &str = "OLCC_TEST_IMAGE";

/// The image to run, if this process was started through [`rerun`].
pub fn image_of_child() -> Option<Vec<u8>> {
    Some(fs::read(env::var_os(CHILD_IMAGE)?).unwrap())
}

/// Appends to `command` what runs the current test again, for `image`.
pub fn rerun<'a>(command: &'a mut Command, image: &Path) -> &'a mut Command {
    let test = std::thread::current().name().unwrap().to_owned();
    command.arg(env::current_exe().unwrap()).args(["--exact", &test]).env(CHILD_IMAGE, image)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
