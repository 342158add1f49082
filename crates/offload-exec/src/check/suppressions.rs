//! The findings that a user has chosen not to hear of.

use std::str::FromStr;

use super::findings::{Finding, KINDS};

/// Lines of the form `RULE:PATTERN`. A pattern is a part of a kernel's name or of a finding's lines,
/// and `*` stands for any rule or any text.
#[derive(Debug, Default)]
pub struct Suppressions(Vec<(String, String)>);

impl FromStr for Suppressions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut rules = KINDS.map(|(_, rule, _)| rule).to_vec();
        rules.dedup();
        let lines = text.trim_start_matches('\u{feff}').lines();
        let lines =
            lines.map(|line| line.split_once(" # ").map_or(line, |it| it.0).trim()).zip(1..);
        let parse = |(line, number): (&str, usize)| {
            let parts = line.split_once(':').map(|(rule, pattern)| (rule.trim(), pattern.trim()));
            let parts =
                parts.filter(|it| (it.0 == "*" || rules.contains(&it.0)) && !it.1.is_empty());
            parts.map(|(rule, pattern)| (rule.into(), pattern.into())).ok_or_else(|| {
                let rules = rules.join(", ");
                format!(
                    "line {number} is {line:?}; expected RULE:PATTERN, with * or one of {rules}"
                )
            })
        };
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        lines.map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Suppressions {
    pub(super) fn cover(&self, finding: &Finding) -> bool {
        self.0.iter().any(|(rule, pattern)| {
            let mut texts = finding.places.iter().chain([&finding.kernel]);
            (rule == "*" || rule == finding.kind.rule()) && texts.any(|it| occurs(pattern, it))
        })
    }
}

/// A number at the end is whole, so that `a.cu:4` does not cover line 42.
fn occurs(pattern: &str, text: &str) -> bool {
    if let Some((first, rest)) = pattern.split_once('*') {
        return text.split_once(first).is_some_and(|(_, after)| occurs(rest, after));
    }
    let is_digit = |letter: char| letter.is_ascii_digit();
    let goes_on = |end: usize| pattern.ends_with(is_digit) && text[end..].starts_with(is_digit);
    text.match_indices(pattern).any(|(start, _)| !goes_on(start + pattern.len()))
}
