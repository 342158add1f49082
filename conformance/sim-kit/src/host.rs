//! Looking at the host's memory as a driver does: by pages, whatever the program has in them.
//!
//! These go through the kernel, in ways that Valgrind and ThreadSanitizer do not take for the
//! program's own reads.

use std::io;

/// Whether every page of the range is mapped.
pub fn is_mapped(start: usize, size: usize) -> bool {
    // SAFETY: this advice changes no byte and no right.
    unsafe {
        let slack = start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise((start - slack) as _, size.saturating_add(slack), libc::MADV_NORMAL) == 0
    }
}

/// Fills `bytes` from that address, and says whether all of them could be read.
pub fn read(address: usize, bytes: &mut [u8]) -> bool {
    let to = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    let from = libc::iovec { iov_base: address as _, ..to };
    // The process's own number would name its first thread, which may have ended.
    // SAFETY: the kernel writes only `bytes`, and checks the other range.
    let count = unsafe { libc::process_vm_readv(libc::gettid(), &to, 1, &from, 1, 0) };
    let cause = io::Error::last_os_error();
    assert!(count >= 0 || cause.raw_os_error() == Some(libc::EFAULT), "process_vm_readv: {cause}");
    count as usize == bytes.len()
}

/// A copy of a kernel's arguments whose padding Valgrind lets us compare. ThreadSanitizer still sees
/// that they were read.
pub fn snapshot(arguments: &[u8]) -> Vec<u8> {
    let (copy, mut defined) = (arguments.to_vec(), vec![0; arguments.len()]);
    assert!(read(copy.as_ptr() as usize, &mut defined));
    defined
}
