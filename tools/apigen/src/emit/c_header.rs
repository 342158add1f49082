//! Each level's `OffloadAPI.h`, and `OffloadExt.h`.

use super::spelling::{
    c_declaration, c_field, c_params, c_type, comment, join, params_struct, value_doc,
};
use crate::Level;
use crate::model::{Enum, Enumerator, Function, Kind, Spec, is_extension};

/// Binds a function that differs from the first level's to its `olx` export.
const BINDING: &str = "
// Calls that level 22 lacks or spells differently go to liboffload.so's olx functions, so clients of
// both levels can share a process. Define OL_LLVM_SYMBOLS to link with libLLVMOffload.so instead.
#ifdef OL_LLVM_SYMBOLS
#define OL_BIND(Name)
#else
#define OL_BIND(Name) __asm__(\"olx\" #Name)
#endif
";

/// The same, where LLVM has no library to link with instead.
const UNRELEASED_BINDING: &str = "
// Calls that level 22 lacks or spells differently go to liboffload.so's olx functions, and new
// enumerators have liboffload's values. So what is built with this header runs only with liboffload.
#ifdef OL_LLVM_SYMBOLS
#error \"LLVM has not released this level, so there is no libLLVMOffload.so for it\"
#endif
#define OL_BIND(Name) __asm__(\"olx\" #Name)
";

pub fn standard(spec: &Spec<'_>, level: Level) -> String {
    let (number, is_released) = (level.0, Level::RELEASED.contains(&level));
    let (compatibility, binding) = match is_released {
        true => (format!("and binary with LLVM {number}.1's"), BINDING),
        false => (format!("with what is to be LLVM {number}'s"), UNRELEASED_BINDING),
    };
    let mut out = format!(
        "// The offload API, compatible in source {compatibility}.
// Every function may be called from any thread, and writes no output when it fails.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef OL_API_LEVEL
#error \"The header of another API level has been included; a source file can use only one\"
#endif
/// The release of LLVM whose API this header declares.
#define OL_API_LEVEL {number}
/// This is liboffload's header, and `OffloadExt.h` is beside it. LLVM's does not define this.
#define OLX_EXTENSIONS 1

#ifndef OL_APICALL
#define OL_APICALL
#endif
#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif
{}
/// The result of a call that succeeded.
#define OL_SUCCESS NULL
",
        if level == Level::FIRST { "" } else { binding }
    );
    declarations(&mut out, spec, Some(level));
    spec.respelled(level, &out)
}

/// A later level's copy of a header that suits all levels.
pub fn shared(name: &str, level: Level) -> String {
    let includes = format!("#include \"OffloadAPI.h\"\n\n#include \"../{name}\"");
    format!("// {name} over level {}.\n\n#pragma once\n\n{includes}\n", level.0)
}

pub fn extensions(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "// What liboffload adds to LLVM's offload API, at any level.

#pragma once

#ifndef OL_API_LEVEL
#include \"OffloadAPI.h\"
#endif
",
    );
    for item in spec.enums.iter().filter(|item| !is_extension(item.name)) {
        for value in item.values.iter().filter(|value| value.is_extension()) {
            let (name, number) = (item.full_name(value), value.value);
            line!(
                out,
                "\n{}\n#define {name} (({}){number:#x})",
                comment(&value_doc(value)),
                item.name
            );
        }
    }
    declarations(&mut out, spec, None);
    out
}

