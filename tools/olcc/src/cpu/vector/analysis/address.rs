//! Writes an address as a sum, so that two addresses of one thread can be compared.

use std::collections::BTreeMap;

use super::Spread;
use crate::cpu::SHARED_SPACE;
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Type, Value};

/// How many instructions of one address are taken apart.
const MAX_STEPS: u32 = 96;

/// Kinds of memory that never overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    Global,
    Shared,
    Private,
}

impl Memory {
    pub const ALL: [Self; 3] = [Self::Global, Self::Shared, Self::Private];

    /// Where `address` is, if its formula shows that.
    pub fn of(address: Value) -> Option<Self> {
        use Primitive::{DynamicShared, Private, Shared, Staging, Warp};
        let address = Spread::of(address).map_or(address, |spread| spread.value);
        let base = address.base_object();
        match Primitive::called_by(base) {
            Some(Private | Staging) => Some(Self::Private),
            Some(Shared | DynamicShared | Warp) => Some(Self::Shared),
            _ if address.ty().address_space() == SHARED_SPACE => Some(Self::Shared),
            _ => base.is_parameter().then_some(Self::Global),
        }
    }

    pub fn may_overlap(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other).is_none_or(|(one, other)| one == other)
    }
}

/// Whether a thread may reach the same bytes by two addresses, and write them by either.
pub fn may_conflict(one: Value, other: Value) -> bool {
    let [own, others] = [one, other].map(|it| it.base_object().without_constant_casts());
    let is_named = |base: Value| base.is_parameter() || base.is_variable();
    let is_exclusive =
        own.is_restricted() || others.is_restricted() || own.is_variable() && others.is_variable();
    Memory::may_overlap(Memory::of(one), Memory::of(other))
        && ![own, others].iter().any(|it| it.is_variable() && it.is_read_only())
        && !(own != others && is_named(own) && is_named(others) && is_exclusive)
}

/// Whether `address` is in memory that only the running group uses, with margins around it.
pub fn is_local(address: Value) -> bool {
    Memory::of(address).is_some_and(|memory| memory != Memory::Global)
}

/// A narrow index to which `step` is taken to be added without wrapping around.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub index: Value,
    pub signed: bool,
    pub step: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Value(Value),
    /// A 32-bit index without its constant, extended to 64 bits.
    Index(Terms),
}

/// Each term with its factor.
pub type Terms = BTreeMap<Term, i64>;

/// The sum of some terms and an offset, which is right modulo 2^32.
#[derive(Clone, Default)]
pub struct Address {
    pub terms: Terms,
    pub offset: i64,
    /// Each [`Term::Index`], with the extension that it stands for and the constant that it lacks.
    indices: Vec<(Term, Value, i64)>,
    is_local: bool,
}

impl Address {
    pub fn of(address: Value) -> Self {
        let mut sum = Self { is_local: is_local(address), ..Self::default() };
        sum.add(address, 1, false, &mut { MAX_STEPS });
        sum.terms.retain(|_, factor| *factor != 0);
        sum
    }

