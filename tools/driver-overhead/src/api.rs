//! The operations through an implementation of the API.

use crate::symbols::symbols;
use crate::{ALLOCATION_BYTES, COPY_BYTES, Operation, Subject, kernel_name};
use anyhow::{Context, Result, bail};
use libloading::Library;
use offload_sys::*;
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_void};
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
    /// The operations use these in turn.
    objects: Vec<Objects>,
}

struct Objects {
    kernel: Symbol,
    device_memory: usize,
    pinned: usize,
    pageable: [u8; COPY_BYTES],
    event: Cell<ol_event_handle_t>,
    allocation: Cell<usize>,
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
    pub fn open(path: &Path, image: &'static [u8], count: usize) -> Result<Self> {
        let (mut queue, mut program, mut devices) = (null_mut(), null_mut(), Vec::<Device>::new());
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
            let allocate = |kind, size| {
                let mut address = 0;
                check((ol.olMemAlloc)(gpu, kind, size, &mut address)).map(|()| address)
            };
            let mut objects = Vec::new();
            for index in 0..count {
                let (name, mut kernel, mut event) =
                    (CString::new(kernel_name(index))?, null_mut(), null_mut());
                check((ol.olGetSymbol)(
                    program,
                    name.as_ptr(),
                    OL_SYMBOL_KIND_KERNEL,
                    &mut kernel,
                ))?;
                check((ol.olCreateEvent)(queue, &mut event))?;
                objects.push(Objects {
                    kernel,
                    device_memory: allocate(OL_ALLOC_TYPE_DEVICE, COPY_BYTES)?,
                    pinned: allocate(OL_ALLOC_TYPE_HOST, COPY_BYTES)?,
                    pageable: [0; COPY_BYTES],
                    event: event.into(),
                    allocation: allocate(OL_ALLOC_TYPE_DEVICE, ALLOCATION_BYTES)?.into(),
                });
            }
            Ok(Self { ol, gpu, host, queue, objects })
        }
    }
}

impl Subject for Client {
    fn repeat(&self, operation: Operation, count: usize) -> Result<()> {
        let Self { ref ol, gpu, host, queue, ref objects } = *self;
        let one = ol_dimensions_t { x: 1, y: 1, z: 1 };
        let shape = ol_kernel_launch_size_args_t {
            Dimensions: 1,
            NumGroups: one,
            GroupSize: one,
            DynSharedMemory: 0,
        };
        // SAFETY: the handles are live, and each buffer has `COPY_BYTES`.
        objects.iter().cycle().take(count).try_for_each(|next| unsafe {
            let Objects { kernel, device_memory, ref event, ref allocation, .. } = *next;
            let copy =
                |from| check((ol.olMemcpy)(queue, device_memory, gpu, from, host, COPY_BYTES));
            match operation {
                Operation::Launch => {
                    let arguments = [device_memory, count];
                    let (bytes, size) = (arguments.as_ptr(), size_of_val(&arguments));
                    check((ol.olLaunchKernel)(queue, gpu, kernel, bytes, size, &shape))
                }
                Operation::PinnedCopy => copy(next.pinned),
                Operation::PageableCopy => copy(next.pageable.as_ptr() as usize),
                Operation::Event => {
                    check((ol.olDestroyEvent)(event.get()))?;
                    check((ol.olCreateEvent)(queue, event.as_ptr()))
                }
                Operation::AllocateAndFree => {
                    check((ol.olMemFree)(allocation.get()))?;
                    let (kind, out) = (OL_ALLOC_TYPE_DEVICE, allocation.as_ptr());
                    check((ol.olMemAlloc)(gpu, kind, ALLOCATION_BYTES, out))
                }
            }
        })
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { check((self.ol.olSyncQueue)(self.queue)) }
    }
}
