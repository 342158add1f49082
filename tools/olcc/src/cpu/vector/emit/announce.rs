//! Announces an operation to the checker once for the whole warp.

use std::mem::offset_of;

use offload_kernel_abi::{
    Layout, Operand, QuietRange, Services, Site, Thread, WARP_SIZE, WarpOperands,
};

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::check::{action_of, alignment_of, operand};
use crate::cpu::image::call_service;
use crate::ir::{Type, Value};

impl Emitter<'_> {
    /// Expects a tile that is a warp.
    pub fn announce(&self, call: Value, mask: Mask) -> Option<Wide> {
        let (b, ty) = (self.b, call.ty().vector(WARP_SIZE));
        let place = b.offset(self.frame.thread, offset_of!(Thread, operands) as i64);
        let (record, unwritten) = (b.load(Type::pointer(), place), b.variable(ty));
        let call_runtime = || {
            self.call_runtime(call, record, mask);
            let answer = b.offset(record, offset_of!(WarpOperands, unwritten) as i64);
            b.set(unwritten, b.load(ty, answer).aligned(64));
        };
        let is_quiet = self.is_quiet(call, record, mask).unwrap_or(Value::bool(false));
        b.usually(is_quiet, || b.set(unwritten, ty.zero()), call_runtime);
        call.is_used().then(|| Wide::Varying(b.get(unwritten)))
    }

    /// Whether all lanes read within the range that the runtime has left for their base, if they may.
    fn is_quiet(&self, call: Value, record: Value, mask: Mask) -> Option<Value> {
        let (b, number) = (self.b, Type::int(64));
        let [address, bytes, base] =
            [Operand::Address, Operand::Bytes, Operand::Base].map(|it| operand(call, it));
        let (bytes, low_bits) = (bytes.as_int()?, alignment_of(call) as i64 - 1);
        if action_of(call)? & Site::QUIET == 0 || !self.shape(base).is_uniform() {
            return None;
        }
        let base = b.cast_pointer(self.scalar(base), number);
        let product = b.mul_constant(base, QuietRange::FACTOR as i64);
        let index = b.lshr(product, Value::i64((u64::BITS - QuietRange::INDEX_BITS).into()));
        let ranges = b.offset(record, offset_of!(WarpOperands, quiet) as i64);
        let range = b.index(Type::int(8).array(size_of::<QuietRange>() as u64), ranges, index);
        let [known_base, start, size] = [
            offset_of!(QuietRange, base),
            offset_of!(QuietRange, start),
            offset_of!(QuietRange, bytes),
        ]
        .map(|field| b.load(number, b.offset(range, field as i64)));
        // Takes one address or a vector of them, and what is accessed from each on.
        let is_within = |address: Value, bytes: i64| {
            let ty = address.ty().with_scalar(number);
            let like = |it| if ty.is_vector() { b.splat(it, WARP_SIZE) } else { it };
            let address = b.cast_pointer(address, ty);
            let places = b.apply("usub.sat", &[size, Value::i64(bytes - 1)]);
            let is_aligned = b.equal(b.and(address, ty.constant(low_bits)), ty.zero());
            b.and(is_aligned, b.below(b.sub(address, like(start)), like(places)))
        };
        let are_within = match self.wide(address) {
            Wide::Linear { starts, stride } if stride >= 0 && stride & low_bits == 0 => {
                let row_bytes =
                    stride.checked_mul(i64::from(self.tile.columns) - 1)?.checked_add(bytes)?;
                let rows = starts.into_iter().map(|start| b.freeze(is_within(start, row_bytes)));
                rows.reduce(|first, second| b.and(first, second))?
            }
            _ => {
                let within = self.frame.bits(is_within(self.vector(address), bytes));
                b.equal(b.and(within, mask.bits), mask.bits)
            }
        };
        Some(b.and(b.equal(known_base, base), are_within))
    }

    fn call_runtime(&self, call: Value, record: Value, mask: Mask) {
        let (b, operands) = (self.b, &call.arguments()[1..]);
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
