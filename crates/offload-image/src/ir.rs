//! LLVM IR, as bitcode or text. Only its outline and its target are read; the rest is `olcc`'s.

use crate::reader::range;
use crate::{Result, invalid};
use std::fmt;

const MAGIC: &[u8] = b"BC\xc0\xde";
const MAX_TRIPLE_BYTES: usize = 128;

/// What can start an item of a block. Higher numbers are records that an abbreviation describes.
const ENTER_BLOCK: u64 = 1;
const PLAIN_RECORD: u64 = 3;
/// How many bits say that outside any block.
const TOP_WIDTH: u64 = 2;

const MODULE_BLOCK: u64 = 8;
const STRING_TABLE_BLOCK: u64 = 23;
const TRIPLE_RECORD: u64 = 2;

/// What a line outside any function can start with.
const ITEM_STARTS: [&str; 10] =
    ["source_filename", "target", "module", "define", "declare", "attributes", "@", "%", "$", "!"];

/// One module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module<'a> {
    /// The module, without the NULs that may follow it.
    pub bytes: &'a [u8],
    /// Its target triple. Bitcode that LLVM did not write may have it where we do not look.
    pub triple: Option<String>,
}

impl<'a> Module<'a> {
    /// Gives `None` for anything but bitcode, or text with a `target triple`.
    pub fn read(bytes: &'a [u8]) -> Option<Result<Self>> {
        if bytes.starts_with(MAGIC) {
            let cut = || invalid!("the LLVM bitcode is cut short or damaged");
            return Some(bitcode(bytes).ok_or_else(cut));
        }
        let triple = Some(triple_of_text(bytes)?);
        let length = bytes.iter().rposition(|&byte| byte != 0)? + 1;
        Some(Ok(Self { bytes: &bytes[..length], triple }))
    }

    /// Whether its triple starts with this architecture, such as `nvptx64`, as far as we can tell.
    pub fn may_be_for(&self, architecture: &str) -> bool {
        self.triple.as_ref().is_none_or(|triple| triple.split('-').next() == Some(architecture))
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.bytes.starts_with(MAGIC) { "LLVM bitcode" } else { "LLVM IR" })?;
        self.triple.iter().try_for_each(|triple| write!(f, " for {triple}"))
    }
}

fn triple_of_text(text: &[u8]) -> Option<String> {
    let lines = crate::without_byte_order_mark(text)
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_start);
    let mut lines = lines.filter(|line| !matches!(line, [] | [b';', ..])).peekable();
    // Other files may quote a module, as a program that makes them does.
    lines.peek().filter(|line| ITEM_STARTS.iter().any(|it| line.starts_with(it.as_bytes())))?;
    lines.find_map(|line| {
        let skip = |rest, word: &str| <[u8]>::trim_ascii_start(rest).strip_prefix(word.as_bytes());
        let rest = ["target", "triple", "=", "\""].into_iter().try_fold(line, skip)?;
        printable(&rest[..rest.iter().position(|&byte| byte == b'"')?])
    })
}

/// A triple goes into messages.
fn printable(triple: &[u8]) -> Option<String> {
    let is_plain = triple.len() <= MAX_TRIPLE_BYTES && triple.iter().all(u8::is_ascii_graphic);
    is_plain.then(|| String::from_utf8_lossy(triple).into_owned())
}

/// The file is a run of blocks that each give their size. The names of a module are in a string
/// table after it, so a file that is cut between two blocks lacks that.
fn bitcode(bytes: &[u8]) -> Option<Module<'_>> {
    let mut bits = Bits { bytes, position: 8 * MAGIC.len() as u64 };
    let (mut module, mut has_names) = (None, false);
    while bits.rest().iter().any(|&byte| byte != 0) {
        bits.fixed(TOP_WIDTH).filter(|&item| item == ENTER_BLOCK)?;
        match bits.block()? {
            (MODULE_BLOCK, width, body) => (module, has_names) = (Some((width, body)), false),
            (id, ..) => has_names |= id == STRING_TABLE_BLOCK,
        }
    }
    let (width, body) = module.filter(|_| has_names)?;
    let bytes = &bytes[..bytes.len() - bits.rest().len()];
    Some(Module { bytes, triple: triple_of_module(width, body) })
}

/// LLVM writes the triple before the module's first abbreviation, so there is no need to read those.
fn triple_of_module(width: u64, body: &[u8]) -> Option<String> {
    let mut bits = Bits { bytes: body, position: 0 };
    loop {
        match bits.fixed(width)? {
            ENTER_BLOCK => _ = bits.block()?,
            PLAIN_RECORD => {
                let (code, count) = (bits.variable(6)?, bits.variable(6)?);
                let mut operands = (0..count).map(|_| bits.variable(6));
                if code == TRIPLE_RECORD {
                    let letters = operands.map(|operand| u8::try_from(operand?).ok());
                    return printable(&letters.collect::<Option<Vec<_>>>()?);
                }
                operands.try_for_each(|operand| operand.map(drop))?;
            }
            _ => return None,
        }
    }
}

/// A cursor over bits, lowest first, that fails instead of reading past the end.
struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Bits<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.bytes[(self.position / 8) as usize..]
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        (1..=32).contains(&width).then_some(())?;
        (0..width).try_fold(0, |value, place| {
            let bit = self.rest().first()? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u64::from(bit) << place)
        })
    }

    /// A number in pieces of `width` bits, whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let (more, mut value) = (1 << (width - 1), 0);
        for shift in (0..u64::BITS).step_by(width as usize - 1) {
            let piece = self.fixed(width)?;
            value |= (piece & !more) << shift;
            if piece & more == 0 {
                return Some(value);
            }
        }
        None
    }

    /// Passes a block that has just been entered. Gives its kind, the width of its items' numbers,
    /// and its body.
    fn block(&mut self) -> Option<(u64, u64, &'a [u8])> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        if let padding @ 1.. = self.position.wrapping_neg() % 32 {
            self.fixed(padding)?;
        }
        let size = 4 * self.fixed(32)?;
        let body = range(self.rest(), 0, size)?;
        self.position += 8 * size;
        Some((id, width, body))
    }
}
