//! `kernel<<<grid, block>>>(...)`, as clang compiles it with `-foffload-via-llvm`.

use super::target;
use crate::abi::{Clauses, DEFAULT_DEVICE, LaunchShape, PackedArguments};
use crate::launch::Region;
use crate::report::Location;
use std::cell::Cell;
use std::ptr::{null, null_mut};

/// How deep launches can nest in each other's arguments.
const DEPTH: usize = 8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Extents([u32; 3]);

/// The grid, the block, the shared bytes and the stream.
type CallConfiguration = (Extents, Extents, usize, usize);

thread_local! {
    static STACK: Cell<[Option<CallConfiguration>; DEPTH]> = const { Cell::new([None; DEPTH]) };
}

/// A result other than zero skips the launch.
pub extern "C" fn push(grid: Extents, block: Extents, shared: usize, stream: usize) -> u32 {
    let mut stack = STACK.get();
    let Some(free) = stack.iter_mut().find(|slot| slot.is_none()) else { return 1 };
    *free = Some((grid, block, shared, stream));
    STACK.set(stack);
    0
}

pub extern "C" fn pop(
    grid: &mut Extents,
    block: &mut Extents,
    shared: &mut usize,
    stream: &mut usize,
) -> u32 {
    let mut stack = STACK.get();
    let Some(top) = stack.iter_mut().rev().find_map(Option::take) else { return 1 };
    (*grid, *block, *shared, *stream) = top;
    STACK.set(stack);
    0
}

/// The kernel has finished on return, which is in order on any stream.
pub unsafe extern "C" fn launch(
    token: usize,
    grid: Extents,
    block: Extents,
    arguments: *const PackedArguments,
    shared: usize,
    _stream: usize,
) -> u32 {
    let (bases, begins) = (null_mut(), arguments.cast());
    let dynamic_shared_bytes = shared.try_into().unwrap_or(u32::MAX);
    let region = Region {
        clauses: Clauses {
            bases,
            begins,
            sizes: null(),
            types: null(),
            names: null(),
            mappers: null(),
        },
        count: 0,
        shape: LaunchShape {
            flags: LaunchShape::PACKED,
            teams: grid.0,
            threads: block.0,
            dynamic_shared_bytes,
        },
        trip_count: 0,
        takes_environment: false,
    };
    // SAFETY: the arguments are the kernel's.
    unsafe { target::launch(Location::UNKNOWN, DEFAULT_DEVICE, token, &region) as u32 }
}
