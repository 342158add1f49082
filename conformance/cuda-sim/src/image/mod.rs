//! What the driver reads from an image. Like the driver, it is given no length.

mod compile;
mod cubin;
mod ptx;

pub use compile::{ENVIRONMENT, compiled_name};

use crate::status::*;
use sim_kit::twin::{self, number};
use std::ffi::CStr;

pub struct Image {
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    /// The CPU image that computes its results: compiled from its PTX, or else a cubin's twin.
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
    let compile = |ptx: &[u8]| compile::compile(&String::from_utf8_lossy(ptx));
    let ((kernels, variables), code, is_ptx) = if text.starts_with(b"\x7fELF") {
        // SAFETY: the caller vouches for the whole file.
        let bytes = unsafe { cubin::extent(image) };
        let contents = cubin::read(bytes)?;
        // olcc puts the PTX that a cubin was made from after it.
        match twin::find_beside(bytes, ptx::is_ptx) {
            Some(ptx) => (contents, Some(compile(&ptx)?), true),
            None => (contents, twin::find(bytes), false),
        }
    } else {
        (ptx::read(&String::from_utf8_lossy(text))?, Some(compile(text)?), true)
    };
    Ok(Image { kernels, variables, code, is_ptx })
}
