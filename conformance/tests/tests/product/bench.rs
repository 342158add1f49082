//! The benchmarks check their kernels' results.

#[test]
fn kernels_are_right() -> anyhow::Result<()> {
    xtask::bench::run(&["--quick".into()])
}
