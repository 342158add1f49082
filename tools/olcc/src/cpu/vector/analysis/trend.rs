//! Guesses the stride of an address that has neither a [`Plan`](super::Plan) nor a pattern.
//!
//! An index that is put together from quotients and remainders, or from a row's start and a lane's number,
//! is still consecutive in long stretches. That stride is its *trend*. Nothing rests on the guess: the code
//! compares the addresses themselves.

use std::collections::HashMap;

use super::plan::exact_quotient;
use super::{Analysis, linear_stride, sources};
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Value};

const MAX_DEPTH: u32 = 20;
/// The fewest lanes of a stretch that is worth looking for.
const MIN_STRETCH: i64 = 8;

struct Search<'a> {
    analysis: &'a Analysis,
    /// Whether to take a variable factor for one.
    is_hopeful: bool,
    known: HashMap<Value, Option<i64>>,
}

impl Analysis {
    pub fn trend(&self, address: Value) -> Option<i64> {
        Search { analysis: self, is_hopeful: true, known: HashMap::new() }.of(address, MAX_DEPTH)
    }

    /// One that holds whatever the kernel's arguments are, but for the length of its stretches.
    pub fn firm_trend(&self, address: Value) -> Option<i64> {
        Search { analysis: self, is_hopeful: false, known: HashMap::new() }.of(address, MAX_DEPTH)
    }
}

impl Search<'_> {
    fn of(&mut self, value: Value, depth: u32) -> Option<i64> {
        if let Some(stride) = self.analysis.shape(value).stride() {
            return Some(stride);
        } else if !self.known.contains_key(&value) {
            let trend = self.derive(value, depth.checked_sub(1)?);
            self.known.insert(value, trend);
        }
        self.known[&value]
    }

    fn derive(&mut self, value: Value, depth: u32) -> Option<i64> {
        use Opcode::*;
        let opcode = value.opcode().filter(|_| value.ty().is_int() || value.ty().is_pointer())?;
        match opcode {
            LLVMPHI => return self.of_phi(value, depth),
            LLVMLoad if value.operand(0).is_global() => {
                return (value.ty().is_int() && !holds_data(value.operand(0))).then_some(1);
            }
            LLVMSelect => {
                self.of(value.operand(0), depth)?;
                return self.of(self.analysis.likely_choice(value), depth);
            }
            _ if opcode == LLVMLoad || value.is_arithmetic() || value.is_division() => {}
            _ => return None,
        }
        let operands = value.operands();
        let trends = operands.iter().map(|&it| self.of(it, depth)).collect::<Option<Vec<_>>>()?;
        let trend_of = |operand| Some(trends[operands.iter().position(|&it| it == operand)?]);
        if trends.iter().all(|&trend| trend == 0) || opcode == LLVMICmp {
            return Some(0);
        } else if let Some(stride) = linear_stride(value, trend_of) {
            return Some(stride);
        }
        let moving = trends.iter().position(|&trend| trend != 0)?;
        let trend =
            Some(trends[moving]).filter(|_| trends[moving + 1..].iter().all(|&it| it == 0))?;
        if let Some(trend) = exact_quotient(value, trend) {
            return Some(trend);
        }
        // Whether what `period` makes of a constant operand leaves stretches that are long enough.
        let is_slow = |period: fn(i64) -> i64| {
            let constant = operands.get(1).and_then(|it| it.as_int());
            moving == 0 && constant.is_none_or(|it| period(it) / MIN_STRETCH >= trend.abs())
        };
        match opcode {
            LLVMZExt | LLVMSExt | LLVMOr => Some(trend),
            LLVMCall if value.is_clamp() => Some(trend),
            LLVMUDiv | LLVMSDiv if is_slow(|divisor| divisor) => Some(0),
            LLVMURem | LLVMSRem if is_slow(|divisor| divisor) => Some(trend),
            LLVMLShr | LLVMAShr if is_slow(|shift| 1 << shift.clamp(0, 62)) => Some(0),
            LLVMAnd if operands[1].as_int().is_none() => Some(trend),
            LLVMAnd if is_slow(|kept| kept & kept.wrapping_neg()) => Some(0),
            LLVMAnd if is_slow(|kept| kept.saturating_add(kept & kept.wrapping_neg())) => {
                Some(trend)
            }
            // The step of a convolution is often one. The length of a thread's own row never is.
            LLVMMul if self.is_hopeful && self.is_column(operands[moving], depth) => Some(trend),
            _ => None,
        }
    }

    /// Whether `value` comes of taking an index apart, and so is no plain number of a thread.
    fn is_column(&self, value: Value, depth: u32) -> bool {
        let is_sum = value.is_cast() || value.is(Opcode::LLVMAdd) || value.is(Opcode::LLVMSub);
        self.analysis.shape(value).stride().is_none()
            || Primitive::First.is_called_by(value)
            || is_sum
                && depth > 0
                && value.operands().into_iter().any(|it| self.is_column(it, depth / 2))
    }

    /// That of its first value, if the others agree.
    fn of_phi(&mut self, phi: Value, depth: u32) -> Option<i64> {
        let mut incoming = phi.incoming();
        incoming.sort_by_key(|&(_, from)| self.analysis.cfg.node(from));
        let trend = self.of(incoming[0].0, depth)?;
        self.known.insert(phi, Some(trend));
        incoming.iter().all(|it| self.of(it.0, depth) == Some(trend)).then_some(trend)
    }
}

/// Whether what `slot` holds comes of a load from a thread's own place. Other regions are not analysed here, so
/// any other slot is taken to count threads.
fn holds_data(slot: Value) -> bool {
    let stored =
        slot.users().into_iter().filter(|it| it.is(Opcode::LLVMStore)).map(|it| it.operand(0));
    let is_index = |it: Value| it.ty().is_int() && !it.ty().is_bool() || it.ty().is_pointer();
    let loads = sources(stored, is_index).into_iter().filter(|it| it.is(Opcode::LLVMLoad));
    let is_id =
        |it| matches!(Primitive::called_by(it), Some(Primitive::ThreadId(0) | Primitive::GlobalX));
    sources(loads.map(|it| it.operand(0)), is_index).into_iter().any(is_id)
}
