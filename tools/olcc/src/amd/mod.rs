//! The pipeline for AMD GPUs: clang writes an object file, and lld makes a code object of it.

pub mod exit;
pub mod packed;
pub mod print;

use std::collections::BTreeMap;
use std::path::PathBuf;

use offload_image::amd::{Arch, Code, Kernel};
use offload_kernel_abi::Isa;

use crate::clang::Clang;
use crate::front::{self, Device, Input, Vendor};
use crate::ir::{Context, Machine, Module, SHARED_SPACE, Type, Value};
use crate::maths::vendor;
use crate::source::readable;
use crate::{Error, Options, Output};

pub const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// The functions of `<math.h>` that need no OCML for full precision. LLVM's `sinf` and
/// `cosf` are bare instructions, which are too rough. `modf` is always ours, because OCML's takes a
/// pointer to private memory only.
const EXPANDED: [&str; 3] = ["frexp", "ldexp", "modf"];
const EXPANDED_FOR_FLOAT: [&str; 6] = ["exp", "exp10", "exp2", "log", "log10", "log2"];

/// What the names in OCML, ROCm's maths library, start with.
const OCML_PREFIX: &str = "__ocml_";
/// Where ROCm is installed: by AMD, by Debian and by Fedora.
const ROCM_ROOTS: [&str; 3] = ["/opt/rocm", "/usr/lib/x86_64-linux-gnu", "/usr/lib64"];
/// Where ROCm keeps its bitcode, now and before release 6.
const OCML_FOLDERS: [&str; 2] = ["lib/llvm/amdgcn/bitcode", "amdgcn/bitcode"];
/// The modules that set OCML's switches for full precision. A release has only those it needs.
const OCML_SWITCHES: [&str; 4] =
    ["unsafe_math_off", "finite_only_off", "daz_opt_off", "correctly_rounded_sqrt_on"];

/// The flags that name the triple, the processor and the version of code object.
fn target_flags(arch: &Arch) -> [String; 3] {
    // Version 5 loads on more runtimes, but has no generic targets.
    let version = format!("-mcode-object-version={}", if arch.is_generic() { 6 } else { 5 });
    [format!("--target={TRIPLE}"), format!("-mcpu={arch}"), version]
}

pub fn device(clang: &Clang, arch: &Arch) -> Result<Device, Error> {
    let [target, processor, version] = target_flags(arch);
    let mut flags = vendor::flags(clang, ocml_symbol, &ocml_modules(arch))?;
    // Variables are hidden by default, and on the other targets a program can look them up.
    flags.extend([&version, "-fvisibility=protected"].map(Into::into));
    // Otherwise clang picks atomic instructions that do nothing on managed and host memory.
    flags.extend(["-fatomic-fine-grained-memory", "-fatomic-remote-memory"].map(Into::into));
    Ok(Device {
        vendor: Vendor::Amd,
        name: arch.to_string(),
        flags,
        c_flags: vec![(&target).into(), (&processor).into()],
        cuda_flags: vec![format!("--offload-arch={arch}").into(), "--no-gpu-bundle-output".into()],
    })
}

pub fn compile(inputs: &[Input], options: &Options, arch: &Arch) -> Result<Output, Error> {
    let (clang, [target, processor, version]) = (Clang::new(options)?, target_flags(arch));
    let translation = front::translate(&clang, inputs, options, &device(&clang, arch)?)?;
    let (object, warnings) =
        clang.generate(&translation.bitcode, options, &["-c", &target, &processor, &version])?;
    let linked = clang.link(&[object], &[&target, &processor, "-nogpulib", "-nostdlib"]);
    let linked = linked.map_err(|failure| explain_undefined(failure, arch))?;

    let code = Code::read(&linked).ok_or_else(|| Error::Internal("no code object".into()))?;
    let kernels = (code.and_then(|code| code.open()))
        .map_err(|cause| Error::Source(format!("olcc: error: {cause}")))?;
    check_wide_integers(&kernels, &translation.bitcode)?;
    Ok(translation.finish(linked, &warnings))
}

/// Refuses a 128-bit integer parameter that the GPU would look for in the wrong place. LLVM aligns
/// one to 8 bytes and C to 16, and the metadata does not tell it from a struct of two words.
fn check_wide_integers(kernels: &BTreeMap<String, Kernel>, bitcode: &[u8]) -> Result<(), Error> {
    let is_suspect = |&(offset, size): &(usize, usize)| size == 16 && offset % 16 != 0;
    if !kernels.values().flat_map(|kernel| &kernel.parameters).any(is_suspect) {
        return Ok(());
    }
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    let module = Module::parse(bitcode).map_err(Error::Internal)?;
    for (name, kernel) in kernels {
        let declared = module.function(name).map(|it| it.parameters()).unwrap_or_default();
        let mut pairs = kernel.parameters.iter().zip(declared);
        if let Some(at) =
            pairs.position(|(place, it)| is_suspect(place) && it.ty() == Type::int(128))
        {
            return Err(Error::Source(format!(
                "olcc: error: parameter {} of {name} is a 128-bit integer, which an AMD GPU aligns \
                 to 8 bytes and C to 16; make it the first parameter",
                at + 1
            )));
        }
    }
    Ok(())
}

fn ocml_symbol(name: &str, is_float: bool) -> Option<String> {
    let is_expanded = EXPANDED.contains(&name) || (is_float && EXPANDED_FOR_FLOAT.contains(&name));
    (!is_expanded).then(|| format!("{OCML_PREFIX}{name}_f{}", if is_float { 32 } else { 64 }))
}

/// OCML and its settings for the architecture, if ROCm is installed.
fn ocml_modules(arch: &Arch) -> Vec<PathBuf> {
    let roots = vendor::roots("ROCM_PATH", &ROCM_ROOTS);
    let mut folders = roots.iter().flat_map(|root| OCML_FOLDERS.map(|folder| root.join(folder)));
    // A release that is older than the GPU has no module for it, and our own maths then serves.
    let isa = format!("isa_version_{}", &arch.processor["gfx".len()..]);
    let has = |folder: &PathBuf, name: &str| folder.join(name).is_file();
    let serves = |it: &PathBuf| has(it, "ocml.bc") && has(it, &format!("oclc_{isa}.bc"));
    let Some(folder) = folders.find(serves) else { return Vec::new() };
    let switches = OCML_SWITCHES.into_iter().chain([&*isa]).map(|name| format!("oclc_{name}.bc"));
    let modules = ["ocml.bc".to_owned()].into_iter().chain(switches).map(|name| folder.join(name));
    modules.filter(|module| module.is_file()).collect()
}

/// Puts the linker's complaint about a missing symbol in the source's terms.
fn explain_undefined(failure: Error, arch: &Arch) -> Error {
    let Error::Environment(messages) = &failure else { return failure };
    let mut complaints = messages.lines().filter(|line| line.contains("undefined"));
    let Some((_, name)) = complaints.find_map(|line| line.split_once("symbol: ")) else {
        return failure;
    };
    let name = readable(name);
    Error::Source(format!("olcc: error: {name} is not defined, and {arch} does not provide it"))
}

/// C starts a shared variable at zero unless it is `loader_uninitialized`. No device does that, but
/// only AMD's code generator objects.
pub fn leave_shared_memory_unset(module: Module) {
    for variable in module.globals() {
        if variable.ty().address_space() == SHARED_SPACE
            && variable.initializer().is_some_and(Value::is_zero)
        {
            variable.set_initializer(Some(variable.value_type().undefined()));
        }
    }
}
