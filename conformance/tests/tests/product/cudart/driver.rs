//! The command lines of `ol-nvcc` and `ol-hipcc`.

use super::{Workbench, ended};
use anyhow::Result;
use xtask::shell::CommandExt;

const PRINTS_MACROS: &str = r#"
    #include "own.h"
    #ifdef GONE
    #error
    #endif
    __global__ void k() { printf("%d %d %d %s ", A, B, FROM_HOST_FLAGS, TEXT); }
    int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", OWN + C); }"#;

#[test]
fn takes_flags_in_every_form_and_from_every_place() -> Result<()> {
    let options = "\u{feff}-isystem \"a folder\"\r\n-DTEXT='\"x,y\"'\r\n";
    let it = Workbench::new(&[
        ("a.txt", PRINTS_MACROS),
        ("a folder/own.h", "#define OWN 40"),
        ("options", options),
    ])?;
    let mut nvcc = it.command(
        "nvcc a.txt -x cu -DA=1,B=2,GONE -U GONE --options-file options -O 2 -m64 --use_fast_math -lineinfo \
         -Xptxas=-v -maxrregcount 32 --std=c++14 -Xcompiler -Wall,-DFROM_HOST_FLAGS=3 -Werror all-warnings \
         -lm -lcudart -lcuda --output-file=out",
    )?;
    nvcc.env("NVCC_APPEND_FLAGS", "--define-macro 'C=(1, 2)'").text()?;
    assert_eq!(it.run("./out")?, "1 2 3 x,y 42");
    Ok(())
}

#[test]
fn lists_slow_operations_only_when_asked() -> Result<()> {
    let it = Workbench::new(&[(
        "a.cu",
        "__global__ void k(int *a) { a[threadIdx.x] = a[a[threadIdx.x + 64]]; }",
    )])?;
    for (flags, is_listed) in [("", false), ("--resource-usage", true), ("-w -res-usage", true)] {
        let output = it.command(&format!("nvcc -c a.cu {flags}"))?.output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("a.cu:1: gather") == is_listed, "{said}");
    }
    Ok(())
}

#[test]
fn refuses_with_the_cause() -> Result<()> {
    let it = Workbench::new(&[
        ("a.cu", "int main() {}"),
        ("ipc.cu", "void f() { cudaIpcMemHandle_t h; cudaIpcGetMemHandle(&h, 0); }"),
        ("ipc.c", "#include <cuda_runtime.h>\nvoid f(void) { cudaIpcGetMemHandle(0, 0); }"),
        ("nested.cu", "__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }"),
        ("waits.cu", "__global__ void a() { cudaDeviceSynchronize(); }"),
        ("early.cu", "__managed__ int m; int *early = &m;"),
        ("loop", "@loop"),
    ])?;
    for (line, reason) in [
        ("nvcc --no-such=flag a.cu", "ol-nvcc: error: unknown flag '--no-such=flag'"),
        ("nvcc -fPIC a.cu", "unknown flag '-fPIC'"),
        ("nvcc -Xcompiler -fno-such a.cu", "unknown flag '-fno-such'"),
        ("hipcc --no-such a.cu", "ol-hipcc: error: unknown flag '--no-such'"),
        ("hipcc -fno-such a.cu", "'-fno-such'"),
        ("nvcc -arch=sm_x a.cu", "-arch is 'sm_x'"),
        ("nvcc -gencode arch=compute_80 a.cu", "-gencode is 'arch=compute_80'"),
        ("nvcc a.cu -o", "-o needs a value"),
        ("nvcc a.cu -o a.cu", "the output a.cu is an input"),
        ("nvcc -c a.cu ipc.c -o a.o", "several sources"),
        ("nvcc missing.cu", "cannot read missing.cu"),
        ("nvcc -O2", "there is no input file"),
        ("nvcc @loop", "option files nest"),
        ("nvcc -ccbin no-such a.cu", "cannot find no-such"),
        ("nvcc -c ipc.cu", "cudaIpcMemHandle_t: liboffload does not provide"),
        ("nvcc -c ipc.c", "liboffload does not provide this function"),
        ("nvcc -c nested.cu", "a kernel cannot launch kernels"),
        ("nvcc -c waits.cu", "a kernel cannot call the runtime API"),
        ("nvcc -c early.cu", "early starts as the address of a __managed__ variable"),
    ] {
        it.refuses(line, reason)?;
    }
    assert_eq!(it.read("a.cu")?, "int main() {}");
    Ok(())
}

