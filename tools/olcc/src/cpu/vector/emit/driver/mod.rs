//! Emits a vector entry point: the loops over groups and over tiles.

mod resume;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::offset_of;

use offload_kernel_abi::{Isa, Layout, MAX_GROUP_THREADS, Thread, Tile, Warp};

use super::control::emit_region;
use super::frame::{add_function, read_axes};
use super::mask::{Coverage, Mask};
use super::storage::Storage;
use super::wide::Wide;
use super::{Emitter, Frame, TileInstance};
use crate::Remark;
use crate::cpu::primitive::Primitive;
use crate::cpu::scalar::Kernel;
use crate::cpu::vector::analysis::slots::KernelAnalysis;
use crate::cpu::vector::budget::Budget;
use crate::cpu::vector::prepare::Prepared;
use crate::cpu::vector::schedule::Schedule;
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
    budget: Budget,
) -> Emitted {
    let entry = add_function(module, symbol, prepared, &[Type::int(64)]);
    entry.0.set_linkage(Linkage::LLVMExternalLinkage);
    let frame = Frame::new(entry, kernel, prepared, tile, isa);
    let analysis = KernelAnalysis::new(prepared, tile);
    // From the loop that resumes lanes, LLVM would hoist the work of regions that hardly ever run.
    let are_apart = prepared.has_stops()
        || prepared.regions.len() > MAX_REGIONS_TOGETHER
        || prepared.regions.iter().map(|it| it.blocks().len()).sum::<usize>() > MAX_BLOCKS_TOGETHER;
    let storage = Storage::new(&frame, prepared, &analysis, are_apart);
    let schedule = |region| Schedule::new(region, &analysis.slots, tile, isa);
    let driver = Driver {
        schedules: &Vec::from_iter(analysis.regions.iter().map(schedule)),
        frame: &frame,
        source: kernel,
        kernel: prepared,
        analysis: &analysis,
        storage: &storage,
        are_apart,
        budget,
    };
    driver.groups(read_axes(&frame.b, frame.thread, Primitive::GroupId), entry.parameters()[3]);
    frame.b.finish(None);
    Emitted { tile_bytes: storage.tile_bytes as u32, remarks: frame.remarks.take() }
}

/// With more regions or blocks, each region gets a function of its own, since LLVM takes time quadratic in the
/// number of a function's loops.
const MAX_REGIONS_TOGETHER: usize = 24;
const MAX_BLOCKS_TOGETHER: usize = 256;

/// The most groups that run as one strip, where that takes no memory.
const STRIP_GROUPS: u32 = 64;

/// Steps through a box, the first axis fastest, without a branch.
struct Odometer<const AXES: usize> {
    position: [Value; AXES],
    limits: [Value; AXES],
}

impl<const AXES: usize> Odometer<AXES> {
    fn new(b: &Builder, start: [Value; AXES], limits: [Value; AXES]) -> Self {
        let position = start.map(|start| {
            let variable = b.variable(start.ty());
            b.set(variable, start);
            variable
        });
        Self { position, limits }
    }

    fn read(&self, b: &Builder) -> [Value; AXES] {
        self.position.map(|variable| b.get(variable))
    }

    fn advance(&self, b: &Builder, steps: [Value; AXES]) {
        let mut carry = Value::bool(true);
        for ((variable, step), limit) in self.position.into_iter().zip(steps).zip(self.limits) {
            // An axis of one step stays at zero, and passes the carry on.
            if step != limit {
                let moved = b.add(b.get(variable), b.select(carry, step, step.ty().zero()));
                carry = b.not(b.below(moved, limit));
                b.set(variable, b.select(carry, limit.ty().zero(), moved));
            }
        }
    }
}

/// Neighbouring groups along x that run as if they were one wide group.
#[derive(Clone, Copy)]
struct Strip {
    first: [Value; 3],
    length: Value,
}

struct Driver<'a> {
    frame: &'a Frame,
    source: &'a Kernel,
    kernel: &'a Prepared,
    analysis: &'a KernelAnalysis,
    schedules: &'a [Schedule],
    storage: &'a Storage,
    /// Whether the regions after the first are functions of their own.
    are_apart: bool,
    budget: Budget,
}

