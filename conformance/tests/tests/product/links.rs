//! The manual's links.

use anyhow::{Result, ensure};
use std::fs;
use xtask::shell::{files, root};

#[test]
fn each_relative_one_leads_to_a_file() -> Result<()> {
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
