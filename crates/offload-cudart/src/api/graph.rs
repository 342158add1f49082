//! Graphs as a whole, and their nodes and edges whatever those do.

use super::*;
use crate::graph::{NodeId, dot, store};
use std::os::unix::ffi::OsStrExt;

/// # Safety
///
/// As for [`list`].
pub(super) unsafe fn node_list<'a>(
    start: *const cudaGraphNode_t,
    count: usize,
) -> Result<&'a [NodeId]> {
    // SAFETY: the caller gives the same guarantee, and a handle has the layout of its number.
    unsafe { list(start.cast(), count, "the list of nodes") }
}

/// Gives the number of rows if the columns are null. Otherwise fills them, with null after the last row,
/// and gives the number that fitted.
///
/// # Safety
///
/// Each column must be null, or have room for `count` nodes.
unsafe fn give<const N: usize>(
    columns: [*mut cudaGraphNode_t; N],
    count: Option<&mut usize>,
    rows: impl IntoIterator<Item = [NodeId; N]>,
) -> Result {
    let (count, rows) = (given(count, "the place for the count")?, Vec::from_iter(rows));
    if columns.iter().all(|column| column.is_null()) {
        *count = rows.len();
        return Ok(());
    }
    require!(
        !columns.iter().any(|column| column.is_null()),
        cudaErrorInvalidValue,
        "one of from and to is null; expected both or neither"
    );
    for index in 0..*count {
        for (column, node) in columns.into_iter().zip(rows.get(index).copied().unwrap_or([0; N])) {
            // SAFETY: the caller has room for that many.
            unsafe { column.add(index).write(node as _) };
        }
    }
    *count = rows.len().min(*count);
    Ok(())
}

/// # Safety
///
/// As for [`list`], for both.
unsafe fn set_edges(
    graph: cudaGraph_t,
    from: *const cudaGraphNode_t,
    to: *const cudaGraphNode_t,
    count: usize,
    are_there: bool,
) -> Result {
    // SAFETY: the caller gives the same guarantee.
    let (from, to) = unsafe { (node_list(from, count)?, node_list(to, count)?) };
    let edges: Vec<_> = from.iter().copied().zip(to.iter().copied()).collect();
    store().set_edges(graph, &edges, are_there)
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphCreate(pGraph: Option<&mut cudaGraph_t>, flags: c_uint) -> cudaError_t {
    call(|| answer(pGraph, "pGraph", || check_flags(flags, 0).map(|()| store().create())))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphDestroy(graph: cudaGraph_t) -> cudaError_t {
    call(|| store().destroy(graph))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphClone(
    pGraphClone: Option<&mut cudaGraph_t>,
    originalGraph: cudaGraph_t,
) -> cudaError_t {
    call(|| answer(pGraphClone, "pGraphClone", || store().duplicate(originalGraph)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeFindInClone(
    pNode: Option<&mut cudaGraphNode_t>,
    originalNode: cudaGraphNode_t,
    clonedGraph: cudaGraph_t,
) -> cudaError_t {
    call(|| {
        let mut store = store();
        let clone = store.graph(clonedGraph)?;
        let copy =
            clone.copies.get(&(originalNode as NodeId)).filter(|copy| clone.nodes.contains(copy));
        let copy = copy.ok_or_else(|| {
            failure!(
                cudaErrorInvalidValue,
                "originalNode is {originalNode:?}; expected one that clonedGraph has a copy of"
            )
        })?;
        answer(pNode, "pNode", || Ok(*copy as _))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphDestroyNode(node: cudaGraphNode_t) -> cudaError_t {
    call(|| store().destroy_node(node))
}

#[unsafe(no_mangle)]
pub extern "C" fn cudaGraphNodeGetType(
    node: cudaGraphNode_t,
    pType: Option<&mut MaybeUninit<cudaGraphNodeType>>,
) -> cudaError_t {
    call(|| answer(pType, "pType", || Ok(MaybeUninit::new(store().node(node)?.operation.kind()))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphGetNodes(
    graph: cudaGraph_t,
    nodes: *mut cudaGraphNode_t,
    numNodes: Option<&mut usize>,
) -> cudaError_t {
    // SAFETY: the caller has the room that it says.
    call(|| unsafe { give([nodes], numNodes, store().nodes_of(graph)?.map(|(id, _)| [id])) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphGetRootNodes(
    graph: cudaGraph_t,
    pRootNodes: *mut cudaGraphNode_t,
    pNumRootNodes: Option<&mut usize>,
) -> cudaError_t {
    // SAFETY: the caller has the room that it says.
    call(|| unsafe {
        let store = store();
        let roots = store.nodes_of(graph)?.filter(|(_, node)| node.is_root());
        give([pRootNodes], pNumRootNodes, roots.map(|(id, _)| [id]))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphGetEdges(
    graph: cudaGraph_t,
    from: *mut cudaGraphNode_t,
    to: *mut cudaGraphNode_t,
    numEdges: Option<&mut usize>,
) -> cudaError_t {
    // SAFETY: the caller has the room that it says.
    call(|| unsafe {
        let store = store();
        let edges = store
            .nodes_of(graph)?
            .flat_map(|(id, node)| node.dependencies().into_iter().map(move |from| [from, id]));
        give([from, to], numEdges, edges)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphNodeGetDependencies(
    node: cudaGraphNode_t,
    pDependencies: *mut cudaGraphNode_t,
    pNumDependencies: Option<&mut usize>,
) -> cudaError_t {
    // SAFETY: the caller has the room that it says.
    call(|| unsafe {
        let all = store().node(node)?.dependencies();
        give([pDependencies], pNumDependencies, all.into_iter().map(|id| [id]))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphNodeGetDependentNodes(
    node: cudaGraphNode_t,
    pDependentNodes: *mut cudaGraphNode_t,
    pNumDependentNodes: Option<&mut usize>,
) -> cudaError_t {
    // SAFETY: the caller has the room that it says.
    call(|| unsafe {
        let all = store().node(node)?.dependents.clone();
        give([pDependentNodes], pNumDependentNodes, all.into_iter().map(|id| [id]))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphAddDependencies(
    graph: cudaGraph_t,
    from: *const cudaGraphNode_t,
    to: *const cudaGraphNode_t,
    numDependencies: usize,
) -> cudaError_t {
    // SAFETY: the caller has that many in each list.
    call(|| unsafe { set_edges(graph, from, to, numDependencies, true) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphRemoveDependencies(
    graph: cudaGraph_t,
    from: *const cudaGraphNode_t,
    to: *const cudaGraphNode_t,
    numDependencies: usize,
) -> cudaError_t {
    // SAFETY: the caller has that many in each list.
    call(|| unsafe { set_edges(graph, from, to, numDependencies, false) })
}

/// Any flag shows the parameters of all nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudaGraphDebugDotPrint(
    graph: cudaGraph_t,
    path: *const c_char,
    flags: c_uint,
) -> cudaError_t {
    call(|| {
        // SAFETY: the caller has a string there.
        let path = std::ffi::OsStr::from_bytes(unsafe { text(path, "path") }?.to_bytes());
        std::fs::write(path, dot::draw(graph, flags != 0)?)
            .map_err(|cause| failure!(cudaErrorOperatingSystem, "cannot write {path:?}: {cause}"))
    })
}
