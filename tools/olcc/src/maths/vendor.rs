//! `<math.h>` from the library of a GPU's vendor.
//!
//! The headers are written in terms of clang's builtins. A GPU has instructions for some of those,
//! and the rest are sent to its vendor's maths library. If that is missing, the calls stay undefined
//! until [`super::define_missing`] serves them.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use crate::Error;
use crate::clang::Clang;

/// The functions that may need the library, by result and parameters. `T` is `double`, or `float` for the
/// name with `f` appended.
const FROM_LIBRARY: [(&str, &str, &str); 6] = [
    (
        "T",
        "T",
        "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 j0 j1 lgamma log \
         log10 log1p log2 logb sin sinh tan tanh tgamma y0 y1",
    ),
    ("T", "T, T", "atan2 fdim fmod hypot nextafter pow remainder"),
    ("T", "T, int", "ldexp scalbn"),
    ("T", "T, int *", "frexp"),
    ("T", "T, T *", "modf"),
    ("int", "T", "ilogb"),
];

/// Gives the library's name for a function on `float` or on `double`, if it needs the library.
pub type Symbol = fn(name: &str, is_float: bool) -> Option<String>;

/// Where to look for a vendor's library: where `variable` says, or else in the `usual` places.
pub fn roots(variable: &str, usual: &[&str]) -> Vec<PathBuf> {
    match std::env::var_os(variable).filter(|path| !path.is_empty()) {
        Some(path) => vec![path.into()],
        None => usual.iter().map(PathBuf::from).collect(),
    }
}

/// The flags that make clang call the library, and take what it calls from the bitcode `modules`.
pub fn flags(clang: &Clang, symbol: Symbol, modules: &[PathBuf]) -> Result<Vec<OsString>, Error> {
    let prelude = clang.write("prelude.h", prelude(symbol).as_bytes())?;
    let mut flags = vec!["-include".into(), prelude.into()];
    for module in modules {
        flags.extend(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"].map(Into::into));
        flags.push(module.into());
    }
    Ok(flags)
}

/// In CUDA, host code uses the same builtins. It is never generated, so it may call anything.
const START: &str = "#pragma clang system_header
#if defined(__CUDA__) || defined(__HIP__)
#define __OFFLOAD_LIBRARY __attribute__((host, device))
#else
#define __OFFLOAD_LIBRARY
#endif
";

/// Turns each builtin that the GPU has no instruction for into a call of the library.
fn prelude(symbol: Symbol) -> String {
    let mut text = String::from(START);
    for (real, suffix) in [("double", ""), ("float", "f")] {
        for (result, parameters, names) in FROM_LIBRARY {
            let [result, parameters] = [result, parameters].map(|types| types.replace('T', real));
            for name in names.split_whitespace() {
                let Some(symbol) = symbol(name, real == "float") else { continue };
                // The label keeps the name from being mangled in C++.
                let _ = writeln!(
                    text,
                    "__OFFLOAD_LIBRARY {result} {symbol}({parameters}) __asm__(\"{symbol}\");"
                );
                let _ = writeln!(text, "#define __builtin_{name}{suffix} {symbol}");
            }
        }
    }
    text
}
