//! Moves the elements of a run, for all lanes, with a few vector accesses and shuffles.
//!
//! The weights of its address say where each lane's elements lie. Lanes at known distances from each
//! other form a *segment*, whose elements are cut into *pieces* that one access moves. That covers
//! consecutive records, the rows of a tile in shared memory, and lanes that are all far apart.

use std::collections::{BTreeMap, HashMap};

use offload_kernel_abi::Isa;

use super::Emitter;
use super::lanes::{Buffer, Recipe};
use super::mask::Mask;
use super::transpose::{Cell, Shuffler, Vector};
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{MAX_RECORD_BYTES, Weights, linear_weights, register_bytes};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Type, Value};

/// A lone access takes this path only if its pieces serve so many lanes each.
const LANES_PER_PIECE: usize = 2;

/// Where the elements of a run lie.
struct Geometry {
    element: Type,
    /// The distance of each field from the anchor, in elements.
    fields: Vec<i64>,
    /// In elements.
    weights: Weights,
    /// The lanes of a unit, and the units in a register; see [`Shuffler`].
    lanes: u32,
    units: u32,
    width: u32,
}

/// Elements that one access moves: `length` from `start`, in the segment of the lane `leader`.
#[derive(Clone, Copy)]
struct Piece {
    leader: u32,
    start: i64,
    length: u32,
}

impl Piece {
    fn cells(self) -> Vec<Cell> {
        (0..self.length).map(|index| (self.leader, self.start + i64::from(index))).collect()
    }
}

impl Geometry {
    /// Bytes and halves move as words where they fill those, which are cheaper to shuffle.
    fn new(run: &Run, weights: Weights, isa: Isa, tile_lanes: u32) -> Self {
        let own = member_type(run.anchor).size() as i64;
        let distances: Vec<_> = run.members.iter().map(|&(distance, _)| distance).collect();
        let fills = |size: &i64| {
            let per_word = (size / own) as usize;
            let is_full = |word: &[i64]| word.len() == per_word && word[per_word - 1] - word[0] == size - own;
            distances.chunks(per_word).all(|word| is_full(word) && (word[0] - distances[0]) % size == 0)
        };
        let size = [4, 2].into_iter().filter(|&size| size > own).find(fills).unwrap_or(own);
        let starts = distances.iter().step_by((size / own) as usize);
        // Without VBMI, AVX-512 too shuffles bytes only within 16.
        let unit_bytes = if isa == Isa::Avx512 && size > 1 { 64 } else { 16 };
        let width = unit_bytes / size as u32;
        let lanes = width.min(tile_lanes);
        Self {
            element: Type::int(8 * size as u32),
            fields: starts.map(|distance| (distance - distances[0]) / size).collect(),
            weights: weights.map(|it| it.filter(|weight| weight % size == 0).map(|it| it / size)),
            lanes,
            units: (register_bytes(isa) / unit_bytes).min(tile_lanes / lanes),
            width,
        }
    }

    /// The first lane of a lane's segment, and the distance from there.
    fn place(&self, lane: u32) -> Cell {
        let bits = self.weights.iter().zip(0..).filter(|&(_, bit)| lane >> bit & 1 == 1);
        bits.fold((0, 0), |(leader, distance), (weight, bit)| match weight {
            Some(weight) => (leader, distance + weight),
            None => (leader | 1 << bit, distance),
        })
    }

    fn cell(&self, field: i64, lane: u32) -> Cell {
        let (leader, distance) = self.place(lane);
        (leader, distance + field)
    }

    /// The places in memory of the first unit, each with the field and the last lane that use it.
    fn users(&self) -> BTreeMap<Cell, Cell> {
        let of_lane = |lane: u32| {
            (0..).zip(&self.fields).map(move |(number, &field)| (self.cell(field, lane), (number, lane.into())))
        };
        (0..self.lanes).flat_map(of_lane).collect()
    }

