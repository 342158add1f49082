//! Memory in which a stray access faults.

/// Zeroed numbers that end where an unmapped page begins, and start after one if they fill pages.
/// Only the pages that are touched cost memory.
pub struct Fenced<T> {
    mapping: (*mut libc::c_void, usize),
    elements: *mut [T],
}

impl<T: Copy> Fenced<T> {
    pub fn new(length: usize) -> Self {
        const PAGE: usize = 4096;
        let (bytes, flags) = (
            length * size_of::<T>(),
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE,
        );
        let inner = bytes.next_multiple_of(PAGE);
        // SAFETY: a fresh mapping, of which all but the first and last page is opened.
        unsafe {
            let base =
                libc::mmap(std::ptr::null_mut(), inner + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(base, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(base.add(PAGE), inner, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            let elements =
                std::ptr::slice_from_raw_parts_mut(base.add(PAGE + inner - bytes).cast(), length);
            Self { mapping: (base, inner + 2 * PAGE), elements }
        }
    }
}

impl<T> std::ops::Deref for Fenced<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped for as long as `self` lives.
        unsafe { &*self.elements }
    }
}

impl<T> std::ops::DerefMut for Fenced<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed exclusively.
        unsafe { &mut *self.elements }
    }
}

impl<T> Drop for Fenced<T> {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made.
        unsafe { libc::munmap(self.mapping.0, self.mapping.1) };
    }
}
