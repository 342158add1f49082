//! Cutting text into words: option files, variables, and nvcc's lists.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::Error;

/// Splits at spaces outside quotes, as a shell does, but expands and runs nothing.
pub fn split(text: &OsStr, source: &str) -> Result<Vec<OsString>, Error> {
    let words = shlex::bytes::split(text.as_bytes());
    let words =
        words.ok_or_else(|| Error::Environment(format!("{source} has an unclosed quote")))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

pub fn of_file(path: &Path) -> Result<Vec<OsString>, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    if bytes.contains(&0) {
        let path = path.display();
        return Err(Error::Environment(format!("{path} is not a text file; save it as UTF-8")));
    }
    let mut text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec();
    text.retain(|&byte| byte != b'\r');
    split(OsStr::from_bytes(&text), &path.display().to_string())
}

pub fn of_variable(name: &str) -> Result<Vec<OsString>, Error> {
    split(&std::env::var_os(name).unwrap_or_default(), name)
}

/// Splits at commas, other than those in double quotes or brackets, or after a backslash.
pub fn list(value: &OsStr) -> Vec<OsString> {
    let (mut items, mut item, mut is_quoted, mut depth) = (Vec::new(), Vec::new(), false, 0);
    for &byte in value.as_bytes() {
        match byte {
            b',' if item.last() == Some(&b'\\') => _ = item.pop(),
            b',' if !is_quoted && depth <= 0 => {
                items.push(std::mem::take(&mut item));
                continue;
            }
            b'"' => is_quoted = !is_quoted,
            b'(' | b'[' if !is_quoted => depth += 1,
            b')' | b']' if !is_quoted => depth -= 1,
            _ => {}
        }
        item.push(byte);
    }
    items.into_iter().chain([item]).filter(|it| !it.is_empty()).map(OsString::from_vec).collect()
}

/// The flags in the value of `-Xcompiler` or `-Xlinker`, which commas and spaces both part.
pub fn passed_on(value: &OsStr, flag: &str) -> Result<Vec<OsString>, Error> {
    let items = list(value).into_iter().map(|item| split(&item, flag));
    Ok(items.collect::<Result<Vec<_>, _>>()?.concat())
}
