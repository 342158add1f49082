//! Counts launches by the code that really ran, so that a run can show what it has tested.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use offload_exec::Isa;

/// What to call the vector code for an instruction set, or else the reference executor's.
pub fn code_name(isa: Option<Isa>) -> &'static str {
    match isa {
        None => "reference",
        Some(Isa::Baseline) => "baseline",
        Some(Isa::Avx2) => "AVX2",
        Some(Isa::Avx512) => "AVX-512",
    }
}

#[derive(Default)]
pub struct Census(BTreeMap<String, usize>);

impl Census {
    /// Notes a launch of the code with this [`code_name`].
    pub fn add(&mut self, code: &str) {
        *self.0.entry(code.into()).or_default() += 1;
    }

    /// Fails unless this machine's best instruction set has run.
    pub fn check(&self) -> Result<()> {
        let best = code_name(Some(Isa::detect()));
        ensure!(self.0.contains_key(best), "this machine has {best}, but no such code ran");
        Ok(())
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(code, count)| format!("{count} {code}")).collect();
        write!(f, "launches of native code: {}", counts.join(", "))?;
        if Isa::detect() < Isa::Avx512 {
            write!(f, "; this machine has no AVX-512")?;
        }
        Ok(())
    }
}
