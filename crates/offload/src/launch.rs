//! Launching kernels.

use crate::sys::*;
use crate::{Buffer, HostBuffer, Kernel, Pod, Queue, Result};

/// The size of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    groups: [u32; 3],
    group_size: [u32; 3],
    shared_memory: usize,
}

impl Grid {
    /// So many groups of so many threads, in x, y and z.
    pub const fn new(groups: [u32; 3], group_size: [u32; 3]) -> Self {
        Self { groups, group_size, shared_memory: 0 }
    }

    /// A row of as many groups as it takes to have at least `threads` threads, and at least one.
    pub const fn covering(threads: u32, group_size: u32) -> Self {
        let groups = if threads == 0 || group_size == 0 { 1 } else { threads.div_ceil(group_size) };
        Self::new([groups, 1, 1], [group_size, 1, 1])
    }

    /// The same, with so many bytes of dynamic shared memory for each group.
    pub const fn with_shared_memory(self, bytes: usize) -> Self {
        Self { shared_memory: bytes, ..self }
    }
}

/// What a kernel can be given: any [`Pod`] value as it is, and a [`Buffer`] or a [`HostBuffer`] as
/// a pointer.
pub trait Argument: sealed::Bytes {}

mod sealed {
    /// Keeps other crates from calling the methods through [`Argument`](super::Argument).
    pub struct Token;

    pub trait Bytes {
        fn argument_bytes(&self, _: Token) -> &[u8];

        fn launched_in(&self, _: &crate::Queue, _: Token) -> crate::Result<()> {
            Ok(())
        }
    }
}

impl<T: Pod> Argument for T {}
impl<T: Pod> sealed::Bytes for T {
    fn argument_bytes(&self, _: sealed::Token) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

impl<T> Argument for Buffer<T> {}
impl<T> sealed::Bytes for Buffer<T> {
    fn argument_bytes(&self, _: sealed::Token) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }

    fn launched_in(&self, queue: &Queue, _: sealed::Token) -> Result<()> {
        self.note_launch(queue)
    }
}

impl<T> Argument for HostBuffer<T> {}
impl<T> sealed::Bytes for HostBuffer<T> {
    fn argument_bytes(&self, _: sealed::Token) -> &[u8] {
        bytemuck::bytes_of(&self.address)
    }

    fn launched_in(&self, queue: &Queue, _: sealed::Token) -> Result<()> {
        self.note_launch(queue)
    }
}

impl Queue {
    /// Adds a launch of `kernel`. The number and sizes of the arguments are checked against its
    /// parameters. The kernel and the buffers may be dropped as soon as this returns.
    ///
    /// # Safety
    ///
    /// - The arguments must have the parameters' types, and their buffers be on the queue's device.
    /// - With these arguments and this grid, the kernel must stay within its buffers, have no data
    ///   race, and write only initialised bytes.
    /// - Work in other queues that uses the same memory, now or later, must be ordered against the
    ///   launch by events or waits, unless both only read.
    /// - If the kernel reaches a [`HostBuffer`] that is not among the arguments, as through a stored
    ///   pointer, the host must not access that buffer until the launch has finished.
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        grid: Grid,
        arguments: [&dyn Argument; N],
    ) -> Result<()> {
        let extent = |[x, y, z]: [u32; 3]| ol_dimensions_t { x, y, z };
        let size = ol_kernel_launch_size_args_t {
            Dimensions: 3,
            NumGroups: extent(grid.groups),
            GroupSize: extent(grid.group_size),
            DynSharedMemory: grid.shared_memory,
        };
        let bytes = arguments.map(|argument| argument.argument_bytes(sealed::Token));
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.device().handle.launch(self.handle, kernel.handle, &size, bytes) }?;
        arguments.iter().try_for_each(|argument| argument.launched_in(self, sealed::Token))
    }
}