#[test]
fn fuses_only_where_nvcc_and_gcc_would() -> Result<()> {
    let source = r#"
        __global__ void k(double x, double y) { printf("%a ", x * x + y); }
        int main() {
          double x = 1 + 0x1p-30, y = -(1 + 0x1p-29);
          k<<<1, 1>>>(x, y);
          cudaDeviceSynchronize();
          printf("%a", x * x + y);
        }"#;
    let it = Workbench::new(&[("a.cu", source)])?;
    for line in ["nvcc -O2 -fmad=false a.cu", "hipcc -ffp-contract=off a.cu"] {
        it.run(line)?;
        assert_eq!(it.run("./a.out")?, "0x0p+0 0x0p+0");
    }
    Ok(())
}

#[test]
fn tolerates_the_slips_that_nvcc_and_a_gpu_do() -> Result<()> {
    let source = r#"
        int on_host() { return 7; }
        __host__ __device__ int unused_by_kernels() { return on_host(); }
        __global__ void fill(double *p) { p[threadIdx.x] = -1; }
        int main() {
          double *p;
          cudaMalloc(&p, 80);
          char *after = strdup("intact");
          fill<<<1, 1024>>>(p);
          cudaFree(p);
          printf("%s %d", after, unused_by_kernels());
        }"#;
    let it = Workbench::new(&[("a.cu", source)])?;
    it.run("nvcc -std=c++03 a.cu")?;
    assert_eq!(it.run("./a.out")?, "intact 7");
    Ok(())
}

#[test]
fn has_hips_own_names() -> Result<()> {
    let source = r#"
        __global__ void k(unsigned x) {
          if (make_int2(x, 1) != make_int2(0xabcd, 1) || __AMDGCN_WAVEFRONT_SIZE != warpSize) abort();
          printf("%x %x ", __bitextract_u32(x, 4, 8), __bitinsert_u32(x, 0x123, 4, 8));
        }
        int main() {
          auto name = std::make_unique<char[]>(4);
          hipDevice_t device;
          k<<<1, 1>>>(0xabcd);
          if (hipDeviceSynchronize() || hipDeviceGet(&device, 0) || hipDeviceGetName(&name[0], 4, device))
            return 1;
          printf("%zu", strlen(&name[0]));
        }"#;
    let it = Workbench::new(&[("a.hip", source)])?;
    it.run("hipcc a.hip")?;
    assert_eq!(it.run("./a.out")?, "bc a23d 3");
    Ok(())
}

#[test]
fn builds_what_nvcc_accepts_and_clang_dislikes() -> Result<()> {
    let header = "#define LAUNCH(k, x) k << <1, \\\n 1 >> >(x)\n";
    let source = r#"
        #include "launch.h"
        #define UNIT "x"
        constexpr unsigned Mask = (1u << 32) - 1;
        template <class T> struct Cell { T value = 9; };
        __host__ Cell(int) -> Cell<int>;
        template <class T> __device__ T shared(T x) {
          static __align__(16) __shared__ Cell<T> one, row[1 + 2],
                                                  last; __shared__ Cell<T> other;
          one.value = last.value = 0, row[2].value = x, other.value = sizeof row;
          return one.value + row[2].value + last.value + other.value - 3 * sizeof(T);
        }
        __global__ void k(int *out) { register int x = Mask & 5; *out = shared(x) * shared(1.0); }
        int noReturn() { printf("1"UNIT); }
        int main() {
          int *out, n = 1;
          char *text = "literal";
          size_t sizes[] = {n};
          cudaMallocManaged(&out, 4);
          LAUNCH(k, out);
          cudaThreadSynchronize();
          noReturn();
          printf("%d", *out);
        }"#;
    let it = Workbench::new(&[("a.cu", &source.replace('\n', "\r\n")), ("launch.h", header)])?;
    assert_eq!(
        it.run("nvcc -O3 -Xcompiler -Werror,-fno-tree-pre,-fno-gnu-unique a.cu && ./a.out")?,
        "1x5"
    );
    Ok(())
}

#[test]
fn writes_each_kind_of_output() -> Result<()> {
    let source = "#include \"a.h\"\n__global__ void k() { printf(\"ran\"); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }";
    let it = Workbench::new(&[
        ("a.cu", source),
        ("a.h", "int fromHeader;"),
        ("b.cpp", "#include \"a.h\""),
        ("out/x", ""),
    ])?;
    assert_eq!(it.run("nvcc -MM a.cu")?, "a.o: \\\n  a.cu \\\n  a.h\n");
    assert_eq!(it.run("nvcc -MM -MT b b.cpp")?, "b: b.cpp a.h\n");
    it.run("nvcc -c -MD -MP a.cu b.cpp -odir out")?;
    assert!(
        it.read("out/a.d")?.contains("stdio.h:\n")
            && it.read("out/b.d")?.starts_with("out/b.o: b.cpp")
    );
    assert!(it.run("nvcc -E a.cu")?.contains("int fromHeader;"));
    it.run("nvcc -ptx -arch sm_80 a.cu")?;
    assert!(it.read("a.ptx")?.contains(".target sm_80"));
    assert_eq!(
        it.run("nvcc -cuda a.cu && g++ -c a.cu.cpp.ii -o host.o && nvcc -run host.o")?,
        "ran"
    );
    assert!(it.run("nvcc --version")?.contains("release 12.0, V12.0.0"));
    Ok(())
}

