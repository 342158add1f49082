//! Programs and their symbols.

use crate::buffer::LatestCopy;
use crate::sys::*;
use crate::{Buffer, Device, Pod, Result, invalid, ol};
use std::ffi::CString;
use std::sync::Arc;

/// An image loaded on a device, with global variables of its own. A clone is the same program.
#[derive(Clone, Debug)]
pub struct Program(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    handle: ol::Program,
    /// Of any variable, since two buffers may name the same one.
    latest: LatestCopy,
    device: Device,
}

/// A kernel, which keeps its program loaded.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) handle: ol::Symbol,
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
        // SAFETY: the caller vouches for the code.
        let (handle, device) = (unsafe { device.handle.load(image) }?, device.clone());
        Ok(Self(Arc::new(Loaded { handle, latest: LatestCopy::default(), device })))
    }

    /// Finds a kernel by the linker's name for it, or by a C++ name such as `fill<float>`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let handle = self.0.handle.kernel(&c_name(name)?)?;
        Ok(Kernel { handle, _program: self.clone() })
    }

    /// Finds a global variable, as elements of `T`. The buffer keeps the program loaded.
    pub fn variable<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let ((address, size), element) = (self.0.handle.variable(&c_name(name)?)?, size_of::<T>());
        if size.checked_rem(element) != Some(0) {
            return Err(invalid(format!(
                "Program::variable: {name} has {size} bytes; expected a multiple of {element}"
            )));
        }
        Ok(Buffer::of_variable(self, address, size / element))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_program_handle_t {
        self.0.handle.raw()
    }

    pub(crate) fn latest_copy(&self) -> &LatestCopy {
        &self.0.latest
    }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| invalid(format!("the symbol's name {name:?} has a NUL in it")))
}

impl Drop for Loaded {
    fn drop(&mut self) {
        let _ = self.handle.destroy();
    }
}

impl Kernel {
    /// Its handle in the C API.
    pub fn as_raw(&self) -> ol_symbol_handle_t {
        self.handle.raw()
    }
}
