//! Lists platforms and devices, and says why a platform has none.
//!
//! It is an ordinary client of the C API, with the runtime linked in so that it stands alone.

mod query;
mod report;

use clap::{CommandFactory, Parser};
use offload_capi as _;
use serde_json::Value;
use std::io::{self, Write};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Print the script that completes this command in a shell, and list nothing
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
}

fn main() -> ExitCode {
    let printed =
        output(&Arguments::parse()).and_then(|text| match io::stdout().write_all(&text) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.to_string()),
            _ => Ok(()),
        });
    printed.map_or_else(
        |message| {
            eprintln!("ol-info: {message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn output(arguments: &Arguments) -> query::Result<Vec<u8>> {
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "ol-info", &mut script);
        return Ok(script);
    }
    let report = report::gather()?;
    Ok(if arguments.json { format!("{report:#}\n") } else { as_text(&report) }.into())
}

fn as_text(report: &Value) -> String {
    let mut lines = Vec::new();
    for platform in report["platforms"].as_array().into_iter().flatten() {
        let [name, vendor, version] =
            ["name", "vendor", "version"].map(|key| plain(&platform[key]));
        lines.push(format!("Platform {name} ({vendor}, version {version})"));
        if let Some(reason) = platform["absence_reason"].as_str() {
            lines.push(format!("  No devices: {reason}"));
        }
        for device in platform["devices"].as_array().into_iter().flatten() {
            lines.push(format!("  Device {}: {}", device["index"], plain(&device["name"])));
            let facts = device.as_object().into_iter().flatten();
            for (key, value) in facts.filter(|(key, _)| *key != "index" && *key != "name") {
                lines.push(format!("    {:<24} {}", key.replace('_', " "), plain(value)));
            }
        }
        lines.push(String::new());
    }
    lines.join("\n")
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(extents) => extents.iter().map(plain).collect::<Vec<_>>().join(" x "),
        other => other.to_string(),
    }
}
