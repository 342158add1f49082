//! What is measured, and the process that measures it on one runtime.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::cases::{Case, Kernel, Set, WrongResults, basic};
use crate::compiler::Compiler;
use crate::plain;
use crate::runtime::offload::Offload;
use crate::runtime::opencl::OpenCl;
use crate::runtime::{Argument, Runtime, Size};

/// One turn takes the best of at least three runs, over at least this long.
const TURN: Duration = Duration::from_millis(60);
/// Where cores are contended, a turn takes the mean over many of the scheduler's time slices.
const CROWDED_TURN: Duration = Duration::from_millis(300);
/// The size of each array in the bandwidth lines: far beyond the caches.
pub const LARGE_WORDS: usize = 32 << 20;
/// Where Debian's package has its OpenCL library.
const OCLGRIND: &str = "/usr/lib/oclgrind/liboclgrind-rt.so";
/// One run of this length is measure enough.
const LONG_RUN: Duration = Duration::from_secs(5);
/// How many short operations are timed as one run.
const BATCH: u64 = 1000;
const SUBMITTERS: u64 = 20;
/// Each of them wants all the cores.
const CROWD_PROCESSES: usize = 4;
/// A triad of this many elements takes about as long as waking a thread.
const LIGHT_WORDS: usize = 256 * 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Contender {
    Offload,
    /// The same, with kernels built by `olcc --check`.
    Checked,
    /// The same, with kernels built to PTX, which the CPU device then loads.
    Lifted,
    Intel,
    Pocl,
    /// An interpreter of OpenCL kernels that checks them, with all its checks on.
    Oclgrind,
    /// Loops on threads, with no runtime.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhead {
    LaunchAndWait,
    LaunchInBatch,
    LaunchFromThreads,
    EmptyGroups,
    LightGroups,
    Event,
    HostFunction,
    AllocateAndFree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bandwidth {
    Stream,
    Copy,
    Fill,
}

/// Who else wants the cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crowd {
    /// One for each core, which never sleeps.
    BusyThreads,
    /// Other copies of the same job.
    Processes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Light,
    Heavy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Few groups, with much arithmetic in each.
    Bodies,
    /// Many groups, with barriers and shared memory.
    Product,
    /// Little but accesses to memory.
    Triad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// An index into the set's kernels.
    Kernel(Set, usize),
    Overhead(Overhead),
    Crowded(Weight, Crowd),
    Bandwidth(Bandwidth),
    Scaling(Load),
    /// One floating-point operation, when all cores do nothing but multiply and add.
    Peak,
}

const OTHER_MEASURES: [(&str, Measure); 18] = [
    ("empty launch and wait", Measure::Overhead(Overhead::LaunchAndWait)),
    ("launch in a batch", Measure::Overhead(Overhead::LaunchInBatch)),
    ("launch from 20 threads", Measure::Overhead(Overhead::LaunchFromThreads)),
    ("empty launch of 16,384 groups", Measure::Overhead(Overhead::EmptyGroups)),
    ("light launch of 256 groups", Measure::Overhead(Overhead::LightGroups)),
    ("event: create, wait, destroy", Measure::Overhead(Overhead::Event)),
    ("host function in a batch", Measure::Overhead(Overhead::HostFunction)),
    ("allocate and free 4 KiB", Measure::Overhead(Overhead::AllocateAndFree)),
    ("light launch beside busy threads", Measure::Crowded(Weight::Light, Crowd::BusyThreads)),
    ("light launch in 4 processes", Measure::Crowded(Weight::Light, Crowd::Processes)),
    ("n-body beside busy threads", Measure::Crowded(Weight::Heavy, Crowd::BusyThreads)),
    ("n-body in 4 processes", Measure::Crowded(Weight::Heavy, Crowd::Processes)),
    ("stream kernel, 3 x 128 MiB", Measure::Bandwidth(Bandwidth::Stream)),
    ("copy 128 MiB", Measure::Bandwidth(Bandwidth::Copy)),
    ("fill 128 MiB", Measure::Bandwidth(Bandwidth::Fill)),
    ("scaling of n-body", Measure::Scaling(Load::Bodies)),
    ("scaling of the tiled product", Measure::Scaling(Load::Product)),
    ("scaling of the triad", Measure::Scaling(Load::Triad)),
];

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        let kernels = |&set: &Set| (0..set.kernels().len()).map(move |at| Self::Kernel(set, at));
        let others = OTHER_MEASURES.map(|(_, measure)| measure);
        Set::value_variants().iter().flat_map(kernels).chain(others)
    }

    fn named(name: &str) -> Option<Self> {
        Self::all().chain([Self::Peak]).find(|measure| measure.name() == name)
    }

    /// The plain kernel that does the same job, if this is a tuned one.
    pub fn twin(self) -> Option<Self> {
        Some(Self::named(self.kernel()?.twin?).expect("each twin is listed"))
    }

    pub fn set(self) -> Set {
        if let Self::Kernel(set, _) = self { set } else { Set::Runtime }
    }

    pub fn kernel(self) -> Option<&'static Kernel> {
        if let Self::Kernel(set, index) = self { Some(&set.kernels()[index]) } else { None }
    }

    /// How many processes of a runtime do this at once.
    pub fn processes(self) -> usize {
        if matches!(self, Self::Crowded(_, Crowd::Processes)) { CROWD_PROCESSES } else { 1 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kernel(set, index) => set.kernels()[index].name,
            Self::Peak => "FMA peak",
            _ => OTHER_MEASURES.iter().find(|(_, known)| *known == self).expect("all are listed").0,
        }
    }
}

