//! The process's libraries and devices, and what a device number means.

use crate::abi::{DEFAULT_DEVICE, INITIAL_DEVICE, INVALID_DEVICE, UNIFIED_SHARED_MEMORY};
use crate::device::Device;
use crate::fork::{self, Inheritance};
use crate::libomp::{self, Policy};
use crate::library::Library;
use crate::report::{self, Result, error};
use crate::{ending, interop, launch, ol, ompt};
use offload_sync::{Mutex, Rank};
use offload_sys::OL_DEVICE_INFO_UID;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Arc, Once, OnceLock};

/// Further devices get no number.
pub const MAX_DEVICES: usize = 128;

/// It lives for ever: other threads may be in a construct while the process exits.
pub struct Runtime {
    libraries: Mutex<Vec<Arc<Library>>>,
    /// A device keeps its number, so this only grows. One that a `fork` has lost leaves a gap.
    devices: [OnceLock<&'static Device>; MAX_DEVICES],
    device_count: AtomicUsize,
    /// liboffload's devices, with the host last. Empty if it would not start.
    candidates: OnceLock<Vec<ol::Device>>,
    is_started: AtomicBool,
    has_lost_library: AtomicBool,
    inheritance: Inheritance,
    /// Completed once the devices of that have been found again.
    restored: Once,
    pub initial_threads: launch::InitialThreads,
    pub interops: interop::Interops,
    pub nowait_regions: ending::NowaitRegions,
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
        Some(runtime) if runtime.restored.is_completed() => runtime,
        _ => first_use(),
    }
}

#[cold]
fn first_use() -> &'static Runtime {
    if CURRENT.load(Acquire).is_null() {
        let new = Box::into_raw(Runtime::new(Vec::new(), Inheritance::default()));
        if CURRENT.compare_exchange(null_mut(), new, AcqRel, Acquire).is_ok() {
            report::set_topics(report::setting("LIBOMPTARGET_INFO").unwrap_or(0) as u32);
            fork::watch();
        }
    }
    // SAFETY: it is a leaked box by now.
    let runtime = unsafe { &*CURRENT.load(Acquire) };
    let is_needed = runtime.inheritance.iter().any(Option::is_some);
    let candidates = if is_needed { runtime.candidates() } else { &[] };
    runtime.restored.call_once(|| runtime.restore(candidates));
    runtime
}

impl Runtime {
    fn new(libraries: Vec<Arc<Library>>, inheritance: Inheritance) -> Box<Self> {
        Box::new(Self {
            libraries: Mutex::new(Rank::Registrations, libraries),
            devices: [const { OnceLock::new() }; MAX_DEVICES],
            device_count: AtomicUsize::new(inheritance.len()),
            candidates: OnceLock::new(),
            is_started: AtomicBool::new(false),
            has_lost_library: AtomicBool::new(false),
            inheritance,
            restored: Once::new(),
            initial_threads: launch::InitialThreads::default(),
            interops: interop::Interops::default(),
            nowait_regions: ending::NowaitRegions::default(),
        })
    }

    /// A runtime with the same libraries and devices, and locks of its own.
    pub fn for_child(&self) -> Box<Self> {
        let save = |slot: &OnceLock<&Device>| slot.get()?.save();
        let inheritance = match self.restored.is_completed() {
            true => self.devices[..self.device_count()].iter().map(save).collect(),
            false => Arc::clone(&self.inheritance),
        };
        Self::new(self.libraries().iter().map(|it| Arc::new(it.inherit())).collect(), inheritance)
    }

    pub fn make_current(&'static self) {
        CURRENT.store(std::ptr::from_ref(self).cast_mut(), Release);
        EDITION.fetch_add(1, AcqRel);
    }

    fn restore(&self, candidates: &[ol::Device]) {
        let [candidates @ .., host] = candidates else { return };
        for (number, saved) in self.inheritance.iter().enumerate() {
            let Some(saved) = saved else { continue };
            let is_same = |it: &&ol::Device| {
                it.text(OL_DEVICE_INFO_UID).is_ok_and(|uid| uid.as_bytes() == saved.uid.as_bytes())
            };
            let found = candidates.iter().find(is_same);
            if let Some(Ok(mut device)) = found.map(|&it| Device::new(number as i32, it, *host)) {
                device.is_inherited = true;
                let device = Box::leak(Box::new(device));
                device.restore(saved, self);
                self.devices[number].get_or_init(|| device);
            }
        }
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
        ending::finish_tasks_when_thread_ends();
        let fits = self.devices().any(|device| library.fits(device.handle));
        if !fits && libomp::policy() != Policy::Disabled {
            report::print(format_args!("warning: {}", self.misfit(&library.contents())));
        }
    }

    pub fn unregister(&self, id: usize) {
        // The executable does this in an exit handler, before its destructors and their regions.
        // On the CPU its image can stay until those have run. A GPU's driver may be gone by then.
        let may_stay = self.devices().all(Device::is_cpu);
        self.remove_libraries(|it| it.id == id && !(may_stay && it.is_executable()));
    }

    pub fn remove_libraries(&self, is_chosen: impl Fn(&Library) -> bool) {
        // `is_chosen` may take the loader's lock.
        let gone: Vec<_> = self.libraries().into_iter().filter(|it| is_chosen(it)).collect();
        self.has_lost_library.fetch_or(!gone.is_empty(), AcqRel);
        self.libraries.lock().retain(|it| !gone.iter().any(|gone| Arc::ptr_eq(it, gone)));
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

    /// Whether any library has been removed.
    pub fn has_lost_library(&self) -> bool {
        self.has_lost_library.load(Acquire)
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
                        self.devices[number].get_or_init(|| Box::leak(Box::new(device)));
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
            let mut devices = ol::init().and_then(|()| ol::Device::all()).unwrap_or_else(|error| {
                report::print(format_args!("warning: there are no devices: {error}"));
                Vec::new()
            });
            devices.extend(ol::Device::host().ok().filter(|_| !devices.is_empty()));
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
        self.devices[..self.device_count()].iter().filter_map(|slot| slot.get().copied())
    }

    /// The device with this number, or `None` for the host.
    #[inline]
    pub fn device(&self, number: i64) -> Result<Option<&Device>> {
        let count = self.device_count();
        match usize::try_from(number) {
            Ok(number) if number < count => match self.devices[number].get() {
                Some(device) => Ok(Some(device)),
                None => Err(error!(
                    "device {number} and its data did not survive a fork, as no GPU does; bring the \
                     data to the host before the fork, and use no GPU in the child before exec"
                )),
            },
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
