//! What to compile for, and packing the results of several targets into a bundle.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use offload_image::bundle::{self, Kind, Member};
use offload_image::nvidia::Arch;

use crate::clang::Clang;
use crate::front::{Device, Input, Language, lowered};
use crate::progress::Progress;
use crate::{Error, Options, Output, amd, cpu, nvidia};

/// A kind of device to compile for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// `cpu`: the CPU device.
    Cpu,
    /// `sm_NN`: an NVIDIA GPU, with a cubin if `ptxas` is there to make one.
    Nvidia(Arch),
    /// `compute_NN`: the same, as PTX alone.
    Ptx(Arch),
    /// `gfxNNN`, perhaps with modes such as `:xnack+`: an AMD GPU.
    Amd(offload_image::amd::Arch),
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let target = match name.strip_prefix("compute_") {
            Some(number) => Arch::parse(&format!("sm_{number}")).map(Self::Ptx),
            None if name == "cpu" => Some(Self::Cpu),
            None if name.starts_with("gfx") => offload_image::amd::Arch::parse(name).map(Self::Amd),
            None => Arch::parse(name).map(Self::Nvidia),
        };
        target.ok_or_else(|| "expected cpu, or a name such as sm_90, compute_90 or gfx942".into())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::Nvidia(arch) => write!(f, "{arch}"),
            Self::Ptx(arch) => f.write_str(&arch.to_string().replace("sm_", "compute_")),
            Self::Amd(arch) => write!(f, "{arch}"),
        }
    }
}

impl Target {
    /// What clang is told about it.
    pub(crate) fn device(&self, clang: &Clang) -> Result<Device, Error> {
        match self {
            Self::Cpu => Ok(cpu::device()),
            Self::Nvidia(arch) | Self::Ptx(arch) => nvidia::device(clang, *arch),
            Self::Amd(arch) => amd::device(clang, arch),
        }
    }
}

/// The code for one target, as a member of a bundle.
pub struct Code {
    kind: Kind,
    triple: String,
    arch: String,
    pub image: Vec<u8>,
}

/// Compiles the files for the first target. The others must be NVIDIA GPUs that its PTX serves.
/// Cubins come first, and the result has no image of its own.
pub fn compile(
    targets: &[Target],
    inputs: &[Input],
    options: &Options,
) -> Result<(Vec<Code>, Output), Error> {
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let progress = Progress::new(inputs);
    let (kind, triple, arch, mut built) = match &targets[0] {
        Target::Cpu => {
            (Kind::Object, &*host, String::new(), cpu::compile(inputs, options, &progress)?)
        }
        Target::Nvidia(arch) | Target::Ptx(arch) => {
            let built = match inputs {
                [input] if input.language == Language::Ptx => pass_on(input, options, *arch)?,
                _ => nvidia::compile(inputs, options, *arch)?,
            };
            (Kind::Ptx, nvidia::TRIPLE, arch.to_string(), built)
        }
        Target::Amd(arch) => {
            (Kind::Object, amd::TRIPLE, arch.to_string(), amd::compile(inputs, options, arch)?)
        }
    };
    let (mut codes, image) = (Vec::new(), std::mem::take(&mut built.image));
    let code = |kind, arch, image| Code { kind, triple: triple.into(), arch, image };
    // A bundle keeps the PTX beside the cubins, for later GPUs and for older drivers.
    for target in targets {
        if let Target::Nvidia(arch) = *target {
            let cubin = nvidia::assemble(&image, options, arch, &mut built.warnings)?;
            codes.extend(cubin.map(|cubin| code(Kind::Cubin, arch.to_string(), cubin)));
        }
    }
    codes.push(code(kind, arch, image));
    Ok((codes, built))
}

/// PTX is an NVIDIA GPU's code as it stands.
fn pass_on(input: &Input, options: &Options, arch: Arch) -> Result<Output, Error> {
    let mut image = lowered::without_padding(&input.contents(options)?).to_vec();
    let module = offload_image::nvidia::choose(&image, arch.sm).and_then(|codes| codes[0].open());
    let module =
        module.map_err(|cause| Error::Source(format!("{}: error: {cause}", input.name())))?;
    let notes = module.contents.layout_notes();
    if !String::from_utf8_lossy(&image).contains(&notes) {
        image.extend(format!("\n{notes}").bytes());
    }
    Ok(Output { image, dependencies: input.dependencies(), ..Output::default() })
}

pub fn bundle(codes: &[Code]) -> Vec<u8> {
    let members = codes
        .iter()
        .map(|Code { kind, triple, arch, image }| (*kind, Member { triple, arch, image }));
    bundle::write(&members.collect::<Vec<_>>())
}

/// Compiles and links the files for each target. One target gives its plain image, several a bundle.
pub fn build(targets: &[Target], sources: &[PathBuf], options: &Options) -> Result<Output, Error> {
    if options.check && !targets.contains(&Target::Cpu) {
        return Err(Error::Environment("--check is for the CPU device; add --target cpu".into()));
    }
    let inputs =
        sources.iter().map(|path| Input::named(path, options)).collect::<Result<Vec<_>, _>>()?;
    let is_first = |&(index, target): &(usize, &Target)| !targets[..index].contains(target);
    let targets: Vec<_> = targets.iter().enumerate().filter(is_first).map(|it| it.1).collect();
    let (mut output, mut all) = (Output::default(), Vec::new());
    for &target in &targets {
        let (codes, built) = compile(std::slice::from_ref(target), &inputs, options)?;
        all.extend(codes);
        output.kernels.extend(built.kernels);
        output.dependencies.merge(built.dependencies);
        if !output.warnings.contains(&built.warnings) {
            output.warnings += &built.warnings;
        }
    }
    output.image = if targets.len() == 1 { all.swap_remove(0).image } else { bundle(&all) };
    Ok(output)
}
