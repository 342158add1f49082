//! cuBLAS and cuRAND: the cases in `conformance/cudart/libraries`, what is refused, and how builds find them.

use super::programs::{Environment, cases_pass, on_simulator};
use super::{Workbench, ended};
use anyhow::Result;
use xtask::once::once;
use xtask::shell::{CommandExt, command, files, root, scratch};
use xtask::sim::Driver;
use xtask::{cudart, install};

/// Runs the cases whose names start so.
fn library_cases_pass(start: &str, environment: &Environment) -> Result<()> {
    let program = scratch("cudart/libraries")?.join("cases");
    let prefix = install::stage()?;
    once("cudart-libraries", || {
        let folder = root().join("conformance/cudart");
        let mut nvcc = cudart::nvcc(&prefix);
        // The maths is then ours, whatever toolkits the machine has.
        nvcc.env("CUDA_PATH", &folder).env("ROCM_PATH", &folder);
        // gcc and clang name the harness's list of cases differently, so one must compile all files.
        nvcc.args([
            "-ccbin",
            "clang++-22",
            "-O1",
            "-std=c++17",
            "-arch=sm_90",
            "--offload-arch=gfx942",
        ]);
        nvcc.args(files(&folder.join("libraries"), &["cu", "cpp"])?).arg(folder.join("main.cu"));
        nvcc.args(["-lcublas", "-lcublasLt", "-lcurand", "-o"]).arg(&program).run()
    })?;
    let names = command(&program).text()?;
    let names: Vec<_> = names.lines().filter(|name| name.starts_with(start)).collect();
    assert!(names.len() > 8, "the program lists too few cases: {names:?}");
    cases_pass(&program, &names, environment)
}

/// Three workers cut results unevenly, whatever the machine has.
fn on_cpu(executor: &str) -> Environment {
    let own = [
        ("OFFLOAD_DEVICES", "cpu"),
        ("OFFLOAD_CPU_THREADS", "3"),
        ("OFFLOAD_CPU_EXECUTOR", executor),
    ];
    own.map(|(name, value)| (name, value.into())).into()
}

#[test]
fn pass_on_the_cpu() -> Result<()> {
    library_cases_pass("", &on_cpu("vector"))
}

/// Its stacks are the smallest that OpenBLAS is called on.
#[test]
fn of_cublas_pass_on_the_reference_executor() -> Result<()> {
    library_cases_pass("blas", &on_cpu("reference"))
}

#[test]
fn of_curand_pass_on_the_cuda_simulator() -> Result<()> {
    library_cases_pass("random", &on_simulator(Driver::Cuda, "cuda")?)
}

#[test]
fn of_curand_pass_on_the_hsa_simulator() -> Result<()> {
    library_cases_pass("random", &on_simulator(Driver::Hsa, "hsa")?)
}

/// Prints the status of a product, twice, then its result and the runtime's last error.
const PROGRAM: &str = r#"
    #include <cublas_v2.h>
    #include <curand.h>
    #include <stdio.h>
    int main(void) {
      cublasHandle_t blas; curandGenerator_t sobol; float *x, two = 2;
      if (cublasCreate(&blas) || cudaMallocManaged((void **)&x, 4, cudaMemAttachGlobal)) return 1;
      *x = 1;
      for (int i = 0; i < 2; ++i) printf("%d ", cublasSscal(blas, 1, &two, x, 1));
      cudaDeviceSynchronize();
      printf("%g %d", *x, cudaGetLastError());
      cublasDestroy(blas), cudaFree(x);
      return cublasDestroy(blas) != CUBLAS_STATUS_NOT_INITIALIZED ||
             curandCreateGeneratorHost(&sobol, CURAND_RNG_QUASI_SOBOL32) != CURAND_STATUS_TYPE_ERROR;
    }"#;

