//! Emits the code that resumes a group's threads after barriers and stops, until all have returned.

use std::mem::offset_of;

use offload_kernel_abi::Services;

use super::{Driver, Strip};
use crate::cpu::image::call_service;
use crate::cpu::vector::emit::frame::add_function;
use crate::cpu::vector::emit::mask::Mask;
use crate::cpu::vector::emit::storage::Storage;
use crate::cpu::vector::emit::{Frame, TileInstance};
use crate::ir::{Linkage, Type, Value};

impl Driver<'_> {
    /// Runs what is left when every tile has run the first region.
    pub(super) fn later_regions(&self, strip: Strip) {
        if self.analysis.is_in_step {
            self.regions_in_step(strip);
        } else if self.kernel.has_stops() {
            self.regions_as_told(strip);
        } else {
            self.regions_out_of_step(strip);
        }
    }

    /// Runs one region at a time for the whole group.
    fn regions_in_step(&self, strip: Strip) {
        let (frame, b) = (self.frame, &self.frame.b);
        let blocks: Vec<_> = self.kernel.regions.iter().map(|_| b.new_block()).collect();
        let done = blocks[0];
        let dispatch = |region: usize| {
            let next = self.storage.pass_barrier(frame);
            let followers = self.kernel.followers(region).into_iter();
            b.switch(
                next,
                done,
                &followers.map(|n| (Value::i32(n as u32), blocks[n])).collect::<Vec<_>>(),
            );
        };
        dispatch(0);
        for (region, &block) in blocks.iter().enumerate().skip(1) {
            b.move_to(block);
            let Strip { first: [i, j, k], length } = strip;
            self.perhaps_apart(frame.scratch, [i, j, k, length], |driver, [i, j, k, passed]| {
                let length = if length.is_constant() { length } else { passed };
                driver.resume_group(region, Strip { first: [i, j, k], length });
            });
            dispatch(region);
        }
        b.move_to(done);
    }

    fn resume_group(&self, region: usize, strip: Strip) {
        let b = &self.frame.b;
        self.for_each_tile(strip, |instance| {
            if self.analysis.is_always_full {
                return self.region(region, instance, self.frame.full_mask());
            }
            let lanes = self.unpark(instance);
            b.when(b.non_zero(lanes), || self.region(region, instance, self.resumed(lanes)));
        });
    }

    /// The mask for `lanes` that go on from a barrier.
    fn resumed(&self, lanes: Value) -> Mask {
        if self.analysis.are_tiles_full { self.frame.full_mask() } else { self.likely_full(lanes) }
    }

    /// Emits `body` here, or as a function that is given `scratch` and `values`.
    fn perhaps_apart<const N: usize>(
        &self,
        scratch: Value,
        values: [Value; N],
        body: impl FnOnce(&Driver, [Value; N]),
    ) {
        let Frame { ref b, tile, isa, thread, shared, next_region, .. } = *self.frame;
        if !self.are_apart {
            return body(self, values);
        }
        let more = [&[next_region], &values[..]].concat();
        let types: Vec<_> = more.iter().map(|value| value.ty()).collect();
        let function = add_function(b.module(), "resume", self.kernel, &types);
        function.0.set_linkage(Linkage::LLVMInternalLinkage);
        function.add_parameter_attribute(3, "noalias", 0);
        b.call(function, &[&[thread, shared, scratch], &more[..]].concat());

        let parameters = function.parameters();
        let frame = Frame {
            next_region: parameters[3],
            ..Frame::new(function, self.source, self.kernel, tile, isa)
        };
        body(
            &Driver { frame: &frame, ..*self },
            std::array::from_fn(|index| parameters[4 + index]),
        );
        frame.b.finish(None);
        self.frame.remarks.borrow_mut().extend(frame.remarks.take());
    }

    /// Lets each thread run the region that it is waiting for, until all have returned.
    fn regions_out_of_step(&self, strip: Strip) {
        let (frame, b) = (self.frame, &self.frame.b);
        let any_parked = b.variable(frame.mask_type());
        b.repeat(|| {
            b.set(any_parked, frame.mask_type().zero());
            self.for_each_tile(strip, |instance| {
                let parked = self.unpark(instance);
                b.when(b.non_zero(parked), || self.resume_lanes(instance, parked));
                b.set(any_parked, b.or(b.get(any_parked), Storage::parked(frame, instance)));
            });
            b.non_zero(b.get(any_parked))
        });
    }

    /// Runs the lanes that the runtime lets go, round after round, until all have returned.
    fn regions_as_told(&self, strip: Strip) {
        let (b, word) = (&self.frame.b, Type::int(32));
        b.repeat(|| {
            self.for_each_tile(strip, |instance| {
                b.repeat(|| {
                    let lanes = call_service(
                        b,
                        offset_of!(Services, next_lanes),
                        word,
                        &[instance.scratch],
                    );
                    let lanes = b.resize(lanes, self.frame.mask_type(), false);
                    b.when(b.non_zero(lanes), || self.resume_lanes(instance, lanes));
                    b.non_zero(lanes)
                });
            });
            let warps = [self.frame.scratch, Value::i64(self.storage.tile_bytes as i64)];
            b.non_zero(call_service(b, offset_of!(Services, end_round), word, &warps))
        });
    }

    /// Runs one region for each of `lanes`, of which there are some: the one that it waits for.
    fn resume_lanes(&self, instance: TileInstance, lanes: Value) {
        let (frame, b) = (self.frame, &self.frame.b);
        let rest = b.variable(lanes.ty());
        b.set(rest, lanes);
        b.repeat(|| {
            let next = frame.to_vector(&self.storage.next_region().read(frame, instance));
            let region = b.extract(next, frame.first_lane(b.get(rest)));
            let same = frame.bits(b.equal(next, b.splat(region, frame.tile.lanes())));
            let lanes = b.and(b.get(rest), same);
            b.set(rest, b.xor(b.get(rest), lanes));

            let numbers = 1..self.kernel.regions.len() as u32;
            let cases: Vec<_> = numbers.map(|number| (Value::i32(number), b.new_block())).collect();
            let done = b.new_block();
            b.switch(region, done, &cases);
            for (&(_, block), region) in cases.iter().zip(1..) {
                b.move_to(block);
                self.resume_tile(region, instance, lanes);
                b.jump(done);
            }
            b.move_to(done);
            b.non_zero(b.get(rest))
        });
    }

    fn resume_tile(&self, region: usize, instance: TileInstance, lanes: Value) {
        let TileInstance { group_id: [i, j, k], origin: [x, y, z], scratch, .. } = instance;
        self.perhaps_apart(
            scratch,
            [i, j, k, x, y, z, lanes],
            |driver, [i, j, k, x, y, z, lanes]| {
                let scratch = if self.are_apart { driver.frame.scratch } else { scratch };
                // Groups that are out of step are never interleaved.
                let shared = driver.frame.shared;
                let instance =
                    TileInstance { group_id: [i, j, k], origin: [x, y, z], scratch, shared };
                let mask = match self.kernel.starts_at_stop[region] {
                    // What follows a stop seldom runs, and is not worth a second copy.
                    true => Mask::partial(lanes),
                    false => driver.resumed(lanes),
                };
                driver.region(region, instance, mask);
            },
        );
    }

    fn unpark(&self, instance: TileInstance) -> Value {
        let lanes = Storage::parked(self.frame, instance);
        Storage::set_parked(self.frame, instance, lanes.ty().zero());
        lanes
    }
}
