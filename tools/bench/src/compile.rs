//! The processor time that `olcc` takes for the CPU device, against that for PTX of the same source.

use std::mem::MaybeUninit;

use anyhow::{Result, ensure};

use crate::cases::Set;
use crate::compiler::Compiler;
use crate::report::{machine, table};

/// Each doubles the one before, so the time should too.
const BRANCHES: [usize; 3] = [250, 500, 1000];

#[derive(Clone)]
struct Build {
    name: String,
    cpu: f64,
    ptx: f64,
    image_bytes: usize,
}

impl Build {
    fn time(olcc: &Compiler, name: &str, file: &str, source: &str) -> Result<Self> {
        let start = seconds_of_children();
        let image_bytes = olcc.build(file, source)?.len();
        let middle = seconds_of_children();
        olcc.with(&["--target=compute_90"]).build(file, source)?;
        let (cpu, ptx) = (middle - start, seconds_of_children() - middle);
        let build = Self { name: name.into(), cpu, ptx, image_bytes };
        eprintln!("{}", build.cells().join("  "));
        Ok(build)
    }

    fn ratio(&self) -> f64 {
        self.cpu / self.ptx
    }

    fn cells(&self) -> Vec<String> {
        let [cpu, ptx] = [self.cpu, self.ptx].map(|seconds| format!("{seconds:.2} s"));
        let size = format!("{} KiB", self.image_bytes >> 10);
        vec![self.name.clone(), size, cpu, ptx, format!("{:.1}", self.ratio())]
    }
}

/// The processor time of all processes that this one has waited for, and of theirs in turn.
fn seconds_of_children() -> f64 {
    let mut usage = MaybeUninit::zeroed();
    // SAFETY: the struct is plain numbers, which the call fills in.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr());
        usage.assume_init()
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}

/// A kernel in which each thread decides for itself at each branch. The stores keep them branches.
fn divergent_branches(count: usize) -> String {
    let branch = |i: usize| {
        let factor = 2 * i + 3;
        format!("  if (in[t + {i}] > x) {{ x = x * {factor}u + t; out[t + 64 * {i}] = x; }}\n")
    };
    let branches: String = (0..count).map(branch).collect();
    format!(
        "__global__ void run(unsigned *out, const unsigned *in) {{\n  \
         unsigned t = blockIdx.x * blockDim.x + threadIdx.x, x = t;\n{branches}}}\n"
    )
}

/// The kernels of a set as one line, and then the one with the highest ratio.
fn summary(set: Set, builds: &[Build]) -> Option<[Build; 2]> {
    let worst = builds.iter().max_by(|a, b| a.ratio().total_cmp(&b.ratio()))?;
    let all = Build {
        name: format!("{} kernels of the {} set", builds.len(), set.name()),
        cpu: builds.iter().map(|build| build.cpu).sum(),
        ptx: builds.iter().map(|build| build.ptx).sum(),
        image_bytes: builds.iter().map(|build| build.image_bytes).sum(),
    };
    Some([all, Build { name: format!("the worst of them: {}", worst.name), ..worst.clone() }])
}

/// Builds each source once, and gives the table.
pub fn markdown(olcc: &Compiler, sets: &[Set], is_wanted: impl Fn(&str) -> bool) -> Result<String> {
    let mut lines = Vec::new();
    for &set in sets {
        let kernels = set.kernels().iter().filter(|kernel| is_wanted(kernel.name));
        let builds = kernels.map(|it| Build::time(olcc, it.name, "kernel.c", (it.case)().source));
        lines.extend(summary(set, &builds.collect::<Result<Vec<_>>>()?).into_iter().flatten());
    }
    let templates =
        ("24 kernels from templates".into(), include_str!("../compile/templates.cu").into());
    let generated = BRANCHES.map(|it| (format!("{it} divergent branches"), divergent_branches(it)));
    for (name, source) in [templates].iter().chain(&generated).filter(|it| is_wanted(&it.0)) {
        lines.push(Build::time(olcc, name, "kernel.cu", source)?);
    }
    ensure!(!lines.is_empty(), "no source's name contains a word of --filter");
    let headings = ["Source", "CPU image", "For the CPU", "To PTX", "Times as long"];
    Ok(format!(
        "Measured on {}.\n\n{}",
        machine(),
        table(&headings, lines.iter().map(Build::cells))
    ))
}
