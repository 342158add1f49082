//! What a program prints of a failure, and liboffload's tools and gdb on such a program.

use super::{Workbench, ended};
use crate::outside::expect;
use anyhow::Result;

#[test]
fn an_ignored_failure_is_printed_once() -> Result<()> {
    let source = r#"
        __global__ void checked(int x) { assert(x == 0); }
        int main(int, char **how) {
          checked<<<1, *how[1] == 'l' || *how[1] == 'a' ? 2000 : 1>>>(*how[1] != 'l');
          if (*how[1] == 'a') cudaGetLastError();
          if (*how[1] != 'w') return 0;
          checked<<<1, 1>>>(2);
          printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
          printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
          cudaDeviceReset();
          checked<<<1, 1>>>(0);
          printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
        }"#;
    let it = Workbench::new(&[("a.cu", source)])?;
    it.run("nvcc a.cu")?;
    let run = |how| ended(it.command("./a.out")?.arg(how));
    let failed = "assertion `x == 0` failed at a.cu:2";
    for (how, message) in [
        ("waited", failed),
        ("never waited", failed),
        ("large", "checked(int) did not run: the block is [2000, 1, 1]"),
    ] {
        let errors = run(how)?.errors;
        assert!(errors.lines().count() == 1 && errors.contains(message), "{how}: {errors}");
    }
    assert_eq!(run("waited")?.output, "cudaErrorAssert cudaErrorAssert cudaSuccess");
    assert_eq!(run("asked")?.errors, "");
    Ok(())
}

#[test]
fn the_profile_the_leak_check_and_the_trace_see_the_program() -> Result<()> {
    let source = r#"
        #include <cuda_profiler_api.h>
        #include <nvtx3/nvToolsExt.h>
        __managed__ int seen;
        __global__ void work() { seen = 1; }
        struct Late { void *memory; ~Late() { cudaFree(memory); } } late;
        int main() {
          void *lost;
          cudaProfilerStart();
          nvtxRangePushA("outer \"range\"");
          if (nvtxRangePushA("inner") != 1) return 1;
          cudaMalloc(&late.memory, 8);
          cudaMalloc(&lost, 1234);
          work<<<1, 1, 0, cudaStreamPerThread>>>();
          cudaMemset(nullptr, 0, 4);
          if (nvtxRangePop() != 1 || nvtxRangePop() != 0 || nvtxRangePop() >= 0) return 1;
        }"#;
    let it = Workbench::new(&[("a.cu", source)])?;
    it.run("nvcc a.cu -lnvToolsExt")?;
    let with = |name, value| ended(it.command("./a.out")?.env(name, value));
    let leaks = with("OFFLOAD_LEAK_CHECK", "1")?;
    assert!(
        leaks.succeeded
            && leaks.errors.contains("1 object never")
            && leaks.errors.contains("1234 bytes"),
        "{leaks:#?}"
    );
    assert!(
        with("OFFLOAD_TRACE", "1")?
            .errors
            .contains("cudaMemset: cudaErrorInvalidValue: devPtr is null")
    );

    with("OFFLOAD_PROFILE", "run.json")?;
    let events: Vec<serde_json::Value> = serde_json::from_str(&it.read("run.json")?)?;
    let span = |name: &str| {
        let event = events.iter().find(|event| event["name"] == name).expect(name);
        let [start, length] = ["ts", "dur"].map(|key| event[key].as_f64().expect(key));
        start..start + length
    };
    let (outer, inner) = (span("outer \"range\""), span("inner"));
    assert!(span("cudaProfilerStart").start <= outer.start && outer.contains(&inner.start));
    assert!(inner.contains(&span("olxLaunchKernel").start) && span("work()").start > inner.start);
    Ok(())
}

#[test]
fn gdb_stops_in_a_kernel_and_the_checker_finds_a_race() -> Result<()> {
    let source = "__global__ void k(int factor) {\n__shared__ int s;\ns = factor * threadIdx.x;\nif (s < 0) printf(\"?\");\n}\n\
                  int main() {\nint own = 21;\nk<<<1, 64>>>(2 * own);\nreturn cudaDeviceSynchronize() != cudaSuccess;\n}";
    let it = Workbench::new(&[("a.cu", source)])?;
    it.run("nvcc -g -G a.cu && nvcc --check a.cu -o checked")?;
    let mut gdb = it.command("gdb -batch -nx a.out")?;
    for line in [
        "set breakpoint pending on",
        "break a.cu:8",
        "run",
        "print own",
        "break a.cu:3",
        "continue",
        "print factor",
    ] {
        gdb.args(["-ex", line]);
    }
    let printed = expect(&mut gdb, "$2 = 42")?;
    assert!(printed.contains("$1 = 21"), "{printed}");
    it.refuses("./checked", "race on shared memory")
}

#[test]
fn a_library_may_be_closed_and_opened_again() -> Result<()> {
    let library = "__managed__ int count = 1;\n__global__ void add() { ++count; }\n\
                   extern \"C\" int next() { add<<<1, 1>>>(); cudaDeviceSynchronize(); return count; }";
    let main = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
          for (int round = 0; round < 3; ++round) {
            void *library = dlopen("./libnext.so", RTLD_NOW);
            printf("%d", ((int (*)(void))dlsym(library, "next"))());
            dlclose(library);
          }
        }"#;
    let it = Workbench::new(&[("next.cu", library), ("main.c", main)])?;
    it.run("nvcc -shared -Xcompiler -fPIC next.cu -o libnext.so && gcc main.c -ldl")?;
    let ran = ended(it.command("./a.out")?.env("OFFLOAD_LEAK_CHECK", "1"))?;
    assert_eq!((&*ran.output, &*ran.errors), ("222", ""));
    Ok(())
}
