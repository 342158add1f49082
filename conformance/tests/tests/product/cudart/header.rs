//! Holds the runtime's header against NVIDIA's.

use super::Workbench;
use anyhow::{Context, Result};
use nvidia_tools::Toolkit;
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use xtask::shell::{CommandExt, root};

/// The fields that only HIP's struct has.
const HIPS_FIELDS: [&str; 5] = [
    "gcnArchName",
    "maxSharedMemoryPerMultiProcessor",
    "clockInstructionRate",
    "isLargeBar",
    "asicRevision",
];

pub fn all(pattern: &str, text: &str) -> Result<BTreeSet<String>> {
    Ok(Regex::new(pattern)?.captures_iter(text).map(|found| found[1].to_owned()).collect())
}

/// How the declaration of a function starts.
const FUNCTION: &str =
    r"(?m)^(?:cudaError_t|const char \*|struct cudaChannelFormatDesc)\s?(cuda\w+)\(";

/// The path to each field in the body of a struct, through those with a type that has no name.
fn fields(body: &str) -> Result<Vec<String>> {
    let (field, mut open) = (Regex::new(r"(\w*)(?:\[\d+\])?;$")?, vec![Vec::new()]);
    for line in body.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        let Some((_, [name])) = field.captures(line).map(|found| found.extract()) else {
            open.extend(line.ends_with('{').then(Vec::new));
            continue;
        };
        let mut paths = vec![name.to_owned()];
        if line.starts_with('}') {
            let within = |inner| format!("{name}.{inner}").trim_start_matches('.').to_owned();
            paths = open.pop().unwrap_or_default().into_iter().map(within).collect();
        }
        open.last_mut().context("a brace is unmatched")?.extend(paths);
    }
    Ok(open.concat())
}

fn own(name: &str) -> Result<String> {
    Ok(fs::read_to_string(root().join("include/offload/cuda").join(name))?)
}

pub fn nvidias_folders() -> Result<Vec<PathBuf>> {
    let (header, ptxas) = (Toolkit::Cuda12.header()?, Toolkit::Cuda12.ptxas()?);
    Ok(vec![header.with_file_name(""), ptxas.with_file_name("../include")])
}

/// What a program prints, or with `-E` its text, when it has the headers of these folders.
pub fn through(it: &Workbench, folders: &[PathBuf], flags: &str) -> Result<String> {
    let mut compiler = it.command(&format!("g++ -w {flags} facts.cpp"))?;
    compiler.args(folders.iter().flat_map(|folder| ["-I".as_ref(), folder.as_os_str()])).text()
}

#[test]
fn has_nvidias_signatures_values_and_fields() -> Result<()> {
    let api = own("offload/runtime_api.h")?;
    let mut facts = String::new();
    let functions = all(FUNCTION, &api)?;
    for name in functions.iter().chain(&all(r"(?m)^typedef .*\b(cuda\w+_t)\b", &api)?) {
        facts += &format!("TYPE({name});\n");
    }
    let mut values = all(r"(?m)^  (cuda\w+) = ", &api)?;
    values.extend(all(r"(?m)^#define (cuda\w+) [-(\d]", &api)?);
    facts.extend(values.iter().map(|name| format!("VALUE({name});\n")));
    for record in
        Regex::new(r"(?ms)^typedef (?:struct|union) ([a-zA-Z]\w+) \{(.*?)^\}")?.captures_iter(&api)
    {
        let (_, [name, body]) = record.extract();
        for path in fields(body)?.iter().filter(|path| !HIPS_FIELDS.contains(&path.as_str())) {
            // Each of NVIDIA's V2 structs has the fields of the older one, so here it is only another name.
            let fact = if name == "cudaGraphNodeParams" { "VALUE(sizeof" } else { "TYPE(" };
            facts += &format!("{fact}((({name} *)0)->{path}));\n");
        }
    }
    assert!(functions.len() > 100 && values.len() > 250, "the patterns have missed some");

    // Ours is the generated part alone, since overloads have no one type.
    let program = format!(
        "#include <cstdio>\n#include <typeinfo>\n#include <stdint.h>\n#include <stddef.h>\n\
         #if __has_include(<offload/runtime_api.h>)\n\
         #include <offload/keywords.h>\n#include <offload/vectors.h>\n#include <offload/runtime_api.h>\n\
         #else\n#include <cuda_runtime_api.h>\n\
         extern \"C\" cudaError_t cudaProfilerStart(), cudaProfilerStop();\n#endif\n\
         #define TYPE(x) std::printf(\"%s: %s\\n\", #x, typeid(__typeof__(x) *).name())\n\
         #define VALUE(x) std::printf(\"%s = %ld\\n\", #x, (long)(x))\n\
         int main() {{\n{facts}}}\n"
    );
    let it = Workbench::new(&[("facts.cpp", &program)])?;
    let printed = |folders: &[PathBuf]| through(&it, folders, "").and_then(|_| it.run("./a.out"));
    let (ours, theirs) =
        (printed(&[root().join("include/offload/cuda")])?, printed(&nvidias_folders()?)?);
    let different: Vec<_> = ours.lines().zip(theirs.lines()).filter(|(a, b)| a != b).collect();
    assert_eq!((different, ours.lines().count()), (vec![], facts.lines().count()));
    Ok(())
}

