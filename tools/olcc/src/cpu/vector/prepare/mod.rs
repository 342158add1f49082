//! Rewrites a scalar kernel into the form that the emitter expects.
//!
//! Guarantees functions in loop-closed form with one preheader and latch to a loop, and without
//! barriers, stack allocations or calls of [`Primitive::Exit`](crate::cpu::primitive::Primitive).

mod blocks;
mod catch_up;
mod coalesce;
mod counting;
mod fission;
mod flatten;
mod induction;
mod interleave;
mod joins;
mod merge;
mod packs;
mod private;
mod recompute;
mod regions;
mod simplify;
mod stops;
mod streams;
mod together;
mod turns;
mod unroll;
mod waterfall;

use std::collections::{BTreeSet, HashSet};

use offload_kernel_abi::{Isa, Tile};

pub use self::fission::STAGING_BYTES;
use self::together::Waits;
use super::analysis::slots::analyse_in_step;
use super::analysis::{Analysis, Scope, capacity};
use super::tiles;
use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Cfg, Function, Opcode, Type, Value};

/// The form that the analysis needs.
const CANONICALISE: &str = "early-cse,adce,unreachableblockelim,loop-simplify,lcssa";

/// A kernel's forms, for all its tiles.
pub struct Forms {
    pub usual: Prepared,
    /// For the tiles other than [`tiles::ROW_WARP`], if it takes more stops to be right for those.
    other: Option<Prepared>,
    /// With [`packs`], for tiles that fit exactly. In any other most packed loads would be gathers.
    pub packed: Option<Prepared>,
}

impl Forms {
    pub fn for_tile(&self, tile: Tile) -> &Prepared {
        let packed = self.packed.as_ref().filter(|_| tile.fits_exactly());
        packed.or(self.other.as_ref().filter(|_| tile != tiles::ROW_WARP)).unwrap_or(&self.usual)
    }
}

/// A kernel cut at its barriers, and at its other stops as if those were barriers.
pub struct Prepared {
    /// What a thread runs until its next barrier or its end: first from the start, then from each
    /// barrier. All have the kernel's parameters.
    pub regions: Vec<Function>,
    /// Global variables that stand for the values a thread keeps across barriers. A region loads
    /// them first and stores them last. The first holds the region to run next, and a thread that
    /// ends without storing it has returned.
    pub slots: Vec<Value>,
    /// Whether the lanes of a tile pass each barrier together, even if they part in between.
    pub gathers_whole_tiles: bool,
    /// The slots for which all the lanes of a tile compute their value at one time, and never again.
    /// Such a slot keeps that value's shape even if the lanes part.
    pub settled: HashSet<Value>,
    /// The size of one thread's private variables.
    pub private_bytes: u64,
    /// Whether it calls scalar code.
    pub makes_calls: bool,
    /// For each region, whether it starts at a stop other than a barrier.
    pub starts_at_stop: Vec<bool>,
    /// See [`interleave`].
    pub interleaves_groups: bool,
}

impl Prepared {
    /// Whether the runtime decides which lanes run.
    pub fn has_stops(&self) -> bool {
        self.starts_at_stop.contains(&true)
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.regions.iter().flat_map(|region| region.instructions())
    }

    /// Whether `instruction` stores the region to run next.
    pub fn is_park(&self, instruction: Value) -> bool {
        instruction.is(Opcode::LLVMStore) && self.slots.first() == Some(&instruction.operand(1))
    }

    /// The regions that a thread may go on to from the given one.
    pub fn followers(&self, region: usize) -> BTreeSet<usize> {
        let parks = self.regions[region].instructions().into_iter().filter(|&i| self.is_park(i));
        let mut work: Vec<_> = parks.map(|park| park.operand(0)).collect();
        let (mut seen, mut followers) = (HashSet::new(), BTreeSet::new());
        while let Some(value) = work.pop() {
            match value.as_int() {
                Some(number) => drop(followers.insert(number as usize)),
                None if seen.insert(value) => work.extend(value.operands()),
                None => {}
            }
        }
        followers
    }
}

/// Only for `all_shapes` of group is there a form for each tile.
pub fn run(unit: &Unit, kernel: Function, isa: Isa, all_shapes: bool) -> Forms {
    merge::run(kernel);
    simplify::expose_quotients(kernel);
    unroll::short_loops(unit, kernel, likely_tile(kernel, isa));
    simplify::run(kernel);
    unit.run_on(kernel, "scalarizer<load-store>,instsimplify");
    let private_bytes = private::run(kernel);
    unit.run_on(kernel, CANONICALISE);
    flatten::run(kernel);
    unit.run_on(kernel, CANONICALISE);
    if waterfall::run(kernel) {
        merge::run(kernel);
        unit.run_on(kernel, CANONICALISE);
    }
    if Cfg::new(kernel).loops.is_empty() {
        return forms(unit, kernel, all_shapes, private_bytes);
    }
    catch_up::run(unit, kernel);
    induction::run(kernel);
    let finish = |kernel| {
        reshape_loops(unit, kernel, isa);
        streams::run(unit, kernel);
        forms(unit, kernel, all_shapes, private_bytes)
    };
    let scopes = [Scope::Tile(likely_tile(kernel, isa)), Scope::Group];
    let [tile, group] = scopes.map(|scope| Analysis::new(kernel, scope, &Default::default()));
    let found = packs::find(&tile, &group);
    if found.packs.is_empty() {
        return finish(kernel);
    }
    let unpacked = finish(duplicate(unit, kernel));
    if unpacked.other.is_some() {
        return unpacked;
    }
    packs::rewrite(found);
    unit.run_on(kernel, CANONICALISE);
    Forms { packed: Some(finish(kernel).usual).filter(packs::are_never_masked), ..unpacked }
}

