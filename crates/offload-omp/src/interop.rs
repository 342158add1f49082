//! Interop objects: a device's native handles, and a queue for foreign work.

use crate::device::Device;
use crate::ol;
use crate::report::Result;
use offload_sync::{Mutex, Rank};
use offload_sys::*;
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// OpenMP's numbers and names of foreign runtimes.
type Identity = (isize, &'static CStr);
const CUDA: Identity = (1, c"cuda");
const CUDA_DRIVER: Identity = (2, c"cuda_driver");
const HSA: Identity = (7, c"hsa");
/// The CPU has no driver, so its handles are liboffload's own. The number is beyond OpenMP's.
const LIBOFFLOAD: Identity = (0x10000, c"liboffload");

/// OpenMP's numbers and names of vendors.
const UNKNOWN: Identity = (0, c"unknown");
const AMD: Identity = (1, c"amd");
const INTEL: Identity = (8, c"intel");
const NVIDIA: Identity = (11, c"nvidia");

/// The type of a property, numbered as the return code that says so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer = -3,
    Pointer = -4,
    Text = -5,
}

/// The name and type of each property, from -1 down.
pub const PROPERTIES: [(&CStr, Type); 9] = [
    (c"fr_id", Type::Integer),
    (c"fr_name", Type::Text),
    (c"vendor", Type::Integer),
    (c"vendor_name", Type::Text),
    (c"device_num", Type::Integer),
    (c"platform", Type::Pointer),
    (c"device", Type::Pointer),
    (c"device_context", Type::Pointer),
    (c"targetsync", Type::Pointer),
];

/// The index of `device` in [`PROPERTIES`].
const DEVICE: usize = 6;

/// Runs once the object's queue has been waited for. It gets the object's handle and its own data.
pub type Callback = (extern "C" fn(usize, usize), usize);

pub struct Interop {
    /// In the order of [`PROPERTIES`]. A text is its address.
    pub values: [Option<usize>; PROPERTIES.len()],
    /// The C types of the last four.
    handle_types: [&'static CStr; 4],
    /// A `CUdevice` is an `int`, so OpenMP has it read as one. LLVM's users read it as a pointer.
    device_is_integer: bool,
    queue: Option<ol::Queue>,
    callbacks: Mutex<Vec<Callback>>,
}

impl Interop {
    /// `preferred` lists foreign runtimes by number, best first.
    pub fn new(device: &Device, has_queue: bool, preferred: &[isize]) -> Result<Self> {
        let handle = device.handle;
        let (runtime, vendor, handle_types) = match device.backend {
            OL_PLATFORM_BACKEND_CUDA => {
                // Their streams are the same thing.
                let named = |id: &isize| [CUDA, CUDA_DRIVER].into_iter().find(|it| it.0 == *id);
                let runtime = preferred.iter().find_map(named).unwrap_or(CUDA);
                (runtime, NVIDIA, [c"N/A", c"CUdevice", c"CUcontext", c"CUstream"])
            }
            OL_PLATFORM_BACKEND_AMDGPU => {
                (HSA, AMD, [c"N/A", c"hsa_agent_t", c"N/A", c"hsa_queue_t *"])
            }
            _ => {
                let maker = handle.text(OL_DEVICE_INFO_VENDOR)?.to_lowercase();
                let is_named = |it: &Identity| maker.contains(&*it.1.to_string_lossy());
                let types =
                    [c"ol_platform_handle_t", c"ol_device_handle_t", c"N/A", c"ol_queue_handle_t"];
                (LIBOFFLOAD, [AMD, INTEL].into_iter().find(is_named).unwrap_or(UNKNOWN), types)
            }
        };
        let (platform, (native, context)) = match device.is_cpu() {
            true => (Some(handle.platform()?.0), (handle.0, 0)),
            false => (None, handle.native()?),
        };
        let mut interop = Self {
            values: [
                Some(runtime.0 as usize),
                Some(runtime.1.as_ptr() as usize),
                Some(vendor.0 as usize),
                Some(vendor.1.as_ptr() as usize),
                Some(device.number as usize),
                platform,
                Some(native),
                Some(context).filter(|&context| context != 0),
                None,
            ],
            handle_types,
            device_is_integer: device.backend == OL_PLATFORM_BACKEND_CUDA,
            queue: has_queue.then(|| ol::Queue::new(handle)).transpose()?,
            callbacks: Mutex::new(Rank::Queue, Vec::new()),
        };
        if let (Some(queue), [.., targetsync]) = (interop.queue, &mut interop.values) {
            *targetsync = Some(if device.is_cpu() { queue.0 } else { queue.native()? });
        }
        Ok(interop)
    }

    pub fn can_read(&self, index: usize, wanted: Type) -> bool {
        PROPERTIES[index].1 == wanted
            || (index, wanted) == (DEVICE, Type::Integer) && self.device_is_integer
    }

    pub fn c_type(&self, index: usize) -> &'static CStr {
        match PROPERTIES[index].1 {
            Type::Integer => c"int",
            Type::Text => c"const char *",
            Type::Pointer => self.handle_types[index + self.handle_types.len() - PROPERTIES.len()],
        }
    }

    pub fn add_callback(&self, callback: Callback) {
        self.callbacks.lock().push(callback);
    }

    /// Waits for the foreign work, then runs the callbacks that were added before.
    pub fn finish(&self, handle: usize) -> Result {
        let callbacks = std::mem::take(&mut *self.callbacks.lock());
        self.queue.map_or(Ok(()), ol::Queue::wait)?;
        callbacks.into_iter().for_each(|(function, data)| function(handle, data));
        Ok(())
    }
}

impl Drop for Interop {
    fn drop(&mut self) {
        // This fails only if the program has destroyed the queue itself.
        let _ = self.queue.map(ol::Queue::destroy);
    }
}

/// The live objects. A handle is a number that is never reused, so a stale copy finds nothing.
pub struct Interops(Mutex<BTreeMap<usize, Arc<Interop>>>);

impl Default for Interops {
    fn default() -> Self {
        Self(Mutex::new(Rank::Table, BTreeMap::new()))
    }
}

impl Interops {
    pub fn insert(&self, interop: Interop) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1_0000_0000);
        let handle = NEXT.fetch_add(1, Ordering::Relaxed);
        self.0.lock().insert(handle, Arc::new(interop));
        handle
    }

    pub fn get(&self, handle: usize) -> Option<Arc<Interop>> {
        self.0.lock().get(&handle).cloned()
    }

    pub fn remove(&self, handle: usize) -> Option<Arc<Interop>> {
        self.0.lock().remove(&handle)
    }
}
