//! Builds source text and runs it on each executor that this machine has.

#![allow(missing_docs, reason = "only tests use this crate")]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_exec::{
    Executor, Fault, Isa, Kernel, Launch, LoadOptions, Module, Progress, Workspace,
};
use olcc::{Error, Options, Output};

/// What every test source starts with, on the same line as its own first one.
const PRELUDE: &str = "#include <gpuintrin.h>
#include <math.h>
#include <string.h>
typedef uint32_t u32;
typedef uint64_t u64;
#ifdef __cplusplus
#define KERNEL extern \"C\" __gpu_kernel void
#else
#define KERNEL __gpu_kernel void
#endif
#define TX __gpu_thread_id_x()
#define TY __gpu_thread_id_y()
#define TZ __gpu_thread_id_z()
#define SIZE (__gpu_num_threads_x() * __gpu_num_threads_y() * __gpu_num_threads_z())
#define TID (TX + __gpu_num_threads_x() * (TY + __gpu_num_threads_y() * TZ))
#define GROUP (__gpu_block_id_x() + __gpu_num_blocks_x() * (__gpu_block_id_y() + __gpu_num_blocks_y() * __gpu_block_id_z()))
#define GID (GROUP * SIZE + TID)
#define LANE __gpu_lane_id()
#define ACTIVE __gpu_lane_mask()
#define SYNC __gpu_sync_threads()
#line 1
";

pub fn try_compile(file_name: &str, source: &str, options: &Options) -> Result<Output, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file_name);
    std::fs::write(&path, [PRELUDE, source].concat()).unwrap();
    olcc::compile(&path, options)
}

pub fn compile(file_name: &str, source: &str, options: &Options) -> Output {
    try_compile(file_name, source, options).unwrap_or_else(|error| panic!("{error}"))
}

/// Builds for an NVIDIA GPU, and then that PTX for the CPU with these options.
pub fn compile_by_way_of_ptx(file_name: &str, source: &str, options: &Options) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let [path, ptx] = [file_name, "k.ptx"].map(|name| folder.path().join(name));
    std::fs::write(&path, [PRELUDE, source].concat()).unwrap();
    let built = olcc::compile_for(&["compute_90".parse().unwrap()], &path, &Options::default());
    std::fs::write(&ptx, built.unwrap_or_else(|error| panic!("{error}")).image).unwrap();
    olcc::compile(&ptx, options).unwrap_or_else(|error| panic!("{error}"))
}

/// One loaded copy of an image.
pub struct Target {
    pub label: String,
    pub module: Module,
}

impl Target {
    pub fn reference(image: &[u8]) -> Self {
        let options = LoadOptions { force_reference: true, ..LoadOptions::default() };
        Self { label: "reference".into(), module: Module::load(image, options).unwrap() }
    }

    pub fn vector(image: &[u8], isa: Isa) -> Self {
        let options = LoadOptions { isa, force_reference: false };
        Self { label: format!("{isa:?}"), module: Module::load(image, options).unwrap() }
    }

    /// The reference executor, then the vector one for each instruction set of this machine.
    pub fn all(image: &[u8]) -> Vec<Self> {
        let isas = [Isa::Baseline, Isa::Avx2, Isa::Avx512].into_iter();
        let vector = isas.filter(|&isa| isa <= Isa::detect()).map(|isa| Self::vector(image, isa));
        [Self::reference(image)].into_iter().chain(vector).collect()
    }

    pub fn kernel(&self, name: &str) -> &Kernel {
        let found = self.module.kernels().iter().find(|kernel| kernel.name() == name);
        found.unwrap_or_else(|| panic!("no kernel {name}"))
    }

    pub fn run(&self, name: &str, shape: Shape, arguments: &[u64]) -> Executor {
        run(self.kernel(name), shape, arguments)
            .unwrap_or_else(|fault| panic!("{}: {fault}", self.label))
    }

    /// Runs a kernel whose only parameter points to `length` zeroed words, and returns those.
    pub fn output(&self, name: &str, shape: Shape, length: usize) -> Vec<u32> {
        let mut output = vec![0; length];
        self.run(name, shape, &[address(&mut output)]);
        output
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub grid: [u32; 3],
    pub group: [u32; 3],
    pub dynamic_shared_bytes: u32,
}

impl Shape {
    pub fn new(grid: [u32; 3], group: [u32; 3]) -> Self {
        Self { grid, group, dynamic_shared_bytes: 0 }
    }

