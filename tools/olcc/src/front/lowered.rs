//! Inputs that another compiler has written: PTX, and LLVM IR as text or bitcode.
//!
//! For the CPU device, IR becomes PTX first. LLVM's back end then gives each of NVIDIA's intrinsics
//! its meaning, and the lifter is the one place that knows such operations.

use offload_image::nvidia::Arch;
use offload_kernel_abi::Isa;

use super::{Dependencies, Device, Input, Language, Translation, Vendor};
use crate::ir::{Context, Machine, Module};
use crate::{Error, Options, amd, nvidia, ptx};

/// The newest GPU whose instructions the lifter has.
const LIFTED_ARCH: &str = "sm_90";

/// Gives the modules for all the inputs, if they are of these kinds and for the CPU device.
pub fn for_cpu(inputs: &[Input], options: &Options) -> Result<Option<Vec<Translation>>, Error> {
    let Some(first) = inputs.iter().find(|input| !input.language.is_source()) else {
        return Ok(None);
    };
    if let Some(other) = inputs.iter().find(|input| input.language != first.language) {
        let (first, other) = (first.name(), other.name());
        return Err(Error::Environment(format!(
            "for the CPU device, {first} cannot be linked with {other}; PTX and LLVM IR go only with \
             their own kind"
        )));
    }
    if first.language == Language::Ptx {
        let each = |input: &Input| {
            let dependencies = input.dependencies();
            let bitcode = lift(&input.contents(options)?, &input.name())?;
            Ok(Translation { bitcode, dependencies, ..Translation::default() })
        };
        return inputs.iter().map(each).collect::<Result<_, _>>().map(Some);
    }
    // Reports then name the lines that the IR does.
    let options = Options { debug_info: options.debug_info || options.check, ..options.clone() };
    let built = nvidia::compile(inputs, &options, Arch::parse(LIFTED_ARCH).expect("it is a name"))?;
    let bitcode = lift(&built.image, &format!("the PTX of {}", first.name()))?;
    Ok(Some(vec![Translation {
        bitcode,
        warnings: built.warnings,
        dependencies: built.dependencies,
    }]))
}

fn lift(text: &[u8], name: &str) -> Result<Vec<u8>, Error> {
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    ptx::lift(&String::from_utf8_lossy(text), name).map(Module::bitcode)
}

/// Checks that a file is valid IR for a GPU, and gives it as bitcode.
pub fn for_gpu(input: &Input, options: &Options, device: &Device) -> Result<Translation, Error> {
    let name = input.name();
    let refuse = |why: String| Error::Source(format!("{name}: error: {why}"));
    if input.language == Language::Ptx {
        return Err(refuse(format!("a PTX file cannot be compiled or linked for {}", device.name)));
    }
    let machine = Machine::new(Isa::Baseline, false);
    let _context = Context::enter(&machine);
    let contents = input.contents(options)?;
    let module =
        Module::read(without_padding(&contents), &name).map_err(|message| {
            match is_bitcode(&contents) {
                true => refuse(format!(
                    "the bitcode is damaged, or from a later LLVM than 22: {message}"
                )),
                false => Error::Source(message),
            }
        })?;
    module.verify().map_err(|flaw| refuse(format!("the IR is not valid: {flaw}")))?;

    let (triple, wanted) =
        (module.triple(), if device.vendor == Vendor::Amd { amd::TRIPLE } else { nvidia::TRIPLE });
    if !triple.is_empty() && triple.split('-').next() != wanted.split('-').next() {
        return Err(refuse(format!("the IR is for {triple}; expected {wanted}")));
    }
    let dependencies = input.dependencies();
    Ok(Translation { bitcode: module.bitcode(), dependencies, ..Translation::default() })
}

pub fn is_bitcode(contents: &[u8]) -> bool {
    contents.starts_with(b"BC\xc0\xde") || contents.starts_with(b"\xde\xc0\x17\x0b")
}

/// Text without a byte-order mark, or the NUL that ends a C string.
pub fn without_padding(contents: &[u8]) -> &[u8] {
    if is_bitcode(contents) {
        return contents;
    }
    let length = contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    contents[..length].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&contents[..length])
}

impl Input<'_> {
    pub fn dependencies(&self) -> Dependencies {
        if self.is_standard_input() { Dependencies::default() } else { Dependencies::of(self.path) }
    }
}
