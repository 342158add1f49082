//! The inputs, launch sizes and expected results of the kernels in `kernels/`.
//!
//! Each kernel takes its output, then its inputs, then some integers. The output starts as zeros, and
//! is not cleared between runs.

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::runtime::Size;

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../kernels/", $name, ".c"))
    };
}

pub mod basic;
mod held_out;
mod irregular;
mod library;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Set {
    /// Textbook kernels
    Basic,
    /// Kernels in the style of real libraries, many as plain and tuned pairs
    Library,
    /// More of those, which the compiler must not be tuned with
    HeldOut,
    /// Not kernels, but the cost of calls, bandwidth and scaling
    Runtime,
}

impl Set {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().into()
    }

    pub fn kernels(self) -> &'static [Kernel] {
        match self {
            Self::Basic => basic::KERNELS,
            Self::Library => library::KERNELS,
            Self::HeldOut => held_out::KERNELS,
            Self::Runtime => &[],
        }
    }
}

pub struct Kernel {
    pub name: &'static str,
    pub case: fn() -> Case,
    /// The name of the plain kernel that does the same job, if this one is tuned for GPUs.
    pub twin: Option<&'static str>,
    /// Its floating-point operations, if it is to be compared with the cores' peak.
    pub flops: Option<usize>,
}

impl Kernel {
    const fn new(name: &'static str, case: fn() -> Case) -> Self {
        Self { name, case, twin: None, flops: None }
    }

    const fn tuned_from(self, twin: &'static str) -> Self {
        Self { twin: Some(twin), ..self }
    }

    const fn doing(self, flops: usize) -> Self {
        Self { flops: Some(flops), ..self }
    }
}

pub struct Case {
    pub source: &'static str,
    pub inputs: Vec<Vec<u32>>,
    pub numbers: Vec<i32>,
    pub size: Size,
    pub expected: Vec<u32>,
    tolerance: Tolerance,
}

#[derive(Clone, Copy)]
enum Tolerance {
    Exact,
    /// Floats may be off by a ten-thousandth of the largest one.
    Rounding,
    /// One result in a hundred may differ, because the computation is chaotic.
    Chaos,
}

#[derive(Debug, thiserror::Error)]
#[error("{count} results are wrong, the first at index {first}")]
pub struct WrongResults {
    count: usize,
    first: usize,
}

impl Case {
    fn new(
        source: &'static str,
        size: Size,
        numbers: &[usize],
        inputs: Vec<Vec<u32>>,
        expected: Vec<u32>,
    ) -> Self {
        let numbers = numbers.iter().map(|&number| number as i32).collect();
        Self { source, inputs, numbers, size, expected, tolerance: Tolerance::Exact }
    }

    fn of_floats(
        source: &'static str,
        size: Size,
        numbers: &[usize],
        inputs: &[&[f32]],
        expected: impl IntoIterator<Item = f32>,
    ) -> Self {
        let inputs = inputs.iter().map(|input| bits(input.iter().copied())).collect();
        Self {
            tolerance: Tolerance::Rounding,
            ..Self::new(source, size, numbers, inputs, bits(expected))
        }
    }

    /// Puts an array of integers, or of packed values, before the inputs.
    fn after(mut self, words: Vec<u32>) -> Self {
        self.inputs.insert(0, words);
        self
    }

    /// The same job for another kernel.
    fn done_by(self, source: &'static str, size: Size) -> Self {
        Self { source, size, ..self }
    }

    pub fn check(&self, found: &[u32]) -> Result<()> {
        let slack =
            self.expected.iter().map(|&word| f32::from_bits(word).abs()).fold(0.0, f32::max) * 1e-4;
        let agrees = |index: usize| match self.tolerance {
            Tolerance::Rounding => {
                (f32::from_bits(found[index]) - f32::from_bits(self.expected[index])).abs() <= slack
            }
            _ => found[index] == self.expected[index],
        };
        let wrong: Vec<_> = (0..found.len()).filter(|&index| !agrees(index)).collect();
        let allowed =
            if matches!(self.tolerance, Tolerance::Chaos) { found.len() / 100 } else { 0 };
        ensure!(wrong.len() <= allowed, WrongResults { count: wrong.len(), first: wrong[0] });
        Ok(())
    }
}

fn bits(floats: impl IntoIterator<Item = f32>) -> Vec<u32> {
    floats.into_iter().map(f32::to_bits).collect()
}

fn floats(seed: u64, length: usize, low: f32, high: f32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| low + (high - low) * rng.f32()).collect()
}

fn integers(seed: u64, length: usize, limit: u32) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| rng.u32(..limit)).collect()
}

fn line(threads: usize, group: u32) -> Size {
    Size { grid: [(threads as u32).div_ceil(group), 1], group: [group, 1] }
}

fn square(side: usize) -> Size {
    Size { grid: [(side as u32).div_ceil(16); 2], group: [16; 2] }
}

/// The row and column of each element of a square.
fn points(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side * side).map(move |index| (index / side, index % side))
}

/// Values of 16 bits, two to a word.
fn pairs(values: impl IntoIterator<Item = u16>) -> Vec<u32> {
    let values: Vec<_> = values.into_iter().map(u32::from).collect();
    values.chunks(2).map(|pair| pair[0] | pair[1] << 16).collect()
}

/// Where each row starts, and where the last ends. Lengths follow a power law: half are below twice
/// `shortest`, and a few reach `longest`.
fn ragged_starts(rows: usize, shortest: f32, longest: f32) -> Vec<u32> {
    let mut starts = vec![0];
    for (row, chance) in floats(9, rows, 0.0, 1.0).into_iter().enumerate() {
        starts.push(starts[row] + (shortest / chance).min(longest) as u32);
    }
    starts
}

/// Values below 256, four to a word.
fn bytes(values: &[u32]) -> Vec<u32> {
    values.chunks(4).map(|four| four.iter().rfold(0, |word, byte| word << 8 | byte)).collect()
}

/// The indices of a row's elements, from the result of `ragged_starts`.
fn span(starts: &[u32], row: usize) -> std::ops::Range<usize> {
    starts[row] as usize..starts[row + 1] as usize
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The mean of the values, weighted by how well their keys match the query.
fn attend(query: &[f32], keys: &[f32], values: &[f32]) -> Vec<f32> {
    let width = query.len();
    let (mut result, mut total) = (vec![0.0; width], 0.0);
    for (key, value) in keys.chunks(width).zip(values.chunks(width)) {
        let weight = (dot(query, key) / (width as f32).sqrt()).exp();
        total += weight;
        result.iter_mut().zip(value).for_each(|(sum, value)| *sum += weight * value);
    }
    result.into_iter().map(|sum| sum / total).collect()
}

/// The indices of the `k` points nearest to the query, in order.
fn nearest(k: usize, query: &[f32], points: std::slice::Chunks<f32>) -> impl Iterator<Item = u32> {
    let distance =
        |point: &[f32]| query.iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let distances = points.map(|point| distance(point) as u32);
    let mut ranked: Vec<_> = distances.zip(0..).collect();
    ranked.select_nth_unstable(k).0.sort_unstable();
    ranked.into_iter().take(k).map(|(_, index)| index)
}

/// Coordinates that are small whole numbers, so that distances are exact and every runtime breaks
/// ties alike.
fn coordinates(seed: u64, length: usize) -> Vec<f32> {
    integers(seed, length, 512).into_iter().map(|whole| whole as f32).collect()
}
