//! What to compile for, and packing the results of several targets into a bundle.

use std::path::Path;
use std::str::FromStr;

use offload_image::bundle::{self, Kind, Member};
use offload_image::nvidia::Arch;

use crate::{Error, Options, Output, amd, nvidia};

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

/// Compiles a C or C++ file for each target. One target gives its plain image, several a bundle.
pub fn compile_for(targets: &[Target], source: &Path, options: &Options) -> Result<Output, Error> {
    let is_first = |&(index, target): &(usize, &Target)| !targets[..index].contains(target);
    let targets: Vec<_> = targets.iter().enumerate().filter(is_first).map(|it| it.1).collect();
    let mut output = Output { image: Vec::new(), kernels: Vec::new(), warnings: String::new() };
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut images = Vec::new();
    for &target in &targets {
        let warnings = match *target {
            Target::Cpu => {
                let built = crate::compile(source, options)?;
                images.push((Kind::Object, &*host, String::new(), built.image));
                output.kernels = built.kernels;
                built.warnings
            }
            Target::Nvidia(arch) | Target::Ptx(arch) => {
                let built =
                    nvidia::compile(source, options, arch, *target == Target::Nvidia(arch))?;
                let member = |kind, image| (kind, nvidia::TRIPLE, arch.to_string(), image);
                // A bundle keeps the PTX beside the cubin, for later GPUs and for older drivers.
                images.extend(built.cubin.map(|cubin| member(Kind::Cubin, cubin)));
                images.push(member(Kind::Ptx, built.ptx));
                built.warnings
            }
            Target::Amd(ref arch) => {
                let (object, warnings) = amd::compile(source, options, arch)?;
                images.push((Kind::Object, amd::TRIPLE, arch.to_string(), object));
                warnings
            }
        };
        if !output.warnings.contains(&warnings) {
            output.warnings += &warnings;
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
