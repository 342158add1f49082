//! Random kernels must give the same results on the vector executor as on the reference one.
//!
//! `OFFLOAD_STRESS=1` runs the long form, and `OLCC_SEEDS=first..end` any other range of seeds.
//! Each file of kernels runs in a process of its own, so a crash or a hang fails only that file.

use std::io::Write;
use std::ops::Range;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use offload_exec::{Executor, Isa};
use olcc::Options;

use crate::generator::{COMMON, COUNTER_WORDS, Generator, INPUT_WORDS, WORDS_PER_THREAD};
use crate::harness::{Fenced, Shape, Target, address, compile, is_stress_run};

const QUICK_SEEDS: Range<u64> = 0..600;
const LONG_SEEDS: Range<u64> = 1000..25_000;
const KERNELS_PER_FILE: u64 = 50;
const PROGRESS_EVERY: u64 = 1000;
/// A file has hung once it has used this much processor time, or waited this long.
const BUSY_SECONDS: u64 = 180;
const IDLE_SECONDS: u32 = 1800;
/// Tells a child process its seeds.
const CHILD_SEEDS: &str = "OLCC_SEEDS_OF_FILE";

const LINES: [u32; 7] = [1, 7, 32, 50, 64, 128, 257];
const BOXES: [[u32; 3]; 8] =
    [[16, 4, 1], [32, 4, 2], [8, 8, 1], [16, 6, 1], [5, 3, 3], [1, 40, 1], [20, 5, 1], [64, 1, 1]];
const ARGUMENTS: [u64; 8] = [0, 1, 16, 32, 33, 64, 100, 1000];

fn seeds_in(variable: &str) -> Option<Range<u64>> {
    let range = std::env::var(variable).ok()?;
    let (first, end) = range.split_once("..").expect("a range of seeds is first..end");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

#[test]
fn random_kernels_agree_with_the_reference_executor() {
    if let Some(seeds) = seeds_in(CHILD_SEEDS) {
        return compare_file(seeds);
    }
    let seeds =
        seeds_in("OLCC_SEEDS").unwrap_or(if is_stress_run() { LONG_SEEDS } else { QUICK_SEEDS });
    let next_file = AtomicU64::new(seeds.start / KERNELS_PER_FILE);
    let failures = Mutex::new(Vec::new());
    let work = || loop {
        let first = next_file.fetch_add(1, Relaxed) * KERNELS_PER_FILE;
        let file = first.max(seeds.start)..seeds.end.min(first + KERNELS_PER_FILE);
        if file.is_empty() {
            break;
        }
        if let Err(report) = run_child(&file) {
            show(&format!("seeds {file:?} failed: {report}"));
            failures.lock().unwrap().push(file.clone());
        }
        if file.end % PROGRESS_EVERY == 0 {
            show(&format!("random kernels: at seed {} of {seeds:?}", file.end));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    assert_eq!(failures.into_inner().unwrap(), [], "run one again with OLCC_SEEDS=first..end");
}

/// Prints at once, where the test harness would hold the text back until the end.
fn show(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn run_child(seeds: &Range<u64>) -> Result<(), String> {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["differential::random_kernels", "--nocapture"]).env("RUST_BACKTRACE", "0");
    let output = child.env(CHILD_SEEDS, format!("{seeds:?}")).output().unwrap();
    let [steps, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    let last_step = steps.rsplit_once("step: ").and_then(|(_, rest)| rest.lines().next());
    match last_step {
        Some("done") if output.status.success() => Ok(()),
        step => Err(format!("{}, at {}\n{errors}", output.status, step.unwrap_or("the start"))),
    }
}

fn stop_if_hung() {
    let limit = libc::rlimit { rlim_cur: BUSY_SECONDS, rlim_max: BUSY_SECONDS + 1 };
    // SAFETY: both calls only arrange for a signal that ends this process.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CPU, &limit);
        libc::alarm(IDLE_SECONDS);
    }
}

/// Nearly all the time goes to LLVM's code generator, so most files spare it some work.
fn options_for(file: u64) -> Options {
    Options {
        best_isa: Isa::detect(),
        emulate_avx512: Isa::detect() == Isa::Avx2 && file % 6 == 2,
        debug_info: file % 7 == 3,
        one_tile: !file.is_multiple_of(40),
        quick_machine_code: !file.is_multiple_of(8),
        ..Options::default()
    }
}

fn compare_file(seeds: Range<u64>) {
    stop_if_hung();
    let mut rng = Rng::with_seed(0);
    let mut input = Fenced::<u32>::new(INPUT_WORDS);
    input.fill_with(|| rng.u32(..) >> rng.u32(..32));

    println!("step: compiling");
    let file = seeds.start / KERNELS_PER_FILE;
    let kernels: Vec<_> = seeds.clone().map(Generator::kernel).collect();
    let (source, options) = ([COMMON, &kernels.concat()].concat(), options_for(file));
    let output = compile("k.c", &source, &options);
    output.kernels.iter().for_each(|kernel| assert_eq!(kernel.fallback, None, "{}", kernel.name));
    let mut vector = Target::all(&output.image);
    let reference = vector.remove(0);
    // Both executors start from the same optimised code, which this checks in turn.
    let unoptimised = (file % 4 == 1).then(|| {
        let output = compile("k.c", &source, &Options { optimise: false, ..Options::default() });
        Target { label: "-O0".into(), ..Target::reference(&output.image) }
    });

    for (seed, kernel) in seeds.zip(&kernels) {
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
            let least = if options.one_tile { 1 } else { shapes.len() };
            assert!(count >= least, "seed {seed}: {} runs {count} shapes", target.label);
        }
        for shape in shapes {
            let n = ARGUMENTS[rng.usize(..ARGUMENTS.len())];
            let mut run = |target: &Target| {
                println!("step: seed {seed} on {}, {shape:?}, n = {n}", target.label);
                let mut out =
                    Fenced::<u32>::new(COUNTER_WORDS + WORDS_PER_THREAD * shape.threads());
                target.run(&name, shape, &[address(&mut out), address(&mut input), n]);
                out
            };
            let mut expected = None;
            let others = vector.iter().filter(|target| serves(target, shape));
            for target in others.chain(unoptimised.iter().filter(|_| !has_lanes)) {
                let (expected, out) =
                    (expected.get_or_insert_with(|| run(&reference)), run(target));
                if *out != **expected {
                    let word = (0..out.len()).find(|&word| out[word] != expected[word]).unwrap();
                    panic!("word {word} is {}, not {}\n{kernel}", out[word], expected[word]);
                }
            }
        }
    }
    println!("step: done");
}
