//! `OffloadAPI.h` and `OffloadExt.h`.

use super::spelling::{c_declaration, c_params, c_type, comment, join, params_struct};
use crate::model::{Enum, Enumerator, Function, Kind, Pass, Spec, is_extension};

pub fn standard(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "// The offload API, compatible in source and binary with LLVM 22.1's.
// Every function may be called from any thread, and writes no output when it fails.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef OL_APICALL
#define OL_APICALL
#endif
#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

/// The result of a call that succeeded.
#define OL_SUCCESS NULL
",
    );
    declarations(&mut out, spec, false);
    out
}

pub fn extensions(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "// What liboffload adds to LLVM's offload API.\n\n#pragma once\n\n#include \"OffloadAPI.h\"\n",
    );
    for item in spec.enums.iter().filter(|item| !is_extension(item.name)) {
        for value in item.values.iter().filter(|value| value.is_extension()) {
            let (name, number) = (item.full_name(value), value.value);
            line!(out, "\n{}\n#define {name} (({}){number:#x})", value_doc(value), item.name);
        }
    }
    declarations(&mut out, spec, true);
    out
}

fn declarations(out: &mut String, spec: &Spec<'_>, extension: bool) {
    let wanted = |name: &str| is_extension(name) == extension;
    for item in spec.constants.iter().filter(|item| wanted(item.name)) {
        line!(out, "\n{}\n#define {} {}", comment(&item.doc), item.name, item.value);
    }
    line!(out, "\n#ifdef __cplusplus\nextern \"C\" {{\n#endif");
    for item in spec.handles.iter().filter(|item| wanted(item.name)) {
        line!(out, "\n{}\ntypedef struct {} *{};", comment(&item.doc), item.pointee(), item.name);
    }
    for item in spec.enums.iter().filter(|item| wanted(item.name)) {
        enumeration(out, item);
    }
    for item in spec.aliases.iter().filter(|item| wanted(item.name)) {
        // Structs come later, so an alias can only name one by its tag.
        let tag = if spec.kind(item.ty) == Some(Kind::Struct) { "struct " } else { "" };
        let indirection = (item.pass != Pass::Value).then_some(item.pass == Pass::In);
        let declaration = c_declaration(&format!("{tag}{}", item.ty), indirection, item.name);
        line!(out, "\n{}\ntypedef {declaration};", comment(&item.doc));
    }
    for item in spec.structs.iter().filter(|item| wanted(item.name)) {
        line!(out, "\n{}\ntypedef struct {} {{", comment(&item.doc), item.name);
        for field in &item.fields {
            line!(out, "{}\n{};", comment(&field.doc), c_declaration(field.ty, None, field.name));
        }
        line!(out, "}} {};", item.name);
    }
    for item in spec.callbacks.iter().filter(|item| wanted(item.name)) {
        let returns = item.returns.map_or("void".to_owned(), |ty| c_type(ty, None));
        let params = join(item.params.iter().map(|p| c_declaration(p.ty, None, p.name)));
        line!(out, "\n{}\ntypedef {returns} (*{})({params});", comment(&item.doc), item.name);
    }
    for item in spec.functions.iter().filter(|item| wanted(item.name)) {
        function(out, spec, item);
    }
    line!(out, "\n#ifdef __cplusplus\n}}\n#endif");
}

fn value_doc(value: &Enumerator<'_>) -> String {
    match value.ty {
        Some("string") => comment(&format!("`char[]`: {}", value.doc)),
        Some(ty) => comment(&format!("`{}`: {}", c_type(ty, None), value.doc)),
        None => comment(&value.doc),
    }
}

fn enumeration(out: &mut String, item: &Enum<'_>) {
    let (name, prefix) = (item.name, item.prefix);
    line!(out, "\n{}\ntypedef enum {name} {{", comment(&item.doc));
    for value in item.values.iter().filter(|value| value.is_extension() == is_extension(name)) {
        line!(out, "{}\n{} = {},", value_doc(value), item.full_name(value), value.value);
    }
    line!(out, "{prefix}_LAST = {},\n{prefix}_FORCE_UINT32 = 0x7fffffff\n}} {name};", item.last());
}

fn function<'a>(out: &mut String, spec: &Spec<'a>, item: &Function<'a>) {
    let name = item.name;
    let errors = spec.errors(item);
    line!(out, "\n{}", comment(&item.doc));
    if !errors.is_empty() {
        line!(out, "///");
    }
    for param in &item.params {
        line!(out, "{}", comment(&format!("@param {} {}", param.name, param.doc)));
    }
    for (code, when) in errors {
        line!(out, "{}", comment(&format!("@retval OL_ERRC_{code} {when}")));
    }
    line!(out, "OL_APIEXPORT ol_result_t OL_APICALL {name}({});", c_params(item, false));
    line!(out, "\n/// `{name}`, with the caller's location for the trace.");
    line!(out, "OL_APIEXPORT ol_result_t OL_APICALL {name}WithCodeLoc({});", c_params(item, true));
    if !item.params.is_empty() {
        let params = params_struct(item);
        line!(out, "\n/// The addresses of the arguments of `{name}`.\ntypedef struct {params} {{");
        for param in &item.params {
            let field = format!("*p{}", param.name);
            line!(out, "{};", c_declaration(param.ty, param.indirection(), &field));
        }
        line!(out, "}} {params};");
    }
}
