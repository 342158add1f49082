//! Emits a vector entry point: the loops over groups, over regions and over tiles.

use std::cell::RefCell;
use std::collections::BTreeSet;

use offload_kernel_abi::{Isa, Layout, SHARED_MARGIN, Tile, dynamic_shared_offset};

use super::control::emit_region;
use super::mask::{Coverage, Mask};
use super::storage::Storage;
use super::wide::Wide;
use super::{Emitter, Frame, Place};
use crate::Remark;
use crate::cpu::primitive::Primitive;
use crate::cpu::scalar::Kernel;
use crate::cpu::vector::analysis::slots::KernelAnalysis;
use crate::cpu::vector::prepare::Prepared;
use crate::ir::{Builder, Linkage, Module, Type, Value};

pub struct Emitted {
    pub tile_bytes: u32,
    pub remarks: BTreeSet<Remark>,
}

/// Adds a `VectorEntry` called `symbol` to `module`.
pub fn kernel(
    module: Module,
    symbol: &str,
    kernel: &Kernel,
    prepared: &Prepared,
    tile: Tile,
    isa: Isa,
) -> Emitted {
    let pointer = Type::pointer();
    let entry = module.add_function(
        symbol,
        Type::function(Type::void(), &[pointer, pointer, pointer, Type::int(64)]),
    );
    entry.0.set_linkage(Linkage::LLVMExternalLinkage);
    entry.set_option("no-builtins", Some(""));
    entry.set_option("min-legal-vector-width", Some("512"));
    let [thread, shared, scratch, count] = entry.parameters()[..] else {
        unreachable!("it has four")
    };
    for (index, alignment) in [(1, SHARED_MARGIN as u64), (2, 64)] {
        entry.add_parameter_attribute(index, "align", alignment);
        // Scalar code finds shared memory through the thread.
        if !prepared.makes_calls {
            entry.add_parameter_attribute(index, "noalias", 0);
        }
    }

    let b = Builder::at_end(entry.append_block());
    let read = |query: fn(usize) -> Primitive| {
        let field = |axis| query(axis).thread_field().expect("it is a query") as i64;
        [0, 1, 2].map(|axis| b.load(Type::int(32), b.offset(thread, field(axis))))
    };
    let (grid, group, first_group) =
        (read(Primitive::GridSize), read(Primitive::GroupSize), read(Primitive::GroupId));
    let arguments = kernel.load_arguments(&b, prepared.regions[0], thread);
    let dynamic_shared =
        b.offset(shared, dynamic_shared_offset(kernel.shared_bytes as usize) as i64);
    let frame = Frame {
        b,
        tile,
        isa,
        thread,
        shared,
        dynamic_shared,
        arguments,
        grid,
        group,
        remarks: RefCell::default(),
    };

    let analysis = KernelAnalysis::new(prepared, tile);
    let storage = Storage::new(&frame, prepared, &analysis);
    let driver =
        Driver { frame: &frame, kernel: prepared, analysis: &analysis, storage: &storage, scratch };
    let groups = Odometer::new(&frame.b, first_group, [1; 3], grid);
    frame.b.count(count, 1, |_| {
        driver.group(groups.read(&frame.b));
        groups.advance(&frame.b);
    });
    frame.b.finish(None);
    Emitted { tile_bytes: storage.tile_bytes as u32, remarks: frame.remarks.take() }
}

/// Steps through a box, x fastest, without a branch.
struct Odometer {
    position: [Value; 3],
    steps: [u32; 3],
    limits: [Value; 3],
}

impl Odometer {
    fn new(b: &Builder, start: [Value; 3], steps: [u32; 3], limits: [Value; 3]) -> Self {
        let position = start.map(|start| {
            let variable = b.variable(start.ty());
            b.set(variable, start);
            variable
        });
        Self { position, steps, limits }
    }

    fn read(&self, b: &Builder) -> [Value; 3] {
        self.position.map(|variable| b.get(variable))
    }

    fn advance(&self, b: &Builder) {
        let mut carry = Value::bool(true);
        for ((variable, step), limit) in self.position.into_iter().zip(self.steps).zip(self.limits)
        {
            let moved = b.add(
                b.get(variable),
                b.mul_constant(b.resize(carry, limit.ty(), false), step.into()),
            );
            carry = b.not(b.below(moved, limit));
            b.set(variable, b.select(carry, limit.ty().zero(), moved));
        }
    }
}

struct Driver<'a> {
    frame: &'a Frame,
    kernel: &'a Prepared,
    analysis: &'a KernelAnalysis,
    storage: &'a Storage,
    scratch: Value,
}

