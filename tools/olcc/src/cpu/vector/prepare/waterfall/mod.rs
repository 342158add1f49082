//! Lets the lanes that agree on the quotients of their index run as if they were a row.
//!
//! Many kernels take one index apart, as in `x = i % width` and `y = i / width`. Whatever comes of that is
//! varying, so accesses gather and loops diverge. Yet a tile seldom spans more than two rows.
//!
//! A *waterfall* is a branch to a second copy of the code that follows. There each quotient is that of the
//! first lane, and so uniform, and each remainder is linear. The lanes for which that is right take the branch.
//! The emitter repeats this for the lanes that are left, until none takes it. The rest run the first copy, as all do
//! where rows are short.

mod division;

use std::collections::{HashMap, HashSet};

use self::division::{Column, Division};
use super::blocks::{duplicate, pass_through_phis};
use crate::cpu::vector::analysis::{Analysis, Scope, Shape, is_independent, linear_stride};
use crate::cpu::vector::tiles;
use crate::ir::{Block, Builder, Function, Opcode, Value};

/// The most instructions that are copied.
const MAX_SIZE: usize = 320;
/// How many accesses, or divisions by a variable, have to gain. One access in a loop is enough.
const MIN_GAIN: usize = 4;
const MAX_DEPTH: u32 = 10;

/// The code to copy: all that the first division dominates, within one iteration of the loop around it.
struct Area<'a> {
    analysis: &'a Analysis,
    instructions: Vec<Value>,
    members: HashSet<Value>,
    nodes: Vec<usize>,
}

/// Returns whether it made one. It expects loop-closed form, and does not keep it.
pub fn run(kernel: Function) -> bool {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let splits_index = |&it: &Value| {
        Division::of(it).is_some_and(|division| {
            analysis.shape(it) == Shape::Varying
                && analysis.shape(it.operand(0)).stride() == Some(1)
                && analysis.shape(division.divisor).is_uniform()
        })
    };
    let Some(first) = analysis.instructions().find(splits_index) else { return false };
    let area = Area::new(&analysis, first);
    if area.instructions.len() > MAX_SIZE || !area.instructions.iter().copied().all(is_independent)
    {
        return false;
    }
    let divisions = area.divisions();
    area.is_worthwhile(&divisions).then(|| area.copy(&divisions)).is_some()
}

impl<'a> Area<'a> {
    fn new(analysis: &'a Analysis, first: Value) -> Self {
        let cfg = &analysis.cfg;
        let head = cfg.node(first.block()).expect("it is reachable");
        let last = cfg.loop_of[head].map_or(cfg.blocks.len() - 1, |l| cfg.loops[l].last);
        let mut nodes = vec![head];
        for node in head + 1..=last {
            if nodes.binary_search(&cfg.dominator[node]).is_ok() {
                nodes.push(node);
            }
        }
        let all = nodes.iter().flat_map(|&node| cfg.blocks[node].instructions());
        let instructions: Vec<_> = all.skip_while(|&it| it != first).collect();
        Self { analysis, members: instructions.iter().copied().collect(), instructions, nodes }
    }

    /// Those that the branch can predict, in order.
    fn divisions(&self) -> Vec<Division> {
        let mut found = Vec::new();
        for division in self.instructions.iter().copied().filter_map(Division::of) {
            let strides = [division.instruction.operand(0), division.divisor]
                .map(|it| self.stride(it, &found, MAX_DEPTH));
            if strides == [Some(1), Some(0)]
                && self.analysis.shape(division.instruction) == Shape::Varying
            {
                found.push(division);
            }
        }
        found
    }

    /// The stride that `value` has where `earlier` are predicted, if it can be computed before the area.
    fn stride(&self, value: Value, earlier: &[Division], depth: u32) -> Option<i64> {
        if let Some(division) = earlier.iter().find(|it| it.instruction == value) {
            return Some(division.is_remainder.into());
        } else if let Some(stride) = self.analysis.shape(value).stride() {
            return self.is_early(value, depth).then_some(stride);
        }
        let value = Some(value).filter(|it| self.members.contains(it) && it.is_arithmetic())?;
        let of_operand = |it| Some((it, self.stride(it, earlier, depth.checked_sub(1)?)?));
        let strides: HashMap<_, _> =
            value.operands().into_iter().map(of_operand).collect::<Option<_>>()?;
        match value.opcode()? {
            _ if strides.values().all(|&stride| stride == 0) => Some(0),
            Opcode::LLVMZExt | Opcode::LLVMSExt => Some(strides[&value.operand(0)]),
            _ => linear_stride(value, |operand| strides.get(&operand).copied()),
        }
    }

