//! liboffload's calls, with `Result`s.

use crate::rect::Axis;
use crate::report::{Result, error};
use offload_sys::*;
use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

/// A handle is a number that liboffload looks up, so any value is safe to pass from any thread.
macro_rules! handles {
    ($($name:ident($raw:ty);)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name(pub usize);

        impl $name {
            fn raw(self) -> $raw {
                self.0 as $raw
            }
        }
    )*};
}

handles! {
    Platform(ol_platform_handle_t);
    Device(ol_device_handle_t);
    Program(ol_program_handle_t);
    Symbol(ol_symbol_handle_t);
    Queue(ol_queue_handle_t);
}

#[inline]
fn check(result: ol_result_t) -> Result {
    #[cold]
    fn failure(record: &ol_error_struct_t) -> Result {
        // SAFETY: a record's details are a C string.
        Err(error!("{}", unsafe { CStr::from_ptr(record.Details) }.to_string_lossy()))
    }
    // SAFETY: a result is null or a record that lives for ever.
    unsafe { result.as_ref() }.map_or(Ok(()), failure)
}

/// Gives what `call` writes when it succeeds. `T` must be plain data.
#[inline]
fn output<T: Copy>(call: impl FnOnce(*mut T) -> ol_result_t) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    check(call(value.as_mut_ptr()))?;
    // SAFETY: the call has written a `T`.
    Ok(unsafe { value.assume_init() })
}

/// Gives the string that `get` writes into a buffer of `size` bytes.
fn string(size: usize, get: impl FnOnce(*mut c_void) -> ol_result_t) -> Result<CString> {
    let mut bytes = vec![0u8; size];
    check(get(bytes.as_mut_ptr().cast()))?;
    Ok(CStr::from_bytes_until_nul(&bytes).unwrap_or_default().into())
}

pub fn init() -> Result {
    // SAFETY: it has no preconditions.
    check(unsafe { olInit() })
}

/// Every device, the host among them.
pub fn devices() -> Result<Vec<Device>> {
    unsafe extern "C" fn visit(device: ol_device_handle_t, list: *mut c_void) -> bool {
        // SAFETY: `devices` passes its vector.
        unsafe { (*list.cast::<Vec<Device>>()).push(Device(device as usize)) };
        true
    }
    let mut list = Vec::new();
    // SAFETY: the callback gets the vector that it expects.
    check(unsafe { olIterateDevices(Some(visit), (&raw mut list).cast()) })?;
    Ok(list)
}

pub fn host() -> Result<Device> {
    // SAFETY: the output is valid.
    output(|to| unsafe { olxGetHostDevice(to) }).map(|device| Device(device as usize))
}

impl Platform {
    pub fn backend(self) -> Result<ol_platform_backend_t> {
        // SAFETY: the output has the size given.
        output(|to: *mut ol_platform_backend_t| unsafe {
            olGetPlatformInfo(self.raw(), OL_PLATFORM_INFO_BACKEND, 4, to.cast())
        })
    }
}

impl Device {
    pub fn property<T: Copy>(self, name: ol_device_info_t) -> Result<T> {
        // SAFETY: the output has the size given.
        output(|to: *mut T| unsafe { olGetDeviceInfo(self.raw(), name, size_of::<T>(), to.cast()) })
    }

    pub fn text(self, name: ol_device_info_t) -> Result<CString> {
        // SAFETY: each output has the size given.
        unsafe {
            let size = output(|size| olGetDeviceInfoSize(self.raw(), name, size))?;
            string(size, |to| olGetDeviceInfo(self.raw(), name, size, to))
        }
    }

    /// Its name and architecture, for a message.
    pub fn describe(self) -> String {
        let [name, architecture] = [OL_DEVICE_INFO_NAME, OLX_DEVICE_INFO_ARCHITECTURE]
            .map(|property| self.text(property).unwrap_or_default());
        format!("{} ({})", name.to_string_lossy(), architecture.to_string_lossy())
    }

    pub fn platform(self) -> Result<Platform> {
        self.property(OL_DEVICE_INFO_PLATFORM).map(Platform)
    }

    pub fn fits(self, image: &[u8]) -> bool {
        // SAFETY: the slice and the output are valid.
        let valid = output(|valid| unsafe {
            olIsValidBinary(self.raw(), image.as_ptr().cast(), image.len(), valid)
        });
        valid.unwrap_or(false)
    }

    pub fn load(self, image: &[u8]) -> Result<Program> {
        // SAFETY: the slice and the output are valid.
        output(|to| unsafe { olCreateProgram(self.raw(), image.as_ptr().cast(), image.len(), to) })
            .map(|program| Program(program as usize))
    }

    /// The driver's names for the device and for its context.
    pub fn native(self) -> Result<(usize, usize)> {
        let mut context = null_mut();
        // SAFETY: both outputs are valid.
        let device =
            output(|to| unsafe { olxGetDeviceNativeHandle(self.raw(), to, &mut context) })?;
        Ok((device as usize, context as usize))
    }

    pub fn new_queue(self) -> Result<Queue> {
        // SAFETY: the output is valid.
        output(|to| unsafe { olCreateQueue(self.raw(), to) }).map(|queue| Queue(queue as usize))
    }

    pub fn allocate(self, kind: ol_alloc_type_t, size: usize) -> Result<usize> {
        // SAFETY: the output is valid.
        output(|to| unsafe { olMemAlloc(self.raw(), kind, size, to) }).map(|it| it as usize)
    }

    pub fn reaches(self, address: usize, size: usize) -> bool {
        // SAFETY: the address is not followed, and the output is valid.
        output(|to| unsafe { olxMemIsAccessible(self.raw(), address as _, size, to) })
            .unwrap_or(false)
    }

