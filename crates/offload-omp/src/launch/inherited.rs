//! Calls a kernel that was loaded before a `fork`, for which the child's liboffload has no handle.

use smallvec::SmallVec;
use std::arch::naked_asm;

const IN_REGISTERS: usize = 6;

/// # Safety
///
/// `function` must be sound with these arguments.
pub unsafe fn call(function: usize, arguments: &[u8]) {
    let word = |bytes: &[u8; size_of::<usize>()]| usize::from_ne_bytes(*bytes);
    let mut words: SmallVec<[usize; 16]> = arguments.as_chunks().0.iter().map(word).collect();
    // An even number on the stack keeps it aligned. A function ignores arguments beyond its own.
    words.resize(words.len().max(IN_REGISTERS).next_multiple_of(2), 0);
    // SAFETY: the caller vouches for the function, and the array has that many words.
    unsafe { call_with(function, words.as_ptr(), words.len() - IN_REGISTERS) }
}

/// System V passes the first six words in registers, and the rest on the stack.
#[unsafe(naked)]
unsafe extern "C" fn call_with(function: usize, words: *const usize, on_stack: usize) {
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "mov rax, rdi; mov r10, rsi",
        "2: sub rdx, 1; jb 3f",
        "push qword ptr [r10 + 48 + rdx * 8]; jmp 2b",
        "3: mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]; mov r8, [r10 + 32]; mov r9, [r10 + 40]",
        "call rax",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}
