//! How the spec's types, names and prose are written in C and in Rust.

use crate::model::{BUILTINS, Enumerator, Field, Function, Param};
use heck::ToSnakeCase;

/// The parameter that the `WithCodeLoc` twin of a function adds.
pub const C_LOCATION: &str = "ol_code_location_t *CodeLocation";
pub const RUST_LOCATION: &str = "code_location: *mut ol_code_location_t";

/// `indirection` is as [`Param::indirection`] gives it.
pub fn c_type(ty: &str, indirection: Option<bool>) -> String {
    let base = BUILTINS.iter().find(|builtin| builtin.0 == ty).map_or(ty, |builtin| builtin.1);
    let gap = if base.ends_with('*') { "" } else { " " };
    match indirection {
        None => base.to_owned(),
        Some(true) if gap.is_empty() => format!("{base}const *"),
        Some(true) => format!("const {base} *"),
        Some(false) => format!("{base}{gap}*"),
    }
}

pub fn c_declaration(ty: &str, indirection: Option<bool>, name: &str) -> String {
    let ty = c_type(ty, indirection);
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

pub fn c_field(field: &Field<'_>) -> String {
    c_declaration(field.ty, field.pass.indirection(), field.name)
}

/// An enumerator's prose, after the type of its value if it is a property.
pub fn value_doc(value: &Enumerator<'_>) -> String {
    match value.ty {
        Some("string") => format!("`char[]`: {}", value.doc),
        Some(ty) if value.array => format!("`{}[]`: {}", c_type(ty, None), value.doc),
        Some(ty) => format!("`{}`: {}", c_type(ty, None), value.doc),
        None => value.doc.clone(),
    }
}

/// The parameter list of a function, or of its `WithCodeLoc` twin.
pub fn c_params(function: &Function<'_>, with_location: bool) -> String {
    let params = function.params.iter().map(|p| c_declaration(p.ty, p.indirection(), p.name));
    let list = join(params.chain(with_location.then(|| C_LOCATION.to_owned())));
    if list.is_empty() { "void".to_owned() } else { list }
}

pub fn rust_type(ty: &str, indirection: Option<bool>) -> String {
    let base = BUILTINS.iter().find(|builtin| builtin.0 == ty).map_or(ty, |builtin| builtin.2);
    match indirection {
        None => base.to_owned(),
        Some(true) => format!("*const {base}"),
        Some(false) => format!("*mut {base}"),
    }
}

pub fn rust_name(name: &str) -> String {
    rust_identifier(&name.to_snake_case())
}

pub fn rust_identifier(name: &str) -> String {
    const KEYWORDS: &[&str] = &["box", "fn", "in", "loop", "match", "move", "ref", "type", "use"];
    if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.to_owned() }
}

pub fn rust_param(param: &Param<'_>) -> String {
    format!("{}: {}", rust_name(param.name), rust_type(param.ty, param.indirection()))
}

/// The parameter list of a function, or of its `WithCodeLoc` twin.
pub fn rust_params(function: &Function<'_>, with_location: bool) -> String {
    let params = function.params.iter().map(rust_param);
    join(params.chain(with_location.then(|| RUST_LOCATION.to_owned())))
}

/// `olMemAlloc` gives `mem_alloc`, and `olxIteratePlatforms` gives `x_iterate_platforms`.
pub fn method_name(function: &Function<'_>) -> String {
    snake_case(&function.name["ol".len()..])
}

pub fn params_struct(function: &Function<'_>) -> String {
    format!("{}_params_t", snake_case(function.name))
}

fn snake_case(name: &str) -> String {
    name.to_snake_case().replace("3_d", "_3d")
}

pub fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// Prose on one line.
pub fn sentence(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Prose as `///` lines, which suit both languages.
pub fn comment(text: &str) -> String {
    const WIDTH: usize = 92;
    let mut lines = vec![String::from("///")];
    for word in text.split_whitespace() {
        if lines.last().is_some_and(|line| line.len() + 1 + word.len() > WIDTH) {
            lines.push(String::from("///"));
        }
        if let Some(line) = lines.last_mut() {
            line.extend([" ", word]);
        }
    }
    // In C, a backslash at the end of a comment would swallow the next line of code.
    let closed = |line: String| if line.ends_with('\\') { line + "." } else { line };
    lines.into_iter().map(closed).collect::<Vec<_>>().join("\n")
}
