//! The device side of CUDA and HIP files: bitcode for each target, and then one image of it all.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use offload_image::nvidia::Scope;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::request::Request;
use super::{architectures, host, say};
use crate::clang::Clang;
use crate::front::{self, Input, Job, Language};
use crate::{Dependencies, Error, Options, Target, target};

/// The architectures from which LLVM has better instructions for the same source: atomics on `double`, and
/// then ordered accesses.
const GENERATIONS: [u32; 2] = [60, 70];

/// The device code of one file, before it is linked. Object files store this.
#[derive(Deserialize, Serialize)]
pub struct Unit {
    /// [`Options::unit_id`], or nothing.
    pub id: String,
    pub source: Vec<u8>,
    pub language: Language,
    pub optimise: bool,
    pub debug_info: bool,
    pub check: bool,
    /// Which of `bitcodes` serves each target, by its name. The CPU's is the first.
    pub targets: BTreeMap<String, usize>,
    pub bitcodes: Vec<Vec<u8>>,
}

impl Unit {
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.source))
    }
}

fn with_job<T>(
    target: &Target,
    input: &Input,
    options: &Options,
    work: impl FnOnce(Job) -> Result<T, Error>,
) -> Result<T, Error> {
    let clang = Clang::new(options)?;
    work(Job::new(&clang, input, options, &target.device(&clang)?)?)
}

pub fn translate(
    request: &Request,
    input: &Input,
    options: &Options,
) -> Result<(Unit, Dependencies), Error> {
    let mut options = options.clone();
    options.clang_flags.extend(host::flags_for_devices(&request.host_flags));
    let targets = [&[Target::Cpu], &request.gpus[..]].concat();
    let (distinct, indices) = share(&targets, input, &options);
    let translate = |target: &&Target| with_job(target, input, &options, front::translate_one);
    let (mut bitcodes, mut dependencies) = (Vec::new(), Dependencies::default());
    for translation in distinct.par_iter().map(translate).collect::<Vec<_>>() {
        let translation = translation?;
        bitcodes.push(translation.bitcode);
        dependencies.merge(translation.dependencies);
    }
    let unit = Unit {
        id: options.unit_id.unwrap_or_default(),
        source: input.path.as_os_str().as_bytes().into(),
        language: input.language,
        optimise: options.optimise,
        debug_info: options.debug_info,
        check: options.check,
        targets: targets.iter().map(Target::to_string).zip(indices).collect(),
        bitcodes,
    };
    Ok((unit, dependencies))
}

/// The targets that need code of their own, and which of those serves each of all.
///
/// Builds name a dozen NVIDIA GPUs, and most sources are the same text for nearly all. PTX runs on later
/// GPUs, so that of the oldest serves them. A run of the preprocessor costs a tenth of a compilation.
fn share<'t>(
    targets: &'t [Target],
    input: &Input,
    options: &Options,
) -> (Vec<&'t Target>, Vec<usize>) {
    let generation = |target| {
        let arch = architectures::nvidia(target).filter(|arch| arch.scope == Scope::Portable)?;
        Some(GENERATIONS.iter().filter(|&&first| arch.sm >= first).count())
    };
    let key = |target: &'t Target| {
        let own = generation(target)?;
        targets.iter().find(|other| *other != target && generation(other) == Some(own))?;
        Some((own, with_job(target, input, options, |job| job.preprocess(&["-P"])).ok()?.0))
    };
    let keys: Vec<_> = targets.par_iter().map(key).collect();
    let (mut distinct, mut indices) = (Vec::new(), Vec::new());
    for (at, target) in targets.iter().enumerate() {
        let same = keys[..at].iter().position(|key| key.is_some() && *key == keys[at]);
        indices.push(same.map_or(distinct.len(), |earlier| indices[earlier]));
        distinct.extend(same.is_none().then_some(target));
    }
    (distinct, indices)
}

/// Gives the image and the warnings. It has code for the targets that all the files have.
///
/// A GPU whose code cannot be finished here is left out with a warning. Most builds name a GPU, even
/// on a machine that has none.
pub fn link(
    request: &Request,
    units: &[Unit],
    options: &Options,
) -> Result<(Vec<u8>, String), Error> {
    let options = &Options {
        optimise: units.iter().all(|unit| unit.optimise),
        debug_info: units.iter().any(|unit| unit.debug_info),
        check: options.check || units.iter().any(|unit| unit.check),
        ..options.clone()
    };
    let mut gpus: Vec<_> = (units.iter().flat_map(|unit| unit.targets.keys()))
        .filter_map(|name| name.parse().ok().filter(|target| *target != Target::Cpu))
        .collect();
    architectures::tidy(&mut gpus);
    // The targets that take the same bitcode of each file, oldest first.
    let mut groups: BTreeMap<Vec<usize>, Vec<Target>> = BTreeMap::new();
    let mut left_out: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for target in [Target::Cpu].into_iter().chain(gpus) {
        match units.iter().map(|unit| serving(unit, &target).ok_or(unit)).collect() {
            Ok(bitcodes) => groups.entry(bitcodes).or_default().push(target),
            Err(unit) => {
                let reason = format!("{} was not compiled for that", unit.path().display());
                left_out.entry(reason).or_default().push(target.to_string());
            }
        }
    }

    let build = |(bitcodes, targets): (&Vec<usize>, &Vec<Target>)| {
        let inputs = units.iter().zip(bitcodes).map(|(unit, &index)| Input {
            path: unit.path(),
            language: unit.language,
            bitcode: Some(&unit.bitcodes[index]),
        });
        target::compile(targets, &inputs.collect::<Vec<_>>(), options)
    };
    let (mut codes, mut warnings) = (Vec::new(), String::new());
    for (outcome, targets) in
        groups.par_iter().map(build).collect::<Vec<_>>().into_iter().zip(groups.values())
    {
        match outcome {
            Ok((more, built)) => {
                codes.extend(more);
                if request.wants_remarks && targets[0] == Target::Cpu {
                    say(
                        request.flavor,
                        &String::from_iter(built.kernels.iter().map(ToString::to_string)),
                    );
                }
                warnings += if warnings.contains(&built.warnings) { "" } else { &built.warnings };
            }
            Err(error) if targets[0] == Target::Cpu => return Err(error),
            Err(error) => {
                let reason = error.to_string().lines().next().unwrap_or_default().to_owned();
                let reason = reason.replace("olcc: ", "").replace("error: ", "");
                let reason = reason
                    .replace(&targets[0].to_string().replace("compute_", "sm_"), "such a GPU");
                left_out.entry(reason).or_default().extend(targets.iter().map(Target::to_string));
            }
        }
    }
    for (reason, names) in left_out {
        warnings +=
            &format!("olcc: warning: there is no code for {}: {reason}\n", names.join(", "));
    }
    Ok((target::bundle(&codes), warnings))
}

/// Which bitcode of a file serves a target. For an NVIDIA GPU that of an older one will do.
fn serving(unit: &Unit, target: &Target) -> Option<usize> {
    let older = || {
        let arch = architectures::nvidia(target)?;
        let own = unit.targets.iter().filter_map(|(name, &index)| {
            Some((architectures::nvidia(&name.parse().ok()?)?, index))
        });
        let usable = own
            .filter(|(own, _)| *own == arch || own.scope == Scope::Portable && own.sm <= arch.sm);
        Some(usable.max_by_key(|(own, _)| own.sm)?.1)
    };
    unit.targets.get(&target.to_string()).copied().or_else(older)
}
