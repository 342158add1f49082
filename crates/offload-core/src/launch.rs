//! Launching kernels, within the limits of the device and of the kernel.

use crate::arguments::Arguments;
use crate::device::Device;
use crate::handle::Kind;
use crate::pending::{OpaqueKind, TrackedQueue};
use crate::program::{Item, Program, Symbol};
use crate::{Handle, Runtime};
use offload_hal::{self as hal, Command, DeviceInfo, KernelInfo, Result, Shape, error};
use std::sync::Arc;

/// The most threads in one launch, so that a backend can count them in 64 bits.
const MAX_THREADS: u128 = 1 << 62;

impl Runtime {
    /// Runs a kernel, in `queue` or, if that is null, before returning.
    ///
    /// # Safety
    ///
    /// The kernel must be sound for these arguments.
    #[inline]
    pub unsafe fn launch(
        &self,
        [queue, device, kernel]: [Handle; 3],
        arguments: &mut impl Arguments,
        shape: Shape,
    ) -> Result {
        let queue = self.optional_queue(queue)?;
        let device = self.device(device, "Device")?;
        let symbol = self.symbols.get(kernel, "Kernel")?;
        if let Some(queue) = &queue {
            check_owner(queue.device.handle, device).map_err(|error| error.about("Queue"))?;
        }
        let (kernel, program) = (kernel_of(&symbol, device)?, &symbol.program);
        check_shape(&shape, kernel.info(), device.info())?;
        if shape.cooperative {
            check_cooperative(&shape, kernel, device)?;
        }
        let arguments = arguments.block(kernel, &symbol.name)?;
        let command = Command::Launch { kernel, arguments, shape };
        // SAFETY: `symbol` keeps the program, and the caller vouches for the kernel.
        let Some(queue) = queue else { return unsafe { launch_now(device, program, command) } };
        if ![queue.context, self.default_context()].contains(&program.context) {
            let error = error!(
                InvalidContext,
                "belongs to context {:#x}; expected Queue's, {:#x}",
                program.context.0,
                queue.context.0
            );
            return Err(error.about("Kernel"));
        }
        let queue = &queue.tracked;
        // SAFETY: the program is told of it, and the caller vouches for the kernel.
        let submit = || unsafe { queue.backend.submit(command) };
        queue.submit_opaque(OpaqueKind::Kernel, submit, |it| program.image.users.add(it))
    }

    /// The group size that keeps a device busiest.
    pub fn best_group_size(&self, device: Handle, kernel: Handle, shared: usize) -> Result<usize> {
        let device = self.device(device, "Device")?;
        let symbol = self.symbols.get(kernel, "Kernel")?;
        let kernel = kernel_of(&symbol, device)?;
        check_shared(shared, kernel.info(), device.info())
            .map_err(|it| it.about("SharedMemory"))?;
        kernel.best_group_size(shared)
    }

    /// The most groups of that shape in a cooperative launch.
    pub fn cooperative_groups(&self, device: Handle, kernel: Handle, shape: Shape) -> Result<u32> {
        let device = self.device(device, "Device")?;
        let symbol = self.symbols.get(kernel, "Kernel")?;
        let kernel = kernel_of(&symbol, device)?;
        check_shape(&Shape { grid: [1; 3], ..shape }, kernel.info(), device.info())?;
        most_groups(&shape, kernel, device)
    }
}

/// # Safety
///
/// The command must be a sound launch of a kernel of that program.
unsafe fn launch_now(device: &Device, program: &Program, command: Command<'_>) -> Result {
    // SAFETY: the caller keeps the program until this returns.
    if let Some(result) = unsafe { device.backend.run_here(&command) } {
        return result;
    }
    device.with_idle_queue(|backend| {
        // It counts as pending work, since another thread may free the kernel's memory while it runs.
        let (handle, pending) = (Kind::Queue.new_handle(), program.image.pending());
        let queue =
            TrackedQueue::new(handle, Arc::clone(backend), device.handle, device.gpu, pending);
        // SAFETY: as above.
        let submit = || unsafe { backend.submit_before_wait(command) };
        let result = queue.submit_opaque(OpaqueKind::Kernel, submit, |_| ());
        let result = result.and_then(|()| backend.synchronize());
        pending.forget_if_idle(&queue);
        pending.collect();
        result
    })
}

