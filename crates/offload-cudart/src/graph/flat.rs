//! A graph with its children spliced in, and the matching of two such for an update.
//!
//! Each graph or child is put between two nodes that do nothing: its roots depend on the first, and the
//! second depends on its leaves. So a child's node becomes a pair, and all has one start and one end.

use super::operation::Operation;
use super::user_object::UserObject;
use super::{NodeId, Store};
use crate::api::types::cudaGraph_t;
use crate::api::types::cudaGraphExecUpdateResult::{self, *};
use crate::status::Result;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

pub const START: usize = 0;
pub const END: usize = 1;

pub struct Flat {
    pub nodes: Vec<FlatNode>,
    /// The place of each of the program's nodes. For a child graph it is that of the second of the pair.
    pub places: FxHashMap<NodeId, usize>,
    pub objects: Vec<Arc<UserObject>>,
}

pub struct FlatNode {
    /// Zero for the start and the end.
    pub origin: NodeId,
    pub operation: Arc<Operation>,
    /// By their places.
    pub dependencies: Vec<usize>,
}

/// Why a graph cannot take the place of another, with the node and the edge's source at which that showed.
#[derive(Clone, Copy)]
pub struct Mismatch(pub cudaGraphExecUpdateResult, pub NodeId, pub NodeId);

impl Flat {
    pub fn new(store: &Store, graph: cudaGraph_t) -> Result<Self> {
        let mut flat =
            Self { nodes: Vec::new(), places: FxHashMap::default(), objects: Vec::new() };
        let empty = Arc::new(Operation::Empty);
        let mut pending = vec![(graph, flat.push(0, &empty), flat.push(0, &empty))];
        while let Some((graph, start, end)) = pending.pop() {
            let mut entries = Vec::new();
            for (id, node) in store.nodes_of(graph)? {
                let entry = flat.nodes.len();
                if let Some(child) = node.operation.child() {
                    pending.push((child as _, flat.push(id, &empty), entry + 1));
                }
                let place = flat.push(id, &node.operation);
                flat.places.insert(id, place);
                entries.push((entry, node));
                flat.nodes[end].dependencies.extend(node.dependents.is_empty().then_some(place));
            }
            flat.nodes[end].dependencies.extend(entries.is_empty().then_some(start));
            for (entry, node) in entries {
                let own = node.dependencies().into_iter().map(|node| flat.places[&node]);
                flat.nodes[entry].dependencies =
                    own.chain(node.is_root().then_some(start)).collect();
            }
            flat.objects.extend(store.graphs[&(graph as usize)].objects.objects());
        }
        Ok(flat)
    }

    fn push(&mut self, origin: NodeId, operation: &Arc<Operation>) -> usize {
        self.nodes.push(FlatNode {
            origin,
            operation: Arc::clone(operation),
            dependencies: Vec::new(),
        });
        self.nodes.len() - 1
    }

    /// The places, each after its dependencies and otherwise in the order of their making. `None` for a cycle.
    pub fn sorted(&self) -> Option<Vec<usize>> {
        let mut dependents = vec![Vec::new(); self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate() {
            node.dependencies.iter().for_each(|&from| dependents[from].push(place));
        }
        let mut missing: Vec<_> = self.nodes.iter().map(|node| node.dependencies.len()).collect();
        let (mut ready, mut order) = (BinaryHeap::from([Reverse(START)]), Vec::new());
        while let Some(Reverse(place)) = ready.pop() {
            order.push(place);
            for &next in &dependents[place] {
                missing[next] -= 1;
                ready.extend((missing[next] == 0).then_some(Reverse(next)));
            }
        }
        (order.len() == self.nodes.len()).then_some(order)
    }

    /// Matches `new` with the part of this that lies between two places. Gives the place here and the place
    /// there of each node in between.
    ///
    /// As in CUDA, leaves match in the order of their making, and from there edges do.
    pub fn pair(
        &self,
        [start, end]: [usize; 2],
        new: &Self,
    ) -> std::result::Result<Vec<(usize, usize)>, Mismatch> {
        let mut partners = vec![None; new.nodes.len()];
        partners[START] = Some(start);
        let mut is_taken = vec![false; self.nodes.len()];
        is_taken[start] = true;
        let (mut pairs, mut done) = (vec![(end, END)], 0);
        while let Some(&(here, there)) = pairs.get(done) {
            let (own, other) = (&self.nodes[here], &new.nodes[there]);
            if own.dependencies.len() != other.dependencies.len() {
                return Err(Mismatch(cudaGraphExecUpdateErrorTopologyChanged, other.origin, 0));
            }
            for (&here, &there) in own.dependencies.iter().zip(&other.dependencies) {
                if partners[there].is_none() && !is_taken[here] {
                    (partners[there], is_taken[here]) = (Some(here), true);
                    pairs.push((here, there));
                } else if partners[there] != Some(here) {
                    let from = new.nodes[there].origin;
                    return Err(Mismatch(
                        cudaGraphExecUpdateErrorTopologyChanged,
                        other.origin,
                        from,
                    ));
                }
            }
            done += 1;
        }
        if pairs.len() + 1 != new.nodes.len() {
            return Err(Mismatch(cudaGraphExecUpdateErrorTopologyChanged, 0, 0));
        }
        pairs.swap_remove(0);
        let kind = |flat: &Self, place: usize| flat.nodes[place].operation.kind();
        match pairs.iter().find(|&&(here, there)| kind(self, here) != kind(new, there)) {
            Some(&(_, there)) => {
                Err(Mismatch(cudaGraphExecUpdateErrorNodeTypeChanged, new.nodes[there].origin, 0))
            }
            None => Ok(pairs),
        }
    }
}
