//! `cargo xtask gen`.

use crate::shell::{CommandExt, command, root};
use crate::{cudart, packages};
use anyhow::{Context, Result, ensure};
use apigen::{Output, Sources, Spec};
use std::fs;

pub fn sources() -> Result<Sources> {
    Ok(Sources::read(&root().join("api-spec"))?)
}

pub fn run(check: bool) -> Result<()> {
    let sources = sources()?;
    let mut outputs = apigen::generate(&Spec::parse(&sources)?);
    outputs.extend(cudart::headers::generate()?);
    outputs.push(cudart::jumps::generate());
    packages::require(&[packages::GENERATE])?;
    packages::require_component("rustfmt", "fmt")?;
    let mut stale = Vec::new();
    for output in &outputs {
        let (path, text) = (root().join(&output.path), formatted(output)?);
        if fs::read_to_string(&path).is_ok_and(|current| current == text) {
            continue;
        }
        if check {
            stale.push(output.path.as_str());
        } else {
            fs::create_dir_all(path.parent().unwrap_or(root()))?;
            fs::write(&path, text).with_context(|| format!("cannot write {}", output.path))?;
            println!("wrote {}", output.path);
        }
    }
    ensure!(stale.is_empty(), "out of date; run `cargo xtask gen`:\n    {}", stale.join("\n    "));
    Ok(())
}

fn formatted(output: &Output) -> Result<String> {
    match output.path.rsplit('.').next() {
        Some("rs") => command("rustfmt").args(["--edition", "2024"]).filter(&output.text),
        Some("c" | "h" | "hpp") => command("clang-format-22")
            .args(["--assume-filename", &output.path])
            .filter(&output.text),
        _ => Ok(output.text.clone()),
    }
}
