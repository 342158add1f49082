//! Splits a loop with more independent sums than there are registers into one loop for each block of them.
//!
//! A thread that keeps a tile of a matrix product in variables would otherwise load and store some
//! of them in each iteration. Reading the loop's inputs once more costs much less. Those that take
//! shuffles or much arithmetic are *staged*: a loop of their own puts them on the stack first, as vectors.

use std::collections::{HashMap, HashSet};

use super::packs::is_packing;
use super::unroll::trip_count;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, blocks};
use crate::ir::{Block, Builder, Cfg, Opcode, Type, Value};

/// How many times the original's work all the loops together may do.
const MAX_GROWTH: usize = 2;
/// The vector operations that cost more to repeat than their result does to stage.
const DEAR: usize = 4;
/// The operations that a load from scattered addresses counts as.
const GATHER: usize = 16;
/// The room for one lane's staged values.
pub const STAGING_BYTES: u64 = 2048;

/// Splits the loop with this index if it has more sums than the registers' `capacity`, and says whether
/// it did. Expects loop-closed form, and leaves dead code behind.
pub fn run(index: usize, analysis: &Analysis, capacity: usize) -> bool {
    let found = &analysis.cfg.loops[index];
    let block = analysis.cfg.blocks[found.header];
    let is_vector = |value: &&Value| analysis.shape(**value).stride().is_none();
    let carried = |part: &HashSet<Value>| {
        block.phis().iter().filter(is_vector).filter(|phi| part.contains(phi)).count()
    };
    let body = block.instructions();
    let whole = body.iter().copied().collect();
    let is_simple = found.header == found.last && body.iter().all(|it| it.only_reads());
    if !is_simple || carried(&whole) <= capacity * 3 / 4 {
        return false;
    }
    // A packed input is as cheap as it gets, and a masked store would lose parts of it.
    let is_packed = body.iter().copied().any(is_packing);
    let slow = if is_packed { Vec::new() } else { dear_inputs(block, analysis) };
    let bytes = slow.iter().map(|load| load.ty().size().max(4)).sum::<u64>();
    let fits =
        trip_count(block, block).is_some_and(|count| count.saturating_mul(bytes) <= STAGING_BYTES);
    let staged = if fits { &slow[..] } else { &[] };
    // What a load costs in each loop that needs it.
    let weight = |load: &Value| {
        if analysis.is_scattered(*load) && !staged.contains(load) { GATHER } else { 1 }
    };

    let exit = block.successors().into_iter().find(|&next| next != block);
    let outputs = exit.map(Block::phis).unwrap_or_default();
    let results: Vec<_> = (body.iter().filter(is_vector).copied())
        .filter(|&value| outputs.iter().any(|phi| phi.operand(0) == value))
        .collect();
    let loads = |&result: &Value| {
        let needed = needed_for(&[result], staged, block).into_iter();
        let inputs = needed.filter(|it| it.is(Opcode::LLVMLoad) || staged.contains(it));
        inputs.flat_map(|input| (0..weight(&input)).map(move |share| (input, share))).collect()
    };
    let numbers = blocks(&Vec::from_iter(results.iter().map(loads)), capacity / 2).into_iter();
    let shares: Vec<Vec<_>> = numbers.map(|it| it.iter().map(|&n| results[n]).collect()).collect();
    let parts: Vec<_> = shares.iter().map(|share| needed_for(share, staged, block)).collect();
    let work =
        |part: &HashSet<Value>| part.iter().filter(|i| !i.is_free()).map(weight).sum::<usize>();
    let gathers = |part: &HashSet<Value>| part.iter().filter(|it| weight(it) > 1).count();
    if shares.len() < 2
        || parts.iter().any(|part| carried(part) > capacity * 3 / 4)
        || parts.iter().map(work).sum::<usize>() > MAX_GROWTH * work(&whole)
        || parts.iter().map(gathers).sum::<usize>() > gathers(&whole) * 5 / 4
    {
        return false;
    }
    let renamed = stage(block, staged);
    for share in &shares[..shares.len() - 1] {
        let share: Vec<_> = share.iter().map(|it| *renamed.get(it).unwrap_or(it)).collect();
        let copies = copy_before(block, &needed_for(&share, &[], block));
        for phi in outputs.iter().filter(|phi| share.contains(&phi.operand(0))) {
            phi.set_operand(0, copies[&phi.operand(0)]);
        }
    }
    true
}

/// The varying values that the sums take from outside their own chains, and that are dear to have.
fn dear_inputs(block: Block, analysis: &Analysis) -> Vec<Value> {
    let is_vector = |value: Value| analysis.shape(value).stride().is_none();
    // For each value that depends on no sum, what it costs.
    let mut costs = HashMap::<Value, usize>::new();
    let body = block.instructions();
    for &value in &body {
        let cost_of = |it: Value| match it.opcode().is_some() && it.block() == block {
            true => costs.get(&it).copied(),
            false => Some(0),
        };
        let cost = match value.opcode() {
            _ if !is_vector(value) => Some(0),
            Some(Opcode::LLVMPHI) => None,
            Some(Opcode::LLVMLoad) => cost_of(value.operand(0))
                .map(|_| if analysis.gains_from_run(value) { DEAR } else { 0 }),
            _ => value
                .operands()
                .into_iter()
                .try_fold(1, |sum, it| Some(DEAR.min(sum + cost_of(it)?))),
        };
        costs.extend(cost.map(|cost| (value, cost)));
    }
    let (mut dear, mut seen) = (HashSet::new(), HashSet::new());
    let mut work: Vec<_> = body
        .iter()
        .copied()
        .filter(|it| !costs.contains_key(it))
        .flat_map(Value::operands)
        .collect();
    while let Some(value) = work.pop() {
        if costs.get(&value) == Some(&DEAR) && seen.insert(value) {
            let is_shared = value.users().len() > 1 || value.is(Opcode::LLVMLoad);
            match is_shared && value.ty().is_machine_scalar() {
                true => _ = dear.insert(value),
                false => work.extend(value.operands()),
            }
        }
    }
    body.into_iter().filter(|value| dear.contains(value)).collect()
}

