//! Chooses the tiles to compile a kernel for. The runtime picks among them at each launch.
//!
//! A tile is several registers wide, which hides the latency of a thread's dependent operations.
//! One with several rows also loads only once what its rows or its columns have in common.

use std::collections::HashSet;

use offload_kernel_abi::{Isa, Layout, Tile, WARP_SIZE};

use super::analysis::slots::KernelAnalysis;
use super::analysis::{Analysis, CACHE_LINE, MAX_RECORD_BYTES, is_local};
use super::budget;
use super::prepare::Prepared;
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Value};

/// For decisions that are made before the tile is chosen, and affect only speed.
pub const TYPICAL: Tile = line(32);

/// A warp in a group whose rows are whole warps, and one in a group of any shape.
pub const ROW_WARP: Tile = Tile { columns: WARP_SIZE, rows: 1, layout: Layout::Warp };
pub const FLAT_WARP: Tile = Tile { layout: Layout::Flat, ..ROW_WARP };

/// One row, for groups of any shape.
const fn line(columns: u32) -> Tile {
    Tile { columns, rows: 1, layout: Layout::Rectangle }
}

/// For groups that it fits exactly.
const fn exact(columns: u32, rows: u32) -> Tile {
    Tile { columns, rows, layout: Layout::Exact }
}

/// One register of 32-bit values, or two for the baseline.
pub fn narrowest(isa: Isa) -> Tile {
    line(if isa == Isa::Avx512 { 16 } else { 8 })
}

pub fn needs_warps(primitive: Primitive) -> bool {
    primitive.is_lane_operation() || matches!(primitive, Primitive::LaneId | Primitive::Check)
}

/// The preferred tile comes first.
pub fn choose(kernel: &Prepared, isa: Isa) -> Vec<Tile> {
    let ys = kernel.instructions().filter(|&it| Primitive::ThreadId(1).is_called_by(it));
    let use_of_y = ys.flat_map(Value::users).map(UseOfY::by).max();
    if kernel.instructions().filter_map(Primitive::called_by).any(needs_warps) {
        let has_rows = use_of_y > Some(UseOfY::AnyRank) && isa > Isa::Baseline;
        let half_rows = has_rows.then_some(Tile { columns: 16, rows: 2, ..ROW_WARP });
        return [Some(ROW_WARP), half_rows, Some(FLAT_WARP)].into_iter().flatten().collect();
    }
    let mut tiles = rectangles(kernel, isa, use_of_y);
    // Such a kernel is often launched in groups that are one thread wide, which would leave a rectangle nearly empty.
    if use_of_y == Some(UseOfY::Coordinate)
        && isa > Isa::Baseline
        && Survey::new(kernel, exact(16, 4)).follows_only_y()
    {
        tiles.push(FLAT_WARP);
    }
    tiles
}

fn rectangles(kernel: &Prepared, isa: Isa, use_of_y: Option<UseOfY>) -> Vec<Tile> {
    // We aim to fill three quarters of the registers.
    let (narrowest, room) =
        (narrowest(isa).columns, if isa == Isa::Avx512 { 24 * 64 } else { 12 * 32 });
    let size = budget::size(kernel.instructions());
    if isa == Isa::Baseline {
        return vec![line(narrowest)];
    }
    let typical = Survey::new(kernel, TYPICAL);
    if size > budget::LARGE {
        return vec![line(if typical.has_many_streams(isa) { 8 } else { narrowest })];
    }
    let fitting = (1 << (room / typical.live_bytes().max(1)).max(1).ilog2()).max(narrowest);
    // The runtime keeps track of no more lanes than a warp has.
    let fitting = if kernel.has_stops() { fitting.min(WARP_SIZE) } else { fitting };

    // A kernel that splits its one-dimensional id into rows needs a tile no wider than those.
    let widest = if typical.has_long_chains() && !typical.may_be_ragged() { 64 } else { 32 };
    let widths = [64, 32, 16, 8].into_iter().filter(|&width| width <= fitting.min(widest));
    let surveys = widths.map(|width| (width, Survey::new(kernel, exact(width, 1))));
    let (width, survey) =
        surveys.min_by_key(|(_, it)| it.gathers() + it.ragged_loops()).expect("8 fits");
    // Only where rows are whole tiles do all lanes agree on a quotient of the global id, or of the rank.
    let needs_fit = || survey.divergence() < Survey::new(kernel, line(width)).divergence();
    match (use_of_y, width) {
        _ if survey.has_many_streams(isa) => vec![line(8)],
        (Some(UseOfY::Coordinate), 8) => vec![line(8)],
        (Some(UseOfY::Coordinate), _) => {
            let has_room = isa == Isa::Avx512 && size <= budget::SMALL;
            with_rows(kernel, &typical, fitting.min(if has_room { 128 } else { 64 }))
        }
        (Some(_), ..=16) => vec![exact(width, 1), line(width)],
        (Some(_), _) => vec![exact(width, 1), exact(16, 1), line(16)],
        (None, 64) => vec![exact(64, 1), line(32)],
        (None, _) if needs_fit() => vec![exact(width, 1), line(width)],
        (None, _) => vec![line(width)],
    }
}

