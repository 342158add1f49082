//! Moves the elements of a run, for all lanes, with a few vector accesses and shuffles.

use std::ops::Range;

use super::Emitter;
use super::geometry::{Geometry, Piece};
use super::mask::Mask;
use super::spacing::Leaders;
use super::transpose::{Shuffler, Vector};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Type, Value};

/// The most lanes whose records one access moves.
const MAX_BATCH: u32 = 16;

/// A run as it is emitted for a whole tile.
pub struct Transfer<'a> {
    pub e: &'a Emitter<'a>,
    pub run: &'a Run,
    pub geometry: Geometry,
    pub leaders: Leaders<'a>,
    /// Unless it is full, the elements must have masked moves.
    pub mask: Mask,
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
        let anchor = (self.leaders)(leader);
        let elements = (distance + piece.start) * self.geometry.element.size() as i64;
        self.e.b.offset(anchor, self.run.members[0].0 + elements)
    }

    /// An integer of the members' size.
    pub fn bits(&self) -> Type {
        Type::int(self.run.member_type().bits())
    }

    /// Moves `count` elements. Each is for the lanes that `users` gives, as bits from the lane `first` on.
    fn access(
        &self,
        address: Value,
        stored: Option<Value>,
        count: u32,
        first: u32,
        users: impl Fn(u32) -> u32,
    ) -> Value {
        let (b, bits, ty) = (self.e.b, self.mask.bits, self.geometry.element.vector(count));
        let flags = || {
            let on = self.e.frame.some_bits(bits, first, 32);
            let users = Vec::from_iter((0..count).map(|index| Value::i32(users(index))));
            b.non_zero(b.and(b.splat(on, count), Value::vector(&users)))
        };
        match (stored.map(|it| b.bitcast(it, ty)), self.mask.is_full()) {
            (None, true) => b.load(ty, address).aligned(1),
            (None, false) => b.masked("load", ty, address, 1, &[flags(), ty.zero()]),
            (Some(elements), true) => b.store(elements, address).aligned(1),
            (Some(elements), false) => b.masked("store", ty, address, 1, &[elements, flags()]),
        }
    }

    fn access_piece(&self, piece: Piece, first: u32, stored: Option<Value>) -> Value {
        let users =
            |at: u32| self.geometry.lanes_using((piece.leader, piece.start + i64::from(at)));
        self.access(self.address(piece, first), stored, piece.length, first, users)
    }

    /// The members that make up a record: as many as lie between one lane and the next, or else all. A run of
    /// loads may have several, which reach into its neighbours' as a stencil does.
    pub fn records(&self) -> Vec<Range<usize>> {
        let (members, size) = (&self.run.members, self.run.member_type().size() as i64);
        let (_, elements) = self.geometry.place(1);
        let fields = match elements * self.geometry.element.size() as i64 / size {
            fields if (1..members.len() as i64).contains(&fields) => fields as usize,
            _ => members.len(),
        };
        let has_no_gap = |record: &Range<usize>| {
            let span = |last: &(i64, Value)| last.0 - members[record.start].0;
            members.get(record.end - 1).is_some_and(|it| span(it) == (fields as i64 - 1) * size)
        };
        let records = (0..members.len()).map(|first| first..first + fields);
        records.filter(|record| fields > 1 && has_no_gap(record)).collect()
    }

    /// Moves a record of each lane, in batches of the lanes whose records follow each other. Both `stored`
    /// and the result have all fields of one lane, and then those of the next.
    fn access_records(&self, record: Range<usize>, stored: Option<Value>) -> Vec<Value> {
        let (b, geometry, members) = (self.e.b, &self.geometry, &self.run.members);
        let (fields, bytes) = (record.len() as u32, self.run.member_type().size() as u32);
        let elements = fields * bytes / geometry.element.size() as u32;
        let follows = |&lane: &u32| geometry.place(lane) == (0, (lane * elements).into());
        let longest = MAX_BATCH.min(self.e.tile.columns);
        let batch = 1 << (0..longest).take_while(follows).count().ilog2();
        let offset = members[record.start].0 - members[0].0;
        let access = |first: u32| {
            let start = self.address(Piece { leader: 0, start: 0, length: 1 }, first);
            let stored = stored.map(|it| b.pick(it, first * fields..(first + batch) * fields));
            let users = |index: u32| 1u32 << (index / elements);
            self.access(b.offset(start, offset), stored, batch * elements, first, users)
        };
        (0..self.e.tile.lanes()).step_by(batch as usize).map(access).collect()
    }

    pub fn load_records(&self, record: Range<usize>) -> Value {
        let (b, ty) = (self.e.b, self.bits().vector(record.len() as u32 * self.e.tile.lanes()));
        b.bitcast(b.concatenate(&self.access_records(record, None)), ty)
    }

    pub fn store_records(&self, elements: Value) {
        self.access_records(0..self.run.members.len(), Some(elements));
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

    /// Returns a vector for each field.
    pub fn load(&self) -> Vec<Value> {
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
                let load = |&first| shuffler.pad(self.access_piece(piece, first, None), length);
                Vector {
                    value: b.concatenate(&Vec::from_iter(firsts.iter().map(load))),
                    cells: piece.cells(),
                }
            };
            shuffler.rearrange(&Vec::from_iter(pieces.iter().map(source)), &targets)
        };
        let registers: Vec<_> = self.registers().iter().map(register).collect();
        let count = geometry.fields_of_lane();
        let field = |number: usize| {
            let of_row = |field: usize| registers.iter().map(move |it: &Vec<Value>| it[field]);
            b.concatenate(&Vec::from_iter((number..targets.len()).step_by(count).flat_map(of_row)))
        };
        (0..count).map(field).collect()
    }

    /// The members' values.
    pub fn split(&self, fields: &[Value]) -> Vec<Value> {
        let b = self.e.b;
        let member = |(load, field, shift): (Value, usize, i64)| {
            let shifted = b.lshr(fields[field], fields[field].ty().constant(shift));
            self.e.frame.low_bits(load.ty(), shifted)
        };
        self.parts().map(member).collect()
    }

    /// The fields that the members' values make up.
    pub fn join(&self) -> Vec<Value> {
        let (b, frame, geometry) = (self.e.b, self.e.frame, &self.geometry);
        let wide = frame.wide_type(geometry.element);
        let mut fields = vec![wide.zero(); geometry.fields_of_lane()];
        for (store, field, shift) in self.parts() {
            let value = self.e.vector(store.operand(0));
            let bits = b.bitcast(value, frame.wide_type(Type::int(store.operand(0).ty().bits())));
            // A part that was never set must not spoil the others.
            let bits = if bits.ty() == wide { bits } else { b.resize(b.freeze(bits), wide, false) };
            fields[field] = b.or(b.shl(bits, wide.constant(shift)), fields[field]);
        }
        fields
    }

    pub fn store(&self, fields: &[Value]) {
        let (b, frame, geometry) = (self.e.b, self.e.frame, &self.geometry);
        let of_row = |row| fields.iter().map(move |&field| frame.row_of(field, row));
        let fields = match geometry.rows {
            1 => fields.to_vec(),
            rows => (0..rows).flat_map(of_row).collect(),
        };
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
                    self.access_piece(piece, first, Some(elements));
                }
            }
        }
    }
}
