//! Kernels on a device, and launches within CUDA's limits.

use crate::api::types::cudaError::*;
use crate::api::types::{cudaStream_t, dim3};
use crate::device::Device;
use crate::graph::capture;
use crate::graph::operation::{KernelCall, Operation};
use crate::status::{Failure, Result, print};
use crate::stream::Stream;
use crate::{Table, runtime, unit};
use offload_client::{Program, Queue};
use offload_sys::*;
use parking_lot::Mutex;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// By host address and device.
static KERNELS: LazyLock<Table<(usize, c_int), Arc<Kernel>>> = LazyLock::new(Table::default);

/// The first launch with `<<<...>>>` that was refused since the program last asked for an error.
static UNSEEN_REFUSAL: Mutex<Option<String>> = Mutex::new(None);
static HAS_UNSEEN_REFUSAL: AtomicBool = AtomicBool::new(false);

pub struct Kernel {
    pub device: &'static Device,
    symbol: offload_client::Symbol,
    pub parameter_sizes: Vec<usize>,
    is_hip: bool,
    pub static_shared_bytes: usize,
    pub max_threads: u32,
    /// The most dynamic shared memory in a launch, which a CUDA program must raise itself.
    pub max_dynamic_bytes: AtomicUsize,
    pub carveout: AtomicI32,
}

/// All of a launch but its kernel and arguments.
#[derive(Clone, Copy)]
pub struct Launch {
    pub grid: dim3,
    pub block: dim3,
    pub shared_bytes: usize,
    pub stream: cudaStream_t,
    pub is_cooperative: bool,
}

pub fn forget_all(device: &Device) {
    KERNELS.retain(|&(_, ordinal), _| ordinal != device.ordinal);
}

pub fn forget(host: usize) {
    runtime::started_devices().iter().for_each(|it| _ = KERNELS.remove(&(host, it.ordinal)));
}

impl Kernel {
    #[inline]
    pub fn get(function: *const c_void, device: &'static Device) -> Result<Arc<Self>> {
        let key = (function as usize, device.ordinal);
        match KERNELS.get(&key).map(|it| Arc::clone(&it)) {
            Some(known) => Ok(known),
            None => Self::load(key.0, device)
                .map(|new| Arc::clone(&KERNELS.entry(key).or_insert(Arc::new(new)))),
        }
    }

    #[cold]
    fn load(host: usize, device: &'static Device) -> Result<Self> {
        let known = unit::kernel(host)?;
        let symbol = known.find(device, Program::kernel).map_err(|failure| match failure.code {
            cudaErrorSymbolNotFound => Failure { code: cudaErrorInvalidDeviceFunction, ..failure },
            _ => failure,
        })?;
        let static_shared_bytes = symbol.property(OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE)?;
        let limits = device.properties()?;
        let shared =
            if known.is_hip { limits.sharedMemPerBlockOptin } else { limits.sharedMemPerBlock };
        Ok(Self {
            device,
            symbol,
            parameter_sizes: symbol.parameter_sizes()?,
            is_hip: known.is_hip,
            static_shared_bytes,
            max_threads: symbol.property(OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE)?,
            max_dynamic_bytes: shared.saturating_sub(static_shared_bytes).into(),
            carveout: AtomicI32::new(-1),
        })
    }

    /// Holds a launch to what the device's properties say, even where the CPU could do more. A program
    /// that passes here then also starts on a GPU.
    #[inline]
    pub fn check(
        &self,
        &Launch { grid, block, shared_bytes, is_cooperative, .. }: &Launch,
        arguments: *mut *mut c_void,
    ) -> Result {
        let limits = self.device.properties()?;
        let fits = |dim3 { x, y, z }: dim3, most: [c_int; 3]| {
            let fits = |size, most| size != 0 && (self.is_hip || size <= most as u32);
            fits(x, most[0]) && fits(y, most[1]) && fits(z, most[2])
        };
        require!(
            fits(grid, limits.maxGridSize),
            cudaErrorInvalidConfiguration,
            "the grid is {grid}; expected at least 1 in each dimension, and at most {:?}",
            limits.maxGridSize
        );
        let threads = block.x.saturating_mul(block.y).saturating_mul(block.z);
        require!(
            fits(block, limits.maxThreadsDim) && threads <= limits.maxThreadsPerBlock as u32,
            cudaErrorInvalidConfiguration,
            "the block is {block}; expected 1 to {} threads, and at most {:?}",
            limits.maxThreadsPerBlock,
            limits.maxThreadsDim
        );
        let most = self.max_dynamic_bytes.load(Relaxed);
        require!(
            shared_bytes <= most,
            cudaErrorInvalidValue,
            "the dynamic shared memory is {shared_bytes} bytes; expected at most {most}, which \
             cudaFuncSetAttribute can raise"
        );
        if is_cooperative {
            let most = self
                .device
                .handle
                .resident_groups(self.symbol, &size(grid, block, shared_bytes))?;
            require!(
                grid.x.saturating_mul(grid.y).saturating_mul(grid.z) <= most,
                cudaErrorCooperativeLaunchTooLarge,
                "the grid is {grid}; expected at most {most} blocks"
            );
        }
        require!(
            !arguments.is_null() || self.parameter_sizes.is_empty(),
            cudaErrorInvalidValue,
            "args is null; expected {} pointers",
            self.parameter_sizes.len()
        );
        Ok(())
    }

