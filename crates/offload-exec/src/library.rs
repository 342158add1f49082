//! A shared library loaded from memory.

use std::ffi::c_void;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicUsize, Ordering};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use crate::LoadError;

/// The loader names a library by its descriptor, and debuggers and sanitizers open that name. Once
/// the number is reused they read some other file, or hang on a pipe. So descriptors stay open, but
/// only for this many libraries at a time: a process may have few left.
const KEPT_DESCRIPTORS: usize = 64;

/// Also shows race checkers that a load comes after an unload at the same address, which is
/// otherwise ordered only by the loader's own lock.
static LOADED: AtomicUsize = AtomicUsize::new(0);

/// A private copy of a library, which leaves no file behind.
#[derive(Debug)]
pub struct LoadedLibrary {
    library: Library,
    _file: Option<File>,
}

impl LoadedLibrary {
    /// Loads `image`. If the loader refuses it, `blame` is given the reason.
    ///
    /// # Safety
    ///
    /// The image must be an intact library whose initialisers and finalisers are sound to run.
    pub unsafe fn open(image: &[u8], blame: fn(String) -> LoadError) -> Result<Self, LoadError> {
        let refused = |step: &str, cause: &dyn std::fmt::Display| {
            LoadError::OutOfResources(format!("cannot {step}: {cause}"))
        };
        let file =
            memory_file(image).map_err(|e| refused("copy the image to a memory file", &e))?;
        let path = unique_path(&file).map_err(|e| refused("reach the image through /proc", &e))?;
        // SAFETY: the caller vouches for the image.
        let library =
            unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }.map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error).to_string();
                blame(format!(
                    "cannot map the image: {}",
                    cause.trim_start_matches(&format!("{path}: "))
                ))
            })?;
        let others = LOADED.fetch_add(1, Ordering::Acquire);
        Ok(Self { library, _file: (others < KEPT_DESCRIPTORS).then_some(file) })
    }

    /// Where an exported symbol is.
    pub fn address_of<T>(&self, symbol: &str) -> Option<*mut T> {
        // SAFETY: the symbol is only used as an address.
        unsafe { self.library.get::<*mut T>(symbol) }.ok().map(|address| *address)
    }
}

/// The addresses of the loaded program or library that has `address`.
pub(crate) fn extent_around(address: usize) -> Range<usize> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, out: *mut c_void) -> i32 {
        // SAFETY: the loader describes a loaded object, and `out` is the range below.
        let (object, out) = unsafe { (&*object, &mut *out.cast::<Range<usize>>()) };
        // SAFETY: the same.
        let segments =
            unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        let end = segments.iter().map(|it| it.p_vaddr + it.p_memsz).max().unwrap_or(0);
        let extent = object.dlpi_addr as usize..(object.dlpi_addr + end) as usize;
        extent.contains(&out.start).then(|| *out = extent).is_some().into()
    }
    let mut extent = address..address;
    // SAFETY: `visit` takes such a range.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut extent).cast()) };
    extent
}

impl Drop for LoadedLibrary {
    fn drop(&mut self) {
        LOADED.fetch_sub(1, Ordering::Release);
    }
}

fn memory_file(contents: &[u8]) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"offload-image".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open and has no other owner.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    Ok(file)
}

/// A path to `file` that no loaded library has.
///
/// `dlopen` returns an older library of the same name, and descriptor numbers are reused. The
/// inode number is not while the file is mapped, so its bits are spelled out as `/` and `./`.
/// The process is named by number because a debugger opens the same path.
fn unique_path(file: &File) -> io::Result<String> {
    let inode = file.metadata()?.ino();
    let bits = (0..u64::BITS - inode.leading_zeros()).map(|bit| inode >> bit & 1);
    let detour: String = bits.map(|bit| if bit == 1 { "./" } else { "/" }).collect();
    let through = |link| {
        let path =
            format!("/proc/{}/fd/{detour}{}", fs::read_link(link)?.display(), file.as_raw_fd());
        fs::metadata(&path).map(|_| path)
    };
    // The process's own entry lists no descriptors once its first thread has ended.
    through("/proc/self").or_else(|_: io::Error| through("/proc/thread-self"))
}
