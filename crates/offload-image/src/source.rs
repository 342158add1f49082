//! Choosing what `olcc` is to compile, where an image has no code that a device can load as it is.
//!
//! Each choice is `None` if the device should go by its usual rules: the image has code for it, or
//! nothing that could be made into that. An error means that the image is damaged.

use crate::bundle::{self, Member};
use crate::nvidia::{self, Arch, Form};
use crate::{Result, amd, cpu, ir};
use std::borrow::Cow;
use std::cmp::Reverse;

const NVPTX: &str = "nvptx64";
const AMDGCN: &str = "amdgcn";
/// The newest architecture whose PTX `olcc` is written for.
const NEWEST_SM: u32 = 90;

/// The PTX, or else the IR for `nvptx64`, that suits the CPU device best.
pub fn for_cpu(image: &[u8]) -> Result<Option<Cow<'_, [u8]>>> {
    let members = members(image)?;
    // Damage to the CPU's own code is reported, not hidden behind a slow load.
    if members.iter().any(cpu::is_meant_for_this_machine) {
        return Ok(None);
    }
    let mut texts = Vec::new();
    for member in &members {
        texts.extend(nvidia::list(member.image)?.into_iter().filter(|it| it.form == Form::Ptx));
    }
    if let Some(best) = texts.iter().min_by_key(|code| distance_from_cpu(code.arch)) {
        return Ok(Some(best.open()?.bytes));
    }
    let best = best_ir(&members, NVPTX, |arch| Some(Arch::parse(arch).map(distance_from_cpu)))?;
    Ok(best.map(Cow::Borrowed))
}

/// The IR for an NVIDIA GPU of compute capability `sm`.
pub fn for_nvidia(image: &[u8], sm: u32) -> Result<Option<&[u8]>> {
    if nvidia::choose(image, sm).is_ok() {
        return Ok(None);
    }
    best_ir(&members(image)?, NVPTX, |arch| {
        let arch = Arch::parse(arch);
        arch.is_none_or(|it| it.runs_on(Form::Ptx, sm)).then_some(Reverse(arch))
    })
}

/// The IR for an AMD GPU with these instruction sets.
pub fn for_amd<'a>(image: &'a [u8], gpu: &[amd::Arch]) -> Result<Option<&'a [u8]>> {
    if amd::choose(image, gpu).is_ok() {
        return Ok(None);
    }
    best_ir(&members(image)?, AMDGCN, |arch| match amd::Arch::parse(arch) {
        Some(arch) => gpu.iter().any(|it| arch.runs_on(it)).then(|| (false, arch.is_generic())),
        None => Some((true, true)),
    })
}

/// Whether no device can load any of it without `olcc`.
pub fn is_all_ir(image: &[u8]) -> bool {
    members(image).is_ok_and(|all| all.iter().all(|it| ir::Module::read(it.image).is_some()))
}

fn members(image: &[u8]) -> Result<Vec<Member<'_>>> {
    match bundle::is_bundle(image) {
        true => bundle::members(image),
        false => Ok(vec![Member { triple: "", arch: "", image }]),
    }
}

/// Later PTX comes last, but is not refused: most of it has no instruction that is new.
fn distance_from_cpu(arch: Arch) -> impl Ord {
    (arch.sm > NEWEST_SM, arch.sm.abs_diff(NEWEST_SM), arch.scope)
}

/// The module for `architecture` with the lowest `rank`. That is given the processor that the bundle
/// names, if any, and answers `None` if code for it would not fit.
fn best_ir<'a, R: Ord>(
    members: &[Member<'a>],
    architecture: &str,
    rank: impl Fn(&str) -> Option<R>,
) -> Result<Option<&'a [u8]>> {
    let mut fitting = Vec::new();
    for member in members {
        if let Some(module) = ir::Module::read(member.image).transpose()?
            && module.may_be_for(architecture)
        {
            fitting.extend(rank(member.arch).map(|rank| (rank, module.bytes)));
        }
    }
    Ok(fitting.into_iter().min_by(|a, b| a.0.cmp(&b.0)).map(|best| best.1))
}
