//! Building, installing and starting the product and its simulators, for `cargo xtask` and for the
//! tests in `conformance/tests`.

#![allow(missing_docs, reason = "only this workspace uses this crate")]

pub mod abi;
pub mod bench;
pub mod cts;
pub mod cudart;
pub mod demo;
pub mod dist;
pub mod generate;
pub mod install;
mod lint;
pub mod once;
pub mod openmp;
pub mod packages;
pub mod shell;
pub mod sim;
pub mod startup;
pub mod test;
