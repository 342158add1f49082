//! Parses PTX into declarations and statements. What an instruction means is left to `olcc`.
//!
//! The text comes from users, so this is safe code whose time and memory are linear in it.

#![forbid(unsafe_code)]

mod declaration;
mod expression;
mod statement;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod types;

pub use tree::*;
pub use types::{Kind, Space, Type};

use tokens::Tokens;

/// The longest text.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// How deep blocks, initialisers and expressions may nest.
pub const MAX_DEPTH: usize = 64;
/// The largest variable.
pub const MAX_VARIABLE_BYTES: u64 = 1 << 30;

/// Why a text is no PTX, or none that can be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

type Result<T> = std::result::Result<T, Error>;

/// Whether the text starts as a module does.
pub fn is_module(text: &str) -> bool {
    Tokens::new(text).peek() == ".version"
}

/// Parses a whole file.
pub fn module(text: &str) -> Result<Module<'_>> {
    start(text)?.module()
}

/// Parses the text of an `asm` statement. Its braces need not match, since a block may span several.
pub fn fragment(text: &str) -> Result<Vec<Statement<'_>>> {
    let (mut tokens, mut statements) = (start(text)?, Vec::new());
    while !tokens.peek().is_empty() {
        tokens.statement(&mut statements)?;
    }
    Ok(statements)
}

fn start(text: &str) -> Result<Tokens<'_>> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the PTX has {} bytes; the limit is {MAX_TEXT_BYTES}", text.len());
        return Err(Error { line: 1, message });
    }
    Ok(Tokens::new(text))
}
