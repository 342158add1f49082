//! Finds the bundle from which the calling thread is loading an image.
//!
//! A driver is given only the GPU's code, and the product knows nothing of simulators. But the call
//! that loads the bundle is still on the stack, with a pointer to it. So this looks where each word
//! of the stack points, as a conservative garbage collector does. The system does all the reading,
//! so a word that is no pointer does no harm.

use crate::twin::number;
use std::collections::HashSet;

pub const BUNDLE_MAGIC: &[u8] = b"\x10\xff\x10\xad";

/// The frames of a runtime's call take much less than this.
const STACK_BYTES: usize = 64 << 10;
const PAGE_BYTES: usize = 4096;
/// A larger size is taken for a stray match of the magic number.
const LARGEST_MEMBER: usize = 1 << 30;

/// Copies of the bundles that the stack points to, those of the innermost frames first.
pub fn callers_bundles() -> impl Iterator<Item = Vec<u8>> {
    let here = 0usize;
    let (mut stack, start) = (Vec::new(), (&raw const here).addr());
    while stack.len() < STACK_BYTES {
        let at = start + stack.len();
        let Some(page) = read(at, PAGE_BYTES - at % PAGE_BYTES) else { break };
        stack.extend(page);
    }
    let (words, mut seen) = (0..stack.len() / size_of::<usize>(), HashSet::new());
    let words =
        words.filter_map(move |at| number(&stack, at * size_of::<usize>(), size_of::<usize>()));
    words.filter(move |&word| word >= PAGE_BYTES && seen.insert(word)).filter_map(bundle_at)
}

/// A bundle is a run of members, each of which starts with the magic number and has its size.
fn bundle_at(address: usize) -> Option<Vec<u8>> {
    let member_at = |address: usize| {
        let header = read(address, 16).filter(|header| header.starts_with(BUNDLE_MAGIC))?;
        read(address, number(&header, 8, 8).filter(|size| (16..LARGEST_MEMBER).contains(size))?)
    };
    let mut bundle = member_at(address)?;
    while let Some(member) = member_at(address + bundle.len()) {
        bundle.extend(member);
    }
    Some(bundle)
}

fn read(address: usize, size: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0u8; size];
    let to = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: size };
    let from = libc::iovec { iov_base: address as _, iov_len: size };
    // SAFETY: the system checks the range that it reads, and writes only `bytes`.
    let copied = unsafe { libc::process_vm_readv(libc::gettid(), &to, 1, &from, 1, 0) };
    (copied == size as isize).then_some(bytes)
}
