//! Runs a test of random kernels over a range of seeds.
//!
//! `OFFLOAD_STRESS=1` runs the long form, and `OLCC_SEEDS=first..end` any other range of seeds.
//! Each file of kernels runs in a process of its own, so a crash or a hang fails only that file.
//! `OLCC_RECORD=folder` also leaves each file there, for `replay-kernels` to run on another machine.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_exec::Isa;
use olcc::{Options, Shortcuts};

use crate::harness::{Census, Recording, Target, Trial, is_stress_run};

const PROGRESS_EVERY: u64 = 1000;
/// A file has hung once it has used this much processor time, or waited this long.
const BUSY_SECONDS: u64 = 180;
const IDLE_SECONDS: u32 = 600;
/// Tells a child process its seeds.
const CHILD_SEEDS: &str = "OLCC_SEEDS_OF_FILE";

pub struct Seeds {
    pub quick: Range<u64>,
    pub long: Range<u64>,
    pub per_file: u64,
}

fn seeds_in(variable: &str) -> Option<Range<u64>> {
    let range = std::env::var(variable).ok()?;
    let (first, end) = range.split_once("..").expect("a range of seeds is first..end");
    Some(first.parse().unwrap()..end.parse().unwrap())
}

impl Seeds {
    /// Gives `check` the number and the seeds of each file. It prints `step: ...` as it goes.
    pub fn check_each_file(self, check: fn(u64, Range<u64>)) {
        if let Some(seeds) = seeds_in(CHILD_SEEDS) {
            stop_if_hung();
            check(seeds.start / self.per_file, seeds);
            return println!("step: done");
        }
        let test = std::thread::current().name().unwrap().to_owned();
        let chosen = seeds_in("OLCC_SEEDS");
        let seeds = chosen.clone().unwrap_or(if is_stress_run() { self.long } else { self.quick });
        let next_file = AtomicU64::new(seeds.start / self.per_file);
        let (failures, census) = (Mutex::new(Vec::new()), Mutex::default());
        let work = || loop {
            let first = next_file.fetch_add(1, Relaxed) * self.per_file;
            let file = first.max(seeds.start)..seeds.end.min(first + self.per_file);
            if file.is_empty() {
                break;
            }
            if let Err(report) = run_child(&test, &file, &census) {
                show(&format!("seeds {file:?} failed: {report}"));
                failures.lock().unwrap().push(file.clone());
            }
            if file.end % PROGRESS_EVERY == 0 {
                show(&format!("{test}: at seed {} of {seeds:?}", file.end));
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
                scope.spawn(work);
            }
        });
        let census = census.into_inner().unwrap();
        show(&format!("{test}: {census}"));
        assert_eq!(failures.into_inner().unwrap(), [], "run one again with OLCC_SEEDS=first..end");
        // A few chosen kernels may all be of a kind that gets no vector code.
        if chosen.is_none() {
            census.check().unwrap();
        }
    }
}

/// Tells the parent process what is about to run, for its census and in case of a crash.
pub fn announce(target: &Target, trial: &Trial) {
    println!("code: {}", target.code_for(&trial.kernel, trial.shape));
    println!("step: {trial:?} on {}", target.label);
}

fn folder_for_recordings() -> Option<PathBuf> {
    std::env::var_os("OLCC_RECORD").map(PathBuf::from)
}

/// Leaves the file of these seeds in the folder for recordings, if there is one.
pub fn keep(recording: &Recording, kind: &str, seeds: &Range<u64>) {
    if let Some(folder) = folder_for_recordings() {
        recording.write(&folder.join(format!("{kind}-{:05}.kernels", seeds.start))).unwrap();
    }
}

/// Prints at once, where the test harness would hold the text back until the end.
fn show(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn run_child(test: &str, seeds: &Range<u64>, census: &Mutex<Census>) -> Result<(), String> {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", test, "--nocapture"]).env("RUST_BACKTRACE", "0");
    let output = child.env(CHILD_SEEDS, format!("{seeds:?}")).output().unwrap();
    let [steps, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    for code in steps.lines().filter_map(|line| line.strip_prefix("code: ")) {
        census.lock().unwrap().add(code);
    }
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
pub fn options_for(file: u64) -> Options {
    // The other machine may have a better instruction set, and is there to try real machine code.
    if folder_for_recordings().is_some() {
        let shortcuts = Shortcuts { one_tile: true, ..Shortcuts::default() };
        return Options { shortcuts, ..Options::default() };
    }
    let keeps_budget = file % 10 == 6;
    let shortcuts = Shortcuts {
        keeps_budget,
        best_isa: Some(Isa::detect()),
        emulate_avx512: Isa::detect() == Isa::Avx2 && file % 6 == 2 && !keeps_budget,
        one_tile: !(file.is_multiple_of(40) || keeps_budget),
        quick_machine_code: !file.is_multiple_of(8),
    };
    Options { debug_info: file % 7 == 3, shortcuts, ..Options::default() }
}
