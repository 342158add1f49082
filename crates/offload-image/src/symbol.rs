//! Symbol names for people to read.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// Mangled names refer back to their own parts, so they can expand without practical bound.
const MAX_READABLE_BYTES: usize = 4096;

struct Text(String);

impl Write for Text {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.0 += part;
        (self.0.len() <= MAX_READABLE_BYTES).then_some(()).ok_or(fmt::Error)
    }
}

/// A mangled name as C++ spells it. Any other name stays as it is.
pub fn readable(symbol: &str) -> String {
    let (mut text, options) = (Text(String::new()), DemangleOptions::new().no_return_type());
    match symbol.starts_with("_Z").then(|| Symbol::new(symbol)) {
        Some(Ok(parsed)) if parsed.structured_demangle(&mut text, &options).is_ok() => text.0,
        _ => symbol.into(),
    }
}