    pub fn line(groups: u32, threads: u32) -> Self {
        Self::new([groups, 1, 1], [threads, 1, 1])
    }

    pub fn launch(self, arguments: &[u64]) -> Launch {
        let Self { grid, group, dynamic_shared_bytes } = self;
        Launch { arguments: arguments.as_ptr().cast(), grid, group, dynamic_shared_bytes }
    }

    pub fn threads(self) -> usize {
        self.grid.iter().chain(&self.group).map(|&size| size as usize).product()
    }
}

pub fn address<T>(buffer: &mut [T]) -> u64 {
    buffer.as_mut_ptr() as u64
}

/// Runs the whole grid as two ranges, and says which executor did.
pub fn run(kernel: &Kernel, shape: Shape, arguments: &[u64]) -> Result<Executor, Fault> {
    thread_local!(static WORKSPACE: std::cell::RefCell<Workspace> = Default::default());
    assert!(kernel.argument_bytes() <= size_of_val(arguments));
    let launch = shape.launch(arguments);
    let claims = [0..launch.groups() / 3, launch.groups() / 3..launch.groups()];
    // SAFETY: the module is alive, and each test passes what its kernel expects.
    WORKSPACE.with_borrow_mut(|workspace| unsafe {
        kernel.run_share(&launch, claims.into_iter(), &Progress::new(1), workspace)
    })?;
    Ok(kernel.executor_for(&launch))
}

/// Runs the grid on this many threads, as the CPU device does.
pub fn run_on_threads(
    kernel: &Kernel,
    shape: Shape,
    arguments: &[u64],
    threads: usize,
) -> Result<(), Fault> {
    let (progress, next) = (Progress::new(threads), AtomicU64::new(0));
    let share = || {
        let launch = shape.launch(arguments);
        let groups = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let claims = groups.take_while(|&group| group < launch.groups()).map(|it| it..it + 1);
        // SAFETY: as in `run`.
        unsafe { kernel.run_share(&launch, claims, &progress, &mut Workspace::new()) }
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> = (0..threads).map(|_| scope.spawn(share)).collect();
        shares.into_iter().try_for_each(|share| share.join().unwrap())
    })
}

/// Every way to run `source`: optimised on each executor, and unoptimised.
pub fn targets(file_name: &str, source: &str) -> Vec<Target> {
    let mut targets = Target::all(&compile(file_name, source, &Options::default()).image);
    let debug = Options { optimise: false, debug_info: true, ..Options::default() };
    let unoptimised = Target::reference(&compile(file_name, source, &debug).image);
    targets.push(Target { label: "-O0 -g".into(), ..unoptimised });
    targets
}

/// Checks that kernel `k(u32 *out)` writes `expected(i)` to `out[i]` for each thread.
pub fn expect(file_name: &str, source: &str, shape: Shape, expected: impl Fn(u32) -> u32) {
    let expected: Vec<_> = (0..shape.threads() as u32).map(expected).collect();
    for target in targets(file_name, source) {
        assert_eq!(target.output("k", shape, expected.len()), expected, "{}", target.label);
    }
}

pub fn is_stress_run() -> bool {
    std::env::var_os("OFFLOAD_STRESS").is_some_and(|value| value == "1")
}

/// Zeroed numbers that end where an unmapped page begins, and start after one if they fill pages.
/// Only the pages that are touched cost memory.
pub struct Fenced<T> {
    mapping: (*mut libc::c_void, usize),
    elements: *mut [T],
}

impl<T: Copy> Fenced<T> {
    pub fn new(length: usize) -> Self {
        const PAGE: usize = 4096;
        let (bytes, flags) = (
            length * size_of::<T>(),
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE,
        );
        let inner = bytes.next_multiple_of(PAGE);
        // SAFETY: a fresh mapping, of which all but the first and last page is opened.
        unsafe {
            let base =
                libc::mmap(std::ptr::null_mut(), inner + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(base, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(base.add(PAGE), inner, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            let elements =
                std::ptr::slice_from_raw_parts_mut(base.add(PAGE + inner - bytes).cast(), length);
            Self { mapping: (base, inner + 2 * PAGE), elements }
        }
    }
}

impl<T> std::ops::Deref for Fenced<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are mapped for as long as `self` lives.
        unsafe { &*self.elements }
    }
}

impl<T> std::ops::DerefMut for Fenced<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed exclusively.
        unsafe { &mut *self.elements }
    }
}

impl<T> Drop for Fenced<T> {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made.
        unsafe { libc::munmap(self.mapping.0, self.mapping.1) };
    }
}
