//! Finds how each value and each branch of a function varies across threads that run together.
//!
//! Shapes start unknown and only ever rise, so sweeping the function until nothing changes gives
//! the most precise answer. [`shape`] has the rules for values, [`divergence`] those for control
//! flow, and [`slots`] carries shapes across barriers. [`plan`] and [`cost`] make predictions
//! from the result, [`address`] compares the addresses of one thread, and [`pattern`] those of the lanes.

mod address;
mod blocking;
mod cost;
mod divergence;
mod growth;
mod pattern;
mod plan;
mod races;
mod serial;
mod shape;
pub mod slots;
mod spread;
mod table;
mod trend;
mod waterfall;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use offload_kernel_abi::Tile;

pub use address::{Address, Assumption, Memory, Terms, is_local, may_conflict};
pub use blocking::{blocks, capacity, register_bytes};
pub use divergence::Divergence;
pub use growth::Growth;
pub use pattern::{Pattern, Weights, linear_weights};
pub use plan::Plan;
pub use races::raced_loads;
pub use serial::is_independent;
pub use shape::{Shape, linear_stride};
pub use spread::Spread;
pub use table::Table;

use crate::ir::{Cfg, Function, Opcode, Value};

/// The largest stride at which the lanes' accesses still count as close together.
pub const MAX_RECORD_BYTES: i64 = 32;

pub const CACHE_LINE: u64 = 64;

const MAX_SOURCES: usize = 128;

/// The threads that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Tile(Tile),
    /// All those of a group. Values are then either uniform or varying.
    Group,
    /// The same for several groups that are neighbours along x.
    Strip,
}

impl Scope {
    fn is_tile(self) -> bool {
        matches!(self, Self::Tile(_))
    }
}

/// The shape of what each slot holds.
pub type SlotShapes = HashMap<Value, Shape>;

pub struct Analysis {
    pub cfg: Cfg,
    pub control: Divergence,
    scope: Scope,
    shapes: HashMap<Value, Shape>,
    /// The phis whose lanes arrive by different edges or in different iterations.
    blended: HashSet<Value>,
    /// See [`races`].
    raced: Rc<HashSet<Value>>,
    /// See [`Self::is_fallback`].
    fallbacks: OnceCell<Vec<bool>>,
}

impl Analysis {
    /// Expects loop-closed form.
    pub fn new(function: Function, scope: Scope, slots: &SlotShapes) -> Self {
        Self::with_races(function, scope, slots, Rc::default())
    }

    pub fn with_races(
        function: Function,
        scope: Scope,
        slots: &SlotShapes,
        raced: Rc<HashSet<Value>>,
    ) -> Self {
        let cfg = Cfg::new(function);
        let bodies: Vec<_> = cfg.blocks.iter().map(|block| block.instructions()).collect();
        let control = Divergence::new(&cfg);
        let mut analysis = Self {
            cfg,
            control,
            scope,
            shapes: HashMap::new(),
            blended: HashSet::new(),
            raced,
            fallbacks: OnceCell::new(),
        };
        while analysis.sweep(&bodies, slots) {}
        analysis
    }

    pub fn shape(&self, value: Value) -> Shape {
        match self.shapes.get(&value) {
            Some(&shape) => shape,
            None if value.opcode().is_some() => Shape::Unknown,
            None => Shape::UNIFORM,
        }
    }

    /// Whether all the threads of the scope come to `node` if any does, and equally often.
    pub fn is_for_all(&self, node: usize) -> bool {
        !self.control.is_split(&self.cfg, node)
    }

    /// Whether assigning to `phi` must leave the other lanes as they are.
    pub fn is_blended(&self, phi: Value) -> bool {
        self.blended.contains(&phi)
    }

    /// Returns whether anything changed.
    fn sweep(&mut self, bodies: &[Vec<Value>], slots: &SlotShapes) -> bool {
        let mut changed = false;
        for (node, body) in bodies.iter().enumerate() {
            for &instruction in body.iter().filter(|i| !i.ty().is_void()) {
                let found = match instruction.opcode() {
                    Some(Opcode::LLVMPHI) => self.phi_shape(node, instruction),
                    Some(Opcode::LLVMLoad) if slots.contains_key(&instruction.operand(0)) => {
                        slots[&instruction.operand(0)]
                    }
                    _ => self.instruction_shape(instruction),
                };
                let old = self.shape(instruction);
                if old.join(found) != old {
                    self.shapes.insert(instruction, old.join(found));
                    changed = true;
                }
            }
            let condition = self.cfg.blocks[node].condition().map(|c| self.shape(c));
            if condition.is_some_and(|shape| shape != Shape::Unknown && !shape.is_uniform()) {
                changed |= self.control.diverge_at(&self.cfg, node);
            }
        }
        changed
    }

    fn phi_shape(&mut self, node: usize, phi: Value) -> Shape {
        let mut values = phi.operands();
        values.retain(|value| !value.is_undefined());
        let is_partly_undefined = values.len() < phi.operands().len();
        // A tile in which no lane brings a value has none, and must not speak for the group.
        let may_part =
            |from| self.cfg.node(from).is_some_and(|it| self.control.may_part_at(&self.cfg, it));
        let mut mixed = phi.incoming();
        mixed.retain(|&(value, from)| !value.is_undefined() && may_part(from));
        let differs = mixed.iter().any(|it| it.0 != mixed[0].0)
            || is_partly_undefined && !self.scope.is_tile();
        let outlives_loop = |value: &Value| {
            let home = value.opcode().and_then(|_| self.cfg.node(value.block()));
            let mut loops = home.into_iter().flat_map(|home| self.cfg.loops_around(home));
            loops.any(|l| self.control.divergent_loop[l] && !self.cfg.loops[l].contains(node))
        };
        if self.control.is_join[node] && (differs || values.iter().any(outlives_loop)) {
            self.blended.insert(phi);
            return Shape::Varying;
        }
        // A loop's variable that starts undefined may depend on nothing but itself.
        let starts_undefined = self.cfg.loop_headed_by(node).is_some() && is_partly_undefined;
        let shapes = values
            .iter()
            .map(|&value| self.shape(value))
            .chain(starts_undefined.then_some(Shape::UNIFORM));
        shapes.reduce(Shape::join).unwrap_or(Shape::UNIFORM)
    }
}

/// The instructions that `values` are computed from, themselves included, as far as `follows` holds.
/// It stops at a fixed number, so that a guess about speed takes no longer in a larger kernel.
pub fn sources(
    values: impl IntoIterator<Item = Value>,
    follows: impl Fn(Value) -> bool,
) -> HashSet<Value> {
    let (mut work, mut found) = (Vec::from_iter(values), HashSet::new());
    while let Some(value) = work.pop().filter(|_| found.len() < MAX_SOURCES) {
        if value.opcode().is_some() && follows(value) && found.insert(value) {
            work.extend(value.operands());
        }
    }
    found
}
