//! Adding nodes, and reading and changing what they do. Copies are in [`super::node_copy`].

use super::graph::node_list;
use super::node_parameters::{any, child, fill, host, kernel, record, wait};
use super::*;
use crate::graph::operation::{KernelCall, Operation};
use crate::graph::store;
use crate::status::Failure;
use cudaLaunchAttributeID::cudaLaunchAttributeCooperative;

/// # Safety
///
/// As for [`list`].
pub(super) unsafe fn add(
    place: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    dependencies: *const cudaGraphNode_t,
    count: usize,
    operation: Operation,
) -> Result {
    // SAFETY: the caller gives the same guarantee.
    let dependencies = unsafe { node_list(dependencies, count) }?;
    answer(place, "pGraphNode", || store().add(graph, dependencies, operation))
}

/// A kernel's node stays cooperative, since that is an attribute and no parameter.
pub(super) fn succeeding(old: &Operation, new: Operation) -> Result<Operation> {
    match (old, &new) {
        (Operation::Kernel(old), Operation::Kernel(call)) if old.launch.is_cooperative => {
            call.with_cooperation(true).map(Operation::Kernel)
        }
        _ => Ok(new),
    }
}

pub(super) fn set(node: cudaGraphNode_t, operation: Operation) -> Result {
    let mut store = store();
    let operation = succeeding(&store.node(node)?.operation, operation)?;
    store.set(node, operation)
}

/// `read` gives `None` for a node of another type.
pub(super) fn get<T>(
    node: cudaGraphNode_t,
    place: Option<&mut T>,
    read: impl FnOnce(&Operation) -> Option<T>,
) -> Result {
    let mut store = store();
    let operation = &store.node(node)?.operation;
    answer(place, "the place for the answer", || {
        read(operation).ok_or_else(|| wrong_type(operation))
    })
}

fn wrong_type(operation: &Operation) -> Failure {
    failure!(
        cudaErrorInvalidValue,
        "the node is a {:?}; expected the type that the call names",
        operation.kind()
    )
}