/// Something to time, and the number of operations that it performs.
pub type Job<'a> = (Box<dyn FnMut() -> Result<()> + 'a>, u64);

pub fn serve(contender: Contender, prefix: &Path, olcc: &Compiler) -> Result<()> {
    let ours = |flags| {
        let runtime = Offload::open(prefix, olcc.with(flags))?;
        answer(|measure| job(&runtime, measure))
    };
    match contender {
        Contender::Offload => ours(&[]),
        Contender::Checked => ours(&["--check"]),
        Contender::Lifted => ours(&["--target=compute_90"]),
        Contender::Intel | Contender::Pocl | Contender::Oclgrind => {
            let runtime = OpenCl::open(&match contender {
                Contender::Oclgrind => OCLGRIND.into(),
                _ => prefix.join("lib/libOpenCL.so.1"),
            })?;
            // A peer's own bug must not end the run, and the time of a wrong answer means nothing.
            answer(|measure| match job(&runtime, measure) {
                Err(error) if error.is::<WrongResults>() => {
                    eprintln!("{contender:?} is left out of {}: {error}", measure.name());
                    Ok(None)
                }
                result => result,
            })
        }
        Contender::Plain => answer(|measure| match measure {
            Measure::Bandwidth(kind) => Ok(Some(plain::job(kind))),
            Measure::Peak => Ok(plain::peak()),
            _ => Ok(None),
        }),
    }
}

fn job<R: Runtime>(runtime: &R, measure: Measure) -> Result<Option<Job<'_>>> {
    match measure {
        Measure::Kernel(set, index) => kernel_job(runtime, (set.kernels()[index].case)()).map(Some),
        Measure::Peak => Ok(None),
        Measure::Scaling(Load::Product) => kernel_job(runtime, basic::tiled_product()).map(Some),
        Measure::Scaling(Load::Triad) => kernel_job(runtime, basic::triad_of(1 << 22)).map(Some),
        Measure::Scaling(Load::Bodies) | Measure::Crowded(Weight::Heavy, _) => {
            kernel_job(runtime, basic::nbody()).map(Some)
        }
        Measure::Crowded(Weight::Light, _) => {
            kernel_job(runtime, basic::triad_of(LIGHT_WORDS)).map(Some)
        }
        Measure::Overhead(kind) => overhead_job(runtime, kind),
        Measure::Bandwidth(Bandwidth::Stream) => {
            kernel_job(runtime, basic::triad_of(LARGE_WORDS)).map(Some)
        }
        Measure::Bandwidth(kind) => {
            let (from, to) =
                (runtime.upload(&vec![1; LARGE_WORDS])?, runtime.upload(&vec![2; LARGE_WORDS])?);
            let run = move || {
                runtime.copy_or_fill(
                    &to,
                    (kind == Bandwidth::Copy).then_some(&from),
                    4 * LARGE_WORDS,
                )
            };
            Ok(Some((Box::new(run), 1)))
        }
    }
}

