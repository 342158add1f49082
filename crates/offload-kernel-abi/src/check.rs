//! What code that was built with `olcc --check` tells the runtime before each operation that it checks.

use std::ffi::c_char;

/// One such operation in the code.
#[repr(C)]
#[derive(Debug)]
pub struct Site {
    /// Its source line, NUL-terminated.
    pub place: *const c_char,
    /// What it does, as a sum of the constants below.
    pub action: u32,
    /// The power of two that its address has to be a multiple of.
    pub alignment: u32,
}

impl Site {
    /// It reads memory.
    pub const READ: u32 = 1;
    /// It writes memory.
    pub const WRITE: u32 = 1 << 1;
    /// It is atomic, or a volatile read that a loop waits on.
    pub const ATOMIC: u32 = 1 << 2;
    /// It is volatile.
    pub const VOLATILE: u32 = 1 << 3;
    /// It may tell other threads that this one's earlier accesses are over.
    pub const RELEASE: u32 = 1 << 4;
    /// It may learn that of other threads.
    pub const ACQUIRE: u32 = 1 << 5;
    /// It copies bytes, of which some may be padding that nobody wrote. A copy is a read and then
    /// a write, whose [`CheckedOp::value`] is the address that was read.
    pub const COPY: u32 = 1 << 6;
    /// It is a store, and [`CheckedOp::value`] holds what it stores.
    pub const HAS_VALUE: u32 = 1 << 7;
    /// It is a fence.
    pub const FENCE: u32 = 1 << 8;
    /// It is a barrier.
    pub const BARRIER: u32 = 1 << 9;
    /// It accesses nothing, and only says where a shared variable is, if it names one.
    pub const DECLARE: u32 = 1 << 10;
    /// It is an exchange or a compare-and-swap, of which locks are made.
    pub const SWAP: u32 = 1 << 11;
    /// It calls the function at the address.
    pub const CALL: u32 = 1 << 12;
    /// It waits for the lanes in [`CheckedOp::value`], wherever they meet. In a kernel that has such
    /// operations, no other lane operation orders accesses. Version 1 can exchange values only at one
    /// site, and adds `READ` to the operations that do.
    pub const MEET: u32 = 1 << 13;
    /// With [`Self::BARRIER`]: the other threads may wait at any other place, as PTX allows.
    pub const UNALIGNED: u32 = 1 << 14;
}

/// A variable of the kernel's source.
#[repr(C)]
#[derive(Debug)]
pub struct Object {
    /// Its name, NUL-terminated.
    pub name: *const c_char,
    /// Its size, or [`Self::DYNAMIC_SHARED`].
    pub bytes: u64,
    /// Zero if it is in read-only memory.
    pub writable: u64,
}

impl Object {
    /// The size of an array that is as long as the launch's dynamic shared memory.
    pub const DYNAMIC_SHARED: u64 = u64::MAX;
}

/// The parameters of [`crate::Services::check`].
#[derive(Clone, Copy, Debug)]
pub struct CheckedOp {
    /// Which operation is next.
    pub site: *const Site,
    /// Where it accesses memory.
    pub address: usize,
    /// How much.
    pub bytes: usize,
    /// The pointer that the address was computed from.
    pub base: usize,
    /// The variable that starts at `base`, or null if the compiler could not tell.
    pub object: *const Object,
    /// The bytes to be stored, the first one lowest.
    pub value: u64,
}

/// A range of addresses, which may be empty.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The first.
    pub start: usize,
    /// How many.
    pub bytes: usize,
}
