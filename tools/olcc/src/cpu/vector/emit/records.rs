//! Stores all the fields of consecutive records at once.
//!
//! On its own each field of `points[i] = {x, y, z}` is a scatter. Together the three cover their
//! memory without a gap, so a few shuffles and a plain store do.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::ir::{Opcode, Type, Value};

const MAX_FIELDS: i64 = 8;

/// An address as a constant offset from the sum of some values with their scales.
#[derive(Default)]
struct Sum {
    /// Each with the extension that is applied to it, if any.
    terms: Vec<(Value, Option<Opcode>, i64)>,
    offset: i64,
}

impl Sum {
    fn of(mut address: Value) -> Self {
        let mut sum = Self::default();
        while address.is(Opcode::LLVMGetElementPtr) {
            let (offset, indices) = address.address_terms();
            sum.offset = sum.offset.wrapping_add(offset);
            indices.into_iter().for_each(|(index, scale)| sum.add(index, None, scale));
            address = address.operand(0);
        }
        sum.terms.push((address, None, 1));
        sum
    }

    fn add(&mut self, index: Value, extension: Option<Opcode>, scale: i64) {
        let is_exact = match extension {
            Some(opcode) => index.never_wraps(opcode == Opcode::LLVMSExt),
            None => index.ty() == Type::int(64),
        };
        let is_sum = is_exact && (index.is(Opcode::LLVMAdd) || index.is_disjoint_or());
        if let Some(constant) =
            is_sum.then(|| index.operand(1).as_int()).flatten().filter(|&n| n >= 0)
        {
            self.offset = self.offset.wrapping_add(constant.wrapping_mul(scale));
            self.add(index.operand(0), extension, scale);
        } else if extension.is_none() && (index.is(Opcode::LLVMSExt) || index.is(Opcode::LLVMZExt))
        {
            self.add(index.operand(0), index.opcode(), scale);
        } else {
            self.terms.push((index, extension, scale));
        }
    }
}

impl Emitter<'_> {
    /// If `instructions` start with the stores of a whole record, with only arithmetic between
    /// them: those stores, by ascending address.
    pub fn find_record(&self, instructions: &[Value], mask: Mask) -> Option<Vec<Value>> {
        let is_plain_store =
            |i: &Value| i.is(Opcode::LLVMStore) && !i.is_atomic() && !i.is_volatile();
        let first =
            *instructions.first().filter(|first| mask.is_full() && is_plain_store(first))?;
        let (address, ty) = first.memory_access().filter(|(_, ty)| ty.is_machine_scalar())?;
        let (size, stride) = (ty.size() as i64, self.analysis.plan(address)?.strides[&address]);
        let count = Some(stride / size)
            .filter(|count| stride % size == 0 && (2..=MAX_FIELDS).contains(count))?;

        let is_arithmetic = |i: &Value| {
            i.memory_access().is_none()
                && !i.is(Opcode::LLVMFence)
                && (!i.is(Opcode::LLVMCall) || i.intrinsic().is_some() && !i.ty().is_void())
        };
        let terms = Sum::of(address).terms;
        let field = |store: &Value| {
            let (address, ty) = store.memory_access().filter(|_| is_plain_store(store))?;
            let sum = Sum::of(address);
            (sum.terms == terms && ty.is_machine_scalar() && ty.size() as i64 == size)
                .then_some((sum.offset, *store))
        };
        let stores = instructions.iter().filter(|i| !is_arithmetic(i)).take(count as usize);
        let mut fields = stores.map(field).collect::<Option<Vec<_>>>()?;
        fields.sort_by_key(|&(offset, _)| offset);
        let is_gapless = fields.windows(2).all(|pair| pair[1].0.wrapping_sub(pair[0].0) == size);
        (is_gapless && fields.len() == count as usize)
            .then(|| fields.into_iter().map(|(_, store)| store).collect())
    }

    pub fn store_record(&self, stores: &[Value], mask: Mask) {
        let one_by_one = || {
            for &store in stores {
                self.repeat_per_lane(store, Mask::partial(mask.bits));
            }
        };
        let address = stores[0].operand(1);
        let stride = stores.len() as i64 * stores[0].operand(0).ty().size() as i64;
        match self.guess(address, mask, |found| found == stride) {
            Some(guess) => self.b.usually(
                guess.holds,
                || self.store_fields(stores, &guess.addresses),
                one_by_one,
            ),
            None => one_by_one(),
        }
    }

    fn store_fields(&self, stores: &[Value], addresses: &Wide) {
        let (b, frame, count, columns) =
            (self.b, self.frame, stores.len() as u32, self.tile.columns);
        let ty = frame.wide_type(Type::int(stores[0].operand(0).ty().bits()));
        let bits = |store: &Value| match store.operand(0) {
            value if value.ty().is_pointer() => b.cast_pointer(self.vector(value), ty),
            value => b.bitcast(self.vector(value), ty),
        };
        let fields: Vec<_> = stores.iter().map(bits).collect();
        for row in 0..self.tile.rows {
            let mut parts: Vec<_> = fields.iter().map(|&field| frame.row_of(field, row)).collect();
            parts.resize(parts.len().next_power_of_two(), parts[0].ty().poison());
            // LLVM has special code for a store of one shuffle with this pattern.
            let (low, high) = parts.split_at(parts.len() / 2);
            let picks = (0..count * columns).map(|place| place % count * columns + place / count);
            b.store(
                b.shuffle(b.concatenate(low), b.concatenate(high), picks),
                addresses.start(row),
            )
            .aligned(1);
        }
    }
}
