//! Reading settings from the environment, the same way everywhere. An empty value counts as unset.

use crate::{Result, error};
use std::ffi::OsString;
use std::ops::RangeInclusive;

/// The text, without the space around it.
pub fn value(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// A switch: on if set to anything but `0`, `false`, `no` or `off`.
pub fn flag(name: &str) -> bool {
    flag_or(name, false)
}

/// As [`flag`], with the state that it has when unset.
pub fn flag_or(name: &str, unset: bool) -> bool {
    value(name).map_or(unset, |value| {
        !["0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
    })
}

/// A whole number within `range`.
pub fn number(name: &'static str, range: RangeInclusive<usize>) -> Result<Option<usize>> {
    let Some(value) = value(name) else { return Ok(None) };
    let (low, high) = (range.start(), range.end());
    match value.parse() {
        Ok(number) if range.contains(&number) => Ok(Some(number)),
        _ => {
            Err(error!(InvalidValue, "is {value:?}; expected a whole number from {low} to {high}")
                .about(name))
        }
    }
}

/// One of several words, in any case.
pub fn choice<T: Copy>(name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(value) = value(name) else { return Ok(None) };
    match choices.iter().find(|(word, _)| value.eq_ignore_ascii_case(word)) {
        Some(&(_, choice)) => Ok(Some(choice)),
        None => {
            let words = choices.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
            Err(error!(InvalidValue, "is {value:?}; expected one of {words}").about(name))
        }
    }
}

/// Text that names files to load or write. A set-uid program's caller gets no say in that.
pub fn path(name: &str) -> Option<OsString> {
    // SAFETY: `getauxval` has no preconditions.
    let privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    std::env::var_os(name).filter(|value| !value.is_empty() && !privileged)
}
