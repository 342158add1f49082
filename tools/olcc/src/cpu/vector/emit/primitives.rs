//! Gives the primitives their meaning in vector code.

use std::mem::offset_of;

use offload_kernel_abi::{Layout, Services, Thread};

use super::Emitter;
use super::lanes::Buffer;
use super::mask::Mask;
use super::wide::Wide;
use crate::cpu::image::call_service;
use crate::cpu::primitive::Primitive;
use crate::cpu::reference::classify_pointer;
use crate::cpu::vector::opaque::permute;
use crate::ir::{Opcode, Type, Value};

/// How many steps back the source of a shuffle is followed.
const MAX_SOURCE_DEPTH: u32 = 6;

impl Emitter<'_> {
    pub fn primitive(&self, primitive: Primitive, call: Value, mask: Mask) -> Option<Wide> {
        let (b, frame) = (self.b, self.frame);
        match primitive {
            // The lanes are in lockstep already.
            Primitive::SyncLanes(_) | Primitive::Lockstep => None,
            Primitive::AnyLane => Some(Wide::uniform(self.in_any_lane(call.operand(0), mask))),
            Primitive::YieldGroup => {
                let has_news = self.in_any_lane(call.operand(0), mask);
                call_service(b, offset_of!(Services, yield_group), Type::void(), &[has_news]);
                None
            }
            Primitive::Prefetch => {
                self.prefetch_iteration(call, mask);
                None
            }
            Primitive::Ballot(_) => {
                Some(Wide::uniform(b.and(self.non_zero_bits(call.operand(0)), mask.bits)))
            }
            Primitive::Shuffle(_) => Some(self.shuffle(call, mask)),
            Primitive::Zip | Primitive::Unzip => Some(self.reorder(primitive, call)),
            Primitive::Spread => Some(self.spread(call)),
            Primitive::First => {
                let lane = frame.first_lane(mask.bits);
                Some(Wide::uniform(self.recipe(call.operand(0)).read(frame, lane)))
            }
            Primitive::Greatest => {
                let values = self.vector(call.operand(0));
                let lowest = values.ty().constant(i64::MIN >> (64 - call.ty().bits()));
                Some(Wide::uniform(
                    b.apply("vector.reduce.smax", &[frame.blend(mask, values, lowest)]),
                ))
            }
            Primitive::Check => self.announce(call, mask),
            Primitive::Trap => {
                let lane = frame.first_lane(mask.bits);
                self.publish_identity(&self.identity(), lane);
                let reason = self.recipe(call.operand(0)).read(frame, lane);
                call_service(b, offset_of!(Services, trap), Type::void(), &[reason]);
                None
            }
            Primitive::IsShared | Primitive::IsPrivate => {
                let classify = |pointer| classify_pointer(b, primitive, frame.thread, pointer);
                match self.wide(call.operand(0)) {
                    Wide::Linear { starts, stride: 0 } => Some(Wide::Linear {
                        starts: starts.into_iter().map(classify).collect(),
                        stride: 0,
                    }),
                    _ => self.per_lane(call, mask, |_, operands| classify(operands[0])),
                }
            }
            query => Some(self.query(query, call.ty())),
        }
    }

    pub fn query(&self, query: Primitive, ty: Type) -> Wide {
        let (b, frame, tile) = (self.b, self.frame, self.tile);
        let by_row = |stride, start: &dyn Fn(u32) -> Value| Wide::Linear {
            starts: (0..tile.rows).map(start).collect(),
            stride,
        };
        let origin = self.instance.origin;
        Wide::uniform(match query {
            Primitive::ThreadId(axis) if tile.layout == Layout::Flat => {
                return self.flat_thread_id(axis);
            }
            Primitive::ThreadId(0) => return Wide::Linear { starts: vec![origin[0]], stride: 1 },
            Primitive::ThreadId(1) => {
                return by_row(0, &|row| b.add_constant(origin[1], row.into()));
            }
            Primitive::LaneId | Primitive::TileLane => {
                return by_row(1, &|row| Value::i32(row * tile.columns));
            }
            Primitive::GlobalX => {
                let first = b.mul(self.instance.group_id[0], frame.group[0]);
                return match self.query(Primitive::ThreadId(0), ty) {
                    Wide::Varying(ids) => Wide::Varying(b.add(ids, b.splat(first, tile.lanes()))),
                    ids => Wide::Linear { starts: vec![b.add(first, ids.start(0))], stride: 1 },
                };
            }
            Primitive::ThreadId(_) => origin[2],
            Primitive::GridSize(axis) => frame.grid[axis],
            Primitive::GroupSize(axis) => frame.group[axis],
            Primitive::GroupId(axis) => self.instance.group_id[axis],
            Primitive::TileLanes => Value::i32(tile.lanes()),
            Primitive::Shared => b.cast_pointer(self.instance.shared, ty),
            Primitive::DynamicShared => {
                b.cast_pointer(b.offset(self.instance.shared, frame.dynamic_shared_offset), ty)
            }
            Primitive::SharedEnd => {
                b.load(ty, b.offset(frame.thread, offset_of!(Thread, shared_end) as i64))
            }
            Primitive::Private => self.storage.private(frame, self.instance),
            Primitive::Staging => frame.staging(),
            Primitive::Vote => b.offset(frame.thread, offset_of!(Thread, vote) as i64),
            Primitive::Warp => self.instance.scratch,
            _ => unreachable!("{query:?} does not survive until here"),
        })
    }

    fn flat_thread_id(&self, axis: usize) -> Wide {
        let (b, frame, lanes) = (self.b, self.frame, self.tile.lanes());
        // Multiplying by a rounded-up reciprocal is exact for numbers this small.
        const SHIFT: i64 = 20;
        let divide = |ids: Value, size: Value| {
            let reciprocal = b.udiv(b.add_constant(size, (1 << SHIFT) - 1), size);
            b.lshr(b.mul(ids, b.splat(reciprocal, lanes)), ids.ty().constant(SHIFT))
        };
        let linear =
            frame.to_vector(&Wide::Linear { starts: vec![self.instance.origin[0]], stride: 1 });
        let ids = frame.group[..axis].iter().fold(linear, |ids, &size| divide(ids, size));
        let size = frame.group[axis];
        Wide::Varying(b.sub(ids, b.mul(divide(ids, size), b.splat(size, lanes))))
    }

    fn in_any_lane(&self, value: Value, mask: Mask) -> Value {
        let lanes = self.b.and(self.non_zero_bits(value), mask.bits);
        self.b.resize(self.b.non_zero(lanes), Type::int(32), false)
    }

    fn non_zero_bits(&self, value: Value) -> Value {
        match value.as_int() {
            Some(constant) => self.condition_bits(Value::bool(constant != 0)),
            None if value.is(Opcode::LLVMZExt) && value.operand(0).ty().is_bool() => {
                self.condition_bits(value.operand(0))
            }
            None => self.frame.bits(self.b.non_zero(self.vector(value))),
        }
    }

    /// The constant that `value` is in a lane, if it is made of the lane's number alone. Its vector
    /// does not show that once it has left a loop or a masked branch.
    fn in_lane(&self, value: Value, lane: u32, depth: u32) -> Option<Value> {
        if value.as_int().is_some() {
            return Some(value);
        } else if Primitive::LaneId.is_called_by(value) {
            return Some(Value::i32(lane));
        }
        let operand = |index| self.in_lane(value.operand(index), lane, depth.checked_sub(1)?);
        match value.opcode()? {
            Opcode::LLVMPHI if value.incoming().len() == 1 => operand(0),
            opcode if value.is_binary() => Some(self.b.binary(opcode, operand(0)?, operand(1)?)),
            _ => None,
        }
    }

    fn shuffle(&self, call: Value, mask: Mask) -> Wide {
        let (b, frame, source) = (self.b, self.frame, call.operand(1));
        let values = self.vector(call.operand(0));
        let values = frame.blend(mask, values, values.ty().zero());
        if self.shape(source).is_uniform() {
            return Wide::uniform(frame.element(values, self.scalar(source)));
        }
        let sources = self.vector(source);
        let constant = |lane| {
            let folded = sources.is_constant().then(|| sources.element(lane)).flatten();
            let pick = folded.or_else(|| self.in_lane(source, lane, MAX_SOURCE_DEPTH))?;
            Some(pick.as_int()? as u32 % self.tile.lanes())
        };
        if let Some(picks) = (0..self.tile.lanes()).map(constant).collect::<Option<Vec<_>>>() {
            return Wide::Varying(b.pick(values, picks.into_iter()));
        }
        let ty = call.ty();
        if !self.has_gather(ty) {
            let table = Buffer::holding(frame, ty, values);
            let shuffled = self.per_lane(call, mask, |_, operands| table.read(frame, operands[1]));
            return shuffled.unwrap_or(Wide::Varying(values));
        }
        Wide::Varying(permute(b, values, sources))
    }
}
