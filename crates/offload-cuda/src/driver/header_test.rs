//! Holds the declarations in `ffi` against NVIDIA's `cuda.h`, by having a C compiler judge them.

use super::ffi::{CONSTANTS, FUNCTIONS, TYPES};
use nvidia_tools::Toolkit;
use std::io::Write;
use std::process::{Command, Stdio};

const PRELUDE: &str = "#define QUOTED(name) #name\n#define EXPANDED(name) QUOTED(name)\n";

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
        .args(["-fsyntax-only", "-std=c23", "-xc", "-", "-include"])
        .arg(toolkit.header().unwrap())
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("clang-22 should be installed");
    clang.stdin.take().unwrap().write_all([PRELUDE, claims].concat().as_bytes()).unwrap();
    String::from_utf8_lossy(&clang.wait_with_output().unwrap().stderr).into_owned()
}

#[test]
fn the_declarations_are_those_of_the_header() {
    let types = TYPES.iter().map(|(name, size)| (format!("sizeof({name})"), *size as u64));
    let constants = CONSTANTS.iter().map(|(name, value)| (name.to_string(), *value));
    let claims: String = (types.chain(constants))
        .map(|(expression, value)| format!("_Static_assert({expression} == {value});\n"))
        .chain(FUNCTIONS.iter().map(|(name, parameters)| function_claim(name, parameters)))
        .chain([function_claim("cuDriverGetVersion", &["*mut c_int"])])
        .collect();
    for toolkit in Toolkit::ALL {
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
