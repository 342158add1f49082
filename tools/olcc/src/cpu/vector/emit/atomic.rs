//! Widens atomic operations, keeping the order of the lanes.
//!
//! A group runs on one thread, so in local memory a plain load and store will do. When all lanes
//! update the same place, their updates are combined and reach memory as one.

use super::Emitter;
use super::lanes::Buffer;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::is_local;
use crate::ir::{AtomicOp, Builder, Opcode, Type, Value};

/// What an update does to the value in memory.
#[derive(Clone, Copy)]
enum Update {
    Binary(Opcode),
    Intrinsic(&'static str),
    Replace,
}

impl Update {
    fn of(instruction: Value) -> Option<Self> {
        use AtomicOp::*;
        Some(match instruction.is(Opcode::LLVMAtomicRMW).then(|| instruction.atomic_op())? {
            LLVMAtomicRMWBinOpXchg => Self::Replace,
            LLVMAtomicRMWBinOpAdd => Self::Binary(Opcode::LLVMAdd),
            LLVMAtomicRMWBinOpSub => Self::Binary(Opcode::LLVMSub),
            LLVMAtomicRMWBinOpAnd => Self::Binary(Opcode::LLVMAnd),
            LLVMAtomicRMWBinOpOr => Self::Binary(Opcode::LLVMOr),
            LLVMAtomicRMWBinOpXor => Self::Binary(Opcode::LLVMXor),
            LLVMAtomicRMWBinOpFAdd => Self::Binary(Opcode::LLVMFAdd),
            LLVMAtomicRMWBinOpFSub => Self::Binary(Opcode::LLVMFSub),
            LLVMAtomicRMWBinOpMax => Self::Intrinsic("smax"),
            LLVMAtomicRMWBinOpMin => Self::Intrinsic("smin"),
            LLVMAtomicRMWBinOpUMax => Self::Intrinsic("umax"),
            LLVMAtomicRMWBinOpUMin => Self::Intrinsic("umin"),
            LLVMAtomicRMWBinOpFMax => Self::Intrinsic("maxnum"),
            LLVMAtomicRMWBinOpFMin => Self::Intrinsic("minnum"),
            _ => return None,
        })
    }

    fn apply(self, b: &Builder, old: Value, operand: Value) -> Value {
        match self {
            Self::Binary(opcode) => b.binary(opcode, old, operand),
            Self::Intrinsic(name) => b.apply(name, &[old, operand]),
            Self::Replace => operand,
        }
    }

    fn is_idempotent(self) -> bool {
        matches!(self, Self::Intrinsic(_) | Self::Binary(Opcode::LLVMAnd | Opcode::LLVMOr))
    }

    /// If the order of such updates does not matter: how to combine them, and one with no effect.
    fn reduction(self, ty: Type) -> Option<(&'static str, Value)> {
        let lowest = || ty.constant(i64::MIN >> (64 - ty.bits()));
        Some(match self {
            _ if !ty.is_int() || ty.bits() > 64 => return None,
            Self::Binary(Opcode::LLVMAdd | Opcode::LLVMSub) => ("add", ty.zero()),
            Self::Binary(Opcode::LLVMAnd) => ("and", ty.ones()),
            Self::Binary(Opcode::LLVMOr) => ("or", ty.zero()),
            Self::Binary(Opcode::LLVMXor) => ("xor", ty.zero()),
            Self::Intrinsic("umax") => ("umax", ty.zero()),
            Self::Intrinsic("umin") => ("umin", ty.ones()),
            Self::Intrinsic("smax") => ("smax", lowest()),
            Self::Intrinsic("smin") => ("smin", ty.constant(i64::MAX >> (64 - ty.bits()))),
            _ => return None,
        })
    }
}

impl Emitter<'_> {
    pub fn atomic(&self, instruction: Value, mask: Mask) -> Option<Wide> {
        let b = self.b;
        let (address, ty) = instruction.memory_access()?;
        let is_uniform = self.shape(address).is_uniform();
        if instruction.is(Opcode::LLVMLoad) && self.shape(instruction).is_uniform() {
            return Some(Wide::uniform(b.copy(instruction, &[self.scalar(address)])));
        }
        let Some(update) = Update::of(instruction) else {
            self.remark(instruction, SlowOperation::Scalarised("atomic operation".into()));
            return self.repeat_per_lane(instruction, Mask::partial(mask.bits));
        };
        let perform = |instance, operand| self.update(instruction, update, instance, operand);

        let reduction = update.reduction(ty).filter(|_| is_uniform);
        if let Some((name, neutral)) = reduction.filter(|_| !instruction.is_used()) {
            let neutral = b.splat(neutral, self.tile.lanes());
            let operands = self.frame.blend(mask, self.vector(instruction.operand(1)), neutral);
            perform(self.scalar(address), b.apply(&format!("vector.reduce.{name}"), &[operands]));
            return None;
        }
        self.remark(instruction, SlowOperation::Scalarised("atomic operation".into()));
        if is_local(address) {
            return self.update_locally(instruction, update, mask);
        } else if !is_uniform {
            return self.update_globally(instruction, update, mask);
        }
        let (instance, seen) = (self.scalar(address), Buffer::new(self.frame, ty));
        if reduction.is_some_and(|(name, _)| name == "add") {
            let total = self.fold_lanes(
                instruction,
                mask,
                Update::Binary(Opcode::LLVMAdd),
                ty.zero(),
                &seen,
            );
            let first = b.splat(perform(instance, total), self.tile.lanes());
            return Some(Wide::Varying(update.apply(b, first, seen.vector(self.frame))));
        }
        b.repeat(|| {
            let bits = Type::int(ty.bits());
            let old = b.load_relaxed(bits, instance);
            let new = self.fold_lanes(instruction, mask, update, b.reinterpret(old, ty), &seen);
            b.not(b.try_replace(instance, old, b.reinterpret(new, bits)))
        });
        Some(Wide::Varying(seen.vector(self.frame)))
    }

