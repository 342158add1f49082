//! Compiles kernels and runs them through `offload-exec`.

mod addresses;
mod arithmetic;
mod budget;
mod command;
mod control_flow;
mod differential;
mod generator;
mod idle_lanes;
mod images;
mod indices;
mod irregular;
mod language;
mod maths;
mod modelled;
mod own_maths;
mod seeds;
mod streaming;
mod strips;
mod tables;
mod template;
mod tuned;
mod turns;

use kernel_harness as harness;
