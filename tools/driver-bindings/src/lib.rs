//! Makes a GPU backend's `ffi.rs` from its vendor's header, for the tests that keep it up to date.
//!
//! The file is what bindgen makes of the header, less all that the crate does not name, and with the
//! functions in `offload_gpu::functions!` tables. It is checked in, so a build needs no header.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The text of each item, by its name.
pub type Items = BTreeMap<String, String>;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// Cuts Rust code into items, and takes functions out of their blocks.
pub fn items(code: &str) -> Items {
    let (mut items, mut text) = (Items::new(), String::new());
    for line in code.lines().skip_while(|line| !line.starts_with(['p', '#']) || line.contains('!'))
    {
        let opens_block = line.starts_with("unsafe extern") || line.starts_with("functions!");
        if opens_block || (text.is_empty() && ["}", ""].contains(&line)) {
            continue;
        }
        text.extend([line, "\n"]);
        if line == "}" || (line.ends_with(';') && !line.contains("; ")) {
            let kinds = ["const", "type", "struct", "union", "fn", "as"];
            let name =
                words(&text).skip_while(|word| !kinds.contains(word)).nth(1).map(String::from);
            items.extend(name.zip(Some(std::mem::take(&mut text))));
        }
    }
    items
}

/// What bindgen makes of a header: the items whose names match `wanted`, and those that they need.
pub fn bind(header: &Path, wanted: &str, extra: &str) -> Items {
    let bindings = bindgen::builder()
        .header_contents("wrapper.h", &format!("#include {header:?}\n{extra}"))
        .allowlist_item(wanted)
        .formatter(bindgen::Formatter::Prettyplease)
        .generate_comments(false)
        .layout_tests(false)
        .prepend_enum_name(false)
        .derive_debug(false)
        .derive_partialeq(true)
        .use_core()
        .generate()
        .expect("the header and libclang should be installed");
    items(&bindings.to_string())
}

fn sources(folder: &Path) -> String {
    let read = |path: PathBuf| match path {
        _ if path.is_dir() => sources(&path),
        _ if path.ends_with("ffi.rs") => String::new(),
        _ => fs::read_to_string(path).unwrap(),
    };
    fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

/// The items that the crate in the current folder names, and those that they name.
pub fn used(all: &Items) -> Items {
    let (mut used, sources) = (Items::new(), sources(Path::new("src")));
    let mut names: Vec<_> = words(&sources).collect();
    while let Some(name) = names.pop() {
        if let Some(text) = all.get(name)
            && used.insert(name.into(), text.clone()).is_none()
        {
            names.extend(words(text));
        }
    }
    used
}

/// The file of declarations. `optional` has the tables of functions that a driver may lack, with how
/// the names in each start.
pub fn render(preamble: &str, items: &Items, optional: &[(&str, &[&str])]) -> String {
    let (mut types, mut tables) = (String::new(), BTreeMap::<_, String>::new());
    for (name, text) in items {
        let optional = optional.iter().find(|it| it.1.iter().any(|start| name.starts_with(start)));
        match text.trim_start().starts_with("pub fn") {
            true => *tables.entry(optional.map(|it| it.0)).or_default() += text,
            false => types += text,
        }
    }
    let table = |(name, functions): (Option<&str>, String)| {
        format!("\nfunctions! {{ {}:\n{functions}}}\n", name.unwrap_or("Functions"))
    };
    format!("{preamble}\n{types}{}", tables.into_iter().map(table).collect::<String>())
}

/// The names of our items that the headers lack or declare otherwise.
pub fn differences(ours: &Items, theirs: &Items) -> BTreeSet<String> {
    // bindgen numbers the enumerations that have no name.
    let plain = |text: &String| -> Vec<String> {
        words(text).filter(|word| !word.starts_with("_bindgen_ty")).map(String::from).collect()
    };
    let differs = |(name, text): &(&String, &String)| {
        !name.starts_with("_bindgen_ty") && theirs.get(*name).map(plain) != Some(plain(text))
    };
    ours.iter().filter(differs).map(|(name, _)| name.clone()).collect()
}
