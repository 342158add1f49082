//! Graphs: their nodes and edges, as a program builds them by hand or by [`capture`].
//!
//! An [`executable`] graph is a copy with the child graphs spliced in ([`flat`]), whose nodes are shared out
//! among a few queues ([`schedule`]). To launch it is to add each node's [`operation`] to its queue.
//!
//! One lock guards all graphs and captures. It is never held while work is submitted or waited for. Handles
//! rise, so a set of nodes is in the order of their making. Nothing here recurses, however deep a graph is.

pub mod capture;
pub mod dot;
pub mod executable;
mod flat;
pub mod memory;
pub mod operation;
mod schedule;
pub mod user_object;

use crate::api::types::{cudaGraph_t, cudaGraphNode_t};
use crate::device::Device;
use crate::hints::Hints;
use crate::status::{Failure, Result};
use crate::stream::new_handle;
use operation::Operation;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, LazyLock, Weak};

/// Unlike the C types, which are pointers, these can be kept in a static.
pub type GraphId = usize;
pub type NodeId = usize;

#[derive(Default)]
pub struct Store {
    graphs: FxHashMap<GraphId, Graph>,
    nodes: FxHashMap<NodeId, Node>,
    captures: BTreeMap<usize, capture::Capture>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: BTreeSet<NodeId>,
    pub objects: user_object::References,
    /// In a clone, its node for each of the original's.
    pub copies: FxHashMap<NodeId, NodeId>,
    /// The graph whose node owns it.
    parent: Option<GraphId>,
    /// Whether it or a child allocates or frees. CUDA then lets it only grow, and have one executable.
    has_memory: bool,
    blocks: memory::Ledger,
    /// Lasts as long as its latest executable.
    executable: Weak<()>,
}

pub struct Node {
    graph: GraphId,
    pub operation: Arc<Operation>,
    pub hints: Hints,
    /// With a rising number for each edge, since an update matches edges by the order of their making.
    dependencies: BTreeMap<NodeId, usize>,
    pub dependents: BTreeSet<NodeId>,
}

pub fn store() -> MutexGuard<'static, Store> {
    static STORE: LazyLock<Mutex<Store>> = LazyLock::new(Mutex::default);
    STORE.lock()
}

/// At a reset. Graphs belong to no device, and stay.
pub fn destroy_all(device: &Device) {
    capture::abandon(|origin| origin.device.ordinal == device.ordinal);
    executable::destroy_all(device);
    memory::free_all(device);
}

fn unknown(kind: &str, handle: usize) -> Failure {
    failure!(cudaErrorInvalidValue, "the {kind} is {handle:#x}; expected one that is live")
}

impl Node {
    pub fn dependencies(&self) -> Vec<NodeId> {
        let mut all: Vec<_> = self.dependencies.keys().copied().collect();
        all.sort_unstable_by_key(|node| self.dependencies[node]);
        all
    }

    pub fn is_root(&self) -> bool {
        self.dependencies.is_empty()
    }
}

impl Store {
    pub fn graph(&mut self, graph: cudaGraph_t) -> Result<&mut Graph> {
        self.graphs.get_mut(&(graph as GraphId)).ok_or_else(|| unknown("graph", graph as _))
    }

    pub fn node(&mut self, node: cudaGraphNode_t) -> Result<&mut Node> {
        self.nodes.get_mut(&(node as NodeId)).ok_or_else(|| unknown("node", node as _))
    }

    pub fn nodes_of(&self, graph: cudaGraph_t) -> Result<impl Iterator<Item = (NodeId, &Node)>> {
        let graph =
            self.graphs.get(&(graph as GraphId)).ok_or_else(|| unknown("graph", graph as _))?;
        Ok(graph.nodes.iter().map(|node| (*node, &self.nodes[node])))
    }

    pub fn create(&mut self) -> cudaGraph_t {
        let handle = new_handle();
        self.graphs.insert(handle, Graph::default());
        handle as _
    }

    pub fn destroy(&mut self, graph: cudaGraph_t) -> Result {
        self.check_unowned(graph)?;
        self.remove(graph as _);
        Ok(())
    }

