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

use crate::Spec;

/// A generated file.
pub struct Output {
    /// Where it goes, from the root of the repository.
    pub path: &'static str,
    /// Its text, before formatting.
    pub text: String,
}

/// Every file that derives from the spec.
pub fn generate(spec: &Spec<'_>) -> Vec<Output> {
    [
        ("include/offload/OffloadAPI.h", c_header::standard(spec)),
        ("include/offload/OffloadExt.h", c_header::extensions(spec)),
        ("include/offload/OffloadPrint.hpp", print_header::header(spec)),
        ("crates/offload-sys/src/generated.rs", sys::declarations(spec)),
        ("crates/offload-capi/src/generated/api.rs", capi::api(spec)),
        ("crates/offload-capi/src/generated/exports.rs", capi::exports(spec)),
        ("crates/offload-capi/src/generated/validate.rs", capi::validate(spec)),
        ("crates/offload-capi/src/generated/trace.rs", capi::trace(spec)),
        ("crates/offload-capi/link/liboffload.map", linking::exports(spec)),
        ("crates/offload-capi/link/level22.map", linking::compat_exports(spec)),
        ("crates/offload-capi/link/level22.c", linking::forwarders(spec)),
        ("docs/api.md", reference::page(spec)),
    ]
    .into_iter()
    .map(|(path, body)| Output { path, text: banner(path) + &body })
    .collect()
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