impl Driver<'_> {
    fn group(&self, group_id: [Value; 3]) {
        let (frame, has_barriers) = (self.frame, self.kernel.regions.len() > 1);
        self.storage.start_group(frame);
        self.for_each_tile(group_id, |place| {
            if has_barriers {
                Storage::set_parked(frame, place, frame.mask_type().zero());
            }
            self.region(0, place, self.threads_in(place));
        });
        match (has_barriers, self.analysis.is_in_step) {
            (false, _) => {}
            (true, true) => self.regions_in_step(group_id),
            (true, false) => self.regions_out_of_step(group_id),
        }
    }

    /// Runs one region at a time for the whole group.
    fn regions_in_step(&self, group_id: [Value; 3]) {
        let (frame, b) = (self.frame, &self.frame.b);
        let blocks: Vec<_> = self.kernel.regions.iter().map(|_| b.new_block()).collect();
        let done = blocks[0];
        let dispatch = |region: usize| {
            self.storage.pass_barrier(frame);
            let next = self.storage.next_region().read_common(frame).expect("the group is in step");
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
            self.for_each_tile(group_id, |place| {
                let lanes = self.unpark(place);
                b.when(b.non_zero(lanes), || self.region(region, place, self.likely_full(lanes)));
            });
            dispatch(region);
        }
        b.move_to(done);
    }

    /// Lets each thread run the region that it is waiting for, until all have returned.
    fn regions_out_of_step(&self, group_id: [Value; 3]) {
        let (frame, b) = (self.frame, &self.frame.b);
        let any_parked = b.variable(frame.mask_type());
        b.repeat(|| {
            b.set(any_parked, frame.mask_type().zero());
            self.for_each_tile(group_id, |place| {
                let parked = self.unpark(place);
                let next = frame.to_vector(&self.storage.next_region().read(frame, place));
                for region in 1..self.kernel.regions.len() {
                    let lanes =
                        b.and(parked, frame.bits(b.equal(next, next.ty().constant(region as i64))));
                    b.when(b.non_zero(lanes), || {
                        self.region(region, place, self.likely_full(lanes))
                    });
                }
                b.set(any_parked, b.or(b.get(any_parked), Storage::parked(frame, place)));
            });
            b.non_zero(b.get(any_parked))
        });
    }

    fn unpark(&self, place: Place) -> Value {
        let lanes = Storage::parked(self.frame, place);
        Storage::set_parked(self.frame, place, lanes.ty().zero());
        lanes
    }

    /// Flat tiles are a fallback, and not worth a second copy of anything.
    fn likely_full(&self, bits: Value) -> Mask {
        let is_fallback = self.frame.tile.layout == Layout::Flat;
        Mask { bits, coverage: if is_fallback { Coverage::Partial } else { Coverage::Untested } }
    }

    /// The box that tiles cover.
    fn extent(&self) -> [Value; 3] {
        let (b, [x, y, z]) = (&self.frame.b, self.frame.group);
        match self.frame.tile.layout {
            Layout::Flat => [b.mul(b.mul(x, y), z), Value::i32(1), Value::i32(1)],
            _ => [x, y, z],
        }
    }

    fn for_each_tile(&self, group_id: [Value; 3], body: impl FnOnce(Place)) {
        let (b, tile, extent) = (&self.frame.b, self.frame.tile, self.extent());
        let steps = [tile.columns, tile.rows, 1];
        let along = |axis: usize| {
            b.udiv(
                b.add_constant(extent[axis], i64::from(steps[axis]) - 1),
                Value::i32(steps[axis]),
            )
        };
        let count = b.resize(b.mul(b.mul(along(0), along(1)), extent[2]), Type::int(64), false);
        let tiles = Odometer::new(b, [Value::i32(0); 3], steps, extent);
        let stride = if self.kernel.regions.len() > 1 { self.storage.tile_bytes } else { 0 };
        b.count(count, 1, |index| {
            let scratch = b.index(Type::int(8).array(stride), self.scratch, index);
            // The mask changes nothing, but tells LLVM that ids are small and aligned.
            let limit = offload_kernel_abi::MAX_GROUP_THREADS;
            let position = tiles.read(b);
            let origin =
                [0, 1, 2].map(|axis| b.and(position[axis], Value::i32(limit - steps[axis])));
            body(Place { group_id, origin, scratch });
            tiles.advance(b);
        });
    }

    /// The lanes of a tile that lie within the group.
    fn threads_in(&self, place: Place) -> Mask {
        let (frame, b, tile) = (self.frame, &self.frame.b, self.frame.tile);
        if tile.layout == Layout::Warp {
            return frame.full_mask();
        }
        let [columns, rows] = [0, 1].map(|axis| b.sub(self.extent()[axis], place.origin[axis]));
        let mut bits = frame.in_every_row(frame.first_columns(columns));
        if tile.rows > 1 {
            let missing = b.mul_constant(
                b.apply("usub.sat", &[Value::i32(tile.rows), rows]),
                tile.columns.into(),
            );
            bits = b.lshr(bits, b.resize(missing, bits.ty(), false));
        }
        self.likely_full(bits)
    }

    fn region(&self, region: usize, place: Place, mask: Mask) {
        let frame = self.frame;
        let parameters = self.kernel.regions[region].parameters().into_iter();
        let emitter = Emitter {
            frame,
            b: &frame.b,
            tile: frame.tile,
            analysis: &self.analysis.regions[region],
            storage: self.storage,
            place,
            values: RefCell::new(
                parameters.zip(frame.arguments.iter().map(|&a| Wide::uniform(a))).collect(),
            ),
        };
        emit_region(&emitter, mask);
    }
}
