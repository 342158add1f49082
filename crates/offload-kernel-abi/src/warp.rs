//! Where the lanes of a warp stop, so that the runtime can decide which of them go on.

use crate::WARP_SIZE;

/// Something for each lane.
pub type PerLane = [u32; WARP_SIZE as usize];

/// What a lane waits for at a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// Every thread of the group has returned or is at a barrier.
    Barrier,
    /// Other threads have had a turn. The lane is in a loop that may be waiting for one of them, and
    /// its value says whether it has read anything new since it last yielded there.
    Yield,
    /// The lanes that are behind it have caught up, unless they are waiting in a loop.
    Lockstep,
    /// The same, but it waits for those in its mask wherever they are, and then exchanges values
    /// with the lanes at the same site.
    Converge,
    /// Every lane of its mask has returned, or is at a stop of this kind with the same mask. The
    /// site may be another. This one is CUDA's `__syncwarp`.
    MeetToSync,
    /// The same for a vote.
    MeetToVote,
    /// The same for a shuffle.
    MeetToShuffle,
}

/// A kind of stop and its *site*. Sites are numbered in program order, and stops compare like them.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop(pub u32);

impl Stop {
    const KIND_BITS: u32 = 3;

    /// All barriers are alike, so they need no site.
    pub const BARRIER: Self = Self::new(0, StopKind::Barrier);

    /// The stop of this kind at `site`.
    pub const fn new(site: u32, kind: StopKind) -> Self {
        Self(site << Self::KIND_BITS | kind as u32)
    }

    /// Its place in program order.
    pub fn site(self) -> u32 {
        self.0 >> Self::KIND_BITS
    }

    /// Whether it is of the given kind.
    pub fn is(self, kind: StopKind) -> bool {
        self.0 % (1 << Self::KIND_BITS) == kind as u32
    }

    /// Whether it is of the same kind as `other`.
    pub fn is_like(self, other: Self) -> bool {
        (self.0 ^ other.0).is_multiple_of(1 << Self::KIND_BITS)
    }
}

/// What the lanes of a warp handed in at one lane operation.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Exchange {
    /// Each lane's value; zero for a lane that took no part.
    pub values: PerLane,
    /// One bit for each lane whose value is not zero.
    pub ballot: u32,
}

/// A warp whose lanes may stop at different places. Vector code keeps one at the start of each
/// tile's scratch memory, and clears the fields before `stops` when a group starts. A tile
/// with no lane operations may have fewer lanes than a warp.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Warp {
    /// One bit for each lane that is at a stop. The rest are running or have returned.
    pub stopped: u32,
    /// Vector code sets this at each stop other than a barrier, and the runtime clears it at a barrier.
    pub has_parted: u32,
    /// The runtime's own.
    pub notes: WarpNotes,
    /// Where each lane has stopped.
    pub stops: [Stop; WARP_SIZE as usize],
    /// The mask that it gave there.
    pub masks: PerLane,
    /// The value that it gave there.
    pub values: PerLane,
    /// The outcome for the lanes that were last let go.
    pub exchange: Exchange,
}

/// What the runtime remembers of a warp from one round to the next. Only its size is fixed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct WarpNotes {
    /// The lanes that go on first in the next round.
    pub ready: u32,
    /// The lanes that yielded in the last round in which any of the group did.
    pub yielded: u32,
    /// Grows with each round in a row in which lanes have waited for ones that yielded.
    pub impatience: u32,
}
