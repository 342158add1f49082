//! Accepts spellings that nvcc takes and clang does not.
//!
//! A file that has an error and such a spelling is read from a copy without it, in which every line
//! keeps its number.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::{Job, Vendor, declarations};
use crate::Error;

/// A launch whose brackets an editor has spaced out, as in `kernel << <grid, block >> >()`: the four
/// gaps, and the configuration between them. `operator<< <T>` is no launch.
static LAUNCH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\boperator\s*<<|<(\s*)<(\s*)<([^;]*?)>(\s*)>(\s*)>((?:\s|\\\r?\n)*\()")
        .unwrap()
});

/// Substitutes the files that `messages` name, and says whether that changed any.
pub fn substitute(job: &mut Job, messages: &str) -> Result<bool, Error> {
    static PLACE: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r"(?m)^(.+?):(\d+):(\d+): (?:error|note): (.*)").unwrap()
    });
    let mut files: BTreeMap<&Path, BTreeSet<_>> = BTreeMap::new();
    for (_, [path, line, column, complaint]) in PLACE.captures_iter(messages).map(|it| it.extract())
    {
        let [line, column] = [line, column].map(|number| number.parse().unwrap_or(0usize));
        files.entry(Path::new(path)).or_default().insert((line, column, complaint));
    }
    let mut has_changed = false;
    for (path, places) in files.into_iter().filter(|_| job.language.is_cuda_like()) {
        let text =
            std::fs::read(job.substitutes.get(path).map_or(path, |copy| copy)).unwrap_or_default();
        let mut respelled = text.clone();
        // From the end, so that the places before stay what they are.
        for (line, column, complaint) in places.into_iter().rev() {
            declarations::mend(&mut respelled, line, column, complaint);
        }
        respelled = without_gaps(&respelled);
        if messages.contains("invalid % escape") || messages.contains("invalid operand number") {
            respelled = with_escaped_registers(&respelled);
        }
        if messages.contains("expected ')'") {
            respelled = with_commas(&respelled);
        }
        if job.device.vendor == Vendor::Amd && messages.contains("constraint") {
            respelled = with_plain_constraints(&respelled);
        }
        if respelled != text {
            let name = format!("respelled/{}", job.substitutes.len());
            let copy = job.substitutes.entry(path.into()).or_insert(name.into());
            *copy = job.clang.write(&copy, &respelled)?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}

fn without_gaps(text: &[u8]) -> Vec<u8> {
    let close = |found: &Captures| match found.get(1) {
        Some(_) => {
            [b"<<<", &found[1], &found[2], &found[3], &found[4], &found[5], b">>>", &found[6]]
                .concat()
        }
        None => found[0].to_vec(),
    };
    LAUNCH.replace_all(text, close).into()
}

/// In inline PTX, nvcc lets a named register have one `%` where C wants two. To C that is the only way
/// to write it in a statement with no operands, so those stay as they are.
fn with_escaped_registers(text: &[u8]) -> Vec<u8> {
    static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:\s|\\\r?\n|//[^\n]*\n)*";
        let pattern =
            format!(r#"(?-u)\b_*asm_*[\s\w]*\({gap}(?:(?:"(?:[^"\\]|\\.)*"|#?\w+){gap})+:"#);
        Regex::new(&pattern).unwrap()
    });
    static REGISTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)%%|%([A-Za-z_])").unwrap());
    let escape = |found: &Captures| REGISTER.replace_all(&found[0], &b"%%${1}"[..]).into_owned();
    TEMPLATE.replace_all(text, escape).into()
}

/// nvcc needs no comma between two operands of inline PTX.
fn with_commas(text: &[u8]) -> Vec<u8> {
    static NEXT_OPERAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)\)(\s*"[=+&]*[a-z]"\s*\()"#).unwrap());
    NEXT_OPERAND.replace_all(text, &b"),${1}"[..]).into()
}

/// clang knows PTX's kinds of register only for NVIDIA. The lifter goes by an operand's type anyway.
fn with_plain_constraints(text: &[u8]) -> Vec<u8> {
    static CONSTRAINT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)"([=+&]*)[bcdfhlq]"(\s*\()"#).unwrap());
    CONSTRAINT.replace_all(text, &br#""${1}r"${2}"#[..]).into()
}

#[test]
fn only_statements_with_operands_get_escapes() {
    let escaped = |text: &str| String::from_utf8(with_escaped_registers(text.as_bytes())).unwrap();
    let text = r#"asm volatile("@%p mov.u32 %0, %%laneid;" // %
        "add.u32 %top, %1;" : "=r"(a)); asm(".reg .pred %p;"); printf("%d:");"#;
    assert_eq!(escaped(text), text.replace("@%p", "@%%p").replace("%top", "%%top"));
}

#[test]
fn only_operands_get_commas() {
    let text = r#"asm("" : "=r"(a) : "r"(f(b)) "l"(c) "n"(1), "h"(d)); puts(NAME(x) "s");"#;
    let expected = text.replace(r#") "l""#, r#"), "l""#).replace(r#") "n""#, r#"), "n""#);
    assert_eq!(with_commas(text.as_bytes()), expected.as_bytes());
}

#[test]
fn only_launches_are_closed_up() {
    let respelled = |text: &str| String::from_utf8(without_gaps(text.as_bytes())).unwrap();
    assert_eq!(respelled("k << <n >> 2, 4 >> >(x);"), "k <<< n >> 2, 4  >>>(x);");
    assert_eq!(respelled("k<T><\n<<1, f<U>(2)>\n>> (x);"), "k<T><<<\n1, f<U>(2)\n>>> (x);");
    for text in ["operator<< <A<B<C> > >(o, a);", "k<<<1, 1>>>(); A<B<C<D> > >();"] {
        assert_eq!(respelled(text), text);
    }
}
