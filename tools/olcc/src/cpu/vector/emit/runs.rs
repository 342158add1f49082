//! Moves the elements of a run, for all lanes, with a few vector accesses and shuffles.

use std::collections::HashMap;

use super::Emitter;
use super::elementwise::Records;
use super::geometry::{Geometry, Piece};
use super::lanes::{Buffer, Recipe};
use super::mask::Mask;
use super::transpose::{Shuffler, Vector};
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::linear_weights;
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Type, Value};

/// A lone access takes this path only if its pieces serve so many lanes each.
const LANES_PER_PIECE: usize = 2;
/// With a longer stride, no piece serves two lanes.
const MAX_RECORD_STRIDE: i64 = 64;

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
            let geometry = Geometry::new(&Run::of_one(access), weights, self.frame.isa, self.tile);
            geometry.pieces(access).len() * LANES_PER_PIECE
                <= (geometry.lanes * geometry.rows) as usize
        }
    }

    /// The stride that an address is likely to have, unless its pattern says more.
    fn record_stride(&self, access: Value) -> Option<i64> {
        let address = address_of(access);
        let plan = self.analysis.plan(address)?;
        let weights = self.analysis.pattern(address).weights;
        let is_known = weights[..self.tile.columns.ilog2() as usize].iter().all(Option::is_some);
        let stride = plan.strides[&address];
        (stride.abs() <= MAX_RECORD_STRIDE && !(plan.is_doubtful && is_known)).then_some(stride)
    }

    /// Emits a run for a tile whose lanes are all on.
    pub fn transfer(&self, run: &Run, mask: Mask) {
        let (b, frame, address) = (self.b, self.frame, address_of(run.anchor));
        let guess =
            self.record_stride(run.anchor).and_then(|_| self.guess(address, mask, |_| true));
        let (weights, addresses, holds) = match guess {
            Some(guess) => {
                let Wide::Linear { ref starts, stride } = guess.addresses else {
                    unreachable!("it is linear")
                };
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
        let geometry = Geometry::new(run, weights, frame.isa, self.tile);
        let is_load = run.anchor.is(Opcode::LLVMLoad);
        if self.analysis.is_scattered(run.anchor)
            && geometry.pieces(run.anchor).len() >= geometry.lanes as usize
        {
            self.remark(
                run.anchor,
                if is_load { SlowOperation::Gather } else { SlowOperation::Scatter },
            );
        }

        let transfer = Transfer { e: self, run, geometry, addresses };
        let holds = b.and(holds, self.all_hold(&run.assumptions, mask));
        let slowly = || self.one_by_one(run, Mask::partial(mask.bits));
        if !is_load {
            return b.usually(holds, || transfer.store(), || drop(slowly()));
        }
        // Each field, and then the records in the order of memory. LLVM drops the form that is not used.
        let (loads, fields) = (run.accesses(), transfer.record_fields().unwrap_or(usize::MAX));
        let is_record = |&first: &usize| transfer.are_adjacent(first, fields);
        let firsts: Vec<_> = (0..loads.len()).filter(is_record).collect();
        let all = |_| transfer.bits().vector(fields as u32 * self.tile.lanes());
        let types =
            loads.iter().map(|load| frame.wide_type(load.ty())).chain(firsts.iter().map(all));
        let results: Vec<_> = types.map(|ty| b.variable(ty)).collect();
        let keep = |vectors: &[Value], records: &dyn Fn(usize) -> Value| {
            let all = vectors.iter().copied().chain(firsts.iter().map(|&first| records(first)));
            results.iter().zip(all).for_each(|(&it, vector)| b.set(it, vector));
        };
        b.usually(
            holds,
            || keep(&transfer.load(), &|first| transfer.load_records(first, fields)),
            || {
                let vectors = slowly();
                let bits = |&it: &Value| b.bitcast(it, frame.wide_type(transfer.bits()));
                let bits: Vec<_> = vectors.iter().map(bits).collect();
                keep(&vectors, &|first| self.interleave(&bits[first..first + fields]))
            },
        );
        loads
            .iter()
            .zip(&results)
            .for_each(|(&load, &it)| self.define(load, Wide::Varying(b.get(it))));
        for (first, &records) in firsts.iter().copied().zip(&results[loads.len()..]) {
            let records =
                Records { loads: loads[first..first + fields].to_vec(), elements: b.get(records) };
            self.records.borrow_mut().insert(loads[first], records);
        }
    }

    /// The slow way: gathers, scatters, or one loop over the lanes. Returns what it loads.
    fn one_by_one(&self, run: &Run, mask: Mask) -> Vec<Value> {
        let (b, frame, ty) = (self.b, self.frame, run.member_type());
        let members = run.members.iter().map(|&(_, member)| member);
        if run.anchor.is(Opcode::LLVMLoad) && self.has_gather(ty) {
            let gather = |load: Value| {
                self.gather_from(load.ty(), self.gather_addresses(load.operand(0)), mask)
            };
            return members.map(gather).collect();
        } else if run.anchor.is(Opcode::LLVMStore) && self.has_scatter(ty) {
            members.for_each(|store| self.scatter(store, mask));
            return Vec::new();
        }
        let mut known = HashMap::new();
        let anchor = self.recipe_among(address_of(run.anchor), &mut known);
        let prepare = |&(distance, member): &(i64, Value)| {
            let own = (!run.assumptions.is_empty())
                .then(|| self.recipe_among(address_of(member), &mut known));
            let buffer = match member.is(Opcode::LLVMLoad) {
                true => Buffer::new(frame, member.ty()),
                false => {
                    Buffer::holding(frame, member.operand(0).ty(), self.vector(member.operand(0)))
                }
            };
            (distance, member, own, buffer)
        };
        let members: Vec<_> = run.members.iter().map(prepare).collect();
        frame.for_each_lane(mask, |lane| {
            let anchor = anchor.read(frame, lane);
            for (distance, member, own, buffer) in &members {
                let address = own
                    .as_ref()
                    .map_or_else(|| b.offset(anchor, *distance), |it| it.read(frame, lane));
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
        let Geometry { lanes, units, rows, .. } = self.geometry;
        let firsts: Vec<_> = (0..self.e.tile.lanes() / rows).step_by(lanes as usize).collect();
        firsts.chunks(units as usize).map(<[u32]>::to_vec).collect()
    }

    /// The address of a piece of the unit that starts with the lane `first`.
    fn address(&self, piece: Piece, first: u32) -> Value {
        let (leader, distance) = self.geometry.place(first | piece.leader);
        let anchor = self.addresses.read(self.e.frame, Value::i32(leader));
        let elements = (distance + piece.start) * self.geometry.element.size() as i64;
        self.e.b.offset(anchor, self.run.members[0].0 + elements)
    }

    /// An integer of the members' size.
    fn bits(&self) -> Type {
        Type::int(self.run.member_type().bits())
    }

    /// The members in a record, if each row of the tile has consecutive ones. A run of loads may reach
    /// into its neighbours' records, as a stencil does.
    fn record_fields(&self) -> Option<usize> {
        let (element, size) = (self.geometry.element.size(), self.run.member_type().size());
        let (_, elements) = self.geometry.place(1);
        let follows = |lane: u32| self.geometry.place(lane) == (0, i64::from(lane) * elements);
        let fields = usize::try_from(elements * (element / size) as i64).ok()?;
        (fields > 1 && (0..self.e.tile.columns).all(follows)).then_some(fields)
    }

    /// Whether there are `count` members from the one numbered `first` on, with no gap.
    fn are_adjacent(&self, first: usize, count: usize) -> bool {
        let (members, size) = (&self.run.members[first..], self.run.member_type().size() as i64);
        members
            .get(count - 1)
            .is_some_and(|last| last.0 - members[0].0 == (count as i64 - 1) * size)
    }

    fn row_addresses(&self) -> impl Iterator<Item = Value> {
        let (tile, first) = (self.e.tile, Piece { leader: 0, start: 0, length: 1 });
        (0..tile.rows).map(move |row| self.address(first, row * tile.columns))
    }

    fn load_records(&self, first: usize, fields: usize) -> Value {
        let (b, members) = (self.e.b, &self.run.members);
        let row = self.bits().vector(fields as u32 * self.e.tile.columns);
        let load = |start| b.load(row, b.offset(start, members[first].0 - members[0].0)).aligned(1);
        b.concatenate(&Vec::from_iter(self.row_addresses().map(load)))
    }

    fn store_records(&self, elements: Value) {
        let length = elements.ty().length() / self.e.tile.rows;
        for (address, row) in self.row_addresses().zip(0..) {
            self.e
                .b
                .store(self.e.b.pick(elements, row * length..(row + 1) * length), address)
                .aligned(1);
        }
    }

    /// For each member, its field and the lowest of its bits there.
    fn parts(&self) -> impl Iterator<Item = (Value, usize, i64)> {
        let bits = self.run.member_type().bits();
        let per_field = (self.geometry.element.bits() / bits) as usize;
        let members = self.run.members.iter().enumerate();
        members.map(move |(index, it)| {
            (it.1, index / per_field, (index % per_field) as i64 * i64::from(bits))
        })
    }

    fn load(&self) -> Vec<Value> {
        let (b, geometry, shuffler) = (self.e.b, &self.geometry, self.shuffler());
        let pieces = geometry.windows();
        let lanes_of =
            |&field: &i64| (0..geometry.lanes).map(|lane| geometry.cell(field, lane)).collect();
        let targets: Vec<_> = geometry.fields.iter().map(lanes_of).collect();
        let register = |firsts: &Vec<u32>| {
            let source = |&piece: &Piece| {
                let length = if firsts.len() > 1 {
                    geometry.width
                } else {
                    piece.length.next_power_of_two()
                };
                let load = |&first: &u32| {
                    let elements =
                        b.load(geometry.element.vector(piece.length), self.address(piece, first));
                    shuffler.pad(elements.aligned(1), length)
                };
                Vector {
                    value: b.concatenate(&Vec::from_iter(firsts.iter().map(load))),
                    cells: piece.cells(),
                }
            };
            shuffler.rearrange(&Vec::from_iter(pieces.iter().map(source)), &targets)
        };
        let registers: Vec<_> = self.registers().iter().map(register).collect();
        let count = targets.len() / geometry.rows as usize;
        let field = |number: usize| {
            let of_row = |field: usize| registers.iter().map(move |it: &Vec<Value>| it[field]);
            b.concatenate(&Vec::from_iter((number..targets.len()).step_by(count).flat_map(of_row)))
        };
        let fields: Vec<_> = (0..count).map(field).collect();
        let member = |(load, field, shift): (Value, usize, i64)| {
            let [bits, own] =
                [Type::int(load.ty().bits()), load.ty()].map(|ty| self.e.frame.wide_type(ty));
            let shifted = b.lshr(fields[field], fields[field].ty().constant(shift));
            b.bitcast(b.resize(shifted, bits, false), own)
        };
        self.parts().map(member).collect()
    }

    fn store(&self) {
        if self.record_fields() == Some(self.run.members.len())
            && let Some(elements) = self.e.elementwise(&self.run.accesses())
        {
            return self.store_records(elements);
        }
        let (b, frame, geometry) = (self.e.b, self.e.frame, &self.geometry);
        let wide = frame.wide_type(geometry.element);
        let mut fields = vec![wide.zero(); geometry.fields.len() / geometry.rows as usize];
        for (store, field, shift) in self.parts() {
            let value = self.e.vector(store.operand(0));
            let bits = b.bitcast(value, frame.wide_type(Type::int(store.operand(0).ty().bits())));
            // A part that was never set must not spoil the others.
            let bits = if bits.ty() == wide { bits } else { b.resize(b.freeze(bits), wide, false) };
            fields[field] = b.or(b.shl(bits, wide.constant(shift)), fields[field]);
        }
        if geometry.rows > 1 {
            let of_row = |row| fields.iter().map(move |&field| frame.row_of(field, row));
            fields = (0..geometry.rows).flat_map(of_row).collect();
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
