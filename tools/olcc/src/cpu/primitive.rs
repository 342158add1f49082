//! The operations that only an executor can give a meaning, as calls of `__offload_*` functions.

use std::collections::HashSet;
use std::mem::offset_of;

use offload_kernel_abi::{MAX_GROUP_THREADS, Thread, WARP_SIZE};

use crate::ir::{Builder, Function, Module, Type, Value};

/// The prefix of every primitive's name.
const PREFIX: &str = "__offload_";

/// Those with a number take the axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    GridSize(usize),
    GroupId(usize),
    GroupSize(usize),
    ThreadId(usize),
    LaneId,
    Barrier,
    SyncLanes,
    Ballot,
    Shuffle,
    IsShared,
    IsPrivate,
    Pause,
    Exit,
    /// Fails the launch with a message. This one and those below are added by olcc.
    Trap,
    /// The start of shared memory.
    Shared,
    /// The start of dynamic shared memory.
    DynamicShared,
    /// `group_id.x * group.x + thread_id.x`. This one and those below exist only in vector code.
    GlobalX,
    /// The start of the private variables of all the lanes of the tile.
    Private,
    /// The number of the lane in its tile.
    TileLane,
    /// The number of lanes in a tile.
    TileLanes,
}

use Primitive::*;

const NAMES: [(&str, Primitive); 28] = [
    ("num_blocks_x", GridSize(0)),
    ("num_blocks_y", GridSize(1)),
    ("num_blocks_z", GridSize(2)),
    ("block_id_x", GroupId(0)),
    ("block_id_y", GroupId(1)),
    ("block_id_z", GroupId(2)),
    ("num_threads_x", GroupSize(0)),
    ("num_threads_y", GroupSize(1)),
    ("num_threads_z", GroupSize(2)),
    ("thread_id_x", ThreadId(0)),
    ("thread_id_y", ThreadId(1)),
    ("thread_id_z", ThreadId(2)),
    ("lane_id", LaneId),
    ("barrier", Barrier),
    ("sync_lanes", SyncLanes),
    ("ballot", Ballot),
    ("shuffle", Shuffle),
    ("is_shared", IsShared),
    ("is_private", IsPrivate),
    ("pause", Pause),
    ("exit", Exit),
    ("trap", Trap),
    ("shared", Shared),
    ("dynamic_shared", DynamicShared),
    ("global_x", GlobalX),
    ("private", Private),
    ("tile_lane", TileLane),
    ("tile_lanes", TileLanes),
];

impl Primitive {
    pub fn of(function: Function) -> Option<Self> {
        let name = function.name();
        let name = name.strip_prefix(PREFIX)?;
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, primitive)| primitive)
    }

    /// The primitive that `instruction` calls.
    pub fn called_by(instruction: Value) -> Option<Self> {
        Self::of(instruction.callee()?)
    }

    /// Whether the lanes of a warp do this together.
    pub fn is_lane_operation(self) -> bool {
        matches!(self, SyncLanes | Ballot | Shuffle)
    }

    /// Whether this takes nothing and gives the same answer throughout a thread's life.
    pub fn is_query(self) -> bool {
        self.thread_field().is_some() || matches!(self, GlobalX | Private | TileLane | TileLanes)
    }

    /// Where a query's answer lies in a [`Thread`].
    pub fn thread_field(self) -> Option<usize> {
        Some(match self {
            GridSize(axis) => offset_of!(Thread, grid) + 4 * axis,
            GroupId(axis) => offset_of!(Thread, group_id) + 4 * axis,
            GroupSize(axis) => offset_of!(Thread, group) + 4 * axis,
            ThreadId(axis) => offset_of!(Thread, thread_id) + 4 * axis,
            LaneId => offset_of!(Thread, lane),
            Shared => offset_of!(Thread, shared),
            DynamicShared => offset_of!(Thread, dynamic_shared),
            _ => return None,
        })
    }

    /// Calls it, declaring it first if need be.
    pub fn call(self, b: &Builder, result: Type, arguments: &[Value]) -> Value {
        let (name, _) = NAMES.iter().find(|(_, known)| *known == self).expect("all are named");
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let (module, name) = (b.module(), format!("{PREFIX}{name}"));
        let function = module.function(&name).unwrap_or_else(|| {
            let function = module.add_function(&name, Type::function(result, &parameters));
            self.describe(function);
            function
        });
        b.call(function, arguments)
    }

    /// Tells LLVM what it may assume about a declaration of this primitive.
    pub fn describe(self, function: Function) {
        let most_threads = u64::from(MAX_GROUP_THREADS);
        match self {
            ThreadId(_) => function.set_result_range(0..most_threads),
            GroupSize(_) => function.set_result_range(1..most_threads + 1),
            LaneId => function.set_result_range(0..WARP_SIZE.into()),
            _ => {}
        }
        match self {
            Exit | Trap => function.add_attributes(&["noreturn"]),
            Barrier | SyncLanes | Pause => function.add_attributes(&["convergent"]),
            Ballot | Shuffle => {
                function.add_attributes(&["convergent", "willreturn"]);
                function.touches_only_hidden_memory();
            }
            _ => {
                function.remove_attributes(&["convergent"]);
                function.add_attributes(&["memory", "speculatable", "willreturn", "nosync"]);
            }
        }
        if self.is_query() {
            for call in function.calls() {
                call.remove_call_attribute("convergent");
            }
        }
    }
}

/// The functions that reach, through direct calls, a primitive for which `wanted` holds.
pub fn functions_reaching(module: Module, wanted: impl Fn(Primitive) -> bool) -> HashSet<Function> {
    let mut work = module.functions();
    work.retain(|&function| Primitive::of(function).is_some_and(&wanted));
    let mut found = HashSet::new();
    while let Some(function) = work.pop() {
        let callers = function.calls().into_iter().map(|call| call.block().function());
        work.extend(callers.filter(|&caller| found.insert(caller)));
    }
    found
}
