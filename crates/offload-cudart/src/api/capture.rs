//! Stream capture.

use super::graph::node_list;
use super::*;
use crate::graph::capture::{self, THREAD_MODE};
use crate::graph::store;
use crate::stream::Stream;
use cudaStreamCaptureStatus::*;

fn mode_of(mode: MaybeUninit<cudaStreamCaptureMode>) -> Result<cudaStreamCaptureMode> {
    choice(mode, cudaStreamCaptureMode::from_repr, "mode")
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamBeginCapture(
    stream: cudaStream_t,
    mode: MaybeUninit<cudaStreamCaptureMode>,
) -> cudaError_t {
    call(|| capture::begin(&Stream::get(stream)?, mode_of(mode)?, None))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamBeginCaptureToGraph(
    stream: cudaStream_t,
    graph: cudaGraph_t,
    dependencies: *const cudaGraphNode_t,
    _dependencyData: *const cudaGraphEdgeData,
    numDependencies: usize,
    mode: MaybeUninit<cudaStreamCaptureMode>,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe {
        let target = (graph, node_list(dependencies, numDependencies)?);
        capture::begin(&Stream::get(stream)?, mode_of(mode)?, Some(target))
    })
}

/// The graph is null after an error.
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamEndCapture(
    stream: cudaStream_t,
    pGraph: Option<&mut cudaGraph_t>,
) -> cudaError_t {
    call(|| {
        let ended = Stream::get(stream).and_then(|stream| capture::end(&stream, pGraph.is_some()));
        offer(pGraph, ended.clone().unwrap_or_default());
        ended.map(drop)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaThreadExchangeStreamCaptureMode(
    mode: Option<&mut MaybeUninit<cudaStreamCaptureMode>>,
) -> cudaError_t {
    call(|| {
        let place = given(mode, "mode")?;
        place.write(THREAD_MODE.replace(mode_of(*place)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamIsCapturing(
    stream: cudaStream_t,
    pCaptureStatus: Option<&mut MaybeUninit<cudaStreamCaptureStatus>>,
) -> cudaError_t {
    cudaStreamGetCaptureInfo(stream, pCaptureStatus, None, None, None, None)
}

/// Defaults: id_out = 0, graph_out = 0, dependencies_out = 0, numDependencies_out = 0
#[unsafe(no_mangle)]
pub extern "C" fn cudaStreamGetCaptureInfo(
    stream: cudaStream_t,
    captureStatus_out: Option<&mut MaybeUninit<cudaStreamCaptureStatus>>,
    id_out: Option<&mut c_ulonglong>,
    graph_out: Option<&mut cudaGraph_t>,
    dependencies_out: Option<&mut *const cudaGraphNode_t>,
    numDependencies_out: Option<&mut usize>,
) -> cudaError_t {
    call(|| {
        let place = given(captureStatus_out, "the place for the status")?;
        let Some(status) = capture::status(&Stream::get(stream)?)? else {
            place.write(cudaStreamCaptureStatusNone);
            return Ok(());
        };
        place.write(if status.is_valid {
            cudaStreamCaptureStatusActive
        } else {
            cudaStreamCaptureStatusInvalidated
        });
        offer(id_out, status.id as c_ulonglong);
        offer(graph_out, status.graph);
        offer(dependencies_out, status.dependencies.cast());
        offer(numDependencies_out, status.dependencies.len());
        Ok(())
    })
}

/// Defaults: flags = 0
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaStreamUpdateCaptureDependencies(
    stream: cudaStream_t,
    dependencies: *mut cudaGraphNode_t,
    numDependencies: usize,
    flags: c_uint,
) -> cudaError_t {
    // SAFETY: the caller has that many dependencies.
    call(|| unsafe {
        let stream = check_flags(flags, 1).and(Stream::get(stream))?;
        // The list may be the one that the capture itself has shown.
        let nodes = node_list(dependencies, numDependencies)?.to_vec();
        store().depend_on(&stream, &nodes, flags != 0)
    })
}
