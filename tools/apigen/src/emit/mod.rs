//! One emitter per output. They write plain code and leave its layout to the formatters.

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($out:expr) => {
        $out.push('\n')
    };
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod c_header;
mod capi;
mod linking;
mod print_header;
mod reference;
mod spelling;
mod sys;

use crate::{Level, Spec};

/// A generated file.
pub struct Output {
    /// Where it goes, from the root of the repository.
    pub path: String,
    /// Its text, before formatting.
    pub text: String,
}

/// Every file that derives from the spec.
pub fn generate(spec: &Spec<'_>) -> Vec<Output> {
    let common = [
        ("include/offload/OffloadExt.h", c_header::extensions(spec)),
        ("include/offload/OffloadPrint.hpp", print_header::header(spec)),
        ("crates/offload-sys/src/generated.rs", sys::declarations(spec)),
        ("crates/offload-capi/src/generated/api.rs", capi::api(spec)),
        ("crates/offload-capi/src/generated/exports.rs", capi::exports(spec)),
        ("crates/offload-capi/src/generated/validate.rs", capi::validate(spec)),
        ("crates/offload-capi/src/generated/trace.rs", capi::trace(spec)),
        ("crates/offload-capi/link/liboffload.map", linking::exports(spec)),
        ("docs/api.md", reference::page(spec)),
    ];
    let mut files = Vec::from(common.map(|(path, body)| (path.to_owned(), body)));
    for level in Level::ALL {
        let header = |name| format!("include/{}/{name}", include_folder(level));
        let link = |ending| format!("crates/offload-capi/link/level{}.{ending}", level.0);
        files.push((header("OffloadAPI.h"), c_header::standard(spec, level)));
        if Level::RELEASED.contains(&level) {
            files.push((link("map"), linking::compat_exports(spec, level)));
            files.push((link("c"), linking::forwarders(spec, level)));
        }
        if level != Level::FIRST {
            let shared = ["OffloadExt.h", "OffloadPrint.hpp"];
            files.extend(shared.map(|name| (header(name), c_header::shared(name, level))));
        }
    }
    files.into_iter().map(|(path, body)| Output { text: banner(&path) + &body, path }).collect()
}

fn include_folder(level: Level) -> String {
    if level == Level::FIRST { "offload".into() } else { format!("offload/level{}", level.0) }
}

fn banner(path: &str) -> String {
    const NOTICE: &str = "Generated from api-spec/ by `cargo xtask gen`. Do not edit.";
    const LICENSE: &str = concat!("SPDX-License-Identifier: ", env!("CARGO_PKG_LICENSE"));
    match path.rsplit('.').next() {
        Some("md") => format!("<!-- {NOTICE} -->\n\n"),
        Some("map") => format!("/* {NOTICE} */\n"),
        Some("h" | "hpp") => format!("// {NOTICE}\n// {LICENSE}\n\n"),
        _ => format!("// {NOTICE}\n\n"),
    }
}
