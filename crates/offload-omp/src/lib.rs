//! `libomptarget.so.22.1`: what clang's OpenMP offloading calls, on liboffload's public C API.
//!
//! It keeps the data environment, and turns regions into launches. Devices, memory and programs
//! are liboffload's. Threads, tasks and dependences are libomp's: clang wraps a `nowait` construct
//! in a task, so every construct here finishes before it returns.
//!
//! Addresses are `usize` throughout, since most are a device's and are never followed.

mod abi;
mod device;
mod ending;
mod exports;
mod fork;
mod image;
mod interop;
mod launch;
mod libomp;
mod library;
mod loader;
mod map;
mod module;
mod ompt;
mod pool;
mod rect;
mod report;
mod routine;
mod runtime;

use offload_client as ol;
