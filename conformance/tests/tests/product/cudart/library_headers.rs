//! Holds the headers of cuBLAS and cuRAND against NVIDIA's, and against our libraries.

use super::Workbench;
use super::header::{all, nvidias_folders, through};
use anyhow::Result;
use std::collections::BTreeSet;
use xtask::shell::root;
use xtask::{abi, cudart, packages};

const INCLUDES: &str = "#include <cublasLt.h>\n#include <cublasXt.h>\n#include <curand.h>\n";
const FUNCTION: &str = r"(?:Status_t|char ?\*|size_t)\s+\*?((?:cublas|curand)\w+)\s*\(";

#[test]
fn have_nvidias_signatures_and_values_and_refuse_the_rest() -> Result<()> {
    let it = Workbench::new(&[("facts.cpp", INCLUDES)])?;
    let (own, mut nvidias) = ([root().join("include/offload/cuda")], nvidias_folders()?);
    for (name, package) in [("cublas", "libcublas-dev=12.9"), ("curand", "libcurand-dev=10.3.10")] {
        nvidias.push(packages::conda_alone(name, package)?.join("targets/x86_64-linux/include"));
    }
    nvidias.push(
        nvidia_tools::python_package("nvidia-cuda-cccl-cu12==12.9.27")?
            .join("nvidia/cuda_cccl/include"),
    );
    let (ours, theirs) = (through(&it, &own, "-E -P")?, through(&it, &nvidias, "-E -P")?);
    let declared = all(FUNCTION, &ours.replace('*', "* "))?;
    let mut unknown = &all(FUNCTION, &theirs.replace('*', "* "))? - &declared;
    unknown.retain(|name| !name.ends_with("_internal") && name != "cublasMigrateComputeType");
    assert_eq!(unknown, BTreeSet::new());

    // Those that take `...` are the ones that we lack.
    let lacking = all(r"(\w+)\(\.\.\.\)", &ours)?;
    let aliases = all(r"(\w+_v2|cublasLtGetStatus\w+)\(", &ours)?;
    let provided = &(&declared - &lacking) - &aliases;
    let mut exported = BTreeSet::new();
    for library in &cudart::libraries::ALL {
        let symbols = abi::exports(&library.file(&it.prefix))?;
        exported.extend(symbols.iter().filter_map(|it| Some(it.split_once('@')?.0.to_owned())));
    }
    exported.retain(|name| name.starts_with("cu"));
    assert_eq!(provided, exported);

    // An overload has no one type. The cases call those.
    let single = provided.iter().filter(|name| !name.starts_with("cublasGemm"));
    let mut facts: String = single.map(|name| format!("TYPE({name});\n")).collect();
    let values = all(r"\b((?:CUBLAS|CURAND|CUDA_[RC]_)\w+) = ", &ours)?;
    facts.extend(values.iter().map(|name| format!("VALUE({name});\n")));
    assert!(provided.len() > 150 && values.len() > 150, "the patterns have missed some");
    let program = format!(
        "{INCLUDES}#include <cstdio>\n#include <typeinfo>\n\
         #define TYPE(x) std::printf(\"%s: %s\\n\", #x, typeid(decltype(x) *).name())\n\
         #define VALUE(x) std::printf(\"%s = %d\\n\", #x, x)\n\
         int main() {{\n{facts}VALUE(sizeof(cublasLtMatmulHeuristicResult_t));\n}}\n"
    );
    xtask::install::write(&it.path("facts.cpp"), &program)?;
    let printed = |folders| through(&it, folders, "").and_then(|_| it.run("./a.out"));
    let (ours, theirs) = (printed(&own)?, printed(&nvidias)?);
    let different: Vec<_> = ours.lines().zip(theirs.lines()).filter(|(a, b)| a != b).collect();
    assert_eq!(different, []);
    Ok(())
}
