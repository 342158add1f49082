//! CUDA and HIP sources: what they compute on the CPU device, and that every target takes them.

use offload_exec::{Executor, Isa};
use olcc::Options;

use crate::harness::{Shape, Target, address, run};
use crate::support::{Folder, assert_has, build, kernel_file, outcome, quick};

/// Runs every kernel of `spelling.cu`, each of which asserts what it should see.
fn run_all(target: &Target, executor: Executor) {
    assert_eq!(target.module.kernels().len(), 10);
    for kernel in target.module.kernels() {
        let (mut done, shape) =
            ([0u32], Shape { dynamic_shared_bytes: 1024, ..Shape::line(2, 64) });
        let ran_on = target.run(kernel.name(), shape, &[address(&mut done), 0]);
        assert_eq!((done[0], ran_on), (128, executor), "{} on {}", kernel.name(), target.label);
    }
}

#[test]
fn cudas_operations_mean_the_same_on_each_executor() {
    let built = build(&kernel_file("spelling.cu"), &quick());
    assert_eq!(built.warnings, "");
    for (index, target) in Target::all(&built.image).iter().enumerate() {
        run_all(target, if index == 0 { Executor::Reference } else { Executor::Vector });
    }
}

#[test]
fn they_mean_the_same_unoptimised_and_checked() {
    let debug = Options { optimise: false, debug_info: true, ..quick() };
    let checked = Options { check: true, isa: Some(Isa::detect()), ..quick() };
    for (options, executor) in [(debug, Executor::Reference), (checked, Executor::Vector)] {
        let image = build(&kernel_file("spelling.cu"), &options).image;
        run_all(&Target::vector(&image, Isa::detect()), executor);
    }
}

#[test]
fn they_compile_for_gpus_with_no_maths_library() {
    let (folder, source) = (Folder::with(&[]), kernel_file("spelling.cu"));
    let mut olcc = folder.command(env!("CARGO_BIN_EXE_olcc"));
    olcc.arg(&source).env("CUDA_PATH", folder.path("")).env("ROCM_PATH", folder.path(""));
    outcome(olcc.args(["--target=compute_60", "--target=gfx942", "--target=gfx1100"])).unwrap();
    let listing = folder.olcc(&["--list", "spelling.bin"]).unwrap();
    assert_eq!(listing.matches("kernel shuffles").count(), 3);

    outcome(folder.compiler().arg(source).arg("--target=sm_90")).unwrap();
    assert_has(
        &folder.olcc(&["--list", "spelling.bin"]).unwrap(),
        &["sm_90 (cubin)", "kernel groups"],
    );
}

#[test]
fn maths_comes_from_the_vendors_library_if_that_is_installed() {
    let source = "__global__ void k(float *f, double *d) {
        *f = std::sin(*f) + powf(*f, f[1]) + erfinvf(*f) + fmodf(*f, f[1]) + std::tanh(*f);
        *d = lgamma(*d) + j0(*d) + normcdf(*d) + std::modf(*d, d + 1) + exp(int(*d));
    }";
    let folder = Folder::with(&[("k.cu", source)]);
    // Unoptimised code keeps the names of its functions.
    let uses_our_own = |olcc: &mut std::process::Command, target| {
        outcome(olcc.args(["k.cu", "-O0", "--target", target])).unwrap();
        String::from_utf8_lossy(&folder.read("k.bin")).contains("__offload_own_lgamma")
    };
    assert!(!uses_our_own(&mut folder.compiler(), "compute_80"));
    assert!(!uses_our_own(folder.compiler().env_remove("ROCM_PATH"), "gfx90a"));
    folder.olcc(&["k.cu", "--target", "sm_80"]).unwrap();

    for target in ["sm_80", "gfx90a"] {
        let mut olcc = folder.command(env!("CARGO_BIN_EXE_olcc"));
        olcc.env("PATH", "").env("OLCC_CLANG", clang());
        olcc.env("CUDA_PATH", folder.path("")).env("ROCM_PATH", folder.path(""));
        assert!(uses_our_own(&mut olcc, target));
    }
}

pub fn clang() -> std::path::PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&folders).map(|it| it.join("clang-22")).find(|it| it.exists()).unwrap()
}

#[test]
fn hip_has_wide_masks_and_vector_arithmetic() {
    let source = "#include <hip/hip_runtime.h>
        #include <hip/hip_fp16.h>
        extern \"C\" __global__ void __launch_bounds__(128, 2) k(unsigned *out) {
          static_assert(sizeof __ballot(1) == 8);
          int2 v = 2 * make_int2(hipThreadIdx_x, 1) + make_int2(1, 1);
          out[threadIdx.x] = __shfl_down(v.x, 1) * v.y + __popcll(__ballot(threadIdx.x < 5));
        }";
    let folder = Folder::with(&[("k.hip", source)]);
    folder.olcc(&["k.hip", "--target=cpu", "--target=sm_75", "--target=gfx90a"]).unwrap();
    let target = folder.load("k.bin");
    let expected: Vec<_> = (0..32).map(|t: u32| (2 * (t + 1).min(31) + 1) * 3 + 5).collect();
    assert_eq!(target.output("k", Shape::line(1, 32), 32), expected);
    assert_eq!(target.kernel("k").max_group_threads(), 128);
    assert_eq!(folder.olcc(&["--list", "k.bin"]).unwrap().matches("in a group: 128").count(), 2);
}

