//! The C API with results in place of output parameters, and addresses as numbers.

extern crate offload_capi;

use crate::SIMULATED;
pub use offload_sys::*;
use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::ptr::null_mut;

pub type Device = ol_device_handle_t;
pub type Queue = ol_queue_handle_t;
pub type Failure = (ol_errc_t, String);
pub type Result<T = ()> = std::result::Result<T, Failure>;

pub const NOW: Queue = null_mut();
pub const KINDS: [ol_alloc_type_t; 3] =
    [OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED];

pub fn check(result: ol_result_t) -> Result {
    let Some(error) = (unsafe { result.as_ref() }) else { return Ok(()) };
    Err((error.Code, unsafe { CStr::from_ptr(error.Details) }.to_string_lossy().into_owned()))
}

/// The value that a call writes through its last parameter.
pub fn output<T>(call: impl FnOnce(*mut T) -> ol_result_t) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    check(call(value.as_mut_ptr())).map(|()| unsafe { value.assume_init() })
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, code: ol_errc_t, words: &[&str]) {
    let (found, text) = result.err().expect("the call should fail");
    assert!(found == code && words.iter().all(|word| text.contains(word)), "{found:?}: {text}");
}

pub fn text(call: impl FnOnce(usize, *mut c_void) -> ol_result_t) -> String {
    let bytes: [u8; 1024] = output(|to: *mut [u8; 1024]| call(1024, to.cast())).unwrap();
    CStr::from_bytes_until_nul(&bytes).unwrap().to_string_lossy().into_owned()
}

pub fn device_info<T>(device: Device, property: ol_device_info_t) -> T {
    output(|to: *mut T| unsafe { olGetDeviceInfo(device, property, size_of::<T>(), to.cast()) })
        .unwrap()
}

pub unsafe extern "C" fn collect<T>(item: T, all: *mut c_void) -> bool {
    unsafe { (*all.cast::<Vec<T>>()).push(item) };
    true
}

/// An address, and the device that it is passed with.
#[derive(Clone, Copy)]
pub struct Buffer(pub usize, pub Device);

impl Buffer {
    pub fn at(self, offset: usize) -> Self {
        Self(self.0 + offset, self.1)
    }

    pub fn free(self) -> Result {
        check(unsafe { olMemFree(self.0 as _) })
    }
}

/// The library, from `olInit` until this is dropped.
pub struct Runtime {
    pub gpus: Vec<Device>,
    pub cpu: Device,
    pub host: Device,
}

impl Runtime {
    pub fn start() -> Self {
        let mut gpus = Vec::<Device>::new();
        check(unsafe { olInit() }).unwrap();
        check(unsafe { olIterateDevices(Some(collect), (&raw mut gpus).cast()) }).unwrap();
        let (host, cpu) = (gpus.pop().unwrap(), gpus.pop().unwrap());
        Self { gpus, cpu, host }
    }

    pub fn pageable(&self, bytes: &mut [u8]) -> Buffer {
        Buffer(bytes.as_mut_ptr() as usize, self.host)
    }

    pub fn write(&self, to: Buffer, bytes: &[u8]) -> Result {
        copy(NOW, to, Buffer(bytes.as_ptr() as usize, self.host), bytes.len())
    }

    pub fn read(&self, from: Buffer, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        copy(NOW, self.pageable(&mut bytes), from, size).map(|()| bytes)
    }

    pub fn read_word(&self, from: Buffer) -> Result<u32> {
        Ok(u32::from_le_bytes(self.read(from, 4)?.try_into().unwrap()))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            check(unsafe { olShutDown() }).unwrap();
        }
    }
}

pub fn allocate(device: Device, kind: ol_alloc_type_t, size: usize) -> Result<Buffer> {
    output(|to| unsafe { olMemAlloc(device, kind, size, to) }).map(|at| Buffer(at as usize, device))
}

pub fn register(device: Device, memory: Buffer, size: usize) -> Result {
    output(|to| unsafe { olMemRegister(device, memory.0 as _, size, 0, to) }).map(drop)
}

