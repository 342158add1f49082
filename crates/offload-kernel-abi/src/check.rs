//! What code that was built with `olcc --check` tells the runtime before each operation that it checks.

use std::ffi::c_char;

use crate::WARP_SIZE;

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
    /// It copies bytes, of which some may be padding that nobody wrote. A copy is a read and then a
    /// write. Without [`Self::HAS_VALUE`], the write's [`Operand::Value`] is the address that was read.
    pub const COPY: u32 = 1 << 6;
    /// It is a store, and [`Operand::Value`] is a digest of what it stores.
    pub const HAS_VALUE: u32 = 1 << 7;
    /// It is a fence.
    pub const FENCE: u32 = 1 << 8;
    /// It is a barrier.
    pub const BARRIER: u32 = 1 << 9;
    /// It accesses nothing, and only says where a shared variable is, if it names one. With
    /// [`Self::WRITE`] it says that the kernel may write through this argument.
    pub const DECLARE: u32 = 1 << 10;
    /// It is an exchange or a compare-and-swap, of which locks are made.
    pub const SWAP: u32 = 1 << 11;
    /// It calls the function at the address.
    pub const CALL: u32 = 1 << 12;
    /// It waits for the lanes in [`Operand::Value`], and is a shuffle unless it has [`Self::SYNC`] or
    /// [`Self::VOTE`] too. Before version 3 it did not say which.
    pub const MEET: u32 = 1 << 13;
    /// With [`Self::BARRIER`]: the other threads may wait at any other place, as PTX allows. With
    /// [`Self::MEET`]: lanes that do not come are no mistake, as in `<gpuintrin.h>`.
    pub const UNALIGNED: u32 = 1 << 14;
    /// With [`Self::SWAP`]: what it stores does not depend on what it reads.
    pub const EXCHANGE: u32 = 1 << 15;
    /// A value that nobody wrote decides a branch. With [`Self::READ`] it is an address, and with
    /// [`Self::WRITE`] it is printed.
    pub const UNWRITTEN: u32 = 1 << 16;
    /// `malloc` has just returned the address.
    pub const MALLOC: u32 = 1 << 17;
    /// It stands for `free`, which it leaves to the runtime.
    pub const FREE: u32 = 1 << 18;
    /// With [`Self::MEET`]: it orders the accesses of the lanes.
    pub const SYNC: u32 = 1 << 19;
    /// With [`Self::MEET`]: it is a vote.
    pub const VOTE: u32 = 1 << 20;
    /// With [`Self::FENCE`]: it orders nothing for other groups.
    pub const IN_GROUP: u32 = 1 << 21;
    /// It is a plain read that no write of the kernel can race with, unless its allocation is one that
    /// was declared. Vector code need not announce it within a [`QuietRange`].
    pub const QUIET: u32 = 1 << 22;

    /// What follows the line in [`Self::place`] if the code was inlined. A `)` ends it.
    pub const CALLERS: &str = " (called from ";

    /// Whether this action accesses memory. One with no flags reads only the bits beside a bit field.
    pub const fn is_access(action: u32) -> bool {
        let waits = Self::FENCE | Self::BARRIER | Self::MEET;
        let tells = Self::DECLARE | Self::CALL | Self::UNWRITTEN | Self::MALLOC | Self::FREE;
        action & (waits | tells) == 0
    }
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

/// What comes with a [`Site`], in the order in which the services take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Where it accesses memory.
    Address,
    /// How much.
    Bytes,
    /// The pointer that the address was computed from. It is zero if the address is only an offset in
    /// the object.
    Base,
    /// The [`Object`] that starts at the base, or null if the compiler could not tell.
    Object,
    /// What the action says.
    Value,
    /// The [`ByteMask`] of what it stores.
    Unwritten,
}

/// How many kinds of [`Operand`] there are.
pub const OPERANDS: usize = Operand::Unwritten as usize + 1;

/// One bit for each byte of a value, the first lowest, that is set if nobody wrote the byte. For a
/// longer copy it is zero unless more is unwritten than padding explains.
pub type ByteMask = u32;

/// One operation of a whole warp, as vector code hands it to [`crate::Services::check_warp`].
#[repr(C, align(64))]
#[derive(Debug, Default)]
pub struct WarpOperands {
    /// Each operand that differs between lanes.
    pub varying: [[u64; WARP_SIZE as usize]; OPERANDS],
    /// The answer: for each lane, the mask of what it is about to read.
    pub unwritten: [ByteMask; WARP_SIZE as usize],
    /// Each of the other operands.
    pub uniform: [u64; OPERANDS],
    /// Each is at the index of its base.
    pub quiet: [QuietRange; 1 << QuietRange::INDEX_BITS],
}

/// Memory that is written, and that quiet reads from one base may access.
#[repr(C, align(32))]
#[derive(Clone, Copy, Debug, Default)]
pub struct QuietRange {
    /// That base.
    pub base: u64,
    /// Its first address.
    pub start: u64,
    /// Its size.
    pub bytes: u64,
}

impl QuietRange {
    /// A base's index is so many bits from the top of its product with [`Self::FACTOR`].
    pub const INDEX_BITS: u32 = 5;
    /// Spreads bases over the indices.
    pub const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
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
