//! Runs an operation for one lane after another: the last resort, and one that always works.
//!
//! It is a loop, so that code size does not grow with the tile. Vectors pass through the stack.

use std::collections::HashMap;
use std::mem::offset_of;
use std::rc::Rc;

use offload_kernel_abi::Thread;

use super::mask::Mask;
use super::wide::Wide;
use super::{Emitter, Frame};
use crate::SlowOperation;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::Spread;
use crate::ir::{Opcode, Type, Value};

/// How many lanes one iteration handles when all are on and speed matters.
const UNROLL: u32 = 4;

/// An array on the stack with a value for each lane.
pub enum Buffer {
    Elements { array: Value, ty: Type },
    Parts { parts: Vec<Buffer>, ty: Type },
}

impl Buffer {
    pub fn new(frame: &Frame, ty: Type) -> Self {
        match ty.parts() {
            Some(parts) => {
                Self::Parts { parts: parts.into_iter().map(|p| Self::new(frame, p)).collect(), ty }
            }
            None => {
                Self::Elements { array: frame.b.variable(frame.wide_type(Self::stored(ty))), ty }
            }
        }
    }

    pub fn holding(frame: &Frame, ty: Type, vector: Value) -> Self {
        let buffer = Self::new(frame, ty);
        buffer.fill(frame, vector);
        buffer
    }

    /// Vectors pack integers of odd widths, and arrays do not.
    fn stored(ty: Type) -> Type {
        if ty.is_int() { Type::int(ty.bits().next_power_of_two().max(8)) } else { ty }
    }

    fn convert(frame: &Frame, value: Value, ty: Type) -> Value {
        if value.ty() == ty { value } else { frame.b.resize(value, ty, false) }
    }

    fn fill(&self, frame: &Frame, vector: Value) {
        match self {
            Self::Elements { array, .. } => {
                frame.b.set(*array, Self::convert(frame, vector, array.allocated_type()))
            }
            Self::Parts { parts, .. } => {
                parts
                    .iter()
                    .zip(0..)
                    .for_each(|(part, index)| part.fill(frame, frame.b.part(vector, index)));
            }
        }
    }

    pub fn vector(&self, frame: &Frame) -> Value {
        match self {
            Self::Elements { array, ty } => {
                Self::convert(frame, frame.b.get(*array), frame.wide_type(*ty))
            }
            Self::Parts { parts, ty } => {
                frame.b.assemble(frame.wide_type(*ty), parts.iter().map(|p| p.vector(frame)))
            }
        }
    }

    pub fn read(&self, frame: &Frame, lane: Value) -> Value {
        let b = &frame.b;
        match self {
            Self::Elements { array, ty } => {
                let stored = Self::stored(*ty);
                Self::convert(frame, b.load(stored, b.index(stored, *array, lane)), *ty)
            }
            Self::Parts { parts, ty } => {
                b.assemble(*ty, parts.iter().map(|part| part.read(frame, lane)))
            }
        }
    }

    pub fn write(&self, frame: &Frame, lane: Value, value: Value) {
        let b = &frame.b;
        match self {
            Self::Elements { array, ty } => {
                let stored = Self::stored(*ty);
                b.store(Self::convert(frame, value, stored), b.index(stored, *array, lane));
            }
            Self::Parts { parts, .. } => {
                parts
                    .iter()
                    .zip(0..)
                    .for_each(|(part, index)| part.write(frame, lane, b.part(value, index)));
            }
        }
    }
}

/// How to get one lane's value inside the loop.
#[derive(Clone)]
pub enum Recipe {
    Linear {
        starts: Vec<Value>,
        stride: i64,
    },
    Stored(Rc<Buffer>),
    /// Repeats an instruction, which is cheaper than storing its result.
    Computed(Value, Vec<Recipe>),
    /// An address of the thread that the lane works for.
    Spread(Spread, Box<Recipe>),
}

