//! cuBLAS and cuRAND. Each is a crate, and the folder `kernels/` beside its source: `device.cu` becomes an
//! image within the library, and `host.cpp`, if there is one, a part of its code.

use super::{defined, link_with_locator, toolkit};
use crate::install::{Prefix, write};
use crate::shell::{CommandExt, command, command_in, files, is_stale, root, scratch, target};
use anyhow::Result;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Library {
    /// What its crate's name ends in, and what its functions start with.
    name: &'static str,
    /// What may follow `-l`.
    link_names: &'static [&'static str],
    /// What `olcc` builds its kernels for.
    targets: &'static [&'static str],
}

pub const ALL: [Library; 2] = [
    Library { name: "cublas", link_names: &["cublas", "cublasLt"], targets: &["cpu"] },
    Library {
        name: "curand",
        link_names: &["curand"],
        targets: &[
            "cpu",
            "compute_50",
            "gfx90a",
            "gfx942",
            "gfx950",
            "gfx10-3-generic",
            "gfx11-generic",
            "gfx12-generic",
        ],
    },
];

/// Defines what `offload-cudalib` registers: an image after its size, as `ol-nvcc` lays one out.
const EMBEDDING: &str = r#"
    .section .rodata
    .balign 16
    .globl offload_library_image
    .hidden offload_library_image
offload_library_image:
    .quad 2f - 1f, 0
1:  .incbin "image.bin"
2:  .section .note.GNU-stack, "", @progbits
"#;

/// What we ship must not depend on the builder's toolkits, or have their code in it. `olcc` looks for that
/// where the variables say, and beside the first `ptxas`, which it does not run for PTX.
fn without_vendors_maths(mut olcc: Command, empty: &Path) -> Result<Command> {
    write(&empty.join("bin/ptxas"), "")?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([empty.join("bin")].into_iter().chain(env::split_paths(&path)))?;
    olcc.env("PATH", path).env("CUDA_PATH", empty).env("ROCM_PATH", empty);
    Ok(olcc)
}

impl Library {
    pub fn file(&self, prefix: &Prefix) -> PathBuf {
        prefix.lib().join(format!("liboffload-{}.so.1", self.name))
    }

    /// As for the runtime, this makes a program record where the library is.
    pub fn locator(&self, prefix: &Prefix) -> PathBuf {
        toolkit(prefix).join("lib64").join(self.locator_name())
    }

    fn locator_name(&self) -> String {
        format!("liboffload-{}-locator.so", self.name)
    }

    /// Makes it from its crate's release build, once the prefix has `olcc` and the runtime.
    pub fn link(&self, prefix: &Prefix) -> Result<()> {
        let (name, olcc, runtime) = (self.name, prefix.tool("olcc"), super::library(prefix));
        let kernels = root().join(format!("crates/offload-{name}/kernels"));
        let folder = scratch(&format!("cudart/{name}"))?;
        let [object, exports] = ["kernels.o", "exports.map"].map(|it| folder.join(it));
        let sources = files(&kernels, &["cu", "cpp", "h"])?;
        // The headers that they include are part of `olcc`.
        if is_stale(&object, &sources.iter().chain([&olcc]).map(|it| &**it).collect::<Vec<_>>()) {
            let mut olcc = without_vendors_maths(command(olcc), &folder)?;
            // Wider vectors gain these kernels little, and each set takes seconds to compile.
            olcc.args(["--isa", "avx2"]);
            olcc.args(self.targets.iter().flat_map(|it| ["--target", it]));
            olcc.arg(kernels.join("device.cu")).arg("-o").arg(folder.join("image.bin")).run()?;
            write(&folder.join("image.s"), EMBEDDING)?;
            let mut cxx = command_in(&folder, "c++");
            cxx.args([
                "-r",
                "-O2",
                "-fPIC",
                "-std=c++17",
                "-fno-exceptions",
                "image.s",
                "-isystem",
            ]);
            cxx.arg(root().join("include/offload/cuda"));
            cxx.args(sources.iter().filter(|it| it.ends_with("host.cpp")))
                .arg("-o")
                .arg(&object)
                .run()?;
        }
        let archive = target().join(format!("release/liboffload_{name}.a"));
        if !is_stale(&self.locator(prefix), &[&archive, &object, &runtime]) {
            return Ok(());
        }
        let version = name.to_uppercase();
        write(&exports, &format!("OFFLOAD_{version}_1 {{ global: {name}*; local: *; }};\n"))?;
        let (names, inputs) = (defined(&archive, &[name])?, [archive, object, runtime]);
        link_with_locator(&self.file(prefix), &self.locator(prefix), &exports, &names, &inputs)
    }

    /// Adds the names that builds link with. The static ones lead to the shared library too.
    pub fn lay_out(&self, prefix: &Prefix) -> Result<()> {
        let script = format!("/* liboffload's {} */\nINPUT({})\n", self.name, self.locator_name());
        for name in self.link_names {
            for file in [format!("lib{name}.so"), format!("lib{name}_static.a")] {
                write(&toolkit(prefix).join("lib64").join(file), &script)?;
            }
        }
        Ok(())
    }
}
