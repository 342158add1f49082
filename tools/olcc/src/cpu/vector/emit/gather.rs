//! Accesses memory at addresses of which nothing is known for certain.
//!
//! A gather or scatter takes about two cycles for each lane, on or off, and twice that with 64-bit indices.
//! So the code first looks at the addresses: whether 32 bits hold their offsets, and whether they follow
//! their [trend](crate::cpu::vector::analysis::Analysis::trend) in so few *stretches* that masked vector
//! accesses will do.

use super::Emitter;
use super::mask::Mask;
use crate::cpu::SHARED_SPACE;
use crate::cpu::vector::analysis::is_local;
use crate::cpu::vector::opaque::addresses;
use crate::ir::{Opcode, Predicate, Type, Value};

/// So many lanes may have two stretches, such as the end of one row and the start of the next.
const UNIT: u32 = 16;
/// The longest stride of a stretch.
const MAX_STRIDE: i64 = 16;

/// The addresses `start + scale * index`, for a vector of signed 32-bit indices, provided that `holds`.
#[derive(Clone, Copy)]
struct Indexed {
    start: Value,
    indices: Value,
    scale: i64,
    holds: Value,
}

/// Some lanes of a unit, and the address that the unit's first would have among them.
#[derive(Clone, Copy)]
struct Stretch {
    lanes: Value,
    start: Value,
}

/// The stretches of each unit, which cover the lanes that are on if `holds`.
struct Stretches {
    units: Vec<[Stretch; 2]>,
    /// In elements.
    stride: u32,
    holds: Value,
}

