//! Memory that is a mapping of a file, so that other processes can map it too.

use crate::memory::page_bytes;
use offload_hal::{Exported, Memory, Result, error};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd};
use std::ptr::null_mut;

pub struct SharedFile {
    address: usize,
    size: usize,
    /// Kept only for memory that can be exported.
    file: Option<File>,
}

impl SharedFile {
    pub fn allocate(size: usize) -> Result<Self> {
        let size = size.next_multiple_of(page_bytes());
        let made = sealed_file(size).and_then(|file| Ok((map(file.as_fd(), size)?, Some(file))));
        let (address, file) = made.map_err(|cause| {
            error!(OutOfResources, "cannot make a memory file of {size} bytes: {cause}")
        })?;
        Ok(Self { address, size, file })
    }

    pub fn import(descriptor: BorrowedFd<'_>, size: usize) -> Result<Self> {
        let unusable = |cause: io::Error| match cause.raw_os_error() {
            Some(libc::ENOMEM | libc::EMFILE | libc::ENFILE) => {
                error!(OutOfResources, "cannot be mapped: {cause}")
            }
            _ => error!(
                InvalidArgument,
                "cannot be mapped for reading and writing: {cause}; expected what olxMemExport gave"
            ),
        };
        let mapped = descriptor.try_clone_to_owned().and_then(|copy| {
            let facts = File::from(copy).metadata()?;
            Ok((facts, Self { address: map(descriptor, size)?, size, file: None }))
        });
        let (facts, memory) = mapped.map_err(|cause| unusable(cause).about("Descriptor"))?;
        // Touching a page beyond the end of a file is fatal.
        if facts.len() < size as u64 {
            let error = error!(InvalidSize, "is {size} bytes; the descriptor has {}", facts.len());
            return Err(error.about("Size"));
        }
        Ok(memory)
    }
}

/// Nobody who is given the file can then cut it short under us.
fn sealed_file(size: usize) -> io::Result<File> {
    let succeeded = |status| if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) };
    let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    let file =
        unsafe { File::from_raw_fd(succeeded(libc::memfd_create(c"offload".as_ptr(), flags))?) };
    file.set_len(size as u64)?;
    // SAFETY: the descriptor is open.
    succeeded(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, libc::F_SEAL_SHRINK) })?;
    Ok(file)
}

fn map(descriptor: BorrowedFd<'_>, size: usize) -> io::Result<usize> {
    let (access, descriptor) = (libc::PROT_READ | libc::PROT_WRITE, descriptor.as_raw_fd());
    // SAFETY: a new mapping at an address of the system's choice disturbs nothing.
    match unsafe { libc::mmap(null_mut(), size, access, libc::MAP_SHARED, descriptor, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        address => Ok(address as usize),
    }
}

impl Memory for SharedFile {
    fn address(&self) -> usize {
        self.address
    }

    fn export(&self) -> Result<Exported> {
        let file = self.file.as_ref().ok_or_else(|| {
            error!(InvalidArgument, "was imported; expected memory from olxMemAllocExportable")
                .about("Ptr")
        })?;
        let copy = file.try_clone();
        let copy =
            copy.map_err(|cause| error!(OutOfResources, "cannot make a descriptor: {cause}"))?;
        Ok(Exported { descriptor: copy.into(), size: self.size })
    }
}

impl Drop for SharedFile {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and no work uses it any more.
        unsafe { libc::munmap(self.address as *mut libc::c_void, self.size) };
    }
}
