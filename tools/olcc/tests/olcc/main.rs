//! Compiles kernels and runs them through `offload-exec`.

mod differential;
mod generator;
mod harness;
mod language;
mod maths;
