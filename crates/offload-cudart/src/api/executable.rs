//! Executable graphs.

use super::node::succeeding;
use super::node_parameters::{any, child, fill, host, kernel, record, wait};
use super::*;
use crate::graph::executable::{self, with};
use crate::graph::operation::Operation;
use crate::stream::Stream;
use cudaGraphInstantiateResult::cudaGraphInstantiateError;

const NOT_UPDATED: cudaGraphExecUpdateResultInfo = cudaGraphExecUpdateResultInfo {
    result: MaybeUninit::new(cudaGraphExecUpdateResult::cudaGraphExecUpdateError),
    errorNode: std::ptr::null_mut(),
    errorFromNode: std::ptr::null_mut(),
};

pub(super) fn set_in(
    executable: cudaGraphExec_t,
    node: cudaGraphNode_t,
    operation: Operation,
) -> Result {
    with(executable, |it| it.set(node, succeeding(it.operation(node)?, operation)?))
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphInstantiate(
    pGraphExec: Option<&mut cudaGraphExec_t>,
    graph: cudaGraph_t,
    flags: c_ulonglong,
) -> cudaError_t {
    call(|| {
        let mut unread = cudaGraphInstantiateError;
        answer(pGraphExec, "pGraphExec", || executable::create(graph, flags, &mut unread))
    })
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphInstantiateWithFlags(
    pGraphExec: Option<&mut cudaGraphExec_t>,
    graph: cudaGraph_t,
    flags: c_ulonglong,
) -> cudaError_t {
    cudaGraphInstantiate(pGraphExec, graph, flags)
}

/// Every instantiation also uploads.
#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphInstantiateWithParams(
    pGraphExec: Option<&mut cudaGraphExec_t>,
    graph: cudaGraph_t,
    instantiateParams: Option<&mut cudaGraphInstantiateParams>,
) -> cudaError_t {
    call(|| {
        let it = given(instantiateParams, "instantiateParams")?;
        it.errNode_out = std::ptr::null_mut();
        let result = it.result_out.write(cudaGraphInstantiateError);
        answer(pGraphExec, "pGraphExec", || executable::create(graph, it.flags, result))
    })
}

/// The form of CUDA 11 and of HIP. The log stays empty.
#[unsafe(no_mangle)]
pub extern "C" fn __offloadInstantiateWithLog(
    pGraphExec: Option<&mut cudaGraphExec_t>,
    graph: cudaGraph_t,
    pErrorNode: Option<&mut cudaGraphNode_t>,
    pLogBuffer: Option<&mut c_char>,
    bufferSize: usize,
) -> cudaError_t {
    offer(pErrorNode, std::ptr::null_mut());
    offer(pLogBuffer.filter(|_| bufferSize != 0), 0);
    cudaGraphInstantiate(pGraphExec, graph, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecDestroy(graphExec: cudaGraphExec_t) -> cudaError_t {
    call(|| executable::destroy(graphExec))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecGetFlags(
    graphExec: cudaGraphExec_t,
    flags: Option<&mut c_ulonglong>,
) -> cudaError_t {
    call(|| {
        let upload = cudaGraphInstantiateFlags::cudaGraphInstantiateFlagUpload as c_ulonglong;
        answer(flags, "flags", || with(graphExec, |it| Ok(it.flags & !upload)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphUpload(graphExec: cudaGraphExec_t, stream: cudaStream_t) -> cudaError_t {
    call(|| with(graphExec, |it| it.prepare(&*Stream::get(stream)?).map(drop)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphLaunch(
    graphExec: cudaGraphExec_t,
    stream: cudaStream_t,
) -> cudaError_t {
    call(|| with(graphExec, |it| it.launch(&Stream::get(stream)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecUpdate(
    hGraphExec: cudaGraphExec_t,
    hGraph: cudaGraph_t,
    resultInfo: Option<&mut cudaGraphExecUpdateResultInfo>,
) -> cudaError_t {
    call(|| {
        let info = given(resultInfo, "resultInfo")?;
        *info = NOT_UPDATED;
        with(hGraphExec, |it| it.update(hGraph, info))
    })
}

/// The form of CUDA 11 and of HIP.
#[unsafe(no_mangle)]
pub extern "C" fn __offloadUpdateWithResult(
    hGraphExec: cudaGraphExec_t,
    hGraph: cudaGraph_t,
    hErrorNode_out: Option<&mut cudaGraphNode_t>,
    updateResult_out: Option<&mut MaybeUninit<cudaGraphExecUpdateResult>>,
) -> cudaError_t {
    let mut info = NOT_UPDATED;
    let status = cudaGraphExecUpdate(hGraphExec, hGraph, Some(&mut info));
    offer(hErrorNode_out, info.errorNode);
    offer(updateResult_out, info.result);
    status
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    nodeParams: Option<&mut cudaGraphNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller vouches for the parameters.
    call(|| unsafe { set_in(hGraphExec, node, any(nodeParams)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecKernelNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaKernelNodeParams>,
) -> cudaError_t {
    // SAFETY: the caller vouches for the kernel and its arguments.
    call(|| unsafe { set_in(hGraphExec, node, kernel(pNodeParams)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecMemsetNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaMemsetParams>,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, fill(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphExecHostNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    pNodeParams: Option<&cudaHostNodeParams>,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, host(pNodeParams)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecChildGraphNodeSetParams(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    childGraph: cudaGraph_t,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, child(childGraph)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecEventRecordNodeSetEvent(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    event: cudaEvent_t,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, record(event)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphExecEventWaitNodeSetEvent(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    event: cudaEvent_t,
) -> cudaError_t {
    call(|| set_in(hGraphExec, node, wait(event)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeSetEnabled(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    isEnabled: c_uint,
) -> cudaError_t {
    call(|| with(hGraphExec, |it| it.is_enabled(node).map(|state| *state = isEnabled != 0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetEnabled(
    hGraphExec: cudaGraphExec_t,
    node: cudaGraphNode_t,
    isEnabled: Option<&mut c_uint>,
) -> cudaError_t {
    call(|| {
        answer(isEnabled, "isEnabled", || with(hGraphExec, |it| Ok((*it.is_enabled(node)?).into())))
    })
}