fn kernel_call(operation: &Operation) -> Result<&KernelCall> {
    if let Operation::Kernel(call) = operation { Ok(call) } else { Err(wrong_type(operation)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    nodeParams: Option<&mut cudaGraphNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies, and vouches for the parameters of that type.
    call(|| unsafe {
        let it = given(nodeParams, "nodeParams")?;
        let operation = match choice(it.r#type, cudaGraphNodeType::from_repr, "type")? {
            cudaGraphNodeType::cudaGraphNodeTypeMemAlloc => {
                let dependencies = node_list(pDependencies, numDependencies)?;
                super::graph_memory::allocation(graph, dependencies, &mut it.unnamed.alloc)
            }
            _ => any(Some(it)),
        };
        add(pGraphNode, graph, pDependencies, numDependencies, operation?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphNodeSetParams(
    node: cudaGraphNode_t,
    nodeParams: Option<&mut cudaGraphNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller vouches for the parameters.
    call(|| unsafe { set(node, any(nodeParams)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddEmptyNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, Operation::Empty) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddKernelNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    pNodeParams: Option<&cudaKernelNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies, and vouches for the kernel and its arguments.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, kernel(pNodeParams)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphKernelNodeSetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaKernelNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller vouches for the kernel and its arguments.
    call(|| unsafe { set(node, kernel(pNodeParams)?) })
}

/// The arguments are the node's own, and last until it is changed.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeGetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&mut cudaKernelNodeParams>,
) -> cudaError_t {
    call(|| {
        get(node, pNodeParams, |operation| {
            kernel_call(operation).ok().map(|it| cudaKernelNodeParams {
                func: it.function.cast_mut(),
                gridDim: it.launch.grid,
                blockDim: it.launch.block,
                sharedMemBytes: it.launch.shared_bytes as c_uint,
                kernelParams: it.arguments.as_ptr().cast_mut(),
                extra: std::ptr::null_mut(),
            })
        })
    })
}

/// All but `cudaLaunchAttributeCooperative` are hints.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeSetAttribute(
    hNode: cudaGraphNode_t,
    attr: MaybeUninit<cudaLaunchAttributeID>,
    value: Option<&cudaLaunchAttributeValue>,
) -> cudaError_t {
    call(|| {
        let (name, mut store) = (choice(attr, cudaLaunchAttributeID::from_repr, "attr")?, store());
        let (node, value) = (store.node(hNode)?, given(value, "value")?);
        let call = kernel_call(&node.operation)?;
        if name == cudaLaunchAttributeCooperative {
            // SAFETY: the name says which member the program has set.
            node.operation =
                Operation::Kernel(call.with_cooperation(unsafe { value.cooperative } != 0)?).into();
        }
        node.hints.set(name, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeGetAttribute(
    hNode: cudaGraphNode_t,
    attr: MaybeUninit<cudaLaunchAttributeID>,
    value_out: Option<&mut cudaLaunchAttributeValue>,
) -> cudaError_t {
    call(|| {
        let (name, mut store) = (choice(attr, cudaLaunchAttributeID::from_repr, "attr")?, store());
        let node = store.node(hNode)?;
        let (call, mut value) = (kernel_call(&node.operation)?, node.hints.get(name));
        if name == cudaLaunchAttributeCooperative {
            value.cooperative = call.launch.is_cooperative.into();
        }
        answer(value_out, "value_out", || Ok(value))
    })
}

/// The destination comes first, as in CUDA's list of the parameters, though its prototype has the names swapped.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphKernelNodeCopyAttributes(
    hDst: cudaGraphNode_t,
    hSrc: cudaGraphNode_t,
) -> cudaError_t {
    call(|| {
        let mut store = store();
        let from = store.node(hSrc)?;
        let (is_cooperative, hints) =
            (kernel_call(&from.operation)?.launch.is_cooperative, from.hints.clone());
        let to = store.node(hDst)?;
        let call = kernel_call(&to.operation)?.with_cooperation(is_cooperative)?;
        (to.operation, to.hints) = (Operation::Kernel(call).into(), hints);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemsetNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    pMemsetParams: Option<&cudaMemsetParams>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, fill(pMemsetParams)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphMemsetNodeSetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaMemsetParams>,
) -> cudaError_t {
    call(|| set(node, fill(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphMemsetNodeGetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&mut cudaMemsetParams>,
) -> cudaError_t {
    call(|| {
        get(node, pNodeParams, |operation| match operation {
            Operation::Fill(_, it) => Some(cudaMemsetParams {
                dst: it.to.0 as _,
                pitch: it.to.1[0],
                value: it.value,
                elementSize: it.value_bytes as c_uint,
                width: it.extent[0] / it.value_bytes,
                height: it.extent[1],
            }),
            _ => None,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddHostNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    pNodeParams: Option<&cudaHostNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, host(pNodeParams)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphHostNodeSetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaHostNodeParams>,
) -> cudaError_t {
    call(|| set(node, host(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphHostNodeGetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&mut cudaHostNodeParams>,
) -> cudaError_t {
    call(|| {
        get(node, pNodeParams, |operation| match operation {
            Operation::Host(it) => Some(*it),
            _ => None,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddChildGraphNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    childGraph: cudaGraph_t,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, child(childGraph)) })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphChildGraphNodeGetGraph(
    node: cudaGraphNode_t,
    pGraph: Option<&mut cudaGraph_t>,
) -> cudaError_t {
    call(|| get(node, pGraph, |operation| operation.child().map(|graph| graph as _)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddEventRecordNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    event: cudaEvent_t,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, record(event)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphEventRecordNodeSetEvent(
    node: cudaGraphNode_t,
    event: cudaEvent_t,
) -> cudaError_t {
    call(|| set(node, record(event)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphEventRecordNodeGetEvent(
    node: cudaGraphNode_t,
    event_out: Option<&mut cudaEvent_t>,
) -> cudaError_t {
    call(|| {
        get(node, event_out, |operation| match operation {
            Operation::Record(_, event) => Some(*event),
            _ => None,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddEventWaitNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    event: cudaEvent_t,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, wait(event)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphEventWaitNodeSetEvent(
    node: cudaGraphNode_t,
    event: cudaEvent_t,
) -> cudaError_t {
    call(|| set(node, wait(event)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphEventWaitNodeGetEvent(
    node: cudaGraphNode_t,
    event_out: Option<&mut cudaEvent_t>,
) -> cudaError_t {
    call(|| {
        get(node, event_out, |operation| match operation {
            Operation::Wait(event) => Some(*event),
            _ => None,
        })
    })
}
