//! Works out which vector accesses move the elements of a run.
//!
//! The weights of its address say where each lane's elements lie. Lanes at known distances from each
//! other form a *segment*, whose elements are cut into *pieces* that one access moves. That covers
//! consecutive records, the rows of a tile in shared memory, and lanes that are all far apart.

use std::collections::BTreeMap;

use offload_kernel_abi::{Isa, Tile};

use super::transpose::Cell;
use crate::cpu::vector::analysis::{Weights, register_bytes};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Type};

/// Where the elements of a run lie.
pub struct Geometry {
    pub element: Type,
    /// The distance of each field from the run's start, in elements.
    pub fields: Vec<i64>,
    /// How many rows of the tile count as further fields of the first. That is all of them if they
    /// follow each other in memory, as in `a[x * n + y]`.
    pub rows: u32,
    /// In elements.
    weights: Weights,
    /// The lanes of a unit, and the units in a register; see [`Shuffler`].
    pub lanes: u32,
    pub units: u32,
    pub width: u32,
}

/// Elements that one access moves: `length` from `start`, in the segment of the lane `leader`.
#[derive(Clone, Copy)]
pub struct Piece {
    pub leader: u32,
    pub start: i64,
    pub length: u32,
}

impl Piece {
    pub fn cells(self) -> Vec<Cell> {
        (0..self.length).map(|index| (self.leader, self.start + i64::from(index))).collect()
    }
}

impl Geometry {
    /// Bytes and halves move as words where they fill those, which are cheaper to shuffle.
    pub fn new(run: &Run, weights: Weights, isa: Isa, tile: Tile) -> Self {
        let own = run.member_type().size() as i64;
        let distances: Vec<_> = run.members.iter().map(|&(distance, _)| distance).collect();
        let fills = |size: &i64| {
            let per_word = (size / own) as usize;
            let is_full =
                |word: &[i64]| word.len() == per_word && word[per_word - 1] - word[0] == size - own;
            distances
                .chunks(per_word)
                .all(|word| is_full(word) && (word[0] - distances[0]) % size == 0)
        };
        let size = [4, 2].into_iter().filter(|&size| size > own).find(fills).unwrap_or(own);
        let starts = distances.iter().step_by((size / own) as usize);
        let mut fields: Vec<_> = starts.map(|distance| (distance - distances[0]) / size).collect();
        let weights = weights.map(|it| it.filter(|weight| weight % size == 0).map(|it| it / size));

        let (length, first_row_bit) = (fields[fields.len() - 1] + 1, tile.columns.ilog2() as usize);
        let follow = (0..tile.rows.ilog2())
            .all(|bit| weights[first_row_bit + bit as usize] == Some(length << bit));
        let rows = if follow { tile.rows } else { 1 };
        fields = (0..i64::from(rows))
            .flat_map(|row| fields.iter().map(move |it| row * length + it))
            .collect();
        let tile_lanes = tile.lanes() / rows;

        // Whole registers pay only where a lane or its neighbours fill more than 16 bytes. Without VBMI,
        // even AVX-512 shuffles bytes only within those.
        let bytes = length * i64::from(rows) * size;
        let is_close = weights[..4].iter().flatten().any(|weight| weight.abs() * size <= 64);
        let fills_register = size > 1 && i64::from(tile_lanes) * size >= 64;
        let unit_bytes =
            if isa == Isa::Avx512 && fills_register && (bytes > 16 || is_close) { 64 } else { 16 };
        let width = unit_bytes / size as u32;
        let lanes = width.min(tile_lanes);
        let units = (register_bytes(isa) / unit_bytes).min(tile_lanes / lanes);
        Self { element: Type::int(8 * size as u32), fields, rows, weights, lanes, units, width }
    }

    /// How many of the fields are a lane's own, and not those of other rows.
    pub fn fields_of_lane(&self) -> usize {
        self.fields.len() / self.rows as usize
    }

    /// The first lane of a lane's segment, and the distance from there.
    pub fn place(&self, lane: u32) -> Cell {
        let bits = self.weights.iter().zip(0..).filter(|&(_, bit)| lane >> bit & 1 == 1);
        bits.fold((0, 0), |(leader, distance), (weight, bit)| match weight {
            Some(weight) => (leader, distance + weight),
            None => (leader | 1 << bit, distance),
        })
    }

    pub fn cell(&self, field: i64, lane: u32) -> Cell {
        let (leader, distance) = self.place(lane);
        (leader, distance + field)
    }

    /// The places in memory of the first unit, each with the field and the last lane that use it.
    pub fn users(&self) -> BTreeMap<Cell, Cell> {
        let of_lane = |lane: u32| {
            (0..)
                .zip(&self.fields)
                .map(move |(number, &field)| (self.cell(field, lane), (number, lane.into())))
        };
        (0..self.lanes).flat_map(of_lane).collect()
    }

    /// Pieces for loading. One may take in other bytes, but only between two that are wanted.
    pub fn windows(&self) -> Vec<Piece> {
        let cells = self.users();
        let (mut pieces, mut next) = (Vec::new(), cells.keys().next().copied());
        while let Some((leader, first)) = next {
            let within =
                |from: i64, count: i64| cells.range((leader, from)..(leader, from + count));
            let last =
                within(first, self.width.into()).next_back().map_or(first, |(cell, _)| cell.1);
            let (span, round) =
                (last - first + 1, ((last - first + 1) as u64).next_power_of_two() as i64);
            let (start, length) = match () {
                () if within(first + round - 1, round).next().is_some() => (first, round),
                () if within(last + 2 - 2 * round, round).next().is_some() => {
                    (last + 1 - round, round)
                }
                () => (first, span),
            };
            pieces.push(Piece { leader, start, length: length as u32 });
            next = cells.range((leader, last + 1)..).next().map(|(cell, _)| *cell);
        }
        pieces
    }

    /// Pieces for storing, which cover exactly what is written.
    pub fn stretches(&self) -> Vec<Piece> {
        let cells: Vec<_> = self.users().into_keys().collect();
        let chains = cells.chunk_by(|low, high| (low.0, low.1 + 1) == *high);
        let piece =
            |it: &[Cell]| Piece { leader: it[0].0, start: it[0].1, length: it.len() as u32 };
        chains.flat_map(|chain| chain.chunks(self.width as usize)).map(piece).collect()
    }

    /// Whether a piece serves two lanes or more, on average.
    pub fn shares_pieces(&self, run: &Run) -> bool {
        let pieces =
            if run.anchor.is(Opcode::LLVMLoad) { self.windows() } else { self.stretches() };
        2 * pieces.len() <= (self.lanes * self.rows) as usize
    }

    /// Whether all that it takes for granted holds in `other` too.
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.weights
            .iter()
            .zip(other.weights)
            .all(|(own, others)| own.is_none_or(|it| others == Some(it)))
    }

    /// Whether no two lanes of a unit use one place.
    pub fn keeps_lanes_apart(&self) -> bool {
        self.users().len() == self.fields.len() * self.lanes as usize
    }

    /// The lanes of the first unit that use `cell`, with a bit for each.
    pub fn lanes_using(&self, (leader, element): Cell) -> u32 {
        let uses = |&lane: &u32| {
            let (own, distance) = self.place(lane);
            own == leader && self.fields.contains(&(element - distance))
        };
        (0..self.lanes).filter(uses).map(|lane| 1 << lane).sum()
    }
}
