//! Opening the HSA runtime, asking it questions, and putting its failures into words.

#[rustfmt::skip]
pub(crate) mod ffi;

use ffi::*;
use libloading::Library;
use libloading::os::unix;
pub(crate) use offload_gpu::{Failure, Outcome};
use offload_hal::{Code, Error, env};
use std::ffi::{CStr, OsStr, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::{fmt, ops, process, ptr};

const LIBRARY: &str = "libhsa-runtime64.so.1";
const KERNEL_DRIVER: &str = "/dev/kfd";
const WSL_DRIVER: &str = "/dev/dxg";
/// The first extension version that has unregistered reservations and tells them from others.
const FIRST_WITH_SVM: [u16; 2] = [1, 13];
const FIRST_WITH_DMA_BUF: [u16; 2] = [1, 1];
/// LLVM's name for this switch.
const SVM_SWITCH: &str = "LIBOMPTARGET_AMDGPU_SHARED_ALLOC_SVM";

/// The process that has the runtime open in the high half, and how often in the low half. A child
/// of `fork` finds its parent here.
static USERS: AtomicU64 = AtomicU64::new(0);
/// Whether `hsa_init` has failed on a machine without the kernel driver. It is slow to fail, and
/// does not release all that it took, so it is not asked again until the driver is there.
static LACKED_DRIVER: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Default)]
pub(crate) struct Version {
    hsa: [u16; 2],
    extension: [u16; 2],
}

/// One count of `hsa_init`. Everything that is made through the runtime holds this.
pub(crate) struct Runtime {
    functions: Functions,
    /// Present if managed memory is to be shared virtual memory.
    pub(crate) svm: Option<SvmFunctions>,
    /// Present if memory can be exported.
    pub(crate) dma_buf: Option<DmaBufFunctions>,
    pub(crate) version: Version,
    /// The rate of the clock that limits waits and times packets.
    pub(crate) ticks_per_second: u64,
    /// Whether our handler of page faults has been registered.
    pub(crate) reports_faults: AtomicBool,
    _user: User,
}

/// One count in [`USERS`].
struct User;

impl User {
    fn enter() -> Result<Self, String> {
        let own = u64::from(process::id()) << 32;
        let join = |users: u64| {
            let count = u64::from(users as u32);
            (count == 0 || users - count == own).then_some(own + count + 1)
        };
        USERS.fetch_update(Ordering::AcqRel, Ordering::Acquire, join).map(|_| Self).map_err(|_| {
            "the HSA runtime was in use when this process was forked, and only works in the parent"
                .into()
        })
    }
}

impl Drop for User {
    fn drop(&mut self) {
        USERS.fetch_sub(1, Ordering::AcqRel);
    }
}