impl Emitter<'_> {
    /// Loads a vector, and first looks at the addresses if that `is_worthwhile`. It is not where a faster
    /// path usually serves.
    pub fn gather(&self, load: Value, mask: Mask, is_worthwhile: bool) -> Value {
        let (b, frame, ty) = (self.b, self.frame, load.ty());
        let result = b.variable(frame.wide_type(ty));
        self.access_anywhere(
            load,
            mask,
            is_worthwhile,
            |found| b.set(result, self.load_stretches(ty, found)),
            |addresses| b.set(result, self.gather_from(ty, addresses, mask)),
            || {
                self.repeat_per_lane(load, mask)
                    .iter()
                    .for_each(|it| b.set(result, frame.to_vector(it)))
            },
        );
        b.get(result)
    }

    pub fn scatter(&self, store: Value, mask: Mask, is_worthwhile: bool) {
        let (values, flags) = (self.vector(store.operand(0)), self.frame.flags(mask.bits));
        self.access_anywhere(
            store,
            mask,
            is_worthwhile,
            |found| self.store_stretches(values, found),
            |addresses| _ = self.b.masked("scatter", values.ty(), addresses, 1, &[values, flags]),
            || drop(self.repeat_per_lane(store, mask)),
        );
    }

    fn gather_from(&self, ty: Type, addresses: Value, mask: Mask) -> Value {
        let result = self.frame.wide_type(ty);
        self.b.masked("gather", result, addresses, 1, &[self.frame.flags(mask.bits), result.zero()])
    }

    fn access_anywhere(
        &self,
        access: Value,
        mask: Mask,
        is_worthwhile: bool,
        by_stretches: impl FnOnce(&Stretches),
        by_addresses: impl Fn(Value),
        by_lanes: impl FnOnce(),
    ) {
        let (b, is_load) = (self.b, access.is(Opcode::LLVMLoad));
        let (address, ty) = access.memory_access().expect("it is a load or a store");
        let has_instruction = if is_load { self.has_gather(ty) } else { self.has_scatter(ty) };
        let is_worthwhile = is_worthwhile && self.inspects_gathers;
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
        let trend =
            is_worthwhile.then(|| self.analysis.trend(address)).flatten().filter(is_movable);
        if trend.is_none() && !has_instruction {
            return by_lanes();
        }
        let indexed = match self.indexed(address) {
            Some(indexed) => indexed,
            None if is_worthwhile => self.offsets(address, mask),
            None => return by_addresses(self.vector(address)),
        };
        let one_by_one = || match has_instruction {
            true => b.usually(
                indexed.holds,
                || by_addresses(addresses(b, indexed.start, indexed.indices, indexed.scale)),
                || by_addresses(self.vector(address)),
            ),
            false => by_lanes(),
        };
        match trend.and_then(|stride| self.stretches(indexed, stride, ty, mask)) {
            Some(found) => b.either(found.holds, || by_stretches(&found), one_by_one),
            None => one_by_one(),
        }
    }

    /// For an address whose formula shows that 32-bit indices will do.
    fn indexed(&self, address: Value) -> Option<Indexed> {
        let (b, bytes, lanes) = (self.b, Type::int(8), self.tile.lanes());
        let (mut base, mut offset, mut terms) = (address, 0i64, Vec::new());
        while base.is(Opcode::LLVMGetElementPtr) && !self.shape(base).is_uniform() {
            let (more, indices) = base.address_terms();
            (base, offset) = (base.operand(0), offset.wrapping_add(more));
            terms.extend(indices);
        }
        let base = Some(base).filter(|&it| self.shape(it).is_uniform())?;
        let (mut start, mut varying) = (b.offset(self.scalar(base), offset), Vec::new());
        while let Some((index, scale)) = terms.pop() {
            if self.shape(index).is_uniform() {
                let index = b.resize(self.scalar(index), Type::int(64), true);
                start = b.index(bytes, start, b.mul_constant(index, scale));
            } else if index.is(Opcode::LLVMAdd)
                && index.ty().bits() == 64
                && varying.len() + terms.len() < 8
            {
                terms.extend(index.operands().into_iter().map(|operand| (operand, scale)));
            } else {
                varying.push((index, scale));
            }
        }

        let words = Type::int(32).vector(lanes);
        let indexed =
            |start, indices, scale| Indexed { start, indices, scale, holds: Value::bool(true) };
        if is_local(address) {
            // Local memory is small, so offsets from its start are right modulo 2^32.
            let origin = if base.ty().address_space() == SHARED_SPACE {
                self.frame.shared
            } else {
                self.scalar(base.base_object())
            };
            let [from, to] = [origin, start].map(|pointer| b.cast_pointer(pointer, Type::int(32)));
            let scaled = varying.iter().map(|&(index, scale)| {
                b.mul_constant(b.resize(self.vector(index), words, true), scale)
            });
            let offsets =
                scaled.fold(b.splat(b.sub(to, from), lanes), |sum, term| b.add(sum, term));
            return Some(indexed(origin, offsets, 1));
        }
        let [(index, scale)] = varying[..] else { return None };
        let is_signed = index.is(Opcode::LLVMSExt) || index.extends_non_negative();
        // With another scale the instruction takes 64-bit indices after all.
        if !(is_signed || index.is(Opcode::LLVMZExt))
            || index.operand(0).ty().bits() > 32
            || ![1, 2, 4, 8].contains(&scale)
        {
            return None;
        }
        let narrow = b.resize(self.vector(index.operand(0)), words, index.is(Opcode::LLVMSExt));
        Some(match is_signed || index.operand(0).ty().bits() < 32 {
            true => indexed(start, narrow, scale),
            // Indices are signed, so the start moves up by half of their range.
            false => {
                indexed(b.offset(start, scale << 31), b.xor(narrow, words.constant(1 << 31)), scale)
            }
        })
    }

    /// For any address: the bytes from its array's start, or else from its first lane.
    fn offsets(&self, address: Value, mask: Mask) -> Indexed {
        let (b, frame, base) = (self.b, self.frame, address.base_object());
        let start = match self.shape(base).is_uniform() {
            true => self.scalar(base),
            false => self.recipe(address).read(frame, frame.first_lane(mask.bits)),
        };
        let origin = b.splat(b.cast_pointer(start, Type::int(64)), self.tile.lanes());
        let offsets = b.sub(self.address_bits(address), origin);
        let fits = b.below(b.add_constant(offsets, 1 << 31), offsets.ty().constant(1 << 32));
        Indexed {
            start,
            indices: b.resize(offsets, frame.wide_type(Type::int(32)), true),
            scale: 1,
            holds: b.not(b.non_zero(b.and(mask.bits, b.not(frame.bits(fits))))),
        }
    }

    /// In each unit, those of its first lane that is on and of its last.
    fn stretches(&self, at: Indexed, stride: i64, ty: Type, mask: Mask) -> Option<Stretches> {
        let (b, frame, word) = (self.b, self.frame, Type::int(32));
        let (step, unit) =
            ((stride % at.scale == 0).then(|| stride / at.scale)?, UNIT.min(self.tile.lanes()));
        let steps = (0..self.tile.lanes()).map(|lane| word.constant(step * i64::from(lane % unit)));
        let starts = b.sub(b.freeze(at.indices), Value::vector(&Vec::from_iter(steps)));
        let mut holds = at.holds;
        let of_unit = |first: u32| {
            let bits = b.lshr(mask.bits, mask.bits.ty().constant(first.into()));
            let on = if mask.is_full() {
                Type::int(unit).ones()
            } else {
                b.resize(bits, Type::int(unit), false)
            };
            let starts = b.pick(starts, first..first + unit);
            let ends = [frame.first_lane(on), frame.last_lane(on)].map(|lane| {
                let index = frame.element(starts, b.select(b.non_zero(on), lane, word.zero()));
                let is_same = b.equal(starts, b.splat(index, unit));
                let highest = word.constant(i64::from(i32::MAX) - step * i64::from(unit));
                holds = b.and(holds, b.compare(Predicate::LLVMIntSLE, index, highest));
                let start = b.index(
                    Type::int(8).array(at.scale as u64),
                    at.start,
                    b.resize(index, Type::int(64), true),
                );
                // A unit that is off may have any address. Even a masked access is slow if its page is missing.
                let start =
                    b.select(b.non_zero(on), start, b.cast_pointer(frame.thread, start.ty()));
                Stretch { lanes: b.and(frame.bits(is_same), on), start }
            });
            holds = b.and(holds, b.equal(b.or(ends[0].lanes, ends[1].lanes), on));
            ends
        };
        let units = (0..self.tile.lanes()).step_by(unit as usize).map(of_unit).collect();
        Some(Stretches { units, stride: (stride / ty.size() as i64) as u32, holds })
    }

    /// A vector with those of `lanes` at every `stride`th place, and zeros between.
    fn stretched(&self, lanes: Value, stride: u32) -> Value {
        let length = lanes.ty().length();
        let picks =
            (0..length * stride).map(|at| if at % stride == 0 { at / stride } else { length });
        self.b.shuffle(lanes, lanes.ty().zero(), picks)
    }

    fn load_stretches(&self, ty: Type, &Stretches { ref units, stride, .. }: &Stretches) -> Value {
        let (b, unit) = (self.b, self.tile.lanes() / units.len() as u32);
        let all = ty.vector(unit * stride.max(1));
        let load = |earlier: Value, &Stretch { lanes, start }: &Stretch| {
            let flags = self.frame.flags(lanes);
            match stride {
                0 => b.select(flags, b.splat(b.load(ty, start).aligned(1), unit), earlier),
                _ => b.masked("load", all, start, 1, &[self.stretched(flags, stride), earlier]),
            }
        };
        let of_unit = |stretches: &[Stretch; 2]| {
            b.pick(stretches.iter().fold(all.zero(), load), (0..unit).map(|it| it * stride.max(1)))
        };
        b.concatenate(&Vec::from_iter(units.iter().map(of_unit)))
    }

    fn store_stretches(&self, values: Value, &Stretches { ref units, stride, .. }: &Stretches) {
        let (b, unit) = (self.b, self.tile.lanes() / units.len() as u32);
        for (stretches, number) in units.iter().zip(0..) {
            let values = self.stretched(b.pick(values, number * unit..(number + 1) * unit), stride);
            for &Stretch { lanes, start } in stretches {
                let flags = self.stretched(self.frame.flags(lanes), stride);
                b.masked("store", values.ty(), start, 1, &[values, flags]);
            }
        }
    }
}