    /// Refuses a graph that a node or a capture has.
    fn check_unowned(&mut self, graph: cudaGraph_t) -> Result {
        require!(
            self.graph(graph)?.parent.is_none(),
            cudaErrorInvalidValue,
            "the graph is a node's child; expected one of the program's own"
        );
        require!(
            self.captures.values().all(|it| it.graph != graph as GraphId),
            cudaErrorIllegalState,
            "the graph is being captured into; expected that to have ended"
        );
        Ok(())
    }

    fn remove(&mut self, graph: GraphId) {
        let mut pending = vec![graph];
        while let Some(graph) = pending.pop() {
            let nodes = self.graphs.remove(&graph).into_iter().flat_map(|graph| graph.nodes);
            pending.extend(nodes.filter_map(|node| self.nodes.remove(&node)?.operation.child()));
        }
    }

    fn check_no_memory(&mut self, graph: cudaGraph_t, action: &str) -> Result {
        require!(
            !self.graph(graph)?.has_memory,
            cudaErrorNotSupported,
            "the graph allocates or frees memory, so it cannot {action}"
        );
        Ok(())
    }

    /// Refuses a list that has a node of another graph, or one node twice.
    fn check_nodes(&mut self, graph: cudaGraph_t, nodes: &[NodeId]) -> Result {
        let (own, mut seen) = (&self.graph(graph)?.nodes, FxHashSet::default());
        match nodes.iter().find(|&node| !own.contains(node) || !seen.insert(node)) {
            Some(node) => Err(failure!(
                cudaErrorInvalidValue,
                "a dependency is {node:#x}; expected a node of the graph, once"
            )),
            None => Ok(()),
        }
    }

    fn insert(&mut self, graph: GraphId, operation: Arc<Operation>, hints: Hints) -> NodeId {
        let (handle, (dependencies, dependents)) = (new_handle(), Default::default());
        self.nodes.insert(handle, Node { graph, operation, hints, dependencies, dependents });
        self.graphs.entry(graph).or_default().nodes.insert(handle);
        handle
    }

    /// Adds or removes an edge between live nodes.
    fn set_edge(&mut self, from: NodeId, to: NodeId, is_there: bool) {
        if let [Some(first), Some(second)] = self.nodes.get_disjoint_mut([&from, &to]) {
            if is_there {
                first.dependents.insert(to);
                second.dependencies.insert(from, new_handle());
            } else {
                first.dependents.remove(&to);
                second.dependencies.remove(&from);
            }
        }
    }

    pub fn add(
        &mut self,
        graph: cudaGraph_t,
        dependencies: &[NodeId],
        operation: Operation,
    ) -> Result<cudaGraphNode_t> {
        self.check_nodes(graph, dependencies)?;
        let operation = Arc::new(self.adopt(graph, operation)?);
        self.graph(graph)?.blocks.check(&operation)?;
        let node = self.insert(graph as _, Arc::clone(&operation), Hints::default());
        dependencies.iter().for_each(|&from| self.set_edge(from, node, true));
        let graph = self.graph(graph)?;
        graph.has_memory |= graph.blocks.note(node, &operation);
        Ok(node as _)
    }

    /// Gives a child graph's node the graph that it will own.
    fn adopt(&mut self, parent: cudaGraph_t, operation: Operation) -> Result<Operation> {
        let Operation::Child { graph, is_moved } = operation else {
            let is_memory = matches!(operation, Operation::Allocate { .. } | Operation::Free(_));
            require!(
                !is_memory || self.graph(parent)?.parent.is_none(),
                cudaErrorNotSupported,
                "the graph is a node's child, so it cannot get a node that allocates or frees"
            );
            return Ok(operation);
        };
        let child = if is_moved {
            self.check_unowned(graph as _)?;
            let mut above =
                std::iter::successors(Some(parent as GraphId), |it| self.graphs[it].parent);
            require!(
                above.all(|it| it != graph),
                cudaErrorInvalidValue,
                "the child graph holds the node's own graph; expected another"
            );
            graph as _
        } else {
            self.duplicate(graph as _)?
        };
        self.graph(child)?.parent = Some(parent as _);
        self.graph(parent)?.has_memory |= self.graph(child)?.has_memory;
        Ok(Operation::Child { graph: child as _, is_moved })
    }