/// Whether the library might need no driver: it is loaded already, or the search path leads to one that
/// is not named as ROCr's releases are.
fn may_be_a_stand_in() -> bool {
    let is_stand_in = |folder: PathBuf| {
        let is_release = |name: &OsStr| name.to_string_lossy().starts_with(&format!("{LIBRARY}."));
        folder
            .join(LIBRARY)
            .canonicalize()
            .is_ok_and(|file| !file.file_name().is_some_and(is_release))
    };
    // SAFETY: this runs none of the library's code.
    let loaded = unsafe { unix::Library::open(Some(LIBRARY), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    loaded.is_ok()
        || env::path("LD_LIBRARY_PATH")
            .is_some_and(|path| std::env::split_paths(&path).any(is_stand_in))
}

impl Runtime {
    /// Fails with the reason why this machine has no usable runtime.
    pub(crate) fn open() -> Result<Self, String> {
        let no_driver = || format!("there is no AMD GPU driver ({KERNEL_DRIVER})");
        let has_driver = || [KERNEL_DRIVER, WSL_DRIVER].iter().any(|path| Path::new(path).exists());
        // Merely loading ROCr takes tens of milliseconds, and brings in nine more libraries.
        if !has_driver() && (LACKED_DRIVER.load(Ordering::Relaxed) || !may_be_a_stand_in()) {
            return Err(no_driver());
        }
        let user = User::enter()?;
        // SAFETY: AMD's library may be loaded at any time. It is never unloaded, because it starts
        // threads and registers exit handlers.
        let library = unsafe { Library::new(LIBRARY) }.map(ManuallyDrop::new).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("AMD's HSA runtime is not installed: {cause}")
        })?;
        let functions = Functions::find(&library)
            .map_err(|name| format!("{LIBRARY} lacks the function {name}"))?;
        // SAFETY: the call has no preconditions.
        if let Err(failure) = unsafe { functions.hsa_init() } {
            // This is also the status for a driver that is absent or may not be opened.
            let is_vague = failure.status == HSA_STATUS_ERROR_OUT_OF_RESOURCES;
            let lacks_driver = is_vague && !has_driver();
            LACKED_DRIVER.store(lacks_driver, Ordering::Relaxed);
            return Err(match functions.explain(failure) {
                _ if lacks_driver => no_driver(),
                text if is_vague => format!("{text}; may this user open {KERNEL_DRIVER}?"),
                text => text,
            });
        }
        let mut runtime = Self {
            functions,
            svm: None,
            dma_buf: None,
            version: Version::default(),
            ticks_per_second: 0,
            reports_faults: AtomicBool::new(false),
            _user: user,
        };
        runtime.learn(&library).map_err(|failure| runtime.explain(failure))?;
        Ok(runtime)
    }

    fn learn(&mut self, library: &Library) -> Outcome {
        let pair = |major, minor| Ok([self.system_info(major)?, self.system_info(minor)?]);
        let extension =
            pair(HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR, HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR);
        self.version = Version {
            hsa: pair(HSA_SYSTEM_INFO_VERSION_MAJOR, HSA_SYSTEM_INFO_VERSION_MINOR)?,
            extension: if_known(extension)?.unwrap_or([1, 0]),
        };
        self.ticks_per_second = self.system_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)?;
        if self.version.extension >= FIRST_WITH_SVM
            && env::flag_or(SVM_SWITCH, true)
            && self.system_info::<u8>(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED)? != 0
        {
            self.svm = SvmFunctions::find(library).ok();
        }
        if self.version.extension >= FIRST_WITH_DMA_BUF
            && if_known(self.system_info::<u8>(HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED))? == Some(1)
        {
            self.dma_buf = DmaBufFunctions::find(library).ok();
        }
        Ok(())
    }

    pub(crate) fn system_info<T: Plain>(&self, attribute: hsa_system_info_t) -> Outcome<T> {
        // SAFETY: `ask` has room for any attribute that we name.
        ask(|value| unsafe { self.hsa_system_get_info(attribute, value) })
    }

    pub(crate) fn agent_info<T: Plain>(
        &self,
        agent: hsa_agent_t,
        attribute: hsa_agent_info_t,
    ) -> Outcome<T> {
        // SAFETY: as above.
        ask(|value| unsafe { self.hsa_agent_get_info(agent, attribute, value) })
    }

    /// What the runtime knows about an address. It is all zeros for one that it does not know.
    pub(crate) fn pointer_info(&self, address: usize) -> Outcome<hsa_amd_pointer_info_t> {
        // SAFETY: the record is plain data, and says how much of it may be written.
        unsafe {
            let mut info: hsa_amd_pointer_info_t = std::mem::zeroed();
            info.size = size_of_val(&info) as u32;
            let (no_count, no_agents) = (ptr::null_mut(), ptr::null_mut());
            self.hsa_amd_pointer_info(address as _, &mut info, None, no_count, no_agents)?;
            Ok(info)
        }
    }

    /// A failure as the API reports it, followed by `more`.
    #[cold]
    pub(crate) fn error(&self, failure: Failure, more: impl fmt::Display) -> Error {
        let text = self.explain(failure);
        Error::new(code(failure), "the HSA runtime reported {}", format_args!("{text}{more}"))
    }
}

