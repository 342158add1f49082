//! Spreads the building of vector code over the cores.

use std::cmp::Reverse;
use std::thread;

use offload_kernel_abi::Isa;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::scalar::Kernel;
use super::vector::budget::Budget;
use super::{STACK_BYTES, vector};
use crate::ir::Machine;
use crate::progress::Progress;
use crate::{Error, Options};

/// Each job reads the whole module. So it takes kernels until it has so many instructions, or this
/// share of all. The image is then the same whatever the number of cores.
const JOB_SIZE: usize = 1000;
const MAX_JOBS_FOR_ISA: usize = 24;

/// Some kernels, to be compiled for one instruction set.
pub struct Job<'a> {
    isa: Isa,
    kernels: Vec<(&'a Kernel, Budget)>,
    size: usize,
}

/// The largest come first, so that the cores finish at about the same time.
pub fn deal<'a>(mut kernels: Vec<(&'a Kernel, Budget)>, options: &Options) -> Vec<Job<'a>> {
    let isas = Machine::ISAS.iter().copied().filter(|&isa| options.isa.is_none_or(|it| it == isa));
    #[cfg(feature = "testing")]
    let isas = isas.filter(|&isa| options.shortcuts.best_isa.is_none_or(|best| isa <= best));
    let total: usize = kernels.iter().map(|(_, budget)| budget.size).sum();
    // A dump has one file for each stage and instruction set.
    let full = if options.dump_folder.is_some() {
        usize::MAX
    } else {
        JOB_SIZE.max(total / MAX_JOBS_FOR_ISA)
    };
    kernels.sort_by_key(|(_, budget)| Reverse(budget.size));
    let mut jobs = Vec::<Job>::new();
    for isa in isas {
        for &(kernel, budget) in kernels.iter().filter(|(_, budget)| budget.allows_isa(isa)) {
            match jobs.last_mut().filter(|job| job.isa == isa && job.size < full) {
                Some(job) => {
                    job.kernels.push((kernel, budget));
                    job.size += budget.size;
                }
                None => jobs.push(Job { isa, kernels: vec![(kernel, budget)], size: budget.size }),
            }
        }
    }
    jobs.sort_by_key(|job| Reverse(job.size));
    jobs
}

/// Runs `jobs` on the scalar module in `bitcode`, and meanwhile `other` on this thread.
pub fn run<T>(
    jobs: &[Job],
    bitcode: &[u8],
    options: &Options,
    progress: &Progress,
    other: impl FnOnce() -> Result<T, Error>,
) -> Result<(T, Vec<vector::Code>), Error> {
    progress.start("generating code", jobs.iter().map(|job| job.size).sum());
    let compile = |(number, job): (usize, &Job)| {
        let code = vector::compile(bitcode, &job.kernels, job.isa, options)?;
        progress.advance(job.size);
        Ok((number, code))
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let pool =
        ThreadPoolBuilder::new().num_threads(cores.min(jobs.len()).max(1)).stack_size(STACK_BYTES);
    let pool = pool
        .build()
        .map_err(|cause| Error::Environment(format!("cannot start a thread: {cause}")))?;
    let mut codes: Result<Vec<_>, Error> = Ok(Vec::new());
    let result = pool.in_place_scope(|scope| {
        // A bridge starts the jobs in their order.
        scope.spawn(|_| codes = jobs.iter().enumerate().par_bridge().map(compile).collect());
        other()
    })?;
    let mut codes = codes?;
    codes.sort_by_key(|(number, _)| *number);
    Ok((result, codes.into_iter().map(|(_, code)| code).collect()))
}
