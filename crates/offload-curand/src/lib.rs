//! The host API of cuRAND.
//!
//! The algorithms are those of the device API, in `curand_kernel.h`. `kernels/` runs them for a [`request`],
//! on a device or on the host, and a [`generator`] keeps their states and its place in the output.

// The exports have cuRAND's names.
#![allow(non_snake_case)]

mod api;
mod generator;
mod request;

/// The values of `curandStatus_t` that we give.
mod status {
    use offload_cudalib::Status;

    pub const NOT_INITIALIZED: Status = 101;
    pub const ALLOCATION_FAILED: Status = 102;
    pub const TYPE_ERROR: Status = 103;
    pub const OUT_OF_RANGE: Status = 104;
    pub const LENGTH_NOT_MULTIPLE: Status = 105;
    pub const LAUNCH_FAILURE: Status = 201;
    pub const INITIALIZATION_FAILED: Status = 203;
    pub const ARCH_MISMATCH: Status = 204;
    pub const INTERNAL_ERROR: Status = 999;
}
