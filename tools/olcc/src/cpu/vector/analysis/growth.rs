//! Finds how much a value grows in each iteration of a loop, if nothing wraps around or meets a bound.

use std::collections::{BTreeMap, HashMap};

use super::address::expand;
use super::{Address, Analysis};
use crate::ir::{Loop, Opcode, Value};

const MAX_DEPTH: u32 = 12;

/// A sum of products. Their factors are the same throughout the loop and the tile.
#[derive(Clone, Default)]
pub struct Growth(pub Vec<(i64, Vec<Value>)>);

impl Growth {
    pub fn constant(&self) -> Option<i64> {
        let terms = self.0.iter().map(|(amount, factors)| factors.is_empty().then_some(*amount));
        terms.reduce(|sum, term| sum?.checked_add(term?)).unwrap_or(Some(0))
    }

    fn times(mut self, scale: i64) -> Self {
        self.0.iter_mut().for_each(|term| term.0 = term.0.wrapping_mul(scale));
        self
    }

    /// Long sums are of no use, and could double with each level.
    fn plus(mut self, other: Self) -> Option<Self> {
        self.0.extend(other.0);
        (self.0.len() <= MAX_DEPTH as usize).then_some(self)
    }
}

struct Search<'a> {
    analysis: &'a Analysis,
    found: &'a Loop,
    known: HashMap<Value, Option<Growth>>,
}

impl Analysis {
    /// In the loop with this index.
    pub fn growth(&self, value: Value, index: usize) -> Option<Growth> {
        let found = &self.cfg.loops[index];
        Search { analysis: self, found, known: HashMap::new() }.of(value, MAX_DEPTH)
    }
}

impl Search<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        let node = value.opcode().and_then(|_| self.analysis.cfg.node(value.block()));
        node.is_none_or(|node| node < self.found.header)
    }

    fn multiply(&self, mut growth: Growth, factor: Value) -> Option<Growth> {
        if let Some(constant) = factor.as_int() {
            return Some(growth.times(constant));
        }
        growth.0.iter_mut().for_each(|term| term.1.push(factor));
        (self.is_invariant(factor) && self.analysis.shape(factor).is_uniform()).then_some(growth)
    }

    fn of(&mut self, value: Value, depth: u32) -> Option<Growth> {
        if self.is_invariant(value) {
            return Some(Growth::default());
        } else if !self.known.contains_key(&value) {
            let growth = self.derive(value, depth.checked_sub(1)?);
            self.known.insert(value, growth);
        }
        self.known[&value].clone()
    }

    fn derive(&mut self, value: Value, depth: u32) -> Option<Growth> {
        use Opcode::*;
        let operands = value.operands();
        match value.opcode()? {
            LLVMPHI if value.block() == self.analysis.cfg.blocks[self.found.header] => {
                self.increment(value, operands.into_iter().find(|&it| !self.is_invariant(it))?)
            }
            LLVMZExt | LLVMSExt | LLVMTrunc | LLVMFreeze | LLVMAddrSpaceCast => {
                self.of(operands[0], depth)
            }
            opcode @ (LLVMAdd | LLVMSub | LLVMOr) if opcode != LLVMOr || value.is_disjoint_or() => {
                let sign = if opcode == LLVMSub { -1 } else { 1 };
                self.of(operands[0], depth)?.plus(self.of(operands[1], depth)?.times(sign))
            }
            LLVMCall if value.is_clamp() => {
                let moving = usize::from(self.is_invariant(operands[0]));
                self.of(operands[moving], depth).filter(|_| self.is_invariant(operands[1 - moving]))
            }
            LLVMMul => {
                let moving = usize::from(self.is_invariant(operands[0]));
                let growth = self.of(operands[moving], depth)?;
                self.multiply(growth, operands[1 - moving])
            }
            LLVMShl => {
                let shift = operands[1].as_int().filter(|shift| (0..48).contains(shift))?;
                Some(self.of(operands[0], depth)?.times(1 << shift))
            }
            LLVMGetElementPtr => {
                let start = self.of(operands[0], depth)?;
                let mut terms = value.address_terms().1.into_iter();
                terms.try_fold(start, |sum, (index, scale)| {
                    sum.plus(self.of(index, depth)?.times(scale))
                })
            }
            _ => None,
        }
    }

    fn increment(&self, counter: Value, next: Value) -> Option<Growth> {
        let Address { terms, offset, .. } = Address::of(next);
        let (mut parts, amount) = (BTreeMap::new(), |amount| Growth(vec![(amount, Vec::new())]));
        expand(&terms, 1, &mut parts);
        parts.remove(&counter).filter(|&scale| scale == 1)?;
        // The order of a map of values changes from run to run, but no two factors are usual.
        let mut parts = Some(parts).filter(|it| it.len() <= 1)?.into_iter();
        parts.try_fold(amount(offset), |sum, (factor, scale)| {
            sum.plus(self.multiply(amount(scale), factor)?)
        })
    }
}
