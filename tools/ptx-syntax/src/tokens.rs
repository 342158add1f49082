//! The words, directives, numbers, strings and punctuation of a text, and the line of each.

use crate::{Error, MAX_DEPTH, Result};

#[derive(Clone)]
pub struct Tokens<'a> {
    /// The next token, which is empty at the end.
    next: &'a str,
    rest: &'a str,
    /// The line of the next token, and of the one before.
    line: u32,
    last_line: u32,
    depth: usize,
}

const PAIRS: [&str; 8] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||"];

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$".contains(letter)
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}

/// `::` joins the parts of one directive, as in `.shared::cta`.
fn directive_length(text: &str) -> usize {
    let mut length = 1 + word_length(&text[1..]);
    while text[length..].starts_with("::") {
        length += 2 + word_length(&text[length + 2..]);
    }
    length
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| {
        from + text[from..].find(|it| !is_in_word(it) && it != '.').unwrap_or(text.len() - from)
    };
    let length = digits(0);
    let mantissa = text[..length].strip_suffix(['e', 'E']);
    let is_decimal = mantissa.is_some_and(|it| it.chars().all(|c| c.is_ascii_digit() || c == '.'));
    if is_decimal && text[length..].starts_with(['+', '-']) { digits(length + 1) } else { length }
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let end = text.find(|letter| {
        let ends = letter == '\n' || letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + usize::from(text[end..].starts_with('"')))
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let rest = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let mut tokens = Self { next: "", rest, line: 1, last_line: 1, depth: 0 };
        tokens.take();
        tokens
    }

    pub fn peek(&self) -> &'a str {
        self.next
    }

    pub fn line(&self) -> u32 {
        if self.next.is_empty() { self.last_line } else { self.line }
    }

    pub fn take(&mut self) -> &'a str {
        self.last_line = self.line();
        self.skip_blanks();
        let rest = self.rest;
        let length = match rest.as_bytes() {
            [] => 0,
            [b'"', ..] => string_length(rest),
            [b'0'..=b'9', ..] => number_length(rest),
            [b'.', ..] => directive_length(rest),
            [b'%', ..] => 1 + word_length(&rest[1..]),
            _ if rest.starts_with(is_in_word) => word_length(rest),
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => 2,
            _ => rest.chars().next().map_or(0, char::len_utf8),
        };
        self.rest = &rest[length..];
        std::mem::replace(&mut self.next, &rest[..length])
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest;
            let length = match rest.as_bytes() {
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                [blank, ..] if blank.is_ascii_whitespace() => 1,
                _ => return,
            };
            self.line += rest[..length].matches('\n').count() as u32;
            self.rest = &rest[length..];
        }
    }

    /// Passes over a directive that ends with its line.
    pub fn skip_rest_of_line(&mut self) {
        let line = self.last_line;
        while self.line == line && !self.next.is_empty() {
            self.take();
        }
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.next == token;
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) {
            return Ok(());
        }
        // What is missing belongs after the last token, however far away the next one is.
        Err(Error { line: self.last_line, ..self.expected(&format!("`{token}`")) })
    }

    pub fn is_at_name(&self) -> bool {
        let starts = |letter: char| letter.is_ascii_alphabetic() || "_$%".contains(letter);
        self.next.starts_with(starts) && self.next != "%"
    }

    pub fn name(&mut self) -> Result<&'a str> {
        if self.is_at_name() { Ok(self.take()) } else { Err(self.expected("a name")) }
    }

    pub fn error(&self, message: String) -> Error {
        Error { line: self.line(), message }
    }

    pub fn expected(&self, what: &str) -> Error {
        let start: String = self.next.chars().take(40).flat_map(char::escape_debug).collect();
        self.error(match self.next {
            "" => format!("expected {what}, but the text ends"),
            _ => format!("expected {what}, but found `{start}`"),
        })
    }

    /// Items between commas, up to and including `end`.
    pub fn list<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.accept(end) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if !self.accept(",") {
                return self.expect(end).map(|()| items);
            }
        }
    }

    /// Every recursion of the parser goes through here, which bounds its stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("this is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
