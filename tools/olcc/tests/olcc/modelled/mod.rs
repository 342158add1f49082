//! Random CUDA kernels must give what a model of a GPU does.
//!
//! Both executors start from one front end, so comparing them cannot show its faults. Here each
//! piece of source is generated along with Rust that computes its result, and olcc has no part in
//! that. The kernels have what GPUs define and C++ does not, and threads that wait for each other.
//! A quarter of them are also built for an NVIDIA GPU, and that PTX is run.

mod expressions;
mod model;
mod protocols;
mod statements;

use std::ops::Range;

use fastrand::Rng;
use offload_exec::Isa;
use olcc::Options;

use self::model::{Grid, INPUT, MEMORY_WORDS, TALLIES};
use self::statements::Kernel;
use crate::harness::{
    LastArgument, Recording, Shape, Target, Trial, compile, compile_by_way_of_ptx,
};
use crate::seeds::{Seeds, announce, keep, options_for};

const COMMON: &str = include_str!("common.cuh");
const GROUPS: [[u32; 3]; 8] =
    [[1, 1, 1], [32, 1, 1], [45, 1, 1], [96, 1, 1], [16, 4, 1], [8, 8, 1], [5, 3, 3], [32, 2, 1]];

#[test]
fn random_kernels_agree_with_a_model_of_a_gpu() {
    Seeds { quick: 0..40, long: 1000..4000, per_file: 20 }.check_each_file(check_file);
}

/// Its lanes wait for a lock on both sides of a condition that is computed once.
#[test]
fn a_condition_that_is_kept_across_stops_stays_each_lanes_own() {
    check_file(4, 1147..1148);
}

/// A lane spins for a later group, while the others wait for it at a shuffle. On a fast core, that takes
/// thousands of rounds before the group starts.
#[test]
fn lanes_stay_blocked_until_the_awaited_group_has_started() {
    check_file(134, 2694..2695);
}

fn check_file(file: u64, seeds: Range<u64>) {
    println!("step: compiling");
    let kernels: Vec<_> = seeds.clone().map(Kernel::new).collect();
    let source = kernels.iter().fold(COMMON.to_owned(), |source, kernel| source + &kernel.text);
    let image = compile("k.cu", &source, &options_for(file)).image;
    let (mut targets, mut recording) = (Target::all(&image), Recording::new(&image, &INPUT));
    if file % 2 == 1 {
        let output = compile("k.cu", &source, &Options { optimise: false, ..Options::default() });
        targets.push(Target { label: "-O0".into(), ..Target::reference(&output.image) });
    }
    if file % 4 == 2 {
        let options = Options { isa: Some(Isa::detect()), ..options_for(file) };
        let image = compile_by_way_of_ptx("k.cu", &source, &options).image;
        targets.push(Target { label: "PTX".into(), ..Target::vector(&image, Isa::detect()) });
        targets.push(Target { label: "PTX, reference".into(), ..Target::reference(&image) });
    }
    if file.is_multiple_of(3) {
        pin_to_one_core();
    }

    for (seed, kernel) in seeds.clone().zip(&kernels) {
        let mut rng = Rng::with_seed(seed);
        for group in rng.choose_multiple(GROUPS, 4) {
            let (shape, workers) =
                (Shape::new([rng.u32(1..4), rng.u32(1..3), 1], group), rng.usize(1..6));
            let mut grid = Grid::new(shape);
            kernel.apply(&mut grid);
            let expected = [&grid.tallies[..], &grid.threads.concat()].concat();
            let last = LastArgument::ZeroedWords(MEMORY_WORDS);
            let trial = Trial { kernel: format!("k{seed}"), shape, workers: Some(workers), last };
            for target in &targets {
                announce(target, &trial);
                let out = trial.run(target, &mut { INPUT }, expected.len()).unwrap();
                if let Some(word) = (0..out.len()).find(|&word| out[word] != expected[word]) {
                    let place = match word.checked_sub(TALLIES) {
                        Some(word) => format!("variable {} of thread {}", word % 3, word / 3),
                        None => format!("tally {word}"),
                    };
                    panic!(
                        "{place} is {:#x}, not {:#x}\n{}",
                        out[word], expected[word], kernel.text
                    );
                }
            }
            recording.add(trial, &expected);
        }
    }
    keep(&recording, "modelled", &seeds);
}

/// The threads that this one starts inherit it.
fn pin_to_one_core() {
    // SAFETY: the set is plain data, and its size is given.
    unsafe {
        let mut cores = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu() as usize, &mut cores);
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&cores), &cores), 0);
    }
}
