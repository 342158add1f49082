//! The files that go into an image, and their languages.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lowered;
use crate::define::arithmetic::Dialect;
use crate::{Error, Options};

/// What a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
pub enum Language {
    /// C with <gpuintrin.h>
    C,
    /// C++ with <gpuintrin.h>
    #[value(name = "c++")]
    Cxx,
    /// CUDA
    Cuda,
    /// HIP
    Hip,
    /// NVIDIA's PTX
    Ptx,
    /// LLVM IR for a GPU, as text or bitcode
    Ir,
}

impl Language {
    pub(crate) fn of(source: &Path) -> Result<Self, Error> {
        let ending = source.extension().and_then(OsStr::to_str).unwrap_or_default();
        match &*ending.to_ascii_lowercase() {
            "c" if ending == "c" => Ok(Self::C),
            "c" | "cpp" | "cc" | "cxx" | "c++" => Ok(Self::Cxx),
            "cu" => Ok(Self::Cuda),
            "hip" => Ok(Self::Hip),
            "ptx" => Ok(Self::Ptx),
            "ll" | "bc" => Ok(Self::Ir),
            _ => Err(Error::Environment(format!(
                "cannot tell the language of {}: expected .c, .cpp, .cc, .cxx, .cu, .hip, .ptx, .ll \
                 or .bc, or the option -x",
                source.display()
            ))),
        }
    }

    fn of_contents(contents: &[u8]) -> Result<Self, Error> {
        let text = String::from_utf8_lossy(lowered::without_padding(contents));
        let starts = ["define ", "declare ", "target ", "source_filename", "; ModuleID"];
        let is_ir = |line: &str| starts.iter().any(|start| line.trim_start().starts_with(start));
        if ptx_syntax::is_module(&text) {
            Ok(Self::Ptx)
        } else if lowered::is_bitcode(contents) || text.lines().any(is_ir) {
            Ok(Self::Ir)
        } else {
            let why = "the standard input is neither PTX nor LLVM IR; name its language with -x";
            Err(Error::Source(format!("{STANDARD_INPUT}: error: {why}")))
        }
    }

    /// Whose results its arithmetic has.
    pub(super) fn dialect(self) -> Dialect {
        if self == Self::Hip { Dialect::Amd } else { Dialect::Nvidia }
    }

    pub(crate) fn is_cuda_like(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }

    /// Whether clang has to translate it.
    pub(crate) fn is_source(self) -> bool {
        !matches!(self, Self::Ptx | Self::Ir)
    }
}

/// What messages call the file `-`.
pub const STANDARD_INPUT: &str = "<stdin>";

/// One file of an image.
pub struct Input<'a> {
    pub path: &'a Path,
    pub language: Language,
    /// What [`super::translate_one`] has made of it for this target, if that was done earlier.
    pub bitcode: Option<&'a [u8]>,
}

impl<'a> Input<'a> {
    /// A source whose ending gives its language.
    pub fn source(path: &'a Path) -> Result<Self, Error> {
        Ok(Self { path, language: Language::of(path)?, bitcode: None })
    }

    /// A file that the user has named.
    pub fn named(path: &'a Path, options: &Options) -> Result<Self, Error> {
        let language = match options.language {
            Some(language) => language,
            None if path == Path::new("-") => Language::of_contents(&options.standard_input)?,
            None => Language::of(path)?,
        };
        Ok(Self { path, language, bitcode: None })
    }

    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_standard_input() {
            STANDARD_INPUT.into()
        } else {
            self.path.display().to_string()
        }
    }

    pub fn contents<'o>(&self, options: &'o Options) -> Result<Cow<'o, [u8]>, Error> {
        if self.is_standard_input() {
            return Ok(Cow::Borrowed(&options.standard_input));
        }
        std::fs::read(self.path).map(Cow::Owned).map_err(|it| Error::io("read", self.path, &it))
    }
}
