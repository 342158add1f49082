//! Moves all the fields of consecutive records at once.
//!
//! On its own each field of `points[i] = {x, y, z}` is a scatter. Together the three cover their
//! memory without a gap, so a few shuffles and a plain store do. The same goes for loads.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::ir::{Builder, Opcode, Type, Value, nth_operands};

const MAX_FIELDS: i64 = 8;
const MAX_DEPTH: u32 = 4;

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

    /// Loads one row of a field from the whole records, which have `count` fields, if the block
    /// reads their first and last fields anyway. LLVM then merges the loads of all fields.
    pub fn load_field(&self, load: Value, start: Value, count: u32) -> Option<Value> {
        let (own, ty) = (Sum::of(load.operand(0)), load.ty());
        let loads = load
            .block()
            .instructions()
            .into_iter()
            .filter(|i| i.is(Opcode::LLVMLoad) && i.ty().size() == ty.size());
        let siblings =
            loads.map(|other| Sum::of(other.operand(0))).filter(|sum| sum.terms == own.terms);
        let distances: Vec<_> = siblings.map(|sum| sum.offset.wrapping_sub(own.offset)).collect();
        let reads = |field: u32, own_field: u32| {
            distances.contains(&((i64::from(field) - i64::from(own_field)) * ty.size() as i64))
        };
        let field = (0..count).find(|&field| reads(0, field) && reads(count - 1, field))?;
        let first = self.b.offset(start, -i64::from(field) * ty.size() as i64);
        let records = self.b.load(ty.vector(count * self.tile.columns), first).aligned(1);
        Some(deinterleave(self.b, records, field, count))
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
        let fields: Vec<_> = stores.iter().map(|store| store.operand(0)).collect();
        let is_fieldwise = self.is_fieldwise(&fields, MAX_DEPTH);
        for row in 0..self.tile.rows {
            let records = if is_fieldwise {
                self.compute_records(&fields, row)
            } else {
                self.pack(&fields, row)
            };
            self.b.store(records, addresses.start(row)).aligned(1);
        }
    }

    /// One row of `fields` in the order of memory, as integers.
    fn pack(&self, fields: &[Value], row: u32) -> Value {
        let (b, ty) = (self.b, self.frame.wide_type(Type::int(fields[0].ty().bits())));
        let bits = |&field: &Value| match field.ty().is_pointer() {
            true => b.cast_pointer(self.vector(field), ty),
            false => b.bitcast(self.vector(field), ty),
        };
        interleave(
            b,
            &fields.iter().map(|field| self.frame.row_of(bits(field), row)).collect::<Vec<_>>(),
        )
    }

    /// Whether all fields come by the same arithmetic from other records and uniform values.
    fn is_fieldwise(&self, fields: &[Value], depth: u32) -> bool {
        let first = fields[0];
        let operands_are = || {
            let mut operands = (0..arity(first)).map(|index| nth_operands(fields, index));
            operands.all(|operands| self.is_fieldwise(&operands, depth - 1))
        };
        let is_alike =
            |field: &Value| field.is_same_operation(first) && field.callee() == first.callee();
        first.ty().is_float()
            && fields.iter().all(|field| field.ty() == first.ty())
            && (self.are_sources(fields)
                || depth > 0 && arity(first) > 0 && fields.iter().all(is_alike) && operands_are())
    }

    fn are_sources(&self, fields: &[Value]) -> bool {
        fields.iter().all(|&field| field.is(Opcode::LLVMLoad) || self.shape(field).is_uniform())
    }

    /// Does that arithmetic in the order of memory, where the shuffles of loads and stores cancel.
    fn compute_records(&self, fields: &[Value], row: u32) -> Value {
        if self.are_sources(fields) {
            let rows = fields.iter().map(|&field| self.frame.row_of(self.vector(field), row));
            return interleave(self.b, &rows.collect::<Vec<_>>());
        }
        let operands = (0..arity(fields[0]))
            .map(|index| self.compute_records(&nth_operands(fields, index), row));
        let operands: Vec<_> = operands.collect();
        match fields[0].intrinsic() {
            Some(name) => self.b.apply(&name, &operands),
            None => super::arithmetic::recompute(self.b, fields[0], &operands),
        }
    }
}

/// The number of operands of floating-point arithmetic; zero for anything else.
fn arity(value: Value) -> usize {
    match value.intrinsic().as_deref() {
        Some("fma" | "fmuladd") => 3,
        Some("maxnum" | "minnum") => 2,
        _ if value.is_binary() && !value.is(Opcode::LLVMFRem) => 2,
        _ => 0,
    }
}

/// Every `count`th element from `field` on. Halving in stages lets the fields share shuffles.
fn deinterleave(b: &Builder, records: Value, field: u32, count: u32) -> Value {
    let step = if count.is_multiple_of(2) { 2 } else { count };
    let picked = b.pick(records, (field % step..records.ty().length()).step_by(step as usize));
    if step == count { picked } else { deinterleave(b, picked, field / 2, count / 2) }
}

/// The inverse, for all fields.
fn interleave(b: &Builder, fields: &[Value]) -> Value {
    let mut parts = fields.to_vec();
    if fields.len() > 2 && fields.len().is_multiple_of(2) {
        let half = |first: usize| {
            interleave(b, &fields[first..].iter().copied().step_by(2).collect::<Vec<_>>())
        };
        parts = vec![half(0), half(1)];
    }
    let (count, length) = (parts.len() as u32, parts[0].ty().length());
    parts.resize(parts.len().next_power_of_two(), parts[0].ty().poison());
    let (low, high) = parts.split_at(parts.len() / 2);
    let picks = (0..count * length).map(|instance| instance % count * length + instance / count);
    b.shuffle(b.concatenate(low), b.concatenate(high), picks)
}
