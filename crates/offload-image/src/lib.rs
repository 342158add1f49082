//! The file formats of device programs.
//!
//! Images come from users, so everything here is safe code that checks each offset it follows.
//! Loading and running an image is left to the backends.

#![forbid(unsafe_code)]

pub mod amd;
pub mod bundle;
pub mod cpu;
mod elf;
mod inventory;
pub mod ir;
pub mod nvidia;
pub mod plain;
mod reader;
pub mod source;
pub mod symbol;

pub use inventory::inventory;

use std::fmt;

pub use symbol::readable;

/// Why some bytes are not the image that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// Builds an [`Error`] from a format string.
macro_rules! invalid {
    ($($format:tt)*) => { $crate::Error(format!($($format)*)) };
}
use invalid;

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// Says what kind of file `bytes` seem to be, as a noun phrase for an error message.
pub fn describe(bytes: &[u8]) -> &'static str {
    let head = &bytes[..bytes.len().min(4096)];
    let mentions = |word: &[u8]| head.windows(word.len()).any(|window| window == word);
    match bytes {
        [] => "empty",
        [0x7f, b'E', b'L', b'F', ..] => match elf::machine(bytes) {
            Some(elf::X86_64) => "an x86-64 ELF file",
            Some(elf::AARCH64) => "an AArch64 ELF file",
            Some(elf::CUDA) => "an NVIDIA cubin",
            Some(elf::AMDGPU) => "an AMD GPU code object",
            Some(_) => "an ELF file for an unknown machine",
            None => "a truncated ELF file",
        },
        [b'B', b'C', 0xc0, 0xde, ..] => "LLVM bitcode",
        [0x10, 0xff, 0x10, 0xad, ..] => "an LLVM offload binary",
        [0x50, 0xed, 0x55, 0xba, ..] => "an NVIDIA fat binary",
        [0x03, 0x02, 0x23, 0x07, ..] => "SPIR-V",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "text in UTF-16",
        _ if bytes.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => "a clang offload bundle",
        _ if mentions(b".version") && mentions(b".target") => "PTX text",
        _ if ir::Module::read(bytes).is_some() => "LLVM IR",
        _ if mentions(b"; ModuleID") || mentions(b"define ") && mentions(b"ret void") => {
            "LLVM IR with no target triple"
        }
        _ if mentions(b"#include") => "source code",
        _ => "in no known format",
    }
}
