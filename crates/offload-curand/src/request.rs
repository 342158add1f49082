//! What `kernels/work.h` is asked to do. It has the same types.

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Engine {
    Xorwow,
    Philox,
    Mrg32k3a,
}

/// The uniform numbers that an engine gives.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Source {
    /// Its states are only seeded.
    Nothing,
    Bits,
    Floats,
    Doubles,
}

impl Source {
    pub fn size(self) -> usize {
        if self == Self::Doubles { 8 } else { 4 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Shape {
    Normal,
    LogNormal,
    Poisson,
}

/// In a *round*, each subsequence has a turn in which it stores `per_turn` numbers.
#[repr(C)]
pub struct Filling {
    pub engine: Engine,
    pub source: Source,
    pub subsequences: u32,
    pub per_turn: u32,
    /// One for each subsequence that has a turn.
    pub threads: u32,
    pub count: u32,
    pub states: usize,
    pub output: usize,
    pub seed: u64,
    /// How many numbers of this round are already taken. To seed, it is the offset.
    pub first: u64,
}

/// Turns the uniform numbers of the output into others.
#[repr(C)]
pub struct Shaping {
    pub source: Source,
    pub shape: Shape,
    /// Normal numbers are made in pairs, and then this counts pairs.
    pub items: u32,
    pub output: usize,
    /// The mean, which is also Poisson's lambda, and the standard deviation.
    pub parameters: [f64; 2],
}
