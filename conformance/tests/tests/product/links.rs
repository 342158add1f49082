//! The manual's links.

use anyhow::{Result, ensure};
use std::fs;
use xtask::shell::{files, root};

#[test]
fn each_relative_one_leads_to_a_file_and_its_heading() -> Result<()> {
    let mut broken = Vec::new();
    for page in files(root(), &["md"])? {
        let text = fs::read_to_string(&page)?;
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains([':', ' '])) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().filter_map(anchor).any(|it| it == wanted);
            if !file.exists() || !wanted.is_empty() && !has_heading(fs::read_to_string(file)?) {
                broken.push(format!("{} links to no {link}", page.display()));
            }
        }
    }
    ensure!(broken.is_empty(), "{}", broken.join("\n"));
    Ok(())
}

/// The name that GitHub gives to a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    Some(
        title
            .replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
            .replace(' ', "-"),
    )
}
