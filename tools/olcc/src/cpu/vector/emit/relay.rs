//! Moves a run whose lanes may be anywhere, and need not all be on.
//!
//! A loop copies each lane's part, with one access, between memory and a buffer on the stack. There the lanes
//! follow each other, so a [`Transfer`] does the rest. That takes about two cycles for each lane that is on.

use std::collections::HashMap;

use super::Emitter;
use super::geometry::Geometry;
use super::lanes::Recipe;
use super::mask::Mask;
use super::transfer::Transfer;
use crate::cpu::vector::analysis::linear_weights;
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Type, Value};

pub struct Relay<'a> {
    /// From or to the buffer.
    pub transfer: Transfer<'a>,
    mask: Mask,
}

impl<'a> Relay<'a> {
    pub fn new(e: &'a Emitter<'a>, run: &'a Run, mask: Mask) -> Self {
        let (frame, tile, stride) = (e.frame, e.tile, run.bytes());
        let anchor = |row: u32| {
            e.b.offset(frame.relay(), i64::from(row * tile.columns) * stride - run.members[0].0)
        };
        let starts = (0..tile.rows).map(anchor).collect();
        let leaders = e.own_addresses(Recipe::Linear { starts, stride });
        let weights = linear_weights(stride, false, tile.lanes());
        let geometry = Geometry::new(run, weights, frame.isa, tile);
        Self { transfer: Transfer { e, run, geometry, leaders, mask: frame.full_mask() }, mask }
    }

    /// Fills the buffer for loads, and empties it for stores.
    pub fn copy(&self) {
        let Transfer { e, run, .. } = self.transfer;
        let (first, bits) = (run.members[0].0, self.transfer.bits());
        let whole = || {
            let (anchor, ty) = (e.recipe(run.address()), self.part_type());
            self.for_each_part(|lane, part| {
                self.copy_one(ty, e.b.offset(anchor.read(e.frame, lane), first), part)
            })
        };
        // An index may wrap around within a part.
        let by_members = || {
            let mut known = HashMap::new();
            let address = |&(distance, member): &(i64, Value)| {
                let (address, _) = member.memory_access().expect("it is a load or a store");
                (distance - first, e.recipe_among(address, &mut known))
            };
            let members: Vec<_> = run.members.iter().map(address).collect();
            self.for_each_part(|lane, part| {
                for (offset, address) in &members {
                    self.copy_one(bits, address.read(e.frame, lane), e.b.offset(part, *offset));
                }
            })
        };
        e.b.usually(e.all_hold(&run.assumptions, self.mask), whole, by_members)
    }

    fn part_type(&self) -> Type {
        let element = self.transfer.geometry.element;
        element.vector((self.transfer.run.bytes() / element.size() as i64) as u32)
    }

    /// Gives `body` each lane that is on, and the address of its part of the buffer.
    fn for_each_part(&self, body: impl Fn(Value, Value)) {
        let Transfer { e, run, .. } = self.transfer;
        let part = |lane| e.frame.advance(e.frame.relay(), run.bytes(), lane);
        e.frame.for_each_lane(Mask::partial(self.mask.bits), |lane| body(lane, part(lane)))
    }

    fn copy_one(&self, ty: Type, memory: Value, buffer: Value) {
        let Transfer { e, run, .. } = self.transfer;
        let is_load = run.anchor.is(Opcode::LLVMLoad);
        let (from, to) = if is_load { (memory, buffer) } else { (buffer, memory) };
        e.b.store(e.b.load(ty, from).aligned(1), to).aligned(1);
    }
}