/// The tile that a kernel gets if it has many sums: the narrowest that it can have.
fn likely_tile(kernel: Function, isa: Isa) -> Tile {
    let mut primitives = kernel.instructions().into_iter().filter_map(Primitive::called_by);
    if primitives.any(tiles::needs_warps) { tiles::ROW_WARP } else { tiles::narrowest(isa) }
}

fn forms(unit: &Unit, kernel: Function, all_shapes: bool, private_bytes: u64) -> Forms {
    let partings = stops::find_partings(kernel, tiles::ROW_WARP);
    let other =
        (all_shapes && stops::find_partings(kernel, tiles::FLAT_WARP) != partings).then(|| {
            let copy = duplicate(unit, kernel);
            cut(unit, copy, stops::find_partings(copy, tiles::FLAT_WARP), private_bytes)
        });
    Forms { usual: cut(unit, kernel, partings, private_bytes), other, packed: None }
}

/// LLVM's C API copies a function only by inlining it.
fn duplicate(unit: &Unit, kernel: Function) -> Function {
    let copy = unit.module.add_function("copy", kernel.0.value_type());
    let b = Builder::at_end(copy.append_block());
    b.call(kernel, &copy.parameters());
    b.finish(None);
    kernel.inline_always();
    unit.run("always-inline");
    simplify::run(copy);
    unit.run_on(copy, CANONICALISE);
    copy
}

fn cut(unit: &Unit, kernel: Function, partings: Vec<Value>, private_bytes: u64) -> Prepared {
    let may_interleave = interleave::is_allowed(kernel) && interleave::pays(kernel);
    let stops = stops::lower(kernel, partings);
    // One more barrier could keep a thread from what another is waiting for.
    if stops.is_empty() {
        joins::run(kernel);
    }
    let makes_calls = kernel.instructions().into_iter().any(Value::is_real_call);

    let barriers = regions::split_at_barriers(kernel);
    let starts_at_stop =
        [false].into_iter().chain(barriers.iter().map(|it| stops.contains(it))).collect();
    let mut prepared = Prepared {
        regions: vec![kernel],
        slots: Vec::new(),
        gathers_whole_tiles: false,
        settled: HashSet::new(),
        private_bytes,
        makes_calls,
        starts_at_stop,
        interleaves_groups: false,
    };
    let mut kept = Vec::new();
    if !barriers.is_empty() {
        let waits = Waits { barriers: &barriers, stops: &stops };
        unit.run_on(kernel, "lcssa");
        prepared.gathers_whole_tiles = !stops.is_empty() && waits.gather_whole_tiles(kernel);
        recompute::run(kernel);
        unit.run_on(kernel, "dce,reg2mem");
        let next_region = unit.module.declare_global("next_region", Type::int(32), 0);
        let (regions, slots) = regions::extract(unit.module, kernel, next_region, &waits);
        for &region in &regions {
            unit.run_on(region, "mem2reg,instsimplify");
            recompute::hoist(region);
            regions::drop_unchanged_slots(region);
        }
        if prepared.gathers_whole_tiles {
            let set_once = waits.variables_set_once(kernel);
            prepared.settled = slots
                .iter()
                .filter(|it| set_once.contains(&it.variable))
                .map(|it| it.slot)
                .collect();
        }
        prepared.regions = regions;
        prepared.slots = [next_region].into_iter().chain(slots.iter().map(|it| it.slot)).collect();
        kept = slots;
    }
    prepared.regions.iter().for_each(|&region| unit.run_on(region, CANONICALISE));
    prepared.settled.retain(|&slot| together::is_stored_alike(slot));
    coalesce::run(&mut prepared, kept);
    prepared.interleaves_groups =
        may_interleave && analyse_in_step(&prepared, Scope::Strip).is_some();
    prepared
}

/// Splits or unrolls uniform loops, where that pays.
fn reshape_loops(unit: &Unit, kernel: Function, isa: Isa) {
    let tile = likely_tile(kernel, isa);
    let analyse = || Analysis::new(kernel, Scope::Tile(tile), &Default::default());
    let changes_some = |analysis: &Analysis, change: &dyn Fn(usize) -> bool| {
        let loops = 0..analysis.cfg.loops.len();
        loops.filter(|&index| !analysis.control.divergent_loop[index] && change(index)).count() > 0
    };
    let mut analysis = analyse();
    if changes_some(&analysis, &|index| fission::run(index, &analysis, capacity(isa, tile.lanes())))
    {
        unit.run_on(kernel, CANONICALISE);
        analysis = analyse();
    }
    if changes_some(&analysis, &|index| unroll::request(index, &analysis)) {
        unit.run_on(kernel, &format!("{},{CANONICALISE}", unroll::PIPELINE));
        // LLVM has left hints about the remainders.
        simplify::run(kernel);
        unroll::hoist_loads(&analyse());
    }
}
