//! Decides which of its rarely used forms a large kernel goes without.
//!
//! Nearly all of a build goes to LLVM's code generator, once for each tile and instruction set. The
//! reference executor stands in for a form that is missing.

use offload_kernel_abi::{Isa, MAX_GROUP_THREADS, WARP_SIZE};

use crate::Options;
use crate::cpu::primitive::Primitive;
use crate::cpu::scalar::Kernel;
use crate::ir::Function;

/// The most instructions, for one thread, of a kernel that gets every form.
const SMALL_KERNEL: usize = 256;

#[derive(Clone, Copy)]
pub struct Budget {
    /// The kernel's instructions.
    pub size: usize,
    /// Whether there is code for processors without AVX2. Its narrow registers make it the dearest.
    pub has_baseline: bool,
    /// Whether there is code for groups that are not made of whole warps.
    pub has_all_shapes: bool,
}

impl Budget {
    pub fn new(kernel: &Kernel, body: Function, options: &Options) -> Self {
        let body = body.instructions();
        let is_small = body.len() <= SMALL_KERNEL;
        #[cfg(feature = "testing")]
        let is_small = is_small || !options.shortcuts.keeps_budget;
        // Libraries give each kernel the bound that they then launch it with.
        let threads = kernel.max_group_threads;
        let calls = |is_wanted: fn(Primitive) -> bool| {
            body.iter().filter_map(|&it| Primitive::called_by(it)).any(is_wanted)
        };
        let expects_whole_warps = threads < MAX_GROUP_THREADS
            && threads.is_multiple_of(WARP_SIZE)
            && calls(Primitive::is_lane_operation)
            && !calls(|it| it == Primitive::ThreadId(1));
        Self {
            size: body.len(),
            has_baseline: is_small || options.isa.unwrap_or(Isa::detect()) == Isa::Baseline,
            has_all_shapes: is_small || !expects_whole_warps,
        }
    }

    /// Where the kernel runs on the reference executor.
    pub fn omissions(self) -> Vec<&'static str> {
        let all = [
            (self.has_baseline, "on a processor without AVX2, unless built with --isa baseline"),
            (self.has_all_shapes, "in groups whose width is no multiple of 32"),
        ];
        all.into_iter().filter(|(has, _)| !has).map(|(_, place)| place).collect()
    }
}