#[test]
fn gives_each_gpu_the_code_that_is_written_for_it() -> Result<()> {
    let source = "__global__ void k(int *p) {\n#if __CUDA_ARCH__ >= 800\n*p = 1234;\n#else\n*p = 5678;\n#endif\n}";
    let maths = "__global__ void k(double *p) { *p = erf(*p); }\nint main() {}";
    let partial = "__device__ void absent();\n__global__ void k() {\n#if __CUDA_ARCH__ >= 800\nabsent();\n#endif\n}\nint main() {}";
    let it = Workbench::new(&[("a.cu", source), ("maths.cu", maths), ("partial.cu", partial)])?;
    it.run("nvcc -c -arch sm_70,sm_75,sm_80,sm_86,sm_90 a.cu")?;
    let text = it.run("strings a.o")?;
    let found = text.lines().filter_map(|line| {
        [".target sm_", "1234;", "5678;"]
            .iter()
            .find(|it| line.contains(*it))
            .map(|_| line.split_whitespace().last())
    });
    assert_eq!(found.flatten().collect::<Vec<_>>(), ["sm_70", "5678;", "sm_80", "1234;"]);

    let built = ended(it.command("nvcc -arch sm_80 maths.cu")?.env("CUDA_PATH", "/nonexistent"))?;
    assert!(built.succeeded && !built.errors.contains("no code for"), "{built:#?}");
    assert!(it.run("strings a.out")?.contains(".target sm_80"));

    let built = ended(&mut it.command("nvcc -arch sm_80 partial.cu")?)?;
    assert!(
        built.succeeded && built.errors.contains("no code for sm_80: absent() is not defined"),
        "{built:#?}"
    );
    it.run("./a.out").map(drop)
}

#[test]
fn links_device_code_from_objects_and_archives() -> Result<()> {
    let main = "__device__ int f();\n__global__ void k() { printf(\"%d\", f()); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }";
    let it = Workbench::new(&[
        ("main.cu", main),
        ("one.cu", "__device__ int f() { return 1; }"),
        ("two.cu", "__device__ int f() { return 2; }"),
        (
            "unused.cu",
            "__device__ int absent();\n__global__ void unused(int *p) { *p = absent(); }",
        ),
    ])?;
    assert_eq!(it.run("nvcc -rdc=true -run main.cu one.cu")?, "1");
    it.run("nvcc -dc main.cu one.cu two.cu unused.cu && ar rc libparts.a unused.o two.o one.o")?;
    assert_eq!(it.run("nvcc -run -lparts -L. main.o")?, "2");
    assert_eq!(it.run("nvcc -run main.o one.o libparts.a")?, "1");
    assert_eq!(
        it.run(
            "nvcc -dlink main.o two.o && ld -r main.o two.o a_dlink.o -o all.o && nvcc -run all.o"
        )?,
        "2"
    );
    it.refuses("nvcc main.o one.o two.o", "two.cu: error: f() is defined in an earlier file too")?;
    it.refuses("nvcc main.o", "f() is not defined")?;
    it.refuses("nvcc main.cu one.cu", "f() is not defined")?;
    it.refuses("g++ main.o one.o", "__offload_needs_device_link_")
}

#[test]
fn links_a_real_nvml_if_the_system_has_one() -> Result<()> {
    let it = Workbench::new(&[
        ("nvml.c", "int nvmlInit_v2(void) { return 0; }"),
        ("uses.c", "int nvmlInit_v2(void);\nint main(void) { return nvmlInit_v2(); }"),
        ("ignores.c", "int main(void) { return 0; }"),
    ])?;
    it.run("nvcc ignores.c -lnvidia-ml -o ignores && ./ignores")?;
    it.run("mkdir system && cc -shared -fPIC nvml.c -o system/libnvidia-ml.so")?;
    // The compiler searches this with the system's folders, after those of `-L`.
    it.command("nvcc uses.c -lnvidia-ml -o uses")?.env("LIBRARY_PATH", it.path("system")).run()?;
    it.command("./uses")?.env("LD_LIBRARY_PATH", it.path("system")).run()
}
