//! `<math.h>` and `<string.h>` on an NVIDIA GPU.
//!
//! The headers are the CPU device's, so a source sees the same declarations on both. They are
//! written in terms of clang's builtins. The GPU has instructions for some of those, and the rest
//! are sent to libdevice, the maths library of the CUDA toolkit.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use offload_image::nvidia::Arch;

use crate::Error;
use crate::clang::Clang;

const MATH_H: &str = include_str!("../../../../include/offload/cpu/math.h");
const STRING_H: &str = include_str!("../../../../include/offload/cpu/string.h");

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

/// The functions that need libdevice, by result and parameters. `T` is `double`, or `float` for the
/// name with `f` appended.
const FROM_LIBDEVICE: [(&str, &str, &str); 7] = [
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

/// The functions that the driver defines.
const FROM_DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Where libdevice is from the folder of `ptxas`: in NVIDIA's layout, and in Debian's.
const LIBDEVICE: [&str; 2] =
    ["../nvvm/libdevice/libdevice.10.bc", "../lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc"];

/// Writes the headers, and gives the flags that make clang use them and libdevice.
pub fn flags(clang: &Clang, ptxas: Option<&Path>) -> Result<Vec<OsString>, Error> {
    clang.write("math.h", MATH_H.as_bytes())?;
    clang.write("string.h", [STRING_H, STRING_DEFINITIONS].concat().as_bytes())?;
    let prelude = clang.write("prelude.h", prelude().as_bytes())?;
    let mut flags =
        vec!["-isystem".into(), clang.folder().into(), "-include".into(), prelude.into()];
    let places = ptxas.and_then(Path::parent).map(|folder| LIBDEVICE.map(|path| folder.join(path)));
    if let Some(libdevice) = places.into_iter().flatten().find(|path| path.is_file()) {
        flags.extend(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"].map(Into::into));
        flags.push(libdevice.into());
    }
    Ok(flags)
}

/// Turns each builtin that the GPU has no instruction for into a call of libdevice.
fn prelude() -> String {
    let mut text = String::from("#pragma clang system_header\n");
    for (real, suffix) in [("double", ""), ("float", "f")] {
        for (result, parameters, names) in FROM_LIBDEVICE {
            let [result, parameters] = [result, parameters].map(|types| types.replace('T', real));
            for name in names.split_whitespace().map(|name| format!("{name}{suffix}")) {
                // The label keeps the name from being mangled in C++.
                let _ =
                    writeln!(text, "{result} __nv_{name}({parameters}) __asm__(\"__nv_{name}\");");
                let _ = writeln!(text, "#define __builtin_{name} __nv_{name}");
            }
        }
        for name in ["rint", "round"] {
            let _ =
                writeln!(text, "#define __builtin_l{name}{suffix} (long)__builtin_{name}{suffix}");
        }
    }
    text
}

/// Refuses PTX that the driver would fail to link, where the message is of less help.
pub fn check_all_defined(ptx: &str, arch: Arch) -> Result<(), Error> {
    let declarations = ptx.lines().filter_map(|line| line.strip_prefix(".extern "));
    let mut names = declarations.filter(|rest| !rest.starts_with(".shared")).filter_map(|rest| {
        rest.trim_end_matches([';', '(', ' ']).rsplit(' ').next()?.split('[').next()
    });
    let Some(name) = names.find(|name| !FROM_DRIVER.contains(name)) else { return Ok(()) };
    Err(match name.strip_prefix("__nv_") {
        Some(name) => Error::Environment(format!(
            "{name} on {arch} needs libdevice from the CUDA toolkit: put the toolkit's ptxas on PATH"
        )),
        None => Error::Source(format!(
            "olcc: error: {name} is not defined, and {arch} does not provide it"
        )),
    })
}
