//! Inline PTX in CUDA sources.

use std::array;

use crate::cases::load;
use crate::harness::{Shape, address};
use crate::inputs::WORD;
use crate::support::{Folder, assert_has};

const SOURCE: &str = include_str!("inline.cu");

#[test]
fn it_runs_on_the_cpu() {
    let columns = [0, 1, 2, 3].map(|place| WORD.column(place));
    let before: [[u32; 4]; 64] =
        array::from_fn(|me| array::from_fn(|at| columns[at][me * 29] as u32));
    let words = |number: u128| array::from_fn(|at| (number >> (32 * at)) as u32);
    let wanted = |name, me: usize| {
        let [a, b, c, d] = before[me];
        let whole = before[me].iter().rev().fold(0, |all, &word| all << 32 | u128::from(word));
        match name {
            "statements" => words(u128::from(whole as u64) + (whole >> 64)),
            "helpers" => words(whole.wrapping_sub(1 << 96 | 1 << 64 | 1 << 32 | me as u128)),
            "constraints" => {
                let (low, high) = (b & 0xffff, b >> 16);
                [((u64::from(a) * 77) >> 32) as u32, high + low.min(1), low * 2, b ^ c ^ d]
            }
            "scopes" => {
                let below = if me.is_multiple_of(32) { 0 } else { before[me - 1][3] };
                [
                    32 - a.leading_zeros(),
                    32 - b.leading_zeros(),
                    me as u32 % 32,
                    d.wrapping_add(below),
                ]
            }
            _ => [before[63 - me][0], before[63 - me][1], c.wrapping_add(5), d],
        }
    };
    for target in load("k.cu", SOURCE) {
        for name in ["statements", "helpers", "constraints", "scopes", "shared"] {
            let mut found = before;
            target.run(name, Shape::line(1, 64), &[address(&mut found)]);
            assert_eq!(found, array::from_fn(|me| wanted(name, me)), "{name} on {}", target.label);
        }
    }
}

#[test]
fn it_builds_for_both_vendors() {
    let folder = Folder::with(&[("k.cu", SOURCE)]);
    for target in ["sm_90", "gfx942"] {
        folder.olcc(&["k.cu", "--target", target]).unwrap();
        assert_has(&folder.olcc(&["--list", "k.bin"]).unwrap(), &[target, "kernel shared"]);
    }
}
