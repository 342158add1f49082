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
        // SAFETY: each slice has its size, and the caller vouches for the kernel.
        unsafe { self.launch_list(queue, kernel, grid, addresses.as_mut_ptr(), &sizes, false) }
    }

    /// The same with a list of addresses, and perhaps as a cooperative launch.
    ///
    /// # Safety
    ///
    /// The list must have an address for each size, and the kernel must be sound with these arguments.
    #[inline]
    pub unsafe fn launch_list(
        self,
        queue: Queue,
        kernel: Symbol,
        grid: &ol_kernel_launch_size_args_t,
        addresses: *mut *mut c_void,
        sizes: &[usize],
        mut is_cooperative: bool,
    ) -> Result {
        let option = |kind, data| olx_kernel_launch_prop_t { r#type: kind, data };
        let options = [
            option(OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, (&raw mut is_cooperative).cast()),
            option(OLX_KERNEL_LAUNCH_PROP_TYPE_NONE, null_mut()),
        ];
        let options = if is_cooperative { options.as_ptr() } else { null() };
        let (queue, kernel, count) = (queue.raw(), kernel.raw(), sizes.len());
        let (addresses, sizes) =
            if count == 0 { (null_mut(), null()) } else { (addresses, sizes.as_ptr()) };
        // SAFETY: the call only reads the arrays, and the caller vouches for the kernel.
        check(unsafe {
            olxLaunchKernel(queue, self.raw(), kernel, grid, options, count, addresses, sizes)
        })
    }

    /// The most groups of this size that can run at once.
    pub fn resident_groups(
        self,
        kernel: Symbol,
        size: &ol_kernel_launch_size_args_t,
    ) -> Result<u32> {
        // SAFETY: the call reads the size and writes the answer.
        output(|to| unsafe {
            olxGetKernelMaxCooperativeGroupCount(self.raw(), kernel.raw(), size, to)
        })
    }

    /// The group size that keeps it busiest.
    pub fn best_group_size(self, kernel: Symbol, shared_bytes: usize) -> Result<usize> {
        // SAFETY: the call writes the size.
        output(|to| unsafe {
            olCalculateOptimalOccupancy(self.raw(), kernel.raw(), shared_bytes, to)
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

    /// The size of each of a kernel's parameters.
    pub fn parameter_sizes(self) -> Result<Vec<usize>> {
        let name = OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES;
        // SAFETY: the call writes the size.
        let bytes = output(|to| unsafe { olGetSymbolInfoSize(self.raw(), name, to) })?;
        let mut sizes = vec![0; bytes / size_of::<usize>()];
        if bytes != 0 {
            // SAFETY: the vector has that many bytes.
            check(unsafe { olGetSymbolInfo(self.raw(), name, bytes, sizes.as_mut_ptr().cast()) })?;
        }
        Ok(sizes)
    }
}