pub fn unregister(device: Device, memory: Buffer) -> Result {
    check(unsafe { olMemUnregister(device, memory.0 as _) })
}

pub fn copy(queue: Queue, to: Buffer, from: Buffer, size: usize) -> Result {
    check(unsafe { olMemcpy(queue, to.0 as _, to.1, from.0 as _, from.1, size) })
}

pub fn fill(queue: Queue, to: Buffer, pattern: &[u8], size: usize) -> Result {
    check(unsafe { olMemFill(queue, to.0 as _, pattern.len(), pattern.as_ptr().cast(), size) })
}

pub fn queue(device: Device) -> Result<Queue> {
    output(|to| unsafe { olCreateQueue(device, to) })
}

pub fn sync(queue: Queue) -> Result {
    check(unsafe { olSyncQueue(queue) })
}

pub fn event(queue: Queue) -> Result<ol_event_handle_t> {
    output(|to| unsafe { olCreateEvent(queue, to) })
}

pub fn sync_event(event: ol_event_handle_t) -> Result {
    check(unsafe { olSyncEvent(event) })
}

pub fn timed_event(queue: Queue) -> Result<ol_event_handle_t> {
    output(|to| unsafe { olxCreateEvent(queue, OLX_EVENT_FLAGS_ENABLE_PROFILING, to) })
}

pub fn milliseconds(start: ol_event_handle_t, end: ol_event_handle_t) -> Result<f32> {
    output(|to| unsafe { olxGetEventElapsedTime(start, end, to) })
}

pub fn native_queue(queue: Queue) -> Result<usize> {
    output(|to| unsafe { olxGetQueueNativeHandle(queue, to) }).map(|it| it as usize)
}

pub fn native_event(event: ol_event_handle_t) -> Result<usize> {
    output(|to| unsafe { olxGetEventNativeHandle(event, to) }).map(|it| it as usize)
}

/// Each side is its start and its two pitches.
pub fn copy_rows(queue: Queue, to: [usize; 3], from: [usize; 3], [x, y, z]: [usize; 3]) -> Result {
    let ([to, to_row, to_slice], [from, row, slice]) = (to, from);
    check(unsafe { olxMemcpy3D(queue, to as _, to_row, to_slice, from as _, row, slice, x, y, z) })
}

pub fn prefetch(queue: Queue, memory: Buffer, size: usize, to: olx_mem_migration_flag_t) -> Result {
    check(unsafe { olxMemPrefetch(queue, 1, &mut (memory.0 as _), &size, to.0 as _) })
}

pub fn allocate_exportable(device: Device, size: usize) -> Result<Buffer> {
    let address = output(|to| unsafe { olxMemAllocExportable(device, size, to) })?;
    Ok(Buffer(address as usize, device))
}

pub fn export(memory: Buffer) -> Result<OwnedFd> {
    let number = output(|to| unsafe { olxMemExport(memory.0 as _, to, null_mut()) })?;
    Ok(unsafe { OwnedFd::from_raw_fd(number) })
}

pub fn import(
    device: Device,
    kind: olx_external_memory_t,
    file: &impl AsRawFd,
    size: usize,
) -> Result<Buffer> {
    let address = output(|to| unsafe { olxMemImport(device, kind, file.as_raw_fd(), size, to) })?;
    Ok(Buffer(address as usize, device))
}

pub fn adopt(memory: Buffer, kind: ol_alloc_type_t, size: usize) -> Result {
    check(unsafe { olxMemAdopt(memory.1, kind, memory.0 as _, size) })
}

/// Puts the later work of `queue` behind what is in `other` now.
pub fn follow(queue: Queue, other: Queue) -> Result {
    let mut event = event(other)?;
    check(unsafe { olWaitEvents(queue, &mut event, 1) })?;
    check(unsafe { olDestroyEvent(event) })
}

