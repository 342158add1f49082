//! Nodes that copy. There are four ways to describe one, and three calls that take each.

use super::copy::{from_symbol, to_symbol};
use super::executable::set_in;
use super::node::{add, get, set};
use super::node_parameters::copy;
use super::*;
use crate::graph::operation::Operation;
use crate::transfer::{Transfer, direction, line};

fn flat(
    to: *mut c_void,
    from: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> Result<Transfer> {
    Ok(Transfer {
        to: line(to as _),
        from: line(from as _),
        extent: [count, 1, 1],
        kind: direction(kind)?,
    })
}

fn operation(transfer: Result<Transfer>) -> Result<Operation> {
    copy(Some(&transfer?.parameters()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphMemcpyNodeGetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&mut cudaMemcpy3DParms>,
) -> cudaError_t {
    call(|| {
        get(node, pNodeParams, |operation| match operation {
            Operation::Copy(_, _, parameters) => Some(**parameters),
            _ => None,
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemcpyNode(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    pNodeParams: Option<&cudaMemcpy3DParms>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe { add(pGraphNode, graph, pDependencies, numDependencies, copy(pNodeParams)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphMemcpyNodeSetParams(
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaMemcpy3DParms>,
) -> cudaError_t {
    call(|| set(node, copy(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecMemcpyNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaMemcpy3DParms>,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, copy(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemcpyNode1D(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    dst: *mut c_void,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe {
        add(
            pGraphNode,
            graph,
            pDependencies,
            numDependencies,
            operation(flat(dst, src, count, kind))?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphMemcpyNodeSetParams1D(
    node: cudaGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| set(node, operation(flat(dst, src, count, kind))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecMemcpyNodeSetParams1D(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    dst: *mut c_void,
    src: *const c_void,
    count: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, operation(flat(dst, src, count, kind))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemcpyNodeToSymbol(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe {
        add(
            pGraphNode,
            graph,
            pDependencies,
            numDependencies,
            operation(to_symbol(symbol, src, count, offset, kind, None))?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphMemcpyNodeSetParamsToSymbol(
    node: cudaGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| set(node, operation(to_symbol(symbol, src, count, offset, kind, None))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecMemcpyNodeSetParamsToSymbol(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    symbol: *const c_void,
    src: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, operation(to_symbol(symbol, src, count, offset, kind, None))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddMemcpyNodeFromSymbol(
    pGraphNode: Option<&mut cudaGraphNode_t>,
    graph: cudaGraph_t,
    pDependencies: *const cudaGraphNode_t,
    numDependencies: usize,
    dst: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe {
        add(
            pGraphNode,
            graph,
            pDependencies,
            numDependencies,
            operation(from_symbol(dst, symbol, count, offset, kind, None))?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphMemcpyNodeSetParamsFromSymbol(
    node: cudaGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| set(node, operation(from_symbol(dst, symbol, count, offset, kind, None))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecMemcpyNodeSetParamsFromSymbol(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    dst: *mut c_void,
    symbol: *const c_void,
    count: usize,
    offset: usize,
    kind: MaybeUninit<cudaMemcpyKind>,
) -> cudaError_t {
    call(|| {
        set_in(hGraphExec, node, operation(from_symbol(dst, symbol, count, offset, kind, None))?)
    })
}
