//! Formats what kernels print. The C library does each conversion, so the text is exactly the host's.
//!
//! Where a call's arguments are, and when its text is written, is left to each device.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

/// The most bytes that one conversion prints, however wide it asks to be.
const MAX_FIELD_BYTES: i64 = 1 << 16;

/// The arguments after a format, which are laid out as a C struct.
///
/// # Safety
///
/// A string that [`Self::string`] gives must be readable up to its end.
pub unsafe trait Arguments {
    /// That many bytes of the struct, if it has them.
    fn read(&mut self, offset: usize, size: usize) -> Option<&[u8]>;
    /// The string that an argument other than null stands for.
    fn string(&mut self, argument: usize) -> Option<*const c_char>;
}

/// Writes the text in one piece.
///
/// It goes through C's `stdout`, which keeps it in order with the program's own output, and is
/// flushed, since the kernel's next step may well be the crash that the user is looking for.
pub fn write(text: &[u8]) {
    // SAFETY: the stream is the C library's own, and locks itself.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

struct Cursor<'a> {
    source: &'a mut dyn Arguments,
    next: usize,
    used: i32,
}

impl Cursor<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let start = self.next.next_multiple_of(N);
        let bytes = self.source.read(start, N)?.try_into().ok()?;
        (self.next, self.used) = (start + N, self.used + 1);
        Some(bytes)
    }
}

/// The text, and the number of arguments that it used. A conversion that is unknown or has no
/// argument is printed as it stands.
pub fn format(mut rest: &[u8], source: &mut dyn Arguments) -> (Vec<u8>, i32) {
    let (mut text, mut arguments) = (Vec::new(), Cursor { source, next: 0, used: 0 });
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        let options =
            rest[start + 1..].iter().take_while(|it| b"#-+ '.*0123456789hljzt".contains(it));
        let end = rest.len().min(start + options.count() + 2);
        let conversion = &rest[start..end];
        text.extend(convert(conversion, &mut arguments).as_deref().unwrap_or(conversion));
        rest = &rest[end..];
    }
    text.extend(rest);
    (text, arguments.used)
}

fn convert(conversion: &[u8], arguments: &mut Cursor) -> Option<Vec<u8>> {
    let (&kind, options) = conversion[1..].split_last()?;
    let is_length = |byte: &u8| b"hljzt".contains(byte);
    let (layout, length) =
        options.split_at(options.iter().position(is_length).unwrap_or(options.len()));
    let mut format = spell_out(layout, arguments)?;
    macro_rules! with {
        ($length:expr, $value:expr) => {{
            format.extend($length.iter().chain(&[kind, 0]));
            let (format, value) = (format.as_ptr().cast(), $value);
            // SAFETY: the format has one conversion, of the value's type, and `render` says how
            // much room there is.
            render(|start, room| unsafe { libc::snprintf(start, room, format, value) })
        }};
    }
    match (kind, length) {
        (b'%', []) => Some(vec![b'%']),
        (b'c', []) | (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', [] | b"h" | b"hh") => {
            with!(length, c_int::from_ne_bytes(arguments.take()?))
        }
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', b"l" | b"ll" | b"j" | b"z" | b"t") => {
            with!(b"ll", i64::from_ne_bytes(arguments.take()?))
        }
        (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', [] | b"l") => {
            with!(b"", f64::from_ne_bytes(arguments.take()?))
        }
        (b's', []) => match usize::from_ne_bytes(arguments.take()?) {
            0 => with!(b"", std::ptr::null::<c_char>()),
            pointer => with!(b"", arguments.source.string(pointer)?),
        },
        (b'p', []) => with!(b"", usize::from_ne_bytes(arguments.take()?) as *const c_char),
        _ => None,
    }
}

/// The start of a format with these flags, width and precision, and a number for each `*`.
fn spell_out(layout: &[u8], arguments: &mut Cursor) -> Option<Vec<u8>> {
    let (flags, numbers) =
        layout.split_at(layout.iter().take_while(|it| b"#-+ '0".contains(it)).count());
    let mut format = [b"%", flags].concat();
    for (index, number) in numbers.splitn(2, |&byte| byte == b'.').enumerate() {
        let number: i64 = match number {
            b"*" => c_int::from_ne_bytes(arguments.take()?).into(),
            [] => 0,
            digits => str::from_utf8(digits).ok()?.parse::<u32>().ok()?.into(),
        };
        let number = number.clamp(-MAX_FIELD_BYTES, MAX_FIELD_BYTES);
        match index {
            0 if number != 0 => format.extend(number.to_string().bytes()),
            1 if number >= 0 => format.extend(format!(".{number}").bytes()),
            _ => {}
        }
    }
    Some(format)
}

fn render(snprintf: impl Fn(*mut c_char, usize) -> c_int) -> Option<Vec<u8>> {
    let length = usize::try_from(snprintf(std::ptr::null_mut(), 0)).ok()?;
    let mut text = vec![0u8; length + 1];
    snprintf(text.as_mut_ptr().cast(), text.len());
    text.truncate(length);
    Some(text)
}