    /// Whether `value` can be computed before the area.
    fn is_early(&self, value: Value, depth: u32) -> bool {
        !self.members.contains(&value)
            || depth > 0
                && value.is_arithmetic()
                && value.operands().into_iter().all(|it| self.is_early(it, depth - 1))
    }

    /// Whether enough of what depends on the divisions becomes uniform or linear. Other accesses would run more often,
    /// and under masks.
    fn is_worthwhile(&self, divisions: &[Division]) -> bool {
        let (analysis, cfg) = (self.analysis, &self.analysis.cfg);
        let mut dependent: HashSet<_> = divisions.iter().map(|it| it.instruction).collect();
        let (mut gain, mut loss) = (0, 0);
        for &instruction in &self.instructions {
            if instruction.operands().iter().any(|it| dependent.contains(it)) {
                dependent.insert(instruction);
            }
            let divides = instruction.is_division() && !instruction.operand(1).is_constant();
            if divides && dependent.contains(&instruction) {
                gain += usize::from(analysis.firm_trend(instruction).is_some());
            }
            if let Some((address, _)) = instruction.memory_access()
                && dependent.contains(&address)
            {
                let own = cfg.node(instruction.block()).and_then(|node| cfg.loop_of[node]);
                let total =
                    if analysis.firm_trend(address).is_some() { &mut gain } else { &mut loss };
                *total += if own == cfg.loop_of[self.nodes[0]] { 1 } else { MIN_GAIN };
            }
        }
        gain >= MIN_GAIN.max(loss)
    }

    fn copy(&self, divisions: &[Division]) {
        let cfg = &self.analysis.cfg;
        let before = self.instructions[0].block();
        let mut blocks: Vec<_> = self.nodes.iter().map(|&node| cfg.blocks[node]).collect();
        let latch = cfg.loop_of[self.nodes[0]].and_then(|l| cfg.latches(l).next());
        let latch = latch.and_then(|node| self.nodes.binary_search(&node).ok());
        blocks[0] = before.split_before(self.instructions[0]);
        let tail = latch.map(|place| (blocks[place], self.split_off_counting(blocks[place])));

        let b = Builder::at_end(before);
        let (mut early, mut copies, mut holds) =
            (HashMap::new(), HashMap::new(), Value::bool(true));
        let mut x = Column::new(&b);
        // Splitting a block may have replaced a phi among their operands.
        for division in divisions.iter().filter_map(|it| Division::of(it.instruction)) {
            let operands = [division.instruction.operand(0), division.divisor];
            let operands = operands.map(|it| self.compute_early(&b, it, &mut early));
            let (value, is_right) = division.predict(&b, operands, &mut x);
            early.insert(division.instruction, value);
            copies.insert(division.instruction, value);
            holds = b.and(holds, is_right);
        }
        tail.into_iter().for_each(|(latch, tail)| pass_through_phis(&blocks, latch, tail));
        b.branch(holds, duplicate(&blocks, copies), blocks[0]);
    }

    fn compute_early(&self, b: &Builder, value: Value, known: &mut HashMap<Value, Value>) -> Value {
        if !self.members.contains(&value) {
            return value;
        } else if !known.contains_key(&value) {
            let operands = value.operands().into_iter().map(|it| self.compute_early(b, it, known));
            let copy = b.copy(value, &Vec::from_iter(operands));
            known.insert(value, copy);
        }
        known[&value]
    }

    /// Moves the end of an iteration to a block of its own, so that the loop's counters keep their shapes.
    fn split_off_counting(&self, latch: Block) -> Block {
        let tail = latch.split_before(latch.terminator());
        let mut known = HashMap::new();
        let b = Builder::before(tail.terminator());
        let phis = tail.successors().into_iter().flat_map(Block::phis);
        for user in phis.chain([tail.terminator()]) {
            for (index, value) in user.operands().into_iter().enumerate() {
                let is_from_tail = !user.is(Opcode::LLVMPHI) || user.incoming()[index].1 == tail;
                if is_from_tail && self.is_early(value, MAX_DEPTH) {
                    user.set_operand(index, self.compute_early(&b, value, &mut known));
                }
            }
        }
        Builder::at_end(latch).jump(tail);
        tail
    }
}
