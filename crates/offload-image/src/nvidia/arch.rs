//! The names of NVIDIA's architectures.

use super::Form;
use std::fmt;

/// What code was compiled for, such as `sm_90a`. Of two that run on a GPU, the greater fits better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arch {
    /// Ten times the major compute capability, plus the minor one.
    pub sm: u32,
    /// What the suffix says.
    pub scope: Scope,
}

/// Which later GPUs keep the features that code uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// All of them. No suffix.
    Portable,
    /// Those of the same major version. The suffix `f`.
    Family,
    /// None. The suffix `a`.
    Exact,
}

impl Arch {
    /// Reads a name such as `sm_90` or `sm_100f`.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.strip_prefix("sm_")?;
        let digits = name.bytes().take_while(u8::is_ascii_digit).count();
        let scope = match &name[digits..] {
            "" => Scope::Portable,
            "f" => Scope::Family,
            "a" => Scope::Exact,
            _ => return None,
        };
        let sm = name[..digits].parse().ok().filter(|sm| (10..1000).contains(sm))?;
        Some(Self { sm, scope })
    }

    /// Whether code in this form runs on a GPU of compute capability `sm`.
    pub(crate) fn runs_on(self, form: Form, sm: u32) -> bool {
        let Self { sm: built, scope } = self;
        match (scope, form) {
            (Scope::Exact, _) => built == sm,
            (Scope::Family, _) | (_, Form::Cubin) => built / 10 == sm / 10 && built <= sm,
            (Scope::Portable, Form::Ptx) => built <= sm,
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.scope {
            Scope::Portable => "",
            Scope::Family => "f",
            Scope::Exact => "a",
        };
        write!(f, "sm_{}{suffix}", self.sm)
    }
}
