//! Kernels of the same kinds as the library set, which show whether the compiler's speed carries over.

use super::Kernel;

pub const KERNELS: &[Kernel] = &[];
