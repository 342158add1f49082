//! A stand-in for `libhsa-runtime64.so.1` that is as unhelpful as AMD's rules allow.
//!
//! It consumes real AQL packets, runs work late and in the reverse of any order that was not asked
//! for, and keeps device memory out of the host's reach. A broken rule is a *finding*: it is
//! printed, counted, and fails the call or the queue. It reads each code object to check launches,
//! but cannot run one. For results it runs the CPU image of the same bundle, the *twin*.
//!
//! It shares no declaration and no parser with the backend that it judges.
//! `docs/maintainers/hsa.md` lists its settings, and what it cannot show.

#![allow(non_snake_case)]

#[macro_use]
mod versioned;

mod call;
mod code;
mod control;
mod copy;
mod executable;
mod locks;
mod machine;
mod memory;
mod options;
mod packet;
mod processor;
mod queue;
mod shared;
mod signal;
mod status;
mod svm;
mod system;
mod world;
