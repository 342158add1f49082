//! What the conformance suite cannot see: the HSA backend against a runtime that is old, failing or
//! watched, and the simulator against a client that breaks its rules.

// These tests drive two C APIs, with buffers and handles that they have just made.
#![allow(clippy::undocumented_unsafe_blocks)]

mod failures;
mod harness;
mod interop;
mod memory;
mod printing;
mod programs;
mod queues;
mod rules;
mod startup;

use sim_client::{api, sharing};
