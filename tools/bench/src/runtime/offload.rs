//! liboffload's CPU device, through the installed library and compiler, with validation on.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Result, bail};
use offload_sys::*;

use super::{Argument, Handle, Runtime, Size};
use crate::compiler::Compiler;

c_api!(Api {
    olInit() -> ol_result_t;
    olIterateDevices(ol_device_iterate_cb_t, *mut c_void) -> ol_result_t;
    olGetDeviceInfo(ol_device_handle_t, ol_device_info_t, usize, *mut c_void) -> ol_result_t;
    olCreateProgram(ol_device_handle_t, *const c_void, usize, *mut ol_program_handle_t) -> ol_result_t;
    olGetSymbol(ol_program_handle_t, *const c_char, ol_symbol_kind_t, *mut ol_symbol_handle_t) -> ol_result_t;
    olMemAlloc(ol_device_handle_t, ol_alloc_type_t, usize, *mut *mut c_void) -> ol_result_t;
    olMemFree(*mut c_void) -> ol_result_t;
    olMemcpy(ol_queue_handle_t, *mut c_void, ol_device_handle_t, *const c_void, ol_device_handle_t, usize) -> ol_result_t;
    olMemFill(ol_queue_handle_t, *mut c_void, usize, *const c_void, usize) -> ol_result_t;
    olCreateQueue(ol_device_handle_t, *mut ol_queue_handle_t) -> ol_result_t;
    olSyncQueue(ol_queue_handle_t) -> ol_result_t;
    olLaunchKernel(ol_queue_handle_t, ol_device_handle_t, ol_symbol_handle_t, *const c_void, usize,
        *const ol_kernel_launch_size_args_t) -> ol_result_t;
    olLaunchHostFunction(ol_queue_handle_t, ol_host_function_cb_t, *mut c_void) -> ol_result_t;
    olCreateEvent(ol_queue_handle_t, *mut ol_event_handle_t) -> ol_result_t;
    olSyncEvent(ol_event_handle_t) -> ol_result_t;
    olDestroyEvent(ol_event_handle_t) -> ol_result_t;
});

/// Makes a call and turns its result into a `Result`.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each call passes live handles and buffers of the sizes that it states, and an
        // error record lives for ever.
        unsafe {
            match ($api.$function)($($argument),*).as_ref() {
                None => Ok(()),
                Some(error) => Err(anyhow::anyhow!("{}: {:?}", stringify!($function), CStr::from_ptr(error.Details))),
            }
        }
    };
}

pub struct Offload {
    api: &'static Api,
    olcc: Compiler,
    device: Handle<ol_device_impl_t>,
    host: Handle<ol_device_impl_t>,
    transfers: Handle<ol_queue_impl_t>,
}

