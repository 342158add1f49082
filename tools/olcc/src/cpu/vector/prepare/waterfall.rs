//! Lets the lanes that agree on the quotients of their index run as if they were a row.
//!
//! Many kernels take one index apart, as in `x = i % width` and `y = i / width`. Whatever comes of that is
//! varying, so accesses gather and loops diverge. Yet a tile seldom spans more than two rows.
//!
//! A *waterfall* is a branch to a second copy of the code that follows. There each quotient is that of the
//! first lane, and so uniform, and each remainder is linear. The lanes for which that is right take the branch.
//! The emitter repeats this for the lanes that are left, until none takes it. The rest run the first copy, as all do
//! where rows are short.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use offload_kernel_abi::MAX_GROUP_THREADS;

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Scope, Shape, is_independent, linear_stride};
use crate::cpu::vector::tiles;
use crate::ir::{Block, Builder, Function, Opcode, Predicate, Type, Value};

/// With shorter rows, too few lanes would be on.
const MIN_DIVISOR: i64 = 16;
/// The most instructions that are copied.
const MAX_SIZE: usize = 320;
/// How many accesses have to gain. One in a loop is enough.
const MIN_GAIN: usize = 4;
const MAX_DEPTH: u32 = 10;

/// An instruction that gives the quotient, or the remainder, of an index.
#[derive(Clone, Copy)]
struct Division {
    instruction: Value,
    divisor: Value,
    is_signed: bool,
    is_remainder: bool,
}

impl Division {
    fn of(instruction: Value) -> Option<Self> {
        use Opcode::*;
        let (opcode, ty) = (instruction.opcode()?, instruction.ty());
        if !instruction.is_binary() || ![Type::int(32), Type::int(64)].contains(&ty) {
            return None;
        }
        let power = |exponent: i64| (0..31).contains(&exponent).then(|| ty.constant(1 << exponent));
        let constant = instruction.operand(1).as_int();
        let (divisor, is_remainder) = match opcode {
            LLVMUDiv | LLVMSDiv => (instruction.operand(1), false),
            LLVMURem | LLVMSRem => (instruction.operand(1), true),
            // These round a negative index down, as unsigned division does.
            LLVMLShr | LLVMAShr => (power(constant?)?, false),
            LLVMAnd => match constant? {
                mask if mask & mask.wrapping_add(1) == 0 => {
                    (power(mask.count_ones().into())?, true)
                }
                mask => (power(mask.trailing_zeros().into())?, false),
            },
            _ => return None,
        };
        let is_signed = matches!(opcode, LLVMSDiv | LLVMSRem);
        let is_long = divisor.as_int().is_none_or(|it| it >= MIN_DIVISOR);
        is_long.then_some(Self { instruction, divisor, is_signed, is_remainder })
    }

    /// Its value for these operands, in a form that shows its shape, and whether that is right.
    fn predict(self, b: &Builder, [index, divisor]: [Value; 2], x: &mut Column) -> (Value, Value) {
        let (ty, long, instruction) = (index.ty(), Type::int(64), self.instruction);
        let ((index, first), given) = (x.follow(b, index), b.freeze(divisor));
        let divisor = b.apply("smax", &[given, ty.constant(MIN_DIVISOR)]);
        let second = if instruction.is_division() { divisor } else { instruction.operand(1) };
        let at_first = b.binary(instruction.opcode().expect("it is an instruction"), first, second);
        let remainder = if self.is_signed { Opcode::LLVMSRem } else { Opcode::LLVMURem };
        let remainder = b.binary(remainder, first, divisor);

        // How much the index may grow before the quotient changes, or the index wraps around.
        let mut room = b.sub(b.add_constant(divisor, -1), remainder);
        let mut highest = ty.ones();
        if self.is_signed {
            let is_negative = b.compare(Predicate::LLVMIntSLT, first, ty.zero());
            room = b.select(is_negative, b.sub(ty.zero(), remainder), room);
            highest = b.lshr(highest, ty.constant(1));
        }
        let limits = [b.sub(highest, first), ty.constant(MAX_GROUP_THREADS.into())];
        let room = limits.into_iter().fold(room, |least, it| b.apply("umin", &[least, it]));
        let conditions = [
            b.equal(given, divisor),
            b.equal(b.sub(index, b.resize(x.distance, ty, false)), first),
            b.not(b.below(x.own, x.first)),
            b.not(b.below(b.add(x.first, b.resize(room, x.first.ty(), false)), x.own)),
        ];
        let holds = conditions.into_iter().fold(Value::bool(true), |all, it| b.and(all, it));
        if !self.is_remainder {
            return (at_first, holds);
        }
        // As the low part of a long sum, it stays linear when it is extended again.
        let sum = b.add(x.distance, b.resize(at_first, long, true));
        (if ty == long { sum } else { b.truncate_exactly(sum, ty, !self.is_signed) }, holds)
    }
}

