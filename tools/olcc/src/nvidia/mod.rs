//! The pipeline for NVIDIA GPUs: clang writes PTX, and `ptxas`, if it is there, makes a cubin of it.

mod library;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use offload_image::nvidia::{self, Arch, Contents, Scope};

use crate::clang::Clang;
use crate::{Error, Options};

pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// The PTX version of the oldest driver that the runtime supports. Versions are given times ten.
const OLDEST_PTX: u32 = 74;
/// The first version that allows more bytes of parameters than [`SMALL_ARGUMENTS`].
const LARGE_ARGUMENTS_PTX: u32 = 81;
const SMALL_ARGUMENTS: usize = 4096;

pub struct Built {
    pub ptx: Vec<u8>,
    pub cubin: Option<Vec<u8>>,
    pub warnings: String,
}

/// The oldest PTX version that knows an architecture, since that loads on the most drivers.
fn ptx_version(arch: Arch) -> u32 {
    match arch.sm {
        ..=87 => OLDEST_PTX,
        90 if arch.scope == Scope::Exact => 80,
        89 | 90 => 78,
        100 | 101 => 86,
        120 => 87,
        103 | 121 => 88,
        _ => 90,
    }
}

pub fn compile(
    source: &Path,
    options: &Options,
    arch: Arch,
    assemble: bool,
) -> Result<Built, Error> {
    let (clang, ptxas) = (Clang::new(options)?, find_ptxas());
    let library = library::flags(&clang, ptxas.as_deref())?;
    let to_ptx = |version: u32| {
        let mut flags: Vec<OsString> = vec![
            format!("--target={TRIPLE}").into(),
            format!("-march={arch}").into(),
            format!("--cuda-feature=+ptx{version}").into(),
        ];
        // With builtins, clang ignores the kernel attribute on a function called `round`. And its
        // <gpuintrin.h> says `asm`, which a strict language standard would not know.
        let fixed = [
            "-S",
            "-nogpulib",
            "-nostdlibinc",
            "--cuda-path=/nonexistent",
            "-fno-builtin",
            "-fasm",
        ];
        flags.extend(fixed.into_iter().chain(options.debug_info.then_some("-g")).map(Into::into));
        let flags: Vec<&OsStr> = flags.iter().chain(&library).map(AsRef::as_ref).collect();
        clang.compile(source, options, &flags)
    };

    let (mut ptx, mut warnings) = to_ptx(ptx_version(arch))?;
    library::check_all_defined(&String::from_utf8_lossy(&ptx), arch)?;
    let contents = contents(&ptx, arch)?;
    let has_large_arguments =
        contents.argument_bytes.values().any(|&bytes| bytes > SMALL_ARGUMENTS);
    if has_large_arguments && ptx_version(arch) < LARGE_ARGUMENTS_PTX {
        (ptx, warnings) = to_ptx(LARGE_ARGUMENTS_PTX)?;
    }
    ptx.extend(contents.layout_notes().bytes());
    let cubin = match ptxas.filter(|_| assemble) {
        Some(ptxas) => run_ptxas(&clang, &ptxas, &ptx, arch, &mut warnings)?,
        None => None,
    };
    Ok(Built { ptx, cubin, warnings })
}

fn contents(ptx: &[u8], arch: Arch) -> Result<Contents, Error> {
    let module = nvidia::choose(ptx, arch.sm).and_then(|codes| codes[0].open());
    let module = module.map_err(|cause| Error::Source(format!("olcc: error: {cause}")))?;
    Ok(module.contents)
}

fn find_ptxas() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).find_map(|folder| folder.join("ptxas").canonicalize().ok())
}

/// Gives `None`, and a warning, if this `ptxas` is too old or too new for the architecture.
fn run_ptxas(
    clang: &Clang,
    ptxas: &Path,
    ptx: &[u8],
    arch: Arch,
    warnings: &mut String,
) -> Result<Option<Vec<u8>>, Error> {
    clang.write("kernel.ptx", ptx)?;
    let mut command = Command::new(ptxas);
    command.arg(format!("-arch={arch}")).args(["kernel.ptx", "-o", "kernel.cubin"]);
    let output = (command.current_dir(clang.folder()).stdin(Stdio::null()).output())
        .map_err(|cause| Error::io("run", ptxas, &cause))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if output.status.success() {
        *warnings += &messages;
        let cubin = clang.folder().join("kernel.cubin");
        std::fs::read(&cubin).map(Some).map_err(|cause| Error::io("read", &cubin, &cause))
    } else if ["'gpu-name'", "Unsupported .version"].iter().any(|sign| messages.contains(sign)) {
        let ptxas = ptxas.display();
        *warnings +=
            &format!("olcc: warning: {ptxas} does not know {arch}, so that is left as PTX\n");
        Ok(None)
    } else {
        Err(Error::Source(format!("olcc: error: ptxas failed ({})\n{messages}", output.status)))
    }
}
