//! gdb on a kernel that was built with `-g -O0`.

use crate::harness::{Shape, Target};
use crate::support::{Folder, assert_has, image_of_child, outcome, rerun};

const CUDA: &str = "__constant__ int weights[2] = {10, 20};
__device__ int rotate(int value) {
  int next = __shfl_down_sync(~0u, value, 1);
  return next;
}
extern \"C\" __global__ void k(int *out) {
  __shared__ int tile[4];
  extern __shared__ float extra[];
  int2 pair = {int(threadIdx.x), weights[1]};
  tile[pair.x] = extra[pair.x] = pair.x * pair.y;
  __syncthreads();
  out[pair.x] = rotate(tile[pair.x]);
}";

const C: &str = "#include <gpuintrin.h>
__gpu_kernel void k(int *out) {
  int twice = 2 * __gpu_thread_id_x();
  out[twice / 2] = twice;
}";

/// Builds `source`, and gives what gdb prints as it runs `script` on two groups of four threads.
fn debug(name: &str, source: &str, script: &[&str]) -> Option<String> {
    if let Some(image) = image_of_child() {
        let shape = Shape { dynamic_shared_bytes: 16, ..Shape::line(2, 4) };
        Target::reference(&image).output("k", shape, 4);
        return None;
    }
    let folder = Folder::with(&[(name, source)]);
    folder.olcc(&[name, "-g", "-O0"]).unwrap();
    let mut gdb = folder.command("timeout");
    gdb.args(["120", "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off"]);
    let script = ["set breakpoint pending on"].iter().chain(script);
    gdb.args(script.flat_map(|command| ["-ex", command])).arg("--args");
    Some(outcome(rerun(&mut gdb, &folder.path("k.bin"))).unwrap())
}

#[test]
fn gdb_shows_a_cuda_threads_ids_and_variables() {
    let script = [
        "break k.cu:12 if threadIdx.x == 2 && blockIdx.x == 1",
        "run",
        "print threadIdx",
        "print blockDim.x * gridDim.x",
        "print pair",
        "print tile",
        "print extra[3]",
        "print weights",
        "delete",
        "break k.cu:4 if threadIdx.x == 1",
        "continue",
        "print next",
        "backtrace 2",
    ];
    let Some(printed) = debug("k.cu", CUDA, &script) else { return };
    let expected = [
        "12\t  out[pair.x] = rotate(tile[pair.x]);",
        "$1 = {x = 2, y = 0, z = 0}",
        "$2 = 8",
        "$3 = {x = 2, y = 20}",
        "$4 = {0, 20, 40, 60}",
        "$5 = 60",
        "$6 = {10, 20}",
        "$7 = 40",
        "rotate (value=20) at k.cu:4",
        ") at k.cu:12",
    ];
    assert_has(&printed, &expected);
}

#[test]
fn gdb_stops_in_a_c_kernel_by_its_name() {
    let script = ["break k if threadIdx.x == 3", "run", "next", "info locals"];
    let Some(printed) = debug("k.c", C, &script) else { return };
    assert_has(&printed, &["at k.c:3", "twice = 6", "threadIdx = {x = 3, y = 0, z = 0}"]);
}
