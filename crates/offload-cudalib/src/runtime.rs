//! The calls of the CUDA runtime API that the libraries make, and their own kernels.

use offload_kernel_abi::unit::{self, Symbol, Unit};
use parking_lot::Mutex;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::Once;
use std::{fmt, ptr};

const NO_KERNEL_IMAGE: Error = Error(209);
const MULTIPROCESSOR_COUNT: c_uint = 16;
const COPY_BY_ADDRESS: c_uint = 4;

/// A `cudaError_t`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Error(c_uint);

/// A `cudaStream_t`. The runtime looks it up, so any value is safe to pass.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Stream(usize);

#[repr(C)]
struct Dim3(c_uint, c_uint, c_uint);

type Result<T = ()> = std::result::Result<T, Error>;

unsafe extern "C" {
    /// The size of the image of the library's `kernels/`, and then the image. `xtask` links it in.
    static offload_library_image: u64;

    fn __offloadRegisterUnit(unit: &'static Unit);
    fn __offloadUnregisterUnit(unit: &'static Unit);
    safe fn cudaGetDevice(device: &mut c_int) -> Error;
    safe fn cudaDeviceGetAttribute(value: &mut c_int, name: c_uint, device: c_int) -> Error;
    safe fn cudaGetErrorString(error: Error) -> *const c_char;
    safe fn cudaGetLastError() -> Error;
    safe fn cudaStreamSynchronize(stream: Stream) -> Error;
    safe fn cudaMalloc(address: &mut usize, size: usize) -> Error;
    safe fn cudaFree(address: usize) -> Error;
    safe fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: &mut c_int,
        kernel: *const c_void,
        threads: c_int,
        shared_bytes: usize,
    ) -> Error;
    fn cudaLaunchKernel(
        kernel: *const c_void,
        grid: Dim3,
        block: Dim3,
        arguments: *const *const c_void,
        shared_bytes: usize,
        stream: Stream,
    ) -> Error;
    fn cudaMemcpy2D(_: usize, _: usize, _: usize, _: usize, _: usize, _: usize, _: c_uint)
    -> Error;
    fn cudaMemcpy2DAsync(
        to: usize,
        to_pitch: usize,
        from: usize,
        from_pitch: usize,
        width: usize,
        height: usize,
        kind: c_uint,
        stream: Stream,
    ) -> Error;
}

impl Error {
    fn check(self) -> Result {
        if self.0 == 0 { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the runtime has a static string for any number.
        f.write_str(&unsafe { CStr::from_ptr(cudaGetErrorString(*self)) }.to_string_lossy())
    }
}

impl Stream {
    /// Waits for its work.
    pub fn wait(self) -> Result {
        cudaStreamSynchronize(self).check()
    }
}

/// The calling thread's device.
pub fn current_device() -> Result<c_int> {
    let mut device = 0;
    cudaGetDevice(&mut device).check().map(|()| device)
}

/// How many multiprocessors that has. The CPU device has one for each worker.
pub fn multiprocessors() -> Result<u32> {
    let mut count = 0;
    cudaDeviceGetAttribute(&mut count, MULTIPROCESSOR_COUNT, current_device()?).check()?;
    Ok(count as u32)
}

/// Copies `height` rows of `width` bytes. Each side is an address and the distance between its rows.
///
/// # Safety
///
/// As for `cudaMemcpy2D`, or with a stream `cudaMemcpy2DAsync`.
pub unsafe fn copy_rows(
    (to, to_pitch): (usize, usize),
    (from, from_pitch): (usize, usize),
    [width, height]: [usize; 2],
    stream: Option<Stream>,
) -> Result {
    let kind = COPY_BY_ADDRESS;
    // SAFETY: the caller vouches for both sides.
    unsafe {
        match stream {
            None => cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind),
            Some(it) => cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, it),
        }
    }
    .check()
}

/// Memory of a device. To drop it waits for that device.
pub struct Allocation(usize);

impl Allocation {
    /// Allocates on the current device.
    pub fn new(size: usize) -> Result<Self> {
        let mut address = 0;
        cudaMalloc(&mut address, size).check().map(|()| Self(address))
    }

    /// Where it starts.
    pub fn address(&self) -> usize {
        self.0
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        cudaFree(self.0);
    }
}

struct Registered(&'static Unit);

// SAFETY: a unit, and all that it points to, never changes.
unsafe impl Send for Registered {}

static UNITS: Mutex<Vec<Registered>> = Mutex::new(Vec::new());

/// Runs after the program's destructors and before the runtime's, so that the leak check finds none of our code.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn end() {
        // The child of a `fork` may have inherited the lock.
        for Registered(unit) in UNITS.try_lock().iter().flat_map(|all| all.iter()) {
            // SAFETY: it was registered.
            unsafe { __offloadUnregisterUnit(unit) };
        }
    }
    end
};

/// One of the library's kernels, which takes one struct.
pub struct Kernel {
    name: &'static CStr,
    registration: Once,
}

impl Kernel {
    /// It is `extern "C"`, and has this name.
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, registration: Once::new() }
    }

    /// What the runtime knows it by. A program sees only the devices that all code so far was built for,
    /// so a library's code is registered late, when the list of devices has been made.
    fn address(&'static self) -> Result<*const c_void> {
        let host = ptr::from_ref(self).cast();
        if !self.registration.is_completed() {
            current_device()?;
        }
        self.registration.call_once(|| {
            let symbol = Symbol { host, name: self.name.as_ptr(), kind: unit::KERNEL };
            let unit = Unit {
                version: unit::VERSION,
                is_hip: 0,
                image: &raw const offload_library_image,
                symbols: Box::leak(Box::new(symbol)),
                symbol_count: 1,
            };
            let unit: &'static Unit = Box::leak(Box::new(unit));
            // SAFETY: the unit is as `ol-nvcc` makes them, and the library is never unloaded.
            unsafe { __offloadRegisterUnit(unit) };
            UNITS.lock().push(Registered(unit));
            // The linker takes from an archive only what is referred to.
            std::hint::black_box(&AT_EXIT);
        });
        Ok(host)
    }

    /// Whether it has code for the current device.
    pub fn fits_device(&'static self) -> Result<bool> {
        match cudaOccupancyMaxActiveBlocksPerMultiprocessor(&mut 0, self.address()?, 1, 0) {
            NO_KERNEL_IMAGE => {
                // A program that then does without the library must not find this error later.
                cudaGetLastError();
                Ok(false)
            }
            other => other.check().map(|()| true),
        }
    }

    /// Adds a launch to a stream.
    ///
    /// # Safety
    ///
    /// `T` must have the layout of its parameter, and the kernel must be sound with this value.
    pub unsafe fn launch<T>(
        &'static self,
        stream: Stream,
        [blocks, threads]: [u32; 2],
        argument: &T,
    ) -> Result {
        let (grid, block) = (Dim3(blocks, 1, 1), Dim3(threads, 1, 1));
        let arguments = [ptr::from_ref(argument).cast()];
        // SAFETY: the caller vouches for the argument.
        unsafe { cudaLaunchKernel(self.address()?, grid, block, arguments.as_ptr(), 0, stream) }
            .check()
    }
}
