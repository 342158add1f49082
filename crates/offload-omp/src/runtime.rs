//! The process's libraries and devices, and what a device number means.

use crate::abi::{DEFAULT_DEVICE, INITIAL_DEVICE, INVALID_DEVICE, UNIFIED_SHARED_MEMORY};
use crate::device::Device;
use crate::libomp::{self, Policy};
use crate::library::Library;
use crate::report::{self, Result, error};
use crate::{interop, launch, ol, ompt};
use offload_sync::{Mutex, Rank};
use offload_sys::OL_PLATFORM_BACKEND_HOST;
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

/// Further devices get no number.
pub const MAX_DEVICES: usize = 128;

/// It lives for ever: other threads may be in a construct while the process exits.
pub struct Runtime {
    libraries: Mutex<Vec<Arc<Library>>>,
    /// A device keeps its number, so this only grows.
    devices: [OnceLock<Box<Device>>; MAX_DEVICES],
    device_count: AtomicUsize,
    /// liboffload's devices, with the host last. Empty if it would not start.
    candidates: OnceLock<Vec<ol::Device>>,
    is_started: AtomicBool,
    /// Set in the child of a `fork` until it has found its devices again.
    is_inherited: AtomicBool,
    pub initial_threads: launch::InitialThreads,
    pub interops: interop::Interops,
}

static CURRENT: AtomicPtr<Runtime> = AtomicPtr::new(null_mut());
static REQUIREMENTS: AtomicU64 = AtomicU64::new(0);
static EDITION: AtomicU64 = AtomicU64::new(1);

/// Changes whenever a library comes or goes, which outdates what was looked up before.
#[inline]
pub fn edition() -> u64 {
    EDITION.load(Acquire)
}

pub fn require(requirements: u64) {
    REQUIREMENTS.fetch_or(requirements, Relaxed);
}

/// Whether the program says `requires unified_shared_memory`.
#[inline]
pub fn memory_is_unified() -> bool {
    REQUIREMENTS.load(Relaxed) & UNIFIED_SHARED_MEMORY != 0
}

/// The runtime as it is, for what happens at exit. It starts nothing.
#[inline]
pub fn current() -> Option<&'static Runtime> {
    // SAFETY: it is null or a leaked box.
    unsafe { CURRENT.load(Acquire).as_ref() }
}

#[inline]
pub fn runtime() -> &'static Runtime {
    match current() {
        Some(runtime) if !runtime.is_inherited.load(Acquire) => runtime,
        _ => first_use(),
    }
}

#[cold]
fn first_use() -> &'static Runtime {
    if CURRENT.load(Acquire).is_null() {
        let new = Box::into_raw(Runtime::new(Vec::new()));
        if CURRENT.compare_exchange(null_mut(), new, AcqRel, Acquire).is_ok() {
            report::set_topics(report::setting("LIBOMPTARGET_INFO").unwrap_or(0) as u32);
            // SAFETY: the handlers live as long as the process.
            unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) };
        }
    }
    // SAFETY: it is a leaked box by now.
    let runtime = unsafe { &*CURRENT.load(Acquire) };
    if runtime.is_inherited.load(Acquire) {
        for library in runtime.libraries() {
            runtime.admit(|device| library.fits(device));
        }
        runtime.is_inherited.store(false, Release);
    }
    runtime
}

thread_local!(static FOR_CHILD: Cell<*mut Runtime> = const { Cell::new(null_mut()) });

/// liboffload's handles die in a child, and other threads may hold our locks. So the child gets a
/// new runtime with the same libraries.
extern "C" fn before_fork() {
    let libraries = current().map(Runtime::libraries).unwrap_or_default();
    let libraries = libraries.iter().map(|library| Arc::new(library.inherit())).collect();
    FOR_CHILD.set(Box::into_raw(Runtime::new(libraries)));
}

extern "C" fn in_parent() {
    // SAFETY: `before_fork` has just made the box.
    drop(unsafe { Box::from_raw(FOR_CHILD.get()) });
}

extern "C" fn in_child() {
    CURRENT.store(FOR_CHILD.get(), Release);
    EDITION.fetch_add(1, AcqRel);
}

/// Lets a thread's `nowait` constructs finish when it ends or calls `exit`. The destructors of its
/// own variables run first then, before any exit handler destroys data or unregisters an image.
struct TaskBarrier;

impl Drop for TaskBarrier {
    fn drop(&mut self) {
        if libomp::is_initial_task() {
            libomp::wait_for_children();
        }
    }
}

thread_local!(static BEFORE_EXIT: TaskBarrier = const { TaskBarrier });

/// Runs after the program's exit handlers and destructors, and before libomp ends the tool.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn finalize_devices() {
        current().into_iter().flat_map(Runtime::devices).for_each(Device::finalize);
    }
    finalize_devices
};

impl Runtime {
    fn new(libraries: Vec<Arc<Library>>) -> Box<Self> {
        Box::new(Self {
            is_inherited: AtomicBool::new(!libraries.is_empty()),
            libraries: Mutex::new(Rank::Registrations, libraries),
            devices: [const { OnceLock::new() }; MAX_DEVICES],
            device_count: AtomicUsize::new(0),
            candidates: OnceLock::new(),
            is_started: AtomicBool::new(false),
            initial_threads: launch::InitialThreads::default(),
            interops: interop::Interops::default(),
        })
    }

