//! The files that an image was made from, as a rule for make or ninja.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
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
        Self(files.filter(|path| !is_own(path)).flat_map(files_spelled_as).collect())
    }

    pub(super) fn of(file: &Path) -> Self {
        Self(vec![file.into()])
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
        let mut escaped = Vec::new();
        for &byte in path.as_os_str().as_bytes() {
            match byte {
                b' ' | b'#' | b':' => quote_next(&mut escaped),
                // Make looks for the start of a recipe both before and after it expands the line.
                b';' => (0..2).for_each(|_| quote_next(&mut escaped)),
                b'$' => escaped.push(byte),
                _ => {}
            }
            escaped.push(byte);
        }
        escaped
    }
}

/// Adds a backslash, and doubles those just before it so that they stand for themselves.
fn quote_next(text: &mut Vec<u8>) {
    let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
    text.resize(text.len() + backslashes + 1, b'\\');
}

/// The files that a name in clang's rule may stand for: clang writes each backslash as a slash.
/// If there are several, depending on them all costs at most a needless build.
fn files_spelled_as(name: PathBuf) -> Vec<PathBuf> {
    fn search(mut name: Vec<u8>, settled: usize, found: &mut Vec<PathBuf>) {
        for at in settled..name.len() {
            if name[at] == b'/' {
                if Path::new(OsStr::from_bytes(&name[..=at])).is_dir() {
                    search(name.clone(), at + 1, found);
                }
                name[at] = b'\\';
            }
        }
        found.extend(Some(PathBuf::from(OsString::from_vec(name))).filter(|path| path.exists()));
    }
    let mut found = Vec::new();
    search(name.as_os_str().as_bytes().into(), 0, &mut found);
    if found.is_empty() { vec![name] } else { found }
}

#[test]
fn make_follows_headers_in_folders_with_awkward_names() {
    use std::fs::{self, File};
    use std::time::{Duration, SystemTime};

    for name in [r"a\b", r"a\\b\", r"a\ b\#c", "a;b", r"a\;b"] {
        let root = tempfile::tempdir().unwrap();
        let (folder, image) = (root.path().join(name), root.path().join("image"));
        let (source, header) = (folder.join("k.c"), folder.join("k.h"));
        fs::create_dir(&folder).unwrap();
        fs::write(&header, "#include <gpuintrin.h>").unwrap();
        fs::write(&source, "#include \"k.h\"\n__gpu_kernel void k(void) {}").unwrap();
        let built = crate::compile_for(&[crate::Target::Cpu], &source, &Default::default());
        let dependencies = built.unwrap().dependencies;
        assert_eq!(Vec::from_iter(dependencies.paths()), [&source, &header]);

        let makefile = [b"image:\n\ttrue\n".into(), dependencies.rule(b"image", true)].concat();
        fs::write(root.path().join("Makefile"), makefile).unwrap();
        let date = |path, hours: u64| {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(3600 * hours);
            File::create(path).unwrap().set_modified(time).unwrap();
        };
        let mut make = std::process::Command::new("make");
        make.arg("--question").current_dir(root.path());
        let mut is_stale = || make.status().unwrap().code();
        [(&source, 1), (&header, 1), (&image, 2)].into_iter().for_each(|it| date(it.0, it.1));
        assert_eq!(is_stale(), Some(0), "{name}");
        date(&header, 3);
        assert_eq!(is_stale(), Some(1), "{name}");
        fs::remove_file(&header).unwrap();
        assert_eq!(is_stale(), Some(1), "{name}");
    }
}
