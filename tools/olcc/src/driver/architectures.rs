//! The GPUs that `-arch`, `-gencode` and `--offload-arch` name.

use std::collections::BTreeSet;
use std::process::Command;

use offload_image::nvidia::Arch;

use super::request::{Action, Request};
use super::{system, words};
use crate::{Error, Target, cpu};

/// The GPUs that `-arch=all` stands for, which are CUDA 12.0's.
pub const ALL: [u32; 12] = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 90];
/// What build systems are told the default is. CMake then names it in every command.
pub const DEFAULT: &str = "compute_70";

fn unknown(flag: &str, value: &str) -> Error {
    Error::Environment(format!(
        "{flag} is '{value}'; expected a name such as sm_80, compute_80 or gfx942, or native or all"
    ))
}

/// The targets for one name.
pub fn named(flag: &str, name: &str) -> Result<Vec<Target>, Error> {
    let one = |name: &str| {
        name.parse().ok().filter(|it| *it != Target::Cpu).ok_or_else(|| unknown(flag, name))
    };
    let number = ["sm_", "compute_"].iter().find_map(|start| name.strip_prefix(start));
    match name {
        "native" => of_this_machine()?.iter().map(|name| one(name)).collect(),
        "all" | "all-major" => {
            let all = ALL.iter().filter(|&sm| name == "all" || sm % 10 == 0);
            all.map(|sm| one(&format!("sm_{sm}"))).collect()
        }
        // Old builds name GPUs that no driver serves now. Their code ran on later ones, and so does this.
        _ if number
            .and_then(|it| it.parse().ok())
            .is_some_and(|sm: u32| (10..ALL[0]).contains(&sm)) =>
        {
            Ok(vec![one(&format!("compute_{}", ALL[0]))?])
        }
        // The code for a family runs on what its first member's does.
        _ => Ok(vec![one(&name.strip_suffix('f').unwrap_or(name).replace("lto_", "sm_"))?]),
    }
}

/// The targets for a value such as `arch=compute_80,code=[sm_80,compute_80]`.
pub fn generated(value: &str) -> Result<Vec<Target>, Error> {
    let is_whole =
        |key| words::list(value.as_ref()).iter().any(|it| it.as_encoded_bytes().starts_with(key));
    if !is_whole(b"arch=") || !is_whole(b"code=") {
        let expected = "expected a value such as arch=compute_80,code=sm_80";
        return Err(Error::Environment(format!("-gencode is '{value}'; {expected}")));
    }
    let names = value.split([',', '=', '[', ']', '"', '\\', '\'', ' ']);
    let names = names.filter(|word| !["", "arch", "code"].contains(word));
    Ok(names.map(|name| named("-gencode", name)).collect::<Result<Vec<_>, _>>()?.concat())
}

fn of_this_machine() -> Result<Vec<String>, Error> {
    let program = system::prefix()?.join("bin/ol-info");
    let output = Command::new(&program).arg("--json").output();
    let output = output.map_err(|cause| Error::io("run", &program, &cause))?;
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).map_err(|_| {
        let cause = String::from_utf8_lossy(&output.stderr);
        Error::Environment(format!("cannot list this machine's GPUs: {cause}"))
    })?;
    let all = |list: &serde_json::Value| list.as_array().cloned().unwrap_or_default();
    let devices = all(&report["platforms"]).into_iter().flat_map(|it| all(&it["devices"]));
    let gpus = devices.filter(|device| device["type"] == "gpu");
    Ok(gpus.filter_map(|gpu| Some(gpu["architecture"].as_str()?.to_owned())).collect())
}

pub fn nvidia(target: &Target) -> Option<Arch> {
    if let Target::Nvidia(arch) | Target::Ptx(arch) = *target { Some(arch) } else { None }
}

/// Tells every pass over a file the values that `__CUDA_ARCH__` has in any. CUB names its kernels by
/// this list, and chooses their tuning from it. clang's own list has only the target of one pass.
pub fn list_flags(gpus: &[Target]) -> [String; 2] {
    let all = gpus.iter().filter_map(nvidia).map(|arch| arch.sm).chain([cpu::CUDA_ARCH]);
    let values = all.collect::<BTreeSet<_>>().into_iter().map(|sm| format!("{sm}0"));
    let list = values.collect::<Vec<_>>().join(",");
    ["-U__CUDA_ARCH_LIST__".into(), format!("-D__CUDA_ARCH_LIST__={list}")]
}

/// Sorts NVIDIA's GPUs by age and drops repeats. A cubin's PTX is kept anyway.
pub fn tidy(gpus: &mut Vec<Target>) {
    gpus.sort_by_key(|it| {
        (
            nvidia(it).map(|arch| (arch.sm, arch.to_string())),
            matches!(it, Target::Ptx(_)),
            it.to_string(),
        )
    });
    gpus.dedup_by(|later, first| {
        later == first || nvidia(later).is_some_and(|it| Some(it) == nvidia(first))
    });
}

/// The one target of `-ptx` or `-cubin`.
pub fn only_nvidia(request: &Request) -> Result<Target, Error> {
    let default = named("-arch", DEFAULT)?;
    let named = if request.gpus.is_empty() { &default } else { &request.gpus };
    match (&request.action, named.iter().map(nvidia).collect::<Vec<_>>().as_slice()) {
        (Action::Ptx, &[Some(arch)]) => Ok(Target::Ptx(arch)),
        (_, &[Some(arch)]) => Ok(Target::Nvidia(arch)),
        _ => Err(Error::Environment("-ptx and -cubin are for one NVIDIA architecture".into())),
    }
}
