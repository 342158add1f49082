//! PTX: its header and its top-level declarations. The bodies of functions are the driver's to read.

use super::{Arch, Contents};
use crate::{Error, Result, invalid};

/// No PTX version allows more parameter bytes than this.
const MAX_ARGUMENT_BYTES: usize = 32764;
/// Up to this alignment, every architecture puts parameters where C does.
const BANK_ALIGNMENT: usize = 16;

pub(super) fn is_ptx(image: &[u8]) -> bool {
    Tokens(image).next() == Some(b".version")
}

/// The text without the NULs that may end it.
pub(super) fn text(image: &[u8]) -> Result<&[u8]> {
    let length = image.iter().position(|&byte| byte == 0).unwrap_or(image.len());
    if image[length..].iter().any(|&byte| byte != 0) {
        return Err(invalid!("the PTX has a NUL at byte {length}, with more after it"));
    }
    Ok(&image[..length])
}

pub(super) fn arch(ptx: &[u8]) -> Result<Arch> {
    header(&mut Tokens(ptx))
}

fn header(tokens: &mut Tokens<'_>) -> Result<Arch> {
    let [Some(b".version"), _, Some(b".target"), Some(name)] = [(); 4].map(|()| tokens.next())
    else {
        return Err(invalid!("the PTX does not start with .version and .target"));
    };
    let arch = str::from_utf8(name).ok().and_then(Arch::parse);
    arch.ok_or_else(|| invalid!("the PTX has the target {}; expected one like sm_90", quote(name)))
}

pub(super) fn contents(ptx: &[u8]) -> Result<Contents> {
    let mut tokens = Tokens(ptx);
    header(&mut tokens)?;
    // Without this directive addresses have 32 bits, and no current driver loads that.
    if !(tokens.any(|token| token == b".address_size") && tokens.next() == Some(b"64")) {
        return Err(invalid!("the PTX lacks `.address_size 64`"));
    }

    let mut contents = Contents::default();
    // Whether a declaration has begun and not ended, and the directive that gave it its linkage.
    let (mut open, mut linkage) = (false, None);
    while let Some(token) = tokens.next() {
        match token {
            b"{" => {
                tokens.skip_block()?;
                (open, linkage) = (false, None);
            }
            b"}" => return Err(invalid!("the PTX has a `}}` that closes nothing")),
            b";" => (open, linkage) = (false, None),
            b".visible" | b".weak" | b".common" | b".extern" => {
                (open, linkage) = (true, Some(token));
            }
            b".global" | b".const" => {
                let is_visible = linkage.is_some_and(|linkage| linkage != b".extern");
                variables(&mut tokens, |name, size| {
                    contents.note_variable(name, is_visible.then_some(size));
                })?;
                (open, linkage) = (false, None);
            }
            b".func" => {
                // A parameter may name the state space that it points to.
                while !matches!(tokens.clone().expect()?, b"{" | b";") {
                    tokens.next();
                }
            }
            b".entry" => {
                let name = String::from_utf8_lossy(tokens.expect()?).into_owned();
                let Layout { parameters, alignment, .. } = parameters(&mut tokens)?;
                if alignment > BANK_ALIGNMENT {
                    contents.over_aligned.insert(name.clone());
                }
                contents.note_kernel(name, parameters);
                open = true;
            }
            // The one top-level directive that ends with neither `;` nor a block.
            b".file" => {}
            [b'.', ..] => open = true,
            _ => {}
        }
    }
    if open { Err(cut_short()) } else { Ok(contents) }
}

/// Reads the rest of a declaration of variables, and gives the name and size of each.
fn variables<'a>(tokens: &mut Tokens<'a>, mut found: impl FnMut(&'a [u8], usize)) -> Result<()> {
    let (mut element, mut name, mut count) = (None, None, 1usize);
    // An array with no length has as many elements as its initialiser.
    let mut is_unsized = false;
    loop {
        match tokens.expect()? {
            b".align" => drop(tokens.number()?),
            b".v2" => drop(widen(&mut element, 2)),
            b".v4" => drop(widen(&mut element, 4)),
            b"(" => while tokens.expect()? != b")" {},
            b"[" if tokens.clone().next() == Some(b"]") => is_unsized = true,
            b"[" => count = count.saturating_mul(tokens.length()?),
            b"{" => {
                let items = tokens.skip_block()?;
                count = count.saturating_mul(if is_unsized { items } else { 1 });
            }
            end @ (b"," | b";") => {
                if let Some(name) = name.take() {
                    found(name, count.saturating_mul(element.unwrap_or(0)));
                }
                if end == b";" {
                    return Ok(());
                }
                (count, is_unsized) = (1, false);
            }
            token => match type_bytes(token) {
                Some(bytes) => drop(widen(&mut element, bytes)),
                None if token[0] != b'.' => name = name.or(Some(token)),
                None => {}
            },
        }
    }
}

/// A kernel's parameters as a C struct.
#[derive(Default)]
struct Layout {
    parameters: Vec<(usize, usize)>,
    end: usize,
    alignment: usize,
}

