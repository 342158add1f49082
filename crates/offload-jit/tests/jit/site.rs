//! A folder with a home and a stand-in for `olcc`, in which clients run.

use crate::client;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A user who is not the one that runs the tests.
pub const NOBODY: u32 = 65534;

/// The image is the input in brackets.
pub const TRANSLATE: &str = r#"printf '[%s]' "$(cat)" >"$out""#;

pub fn is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Has another process write a program. If this one did, a child that another test is starting
/// could still have the file open, and it could not be run.
fn install(from: &Path, to: &Path) {
    let mut command = Command::new("install");
    assert!(command.arg("-D").arg(from).arg(to).status().unwrap().success());
}

pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        set_mode(site.0.path(), 0o755);
        fs::create_dir(site.path("home")).unwrap();
        fs::write(site.path("runs"), "").unwrap();
        set_mode(&site.path("runs"), 0o666);
        site.set_olcc(TRANSLATE);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.path("home/.cache/liboffload")
    }

    /// Replaces the `olcc` that clients are told of.
    pub fn set_olcc(&self, script: &str) {
        self.add_olcc("named/olcc", script);
    }

    /// The script has the path of the image in `$out`.
    pub fn add_olcc(&self, name: &str, script: &str) {
        let runs = self.path("runs");
        let start = format!("#!/bin/sh -p\nPATH=$PATH:/usr/bin:/bin\necho \"$*\" >>{runs:?}");
        fs::write(self.path("script"), format!("{start}\nfor out; do :; done\n{script}\n"))
            .unwrap();
        install(&self.path("script"), &self.path(name));
    }

    /// The arguments of each run of `olcc` so far.
    pub fn runs(&self) -> Vec<String> {
        fs::read_to_string(self.path("runs")).unwrap().lines().map(String::from).collect()
    }

    /// The files in the cache.
    pub fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.cache()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    pub fn client(&self, input: &str, target: &str) -> Command {
        self.client_at(&std::env::current_exe().unwrap(), input, target)
    }

    /// A copy of the client, as a program in this site.
    pub fn installed_client(&self, name: &str) -> Command {
        install(&std::env::current_exe().unwrap(), &self.path(name));
        self.client_at(&self.path(name), "x", "avx2")
    }

    fn client_at(&self, program: &Path, input: &str, target: &str) -> Command {
        let mut command = Command::new(program);
        command.args([client::MODE, input, target]).current_dir(self.0.path()).env_clear();
        command.env("HOME", self.path("home")).env("OFFLOAD_OLCC", self.path("named/olcc"));
        command
    }

    /// Compiles `input` as `client` says, checks the image, and tells whether `olcc` had to run.
    #[track_caller]
    pub fn misses(&self, input: &str, client: impl FnOnce(&mut Command) -> &mut Command) -> bool {
        let before = self.runs().len();
        assert_eq!(answer(client(&mut self.client(input, "avx2"))), format!("[{input}]"));
        self.runs().len() > before
    }
}

/// The image that a client gets, or its error as `Debug` shows it.
#[track_caller]
pub fn answer(client: &mut Command) -> String {
    let output = client.output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}
