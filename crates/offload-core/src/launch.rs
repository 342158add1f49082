//! Launching kernels, within the limits of the device and of the kernel.

use crate::arguments::Arguments;
use crate::device::Device;
use crate::program::{Item, Symbol};
use crate::queue::Queue;
use crate::{Handle, Recent, Runtime};
use offload_hal::{self as hal, Command, DeviceInfo, KernelInfo, Result, Shape, error};
use std::sync::Arc;

/// The most threads in one launch, so that a backend can count them in 64 bits.
const MAX_THREADS: u128 = 1 << 62;

/// A queue, a device and a kernel that have been found to belong together.
pub(crate) struct KnownLaunch {
    handles: [Handle; 3],
    queue: Arc<Queue>,
    symbol: Arc<Symbol>,
    info: KernelInfo,
    /// A shape that has passed every check.
    shape: Shape,
    device: Arc<Device>,
}

impl Runtime {
    /// Runs a kernel, in `queue` or, if that is null, before returning.
    ///
    /// # Safety
    ///
    /// The kernel must be sound for these arguments.
    pub unsafe fn launch(
        &self,
        recent: Option<&mut Recent>,
        handles @ [queue, device, kernel]: [Handle; 3],
        arguments: &mut impl Arguments,
        shape: Shape,
    ) -> Result {
        let queue = self.optional_queue(queue)?;
        let device = self.device(device, "Device")?;
        let symbol = self.symbols.get(kernel, "Kernel")?;
        if let Some(queue) = &queue {
            check_owner(queue.device, device).map_err(|error| error.about("Queue"))?;
        }
        let command = command(&symbol, device, arguments, shape)?;
        let Some(queue) = queue else {
            // Another thread may free the kernel's memory while it runs.
            let watch = |queue: &Arc<Queue>| self.pending.submitted_to(queue);
            // SAFETY: `symbol` holds the program, and the caller vouches for the kernel.
            let result = unsafe { device.run_now(command, watch) };
            self.pending.collect();
            return result;
        };
        symbol.program.used_by(&queue);
        // SAFETY: as above.
        unsafe { self.submit(&queue, command) }?;
        if let Some(recent) = recent.filter(|it| it.launches.lacks(|it| it.handles == handles)) {
            let (info, device) = (*kernel_of(&symbol, device)?.info(), Arc::clone(device));
            recent.launches.insert(KnownLaunch { handles, queue, symbol, info, shape, device });
        }
        Ok(())
    }

    /// The same, if the thread has launched that kernel in that queue lately.
    ///
    /// # Safety
    ///
    /// As for [`Self::launch`].
    #[inline(always)]
    pub unsafe fn launch_again(
        &self,
        recent: &mut Recent,
        handles: [Handle; 3],
        arguments: &mut impl Arguments,
        shape: &Shape,
    ) -> Option<Result> {
        let known =
            recent.launches.find(|it| it.handles.iter().zip(handles).all(|(a, b)| *a == b))?;
        let Item::Kernel(kernel) = &known.symbol.item else { return None };
        // A mistake is left for `launch` to find again and report.
        if *shape != known.shape {
            check(shape, &**kernel, &known.device).ok()?;
            known.shape = *shape;
        }
        let arguments = arguments.block(&**kernel, &known.info, &known.symbol.name).ok()?;
        // SAFETY: `known` holds the program, which is of the queue's device, and the caller vouches
        // for the kernel.
        let launched = unsafe { known.queue.backend.launch(&**kernel, arguments, shape) };
        Some(launched.map(|()| self.pending.submitted_to(&known.queue)))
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

/// Checks what may differ from one launch of a kernel to the next.
#[inline(always)]
fn command<'a>(
    symbol: &'a Symbol,
    device: &Device,
    arguments: &'a mut impl Arguments,
    shape: Shape,
) -> Result<Command<'a>> {
    let kernel = kernel_of(symbol, device)?;
    check(&shape, kernel, device)?;
    let arguments = arguments.block(kernel, kernel.info(), &symbol.name)?;
    Ok(Command::Launch { kernel, arguments, shape })
}

#[inline(never)]
fn check(shape: &Shape, kernel: &dyn hal::Kernel, device: &Device) -> Result {
    check_shape(shape, kernel.info(), device.info())?;
    if shape.cooperative { check_cooperative(shape, kernel, device) } else { Ok(()) }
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
        Item::Kernel(kernel) => check_owner(symbol.program.device, device).map(|()| &**kernel),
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
