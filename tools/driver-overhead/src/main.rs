//! Measures what an implementation of the API adds to the bare calls of the CUDA driver, or of
//! the HSA runtime.
//!
//! The driver, our library and LLVM's take turns in one process, so that all see the same machine.
//! Each figure is the time for one operation in the fastest of many short batches. Only submission
//! is timed: a batch is too short to fill the driver's queue, and is waited for afterwards.

mod api;
mod cuda;
mod hsa;
mod symbols;

use anyhow::Result;
use clap::Parser;
use std::ffi::CStr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const BATCH: usize = 200;
const COPY_BYTES: usize = 64;
const ALLOCATION_BYTES: usize = 4096;

const KERNEL: &CStr = c"store";
const PTX: &CStr = c".version 7.4
.target sm_50
.address_size 64
.visible .entry store(
  .param .u64 to,
  .param .u64 value
)
{
  .reg .b64 %r<2>;
  ld.param.u64 %r0, [to];
  ld.param.u64 %r1, [value];
  st.u64 [%r0], %r1;
  ret;
}
";

/// Measures what liboffload adds to the bare driver calls, on the first GPU.
#[derive(Parser)]
struct Arguments {
    /// The path of liboffload.so.1
    library: PathBuf,
    /// The path of LLVM's libLLVMOffload.so, to measure beside it
    #[arg(long, value_name = "PATH")]
    llvm: Option<PathBuf>,
    /// Measure launches on an AMD GPU, with this code object of store.c
    #[arg(long, value_name = "PATH")]
    hsa: Option<PathBuf>,
    /// How long to spend on each operation
    #[arg(long, default_value_t = 1)]
    seconds: u16,
}

#[derive(Clone, Copy)]
enum Operation {
    Launch,
    /// From pinned host memory to the device.
    PinnedCopy,
    PageableCopy,
    /// Making an event behind pending work, and destroying it.
    Event,
    AllocateAndFree,
}

const OPERATIONS: [(Operation, &str); 5] = [
    (Operation::Launch, "launch"),
    (Operation::PinnedCopy, "copy, pinned"),
    (Operation::PageableCopy, "copy, pageable"),
    (Operation::Event, "event"),
    (Operation::AllocateAndFree, "allocate and free"),
];

/// One way to reach the GPU.
trait Subject {
    /// Does the operation `count` times.
    fn repeat(&self, operation: Operation, count: usize) -> Result<()>;

    fn synchronize(&self) -> Result<()>;

    /// The nanoseconds for each operation of one batch.
    fn time(&self, operation: Operation) -> Result<f64> {
        // An event on an idle queue would need no driver call.
        self.repeat(Operation::Launch, matches!(operation, Operation::Event).into())?;
        let started = Instant::now();
        self.repeat(operation, BATCH)?;
        let elapsed = started.elapsed();
        self.synchronize()?;
        Ok(elapsed.as_nanos() as f64 / BATCH as f64)
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (image, operations, name, is_simulated, bare): (&[u8], _, _, _, Box<dyn Subject>) =
        if let Some(path) = &arguments.hsa {
            let code = std::fs::read(path)?.leak();
            let bare = hsa::Bare::open(code)?;
            (code, &OPERATIONS[..1], bare.device_name.clone(), bare.is_simulated, Box::new(bare))
        } else {
            let (bare, ptx) = (cuda::Bare::open()?, PTX.to_bytes_with_nul());
            (ptx, &OPERATIONS[..], bare.device_name.clone(), bare.is_simulated, Box::new(bare))
        };
    let ours = api::Client::open(&arguments.library, image)?;
    let llvm = arguments.llvm.map(|path| api::Client::open(&path, image)).transpose()?;
    let mut subjects: Vec<&dyn Subject> = vec![&*bare, &ours];
    subjects.extend(llvm.iter().map(|llvm| llvm as &dyn Subject));

    println!("{name}; nanoseconds for each operation");
    println!("{:<18} {:>8} {:>8} {:>10} {:>7}  target", "", "bare", "we add", "LLVM adds", "ratio");
    for &(operation, name) in operations {
        let mut best = vec![f64::INFINITY; subjects.len()];
        let deadline = Instant::now() + Duration::from_secs(arguments.seconds.into());
        while best[0].is_infinite() || Instant::now() < deadline {
            for (subject, best) in subjects.iter().zip(&mut best) {
                *best = best.min(subject.time(operation)?);
            }
        }
        let (base, added, by_llvm) = (best[0], best[1] - best[0], best.get(2).map(|t| t - best[0]));
        let limit =
            if is_simulated { by_llvm.map(|t| t / 2.0) } else { Some((base / 20.0).max(200.0)) };
        let verdict = limit.map_or("needs --llvm".into(), |limit| {
            format!("{} (at most {limit:.0})", if added <= limit { "met" } else { "MISSED" })
        });
        let (by_llvm, ratio) = match by_llvm {
            Some(time) => (format!("{time:.0}"), format!("{:.2}", added / time)),
            None => ("-".into(), "-".into()),
        };
        println!("{name:<18} {base:>8.0} {added:>8.0} {by_llvm:>10} {ratio:>7}  {verdict}");
    }
    Ok(())
}
