//! Announces an operation to the checker once for the whole warp.

use std::mem::offset_of;

use offload_kernel_abi::{Layout, Operand, Services, Thread, WARP_SIZE, WarpOperands};

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::image::call_service;
use crate::ir::{Type, Value};

impl Emitter<'_> {
    /// Expects a tile that is a warp.
    pub fn announce(&self, call: Value, mask: Mask) -> Option<Wide> {
        let (b, operands) = (self.b, &call.arguments()[1..]);
        let place = b.offset(self.frame.thread, offset_of!(Thread, operands) as i64);
        let record = b.load(Type::pointer(), place);
        let field = |offset: usize| b.offset(record, offset as i64);
        let mut varying = 0;
        for (index, &operand) in operands.iter().enumerate() {
            let (value, start) = if self.shape(operand).is_uniform() {
                (self.scalar(operand), offset_of!(WarpOperands, uniform))
            } else {
                varying |= 1 << index;
                (self.vector(operand), offset_of!(WarpOperands, varying))
            };
            b.store(value, field(start + index * value.ty().size() as usize)).aligned(8);
        }

        let [follows, repeats] =
            self.neighbours(operands[Operand::Address as usize], operands[Operand::Bytes as usize]);
        let (site, first) = (self.scalar(call.operand(0)), self.first_thread());
        let arguments = [site, first, mask.bits, Value::i32(varying), follows, repeats];
        call_service(b, offset_of!(Services, check_warp), Type::void(), &arguments);
        let (ty, answer) = (call.ty().vector(WARP_SIZE), offset_of!(WarpOperands, unwritten));
        call.is_used().then(|| Wide::Varying(b.load(ty, field(answer)).aligned(64)))
    }

    /// The lanes whose access starts where that of the lane before ends, and where that starts.
    fn neighbours(&self, address: Value, bytes: Value) -> [Value; 2] {
        let (b, shape) = (self.b, self.shape(address));
        let steps = [bytes.as_int(), Some(0)];
        if let Some(stride) = shape.stride() {
            let row = if shape.is_uniform() { WARP_SIZE } else { self.tile.columns };
            let inner = (0..WARP_SIZE).filter(|lane| lane % row != 0).map(|lane| 1u32 << lane);
            let inner: u32 = inner.sum();
            return steps.map(|step| Value::i32(if step == Some(stride) { inner } else { 0 }));
        }
        let ty = Type::int(64).vector(WARP_SIZE);
        let addresses = b.cast_pointer(self.vector(address), ty);
        let before = b.pick(addresses, (0..WARP_SIZE).map(|lane| lane.saturating_sub(1)));
        let distances = b.sub(addresses, before);
        let at = |step| self.frame.bits(b.equal(distances, ty.constant(step)));
        steps.map(|step| step.map_or(Value::i32(0), at))
    }

    /// The number of the tile's first thread in its group.
    fn first_thread(&self) -> Value {
        let (b, [x, y, z], [width, height, _]) = (self.b, self.instance.origin, self.frame.group);
        match self.tile.layout {
            Layout::Flat => x,
            _ => b.add(x, b.mul(width, b.add(y, b.mul(height, z)))),
        }
    }
}
