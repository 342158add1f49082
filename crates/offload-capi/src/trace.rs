//! `OFFLOAD_TRACE`: one line on standard error for each call, and another for an error's details.
//!
//! Text from the caller is escaped, so a name can never pass for a line of the trace.

use crate::records::Record;
use offload_sys::ol_code_location_t;
use std::ffi::{CStr, c_char, c_void};
use std::fmt::{Display, Write};

/// The text of one call.
pub struct Line {
    text: String,
    /// Outputs hold a value only then.
    succeeded: bool,
    has_arguments: bool,
}

/// A value that can appear in a trace.
pub trait Show {
    /// # Safety
    ///
    /// The strings that the value points to must be null or valid.
    unsafe fn show(&self, line: &mut Line);
}

/// An enumeration whose enumerators each name a value of some type.
pub trait Property: Copy {
    /// # Safety
    ///
    /// `value` must point to a value of this property.
    unsafe fn show_value(self, line: &mut Line, value: *const c_void);
}

/// A C string, as opposed to an address.
pub struct Text(pub *const c_char);

/// # Safety
///
/// `location` must be null or valid.
pub unsafe fn print(
    name: &str,
    location: *const ol_code_location_t,
    error: Option<&Record>,
    show_arguments: &dyn Fn(&mut Line),
) {
    let text = format!("---> {name}(");
    let mut line = Line { text, succeeded: error.is_none(), has_arguments: false };
    show_arguments(&mut line);
    line.write(")-> ");
    match error {
        None => line.write("OL_SUCCESS"),
        Some(error) => line.enumerator(error.code().name(), error.code().0),
    }
    if !location.is_null() {
        // SAFETY: the caller vouches for the location and its strings.
        unsafe {
            let location = location.read_unaligned();
            line.write(" at ");
            line.string(location.SourceFile);
            line.write(format_args!(":{}:{} in ", location.LineNumber, location.ColumnNumber));
            line.string(location.FunctionName);
        }
    }
    if let Some(error) = error {
        line.write("\n     *Error Details* ");
        line.escaped(error.details());
    }
    line.write('\n');
    write_to_stderr(line.text.as_bytes());
}

/// One system call keeps threads' lines apart, and needs no lock that a fork could leave held.
fn write_to_stderr(mut bytes: &[u8]) {
    // SAFETY: the slice is readable for its length.
    while let written @ 1.. = unsafe { libc::write(2, bytes.as_ptr().cast(), bytes.len()) } {
        bytes = &bytes[written as usize..];
        if bytes.is_empty() {
            break;
        }
    }
}

/// The unsafe methods need their pointers to be null or valid, as the API function does.
impl Line {
    fn write(&mut self, value: impl Display) {
        // Writing to a `String` cannot fail.
        let _ = write!(self.text, "{value}");
    }

    fn escaped(&mut self, text: &CStr) {
        for letter in text.to_string_lossy().chars() {
            match letter.is_control() {
                true => self.write(letter.escape_default()),
                false => self.write(letter),
            }
        }
    }

    pub fn enumerator(&mut self, name: Option<&str>, value: u32) {
        match name {
            Some(name) => self.write(name),
            None => self.write(format_args!("unknown enumerator {value}")),
        }
    }

    pub unsafe fn string(&mut self, text: *const c_char) {
        match text.is_null() {
            true => self.write("nullptr"),
            // SAFETY: the caller vouches for it.
            false => self.escaped(unsafe { CStr::from_ptr(text) }),
        }
    }

    pub unsafe fn pointee<T: Show>(&mut self, pointer: *const T) {
        // SAFETY: the caller vouches for it.
        unsafe { pointer.read_unaligned().show(self) };
    }

    pub unsafe fn fields(&mut self, fields: &[(&str, &dyn Show)]) {
        for (index, (name, value)) in fields.iter().enumerate() {
            self.write(format_args!("{}.{name} = ", if index == 0 { "{" } else { ", " }));
            // SAFETY: the caller vouches for it.
            unsafe { value.show(self) };
        }
        self.write('}');
    }

    pub unsafe fn value(&mut self, name: &str, value: &dyn Show) {
        let separator = if std::mem::replace(&mut self.has_arguments, true) { ", " } else { "" };
        self.write(format_args!("{separator}.{name} = "));
        // SAFETY: the caller vouches for it.
        unsafe { value.show(self) };
    }

    /// An address and, if `readable`, what `content` makes of it.
    fn address<T>(
        &mut self,
        name: &str,
        at: *const T,
        readable: bool,
        content: impl FnOnce(&mut Self),
    ) {
        // SAFETY: showing an address does not follow it.
        unsafe { self.value(name, &at) };
        if readable && !at.is_null() {
            self.write(" (");
            content(self);
            self.write(')');
        }
    }

    pub unsafe fn input<T: Show>(&mut self, name: &str, pointer: *const T) {
        // SAFETY: the caller vouches for it.
        self.address(name, pointer, true, |line| unsafe { line.pointee(pointer) });
    }

    pub unsafe fn output<T: Show>(&mut self, name: &str, pointer: *const T) {
        // SAFETY: the call has succeeded, so it has written a value there.
        self.address(name, pointer, self.succeeded, |line| unsafe { line.pointee(pointer) });
    }

    pub unsafe fn property(&mut self, name: &str, value: *const c_void, property: impl Property) {
        // SAFETY: the call has succeeded, so it has written the property there.
        self.address(name, value, self.succeeded, |line| unsafe {
            property.show_value(line, value)
        });
    }
}

macro_rules! show_as_displayed {
    ($($type:ty),*) => {$(
        impl Show for $type {
            unsafe fn show(&self, line: &mut Line) {
                line.write(self);
            }
        }
    )*};
}

show_as_displayed!(bool, i32, f32, u32, u64, usize);

impl<T> Show for *const T {
    unsafe fn show(&self, line: &mut Line) {
        match *self as usize {
            0 => line.write("nullptr"),
            address => line.write(format_args!("{address:#x}")),
        }
    }
}

impl<T> Show for *mut T {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: showing an address does not follow it.
        unsafe { self.cast_const().show(line) };
    }
}

impl Show for Text {
    unsafe fn show(&self, line: &mut Line) {
        // SAFETY: the first only shows the address, and the caller vouches for the string.
        unsafe {
            self.0.show(line);
            if !self.0.is_null() {
                line.write(" (");
                line.string(self.0);
                line.write(')');
            }
        }
    }
}
