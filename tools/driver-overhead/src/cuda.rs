//! The operations as a program that uses the driver by itself makes them, with its context current.

use crate::symbols::symbols;
use crate::{ALLOCATION_BYTES, COPY_BYTES, KERNEL, Operation, Subject};
use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;

symbols!(Driver -> u32 {
    cuInit(u32);
    cuDeviceGetName(*mut u8, i32, i32);
    cuDevicePrimaryCtxRetain(*mut usize, i32);
    cuCtxSetCurrent(usize);
    cuStreamCreate(*mut usize, u32);
    cuStreamSynchronize(usize);
    cuModuleLoadDataEx(*mut usize, *const c_char, u32, *mut u32, *mut usize);
    cuModuleGetFunction(*mut usize, usize, *const c_char);
    cuLaunchKernel(usize, u32, u32, u32, u32, u32, u32, u32, usize, *mut *const usize, *mut usize);
    cuMemAlloc_v2(*mut usize, usize);
    cuMemFree_v2(usize);
    cuMemAllocHost_v2(*mut usize, usize);
    cuMemcpyHtoDAsync_v2(usize, usize, usize, usize);
    cuEventCreate(*mut usize, u32);
    cuEventRecord(usize, usize);
    cuEventDestroy_v2(usize);
});

pub struct Bare {
    cu: Driver,
    pub device_name: String,
    stream: usize,
    function: usize,
    device_memory: usize,
    pinned: usize,
    pageable: [u8; COPY_BYTES],
}

#[inline]
fn check(status: u32) -> Result<()> {
    ensure!(status == 0, "a driver call failed with error {status}");
    Ok(())
}

impl Bare {
    pub fn open(ptx: &CStr) -> Result<Self> {
        let [mut context, mut stream, mut module, mut function, mut device_memory, mut pinned] =
            [0; 6];
        let mut name = [0; 256];
        // SAFETY: the library is never unloaded, and each call is as NVIDIA's header declares it.
        unsafe {
            let library =
                ManuallyDrop::new(Library::new("libcuda.so.1").context("no NVIDIA driver")?);
            let cu = Driver::load(&library)?;
            check((cu.cuInit)(0))?;
            check((cu.cuDeviceGetName)(name.as_mut_ptr(), name.len() as i32, 0))?;
            check((cu.cuDevicePrimaryCtxRetain)(&mut context, 0))?;
            check((cu.cuCtxSetCurrent)(context))?;
            check((cu.cuStreamCreate)(&mut stream, NON_BLOCKING))?;
            check((cu.cuModuleLoadDataEx)(&mut module, ptx.as_ptr(), 0, null_mut(), null_mut()))?;
            check((cu.cuModuleGetFunction)(&mut function, module, KERNEL.as_ptr()))?;
            check((cu.cuMemAlloc_v2)(&mut device_memory, COPY_BYTES))?;
            check((cu.cuMemAllocHost_v2)(&mut pinned, COPY_BYTES))?;
            Ok(Self {
                cu,
                device_name: CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned(),
                stream,
                function,
                device_memory,
                pinned,
                pageable: [0; COPY_BYTES],
            })
        }
    }
}

impl Subject for Bare {
    fn repeat(&self, operation: Operation, count: usize) -> Result<()> {
        let Self { ref cu, stream, function, device_memory, .. } = *self;
        let mut arguments = [&raw const device_memory, &raw const count];
        let mut made = 0;
        // SAFETY: the handles are live, and each buffer has `COPY_BYTES`.
        (0..count).try_for_each(|_| unsafe {
            let copy =
                |from| check((cu.cuMemcpyHtoDAsync_v2)(device_memory, from, COPY_BYTES, stream));
            match operation {
                Operation::Launch => {
                    let (array, extra) = (arguments.as_mut_ptr(), null_mut());
                    check((cu.cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, stream, array, extra))
                }
                Operation::PinnedCopy => copy(self.pinned),
                Operation::PageableCopy => copy(self.pageable.as_ptr() as usize),
                Operation::Event => {
                    check((cu.cuEventCreate)(&mut made, DISABLE_TIMING))?;
                    check((cu.cuEventRecord)(made, stream))?;
                    check((cu.cuEventDestroy_v2)(made))
                }
                Operation::AllocateAndFree => {
                    check((cu.cuMemAlloc_v2)(&mut made, ALLOCATION_BYTES))?;
                    check((cu.cuMemFree_v2)(made))
                }
            }
        })
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        check(unsafe { (self.cu.cuStreamSynchronize)(self.stream) })
    }
}
