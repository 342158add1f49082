//! Computes what a run stores in the order of memory, along each thread's elements and not across threads.
//!
//! That works where every element comes by the same arithmetic from the same element of loaded runs, as in
//! the sum of two `float4`. Neither the loads nor the stores then need a shuffle.

use std::collections::{HashMap, HashSet};

use super::Emitter;
use crate::ir::{Opcode, Type, Value, nth_operands};

const MAX_DEPTH: u32 = 48;

/// A run of loads, and what it has loaded in the order of memory.
pub struct Records {
    pub loads: Vec<Value>,
    pub elements: Value,
}

struct Packer<'a> {
    e: &'a Emitter<'a>,
    /// For each list of values that has been tried, its elements lane by lane.
    packed: HashMap<Vec<Value>, Option<Value>>,
    /// The instructions that those take the place of.
    covered: HashSet<Value>,
    has_loads: bool,
}

impl Emitter<'_> {
    /// What `stores` write, lane by lane. Where that fails, it leaves dead code.
    pub fn elementwise(&self, stores: &[Value]) -> Option<Value> {
        let mut packer =
            Packer { e: self, packed: HashMap::new(), covered: HashSet::new(), has_loads: false };
        let elements = packer.pack(&nth_operands(stores, 0), MAX_DEPTH)?;
        // What other code needs too would be computed twice.
        (packer.has_loads && self.analysis.are_only_stored(packer.covered)).then_some(elements)
    }
}

impl Packer<'_> {
    fn pack(&mut self, fields: &[Value], depth: u32) -> Option<Value> {
        if !self.packed.contains_key(fields) {
            let ty = fields[0].ty();
            let is_number = ty.is_machine_scalar() && !ty.is_pointer() || ty.is_bool();
            if !is_number || fields.iter().any(|field| field.ty() != ty) {
                return None;
            }
            let elements = self.source(fields).or_else(|| {
                let depth = depth.checked_sub(1)?;
                self.compute(fields, depth).or_else(|| self.zip(fields, depth))
            });
            self.packed.insert(fields.to_vec(), elements);
        }
        self.packed[fields]
    }

    /// For fields of which each two come out of one word, in different ways.
    fn zip(&mut self, fields: &[Value], depth: u32) -> Option<Value> {
        let share_word =
            |pair: &[Value]| pair.len() == 2 && word_around(pair[0]) == word_around(pair[1]);
        let fields = Some(fields).filter(|it| it.chunks(2).all(share_word))?;
        let mut half =
            |first| self.pack(&Vec::from_iter(fields[first..].iter().copied().step_by(2)), depth);
        let (even, odd) = (half(0)?, half(1)?);
        let length = even.ty().length();
        Some(self.e.b.shuffle(even, odd, (0..2 * length).map(|at| at % 2 * length + at / 2)))
    }

    fn source(&mut self, fields: &[Value]) -> Option<Value> {
        let (e, b, first) = (self.e, self.e.b, fields[0]);
        let (count, lanes) = (fields.len() as u32, e.tile.lanes());
        if fields.iter().all(|&field| e.shape(field).is_uniform()) {
            let once = b.assemble(first.ty().vector(count), fields.iter().map(|&it| e.scalar(it)));
            return Some(b.pick(once, (0..count * lanes).map(|at| at % count)));
        } else if fields.iter().all(|&field| field == first) {
            return Some(b.pick(e.vector(first), (0..count * lanes).map(|at| at / count)));
        }
        let elements = e.records.borrow().get(&first).filter(|it| it.loads == fields)?.elements;
        self.has_loads = true;
        Some(b.bitcast(elements, first.ty().vector(count * lanes)))
    }

    fn compute(&mut self, fields: &[Value], depth: u32) -> Option<Value> {
        use Opcode::*;
        let (b, first) = (self.e.b, fields[0]);
        let ty = first.ty().vector(fields.len() as u32 * self.e.tile.lanes());
        let mut parts = Vec::new();
        let halves: Option<Vec<_>> = fields.iter().map(|&it| halves_of(it, &mut parts)).collect();
        let regrouped = halves.map(|halves| halves.concat()).or_else(|| {
            parts.clear();
            fields.chunks(2).map(|pair| word_of(pair, &mut parts)).collect()
        });
        if let Some(elements) = regrouped.and_then(|fields| self.pack(&fields, depth)) {
            self.covered.extend(parts.into_iter().chain(fields.iter().copied()));
            return Some(b.bitcast(elements, ty));
        }

        let opcode = first.opcode().filter(|_| fields.iter().all(|it| it.computes_like(first)))?;
        let first = Some(first).filter(|it| it.is_elementwise())?;
        let arity = if opcode == LLVMCall { first.arguments() } else { first.operands() }.len();
        let operands = (0..arity).map(|index| self.pack(&nth_operands(fields, index), depth));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        self.covered.extend(fields);
        Some(match (opcode, &operands[..]) {
            (LLVMCall, _) => b.apply(&first.intrinsic()?, &operands),
            (LLVMSelect, &[condition, yes, no]) => b.select(condition, yes, no),
            (LLVMICmp, &[left, right]) => b.compare(first.predicate(), left, right),
            (LLVMFCmp, &[left, right]) => b.compare_floats_like(first, left, right),
            (LLVMFNeg, _) => b.negate_float(operands[0]),
            (LLVMFreeze, _) => b.freeze(operands[0]),
            (_, &[left, right]) => b.binary(opcode, left, right),
            _ => b.cast(opcode, operands[0], ty),
        })
    }
}

/// What `value` is cut out of, by conversions and by operations with constants.
fn word_around(mut value: Value) -> Value {
    while value.is_cast() || value.is_binary() && value.operand(1).is_constant() {
        value = value.operand(0);
    }
    value
}

/// The first operand of `value`, if that is an `opcode` with this `constant`, or with none. It joins `parts`.
fn inside(
    value: Value,
    opcode: Opcode,
    constant: Option<i64>,
    parts: &mut Vec<Value>,
) -> Option<Value> {
    let matches =
        value.is(opcode) && constant.is_none_or(|it| value.operand(1).as_int() == Some(it));
    parts.extend(matches.then_some(value));
    matches.then(|| value.operand(0))
}

/// The low and the high 16 bits that a word is put together from.
fn halves_of(word: Value, parts: &mut Vec<Value>) -> Option<[Value; 2]> {
    use Opcode::*;
    let sides = Some(word).filter(|it| it.is(LLVMOr) && it.ty() == Type::int(32))?.operands();
    let upper = sides.iter().position(|side| side.is(LLVMShl))?;
    let high = inside(sides[upper], LLVMShl, Some(16), parts)?;
    let low = inside(sides[1 - upper], LLVMAnd, Some(0xffff), parts).unwrap_or(sides[1 - upper]);
    let halves = [inside(low, LLVMZExt, None, parts)?, inside(high, LLVMZExt, None, parts)?];
    halves.iter().all(|half| half.ty() == Type::int(16)).then_some(halves)
}

/// The word whose low and high 16 bits these are.
fn word_of(pair: &[Value], parts: &mut Vec<Value>) -> Option<Value> {
    let &[low, high] = pair else { return None };
    let word = inside(low, Opcode::LLVMTrunc, None, parts)?;
    let shifted = inside(high, Opcode::LLVMTrunc, None, parts)?;
    let is_split = low.ty() == Type::int(16) && word.ty() == Type::int(32);
    (is_split && inside(shifted, Opcode::LLVMLShr, Some(16), parts)? == word).then_some(word)
}
