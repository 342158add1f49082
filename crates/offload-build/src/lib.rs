//! Compiles kernels from a build script, for `offload::include_image!`.
//!
//! It holds the same compiler as `olcc`, so it needs LLVM 22, clang and lld but no installed
//! liboffload.
//!
//! ```no_run
//! offload_build::Build::new().file("src/saxpy.cu").target("cpu").target("sm_90").compile("saxpy")?;
//! # Ok::<(), offload_build::Error>(())
//! ```

use std::path::PathBuf;
use std::{env, fmt, fs};

/// The sources and options of one image. Paths are relative to the package.
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    targets: Vec<String>,
    options: olcc::Options,
}

impl Build {
    /// A build with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source: `.cu`, `.hip`, or C or C++ with `<gpuintrin.h>`.
    pub fn file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.files.push(path.into());
        self
    }

    /// Adds a target, such as `cpu`, `sm_90` or `gfx942`. With none, it is `cpu`.
    pub fn target(&mut self, name: &str) -> &mut Self {
        self.targets.push(name.into());
        self
    }

    /// Adds a folder to search for headers.
    pub fn include(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.options.include_folders.push(folder.into());
        self
    }

    /// Defines a macro.
    pub fn define(&mut self, name: &str, value: &str) -> &mut Self {
        self.options.macros.push(format!("{name}={value}").into());
        self
    }

    /// Chooses the language standard, such as `c++20`.
    pub fn std(&mut self, standard: &str) -> &mut Self {
        self.options.standard = Some(standard.into());
        self
    }

    /// Keeps debug information.
    pub fn debug(&mut self, keep: bool) -> &mut Self {
        self.options.debug_info = keep;
        self
    }

    /// Makes the CPU device fail a launch at a bad access, a race or a mismatched barrier.
    pub fn check(&mut self, check: bool) -> &mut Self {
        self.options.check = check;
        self
    }

    /// Writes the image to `OUT_DIR/NAME.bin`. Cargo is told of the warnings, and to do it again
    /// when a source or a header changes.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let folder = env::var_os("OUT_DIR")
            .ok_or_else(|| Error("OUT_DIR is not set; call this from a build script".into()))?;
        if self.files.is_empty() {
            return Err(Error(format!("the image {name} has no source file")));
        }
        let parse = |it: &String| it.parse().map_err(|why| Error(format!("target {it:?}: {why}")));
        let mut targets = self.targets.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        if targets.is_empty() {
            targets.push(olcc::Target::Cpu);
        }
        for variable in ["OLCC_CLANG", "CUDA_PATH", "ROCM_PATH"] {
            println!("cargo::rerun-if-env-changed={variable}");
        }
        let clang = env::var_os("OLCC_CLANG").filter(|it| !it.is_empty()).map(PathBuf::from);
        let options = olcc::Options { clang, ..self.options.clone() };

        let output =
            olcc::build(&targets, &self.files, &options).map_err(|why| Error(why.to_string()))?;
        output.warnings.lines().for_each(|line| println!("cargo::warning={line}"));
        for file in output.dependencies.paths() {
            // Cargo takes a line for an instruction. With no such file, it reruns the script always.
            println!("cargo::rerun-if-changed={}", file.to_string_lossy().replace('\n', " "));
        }
        let path = PathBuf::from(folder).join(format!("{name}.bin"));
        fs::write(&path, output.image)
            .map_err(|cause| Error(format!("cannot write {}: {cause}", path.display())))
    }
}

/// Why there is no image.
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that a `main` which returns it shows the compiler's messages as they are.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
