//! What the shared test code must know about this simulator.

pub use sim_client::child::*;
pub use sim_client::{call as cu, made};
use std::fs;
use std::path::Path;

sim_client::simulator!(sim_client::Simulated {
    driver: "cuda",
    settings: "CUDA_SIM",
    temporary: env!("CARGO_TARGET_TMPDIR"),
    build_kernels,
    standard_image,
});

/// Builds `kernels.c` as `cpu.bin`, `sm_90.ptx`, `12.cubin` and `13.cubin`.
fn build_kernels() {
    fs::create_dir_all(folder()).unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cuda/kernels.c");
    for (target, name) in [("cpu", "cpu.bin"), ("compute_90", "sm_90.ptx")] {
        let built = olcc::compile_for(&[target.parse().unwrap()], &source, &Default::default());
        fs::write(scratch(name), built.unwrap().image).unwrap();
        fs::rename(scratch(name), file(name)).unwrap();
    }
    for (toolkit, name) in nvidia_tools::Toolkit::ALL.into_iter().zip(["12.cubin", "13.cubin"]) {
        run(toolkit.ptxas().unwrap(), &[&"-arch=sm_90", &file("sm_90.ptx"), &"-o", &scratch(name)]);
        fs::rename(scratch(name), file(name)).unwrap();
    }
}

pub fn standard_image() -> Vec<u8> {
    bundle_of(&["sm_90.ptx"])
}
