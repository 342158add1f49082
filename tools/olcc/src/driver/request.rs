//! What a command line asks for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Flavor;
use crate::front::Language;
use crate::{Dependencies, Error, Options, Target};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Link,
    Compile,
    DeviceLink,
    Archive,
    Preprocess,
    Dependencies,
    /// A C++ file that compiles to what [`Self::Compile`] gives.
    HostSource,
    Ptx,
    Cubin,
    Print(String),
}

/// Something for the linker, in the order of the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Source(PathBuf, Language),
    /// An object file or a library.
    File(PathBuf),
    /// What follows `-l`.
    Library(OsString),
    LinkerFlag(OsString),
}

/// A rule for make.
#[derive(Debug, Default)]
pub struct Rule {
    pub file: Option<PathBuf>,
    pub target: Option<OsString>,
    pub has_phony_targets: bool,
}

#[derive(Debug, Default)]
pub struct Request {
    pub flavor: Flavor,
    pub action: Action,
    pub items: Vec<Item>,
    pub output: Option<PathBuf>,
    pub output_folder: PathBuf,
    pub rule: Option<Rule>,
    /// How to compile device code. Its folders, macros and standard are also those of host code.
    pub options: Options,
    /// The GPUs that the flags name.
    pub gpus: Vec<Target>,
    pub is_relocatable: bool,
    pub host_compiler: Option<PathBuf>,
    /// For host code and for the link.
    pub host_flags: Vec<OsString>,
    pub library_folders: Vec<PathBuf>,
    pub is_shared: bool,
    pub has_no_runtime: bool,
    pub is_verbose: bool,
    pub is_quiet: bool,
    /// Whether to say of each kernel what `olcc -v` does.
    pub wants_remarks: bool,
    /// With `-run`, those of the program.
    pub run_arguments: Option<Vec<OsString>>,
}

impl Request {
    fn sources(&self) -> impl Iterator<Item = &Path> {
        self.items
            .iter()
            .filter_map(|it| if let Item::Source(path, _) = it { Some(&**path) } else { None })
    }

    /// Where the result for a source goes, or `None` for the standard output.
    pub fn output_for(&self, source: &Path) -> Option<PathBuf> {
        let beside =
            |ending| Path::new(source.file_name().unwrap_or_default()).with_extension(ending);
        let default = match self.action {
            Action::Link => Some("a.out".into()),
            Action::DeviceLink => Some("a_dlink.o".into()),
            Action::Archive => Some("a.a".into()),
            Action::Compile => Some(beside("o")),
            Action::HostSource => Some(beside("cu.cpp.ii")),
            Action::Ptx => Some(beside("ptx")),
            Action::Cubin => Some(beside("cubin")),
            _ => None,
        };
        self.output.clone().or_else(|| Some(self.output_folder.join(default?)))
    }

    /// The file and the target of the rule that is written beside the result for a source.
    pub fn rule_for(&self, source: &Path) -> (PathBuf, Vec<u8>) {
        let object = Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        let made = self.output_for(source).filter(|_| self.action != Action::Dependencies);
        let made = made.unwrap_or_else(|| self.output_folder.join(object));
        let Rule { file, target, .. } = self.rule.as_ref().expect("a rule was asked for");
        let target = target.clone().map(OsString::into_encoded_bytes);
        (
            file.clone().unwrap_or_else(|| made.with_extension("d")),
            target.unwrap_or_else(|| Dependencies::escape(&made)),
        )
    }

    /// Refuses what would lose a source or a result, before any work is done.
    pub fn check_files(&self) -> Result<(), Error> {
        let refuse = |reason: String| Err(Error::Environment(reason));
        let files: Vec<_> = (self.items.iter())
            .filter_map(|it| {
                if let Item::Source(path, _) | Item::File(path) = it { Some(path) } else { None }
            })
            .collect();
        let links = matches!(self.action, Action::Link | Action::DeviceLink | Action::Archive);
        let has_library = self.items.iter().any(|it| matches!(it, Item::Library(_)));
        if if links { files.is_empty() && !has_library } else { self.sources().next().is_none() } {
            return refuse("there is no input file; --help lists the flags".into());
        }
        if !links && self.output.is_some() && self.sources().count() > 1 {
            return refuse("-o names one file, and there are several sources".into());
        }
        let output = self.output.as_ref().and_then(|path| path.canonicalize().ok());
        for file in files {
            let real = file.canonicalize().map_err(|cause| Error::io("read", file, &cause))?;
            if Some(real) == output {
                return refuse(format!("the output {} is an input", file.display()));
            }
        }
        Ok(())
    }
}
