//! Loads an OpenBLAS that nothing else in the process has.
//!
//! OpenBLAS has one count of threads for all its callers. Ours must be one, and a program that uses
//! OpenBLAS itself must keep its own. So we load a copy of the file, which has its own variables.

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use object::LittleEndian as LE;
use object::elf::{DT_FINI_ARRAY, DT_SONAME, DT_SYMBOLIC, FileHeader64};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use std::error::Error;
use std::ffi::{CStr, OsStr, c_void};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SONAME: &str = "libopenblas.so.0";

pub fn private_copy() -> std::result::Result<Library, String> {
    // The loader's own words are the source of `libloading`'s errors.
    load().map_err(|error| error.source().unwrap_or(&*error).to_string())
}

fn load() -> Result<Library> {
    // SAFETY: the call only reads. A set-uid program must not load what its caller names.
    let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    let named = std::env::var_os("OFFLOAD_OPENBLAS").filter(|it| !it.is_empty() && !is_privileged);
    // The loader finds the file and the libraries that it needs, which the copy then shares.
    // SAFETY: to install or name a library is to trust it.
    let original = unsafe { Library::open(Some(named.unwrap_or(SONAME.into())), RTLD_NOW) }?;
    let mut bytes = read_file(&original)?;
    detach(&mut bytes)?;
    // SAFETY: the name is a C string, and a descriptor that is not negative is new.
    let mut file = match unsafe { libc::memfd_create(c"openblas".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => return Err(io::Error::last_os_error().into()),
        // SAFETY: as above.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    file.write_all(&bytes)?;
    // It stays open for debuggers. The loader would return any earlier library of the same name, so the
    // path takes a detour.
    let process = fs::read_link("/proc/self")?;
    let path = format!("/proc/{}/fd/../fd/{}", process.display(), file.into_raw_fd());
    // SAFETY: it is the library that was trusted above.
    Ok(unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }?)
}

fn read_file(library: &Library) -> Result<Vec<u8>> {
    // SAFETY: the symbol is used only as an address, for which `dladdr` gives a C string or fails.
    unsafe {
        let address = *library.get::<*const c_void>("openblas_get_config")?;
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address, &mut found) == 0 {
            return Err("it has no file".into());
        }
        Ok(fs::read(OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()))?)
    }
}

/// Overwrites two of the library's entries for the loader with the mark for symbolic binding, by which the
/// copy uses its own variables even where the program has those of the original. Without its SONAME, no
/// later `dlopen` by the program is given the copy. Without its destructors, an exit frees no buffer that a
/// worker is still using.
fn detach(library: &mut [u8]) -> Result<()> {
    let find = |bytes: &[u8]| -> Option<Vec<usize>> {
        let segments = FileHeader64::<LE>::parse(bytes).ok()?.program_headers(LE, bytes).ok()?;
        let entries = segments.iter().find_map(|it| it.dynamic(LE, bytes).ok()?)?;
        let unwanted =
            entries.iter().filter(|it| matches!(it.d_tag(LE), DT_SONAME | DT_FINI_ARRAY));
        Some(unwanted.map(|it| (&raw const *it).addr() - bytes.as_ptr().addr()).collect())
    };
    for at in find(library).ok_or("it is no shared library")? {
        library[at..at + size_of::<i64>()].copy_from_slice(&DT_SYMBOLIC.0.to_le_bytes());
    }
    Ok(())
}
