//! Writes a vector of addresses as one start and 32-bit indices, which take half the registers and time.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::SHARED_SPACE;
use crate::cpu::vector::analysis::is_local;
use crate::ir::{Opcode, Type, Value};

/// How many instructions of one address are taken apart.
const MAX_STEPS: u32 = 24;
/// Those that a gather multiplies its indices by.
const SCALES: [i64; 4] = [8, 4, 2, 1];

/// The addresses `start + scale * index`, for a vector of signed 32-bit indices, provided that `holds`.
#[derive(Clone, Copy)]
pub struct Indexed {
    pub start: Value,
    pub indices: Value,
    pub scale: i64,
    pub holds: Value,
}

/// So many bytes for each of a vector of integers: a constant times a uniform `factor`.
#[derive(Clone, Copy)]
struct Term {
    values: Value,
    /// Otherwise they are extended with zeros. It makes no difference if they are `None`.
    is_signed: Option<bool>,
    scale: i64,
    factor: Value,
}

/// An address as a uniform `start` plus terms.
struct Sum<'a> {
    e: &'a Emitter<'a>,
    start: Value,
    terms: Vec<Term>,
    steps: u32,
}

impl Emitter<'_> {
    /// Unless it `inspects` the indices, only for an address whose formula shows that 32 bits will do. Where that
    /// fails, it leaves dead code.
    pub fn indexed(&self, address: Value, mask: Mask, inspects: bool) -> Option<Indexed> {
        match self.sum(address) {
            Some(sum) if is_local(address) => Some(sum.wrapping(address)),
            Some(sum) => sum.exact().or_else(|| inspects.then(|| sum.inspected(mask))),
            None => inspects.then(|| self.distances(address, mask).inspected(mask)),
        }
    }

    fn sum(&self, address: Value) -> Option<Sum<'_>> {
        let (mut base, mut offset, mut indices) = (address, 0i64, Vec::new());
        while base.is(Opcode::LLVMGetElementPtr) && !self.shape(base).is_uniform() {
            let (more, terms) = base.address_terms();
            (base, offset) = (base.operand(0), offset.wrapping_add(more));
            indices.extend(terms);
        }
        let base = Some(base).filter(|&it| self.shape(it).is_uniform())?;
        let start = self.b.offset(self.scalar(base), offset);
        let mut sum = Sum { e: self, start, terms: Vec::new(), steps: MAX_STEPS };
        indices.into_iter().for_each(|(index, scale)| sum.add(index, scale, Value::i64(1)));
        Some(sum)
    }

    /// For any address: the bytes from its array's start, or else from its first lane.
    fn distances(&self, address: Value, mask: Mask) -> Sum<'_> {
        let (b, frame, base) = (self.b, self.frame, address.base_object());
        let start = match self.shape(base).is_uniform() {
            true => self.scalar(base),
            false => self.recipe(address).read(frame, frame.first_lane(mask.bits)),
        };
        let origin = b.splat(b.cast_pointer(start, Type::int(64)), self.tile.lanes());
        let values = b.sub(self.address_bits(address), origin);
        let term = Term { values, is_signed: Some(true), scale: 1, factor: Value::i64(1) };
        Sum { e: self, start, terms: vec![term], steps: 0 }
    }
}

