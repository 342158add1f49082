//! Export lists, and the library that stands in for LLVM's.

use super::spelling::{c_params, join};
use crate::model::{Function, Spec, is_extension};

const OUR_VERSION: &str = "OFFLOAD_1";
const LLVM_VERSION: &str = "VERS1.0";

pub fn exports(spec: &Spec<'_>) -> String {
    version_script(OUR_VERSION, spec.functions.iter())
}

pub fn compat_exports(spec: &Spec<'_>) -> String {
    version_script(LLVM_VERSION, standard_functions(spec))
}

fn standard_functions<'s, 'a>(spec: &'s Spec<'a>) -> impl Iterator<Item = &'s Function<'a>> {
    spec.functions.iter().filter(|function| !is_extension(function.name))
}

fn version_script<'s>(version: &str, functions: impl Iterator<Item = &'s Function<'s>>) -> String {
    let mut out = format!("{version} {{\n  global:\n");
    for function in functions {
        line!(out, "    {0};\n    {0}WithCodeLoc;", function.name);
    }
    out + "  local:\n    *;\n};\n"
}

pub fn forwarders(spec: &Spec<'_>) -> String {
    let mut out = String::from(
        "// libLLVMOffload.so.22.1. Each function jumps to liboffload.so's function of the same name,
// which only its symbol version tells apart.

#include <offload/OffloadAPI.h>
",
    );
    for function in standard_functions(spec) {
        for (suffix, with_location) in [("", false), ("WithCodeLoc", true)] {
            let name = format!("{}{suffix}", function.name);
            let params = c_params(function, with_location);
            let arguments = function.params.iter().map(|param| param.name);
            let arguments = arguments.chain(with_location.then_some("CodeLocation"));
            line!(out, "\nol_result_t {name}Target({params});");
            line!(out, "__asm__(\".symver {name}Target, {name}@{OUR_VERSION}\");");
            line!(out, "ol_result_t {name}({params}) {{");
            line!(out, "return {name}Target({});\n}}", join(arguments.map(str::to_owned)));
        }
    }
    out
}