/// Reads a kernel's parameter list, if it has one.
fn parameters(tokens: &mut Tokens<'_>) -> Result<Layout> {
    let mut layout = Layout::default();
    if tokens.clone().next() != Some(b"(") {
        return Ok(layout);
    }
    tokens.next();
    loop {
        match tokens.expect()? {
            b")" => return Ok(layout),
            b"," => {}
            b".param" => {
                let (size, alignment) = parameter(tokens)?;
                let offset = layout.end.next_multiple_of(alignment);
                layout.parameters.push((offset, size));
                layout.end = offset.saturating_add(size);
                layout.alignment = layout.alignment.max(alignment);
                if layout.end > MAX_ARGUMENT_BYTES {
                    return Err(invalid!(
                        "a kernel has over {MAX_ARGUMENT_BYTES} bytes of parameters"
                    ));
                }
            }
            other => return Err(invalid!("the PTX has {} where .param belongs", quote(other))),
        }
    }
}

/// The size and alignment of the parameter whose `.param` has just been read.
fn parameter(tokens: &mut Tokens<'_>) -> Result<(usize, usize)> {
    let (mut element, mut count, mut alignment) = (None, 1usize, 1);
    // After `.ptr`, an alignment is that of the memory pointed to.
    let mut is_pointer = false;
    while !matches!(tokens.clone().expect()?, b"," | b")") {
        match tokens.expect()? {
            b".ptr" => is_pointer = true,
            b".align" if is_pointer => drop(tokens.number()?),
            b".align" => alignment = tokens.number()?.max(1),
            b"[" => count = count.saturating_mul(tokens.number()?),
            b".v2" => alignment = alignment.max(widen(&mut element, 2)),
            b".v4" => alignment = alignment.max(widen(&mut element, 4)),
            token => {
                if let Some(bytes) = type_bytes(token) {
                    alignment = alignment.max(widen(&mut element, bytes));
                }
            }
        }
    }
    let element = element.ok_or_else(|| invalid!("the PTX has a parameter of no known type"))?;
    Ok((element.saturating_mul(count), alignment))
}

/// Multiplies in a scalar's size or a vector's length, which may come in either order.
fn widen(element: &mut Option<usize>, factor: usize) -> usize {
    *element.insert(element.unwrap_or(1).saturating_mul(factor))
}

fn type_bytes(token: &[u8]) -> Option<usize> {
    Some(match token {
        b".b8" | b".u8" | b".s8" => 1,
        b".b16" | b".u16" | b".s16" | b".f16" | b".bf16" => 2,
        b".b32" | b".u32" | b".s32" | b".f32" | b".f16x2" | b".bf16x2" => 4,
        b".b64" | b".u64" | b".s64" | b".f64" | b".texref" | b".samplerref" | b".surfref" => 8,
        b".b128" => 16,
        _ => return None,
    })
}

fn cut_short() -> Error {
    invalid!("the PTX is cut short: it ends inside a declaration")
}

fn quote(token: &[u8]) -> String {
    format!("`{}`", token[..token.len().min(40)].escape_ascii())
}

/// The words, directives, strings and punctuation of PTX, without its comments.
#[derive(Clone)]
struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    fn expect(&mut self) -> Result<&'a [u8]> {
        self.next().ok_or_else(cut_short)
    }

    /// An integer in decimal or hexadecimal.
    fn length(&mut self) -> Result<usize> {
        let token = self.expect()?;
        let text = str::from_utf8(token).unwrap_or_default();
        let value = match text.strip_prefix("0x") {
            Some(digits) => usize::from_str_radix(digits, 16),
            None => text.parse(),
        };
        value.map_err(|_| invalid!("the PTX has {} for a number", quote(token)))
    }

    /// One of at most 32 bits, which arithmetic on offsets cannot overflow with.
    fn number(&mut self) -> Result<usize> {
        let value = self.length()?;
        u32::try_from(value).map(|_| value).map_err(|_| invalid!("the PTX has {value} for a size"))
    }

    /// Moves past the `}` that matches a `{` just read. If that is a list, gives its length.
    fn skip_block(&mut self) -> Result<usize> {
        let (mut depth, mut items) = (1usize, 1);
        while depth > 0 {
            match self.expect()? {
                b"{" => depth += 1,
                b"}" => depth -= 1,
                b"," if depth == 1 => items += 1,
                _ => {}
            }
        }
        Ok(items)
    }

    /// The length of the string that comes next, with its quotes.
    fn string_length(&self) -> usize {
        let mut at = 1;
        while let Some(&byte) = self.0.get(at).filter(|&&byte| byte != b'"') {
            at += if byte == b'\\' { 2 } else { 1 };
        }
        self.0.len().min(at + 1)
    }

    /// How many bytes there are up to the end of the first `end` after `start`, or in all.
    fn length_through(&self, start: usize, end: &[u8]) -> usize {
        let found = self.0[start..].windows(end.len()).position(|window| window == end);
        found.map_or(self.0.len(), |offset| start + offset + end.len())
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%".contains(byte);
        loop {
            self.0 = self.0.trim_ascii_start();
            let (length, is_comment) = match self.0 {
                [] => return None,
                [b'/', b'/', ..] => (self.length_through(2, b"\n"), true),
                [b'/', b'*', ..] => (self.length_through(2, b"*/"), true),
                [b'"', ..] => (self.string_length(), false),
                // A dot starts a new token, as in `.ptr.global`, except in a number such as `8.0`.
                [b'0'..=b'9', rest @ ..] => {
                    (1 + rest.iter().take_while(|b| in_word(b) || **b == b'.').count(), false)
                }
                [first, rest @ ..] if *first == b'.' || in_word(first) => {
                    (1 + rest.iter().take_while(|byte| in_word(byte)).count(), false)
                }
                _ => (1, false),
            };
            let (token, rest) = self.0.split_at(length);
            self.0 = rest;
            if !is_comment {
                return Some(token);
            }
        }
    }
}
