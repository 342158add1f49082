//! Finds that the rows of a tile lie evenly apart in memory, as in `a[y * n + x]`.
//!
//! One addition then gives each row's address from the one before. Otherwise each row repeats the whole
//! formula, with its products, extensions and checks.

use super::Emitter;
use super::mask::Mask;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::is_local;
use crate::ir::{Opcode, Type, Value};

const MAX_DEPTH: u32 = 12;

/// The bytes from one row to the next, provided that `holds`.
pub struct Pitch {
    pub bytes: Value,
    pub holds: Value,
}

struct Search<'a> {
    e: &'a Emitter<'a>,
    /// Local memory is small, so an index into it that wraps around does so in all rows or in none.
    may_wrap: bool,
    holds: Value,
}

impl Emitter<'_> {
    /// Where that fails, it leaves dead code.
    pub fn pitch(&self, address: Value, mask: Mask) -> Option<Pitch> {
        let mut search = Search { e: self, may_wrap: !is_local(address), holds: Value::bool(true) };
        let address = Some(address).filter(|_| mask.is_full() && self.tile.rows > 2)?;
        Some(Pitch { bytes: search.step(address, MAX_DEPTH)?, holds: search.holds })
    }

    /// The address of each row.
    pub fn rows_from(&self, first: Value, pitch: &Pitch) -> Vec<Value> {
        let next = |&row: &Value| Some(self.b.index(Type::int(8), row, pitch.bytes));
        std::iter::successors(Some(first), next).take(self.tile.rows as usize).collect()
    }
}

impl Search<'_> {
    /// What `value` gains from row to row, wrapping around as its type does.
    fn step(&mut self, value: Value, depth: u32) -> Option<Value> {
        use Opcode::*;
        let (e, b, shape) = (self.e, self.e.b, self.e.shape(value));
        let ty = if value.ty().is_pointer() { Type::int(64) } else { value.ty() };
        if shape.stride().is_some() && !shape.is_by_row() {
            return Some(ty.zero());
        } else if Primitive::ThreadId(1).is_called_by(value) {
            return Some(ty.constant(1));
        }
        let (depth, operands) = (depth.checked_sub(1)?, value.operands());
        let uniform =
            |index: usize| e.shape(operands[index]).is_uniform().then(|| e.scalar(operands[index]));
        Some(match value.opcode()? {
            LLVMAdd | LLVMOr if value.is(LLVMAdd) || value.is_disjoint_or() => {
                b.add(self.step(operands[0], depth)?, self.step(operands[1], depth)?)
            }
            LLVMSub => b.sub(self.step(operands[0], depth)?, self.step(operands[1], depth)?),
            LLVMMul if uniform(0).is_some() => b.mul(self.step(operands[1], depth)?, uniform(0)?),
            LLVMMul => b.mul(self.step(operands[0], depth)?, uniform(1)?),
            LLVMShl => b.shl(self.step(operands[0], depth)?, uniform(1)?),
            LLVMTrunc | LLVMAddrSpaceCast => b.resize(self.step(operands[0], depth)?, ty, false),
            LLVMZExt | LLVMSExt if operands[0].ty().bits() == 32 && ty.bits() == 64 => {
                let step = b.resize(self.step(operands[0], depth)?, ty, true);
                self.check_extension(value, step)?;
                step
            }
            LLVMGetElementPtr => {
                let start = self.step(operands[0], depth)?;
                value.address_terms().1.into_iter().try_fold(start, |sum, (index, scale)| {
                    let step = self.step(index, depth).filter(|it| it.ty() == ty)?;
                    Some(b.add(sum, b.mul_constant(step, scale)))
                })?
            }
            _ => return None,
        })
    }

    /// If the first row and the last are as far apart as `step` says, none between them wraps around.
    fn check_extension(&mut self, extension: Value, step: Value) -> Option<()> {
        let (e, b, index) = (self.e, self.e.b, extension.operand(0));
        let shape = Some(e.shape(index)).filter(|it| it.stride().is_some())?;
        let (last, signed) = (e.tile.rows - 1, extension.is(Opcode::LLVMSExt));
        let is_id = Primitive::called_by(index).is_some();
        if self.may_wrap && shape.is_by_row() && !is_id {
            let [from, to] =
                [0, last].map(|row| b.resize(e.wide(index).start(row), step.ty(), signed));
            let is_even = b.equal(b.sub(to, from), b.mul_constant(step, last.into()));
            self.holds = b.and(self.holds, b.freeze(is_even));
        }
        Some(())
    }
}
