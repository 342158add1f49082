//! Finds bugs in kernels that were built with `--check`. `docs/maintainers/checker.md` has the design.
//!
//! Such code announces each access and each synchronisation before it happens, as vector code once
//! for a warp. The state that judges them has three lifetimes:
//!
//! - The [`Checker`] lasts for the process. It has the [`memory`] that kernels may use, with the bytes
//!   that were [`written`] and the [`guard`] against the host, and the [`findings`].
//! - A [`launch`] has the [`shadow`] of global memory, which all its threads share.
//! - A [`group`] has that of shared memory, and the [`order`] that its [`meetings`] put its threads in.
//!
//! [`bounds`] judges the address of an access, and [`race`] compares it with the shadow.

mod access;
mod announcement;
mod bounds;
mod findings;
mod group;
mod guard;
mod host_code;
mod launch;
mod mappings;
mod meetings;
mod memory;
mod order;
mod race;
mod sarif;
mod shadow;
mod suppressions;
mod written;

use std::ffi::{CStr, c_char};
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use self::access::Answer;
pub(crate) use self::announcement::Announcement;
pub(crate) use self::findings::Kind;
use self::findings::{Finding, Findings};
pub(crate) use self::group::GroupChecker;
pub use self::guard::DeviceWork;
pub(crate) use self::guard::handle_fault;
pub(crate) use self::launch::Share;
pub(crate) use self::mappings::{Mappings, Right};
pub use self::memory::TrackedMemory;
pub use self::suppressions::Suppressions;

/// The runtime's own table of memory, which also has what the checker does not track.
pub trait Heap: Send + Sync {
    /// The live allocation, variable or registered range that holds `address`.
    fn live(&self, address: usize) -> Option<Range<usize>>;
}

/// What a checked image runs under.
#[derive(Clone, Default)]
pub struct Checking {
    /// One for all the images that share memory.
    pub checker: Arc<Checker>,
    /// Without one, memory that the checker does not track only has to be mapped.
    pub heap: Option<Arc<dyn Heap>>,
}

impl fmt::Debug for Checking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checking").finish_non_exhaustive()
    }
}

/// What is known of a process's device memory, and what has been found.
#[derive(Default)]
pub struct Checker {
    findings: Findings,
    memory: memory::Memory,
    guard: guard::Guard,
    running: launch::Running,
    spare_cells: shadow::Spares,
    launches: AtomicU64,
    /// Where checked images have been loaded. Their constants and static variables are the device's.
    images: Mutex<Vec<Range<usize>>>,
}

impl Checker {
    /// It prints each finding on standard error, and keeps the `sarif` file up to date.
    ///
    /// # Errors
    ///
    /// That file cannot be written.
    pub fn new(suppressions: Suppressions, sarif: Option<PathBuf>) -> std::io::Result<Self> {
        Ok(Self { findings: Findings::new(suppressions, sarif)?, ..Self::default() })
    }

    /// Reports what kernels have left allocated, prints the summary, and gives the number of errors.
    pub fn finish(&self) -> usize {
        for (place, blocks, bytes) in self.memory.kernel_blocks() {
            let (bytes, blocks) = (counted(bytes, "byte"), counted(blocks, "block"));
            let detail =
                format!("the `malloc` at {place} gave {bytes} in {blocks} that nobody freed");
            self.findings.add(Finding::new(Kind::Leak, detail, &[&place]));
        }
        self.findings.summarise(self.launches.load(Relaxed))
    }

    pub(crate) fn add_image(&self, extent: Range<usize>) {
        let mut images = lock(&self.images);
        // Those that it overlaps have been unloaded.
        images.retain(|it| it.end <= extent.start || extent.end <= it.start);
        images.push(extent);
    }

    fn is_in_image(&self, address: usize) -> bool {
        lock(&self.images).iter().any(|it| it.contains(&address))
    }

    /// The text of each finding so far that was not suppressed.
    pub fn findings(&self) -> Vec<String> {
        self.findings.texts()
    }
}

/// A panic under one of these locks leaves nothing half done that matters to a report.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A string of a site or an object.
fn text(string: *const c_char) -> String {
    // SAFETY: olcc makes these C strings, and their image is loaded while its kernel runs.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