#[test]
fn say_once_what_they_cannot_do() -> Result<()> {
    let it = Workbench::new(&[("a.c", PROGRAM)])?;
    it.run("nvcc a.c -lcublas_static -lcublasLt_static -lcurand_static -lculibos")?;
    let without_openblas =
        vec![("OFFLOAD_OPENBLAS", "absent.so".into()), ("OFFLOAD_DEVICES", "cpu".into())];
    for (environment, reason) in [
        (on_simulator(Driver::Cuda, "gpu,cpu")?, "cublasSscal: cuBLAS is not supported on a GPU"),
        (on_simulator(Driver::Hsa, "hsa")?, "cublasSscal: cuBLAS is not supported on a GPU"),
        (without_openblas, "install the package libopenblas0-pthread"),
    ] {
        let end = ended(it.command("./a.out")?.envs(environment).env("OFFLOAD_LEAK_CHECK", "1"))?;
        let says = |text| end.errors.matches(text).count() == 1;
        assert!(end.succeeded && end.output == "15 15 1 0", "{end:#?}");
        assert!(says(reason) && says("no Sobol") && end.errors.lines().count() == 2, "{end:#?}");
    }
    Ok(())
}

#[test]
fn a_function_that_they_lack_is_one_error() -> Result<()> {
    let it = Workbench::new(&[
        ("a.cpp", "#include <cublas_v2.h>\ncublasStatus_t status = cublasSsymv(0, 1);"),
        ("a.c", "#include <cublas_v2.h>\nint f(void) { return cublasSgemm_64(0, 1); }"),
        ("a.cu", "#include <curand_kernel.h>\n__global__ void k(curandStateSobol32 *) {}"),
    ])?;
    for file in ["a.cpp", "a.c", "a.cu"] {
        let errors = ended(&mut it.command(&format!("nvcc -c {file}"))?)?.errors;
        let mut own: Vec<_> =
            errors.lines().filter(|it| it.starts_with(file) && it.contains("error")).collect();
        // g++ says it twice.
        own.dedup();
        assert!(
            matches!(own[..], [one] if one.contains("liboffload does not provide")),
            "{errors}"
        );
    }
    Ok(())
}

#[test]
fn cmake_finds_them() -> Result<()> {
    let project = "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nfind_package(CUDAToolkit REQUIRED)\n\
        add_executable(a a.c)\ntarget_link_libraries(a CUDA::cublas CUDA::cublasLt CUDA::curand CUDA::cudart)\n\
        add_executable(b a.c)\ntarget_link_libraries(b CUDA::cublas_static CUDA::curand_static CUDA::cudart_static)\n";
    let it = Workbench::new(&[("a.c", PROGRAM), ("CMakeLists.txt", project)])?;
    it.run("cmake -B build -G Ninja && cmake --build build")?;
    for program in ["./build/a", "./build/b"] {
        assert_eq!(it.command(program)?.envs(on_cpu("vector")).text()?, "0 0 4 0");
    }
    Ok(())
}

#[test]
fn cublas_starts_no_threads_and_leaves_a_programs_openblas_alone() -> Result<()> {
    let source = r#"
        #include <cublas_v2.h>
        #include <dlfcn.h>
        #include <stdio.h>
        #include <unistd.h>
        float a[512 * 512], c[512 * 512], one = 1;
        void *own(const char *name) { return dlsym(dlopen("libopenblas.so.0", RTLD_NOW | RTLD_GLOBAL), name); }
        int main(int count, char **unused) {
          cublasHandle_t blas; char command[99];
          if (count > 1) ((void (*)(int))own("openblas_set_num_threads"))(5);
          cublasCreate(&blas);
          if (cublasSgemm(blas, 0, 0, 512, 512, 512, &one, a, 512, a, 512, &one, c, 512) || cudaDeviceSynchronize()) return 1;
          sprintf(command, "cat /proc/%d/task/*/comm | grep -vc offload", getpid());
          system(command);
          void *copy = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
          printf("%d", copy ? ((int (*)(void))own("openblas_get_num_threads"))() : 0);
        }"#;
    let it = Workbench::new(&[("a.c", source)])?;
    it.run("nvcc a.c -lcublas")?;
    // Each prints how many threads are not liboffload's, and how many its own OpenBLAS would use.
    let run =
        |line| it.command(line)?.envs(on_cpu("vector")).env("OPENBLAS_NUM_THREADS", "2").text();
    assert_eq!(run("./a.out")?, "1\n0");
    assert_eq!(run("./a.out with-its-own")?, "5\n5");
    Ok(())
}