/// A thread's `x`, that of the first lane, and the distance from there in 64 bits.
struct Column {
    own: Value,
    first: Value,
    distance: Value,
    /// Each index, frozen and as the first lane has it. A quotient and its remainder then take one instruction.
    indices: HashMap<Value, (Value, Value)>,
}

impl Column {
    fn new(b: &Builder) -> Self {
        let own = Primitive::ThreadId(0).call(b, Type::int(32), &[]);
        let first = Primitive::First.call(b, own.ty(), &[own]);
        let [from, to] = [first, own].map(|it| b.resize(it, Type::int(64), false));
        Self { own, first, distance: b.sub(to, from), indices: HashMap::new() }
    }

    fn follow(&mut self, b: &Builder, index: Value) -> (Value, Value) {
        *self.indices.entry(index).or_insert_with(|| {
            let frozen = b.freeze(index);
            (frozen, Primitive::First.call(b, index.ty(), &[frozen]))
        })
    }
}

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

    /// Whether enough of the accesses that depend on the divisions become uniform or linear. The others would run
    /// more often, and under masks.
    fn is_worthwhile(&self, divisions: &[Division]) -> bool {
        let (analysis, cfg) = (self.analysis, &self.analysis.cfg);
        let mut dependent: HashSet<_> = divisions.iter().map(|it| it.instruction).collect();
        let (mut gain, mut loss) = (0, 0);
        for &instruction in &self.instructions {
            if instruction.operands().iter().any(|it| dependent.contains(it)) {
                dependent.insert(instruction);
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

/// Gives `tail` a phi for each value of `blocks` that is used from there on.
fn pass_through_phis(blocks: &[Block], latch: Block, tail: Block) {
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        let mut phi = None;
        for user in value.users() {
            for index in (0..user.operands().len()).filter(|&it| user.operand(it) == value) {
                let place =
                    if user.is(Opcode::LLVMPHI) { user.incoming()[index].1 } else { user.block() };
                if !blocks.contains(&place) {
                    let b = Builder::before(tail.first_after_phis());
                    user.set_operand(
                        index,
                        *phi.get_or_insert_with(|| b.phi(value.ty(), &[(value, latch)])),
                    );
                }
            }
        }
    }
}

/// Copies `blocks`, but for the instructions that are in `copies` already, and returns the first. Only phis may
/// use their values elsewhere.
fn duplicate(blocks: &[Block], mut copies: HashMap<Value, Value>) -> Block {
    let twins: HashMap<_, _> =
        blocks.iter().map(|&it| (it, it.function().append_block())).collect();
    copies.extend(twins.iter().map(|(block, twin)| (block.as_value(), twin.as_value())));
    let copy_of = |copies: &HashMap<_, _>, value| copies.get(&value).copied().unwrap_or(value);
    let mut phis = Vec::new();
    for block in blocks {
        let b = Builder::at_end(twins[block]);
        for instruction in block.instructions() {
            if instruction.is(Opcode::LLVMPHI) {
                copies.insert(instruction, b.phi(instruction.ty(), &[]));
                phis.push(instruction);
            } else if !copies.contains_key(&instruction) {
                let operands = instruction.operands().into_iter().map(|it| copy_of(&copies, it));
                copies.insert(instruction, b.copy(instruction, &Vec::from_iter(operands)));
            }
        }
    }
    let exits = blocks.iter().flat_map(|it| it.successors()).filter(|it| !twins.contains_key(it));
    for phi in phis.into_iter().chain(IndexSet::<Value>::from_iter(exits.flat_map(Block::phis))) {
        for (value, from) in phi.incoming().into_iter().filter(|it| twins.contains_key(&it.1)) {
            copy_of(&copies, phi).add_incoming(copy_of(&copies, value), twins[&from]);
        }
    }
    twins[&blocks[0]]
}
