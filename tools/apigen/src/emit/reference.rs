//! The API reference.

use super::spelling::{c_field, c_params, c_type, join, sentence, value_doc};
use crate::model::Spec;

const INTRODUCTION: &str = "# API reference

Names that start with `ol` or `OL_` are LLVM 22.1's, declared in `<offload/OffloadAPI.h>`. Those with
`olx` or `OLX_` are extensions, declared in `<offload/OffloadExt.h>`. Each function returns
`ol_result_t`, and has a twin whose name ends in `WithCodeLoc` and which also takes an
`ol_code_location_t *`. [Threads, lifetimes and errors](rules.md) has the rules that span calls.

Error codes are listed without their prefix. These hold throughout, and are not repeated:

| Error | When |
| --- | --- |
| `UNINITIALIZED` | No `olInit` is in effect, unless the function is `olInit` or `olxInit`. |
| `INVALID_DEVICE`, `INVALID_QUEUE` and so on | A handle of that kind is not live. For a program or a symbol it is `INVALID_ARGUMENT`. |
| `INVALID_ENUMERATION` | An enumerator is unknown. |
";

pub fn page(spec: &Spec<'_>) -> String {
    let mut out = String::from(INTRODUCTION);
    line!(out, "\n## Functions");
    for function in &spec.functions {
        section(&mut out, function.name, &function.doc);
        line!(out, "\n```c\nol_result_t {}({});\n```", function.name, c_params(function, false));
        if let Some(level) = function.level {
            line!(
                out,
                "\n[Level {level}](migrating.md#api-level-{level}) calls it `{}`.",
                function.level_name()
            );
        }
        if let Some(level) = function.until {
            line!(out, "\nLevel {level} no longer has it.");
        }
        let params = function.params.iter().map(|p| (format!("`{}`", p.name), p.doc.clone()));
        table(&mut out, "Parameter | Meaning", params);
        let errors = spec.own_errors(function).into_iter();
        table(&mut out, "Error | When", errors.map(|(code, when)| (format!("`{code}`"), when)));
    }
    line!(out, "\n## Types");
    let handles = spec.handles.iter().map(|item| (item.name, &item.doc));
    let aliases = spec.aliases.iter().map(|item| (item.name, &item.doc));
    let macros = spec.initializers.iter().map(|item| (item.name, &item.doc));
    let simple =
        handles.chain(aliases).chain(macros).map(|(name, doc)| (format!("`{name}`"), doc.clone()));
    table(&mut out, "Name | Meaning", simple);
    for item in &spec.structs {
        section(&mut out, item.name, &item.doc);
        let fields =
            item.fields.iter().map(|field| (format!("`{}`", c_field(field)), field.doc.clone()));
        table(&mut out, "Field | Meaning", fields);
    }
    for item in &spec.callbacks {
        section(&mut out, item.name, &item.doc);
        let returns = item.returns.map_or("void".to_owned(), |ty| c_type(ty, None));
        let params = join(item.params.iter().map(c_field));
        line!(out, "\n```c\ntypedef {returns} (*{})({params});\n```", item.name);
    }
    for item in &spec.enums {
        section(&mut out, item.name, &item.doc);
        let values = item.values.iter().map(|value| {
            (format!("`{}` | {}", item.full_name(value), value.value), value_doc(value))
        });
        table(&mut out, "Enumerator | Value | Meaning", values);
    }
    out
}

fn section(out: &mut String, name: &str, doc: &str) {
    line!(out, "\n### {name}\n\n{}", sentence(doc));
}

/// Each row is its leading cells and the prose of its last. No rows, no table.
fn table(out: &mut String, heading: &str, rows: impl Iterator<Item = (String, String)>) {
    for (index, (cells, prose)) in rows.enumerate() {
        if index == 0 {
            line!(out, "\n| {heading} |\n|{}", " --- |".repeat(heading.split('|').count()));
        }
        line!(out, "| {cells} | {} |", sentence(&prose).replace('|', "\\|"));
    }
}
