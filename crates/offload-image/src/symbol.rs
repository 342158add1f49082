//! Symbol names: as the source spells them, and as PTX has to.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// Mangled names refer back to their own parts, so they can expand without practical bound.
const MAX_READABLE_BYTES: usize = 64 << 10;

/// Comes before the hexadecimal number of a character beyond ASCII, which a `$` then ends.
const ESCAPE: &str = "$u";

/// What stands in for a character beyond ASCII while a name is demangled: a `$`, and then one of
/// these for each further byte.
const DIGITS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// A name in ASCII alone.
pub fn escape(symbol: &str) -> String {
    let spell = |letter: char| match letter.is_ascii() {
        true => letter.to_string(),
        false => format!("{ESCAPE}{:x}$", u32::from(letter)),
    };
    symbol.chars().map(spell).collect()
}

/// Undoes [`escape`].
pub fn unescape(symbol: &str) -> String {
    let (mut name, mut rest) = (String::new(), symbol);
    while let Some((before, after)) = rest.split_once(ESCAPE) {
        name += before;
        let escaped = after.split_once('$').and_then(|(number, tail)| {
            let letter = char::from_u32(u32::from_str_radix(number, 16).ok()?)?;
            (!letter.is_ascii()).then(|| (letter.to_string(), tail))
        });
        let (text, tail) = escaped.unwrap_or((ESCAPE.into(), after));
        name += &text;
        rest = tail;
    }
    name + rest
}

/// A mangled name as C++ spells it, with a function's parameter types. Any other is only unescaped.
pub fn readable(symbol: &str) -> String {
    let symbol = unescape(symbol);
    demangle(&symbol, DemangleOptions::new()).unwrap_or(symbol)
}

/// The same without the parameter types.
pub fn without_parameters(symbol: &str) -> String {
    let symbol = unescape(symbol);
    demangle(&symbol, DemangleOptions::new().no_params()).unwrap_or(symbol)
}

struct Text(String);

impl Write for Text {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.0 += part;
        (self.0.len() <= MAX_READABLE_BYTES).then_some(()).ok_or(fmt::Error)
    }
}

fn demangle(symbol: &str, options: DemangleOptions) -> Option<String> {
    if !symbol.starts_with("_Z") {
        return None;
    }
    // The demangler takes only ASCII, and a mangled name counts the bytes of each identifier.
    let mut letters: Vec<_> = symbol.chars().filter(|letter| !letter.is_ascii()).collect();
    letters.sort_unstable();
    letters.dedup();
    let stand_in = |(index, letter): (usize, &char)| {
        let digits = char::from(*DIGITS.get(index)?).to_string().repeat(letter.len_utf8() - 1);
        Some((letter.to_string(), format!("${digits}")))
    };
    let pairs = letters.iter().enumerate().map(stand_in).collect::<Option<Vec<_>>>()?;
    let ascii =
        pairs.iter().fold(symbol.to_owned(), |name, (real, other)| name.replace(real, other));
    let mut text = Text(String::new());
    Symbol::new(&ascii).ok()?.structured_demangle(&mut text, &options.no_return_type()).ok()?;
    Some(pairs.iter().fold(text.0, |name, (real, other)| name.replace(other, real)))
}