pub struct Buffer(*mut c_void, &'static Api);

impl Drop for Buffer {
    fn drop(&mut self) {
        call!(self.1, olMemFree(self.0)).expect("it was allocated");
    }
}

pub struct Kernel {
    symbol: Handle<ol_symbol_impl_t>,
    arguments: Vec<u8>,
}

impl Offload {
    pub fn open(prefix: &Path, olcc: Compiler) -> Result<Self> {
        unsafe extern "C" fn collect(device: ol_device_handle_t, devices: *mut c_void) -> bool {
            // SAFETY: the user data is the vector below.
            unsafe { (*devices.cast::<Vec<ol_device_handle_t>>()).push(device) };
            true
        }
        let api = Api::open(&prefix.join("lib/liboffload.so.1"))?;
        let mut devices: Vec<ol_device_handle_t> = Vec::new();
        call!(api, olInit())?;
        call!(api, olIterateDevices(Some(collect), (&raw mut devices).cast()))?;
        let find = |wanted: ol_device_type_t| {
            for &device in &devices {
                let mut kind = wanted;
                call!(
                    api,
                    olGetDeviceInfo(
                        device,
                        OL_DEVICE_INFO_TYPE,
                        size_of_val(&kind),
                        (&raw mut kind).cast()
                    )
                )?;
                if kind == wanted {
                    return Ok(Handle(device));
                }
            }
            bail!("liboffload lists no device of type {wanted:?}")
        };
        let (device, host) = (find(OL_DEVICE_TYPE_CPU)?, find(OL_DEVICE_TYPE_HOST)?);
        let runtime = Self { api, olcc, device, host, transfers: Handle(null_mut()) };
        Ok(Self { transfers: runtime.queue()?, ..runtime })
    }
}

impl Runtime for Offload {
    type Buffer = Buffer;
    type Kernel = Kernel;
    type Queue = Handle<ol_queue_impl_t>;
    const HAS_HOST_FUNCTIONS: bool = true;

    fn build(&self, source: &str) -> Result<Kernel> {
        let image = self.olcc.image(source)?;
        let (mut program, mut symbol) = (null_mut(), null_mut());
        call!(
            self.api,
            olCreateProgram(self.device.0, image.as_ptr().cast(), image.len(), &mut program)
        )?;
        call!(self.api, olGetSymbol(program, c"run".as_ptr(), OL_SYMBOL_KIND_KERNEL, &mut symbol))?;
        Ok(Kernel { symbol: Handle(symbol), arguments: Vec::new() })
    }

    /// Buffers come first in every kernel, so no padding is needed.
    fn bind(&self, mut kernel: Kernel, arguments: Vec<Argument<Buffer>>) -> Result<Kernel> {
        for argument in arguments {
            match argument {
                Argument::Buffer(buffer) => {
                    kernel.arguments.extend((buffer.0 as usize).to_ne_bytes())
                }
                Argument::Number(number) => kernel.arguments.extend(number.to_ne_bytes()),
            }
        }
        Ok(kernel)
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let mut address = null_mut();
        call!(self.api, olMemAlloc(self.device.0, OL_ALLOC_TYPE_DEVICE, bytes, &mut address))?;
        Ok(Buffer(address, self.api))
    }

    fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let (buffer, from) = (self.allocate(size_of_val(words))?, words.as_ptr().cast());
        call!(
            self.api,
            olMemcpy(
                self.transfers.0,
                buffer.0,
                self.device.0,
                from,
                self.host.0,
                size_of_val(words)
            )
        )?;
        self.finish(&self.transfers).map(|()| buffer)
    }

    fn download(&self, buffer: &Buffer, length: usize) -> Result<Vec<u32>> {
        let mut words = vec![0u32; length];
        let to = words.as_mut_ptr().cast();
        call!(
            self.api,
            olMemcpy(self.transfers.0, to, self.host.0, buffer.0, self.device.0, 4 * length)
        )?;
        self.finish(&self.transfers).map(|()| words)
    }

    fn copy_or_fill(&self, to: &Buffer, from: Option<&Buffer>, bytes: usize) -> Result<()> {
        let (queue, device, pattern) = (self.transfers.0, self.device.0, 1.5f32);
        match from {
            Some(from) => call!(self.api, olMemcpy(queue, to.0, device, from.0, device, bytes))?,
            None => call!(self.api, olMemFill(queue, to.0, 4, (&raw const pattern).cast(), bytes))?,
        }
        self.finish(&self.transfers)
    }

    fn queue(&self) -> Result<Self::Queue> {
        let mut queue = null_mut();
        call!(self.api, olCreateQueue(self.device.0, &mut queue)).map(|()| Handle(queue))
    }

    fn launch(&self, queue: &Self::Queue, kernel: &Kernel, size: Size) -> Result<()> {
        let [groups, threads] =
            [size.grid, size.group].map(|[x, y]| ol_dimensions_t { x, y, z: 1 });
        let size = ol_kernel_launch_size_args_t {
            Dimensions: 2,
            NumGroups: groups,
            GroupSize: threads,
            DynSharedMemory: 0,
        };
        let (block, bytes) = (kernel.arguments.as_ptr().cast(), kernel.arguments.len());
        call!(
            self.api,
            olLaunchKernel(queue.0, self.device.0, kernel.symbol.0, block, bytes, &size)
        )
    }

    fn finish(&self, queue: &Self::Queue) -> Result<()> {
        call!(self.api, olSyncQueue(queue.0))
    }

    fn mark_and_wait(&self, queue: &Self::Queue) -> Result<()> {
        let mut event = null_mut();
        call!(self.api, olCreateEvent(queue.0, &mut event))?;
        call!(self.api, olSyncEvent(event))?;
        call!(self.api, olDestroyEvent(event))
    }

    fn host_function(&self, queue: &Self::Queue) -> Result<()> {
        extern "C" fn nothing(_: *mut c_void) {}
        call!(self.api, olLaunchHostFunction(queue.0, Some(nothing), null_mut()))
    }
}
