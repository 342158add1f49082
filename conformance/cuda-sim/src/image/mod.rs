//! What the driver reads from an image. Like the driver, it is given no length.

mod compile;
mod cubin;
mod ptx;

pub use compile::compiled_name;

use crate::status::*;
use sim_kit::twin::{self, number};
use std::ffi::CStr;

pub struct Image {
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    /// The CPU image that computes its results: PTX's own, or a cubin's twin if it has one.
    pub code: Option<Vec<u8>>,
    pub is_ptx: bool,
}

#[derive(Clone)]
pub struct Kernel {
    pub name: String,
    /// The offset and size of each.
    pub parameters: Vec<(usize, usize)>,
    pub static_shared: usize,
    pub max_threads: usize,
}

pub struct Variable {
    pub name: String,
    pub size: usize,
    /// Its first bytes. The rest are zeros.
    pub initial: Vec<u8>,
}

/// A status, and the compiler's log.
pub type Refusal = (Status, String);
type Contents = (Vec<Kernel>, Vec<Variable>);

pub const MAX_THREADS: usize = 1024;

impl Kernel {
    pub fn argument_bytes(&self) -> usize {
        self.parameters.last().map_or(0, |(offset, size)| offset + size)
    }
}

/// # Safety
///
/// The image must be a whole ELF file or end in a NUL.
pub unsafe fn read(image: *const u8) -> std::result::Result<Image, Refusal> {
    // SAFETY: an ELF header has a NUL too.
    let text = unsafe { CStr::from_ptr(image.cast()) }.to_bytes();
    let is_ptx = !text.starts_with(b"\x7fELF");
    let ((kernels, variables), code) = if is_ptx {
        let text = String::from_utf8_lossy(text);
        (ptx::read(&text)?, Some(compile::compile(&text)?))
    } else {
        // SAFETY: the caller vouches for the whole file.
        let bytes = unsafe { cubin::extent(image) };
        (cubin::read(bytes)?, twin::find(bytes))
    };
    Ok(Image { kernels, variables, code, is_ptx })
}
