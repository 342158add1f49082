//! The pipeline for NVIDIA GPUs: clang writes PTX, and `ptxas`, if it is there, makes a cubin of it.

mod library;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use offload_image::nvidia::{self, Arch, Contents, Scope};
use offload_kernel_abi::unit;

use crate::clang::Clang;
use crate::front::{self, Device, Input, Vendor};
use crate::ir::Module;
use crate::{Error, Options, Output};

pub const TRIPLE: &str = "nvptx64-nvidia-cuda";
/// Keeps clang from looking for a toolkit, and from judging its version.
pub const NO_TOOLKIT: &str = "--cuda-path=/nonexistent";

/// Converts between floats and 128-bit integers inline, where LLVM would want a library.
const WIDE_CONVERSIONS: [&str; 2] = ["-mllvm", "-expand-fp-convert-bits=64"];

/// The PTX version of the oldest driver that the runtime supports. Versions are given times ten.
const OLDEST_PTX: u32 = 74;
/// The first version that allows more bytes of parameters than [`SMALL_ARGUMENTS`].
const LARGE_ARGUMENTS_PTX: u32 = 81;
const SMALL_ARGUMENTS: usize = 4096;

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

/// The flags that name the triple, the processor and the version of PTX.
fn target_flags(arch: Arch, version: u32) -> [String; 3] {
    [
        format!("--target={TRIPLE}"),
        format!("-march={arch}"),
        format!("--cuda-feature=+ptx{version}"),
    ]
}

pub fn device(clang: &Clang, arch: Arch) -> Result<Device, Error> {
    let [target, processor, version] = target_flags(arch, ptx_version(arch));
    let mut flags = vec![NO_TOOLKIT.into(), version.into()];
    flags.extend(library::flags(clang, find_ptxas().as_deref())?);
    Ok(Device {
        vendor: Vendor::Nvidia,
        name: arch.to_string(),
        flags,
        c_flags: vec![target.into(), processor.into()],
        cuda_flags: vec![format!("--offload-arch={arch}").into()],
    })
}

/// Gives the PTX.
pub fn compile(inputs: &[Input], options: &Options, arch: Arch) -> Result<Output, Error> {
    let clang = Clang::new(options)?;
    let translation = front::translate(&clang, inputs, options, &device(&clang, arch)?)?;
    let to_ptx = |version: u32| {
        let [target, processor, version] = target_flags(arch, version);
        let flags =
            [&["-S", NO_TOOLKIT, &target, &processor, &version], &WIDE_CONVERSIONS[..]].concat();
        clang.generate(&translation.bitcode, options, &flags)
    };

    let (mut ptx, mut warnings) = to_ptx(ptx_version(arch))?;
    library::check_all_defined(&String::from_utf8_lossy(&ptx), arch)?;
    let contents = contents(&ptx, arch)?;
    let has_large_arguments =
        contents.argument_bytes.values().any(|&bytes| bytes > SMALL_ARGUMENTS);
    if has_large_arguments && ptx_version(arch) < LARGE_ARGUMENTS_PTX {
        (ptx, warnings) = to_ptx(LARGE_ARGUMENTS_PTX)?;
    }
    if options.is_for_program {
        let variable = format!(
            ".visible .global .align 4 .u32 {} = {};\n",
            unit::ARCH.to_string_lossy(),
            arch.sm
        );
        ptx.extend(variable.bytes());
    }
    ptx.extend(contents.layout_notes().bytes());
    Ok(translation.finish(ptx, &warnings))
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

/// Makes a cubin of PTX for that architecture or an earlier one. Gives `None` if there is no `ptxas`, or,
/// with a warning, if it is too old or too new for the architecture.
pub fn assemble(
    ptx: &[u8],
    options: &Options,
    arch: Arch,
    warnings: &mut String,
) -> Result<Option<Vec<u8>>, Error> {
    let Some(ptxas) = &find_ptxas() else { return Ok(None) };
    let clang = Clang::new(options)?;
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

/// PTX allows no other names. The runtime undoes this when it looks for one.
pub fn spell_names_in_ascii(module: Module) {
    let functions = module.functions().into_iter().map(|function| function.0);
    for symbol in functions.chain(module.globals()).filter(|symbol| !symbol.name().is_ascii()) {
        symbol.set_name(&offload_image::symbol::escape(&symbol.name()));
    }
}