/// Puts a tile that fits exactly before each one for any group.
pub fn with_exact_twins(tiles: &[Tile]) -> Vec<Tile> {
    let twin = |tile: Tile| {
        Some(exact(tile.columns, tile.rows))
            .filter(|it| tile.layout == Layout::Rectangle && !tiles.contains(it))
    };
    tiles.iter().flat_map(|&tile| twin(tile).into_iter().chain([tile])).collect()
}

/// For a two-dimensional kernel whose tiles may have so many `lanes`.
fn with_rows(kernel: &Prepared, typical: &Survey, lanes: u32) -> Vec<Tile> {
    let survey = Survey::new(kernel, exact(16, 4));
    let is_deep = typical.live_bytes() > 0 || survey.transposes();
    let rows = if lanes >= 64 && is_deep { 4 } else { 2 };
    match lanes {
        // Each row has a loop of its own length.
        _ if survey.ragged_loops() > typical.ragged_loops() => {
            vec![exact(lanes.min(32), 1), line(16)]
        }
        // Whole cache lines are worth more than registers.
        16 if survey.transposes() => vec![exact(8, 4), line(16)],
        16 => vec![line(16), exact(8, 2)],
        // With nothing to share, longer rows make better use of memory.
        _ if is_deep && !survey.shares_loads() => {
            vec![exact(32, rows / 2), exact(16, rows), line(16)]
        }
        // Eight sums keep both of a core's multipliers busy.
        128 if is_deep => vec![exact(16, 8), exact(16, 4), exact(8, 4), line(16)],
        _ => vec![exact(16, rows), exact(8, 4), line(16)],
    }
}

/// What a thread's `y` goes into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UseOfY {
    /// `(z * height + y) * width + x`, which libraries compute for any group. Nearly all are then one row.
    AnyRank,
    /// `y * width + x`.
    Rank,
    Coordinate,
}

impl UseOfY {
    fn by(user: Value) -> Self {
        let has = |value: Value, opcode, primitive: Primitive| {
            value.is(opcode) && value.operands().into_iter().any(|it| primitive.is_called_by(it))
        };
        let is_plane = |it: Value| has(it, Opcode::LLVMMul, Primitive::ThreadId(2));
        let adds_x = |it: Value| has(it, Opcode::LLVMAdd, Primitive::ThreadId(0));
        if user.is(Opcode::LLVMAdd) && user.operands().into_iter().any(is_plane) {
            Self::AnyRank
        } else if has(user, Opcode::LLVMMul, Primitive::GroupSize(0))
            && user.users().into_iter().all(adds_x)
        {
            Self::Rank
        } else {
            Self::Coordinate
        }
    }
}

/// What a kernel would be like with one tile.
struct Survey(Vec<Analysis>);

impl Survey {
    fn new(kernel: &Prepared, tile: Tile) -> Self {
        Self(KernelAnalysis::new(kernel, tile).regions)
    }

    /// Those that usually run.
    fn nodes(&self) -> impl Iterator<Item = (&Analysis, usize)> {
        self.0.iter().flat_map(|region| {
            let nodes = (0..region.cfg.blocks.len()).filter(|&node| !region.is_fallback(node));
            nodes.map(move |node| (region, node))
        })
    }

    fn loops(&self) -> impl Iterator<Item = (&Analysis, usize)> {
        self.nodes().filter_map(|(region, node)| Some((region, region.cfg.loop_headed_by(node)?)))
    }

    fn gathers(&self) -> usize {
        self.addresses().filter(|(region, access, _)| region.is_scattered(*access)).count()
    }

