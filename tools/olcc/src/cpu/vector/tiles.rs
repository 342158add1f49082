//! Chooses the tiles to compile a kernel for. The runtime picks among them at each launch.
//!
//! A tile is several registers wide, which hides the latency of a thread's dependent operations.
//! One with several rows also loads only once what its rows or its columns have in common.

use offload_kernel_abi::{Isa, Layout, Tile, WARP_SIZE};

use super::analysis::slots::KernelAnalysis;
use super::prepare::Prepared;
use crate::cpu::primitive::Primitive;
use crate::ir::Value;

/// For decisions that are made before the tile is chosen, and affect only speed.
pub const TYPICAL: Tile = Tile { columns: 32, rows: 1, layout: Layout::Rectangle };

/// A kernel with more instructions gets one narrow tile. It has parallelism enough of its own,
/// and code generation takes time for each register of each tile.
const LARGE_KERNEL: usize = 1500;

/// The preferred tile comes first.
pub fn choose(kernel: &Prepared, isa: Isa) -> Vec<Tile> {
    let primitives: Vec<_> = kernel.instructions().filter_map(Primitive::called_by).collect();
    let has_rows = primitives.contains(&Primitive::ThreadId(1));
    let tile = |columns, rows, layout| Tile { columns, rows, layout };

    if primitives.iter().any(|&p| p.is_lane_operation() || p == Primitive::LaneId) {
        let half_rows = (has_rows && isa > Isa::Baseline).then(|| tile(16, 2, Layout::Warp));
        let whole_rows = tile(WARP_SIZE, 1, Layout::Warp);
        let any_shape = tile(WARP_SIZE, 1, Layout::Flat);
        return [Some(whole_rows), half_rows, Some(any_shape)].into_iter().flatten().collect();
    }
    let rectangle = |columns| tile(columns, 1, Layout::Rectangle);
    // Old code leaves out barriers within a warp, and marks its shared memory volatile instead.
    if kernel.instructions().any(Value::is_volatile) {
        return vec![rectangle(WARP_SIZE)];
    }
    let typical = KernelAnalysis::new(kernel, TYPICAL);
    let loops = || {
        typical
            .regions
            .iter()
            .flat_map(|region| (0..region.cfg.loops.len()).map(move |l| (region, l)))
    };
    // Where each lane streams through a row of its own, more lanes than a cache has ways may
    // evict each other's lines.
    let has_many_streams = loops().any(|(region, l)| {
        let found = &region.cfg.loops[l];
        region.is_gather_bound(found) && !region.prefers_serial(l)
    });
    let narrowest = if isa == Isa::Avx512 { 16 } else { 8 };
    if kernel.instructions().count() > LARGE_KERNEL {
        return vec![rectangle(narrowest)];
    }
    if isa == Isa::Baseline || has_many_streams {
        return vec![rectangle(8)];
    }

    // As many lanes as leave what is carried from one step to the next in registers.
    let in_slots = typical.slots.iter().filter(|(_, shape)| shape.stride().is_none());
    let in_loops = loops().map(|(region, l)| region.carried_bytes(&region.cfg.loops[l]));
    // The fields of records that are shuffled into or out of memory are all live together.
    let fields = kernel.regions.iter().zip(&typical.regions).map(|(region, analysis)| {
        let accesses = region.instructions().into_iter().filter(|&i| analysis.is_interleaved(i));
        if analysis.cfg.loops.is_empty() {
            accesses.filter_map(Value::memory_access).map(|(_, ty)| ty.size()).sum()
        } else {
            0
        }
    });
    let carried = in_loops
        .chain(fields)
        .fold(in_slots.map(|(slot, _)| slot.value_type().size()).sum(), u64::max);
    let register_bytes = if isa == Isa::Avx512 { 24 * 64 } else { 12 * 32 };
    let widest = if has_rows && carried > 0 { 64 } else { 32 };
    let lanes = (1 << (register_bytes / carried.max(1)).max(1).ilog2()).clamp(narrowest, widest);

    match lanes {
        _ if !has_rows => vec![rectangle(lanes)],
        8 => vec![rectangle(8)],
        16 => vec![rectangle(16), tile(8, 2, Layout::Exact)],
        _ => vec![tile(16, lanes / 16, Layout::Exact), tile(8, 4, Layout::Exact), rectangle(16)],
    }
}
