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
use std::ffi::{CStr, CString};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const BATCH: usize = 200;
const COPY_BYTES: usize = 64;
const ALLOCATION_BYTES: usize = 4096;

/// How many buffers, kernels, events and allocations take turns, to show any cliff in a lookup.
const OBJECTS: usize = 64;

/// The most that an operation may cost beyond LLVM's, in nanoseconds.
const MOST_EXTRA: f64 = 100.0;
/// The most that it may cost with [`OBJECTS`], as a multiple of its cost with one.
const MOST_GROWTH: f64 = 1.5;

/// The first of the kernels, which are all alike.
const KERNEL: &CStr = c"store00";
const ENTRY: &str = ".visible .entry NAME(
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

fn kernel_name(index: usize) -> String {
    format!("store{index:02o}")
}

fn ptx() -> Result<&'static CStr> {
    let mut text = String::from(".version 7.4\n.target sm_50\n.address_size 64\n");
    text.extend((0..OBJECTS).map(|index| ENTRY.replace("NAME", &kernel_name(index))));
    Ok(Box::leak(CString::new(text)?.into_boxed_c_str()))
}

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
    /// Destroying an event, and making one behind pending work in its place.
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
    let (image, operations, name, bare): (&[u8], _, _, Box<dyn Subject>) =
        if let Some(path) = &arguments.hsa {
            let code = std::fs::read(path)?.leak();
            let bare = hsa::Bare::open(code)?;
            (code, &OPERATIONS[..1], bare.device_name.clone(), Box::new(bare))
        } else {
            let ptx = ptx()?;
            let bare = cuda::Bare::open(ptx)?;
            (ptx.to_bytes_with_nul(), &OPERATIONS[..], bare.device_name.clone(), Box::new(bare))
        };
    let mut subjects = vec![bare];
    for library in [arguments.library].iter().chain(&arguments.llvm) {
        for objects in [1, OBJECTS] {
            subjects.push(Box::new(api::Client::open(library, image, objects)?));
        }
    }

    println!("{name}; nanoseconds for each operation, with 1 and with {OBJECTS} objects in turn");
    let row = |name: &str, cells: &[String], verdict: &str| {
        let cells: String = cells.iter().map(|cell| format!("{cell:>9}")).collect();
        println!("{name:<18}{cells}  {verdict}");
    };
    let headings = ["bare", "ours, 1", "ours, 64", "LLVM, 1", "LLVM, 64"].map(String::from);
    row("", &headings[..subjects.len()], "targets");
    for &(operation, name) in operations {
        let mut best = vec![f64::INFINITY; subjects.len()];
        let deadline = Instant::now() + Duration::from_secs(arguments.seconds.into());
        while best[0].is_infinite() || Instant::now() < deadline {
            for (subject, best) in subjects.iter().zip(&mut best) {
                *best = best.min(subject.time(operation)?);
            }
        }
        let verdict = match best[1..] {
            [one, many, llvm_one, llvm_many] => {
                let (extra, growth) = ((one - llvm_one).max(many - llvm_many), many / one);
                let is_met = extra <= MOST_EXTRA && growth <= MOST_GROWTH;
                let verdict = if is_met { "met" } else { "MISSED" };
                format!("{verdict}: {extra:+.0} ns against LLVM, {growth:.2} times one object's")
            }
            _ => "needs --llvm".into(),
        };
        row(name, &Vec::from_iter(best.iter().map(|time| format!("{time:.0}"))), &verdict);
    }
    Ok(())
}
