//! Reads the table of planted faults.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use xtask::cts::site::Backend;
use xtask::shell::root;

const TABLE: &str = "conformance/planted-faults.txt";

pub struct Fault {
    pub backend: Backend,
    pub what: String,
    /// From the root of the repository.
    pub file: PathBuf,
    correct: String,
    faulty: String,
}

pub fn read() -> Result<Vec<Fault>> {
    let table = fs::read_to_string(root().join(TABLE))?;
    let lines: Vec<_> = table.lines().filter(|line| !line.starts_with('#')).collect();
    let entries = lines.split(|line| line.is_empty()).filter(|entry| !entry.is_empty());
    let parse = |it| Fault::parse(it).with_context(|| format!("{TABLE} has no fault in {it:?}"));
    entries.map(parse).collect()
}

impl Fault {
    fn parse(entry: &[&str]) -> Option<Self> {
        let [title, file, change @ ..] = entry else { return None };
        let (backend, what) = title.split_once(": ")?;
        let text = |sign| {
            let lines = change.iter().filter_map(|line| line.strip_prefix(sign));
            lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
        };
        change.iter().all(|line| line.starts_with(['-', '+'])).then_some(Self {
            backend: Backend::ALL.into_iter().find(|it| it.name() == backend)?,
            what: what.into(),
            file: Path::new("crates").join(file),
            correct: text('-'),
            faulty: text('+'),
        })
    }

    /// The text of its file with the fault in it.
    pub fn planted(&self) -> Result<String> {
        let Self { what, correct, faulty, .. } = self;
        let file = self.file.display();
        let text =
            fs::read_to_string(root().join(&self.file)).with_context(|| format!("no {file}"))?;
        let places = text.matches(correct).count();
        ensure!(places == 1, "{file} has {places} places where {what}");
        Ok(text.replace(correct, faulty))
    }
}

pub fn each_has_one_place() -> Result<()> {
    let faults = read()?;
    let stale = faults.iter().filter_map(|fault| fault.planted().err());
    let stale: Vec<_> = stale.map(|error| error.to_string()).collect();
    ensure!(stale.is_empty(), "{TABLE} is out of date:\n    {}", stale.join("\n    "));
    Ok(())
}
