//! Files in memory, which stand for the device memory that processes share.

use std::ffi::CString;
use std::fs::{self, File};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};

/// A new file of zeros, with a name that any process can read back.
pub fn create(name: &str, size: usize) -> Option<File> {
    // SAFETY: the name is a C string, and the descriptor is new.
    let file = unsafe {
        let number = libc::memfd_create(CString::new(name).ok()?.as_ptr(), libc::MFD_CLOEXEC);
        (number >= 0).then(|| File::from_raw_fd(number))?
    };
    file.set_len(size as u64).ok().map(|()| file)
}

/// A descriptor for a client. Like a driver's, it stays open on `exec`.
pub fn hand_out(file: &File) -> Option<i32> {
    // SAFETY: this only makes a descriptor.
    Some(unsafe { libc::dup(file.as_raw_fd()) }).filter(|&number| number >= 0)
}

/// The name, the size and a new descriptor of the file in memory that a client has passed, if it is one.
pub fn inspect(number: i32) -> Option<(String, usize, File)> {
    let path = fs::read_link(format!("/proc/self/fd/{number}")).ok()?;
    let name = path.to_str()?.strip_prefix("/memfd:")?.trim_end_matches(" (deleted)");
    // SAFETY: the link shows that the descriptor is open.
    let file = File::from(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned().ok()?);
    Some((name.into(), file.metadata().ok()?.len() as usize, file))
}
