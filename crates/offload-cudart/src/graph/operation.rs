//! What a node does. An operation is checked when it is made and never changes, so graphs share it.

use super::GraphId;
use super::memory::Block;
use crate::api::types::cudaGraphNodeType::{self, *};
use crate::api::types::*;
use crate::device::Device;
use crate::event::Event;
use crate::kernel::{Kernel, Launch};
use crate::status::{Result, given};
use crate::transfer::{Fill, Transfer};
use offload_client::Queue;
use std::ffi::c_void;
use std::sync::Arc;

pub enum Operation {
    Empty,
    Kernel(KernelCall),
    /// With the parameters to give back, which may name arrays.
    Copy(&'static Device, Transfer, Box<cudaMemcpy3DParms>),
    Fill(&'static Device, Fill),
    Host(cudaHostNodeParams),
    Child {
        graph: GraphId,
        is_moved: bool,
    },
    Record(&'static Device, cudaEvent_t),
    Wait(cudaEvent_t),
    /// The parameters point into `_users`.
    Allocate {
        block: Arc<Block>,
        parameters: Box<cudaMemAllocNodeParams>,
        _users: Vec<cudaMemAccessDesc>,
    },
    Free(Arc<Block>),
}

// SAFETY: its pointers are handles, addresses that the program vouches for on any thread, or lead to
// buffers that it owns and never changes.
unsafe impl Send for Operation {}
// SAFETY: as above.
unsafe impl Sync for Operation {}

/// A launch with its own copy of the arguments.
pub struct KernelCall {
    pub kernel: Arc<Kernel>,
    pub function: *const c_void,
    pub launch: Launch,
    /// Each points into `_values`, whose type aligns an argument for a program that reads it back.
    pub arguments: Vec<*mut c_void>,
    _values: Vec<u128>,
}

impl KernelCall {
    /// # Safety
    ///
    /// `arguments` must be null or point to each of the kernel's, and the kernel must be sound with them.
    pub unsafe fn new(
        kernel: Arc<Kernel>,
        function: *const c_void,
        launch: Launch,
        arguments: *mut *mut c_void,
    ) -> Result<Self> {
        kernel.check(&launch, arguments)?;
        let units = |size: &usize| size.div_ceil(size_of::<u128>());
        let mut values = vec![0u128; kernel.parameter_sizes.iter().map(units).sum()];
        let (mut next, mut own) = (values.as_mut_ptr(), Vec::new());
        for (index, size) in kernel.parameter_sizes.iter().enumerate() {
            own.push(next.cast());
            // SAFETY: the caller has an argument of that size, and `values` has room for all.
            unsafe {
                let argument = given(std::ptr::NonNull::new(*arguments.add(index)), "an argument")?;
                next.cast::<u8>().copy_from_nonoverlapping(argument.as_ptr().cast(), *size);
                next = next.add(units(size));
            }
        }
        Ok(Self { kernel, function, launch, arguments: own, _values: values })
    }

    /// The same call, as a cooperative launch or not.
    pub fn with_cooperation(&self, is_cooperative: bool) -> Result<Self> {
        let (kernel, launch) = (Arc::clone(&self.kernel), Launch { is_cooperative, ..self.launch });
        // SAFETY: these are the arguments that were vouched for.
        unsafe { Self::new(kernel, self.function, launch, self.arguments.as_ptr().cast_mut()) }
    }
}

impl Operation {
    pub fn kind(&self) -> cudaGraphNodeType {
        match self {
            Self::Empty => cudaGraphNodeTypeEmpty,
            Self::Kernel(_) => cudaGraphNodeTypeKernel,
            Self::Copy(..) => cudaGraphNodeTypeMemcpy,
            Self::Fill(..) => cudaGraphNodeTypeMemset,
            Self::Host(_) => cudaGraphNodeTypeHost,
            Self::Child { .. } => cudaGraphNodeTypeGraph,
            Self::Record(..) => cudaGraphNodeTypeEventRecord,
            Self::Wait(_) => cudaGraphNodeTypeWaitEvent,
            Self::Allocate { .. } => cudaGraphNodeTypeMemAlloc,
            Self::Free(_) => cudaGraphNodeTypeMemFree,
        }
    }

    pub fn child(&self) -> Option<GraphId> {
        if let Self::Child { graph, .. } = self { Some(*graph) } else { None }
    }

    /// The device whose queue it needs, unless any will do.
    pub fn device(&self) -> Option<&'static Device> {
        match self {
            Self::Kernel(call) => Some(call.kernel.device),
            Self::Copy(device, ..) | Self::Fill(device, _) | Self::Record(device, _) => {
                Some(device)
            }
            _ => None,
        }
    }

    /// Whether a node that does this may be made to do `new` instead.
    pub fn check_replacement(&self, new: &Self) -> Result {
        let (kind, wanted) = (self.kind(), new.kind());
        require!(
            kind == wanted,
            cudaErrorInvalidValue,
            "the node is a {kind:?}; expected a {wanted:?}"
        );
        require!(
            !matches!(self, Self::Allocate { .. } | Self::Free(_)),
            cudaErrorInvalidValue,
            "the node is a {kind:?}, whose parameters are fixed"
        );
        Ok(())
    }

    /// `device` is that of the queue. An event or a block changes its state now, as in a stream.
    pub fn add_to(&self, queue: Queue, device: &'static Device) -> Result {
        match self {
            Self::Empty | Self::Child { .. } => {}
            Self::Kernel(KernelCall { kernel, launch, arguments, .. }) => {
                // SAFETY: whoever made the call vouched for it, and the list is only read.
                unsafe { kernel.add_to(queue, launch, arguments.as_ptr().cast_mut()) }?
            }
            // SAFETY: CUDA asks the program to keep a node's memory valid for its launches.
            Self::Copy(_, transfer, _) => unsafe { transfer.add_to(queue) }?,
            Self::Fill(_, fill) => fill.add_to(queue)?,
            // SAFETY: whoever made the node vouched for the function and its data.
            Self::Host(parameters) => queue.call(unsafe { host_call(*parameters, device) }?)?,
            Self::Record(_, event) => Event::record_with(*event, |flags| Ok(queue.event(flags)?))?,
            Self::Wait(event) => {
                Event::get(*event)?.record.map_or(Ok(()), |it| queue.after(it.0))?
            }
            Self::Allocate { block, .. } => block.allocate(),
            Self::Free(block) => block.free()?,
        }
        Ok(())
    }
}

/// A host function for a queue of `device`. It is left out once that has failed.
///
/// # Safety
///
/// The function must be sound with its data, on any thread.
pub unsafe fn host_call(
    parameters: cudaHostNodeParams,
    device: &'static Device,
) -> Result<impl FnOnce() + Send + use<>> {
    let (function, data) = (given(parameters.r#fn, "fn")?, parameters.userData as usize);
    Ok(move || {
        if device.poll().is_ok() {
            // SAFETY: the caller vouches for the function and its data.
            unsafe { function(data as _) }
        }
    })
}
