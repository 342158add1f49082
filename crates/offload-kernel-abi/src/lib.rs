//! The contract between `olcc` and the CPU device: all that compiled kernels and the code that
//! runs them know of each other. [`unit`] is the one between `ol-nvcc` and the CUDA runtime layer.
//!
//! Users store images, so nothing here may change under a released [`VERSION`]. Fields may be
//! appended to [`Thread`] and [`Services`] together with a new version. How a [`Manifest`] is
//! stored in a file is left to `offload-image`.

#![forbid(unsafe_code)]

mod check;
mod manifest;
pub mod unit;
mod warp;

use std::ffi::{c_char, c_void};

pub use check::{ByteMask, Extent, OPERANDS, Object, Operand, QuietRange, Site, WarpOperands};
pub use manifest::{
    Checks, GlobalInfo, Isa, KernelInfo, Layout, Manifest, Parameter, Role, Tile, Variant,
};
pub use warp::{Exchange, PerLane, Stop, StopKind, Warp, WarpNotes};

/// The latest version of this contract. A runtime loads every version up to its own.
pub const VERSION: u32 = 4;
/// The lanes in a warp.
pub const WARP_SIZE: u32 = 32;
/// The most threads in a group.
pub const MAX_GROUP_THREADS: u32 = 1024;
/// The most shared memory in a group, static and dynamic together.
pub const MAX_SHARED_BYTES: usize = 256 << 10;
/// The most private memory in a thread.
pub const MAX_PRIVATE_BYTES: usize = 512 << 10;
/// The least stack that a thread has for recursion and `alloca`.
pub const CALL_STACK_BYTES: u64 = 256 << 10;
/// What the reason for a trap starts with if an assertion has failed.
pub const ASSERTION_REASON: &str = "assertion";
/// Shared memory starts at a multiple of this, unless groups are interleaved. Tuned kernels switch
/// between two buffers by flipping a bit of an address.
pub const SHARED_ALIGNMENT: usize = 64 << 10;
/// So much is mapped on either side of shared memory, so that vector code may read and rewrite the
/// neighbours of an element.
pub const SHARED_MARGIN: usize = 4096;
/// The name of an image's only exported symbol, a [`Table`].
pub const TABLE_SYMBOL: &str = "offload_table";

/// Where dynamic shared memory starts, after `static_bytes` of static shared memory.
pub const fn dynamic_shared_offset(static_bytes: usize) -> usize {
    static_bytes.next_multiple_of(128)
}

/// The addresses in a loaded image.
#[repr(C)]
pub struct Table {
    /// Null in the file; the loader sets it before any kernel runs.
    pub services: *const Services,
    /// [`Manifest::address_count`] addresses, which the manifest names by index.
    pub addresses: [*const c_void; 0],
}

/// What a running thread can ask about itself.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    /// The kernel's parameters as a C struct, aligned to 8 bytes.
    pub arguments: *const u8,
    /// The start of the group's shared memory.
    pub shared: *mut u8,
    /// The start of the dynamic part of shared memory.
    pub dynamic_shared: *mut u8,
    /// The end of shared memory.
    pub shared_end: *mut u8,
    /// The start of the memory that holds this thread's stack and private variables.
    pub private: *mut u8,
    /// The end of that memory.
    pub private_end: *mut u8,
    /// A function that finds its stack pointer below this must trap.
    pub stack_limit: *mut u8,
    /// The number of groups along each axis.
    pub grid: [u32; 3],
    /// The number of threads in a group along each axis.
    pub group: [u32; 3],
    /// The position of this group in the grid.
    pub group_id: [u32; 3],
    /// The position of this thread in its group.
    pub thread_id: [u32; 3],
    /// The position of this thread in its warp.
    pub lane: u32,
    /// For vector code of a checked image.
    pub operands: *mut WarpOperands,
    /// From version 4 on, for vector code that [interleaves groups](Variant::interleaves_groups): the
    /// bytes from one group's shared memory to the next one's, a multiple of 128.
    pub shared_pitch: usize,
    /// For the same code: the most groups that there is shared and scratch memory for, at least one.
    pub strip_groups: u64,
    /// From version 4 on: a word for vector code, which is zero at its start.
    pub vote: u64,
}

