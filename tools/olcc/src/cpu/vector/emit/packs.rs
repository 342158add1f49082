//! Gives the primitives of `prepare::packs` their meaning.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::Spread;
use crate::ir::{Type, Value};

impl Emitter<'_> {
    /// `Zip` or `Unzip`.
    pub fn reorder(&self, primitive: Primitive, call: Value) -> Wide {
        let (columns, lanes) = (self.tile.columns, self.tile.lanes());
        let which = call.operand(2).as_int().expect("it is a constant") as u32;
        let source = |lane: u32| {
            let (row, column) = (lane - lane % columns, lane % columns);
            let (operand, column) = match primitive {
                Primitive::Zip => (column % 2, (which * columns + column) / 2),
                _ => (2 * column / columns, (2 * column + which) % columns),
            };
            operand * lanes + row + column
        };
        let [first, second] = [0, 1].map(|index| self.vector(call.operand(index)));
        Wide::Varying(self.b.shuffle(first, second, (0..lanes).map(source)))
    }

    pub fn spread(&self, call: Value) -> Wide {
        let spread = Spread::of(call).expect("its other operands are constants");
        if self.shape(call).stride().is_some() {
            return self.wide(spread.value);
        }
        let values = self.of_owners(spread, self.vector(spread.value));
        let step = |lane: u32| Value::i64(i64::from(lane % spread.fields) * spread.step);
        let steps = Value::vector(&Vec::from_iter((0..self.tile.lanes()).map(step)));
        Wide::Varying(match spread.step {
            0 => values,
            _ => self.b.index(Type::int(8), values, steps),
        })
    }

    fn of_owners(&self, spread: Spread, vector: Value) -> Value {
        self.b.pick(vector, (0..self.tile.lanes()).map(|it| spread.owner(it, self.tile.columns)))
    }

    /// Loads for the threads of `mask`, in the lanes that hold their fields. Those may be none.
    pub fn load_spread(&self, load: Value, spread: Spread, mask: Mask) -> Wide {
        if mask.is_full() || self.shape(load).stride().is_some() {
            return self.load(load, mask);
        }
        let (b, frame) = (self.b, self.frame);
        let lanes = frame.bits(self.of_owners(spread, frame.flags(mask.bits)));
        let result = b.variable(frame.wide_type(load.ty()));
        b.set(result, result.allocated_type().poison());
        b.when(b.non_zero(lanes), || {
            b.set(result, frame.to_vector(&self.load(load, Mask::partial(lanes))))
        });
        Wide::Varying(b.get(result))
    }
}
