//! Rearranges elements among vectors with few shuffles, each of which is one instruction.
//!
//! A vector that needs elements of many others is built from two halves, and each half shares a vector
//! with other such halves. A transposition of `n` vectors then takes `n log n` shuffles.

use std::collections::HashSet;

use crate::ir::{Builder, Value};

/// What names an element: a field and a lane, or a place in memory.
pub type Cell = (u32, i64);

#[derive(Clone)]
pub struct Vector {
    pub value: Value,
    /// What it starts with. The rest of its elements are padding.
    pub cells: Vec<Cell>,
}

/// AVX2 shuffles two vectors only within their halves. So a vector may consist of several *units* of
/// equal length, in all of which the same happens; cells then describe the first.
pub struct Shuffler<'a> {
    pub b: &'a Builder,
    /// The most elements of a unit.
    pub width: u32,
    pub units: u32,
}

impl Shuffler<'_> {
    /// A vector for each of `targets`. Sources may overlap, as the last piece of a run does.
    pub fn rearrange(&self, sources: &[Vector], targets: &[Vec<Cell>]) -> Vec<Value> {
        if sources.len() <= 2 {
            return targets.iter().map(|cells| self.select(sources, cells)).collect();
        }
        let (low, high) = sources.split_at(sources.len().div_ceil(2));
        let halves = [low, high].map(|half| self.collect(half, targets));
        let finish = |(index, cells): (usize, &Vec<Cell>)| {
            let parts: Vec<_> = halves.iter().filter_map(|half| half[index].clone()).collect();
            self.select(&parts, cells)
        };
        targets.iter().enumerate().map(finish).collect()
    }

    /// For each target, a vector with all that it needs of `sources`, if that is anything.
    fn collect(&self, sources: &[Vector], targets: &[Vec<Cell>]) -> Vec<Option<Vector>> {
        let (cells, mut seen) = (sources.iter().flat_map(|source| &source.cells), HashSet::new());
        let all: Vec<_> = cells.copied().filter(|&cell| seen.insert(cell)).collect();
        let owner = |cell: &Cell| sources.iter().position(|source| source.cells.contains(cell));
        // The cells of each vector to make, with the sources that they are in.
        let mut packs = Vec::<(HashSet<Cell>, HashSet<usize>)>::new();
        let assign = |target: &Vec<Cell>| {
            let cells: HashSet<_> = target.iter().copied().filter(|it| all.contains(it)).collect();
            let owners: HashSet<_> = cells.iter().filter_map(owner).collect();
            let has_room = |(known, from): &(HashSet<Cell>, HashSet<usize>)| {
                *from == owners && known.union(&cells).count() <= self.width as usize
            };
            let index = packs.iter().position(has_room).unwrap_or(packs.len());
            packs.resize(packs.len().max(index + 1), (HashSet::new(), owners));
            packs[index].0.extend(cells);
            index
        };
        let places: Vec<_> = targets.iter().map(assign).collect();

        // In the order of the sources, a shuffle takes one half of its result from each operand.
        let in_order =
            |cells: &HashSet<Cell>| all.iter().copied().filter(|it| cells.contains(it)).collect();
        let mixed = packs.iter().filter(|(_, owners)| owners.len() > 1);
        let wanted: Vec<Vec<_>> = mixed.map(|(cells, _)| in_order(cells)).collect();
        let values = if wanted.is_empty() { Vec::new() } else { self.rearrange(sources, &wanted) };
        let mut made = values.into_iter().zip(wanted).map(|(value, cells)| Vector { value, cells });
        let vector = |(_, owners): &(_, HashSet<usize>)| match owners.len() {
            0 | 1 => owners.iter().next().map(|&only| sources[only].clone()),
            _ => made.next(),
        };
        let vectors: Vec<_> = packs.iter().map(vector).collect();
        places.into_iter().map(|index| vectors[index].clone()).collect()
    }

    /// One shuffle of at most two sources.
    fn select(&self, sources: &[Vector], cells: &[Cell]) -> Value {
        let length = sources.iter().map(|source| source.value.ty().length()).max().unwrap_or(1);
        let [first, second] = [0, sources.len() - 1].map(|it| self.pad(sources[it].value, length));
        let place = |cell: &Cell| {
            let mut places = sources.iter().zip([0, length]).filter_map(|(source, start)| {
                Some(start + source.cells.iter().position(|known| known == cell)? as u32)
            });
            places.next()
        };
        let unit = if self.units > 1 { self.width } else { cells.len().next_power_of_two() as u32 };
        let picks = (0..self.units * unit).map(|index| {
            Some(place(cells.get((index % unit) as usize)?)? + index / unit * self.width)
        });
        self.b.shuffle_some(first, second, picks)
    }

    pub fn pad(&self, vector: Value, length: u32) -> Value {
        match vector.ty().length() {
            own if own == length => vector,
            own => self.b.shuffle_some(
                vector,
                vector.ty().poison(),
                (0..length).map(|it| (it < own).then_some(it)),
            ),
        }
    }
}
