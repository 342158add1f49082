//! Fetches ahead what a loop will access in a later iteration, where that lies far from this one's.
//!
//! A tile that walks down columns, or marches through planes, touches a line or two and then jumps. The
//! processor foresees only short steps, and would wait for memory in each iteration.

use std::collections::HashMap;

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Address, Analysis, MAX_RECORD_BYTES, Scope, is_local};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Loop, Opcode, Type, Value};

/// The processor sees to shorter steps itself.
const MIN_STEP: u64 = 2048;
/// How many iterations ahead to fetch: as many as take about so many instructions, within a limit.
const LEAD_INSTRUCTIONS: usize = 96;
const MAX_LEAD: usize = 6;
const MAX_DEPTH: u32 = 12;
const CACHE_LINE: i64 = 64;

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    for (index, found) in cfg.loops.iter().enumerate() {
        let body: Vec<_> = cfg.body(index).collect();
        let waits = body.iter().any(|&it| Primitive::called_by(it) == Some(Primitive::Barrier));
        // Across a barrier, all the other tiles run in between.
        let lead = if waits { 1 } else { LEAD_INSTRUCTIONS.div_ceil(body.len()).min(MAX_LEAD) };
        let before = Builder::before(cfg.blocks[cfg.dominator[found.header]].terminator());
        let mut steps = Steps { analysis: &analysis, found, b: before, known: HashMap::new() };
        let mut lines = Vec::<Address>::new();
        for &access in &body {
            let Some((address, _)) = access.memory_access() else { continue };
            let stride = analysis.plan(address).map(|plan| plan.strides[&address]);
            if is_local(address)
                || cfg.node(access.block()).is_none_or(|node| cfg.loop_of[node] != Some(index))
                || stride.is_none_or(|stride| !(1..=MAX_RECORD_BYTES).contains(&stride))
            {
                continue;
            }
            let line = Address::of(address);
            let is_near = |it: &Address| {
                it.terms == line.terms && it.offset.abs_diff(line.offset) < CACHE_LINE as u64
            };
            let is_far =
                |step: &Value| step.as_int().is_none_or(|it| it.unsigned_abs() >= MIN_STEP);
            if let Some(step) =
                steps.of(address, MAX_DEPTH).filter(is_far).filter(|_| !lines.iter().any(is_near))
            {
                let distance = steps.b.mul_constant(step, lead as i64);
                let b = Builder::before(access.block().terminator());
                Primitive::Prefetch.call(
                    &b,
                    Type::void(),
                    &[b.cast_pointer(address, Type::pointer()), distance],
                );
                lines.push(line);
            }
        }
    }
}

/// Computes, before a loop, how much values grow in each of its iterations if nothing wraps around.
struct Steps<'a> {
    analysis: &'a Analysis,
    found: &'a Loop,
    b: Builder,
    known: HashMap<Value, Option<Value>>,
}

impl Steps<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        let node = value.opcode().and_then(|_| self.analysis.cfg.node(value.block()));
        node.is_none_or(|node| node < self.found.header)
    }

    /// `value` in 64 bits, if it is the same throughout the loop and the tile.
    fn factor(&self, value: Value) -> Option<Value> {
        let is_fixed = self.is_invariant(value) && self.analysis.shape(value).is_uniform();
        is_fixed.then(|| self.b.resize(value, Type::int(64), true))
    }

    fn of(&mut self, value: Value, depth: u32) -> Option<Value> {
        if self.is_invariant(value) {
            return Some(Value::i64(0));
        }
        if !self.known.contains_key(&value) {
            let step = self.derive(value, depth.checked_sub(1)?);
            self.known.insert(value, step);
        }
        self.known[&value]
    }

    fn derive(&mut self, value: Value, depth: u32) -> Option<Value> {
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
                let (left, right) = (self.of(operands[0], depth)?, self.of(operands[1], depth)?);
                Some(if opcode == LLVMSub {
                    self.b.sub(left, right)
                } else {
                    self.b.add(left, right)
                })
            }
            LLVMMul => {
                let moving = usize::from(self.is_invariant(operands[0]));
                let step = self.of(operands[moving], depth)?;
                Some(self.b.mul(step, self.factor(operands[1 - moving])?))
            }
            LLVMShl => {
                let step = self.of(operands[0], depth)?;
                Some(self.b.shl(step, self.factor(operands[1])?))
            }
            LLVMGetElementPtr => {
                let start = self.of(operands[0], depth)?;
                value.address_terms().1.into_iter().try_fold(start, |sum, (index, scale)| {
                    let step = self.of(index, depth)?;
                    Some(self.b.add(sum, self.b.mul_constant(step, scale)))
                })
            }
            _ => None,
        }
    }

    fn increment(&self, counter: Value, next: Value) -> Option<Value> {
        match next.opcode()? {
            Opcode::LLVMAdd => {
                let place = next.operands().iter().position(|&it| it == counter)?;
                self.factor(next.operand(1 - place))
            }
            Opcode::LLVMGetElementPtr if next.operand(0) == counter => {
                let (offset, terms) = next.address_terms();
                terms.into_iter().try_fold(Value::i64(offset), |sum, (index, scale)| {
                    Some(self.b.add(sum, self.b.mul_constant(self.factor(index)?, scale)))
                })
            }
            _ => None,
        }
    }
}
