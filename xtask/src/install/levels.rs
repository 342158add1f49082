//! The names and folders by which a client of one of LLVM's releases finds us.

use super::{Prefix, make_link, write};
use crate::openmp;
use anyhow::Result;
use apigen::Level;
use std::path::{Path, PathBuf};

/// The headers that a client may name, with or without the folder `offload/`.
const HEADERS: [&str; 3] = ["OffloadAPI.h", "OffloadExt.h", "OffloadPrint.hpp"];

impl Prefix {
    /// A prefix that is laid out like that of LLVM's release. Its `lib/` is as deep as `compat/`,
    /// because the libraries find ours relative to the link that they were opened by.
    pub fn llvm(&self, level: Level) -> PathBuf {
        self.lib().join(format!("offload-llvm-{}", level.0))
    }
}

/// The folder under `include/` in which `offload/OffloadAPI.h` is that level's.
pub fn include_root(level: Level) -> String {
    if level == Level::FIRST { String::new() } else { format!("/offload/level{}", level.0) }
}

/// The path of a level's header under `include/offload/`.
pub fn header(level: Level, name: &str) -> String {
    if level == Level::FIRST { name.into() } else { format!("level{}/{name}", level.0) }
}

/// Needs the libraries in `compat/`.
pub fn lay_out(prefix: &Prefix) -> Result<()> {
    for level in Level::RELEASED {
        let mut sonames = vec![level.soname()];
        if level == Level::FIRST {
            let library = openmp::library(prefix);
            sonames.extend(library.file_name().map(|name| name.to_string_lossy().into_owned()));
        }
        for soname in &sonames {
            let plain = soname.split_inclusive(".so").next().unwrap_or(soname);
            let lib = prefix.llvm(level).join("lib");
            make_link(&lib.join(soname), format!("../../offload/compat/{soname}"))?;
            make_link(&lib.join(plain), soname)?;
            if level == Level::FIRST {
                make_link(&prefix.compat().join(plain), soname)?;
            }
        }
        let headers = prefix.llvm(level).join("include/offload");
        let prelude = "#ifndef OL_LLVM_SYMBOLS\n#define OL_LLVM_SYMBOLS\n#endif\n";
        forward_headers(level, &headers, "../../../../include/offload", prelude)?;
    }
    for &level in &Level::ALL[1..] {
        let headers = prefix.0.join(format!("include{}/offload", include_root(level)));
        forward_headers(level, &headers, "../..", "")?;
    }
    Ok(())
}

/// Writes headers into `folder` that choose the level, and include those in the folder `real`.
fn forward_headers(level: Level, folder: &Path, real: &str, prelude: &str) -> Result<()> {
    HEADERS.iter().try_for_each(|header| {
        let body = match *header {
            "OffloadAPI.h" => {
                format!("{prelude}#include \"{real}/{}\"", self::header(level, header))
            }
            _ => format!("#include \"OffloadAPI.h\"\n#include \"{real}/{header}\""),
        };
        write(&folder.join(header), &format!("// {header} at API level {}.\n{body}\n", level.0))
    })
}