    pub fn libraries(&self) -> Vec<Arc<Library>> {
        self.libraries.lock().clone()
    }

    pub fn register(&self, library: Library) {
        let library = Arc::new(library);
        require(library.requirements);
        self.libraries.lock().push(Arc::clone(&library));
        EDITION.fetch_add(1, AcqRel);
        self.admit(|device| library.fits(device));
        self.start();
        // This fails only if the thread is ending already.
        let _ = BEFORE_EXIT.try_with(|_| ());
        let fits = self.devices().any(|device| library.fits(device.handle));
        if !fits && libomp::policy() != Policy::Disabled {
            report::print(format_args!("warning: {}", self.misfit(&library.contents())));
        }
    }

    pub fn unregister(&self, id: usize) {
        let gone: Vec<_> = self.libraries.lock().extract_if(.., |it| it.id == id).collect();
        for library in gone {
            library.retire();
            self.devices().for_each(|device| device.unload(&library));
        }
        EDITION.fetch_add(1, AcqRel);
        if self.libraries.lock().is_empty() {
            // The process is probably ending, and a leak check would list what is kept for reuse.
            self.devices().for_each(|device| device.pool.trim());
        }
    }

    /// Gives a number to each device that `is_wanted` and has none.
    pub fn admit(&self, is_wanted: impl Fn(ol::Device) -> bool) {
        // libomp is not asked yet: it would start the tool, and tell it the host's number too early.
        let policy = std::env::var_os("OMP_TARGET_OFFLOAD").unwrap_or_default();
        if policy.to_string_lossy().trim().eq_ignore_ascii_case("disabled") {
            return;
        }
        let [candidates @ .., host] = self.candidates() else { return };
        for &handle in candidates.iter().filter(|&&handle| is_wanted(handle)) {
            let _one_at_a_time = self.libraries.lock();
            let number = self.device_count();
            if number < MAX_DEVICES && self.devices().all(|device| device.handle != handle) {
                match Device::new(number as i32, handle, *host) {
                    Ok(device) => {
                        self.devices[number].get_or_init(|| Box::new(device));
                        self.device_count.store(number + 1, Release);
                    }
                    Err(error) => {
                        report::print(format_args!("warning: no use of a device: {error}"))
                    }
                }
            }
        }
    }

    /// Starts libomp and its tool, and tells that of the devices which it does not know yet.
    pub fn start(&self) {
        if !self.is_started.swap(true, AcqRel) {
            if libomp::policy() == Policy::Disabled {
                self.device_count.store(0, Release);
            }
            ompt::connect();
        }
        self.devices().for_each(Device::announce);
    }

    fn candidates(&self) -> &[ol::Device] {
        // Listing devices opens drivers, which takes the loader's lock, so no lock of ours is held.
        if self.candidates.get().is_none() {
            let mut devices = ol::init().and_then(|()| ol::devices()).unwrap_or_else(|error| {
                report::print(format_args!("warning: there are no devices: {error}"));
                Vec::new()
            });
            let backend = |device: &ol::Device| device.platform().and_then(ol::Platform::backend);
            devices.retain(|device| backend(device).is_ok_and(|it| it != OL_PLATFORM_BACKEND_HOST));
            devices.extend(ol::host().ok().filter(|_| !devices.is_empty()));
            self.candidates.get_or_init(|| devices);
        }
        self.candidates.get().map_or(&[], Vec::as_slice)
    }

    /// Also the host's device number.
    #[inline]
    pub fn device_count(&self) -> usize {
        self.device_count.load(Acquire)
    }

    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.devices[..self.device_count()].iter().filter_map(|slot| slot.get().map(Box::as_ref))
    }

    /// The device with this number, or `None` for the host.
    #[inline]
    pub fn device(&self, number: i64) -> Result<Option<&Device>> {
        let count = self.device_count();
        match usize::try_from(number) {
            Ok(number) if number < count => Ok(self.devices[number].get().map(Box::as_ref)),
            _ if number == count as i64 || number == INITIAL_DEVICE => Ok(None),
            _ => Err(error!(
                "there is no device {number}; expected a number from 0 to {count}, which is the host"
            )),
        }
    }

    /// The device on which a construct runs, with its images loaded, or `None` for the host.
    #[inline]
    pub fn device_for_construct(&'static self, clause: i64) -> Result<Option<&'static Device>> {
        let number = match clause {
            DEFAULT_DEVICE => libomp::omp_get_default_device().into(),
            number => number,
        };
        if self.device_count() == 0 && clause != INVALID_DEVICE {
            return self.do_without_devices(clause).map(|()| None);
        }
        self.device(number)?.map(|device| device.load(self).map(|()| device)).transpose()
    }

    #[cold]
    fn do_without_devices(&self, clause: i64) -> Result {
        // With no devices, 0 is the host's own number.
        if clause == 0 || libomp::policy() != Policy::Mandatory {
            return Ok(());
        }
        let contents: Vec<_> = self.libraries().iter().map(|it| it.contents()).collect();
        Err(error!(
            "OMP_TARGET_OFFLOAD is mandatory, but {}",
            self.misfit(&contents.join(", and "))
        ))
    }

    fn misfit(&self, contents: &str) -> String {
        let devices = self.candidates().split_last().map_or(&[][..], |(_host, devices)| devices);
        let names: Vec<_> = devices.iter().map(|device| device.describe()).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        format!("no device fits offload code that holds {contents}; the devices are: {names}")
    }
}
