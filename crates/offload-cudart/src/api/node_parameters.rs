//! Turns the parameters that a program gives for a node into its operation, on the current device.

use super::launch::plain;
use super::*;
use crate::event::Event;
use crate::graph::operation::{KernelCall, Operation};
use crate::kernel::Kernel;
use crate::runtime::working;
use crate::transfer::{Fill, Transfer};
use offload_client::Pitched;

/// # Safety
///
/// As for [`KernelCall::new`].
pub unsafe fn kernel(parameters: Option<&cudaKernelNodeParams>) -> Result<Operation> {
    let it = given(parameters, "pNodeParams")?;
    require!(it.extra.is_null(), cudaErrorNotSupported, "extra is given; expected kernelParams");
    let launch = plain(it.gridDim, it.blockDim, it.sharedMemBytes as usize, std::ptr::null_mut());
    // SAFETY: the caller gives the same guarantee.
    unsafe { KernelCall::new(Kernel::get(it.func, working()?)?, it.func, launch, it.kernelParams) }
        .map(Operation::Kernel)
}

pub fn copy(parameters: Option<&cudaMemcpy3DParms>) -> Result<Operation> {
    let it = given(parameters, "the copy's parameters")?;
    Transfer::of(it)?.for_node(working()?, *it)
}

pub fn fill(parameters: Option<&cudaMemsetParams>) -> Result<Operation> {
    let &cudaMemsetParams { dst, pitch, value, elementSize, width, height } =
        given(parameters, "the fill's parameters")?;
    let value_bytes = elementSize as usize;
    require!(
        [1, 2, 4].contains(&value_bytes),
        cudaErrorInvalidValue,
        "elementSize is {elementSize}; expected 1, 2 or 4"
    );
    require!(
        (dst as usize).is_multiple_of(value_bytes)
            && (height == 1 || pitch.is_multiple_of(value_bytes)),
        cudaErrorInvalidValue,
        "dst is {dst:?} and pitch {pitch}; expected multiples of elementSize"
    );
    let extent = [width.saturating_mul(value_bytes), height, 1];
    Fill { to: Pitched(dst as usize, [pitch, 0]), extent, value, value_bytes }.for_node(working()?)
}

pub fn host(parameters: Option<&cudaHostNodeParams>) -> Result<Operation> {
    let it = given(parameters, "pNodeParams")?;
    given(it.r#fn, "fn").map(|_| Operation::Host(*it))
}

pub fn child(graph: cudaGraph_t) -> Operation {
    Operation::Child { graph: graph as _, is_moved: false }
}

pub fn record(event: cudaEvent_t) -> Result<Operation> {
    Event::get(event).map(|it| Operation::Record(it.device, event))
}

pub fn wait(event: cudaEvent_t) -> Result<Operation> {
    Event::get(event).map(|_| Operation::Wait(event))
}

/// For any type but an allocation, which needs to know its place in a graph.
///
/// # Safety
///
/// As for [`kernel`].
pub unsafe fn any(parameters: Option<&mut cudaGraphNodeParams>) -> Result<Operation> {
    use cudaGraphNodeType::*;
    let cudaGraphNodeParams { r#type, unnamed: it, .. } = given(parameters, "nodeParams")?;
    // SAFETY: the type says which member the program has set, and the caller vouches for a kernel.
    unsafe {
        match choice(*r#type, cudaGraphNodeType::from_repr, "type")? {
            cudaGraphNodeTypeKernel => kernel(Some(&it.kernel)),
            cudaGraphNodeTypeMemcpy => copy(Some(&it.memcpy.copyParams)),
            cudaGraphNodeTypeMemset => fill(Some(&it.memset)),
            cudaGraphNodeTypeHost => host(Some(&it.host)),
            cudaGraphNodeTypeGraph => {
                let ownership = choice(
                    it.graph.ownership,
                    cudaGraphChildGraphNodeOwnership::from_repr,
                    "ownership",
                )?;
                let is_moved =
                    ownership == cudaGraphChildGraphNodeOwnership::cudaGraphChildGraphOwnershipMove;
                Ok(Operation::Child { graph: it.graph.graph as _, is_moved })
            }
            cudaGraphNodeTypeEmpty => Ok(Operation::Empty),
            cudaGraphNodeTypeWaitEvent => wait(it.eventWait.event),
            cudaGraphNodeTypeEventRecord => record(it.eventRecord.event),
            cudaGraphNodeTypeMemFree => super::graph_memory::release(it.free.dptr),
            cudaGraphNodeTypeMemAlloc => Err(failure!(
                cudaErrorInvalidValue,
                "type is that of an allocation, whose parameters are fixed"
            )),
            other => {
                Err(failure!(cudaErrorNotSupported, "type is {other:?}; there are no such nodes"))
            }
        }
    }
}
