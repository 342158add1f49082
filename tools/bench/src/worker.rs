//! What is measured, and the process that measures it on one runtime.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use crate::cases::{self, Case};
use crate::plain;
use crate::runtime::offload::Offload;
use crate::runtime::opencl::OpenCl;
use crate::runtime::{Argument, Runtime, Size};

/// One turn takes the best of at least three runs, over at least this long.
const TURN: Duration = Duration::from_millis(60);
/// Long enough for the threads of the runtime that went before to stop spinning.
const SETTLE: Duration = Duration::from_millis(20);
/// The size of each array in the bandwidth lines: far beyond the caches.
pub const LARGE_WORDS: usize = 32 << 20;
/// How many short operations are timed as one run.
const BATCH: u32 = 1000;
const SUBMITTERS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Contender {
    Offload,
    Intel,
    Pocl,
    /// Loops on threads, with no runtime.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhead {
    LaunchAndWait,
    LaunchInBatch,
    LaunchFromThreads,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// An index into [`cases::ALL`].
    Kernel(usize),
    Overhead(Overhead),
    Bandwidth(Bandwidth),
    Scaling,
}

const OTHER_MEASURES: [(&str, Measure); 10] = [
    ("empty launch and wait", Measure::Overhead(Overhead::LaunchAndWait)),
    ("launch in a batch", Measure::Overhead(Overhead::LaunchInBatch)),
    ("launch from 20 threads", Measure::Overhead(Overhead::LaunchFromThreads)),
    ("event: create, wait, destroy", Measure::Overhead(Overhead::Event)),
    ("host function in a batch", Measure::Overhead(Overhead::HostFunction)),
    ("allocate and free 4 KiB", Measure::Overhead(Overhead::AllocateAndFree)),
    ("stream kernel, 3 x 128 MiB", Measure::Bandwidth(Bandwidth::Stream)),
    ("copy 128 MiB", Measure::Bandwidth(Bandwidth::Copy)),
    ("fill 128 MiB", Measure::Bandwidth(Bandwidth::Fill)),
    ("scaling of n-body", Measure::Scaling),
];

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..cases::ALL.len()).map(Self::Kernel).chain(OTHER_MEASURES.map(|(_, measure)| measure))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kernel(index) => cases::ALL[index].0,
            _ => OTHER_MEASURES.iter().find(|(_, known)| *known == self).expect("all are listed").0,
        }
    }
}

/// The parent's end of a worker process.
pub struct Worker {
    contender: Contender,
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(contender: Contender, prefix: &Path, threads: Option<u32>) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("--serve")
            .arg(format!("{contender:?}").to_lowercase())
            .arg("--prefix")
            .arg(prefix);
        command.env("OCL_ICD_VENDORS", prefix.join("etc/OpenCL/vendors"));
        command.envs(threads.map(|threads| ("OFFLOAD_CPU_THREADS", threads.to_string())));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { contender, child, replies })
    }

    /// Seconds for one operation; absent if the runtime has no such thing.
    pub fn time(&mut self, measure: Measure) -> Result<Option<f64>> {
        std::thread::sleep(SETTLE);
        let mut reply = String::new();
        writeln!(self.child.stdin.as_mut().expect("it is piped"), "{}", measure.name())?;
        if self.replies.read_line(&mut reply)? == 0 {
            bail!("{:?} failed at {}", self.contender, measure.name());
        }
        Ok(reply.trim().parse().ok())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

/// Something to time, and the number of operations that it performs.
pub type Job<'a> = (Box<dyn FnMut() -> Result<()> + 'a>, u32);

pub fn serve(contender: Contender, prefix: &Path) -> Result<()> {
    match contender {
        Contender::Offload => serve_runtime(&Offload::open(prefix)?),
        Contender::Intel | Contender::Pocl => serve_runtime(&OpenCl::open(prefix)?),
        Contender::Plain => answer(|measure| match measure {
            Measure::Bandwidth(kind) => Ok(Some(plain::job(kind))),
            _ => Ok(None),
        }),
    }
}

fn serve_runtime<R: Runtime>(runtime: &R) -> Result<()> {
    answer(|measure| match measure {
        Measure::Kernel(index) => kernel_job(runtime, cases::ALL[index].1()).map(Some),
        Measure::Scaling => kernel_job(runtime, cases::nbody()).map(Some),
        Measure::Overhead(kind) => overhead_job(runtime, kind),
        Measure::Bandwidth(Bandwidth::Stream) => {
            kernel_job(runtime, cases::triad_of(LARGE_WORDS)).map(Some)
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
    })
}

fn answer<'a>(prepare: impl Fn(Measure) -> Result<Option<Job<'a>>>) -> Result<()> {
    let (mut current, mut job) = (None, None);
    for line in std::io::stdin().lines() {
        let name = line?;
        let measure =
            Measure::all().find(|measure| measure.name() == name).context("no such line")?;
        if current.replace(measure) != Some(measure) {
            drop(job.take());
            job = prepare(measure).context(name)?;
        }
        let Some((run, operations)) = &mut job else {
            println!("none");
            continue;
        };
        let (turn, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
        while runs < 3 || turn.elapsed() < TURN {
            let start = Instant::now();
            run()?;
            (best, runs) = (best.min(start.elapsed()), runs + 1);
        }
        println!("{}", best.as_secs_f64() / f64::from(*operations));
    }
    Ok(())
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
    let kernel = runtime.build(include_str!("../kernels/empty.c"))?;
    let threads = if kind == Overhead::LaunchFromThreads { SUBMITTERS } else { 1 };
    let queues = (0..threads).map(|_| runtime.queue()).collect::<Result<Vec<_>>>()?;
    let size = Size { grid: [1, 1], group: [1, 1] };
    let batch = move |queue: &R::Queue| {
        for _ in 0..BATCH {
            match kind {
                Overhead::LaunchAndWait => {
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
