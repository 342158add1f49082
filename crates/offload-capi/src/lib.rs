//! The C API: the exported functions, and the only crate that names the backends.
//!
//! Each export is generated from `api-spec/`. It passes through [`entry::call`], which validates,
//! converts the arguments, calls one method of [`Liboffload`] and traces. This crate only converts:
//! what a call means is decided in `offload-core`.
//!
//! `cargo xtask` links the static library into `liboffload.so`, with the export list in `link/`.

mod api;
mod arg;
mod check;
mod convert;
mod entry;
#[allow(clippy::too_many_arguments)]
mod generated;
mod info;
mod operations;
mod records;
mod reserve;
mod thread_exit;
mod tools;
mod trace;

/// In the order in which their devices are listed.
static BACKENDS: [&offload_hal::Backend; 3] =
    [&offload_cuda::BACKEND, &offload_hsa::BACKEND, &offload_host::BACKEND];

/// The implementation of the generated `Api` trait.
struct Liboffload;
