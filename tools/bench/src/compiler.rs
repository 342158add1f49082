//! Running `olcc` on source text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const DIALECT: &str = include_str!("../kernels/dialect.h");

#[derive(Clone)]
pub struct Compiler {
    pub program: PathBuf,
    pub flags: Vec<String>,
    /// Where the processes of a run share what they have built.
    pub images: PathBuf,
}

impl Compiler {
    pub fn with(&self, flags: &[&str]) -> Self {
        let mut compiler = self.clone();
        compiler.flags.extend(flags.iter().map(ToString::to_string));
        compiler
    }

    /// Builds a source that may include `../dialect.h`. The ending of `file` gives its language.
    pub fn build(&self, file: &str, source: &str) -> Result<Vec<u8>> {
        let above = tempfile::tempdir()?;
        let folder = above.path().join("kernel");
        std::fs::create_dir(&folder)?;
        std::fs::write(above.path().join("dialect.h"), DIALECT)?;
        std::fs::write(folder.join(file), source)?;
        let mut olcc = Command::new(std::path::absolute(&self.program)?);
        olcc.args(&self.flags).args([file, "-o", "image"]).current_dir(&folder);
        // A worker's standard output is for its answers alone.
        let status = olcc.stdout(std::io::stderr()).status();
        let status = status.with_context(|| format!("cannot run {}", self.program.display()))?;
        ensure!(status.success(), "olcc failed");
        Ok(std::fs::read(folder.join("image"))?)
    }

    /// The image of a kernel in C, which is built only if the folder of images lacks it.
    pub fn image(&self, source: &str) -> Result<Vec<u8>> {
        let hash =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.flags, DIALECT, source));
        let path = self.images.join(format!("{hash:016x}.bin"));
        if !path.exists() {
            // Other processes must never see half a file.
            let mut file = tempfile::NamedTempFile::new_in(&self.images)?;
            file.write_all(&self.build("kernel.c", source)?)?;
            file.persist(&path)?;
        }
        std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}
