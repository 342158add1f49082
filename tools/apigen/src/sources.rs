//! Reading the spec's files, and pointing at a place in them.

use crate::{Spec, check};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// The text of the spec's files, in order of name.
pub struct Sources(Vec<(PathBuf, String)>);

/// A mistake in the spec.
#[derive(Debug)]
pub struct SpecError {
    file: PathBuf,
    line: Option<usize>,
    message: String,
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for SpecError {}

impl Sources {
    /// Reads every YAML file in `folder`.
    pub fn read(folder: &Path) -> Result<Self, SpecError> {
        let unreadable = |file: &Path, cause: std::io::Error| SpecError {
            file: file.to_owned(),
            line: None,
            message: cause.to_string(),
        };
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).map_err(|cause| unreadable(folder, cause))? {
            let path = entry.map_err(|cause| unreadable(folder, cause))?.path();
            if path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") {
                let text = fs::read_to_string(&path).map_err(|cause| unreadable(&path, cause))?;
                files.push((path, text));
            }
        }
        Ok(Self::new(files))
    }

    /// Takes files that are already in memory.
    pub fn new(mut files: Vec<(PathBuf, String)>) -> Self {
        for (_, text) in &mut files {
            *text = text.trim_start_matches('\u{feff}').to_owned();
        }
        files.sort();
        Self(files)
    }

    /// An error at `word`, which must be a slice of one of the files.
    fn error_at(&self, word: &str, message: String) -> SpecError {
        let found = self.0.iter().find_map(|(path, text)| {
            let offset = (word.as_ptr() as usize).checked_sub(text.as_ptr() as usize)?;
            Some((path.clone(), Some(1 + text.get(..offset)?.matches('\n').count())))
        });
        let (file, line) = found.unwrap_or_default();
        SpecError { file, line, message }
    }
}

impl<'a> Spec<'a> {
    /// Parses and checks the spec, stopping at the first mistake.
    pub fn parse(sources: &'a Sources) -> Result<Self, SpecError> {
        let mut spec = Self::default();
        for (path, text) in &sources.0 {
            spec.append(serde_yaml::from_str(text).map_err(|cause| SpecError {
                file: path.clone(),
                line: cause.location().map(|location| location.line()),
                message: cause.to_string(),
            })?);
        }
        check::check(&spec).map_err(|(word, message)| sources.error_at(word, message))?;
        Ok(spec)
    }
}
