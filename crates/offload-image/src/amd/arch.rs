//! Target ids, such as `gfx90a:xnack+`, and which code runs on which GPU.

use std::fmt;

/// What the runtime and the metadata put in front of a target id.
const TRIPLE: &str = "amdgcn-amd-amdhsa--";
const MAX_PROCESSOR_BYTES: usize = 32;

/// The processors that each generic target has served since its first version. Later members are
/// covered by the runtime, which lists their generic target as a second instruction set.
const FAMILIES: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    (
        "gfx10-3-generic",
        &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
    ),
    (
        "gfx11-generic",
        &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"],
    ),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

/// A processor and its modes. Code that leaves a mode open runs with it on or off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arch {
    /// Such as `gfx942` or `gfx11-generic`.
    pub processor: String,
    /// Whether on-chip memory has error correction.
    pub sramecc: Option<bool>,
    /// Whether an access is retried after a page fault.
    pub xnack: Option<bool>,
}

impl Arch {
    /// Reads a target id, with or without the triple in front.
    pub fn parse(id: &str) -> Option<Self> {
        let mut parts = id.strip_prefix(TRIPLE).unwrap_or(id).split(':');
        let processor = parts.next().filter(|name| name.len() <= MAX_PROCESSOR_BYTES)?;
        let rest = processor.strip_prefix("gfx")?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if !rest.bytes().next()?.is_ascii_digit() || !rest.bytes().all(is_plain) {
            return None;
        }
        let mut arch = Self { processor: processor.into(), sramecc: None, xnack: None };
        for part in parts {
            let mode = match part {
                "sramecc+" | "sramecc-" => &mut arch.sramecc,
                "xnack+" | "xnack-" => &mut arch.xnack,
                _ => return None,
            };
            if mode.replace(part.ends_with('+')).is_some() {
                return None;
            }
        }
        Some(arch)
    }

    /// Whether it stands for a family of processors.
    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Whether code built for this runs on a GPU that has the instruction set `gpu`.
    pub fn runs_on(&self, gpu: &Self) -> bool {
        let serves = |&(generic, members): &(&str, &[&str])| {
            generic == self.processor && members.contains(&gpu.processor.as_str())
        };
        (self.processor == gpu.processor || FAMILIES.iter().any(serves))
            && (self.sramecc.is_none() || self.sramecc == gpu.sramecc)
            && (self.xnack.is_none() || self.xnack == gpu.xnack)
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        for (name, mode) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(is_on) = mode {
                write!(f, ":{name}{}", if is_on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}
