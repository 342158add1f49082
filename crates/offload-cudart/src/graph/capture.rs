//! Stream capture: while it lasts, work for a stream becomes nodes of a graph.
//!
//! A call that can be captured asks [`is_on`] and then [`add`]s its operation. Any other use of a stream
//! passes [`check_stream`]. With no capture anywhere, each of these is one load.

use super::operation::Operation;
use super::{GraphId, NodeId, Store, store};
use crate::api::types::cudaGraph_t;
use crate::api::types::cudaStreamCaptureMode::{self, *};
use crate::device::Device;
use crate::runtime::this_thread;
use crate::status::{Failure, Result};
use crate::stream::{Kind, Stream, new_handle};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many are under way. It changes under the store's lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Which captures forbid this thread's unsafe calls.
    pub static THREAD_MODE: Cell<cudaStreamCaptureMode> = const { Cell::new(cudaStreamCaptureModeGlobal) };
}

pub struct Capture {
    pub(super) graph: GraphId,
    /// Whether the graph goes if the capture fails.
    owns_graph: bool,
    mode: cudaStreamCaptureMode,
    thread: libc::pthread_t,
    origin: Arc<Stream>,
    /// The origin and the streams that have been forked from it, by id.
    members: FxHashMap<usize, Member>,
    /// The error that has invalidated it.
    failure: Option<Failure>,
}

struct Member {
    stream: Arc<Stream>,
    /// What its next node will depend on.
    dependencies: BTreeSet<NodeId>,
    /// The same, as last shown to the program, which keeps the address.
    shown: Vec<NodeId>,
}

/// Where a stream was in a capture when an event was recorded.
pub struct Mark {
    capture: usize,
    dependencies: BTreeSet<NodeId>,
}

/// What a program may know of an ongoing capture.
pub struct Status {
    pub id: usize,
    pub is_valid: bool,
    pub graph: cudaGraph_t,
    pub dependencies: *const [NodeId],
}

impl Capture {
    /// Gives the error back, for the call that caused it.
    fn invalidate(&mut self, failure: Failure) -> Failure {
        self.failure.get_or_insert_with(|| failure.clone());
        failure
    }

    fn check(&self) -> Result {
        self.failure.as_ref().map_or(Ok(()), |Failure { code, reason }| {
            Err(failure!(
                cudaErrorStreamCaptureInvalidated,
                "the capture had failed with {code:?}: {reason}"
            ))
        })
    }

    fn member(&mut self, stream: &Arc<Stream>) -> &mut Member {
        let new = || Member {
            stream: Arc::clone(stream),
            dependencies: BTreeSet::new(),
            shown: Vec::new(),
        };
        self.members.entry(stream.id).or_insert_with(new)
    }
}

impl Store {
    fn capture_of(&mut self, stream: &Stream) -> Option<(usize, &mut Capture)> {
        let found = self.captures.iter_mut().find(|(_, it)| it.members.contains_key(&stream.id));
        found.map(|(id, capture)| (*id, capture))
    }

    fn ongoing(&mut self, stream: &Stream) -> Result<(usize, &mut Capture)> {
        self.capture_of(stream).ok_or_else(|| {
            failure!(cudaErrorIllegalState, "stream is not being captured; expected one that is")
        })
    }

    fn valid(&mut self, stream: &Stream) -> Result<(usize, &mut Capture)> {
        self.ongoing(stream).and_then(|found| found.1.check().map(|()| found))
    }

    /// Invalidates the captures that `is_hit`, and gives the error if there are any.
    fn invalidate(&mut self, is_hit: impl Fn(&Capture) -> bool, failure: Failure) -> Result {
        let mut outcome = Ok(());
        for capture in self.captures.values_mut().filter(|capture| is_hit(capture)) {
            outcome = Err(capture.invalidate(failure.clone()));
        }
        outcome
    }

    fn finish(&mut self, id: usize, keeps_graph: bool) {
        if let Some(capture) = self.captures.remove(&id).filter(|it| it.owns_graph && !keeps_graph)
        {
            self.remove(capture.graph);
        }
        COUNT.store(self.captures.len(), Relaxed);
    }

    /// Whether the origin has waited for all that the other streams were given.
    fn is_joined(&self, capture: &Capture) -> bool {
        if capture.members.len() == 1 {
            return true;
        }
        let last = capture.members[&capture.origin.id].dependencies.iter().copied();
        let covered: FxHashSet<_> = self.ancestry(last, usize::MAX).map(|(node, _)| node).collect();
        capture.members.values().flat_map(|it| &it.dependencies).all(|node| covered.contains(node))
    }
}

