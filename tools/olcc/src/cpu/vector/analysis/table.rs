//! Finds the loads that look something up in a small *table*, as `levels[code & 15]` does.
//!
//! Such an address is a uniform start plus small indices. The formula bounds those, so the whole table fits in a
//! few registers, from which a permutation picks much faster than a gather could.

use super::Analysis;
use crate::ir::{Opcode, Type, Value};

/// How many instructions of one address are taken apart, and how deep a bound is looked for.
const MAX_STEPS: u32 = 24;
const MAX_DEPTH: u32 = 4;

/// An address as a sum, each of whose terms has a factor in bytes.
#[derive(Default)]
pub struct Table {
    /// The uniform terms. One of them is a pointer.
    pub start: Vec<(Value, i64)>,
    /// The others, which are unsigned.
    pub indices: Vec<(Value, i64)>,
    /// From the start to the end of the last entry.
    pub bytes: u64,
}

/// How the terms of a 32-bit sum become 64 bits wide.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Wide,
    /// The sum is extended with its sign, so it may be taken apart only where it does not wrap around.
    Narrow,
}

struct Search<'a> {
    analysis: &'a Analysis,
    table: Table,
    entry_bytes: i64,
    steps: u32,
}

impl Analysis {
    /// The table that `load` reads, if it has at most `limit` bytes.
    pub fn table(&self, load: Value, limit: u64) -> Option<Table> {
        let (ty, is_plain) = (load.ty(), load.is(Opcode::LLVMLoad) && load.is_plain_access());
        let entry_bytes =
            (is_plain && ty.is_machine_scalar() && ty.size() <= 4).then(|| ty.size())?;
        let table = Table { bytes: entry_bytes, ..Table::default() };
        let mut search =
            Search { analysis: self, table, entry_bytes: entry_bytes as i64, steps: MAX_STEPS };
        search.add(load.operand(0), 1, Width::Wide)?;
        Some(search.table).filter(|it| it.bytes <= limit && !it.indices.is_empty())
    }
}

impl Search<'_> {
    fn add(&mut self, value: Value, factor: i64, width: Width) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        if self.analysis.shape(value).is_uniform() {
            self.table.start.push((value, factor));
            return Some(());
        }
        let Some((parts, width)) = parts(value, width) else {
            return self.add_index(value, factor);
        };
        parts
            .into_iter()
            .try_for_each(|(part, scale)| self.add(part, factor.checked_mul(scale)?, width))
    }

    fn add_index(&mut self, index: Value, factor: i64) -> Option<()> {
        let bound = Some(index)
            .filter(|it| it.ty().is_int() && it.ty().bits() <= 64)
            .map(|it| upper_bound(it, MAX_DEPTH))?;
        let step = u64::try_from(factor).ok().filter(|_| factor % self.entry_bytes == 0)?;
        self.table.bytes = self.table.bytes.checked_add(bound.checked_mul(step)?)?;
        self.table.indices.push((index, factor));
        Some(())
    }
}

/// The terms that `value` is exactly the sum of, when all are extended with their signs.
fn parts(value: Value, width: Width) -> Option<(Vec<(Value, i64)>, Width)> {
    use Opcode::*;
    let is_exact = || width == Width::Wide || value.never_wraps(true);
    let constant = || value.operand(1).as_int();
    let terms = match value.opcode()? {
        LLVMAddrSpaceCast => vec![(value.operand(0), 1)],
        LLVMGetElementPtr => {
            let (offset, terms) = value.address_terms();
            let are_wide = terms.iter().all(|(index, _)| index.ty() == Type::int(64));
            are_wide
                .then(|| [vec![(value.operand(0), 1), (Value::i64(offset), 1)], terms].concat())?
        }
        LLVMSExt | LLVMZExt
            if value.operand(0).ty() == Type::int(32)
                && (value.is(LLVMSExt) || value.extends_non_negative()) =>
        {
            return Some((vec![(value.operand(0), 1)], Width::Narrow));
        }
        LLVMAdd | LLVMOr if (value.is(LLVMAdd) || value.is_disjoint_or()) && is_exact() => {
            vec![(value.operand(0), 1), (value.operand(1), 1)]
        }
        LLVMMul if is_exact() => vec![(value.operand(0), constant()?)],
        LLVMShl if is_exact() => {
            vec![(value.operand(0), 1 << constant().filter(|it| (0..31).contains(it))?)]
        }
        _ => return None,
    };
    Some((terms, width))
}

/// Of an integer of up to 64 bits, without a sign.
fn upper_bound(value: Value, depth: u32) -> u64 {
    use Opcode::*;
    let all = u64::MAX >> (64 - value.ty().bits().min(64));
    if let Some(constant) = value.as_int() {
        return constant as u64 & all;
    }
    let of = |index| upper_bound(value.operand(index), depth - 1);
    let divisor = value.constant_divisor().map(|it| it as u64);
    match (value.opcode(), value.intrinsic().as_deref(), divisor) {
        _ if depth == 0 || value.ty().bits() > 64 => all,
        (Some(LLVMAnd), ..) | (_, Some("umin"), _) => of(0).min(of(1)),
        (Some(LLVMOr | LLVMXor), ..) => u64::MAX.unbounded_shr(of(0).max(of(1)).leading_zeros()),
        (Some(LLVMSelect), ..) => of(1).max(of(2)),
        (Some(LLVMZExt | LLVMTrunc), ..) => of(0).min(all),
        (Some(LLVMLShr | LLVMUDiv), _, Some(divisor)) => of(0) / divisor,
        (Some(LLVMURem), _, Some(divisor)) => divisor - 1,
        _ => all,
    }
}
