//! Tells Valgrind about fiber stacks. Otherwise it takes each switch for a wild change of the stack
//! pointer, and buries a program's real errors under thousands about ours.

const REGISTER_STACK: usize = 0x1501;
const DEREGISTER_STACK: usize = 0x1502;
const MAKE_UNDEFINED: usize = 0x4d43_0001;

/// A stack that Valgrind knows for as long as this lives.
pub(crate) struct KnownStack(usize);

impl KnownStack {
    /// The stack is the start of `bytes` bytes at `memory`, whose contents no longer matter.
    #[inline]
    pub fn new(memory: *mut u8, stack_bytes: usize, bytes: usize) -> Self {
        // What an earlier fiber popped there would still count as out of bounds.
        request(MAKE_UNDEFINED, memory as usize, bytes);
        Self(request(REGISTER_STACK, memory as usize, memory as usize + stack_bytes - 1))
    }
}

impl Drop for KnownStack {
    #[inline]
    fn drop(&mut self) {
        request(DEREGISTER_STACK, self.0, 0);
    }
}

/// A few cycles on a real processor, where it gives zero.
#[inline]
fn request(kind: usize, first: usize, second: usize) -> usize {
    let words = [kind, first, second, 0, 0, 0];
    let answer;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the rotations add up to none and the exchange is with itself; Valgrind reads `words`.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") 0usize => answer, options(nostack),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        answer = words[3];
    }
    answer
}
