//! Builds source text and runs it on each executor that this machine has.

#![allow(missing_docs, reason = "only tests use this crate")]

pub use kernel_runner::*;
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