impl Driver<'_> {
    /// Runs `count` groups from `first` on.
    fn groups(&self, first: [Value; 3], count: Value) {
        let (b, grid, one) = (&self.frame.b, self.frame.grid, Value::i32(1));
        let (groups, left) = (Odometer::new(b, first, grid), b.variable(count.ty()));
        b.set(left, count);
        let longest = match self.kernel.interleaves_groups {
            true => b.load(
                count.ty(),
                b.offset(self.frame.thread, offset_of!(Thread, strip_groups) as i64),
            ),
            false => Value::i64(STRIP_GROUPS.into()),
        };
        b.repeat(|| {
            let first = groups.read(b);
            let length = if self.runs_in_strips() {
                let most = b.apply("umin", &[b.get(left), longest]);
                b.apply("umin", &[b.resize(most, one.ty(), false), b.sub(grid[0], first[0])])
            } else {
                one
            };
            self.strip(Strip { first, length });
            groups.advance(b, [length, one, one]);
            b.set(left, b.sub(b.get(left), b.resize(length, count.ty(), false)));
            b.non_zero(b.get(left))
        });
    }

    /// A kernel that streams through an image touches a cache line or two of each row in a group,
    /// which defeats prefetching. Running its groups side by side gives it long rows instead.
    fn runs_in_strips(&self) -> bool {
        let [analysis] = &self.analysis.regions[..] else { return self.kernel.interleaves_groups };
        let calls = |wanted: Primitive| self.kernel.instructions().any(|i| wanted.is_called_by(i));
        calls(Primitive::ThreadId(1))
            && !(calls(Primitive::Shared)
                || calls(Primitive::DynamicShared)
                || self.kernel.makes_calls)
            && analysis.cfg.loops.is_empty()
            && !self.kernel.instructions().any(|instruction| analysis.is_scattered(instruction))
    }

    fn strip(&self, strip: Strip) {
        let frame = self.frame;
        self.storage.start_group(frame);
        (0..3).for_each(|axis| self.publish_group(axis, strip.first[axis]));
        self.for_each_tile(strip, |instance| {
            if self.storage.tracks_threads {
                Storage::set_parked(frame, instance, frame.mask_type().zero());
            }
            if self.kernel.has_stops() {
                let header = Type::int(32).array(offset_of!(Warp, stops) as u64 / 4);
                frame.b.store(header.zero(), instance.scratch);
            }
            self.region(0, instance, self.threads_in(instance));
        });
        if self.kernel.regions.len() > 1 {
            self.later_regions(strip);
        }
    }

    /// Keeps the id where the runtime looks after a bad access.
    fn publish_group(&self, axis: usize, id: Value) {
        let (b, field) = (&self.frame.b, offset_of!(Thread, group_id) + 4 * axis);
        b.store(id, b.offset(self.frame.thread, field as i64)).set_volatile(true);
    }

    fn likely_full(&self, bits: Value) -> Mask {
        let is_last_resort = self.budget.is_last_resort(self.frame.tile);
        Mask { bits, coverage: if is_last_resort { Coverage::Partial } else { Coverage::Untested } }
    }

    /// The box that tiles cover.
    fn extent(&self) -> [Value; 3] {
        let (b, [x, y, z]) = (&self.frame.b, self.frame.group);
        match self.frame.tile.layout {
            Layout::Flat => [b.mul(b.mul(x, y), z), Value::i32(1), Value::i32(1)],
            _ => [x, y, z],
        }
    }

    fn for_each_tile(&self, strip: Strip, body: impl FnOnce(TileInstance)) {
        let (b, tile, [x, y, z]) = (&self.frame.b, self.frame.tile, self.extent());
        let (limits, steps) = ([x, strip.length, y, z], [tile.columns, 1, tile.rows, 1]);
        let along = |(&limit, step): (&Value, u32)| {
            b.udiv(b.add_constant(limit, i64::from(step) - 1), Value::i32(step))
        };
        let count = limits
            .iter()
            .zip(steps)
            .map(along)
            .fold(Value::i32(1), |count, more| b.mul(count, more));
        let tiles = Odometer::new(b, [Value::i32(0); 4], limits);
        let stride = if self.kernel.regions.len() > 1 { self.storage.tile_bytes } else { 0 };
        b.count(b.resize(count, Type::int(64), false), 1, |index| {
            let scratch = b.index(Type::int(8).array(stride), self.frame.scratch, index);
            let [x, group, y, z] = tiles.read(b);
            // The mask changes nothing, but tells LLVM that ids are small and aligned.
            let origin = [(x, tile.columns), (y, tile.rows), (z, 1)]
                .map(|(id, step)| b.and(id, Value::i32(MAX_GROUP_THREADS - step)));
            let group_id = [b.add(strip.first[0], group), strip.first[1], strip.first[2]];
            if self.runs_in_strips() {
                self.publish_group(0, group_id[0]);
            }
            body(TileInstance { group_id, origin, scratch, shared: self.shared_of(group) });
            tiles.advance(b, steps.map(Value::i32));
        });
    }

    /// The shared memory of the strip's `group`th group.
    fn shared_of(&self, group: Value) -> Value {
        let (frame, b, long) = (self.frame, &self.frame.b, Type::int(64));
        if !self.kernel.interleaves_groups {
            return frame.shared;
        }
        let pitch = b.load(long, b.offset(frame.thread, offset_of!(Thread, shared_pitch) as i64));
        // The mask changes nothing, but tells LLVM that the result is aligned.
        let pitch = b.and(pitch, long.constant(-128));
        b.index(Type::int(8), frame.shared, b.mul(pitch, b.resize(group, long, false)))
    }

    /// The lanes of a tile that lie within the group.
    fn threads_in(&self, instance: TileInstance) -> Mask {
        let (frame, b, tile) = (self.frame, &self.frame.b, self.frame.tile);
        if tile.fits_exactly() {
            return frame.full_mask();
        }
        let [columns, rows] = [0, 1].map(|axis| b.sub(self.extent()[axis], instance.origin[axis]));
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

    fn region(&self, region: usize, instance: TileInstance, mask: Mask) {
        let frame = self.frame;
        let parameters = self.kernel.regions[region].parameters().into_iter();
        let emitter = Emitter {
            frame,
            b: &frame.b,
            tile: frame.tile,
            analysis: &self.analysis.regions[region],
            storage: self.storage,
            instance,
            budget: self.budget,
            records: RefCell::default(),
            values: RefCell::new(
                parameters.zip(frame.arguments.iter().map(|&a| Wide::uniform(a))).collect(),
            ),
        };
        emit_region(&emitter, &self.schedules[region], self.budget.copies(), mask);
    }
}
