//! Deals more results than fit in registers into *blocks*, which are computed one after another.
//!
//! A block reads its inputs again, so it should have few. For the sums of a matrix product, each of a
//! row and a column, that makes it a square.

use std::collections::HashMap;
use std::hash::Hash;

use offload_kernel_abi::Isa;

/// How many results are compared with each other.
const WINDOW: usize = 256;

/// The values of 4 bytes that the registers hold, for a tile with so many `lanes`.
pub fn capacity(isa: Isa, lanes: u32) -> usize {
    let registers = if isa == Isa::Avx512 { 32 } else { 16 };
    (registers * register_bytes(isa) / (4 * lanes)).clamp(4, registers) as usize
}

pub fn register_bytes(isa: Isa) -> u32 {
    match isa {
        Isa::Baseline => 16,
        Isa::Avx2 => 32,
        Isa::Avx512 => 64,
    }
}

/// The numbers of the results in each block, given the `inputs` of each result.
pub fn blocks<T: Copy + Eq + Hash>(inputs: &[Vec<T>], size: usize) -> Vec<Vec<usize>> {
    let numbers: Vec<_> = (0..inputs.len()).collect();
    let mut blocks = Vec::new();
    for window in numbers.chunks(WINDOW) {
        let mut left = window.to_vec();
        while !left.is_empty() {
            let (mut block, mut uses) = (Vec::new(), HashMap::<T, usize>::new());
            while block.len() < size && !left.is_empty() {
                // Among equals, the inputs that have had the least use grow the shorter side.
                let cost = |&place: &usize| {
                    let counts = inputs[left[place]].iter().map(|input| uses.get(input));
                    (
                        counts.clone().filter(Option::is_none).count(),
                        counts.flatten().sum::<usize>(),
                    )
                };
                let best = left.remove((0..left.len()).min_by_key(cost).expect("some are left"));
                inputs[best].iter().for_each(|&input| *uses.entry(input).or_default() += 1);
                block.push(best);
            }
            blocks.push(block);
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sums_of_a_product_form_squares() {
        let inputs: Vec<_> = (0..64).map(|sum| vec![sum / 8, 8 + sum % 8]).collect();
        for block in super::blocks(&inputs, 16) {
            let read: std::collections::HashSet<_> =
                block.iter().flat_map(|&it| &inputs[it]).collect();
            assert_eq!((block.len(), read.len()), (16, 8));
        }
    }
}