#[test]
fn the_standard_librarys_value_types_work_in_device_code() {
    let source = "#include <array>
        #include <complex>
        extern \"C\" __global__ void k(int *out) {
          std::array<std::complex<float>, 2> z = {{{3.0f + *out, 4}, {0, 2}}};
          out[0] = std::abs(z[0] * z[1]);
          out[1] = (z[0] / z[1]).real();
        }";
    let folder = Folder::with(&[("K.CU", source)]);
    folder.olcc(&["K.CU", "-O0"]).unwrap();
    assert_eq!(folder.load("K.bin").output("k", Shape::line(1, 1), 2), [10, 2]);
}

#[test]
fn the_host_can_fill_constants_and_kernels_can_allocate() {
    let source = "__constant__ int open[2];
        static __constant__ int hidden[2];
        template <int N> static __global__ void k(int *out) {
          int *own = new int[2]{open[1], hidden[0]};
          __syncthreads();
          own[0] += threadIdx.x;
          __syncthreads();
          out[threadIdx.x] = own[0] + N * own[1];
          delete[] own;
        }
        template __global__ void k<100>(int *);";
    let folder = Folder::with(&[("k.cu", source)]);
    folder.olcc(&["k.cu", "--target=cpu", "--target=sm_90"]).unwrap();
    let target = folder.load("k.bin");
    assert_eq!(target.module.globals().len(), 2);
    for global in target.module.globals() {
        assert!(global.writable && global.size == 8);
        // SAFETY: the variable is two writable numbers.
        unsafe { *(global.address as *mut [u32; 2]) = [3, 4] };
    }
    assert_eq!(target.output("_ZL1kILi100EEvPi", Shape::line(1, 3), 3), [304, 305, 306]);
    assert_eq!(folder.olcc(&["--list", "k.bin"]).unwrap().matches("= hidden").count(), 3);
}

#[test]
fn a_failed_assertion_or_a_trap_names_its_thread_and_line() {
    let source = "__global__ void k(int which) {
          bool chosen = blockIdx.x == 2 && threadIdx.y == 3 && threadIdx.x == 1;
          assert(which != 1 || !chosen);
          if (which == 2 && chosen) __trap();
        }";
    let folder = Folder::with(&[("k.cu", source)]);
    folder.olcc(&["k.cu"]).unwrap();
    let start = "kernel k(int) (_Z1ki), group [2, 0, 0], thread [1, 3, 0]: ";
    for target in Target::all(&folder.read("k.bin")) {
        let launch =
            |which| run(target.kernel("_Z1ki"), Shape::new([4, 1, 1], [8, 4, 1]), &[which]);
        let failure = |which| launch(which).unwrap_err().to_string();
        assert_eq!(
            failure(1),
            format!("{start}assertion `which != 1 || !chosen` failed at k.cu:3")
        );
        assert_eq!(failure(2), format!("{start}trap at k.cu:4"));
        launch(0).unwrap();
    }
    folder.olcc(&["k.cu", "-DNDEBUG", "-O0"]).unwrap();
    folder.load("k.bin").run("_Z1ki", Shape::new([4, 1, 1], [8, 4, 1]), &[1]);
}

#[test]
fn what_is_left_out_of_cuda_is_named() {
    let source = "#include <cuda_runtime.h>
        __global__ void k(float *p) {}
        texture<float, 2> image;
        int main() { cudaIpcMemHandle_t handle; }";
    let ptx =
        "__global__ void k(int *p) {\n asm(\"mov.u32 %0, %%laneid; wgmma.fence;\" : \"=r\"(*p)); }";
    let files = [
        ("host.cu", source),
        ("ptx.cu", ptx),
        ("library.cu", "#include <cufft.h>"),
        ("cuda.cpp", ptx),
        (
            "grid.cu",
            "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_grid().sync(); }",
        ),
    ];
    let folder = Folder::with(&files);
    let cases: [(&[&str], &[&str]); 6] = [
        (
            &["host.cu"],
            &[
                "host.cu:3:9: error: texture: CUDA 12 has no texture",
                "when compiling for the CPU device.",
                "error: cudaIpcMemHandle_t: ",
            ],
        ),
        (&["ptx.cu"], &["ptx.cu:2: error: in inline PTX: wgmma.fence: this instruction is not"]),
        (&["ptx.cu", "--target=gfx942"], &["ptx.cu:2: error: in inline PTX: wgmma.fence: "]),
        (&["library.cu"], &["liboffload does not provide this library"]),
        (&["cuda.cpp"], &["CUDA and HIP sources end in .cu or .hip"]),
        (&["grid.cu"], &["grid.cu:2: error: a barrier for the whole grid needs", "ol-nvcc"]),
    ];
    for (arguments, expected) in cases {
        assert_has(&folder.olcc(arguments).unwrap_err(), expected);
    }
}