fn most_groups(shape: &Shape, kernel: &dyn hal::Kernel, device: &Device) -> Result<u32> {
    if !device.info().has_cooperative_launch {
        let error = error!(Unsupported, "{:?} has no cooperative launch", device.info().name);
        return Err(error.about("Device"));
    }
    kernel.cooperative_groups(shape.group.iter().product(), shape.dynamic_shared_bytes)
}

#[cold]
fn check_cooperative(shape: &Shape, kernel: &dyn hal::Kernel, device: &Device) -> Result {
    let limit = most_groups(shape, kernel, device)?;
    if shape.grid.map(u64::from).iter().product::<u64>() <= limit.into() {
        return Ok(());
    }
    let error = error!(
        InvalidSize,
        "is {:?}; a cooperative launch of such groups can have at most {limit}", shape.grid
    );
    Err(error.about("NumGroups"))
}

#[inline]
fn check_owner(owner: Handle, device: &Device) -> Result {
    if owner == device.handle {
        return Ok(());
    }
    Err(error!(
        InvalidDevice,
        "belongs to device {:#x}; expected Device, {:#x} ({})",
        owner.0,
        device.handle.0,
        device.info().name
    ))
}

#[inline]
fn kernel_of<'s>(symbol: &'s Symbol, device: &Device) -> Result<&'s dyn hal::Kernel> {
    match &symbol.item {
        Item::Kernel(kernel) => {
            check_owner(symbol.program.device.handle, device).map(|()| &**kernel)
        }
        Item::Variable(_) => {
            Err(error!(SymbolKind, "is the global variable {:?}; expected a kernel", symbol.name))
        }
    }
    .map_err(|error| error.about("Kernel"))
}

#[inline]
fn check_shape(shape: &Shape, kernel: &KernelInfo, device: &DeviceInfo) -> Result {
    let groups = volume(shape.grid, device.max_grid).map_err(|error| error.about("NumGroups"))?;
    let threads =
        volume(shape.group, device.max_group).map_err(|error| error.about("GroupSize"))?;
    let limit = kernel.max_group_threads;
    if threads > limit.into() {
        let error = error!(
            InvalidSize,
            "{:?} has {threads} threads; a group of this kernel can have at most {limit}",
            shape.group
        );
        return Err(error.about("GroupSize"));
    }
    if groups * threads > MAX_THREADS {
        let error = error!(InvalidSize, "{:?} makes more than 2^62 threads", shape.grid);
        return Err(error.about("NumGroups"));
    }
    check_shared(shape.dynamic_shared_bytes, kernel, device)
        .map_err(|it| it.about("DynSharedMemory"))
}

#[inline]
fn volume(extents: [u32; 3], limits: [u32; 3]) -> Result<u128> {
    if (0..3).all(|axis| (1..=limits[axis]).contains(&extents[axis])) {
        return Ok(extents.into_iter().map(u128::from).product());
    }
    Err(error!(
        InvalidSize,
        "is {extents:?}; expected at least 1 in every dimension, also unused ones, and at most \
         {limits:?}"
    ))
}

#[inline]
fn check_shared(dynamic: usize, kernel: &KernelInfo, device: &DeviceInfo) -> Result {
    let (fixed, limit) = (kernel.static_shared_bytes, device.max_shared_bytes);
    if dynamic.saturating_add(fixed) <= limit {
        return Ok(());
    }
    Err(error!(
        InvalidSize,
        "is {dynamic} bytes and the kernel declares {fixed}; a group can have at most {limit}"
    ))
}
