//! `printf` for kernels. The C library formats each conversion, so the text is exactly the host's.

use std::ffi::{CStr, c_char, c_int};

use crate::check::{Mappings, Right};

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

/// The most bytes that one conversion prints, however wide it asks to be.
const MAX_FIELD_BYTES: i64 = 1 << 16;

/// A call of `printf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Request {
    pub format: *const c_char,
    /// The other arguments, as a C struct.
    pub arguments: *const u8,
    /// Its size, which code from PTX does not know and gives as the largest there is.
    pub bytes: usize,
}

/// Prints the text in one piece, and returns what CUDA's `printf` does: the number of arguments used.
///
/// It goes through C's `stdout`, which keeps it in order with the program's own output, and is
/// flushed, since the kernel's next step may well be the crash that the user is looking for.
///
/// This does not run on the kernel's fiber, so a fault would end the process. A format, an argument or a `%s` in
/// unmapped memory therefore prints nothing, and gives its address as the error.
///
/// # Safety
///
/// A format or string that starts in mapped memory ends there.
pub(crate) unsafe fn print(request: Request, mappings: &mut Mappings) -> Result<i32, usize> {
    if request.format.is_null() {
        return Ok(-1);
    }
    if !is_readable(request.format as usize, mappings) {
        return Err(request.format as usize);
    }
    let mut arguments = Arguments { request, next: 0, used: 0, mappings, bad_address: None };
    // SAFETY: the caller vouches for the strings.
    let text = unsafe { format(CStr::from_ptr(request.format).to_bytes(), &mut arguments) };
    let Arguments { used, bad_address, .. } = arguments;
    if let Some(address) = bad_address {
        return Err(address);
    }
    // SAFETY: the stream is the C library's own, and locks itself.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
    Ok(used)
}

fn is_readable(address: usize, mappings: &mut Mappings) -> bool {
    mappings.allow(address..address.saturating_add(1), Right::Read)
}

struct Arguments<'a> {
    request: Request,
    next: usize,
    used: i32,
    mappings: &'a mut Mappings,
    bad_address: Option<usize>,
}

impl Arguments<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let start = self.next.next_multiple_of(N);
        let address = (start + N <= self.request.bytes)
            .then(|| (self.request.arguments as usize).saturating_add(start))?;
        if !self.mappings.allow(address..address.saturating_add(N), Right::Read) {
            self.bad_address = Some(address);
            return None;
        }
        // SAFETY: those bytes are mapped.
        let bytes = unsafe { (address as *const [u8; N]).read() };
        (self.next, self.used) = (start + N, self.used + 1);
        Some(bytes)
    }
}

/// A conversion that is unknown or has no argument is printed as it stands.
unsafe fn format(mut rest: &[u8], arguments: &mut Arguments) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        let options =
            rest[start + 1..].iter().take_while(|it| b"#-+ '.*0123456789hljzt".contains(it));
        let end = rest.len().min(start + options.count() + 2);
        let conversion = &rest[start..end];
        // SAFETY: the promise made to `print` is passed on.
        text.extend(unsafe { convert(conversion, arguments) }.as_deref().unwrap_or(conversion));
        rest = &rest[end..];
    }
    text.extend(rest);
    text
}

unsafe fn convert(conversion: &[u8], arguments: &mut Arguments) -> Option<Vec<u8>> {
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
        (b's', []) => {
            let address = usize::from_ne_bytes(arguments.take()?);
            if address != 0 && !is_readable(address, arguments.mappings) {
                arguments.bad_address = Some(address);
                return None;
            }
            with!(b"", address as *const c_char)
        }
        (b'p', []) => with!(b"", usize::from_ne_bytes(arguments.take()?) as *const c_char),
        _ => None,
    }
}

/// The start of a format with these flags, width and precision, and a number for each `*`.
fn spell_out(layout: &[u8], arguments: &mut Arguments) -> Option<Vec<u8>> {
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
