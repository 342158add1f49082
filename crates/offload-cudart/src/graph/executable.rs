//! Executable graphs: their making, their updates and their launches.

use super::flat::{END, Flat, Mismatch, START};
use super::operation::Operation;
use super::schedule::Schedule;
use super::user_object::release_after;
use super::{NodeId, store, unknown};
use crate::api::types::cudaGraphInstantiateFlags::*;
use crate::api::types::cudaGraphInstantiateResult::{self, *};
use crate::api::types::*;
use crate::device::Device;
use crate::event::Record;
use crate::status::{Failure, Result};
use crate::stream::{Stream, new_handle};
use crate::{Table, runtime};
use offload_sys::OLX_EVENT_FLAGS_NONE;
use parking_lot::Mutex;
use std::ffi::c_ulonglong;
use std::sync::{Arc, LazyLock};

/// Each with the device that was current at its making.
type Entry = (&'static Device, Arc<Mutex<Executable>>);
static EXECUTABLES: LazyLock<Table<usize, Entry>> = LazyLock::new(Table::default);

pub struct Executable {
    pub flags: c_ulonglong,
    flat: Flat,
    order: Vec<usize>,
    /// By place.
    is_enabled: Vec<bool>,
    /// For the device of the latest stream. It is made again if a node moves to another device.
    schedule: Option<Schedule>,
    /// The id of the latest launch's stream, and an event behind that launch.
    latest: Option<(usize, Record)>,
    /// Tells its graph that it is live.
    _token: Arc<()>,
}

/// Also says in `result` how it went.
pub fn create(
    graph: cudaGraph_t,
    flags: c_ulonglong,
    result: &mut cudaGraphInstantiateResult,
) -> Result<cudaGraphExec_t> {
    *result = cudaGraphInstantiateError;
    require!(
        flags & cudaGraphInstantiateFlagDeviceLaunch as c_ulonglong == 0,
        cudaErrorNotSupported,
        "flags has cudaGraphInstantiateFlagDeviceLaunch; a kernel cannot launch graphs"
    );
    require!(
        flags < 2 * cudaGraphInstantiateFlagUseNodePriority as c_ulonglong,
        cudaErrorInvalidValue,
        "flags is {flags:#x}; expected cudaGraphInstantiateFlags"
    );
    let (device, token) = (runtime::working()?, Arc::new(()));
    let flat = {
        let mut store = store();
        if store.graph(graph)?.executable.strong_count() != 0 {
            store.check_no_memory(graph, "have two executables at once")?;
        }
        store.graph(graph)?.executable = Arc::downgrade(&token);
        Flat::new(&store, graph)?
    };
    let Some(order) = flat.sorted() else {
        *result = cudaGraphInstantiateInvalidStructure;
        return Err(failure!(cudaErrorInvalidValue, "the graph has a cycle; expected none"));
    };
    let (is_enabled, handle) = (vec![true; order.len()], new_handle());
    let schedule = Some(Schedule::new(&flat, &order, device)?);
    let made = Executable { flags, flat, order, is_enabled, schedule, latest: None, _token: token };
    EXECUTABLES.insert(handle, (device, Arc::new(Mutex::new(made))));
    *result = cudaGraphInstantiateSuccess;
    Ok(handle as _)
}

pub fn with<T>(
    handle: cudaGraphExec_t,
    work: impl FnOnce(&mut Executable) -> Result<T>,
) -> Result<T> {
    let found = EXECUTABLES.get(&(handle as usize)).map(|it| Arc::clone(&it.1));
    work(&mut found.ok_or_else(|| unknown("executable graph", handle as _))?.lock())
}

/// Its pending launches still run.
pub fn destroy(handle: cudaGraphExec_t) -> Result {
    EXECUTABLES
        .remove(&(handle as usize))
        .map(drop)
        .ok_or_else(|| unknown("executable graph", handle as _))
}

pub fn destroy_all(device: &Device) {
    EXECUTABLES.retain(|_, (own, _)| own.ordinal != device.ordinal);
}

impl Executable {
    /// Does all that a launch in that stream needs done beforehand.
    pub fn prepare(&mut self, stream: &Stream) -> Result<&Schedule> {
        let kept = self.schedule.take().filter(|it| it.devices[0].ordinal == stream.device.ordinal);
        let schedule =
            kept.map_or_else(|| Schedule::new(&self.flat, &self.order, stream.device), Ok)?;
        Ok(self.schedule.insert(schedule))
    }

    pub fn launch(&mut self, stream: &Arc<Stream>) -> Result {
        self.prepare(stream)?;
        let frees_first = self.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch as c_ulonglong != 0;
        for node in self.flat.nodes.iter().filter(|_| !frees_first) {
            if let Operation::Allocate { block, .. } = &*node.operation {
                require!(
                    !block.is_allocated(),
                    cudaErrorInvalidValue,
                    "the graph's memory at {:#x} is still allocated; expected a free, or \
                     cudaGraphInstantiateFlagAutoFreeOnLaunch",
                    block.address
                );
            }
        }
        let Self { flat, is_enabled, schedule, latest, .. } = self;
        let operation = |place: usize| is_enabled[place].then(|| &*flat.nodes[place].operation);
        stream.submit(|queue| {
            if let Some((_, end)) = latest.as_ref().filter(|(id, _)| *id != stream.id) {
                queue.after(end.0)?;
            }
            let outcome = schedule.iter().try_for_each(|it| it.run(queue, operation));
            *latest = Some((stream.id, Record(queue.event(OLX_EVENT_FLAGS_NONE)?)));
            Ok(outcome)
        })?
    }

    fn place(&self, node: cudaGraphNode_t) -> Result<usize> {
        self.flat.places.get(&(node as NodeId)).copied().ok_or_else(|| {
            failure!(
                cudaErrorInvalidValue,
                "node is {node:?}; expected one of the graph that was instantiated"
            )
        })
    }

    pub fn operation(&self, node: cudaGraphNode_t) -> Result<&Operation> {
        Ok(&self.flat.nodes[self.place(node)?].operation)
    }

    pub fn is_enabled(&mut self, node: cudaGraphNode_t) -> Result<&mut bool> {
        require!(
            matches!(
                self.operation(node)?,
                Operation::Kernel(_) | Operation::Copy(..) | Operation::Fill(..)
            ),
            cudaErrorInvalidValue,
            "the node is a {:?}; expected a kernel, a copy or a fill",
            self.operation(node)?.kind()
        );
        self.place(node).map(|place| &mut self.is_enabled[place])
    }

    fn replace(&mut self, place: usize, operation: Arc<Operation>) {
        let [old, new] = [&self.flat.nodes[place].operation, &operation]
            .map(|it| it.device().map(|it| it.ordinal));
        self.schedule.take_if(|_| old != new);
        self.flat.nodes[place].operation = operation;
    }

    /// Changes one node for later launches.
    pub fn set(&mut self, node: cudaGraphNode_t, operation: Operation) -> Result {
        self.operation(node)?.check_replacement(&operation)?;
        let place = self.place(node)?;
        let Some(child) = operation.child() else {
            self.replace(place, Arc::new(operation));
            return Ok(());
        };
        let mut new = Flat::new(&store(), child as _)?;
        self.take_over([place - 1, place], &new)
            .map_err(|it| Failure { code: cudaError::cudaErrorInvalidValue, ..it.failure() })?;
        // The rest of the graph may need the earlier objects.
        self.flat.objects.append(&mut new.objects);
        self.flat.objects.sort_unstable_by_key(Arc::as_ptr);
        self.flat.objects.dedup_by_key(|object| Arc::as_ptr(object));
        Ok(())
    }

    /// Takes all operations from a graph of the same shape, or none. Also says in `info` why not.
    pub fn update(
        &mut self,
        graph: cudaGraph_t,
        info: &mut cudaGraphExecUpdateResultInfo,
    ) -> Result {
        let new = Flat::new(&store(), graph)?;
        self.take_over([START, END], &new).map_err(|mismatch @ Mismatch(result, node, from)| {
            info.result.write(result);
            (info.errorNode, info.errorFromNode) = (node as _, from as _);
            mismatch.failure()
        })?;
        self.release_objects();
        self.flat.objects = new.objects;
        info.result.write(cudaGraphExecUpdateResult::cudaGraphExecUpdateSuccess);
        Ok(())
    }

    fn take_over(&mut self, part: [usize; 2], new: &Flat) -> std::result::Result<(), Mismatch> {
        for (here, there) in self.flat.pair(part, new)? {
            self.replace(here, Arc::clone(&new.nodes[there].operation));
        }
        Ok(())
    }

    fn release_objects(&mut self) {
        let objects = std::mem::take(&mut self.flat.objects);
        if let Some((_, end)) = &self.latest {
            release_after(objects, end.0);
        }
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.release_objects();
    }
}

impl Mismatch {
    fn failure(self) -> Failure {
        let Self(result, node, _) = self;
        failure!(
            cudaErrorGraphExecUpdateFailure,
            "the graph has {result:?} at node {node:#x}; expected the shape that was instantiated"
        )
    }
}
