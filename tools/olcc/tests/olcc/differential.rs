//! Random kernels must give the same results on the vector executor as on the reference one.

use std::ops::Range;

use fastrand::Rng;
use offload_exec::{Executor, Isa};
use olcc::Options;

use crate::generator::{COMMON, COUNTER_WORDS, Generator, INPUT_WORDS, WORDS_PER_THREAD};
use crate::harness::{
    Fenced, LastArgument, Recording, Shape, Target, Trial, compile, compile_by_way_of_ptx,
};
use crate::seeds::{Seeds, announce, keep, options_for};
use crate::{irregular, streaming, tuned};

const LINES: [u32; 7] = [1, 7, 32, 50, 64, 128, 257];
const BOXES: [[u32; 3]; 9] = [
    [16, 4, 1],
    [16, 8, 1],
    [32, 4, 2],
    [8, 8, 1],
    [16, 6, 1],
    [5, 3, 3],
    [1, 40, 1],
    [20, 5, 1],
    [64, 1, 1],
];
const ARGUMENTS: [u64; 8] = [0, 1, 16, 32, 33, 64, 100, 1000];

/// A kind of random kernel.
struct Family {
    name: &'static str,
    common: &'static str,
    kernel: fn(u64) -> String,
    output_words: fn(Shape) -> usize,
}

const GENERAL: Family = Family {
    name: "differential",
    common: COMMON,
    kernel: Generator::kernel,
    output_words: |shape| COUNTER_WORDS + WORDS_PER_THREAD * shape.threads(),
};

const TUNED: Family = Family {
    name: "tuned",
    common: tuned::COMMON,
    kernel: tuned::kernel,
    output_words: |_| tuned::OUTPUT_WORDS,
};

const IRREGULAR: Family = Family {
    name: "irregular",
    common: irregular::COMMON,
    kernel: irregular::kernel,
    output_words: |_| irregular::OUTPUT_WORDS,
};

const STREAMING: Family = Family {
    name: "streaming",
    common: streaming::COMMON,
    kernel: streaming::kernel,
    output_words: |_| streaming::OUTPUT_WORDS,
};

#[test]
fn random_kernels_agree_with_the_reference_executor() {
    Seeds { quick: 0..300, long: 1000..25_000, per_file: 50 }
        .check_each_file(|file, seeds| compare_file(&GENERAL, file, seeds));
}

#[test]
fn random_kernels_in_a_tuned_style_agree_with_the_reference_executor() {
    Seeds { quick: 0..12, long: 1000..2500, per_file: 6 }
        .check_each_file(|file, seeds| compare_file(&TUNED, file, seeds));
}

#[test]
fn random_kernels_that_are_irregular_agree_with_the_reference_executor() {
    Seeds { quick: 0..48, long: 1000..5000, per_file: 12 }
        .check_each_file(|file, seeds| compare_file(&IRREGULAR, file, seeds));
}

#[test]
fn random_kernels_that_stream_agree_with_the_reference_executor() {
    Seeds { quick: 0..96, long: 1000..7000, per_file: 24 }
        .check_each_file(|file, seeds| compare_file(&STREAMING, file, seeds));
}

fn compare_file(family: &Family, file: u64, seeds: Range<u64>) {
    let mut rng = Rng::with_seed(0);
    let mut input = Fenced::<u32>::new(INPUT_WORDS);
    input.fill_with(|| rng.u32(..) >> rng.u32(..32));

    println!("step: compiling");
    let kernels: Vec<_> = seeds.clone().map(family.kernel).collect();
    let (source, options) = ([family.common, &kernels.concat()].concat(), options_for(file));
    let output = compile("k.c", &source, &options);
    output.kernels.iter().for_each(|kernel| assert_eq!(kernel.fallback, None, "{}", kernel.name));
    let mut vector = Target::all(&output.image);
    let reference = vector.remove(0);
    // Both executors start from the same optimised code, which this checks in turn.
    let unoptimised = (file % 4 == 1).then(|| {
        let output = compile("k.c", &source, &Options { optimise: false, ..Options::default() });
        Target { label: "-O0".into(), ..Target::reference(&output.image) }
    });
    // So does this, and it checks our code for NVIDIA's GPUs and the lifter as well.
    let lifted = (file % 4 == 3).then(|| {
        let output = compile_by_way_of_ptx(
            "k.c",
            &source,
            &Options { isa: Some(Isa::detect()), ..options.clone() },
        );
        Target { label: "PTX".into(), ..Target::vector(&output.image, Isa::detect()) }
    });

    let mut recording = Recording::new(&output.image, &input);
    for (seed, kernel) in seeds.clone().zip(&kernels) {
        let (name, mut rng) = (format!("k{seed}"), Rng::with_seed(seed));
        // Optimisation may move the places where lanes meet.
        let has_lanes = kernel.contains("ACTIVE") || kernel.contains("shuffle");
        let shapes = match Generator::is_one_dimensional(kernel) {
            true => LINES.map(|threads| Shape::line(3, threads)).to_vec(),
            false => BOXES.map(|group| Shape::new([2, 2, 1], group)).to_vec(),
        };
        let serves = |target: &Target, shape: Shape| {
            target.kernel(&name).executor_for(&shape.launch(&[])) == Executor::Vector
        };
        for target in &vector {
            let count = shapes.iter().filter(|&&shape| serves(target, shape)).count();
            let least = match options.shortcuts {
                ref it if it.keeps_budget => usize::from(target.label != "Baseline"),
                ref it if it.one_tile => 1,
                _ => shapes.len(),
            };
            assert!(count >= least, "seed {seed}: {} runs {count} shapes", target.label);
        }
        for shape in shapes {
            let last = LastArgument::Number(ARGUMENTS[rng.usize(..ARGUMENTS.len())]);
            let trial = Trial { kernel: name.clone(), shape, workers: None, last };
            let mut run = |target: &Target| {
                announce(target, &trial);
                let length = (family.output_words)(shape);
                trial.run(target, &mut input, length).unwrap()
            };
            let expected = run(&reference);
            let others = vector.iter().filter(|target| serves(target, shape));
            for target in others.chain(unoptimised.iter().chain(&lifted).filter(|_| !has_lanes)) {
                let out = run(target);
                if let Some(word) = (0..out.len()).find(|&word| out[word] != expected[word]) {
                    panic!("word {word} is {}, not {}\n{kernel}", out[word], expected[word]);
                }
            }
            recording.add(trial, &expected);
        }
    }
    keep(&recording, family.name, &seeds);
}
