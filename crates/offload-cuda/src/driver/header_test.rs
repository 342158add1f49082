//! Holds the declarations in `ffi` against NVIDIA's `cuda.h`, by having a C compiler judge them.

use super::ffi::{CONSTANTS, FUNCTIONS, STRUCTURES, TYPES};
use nvidia_tools::Toolkit;
use std::io::Write;
use std::process::{Command, Stdio};

const PRELUDE: &str = "#define QUOTED(name) #name\n#define EXPANDED(name) QUOTED(name)\n";

/// CUDA 13's header hides these behind later forms, which drivers before 12.8 and 12.2 lack.
const HIDDEN_BY_13: [&str; 2] = ["cuEventElapsedTime", "cuMemPrefetchAsync"];

fn c_type(rust: &str) -> String {
    let rust = rust.replace("* ", "*");
    match rust.split_once(' ') {
        Some(("*mut", target)) => format!("{} *", c_type(target)),
        Some(("*const", target)) => format!("{} const *", c_type(target)),
        _ => match rust.as_str() {
            "u8" => "unsigned char",
            "u16" => "unsigned short",
            "c_uint" => "unsigned",
            "usize" => "size_t",
            "c_ulonglong" => "unsigned long long",
            "f32" => "float",
            other => other.trim_start_matches("c_"),
        }
        .to_owned(),
    }
}

fn function_claim(name: &str, parameters: &[&str]) -> String {
    let parameters = parameters.iter().map(|rust| c_type(rust)).collect::<Vec<_>>().join(", ");
    // The header renames a function that has a newer ABI, which would hide a missing suffix.
    format!(
        "_Static_assert(sizeof EXPANDED({name}) == sizeof \"{name}\", \"has a newer ABI\");\n\
         _Static_assert(__builtin_types_compatible_p(__typeof__({name}), CUresult({parameters})));\n"
    )
}

/// What the compiler holds against the claims.
fn objections(toolkit: Toolkit, claims: &str) -> String {
    let mut clang = Command::new("clang-22")
        .args(["-fsyntax-only", "-std=c23", "-Wno-gnu-folding-constant", "-xc", "-", "-include"])
        .arg(toolkit.header().unwrap())
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("clang-22 should be installed");
    clang.stdin.take().unwrap().write_all([PRELUDE, claims].concat().as_bytes()).unwrap();
    String::from_utf8_lossy(&clang.wait_with_output().unwrap().stderr).into_owned()
}

/// C expressions about the layout of each structure, and their values.
fn layouts() -> Vec<(String, u64)> {
    let mut facts = Vec::new();
    for &(name, size, fields) in STRUCTURES {
        facts.push((format!("sizeof({name})"), size as u64));
        for &(field, offset, size) in fields.iter().filter(|field| !field.0.starts_with('_')) {
            let field = field.trim_end_matches('_').replace("__", ".");
            facts.push((format!("__builtin_offsetof({name}, {field})"), offset as u64));
            facts.push((format!("sizeof((({name} *)0)->{field})"), size as u64));
        }
    }
    facts
}

#[test]
fn the_declarations_are_those_of_the_header() {
    for toolkit in Toolkit::ALL {
        let types = TYPES.iter().map(|(name, size)| (format!("sizeof({name})"), *size as u64));
        let constants = CONSTANTS.iter().map(|(name, value)| (format!("(size_t){name}"), *value));
        let is_shown = |name| toolkit == Toolkit::Cuda12 || !HIDDEN_BY_13.contains(&name);
        let functions = FUNCTIONS.iter().filter(|function| is_shown(function.0));
        let claims: String = (types.chain(constants).chain(layouts()))
            .map(|(expression, value)| format!("_Static_assert({expression} == {value}u);\n"))
            .chain(functions.map(|(name, parameters)| function_claim(name, parameters)))
            .chain([function_claim("cuDriverGetVersion", &["*mut c_int"])])
            .collect();
        assert_eq!(objections(toolkit, &claims), "", "against {toolkit:?}");
    }
}

#[test]
fn a_wrong_declaration_is_caught() {
    let narrow = function_claim("cuMemAlloc_v2", &["*mut CUdeviceptr", "c_uint"]);
    assert!(objections(Toolkit::Cuda12, &narrow).contains("static assertion failed"));
    let unsuffixed = function_claim("cuMemAlloc", &["*mut CUdeviceptr", "usize"]);
    assert!(objections(Toolkit::Cuda12, &unsuffixed).contains("has a newer ABI"));
}
