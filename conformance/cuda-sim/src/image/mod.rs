//! What the driver reads from an image. Like the driver, it is given no length.

mod cubin;
mod ptx;

use crate::status::*;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Mutex;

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
    let twin = twin_in(&take_offer(), bytes);
    Ok(Image { kernels: contents.0, variables: contents.1, twin })
}

/// The latest offer of each thread that has not loaded an image since. Thread-local storage would
/// be gone by the time that exit handlers run.
static OFFERS: Mutex<BTreeMap<libc::pid_t, Vec<u8>>> = Mutex::new(BTreeMap::new());

fn thread() -> libc::pid_t {
    // SAFETY: the call has no preconditions.
    unsafe { libc::gettid() }
}

pub fn offer_bundle(bundle: &[u8]) {
    OFFERS.lock().unwrap().insert(thread(), bundle.to_vec());
}

fn take_offer() -> Vec<u8> {
    OFFERS.lock().unwrap().remove(&thread()).unwrap_or_default()
}

/// The bundle's CPU image, provided that it also holds the given GPU image.
fn twin_in(mut bundle: &[u8], gpu_image: &[u8]) -> Option<Vec<u8>> {
    let (mut twin, mut holds_it) = (None, false);
    while bundle.starts_with(b"\x10\xff\x10\xad") {
        let entry = number(bundle, 16, 8)?;
        let member = bundle.get(number(bundle, entry + 24, 8)?..)?;
        let member = member.get(..number(bundle, entry + 32, 8)?)?;
        holds_it |= member.starts_with(gpu_image);
        twin = twin.or(offload_exec::check(member).ok().map(|()| member));
        bundle = bundle.get(number(bundle, 8, 8)?.max(1)..)?;
    }
    twin.filter(|_| holds_it).map(<[u8]>::to_vec)
}

/// A little-endian number of `size` bytes.
fn number(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    let bytes = bytes.get(offset..)?.get(..size)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}