impl Sum<'_> {
    fn add(&mut self, index: Value, scale: i64, factor: Value) {
        use Opcode::*;
        let (e, b, long) = (self.e, self.e.b, Type::int(64));
        let is_uniform = |operand: usize| e.shape(index.operand(operand)).is_uniform();
        let term = |values, is_signed| Term { values, is_signed, scale, factor };
        self.steps = self.steps.saturating_sub(1);
        if let Wide::Linear { starts, stride } = e.wide(index)
            && let [first] = starts[..]
            && (stride == 0 || index.ty() == long)
        {
            let bytes = b.mul(b.mul_constant(b.resize(first, long, true), scale), factor);
            self.start = b.index(Type::int(8), self.start, bytes);
            let steps = Wide::Linear { starts: vec![long.zero()], stride };
            return self
                .terms
                .extend((stride != 0).then(|| term(e.frame.to_vector(&steps), Some(true))));
        }
        let opcode = index.opcode().filter(|_| self.steps > 0 && index.ty() == long);
        let constant = opcode.filter(|_| index.is_binary()).and_then(|_| index.operand(1).as_int());
        match (opcode, constant) {
            (Some(LLVMAdd | LLVMOr), _) if index.is(LLVMAdd) || index.is_disjoint_or() => {
                index.operands().into_iter().for_each(|it| self.add(it, scale, factor))
            }
            (Some(LLVMMul), Some(by)) => self.add(index.operand(0), scale.wrapping_mul(by), factor),
            (Some(LLVMMul), _) if is_uniform(0) || is_uniform(1) => {
                let by = usize::from(is_uniform(1));
                self.add(index.operand(1 - by), scale, b.mul(factor, e.scalar(index.operand(by))))
            }
            (Some(LLVMShl), Some(shift @ 0..32)) => {
                self.add(index.operand(0), scale.wrapping_mul(1 << shift), factor)
            }
            (Some(LLVMZExt | LLVMSExt), _) if index.operand(0).ty().bits() <= 32 => {
                let (narrow, is_signed) = (index.operand(0), index.is(LLVMSExt));
                let values =
                    b.resize(e.vector(narrow), e.frame.wide_type(Type::int(32)), is_signed);
                let is_either =
                    index.extends_non_negative() || !is_signed && narrow.ty().bits() < 32;
                self.terms.push(term(values, (!is_either).then_some(is_signed)))
            }
            _ if index.ty().bits() == 32 => self.terms.push(term(e.vector(index), Some(true))),
            _ => self
                .terms
                .push(term(b.resize(e.vector(index), e.frame.wide_type(long), true), Some(true))),
        }
    }

    /// The sum of the terms in `unit`s, which divide their scales, modulo 2^32.
    fn indices(&self, unit: i64) -> Value {
        let (b, word) = (self.e.b, Type::int(32));
        let words = self.e.frame.wide_type(word);
        self.terms.iter().fold(words.zero(), |sum, term| {
            let factor = b.resize(b.mul_constant(term.factor, term.scale / unit), word, false);
            b.add(sum, b.mul(b.resize(term.values, words, false), b.splat(factor, words.length())))
        })
    }

    /// Local memory is small, so offsets from its start are right modulo 2^32.
    fn wrapping(&self, address: Value) -> Indexed {
        let (e, b) = (self.e, self.e.b);
        let start = match address.ty().address_space() {
            SHARED_SPACE => e.instance.shared,
            _ => e.scalar(address.base_object()),
        };
        let [from, to] = [start, self.start].map(|pointer| b.cast_pointer(pointer, Type::int(32)));
        let indices = b.add(self.indices(1), b.splat(b.sub(to, from), e.tile.lanes()));
        Indexed { start, indices, scale: 1, holds: Value::bool(true) }
    }

    fn exact(&self) -> Option<Indexed> {
        let (b, holds) = (self.e.b, Value::bool(true));
        let [Term { values, is_signed, scale, factor }] = self.terms[..] else { return None };
        let fits = values.ty().scalar().bits() == 32
            && factor.as_int() == Some(1)
            && SCALES.contains(&scale);
        fits.then(|| match is_signed {
            // Indices are signed, so the start moves up by half of their range.
            Some(false) => {
                let indices = b.xor(values, values.ty().constant(1 << 31));
                Indexed { start: b.offset(self.start, scale << 31), indices, scale, holds }
            }
            _ => Indexed { start: self.start, indices: values, scale, holds },
        })
    }

    /// It holds if each term stays within its share of the range of an index.
    fn inspected(&self, mask: Mask) -> Indexed {
        let (b, frame, no) = (self.e.b, self.e.frame, Value::bool(false));
        let divides = |unit: &i64| self.terms.iter().all(|term| term.scale % unit == 0);
        let scale = SCALES.into_iter().find(divides).expect("one divides anything");
        let share = Value::i64((1 << 31) / self.terms.len().next_power_of_two() as i64);
        let fits = |term: &Term| {
            // A shift by the factor's bits stands for a division, since LLVM moves only the first out of a loop.
            let factor = b.apply("abs", &[b.mul_constant(term.factor, term.scale / scale), no]);
            let bits = b.sub(
                Value::i64(64),
                b.apply("ctlz", &[b.apply("usub.sat", &[factor, Value::i64(1)]), no]),
            );
            let limit = b.lshr(share, b.apply("umin", &[bits, Value::i64(32)]));
            let limit =
                b.splat(b.resize(limit, term.values.ty().scalar(), false), frame.tile.lanes());
            let size = if term.is_signed == Some(true) {
                b.apply("abs", &[term.values, no])
            } else {
                term.values
            };
            frame.bits(b.below(size, limit))
        };
        let outside =
            self.terms.iter().fold(mask.bits.ty().zero(), |all, it| b.or(all, b.not(fits(it))));
        let holds = b.not(b.non_zero(b.and(mask.bits, outside)));
        Indexed { start: self.start, indices: self.indices(scale), scale, holds }
    }
}
