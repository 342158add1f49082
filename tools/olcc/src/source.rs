//! Speaking of the IR in the source's terms.

pub use offload_image::readable;

use crate::ir::Value;
use crate::{Error, SourceLine};

pub fn source_line(value: Value) -> Option<SourceLine> {
    value.source_line().map(|(file, line)| SourceLine { file, line })
}

/// An error in the source, at the line of an instruction or function if it has one.
pub fn source_error(at: Value, message: &str) -> Error {
    let place = source_line(at).map_or("olcc".into(), |place| place.to_string());
    Error::Source(format!("{place}: error: {message}"))
}

/// What the source calls a variable, without the function or namespace that it is in.
pub fn variable_name(symbol: &str) -> String {
    let name = readable(symbol);
    // In C, clang joins a function's name to that of its static variable, and numbers a repeat.
    let mut parts = name.rsplit([':', '.']);
    parts.find(|part| !part.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(&name).into()
}
