//! The core of cuBLAS, cuBLASLt and cuBLASXt on the CPU device. The arithmetic is OpenBLAS's.
//!
//! A routine checks its arguments, cuts its result into parts, and launches [`tasks`] in which the device's
//! own workers each call a single-threaded [`openblas`] on one part. So the cores are shared with other
//! streams' kernels, and no thread is added. [`api`] lists the exports.

// The exports have cuBLAS's names, and routines have BLAS's arguments.
#![allow(non_snake_case, clippy::too_many_arguments)]

#[macro_use]
mod openblas;

mod api;
mod context;
mod epilogue;
mod gemm;
mod level1;
mod level2;
mod level3;
mod loader;
mod lt;
mod lu;
mod number;
mod operand;
mod status;
mod tasks;
