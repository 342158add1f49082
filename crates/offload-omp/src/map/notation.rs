//! A list item as `-g` names it, which shows some of what clang leaves out of its arguments.

use crate::report::Name;
use std::fmt::Write;

/// An expression that ends in pairs of brackets, such as `s.b[1][2:2:3]`.
pub struct Notation {
    /// What comes before those.
    pub array: String,
    pub subscripts: Vec<Subscript>,
}

/// The contents of one pair of brackets, split at the colons of a section.
pub struct Subscript(Vec<String>);

/// The value of a literal. Clang prints each in decimal.
fn literal(text: &str) -> Option<usize> {
    text.trim_matches(['(', ')', ' ', '+']).trim_end_matches(char::is_alphabetic).parse().ok()
}

/// The characters and their offsets, but for the contents of character and string literals.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut open, mut is_escaped) = (None, false);
    text.char_indices().filter(move |&(_, character)| {
        match open {
            None => open = Some(character).filter(|it| ['\'', '"'].contains(it)),
            Some(_) if is_escaped => is_escaped = false,
            Some(quote) if quote == character => open = None,
            Some(_) => is_escaped = character == '\\',
        }
        open.is_none()
    })
}

impl Subscript {
    fn part(&self, index: usize) -> Option<&str> {
        self.0.get(index).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub fn is_section(&self) -> bool {
        self.0.len() > 1
    }

    /// Its lower bound or index, unless that is no literal.
    pub fn lower_bound(&self) -> Option<usize> {
        self.part(0).map_or(Some(0), literal)
    }

    /// Its length, if that is a literal.
    pub fn length(&self) -> Option<usize> {
        self.part(1).and_then(literal)
    }

    /// Its step, unless that is no literal.
    pub fn step(&self) -> Option<usize> {
        self.part(2).map_or(Some(1), literal)
    }

    /// Whether there may be gaps between its elements.
    pub fn may_skip(&self) -> bool {
        self.step() != Some(1) && self.length().is_none_or(|length| length > 1)
    }
}

impl Notation {
    pub fn of(name: Name) -> Option<Self> {
        name.source().map(|source| Self::parse(&source.expression, source.file.ends_with(".c")))
    }

    /// In C, `a[i::n]` is a section with no length. In C++ it has a qualified name.
    pub fn parse(expression: &str, is_c: bool) -> Self {
        let is_name = |it: char| it.is_alphanumeric() || it == '_';
        let is_scope = |at: usize| {
            let word_before = expression[..at].rsplit(|it| !is_name(it)).next().unwrap_or("");
            let after = expression[at..].strip_prefix("::").unwrap_or("");
            !is_c
                && after.starts_with(|it: char| is_name(it) && !it.is_numeric())
                && !word_before.starts_with(char::is_numeric)
        };
        let (mut subscripts, mut parts) = (Vec::new(), Vec::new());
        let (mut depth, mut conditions, mut start, mut array_end) = (0usize, 0, 0, 0);
        for (at, character) in outside_quotes(expression) {
            match (character, depth) {
                ('[', 0) => (depth, start, conditions) = (1, at + 1, 0),
                (']', 1) => {
                    parts.push(expression[start..at].into());
                    subscripts.push(Subscript(std::mem::take(&mut parts)));
                    depth = 0;
                }
                // Parentheses around a part change nothing.
                ('(' | ')', 0) if !subscripts.is_empty() => {}
                // What came before was the way to the array.
                (_, 0) => {
                    subscripts.clear();
                    array_end = at + character.len_utf8();
                }
                ('[' | '(', _) => depth += 1,
                (']' | ')', _) => depth -= 1,
                ('?', 1) => conditions += 1,
                (':', 1)
                    if is_scope(at) || (expression[..at].ends_with(':') && is_scope(at - 1)) => {}
                (':', 1) if conditions > 0 => conditions -= 1,
                (':', 1) => {
                    parts.push(expression[start..at].into());
                    start = at + 1;
                }
                _ => {}
            }
        }
        let array = &expression[..array_end];
        let unclosed = array.matches('(').count().saturating_sub(array.matches(')').count());
        Self { array: array.replacen('(', "", unclosed), subscripts }
    }

    /// The subscripts before the first section, and the dimensions from there on. A strided
    /// section's records describe only the latter.
    pub fn split(&self) -> (&[Subscript], &[Subscript]) {
        let first = self.subscripts.iter().position(Subscript::is_section);
        self.subscripts.split_at(first.unwrap_or(self.subscripts.len()))
    }

    fn spell(array: &str, subscripts: impl Iterator<Item = String>) -> String {
        subscripts.fold(array.into(), |mut text, subscript| {
            // Writing to a string cannot fail.
            let _ = write!(text, "[{subscript}]");
            text
        })
    }

    /// Says how to move the same elements with a loop in place of the step of one subscript.
    pub fn as_loop(&self, index: usize) -> String {
        let stepped = &self.subscripts[index];
        let [lower, step] = [(0, "0"), (2, "1")].map(|(at, none)| stepped.part(at).unwrap_or(none));
        let subscripts = self.subscripts.iter().enumerate().map(|(at, it)| match at == index {
            true => format!("{lower} + n_ * ({step}):1"),
            false => it.0.join(":"),
        });
        let length = stepped.part(1).unwrap_or("the section's length");
        format!("update '{}' for each n_ below {length}", Self::spell(&self.array, subscripts))
    }

    /// Says how to move the same elements with no subscript before the first section.
    pub fn without_leading_subscripts(&self) -> String {
        let (leading, dimensions) = self.split();
        let text = |it: &Subscript| it.0.join(":");
        let sections = leading.iter().map(|it| format!("{}:1", text(it)));
        format!(
            "write '{}' if that is one array, or point row_ at '{}' and write '{}'",
            Self::spell(&self.array, sections.chain(dimensions.iter().map(text))),
            Self::spell(&self.array, leading.iter().map(text)),
            Self::spell("row_", dimensions.iter().map(text)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_colons_of_a_section_make_a_step() {
        let skips =
            |text, is_c| Notation::parse(text, is_c).subscripts.iter().any(|it| it.may_skip());
        for text in ["a[0:n:k]", "a[N::i:n:N::k]", "a[0:n:::k]", "g[1][2::k]", "a[x ? 0 : 1:n:k]"] {
            assert!(skips(text, false), "{text}");
        }
        for text in ["a[N::i:N::n]", "a[0:::n]", "a[x ? 0 : 1:n]", "a[0:n:(1U)]", "a[i:1:k]"] {
            assert!(!skips(text, false), "{text}");
        }
        assert!(!skips("a[':' - 57:f(\":]\")]", true) && skips(r"a['\'':'?':k]", true));
        assert!(skips("g[1][i::k]", true) && !skips("g[1][i::k]", false));
    }

    #[test]
    fn a_rewrite_keeps_the_way_to_the_array() {
        let notation = Notation::parse("(t[j].g[i])[:n:k]", true);
        assert_eq!(notation.as_loop(1), "update 't[j].g[i][0 + n_ * (k):1]' for each n_ below n");
        assert!(notation.without_leading_subscripts().starts_with("write 't[j].g[i:1][:n:k]'"));
    }
}
