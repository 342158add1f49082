//! Work that many processes of one run need, and that only the first of them does.

use crate::shell::scratch;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;
use std::{env, io, process};

/// Passes [`RUN`] on to other processes.
pub const RUN_VARIABLE: &str = "XTASK_RUN";

/// What tells this run of `cargo xtask`, of nextest or of a test program from earlier ones.
pub static RUN: LazyLock<String> = LazyLock::new(|| {
    let new = || format!("{} {:?}", process::id(), UNIX_EPOCH.elapsed());
    env::var(RUN_VARIABLE).or_else(|_| env::var("NEXTEST_RUN_ID")).unwrap_or_else(|_| new())
});

/// Does `job` unless one of that name has succeeded in this run, and waits if one is under way.
pub fn once(name: &str, job: impl FnOnce() -> Result<()>) -> Result<()> {
    let _turn = lock(name)?;
    let stamp = scratch("once")?.join(format!("{name}.done"));
    if fs::read_to_string(&stamp).is_ok_and(|run| run == *RUN) {
        return Ok(());
    }
    job()?;
    Ok(fs::write(stamp, &*RUN)?)
}

/// Keeps other threads and processes from the lock of that name, until the file is closed.
pub fn lock(name: &str) -> Result<File> {
    let file = File::create(scratch("once")?.join(format!("{name}.lock")))?;
    // SAFETY: the descriptor is open.
    if unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) } != 0 {
        return Err(io::Error::last_os_error()).with_context(|| format!("cannot lock {name}"));
    }
    Ok(file)
}

#[test]
fn a_job_is_done_again_only_if_it_failed() {
    let done = std::sync::atomic::AtomicUsize::new(0);
    assert!(once("own-test", || anyhow::bail!("it fails")).is_err());
    let job = || {
        done.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Ok(())
    };
    crate::shell::in_parallel(&[(); 8], |()| once("own-test", job).unwrap());
    assert_eq!(done.into_inner(), 1);
}