/// The calls from an image into the runtime.
#[repr(C)]
pub struct Services {
    /// The calling thread; the same for as long as it lives.
    pub thread: unsafe extern "C" fn() -> *mut Thread,
    /// Waits until every thread of the group has returned or waits at a barrier.
    pub barrier: unsafe extern "C" fn(),
    /// In version 1: a stop of the kind [`StopKind::Converge`], with an empty mask.
    pub exchange: unsafe extern "C" fn(site: u32, value: u32) -> *const Exchange,
    /// In version 1: says that the thread has read atomic or volatile memory, and so may be waiting.
    pub pause: unsafe extern "C" fn(),
    /// Ends the calling thread.
    pub exit: unsafe extern "C" fn() -> !,
    /// Fails the launch with a NUL-terminated reason.
    pub trap: unsafe extern "C" fn(reason: *const c_char) -> !,
    /// `printf`, with the arguments after the format as a C struct of `bytes` bytes.
    pub print:
        unsafe extern "C" fn(format: *const c_char, arguments: *const u8, bytes: usize) -> i32,
    /// Before version 3: [`Self::check_thread`] without the last operand and the result.
    pub check: unsafe extern "C" fn(*const Site, usize, usize, usize, *const Object, u64),
    /// Before version 3: a range around `base` within which a plain access need not be announced.
    pub extent: unsafe extern "C" fn(base: usize) -> Extent,
    /// For scalar code: waits at a stop. The result is valid until the thread next waits.
    pub stop: unsafe extern "C" fn(stop: Stop, value: u32, mask: u32) -> *const Exchange,
    /// For vector code: takes the lanes that go on next off [`Warp::stopped`], and returns them.
    /// None means that the warp's turn in this round is over.
    pub next_lanes: unsafe extern "C" fn(warp: *mut Warp) -> u32,
    /// For vector code, when each of the group's warps has had its turn. They lie `stride` bytes
    /// apart. Other groups may run meanwhile. Returns zero if all threads have returned.
    pub end_round: unsafe extern "C" fn(first: *mut Warp, stride: usize) -> u32,
    /// For vector code: a tile's threads are in a loop that may wait for another group, and
    /// `has_news` is zero if they have read nothing new since they last said so.
    pub yield_group: unsafe extern "C" fn(has_news: u32),
    /// For scalar code of a checked image: announces an operation with each [`Operand`], and returns
    /// only if the thread may go on. The result is for what it is about to read.
    pub check_thread: unsafe extern "C" fn(*const Site, u64, u64, u64, u64, u64, u64) -> ByteMask,
    /// The same for vector code, with [`Thread::operands`]. `first` is the number of the warp's first
    /// thread in its group, and `varying` has a bit for each operand. The address of a lane in
    /// `follows` is where the access of the lane before it ends, and in `repeats` where that starts.
    pub check_warp: unsafe extern "C" fn(
        site: *const Site,
        first: u32,
        lanes: u32,
        varying: u32,
        follows: u32,
        repeats: u32,
    ),
}

/// Runs one thread of a kernel: the one that [`Services::thread`] returns.
pub type ReferenceEntry = unsafe extern "C" fn();

/// Runs `count` whole groups, at least one, from `thread.group_id` on with x fastest.
///
/// `shared` equals `thread.shared`. `scratch` is aligned to 64 bytes and has the size that
/// [`Variant::scratch_bytes`] gives. If the code [interleaves groups](Variant::interleaves_groups),
/// there is that much for each of [`Thread::strip_groups`]. The code sets the ids in `thread` before it traps or calls
/// scalar code, and from version 2 on it always keeps `group_id` current.
pub type VectorEntry =
    unsafe extern "C" fn(thread: *mut Thread, shared: *mut u8, scratch: *mut u8, count: u64);
