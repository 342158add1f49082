//! What to compile for, and packing the results of several targets into a bundle.

use std::path::PathBuf;
use std::str::FromStr;

use offload_image::bundle::{self, Kind, Member};
use offload_image::nvidia::Arch;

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

/// Compiles and links the files for each target. One target gives its plain image, several a bundle.
pub fn build(targets: &[Target], sources: &[PathBuf], options: &Options) -> Result<Output, Error> {
    if options.check && !targets.contains(&Target::Cpu) {
        return Err(Error::Environment("--check is for the CPU device; add --target cpu".into()));
    }
    let is_first = |&(index, target): &(usize, &Target)| !targets[..index].contains(target);
    let targets: Vec<_> = targets.iter().enumerate().filter(is_first).map(|it| it.1).collect();
    let mut output = Output::default();
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut images = Vec::new();
    for &target in &targets {
        let (kind, triple, arch, built) = match *target {
            Target::Cpu => (Kind::Object, &*host, String::new(), cpu::compile(sources, options)?),
            Target::Nvidia(arch) | Target::Ptx(arch) => {
                let (built, cubin) =
                    nvidia::compile(sources, options, arch, *target == Target::Nvidia(arch))?;
                // A bundle keeps the PTX beside the cubin, for later GPUs and for older drivers.
                images.extend(cubin.map(|it| (Kind::Cubin, nvidia::TRIPLE, arch.to_string(), it)));
                (Kind::Ptx, nvidia::TRIPLE, arch.to_string(), built)
            }
            Target::Amd(ref arch) => {
                (Kind::Object, amd::TRIPLE, arch.to_string(), amd::compile(sources, options, arch)?)
            }
        };
        images.push((kind, triple, arch, built.image));
        output.kernels.extend(built.kernels);
        output.dependencies.merge(built.dependencies);
        if !output.warnings.contains(&built.warnings) {
            output.warnings += &built.warnings;
        }
    }

    let members =
        images.iter().map(|(kind, triple, arch, image)| (*kind, Member { triple, arch, image }));
    output.image = match targets.len() {
        1 => images.swap_remove(0).3,
        _ => bundle::write(&members.collect::<Vec<_>>()),
    };
    Ok(output)
}
