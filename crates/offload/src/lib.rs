//! Finds devices, moves memory and launches kernels, on NVIDIA GPUs, AMD GPUs and the CPU.
//!
//! This is a client of liboffload's C API. Every object keeps alive what it needs, so they can be
//! dropped in any order, on any thread, and while work is pending. Dropping the last of them waits
//! for all pending work and shuts the runtime down. If a closure of [`Queue::call`] drops the last,
//! nothing waits and the runtime stays started.
//!
//! ```no_run
//! use offload::{Buffer, Device, Grid, Program, Queue};
//!
//! fn double(image: &[u8], values: &[f32]) -> offload::Result<Vec<f32>> {
//!     let device = Device::for_image(image)?;
//!     // SAFETY: the image is this program's own.
//!     let scale = unsafe { Program::load(&device, image) }?.kernel("scale")?;
//!     let (queue, x) = (Queue::new(&device)?, Buffer::from_slice(&device, values)?);
//!     let n = x.len() as u32;
//!     // SAFETY: the kernel takes (float *, float, unsigned), and stays within `n` elements.
//!     unsafe { queue.launch(&scale, Grid::covering(n, 256), [&x, &2f32, &n]) }?;
//!     queue.to_vec(&x)
//! }
//! ```
//!
//! # Safety
//!
//! Only [`Program::load`] and [`Queue::launch`] are unsafe, because they run code that Rust has not
//! checked. A copy that outlasts its call either owns its host memory, as a [`Transfer`], or
//! borrows it for a [`Scope`]. Copies and fills of one buffer never race, whatever their queues.
//! A [`HostBuffer`] lends its elements only once the work on it has finished.
//!
//! # Features
//!
//! By default the runtime is linked into the program. With `dynamic` the crate links the installed
//! `liboffload.so`, and so shares one runtime with the other libraries of the process.

mod buffer;
mod copy;
mod device;
mod event;
mod host_buffer;
mod launch;
mod program;
mod queue;
mod scope;

#[cfg(all(feature = "static", not(feature = "dynamic")))]
use offload_capi as _;
use offload_client as ol;

pub use buffer::Buffer;
pub use bytemuck::Pod;
pub use copy::Transfer;
pub use device::{Device, DeviceKind};
pub use event::Event;
pub use host_buffer::HostBuffer;
pub use launch::{Argument, Grid};
/// The C API, for what this crate does not wrap. The `as_raw` methods give its handles.
pub use offload_sys as sys;
pub use ol::{Error, ErrorKind, Result};
pub use program::{Kernel, Program};
pub use queue::Queue;
pub use scope::Scope;

fn invalid(message: impl Into<Box<str>>) -> Error {
    ol::error(ErrorKind::InvalidArgument, message)
}

/// The image that the build script compiled under this name with `offload-build`, as bytes.
#[macro_export]
macro_rules! include_image {
    ($name:literal) => {
        ::core::include_bytes!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".bin"))
            .as_slice()
    };
}