impl Recipe {
    pub fn new(frame: &Frame, ty: Type, wide: Wide) -> Self {
        match wide {
            Wide::Linear { starts, stride } => Self::Linear { starts, stride },
            Wide::Varying(vector) => Self::Stored(Rc::new(Buffer::holding(frame, ty, vector))),
        }
    }

    pub fn read(&self, frame: &Frame, lane: Value) -> Value {
        let (b, columns) = (&frame.b, frame.tile.columns);
        match self {
            Self::Linear { starts, stride } => {
                let start =
                    starts[1..].iter().zip(1..).fold(starts[0], |earlier, (&start, row)| {
                        b.select(b.below(lane, Value::i32(row * columns)), earlier, start)
                    });
                let column =
                    if frame.tile.rows == 1 { lane } else { b.and(lane, Value::i32(columns - 1)) };
                frame.advance(start, *stride, column)
            }
            Self::Stored(buffer) => buffer.read(frame, lane),
            Self::Spread(spread, owners) => {
                let (fields, column) =
                    (Value::i32(spread.fields), b.urem(lane, Value::i32(columns)));
                let element = b.add_constant(column, (spread.number * columns).into());
                let owner = b.add(b.sub(lane, column), b.udiv(element, fields));
                frame.advance(owners.read(frame, owner), spread.step, b.urem(lane, fields))
            }
            Self::Computed(instruction, operands) => b.copy(
                *instruction,
                &operands.iter().map(|operand| operand.read(frame, lane)).collect::<Vec<_>>(),
            ),
        }
    }
}

impl Frame {
    /// Emits `body` for the number of each lane that is on, the lowest first.
    pub fn for_each_lane(&self, mask: Mask, body: impl Fn(Value)) {
        let b = &self.b;
        if mask.is_full() {
            let unrolled =
                |first| (0..UNROLL).for_each(|lane| body(b.add_constant(first, lane.into())));
            return b.count(Value::i32(self.tile.lanes()), UNROLL, unrolled);
        }
        let before = b.block();
        b.repeat(|| {
            let lanes = b.phi(mask.bits.ty(), &[(mask.bits, before)]);
            body(self.first_lane(lanes));
            let rest = b.and(lanes, b.add_constant(lanes, -1));
            lanes.add_incoming(rest, b.block());
            b.non_zero(rest)
        });
    }
}

