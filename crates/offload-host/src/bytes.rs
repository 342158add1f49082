//! Copies and fills one range of memory, on one thread.

use std::ptr;

/// A fill copies its first bytes over the rest. This many stay in the first-level cache.
const FILL_BLOCK_BYTES: usize = 8 << 10;

/// Copies without first reading the destination into the cache.
///
/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`].
pub unsafe fn stream(from: *const u8, to: *mut u8, size: usize) {
    #[cfg(not(target_arch = "x86_64"))]
    let done = 0;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: all accesses lie within `size`, the stores are aligned, and the fence publishes them.
    let done = unsafe {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};
        let head = to.align_offset(64).min(size);
        let end = size - (size - head) % 64;
        ptr::copy_nonoverlapping(from, to, head);
        for at in (head..end).step_by(16) {
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        _mm_sfence();
        end
    };
    // SAFETY: that is the rest of both ranges.
    unsafe { ptr::copy_nonoverlapping(from.add(done), to.add(done), size - done) };
}

/// # Safety
///
/// `to` must be writable for `size` bytes, a positive multiple of the pattern's size.
pub unsafe fn fill(to: *mut u8, pattern: &[u8], size: usize) {
    if pattern.iter().all(|&byte| byte == pattern[0]) {
        // SAFETY: the caller vouches for the range.
        return unsafe { to.write_bytes(pattern[0], size) };
    }
    // SAFETY: the pattern is our own copy, and fits at least once.
    unsafe { ptr::copy_nonoverlapping(pattern.as_ptr(), to, pattern.len()) };
    let (mut block, mut done) = (pattern.len(), pattern.len());
    while done < size {
        let length = block.min(size - done);
        // SAFETY: `block <= done`, so the ranges are apart, and both end within `size`.
        unsafe { ptr::copy_nonoverlapping(to, to.add(done), length) };
        done += length;
        if block < FILL_BLOCK_BYTES {
            block = done;
        }
    }
}

#[cfg(all(test, not(any(loom, miri))))]
mod tests {
    #[test]
    fn a_streamed_copy_writes_its_range_at_any_alignment() {
        let from: Vec<u8> = (1..=255).collect();
        for (start, size) in
            (0..64).flat_map(|start| [0, 1, 63, 64, 130, 254].map(|size| (start, size)))
        {
            let (mut to, mut expected) = ([0u8; 320], [0u8; 320]);
            expected[start..start + size].copy_from_slice(&from[1..=size]);
            // SAFETY: both ranges lie within their arrays.
            unsafe { super::stream(from[1..].as_ptr(), to[start..].as_mut_ptr(), size) };
            assert_eq!(to, expected, "{size} bytes at {start}");
        }
    }
}
