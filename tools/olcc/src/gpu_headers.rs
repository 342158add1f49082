//! `<math.h>` and `<string.h>` on a GPU.
//!
//! The headers are the CPU device's, so a source sees the same declarations everywhere. They are
//! written in terms of clang's builtins. A GPU has instructions for some of those, and the rest are
//! sent to its vendor's maths library.

use std::ffi::OsString;
use std::fmt::Write;

use crate::Error;
use crate::clang::Clang;

const MATH_H: &str = include_str!("../../../include/offload/cpu/math.h");
const STRING_H: &str = include_str!("../../../include/offload/cpu/string.h");

/// Defines what `string.h` only declares.
const STRING_DEFINITIONS: &str = r#"
#pragma once
extern __inline__ __attribute__((gnu_inline, always_inline)) int
memcmp(const void *__left, const void *__right, size_t __size) {
  const unsigned char *__a = (const unsigned char *)__left, *__b = (const unsigned char *)__right;
  for (; __size; --__size, ++__a, ++__b)
    if (*__a != *__b)
      return *__a - *__b;
  return 0;
}
extern __inline__ __attribute__((gnu_inline, always_inline)) size_t strlen(const char *__text) {
  size_t __size = 0;
  while (__text[__size])
    ++__size;
  return __size;
}
"#;

/// The functions that may need the library, by result and parameters. `T` is `double`, or `float` for the
/// name with `f` appended.
const FROM_LIBRARY: [(&str, &str, &str); 7] = [
    (
        "T",
        "T",
        "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 lgamma log \
         log10 log1p log2 logb sin sinh tan tanh tgamma",
    ),
    ("T", "T, T", "atan2 fdim fmod hypot nextafter pow remainder"),
    ("T", "T, int", "ldexp scalbn"),
    ("T", "T, int *", "frexp"),
    ("T", "T, T *", "modf"),
    ("int", "T", "ilogb"),
    ("long long", "T", "llrint llround"),
];

/// Gives the library's name for a function on `float` or on `double`, if it needs the library.
pub type Symbol = fn(name: &str, is_float: bool) -> Option<String>;

/// Writes the headers, and gives the flags that make clang use them.
pub fn flags(clang: &Clang, symbol: Symbol) -> Result<Vec<OsString>, Error> {
    clang.write("math.h", MATH_H.as_bytes())?;
    clang.write("string.h", [STRING_H, STRING_DEFINITIONS].concat().as_bytes())?;
    let prelude = clang.write("prelude.h", prelude(symbol).as_bytes())?;
    Ok(vec!["-isystem".into(), clang.folder().into(), "-include".into(), prelude.into()])
}

/// Turns each builtin that the GPU has no instruction for into a call of the library.
fn prelude(symbol: Symbol) -> String {
    let mut text = String::from("#pragma clang system_header\n");
    for (real, suffix) in [("double", ""), ("float", "f")] {
        for (result, parameters, names) in FROM_LIBRARY {
            let [result, parameters] = [result, parameters].map(|types| types.replace('T', real));
            for name in names.split_whitespace() {
                let Some(symbol) = symbol(name, real == "float") else { continue };
                // The label keeps the name from being mangled in C++.
                let _ = writeln!(text, "{result} {symbol}({parameters}) __asm__(\"{symbol}\");");
                let _ = writeln!(text, "#define __builtin_{name}{suffix} {symbol}");
            }
        }
        for name in ["rint", "round"] {
            let _ =
                writeln!(text, "#define __builtin_l{name}{suffix} (long)__builtin_{name}{suffix}");
        }
    }
    text
}
