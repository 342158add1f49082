//! Chooses the tiles to compile a kernel for. The runtime picks among them at each launch.
//!
//! A tile is several registers wide, which hides the latency of a thread's dependent operations.
//! One with several rows also loads only once what its rows or its columns have in common.

use offload_kernel_abi::{Isa, Layout, Tile, WARP_SIZE};

use super::prepare::Prepared;
use crate::cpu::primitive::Primitive;
use crate::ir::Cfg;

/// The preferred tile comes first.
pub fn choose(kernel: &Prepared, isa: Isa) -> Vec<Tile> {
    let instructions = || kernel.regions.iter().flat_map(|region| region.instructions());
    let primitives: Vec<_> = instructions().filter_map(Primitive::called_by).collect();
    let has_rows = primitives.contains(&Primitive::ThreadId(1));
    let tile = |columns, rows, layout| Tile { columns, rows, layout };

    if primitives.iter().any(|&p| p.is_lane_operation() || p == Primitive::LaneId) {
        let half_rows = (has_rows && isa > Isa::Baseline).then(|| tile(16, 2, Layout::Warp));
        let whole_rows = tile(WARP_SIZE, 1, Layout::Warp);
        let any_shape = tile(WARP_SIZE, 1, Layout::Flat);
        return [Some(whole_rows), half_rows, Some(any_shape)].into_iter().flatten().collect();
    }
    let rectangle = |columns, rows| tile(columns, rows, Layout::Rectangle);
    // Old code leaves out barriers within a warp, and marks its shared memory volatile instead.
    let expects_lockstep = instructions().any(|instruction| instruction.is_volatile());
    let has_loops = kernel.regions.iter().any(|&region| !Cfg::new(region).loops.is_empty());
    match isa {
        _ if expects_lockstep && !has_rows => vec![rectangle(32, 1)],
        Isa::Baseline => vec![rectangle(8, 1)],
        _ if !has_rows => vec![rectangle(32, 1)],
        _ => vec![rectangle(16, if has_loops { 4 } else { 2 }), rectangle(32, 1), rectangle(8, 2)],
    }
}
