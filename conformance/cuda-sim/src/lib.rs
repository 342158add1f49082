//! A stand-in for `libcuda.so.1` that is as unhelpful as NVIDIA's rules allow.
//!
//! It refuses what the driver forbids, runs work late, and keeps device memory out of the host's
//! reach. A broken rule is a *finding*: it is printed, counted, and fails the call. It reads each
//! PTX text or cubin to check launches, but cannot run one. For results it runs the CPU image of
//! the same bundle, the module's *twin*.
//!
//! It shares no declaration and no parser with the backend that it judges.
//! `docs/maintainers/cuda.md` lists its settings, and what it cannot show.

#![allow(non_snake_case)]

mod api;
mod call;
mod control;
mod engine;
mod image;
mod kernel;
mod options;
mod status;
mod world;
