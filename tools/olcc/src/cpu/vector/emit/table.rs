//! Reads a small [`Table`] whole, and picks each lane's entry from registers.

use super::Emitter;
use crate::cpu::vector::analysis::{Memory, Table, register_bytes};
use crate::cpu::vector::opaque::permute;
use crate::ir::{Type, Value};

/// The smallest page of x86-64.
const PAGE_BYTES: u32 = 4096;

/// The whole registers of memory from `start` on that have a table. They can be read provided that `holds`.
pub struct Lookup {
    table: Table,
    start: Value,
    bytes: u32,
    pub holds: Value,
}

impl Emitter<'_> {
    /// The array may be shorter than its index allows. Shared memory has a margin for that. Elsewhere it is safe
    /// within one page, since some lane is on and reads there.
    pub fn lookup(&self, load: Value) -> Option<Lookup> {
        let table = self.analysis.table(load, self.budget.table_bytes(self.frame.isa))?;
        let (b, long) = (self.b, Type::int(64));
        let (pointers, numbers): (Vec<_>, Vec<_>) =
            table.start.iter().partition(|it| it.0.ty().is_pointer());
        let [(base, _)] = pointers[..] else { return None };
        let start = numbers.into_iter().fold(self.scalar(base), |start, (term, factor)| {
            b.index(
                Type::int(8),
                start,
                b.mul_constant(b.resize(self.scalar(term), long, true), factor),
            )
        });
        let bytes = (table.bytes as u32).next_multiple_of(register_bytes(self.frame.isa));
        let holds = if Memory::of(load.operand(0)) == Some(Memory::Shared) {
            Value::bool(true)
        } else {
            let within_page = b.urem(b.cast_pointer(start, Type::int(32)), Value::i32(PAGE_BYTES));
            b.below(within_page, Value::i32(PAGE_BYTES - bytes + 1))
        };
        Some(Lookup { table, start, bytes, holds })
    }

    pub fn pick_entries(&self, ty: Type, lookup: &Lookup) -> Value {
        let (b, word) = (self.b, Type::int(32));
        let (words, size) = (self.frame.wide_type(word), ty.size() as i64);
        let entries = lookup.table.indices.iter().fold(words.zero(), |sum, &(index, factor)| {
            b.add(b.mul_constant(b.resize(self.vector(index), words, false), factor / size), sum)
        });
        let contents = b.load(word.vector(lookup.bytes / 4), lookup.start).aligned(1);
        // Bytes and halves are picked within words.
        let per_word = words.constant(4 / size);
        let picked = permute(b, contents, b.udiv(entries, per_word));
        self.frame.low_bits(ty, b.lshr(picked, b.mul_constant(b.urem(entries, per_word), 8 * size)))
    }
}