    /// In the sum of a 32-bit index, which `is_narrow`, a value stands for its low 32 bits.
    fn add(&mut self, value: Value, factor: i64, is_narrow: bool, steps: &mut u32) {
        use Opcode::*;
        if let Some(constant) = value.as_int() {
            self.offset = self.offset.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let opcode = value.opcode().filter(|_| *steps > 0);
        *steps = steps.saturating_sub(1);
        let constant = || value.operand(1).as_int();
        let is_from_word = || value.operand(0).ty() == Type::int(32);
        let parts = match opcode {
            Some(LLVMAdd | LLVMOr) if value.is(LLVMAdd) || value.is_disjoint_or() => {
                vec![(value.operand(0), 1), (value.operand(1), 1)]
            }
            Some(LLVMSub) => vec![(value.operand(0), 1), (value.operand(1), -1)],
            Some(LLVMMul) => Vec::from_iter(constant().map(|by| (value.operand(0), by))),
            Some(LLVMShl) => {
                let shift = constant().filter(|shift| (0..32).contains(shift));
                Vec::from_iter(shift.map(|shift| (value.operand(0), 1 << shift)))
            }
            Some(LLVMAddrSpaceCast) => vec![(value.operand(0), 1)],
            Some(LLVMTrunc) if is_narrow && value.operand(0).ty().bits() == 64 => {
                vec![(value.operand(0), 1)]
            }
            Some(LLVMZExt | LLVMSExt) if is_from_word() && is_narrow => vec![(value.operand(0), 1)],
            Some(LLVMZExt | LLVMSExt) if is_from_word() => {
                return self.add_index(value, factor, steps);
            }
            Some(LLVMGetElementPtr) => match value.address_terms() {
                (offset, terms) if terms.iter().all(|(index, _)| index.ty() == Type::int(64)) => {
                    [vec![(value.operand(0), 1), (Value::i64(offset), 1)], terms].concat()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        if parts.is_empty() {
            self.add_term(Term::Value(value), factor);
        }
        for (part, scale) in parts {
            self.add(part, factor.wrapping_mul(scale), is_narrow, steps);
        }
    }

    fn add_term(&mut self, term: Term, factor: i64) {
        let total = self.terms.entry(term).or_default();
        *total = total.wrapping_add(factor);
    }

    fn add_index(&mut self, extension: Value, factor: i64, steps: &mut u32) {
        let mut index = Self::default();
        index.add(extension.operand(0), 1, true, steps);
        let (term, constant) = (Term::Index(index.terms), i64::from(index.offset as i32));
        if self.index(&term).is_some() {
            return self.add_term(Term::Value(extension), factor);
        }
        self.offset = self.offset.wrapping_add(constant.wrapping_mul(factor));
        self.indices.push((term.clone(), extension, constant));
        self.add_term(term, factor);
    }

    fn index(&self, term: &Term) -> Option<&(Term, Value, i64)> {
        self.indices.iter().find(|(known, ..)| known == term)
    }

    /// For an address with the same terms: what it takes for the offsets to give its distance exactly.
    pub fn assumptions_to(&self, other: &Self) -> Option<Vec<Assumption>> {
        let mut assumptions = Vec::new();
        // Local memory is small, so two addresses in it are as far apart as they are modulo 2^32.
        for &(ref term, from, start) in self.indices.iter().filter(|_| !self.is_local) {
            let &(_, to, end) = other.index(term)?;
            let step = i32::try_from(end - start).ok()?.into();
            let signed = match [from, to].map(signedness) {
                [None, None] => continue,
                [Some(one), Some(other)] if one != other => return None,
                [one, other] => one.or(other)?,
            };
            let [index, other] = [from, to].map(|extension| extension.operand(0));
            if step != 0 && without_constant(index, signed) != without_constant(other, signed) {
                assumptions.push(Assumption { index, signed, step });
            }
        }
        Some(assumptions)
    }

    /// Whether the difference of the two, modulo 2^32, is made only of values for which `test` holds.
    pub fn differs_by(&self, other: &Self, test: &impl Fn(Value) -> bool) -> bool {
        let mut difference = BTreeMap::new();
        expand(&self.terms, 1, &mut difference);
        expand(&other.terms, -1, &mut difference);
        difference.into_iter().all(|(value, factor)| factor as i32 == 0 || test(value))
    }
}

/// Adds the values in `terms` to `values`, also those within indices.
pub(super) fn expand(terms: &Terms, scale: i64, values: &mut BTreeMap<Value, i64>) {
    for (term, factor) in terms {
        match term {
            Term::Index(inner) => expand(inner, scale.wrapping_mul(*factor), values),
            Term::Value(value) => {
                let total = values.entry(*value).or_default();
                *total = total.wrapping_add(scale.wrapping_mul(*factor));
            }
        }
    }
}

/// Whether `extension` has a sign. That makes no difference to an operand that is not negative.
pub fn signedness(extension: Value) -> Option<bool> {
    (!extension.extends_non_negative()).then(|| extension.is(Opcode::LLVMSExt))
}

/// What is left of `index` without the small constants that are added to it with no wrapping around.
fn without_constant(mut index: Value, signed: bool) -> Value {
    while (index.is(Opcode::LLVMAdd) || index.is_disjoint_or())
        && index.never_wraps(signed)
        && index.operand(1).as_int().is_some_and(|it| (0..1 << 20).contains(&it))
    {
        index = index.operand(0);
    }
    index
}
