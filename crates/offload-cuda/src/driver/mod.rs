//! Opening the driver, and putting its failures into words.

#[rustfmt::skip]
pub(crate) mod ffi;
mod handle;

use ffi::*;
use libloading::Library;
pub(crate) use offload_gpu::{Failure, Outcome};
use offload_hal::{Code, Error};
use std::ffi::{CStr, c_char, c_int};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fmt, ops, process, ptr};

const LIBRARY: &str = "libcuda.so.1";
/// The first version with all of [`Functions`].
const OLDEST: Version = Version(11040);
/// The first with [`ParameterFunctions`].
const WITH_PARAMETERS: Version = Version(12040);

/// The process that initialised the driver, or 0. A child of `fork` finds its parent here.
static INITIALISED_BY: AtomicU32 = AtomicU32::new(0);

/// The CUDA version that a driver supports, as 1000 times the major plus 10 times the minor.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Version(c_int);

/// An initialised driver.
pub(crate) struct Driver {
    functions: Functions,
    pub(crate) parameters: Option<ParameterFunctions>,
    pub(crate) version: Version,
}

impl Driver {
    /// Fails with the reason why this machine has no usable driver.
    pub(crate) fn open() -> Result<Self, String> {
        let initialised_by = INITIALISED_BY.load(Ordering::Relaxed);
        if ![0, process::id()].contains(&initialised_by) {
            return Err("the NVIDIA driver was initialised before this process was forked, and \
                        only works in the parent"
                .into());
        }
        // SAFETY: NVIDIA's library may be loaded at any time. It is never unloaded, because it
        // starts threads and registers exit handlers.
        let library = unsafe { Library::new(LIBRARY) }.map(ManuallyDrop::new).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("cannot open the NVIDIA driver: {cause}")
        })?;
        let version = Version::of(&library)?;
        let functions = Functions::find(&library)
            .map_err(|name| format!("{LIBRARY} (CUDA {version}) lacks the function {name}"))?;
        let parameters =
            ParameterFunctions::find(&library).ok().filter(|_| version >= WITH_PARAMETERS);
        let driver = Self { functions, parameters, version };

        INITIALISED_BY.store(process::id(), Ordering::Relaxed);
        // SAFETY: the flags must be 0.
        if let Err(failure) = unsafe { driver.cuInit(0) } {
            INITIALISED_BY.store(initialised_by, Ordering::Relaxed);
            return Err(driver.explain(failure));
        }
        Ok(driver)
    }

    /// The call, and the driver's own name and text for what went wrong.
    pub(crate) fn explain(&self, Failure { call, status }: Failure) -> String {
        let (mut name, mut text) = (ptr::null(), ptr::null());
        // SAFETY: each call writes at most one pointer, to a static string.
        let (name, text) = unsafe {
            let _ = self.cuGetErrorName(status, &mut name);
            let _ = self.cuGetErrorString(status, &mut text);
            let read = |text: *const c_char| text.as_ref().map(|_| CStr::from_ptr(text));
            (read(name).unwrap_or(c"error"), read(text).unwrap_or(c"the driver has no text for it"))
        };
        let (name, text) = (name.to_string_lossy(), text.to_string_lossy());
        format!("{call} failed with {name} ({status}): {text}")
    }

    /// A failure as the API reports it, followed by `more`.
    #[cold]
    pub(crate) fn error(&self, failure: Failure, more: &str) -> Error {
        let text = self.explain(failure);
        Error::new(code(failure), "the CUDA driver reported {}", format_args!("{text}{more}"))
    }
}

impl ops::Deref for Driver {
    type Target = Functions;

    fn deref(&self) -> &Functions {
        &self.functions
    }
}

/// Whether the context is beyond use, and its pending work will never run.
pub(crate) fn is_fatal(failure: Failure) -> bool {
    matches!(
        failure.status,
        CUDA_ERROR_DEINITIALIZED
            | CUDA_ERROR_ECC_UNCORRECTABLE
            | CUDA_ERROR_NVLINK_UNCORRECTABLE
            | CUDA_ERROR_CONTAINED
            | CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_CONTEXT_IS_DESTROYED
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_HARDWARE_STACK_ERROR
            ..=CUDA_ERROR_LAUNCH_FAILED | CUDA_ERROR_TENSOR_MEMORY_LEAK
    )
}

/// Whether the call was refused because some stream of the process is being captured.
pub(crate) fn is_of_capture(failure: Failure) -> bool {
    (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED..=CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD)
        .contains(&failure.status)
}

fn code(failure: Failure) -> Code {
    match failure.status {
        CUDA_ERROR_INVALID_VALUE => Code::InvalidArgument,
        CUDA_ERROR_OUT_OF_MEMORY
        | CUDA_ERROR_DEVICE_UNAVAILABLE
        | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => Code::OutOfResources,
        CUDA_ERROR_INVALID_IMAGE
        | CUDA_ERROR_NO_BINARY_FOR_GPU
        | CUDA_ERROR_INVALID_PTX
        | CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | CUDA_ERROR_INVALID_SOURCE
        | CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => Code::InvalidBinary,
        CUDA_ERROR_JIT_COMPILER_NOT_FOUND
        | CUDA_ERROR_JIT_COMPILATION_DISABLED
        | CUDA_ERROR_NOT_SUPPORTED => Code::Unsupported,
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => Code::InvalidSize,
        CUDA_ERROR_NOT_FOUND => Code::NotFound,
        _ => Code::BackendFailure,
    }
}

/// One of the driver's structures, whose unused fields must be zero.
pub(crate) trait Description {}

impl Description for CUDA_EXTERNAL_MEMORY_BUFFER_DESC {}
impl Description for CUDA_EXTERNAL_MEMORY_HANDLE_DESC {}
impl Description for CUDA_MEMCPY3D {}
impl Description for CUmemAllocationProp {}

pub(crate) fn zeroed<T: Description>() -> T {
    // SAFETY: these hold only integers and raw pointers.
    unsafe { std::mem::zeroed() }
}

/// Turns one status, which is an answer rather than a failure, into `None`.
pub(crate) fn unless<T>(status: CUresult, outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(failure) if failure.status == status => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Version {
    /// Asked before any other function is looked for, so that an old driver is called old.
    fn of(library: &Library) -> Result<Self, String> {
        let mut version = Self(0);
        // SAFETY: the function has this type and writes one integer.
        let status = unsafe {
            library
                .get::<unsafe extern "C" fn(*mut c_int) -> CUresult>(b"cuDriverGetVersion\0")
                .map_err(|_| format!("{LIBRARY} lacks the function cuDriverGetVersion"))?(
                &mut version.0,
            )
        };
        match status {
            CUDA_SUCCESS if version >= OLDEST => Ok(version),
            CUDA_SUCCESS => Err(format!(
                "the NVIDIA driver supports CUDA {version}; {OLDEST} or later is needed"
            )),
            CUDA_ERROR_STUB_LIBRARY => {
                Err(format!("{LIBRARY} is the CUDA toolkit's stub for linking, not a driver"))
            }
            _ => Err(format!("cuDriverGetVersion failed with error {status}")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 1000, self.0 % 1000 / 10)
    }
}