    /// # Safety
    ///
    /// The range must stay valid until it is unpinned.
    pub unsafe fn pin(self, address: usize, size: usize) -> Result<usize> {
        // SAFETY: the caller vouches for the range.
        output(|to| unsafe { olMemRegister(self.raw(), address as _, size, 0, to) })
            .map(|it| it as usize)
    }

    pub fn unpin(self, address: usize) -> Result {
        // SAFETY: the address is looked up, not followed.
        check(unsafe { olMemUnregister(self.raw(), address as _) })
    }

    /// Runs a kernel to its end.
    ///
    /// # Safety
    ///
    /// The kernel must be sound with these arguments.
    #[inline]
    pub unsafe fn launch<T>(
        self,
        kernel: Symbol,
        arguments: &[T],
        grid: &ol_kernel_launch_size_args_t,
    ) -> Result {
        let size = size_of_val(arguments);
        let data = if size == 0 { std::ptr::null() } else { arguments.as_ptr().cast() };
        // SAFETY: the pointers are valid, and the caller vouches for the kernel.
        check(unsafe { olLaunchKernel(null_mut(), self.raw(), kernel.raw(), data, size, grid) })
    }
}

impl Program {
    fn symbol(self, name: &CStr, kind: ol_symbol_kind_t) -> Result<Symbol> {
        // SAFETY: the name and the output are valid.
        output(|to| unsafe { olGetSymbol(self.raw(), name.as_ptr(), kind, to) })
            .map(|symbol| Symbol(symbol as usize))
    }

    pub fn kernel(self, name: &CStr) -> Result<Symbol> {
        self.symbol(name, OL_SYMBOL_KIND_KERNEL)
    }

    /// The address and size of a variable.
    pub fn variable(self, name: &CStr) -> Result<(usize, usize)> {
        let symbol = self.symbol(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE)?;
        let address = symbol.property(OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS)?;
        Ok((address, symbol.property(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE)?))
    }

    pub fn destroy(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olDestroyProgram(self.raw()) })
    }
}

impl Symbol {
    pub fn property<T: Copy>(self, name: ol_symbol_info_t) -> Result<T> {
        // SAFETY: the output has the size given.
        output(|to: *mut T| unsafe { olGetSymbolInfo(self.raw(), name, size_of::<T>(), to.cast()) })
    }
}

impl Queue {
    /// Work in it finishes before the call returns.
    pub const NONE: Self = Self(0);

    /// # Safety
    ///
    /// What liboffload did not allocate must be valid for `size` bytes until the fill has run.
    pub unsafe fn fill(self, address: usize, byte: u8, size: usize) -> Result {
        // SAFETY: the pattern is valid, and the caller vouches for the range.
        check(unsafe { olMemFill(self.raw(), address as _, 1, (&raw const byte).cast(), size) })
    }

    pub fn native(self) -> Result<usize> {
        // SAFETY: the output is valid.
        output(|to| unsafe { olxGetQueueNativeHandle(self.raw(), to) }).map(|it| it as usize)
    }

    /// Also waits for what others have added to the native queue.
    pub fn finish(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olSyncQueue(self.raw()) })
    }

    pub fn destroy(self) -> Result {
        // SAFETY: the handle is looked up.
        check(unsafe { olDestroyQueue(self.raw()) })
    }
}

/// An address, and the device whose memory it is.
#[derive(Clone, Copy)]
pub struct Place(pub Device, pub usize);

/// # Safety
///
/// What liboffload did not allocate must be valid for `size` bytes.
#[inline]
pub unsafe fn copy(to: Place, from: Place, size: usize) -> Result {
    // SAFETY: the caller vouches for the ranges.
    check(unsafe { olMemcpy(null_mut(), to.1 as _, to.0.raw(), from.1 as _, from.0.raw(), size) })
}

/// Copies slices of rows of `size` bytes. The axes' strides are the source's, then the destination's.
///
/// # Safety
///
/// What liboffload did not allocate must be valid host memory.
pub unsafe fn copy_rows([from, to]: [usize; 2], [slices, rows]: [Axis; 2], size: usize) -> Result {
    let ([from_row, to_row], [from_slice, to_slice]) = (rows.strides, slices.strides);
    let (to, from, rows, slices) = (to as _, from as _, rows.count, slices.count);
    // SAFETY: the caller vouches for the ranges.
    check(unsafe {
        olxMemcpy3D(
            null_mut(),
            to,
            to_row,
            to_slice,
            from,
            from_row,
            from_slice,
            size,
            rows,
            slices,
        )
    })
}

/// Whether `address` is in one of liboffload's allocations.
pub fn is_allocated(address: usize) -> bool {
    // SAFETY: the address is looked up, and the output has the size given.
    output(|to: *mut usize| unsafe { olGetMemInfo(address as _, OL_MEM_INFO_BASE, 8, to.cast()) })
        .is_ok()
}

/// The allocation of liboffload's that `address` is in.
pub fn allocation(address: usize) -> Option<std::ops::Range<usize>> {
    // SAFETY: the address is looked up, and the output has the size given.
    let get =
        |name| output(|to: *mut usize| unsafe { olGetMemInfo(address as _, name, 8, to.cast()) });
    let base = get(OL_MEM_INFO_BASE).ok()?;
    Some(base..base + get(OL_MEM_INFO_SIZE).ok()?)
}

pub fn free(address: usize) -> Result {
    // SAFETY: the address is looked up.
    check(unsafe { olMemFree(address as _) })
}
