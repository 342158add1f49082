//! Moves the elements of a run, for all lanes, with a few vector accesses and shuffles.

use std::ops::Range;

use super::Emitter;
use super::geometry::{Geometry, Piece};
use super::lanes::Recipe;
use super::transpose::{Shuffler, Vector};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Type, Value};

/// A run as it is emitted for a whole tile.
pub struct Transfer<'a> {
    pub e: &'a Emitter<'a>,
    pub run: &'a Run,
    pub geometry: Geometry,
    /// For the anchor's address in each lane.
    pub addresses: Recipe,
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
    pub fn bits(&self) -> Type {
        Type::int(self.run.member_type().bits())
    }

    /// The members that make up a record, if each row of the tile has consecutive ones. A run of loads may
    /// have several, which reach into its neighbours' as a stencil does.
    pub fn records(&self) -> Vec<Range<usize>> {
        let (members, size) = (&self.run.members, self.run.member_type().size() as i64);
        let (_, elements) = self.geometry.place(1);
        let follows = |lane: u32| self.geometry.place(lane) == (0, i64::from(lane) * elements);
        let fields = elements * self.geometry.element.size() as i64 / size;
        if fields < 2 || !(0..self.e.tile.columns).all(follows) {
            return Vec::new();
        }
        let has_no_gap = |record: &Range<usize>| {
            let last = members.get(record.end - 1);
            last.is_some_and(|last| last.0 - members[record.start].0 == (fields - 1) * size)
        };
        (0..members.len()).map(|first| first..first + fields as usize).filter(has_no_gap).collect()
    }

    fn row_addresses(&self) -> impl Iterator<Item = Value> {
        let (tile, first) = (self.e.tile, Piece { leader: 0, start: 0, length: 1 });
        (0..tile.rows).map(move |row| self.address(first, row * tile.columns))
    }

    pub fn load_records(&self, record: Range<usize>) -> Value {
        let (b, members) = (self.e.b, &self.run.members);
        let row = self.bits().vector(record.len() as u32 * self.e.tile.columns);
        let load =
            |start| b.load(row, b.offset(start, members[record.start].0 - members[0].0)).aligned(1);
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

    pub fn store(&self) {
        if self.records().contains(&(0..self.run.members.len()))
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
