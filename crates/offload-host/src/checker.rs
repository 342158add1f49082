//! The process's checker. It starts when the first image that was built with `--check` is loaded, and from
//! then on sees all memory and all work of these devices. At exit it has the last word.

use offload_exec::{Checker, Checking, DeviceWork, Heap, LoadError, Suppressions};
use offload_hal::{Allocations, HostFunction, env};
use std::ffi::{OsString, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

const SUPPRESSIONS: &str = "OFFLOAD_CHECK_SUPPRESSIONS";
const SARIF: &str = "OFFLOAD_CHECK_SARIF";
const EXIT_CODE: &str = "OFFLOAD_CHECK_EXIT_CODE";

struct Session {
    checker: Arc<Checker>,
    exit_code: c_int,
}

/// It is never freed. The child of a fork starts without one, since its locks may be held.
static SESSION: AtomicPtr<Session> = AtomicPtr::new(null_mut());

/// A program that ignores that error has not been checked, and must not seem to have passed.
static HAS_FAILED_TO_START: AtomicBool = AtomicBool::new(false);

#[inline]
fn session() -> Option<&'static Session> {
    // SAFETY: it is null or leaked.
    unsafe { SESSION.load(Ordering::Acquire).as_ref() }
}

#[inline]
pub fn active() -> Option<&'static Arc<Checker>> {
    session().map(|session| &session.checker)
}

/// A host function may use device memory, as those of cuBLAS do, and announces nothing.
#[inline]
pub fn as_unchecked(function: HostFunction) -> HostFunction {
    let Some(checker) = active() else { return function };
    Box::new(move || {
        let _work = DeviceWork::begin_unchecked(checker);
        function()
    })
}

struct CoreHeap(Arc<dyn Allocations>);

impl Heap for CoreHeap {
    fn live(&self, address: usize) -> Option<Range<usize>> {
        self.0.containing(address)
    }
}

/// What a checked image is to run under.
pub fn checking(allocations: &Arc<dyn Allocations>) -> Result<Checking, LoadError> {
    let session = session().map_or_else(start, Ok);
    HAS_FAILED_TO_START.store(session.is_err(), Ordering::Relaxed);
    let session = session.map_err(LoadError::Settings)?;
    let heap = Arc::new(CoreHeap(Arc::clone(allocations)));
    Ok(Checking { checker: Arc::clone(&session.checker), heap: Some(heap) })
}

fn start() -> Result<&'static Session, String> {
    extern "C" fn in_child() {
        SESSION.store(null_mut(), Ordering::Relaxed);
    }
    let exit_code =
        env::number(EXIT_CODE, 0..=255).map_err(|cause| cause.to_string())?.unwrap_or(1);
    let suppressions = env::path(SUPPRESSIONS).map_or(Ok(Suppressions::default()), |path| {
        let text = std::fs::read(&path).map_err(|cause| cause.to_string());
        let parsed = text.and_then(|text| String::from_utf8_lossy(&text).parse());
        parsed.map_err(|cause| format!("{SUPPRESSIONS} is {path:?}: {cause}"))
    })?;
    let sarif = env::path(SARIF).map(|path| with_process_id(&path));
    let checker = Checker::new(suppressions, sarif.clone())
        .map_err(|cause| format!("{SARIF} is {:?}: {cause}", sarif.unwrap_or_default()))?;
    let new =
        Box::leak(Box::new(Session { checker: Arc::new(checker), exit_code: exit_code as c_int }));
    // Another thread may have been quicker.
    let _ = SESSION.compare_exchange(null_mut(), new, Ordering::AcqRel, Ordering::Acquire);
    // SAFETY: the handler only stores a pointer, and this library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    session().ok_or_else(String::new)
}

/// Replaces each `%p`, so that the tests of a suite get a file each.
fn with_process_id(path: &OsString) -> PathBuf {
    let mut bytes = path.as_bytes().to_vec();
    while let Some(at) = bytes.windows(2).position(|pair| pair == b"%p") {
        bytes.splice(at..at + 2, std::process::id().to_string().into_bytes());
    }
    OsString::from_vec(bytes).into()
}

/// A handler that a destructor registers runs after all destructors, any of which may wait for a launch.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn finish(status: c_int, _: *mut c_void) {
        // SAFETY: null stands for all streams. The summary then comes after the program's own output.
        unsafe { libc::fflush(null_mut()) };
        let code = session().map_or(1, |Session { checker, exit_code }| {
            let errors = catch_unwind(AssertUnwindSafe(|| checker.finish()));
            if matches!(errors, Ok(0)) { 0 } else { *exit_code }
        });
        if code != 0 && status & 0xff == 0 {
            // SAFETY: nothing of the exit is left to do.
            unsafe { libc::_exit(code) };
        }
    }
    extern "C" fn register() {
        if session().is_some() || HAS_FAILED_TO_START.load(Ordering::Relaxed) {
            // SAFETY: this library is never unloaded.
            unsafe { on_exit(finish, null_mut()) };
        }
    }
    register
};
