//! What the driver reads from an image. Like the driver, it is given no length.

mod cubin;
mod ptx;

use crate::status::*;
use sim_kit::twin::{self, number};
use std::ffi::CStr;

pub struct Image {
    pub kernels: Vec<Kernel>,
    pub variables: Vec<Variable>,
    /// The CPU image from the same bundle.
    pub twin: Option<Vec<u8>>,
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
    // SAFETY: an ELF header has a NUL too, and the caller vouches for the rest.
    let (bytes, contents) = unsafe {
        let text = CStr::from_ptr(image.cast()).to_bytes();
        if text.starts_with(b"\x7fELF") {
            let bytes = cubin::extent(image);
            (bytes, cubin::read(bytes)?)
        } else {
            (text, ptx::read(&String::from_utf8_lossy(text))?)
        }
    };
    let twin = twin::find(bytes);
    Ok(Image { kernels: contents.0, variables: contents.1, twin })
}
