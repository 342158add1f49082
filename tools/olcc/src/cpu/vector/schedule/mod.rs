//! Decides in which order the instructions of a region are emitted.
//!
//! A kernel's own order suits one thread with hundreds of registers. [`runs`] brings together the
//! accesses of neighbouring elements, [`trace`] does that across bounds checks, and [`slots`] and
//! [`pressure`] keep few vectors alive at a time. No thread's arithmetic changes.

mod pressure;
mod runs;
mod slots;
mod trace;

use offload_kernel_abi::{Isa, Tile};

pub use self::runs::{Hazard, Run};
pub use self::trace::Trace;
use super::analysis::{Analysis, SlotShapes, capacity};
use crate::ir::{Opcode, Value};

#[derive(Clone)]
pub enum Step {
    One(Value),
    /// A phi within a trace, with the value that it has there.
    Phi(Value, Value),
    Run(Run),
    /// Keeps LLVM from moving or merging the accesses on its two sides.
    Fence,
}

impl Step {
    fn instructions(&self) -> Vec<Value> {
        match self {
            Self::One(instruction) | Self::Phi(instruction, _) => vec![*instruction],
            Self::Run(run) => run.accesses(),
            Self::Fence => Vec::new(),
        }
    }

    fn operands(&self) -> Vec<Value> {
        match self {
            Self::Phi(_, value) => vec![*value],
            _ => self.instructions().into_iter().flat_map(Value::operands).collect(),
        }
    }
}

pub struct Schedule {
    /// For each node, all but its phis and its terminator.
    pub bodies: Vec<Vec<Step>>,
    /// For each node, the trace that starts there.
    pub traces: Vec<Option<Trace>>,
}

/// What all the parts of the scheduler go by.
#[derive(Clone, Copy)]
struct Region<'a> {
    analysis: &'a Analysis,
    slots: &'a SlotShapes,
    /// The varying values that registers hold.
    capacity: usize,
}

impl Region<'_> {
    /// The slot that `instruction` loads or stores.
    fn slot(self, instruction: Value) -> Option<Value> {
        let (address, _) = instruction.memory_access()?;
        self.slots.contains_key(&address).then_some(address)
    }
}

impl Schedule {
    pub fn new(analysis: &Analysis, slots: &SlotShapes, tile: Tile, isa: Isa) -> Self {
        let region = Region { analysis, slots, capacity: capacity(isa, tile.lanes()) };
        let mut bodies: Vec<_> = analysis.cfg.blocks.iter().map(|it| it.instructions()).collect();
        for body in &mut bodies {
            body.pop();
            body.retain(|instruction| !instruction.is(Opcode::LLVMPHI));
        }
        slots::move_inwards(region, &mut bodies);
        let arrange = |body: &Vec<Value>| {
            let steps: Vec<_> = body.iter().copied().map(Step::One).collect();
            pressure::reorder(region, runs::form(region, &steps, None).steps)
        };
        Self { traces: trace::find(region, &bodies), bodies: bodies.iter().map(arrange).collect() }
    }
}
