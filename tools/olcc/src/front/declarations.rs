//! Rewrites a declaration that nvcc takes and clang has complained of. Every line keeps its number.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Does nothing unless the complaint is one of ours, and the text at its place is as expected.
pub fn mend(text: &mut Vec<u8>, line: usize, column: usize, complaint: &str) {
    let lines = text.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1));
    let place = (lines.map(<[u8]>::len).sum::<usize>() + column.saturating_sub(1)).min(text.len());
    if complaint.starts_with("initialization is not supported for __shared__") {
        leave_unconstructed(text, place);
    } else if complaint.contains("deduction guides may only be annotated") {
        drop_execution_space(text, place);
    }
}

/// Where the declaration around `place` starts at the earliest.
fn start_of_statement(text: &[u8], place: usize) -> usize {
    text[..place].iter().rposition(|byte| b";{}".contains(byte)).map_or(0, |end| end + 1)
}

/// nvcc does not run the constructor of a shared variable, and clang refuses one that does anything.
/// `__shared__ cuda::barrier<scope> b;` is the usual case. So the variables become the fields of a struct,
/// for which there is raw room in shared memory, and their names become references.
fn leave_unconstructed(text: &mut Vec<u8>, place: usize) {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
        let specifier = r"(?:\b(?:static|volatile|__device__)|\b(?:alignas|__align__)\s*\((?:[^()]|\([^()]*\))*\))";
        Regex::new(&format!(r"(?-u)(?:{specifier}\s*)*\b__shared__\b")).unwrap()
    });
    static STORAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b(?:static|__device__|__shared__)\b").unwrap());
    static BOUND: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\[[^\]]*\]").unwrap());
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+").unwrap());

    let earliest = start_of_statement(text, place);
    let Some(keyword) = KEYWORD.find_iter(&text[earliest..place]).last() else { return };
    let Some(length) = text[place..].iter().position(|&byte| byte == b';') else { return };
    let (start, end) = (earliest + keyword.start(), place + length + 1);
    let declarators = BOUND.replace_all(&text[place..end], b"");
    // The first variable's complaint serves all. An initialiser is an error to nvcc too.
    if text[..place].trim_ascii_end().ends_with(b",")
        || declarators.iter().any(|byte| b"=({".contains(byte))
    {
        return;
    }
    let names: Vec<_> =
        NAME.find_iter(&declarators).map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
    let Some(fields) = names.first().map(|first| format!("__offload_shared_{first}")) else {
        return;
    };
    let mut rest = format!(" }}; __shared__ ::__offload::__room<{fields}> {fields}_room;");
    for name in &names {
        rest += &format!(" auto &{name} = (({fields} *)&{fields}_room)->{name};");
    }
    let members = STORAGE.replace_all(&text[start..end], b"");
    let whole = [format!("struct {fields} {{ ").as_bytes(), &members, rest.as_bytes()].concat();
    text.splice(start..end, whole);
}

/// A deduction guide is never called, so where it would run says nothing.
fn drop_execution_space(text: &mut Vec<u8>, place: usize) {
    static SPACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b__(?:host|device)__\b").unwrap());
    let start = start_of_statement(text, place);
    let plain = SPACE.replace_all(&text[start..place], b"").into_owned();
    text.splice(start..place, plain);
}