    /// Adds a launch that has been checked.
    ///
    /// # Safety
    ///
    /// `arguments` must point to each of the kernel's, and the kernel must be sound with them.
    #[inline]
    pub unsafe fn add_to(
        &self,
        queue: Queue,
        launch: &Launch,
        arguments: *mut *mut c_void,
    ) -> offload_client::Result {
        let (size, sizes) =
            (size(launch.grid, launch.block, launch.shared_bytes), &self.parameter_sizes);
        // SAFETY: the caller gives the same guarantee.
        unsafe {
            self.device.handle.launch_list(
                queue,
                self.symbol,
                &size,
                arguments,
                sizes,
                launch.is_cooperative,
            )
        }
    }

    /// How many blocks of that size one multiprocessor runs at once.
    pub fn blocks_per_multiprocessor(&self, threads: u32, shared_bytes: usize) -> Result<u32> {
        if threads > self.max_threads || shared_bytes > self.max_dynamic_bytes.load(Relaxed) {
            return Ok(0);
        }
        let limits = self.device.properties()?;
        if limits.cooperativeLaunch == 0 {
            let bytes = (self.static_shared_bytes + shared_bytes).max(1);
            let by_memory = (limits.sharedMemPerMultiprocessor / bytes) as u32;
            return Ok(by_memory.min(limits.maxThreadsPerMultiProcessor as u32 / threads));
        }
        let size = size(dim3::line(1), dim3::line(threads), shared_bytes);
        let all = self.device.handle.resident_groups(self.symbol, &size)?;
        // An AMD GPU may keep some of its multiprocessors out of such a launch.
        Ok((all / limits.multiProcessorCount as u32).max(1))
    }

    /// The size of block that keeps the device busiest, or zero if none fits.
    pub fn best_block_size(&self, shared_bytes: usize) -> Result<u32> {
        if shared_bytes > self.max_dynamic_bytes.load(Relaxed) {
            return Ok(0);
        }
        Ok(self.device.handle.best_group_size(self.symbol, shared_bytes)? as u32)
    }
}

#[inline]
fn size(grid: dim3, block: dim3, shared_bytes: usize) -> ol_kernel_launch_size_args_t {
    let convert = |dim3 { x, y, z }| ol_dimensions_t { x, y, z };
    ol_kernel_launch_size_args_t {
        Dimensions: 3,
        NumGroups: convert(grid),
        GroupSize: convert(block),
        DynSharedMemory: shared_bytes,
    }
}

impl Launch {
    /// # Safety
    ///
    /// `arguments` must point to each of the kernel's, and the kernel must be sound with them.
    #[inline]
    pub unsafe fn submit(&self, function: *const c_void, arguments: *mut *mut c_void) -> Result {
        let stream = Stream::get(self.stream)?;
        let kernel = Kernel::get(function, stream.device)?;
        if capture::is_on(&stream) {
            // SAFETY: the caller vouches for the arguments and the kernel.
            let call = unsafe { KernelCall::new(kernel, function, *self, arguments) }?;
            return capture::add(&stream, Operation::Kernel(call));
        }
        kernel.check(self, arguments)?;
        // SAFETY: as above.
        stream.submit(|queue| unsafe { kernel.add_to(queue, self, arguments) })
    }
}

/// Keeps a refusal that has no result to go into, to print at exit unless the program asks for it.
#[cold]
pub fn note_refusal(function: *const c_void, failure: &Failure) {
    let is_printed = runtime::known_failure().is_some() || runtime::started_devices().is_empty();
    if let Some(symbol) = unit::symbol(function as usize).filter(|_| !is_printed) {
        let name = offload_image::readable(&symbol.name().to_string_lossy());
        UNSEEN_REFUSAL.lock().get_or_insert(format!("{name} did not run: {}", failure.reason));
        HAS_UNSEEN_REFUSAL.store(true, Relaxed);
    }
}

#[inline]
pub fn forget_refusal() {
    if HAS_UNSEEN_REFUSAL.load(Relaxed) && runtime::check_process().is_ok() {
        HAS_UNSEEN_REFUSAL.store(false, Relaxed);
        *UNSEEN_REFUSAL.lock() = None;
    }
}

pub fn print_unseen_refusal() {
    UNSEEN_REFUSAL.lock().take().into_iter().for_each(|text| print(format_args!("{text}")));
}
