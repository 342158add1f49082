//! Writes the function that runs whole groups of a kernel with one tile on one instruction set.
//!
//! [`driver`] loops over groups, regions and tiles, [`control`] turns a region's branches into
//! masks, and the other modules widen instructions. The output keeps its state in stack variables
//! and leaves dead code behind; LLVM cleans up both.

mod address;
mod announce;
mod arithmetic;
mod atomic;
mod checks;
mod control;
mod division;
mod driver;
mod elementwise;
mod frame;
mod gather;
mod geometry;
mod indices;
mod lanes;
mod mask;
mod memory;
mod packs;
mod prefetch;
mod primitives;
mod relay;
mod rows;
mod runs;
mod serial;
mod spacing;
mod storage;
mod stretches;
mod structure;
mod table;
mod transfer;
mod transpose;
mod wide;

use std::cell::RefCell;
use std::collections::HashMap;

use offload_kernel_abi::Tile;

pub use driver::kernel;

use self::elementwise::Records;
use self::frame::Frame;
use self::mask::Mask;
use self::storage::Storage;
use self::wide::Wide;
use super::analysis::{Analysis, Shape, Spread};
use super::budget::Budget;
use super::schedule::Step;
use crate::SlowOperation;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Opcode, Value};

/// The tile that is running.
#[derive(Clone, Copy)]
struct TileInstance {
    group_id: [Value; 3],
    /// The id of its first thread; for a flat tile, that thread's linear id and two zeros.
    origin: [Value; 3],
    scratch: Value,
    /// The shared memory of its group.
    shared: Value,
}

/// Widens the instructions of one region.
struct Emitter<'a> {
    frame: &'a Frame,
    b: &'a Builder,
    tile: Tile,
    analysis: &'a Analysis,
    storage: &'a Storage,
    instance: TileInstance,
    budget: Budget,
    /// A block may be emitted several times, each time before all that it dominates, so the
    /// latest entry for a value is always the right one.
    values: RefCell<HashMap<Value, Wide>>,
    /// The runs among those that have loaded consecutive records, by their first field.
    records: RefCell<HashMap<Value, Records>>,
}

impl Emitter<'_> {
    fn shape(&self, value: Value) -> Shape {
        self.analysis.shape(value)
    }

    fn wide(&self, value: Value) -> Wide {
        self.values.borrow().get(&value).cloned().unwrap_or_else(|| Wide::uniform(value))
    }

    fn vector(&self, value: Value) -> Value {
        self.frame.to_vector(&self.wide(value))
    }

    /// A uniform value.
    fn scalar(&self, value: Value) -> Value {
        self.wide(value).start(0)
    }

    fn define(&self, value: Value, wide: Wide) {
        self.values.borrow_mut().insert(value, wide);
        self.records.borrow_mut().remove(&value);
    }

    fn remark(&self, instruction: Value, operation: SlowOperation) {
        self.remark_on_any(vec![instruction], operation);
    }

    /// Those of a fallback are left out, since it gets one for all that is slow in it.
    fn remark_on_any(&self, mut instructions: Vec<Value>, operation: SlowOperation) {
        let node = |it: &Value| self.analysis.cfg.node(it.block());
        instructions.retain(|it| !node(it).is_some_and(|it| self.analysis.is_fallback(it)));
        self.frame.remark(&instructions, operation);
    }

    /// At the line of an access that uses it, since the address may have been computed elsewhere.
    fn remark_on_address(&self, address: Value, operation: SlowOperation) {
        let mut users = address.users();
        users.sort_by_key(|it| it.memory_access().is_none());
        self.remark_on_any(users, operation);
    }

    /// Some lane of `mask` is on.
    fn steps(&self, steps: &[Step], mask: Mask) {
        for step in steps {
            match *step {
                Step::One(instruction) => self
                    .as_run(instruction, mask)
                    .unwrap_or_else(|| self.instruction(instruction, mask)),
                Step::Phi(phi, value) => {
                    self.define(phi, self.frame.reshape(&self.wide(value), self.shape(phi)))
                }
                Step::Run(ref run) => self.run(run, mask),
                Step::Fence => self.b.compiler_fence(),
            }
        }
    }

    fn instruction(&self, instruction: Value, mask: Mask) {
        let slot =
            instruction.memory_access().and_then(|(instance, _)| self.storage.slot(instance));
        let result = match (instruction.opcode(), slot, Primitive::called_by(instruction)) {
            (Some(Opcode::LLVMLoad), Some(slot), _) => Some(slot.read(self.frame, self.instance)),
            (_, Some(slot), _) => {
                self.storage.write(
                    self.frame,
                    self.instance,
                    slot,
                    &self.wide(instruction.operand(0)),
                    mask,
                );
                None
            }
            (_, _, Some(primitive)) => self.primitive(primitive, instruction, mask),
            _ if instruction.is_atomic() => self.atomic(instruction, mask),
            (Some(Opcode::LLVMLoad), ..) => Some(match Spread::of(instruction.operand(0)) {
                Some(spread) => self.load_spread(instruction, spread, mask),
                None => self.load(instruction, mask),
            }),
            (Some(Opcode::LLVMStore), ..) => {
                self.store(instruction, mask);
                None
            }
            (Some(Opcode::LLVMFence), ..) => {
                self.b.copy(instruction, &[]);
                None
            }
            _ if self.shape(instruction).stride().is_some() => Some(self.linear(instruction, mask)),
            _ if instruction.is_division() && !instruction.operand(1).is_constant() => {
                self.divide(instruction, mask)
            }
            _ => self
                .varying(instruction)
                .map(Wide::Varying)
                .or_else(|| self.scalarise(instruction, mask)),
        };
        if let Some(result) = result {
            self.define(instruction, self.frame.reshape(&result, self.shape(instruction)));
        }
    }
}