impl Functions {
    /// The call, and the runtime's own text for what went wrong.
    pub(crate) fn explain(&self, Failure { call, status }: Failure) -> String {
        let mut text = ptr::null();
        // SAFETY: the call writes at most one pointer, to a static string.
        let text = unsafe {
            let _ = self.hsa_status_string(status, &mut text);
            text.as_ref().map_or(c"the runtime has no text for it", |_| CStr::from_ptr(text))
        };
        format!("{call} failed with status {status:#x}: {}", text.to_string_lossy())
    }
}

impl ops::Deref for Runtime {
    type Target = Functions;

    fn deref(&self) -> &Functions {
        &self.functions
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        if !crate::fault::has_lost_gpus() {
            // SAFETY: everything that was made through this count has been released.
            let _ = unsafe { self.hsa_shut_down() };
        }
    }
}

fn code(failure: Failure) -> Code {
    match failure.status {
        HSA_STATUS_ERROR_INVALID_ARGUMENT => Code::InvalidArgument,
        HSA_STATUS_ERROR_OUT_OF_RESOURCES | HSA_STATUS_ERROR_INVALID_ALLOCATION => {
            Code::OutOfResources
        }
        HSA_STATUS_ERROR_INVALID_CODE_OBJECT
        | HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS
        | HSA_STATUS_ERROR_INVALID_ISA
        | HSA_STATUS_ERROR_INVALID_ISA_NAME
        | HSA_STATUS_ERROR_VARIABLE_UNDEFINED => Code::InvalidBinary,
        _ => Code::BackendFailure,
    }
}

/// A type that any bytes are a value of, and of which [`ask`] has room for one.
pub(crate) trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for u16 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for [u16; 3] {}
impl Plain for [u32; 3] {}
impl Plain for [u32; 4] {}
impl Plain for [u8; 64] {}

/// The value that a query writes through an untyped pointer, which has room for 64 bytes.
pub(crate) fn ask<T: Plain>(query: impl FnOnce(*mut c_void) -> Outcome) -> Outcome<T> {
    let mut room = [0u64; 8];
    query(room.as_mut_ptr().cast())?;
    // SAFETY: see `Plain`.
    Ok(unsafe { room.as_ptr().cast::<T>().read() })
}

/// Turns the refusal of an attribute that is newer than the runtime into `None`.
pub(crate) fn if_known<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(failure) if failure.status == HSA_STATUS_ERROR_INVALID_ARGUMENT => Ok(None),
        outcome => outcome.map(Some),
    }
}

type Visit<T> = Option<unsafe extern "C" fn(T, *mut c_void) -> hsa_status_t>;

/// The items that one of the runtime's iterators visits.
pub(crate) fn collect<T>(
    iterate: impl FnOnce(Visit<T>, *mut c_void) -> Outcome,
) -> Outcome<Vec<T>> {
    unsafe extern "C" fn push<T>(item: T, items: *mut c_void) -> hsa_status_t {
        // SAFETY: this is the vector below.
        unsafe { (*items.cast::<Vec<T>>()).push(item) };
        HSA_STATUS_SUCCESS
    }
    let mut items = Vec::new();
    iterate(Some(push::<T>), (&raw mut items).cast()).map(|()| items)
}

impl Version {
    /// For the platform, where LLVM's `llvm-offload-device-info` offers only 24 bytes.
    pub(crate) fn brief(self) -> String {
        let Self { hsa: [a, b], extension: [c, d] } = self;
        format!("HSA {a}.{b}, AMD {c}.{d}")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hsa: [a, b], extension: [c, d] } = self;
        write!(f, "HSA {a}.{b}, AMD extension {c}.{d}")
    }
}
