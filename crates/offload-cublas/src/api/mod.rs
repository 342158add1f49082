//! The exports. Each only groups its arguments, and calls the module that does the work.
//!
//! `include/offload/cuda/cublas*.h` declare them by hand, since cbindgen does not see into macros. The tests
//! hold those headers against NVIDIA's, and against the names that the library has.

mod handles;
mod lt;
mod products;
mod routines;

use crate::context::queue;
use crate::number::{C32, C64, DataType, Number};
use crate::operand::{Address, Matrix};
use crate::status::INTERNAL_ERROR;
use offload_cudalib::runtime::Stream;
use offload_cudalib::{Handle, exports};
use std::ffi::c_int as int;

fn matrix<T: Number>(address: Address, ld: int) -> Matrix {
    Matrix::new(address, T::TYPE, ld)
}
