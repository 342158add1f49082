//! The process: starting at the first call, the list of devices, `fork` and exit.

use crate::api::types::cudaError::cudaErrorLaunchFailure;
use crate::device::Device;
use crate::status::{Failure, Result, print};
use crate::{kernel, unit};
use offload_sys::OLX_PLATFORM_BACKEND_CPU;
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// How long an exit waits for work that the program has not waited for, to show its output or failure.
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(1);

static DEVICES: OnceLock<Result<Vec<Device>>> = OnceLock::new();
static IS_FORKED: AtomicBool = AtomicBool::new(false);
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

thread_local!(static CURRENT: Cell<c_int> = const { Cell::new(0) });

/// Refuses the child of a process that had started. Another thread may have held any lock at the fork.
#[inline]
pub fn check_process() -> Result {
    require!(
        !IS_FORKED.load(Relaxed),
        cudaErrorInitializationError,
        "the parent process had used CUDA before its fork"
    );
    require!(!HAS_ENDED.load(Relaxed), cudaErrorCudartUnloading, "the process is exiting");
    Ok(())
}

/// Whether `OFFLOAD_TRACE` is on.
pub fn is_traced() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| {
        let value = std::env::var("OFFLOAD_TRACE").unwrap_or_default().to_ascii_lowercase();
        !["", "0", "false", "no", "off"].contains(&value.as_str())
    });
    *IS_ON
}

#[inline]
pub fn devices() -> Result<&'static [Device]> {
    // No code can tell the user this much, and many programs look at none.
    let start = || start().inspect_err(|failure| print(format_args!("{}", failure.reason)));
    DEVICES.get_or_init(start).as_deref().map_err(Failure::clone)
}

/// The devices, without starting.
pub fn started_devices() -> &'static [Device] {
    DEVICES.get().and_then(|devices| devices.as_deref().ok()).unwrap_or_default()
}

/// Lists the devices that all the program's code so far was built for.
#[cold]
fn start() -> Result<Vec<Device>> {
    extern "C" fn in_child() {
        IS_FORKED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores a flag, and this library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    let all = offload_client::init().and_then(|()| offload_client::Device::all());
    let all = all.map_err(|cause| failure!(cudaErrorInitializationError, "{cause}"))?;
    let images = unit::images();
    // A GPU would check nothing, and say nothing of it.
    let checked = images.iter().find(|image| image.is_checked());
    let fits = |device: &&offload_client::Device| {
        (checked.is_none() || device.backend() == Ok(OLX_PLATFORM_BACKEND_CPU))
            && images.iter().all(|image| device.accepts(image.bytes()) == Ok(true))
    };
    let devices: Vec<_> = all.iter().filter(fits).zip(0..).map(Device::new).collect();
    require!(!all.is_empty(), cudaErrorNoDevice, "there is no device; ol-info says why");
    require!(
        !devices.is_empty(),
        cudaErrorNoDevice,
        "this program has no code for {}; name it with -arch or --offload-arch, or let \
         OFFLOAD_DEVICES have cpu",
        all[0].describe()
    );
    // This starts the checker, which has to see the first allocation.
    if let Some(image) = checked {
        // SAFETY: the image is the program's own code.
        unsafe { devices[0].handle.load(image.bytes()) }?.destroy()?;
    }
    Ok(devices)
}

#[inline]
pub fn device(ordinal: c_int) -> Result<&'static Device> {
    let all = devices()?;
    all.get(ordinal as usize).ok_or_else(|| {
        failure!(cudaErrorInvalidDevice, "device is {ordinal}; expected 0 to {}", all.len() - 1)
    })
}

/// The calling thread's device, whether or not it has failed.
#[inline]
pub fn current() -> Result<&'static Device> {
    device(CURRENT.get())
}

/// The calling thread's device, unless it has failed.
#[inline]
pub fn working() -> Result<&'static Device> {
    current().and_then(|device| device.check().map(|()| device))
}

pub fn this_thread() -> libc::pthread_t {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() }
}

pub fn set_current(ordinal: c_int) -> Result {
    device(ordinal).map(|_| CURRENT.set(ordinal))
}

/// The sticky failure of the calling thread's device, as far as it is known.
pub fn known_failure() -> Option<Failure> {
    started_devices().get(CURRENT.get() as usize)?.check().err()
}

/// Finds the failure of a device that is behind an error of liboffload.
#[cold]
pub fn explain_failure(error: &offload_client::Error) -> Failure {
    let failures: Vec<_> = started_devices().iter().filter_map(|it| it.poll().err()).collect();
    (known_failure().or(failures.into_iter().next()))
        .unwrap_or_else(|| Failure::new(cudaErrorLaunchFailure, format_args!("{error}")))
}

/// Runs after the program's destructors and before liboffload's, whose leak check then sees only what the
/// program itself has left. There is no `olShutDown`: other threads may still be touching its memory.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn end() {
        let _ = crate::status::call(|| {
            let deadline = Instant::now() + PATIENCE_AT_EXIT;
            HAS_ENDED.store(true, Relaxed);
            kernel::print_unseen_refusal();
            started_devices().iter().for_each(|device| device.end(deadline));
            Ok(())
        });
    }
    end
};
