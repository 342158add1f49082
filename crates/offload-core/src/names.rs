//! C++ names: how a symbol is spelled in source, and which symbols a shorter spelling fits.

use cpp_demangle::{DemangleOptions, Symbol};
use std::collections::HashMap;
use std::fmt;

/// A short mangled name can stand for an exponentially long one.
const LONGEST_BYTES: usize = 64 << 10;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

fn demangled(name: &str, options: DemangleOptions) -> Option<String> {
    let (symbol, mut text) =
        (name.starts_with("_Z").then(|| Symbol::new(name))?, Bounded(String::new()));
    symbol.ok()?.structured_demangle(&mut text, &options.no_return_type()).ok()?;
    Some(text.0)
}

/// With a function's parameter types. A name that is not mangled stays as it is.
pub fn source_name(name: &str) -> String {
    demangled(name, DemangleOptions::new()).unwrap_or_else(|| name.to_owned())
}

/// The linker names of one kind of symbol, by each of their spellings.
pub struct Spellings(HashMap<String, Fits>);

struct Fits {
    /// The position of the spelling among the symbols' own. A more complete one hides the others.
    rank: usize,
    names: Vec<String>,
}

impl Spellings {
    pub fn new(names: Vec<String>) -> Self {
        let mut all = HashMap::new();
        for name in names {
            for (rank, spelling) in spellings(&name).into_iter().flatten().enumerate() {
                let fits = all.entry(spelling).or_insert(Fits { rank, names: Vec::new() });
                if rank < fits.rank {
                    *fits = Fits { rank, names: Vec::new() };
                }
                if rank == fits.rank {
                    fits.names.push(name.clone());
                }
            }
        }
        Self(all)
    }

    /// The linker names that a spelling fits best.
    pub fn fitting(&self, spelling: &str) -> &[String] {
        self.0.get(&compact(spelling)).map_or(&[], |fits| &fits.names)
    }
}

fn compact(spelling: &str) -> String {
    spelling.replace("(anonymous namespace)::", "").split_whitespace().collect()
}

/// `ns::fill<float>(float*)`, `ns::fill<float>`, `ns::fill`, `fill<float>` and `fill`.
fn spellings(name: &str) -> Option<[String; 5]> {
    let qualified = compact(&demangled(name, DemangleOptions::new().no_params())?);
    let (mut depth, mut start, mut end) = (0, 0, qualified.len());
    for (at, letter) in qualified.char_indices() {
        match (letter, depth) {
            (':', 0) => (start, end) = (at + 1, qualified.len()),
            ('<', 0) => end = at,
            _ => {}
        }
        depth += i32::from(matches!(letter, '<' | '(')) - i32::from(matches!(letter, '>' | ')'));
    }
    let signature = compact(&source_name(name));
    let parts =
        [&signature, &qualified, &qualified[..end], &qualified[start..], &qualified[start..end]];
    Some(parts.map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_complete_spelling_wins() {
        let (int, float) = ("_ZN2ns4fillIiEEvPT_", "_ZN2ns4fillIfEEvPT_");
        let (global, inner, hidden) = ("_Z4stepPi", "_ZN2ns4stepEPi", "_ZN12_GLOBAL__N_14loneEv");
        let all = Spellings::new([int, float, inner, global, hidden, "c"].map(String::from).into());
        assert_eq!(all.fitting("fill"), [int, float]);
        assert_eq!(all.fitting("ns::fill"), [int, float]);
        assert_eq!(all.fitting("fill< float >"), [float]);
        assert_eq!(all.fitting("ns::fill<int>(int *)"), [int]);
        assert_eq!(all.fitting("step"), [global]);
        assert_eq!(all.fitting("ns::step"), [inner]);
        assert_eq!(all.fitting("lone"), [hidden]);
        assert!(all.fitting("ns").is_empty());
        assert_eq!([source_name(float), source_name("c")], ["ns::fill<float>(float*)", "c"]);
    }
}
