//! Reporting the rules that a client has broken.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One simulator's count of broken rules.
pub struct Findings {
    simulator: &'static str,
    count: AtomicUsize,
}

impl Findings {
    /// Each line that is reported starts with the simulator's name.
    pub const fn new(simulator: &'static str) -> Self {
        Self { simulator, count: AtomicUsize::new(0) }
    }

    /// Counts one, prints it, and appends it to the report if there is one.
    pub fn add(&self, text: impl Display, report: Option<&Path>) {
        self.count.fetch_add(1, Ordering::Relaxed);
        let line = format!("{}: {text}\n", self.simulator);
        let _ = std::io::stderr().write_all(line.as_bytes());
        if let Some(path) = report {
            let file = File::options().create(true).append(true).open(path);
            file.and_then(|mut file| file.write_all(line.as_bytes()))
                .expect("the report is writable");
        }
    }

    /// How many there have been.
    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }
}
