//! What the dynamic loader knows. Each of these takes one of its locks.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Range;
use std::ptr::{null, null_mut};

/// An executable or shared object, by the address at which it is mapped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Object(usize);

impl Object {
    pub fn containing(address: usize) -> Option<Self> {
        describe(address).map(|info| Self(info.dli_fbase as usize))
    }

    pub fn is_executable(self) -> bool {
        // SAFETY: it has no preconditions.
        Self::containing(unsafe { libc::getauxval(libc::AT_PHDR) } as usize) == Some(self)
    }
}

fn describe(address: usize) -> Option<libc::Dl_info> {
    // SAFETY: the output is plain data, and the address is not followed.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as _, &mut info) != 0).then_some(info)
    }
}

/// The name under which the object at `address` was loaded.
pub fn file_containing(address: usize) -> Option<CString> {
    // SAFETY: the loader gives a C string.
    describe(address).map(|info| unsafe { CStr::from_ptr(info.dli_fname) }.into())
}

/// Looks `name` up from a library that is loaded already, or with `None` from the executable.
/// Unlike `RTLD_DEFAULT`, this does not keep the object that has it from ever being unloaded.
pub fn symbol(library: Option<&CStr>, name: &CStr) -> Option<usize> {
    // SAFETY: the names are C strings, and nothing new is loaded.
    unsafe {
        let file = library.map_or(null(), CStr::as_ptr);
        let handle = libc::dlopen(file, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if handle.is_null() {
            return None;
        }
        let address = libc::dlsym(handle, name.as_ptr()) as usize;
        libc::dlclose(handle);
        (address != 0).then_some(address)
    }
}

/// The code of the exported function at `address`.
pub fn function_extent(address: usize) -> Option<Range<usize>> {
    const RTLD_DL_SYMENT: c_int = 1;
    // SAFETY: the outputs are valid, and the entry is in the symbol table of a loaded object.
    unsafe {
        let (mut info, mut entry) = (std::mem::zeroed(), null_mut());
        libc::dladdr1(address as _, &mut info, &mut entry, RTLD_DL_SYMENT);
        let entry = entry.cast::<libc::Elf64_Sym>().as_ref()?;
        Some(address..address + entry.st_size as usize)
    }
}

/// What the loader adds to the addresses of the object whose header has this entry point.
pub fn bias_of(entry_point: u64) -> Option<usize> {
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        data: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader keeps the object mapped meanwhile, and a readable segment at offset 0
        // starts with its header. `data` is the pair below.
        unsafe {
            let (info, (wanted, found)) = (&*info, &mut *data.cast::<(u64, Option<usize>)>());
            let is_wanted = |it: &libc::Elf64_Phdr| {
                let header = info.dlpi_addr.wrapping_add(it.p_vaddr) as *const libc::Elf64_Ehdr;
                (it.p_type, it.p_offset, it.p_flags & libc::PF_R) == (libc::PT_LOAD, 0, libc::PF_R)
                    && (*header).e_entry == *wanted
            };
            let segments = crate::abi::array(info.dlpi_phdr, info.dlpi_phnum);
            *found = segments.iter().any(is_wanted).then_some(info.dlpi_addr as usize);
            found.is_some().into()
        }
    }
    let mut search = (entry_point, None::<usize>);
    // SAFETY: the callback gets the pair that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}
