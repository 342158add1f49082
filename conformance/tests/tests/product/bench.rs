//! The benchmarks check their kernels' results.

use xtask::test::Length;

#[test]
fn kernels_are_right() -> anyhow::Result<()> {
    // The library set takes longer to compile than all the rest takes to run.
    let sets = match Length::current() {
        Length::Quick => "--sets=basic,runtime",
        Length::Long => "--sets=basic,library,runtime",
    };
    xtask::bench::run(&["--quick".into(), sets.into()])
}
