//! Saying which targets an image holds, for the message of a device that can run none of them.

use crate::{amd, bundle, describe, ir, nvidia};

/// The most targets that a message lists.
const MAX_LISTED: usize = 16;

/// As [`describe`], with architectures and members: `a bundle of PTX for sm_80 and PTX for sm_90`.
pub fn inventory(image: &[u8]) -> String {
    if !bundle::is_bundle(image) {
        return single(image);
    }
    match bundle::members(image) {
        Ok(members) => format!("a bundle of {}", list(members.iter().map(member))),
        Err(_) => describe(image).into(),
    }
}

/// Only the bundle says which processor IR is for.
fn member(member: &bundle::Member<'_>) -> String {
    match ir::Module::read(member.image) {
        Some(Ok(module)) if !member.arch.is_empty() => format!("{module} ({})", member.arch),
        _ => single(member.image),
    }
}

fn single(image: &[u8]) -> String {
    if let Some(Ok(code)) = amd::Code::read(image) {
        return code.to_string();
    }
    if let Some(Ok(module)) = ir::Module::read(image) {
        return module.to_string();
    }
    let codes = nvidia::list(image).unwrap_or_default();
    match &codes[..] {
        [] => describe(image).into(),
        [code] => code.to_string(),
        _ => format!("{} of {}", describe(image), list(codes.iter().map(ToString::to_string))),
    }
}

fn list(phrases: impl ExactSizeIterator<Item = String>) -> String {
    let unlisted = phrases.len().saturating_sub(MAX_LISTED);
    let mut phrases: Vec<_> = phrases.take(MAX_LISTED).collect();
    if unlisted > 0 {
        phrases.push(format!("{unlisted} more"));
    }
    match phrases.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => phrases.concat(),
    }
}
