//! The runtime API of CUDA and HIP, as a client of liboffload's C API.
//!
//! [`api`] has the exports and their types, from which `cargo xtask gen` writes the C headers. The other
//! modules add what CUDA promises and the `ol` API does not: numbered [`device`]s whose failures are
//! sticky, the order between [`stream`]s, when a [`transfer`] may return, kernels and variables that are
//! named by their host addresses ([`unit`]), [`graph`]s, and [`array`]s with their [`texture`]s.
//!
//! Programs call this from constructors, destructors and exit handlers. So nothing global is ever
//! destroyed, and no thread-local variable has a destructor.

// The exports have CUDA's names, and C programs use constants that this code does not.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[macro_use]
mod status;

#[allow(dead_code, clippy::enum_variant_names)]
mod api;
mod array;
mod device;
mod event;
mod graph;
mod hints;
mod kernel;
mod memory;
mod pool;
mod properties;
mod runtime;
mod stream;
mod texture;
mod transfer;
mod unit;

/// A table that any thread may use. Its keys are addresses and counters, which no adversary chooses.
type Table<K, V> = dashmap::DashMap<K, V, rustc_hash::FxBuildHasher>;
