//! The types and functions of liboffload's C API, with no logic.
//!
//! It links nothing, so that its user chooses between `liboffload.so` and `offload-capi`.

#![no_std]
#![allow(non_camel_case_types, non_snake_case)]

mod generated;

pub use generated::*;
