//! Programs, their symbols, and launches.

use crate::{Device, Pod, Program, Queue, Result, Symbol, address, check, info, output};
use offload_sys::*;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

impl Device {
    /// Whether an image was built for this device.
    pub fn accepts(self, image: &[u8]) -> Result<bool> {
        // SAFETY: the call reads the slice and writes the answer.
        output(|to| unsafe { olIsValidBinary(self.raw(), image.as_ptr().cast(), image.len(), to) })
    }

    /// Loads an image.
    ///
    /// # Safety
    ///
    /// Its constructors and destructors must be sound.
    pub unsafe fn load(self, image: &[u8]) -> Result<Program> {
        // SAFETY: the call reads the slice and writes the handle. The caller vouches for the code.
        address(|to| unsafe { olCreateProgram(self.raw(), image.as_ptr().cast(), image.len(), to) })
            .map(Program)
    }

    /// Adds a launch to `queue`.
    ///
    /// # Safety
    ///
    /// The kernel must be sound with these arguments.
    #[inline]
    pub unsafe fn launch<const N: usize>(
        self,
        queue: Queue,
        kernel: Symbol,
        grid: &ol_kernel_launch_size_args_t,
        arguments: [&[u8]; N],
    ) -> Result {
        let mut addresses = arguments.map(|bytes| bytes.as_ptr() as *mut c_void);
        let sizes = arguments.map(<[u8]>::len);
        let (queue, addresses, sizes) = (queue.raw(), addresses.as_mut_ptr(), sizes.as_ptr());
        // SAFETY: the call only reads the arrays, and the caller vouches for the kernel.
        check(unsafe {
            olxLaunchKernel(queue, self.raw(), kernel.raw(), grid, null(), N, addresses, sizes)
        })
    }

    /// Runs a kernel to its end, with arguments that are laid out as a struct.
    ///
    /// # Safety
    ///
    /// The kernel must be sound with these arguments.
    #[inline]
    pub unsafe fn run(
        self,
        kernel: Symbol,
        grid: &ol_kernel_launch_size_args_t,
        arguments: &[u8],
    ) -> Result {
        let size = arguments.len();
        let data = if size == 0 { null() } else { arguments.as_ptr().cast() };
        // SAFETY: the call only reads the slice, and the caller vouches for the kernel.
        check(unsafe { olLaunchKernel(null_mut(), self.raw(), kernel.raw(), data, size, grid) })
    }
}

impl Program {
    fn symbol(self, name: &CStr, kind: ol_symbol_kind_t) -> Result<Symbol> {
        // SAFETY: the call reads the string and writes the handle.
        address(|to| unsafe { olGetSymbol(self.raw(), name.as_ptr(), kind, to) }).map(Symbol)
    }

    /// Finds a kernel.
    pub fn kernel(self, name: &CStr) -> Result<Symbol> {
        self.symbol(name, OL_SYMBOL_KIND_KERNEL)
    }

    /// The address and size of a variable.
    pub fn variable(self, name: &CStr) -> Result<(usize, usize)> {
        let symbol = self.symbol(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE)?;
        let address = symbol.property(OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS)?;
        Ok((address, symbol.property(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE)?))
    }

    /// Unloads it once pending work has finished.
    pub fn destroy(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olDestroyProgram(self.raw()) })
    }
}

impl Symbol {
    /// A property of a fixed size.
    pub fn property<T: Pod>(self, name: ol_symbol_info_t) -> Result<T> {
        info(olGetSymbolInfo, self.raw(), name)
    }
}