#[test]
fn provides_or_refuses_each_of_nvidias_functions() -> Result<()> {
    let it = Workbench::new(&[("facts.cpp", "#include <cuda_runtime_api.h>\n")])?;
    let mut theirs = all(
        r"extern [^;(]*(?:\(\(\w+\)\))?[^;(]*\b(cuda\w+)\s*\(",
        &through(&it, &nvidias_folders()?, "-E -P")?,
    )?;
    // Macros give two these names, and another header has the profiler's.
    for name in ["cudaGetDeviceProperties", "cudaStreamGetCaptureInfo"] {
        assert!(theirs.remove(&format!("{name}_v2")) && theirs.insert(name.into()));
    }
    theirs.extend(["cudaProfilerStart", "cudaProfilerStop"].map(String::from));
    let mut provided = all(FUNCTION, &own("offload/runtime_api.h")?)?;
    provided.extend(all(r"#define (cudaThread\w+)", &own("cuda_runtime.h")?)?);
    let missing = all(r"(?m)^__OFFLOAD_MISSING\((\w+)\)", &own("offload/missing.h")?)?;
    assert!(provided.is_disjoint(&missing));
    assert_eq!(&(&provided | &missing) ^ &theirs, BTreeSet::new());
    Ok(())
}

#[test]
fn is_c_and_cxx_of_any_age() -> Result<()> {
    let uses = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <hip/hip_runtime.h>\n\
                #include <nvtx3/nvToolsExt.h>\n__host__ __device__ int f(void) { return make_int2(1, 2).y; }\n";
    let halves = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n\
                  int main() { return __half2float(__float2half(2.5f) * half(2)) + float(nv_bfloat16(1)) != 6; }";
    let it =
        Workbench::new(&[("a.c", uses), ("a.cpp", uses), ("a.cu", uses), ("half.cpp", halves)])?;
    for flags in
        ["-Xcompiler -std=gnu89 a.c", "-std=c++98 a.cpp", "-std=c++11 a.cu", "-std=c++20 a.cu"]
    {
        it.run(&format!(
            "nvcc -c -default-stream per-thread -Xcompiler -Wall,-Wextra,-Werror {flags}"
        ))?;
    }
    it.run("nvcc -run half.cpp").map(drop)
}

#[test]
fn short_floats_leave_conversions_and_operators_to_a_program_that_asks() -> Result<()> {
    let source = "#include <cuda_fp8.h>
        #include <type_traits>
        static_assert(!std::is_convertible<float, half>() && !std::is_convertible<nv_bfloat16, float>());
        static_assert(!std::is_constructible<__nv_fp8_e4m3, float>());
        int operator+(half, half), operator*(half2, half2), operator<(nv_bfloat16, nv_bfloat16);
        int operator-(nv_bfloat162);
        int main() { return __half2int_rz(__hadd(__int2half_rd(2049), CUDART_ONE_FP16)) != 2048; }";
    let off = "-DFP8_CONVERSIONS__ -DHALF_CONVERSIONS__ -DHALF_OPERATORS__ -DHALF2_OPERATORS__ \
               -DBFLOAT16_CONVERSIONS__ -DBFLOAT16_OPERATORS__ -DBFLOAT162_OPERATORS__"
        .replace("-D", "-D__CUDA_NO_");
    let it = Workbench::new(&[("a.cpp", source), ("a.cu", source)])?;
    it.run(&format!("nvcc -std=c++17 {off} -run a.cpp && nvcc {off} -run a.cu")).map(drop)
}
