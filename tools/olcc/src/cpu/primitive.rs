//! The operations that only an executor can give a meaning, as calls of `__offload_*` functions.

use std::collections::HashSet;
use std::mem::offset_of;

use offload_kernel_abi::{Exchange, MAX_GROUP_THREADS, StopKind, Thread, WARP_SIZE};

use crate::ir::{Builder, Function, Module, Type, Value};

/// The prefix of every primitive's name.
const PREFIX: &str = "__offload_";

/// Which lanes take part in a lane operation. Its last argument is a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Partners {
    /// Those that reach the same call together, as in `<gpuintrin.h>`.
    Converged,
    /// Those of the mask, at any call of the same operation, as in CUDA's `_sync` functions.
    Masked,
}

/// Those with a number take the axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    GridSize(usize),
    GroupId(usize),
    GroupSize(usize),
    ThreadId(usize),
    LaneId,
    Barrier,
    SyncLanes(Partners),
    Ballot(Partners),
    Shuffle(Partners),
    IsShared,
    IsPrivate,
    Pause,
    Exit,
    /// Fails the launch with a message. This one and those below are added by olcc.
    Trap,
    /// Keeps the lanes of a warp in step; see [`StopKind::Lockstep`].
    Lockstep,
    /// Lets other threads run. It takes whether the thread has read anything new since it last did.
    Yield,
    /// The same, where only threads of other groups need that.
    YieldGroup,
    /// Whether its argument is not zero in some thread that runs in lockstep with this one.
    AnyLane,
    /// Announces an operation to the checker, as [`offload_kernel_abi::Services::check_thread`] does.
    Check,
    /// The start of shared memory.
    Shared,
    /// The start of dynamic shared memory.
    DynamicShared,
    /// Its end.
    SharedEnd,
    /// `group_id.x * group.x + thread_id.x`. This one and those below exist only in vector code.
    GlobalX,
    /// The start of the private variables of all the lanes of the tile.
    Private,
    /// The start of memory in which a tile may keep vectors until its next barrier or stop.
    Staging,
    /// The number of the lane in its tile.
    TileLane,
    /// The number of lanes in a tile.
    TileLanes,
    /// The tile's [`offload_kernel_abi::Warp`].
    Warp,
    /// The address of [`Thread::vote`]; see `vector::prepare::turns`.
    Vote,
    /// Starts to fetch what lies at a distance, its second argument, from an address that has a plan. The third
    /// says whether tiles take turns there.
    Prefetch,
    /// Passes on its argument, whether the lanes can do without a stop. In a region that starts at a
    /// stop it is false instead, so that the region ends at the next one.
    SkipsStop,
    /// Interleaves the lanes of two values, within each row, and gives the first or the second half.
    Zip,
    /// The reverse: gives the even or the odd lanes of two values.
    Unzip,
    /// Repeats some lanes of a value; see `vector::analysis::Spread`.
    Spread,
    /// Its argument as the first lane that is on has it; see `vector::prepare::waterfall`.
    First,
    /// The greatest of its argument, with a sign, in the lanes that are on; see `vector::prepare::catch_up`.
    Greatest,
}

use Partners::{Converged, Masked};
use Primitive::*;

const NAMES: [(&str, Primitive); 48] = [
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
    // PTX's, which the checker lets threads reach at different places.
    ("barrier_unaligned", Barrier),
    ("sync_lanes", SyncLanes(Converged)),
    ("ballot", Ballot(Converged)),
    ("shuffle", Shuffle(Converged)),
    ("sync_lanes_masked", SyncLanes(Masked)),
    ("ballot_masked", Ballot(Masked)),
    ("shuffle_masked", Shuffle(Masked)),
    ("step", Lockstep),
    ("yield", Yield),
    ("yield_group", YieldGroup),
    ("any_lane", AnyLane),
    ("warp", Warp),
    ("vote", Vote),
    ("skips_stop", SkipsStop),
    ("is_shared", IsShared),
    ("is_private", IsPrivate),
    ("pause", Pause),
    ("exit", Exit),
    ("trap", Trap),
    ("check", Check),
    ("shared", Shared),
    ("dynamic_shared", DynamicShared),
    ("shared_end", SharedEnd),
    ("global_x", GlobalX),
    ("private", Private),
    ("staging", Staging),
    ("prefetch", Prefetch),
    ("tile_lane", TileLane),
    ("tile_lanes", TileLanes),
    ("zip", Zip),
    ("unzip", Unzip),
    ("spread", Spread),
    ("first", First),
    ("greatest", Greatest),
];