    /// Pieces for loading. One may take in other bytes, but only between two that are wanted.
    fn windows(&self) -> Vec<Piece> {
        let cells = self.users();
        let (mut pieces, mut next) = (Vec::new(), cells.keys().next().copied());
        while let Some((leader, first)) = next {
            let within = |from: i64, count: i64| cells.range((leader, from)..(leader, from + count));
            let last = within(first, self.width.into()).next_back().map_or(first, |(cell, _)| cell.1);
            let (span, round) = (last - first + 1, ((last - first + 1) as u64).next_power_of_two() as i64);
            let (start, length) = match () {
                () if within(first + round - 1, round).next().is_some() => (first, round),
                () if within(last + 2 - 2 * round, round).next().is_some() => (last + 1 - round, round),
                () => (first, span),
            };
            pieces.push(Piece { leader, start, length: length as u32 });
            next = cells.range((leader, last + 1)..).next().map(|(cell, _)| *cell);
        }
        pieces
    }

    /// Pieces for storing, which cover exactly what is written.
    fn stretches(&self) -> Vec<Piece> {
        let cells: Vec<_> = self.users().into_keys().collect();
        let chains = cells.chunk_by(|low, high| (low.0, low.1 + 1) == *high);
        let piece = |it: &[Cell]| Piece { leader: it[0].0, start: it[0].1, length: it.len() as u32 };
        chains.flat_map(|chain| chain.chunks(self.width as usize)).map(piece).collect()
    }

    fn pieces(&self, access: Value) -> Vec<Piece> {
        if access.is(Opcode::LLVMLoad) { self.windows() } else { self.stretches() }
    }
}

fn member_type(access: Value) -> Type {
    access.memory_access().expect("it is a load or a store").1
}

fn address_of(access: Value) -> Value {
    access.memory_access().expect("it is a load or a store").0
}

/// A run as it is emitted for a whole tile.
struct Transfer<'a> {
    e: &'a Emitter<'a>,
    run: &'a Run,
    geometry: Geometry,
    /// For the anchor's address in each lane.
    addresses: Recipe,
}

