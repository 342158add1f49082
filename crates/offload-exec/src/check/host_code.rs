//! Finds the line of host code at which a thread has faulted.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Enough to get out of the signal handler, and then out of the C and C++ libraries.
const DEPTH: usize = 32;

/// An address in a program or library.
struct Frame {
    file: PathBuf,
    offset: usize,
}

impl Frame {
    fn at(address: usize) -> Option<Self> {
        // SAFETY: the struct is plain data, the loader's name is a string, and an object starts with its header.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address as _, &mut found) != 0).then_some(())?;
            let header = &*found.dli_fbase.cast::<libc::Elf64_Ehdr>();
            let headers = found.dli_fbase as u64 + header.e_phoff;
            // The loader calls the program whatever its caller did.
            let file = match headers == libc::getauxval(libc::AT_PHDR) {
                true => std::env::current_exe().ok()?,
                false => OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into(),
            };
            let base = if header.e_type == libc::ET_EXEC { 0 } else { found.dli_fbase as usize };
            Some(Self { file, offset: address - base })
        }
    }

    fn is_in_system_library(&self) -> bool {
        let name = self.file.file_name().unwrap_or_default().as_bytes();
        ["libc.so", "libstdc++.so", "libc++.so"].iter().any(|it| name.starts_with(it.as_bytes()))
    }

    /// The line in the function that the others were inlined into, if binutils is installed and the
    /// file has line tables.
    fn line(&self) -> Option<String> {
        let mut command = Command::new("addr2line");
        command.arg("-ie").arg(&self.file).arg(format!("{:#x}", self.offset));
        let output = command.stdin(Stdio::null()).output().ok()?.stdout;
        let output = String::from_utf8_lossy(&output);
        let line = output.lines().last()?.split(" (discriminator").next()?;
        (!line.starts_with('?') && !line.ends_with(['?', ':']) && !line.ends_with(":0"))
            .then(|| line.into())
    }
}

/// Calls `report` with the place, on a thread of its own: a signal's stack may be small. `instruction` is
/// the one that faulted, and the caller is its signal's handler.
pub fn with_faulting_line(instruction: usize, report: impl FnOnce(&str) + Send) {
    let mut stack = [std::ptr::null_mut::<c_void>(); DEPTH];
    // SAFETY: the buffer has room for that many.
    let count = unsafe { libc::backtrace(stack.as_mut_ptr(), DEPTH as i32) } as usize;
    let stack = stack.map(|it| it as usize);
    let work = || {
        let returns = stack[..count].iter().skip_while(|&&it| it != instruction).skip(1);
        // A return address may belong to the line after the call.
        let frames = [instruction].into_iter().chain(returns.map(|it| it - 1));
        let frame = frames.filter_map(Frame::at).find(|it| !it.is_in_system_library());
        report(&frame.map_or(format!("{instruction:#x}"), |it| {
            it.line().unwrap_or_else(|| format!("{}+{:#x}", it.file.display(), it.offset))
        }));
    };
    std::thread::scope(|scope| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
}
