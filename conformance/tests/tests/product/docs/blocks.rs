//! The fenced blocks of a Markdown page. docs/maintainers/testing.md says how they are marked.

pub struct Block<'a> {
    /// The line of the opening fence.
    pub line: usize,
    pub language: &'a str,
    /// The words after the language.
    marks: Vec<&'a str>,
    /// The declarations in a `<!-- given: ... -->` just above.
    pub given: &'a str,
    pub text: String,
}

impl<'a> Block<'a> {
    pub fn is(&self, mark: &str) -> bool {
        self.marks.contains(&mark)
    }

    /// What follows `key=`.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.marks.iter().find_map(|mark| mark.strip_prefix(key)?.strip_prefix('='))
    }
}

pub fn parse(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut given) = (Vec::new(), "");
    let mut lines = page.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        let text = text.trim();
        if let Some(info) = text.strip_prefix("```") {
            let mut words = info.split_whitespace();
            let language = words.next().unwrap_or_default();
            let body = lines.by_ref().take_while(|(text, _)| text.trim() != "```");
            let text = body.flat_map(|(text, _)| [text, "\n"]).collect();
            blocks.push(Block { line, language, marks: words.collect(), given, text });
        }
        if !text.is_empty() {
            let comment = text.strip_prefix("<!-- given:").and_then(|it| it.strip_suffix("-->"));
            given = comment.unwrap_or_default();
        }
    }
    blocks
}
