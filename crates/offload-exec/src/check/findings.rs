//! Collects findings: each distinct one is printed once, and all are counted at the end.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use super::{Suppressions, counted, lock, sarif};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    OutOfBounds,
    Freed,
    InvalidAddress,
    Misaligned,
    Constant,
    SharedRace,
    GlobalRace,
    BesideAtomics,
    Unwritten,
    Barriers,
    Mask,
    HostMemory,
    DeviceMemory,
    InvalidFree,
    Leak,
    StackOverflow,
    Unchecked,
}

/// Each kind with its rule, by which files name it, and the words that a report starts with.
pub const KINDS: [(Kind, &str, &str); 17] = [
    (Kind::OutOfBounds, "bounds", "out of bounds"),
    (Kind::Freed, "freed", "use of freed memory"),
    (Kind::InvalidAddress, "address", "invalid address"),
    (Kind::Misaligned, "address", "misaligned address"),
    (Kind::Constant, "address", "write to a constant"),
    (Kind::SharedRace, "race", "race on shared memory"),
    (Kind::GlobalRace, "race", "race on global memory"),
    (Kind::BesideAtomics, "plain-read", "plain read beside atomics"),
    (Kind::Unwritten, "uninitialised", "uninitialised value"),
    (Kind::Barriers, "barrier", "threads wait at different barriers"),
    (Kind::Mask, "mask", "a mask names a lane that never comes"),
    (Kind::HostMemory, "host-memory", "kernel uses host memory"),
    (Kind::DeviceMemory, "device-memory", "host uses device memory"),
    (Kind::InvalidFree, "free", "invalid free"),
    (Kind::Leak, "leak", "leak of a kernel's memory"),
    (Kind::StackOverflow, "stack", "stack overflow"),
    (Kind::Unchecked, "unchecked", "some checks are off"),
];

impl Kind {
    pub fn rule(self) -> &'static str {
        KINDS[self as usize].1
    }

    fn title(self) -> &'static str {
        KINDS[self as usize].2
    }

    pub fn is_error(self) -> bool {
        !matches!(self, Self::BesideAtomics | Self::Leak | Self::Unchecked)
    }

    pub fn level(self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

#[derive(Clone)]
pub struct Finding {
    pub kind: Kind,
    /// Follows the kind's title.
    detail: String,
    /// The lines that it is about, each perhaps with its callers. The first is the one to blame.
    pub places: Vec<String>,
    /// The kernel's short name, if a kernel met it.
    pub kernel: String,
    /// Its group and thread.
    pub thread: String,
}

impl Finding {
    pub fn new(kind: Kind, detail: String, places: &[&str]) -> Self {
        let places = places.iter().filter(|it| !it.is_empty()).map(|&it| it.into()).collect();
        Self { kind, detail, places, kernel: String::new(), thread: String::new() }
    }

    /// What makes two findings the same: a template's instances and a race's two directions are.
    fn identity(&self) -> String {
        let (first, last) = (
            self.places.first().unwrap_or(&self.kernel),
            self.places.last().unwrap_or(&self.kernel),
        );
        format!("{}\0{}\0{}", self.kind.title(), first.min(last), first.max(last))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.kernel.is_empty() {
            write!(f, "kernel {}, {}: ", self.kernel, self.thread)?;
        }
        write!(f, "{}: {}", self.kind.title(), self.detail)
    }
}

#[derive(Default)]
pub struct Findings {
    suppressions: Suppressions,
    sarif: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reported: Vec<Finding>,
    known: HashSet<String>,
    suppressed: HashSet<String>,
}

impl Findings {
    pub fn new(suppressions: Suppressions, sarif: Option<PathBuf>) -> io::Result<Self> {
        let findings = Self { suppressions, sarif, state: Mutex::default() };
        findings.save(&[]).map(|()| findings)
    }

    /// Says whether it counts as an error.
    pub fn add(&self, finding: Finding) -> bool {
        let is_suppressed = self.suppressions.cover(&finding);
        let (kind, state) = (finding.kind, &mut *lock(&self.state));
        if is_suppressed {
            state.suppressed.insert(finding.identity());
        } else if state.known.insert(finding.identity()) {
            print(&format!("{}: {finding} [{}]", kind.level(), kind.rule()));
            state.reported.push(finding);
            // A process with such bugs may never reach its exit.
            if let Err(cause) = self.save(&state.reported) {
                print(&format!("cannot write the SARIF file: {cause}"));
            }
        }
        kind.is_error() && !is_suppressed
    }

    fn save(&self, findings: &[Finding]) -> io::Result<()> {
        self.sarif.as_ref().map_or(Ok(()), |path| std::fs::write(path, sarif::log(findings)))
    }

    pub fn texts(&self) -> Vec<String> {
        lock(&self.state).reported.iter().map(Finding::to_string).collect()
    }

    /// Gives the number of errors. A program that launched nothing prints nothing, since build systems
    /// read the output of such programs.
    pub fn summarise(&self, launches: u64) -> usize {
        let state = lock(&self.state);
        let errors = state.reported.iter().filter(|it| it.kind.is_error()).count();
        let counts = [(errors, "error"), (state.reported.len() - errors, "warning")];
        let found: Vec<_> =
            counts.iter().filter(|it| it.0 > 0).map(|it| counted(it.0, it.1)).collect();
        if launches > 0 || !found.is_empty() {
            let found = if found.is_empty() { "nothing".into() } else { found.join(" and ") };
            let ending = if launches == 1 { "" } else { "es" };
            let suppressed = match state.suppressed.len() {
                0 => String::new(),
                count => format!(" ({count} suppressed)"),
            };
            print(&format!("--check found {found} in {launches} launch{ending}{suppressed}"));
        }
        errors
    }
}

/// In one piece, so that the lines of several processes do not mix.
fn print(line: &str) {
    let _ = io::stderr().write_all(format!("liboffload: {line}\n").as_bytes());
}
