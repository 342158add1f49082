//! The driver's handles. In the header they are pointers, which Rust would not let threads share.

/// An object of the driver's, which any thread may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(pub usize);

pub type CUcontext = Handle;
pub type CUevent = Handle;
pub type CUexternalMemory = Handle;
pub type CUfunction = Handle;
pub type CUmodule = Handle;
pub type CUstream = Handle;