/// Has a loop before `block` compute `values`, and returns what takes the place of each.
fn stage(block: Block, values: &[Value]) -> HashMap<Value, Value> {
    let Some(&first) = values.first() else { return HashMap::new() };
    let (long, (_, preheader)) = (Type::int(64), incoming(block.phis()[0], false));
    let b = Builder::before(block.phis()[0]);
    let filled = b.phi(long, &[(long.zero(), preheader)]);
    let b = Builder::at_start(block.function());
    let wide = |query: Primitive| b.resize(query.call(&b, Type::int(32), &[]), long, false);
    let (lanes, lane) = (wide(Primitive::TileLanes), wide(Primitive::TileLane));
    let area = Primitive::Staging.call(&b, Type::pointer(), &[]);
    let (b, mut bytes, mut stores) = (Builder::before(first), 0, Vec::new());
    let start = b.index(Type::int(8), area, b.mul(filled, lanes));
    for &value in values {
        let row = b.index(Type::int(8), start, b.mul_constant(lanes, bytes));
        let place = b.index(value.ty(), row, lane);
        stores.push(Builder::before(block.terminator()).store(value, place));
        bytes += value.ty().size().max(4) as i64;
    }
    filled.add_incoming(b.add_constant(filled, bytes), block);
    copy_before(block, &needed_for(&stores, &[], block));

    let read_back = |store: Value| {
        let (value, place) = (store.operand(0), store.operand(1));
        let staged = Builder::before(value).load(value.ty(), place);
        store.erase();
        value.replace_and_erase(staged);
        (value, staged)
    };
    stores.into_iter().map(read_back).collect()
}

/// For each node, whether staged values are alive at its start. All tiles stage in the same memory, so
/// no region may end there.
pub fn holds_staged_values(cfg: &Cfg) -> Vec<bool> {
    let (mut holds, mut filled_in) = (vec![false; cfg.blocks.len()], 0);
    for (node, block) in cfg.blocks.iter().enumerate() {
        for access in block.instructions() {
            let base = access.memory_access().map(|(address, _)| address.base_object());
            if base.and_then(Primitive::called_by) == Some(Primitive::Staging) {
                filled_in = if access.is(Opcode::LLVMStore) { node } else { filled_in };
                // The block after a loop's last may be its latch.
                holds.iter_mut().take(node + 2).skip(filled_in).for_each(|it| *it = true);
            }
        }
    }
    holds
}

/// The instructions of `block` that `results` and its branch depend on, but for what `staged` do.
fn needed_for(results: &[Value], staged: &[Value], block: Block) -> HashSet<Value> {
    let (mut needed, mut work) = (HashSet::new(), [results, &[block.terminator()]].concat());
    while let Some(value) = work.pop() {
        if value.opcode().is_some() && value.block() == block && needed.insert(value) {
            work.extend(value.operands().into_iter().filter(|_| !staged.contains(&value)));
        }
    }
    needed
}

/// What a phi of a loop of one block has when that `repeats`, or at first, and where that comes from.
fn incoming(phi: Value, repeats: bool) -> (Value, Block) {
    let found = phi.incoming().into_iter().find(|&(_, from)| (from == phi.block()) == repeats);
    found.expect("a loop has a preheader and a latch")
}

/// Puts a loop of the instructions in `part` into the preheader of `block`.
fn copy_before(block: Block, part: &HashSet<Value>) -> HashMap<Value, Value> {
    let phis: Vec<_> = block.phis().into_iter().filter(|phi| part.contains(phi)).collect();
    let (_, preheader) = incoming(block.phis()[0], false);
    let (rest, b) = (preheader.split_before(preheader.terminator()), Builder::at_end(preheader));
    let copy = b.new_block();
    b.jump(copy);
    b.move_to(copy);

    let target =
        |next: Block| (next.as_value(), if next == block { copy } else { rest }.as_value());
    let mut copies: HashMap<_, _> = block.successors().into_iter().map(target).collect();
    for instruction in block.instructions().into_iter().filter(|i| part.contains(i)) {
        let made = if instruction.is(Opcode::LLVMPHI) {
            b.phi(instruction.ty(), &[(incoming(instruction, false).0, preheader)])
        } else {
            let operands =
                instruction.operands().into_iter().map(|v| *copies.get(&v).unwrap_or(&v));
            b.copy(instruction, &operands.collect::<Vec<_>>())
        };
        copies.insert(instruction, made);
    }
    for phi in phis {
        let (next, _) = incoming(phi, true);
        copies[&phi].add_incoming(*copies.get(&next).unwrap_or(&next), copy);
    }
    copies
}
