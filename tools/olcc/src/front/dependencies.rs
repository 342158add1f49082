//! The files that an image was made from, as a rule for make or ninja.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// Files, in the order that they were first read.
#[derive(Clone, Debug, Default)]
pub struct Dependencies(Vec<PathBuf>);

impl Dependencies {
    /// Reads the rule that clang wrote, leaving out olcc's own headers, which are gone by the time
    /// that make looks.
    pub(super) fn parse(mut rule: &[u8], own_folder: &Path) -> Self {
        let (mut names, mut name) = (Vec::new(), Vec::new());
        loop {
            rule = match rule {
                [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                    name.push(*byte);
                    rest
                }
                [b'\\', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] => {
                    names.push(PathBuf::from(OsString::from_vec(std::mem::take(&mut name))));
                    rest
                }
                [byte, rest @ ..] => {
                    name.push(*byte);
                    rest
                }
                [] => break,
            };
        }
        let is_own = |path: &Path| path.iter().any(|part| Some(part) == own_folder.file_name());
        let files = names.into_iter().skip(1).filter(|path| !path.as_os_str().is_empty());
        Self(files.filter(|path| !is_own(path)).collect())
    }

    pub(crate) fn merge(&mut self, other: Self) {
        let mut known: HashSet<_> = self.0.iter().cloned().collect();
        self.0.extend(other.0.into_iter().filter(|path| known.insert(path.clone())));
    }

    /// The files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(PathBuf::as_path)
    }

    /// The rule for `target`, which is spelled as make wants it. With `phony`, each file but the
    /// first gets an empty rule as well, so that make goes on when one has been deleted.
    pub fn rule(&self, target: &[u8], phony: bool) -> Vec<u8> {
        let mut rule = [target, b":"].concat();
        for name in self.paths().map(Self::escape) {
            rule.extend([b" \\\n  ", &name[..]].concat());
        }
        rule.push(b'\n');
        for name in self.paths().skip(1).filter(|_| phony).map(Self::escape) {
            rule.extend([&name[..], b":\n"].concat());
        }
        rule
    }

    /// A path as make wants it.
    pub fn escape(path: &Path) -> Vec<u8> {
        let escape = |&byte: &u8| match byte {
            b' ' | b'#' | b':' => vec![b'\\', byte],
            b'$' => vec![byte; 2],
            _ => vec![byte],
        };
        path.as_os_str().as_encoded_bytes().iter().flat_map(escape).collect()
    }
}