    /// The gathers and the divergent loops.
    fn divergence(&self) -> usize {
        self.gathers()
            + self.loops().filter(|(region, l)| region.control.divergent_loop[*l]).count()
    }

    fn addresses(&self) -> impl Iterator<Item = (&Analysis, Value, Value)> {
        let accesses = self.nodes().flat_map(|(region, node)| {
            region.cfg.blocks[node].instructions().into_iter().map(move |i| (region, i))
        });
        accesses.filter_map(|(region, i)| Some((region, i, i.memory_access()?.0)))
    }

    /// Whether some access of global memory finds the rows of the tile next to each other. In a kernel with no
    /// loop, that is likely of any store whose lanes lie far apart, unless its pattern says otherwise.
    fn transposes(&self) -> bool {
        self.addresses().any(|(region, access, address)| {
            !is_local(address)
                && region.is_scattered(access)
                && region.pattern(address).weights[4]
                    .map_or(access.is(Opcode::LLVMStore) && self.loops().next().is_none(), |it| {
                        (1..=16).contains(&it)
                    })
        })
    }

    /// Whether y moves through global memory element by element, and x nowhere does.
    fn follows_only_y(&self) -> bool {
        let is_followed = |bit: usize| {
            self.addresses().any(|(region, _, address)| {
                !is_local(address)
                    && region.pattern(address).weights[bit].is_some_and(|it| (1..=16).contains(&it))
            })
        };
        is_followed(4) && !is_followed(0)
    }

    /// Whether the rows, or the columns, of the tile load something in common. If there are loops, only
    /// those count.
    fn shares_loads(&self) -> bool {
        let in_loops: HashSet<_> =
            self.loops().flat_map(|(region, l)| region.cfg.body(l)).collect();
        let counts = |load: Value| {
            load.is(Opcode::LLVMLoad) && (in_loops.is_empty() || in_loops.contains(&load))
        };
        self.transposes()
            || self.addresses().any(|(region, access, address)| {
                let plan = region.plan(address).filter(|_| counts(access));
                plan.is_some_and(|plan| plan.by_row == (plan.strides[&address] == 0))
            })
    }

    /// Whether a uniform loop accumulates, so that its speed is bound by latency.
    fn has_long_chains(&self) -> bool {
        self.loops()
            .any(|(region, l)| !region.control.divergent_loop[l] && region.carried_bytes(l) > 0)
    }

    /// Whether each lane streams through a row of its own. More lanes than a cache has ways may
    /// then evict each other's lines.
    fn has_many_streams(&self, isa: Isa) -> bool {
        self.loops().any(|(region, l)| {
            let is_stream = |i: Value| {
                let step = |it| region.growth(it, l).and_then(|growth| growth.constant());
                region.is_scattered(i)
                    && i.memory_access().is_some_and(|(it, _)| {
                        !is_local(it)
                            && step(it)
                                .is_some_and(|it| (1..=CACHE_LINE).contains(&it.unsigned_abs()))
                            && region.trend(it).is_none_or(|it| it.abs() > MAX_RECORD_BYTES)
                    })
            };
            region.cfg.body(l).any(is_stream)
                && !region.is_ragged(l)
                && region.is_gather_bound(l, isa)
        })
    }

    /// Whether any loop is, even in a fallback. Its slowest lane keeps more others waiting in a wider tile.
    fn may_be_ragged(&self) -> bool {
        self.0.iter().any(|region| (0..region.cfg.loops.len()).any(|l| region.is_ragged(l)))
    }

    fn ragged_loops(&self) -> usize {
        self.loops().filter(|&(region, l)| region.is_ragged(l)).count()
    }

    /// The most that a lane holds at once: around a loop, across a barrier, or as the fields of
    /// records on their way to or from memory.
    fn live_bytes(&self) -> u64 {
        let in_region = |region: &Analysis| {
            let is_restored = |i: Value| {
                i.is(Opcode::LLVMLoad)
                    && i.operand(0).is_global()
                    && region.shape(i).stride().is_none()
            };
            let is_field = |i| region.cfg.loops.is_empty() && region.is_interleaved(i);
            let accesses = region.instructions().filter(|&i| is_restored(i) || is_field(i));
            accesses.filter_map(Value::memory_access).map(|(_, ty)| ty.size()).sum()
        };
        let in_loops = self.loops().map(|(region, l)| region.carried_bytes(l));
        in_loops.chain(self.0.iter().map(in_region)).max().unwrap_or(0)
    }
}
