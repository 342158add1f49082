//! Nodes that allocate and free, and how much memory they have.

use super::graph::node_list;
use super::node::{add, get};
use super::pool::{device_at, device_for};
use super::*;
use crate::device::Device;
use crate::graph::memory::{Block, usage};
use crate::graph::operation::Operation;
use crate::graph::{NodeId, store};
use crate::runtime;
use cudaGraphMemAttributeType::*;

/// Those of a captured `cudaMallocAsync`.
pub(super) fn parameters(device: &Device, bytesize: usize) -> cudaMemAllocNodeParams {
    let kind = MaybeUninit::new(cudaMemLocationType::cudaMemLocationTypeDevice);
    let poolProps = cudaMemPoolProps {
        allocType: MaybeUninit::new(cudaMemAllocationType::cudaMemAllocationTypePinned),
        handleTypes: MaybeUninit::new(cudaMemAllocationHandleType::cudaMemHandleTypeNone),
        location: cudaMemLocation { r#type: kind, id: device.ordinal },
        win32SecurityAttributes: std::ptr::null_mut(),
        maxSize: 0,
        usage: 0,
        reserved: [0; 54],
    };
    let (accessDescs, dptr) = (std::ptr::null(), std::ptr::null_mut());
    cudaMemAllocNodeParams { poolProps, accessDescs, accessDescCount: 0, bytesize, dptr }
}

/// The operation for a node with those dependencies. Its address goes into the parameters.
///
/// # Safety
///
/// The parameters must have as many accesses as they say.
pub(super) unsafe fn allocation(
    graph: cudaGraph_t,
    dependencies: &[NodeId],
    it: &mut cudaMemAllocNodeParams,
) -> Result<Operation> {
    let device = device_for(&it.poolProps)?;
    // SAFETY: the caller gives the same guarantee.
    let users = unsafe { list(it.accessDescs, it.accessDescCount, "accessDescs") }?.to_vec();
    for user in &users {
        let user = device_at(&user.location)?;
        if user.ordinal != device.ordinal {
            user.handle.enable_access(device.handle)?;
        }
    }
    let freed = store().take_freed(graph, dependencies, device, it.bytesize);
    let block = freed.map_or_else(|| Block::reserve(device, it.bytesize), Ok)?;
    it.dptr = block.address as _;
    let parameters = Box::new(cudaMemAllocNodeParams { accessDescs: users.as_ptr(), ..*it });
    Ok(Operation::Allocate { block, parameters, _users: users })
}

pub(super) fn release(pointer: *mut c_void) -> Result<Operation> {
    Block::at(pointer as usize).map(Operation::Free).ok_or_else(|| {
        failure!(
            cudaErrorInvalidValue,
            "the pointer is {pointer:?}; expected memory that a graph allocates"
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemAllocNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    nodeParams: Option<&mut cudaMemAllocNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies and accesses.
    call(|| unsafe {
        let dependencies = node_list(pDependencies, numDependencies)?;
        let operation = allocation(graph, dependencies, given(nodeParams, "nodeParams")?)?;
        add(pGraphNode, graph, pDependencies, numDependencies, operation)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphMemAllocNodeGetParams(
    node: cudaGraphNode_t,
    params_out: Option<&mut cudaMemAllocNodeParams>,
) -> cudaError_t {
    call(|| {
        get(node, params_out, |operation| match operation {
            Operation::Allocate { parameters, .. } => Some(**parameters),
            _ => None,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemFreeNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    dptr: *mut c_void,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, release(dptr)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphMemFreeNodeGetParams(
    node: cudaGraphNode_t,
    dptr_out: *mut c_void,
) -> cudaError_t {
    call(|| {
        // SAFETY: the caller has room for a pointer there.
        get(node, unsafe { dptr_out.cast::<usize>().as_mut() }, |operation| match operation {
            Operation::Free(block) => Some(block.address),
            _ => None,
        })
    })
}

/// Memory is given back as soon as no graph has it, so there is never any to trim.
#[unsafe(no_mangle)]
pub extern "C" fn cudaDeviceGraphMemTrim(device: c_int) -> cudaError_t {
    call(|| runtime::device(device).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceGetGraphMemAttribute(
    device: c_int,
    attr: MaybeUninit<cudaGraphMemAttributeType>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let name = choice(attr, cudaGraphMemAttributeType::from_repr, "attr")?;
        let bytes = usage(runtime::device(device)?, |it| match name {
            cudaGraphMemAttrUsedMemCurrent | cudaGraphMemAttrReservedMemCurrent => it.bytes,
            cudaGraphMemAttrUsedMemHigh => it.peaks[0],
            cudaGraphMemAttrReservedMemHigh => it.peaks[1],
        });
        // SAFETY: the caller has room for 64 bits there.
        answer(unsafe { value.cast::<usize>().as_mut() }, "value", || Ok(bytes))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaDeviceSetGraphMemAttribute(
    device: c_int,
    attr: MaybeUninit<cudaGraphMemAttributeType>,
    value: *mut c_void,
) -> cudaError_t {
    call(|| {
        let name = choice(attr, cudaGraphMemAttributeType::from_repr, "attr")?;
        // SAFETY: the caller has 64 bits there.
        let value = *given(unsafe { value.cast::<u64>().as_ref() }, "value")?;
        let peak = [cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemHigh]
            .iter()
            .position(|it| *it == name);
        let peak = peak.filter(|_| value == 0).ok_or_else(|| {
            failure!(cudaErrorInvalidValue, "{name:?} is to be {value}; expected a peak, and 0")
        })?;
        usage(runtime::device(device)?, |it| it.peaks[peak] = it.bytes);
        Ok(())
    })
}
