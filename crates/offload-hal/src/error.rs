//! The one error type of the runtime.

use std::any::Any;
use std::fmt;

/// The result of a runtime operation.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// The kinds of failure that the runtime reports. Each is the `OL_ERRC_` code of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Code {
    Unknown,
    InvalidBinary,
    InvalidNullPointer,
    InvalidArgument,
    NotFound,
    OutOfResources,
    InvalidSize,
    InvalidEnumeration,
    InvalidValue,
    Unsupported,
    CompileFailure,
    BackendFailure,
    Uninitialized,
    InvalidNullHandle,
    InvalidPlatform,
    InvalidDevice,
    InvalidQueue,
    InvalidEvent,
    InvalidContext,
    SymbolKind,
}

/// How a kernel failed, as far as its device can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// It used an address that it cannot reach.
    Address,
    /// Its assertion failed.
    Assertion,
    /// Anything else.
    Other,
}

/// A failure and its explanation. Build one with [`error!`](crate::error!).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    code: Code,
    kind: FailureKind,
    subject: Option<&'static str>,
    template: &'static str,
    text: String,
}

/// Builds an [`Error`] from a [`Code`] variant and a format string.
///
/// Say what was wrong and what was expected; the C layer adds the name of the call. Keep the
/// explanation in the literal, because only that survives once the table of error records is full.
#[macro_export]
macro_rules! error {
    ($code:ident, $template:literal $($argument:tt)*) => {
        $crate::Error::new($crate::Code::$code, $template, format_args!($template $($argument)*))
    };
}

impl Error {
    /// An error whose `text` is `template` with its values filled in.
    #[cold]
    pub fn new(code: Code, template: &'static str, text: fmt::Arguments<'_>) -> Self {
        let (kind, text) = (FailureKind::Other, text.to_string());
        Self(Box::new(Details { code, kind, subject: None, template, text }))
    }

    /// The report of a caught panic.
    #[cold]
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        error!(Unknown, "internal error in liboffload: {text}")
    }

    /// Starts the message with the name of the argument at fault.
    #[must_use]
    pub fn about(mut self, subject: &'static str) -> Self {
        self.0.subject = Some(subject);
        self
    }

    /// Says how the kernel that it is about has failed.
    #[must_use]
    pub fn of_kind(mut self, kind: FailureKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// What [`Self::of_kind`] has said.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// The code that the C API gives for it.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The message with `?` for each value, of which there are only as many as there are checks.
    pub fn without_values(&self) -> String {
        let mut text = self.0.subject.map(|subject| format!("{subject} ")).unwrap_or_default();
        let mut rest = self.0.template;
        while let Some((before, after)) = rest.split_once('{') {
            text.extend([before, "?"]);
            rest = after.split_once('}').map_or("", |(_, tail)| tail);
        }
        text + rest
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = self.0.subject {
            write!(f, "{subject} ")?;
        }
        f.write_str(&self.0.text)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_values_are_left_out() {
        let address = 0x40;
        let error = error!(InvalidSize, "{address:#x} has {} bytes left", 3).about("DstPtr");
        assert_eq!(error.to_string(), "DstPtr 0x40 has 3 bytes left");
        assert_eq!(error.without_values(), "DstPtr ? has ? bytes left");
    }
}
