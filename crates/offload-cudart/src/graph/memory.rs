//! The memory of nodes that allocate.
//!
//! Such a node has the same address at every launch, so its block is set aside when the node is made. To
//! allocate and free it is then only bookkeeping. The block goes when no node and no allocation has it.

use super::operation::Operation;
use super::{NodeId, Store};
use crate::Table;
use crate::api::types::cudaError::cudaErrorMemoryAllocation;
use crate::api::types::cudaGraph_t;
use crate::device::Device;
use crate::status::{Failure, Result};
use offload_sys::OL_ALLOC_TYPE_DEVICE;
use rustc_hash::FxHashMap;
use std::ffi::c_int;
use std::sync::{Arc, LazyLock, Weak};

/// All blocks, and those that are allocated now, by address.
static BLOCKS: LazyLock<Table<usize, Weak<Block>>> = LazyLock::new(Table::default);
static ALLOCATED: LazyLock<Table<usize, Arc<Block>>> = LazyLock::new(Table::default);
/// By device.
static USAGE: LazyLock<Table<c_int, Usage>> = LazyLock::new(Table::default);

/// How far back a new node looks for a freed block, so that a long graph is built in linear time.
const NODES_SEARCHED: usize = 256;

pub struct Block {
    pub device: &'static Device,
    pub address: usize,
    size: usize,
}

/// All blocks count as both used by graphs and reserved. A program can reset the peak of either.
#[derive(Default)]
pub struct Usage {
    pub bytes: usize,
    pub peaks: [usize; 2],
}

pub fn usage<T>(device: &Device, work: impl FnOnce(&mut Usage) -> T) -> T {
    work(&mut USAGE.entry(device.ordinal).or_default())
}

impl Block {
    pub fn reserve(device: &'static Device, size: usize) -> Result<Arc<Self>> {
        require!(size != 0, cudaErrorInvalidValue, "bytesize is 0; expected at least 1");
        let address = (device.handle.allocate(OL_ALLOC_TYPE_DEVICE, size, 1))
            .map_err(|error| Failure::from(error).if_invalid(cudaErrorMemoryAllocation))?;
        let block = Arc::new(Self { device, address, size });
        BLOCKS.insert(address, Arc::downgrade(&block));
        usage(device, |it| {
            it.bytes += size;
            it.peaks = it.peaks.map(|peak| peak.max(it.bytes));
        });
        Ok(block)
    }

    pub fn at(address: usize) -> Option<Arc<Self>> {
        BLOCKS.get(&address)?.upgrade()
    }

    pub fn is_allocated(&self) -> bool {
        ALLOCATED.contains_key(&self.address)
    }

    pub fn allocate(self: &Arc<Self>) {
        ALLOCATED.insert(self.address, Arc::clone(self));
    }

    pub fn free(&self) -> Result {
        require!(
            ALLOCATED.remove(&self.address).is_some(),
            cudaErrorInvalidValue,
            "the memory at {:#x} is a graph's; expected a launch to have allocated it",
            self.address
        );
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        BLOCKS.remove(&self.address);
        usage(self.device, |it| it.bytes -= self.size);
        let _ = offload_client::free(self.address);
    }
}

pub fn free_all(device: &Device) {
    ALLOCATED.retain(|_, block| block.device.ordinal != device.ordinal);
}

/// What the nodes of one graph have last done with each block, by address.
#[derive(Default)]
pub struct Ledger(FxHashMap<usize, State>);

#[derive(PartialEq)]
enum State {
    Allocated,
    /// It was the graph's own, so what depends on that node may have it next.
    FreedBy(NodeId),
    /// Another graph had allocated it.
    Freed,
}

impl Ledger {
    pub fn check(&self, operation: &Operation) -> Result {
        if let Operation::Free(block) = operation {
            require!(
                self.0.get(&block.address).is_none_or(|state| *state == State::Allocated),
                cudaErrorInvalidValue,
                "dptr is {:#x}, which the graph frees already",
                block.address
            );
        }
        Ok(())
    }

    /// Gives whether the node allocates or frees.
    pub fn note(&mut self, node: NodeId, operation: &Operation) -> bool {
        let (block, state) = match operation {
            Operation::Allocate { block, .. } => (block, State::Allocated),
            Operation::Free(block) if self.0.contains_key(&block.address) => {
                (block, State::FreedBy(node))
            }
            Operation::Free(block) => (block, State::Freed),
            _ => return false,
        };
        self.0.insert(block.address, state);
        true
    }
}

impl Store {
    /// Takes a block that is free by the time that a node with these dependencies runs.
    pub fn take_freed(
        &mut self,
        graph: cudaGraph_t,
        dependencies: &[NodeId],
        device: &Device,
        size: usize,
    ) -> Option<Arc<Block>> {
        let ledger = &self.graphs.get(&(graph as usize)).filter(|it| it.has_memory)?.blocks.0;
        let freed = self
            .ancestry(dependencies.iter().copied(), NODES_SEARCHED)
            .take(NODES_SEARCHED)
            .filter_map(|(id, node)| {
                let Operation::Free(block) = &*node.operation else { return None };
                let fits =
                    block.device.ordinal == device.ordinal && (1..=block.size).contains(&size);
                (fits && ledger.get(&block.address) == Some(&State::FreedBy(id))).then_some(block)
            });
        let block = Arc::clone(freed.min_by_key(|block| block.size)?);
        self.graph(graph).ok()?.blocks.0.insert(block.address, State::Allocated);
        Some(block)
    }
}
