//! Tests of what it takes to develop a kernel: CUDA's spelling, printf, build flags, the checker
//! and the debugger.

mod checker;
mod command;
mod cuda;
mod debugger;
mod gpu_code;
mod gpu_maths;
mod inputs;
mod meaning;
mod numbers;
mod printing;
mod support;

use kernel_harness as harness;
