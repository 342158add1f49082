//! Tests of the built product, of its packages and of its manual. Each module with tests is a step
//! of `cargo xtask test`.

mod abi;
mod architecture;
mod bench;
mod conda;
mod cudart;
mod docs;
mod examples;
mod from_git;
mod fuzz;
mod generated;
mod levels;
mod links;
mod loading;
mod openmp;
mod outside;
mod packages;
mod product;
