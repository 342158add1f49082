//! Finds the shapes of the values that cross barriers, and so where each has to be kept.

use std::rc::Rc;

use offload_kernel_abi::Tile;

use super::races::raced_loads;
use super::{Analysis, Scope, Shape, SlotShapes};
use crate::cpu::vector::prepare::Prepared;
use crate::ir::{Function, Opcode, Value};

/// All the regions of a kernel, analysed for one tile. Groups that are interleaved count as one here.
pub struct KernelAnalysis {
    pub regions: Vec<Analysis>,
    pub slots: SlotShapes,
    across_group: SlotShapes,
    /// Whether all the threads that have not returned always wait at the same barrier.
    pub is_in_step: bool,
    /// Whether that holds at least within each tile.
    pub are_tiles_in_step: bool,
    /// Whether a tile comes to a barrier with all its lanes, if it does at all.
    pub are_tiles_full: bool,
    /// Whether the group is in step, and all its tiles come to each barrier full.
    pub is_always_full: bool,
}

impl KernelAnalysis {
    pub fn new(kernel: &Prepared, tile: Tile) -> Self {
        let all = |shape| all_slots(kernel, shape);
        let together = if kernel.interleaves_groups { Scope::Strip } else { Scope::Group };
        let (whole_group, across_group) = solve(kernel, together, all(Shape::Unknown));
        let is_in_step = stays_in_step(kernel, &whole_group, &across_group);
        let hopeful =
            (!kernel.has_stops()).then(|| solve(kernel, Scope::Tile(tile), all(Shape::Unknown)));
        let hopeful =
            hopeful.filter(|(regions, slots)| is_in_step || stays_in_step(kernel, regions, slots));
        let are_tiles_in_step = hopeful.is_some();
        let (regions, slots) = hopeful.unwrap_or_else(|| {
            let mut start = all(Shape::Varying);
            start.extend(kernel.settled.iter().map(|&slot| (slot, Shape::Unknown)));
            solve(kernel, Scope::Tile(tile), start)
        });
        let fits = tile.fits_exactly();
        let is_always_full = fits && is_in_step && all_or_none_park(kernel, &whole_group);
        let are_tiles_full = is_always_full
            || fits
                && (kernel.gathers_whole_tiles
                    || are_tiles_in_step && all_or_none_park(kernel, &regions));
        Self {
            regions,
            slots,
            across_group,
            is_in_step,
            are_tiles_in_step,
            are_tiles_full,
            is_always_full,
        }
    }

    /// Whether one copy of `slot` serves the whole group.
    pub fn is_common(&self, slot: Value) -> bool {
        self.is_in_step && self.across_group[&slot].is_uniform()
    }
}

/// The regions as all the threads of `scope` run them, if those stay in step.
pub fn analyse_in_step(kernel: &Prepared, scope: Scope) -> Option<Vec<Analysis>> {
    let (regions, slots) = solve(kernel, scope, all_slots(kernel, Shape::Unknown));
    stays_in_step(kernel, &regions, &slots).then_some(regions)
}

fn all_slots(kernel: &Prepared, shape: Shape) -> SlotShapes {
    kernel.slots.iter().map(|&slot| (slot, shape)).collect()
}

/// Whether the threads that were analysed together, and have not returned, always wait at one barrier.
fn stays_in_step(kernel: &Prepared, regions: &[Analysis], slots: &SlotShapes) -> bool {
    let mut regions = kernel.regions.iter().zip(regions);
    !kernel.has_stops()
        && kernel.slots.first().is_none_or(|next| slots[next].is_uniform())
        && !regions
            .any(|(&region, analysis)| parks_by_several_ways(kernel, region, analysis, slots))
}

fn all_or_none_park(kernel: &Prepared, regions: &[Analysis]) -> bool {
    regions.iter().all(|analysis| {
        let parks = analysis.instructions().filter(|&i| kernel.is_park(i));
        let mut nodes = parks.filter_map(|park| analysis.cfg.node(park.block()));
        nodes.all(|node| analysis.control.split_by[node].is_none())
    })
}

/// Whether threads may reach one barrier by different edges, each of which stores slots. They then
/// keep different values, and each store must leave the other threads' alone.
fn parks_by_several_ways(
    kernel: &Prepared,
    region: Function,
    analysis: &Analysis,
    slots: &SlotShapes,
) -> bool {
    let stores = region.instructions().into_iter().filter(|i| i.is(Opcode::LLVMStore));
    let of_slots = stores.filter(|&i| slots.contains_key(&i.operand(1)) && !kernel.is_park(i));
    let mut nodes = of_slots.filter_map(|store| analysis.cfg.node(store.block()));
    nodes.any(|node| {
        analysis.cfg.successors[node].iter().any(|&next| analysis.control.is_join[next])
    })
}

fn solve(kernel: &Prepared, scope: Scope, mut slots: SlotShapes) -> (Vec<Analysis>, SlotShapes) {
    let can_matter = !scope.is_tile() && kernel.regions.len() > 1;
    let raced = Rc::new(if can_matter { raced_loads(&kernel.regions) } else { Default::default() });
    loop {
        let before = slots.clone();
        let analyse = |&region| {
            let analysis = Analysis::with_races(region, scope, &slots, Rc::clone(&raced));
            for store in region.instructions().into_iter().filter(|i| i.is(Opcode::LLVMStore)) {
                let value = store.operand(0);
                if let Some(shape) =
                    slots.get_mut(&store.operand(1)).filter(|_| !value.is_undefined())
                {
                    *shape = shape.join(analysis.shape(value));
                }
            }
            analysis
        };
        let regions = kernel.regions.iter().map(analyse).collect();
        if slots == before {
            // A slot that is never given a value may as well hold the same one everywhere.
            let unknown = slots.values_mut().filter(|shape| **shape == Shape::Unknown);
            if unknown.map(|shape| *shape = Shape::UNIFORM).count() == 0 {
                return (regions, slots);
            }
        }
    }
}
