//! What the driver simulators share, with no knowledge of any driver or backend.
//!
//! Each simulator links its own copy, so two in one process share no state.

mod arena;
mod findings;
mod plan;
mod thread;
pub mod trap;
pub mod twin;

pub use arena::{Arena, fill_with_junk};
pub use findings::Findings;
pub use plan::{Injection, Plan};
pub use thread::spawn;

/// Gives `set` each item of the comma-separated list in a variable. Exits if it refuses one.
pub fn read_settings(variable: &str, usage: &str, mut set: impl FnMut(&str) -> Option<()>) {
    let settings = std::env::var(variable).unwrap_or_default();
    if let Some(setting) = settings.split(',').find(|it| !it.is_empty() && set(it).is_none()) {
        eprintln!("{variable} has {setting:?}; the settings are {usage}");
        std::process::exit(2);
    }
}
