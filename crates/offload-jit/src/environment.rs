//! The environment variables that this crate obeys, which are also those that `olcc` is given.

use std::ffi::{OsStr, OsString};

/// The only variable of a privileged program.
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// A copy of them.
pub struct Environment {
    variables: Vec<(OsString, OsString)>,
    /// Whether the program has more rights than whoever started it, as when it is set-uid.
    pub(crate) is_privileged: bool,
}

impl Environment {
    /// A privileged program's variables were chosen by its caller, so all are dropped. That leaves
    /// it with no cache, and no way to be told of a compiler.
    pub fn of_process() -> Self {
        // SAFETY: `getauxval` has no preconditions.
        let is_privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
        let variables = if is_privileged {
            vec![("PATH".into(), SYSTEM_PATH.into())]
        } else {
            // A profiler or sanitizer that was preloaded is meant for this program, not its compiler.
            std::env::vars_os().filter(|(name, _)| name != "LD_PRELOAD").collect()
        };
        Self { variables, is_privileged }
    }

    /// An empty value counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        self.all().find(|it| it.0 == name).map(|it| it.1).filter(|value| !value.is_empty())
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables.iter().map(|(name, value)| (&**name, &**value))
    }
}

/// The user who owns what this process creates, and as whom `olcc` runs.
pub fn user() -> libc::uid_t {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}
