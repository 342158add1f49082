//! `OffloadPrint.hpp`.

use super::spelling::params_struct;
use crate::Level;
use crate::model::{Pass, Spec, is_extension};

const PRELUDE: &str = r#"// `<<` for the API's enumerations, structs, results and argument lists. It suits any stream with a
// `write(const char *, size)` member, such as `std::ostream` and `llvm::raw_ostream`.

#pragma once

#include "OffloadExt.h"

#include <type_traits>
#include <utility>

namespace ol_print_detail {

template <typename Stream>
using IfStream = decltype(void(std::declval<Stream &>().write("", 0)), std::declval<Stream &>());

// Pointers are printed as addresses and never followed, since they may be outputs not yet written.
template <typename Stream, typename T> void print(Stream &Out, const T &Value) {
  if constexpr (std::is_pointer_v<T>) {
    if (Value == nullptr)
      Out << "nullptr";
    else
      Out << reinterpret_cast<const void *>(Value);
  } else {
    Out << Value;
  }
}

template <typename Stream> void printString(Stream &Out, const char *Text) {
  Out << (Text == nullptr ? "nullptr" : Text);
}

} // namespace ol_print_detail
"#;

pub fn header(spec: &Spec<'_>) -> String {
    let mut out = String::from(PRELUDE);
    let everywhere = |name: &str, since| {
        // A later level spells some values of such an enumeration otherwise.
        let varies =
            spec.enumeration(name).is_some_and(|it| it.values.iter().any(|it| it.level.is_some()));
        is_extension(name)
            || !varies && Level::ALL.iter().all(|&level| spec.is_in(level, name, since))
    };
    operators(&mut out, spec, everywhere);
    operator(&mut out, "ol_result_t Result", |out| {
        line!(out, "if (Result == nullptr)\nOut << \"OL_SUCCESS\";\nelse\nOut << Result->Code;");
    });
    for level in Level::ALL {
        let mut own = String::new();
        operators(&mut own, spec, |name, since| {
            spec.is_in(level, name, since) && (is_extension(name) || !everywhere(name, since))
        });
        line!(out, "\n#if OL_API_LEVEL == {}{}#endif", level.0, spec.respelled(level, &own));
    }
    out
}

/// Those of the items that are `wanted`, given their name and level.
fn operators(out: &mut String, spec: &Spec<'_>, wanted: impl Fn(&str, Option<u32>) -> bool) {
    for item in spec.enums.iter().filter(|item| wanted(item.name, item.level)) {
        operator(out, &format!("{} Value", item.name), |out| {
            line!(out, "switch (static_cast<uint32_t>(Value)) {{");
            for value in &item.values {
                let name = item.full_name(value);
                line!(out, "case {name}:\nOut << \"{name}\";\nbreak;");
            }
            line!(out, "default:\nOut << \"unknown enumerator\";\n}}");
        });
    }
    for item in spec.structs.iter().filter(|item| wanted(item.name, item.level)) {
        operator(out, &format!("const {} &Value", item.name), |out| {
            let fields = item.fields.iter();
            line!(out, "Out << \"{{\";");
            members(out, fields.map(|f| (f.name, f.ty == "string", format!("Value.{}", f.name))));
            line!(out, "Out << \"}}\";");
        });
    }
    let functions = spec.functions.iter().filter(|item| wanted(item.name, item.level));
    for item in functions.filter(|item| !item.params.is_empty()) {
        operator(out, &format!("const {} *Params", params_struct(item)), |out| {
            let params = item.params.iter().map(|param| {
                let is_string = param.ty == "string" && param.pass == Pass::Value;
                (param.name, is_string, format!("*Params->p{}", param.name))
            });
            members(out, params);
        });
    }
}

fn operator(out: &mut String, operand: &str, body: impl FnOnce(&mut String)) {
    line!(out, "\ntemplate <typename Stream>");
    line!(out, "ol_print_detail::IfStream<Stream> operator<<(Stream &Out, {operand}) {{");
    body(out);
    line!(out, "return Out;\n}}");
}

/// Prints `.Name = value` for each name, whether it is a string, and its expression.
fn members<'a>(out: &mut String, members: impl Iterator<Item = (&'a str, bool, String)>) {
    for (index, (name, is_string, value)) in members.enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        let printer = if is_string { "printString" } else { "print" };
        line!(out, "Out << \"{separator}.{name} = \";\nol_print_detail::{printer}(Out, {value});");
    }
}
