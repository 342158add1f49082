//! What a header declares, as clang sees it: signatures, symbols, types, layouts and values.

use super::Facts;
use crate::shell::{CommandExt, command};
use anyhow::Result;
use serde_json::Value;
use std::path::Path;
use std::process::Command;

fn is_ours(name: &str) -> bool {
    name.starts_with("ol") || name.starts_with("OL")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn children<'a>(node: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    node["inner"].as_array().into_iter().flatten().filter(move |child| child["kind"] == kind)
}

fn clang(header: &Path) -> Command {
    let mut clang = command("clang-22");
    clang.args(["-std=c11", "-include"]).arg(header).args(["-x", "c", "-"]);
    clang
}

/// A C program that prints the facts which take a compiler to work out.
#[derive(Default)]
struct Probe(String);

impl Probe {
    fn print(&mut self, fact: &str, number: &str) {
        self.0 += &format!("printf(\"{fact} %lld\\n\", (long long)({number}));\n");
    }

    fn run(self, header: &Path) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let source = format!("#include <stdio.h>\nint main(void) {{\n{}}}\n", self.0);
        clang(header).arg("-o").arg(folder.path().join("probe")).filter(&source)?;
        command(folder.path().join("probe")).text()
    }
}

pub fn facts(header: &Path) -> Result<Facts> {
    let tree = clang(header).args(["-fsyntax-only", "-Xclang", "-ast-dump=json"]).text()?;
    let tree: Value = serde_json::from_str(&tree)?;
    let ours =
        |kind| children(&tree, kind).map(|it| (text(&it["name"]), it)).filter(|it| is_ours(it.0));
    let type_of = |node: &Value| text(&node["type"]["qualType"]).to_owned();
    let (mut facts, mut probe) = (Facts::new(), Probe::default());

    for (name, function) in ours("FunctionDecl") {
        let symbol = text(&function["mangledName"]);
        facts.insert(format!("function {name}: {}, symbol {symbol}", type_of(function)));
    }
    facts.extend(ours("TypedefDecl").map(|(name, it)| format!("type {name}: {}", type_of(it))));
    for (name, enumeration) in ours("EnumDecl") {
        probe.print(&format!("enum {name}: size"), &format!("sizeof(enum {name})"));
        let enumerators = children(enumeration, "EnumConstantDecl").map(|it| text(&it["name"]));
        // `_LAST` counts the others, and so moves with each addition.
        for enumerator in enumerators.filter(|it| !it.ends_with("_LAST")) {
            probe.print(&format!("enum {name}: {enumerator} ="), enumerator);
        }
    }
    for (name, record) in ours("RecordDecl") {
        let fields: Vec<_> = children(record, "FieldDecl").collect();
        for field in &fields {
            let (field, its_type) = (text(&field["name"]), type_of(field));
            let offset = format!("offsetof(struct {name}, {field})");
            probe.print(&format!("struct {name}.{field}: {its_type} at"), &offset);
        }
        if fields.first().is_some_and(|first| !apigen::is_size_field(text(&first["name"]))) {
            probe.print(&format!("struct {name}: size"), &format!("sizeof(struct {name})"));
            probe.print(&format!("struct {name}: alignment"), &format!("_Alignof(struct {name})"));
        }
    }
    facts.extend(probe.run(header)?.lines().map(String::from));

    let macros = clang(header).args(["-E", "-dM"]).text()?;
    let macros = macros.lines().filter_map(|line| line.strip_prefix("#define "));
    facts.extend(macros.filter(|it| is_ours(it)).map(|it| format!("macro {}", it.trim_end())));
    Ok(facts)
}
