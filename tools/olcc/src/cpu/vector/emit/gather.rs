//! Accesses memory at addresses of which nothing is known for certain.
//!
//! A gather or scatter takes a cycle or two for each lane, on or off, and twice that with 64-bit indices.
//! So the code may first *inspect* the addresses: whether 32 bits hold their offsets, and whether they form
//! [stretches](super::stretches).

use offload_kernel_abi::Isa;

use super::Emitter;
use super::indices::Indexed;
use super::mask::Mask;
use super::stretches::Stretches;
use crate::cpu::vector::opaque::addresses;
use crate::ir::{Opcode, Type, Value};

/// The longest stride of a stretch.
const MAX_STRIDE: i64 = 16;

/// How an access reaches its lanes' addresses.
enum Way {
    Stretches(Stretches),
    Indices(Indexed),
    Addresses,
    LaneByLane,
}

impl Emitter<'_> {
    pub fn gather(&self, load: Value, mask: Mask, inspects: bool) -> Value {
        let Some(lookup) = self.lookup(load) else {
            return self.gather_anywhere(load, mask, inspects);
        };
        let (b, result) = (self.b, self.b.variable(self.frame.wide_type(load.ty())));
        b.usually(
            lookup.holds,
            || b.set(result, self.pick_entries(load.ty(), &lookup)),
            || b.set(result, self.gather_anywhere(load, mask, false)),
        );
        b.get(result)
    }

    fn gather_anywhere(&self, load: Value, mask: Mask, inspects: bool) -> Value {
        let (b, frame, ty) = (self.b, self.frame, load.ty());
        let result = b.variable(frame.wide_type(ty));
        self.access_anywhere(load, mask, inspects, |way| {
            let vector = match way {
                Way::Stretches(found) => self.load_stretches(ty, &found),
                Way::Indices(at) if !self.has_gather(ty) => self.gather_within_words(ty, at, mask),
                Way::Indices(at) => {
                    self.gather_from(ty, addresses(b, at.start, at.indices, at.scale), mask)
                }
                Way::Addresses => self.gather_from(ty, self.vector(load.operand(0)), mask),
                Way::LaneByLane => match self.repeat_per_lane(load, mask) {
                    Some(wide) => frame.to_vector(&wide),
                    None => return,
                },
            };
            b.set(result, vector)
        });
        b.get(result)
    }

    pub fn scatter(&self, store: Value, mask: Mask, inspects: bool) {
        let (b, values, flags) =
            (self.b, self.vector(store.operand(0)), self.frame.flags(mask.bits));
        let scatter =
            |addresses| _ = b.masked("scatter", values.ty(), addresses, 1, &[values, flags]);
        self.access_anywhere(store, mask, inspects, |way| match way {
            Way::Stretches(found) => self.store_stretches(values, &found),
            Way::Indices(at) => scatter(addresses(b, at.start, at.indices, at.scale)),
            Way::Addresses => scatter(self.vector(store.operand(1))),
            Way::LaneByLane => drop(self.repeat_per_lane(store, mask)),
        });
    }

    fn gather_from(&self, ty: Type, addresses: Value, mask: Mask) -> Value {
        let result = self.frame.wide_type(ty);
        self.b.masked("gather", result, addresses, 1, &[self.frame.flags(mask.bits), result.zero()])
    }

    /// Gathers the aligned word around each byte or half, which lies in the same page.
    fn gather_within_words(&self, ty: Type, at: Indexed, mask: Mask) -> Value {
        let (b, word, words) = (self.b, Type::int(32), at.indices.ty());
        let skew = b.and(b.cast_pointer(at.start, word), word.constant(3));
        // Whole words and the bytes that are left are added apart, so that no index overflows.
        let per_word = (4 / at.scale).max(1);
        let left = b.mul_constant(b.and(at.indices, words.constant(per_word - 1)), at.scale);
        let bytes = b.add(left, b.splat(skew, words.length()));
        let whole = b.binary(Opcode::LLVMAShr, at.indices, words.constant(per_word.ilog2().into()));
        let indices = b.add(whole, b.lshr(bytes, words.constant(2)));
        let start = b.index(Type::int(8), at.start, b.sub(word.zero(), skew));
        let loaded = self.gather_from(word, addresses(b, start, indices, at.scale.max(4)), mask);
        self.frame.low_bits(ty, b.lshr(loaded, b.mul_constant(b.and(bytes, words.constant(3)), 8)))
    }

    /// Emits `emit` for each way that `access` may take, and the tests that choose among them.
    fn access_anywhere(&self, access: Value, mask: Mask, inspects: bool, emit: impl Fn(Way)) {
        let (b, is_load) = (self.b, access.is(Opcode::LLVMLoad));
        let (address, ty) = access.memory_access().expect("it is a load or a store");
        let has_instruction = if is_load { self.has_gather(ty) } else { self.has_scatter(ty) };
        let is_within_word = is_load
            && self.frame.isa > Isa::Baseline
            && ty.is_machine_scalar()
            && u64::from(access.alignment()) >= ty.size();
        let takes_indices = has_instruction || is_within_word;
        // Gaps take shuffles, which pay only against a loop over the lanes.
        let longest = if has_instruction { ty.size() as i64 } else { MAX_STRIDE };
        let is_movable = |&stride: &i64| match stride {
            0 => is_load && ty.is_machine_scalar(),
            _ => {
                self.has_masked_moves(ty)
                    && (1..=longest).contains(&stride)
                    && stride % ty.size() as i64 == 0
            }
        };
        let trend = inspects.then(|| self.analysis.trend(address)).flatten().filter(is_movable);
        let last_resort = || emit(if has_instruction { Way::Addresses } else { Way::LaneByLane });
        if trend.is_none() && !takes_indices {
            return last_resort();
        }
        let Some(indexed) = self.indexed(address, mask, inspects) else { return last_resort() };
        let otherwise = || match takes_indices {
            true => b.usually(indexed.holds, || emit(Way::Indices(indexed)), last_resort),
            false => last_resort(),
        };
        match trend.and_then(|stride| self.stretches(indexed, stride, ty, mask)) {
            Some(found) => b.either(found.holds, || emit(Way::Stretches(found)), otherwise),
            None => otherwise(),
        }
    }
}