pub fn host_function<F: FnOnce() + 'static>(queue: Queue, function: F) -> Result {
    unsafe extern "C" fn call<F: FnOnce()>(function: *mut c_void) {
        (unsafe { Box::from_raw(function.cast::<F>()) })();
    }
    let function = Box::into_raw(Box::new(function));
    check(unsafe { olLaunchHostFunction(queue, Some(call::<F>), function.cast()) })
}

#[derive(Clone, Copy)]
pub struct Program(pub ol_program_handle_t, pub Device);

impl Program {
    pub fn load(device: Device, image: &[u8]) -> Result<Self> {
        let (bytes, size) = (image.as_ptr().cast(), image.len());
        output(|to| unsafe { olCreateProgram(device, bytes, size, to) }).map(|it| Self(it, device))
    }

    /// `kernels.c`, with real results.
    pub fn standard(device: Device) -> Result<Self> {
        Self::load(device, &(SIMULATED.standard_image)())
    }

    pub fn symbol(self, name: &CStr, kind: ol_symbol_kind_t) -> Result<ol_symbol_handle_t> {
        output(|to| unsafe { olGetSymbol(self.0, name.as_ptr(), kind, to) })
    }

    pub fn variable(self, name: &CStr) -> Result<Buffer> {
        let symbol = self.symbol(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE)?;
        let property = OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS;
        let address =
            output(|to: *mut usize| unsafe { olGetSymbolInfo(symbol, property, 8, to.cast()) });
        Ok(Buffer(address?, self.1))
    }

    /// Launches one group of one thread, with a word for each argument.
    pub fn run(self, queue: Queue, name: &CStr, words: &[usize]) -> Result {
        self.launch(queue, name, words, (1, 0))
    }

    pub fn launch(self, queue: Queue, name: &CStr, words: &[usize], shape: (u32, usize)) -> Result {
        launch(queue, self.1, self.symbol(name, OL_SYMBOL_KIND_KERNEL)?, words, shape)
    }

    /// Launches `meet` cooperatively, with that many groups or else with the most, and gives them.
    pub fn meet(self, queue: Queue, mut words: [usize; 2], groups: Option<u32>) -> Result<u32> {
        let (kernel, mut shape) = (self.symbol(c"meet", OL_SYMBOL_KIND_KERNEL)?, one_group(1, 0));
        let most = output(|to| unsafe {
            olxGetKernelMaxCooperativeGroupCount(self.1, kernel, &shape, to)
        })?;
        shape.NumGroups.x = groups.unwrap_or(most);
        let options =
            [OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, OLX_KERNEL_LAUNCH_PROP_TYPE_NONE].map(
                |r#type| olx_kernel_launch_prop_t { r#type, data: std::ptr::from_ref(&true) as _ },
            );
        let mut pointers = words.each_mut().map(|word| std::ptr::from_mut(word).cast());
        let (options, pointers, sizes) = (options.as_ptr(), pointers.as_mut_ptr(), [8; 2]);
        check(unsafe {
            olxLaunchKernel(queue, self.1, kernel, &shape, options, 2, pointers, sizes.as_ptr())
        })?;
        Ok(shape.NumGroups.x)
    }

    pub fn destroy(self) -> Result {
        check(unsafe { olDestroyProgram(self.0) })
    }
}

pub fn one_group(x: u32, shared: usize) -> ol_kernel_launch_size_args_t {
    ol_kernel_launch_size_args_t {
        Dimensions: 1,
        NumGroups: ol_dimensions_t { x: 1, y: 1, z: 1 },
        GroupSize: ol_dimensions_t { x, y: 1, z: 1 },
        DynSharedMemory: shared,
    }
}

/// Launches one group of `x` threads.
pub fn launch(
    queue: Queue,
    device: Device,
    kernel: ol_symbol_handle_t,
    words: &[usize],
    (x, shared): (u32, usize),
) -> Result {
    let shape = one_group(x, shared);
    let (bytes, size) = (words.as_ptr().cast(), size_of_val(words));
    check(unsafe { olLaunchKernel(queue, device, kernel, bytes, size, &shape) })
}
