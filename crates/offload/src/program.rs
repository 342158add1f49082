//! Programs and their symbols.

use crate::buffer::LatestCopy;
use crate::error::{Error, Result};
use crate::runtime::{Handle, output, property};
use crate::sys::*;
use crate::{Buffer, Device, Pod};
use std::ffi::CString;
use std::sync::Arc;

/// An image loaded on a device, with global variables of its own. A clone is the same program.
#[derive(Clone, Debug)]
pub struct Program(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    handle: Handle<ol_program_handle_t>,
    /// Of any variable, since two buffers may name the same one.
    latest: LatestCopy,
    device: Device,
}

/// A kernel, which keeps its program loaded.
#[derive(Clone, Debug)]
pub struct Kernel {
    handle: Handle<ol_symbol_handle_t>,
    _program: Program,
}

impl Program {
    /// Loads an image and runs its constructors.
    ///
    /// # Safety
    ///
    /// An image is native code, so it must be one that you trust. Its constructors must be sound,
    /// and so must its destructors, whatever has been written to its variables.
    pub unsafe fn load(device: &Device, image: &[u8]) -> Result<Self> {
        let (on, bytes) = (device.as_raw(), image.as_ptr().cast());
        // SAFETY: the call reads the slice and writes the handle. The caller vouches for the code.
        let handle = unsafe { output(|program| olCreateProgram(on, bytes, image.len(), program)) }?;
        let (handle, device) = (Handle(handle), device.clone());
        Ok(Self(Arc::new(Loaded { handle, latest: LatestCopy::default(), device })))
    }

    /// Finds a kernel by the linker's name for it, or by a C++ name such as `fill<float>`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let handle = Handle(self.symbol(name, OL_SYMBOL_KIND_KERNEL)?);
        Ok(Kernel { handle, _program: self.clone() })
    }

    /// Finds a global variable, as elements of `T`. The buffer keeps the program loaded.
    pub fn variable<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let symbol = self.symbol(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE)?;
        // SAFETY: both properties have the size of a pointer.
        let word = |name| unsafe { property::<_, _, usize>(olGetSymbolInfo, symbol, name) };
        let (size, element) = (word(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE)?, size_of::<T>());
        if size.checked_rem(element) != Some(0) {
            return Err(Error::invalid(format!(
                "Program::variable: {name} has {size} bytes; expected a multiple of {element}"
            )));
        }
        Ok(Buffer::of_variable(self, word(OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS)?, size / element))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_program_handle_t {
        self.0.handle.0
    }

    pub(crate) fn latest_copy(&self) -> &LatestCopy {
        &self.0.latest
    }

    fn symbol(&self, name: &str, kind: ol_symbol_kind_t) -> Result<ol_symbol_handle_t> {
        let name = CString::new(name)
            .map_err(|_| Error::invalid(format!("the symbol's name {name:?} has a NUL in it")))?;
        // SAFETY: the call reads the string and writes the handle.
        unsafe { output(|symbol| olGetSymbol(self.as_raw(), name.as_ptr(), kind, symbol)) }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and the runtime keeps the program for pending work.
        unsafe { olDestroyProgram(self.handle.0) };
    }
}

impl Kernel {
    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_symbol_handle_t {
        self.handle.0
    }
}
