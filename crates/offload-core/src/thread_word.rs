//! One pointer for each thread, null at first, that is quicker to reach than a `thread_local!`.
//!
//! On x86-64 a shared library's `thread_local!` calls `__tls_get_addr` through the PLT, which shows in
//! a repeated launch. A TLS descriptor, which the compiler uses by itself on other
//! processors, costs two instructions, and unlike static storage it cannot make a `dlopen` fail.

/// The calling thread's pointer.
#[inline(always)]
pub(crate) fn get() -> *const () {
    // SAFETY: the place is this thread's, and lasts as long as it does.
    unsafe { place().read() }
}

pub(crate) fn set(pointer: *const ()) {
    // SAFETY: as above.
    unsafe { place().write(pointer) }
}

/// Lends its mangled name to the word, so that two versions of this crate can share a program.
#[cfg(target_arch = "x86_64")]
static NAME: u8 = 0;

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".pushsection .tbss,\"awT\",@nobits",
    ".balign 8",
    ".globl {0}.word",
    ".hidden {0}.word",
    ".type {0}.word,@tls_object",
    "{0}.word: .zero 8",
    ".size {0}.word,8",
    ".popsection",
    sym NAME,
);

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn place() -> *mut *const () {
    let place;
    // SAFETY: this is the ABI's sequence for a TLS descriptor. Its resolver should keep every other
    // register, but that of glibc before 2.40 may not, so it is taken for an ordinary call.
    unsafe {
        std::arch::asm!(
            "leaq {0}.word@tlsdesc(%rip), %rax",
            "call *{0}.word@tlscall(%rax)",
            "addq %fs:0, %rax",
            sym NAME,
            out("rax") place,
            clobber_abi("C"),
            options(att_syntax),
        );
    }
    place
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn place() -> *mut *const () {
    use std::cell::Cell;
    thread_local!(static WORD: Cell<*const ()> = const { Cell::new(std::ptr::null()) });
    WORD.with(Cell::as_ptr)
}

#[test]
fn each_thread_has_its_own_word_which_starts_null() {
    set(std::ptr::without_provenance(8));
    let other = std::thread::spawn(|| {
        let first = get().addr();
        set(std::ptr::without_provenance(16));
        [first, get().addr()]
    });
    assert_eq!(other.join().unwrap(), [0, 16]);
    assert_eq!(get().addr(), 8);
}
