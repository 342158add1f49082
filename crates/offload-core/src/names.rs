//! C++ names: how a symbol is spelled in source, and which symbols a shorter spelling fits.

use offload_image::symbol::{readable, unescape, without_parameters};
use std::collections::HashMap;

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
            for (rank, spelling) in spellings(&name).into_iter().enumerate() {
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

/// The linker name on other targets, `ns::fill<float>(float*)`, `ns::fill<float>`, `ns::fill`,
/// `fill<float>` and `fill`.
fn spellings(name: &str) -> [String; 6] {
    let qualified = compact(&without_parameters(name));
    let (mut depth, mut start, mut end) = (0, 0, qualified.len());
    for (at, letter) in qualified.char_indices() {
        match (letter, depth) {
            (':', 0) => (start, end) = (at + 1, qualified.len()),
            ('<', 0) => end = at,
            _ => {}
        }
        depth += i32::from(matches!(letter, '<' | '(')) - i32::from(matches!(letter, '>' | ')'));
    }
    let (linker, signature) = (unescape(name), compact(&readable(name)));
    [
        &linker,
        &signature,
        &qualified,
        &qualified[..end],
        &qualified[start..],
        &qualified[start..end],
    ]
    .map(str::to_owned)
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
        assert_eq!([readable(float), readable("c")], ["ns::fill<float>(float*)", "c"]);
    }

    #[test]
    fn names_beyond_ascii_are_found_as_each_target_spells_them() {
        for spell in [str::to_owned, offload_image::symbol::escape] {
            let names = ["_Z7añadirPi", "_ZN2é3核IiEEvPT_", "über"].map(spell);
            let all = Spellings::new(names.to_vec());
            for (spelling, index) in
                [("añadir", 0), ("_Z7añadirPi", 0), ("核", 1), ("é::核<int>(int*)", 1), ("über", 2)]
            {
                assert_eq!(all.fitting(spelling), [&*names[index]]);
            }
        }
    }
}
