//! Moves lanes whose addresses follow their [trend](crate::cpu::vector::analysis::Analysis::trend) in so few
//! *stretches* that masked vector accesses will do.

use super::Emitter;
use super::indices::Indexed;
use super::mask::Mask;
use crate::ir::{Predicate, Type, Value};

/// A *batch* of so many lanes may have two stretches, such as the end of one row and the start of the next.
const BATCH: u32 = 16;

/// Some lanes of a batch, and the address that the batch's first would have among them.
#[derive(Clone, Copy)]
struct Stretch {
    lanes: Value,
    start: Value,
}

/// The stretches of each batch, which cover the lanes that are on if `holds`.
pub struct Stretches {
    batches: Vec<[Stretch; 2]>,
    /// In elements.
    stride: u32,
    pub holds: Value,
}

impl Emitter<'_> {
    /// In each batch, those of its first lane that is on and of its last.
    pub fn stretches(&self, at: Indexed, stride: i64, ty: Type, mask: Mask) -> Option<Stretches> {
        let (b, frame, word) = (self.b, self.frame, Type::int(32));
        let (step, batch) =
            ((stride % at.scale == 0).then(|| stride / at.scale)?, BATCH.min(self.tile.lanes()));
        let steps =
            (0..self.tile.lanes()).map(|lane| word.constant(step * i64::from(lane % batch)));
        let starts = b.sub(b.freeze(at.indices), Value::vector(&Vec::from_iter(steps)));
        let mut holds = at.holds;
        let of_batch = |first: u32| {
            let on = frame.some_bits(mask.bits, first, batch);
            let starts = b.pick(starts, first..first + batch);
            let ends = [frame.first_lane(on), frame.last_lane(on)].map(|lane| {
                let index = frame.element(starts, b.select(b.non_zero(on), lane, word.zero()));
                let is_same = b.equal(starts, b.splat(index, batch));
                let highest = word.constant(i64::from(i32::MAX) - step * i64::from(batch));
                holds = b.and(holds, b.compare(Predicate::LLVMIntSLE, index, highest));
                let start = b.index(
                    Type::int(8).array(at.scale as u64),
                    at.start,
                    b.resize(index, Type::int(64), true),
                );
                Stretch {
                    lanes: b.and(frame.bits(is_same), on),
                    start: frame.safe_start(start, on),
                }
            });
            holds = b.and(holds, b.equal(b.or(ends[0].lanes, ends[1].lanes), on));
            ends
        };
        let batches = (0..self.tile.lanes()).step_by(batch as usize).map(of_batch).collect();
        Some(Stretches { batches, stride: (stride / ty.size() as i64) as u32, holds })
    }

    /// A vector with those of `lanes` at every `stride`th place, and zeros between.
    fn stretched(&self, lanes: Value, stride: u32) -> Value {
        let length = lanes.ty().length();
        let picks =
            (0..length * stride).map(|at| if at % stride == 0 { at / stride } else { length });
        self.b.shuffle(lanes, lanes.ty().zero(), picks)
    }

    pub fn load_stretches(
        &self,
        ty: Type,
        &Stretches { ref batches, stride, .. }: &Stretches,
    ) -> Value {
        let (b, batch) = (self.b, self.tile.lanes() / batches.len() as u32);
        let all = ty.vector(batch * stride.max(1));
        let load = |earlier: Value, &Stretch { lanes, start }: &Stretch| {
            let flags = self.frame.flags(lanes);
            match stride {
                0 => b.select(flags, b.splat(b.load(ty, start).aligned(1), batch), earlier),
                _ => b.masked("load", all, start, 1, &[self.stretched(flags, stride), earlier]),
            }
        };
        let of_batch = |stretches: &[Stretch; 2]| {
            b.pick(stretches.iter().fold(all.zero(), load), (0..batch).map(|it| it * stride.max(1)))
        };
        b.concatenate(&Vec::from_iter(batches.iter().map(of_batch)))
    }

    pub fn store_stretches(
        &self,
        values: Value,
        &Stretches { ref batches, stride, .. }: &Stretches,
    ) {
        let (b, batch) = (self.b, self.tile.lanes() / batches.len() as u32);
        for (stretches, number) in batches.iter().zip(0..) {
            let values =
                self.stretched(b.pick(values, number * batch..(number + 1) * batch), stride);
            for &Stretch { lanes, start } in stretches {
                let flags = self.stretched(self.frame.flags(lanes), stride);
                b.masked("store", values.ty(), start, 1, &[values, flags]);
            }
        }
    }
}