    /// Gives a node another operation of the same type.
    pub fn set(&mut self, node: cudaGraphNode_t, operation: Operation) -> Result {
        let Node { graph, operation: old, .. } = self.node(node)?;
        let graph = *graph;
        old.check_replacement(&operation)?;
        let operation = Arc::new(self.adopt(graph as _, operation)?);
        let old = std::mem::replace(&mut self.node(node)?.operation, operation);
        old.child().into_iter().for_each(|child| self.remove(child));
        Ok(())
    }

    pub fn destroy_node(&mut self, handle: cudaGraphNode_t) -> Result {
        let (id, node) = (handle as NodeId, self.node(handle)?);
        let (graph, child) = (node.graph as cudaGraph_t, node.operation.child());
        let edges: Vec<_> = (node.dependencies.keys().map(|&from| (from, id)))
            .chain(node.dependents.iter().map(|&to| (id, to)))
            .collect();
        self.check_no_memory(graph, "lose a node")?;
        edges.into_iter().for_each(|(from, to)| self.set_edge(from, to, false));
        self.graph(graph)?.nodes.remove(&id);
        self.nodes.remove(&id);
        child.into_iter().for_each(|child| self.remove(child));
        Ok(())
    }

    /// Adds or removes all the edges, or none. A cycle is found when the graph is instantiated.
    pub fn set_edges(
        &mut self,
        graph: cudaGraph_t,
        edges: &[(NodeId, NodeId)],
        are_there: bool,
    ) -> Result {
        self.graph(graph)?;
        if !are_there && !edges.is_empty() {
            self.check_no_memory(graph, "lose an edge")?;
        }
        let mut seen = FxHashSet::default();
        for &(from, to) in edges {
            self.check_nodes(graph, &[from, to])?;
            require!(
                self.nodes[&from].dependents.contains(&to) != are_there && seen.insert((from, to)),
                cudaErrorInvalidValue,
                "there is {} edge from {from:#x} to {to:#x}",
                if are_there { "already an" } else { "no" }
            );
        }
        edges.iter().for_each(|&(from, to)| self.set_edge(from, to, are_there));
        Ok(())
    }

    /// Clones a graph and its children.
    pub fn duplicate(&mut self, original: cudaGraph_t) -> Result<cudaGraph_t> {
        self.check_no_memory(original, "be cloned")?;
        let clone = self.create();
        let mut pending = vec![(original, clone)];
        while let Some((original, clone)) = pending.pop() {
            let nodes = self.nodes_of(original)?;
            let nodes: Vec<_> = nodes
                .map(|(id, it)| {
                    (id, Arc::clone(&it.operation), it.hints.clone(), it.dependencies())
                })
                .collect();
            let (mut copies, mut edges) = (FxHashMap::default(), Vec::new());
            for (id, mut operation, hints, dependencies) in nodes {
                if let Some(child) = operation.child() {
                    let graph = self.create();
                    self.graph(graph)?.parent = Some(clone as _);
                    pending.push((child as _, graph));
                    operation = Arc::new(Operation::Child { graph: graph as _, is_moved: false });
                }
                copies.insert(id, self.insert(clone as _, operation, hints));
                edges.extend(dependencies.into_iter().map(|from| (from, id)));
            }
            edges.iter().for_each(|(from, to)| self.set_edge(copies[from], copies[to], true));
            let objects = self.graph(original)?.objects.clone();
            let clone = self.graph(clone)?;
            (clone.copies, clone.objects) = (copies, objects);
        }
        Ok(clone)
    }

    /// These nodes and all that they depend on, each once and the nearest first. Of each node only the
    /// latest `breadth` dependencies are followed.
    fn ancestry(
        &self,
        nodes: impl IntoIterator<Item = NodeId>,
        breadth: usize,
    ) -> impl Iterator<Item = (NodeId, &Node)> {
        let mut pending: VecDeque<_> = nodes.into_iter().collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        std::iter::from_fn(move || {
            let (id, node) = std::iter::from_fn(|| pending.pop_front())
                .find_map(|id| Some((id, self.nodes.get(&id)?)))?;
            pending.extend(
                node.dependencies.keys().rev().take(breadth).filter(|&&it| seen.insert(it)),
            );
            Some((id, node))
        })
    }
}
