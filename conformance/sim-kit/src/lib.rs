//! What the driver simulators share, with no knowledge of any driver or backend.
//!
//! Each simulator links its own copy, so two in one process share no state.

mod arena;
mod caller;
pub mod file;
mod findings;
pub mod host;
mod plan;
mod thread;
mod together;
pub mod trap;
pub mod twin;

use std::sync::LazyLock;
use std::time::Instant;

pub use arena::{Arena, fill_with_junk};
pub use findings::Findings;
pub use plan::{Injection, Plan};
pub use thread::spawn;
pub use together::run_together;

/// The nanoseconds on a device's clock, whose zero is not that of any of the host's.
pub fn clock() -> u64 {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    (1 << 60) + STARTED.elapsed().as_nanos() as u64
}

/// Whether a copy writes a byte that it reads, given where each row goes and comes from, ascending.
pub fn rows_overlap(rows: &[[usize; 2]], size: usize) -> bool {
    rows.iter().any(|&[to, _]| {
        let next = rows.partition_point(|&[_, from]| from + size <= to);
        rows.get(next).is_some_and(|&[_, from]| from < to + size)
    })
}

/// Gives `set` each item of the comma-separated list in a variable. Exits if it refuses one.
pub fn read_settings(variable: &str, usage: &str, mut set: impl FnMut(&str) -> Option<()>) {
    let settings = std::env::var(variable).unwrap_or_default();
    if let Some(setting) = settings.split(',').find(|it| !it.is_empty() && set(it).is_none()) {
        eprintln!("{variable} has {setting:?}; the settings are {usage}");
        std::process::exit(2);
    }
}