#[inline]
fn is_any() -> bool {
    COUNT.load(Relaxed) != 0
}

#[inline]
pub fn is_on(stream: &Stream) -> bool {
    is_any() && store().capture_of(stream).is_some()
}

/// Whether work in `stream` would have to come after that of the capture.
fn is_implied(stream: &Stream, capture: &Capture) -> bool {
    let is_blocking = |it: &Member| {
        it.stream.kind == Kind::Blocking && it.stream.device.ordinal == stream.device.ordinal
    };
    stream.kind == Kind::Legacy && capture.members.values().any(is_blocking)
}

fn implicit() -> Failure {
    failure!(
        cudaErrorStreamCaptureImplicit,
        "stream is the legacy one, which would wait for a blocking stream that is being captured"
    )
}

/// For a call that gives a stream real work, or waits for that.
#[inline]
pub fn check_stream(stream: &Stream) -> Result {
    #[cold]
    fn check(stream: &Stream) -> Result {
        let mut store = store();
        if let Some((_, capture)) = store.capture_of(stream) {
            capture.check()?;
            return Err(capture.invalidate(failure!(
                cudaErrorStreamCaptureUnsupported,
                "stream is being captured, and no node can stand for this call"
            )));
        }
        store.invalidate(|capture| is_implied(stream, capture), implicit())
    }
    if is_any() { check(stream) } else { Ok(()) }
}

/// For a wait for a whole device.
pub fn check_device(device: &Device) -> Result {
    if !is_any() {
        return Ok(());
    }
    let is_there =
        |it: &Capture| it.members.values().any(|it| it.stream.device.ordinal == device.ordinal);
    store().invalidate(
        is_there,
        failure!(cudaErrorStreamCaptureUnsupported, "a stream of the device is being captured"),
    )
}

/// For a call such as `cudaMalloc`, which takes effect now and would be missing from a replay.
#[inline]
pub fn check_unsafe_call() -> Result {
    if !is_any() || THREAD_MODE.get() == cudaStreamCaptureModeRelaxed {
        return Ok(());
    }
    let forbids = |it: &Capture| match it.mode {
        cudaStreamCaptureModeGlobal if THREAD_MODE.get() == cudaStreamCaptureModeGlobal => true,
        cudaStreamCaptureModeRelaxed => false,
        _ => it.thread == this_thread(),
    };
    store().invalidate(
        forbids,
        failure!(
            cudaErrorStreamCaptureUnsupported,
            "a capture is under way; expected cudaStreamCaptureModeRelaxed for this call"
        ),
    )
}

/// Captures into a new graph, or behind some nodes of a given one.
pub fn begin(
    stream: &Arc<Stream>,
    mode: cudaStreamCaptureMode,
    target: Option<(cudaGraph_t, &[NodeId])>,
) -> Result {
    require!(
        stream.kind != Kind::Legacy,
        cudaErrorStreamCaptureUnsupported,
        "stream is the legacy one; expected another"
    );
    let mut store = store();
    require!(
        store.capture_of(stream).is_none(),
        cudaErrorIllegalState,
        "stream is being captured already"
    );
    let (graph, dependencies) = target.unwrap_or_else(|| (store.create(), &[]));
    store.check_nodes(graph, dependencies)?;
    let mut capture = Capture {
        graph: graph as _,
        owns_graph: target.is_none(),
        mode,
        thread: this_thread(),
        origin: Arc::clone(stream),
        members: FxHashMap::default(),
        failure: None,
    };
    capture.member(stream).dependencies.extend(dependencies);
    store.captures.insert(new_handle(), capture);
    COUNT.store(store.captures.len(), Relaxed);
    Ok(())
}

/// A new graph is dropped unless it `is_wanted`.
pub fn end(stream: &Stream, is_wanted: bool) -> Result<cudaGraph_t> {
    let mut store = store();
    let (id, capture) = store.ongoing(stream)?;
    if capture.origin.id != stream.id {
        return Err(capture.invalidate(failure!(
            cudaErrorStreamCaptureUnmatched,
            "stream was forked; expected the one in which the capture began"
        )));
    }
    if capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != this_thread() {
        return Err(capture.invalidate(failure!(
            cudaErrorStreamCaptureWrongThread,
            "another thread began the capture; expected cudaStreamCaptureModeRelaxed for that"
        )));
    }
    let capture = &store.captures[&id];
    let outcome = capture.check().and_then(|()| {
        require!(
            store.is_joined(capture),
            cudaErrorStreamCaptureUnjoined,
            "a forked stream has work that this one has not waited for"
        );
        Ok(capture.graph as _)
    });
    store.finish(id, outcome.is_ok() && is_wanted);
    outcome
}

