//! Where the program called from, for calls that gave no code location.

use crate::text::string;
use std::ffi::c_void;
use std::ptr::null_mut;

/// Enough to get out of the library, however it was optimised.
const DEPTH: usize = 32;
const KEPT: usize = 4;

/// The innermost return addresses outside this library, or all of them if it is linked statically.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Backtrace(Box<[usize]>);

impl Backtrace {
    /// Takes no lock of the loader's, which a constructor that waits for this thread may hold.
    pub fn capture(own_code: &std::ops::Range<usize>) -> Self {
        let mut frames = [null_mut::<c_void>(); DEPTH];
        // SAFETY: the buffer has room for that many.
        let count = unsafe { libc::backtrace(frames.as_mut_ptr(), DEPTH as i32) } as usize;
        let frames = frames[..count].iter().map(|&frame| frame as usize);
        let kept = if own_code.is_empty() { DEPTH } else { KEPT };
        Self(frames.skip_while(|frame| own_code.contains(frame)).take(kept).collect())
    }

    /// Each call as `file+offset`, which `addr2line` takes, and its function if that is exported.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|&returns_to| {
            let address = returns_to - 1;
            // SAFETY: the struct is plain data, the loader's strings are valid or null, and an object starts with its header.
            unsafe {
                let mut found: libc::Dl_info = std::mem::zeroed();
                if libc::dladdr(address as _, &mut found) == 0 {
                    return format!("{address:#x}");
                }
                // A program that is not position-independent is described by plain addresses.
                let is_fixed =
                    (*found.dli_fbase.cast::<libc::Elf64_Ehdr>()).e_type == libc::ET_EXEC;
                let base = if is_fixed { 0 } else { found.dli_fbase as usize };
                let (file, offset) = (string(found.dli_fname), address - base);
                format!("{file}+{offset:#x} {}", string(found.dli_sname)).trim_end().to_owned()
            }
        })
    }
}

/// The code of this library, if it is a shared object of its own.
pub fn own_code() -> std::ops::Range<usize> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, out: *mut c_void) -> i32 {
        // SAFETY: the loader describes a loaded object, and `out` is the range below.
        unsafe {
            let (object, here) = (&*object, own_code as *const () as usize);
            let segments = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
            let mut ranges = segments.iter().filter(|it| it.p_type == libc::PT_LOAD).map(|it| {
                let start = (object.dlpi_addr + it.p_vaddr) as usize;
                start..start + it.p_memsz as usize
            });
            let Some(range) = ranges.find(|range| range.contains(&here)) else { return 0 };
            if string(object.dlpi_name).contains("liboffload.so") {
                *out.cast() = range;
            }
            1
        }
    }
    let mut range = 0..0usize;
    // SAFETY: `visit` takes such a range.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut range).cast()) };
    range
}
