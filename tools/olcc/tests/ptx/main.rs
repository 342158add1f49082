//! Checks each PTX instruction against values that follow from the text of NVIDIA's manual.

mod assembler;
mod bits;
mod cases;
mod compare;
mod control;
mod convert;
mod errors;
mod float;
mod inline;
mod inputs;
mod integer;
mod matrix;
mod memory;
mod real;
mod runtime;
#[allow(dead_code, reason = "the other target uses the rest")]
#[path = "../develop/support.rs"]
mod support;
mod together;

use kernel_harness as harness;