impl Emitter<'_> {
    pub fn recipe(&self, value: Value) -> Recipe {
        self.recipe_among(value, &mut HashMap::new())
    }

    /// `known` has the parts of the recipes that are read in the same loop, which share their buffers.
    pub fn recipe_among(&self, value: Value, known: &mut HashMap<Value, Recipe>) -> Recipe {
        if let Some(spread) = Spread::of(value) {
            return Recipe::Spread(spread, Box::new(self.recipe_among(spread.value, known)));
        }
        let is_address_step = matches!(
            value.opcode(),
            Some(
                Opcode::LLVMGetElementPtr
                    | Opcode::LLVMZExt
                    | Opcode::LLVMSExt
                    | Opcode::LLVMAddrSpaceCast
            )
        );
        // A constant that is added is all that tells the neighbours of a run apart.
        let is_offset =
            (value.is(Opcode::LLVMAdd) || value.is_disjoint_or()) && value.operand(1).is_constant();
        if self.shape(value).stride().is_none()
            && (is_address_step || is_offset || self.is_short_formula(value, 4))
        {
            let operands = value.operands().into_iter().map(|v| self.recipe_among(v, known));
            return Recipe::Computed(value, operands.collect());
        }
        let recipe = || Recipe::new(self.frame, value.ty(), self.wide(value));
        known.entry(value).or_insert_with(recipe).clone()
    }

    fn is_short_formula(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        let is_cheap = matches!(
            value.opcode(),
            Some(
                LLVMAdd
                    | LLVMSub
                    | LLVMMul
                    | LLVMShl
                    | LLVMZExt
                    | LLVMSExt
                    | LLVMAnd
                    | LLVMOr
                    | LLVMLShr
            )
        );
        self.shape(value).stride().is_some()
            || depth > 0
                && is_cheap
                && value.operands().into_iter().all(|v| self.is_short_formula(v, depth - 1))
    }

    /// Calls `operation` with each lane's operands of `instruction`, and collects the results.
    pub fn per_lane(
        &self,
        instruction: Value,
        mask: Mask,
        operation: impl Fn(Value, &[Value]) -> Value,
    ) -> Option<Wide> {
        let (frame, ty) = (self.frame, instruction.ty());
        let recipes: Vec<_> =
            instruction.operands().into_iter().map(|operand| self.recipe(operand)).collect();
        let results = instruction.is_used().then(|| Buffer::new(frame, ty));
        frame.for_each_lane(mask, |lane| {
            let result =
                operation(lane, &recipes.iter().map(|r| r.read(frame, lane)).collect::<Vec<_>>());
            results.iter().for_each(|results| results.write(frame, lane, result));
        });
        results.map(|results| Wide::Varying(results.vector(frame)))
    }

    /// Repeats `instruction` itself for each lane.
    pub fn repeat_per_lane(&self, instruction: Value, mask: Mask) -> Option<Wide> {
        self.per_lane(instruction, mask, |_, operands| self.b.copy(instruction, operands))
    }

    /// The same for an instruction with no vector form, which the user is told about.
    pub fn scalarise(&self, instruction: Value, mask: Mask) -> Option<Wide> {
        let what = match (instruction.intrinsic(), instruction.callee()) {
            (Some(name), _) => name,
            (_, Some(callee)) => {
                format!("call of {}", crate::cpu::scalar::source_name(&callee.name()))
            }
            _ if instruction.is(Opcode::LLVMCall) => "indirect call".into(),
            _ => format!("{:?}", instruction.opcode()?).trim_start_matches("LLVM").to_lowercase(),
        };
        if !(instruction.is(Opcode::LLVMCall) && instruction.has_call_attribute("cold")) {
            self.remark(instruction, SlowOperation::Scalarised(what));
        }
        let identity = instruction.is_real_call().then(|| self.identity());
        if identity.is_some() {
            // The callee reads its thread's ids from memory, though it was inferred to read none.
            instruction.remove_call_attribute("memory");
            instruction
                .callee()
                .into_iter()
                .for_each(|callee| callee.remove_attributes(&["memory"]));
        }
        self.per_lane(instruction, Mask::partial(mask.bits), |lane, operands| {
            identity.iter().for_each(|identity| self.publish_identity(identity, lane));
            self.b.copy(instruction, operands)
        })
    }

    /// The fields of the runtime's `Thread` that say which thread is running.
    pub fn identity(&self) -> Vec<(usize, Recipe)> {
        let ids = (0..3).flat_map(|axis| [Primitive::GroupId(axis), Primitive::ThreadId(axis)]);
        let recipe = |id| Recipe::new(self.frame, Type::int(32), self.query(id, Type::int(32)));
        ids.filter_map(|id: Primitive| Some((id.thread_field()?, recipe(id)))).collect()
    }

    /// Lets scalar code and the runtime see `lane` as the running thread.
    pub fn publish_identity(&self, identity: &[(usize, Recipe)], lane: Value) {
        let (b, frame) = (self.b, self.frame);
        let field = |offset: usize| b.offset(frame.thread, offset as i64);
        for (offset, recipe) in identity {
            b.store(recipe.read(frame, lane), field(*offset));
        }
        let id =
            |axis: usize| b.load(Type::int(32), field(offset_of!(Thread, thread_id) + 4 * axis));
        let linear =
            b.add(id(0), b.mul(frame.group[0], b.add(id(1), b.mul(frame.group[1], id(2)))));
        b.store(
            b.urem(linear, Value::i32(offload_kernel_abi::WARP_SIZE)),
            field(offset_of!(Thread, lane)),
        );
    }
}
