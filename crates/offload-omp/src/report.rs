//! Errors, warnings and `LIBOMPTARGET_INFO`, all of which go to standard error.

use crate::abi::Ident;
use std::ffi::{CStr, c_char};
use std::fmt::{self, Display};
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use crate::ol::{Error, Result};

/// Builds an [`Error`] from a format string.
macro_rules! error {
    ($($format:tt)*) => { $crate::ol::error($crate::ol::ErrorKind::Other, format!($($format)*)) };
}
pub(crate) use error;

/// Prints a line in one piece, so that those of several threads do not mix.
#[cold]
pub fn print(line: fmt::Arguments<'_>) {
    // There is nowhere else to complain to.
    let _ = std::io::stderr().write_all(format!("omptarget {line}\n").as_bytes());
}

/// OpenMP's runtime error termination.
#[cold]
pub fn fatal(message: fmt::Arguments<'_>) -> ! {
    // SAFETY: null means every stream. What the program printed so far helps to find the fault.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    print(format_args!("fatal error: {message}"));
    std::process::abort()
}

/// The bits of `LIBOMPTARGET_INFO`.
#[derive(Clone, Copy)]
pub enum Topic {
    Arguments = 1,
    Existing = 2,
    Table = 4,
    Changes = 8,
    Launches = 16,
    Copies = 32,
    Missing = 64,
}

static TOPICS: AtomicU32 = AtomicU32::new(0);

pub fn set_topics(mask: u32) {
    TOPICS.store(mask, Relaxed);
}

impl Topic {
    #[inline]
    pub fn is_wanted(self) -> bool {
        TOPICS.load(Relaxed) & self as u32 != 0
    }
}

/// Prints a line about a device, if its [`Topic`] is wanted.
macro_rules! info {
    ($topic:ident, $device:expr, $($format:tt)*) => {
        if $crate::report::Topic::$topic.is_wanted() {
            let line = format!($($format)*);
            $crate::report::print(format_args!("device {} info: {line}", $device.number));
        }
    };
}
pub(crate) use info;

/// The number in an environment variable. One that cannot be used is reported and ignored.
pub fn setting(name: &str) -> Option<i64> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    let text = value.to_string_lossy();
    let number = match text.trim().strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16),
        None => text.trim().parse(),
    };
    if number.is_err() {
        print(format_args!("warning: {name} is {text:?}, which is ignored; expected a number"));
    }
    number.ok()
}

/// Splits `;a;b;line;column;;`. Clang writes line 0 when it has no debug information.
///
/// # Safety
///
/// `text` must be null or a C string.
unsafe fn fields(text: *const c_char) -> Option<[String; 4]> {
    // SAFETY: the caller vouches for it.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?.to_string_lossy();
    let mut fields = text.strip_prefix(';')?.strip_suffix(";;")?.rsplitn(4, ';').map(String::from);
    let [column, line, b, a] = [fields.next()?, fields.next()?, fields.next()?, fields.next()?];
    (a != "unknown" || line != "0").then_some([a, b, line, column])
}

/// Where a construct is in the source.
#[derive(Clone, Copy)]
pub struct Location(*const Ident);

impl Location {
    pub const UNKNOWN: Self = Self(std::ptr::null());

    /// # Safety
    ///
    /// `ident` must be null, or valid for as long as the result is used.
    pub unsafe fn new(ident: *const Ident) -> Self {
        Self(ident)
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: `new` was promised a valid record.
        match unsafe { self.0.as_ref().and_then(|ident| fields(ident.text)) } {
            Some([file, function, line, column]) => {
                write!(f, "{file}:{line}:{column} in {function}")
            }
            None => f.write_str("an unknown line (compile with -g to see names and lines)"),
        }
    }
}

/// A list item as the source spells it, and where its variable is declared.
#[derive(Clone, Copy)]
pub struct Name(*const c_char);

impl Name {
    pub const UNKNOWN: Self = Self(std::ptr::null());

    /// # Safety
    ///
    /// `text` must be null, or a C string for as long as the result is used.
    pub unsafe fn new(text: *const c_char) -> Self {
        Self(text)
    }

    pub fn text(&self) -> Option<&CStr> {
        // SAFETY: `new` was promised a C string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })
    }

    pub fn or(self, other: Self) -> Self {
        if self.0.is_null() { other } else { self }
    }

    /// Whether its expression has colons enough for a step. This costs far less than parsing it.
    #[inline]
    pub fn may_have_step(self) -> bool {
        let text = self.text().map_or(&[][..], CStr::to_bytes);
        let expression = text.iter().skip(1).take_while(|&&byte| byte != b';');
        expression.filter(|&&byte| byte == b':').count() > 1
    }

    pub fn source(self) -> Option<Source> {
        // SAFETY: `new` was promised a C string.
        let [mut expression, mut file, line, _] = unsafe { fields(self.0) }?;
        if is_fortran_file(&expression, &file) {
            std::mem::swap(&mut expression, &mut file);
        }
        Some(Source { expression, file, line })
    }
}

/// What `-g` says of a list item.
pub struct Source {
    pub expression: String,
    pub file: String,
    line: String,
}

/// Flang 22 puts the file before the item, and clang after it. No expression starts like an
/// absolute path, but one such as `s.f` ends like a Fortran file, so the other field is asked too.
fn is_fortran_file(first: &str, second: &str) -> bool {
    const EXTENSIONS: [&str; 11] =
        ["f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18", "cuf"];
    let extension = first.rsplit_once('.').map_or("", |(_, extension)| extension);
    first.starts_with('/')
        || (EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension)) && !second.contains('.'))
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.source(), self.text()) {
            (Some(Source { expression, file, line }), _) => {
                write!(f, "'{expression}' (declared at {file}:{line})")
            }
            (None, Some(symbol)) if !symbol.to_bytes().starts_with(b";") => {
                write!(f, "'{}'", symbol.to_string_lossy())
            }
            _ => f.write_str("an unnamed item"),
        }
    }
}

#[test]
fn a_name_is_read_in_the_order_of_its_compiler() {
    // SAFETY: each is a C string.
    let shown = |text: &CStr| unsafe { Name::new(text.as_ptr()) }.to_string();
    assert_eq!(shown(c";/src/t.f90;field(2:3);4;13;;"), "'field(2:3)' (declared at /src/t.f90:4)");
    assert_eq!(shown(c";t.F90;d%a;5;15;;"), "'d%a' (declared at t.F90:5)");
    assert_eq!(shown(c";s.f;t.c;7;3;;"), "'s.f' (declared at t.c:7)");
}