    /// With the addresses as offsets, a lane takes two or three instructions.
    fn update_locally(&self, instruction: Value, update: Update, mask: Mask) -> Option<Wide> {
        let (b, frame, address) = (self.b, self.frame, instruction.operand(0));
        let is_varying = self.shape(address).stride().is_none();
        let indexed = is_varying.then(|| self.indexed(address, mask, false)).flatten();
        let offsets =
            indexed.map(|at| (at.start, Buffer::holding(frame, Type::int(32), at.indices)));
        self.per_lane(instruction, mask, |lane, operands| {
            let place = |(start, offsets): &(_, Buffer)| {
                b.index(Type::int(8), *start, offsets.read(frame, lane))
            };
            self.update(
                instruction,
                update,
                offsets.as_ref().map_or(operands[0], place),
                operands[1],
            )
        })
    }

    /// Each update takes a lock, so those that change nothing are left out, as for the empty bins of a histogram.
    fn update_globally(&self, instruction: Value, update: Update, mask: Mask) -> Option<Wide> {
        let (b, operand) = (self.b, instruction.operand(1));
        let each = |mask| {
            self.per_lane(instruction, mask, |_, it| self.update(instruction, update, it[0], it[1]))
        };
        let is_needed =
            instruction.is_used() || instruction.orders_memory() || operand.is_constant();
        let Some((_, neutral)) = update.reduction(instruction.ty()).filter(|_| !is_needed) else {
            return each(mask);
        };
        let are_idle = b.equal(self.vector(operand), b.splat(neutral, self.tile.lanes()));
        let lanes = b.and(mask.bits, b.not(self.frame.bits(are_idle)));
        b.when(b.non_zero(lanes), || _ = each(Mask::partial(lanes)));
        None
    }

    /// One thread's atomic `instruction`, with these `operands`.
    pub fn scalar_atomic(&self, instruction: Value, operands: &[Value]) -> Value {
        match Update::of(instruction) {
            Some(update) => self.update(instruction, update, operands[0], operands[1]),
            None => self.b.copy(instruction, operands),
        }
    }

    fn update(&self, instruction: Value, update: Update, address: Value, operand: Value) -> Value {
        let (b, ty) = (self.b, instruction.ty());
        if is_local(instruction.operand(0)) {
            let old = b.load(ty, address);
            b.store(update.apply(b, old, operand), address);
            return old;
        } else if !(ty.is_int() && update.is_idempotent()) || instruction.orders_memory() {
            return b.copy(instruction, &[address, operand]);
        }
        // Most of these change nothing. A load then has the same effect, and takes no lock.
        let (seen, old) = (b.load_relaxed(ty, address), b.variable(ty));
        b.set(old, seen);
        b.when(b.not(b.equal(update.apply(b, seen, operand), seen)), || {
            b.set(old, b.copy(instruction, &[address, operand]))
        });
        b.get(old)
    }

    /// Applies each lane's update to `start` in turn, noting in `seen` what each found.
    fn fold_lanes(
        &self,
        instruction: Value,
        mask: Mask,
        update: Update,
        start: Value,
        seen: &Buffer,
    ) -> Value {
        let (b, frame) = (self.b, self.frame);
        let (current, operands) = (b.variable(start.ty()), self.recipe(instruction.operand(1)));
        b.set(current, start);
        frame.for_each_lane(mask, |lane| {
            seen.write(frame, lane, b.get(current));
            b.set(current, update.apply(b, b.get(current), operands.read(frame, lane)));
        });
        b.get(current)
    }
}
