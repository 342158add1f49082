//! `printf` for kernels, whose pointers may lead anywhere.

use std::ffi::{CStr, c_char};

use crate::check::{GroupChecker, Mappings, Right};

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
/// This does not run on the kernel's fiber, so a fault would end the process. A format, an argument or a `%s` in
/// unmapped memory therefore prints nothing, and gives its address as the error.
///
/// # Safety
///
/// A format or string that starts in mapped memory ends there.
pub(crate) unsafe fn print(
    request: Request,
    mappings: &mut Mappings,
    checker: Option<&GroupChecker>,
) -> Result<i32, usize> {
    if request.format.is_null() {
        return Ok(-1);
    }
    let mut arguments = Arguments { request, mappings, checker, bad_address: None };
    if !arguments.is_readable(request.format as usize) {
        return Err(request.format as usize);
    }
    // SAFETY: the caller vouches for the format.
    let format = unsafe { CStr::from_ptr(request.format) }.to_bytes();
    let (text, used) = offload_print::format(format, &mut arguments);
    if let Some(address) = arguments.bad_address {
        return Err(address);
    }
    offload_print::write(&text);
    Ok(used)
}

struct Arguments<'a> {
    request: Request,
    mappings: &'a mut Mappings,
    checker: Option<&'a GroupChecker>,
    bad_address: Option<usize>,
}

impl Arguments<'_> {
    fn is_readable(&mut self, string: usize) -> bool {
        self.checker.into_iter().for_each(|checker| checker.open(string));
        self.mappings.allow(string..string.saturating_add(1), Right::Read)
    }
}

// SAFETY: by the promise made to `print`, a string that starts in mapped memory ends there.
unsafe impl offload_print::Arguments for Arguments<'_> {
    fn read(&mut self, offset: usize, size: usize) -> Option<&[u8]> {
        let address = (offset + size <= self.request.bytes)
            .then(|| (self.request.arguments as usize).saturating_add(offset))?;
        if !self.mappings.allow(address..address.saturating_add(size), Right::Read) {
            self.bad_address = Some(address);
            return None;
        }
        // SAFETY: those bytes are mapped.
        Some(unsafe { std::slice::from_raw_parts(address as *const u8, size) })
    }

    fn string(&mut self, address: usize) -> Option<*const c_char> {
        if !self.is_readable(address) {
            self.bad_address = Some(address);
            return None;
        }
        Some(address as *const c_char)
    }
}