/// Those of a level, or else the extensions.
fn declarations(out: &mut String, spec: &Spec<'_>, level: Option<Level>) {
    let wanted = |name, since| level.map_or(is_extension(name), |it| spec.is_in(it, name, since));
    for item in spec.constants.iter().filter(|item| wanted(item.name, None)) {
        line!(out, "\n{}\n#define {} {}", comment(&item.doc), item.name, item.value);
    }
    for item in spec.initializers.iter().filter(|item| wanted(item.name, item.level)) {
        line!(out, "\n{}\n#define {} {{{}}}", comment(&item.doc), item.name, item.value);
    }
    line!(out, "\n#ifdef __cplusplus\nextern \"C\" {{\n#endif");
    for item in spec.handles.iter().filter(|item| wanted(item.name, None)) {
        line!(out, "\n{}\ntypedef struct {} *{};", comment(&item.doc), item.pointee(), item.name);
    }
    for item in spec.enums.iter().filter(|item| wanted(item.name, item.level)) {
        enumeration(out, item, level);
    }
    for item in spec.aliases.iter().filter(|item| wanted(item.name, item.level)) {
        // Structs come later, so an alias can only name one by its tag.
        let tag = if spec.kind(item.ty) == Some(Kind::Struct) { "struct " } else { "" };
        let declaration =
            c_declaration(&format!("{tag}{}", item.ty), item.pass.indirection(), item.name);
        line!(out, "\n{}\ntypedef {declaration};", comment(&item.doc));
    }
    for item in spec.structs.iter().filter(|item| wanted(item.name, item.level)) {
        line!(out, "\n{}\ntypedef struct {} {{", comment(&item.doc), item.name);
        for field in &item.fields {
            line!(out, "{}\n{};", comment(&field.doc), c_field(field));
        }
        line!(out, "}} {};", item.name);
    }
    for item in spec.callbacks.iter().filter(|item| wanted(item.name, item.level)) {
        let returns = item.returns.map_or("void".to_owned(), |ty| c_type(ty, None));
        let params = join(item.params.iter().map(c_field));
        line!(out, "\n{}\ntypedef {returns} (*{})({params});", comment(&item.doc), item.name);
    }
    for item in spec.functions.iter().filter(|item| wanted(item.name, item.level)) {
        function(out, spec, item, level.is_some() && is_extension(item.name));
    }
    line!(out, "\n#ifdef __cplusplus\n}}\n#endif");
}

fn enumeration(out: &mut String, item: &Enum<'_>, level: Option<Level>) {
    let (name, prefix) = (item.name, item.prefix);
    let wanted = |value: &&Enumerator<'_>| {
        level.is_none_or(|level| !value.is_extension() || level.has(value.level))
    };
    line!(out, "\n{}\ntypedef enum {name} {{", comment(&item.doc));
    let mut highest = 0;
    for value in item.values.iter().filter(wanted) {
        line!(out, "{}\n{} = {},", comment(&value_doc(value)), item.full_name(value), value.value);
        highest = highest.max(value.value);
    }
    // Ours have no such enumerator, since its value would change with each addition.
    if level.is_some() {
        line!(out, "{prefix}_LAST = {},", if item.flags { highest << 1 } else { highest + 1 });
    }
    line!(out, "{prefix}_FORCE_UINT32 = 0x7fffffff\n}} {name};");
}

fn function<'a>(out: &mut String, spec: &Spec<'a>, item: &Function<'a>, is_bound: bool) {
    let name = item.name;
    let declare = |suffix, with_location| {
        let label = is_bound.then(|| format!(" OL_BIND({}{suffix})", &name["olx".len()..]));
        let (params, label) = (c_params(item, with_location), label.unwrap_or_default());
        format!("OL_APIEXPORT ol_result_t OL_APICALL {name}{suffix}({params}){label};")
    };
    let errors = spec.errors(item);
    line!(out, "\n{}", comment(&item.doc));
    if !errors.is_empty() {
        line!(out, "///");
    }
    for param in &item.params {
        line!(out, "{}", comment(&format!("@param {} {}", param.name, param.doc)));
    }
    for (code, when) in errors {
        line!(out, "{}", comment(&format!("@retval {} {when}", spec.error_name(code))));
    }
    line!(out, "{}", declare("", false));
    line!(out, "\n/// `{name}`, with the caller's location for traces and tools.");
    line!(out, "{}", declare("WithCodeLoc", true));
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
