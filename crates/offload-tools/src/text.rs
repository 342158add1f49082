//! Putting the program's own text, and sizes, into reports.

use offload_sys::{ol_code_location_t, olx_tool_record_t};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::fmt::{self, Display, Write};

/// # Safety
///
/// `text` must be null, or a string that outlives `'a`.
pub unsafe fn string<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: the caller vouches for it.
    if text.is_null() { "".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

/// `file:line:column in function`, if the call gave a location.
///
/// # Safety
///
/// The record's location must be null or valid.
pub unsafe fn location(record: &olx_tool_record_t) -> Option<String> {
    // SAFETY: the caller vouches for it and its strings.
    (!record.CodeLocation.is_null()).then(|| unsafe {
        let ol_code_location_t { FunctionName, SourceFile, LineNumber, ColumnNumber } =
            record.CodeLocation.read_unaligned();
        format!("{}:{LineNumber}:{ColumnNumber} in {}", string(SourceFile), string(FunctionName))
    })
}

/// A JSON string, with its quotes.
pub struct Json<'a>(pub &'a str);

impl Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(f, "\\{letter}"),
            ..' ' => write!(f, "\\u{:04x}", letter as u32),
            _ => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}

/// Text that cannot pass for another line of a report, or steer a terminal.
pub struct OneLine<'a>(pub &'a str);

impl Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter.is_control() {
            true => write!(f, "{}", letter.escape_default()),
            false => f.write_char(letter),
        })
    }
}

/// The standard library's own stream has a lock, which a fork could leave held.
pub fn print(report: &str) {
    let mut rest = report.as_bytes();
    while !rest.is_empty() {
        // SAFETY: the slice is readable for its length.
        match unsafe { libc::write(libc::STDERR_FILENO, rest.as_ptr().cast(), rest.len()) } {
            written @ 1.. => rest = &rest[written as usize..],
            _ => return,
        }
    }
}
