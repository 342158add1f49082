//! Running a routine's parts on the CPU device's workers.
//!
//! The CPU has one memory, so a kernel there can call a function of the host. `kernels/device.cu` does so once
//! for each block. The closure travels in the launch's arguments, so nothing has to be kept alive or freed,
//! however often a graph repeats the launch.

use crate::number::{DataType, Number};
use crate::openblas;
use crate::operand::{Address, Scalar, Span};
use crate::status::{failed, unsupported};
use offload_cudalib::Result;
use offload_cudalib::runtime::{self, Kernel, Stream};
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

static KERNEL: Kernel = Kernel::new(c"cublas");

/// What is worth a worker of its own: about ten microseconds, in multiplications of a matrix product.
const LEAST_WORK: f64 = 400_000.0;
/// An element that is streamed from memory takes as long as this many of those.
pub const STREAMED: f64 = 10.0;
/// Parts start at multiples of this, so they share few cache lines and suit OpenBLAS's kernels.
const ALIGNMENT: u64 = 16;

/// The kernel's parameter.
#[repr(C)]
struct Job {
    run: unsafe extern "C" fn(closure: *const Closure, task: u32) -> bool,
    closure: Closure,
}

type Closure = MaybeUninit<[u64; 39]>;

/// Where a call's work goes.
#[derive(Clone, Copy)]
pub struct Queue {
    stream: Stream,
    scalars_on_device: bool,
    workers: u32,
}

/// A length that is cut into parts of about the same size.
#[derive(Clone, Copy)]
pub struct Parts {
    length: c_int,
    step: u64,
}

impl Parts {
    /// There are at most `wanted`, and none is empty.
    pub fn new(length: c_int, wanted: u32) -> Self {
        let length = length.max(0);
        let step =
            (length as u64).div_ceil(wanted.max(1).into()).max(1).next_multiple_of(ALIGNMENT);
        Self { length, step }
    }

    pub fn count(self) -> u32 {
        (self.length as u64).div_ceil(self.step) as u32
    }

    pub fn get(self, index: u32) -> Span {
        let start = self.step * u64::from(index);
        Span { start: start as c_int, count: self.step.min(self.length as u64 - start) as c_int }
    }
}

impl Queue {
    /// Fails unless the current device can run tasks.
    pub fn new(stream: Stream, scalars_on_device: bool) -> Result<Self> {
        if !KERNEL.fits_device().map_err(failed)? {
            return Err(unsupported(
                "cuBLAS is not supported on a GPU; OFFLOAD_DEVICES=cpu runs the program on the CPU device",
            ));
        }
        openblas::load()?;
        Ok(Self { stream, scalars_on_device, workers: runtime::multiprocessors().map_err(failed)? })
    }

    pub fn scalar<T: Number>(&self, address: Address, name: &str) -> Result<Scalar<T>> {
        self.stored_scalar(address, T::TYPE, name)
    }

    pub fn stored_scalar<T: Number>(
        &self,
        address: Address,
        stored: DataType,
        name: &str,
    ) -> Result<Scalar<T>> {
        let scalar = Scalar::At(address.given(name)?, stored);
        Ok(if self.scalars_on_device { scalar } else { Scalar::Value(scalar.get()) })
    }

    /// How many parts to make of each item of a batch, for all workers to get the same share.
    pub fn parts_wanted(&self, batch: c_int, work_of_item: f64) -> u32 {
        let batch = batch.max(1) as u32;
        let is_even = |parts: &u32| {
            let tasks = u64::from(batch) * u64::from(*parts);
            tasks.is_multiple_of(self.workers.into()) || tasks >= 8 * u64::from(self.workers)
        };
        let even = (1..self.workers).find(is_even).unwrap_or(self.workers);
        even.min((work_of_item / LEAST_WORK) as u32).max(1)
    }

    /// Adds `task(item, part)` to the stream, for each part of each item of a batch.
    pub fn run<F>(&self, batch: c_int, parts: u32, task: F) -> Result
    where
        F: Fn(u32, u32) + Copy + Sync + 'static,
    {
        let count = i64::from(batch) * i64::from(parts);
        match i32::try_from(count) {
            Ok(..=0) => Ok(()),
            Ok(count) => self.launch(count as u32, move |index| task(index / parts, index % parts)),
            Err(_) => Err(unsupported("the batch is too large for one call")),
        }
    }

    /// Runs `task` on parts of `length` indices, each of which takes `work`.
    pub fn split<F>(&self, length: c_int, work: f64, task: F) -> Result
    where
        F: Fn(Span) + Copy + Sync + 'static,
    {
        let parts = Parts::new(length, self.parts_wanted(1, f64::from(length) * work));
        self.run(1, parts.count(), move |_, part| task(parts.get(part)))
    }

    /// Stores what `compute` gives. If that goes to the host, the call waits for it.
    pub fn reduce<R, F>(&self, result: Address, compute: F) -> Result
    where
        F: Fn() -> R + Copy + Sync + 'static,
    {
        let result = result.given("result")?;
        // SAFETY: the program vouches for the address.
        self.launch(1, move |_| unsafe { result.cast::<R>().write(compute()) })?;
        if self.scalars_on_device { Ok(()) } else { self.wait() }
    }

    pub fn wait(&self) -> Result {
        self.stream.wait().map_err(failed)
    }

    fn launch<F: Fn(u32) + Copy + Sync + 'static>(&self, count: u32, task: F) -> Result {
        /// A panic makes the kernel trap.
        unsafe extern "C" fn run<F: Fn(u32) + Copy>(closure: *const Closure, index: u32) -> bool {
            // SAFETY: the kernel passes its copy of the job's closure.
            let task = unsafe { closure.cast::<F>().read_unaligned() };
            let work = || openblas::loaded().on_this_thread(|| task(index));
            catch_unwind(AssertUnwindSafe(work)).is_ok()
        }
        const { assert!(size_of::<F>() <= size_of::<Closure>()) };
        let mut job = Job { run: run::<F>, closure: Closure::zeroed() };
        // SAFETY: the closure fits, borrows nothing and may be copied.
        unsafe {
            job.closure.as_mut_ptr().cast::<F>().write_unaligned(task);
            KERNEL.launch(self.stream, [count, 1], &job).map_err(failed)
        }
    }
}
