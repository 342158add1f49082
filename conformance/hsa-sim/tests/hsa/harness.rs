//! What the shared test code must know about this simulator.

pub use sim_client::child::*;
pub use sim_client::{call as hsa, made};
use std::fs;
use std::path::Path;

sim_client::simulator!(sim_client::Simulated {
    driver: "hsa",
    settings: "HSA_SIM",
    temporary: env!("CARGO_TARGET_TMPDIR"),
    build_kernels,
    standard_image,
});

/// The handles of the simulator's second CPU and first GPU, and of pools of theirs.
pub const CPU: usize = 0xa020;
pub const GPU: usize = 0xa030;
pub const KERNARG_POOL: usize = CPU << 8 | 3;
pub const HOST_POOL: usize = CPU << 8 | 2;
pub const DEVICE_POOL: usize = GPU << 8 | 4;

/// Builds `kernels.c` as `cpu.bin`, and for each GPU target under that target's name.
fn build_kernels() {
    fs::create_dir_all(folder()).unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hsa/kernels.c");
    for target in ["cpu", "compute_90", "gfx942", "gfx942:xnack+", "gfx9-4-generic", "gfx1100"] {
        let name = if target == "cpu" { "cpu.bin" } else { target };
        let built = olcc::compile_for(&[target.parse().unwrap()], &source, &Default::default());
        fs::write(scratch(name), built.unwrap().image).unwrap();
        fs::rename(scratch(name), file(name)).unwrap();
    }
}

pub fn standard_image() -> Vec<u8> {
    bundle_of(&["gfx942", "compute_90"])
}