fn answer<'a>(prepare: impl Fn(Measure) -> Result<Option<Job<'a>>>) -> Result<()> {
    let (mut current, mut job) = (None, None);
    for line in std::io::stdin().lines() {
        let name = line?;
        let measure = Measure::named(&name).context("no such line")?;
        if current.replace(measure) != Some(measure) {
            drop(job.take());
            job = prepare(measure).context(name)?;
        }
        let Some((run, operations)) = &mut job else {
            println!("none");
            continue;
        };
        let time = match measure {
            Measure::Crowded(_, Crowd::BusyThreads) => beside_busy_threads(|| mean_time(run)),
            Measure::Crowded(_, Crowd::Processes) => mean_time(run),
            _ => best_time(run),
        };
        println!("{}", time?.as_secs_f64() / *operations as f64);
    }
    Ok(())
}

fn best_time(run: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
    let (turn, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
    while runs < 3 && turn.elapsed() < LONG_RUN || turn.elapsed() < TURN {
        let start = Instant::now();
        run()?;
        (best, runs) = (best.min(start.elapsed()), runs + 1);
    }
    Ok(best)
}

fn mean_time(run: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
    let (turn, mut runs) = (Instant::now(), 0);
    while runs == 0 || turn.elapsed() < CROWDED_TURN {
        run()?;
        runs += 1;
    }
    Ok(turn.elapsed() / runs)
}

fn beside_busy_threads<T>(work: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..plain::cores() {
            // No pause instruction, which a hypervisor takes as a hint to run something else.
            scope.spawn(|| while !std::hint::black_box(is_done.load(Relaxed)) {});
        }
        let result = work();
        is_done.store(true, Relaxed);
        result
    })
}

/// Runs the case once and checks its result before handing it over to be timed.
fn kernel_job<R: Runtime>(runtime: &R, case: Case) -> Result<Job<'_>> {
    let (kernel, queue) = (runtime.build(case.source)?, runtime.queue()?);
    let output = runtime.upload(&vec![0; case.expected.len()])?;
    let inputs =
        case.inputs.iter().map(|words| runtime.upload(words)).collect::<Result<Vec<_>>>()?;
    let buffers = [&output].into_iter().chain(&inputs).map(Argument::Buffer);
    let kernel = runtime.bind(
        kernel,
        buffers.chain(case.numbers.iter().copied().map(Argument::Number)).collect(),
    )?;
    runtime.launch(&queue, &kernel, case.size)?;
    runtime.finish(&queue)?;
    case.check(&runtime.download(&output, case.expected.len())?)?;

    let buffers = (output, inputs);
    let run = move || {
        let _in_use = &buffers;
        runtime.launch(&queue, &kernel, case.size)?;
        runtime.finish(&queue)
    };
    Ok((Box::new(run), 1))
}

fn overhead_job<R: Runtime>(runtime: &R, kind: Overhead) -> Result<Option<Job<'_>>> {
    if kind == Overhead::HostFunction && !R::HAS_HOST_FUNCTIONS {
        return Ok(None);
    }
    if kind == Overhead::LightGroups {
        let (mut launch, _) = kernel_job(runtime, basic::triad_of(LIGHT_WORDS))?;
        return Ok(Some((Box::new(move || (0..BATCH).try_for_each(|_| launch())), BATCH)));
    }
    let kernel = runtime.build(include_str!("../kernels/basic/empty.c"))?;
    let threads = if kind == Overhead::LaunchFromThreads { SUBMITTERS } else { 1 };
    let queues = (0..threads).map(|_| runtime.queue()).collect::<Result<Vec<_>>>()?;
    let size = match kind {
        Overhead::EmptyGroups => Size { grid: [16_384, 1], group: [64, 1] },
        _ => Size { grid: [1, 1], group: [1, 1] },
    };
    let batch = move |queue: &R::Queue| {
        for _ in 0..BATCH {
            match kind {
                Overhead::LaunchAndWait | Overhead::EmptyGroups | Overhead::LightGroups => {
                    runtime.launch(queue, &kernel, size).and_then(|()| runtime.finish(queue))
                }
                Overhead::LaunchInBatch | Overhead::LaunchFromThreads => {
                    runtime.launch(queue, &kernel, size)
                }
                Overhead::Event => runtime.mark_and_wait(queue),
                Overhead::HostFunction => runtime.host_function(queue),
                Overhead::AllocateAndFree => runtime.allocate(4096).map(drop),
            }?;
        }
        runtime.finish(queue)
    };
    let run = move || match &queues[..] {
        [queue] => batch(queue),
        _ => std::thread::scope(|scope| {
            let threads: Vec<_> = queues.iter().map(|queue| scope.spawn(|| batch(queue))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("it does not panic"))
        }),
    };
    Ok(Some((Box::new(run), BATCH * threads)))
}