impl Emitter<'_> {
    pub fn run(&self, run: &Run, mask: Mask) {
        if mask.is_full() {
            return self.transfer(run, mask);
        }
        let loaded = run.members.iter().zip(self.one_by_one(run, mask));
        loaded.for_each(|(&(_, load), vector)| self.define(load, Wide::Varying(vector)));
    }

    /// Whether a lone access, which is neither uniform nor consecutive, is better off as a run.
    pub fn is_patterned(&self, access: Value, mask: Mask) -> bool {
        mask.is_full() && self.analysis.gains_from_run(access) && {
            let weights = match self.record_stride(access) {
                Some(stride) => linear_weights(stride, true, self.tile.columns),
                None => self.analysis.pattern(address_of(access)).weights,
            };
            let geometry = Geometry::new(&Run::of_one(access), weights, self.frame.isa, self.tile.lanes());
            geometry.pieces(access).len() * LANES_PER_PIECE <= geometry.lanes as usize
        }
    }

    /// The stride that an address is likely to have, unless its pattern says more.
    fn record_stride(&self, access: Value) -> Option<i64> {
        let address = address_of(access);
        let plan = self.analysis.plan(address)?;
        let weights = self.analysis.pattern(address).weights;
        let is_known = weights[..self.tile.columns.ilog2() as usize].iter().all(Option::is_some);
        let stride = plan.strides[&address];
        (!plan.is_doubtful || !is_known && stride.abs() <= MAX_RECORD_BYTES).then_some(stride)
    }

    /// Emits a run for a tile whose lanes are all on.
    pub fn transfer(&self, run: &Run, mask: Mask) {
        let (b, frame, address) = (self.b, self.frame, address_of(run.anchor));
        let guess = self.record_stride(run.anchor).and_then(|_| self.guess(address, mask, |_| true));
        let (weights, addresses, holds) = match guess {
            Some(guess) => {
                let Wide::Linear { ref starts, stride } = guess.addresses else { unreachable!("it is linear") };
                let weights = linear_weights(stride, starts.len() > 1, self.tile.columns);
                (weights, Recipe::new(frame, address.ty(), guess.addresses), guess.holds)
            }
            None => {
                let pattern = self.analysis.pattern(address);
                let mut holds = self.all_hold(&pattern.assumptions, mask);
                if pattern.needs_exact_fit {
                    let spare = b.and(frame.group[0], Value::i32(self.tile.columns - 1));
                    holds = b.and(holds, b.not(b.non_zero(spare)));
                }
                (pattern.weights, self.recipe(address), holds)
            }
        };
        let geometry = Geometry::new(run, weights, frame.isa, self.tile.lanes());
        let is_load = run.anchor.is(Opcode::LLVMLoad);
        if self.analysis.is_scattered(run.anchor) && geometry.pieces(run.anchor).len() >= geometry.lanes as usize {
            self.remark(run.anchor, if is_load { SlowOperation::Gather } else { SlowOperation::Scatter });
        }

        let transfer = Transfer { e: self, run, geometry, addresses };
        let loads = run.members.iter().map(|&(_, load)| load).filter(|_| is_load);
        let results: Vec<_> = loads.clone().map(|load| b.variable(frame.wide_type(load.ty()))).collect();
        let keep = |vectors: Vec<Value>| results.iter().zip(vectors).for_each(|(&it, vector)| b.set(it, vector));
        b.usually(
            b.and(holds, self.all_hold(&run.assumptions, mask)),
            || if is_load { keep(transfer.load()) } else { transfer.store() },
            || keep(self.one_by_one(run, Mask::partial(mask.bits))),
        );
        loads.zip(&results).for_each(|(load, &it)| self.define(load, Wide::Varying(b.get(it))));
    }

    /// The slow way: gathers, scatters, or one loop over the lanes. Returns what it loads.
    fn one_by_one(&self, run: &Run, mask: Mask) -> Vec<Value> {
        let (b, frame, ty) = (self.b, self.frame, member_type(run.anchor));
        let members = run.members.iter().map(|&(_, member)| member);
        if run.anchor.is(Opcode::LLVMLoad) && self.has_gather(ty) {
            let gather = |load: Value| self.gather_from(load.ty(), self.gather_addresses(load.operand(0)), mask);
            return members.map(gather).collect();
        } else if run.anchor.is(Opcode::LLVMStore) && self.has_scatter(ty) {
            members.for_each(|store| self.scatter(store, mask));
            return Vec::new();
        }
        let mut known = HashMap::new();
        let anchor = self.recipe_among(address_of(run.anchor), &mut known);
        let prepare = |&(distance, member): &(i64, Value)| {
            let own = (!run.assumptions.is_empty()).then(|| self.recipe_among(address_of(member), &mut known));
            let buffer = match member.is(Opcode::LLVMLoad) {
                true => Buffer::new(frame, member.ty()),
                false => Buffer::holding(frame, member_type(member), self.vector(member.operand(0))),
            };
            (distance, member, own, buffer)
        };
        let members: Vec<_> = run.members.iter().map(prepare).collect();
        frame.for_each_lane(mask, |lane| {
            let anchor = anchor.read(frame, lane);
            for (distance, member, own, buffer) in &members {
                let address = own.as_ref().map_or_else(|| b.offset(anchor, *distance), |it| it.read(frame, lane));
                match member.is(Opcode::LLVMLoad) {
                    true => buffer.write(frame, lane, b.load(member.ty(), address).aligned(1)),
                    false => _ = b.store(buffer.read(frame, lane), address).aligned(1),
                }
            }
        });
        let loads = members.iter().filter(|(_, member, ..)| member.is(Opcode::LLVMLoad));
        loads.map(|(.., buffer)| buffer.vector(frame)).collect()
    }
}

