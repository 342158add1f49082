//! Gives a kernel the default floating-point mode, and a plain function its launcher's, whichever
//! thread they run on.
//!
//! A program may flush subnormals or round upwards on its own threads. Workers inherit that, and a
//! waiter runs kernels itself, so without this a result would depend on who got there first.

use register::{DEFAULT, STATUS_FLAGS, Word, read, write};

/// While it lives: round to nearest, keep subnormals, trap on nothing.
pub struct DefaultFloatMode {
    saved: Word,
}

impl DefaultFloatMode {
    #[inline]
    pub fn enter() -> Self {
        let saved = read();
        if saved & !STATUS_FLAGS != DEFAULT {
            write(DEFAULT);
        }
        Self { saved }
    }
}

impl Drop for DefaultFloatMode {
    #[inline]
    fn drop(&mut self) {
        // Reading is several times cheaper than writing.
        if read() != self.saved {
            write(self.saved);
        }
    }
}

/// A thread's rounding, its traps, and whether it flushes subnormal numbers.
///
/// A plain function is the program's own code, built with the program's flags. So it runs in the
/// mode of the thread that launched it, such as the one that linking with `-ffast-math` sets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FloatMode {
    sse: u32,
    /// For `long double`.
    x87: u16,
}

impl FloatMode {
    #[inline]
    pub fn current() -> Self {
        let mut mode = Self::default();
        // SAFETY: each instruction fills the field that it is given.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            let (sse, x87) = (&raw mut mode.sse, &raw mut mode.x87);
            std::arch::asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) sse, in(reg) x87, options(nostack))
        };
        mode
    }

    /// Runs `body` in this mode, and then gives the thread its own again.
    #[inline]
    pub fn during(self, body: impl FnOnce()) {
        let own = Self::current();
        self.replace(own);
        body();
        own.replace(Self::current());
    }

    #[inline]
    fn replace(self, current: Self) {
        // Reading is several times cheaper than writing.
        if self != current {
            // SAFETY: both words were read from a thread of this process.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                let (sse, x87) = (&raw const self.sse, &raw const self.x87);
                std::arch::asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) sse, in(reg) x87, options(nostack))
            };
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Word = u32;
    pub const DEFAULT: Word = 0x1f80;
    pub const STATUS_FLAGS: Word = 0x3f;

    #[inline]
    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: stores four bytes in `word`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: the word is the default, or one that this thread had before.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Word = u64;
    pub const DEFAULT: Word = 0;
    pub const STATUS_FLAGS: Word = 0;

    #[inline]
    pub fn read() -> Word {
        let word;
        // SAFETY: only reads the control register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: the word is the default, or one that this thread had before.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack, preserves_flags)) };
    }
}
