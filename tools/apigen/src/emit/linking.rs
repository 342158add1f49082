//! Export lists, and the libraries that stand in for LLVM's.

use super::include_folder;
use super::spelling::{c_params, join};
use crate::{Level, Spec};

const OUR_VERSION: &str = "OFFLOAD_1";
const LLVM_VERSION: &str = "VERS1.0";

pub fn exports(spec: &Spec<'_>) -> String {
    version_script(OUR_VERSION, spec.functions.iter().map(|function| function.name.to_owned()))
}

pub fn compat_exports(spec: &Spec<'_>, level: Level) -> String {
    version_script(LLVM_VERSION, spec.functions_of(level).map(|(name, _)| name))
}

fn version_script(version: &str, names: impl Iterator<Item = String>) -> String {
    let mut out = format!("{version} {{\n  global:\n");
    for name in names {
        line!(out, "    {name};\n    {name}WithCodeLoc;");
    }
    out + "  local:\n    *;\n};\n"
}

pub fn forwarders(spec: &Spec<'_>, level: Level) -> String {
    let mut out = format!(
        "// {}. Each function jumps to one of liboffload.so's, which may have the
// same name and differ only in its symbol version.

#define OL_LLVM_SYMBOLS
#include <{}/OffloadAPI.h>
",
        level.soname(),
        include_folder(level)
    );
    for (name, function) in spec.functions_of(level) {
        for (suffix, with_location) in [("", false), ("WithCodeLoc", true)] {
            let (name, target) = (format!("{name}{suffix}"), format!("{}{suffix}", function.name));
            let params = spec.respelled(level, &c_params(function, with_location));
            let arguments = function.params.iter().map(|param| param.name);
            let arguments = arguments.chain(with_location.then_some("CodeLocation"));
            line!(out, "\nol_result_t {name}Target({params});");
            line!(out, "__asm__(\".symver {name}Target, {target}@{OUR_VERSION}\");");
            line!(out, "ol_result_t {name}({params}) {{");
            line!(out, "return {name}Target({});\n}}", join(arguments.map(str::to_owned)));
        }
    }
    out
}
