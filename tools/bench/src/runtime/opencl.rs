//! The CPU device of the one OpenCL runtime behind a library, with its default options.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Result, bail, ensure};

use super::{Argument, Handle, Runtime, Size};
use crate::compiler::DIALECT;

type Object = *mut c_void;
type Unused = *const c_void;

const DEVICE_TYPE_CPU: u64 = 2;
const MEM_READ_WRITE: u64 = 1;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const BLOCKING: u32 = 1;

c_api!(Api {
    clGetPlatformIDs(u32, *mut Object, Unused) -> i32;
    clGetDeviceIDs(Object, u64, u32, *mut Object, Unused) -> i32;
    clCreateContext(Unused, u32, *const Object, Unused, Unused, *mut i32) -> Object;
    clCreateCommandQueue(Object, Object, u64, *mut i32) -> Object;
    clCreateProgramWithSource(Object, u32, *const *const c_char, Unused, *mut i32) -> Object;
    clBuildProgram(Object, u32, *const Object, *const c_char, Unused, Unused) -> i32;
    clGetProgramBuildInfo(Object, Object, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateKernel(Object, *const c_char, *mut i32) -> Object;
    clSetKernelArg(Object, u32, usize, *const c_void) -> i32;
    clCreateBuffer(Object, u64, usize, Unused, *mut i32) -> Object;
    clReleaseMemObject(Object) -> i32;
    clEnqueueWriteBuffer(Object, Object, u32, usize, usize, *const u32, u32, Unused, Unused) -> i32;
    clEnqueueReadBuffer(Object, Object, u32, usize, usize, *mut u32, u32, Unused, Unused) -> i32;
    clEnqueueCopyBuffer(Object, Object, Object, usize, usize, usize, u32, Unused, Unused) -> i32;
    clEnqueueFillBuffer(Object, Object, *const f32, usize, usize, usize, u32, Unused, Unused) -> i32;
    clEnqueueNDRangeKernel(Object, Object, u32, Unused, *const usize, *const usize, u32, Unused, Unused) -> i32;
    clEnqueueMarkerWithWaitList(Object, u32, Unused, *mut Object) -> i32;
    clWaitForEvents(u32, *const Object) -> i32;
    clReleaseEvent(Object) -> i32;
    clFinish(Object) -> i32;
});

fn check(function: &str, status: i32) -> Result<()> {
    ensure!(status == 0, "{function} returned {status}");
    Ok(())
}

/// Makes a call that returns a status or, after `new`, one that returns an object.
macro_rules! call {
    ($api:expr, new $function:ident($($argument:expr),*)) => {{
        let mut status = 0;
        // SAFETY: each call passes live objects and buffers of the sizes that it states.
        let object = unsafe { ($api.$function)($($argument,)* &mut status) };
        check(stringify!($function), status).map(|()| Handle(object))
    }};
    ($api:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: as above.
        check(stringify!($function), unsafe { ($api.$function)($($argument),*) })
    };
}

pub struct OpenCl {
    api: &'static Api,
    device: Handle<c_void>,
    context: Handle<c_void>,
    transfers: Handle<c_void>,
}

pub struct Buffer(Object, &'static Api);

impl Drop for Buffer {
    fn drop(&mut self) {
        call!(self.1, clReleaseMemObject(self.0)).expect("it was created");
    }
}

impl OpenCl {
    pub fn open(library: &Path) -> Result<Self> {
        let api = Api::open(library)?;
        let (mut platform, mut device) = (null_mut(), null_mut());
        call!(api, clGetPlatformIDs(1, &mut platform, null()))?;
        call!(api, clGetDeviceIDs(platform, DEVICE_TYPE_CPU, 1, &mut device, null()))?;
        let context = call!(api, new clCreateContext(null(), 1, &device, null(), null()))?;
        let transfers = call!(api, new clCreateCommandQueue(context.0, device, 0))?;
        Ok(Self { api, device: Handle(device), context, transfers })
    }
}

impl Runtime for OpenCl {
    type Buffer = Buffer;
    type Kernel = Handle<c_void>;
    type Queue = Handle<c_void>;
    const HAS_HOST_FUNCTIONS: bool = false;

    fn build(&self, source: &str) -> Result<Self::Kernel> {
        let lines =
            DIALECT.lines().chain(source.lines()).filter(|line| !line.starts_with("#include"));
        let text = CString::new(lines.collect::<Vec<_>>().join("\n"))?;
        let program = call!(self.api, new clCreateProgramWithSource(self.context.0, 1, &text.as_ptr(), null()))?.0;
        let (device, options) = (self.device.0, c"-cl-std=CL3.0".as_ptr());
        if call!(self.api, clBuildProgram(program, 1, &device, options, null(), null())).is_err() {
            let (mut log, mut length) = (vec![0; 1 << 16], 0);
            call!(
                self.api,
                clGetProgramBuildInfo(
                    program,
                    device,
                    PROGRAM_BUILD_LOG,
                    log.len(),
                    log.as_mut_ptr(),
                    &mut length
                )
            )?;
            bail!("{}", String::from_utf8_lossy(&log[..length]));
        }
        call!(self.api, new clCreateKernel(program, c"run".as_ptr()))
    }

    fn bind(&self, kernel: Self::Kernel, arguments: Vec<Argument<Buffer>>) -> Result<Self::Kernel> {
        for (argument, index) in arguments.iter().zip(0..) {
            let (size, value) = match argument {
                Argument::Buffer(buffer) => (size_of::<Object>(), (&raw const buffer.0).cast()),
                Argument::Number(number) => (size_of::<i32>(), (&raw const *number).cast()),
            };
            call!(self.api, clSetKernelArg(kernel.0, index, size, value))?;
        }
        Ok(kernel)
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let buffer =
            call!(self.api, new clCreateBuffer(self.context.0, MEM_READ_WRITE, bytes, null()))?;
        Ok(Buffer(buffer.0, self.api))
    }

    fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let (buffer, bytes) = (self.allocate(size_of_val(words))?, size_of_val(words));
        call!(
            self.api,
            clEnqueueWriteBuffer(
                self.transfers.0,
                buffer.0,
                BLOCKING,
                0,
                bytes,
                words.as_ptr(),
                0,
                null(),
                null()
            )
        )?;
        Ok(buffer)
    }

    fn download(&self, buffer: &Buffer, length: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; length];
        call!(
            self.api,
            clEnqueueReadBuffer(
                self.transfers.0,
                buffer.0,
                BLOCKING,
                0,
                4 * length,
                words.as_mut_ptr(),
                0,
                null(),
                null()
            )
        )?;
        Ok(words)
    }

    fn copy_or_fill(&self, to: &Buffer, from: Option<&Buffer>, bytes: usize) -> Result<()> {
        let queue = self.transfers.0;
        match from {
            Some(from) => call!(
                self.api,
                clEnqueueCopyBuffer(queue, from.0, to.0, 0, 0, bytes, 0, null(), null())
            )?,
            None => call!(
                self.api,
                clEnqueueFillBuffer(queue, to.0, &1.5, 4, 0, bytes, 0, null(), null())
            )?,
        }
        self.finish(&self.transfers)
    }

    fn queue(&self) -> Result<Self::Queue> {
        call!(self.api, new clCreateCommandQueue(self.context.0, self.device.0, 0))
    }

    fn launch(&self, queue: &Self::Queue, kernel: &Self::Kernel, size: Size) -> Result<()> {
        let local = size.group.map(|threads| threads as usize);
        let global = [0, 1].map(|axis| size.grid[axis] as usize * local[axis]);
        let dimensions = if global[1] == 1 { 1 } else { 2 };
        call!(
            self.api,
            clEnqueueNDRangeKernel(
                queue.0,
                kernel.0,
                dimensions,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null(),
                null()
            )
        )
    }

    fn finish(&self, queue: &Self::Queue) -> Result<()> {
        call!(self.api, clFinish(queue.0))
    }

    fn mark_and_wait(&self, queue: &Self::Queue) -> Result<()> {
        let mut event = null_mut();
        call!(self.api, clEnqueueMarkerWithWaitList(queue.0, 0, null(), &mut event))?;
        call!(self.api, clWaitForEvents(1, &event))?;
        call!(self.api, clReleaseEvent(event))
    }

    fn host_function(&self, _: &Self::Queue) -> Result<()> {
        bail!("OpenCL has no host functions")
    }
}
