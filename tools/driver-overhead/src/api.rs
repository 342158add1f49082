//! The operations through an implementation of the API.

use crate::symbols::symbols;
use crate::{ALLOCATION_BYTES, COPY_BYTES, KERNEL, Operation, Subject};
use anyhow::{Context, Result, bail};
use libloading::Library;
use offload_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::ptr::null_mut;

type Device = ol_device_handle_t;
type Queue = ol_queue_handle_t;
type Symbol = ol_symbol_handle_t;

symbols!(Api -> ol_result_t {
    olInit();
    olIterateDevices(ol_device_iterate_cb_t, *mut c_void);
    olGetDeviceInfo(Device, ol_device_info_t, usize, *mut ol_device_type_t);
    olCreateQueue(Device, *mut Queue);
    olSyncQueue(Queue);
    olCreateProgram(Device, *const c_char, usize, *mut ol_program_handle_t);
    olGetSymbol(ol_program_handle_t, *const c_char, ol_symbol_kind_t, *mut Symbol);
    olLaunchKernel(Queue, Device, Symbol, *const usize, usize, *const ol_kernel_launch_size_args_t);
    olMemAlloc(Device, ol_alloc_type_t, usize, *mut usize);
    olMemFree(usize);
    olMemcpy(Queue, usize, Device, usize, Device, usize);
    olCreateEvent(Queue, *mut ol_event_handle_t);
    olDestroyEvent(ol_event_handle_t);
});

pub struct Client {
    ol: Api,
    gpu: Device,
    host: Device,
    queue: Queue,
    kernel: Symbol,
    device_memory: usize,
    pinned: usize,
    pageable: [u8; COPY_BYTES],
}

/// # Safety
///
/// The result must have come from the API.
#[inline]
unsafe fn check(result: ol_result_t) -> Result<()> {
    // SAFETY: a result is null or points to a record, whose text is a C string.
    unsafe {
        let Some(error) = result.as_ref() else { return Ok(()) };
        bail!("a call failed: {}", CStr::from_ptr(error.Details).to_string_lossy())
    }
}

unsafe extern "C" fn collect(device: Device, devices: *mut c_void) -> bool {
    // SAFETY: `open` passes its vector.
    unsafe { (*devices.cast::<Vec<Device>>()).push(device) };
    true
}

impl Client {
    pub fn open(path: &Path, image: &'static [u8]) -> Result<Self> {
        let (mut queue, mut program, mut kernel) = (null_mut(), null_mut(), null_mut());
        let (mut devices, mut device_memory, mut pinned) = (Vec::<Device>::new(), 0, 0);
        // SAFETY: the library is never unloaded, and each call is as the header declares it.
        unsafe {
            let library =
                Library::new(path).with_context(|| format!("cannot open {}", path.display()))?;
            let ol = Api::load(&ManuallyDrop::new(library))?;
            check((ol.olInit)())?;
            check((ol.olIterateDevices)(Some(collect), (&raw mut devices).cast()))?;
            let find = |wanted: ol_device_type_t| {
                let found = devices.iter().copied().find(|&device| {
                    let mut kind = OL_DEVICE_TYPE_DEFAULT;
                    (ol.olGetDeviceInfo)(
                        device,
                        OL_DEVICE_INFO_TYPE,
                        size_of_val(&kind),
                        &mut kind,
                    );
                    kind == wanted
                });
                found.with_context(|| format!("{} has no device of {wanted:?}", path.display()))
            };
            let (gpu, host) = (find(OL_DEVICE_TYPE_GPU)?, find(OL_DEVICE_TYPE_HOST)?);
            check((ol.olCreateQueue)(gpu, &mut queue))?;
            check((ol.olCreateProgram)(gpu, image.as_ptr().cast(), image.len(), &mut program))?;
            check((ol.olGetSymbol)(program, KERNEL.as_ptr(), OL_SYMBOL_KIND_KERNEL, &mut kernel))?;
            check((ol.olMemAlloc)(gpu, OL_ALLOC_TYPE_DEVICE, COPY_BYTES, &mut device_memory))?;
            check((ol.olMemAlloc)(gpu, OL_ALLOC_TYPE_HOST, COPY_BYTES, &mut pinned))?;
            let pageable = [0; COPY_BYTES];
            Ok(Self { ol, gpu, host, queue, kernel, device_memory, pinned, pageable })
        }
    }
}

impl Subject for Client {
    fn repeat(&self, operation: Operation, count: usize) -> Result<()> {
        let Self { ref ol, gpu, host, queue, kernel, device_memory, .. } = *self;
        let one = ol_dimensions_t { x: 1, y: 1, z: 1 };
        let shape = ol_kernel_launch_size_args_t {
            Dimensions: 1,
            NumGroups: one,
            GroupSize: one,
            DynSharedMemory: 0,
        };
        let arguments = [device_memory, count];
        let (mut event, mut memory) = (null_mut(), 0);
        // SAFETY: the handles are live, and each buffer has `COPY_BYTES`.
        (0..count).try_for_each(|_| unsafe {
            let copy =
                |from| check((ol.olMemcpy)(queue, device_memory, gpu, from, host, COPY_BYTES));
            match operation {
                Operation::Launch => {
                    let (bytes, size) = (arguments.as_ptr(), size_of_val(&arguments));
                    check((ol.olLaunchKernel)(queue, gpu, kernel, bytes, size, &shape))
                }
                Operation::PinnedCopy => copy(self.pinned),
                Operation::PageableCopy => copy(self.pageable.as_ptr() as usize),
                Operation::Event => {
                    check((ol.olCreateEvent)(queue, &mut event))?;
                    check((ol.olDestroyEvent)(event))
                }
                Operation::AllocateAndFree => {
                    check((ol.olMemAlloc)(
                        gpu,
                        OL_ALLOC_TYPE_DEVICE,
                        ALLOCATION_BYTES,
                        &mut memory,
                    ))?;
                    check((ol.olMemFree)(memory))
                }
            }
        })
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { check((self.ol.olSyncQueue)(self.queue)) }
    }
}