impl Primitive {
    pub fn of(function: Function) -> Option<Self> {
        let name = function.name();
        let name = name.strip_prefix(PREFIX)?.split('.').next()?;
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, primitive)| primitive)
    }

    /// The primitive that `instruction` calls.
    pub fn called_by(instruction: Value) -> Option<Self> {
        Self::of(instruction.callee()?)
    }

    pub fn is_called_by(self, instruction: Value) -> bool {
        Self::called_by(instruction) == Some(self)
    }

    /// Whether this involves the lanes that run in step with the thread.
    pub fn is_lane_operation(self) -> bool {
        matches!(self, SyncLanes(_) | Ballot(_) | Shuffle(_) | Lockstep | Yield)
    }

    /// What a thread waits for here, where lockstep does not see to it.
    pub fn stop_kind(self) -> Option<StopKind> {
        Some(match self {
            Barrier => StopKind::Barrier,
            Yield => StopKind::Yield,
            Lockstep => StopKind::Lockstep,
            SyncLanes(Converged) | Ballot(Converged) | Shuffle(Converged) => StopKind::Converge,
            SyncLanes(Masked) => StopKind::MeetToSync,
            Ballot(Masked) => StopKind::MeetToVote,
            Shuffle(Masked) => StopKind::MeetToShuffle,
            _ => return None,
        })
    }

    /// Replaces `call` by what `stop` emits for its value and its mask. That gives an [`Exchange`].
    pub fn replace_with_stop(b: &Builder, call: Value, stop: impl FnOnce(Value, Value) -> Value) {
        let (primitive, zero, ty) = (Self::called_by(call), Value::i32(0), call.ty());
        let exchange = match (primitive, &call.arguments()[..]) {
            (Some(SyncLanes(_)), &[mask]) => stop(zero, mask),
            (Some(Ballot(_) | Shuffle(_)), &[value, .., mask]) => stop(value, mask),
            (_, &[has_news]) => stop(has_news, zero),
            _ => stop(zero, zero),
        };
        let field = |offset: usize| b.offset(exchange, offset as i64);
        match primitive {
            Some(Ballot(_)) => call.replace_uses(b.load(ty, field(offset_of!(Exchange, ballot)))),
            Some(Shuffle(_)) => {
                let source = b.index(ty, field(offset_of!(Exchange, values)), call.operand(1));
                call.replace_uses(b.load(ty, source));
            }
            _ => {}
        }
        call.erase();
    }

    /// Whether this takes nothing and gives the same answer throughout a thread's life.
    pub fn is_query(self) -> bool {
        self.thread_field().is_some()
            || matches!(self, GlobalX | Private | Staging | TileLane | TileLanes | Warp | Vote)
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
            SharedEnd => offset_of!(Thread, shared_end),
            _ => return None,
        })
    }

    /// Calls it, declaring it first if need be.
    pub fn call(self, b: &Builder, result: Type, arguments: &[Value]) -> Value {
        let (name, _) = NAMES.iter().find(|(_, known)| *known == self).expect("all are named");
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let (module, mut name) = (b.module(), format!("{PREFIX}{name}"));
        if matches!(self, Zip | Unzip | Spread | First | Greatest) {
            // Each type needs a declaration of its own.
            name += &format!(".{result}");
        }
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
            // Each call keeps a constant site.
            Check => function.add_attributes(&["nomerge"]),
            Barrier | SyncLanes(_) | Pause | Yield | YieldGroup => {
                function.add_attributes(&["convergent"])
            }
            Prefetch => {
                function.add_attributes(&["willreturn"]);
                function.touches_only_hidden_memory();
            }
            Ballot(_) | Shuffle(_) | Lockstep | AnyLane | First | Greatest => {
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
    module.functions_reaching(|call| Primitive::called_by(call).is_some_and(&wanted))
}
