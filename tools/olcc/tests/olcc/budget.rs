//! Which code runs where the budget has left some out.

use offload_exec::{Executor, Isa};
use olcc::Options;

use crate::harness::{Shape, Target, address, compile};

#[test]
fn a_large_kernel_goes_without_its_rare_forms() {
    let source = "extern \"C\" __global__ void __launch_bounds__(64) k(unsigned *out) {
        unsigned x = threadIdx.x;
        _Pragma(\"unroll\") for (int i = 0; i < 150; i++) x = (x ^ i) * 3;
        out[threadIdx.x] = __shfl_sync(~0u, x, 1);
    }";
    let mut options = Options::default();
    options.shortcuts.keeps_budget = true;
    let output = compile("k.cu", source, &options);
    let report = output.kernels[0].to_string();
    assert!(report.contains("no multiple of 32"), "{report}");
    assert_eq!(report.contains("without AVX2"), Isa::detect() > Isa::Baseline, "{report}");
    let target = Target::vector(&output.image, Isa::detect());
    let last = |first: u32| (0..150).fold(first, |x, i| (x ^ i).wrapping_mul(3));
    for (threads, executor) in [(64, Executor::Vector), (40, Executor::Reference)] {
        let mut out = vec![0; threads as usize];
        assert_eq!(target.run("k", Shape::line(1, threads), &[address(&mut out)]), executor);
        assert_eq!(out, Vec::from_iter((0..threads).map(|t| last(t / 32 * 32 + 1))));
    }
}

#[test]
fn one_flat_warp_serves_both_avx2_and_avx512() {
    let source = "KERNEL k(u32 *out) { out[TID] = __gpu_shuffle_idx_u32(ACTIVE, 0, TID, 32); }";
    let mut options = Options::default();
    options.shortcuts.keeps_budget = true;
    let target = Target::vector(&compile("k.c", source, &options).image, Isa::detect());
    let mut out = [0u32; 40];
    assert_eq!(
        target.run("k", Shape::new([1; 3], [10, 4, 1]), &[address(&mut out)]),
        Executor::Vector
    );
    assert_eq!(out, std::array::from_fn(|t| t as u32 / 32 * 32));
}

#[test]
fn the_two_rows_of_a_warp_meet_across_a_branch_within_the_budget() {
    let source = "extern \"C\" __global__ void k(unsigned *out) {
        unsigned t = threadIdx.y * 16 + threadIdx.x, v;
        if (threadIdx.y & 1) v = __shfl_xor_sync(~0u, t * 3, 16);
        else out[t] = 1, v = __shfl_xor_sync(~0u, t + 100, 16) + 1000;
        out[t] = v;
    }";
    let mut options = Options::default();
    options.shortcuts.keeps_budget = true;
    for target in Target::all(&compile("k.cu", source, &options).image) {
        let mut out = [0u32; 32];
        target.run("k", Shape::new([1; 3], [16, 2, 1]), &[address(&mut out)]);
        let expected = (0..32).map(|t| if t < 16 { (t + 16) * 3 + 1000 } else { t - 16 + 100 });
        assert!(out.into_iter().eq(expected), "{out:?} on {}", target.label);
    }
}

#[test]
fn narrow_groups_run_the_avx2_code_of_a_kernel_that_has_only_wide_tiles() {
    let source = "KERNEL k(u32 *out) {
        u32 x = TX + TY;
        _Pragma(\"unroll\") for (int i = 0; i < 900; i++) x = (x ^ i) * 3;
        out[TY * 16 + TX] = x;
    }";
    let (image, best) = (compile("k.c", source, &Options::default()).image, Isa::detect());
    let target = Target::vector(&image, best);
    let kernel = target.kernel("k");
    for (width, isa) in [(8, best.min(Isa::Avx2)), (16, best)] {
        assert_eq!(
            kernel.variant_of(&Shape::new([1, 1, 1], [width, 8, 1]).launch(&[])).map(|it| it.isa),
            Some(isa)
        );
    }
}

#[test]
fn only_a_large_kernel_gathers_at_the_edges() {
    let kernel = |steps| {
        format!(
            "KERNEL k{steps}(u32 *out, u32 *in, int n) {{
                int i = TX + 1; u32 x = in[i < n ? i : n];
                _Pragma(\"unroll\") for (int j = 0; j < {steps}; j++) x = (x ^ j) * 3;
                out[TX] = x;
            }}"
        )
    };
    let mut options = Options::default();
    options.shortcuts.keeps_budget = true;
    let kernels = compile("k.c", &[10, 150].map(kernel).concat(), &options).kernels;
    let reports = kernels.iter().map(|it| it.to_string().contains("gather at the edges"));
    assert!(reports.eq([false, true]), "{kernels:?}");
}