/// Drops the captures whose origin is gone.
pub fn abandon(is_gone: impl Fn(&Stream) -> bool) {
    if is_any() {
        let mut store = store();
        let ids = store.captures.iter().filter(|(_, it)| is_gone(&it.origin)).map(|(id, _)| *id);
        ids.collect::<Vec<_>>().into_iter().for_each(|id| store.finish(id, false));
    }
}

impl Store {
    /// The graph of a stream's next node, and what that will depend on.
    pub fn position(&mut self, stream: &Arc<Stream>) -> Result<(cudaGraph_t, Vec<NodeId>)> {
        let (_, capture) = self.valid(stream)?;
        Ok((capture.graph as _, capture.member(stream).dependencies.iter().copied().collect()))
    }

    /// Adds to what a stream's next node will depend on, or replaces that.
    pub fn depend_on(&mut self, stream: &Arc<Stream>, nodes: &[NodeId], replaces: bool) -> Result {
        let graph = self.valid(stream)?.1.graph;
        self.check_nodes(graph as _, nodes)?;
        let dependencies = &mut self.valid(stream)?.1.member(stream).dependencies;
        if replaces {
            dependencies.clear();
        }
        dependencies.extend(nodes);
        Ok(())
    }
}

#[cold]
pub fn add(stream: &Arc<Stream>, operation: Operation) -> Result {
    let mut store = store();
    let (graph, dependencies) = store.position(stream)?;
    let node = store.add(graph, &dependencies, operation)?;
    store.depend_on(stream, &[node as _], true)
}

pub fn status(stream: &Arc<Stream>) -> Result<Option<Status>> {
    if !is_any() {
        return Ok(None);
    }
    let mut store = store();
    if store.captures.values().any(|capture| is_implied(stream, capture)) {
        return Err(implicit());
    }
    Ok(store.capture_of(stream).map(|(id, capture)| {
        let (graph, is_valid) = (capture.graph as _, capture.failure.is_none());
        let Member { dependencies, shown, .. } = capture.member(stream);
        if !shown.iter().eq(&*dependencies) {
            *shown = dependencies.iter().copied().collect();
        }
        Status { id, is_valid, graph, dependencies: shown.as_slice() }
    }))
}

impl Mark {
    pub fn new(stream: &Arc<Stream>) -> Result<Self> {
        let mut store = store();
        let (id, capture) = store.valid(stream)?;
        Ok(Self { capture: id, dependencies: capture.member(stream).dependencies.clone() })
    }

    /// The error for a call that takes the event for a real one.
    pub fn misuse(&self) -> Failure {
        let failure = failure!(
            cudaErrorCapturedEvent,
            "event was last recorded in a capture, so it stands for no work"
        );
        match store().captures.get_mut(&self.capture) {
            Some(capture) => capture.invalidate(failure),
            None => failure,
        }
    }

    /// Makes a stream's next node depend on the marked ones. One that is not being captured is forked.
    pub fn join(&self, stream: &Arc<Stream>) -> Result {
        let mut store = store();
        let own = store.capture_of(stream).map(|(id, _)| id);
        let Some(capture) = store.captures.get_mut(&self.capture) else {
            drop(store);
            return Err(self.misuse());
        };
        capture.check()?;
        if stream.kind == Kind::Legacy {
            return Err(capture.invalidate(implicit()));
        }
        if own.is_some_and(|id| id != self.capture) {
            let failure = capture.invalidate(failure!(
                cudaErrorStreamCaptureMerge,
                "event and stream are in different captures; expected the same"
            ));
            return Err(store.ongoing(stream)?.1.invalidate(failure));
        }
        capture.member(stream).dependencies.extend(&self.dependencies);
        Ok(())
    }
}

/// For a stream that is being captured and is told to wait for real work.
pub fn refuse_outside_event(stream: &Stream) -> Result {
    let failure = failure!(
        cudaErrorStreamCaptureIsolation,
        "event was recorded outside the capture; expected cudaEventWaitExternal for that"
    );
    Err(store().valid(stream)?.1.invalidate(failure))
}
