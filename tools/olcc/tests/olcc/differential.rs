//! Random kernels must give the same results on the vector executor as on the reference one.
//!
//! `OFFLOAD_STRESS=1` runs the long form, and `OLCC_SEEDS=first..end` any other range of seeds.

use std::ops::Range;

use fastrand::Rng;
use offload_exec::{Executor, Isa};
use olcc::Options;

use crate::generator::{COMMON, COUNTER_WORDS, Generator, INPUT_WORDS, WORDS_PER_THREAD};
use crate::harness::{Fenced, Shape, Target, address, compile, is_stress_run};

const KERNELS_PER_FILE: u64 = 10;
const LINES: [u32; 7] = [1, 7, 32, 50, 64, 128, 257];
const BOXES: [[u32; 3]; 8] =
    [[16, 4, 1], [32, 2, 2], [8, 8, 1], [16, 6, 1], [5, 3, 3], [1, 40, 1], [20, 5, 1], [64, 1, 1]];

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("OLCC_SEEDS") else {
        return if is_stress_run() { 1000..2000 } else { 0..100 };
    };
    let (first, end) = range.split_once("..").expect("OLCC_SEEDS is first..end");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_kernels_agree_with_the_reference_executor() {
    let mut rng = Rng::with_seed(0);
    let mut input = Fenced::<u32>::new(INPUT_WORDS);
    input.fill_with(|| rng.u32(..) >> rng.u32(..32));
    let seeds = seeds();
    for first in seeds.clone().step_by(KERNELS_PER_FILE as usize) {
        let file = first..seeds.end.min(first + KERNELS_PER_FILE);
        compare(file.clone(), &mut input);
        println!("seeds {file:?} agree");
    }
}

fn compare(seeds: Range<u64>, input: &mut [u32]) {
    let kernels: Vec<_> = seeds.clone().map(Generator::kernel).collect();
    let source = [COMMON, &kernels.concat()].concat();
    let emulate_avx512 = Isa::detect() == Isa::Avx2 && seeds.start / KERNELS_PER_FILE % 3 == 2;
    let targets = Target::all(
        &compile(
            "k.c",
            &source,
            &Options {
                best_isa: Isa::detect(),
                emulate_avx512,
                debug_info: seeds.start / KERNELS_PER_FILE % 4 == 3,
                ..Options::default()
            },
        )
        .image,
    );

    let unoptimised = compile("k.c", &source, &Options { optimise: false, ..Options::default() });
    let unoptimised = Target { label: "-O0".into(), ..Target::reference(&unoptimised.image) };

    for (seed, kernel) in seeds.zip(&kernels) {
        // Optimisation may move the places where lanes meet.
        let unoptimised =
            (!kernel.contains("ACTIVE") && !kernel.contains("shuffle")).then_some(&unoptimised);
        let (name, mut rng) = (format!("k{seed}"), Rng::with_seed(seed));
        let shapes = match Generator::is_one_dimensional(kernel) {
            true => LINES.map(|threads| Shape::line(3, threads)).to_vec(),
            false => BOXES.map(|group| Shape::new([2, 2, 1], group)).to_vec(),
        };
        for shape in shapes {
            let n = [0, 1, 16, 32, 33, 64, 100, 1000][rng.usize(..8)];
            let mut results = targets.iter().chain(unoptimised).map(|target| {
                let mut out =
                    Fenced::<u32>::new(COUNTER_WORDS + WORDS_PER_THREAD * shape.threads());
                (target, target.run(&name, shape, &[address(&mut out), address(input), n]), out)
            });
            let (_, _, expected) = results.next().unwrap();
            for (target, executor, out) in results {
                let case = format!("seed {seed} on {}, {shape:?}, n = {n}", target.label);
                assert_eq!(executor == Executor::Vector, target.label != "-O0", "{case}\n{kernel}");
                if let Some(word) = (0..out.len()).find(|&word| out[word] != expected[word]) {
                    panic!(
                        "{case}: word {word} is {}, not {}\n{kernel}",
                        out[word], expected[word]
                    );
                }
            }
        }
    }
}