impl Transfer<'_> {
    fn shuffler(&self) -> Shuffler<'_> {
        Shuffler { b: self.e.b, width: self.geometry.width, units: self.geometry.units }
    }

    /// For each register of a field, the first lanes of its units.
    fn registers(&self) -> Vec<Vec<u32>> {
        let Geometry { lanes, units, .. } = self.geometry;
        let firsts: Vec<_> = (0..self.e.tile.lanes()).step_by(lanes as usize).collect();
        firsts.chunks(units as usize).map(<[u32]>::to_vec).collect()
    }

    /// The address of a piece of the unit that starts with the lane `first`.
    fn address(&self, piece: Piece, first: u32) -> Value {
        let (leader, distance) = self.geometry.place(first | piece.leader);
        let anchor = self.addresses.read(self.e.frame, Value::i32(leader));
        let elements = (distance + piece.start) * self.geometry.element.size() as i64;
        self.e.b.offset(anchor, self.run.members[0].0 + elements)
    }

    /// For each member, its field and the lowest of its bits there.
    fn parts(&self) -> impl Iterator<Item = (Value, usize, i64)> {
        let bits = member_type(self.run.anchor).bits();
        let per_field = (self.geometry.element.bits() / bits) as usize;
        let members = self.run.members.iter().enumerate();
        members.map(move |(index, it)| (it.1, index / per_field, (index % per_field) as i64 * i64::from(bits)))
    }

    fn load(&self) -> Vec<Value> {
        let (b, geometry, shuffler) = (self.e.b, &self.geometry, self.shuffler());
        let pieces = geometry.windows();
        let lanes_of = |&field: &i64| (0..geometry.lanes).map(|lane| geometry.cell(field, lane)).collect();
        let targets: Vec<_> = geometry.fields.iter().map(lanes_of).collect();
        let register = |firsts: &Vec<u32>| {
            let source = |&piece: &Piece| {
                let length = if firsts.len() > 1 { geometry.width } else { piece.length.next_power_of_two() };
                let load = |&first: &u32| {
                    let elements = b.load(geometry.element.vector(piece.length), self.address(piece, first));
                    shuffler.pad(elements.aligned(1), length)
                };
                Vector { value: b.concatenate(&Vec::from_iter(firsts.iter().map(load))), cells: piece.cells() }
            };
            shuffler.rearrange(&Vec::from_iter(pieces.iter().map(source)), &targets)
        };
        let registers: Vec<_> = self.registers().iter().map(register).collect();
        let field = |number: usize| b.concatenate(&Vec::from_iter(registers.iter().map(|it| it[number])));
        let fields: Vec<_> = (0..targets.len()).map(field).collect();
        let member = |(load, field, shift): (Value, usize, i64)| {
            let [bits, own] = [Type::int(load.ty().bits()), load.ty()].map(|ty| self.e.frame.wide_type(ty));
            let shifted = b.lshr(fields[field], fields[field].ty().constant(shift));
            b.bitcast(b.resize(shifted, bits, false), own)
        };
        self.parts().map(member).collect()
    }

    fn store(&self) {
        let (b, frame, geometry) = (self.e.b, self.e.frame, &self.geometry);
        let wide = frame.wide_type(geometry.element);
        let mut fields = vec![wide.zero(); geometry.fields.len()];
        for (store, field, shift) in self.parts() {
            let value = self.e.vector(store.operand(0));
            let bits = b.bitcast(value, frame.wide_type(Type::int(member_type(store).bits())));
            // A part that was never set must not spoil the others.
            let bits = if bits.ty() == wide { bits } else { b.resize(b.freeze(bits), wide, false) };
            fields[field] = b.or(b.shl(bits, wide.constant(shift)), fields[field]);
        }
        let (pieces, users) = (geometry.stretches(), geometry.users());
        let cells_of = |piece: &Piece| piece.cells().iter().map(|cell| users[cell]).collect();
        let targets: Vec<_> = pieces.iter().map(cells_of).collect();
        for firsts in self.registers() {
            let source = |(&field, number): (&Value, u32)| Vector {
                value: b.pick(field, firsts[0]..firsts[0] + geometry.lanes * geometry.units),
                cells: (0..geometry.lanes).map(|lane| (number, lane.into())).collect(),
            };
            let sources: Vec<_> = fields.iter().zip(0..).map(source).collect();
            let vectors = self.shuffler().rearrange(&sources, &targets);
            for (&first, unit) in firsts.iter().zip(0..) {
                for (&piece, &vector) in pieces.iter().zip(&vectors) {
                    let start = unit * geometry.width;
                    let elements = b.pick(vector, start..start + piece.length);
                    b.store(elements, self.address(piece, first)).aligned(1);
                }
            }
        }
    }
}
