//! Checks of the manual: its links and its code.

mod blocks;
mod code;

pub use code::check as code;

use crate::shell::{files, root};
use anyhow::{Result, ensure};
use std::fs;

/// Every relative link in the manual leads to a file.
pub fn links() -> Result<()> {
    for page in files(root(), &["md"])? {
        let text = fs::read_to_string(&page)?;
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains([':', ' '])) {
            ensure!(
                page.with_file_name(target).exists(),
                "{} links to no {target}",
                page.display()
            );
        }
    }
    Ok(())
}
