//! Compiles kernels and runs them through `offload-exec`.

mod harness;
mod language;
