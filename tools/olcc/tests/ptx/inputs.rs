//! Operands: every pair of edge values for the first two, and then random ones.

use fastrand::Rng;

use crate::cases::ROWS;
use crate::real::{Exact, Format, Mode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// An integer of this many bits.
    Int(u32),
    /// A shift count or a bit's position, which may be far too large.
    Count,
    Below(u32),
    /// A word that often is the same throughout a warp, and otherwise has few values.
    Vote,
    Real(Format),
    /// Two numbers of 16 bits.
    Reals(Format),
    /// As many small whole numbers as fit in 64 bits, so that sums of their products are exact.
    Whole(Format),
}

pub const WORD: Input = Input::Int(32);
pub const LONG: Input = Input::Int(64);

pub fn mask(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits)
}

impl Input {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::Real(format) => format.bits(),
            Self::Whole(_) => 64,
            _ => 32,
        }
    }

    /// The values of operand number `place` in each row.
    pub fn column(self, place: usize) -> Vec<u64> {
        let (edges, mut rng) = (self.edges(), Rng::with_seed(place as u64));
        let count = edges.len();
        let value = |row: usize| match place {
            _ if count == 0 => self.random(row, &mut rng),
            0 if row < ROWS / 2 => edges[row % 32 % count],
            1 if row < ROWS / 2 => edges[row / 32 % count],
            _ if rng.u8(..) < if place < 2 { 32 } else { 96 } => edges[rng.usize(..count)],
            _ => self.random(row, &mut rng),
        };
        (0..ROWS).map(value).map(|value| value & mask(self.bits())).collect()
    }

    fn edges(self) -> Vec<u64> {
        match self {
            Self::Int(bits) => {
                let powers = [7, 8, 15, 16, 23, 31, 32, 63].into_iter().filter(|&it| it < bits);
                let near = powers.flat_map(|it| [(1 << it) - 1, 1 << it, !0 << it]);
                [0, 1, 2, 3, !0, !1].into_iter().chain(near).collect()
            }
            Self::Count => vec![0, 1, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 1 << 16, !0],
            Self::Real(format) => {
                let (normal, infinity) = (1 << format.fraction, format.infinity());
                let of = |value| format.round(Exact::of(value), Mode::Zero);
                let numbers = [0.5, 1.0, 1.5, 2.5, 255.5, 65520.0, 2f64.powi(31), 2f64.powi(63)];
                let special = [0, 1, normal - 1, normal, infinity - 1, infinity, infinity + 1];
                let all = special.into_iter().chain([mask(format.bits() - 1)]);
                all.chain(numbers.map(of)).flat_map(|it| [it, it | format.sign()]).collect()
            }
            Self::Reals(format) => {
                let edges = Self::Real(format).edges();
                (0..32).map(|index| edges[index] | edges[(index * 5 + 3) % 32] << 16).collect()
            }
            _ => Vec::new(),
        }
    }

    fn random(self, row: usize, rng: &mut Rng) -> u64 {
        match self {
            Self::Int(bits) => match rng.u8(..4) {
                0 => (rng.i64(..) >> rng.u32(64 - bits..64)) as u64,
                // Near a tie, when it is converted to a float.
                1 => ((rng.u64(..) | 1) << rng.u32(..bits)).wrapping_add_signed(rng.i64(-1..2)),
                _ => rng.u64(..),
            },
            Self::Count => rng.u64(..70),
            Self::Below(end) => rng.u64(..u64::from(end)),
            Self::Vote if row / 32 % 7 < 5 && !row.is_multiple_of(500) => row as u64 / 256 % 2,
            Self::Vote => rng.u64(..3),
            Self::Real(format) => {
                let reach = [2, 12, 30, 70, 160, 1024][rng.usize(..6)].min(format.bias());
                let exponent = (format.bias() + rng.i32(-reach..=reach)) as u64;
                // Short fractions make ties, and their neighbours show rounding done twice.
                let zeros = if rng.bool() { rng.u32(..format.fraction) } else { 0 };
                let fraction = ((rng.u64(..) | 1) << zeros).wrapping_add_signed(rng.i64(-1..2));
                let sign = if rng.bool() { format.sign() } else { 0 };
                sign | exponent << format.fraction | fraction & mask(format.fraction)
            }
            Self::Reals(format) => {
                Self::Real(format).random(row, rng) | Self::Real(format).random(row, rng) << 16
            }
            Self::Whole(format) => (0..64).step_by(format.bits() as usize).fold(0, |all, at| {
                all | format.round(Exact::of(rng.i32(-7..8).into()), Mode::Zero) << at
            }),
        }
    }
}

/// One of PTX's integer types, by its name.
#[derive(Clone, Copy)]
pub struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub fn named(name: &str) -> Self {
        Self { bits: name[1..].parse().unwrap(), is_signed: name.starts_with('s') }
    }

    /// The number in the low bits of a register.
    pub fn value(self, register: u64) -> i128 {
        let (top, spare) = (register << (64 - self.bits), 64 - self.bits);
        if self.is_signed { (top as i64 >> spare).into() } else { (top >> spare).into() }
    }

    pub fn saturate(self, value: i128) -> i128 {
        let low = if self.is_signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(low, low + (1 << self.bits) - 1)
    }
}
