// Generated from api-spec/ by `cargo xtask gen`. Do not edit.

use core::ffi::{c_char, c_int, c_void};

/// The major version of the LLVM API that this header matches.
pub const OL_VERSION_MAJOR: u32 = 0;

/// Its minor version.
pub const OL_VERSION_MINOR: u32 = 0;

/// Its patch version.
pub const OL_VERSION_PATCH: u32 = 1;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_context_impl_t {
    _opaque: [u8; 0],
}
/// The owner of allocations, queues and programs on some devices of one platform.
pub type ol_context_handle_t = *mut ol_context_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_device_impl_t {
    _opaque: [u8; 0],
}
/// Something that holds memory and runs kernels. Valid until the last `olShutDown`.
pub type ol_device_handle_t = *mut ol_device_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_event_impl_t {
    _opaque: [u8; 0],
}
/// A point in a queue. It completes once the work before it has finished, and stays
/// complete.
pub type ol_event_handle_t = *mut ol_event_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_platform_impl_t {
    _opaque: [u8; 0],
}
/// A family of devices behind one driver. Valid until the last `olShutDown`.
pub type ol_platform_handle_t = *mut ol_platform_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_program_impl_t {
    _opaque: [u8; 0],
}
/// An image loaded on a device, with global variables of its own.
pub type ol_program_handle_t = *mut ol_program_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_symbol_impl_t {
    _opaque: [u8; 0],
}
/// A kernel or global variable. Valid until its program is destroyed.
pub type ol_symbol_handle_t = *mut ol_symbol_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct ol_queue_impl_t {
    _opaque: [u8; 0],
}
/// A sequence of work on one device. It runs in order, and adding to it never waits.
pub type ol_queue_handle_t = *mut ol_queue_impl_t;

/// Never defined: a handle is a number, not an address.
#[repr(C)]
pub struct olx_subscription_impl_t {
    _opaque: [u8; 0],
}
/// A tool's callback. Valid until `olxUnsubscribe` or the last `olShutDown`.
pub type olx_subscription_handle_t = *mut olx_subscription_impl_t;

/// The kind of an error.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_errc_t(pub u32);
/// No error. A successful call returns null, so no record holds this.
pub const OL_ERRC_SUCCESS: ol_errc_t = ol_errc_t(0);
/// A defect in the library itself.
pub const OL_ERRC_UNKNOWN: ol_errc_t = ol_errc_t(1);
/// A file operation on the host failed.
pub const OL_ERRC_HOST_IO: ol_errc_t = ol_errc_t(2);
/// An image is damaged or was built for another device.
pub const OL_ERRC_INVALID_BINARY: ol_errc_t = ol_errc_t(3);
/// A required pointer is null.
pub const OL_ERRC_INVALID_NULL_POINTER: ol_errc_t = ol_errc_t(4);
/// An argument is wrong in a way that no other code names.
pub const OL_ERRC_INVALID_ARGUMENT: ol_errc_t = ol_errc_t(5);
/// There is no such symbol or allocation.
pub const OL_ERRC_NOT_FOUND: ol_errc_t = ol_errc_t(6);
/// Memory or threads have run out.
pub const OL_ERRC_OUT_OF_RESOURCES: ol_errc_t = ol_errc_t(7);
/// A size is zero or too small or too large.
pub const OL_ERRC_INVALID_SIZE: ol_errc_t = ol_errc_t(8);
/// A value is none of its type's enumerators.
pub const OL_ERRC_INVALID_ENUMERATION: ol_errc_t = ol_errc_t(9);
/// A program that the call needs is not installed.
pub const OL_ERRC_HOST_TOOL_NOT_FOUND: ol_errc_t = ol_errc_t(10);
/// A setting has a value that cannot be used.
pub const OL_ERRC_INVALID_VALUE: ol_errc_t = ol_errc_t(11);
/// The implementation lacks the feature.
pub const OL_ERRC_UNIMPLEMENTED: ol_errc_t = ol_errc_t(12);
/// The device cannot do this.
pub const OL_ERRC_UNSUPPORTED: ol_errc_t = ol_errc_t(13);
/// An image could not be assembled.
pub const OL_ERRC_ASSEMBLE_FAILURE: ol_errc_t = ol_errc_t(14);
/// An image could not be compiled for the device.
pub const OL_ERRC_COMPILE_FAILURE: ol_errc_t = ol_errc_t(15);
/// An image could not be linked.
pub const OL_ERRC_LINK_FAILURE: ol_errc_t = ol_errc_t(16);
/// A kernel failed or the driver reported a fault.
pub const OL_ERRC_BACKEND_FAILURE: ol_errc_t = ol_errc_t(17);
/// No `olInit` is in effect.
pub const OL_ERRC_UNINITIALIZED: ol_errc_t = ol_errc_t(18);
/// A required handle is null.
pub const OL_ERRC_INVALID_NULL_HANDLE: ol_errc_t = ol_errc_t(19);
/// A handle is not a live platform.
pub const OL_ERRC_INVALID_PLATFORM: ol_errc_t = ol_errc_t(20);
/// A handle is not a live device or is the wrong one.
pub const OL_ERRC_INVALID_DEVICE: ol_errc_t = ol_errc_t(21);
/// A handle is not a live queue.
pub const OL_ERRC_INVALID_QUEUE: ol_errc_t = ol_errc_t(22);
/// A handle is not a live event.
pub const OL_ERRC_INVALID_EVENT: ol_errc_t = ol_errc_t(23);
/// A kernel was given for a variable or the reverse.
pub const OL_ERRC_SYMBOL_KIND: ol_errc_t = ol_errc_t(24);
/// A handle is not a live context or is the wrong one.
pub const OLX_ERRC_INVALID_CONTEXT: ol_errc_t = ol_errc_t(65536);

impl ol_errc_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_ERRC_SUCCESS => Some("OL_ERRC_SUCCESS"),
            OL_ERRC_UNKNOWN => Some("OL_ERRC_UNKNOWN"),
            OL_ERRC_HOST_IO => Some("OL_ERRC_HOST_IO"),
            OL_ERRC_INVALID_BINARY => Some("OL_ERRC_INVALID_BINARY"),
            OL_ERRC_INVALID_NULL_POINTER => Some("OL_ERRC_INVALID_NULL_POINTER"),
            OL_ERRC_INVALID_ARGUMENT => Some("OL_ERRC_INVALID_ARGUMENT"),
            OL_ERRC_NOT_FOUND => Some("OL_ERRC_NOT_FOUND"),
            OL_ERRC_OUT_OF_RESOURCES => Some("OL_ERRC_OUT_OF_RESOURCES"),
            OL_ERRC_INVALID_SIZE => Some("OL_ERRC_INVALID_SIZE"),
            OL_ERRC_INVALID_ENUMERATION => Some("OL_ERRC_INVALID_ENUMERATION"),
            OL_ERRC_HOST_TOOL_NOT_FOUND => Some("OL_ERRC_HOST_TOOL_NOT_FOUND"),
            OL_ERRC_INVALID_VALUE => Some("OL_ERRC_INVALID_VALUE"),
            OL_ERRC_UNIMPLEMENTED => Some("OL_ERRC_UNIMPLEMENTED"),
            OL_ERRC_UNSUPPORTED => Some("OL_ERRC_UNSUPPORTED"),
            OL_ERRC_ASSEMBLE_FAILURE => Some("OL_ERRC_ASSEMBLE_FAILURE"),
            OL_ERRC_COMPILE_FAILURE => Some("OL_ERRC_COMPILE_FAILURE"),
            OL_ERRC_LINK_FAILURE => Some("OL_ERRC_LINK_FAILURE"),
            OL_ERRC_BACKEND_FAILURE => Some("OL_ERRC_BACKEND_FAILURE"),
            OL_ERRC_UNINITIALIZED => Some("OL_ERRC_UNINITIALIZED"),
            OL_ERRC_INVALID_NULL_HANDLE => Some("OL_ERRC_INVALID_NULL_HANDLE"),
            OL_ERRC_INVALID_PLATFORM => Some("OL_ERRC_INVALID_PLATFORM"),
            OL_ERRC_INVALID_DEVICE => Some("OL_ERRC_INVALID_DEVICE"),
            OL_ERRC_INVALID_QUEUE => Some("OL_ERRC_INVALID_QUEUE"),
            OL_ERRC_INVALID_EVENT => Some("OL_ERRC_INVALID_EVENT"),
            OL_ERRC_SYMBOL_KIND => Some("OL_ERRC_SYMBOL_KIND"),
            OLX_ERRC_INVALID_CONTEXT => Some("OLX_ERRC_INVALID_CONTEXT"),
            _ => None,
        }
    }
}

/// The properties of a context.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_context_info_t(pub u32);
/// How many devices it has.
pub const OLX_CONTEXT_INFO_NUM_DEVICES: olx_context_info_t = olx_context_info_t(0);
/// Its devices. The default context gives those that have been listed.
pub const OLX_CONTEXT_INFO_DEVICES: olx_context_info_t = olx_context_info_t(1);
/// Their platform. Null for the default context.
pub const OLX_CONTEXT_INFO_PLATFORM: olx_context_info_t = olx_context_info_t(2);

impl olx_context_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_CONTEXT_INFO_NUM_DEVICES => Some("OLX_CONTEXT_INFO_NUM_DEVICES"),
            OLX_CONTEXT_INFO_DEVICES => Some("OLX_CONTEXT_INFO_DEVICES"),
            OLX_CONTEXT_INFO_PLATFORM => Some("OLX_CONTEXT_INFO_PLATFORM"),
            _ => None,
        }
    }
}

/// What a device is.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_device_type_t(pub u32);
/// For selecting devices. No device has this type.
pub const OL_DEVICE_TYPE_DEFAULT: ol_device_type_t = ol_device_type_t(0);
/// For selecting devices. No device has this type.
pub const OL_DEVICE_TYPE_ALL: ol_device_type_t = ol_device_type_t(1);
/// A GPU.
pub const OL_DEVICE_TYPE_GPU: ol_device_type_t = ol_device_type_t(2);
/// CPU cores that run GPU kernels.
pub const OL_DEVICE_TYPE_CPU: ol_device_type_t = ol_device_type_t(3);
/// The device that names host memory in copies.
pub const OL_DEVICE_TYPE_HOST: ol_device_type_t = ol_device_type_t(4);

impl ol_device_type_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_DEVICE_TYPE_DEFAULT => Some("OL_DEVICE_TYPE_DEFAULT"),
            OL_DEVICE_TYPE_ALL => Some("OL_DEVICE_TYPE_ALL"),
            OL_DEVICE_TYPE_GPU => Some("OL_DEVICE_TYPE_GPU"),
            OL_DEVICE_TYPE_CPU => Some("OL_DEVICE_TYPE_CPU"),
            OL_DEVICE_TYPE_HOST => Some("OL_DEVICE_TYPE_HOST"),
            _ => None,
        }
    }
}

/// What a device's arithmetic offers at one precision.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_device_fp_capability_flag_t(pub u32);
/// Division and square root round as IEEE 754 says.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT:
    ol_device_fp_capability_flag_t = ol_device_fp_capability_flag_t(1);
/// Rounding to the nearest value.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(2);
/// Rounding towards zero.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(4);
/// Rounding towards either infinity.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(8);
/// Infinities and NaNs.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(16);
/// Subnormal numbers.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_DENORM: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(32);
/// Fused multiply-add.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_FMA: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(64);
/// The arithmetic is done in software.
pub const OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT: ol_device_fp_capability_flag_t =
    ol_device_fp_capability_flag_t(128);

impl ol_device_fp_capability_flag_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT => {
                Some("OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT")
            }
            OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST => {
                Some("OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST")
            }
            OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO => {
                Some("OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO")
            }
            OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF => {
                Some("OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF")
            }
            OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN => Some("OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN"),
            OL_DEVICE_FP_CAPABILITY_FLAG_DENORM => Some("OL_DEVICE_FP_CAPABILITY_FLAG_DENORM"),
            OL_DEVICE_FP_CAPABILITY_FLAG_FMA => Some("OL_DEVICE_FP_CAPABILITY_FLAG_FMA"),
            OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT => {
                Some("OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT")
            }
            _ => None,
        }
    }
}

/// The properties of a device.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_device_info_t(pub u32);
/// What it is.
pub const OL_DEVICE_INFO_TYPE: ol_device_info_t = ol_device_info_t(0);
/// Its platform.
pub const OL_DEVICE_INFO_PLATFORM: ol_device_info_t = ol_device_info_t(1);
/// A short name.
pub const OL_DEVICE_INFO_NAME: ol_device_info_t = ol_device_info_t(2);
/// The name that it is sold under.
pub const OL_DEVICE_INFO_PRODUCT_NAME: ol_device_info_t = ol_device_info_t(3);
/// Tells it from the machine's other devices in every run.
pub const OL_DEVICE_INFO_UID: ol_device_info_t = ol_device_info_t(4);
/// Who makes it.
pub const OL_DEVICE_INFO_VENDOR: ol_device_info_t = ol_device_info_t(5);
/// The version of its driver.
pub const OL_DEVICE_INFO_DRIVER_VERSION: ol_device_info_t = ol_device_info_t(6);
/// The most threads in a group.
pub const OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE: ol_device_info_t = ol_device_info_t(7);
/// The largest group in each dimension.
pub const OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION: ol_device_info_t = ol_device_info_t(8);
/// The most threads in a launch, or `UINT32_MAX` if there can be more.
pub const OL_DEVICE_INFO_MAX_WORK_SIZE: ol_device_info_t = ol_device_info_t(9);
/// The same for each dimension.
pub const OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION: ol_device_info_t = ol_device_info_t(10);
/// The PCI id of its maker.
pub const OL_DEVICE_INFO_VENDOR_ID: ol_device_info_t = ol_device_info_t(11);
/// A GPU's multiprocessors or a CPU's worker threads.
pub const OL_DEVICE_INFO_NUM_COMPUTE_UNITS: ol_device_info_t = ol_device_info_t(12);
/// Its core clock in MHz.
pub const OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY: ol_device_info_t = ol_device_info_t(13);
/// Its memory clock in MHz. A CPU gives its core clock, at which its caches run.
pub const OL_DEVICE_INFO_MEMORY_CLOCK_RATE: ol_device_info_t = ol_device_info_t(14);
/// The width of its pointers.
pub const OL_DEVICE_INFO_ADDRESS_BITS: ol_device_info_t = ol_device_info_t(15);
/// The largest device allocation in bytes.
pub const OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE: ol_device_info_t = ol_device_info_t(16);
/// Its memory in bytes.
pub const OL_DEVICE_INFO_GLOBAL_MEM_SIZE: ol_device_info_t = ol_device_info_t(17);
/// The most static and dynamic shared memory in a group in bytes.
pub const OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE: ol_device_info_t = ol_device_info_t(18);
/// Its arithmetic on `float`.
pub const OL_DEVICE_INFO_SINGLE_FP_CONFIG: ol_device_info_t = ol_device_info_t(19);
/// Its arithmetic on `double`.
pub const OL_DEVICE_INFO_DOUBLE_FP_CONFIG: ol_device_info_t = ol_device_info_t(20);
/// Its arithmetic on 16-bit floats. Zero if it has none.
pub const OL_DEVICE_INFO_HALF_FP_CONFIG: ol_device_info_t = ol_device_info_t(21);
/// The 8-bit integers that one instruction works on.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR: ol_device_info_t = ol_device_info_t(22);
/// The same for 16-bit integers.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT: ol_device_info_t = ol_device_info_t(23);
/// The same for 32-bit integers.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT: ol_device_info_t = ol_device_info_t(24);
/// The same for 64-bit integers.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG: ol_device_info_t = ol_device_info_t(25);
/// The same for `float`.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT: ol_device_info_t = ol_device_info_t(26);
/// The same for `double`.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE: ol_device_info_t = ol_device_info_t(27);
/// The same for 16-bit floats. Zero if it has none.
pub const OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF: ol_device_info_t = ol_device_info_t(28);
/// Whether kernels can use `float`.
pub const OLX_DEVICE_INFO_SINGLE_FP_SUPPORT: ol_device_info_t = ol_device_info_t(29);
/// Whether kernels can use `double`.
pub const OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT: ol_device_info_t = ol_device_info_t(30);
/// Whether it has arithmetic on 16-bit floats.
pub const OLX_DEVICE_INFO_HALF_FP_SUPPORT: ol_device_info_t = ol_device_info_t(31);
/// Whether it runs cooperative launches.
pub const OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT: ol_device_info_t = ol_device_info_t(32);
/// The lanes in a warp.
pub const OLX_DEVICE_INFO_WARP_SIZE: ol_device_info_t = ol_device_info_t(65536);
/// The instruction set of its kernels such as `avx2` or `sm_90`.
pub const OLX_DEVICE_INFO_ARCHITECTURE: ol_device_info_t = ol_device_info_t(65537);
/// The 16 bytes by which Vulkan and OpenGL know it. Zero if they do not.
pub const OLX_DEVICE_INFO_UUID: ol_device_info_t = ol_device_info_t(65538);
/// The most groups in each dimension of a launch. An AMD GPU also has a limit on threads,
/// which is `MAX_WORK_SIZE_PER_DIMENSION`.
pub const OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION: ol_device_info_t = ol_device_info_t(65539);
/// Devices of one platform may share a context if this is equal. It always is.
pub const OLX_DEVICE_INFO_DRIVER_ID: ol_device_info_t = ol_device_info_t(65540);
/// The bytes of its memory that nobody uses now. Asking starts a GPU, and is `UNSUPPORTED`
/// with a ROCr that cannot say.
pub const OLX_DEVICE_INFO_FREE_MEM_SIZE: ol_device_info_t = ol_device_info_t(65541);
/// Its second-level cache in bytes. Zero if that is unknown.
pub const OLX_DEVICE_INFO_CACHE_SIZE: ol_device_info_t = ol_device_info_t(65542);
/// The width of its memory bus in bits. Zero if that is unknown.
pub const OLX_DEVICE_INFO_MEMORY_BUS_WIDTH: ol_device_info_t = ol_device_info_t(65543);
/// The most threads that one compute unit runs at once.
pub const OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT: ol_device_info_t = ol_device_info_t(65544);
/// Its PCI domain, bus, device and function, in 16, 8, 5 and 3 bits from the top. Zero for
/// a CPU.
pub const OLX_DEVICE_INFO_PCI_ADDRESS: ol_device_info_t = ol_device_info_t(65545);

impl ol_device_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_DEVICE_INFO_TYPE => Some("OL_DEVICE_INFO_TYPE"),
            OL_DEVICE_INFO_PLATFORM => Some("OL_DEVICE_INFO_PLATFORM"),
            OL_DEVICE_INFO_NAME => Some("OL_DEVICE_INFO_NAME"),
            OL_DEVICE_INFO_PRODUCT_NAME => Some("OL_DEVICE_INFO_PRODUCT_NAME"),
            OL_DEVICE_INFO_UID => Some("OL_DEVICE_INFO_UID"),
            OL_DEVICE_INFO_VENDOR => Some("OL_DEVICE_INFO_VENDOR"),
            OL_DEVICE_INFO_DRIVER_VERSION => Some("OL_DEVICE_INFO_DRIVER_VERSION"),
            OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE => Some("OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE"),
            OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION => {
                Some("OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION")
            }
            OL_DEVICE_INFO_MAX_WORK_SIZE => Some("OL_DEVICE_INFO_MAX_WORK_SIZE"),
            OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => {
                Some("OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION")
            }
            OL_DEVICE_INFO_VENDOR_ID => Some("OL_DEVICE_INFO_VENDOR_ID"),
            OL_DEVICE_INFO_NUM_COMPUTE_UNITS => Some("OL_DEVICE_INFO_NUM_COMPUTE_UNITS"),
            OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY => Some("OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY"),
            OL_DEVICE_INFO_MEMORY_CLOCK_RATE => Some("OL_DEVICE_INFO_MEMORY_CLOCK_RATE"),
            OL_DEVICE_INFO_ADDRESS_BITS => Some("OL_DEVICE_INFO_ADDRESS_BITS"),
            OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => Some("OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE"),
            OL_DEVICE_INFO_GLOBAL_MEM_SIZE => Some("OL_DEVICE_INFO_GLOBAL_MEM_SIZE"),
            OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE => {
                Some("OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE")
            }
            OL_DEVICE_INFO_SINGLE_FP_CONFIG => Some("OL_DEVICE_INFO_SINGLE_FP_CONFIG"),
            OL_DEVICE_INFO_DOUBLE_FP_CONFIG => Some("OL_DEVICE_INFO_DOUBLE_FP_CONFIG"),
            OL_DEVICE_INFO_HALF_FP_CONFIG => Some("OL_DEVICE_INFO_HALF_FP_CONFIG"),
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE")
            }
            OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => {
                Some("OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF")
            }
            OLX_DEVICE_INFO_SINGLE_FP_SUPPORT => Some("OLX_DEVICE_INFO_SINGLE_FP_SUPPORT"),
            OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT => Some("OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT"),
            OLX_DEVICE_INFO_HALF_FP_SUPPORT => Some("OLX_DEVICE_INFO_HALF_FP_SUPPORT"),
            OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT => {
                Some("OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT")
            }
            OLX_DEVICE_INFO_WARP_SIZE => Some("OLX_DEVICE_INFO_WARP_SIZE"),
            OLX_DEVICE_INFO_ARCHITECTURE => Some("OLX_DEVICE_INFO_ARCHITECTURE"),
            OLX_DEVICE_INFO_UUID => Some("OLX_DEVICE_INFO_UUID"),
            OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION => {
                Some("OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION")
            }
            OLX_DEVICE_INFO_DRIVER_ID => Some("OLX_DEVICE_INFO_DRIVER_ID"),
            OLX_DEVICE_INFO_FREE_MEM_SIZE => Some("OLX_DEVICE_INFO_FREE_MEM_SIZE"),
            OLX_DEVICE_INFO_CACHE_SIZE => Some("OLX_DEVICE_INFO_CACHE_SIZE"),
            OLX_DEVICE_INFO_MEMORY_BUS_WIDTH => Some("OLX_DEVICE_INFO_MEMORY_BUS_WIDTH"),
            OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT => {
                Some("OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT")
            }
            OLX_DEVICE_INFO_PCI_ADDRESS => Some("OLX_DEVICE_INFO_PCI_ADDRESS"),
            _ => None,
        }
    }
}

/// A size that a device sets aside for its kernels.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_device_limit_t(pub u32);
/// The bytes of each thread's stack.
pub const OLX_DEVICE_LIMIT_STACK_SIZE: olx_device_limit_t = olx_device_limit_t(65536);
/// The bytes that their `malloc` can give out.
pub const OLX_DEVICE_LIMIT_HEAP_SIZE: olx_device_limit_t = olx_device_limit_t(65537);

impl olx_device_limit_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_DEVICE_LIMIT_STACK_SIZE => Some("OLX_DEVICE_LIMIT_STACK_SIZE"),
            OLX_DEVICE_LIMIT_HEAP_SIZE => Some("OLX_DEVICE_LIMIT_HEAP_SIZE"),
            _ => None,
        }
    }
}

/// How work on a device has failed.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_failure_kind_t(pub u32);
/// It has not.
pub const OLX_FAILURE_KIND_NONE: olx_failure_kind_t = olx_failure_kind_t(65536);
/// A kernel used an address that it cannot reach.
pub const OLX_FAILURE_KIND_ADDRESS: olx_failure_kind_t = olx_failure_kind_t(65537);
/// A kernel's assertion failed. An AMD GPU reports that as `OTHER`.
pub const OLX_FAILURE_KIND_ASSERTION: olx_failure_kind_t = olx_failure_kind_t(65538);
/// A trap, a finding of the checker, or any other fault.
pub const OLX_FAILURE_KIND_OTHER: olx_failure_kind_t = olx_failure_kind_t(65539);

impl olx_failure_kind_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_FAILURE_KIND_NONE => Some("OLX_FAILURE_KIND_NONE"),
            OLX_FAILURE_KIND_ADDRESS => Some("OLX_FAILURE_KIND_ADDRESS"),
            OLX_FAILURE_KIND_ASSERTION => Some("OLX_FAILURE_KIND_ASSERTION"),
            OLX_FAILURE_KIND_OTHER => Some("OLX_FAILURE_KIND_OTHER"),
            _ => None,
        }
    }
}

/// The properties of an event.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_event_info_t(pub u32);
/// Its queue. That may have been destroyed.
pub const OL_EVENT_INFO_QUEUE: ol_event_info_t = ol_event_info_t(0);
/// Whether the work before it has finished.
pub const OL_EVENT_INFO_IS_COMPLETE: ol_event_info_t = ol_event_info_t(1);

impl ol_event_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_EVENT_INFO_QUEUE => Some("OL_EVENT_INFO_QUEUE"),
            OL_EVENT_INFO_IS_COMPLETE => Some("OL_EVENT_INFO_IS_COMPLETE"),
            _ => None,
        }
    }
}

/// The options of an event.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_event_flags_t(pub u32);
/// An ordinary event.
pub const OLX_EVENT_FLAGS_NONE: olx_event_flags_t = olx_event_flags_t(0);
/// It notes the time at which it completes.
pub const OLX_EVENT_FLAGS_ENABLE_PROFILING: olx_event_flags_t = olx_event_flags_t(1);

impl olx_event_flags_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_EVENT_FLAGS_NONE => Some("OLX_EVENT_FLAGS_NONE"),
            OLX_EVENT_FLAGS_ENABLE_PROFILING => Some("OLX_EVENT_FLAGS_ENABLE_PROFILING"),
            _ => None,
        }
    }
}

/// Who destroys a native object that the library has been given.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_ownership_t(pub u32);
/// The caller, once the handle is destroyed.
pub const OLX_OWNERSHIP_BORROWED: olx_ownership_t = olx_ownership_t(65536);
/// The library, if the call succeeds.
pub const OLX_OWNERSHIP_TRANSFERRED: olx_ownership_t = olx_ownership_t(65537);

impl olx_ownership_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_OWNERSHIP_BORROWED => Some("OLX_OWNERSHIP_BORROWED"),
            OLX_OWNERSHIP_TRANSFERRED => Some("OLX_OWNERSHIP_TRANSFERRED"),
            _ => None,
        }
    }
}

/// What a file descriptor stands for.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_external_memory_t(pub u32);
/// What `olxMemExport` gives on the same backend: CUDA virtual memory, a dma-buf, or on a
/// CPU any file that can be mapped.
pub const OLX_EXTERNAL_MEMORY_EXPORTED: olx_external_memory_t = olx_external_memory_t(65536);
/// Memory that Vulkan exported with `VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT`, and
/// that is no dedicated allocation.
pub const OLX_EXTERNAL_MEMORY_OPAQUE_FD: olx_external_memory_t = olx_external_memory_t(65537);
/// The same for a dedicated allocation, which is one made with
/// `VkMemoryDedicatedAllocateInfo`.
pub const OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED: olx_external_memory_t =
    olx_external_memory_t(65538);

impl olx_external_memory_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_EXTERNAL_MEMORY_EXPORTED => Some("OLX_EXTERNAL_MEMORY_EXPORTED"),
            OLX_EXTERNAL_MEMORY_OPAQUE_FD => Some("OLX_EXTERNAL_MEMORY_OPAQUE_FD"),
            OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED => {
                Some("OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED")
            }
            _ => None,
        }
    }
}

/// The options of a launch.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_kernel_launch_prop_type_t(pub u32);
/// Ends a list.
pub const OLX_KERNEL_LAUNCH_PROP_TYPE_NONE: olx_kernel_launch_prop_type_t =
    olx_kernel_launch_prop_type_t(0);
/// `data` points to a `bool`. If true, all groups run at once and may wait for each other.
pub const OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE: olx_kernel_launch_prop_type_t =
    olx_kernel_launch_prop_type_t(1);

impl olx_kernel_launch_prop_type_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_KERNEL_LAUNCH_PROP_TYPE_NONE => Some("OLX_KERNEL_LAUNCH_PROP_TYPE_NONE"),
            OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE => {
                Some("OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE")
            }
            _ => None,
        }
    }
}

/// Where an allocation lives.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_alloc_type_t(pub u32);
/// On the host and within reach of the device.
pub const OL_ALLOC_TYPE_HOST: ol_alloc_type_t = ol_alloc_type_t(0);
/// On the device. Portable programs reach it from the host only by copying.
pub const OL_ALLOC_TYPE_DEVICE: ol_alloc_type_t = ol_alloc_type_t(1);
/// Wherever it is used. Both host and kernels may touch it.
pub const OL_ALLOC_TYPE_MANAGED: ol_alloc_type_t = ol_alloc_type_t(2);

impl ol_alloc_type_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_ALLOC_TYPE_HOST => Some("OL_ALLOC_TYPE_HOST"),
            OL_ALLOC_TYPE_DEVICE => Some("OL_ALLOC_TYPE_DEVICE"),
            OL_ALLOC_TYPE_MANAGED => Some("OL_ALLOC_TYPE_MANAGED"),
            _ => None,
        }
    }
}

/// The properties of an allocation.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_mem_info_t(pub u32);
/// The device that it was made for.
pub const OL_MEM_INFO_DEVICE: ol_mem_info_t = ol_mem_info_t(0);
/// Its first byte.
pub const OL_MEM_INFO_BASE: ol_mem_info_t = ol_mem_info_t(1);
/// The size that was asked for.
pub const OL_MEM_INFO_SIZE: ol_mem_info_t = ol_mem_info_t(2);
/// Where it lives.
pub const OL_MEM_INFO_TYPE: ol_mem_info_t = ol_mem_info_t(3);

impl ol_mem_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_MEM_INFO_DEVICE => Some("OL_MEM_INFO_DEVICE"),
            OL_MEM_INFO_BASE => Some("OL_MEM_INFO_BASE"),
            OL_MEM_INFO_SIZE => Some("OL_MEM_INFO_SIZE"),
            OL_MEM_INFO_TYPE => Some("OL_MEM_INFO_TYPE"),
            _ => None,
        }
    }
}

/// The options of `olxMemRegister` and `olxMemUnregister`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_memory_register_flag_t(pub u32);
/// Pin the range.
pub const OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY: olx_memory_register_flag_t =
    olx_memory_register_flag_t(1);
/// Has no effect. A range is always unpinned with its last reference.
pub const OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY: olx_memory_register_flag_t =
    olx_memory_register_flag_t(2);

impl olx_memory_register_flag_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY => Some("OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY"),
            OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY => {
                Some("OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY")
            }
            _ => None,
        }
    }
}

/// Where a prefetch moves memory.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_mem_migration_flag_t(pub u32);
/// To the queue's device.
pub const OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE: olx_mem_migration_flag_t =
    olx_mem_migration_flag_t(1);
/// To the host. It outranks the other.
pub const OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST: olx_mem_migration_flag_t =
    olx_mem_migration_flag_t(2);

impl olx_mem_migration_flag_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE => Some("OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE"),
            OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST => Some("OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST"),
            _ => None,
        }
    }
}

/// What an address is in.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_address_kind_t(pub u32);
/// Ordinary host memory, or none at all.
pub const OLX_ADDRESS_KIND_UNKNOWN: olx_address_kind_t = olx_address_kind_t(65536);
/// A host allocation, or a range that is registered and pinned.
pub const OLX_ADDRESS_KIND_PINNED: olx_address_kind_t = olx_address_kind_t(65537);
/// A device allocation, a program's variable, or GPU memory of another library.
pub const OLX_ADDRESS_KIND_DEVICE: olx_address_kind_t = olx_address_kind_t(65538);
/// A managed allocation.
pub const OLX_ADDRESS_KIND_MANAGED: olx_address_kind_t = olx_address_kind_t(65539);

impl olx_address_kind_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_ADDRESS_KIND_UNKNOWN => Some("OLX_ADDRESS_KIND_UNKNOWN"),
            OLX_ADDRESS_KIND_PINNED => Some("OLX_ADDRESS_KIND_PINNED"),
            OLX_ADDRESS_KIND_DEVICE => Some("OLX_ADDRESS_KIND_DEVICE"),
            OLX_ADDRESS_KIND_MANAGED => Some("OLX_ADDRESS_KIND_MANAGED"),
            _ => None,
        }
    }
}

/// The driver behind a platform.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_platform_backend_t(pub u32);
/// None of the others.
pub const OL_PLATFORM_BACKEND_UNKNOWN: ol_platform_backend_t = ol_platform_backend_t(0);
/// NVIDIA's CUDA driver.
pub const OL_PLATFORM_BACKEND_CUDA: ol_platform_backend_t = ol_platform_backend_t(1);
/// AMD's HSA runtime.
pub const OL_PLATFORM_BACKEND_AMDGPU: ol_platform_backend_t = ol_platform_backend_t(2);
/// Intel's Level Zero.
pub const OL_PLATFORM_BACKEND_LEVEL_ZERO: ol_platform_backend_t = ol_platform_backend_t(3);
/// The platform of the host device.
pub const OL_PLATFORM_BACKEND_HOST: ol_platform_backend_t = ol_platform_backend_t(4);
/// The platform of the CPU device.
pub const OLX_PLATFORM_BACKEND_CPU: ol_platform_backend_t = ol_platform_backend_t(65536);

impl ol_platform_backend_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_PLATFORM_BACKEND_UNKNOWN => Some("OL_PLATFORM_BACKEND_UNKNOWN"),
            OL_PLATFORM_BACKEND_CUDA => Some("OL_PLATFORM_BACKEND_CUDA"),
            OL_PLATFORM_BACKEND_AMDGPU => Some("OL_PLATFORM_BACKEND_AMDGPU"),
            OL_PLATFORM_BACKEND_LEVEL_ZERO => Some("OL_PLATFORM_BACKEND_LEVEL_ZERO"),
            OL_PLATFORM_BACKEND_HOST => Some("OL_PLATFORM_BACKEND_HOST"),
            OLX_PLATFORM_BACKEND_CPU => Some("OLX_PLATFORM_BACKEND_CPU"),
            _ => None,
        }
    }
}

/// The properties of a platform.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_platform_info_t(pub u32);
/// Its name.
pub const OL_PLATFORM_INFO_NAME: ol_platform_info_t = ol_platform_info_t(0);
/// Who makes its driver.
pub const OL_PLATFORM_INFO_VENDOR_NAME: ol_platform_info_t = ol_platform_info_t(1);
/// The version of its driver.
pub const OL_PLATFORM_INFO_VERSION: ol_platform_info_t = ol_platform_info_t(2);
/// Its driver.
pub const OL_PLATFORM_INFO_BACKEND: ol_platform_info_t = ol_platform_info_t(3);
/// Why it has no devices. Empty if it has some.
pub const OLX_PLATFORM_INFO_ABSENCE_REASON: ol_platform_info_t = ol_platform_info_t(65536);
/// The API that its native handles belong to: `cuda_driver` or `hsa`, or `host` where there
/// are none.
pub const OLX_PLATFORM_INFO_RUNTIME_NAME: ol_platform_info_t = ol_platform_info_t(65537);

impl ol_platform_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_PLATFORM_INFO_NAME => Some("OL_PLATFORM_INFO_NAME"),
            OL_PLATFORM_INFO_VENDOR_NAME => Some("OL_PLATFORM_INFO_VENDOR_NAME"),
            OL_PLATFORM_INFO_VERSION => Some("OL_PLATFORM_INFO_VERSION"),
            OL_PLATFORM_INFO_BACKEND => Some("OL_PLATFORM_INFO_BACKEND"),
            OLX_PLATFORM_INFO_ABSENCE_REASON => Some("OLX_PLATFORM_INFO_ABSENCE_REASON"),
            OLX_PLATFORM_INFO_RUNTIME_NAME => Some("OLX_PLATFORM_INFO_RUNTIME_NAME"),
            _ => None,
        }
    }
}

/// What a symbol is.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_symbol_kind_t(pub u32);
/// A kernel.
pub const OL_SYMBOL_KIND_KERNEL: ol_symbol_kind_t = ol_symbol_kind_t(0);
/// A global variable.
pub const OL_SYMBOL_KIND_GLOBAL_VARIABLE: ol_symbol_kind_t = ol_symbol_kind_t(1);

impl ol_symbol_kind_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_SYMBOL_KIND_KERNEL => Some("OL_SYMBOL_KIND_KERNEL"),
            OL_SYMBOL_KIND_GLOBAL_VARIABLE => Some("OL_SYMBOL_KIND_GLOBAL_VARIABLE"),
            _ => None,
        }
    }
}

/// The properties of a symbol.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_symbol_info_t(pub u32);
/// What it is.
pub const OL_SYMBOL_INFO_KIND: ol_symbol_info_t = ol_symbol_info_t(0);
/// A variable's address on the device.
pub const OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS: ol_symbol_info_t = ol_symbol_info_t(1);
/// A variable's size in bytes.
pub const OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE: ol_symbol_info_t = ol_symbol_info_t(2);
/// How a kernel runs: `native` on a GPU, `vector` or `reference` on a CPU, or `function`
/// for a plain function.
pub const OLX_SYMBOL_INFO_KERNEL_EXECUTOR: ol_symbol_info_t = ol_symbol_info_t(65536);
/// Its name as the linker sees it.
pub const OLX_SYMBOL_INFO_NAME: ol_symbol_info_t = ol_symbol_info_t(65537);
/// Its name as C++ spells it, with a kernel's parameter types. For C the same as the name.
pub const OLX_SYMBOL_INFO_SOURCE_NAME: ol_symbol_info_t = ol_symbol_info_t(65538);
/// Where each parameter starts among the arguments. The size of the array gives their
/// number.
pub const OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS: ol_symbol_info_t = ol_symbol_info_t(65539);
/// The size of each parameter in bytes.
pub const OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES: ol_symbol_info_t = ol_symbol_info_t(65540);
/// The bytes of shared memory that a kernel declares.
pub const OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE: ol_symbol_info_t = ol_symbol_info_t(65541);
/// The most threads in a group of a kernel.
pub const OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE: ol_symbol_info_t = ol_symbol_info_t(65542);

impl ol_symbol_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_SYMBOL_INFO_KIND => Some("OL_SYMBOL_INFO_KIND"),
            OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS => {
                Some("OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS")
            }
            OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE => Some("OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE"),
            OLX_SYMBOL_INFO_KERNEL_EXECUTOR => Some("OLX_SYMBOL_INFO_KERNEL_EXECUTOR"),
            OLX_SYMBOL_INFO_NAME => Some("OLX_SYMBOL_INFO_NAME"),
            OLX_SYMBOL_INFO_SOURCE_NAME => Some("OLX_SYMBOL_INFO_SOURCE_NAME"),
            OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS => {
                Some("OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS")
            }
            OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES => {
                Some("OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES")
            }
            OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE => {
                Some("OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE")
            }
            OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE => Some("OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE"),
            _ => None,
        }
    }
}

/// The properties of a queue.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ol_queue_info_t(pub u32);
/// Its device.
pub const OL_QUEUE_INFO_DEVICE: ol_queue_info_t = ol_queue_info_t(0);
/// Whether all its work has finished.
pub const OL_QUEUE_INFO_EMPTY: ol_queue_info_t = ol_queue_info_t(1);
/// Its context.
pub const OLX_QUEUE_INFO_CONTEXT: ol_queue_info_t = ol_queue_info_t(65536);

impl ol_queue_info_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OL_QUEUE_INFO_DEVICE => Some("OL_QUEUE_INFO_DEVICE"),
            OL_QUEUE_INFO_EMPTY => Some("OL_QUEUE_INFO_EMPTY"),
            OLX_QUEUE_INFO_CONTEXT => Some("OLX_QUEUE_INFO_CONTEXT"),
            _ => None,
        }
    }
}

/// What a record is about. Later releases may add more, which a tool should ignore.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_tool_operation_t(pub u32);
/// A device has become available.
pub const OLX_TOOL_OPERATION_DEVICE_START: olx_tool_operation_t = olx_tool_operation_t(65536);
/// The last `olShutDown` ends a device. Its handle works until the `END`.
pub const OLX_TOOL_OPERATION_DEVICE_END: olx_tool_operation_t = olx_tool_operation_t(65537);
/// An image, at `Source` with `Size` bytes, is loaded.
pub const OLX_TOOL_OPERATION_PROGRAM_LOAD: olx_tool_operation_t = olx_tool_operation_t(65538);
/// A program is destroyed.
pub const OLX_TOOL_OPERATION_PROGRAM_UNLOAD: olx_tool_operation_t = olx_tool_operation_t(65539);
/// Memory is allocated or imported.
pub const OLX_TOOL_OPERATION_ALLOCATE: olx_tool_operation_t = olx_tool_operation_t(65540);
/// Memory is freed.
pub const OLX_TOOL_OPERATION_FREE: olx_tool_operation_t = olx_tool_operation_t(65541);
/// Memory is adopted.
pub const OLX_TOOL_OPERATION_ADOPT: olx_tool_operation_t = olx_tool_operation_t(65542);
/// Adopted memory is given up.
pub const OLX_TOOL_OPERATION_DISOWN: olx_tool_operation_t = olx_tool_operation_t(65543);
/// A range is registered.
pub const OLX_TOOL_OPERATION_REGISTER: olx_tool_operation_t = olx_tool_operation_t(65544);
/// A registration is undone. `Address` and `Size` are the whole range's.
pub const OLX_TOOL_OPERATION_UNREGISTER: olx_tool_operation_t = olx_tool_operation_t(65545);
/// Bytes are copied from `Source` to `Address`.
pub const OLX_TOOL_OPERATION_COPY: olx_tool_operation_t = olx_tool_operation_t(65546);
/// Memory is filled.
pub const OLX_TOOL_OPERATION_FILL: olx_tool_operation_t = olx_tool_operation_t(65547);
/// A kernel is launched.
pub const OLX_TOOL_OPERATION_LAUNCH: olx_tool_operation_t = olx_tool_operation_t(65548);
/// A host function is launched.
pub const OLX_TOOL_OPERATION_HOST_FUNCTION: olx_tool_operation_t = olx_tool_operation_t(65549);
/// The caller waits for an event, or else a queue, or else a device.
pub const OLX_TOOL_OPERATION_WAIT: olx_tool_operation_t = olx_tool_operation_t(65550);
/// A queue is made.
pub const OLX_TOOL_OPERATION_QUEUE_CREATE: olx_tool_operation_t = olx_tool_operation_t(65551);
/// A queue is destroyed.
pub const OLX_TOOL_OPERATION_QUEUE_DESTROY: olx_tool_operation_t = olx_tool_operation_t(65552);
/// An event is made.
pub const OLX_TOOL_OPERATION_EVENT_CREATE: olx_tool_operation_t = olx_tool_operation_t(65553);
/// An event is destroyed.
pub const OLX_TOOL_OPERATION_EVENT_DESTROY: olx_tool_operation_t = olx_tool_operation_t(65554);
/// The program reports a range of time, which began at `StartTime`. Its name is the string
/// at `Source`.
pub const OLX_TOOL_OPERATION_RANGE: olx_tool_operation_t = olx_tool_operation_t(65555);

impl olx_tool_operation_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_TOOL_OPERATION_DEVICE_START => Some("OLX_TOOL_OPERATION_DEVICE_START"),
            OLX_TOOL_OPERATION_DEVICE_END => Some("OLX_TOOL_OPERATION_DEVICE_END"),
            OLX_TOOL_OPERATION_PROGRAM_LOAD => Some("OLX_TOOL_OPERATION_PROGRAM_LOAD"),
            OLX_TOOL_OPERATION_PROGRAM_UNLOAD => Some("OLX_TOOL_OPERATION_PROGRAM_UNLOAD"),
            OLX_TOOL_OPERATION_ALLOCATE => Some("OLX_TOOL_OPERATION_ALLOCATE"),
            OLX_TOOL_OPERATION_FREE => Some("OLX_TOOL_OPERATION_FREE"),
            OLX_TOOL_OPERATION_ADOPT => Some("OLX_TOOL_OPERATION_ADOPT"),
            OLX_TOOL_OPERATION_DISOWN => Some("OLX_TOOL_OPERATION_DISOWN"),
            OLX_TOOL_OPERATION_REGISTER => Some("OLX_TOOL_OPERATION_REGISTER"),
            OLX_TOOL_OPERATION_UNREGISTER => Some("OLX_TOOL_OPERATION_UNREGISTER"),
            OLX_TOOL_OPERATION_COPY => Some("OLX_TOOL_OPERATION_COPY"),
            OLX_TOOL_OPERATION_FILL => Some("OLX_TOOL_OPERATION_FILL"),
            OLX_TOOL_OPERATION_LAUNCH => Some("OLX_TOOL_OPERATION_LAUNCH"),
            OLX_TOOL_OPERATION_HOST_FUNCTION => Some("OLX_TOOL_OPERATION_HOST_FUNCTION"),
            OLX_TOOL_OPERATION_WAIT => Some("OLX_TOOL_OPERATION_WAIT"),
            OLX_TOOL_OPERATION_QUEUE_CREATE => Some("OLX_TOOL_OPERATION_QUEUE_CREATE"),
            OLX_TOOL_OPERATION_QUEUE_DESTROY => Some("OLX_TOOL_OPERATION_QUEUE_DESTROY"),
            OLX_TOOL_OPERATION_EVENT_CREATE => Some("OLX_TOOL_OPERATION_EVENT_CREATE"),
            OLX_TOOL_OPERATION_EVENT_DESTROY => Some("OLX_TOOL_OPERATION_EVENT_DESTROY"),
            OLX_TOOL_OPERATION_RANGE => Some("OLX_TOOL_OPERATION_RANGE"),
            _ => None,
        }
    }
}

/// When a record is delivered.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct olx_tool_phase_t(pub u32);
/// Before the call does anything, on its thread.
pub const OLX_TOOL_PHASE_BEGIN: olx_tool_phase_t = olx_tool_phase_t(65536);
/// Before the call returns, on its thread.
pub const OLX_TOOL_PHASE_END: olx_tool_phase_t = olx_tool_phase_t(131072);
/// Some time after a copy, fill, launch or host function has run, on any thread. Asking for
/// it puts two profiling events around each.
pub const OLX_TOOL_PHASE_EXECUTED: olx_tool_phase_t = olx_tool_phase_t(262144);

impl olx_tool_phase_t {
    /// The enumerator's C name, if it has one.
    pub const fn name(self) -> Option<&'static str> {
        match self {
            OLX_TOOL_PHASE_BEGIN => Some("OLX_TOOL_PHASE_BEGIN"),
            OLX_TOOL_PHASE_END => Some("OLX_TOOL_PHASE_END"),
            OLX_TOOL_PHASE_EXECUTED => Some("OLX_TOOL_PHASE_EXECUTED"),
            _ => None,
        }
    }
}

/// What every call returns. Null (`OL_SUCCESS`) or an error record, which is never freed.
pub type ol_result_t = *const ol_error_struct_t;

/// A set of `ol_device_fp_capability_flag_t`.
pub type ol_device_fp_capability_flags_t = u32;

/// A set of `olx_mem_migration_flag_t`.
pub type olx_mem_migration_flags_t = u32;

/// A set of `olx_memory_register_flag_t`.
pub type ol_memory_register_flags_t = u32;

/// A set of `olx_tool_phase_t`.
pub type olx_tool_phases_t = u32;

/// An error.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ol_error_struct_t {
    /// Its kind.
    pub Code: ol_errc_t,
    /// The call, the argument at fault and what was expected.
    pub Details: *const c_char,
}

/// A place in the caller's source, which the `WithCodeLoc` form of a call passes to traces
/// and tools.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ol_code_location_t {
    /// The calling function. May be null.
    pub FunctionName: *const c_char,
    /// Its file. May be null.
    pub SourceFile: *const c_char,
    /// The line of the call.
    pub LineNumber: u32,
    /// The column of the call.
    pub ColumnNumber: u32,
}

/// An extent in three dimensions.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ol_dimensions_t {
    /// The dimension that varies fastest.
    pub x: u32,
    /// The middle dimension.
    pub y: u32,
    /// The dimension that varies slowest.
    pub z: u32,
}

/// The options of `olxInit`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct olx_init_args_t {
    /// The size of this struct.
    pub Size: usize,
    /// How many backends are chosen. Zero chooses all.
    pub NumPlatforms: u32,
    /// The backends. The array is not kept.
    pub Platforms: *const ol_platform_backend_t,
}

impl Default for olx_init_args_t {
    /// All zero but for `Size`.
    #[inline]
    fn default() -> Self {
        // SAFETY: zero is a value of every C type.
        Self { Size: size_of::<Self>(), ..unsafe { core::mem::zeroed() } }
    }
}

/// The size of a launch. Set unused dimensions to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ol_kernel_launch_size_args_t {
    /// Ignored.
    pub Dimensions: usize,
    /// The groups in each dimension.
    pub NumGroups: ol_dimensions_t,
    /// The threads of a group in each dimension.
    pub GroupSize: ol_dimensions_t,
    /// Bytes of shared memory for each group beyond what the kernel declares.
    pub DynSharedMemory: usize,
}

/// One option of a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct olx_kernel_launch_prop_t {
    /// Which.
    pub r#type: olx_kernel_launch_prop_type_t,
    /// Its value.
    pub data: *mut c_void,
}

/// What the library knows of an address.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct olx_address_info_t {
    /// What it is in. If that is unknown the other fields are null.
    pub Kind: olx_address_kind_t,
    /// The device that the memory was made or pinned for.
    pub Device: ol_device_handle_t,
    /// The address at which that device sees the byte.
    pub DevicePtr: *mut c_void,
}

/// One phase of an operation. Fields that do not apply are zero, and pointers are valid
/// during the callback.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct olx_tool_record_t {
    /// The size of this struct, which later releases may extend.
    pub StructSize: usize,
    /// What is done.
    pub Operation: olx_tool_operation_t,
    /// How far it has got.
    pub Phase: olx_tool_phase_t,
    /// The same in all phases of one operation, and in no other of the process.
    pub CorrelationId: u64,
    /// When the call began, or for `EXECUTED` the device began, in nanoseconds of
    /// `CLOCK_MONOTONIC`.
    pub StartTime: u64,
    /// When that ended.
    pub EndTime: u64,
    /// The API function that was called.
    pub Function: *const c_char,
    /// What a `WithCodeLoc` call passed. Null for `EXECUTED`.
    pub CodeLocation: *const ol_code_location_t,
    /// At the `END`, how the call failed.
    pub Error: ol_errc_t,
    /// The device that does the work, or holds the memory or the object.
    pub Device: ol_device_handle_t,
    /// The queue. What a call makes is set at its `END`.
    pub Queue: ol_queue_handle_t,
    /// The event.
    pub Event: ol_event_handle_t,
    /// The program.
    pub Program: ol_program_handle_t,
    /// The kernel.
    pub Kernel: ol_symbol_handle_t,
    /// Its name as C++ spells it.
    pub KernelName: *const c_char,
    /// Its grid.
    pub LaunchSize: *const ol_kernel_launch_size_args_t,
    /// The memory.
    pub Address: *const c_void,
    /// What is read.
    pub Source: *const c_void,
    /// The number of bytes.
    pub Size: usize,
    /// In a copy or fill, the device whose own or managed memory `Address` is in. Null for host
    /// memory, pinned or not.
    pub AddressDevice: ol_device_handle_t,
    /// The same for `Source`.
    pub SourceDevice: ol_device_handle_t,
}

impl Default for olx_tool_record_t {
    /// All zero but for `StructSize`.
    #[inline]
    fn default() -> Self {
        // SAFETY: zero is a value of every C type.
        Self { StructSize: size_of::<Self>(), ..unsafe { core::mem::zeroed() } }
    }
}

/// Visits a device. Returns false to stop.
pub type ol_device_iterate_cb_t =
    Option<unsafe extern "C" fn(device: ol_device_handle_t, user_data: *mut c_void) -> bool>;

/// Serves a call from a kernel through LLVM's RPC protocol.
pub type olx_platform_rpc_cb_t =
    Option<unsafe extern "C" fn(port: *mut c_void, num_lanes: u32) -> u32>;

/// Visits a platform. Returns false to stop.
pub type olx_platform_iterate_cb_t =
    Option<unsafe extern "C" fn(platform: ol_platform_handle_t, user_data: *mut c_void) -> bool>;

/// Visits a symbol. Returns false to stop.
pub type olx_symbol_iterate_cb_t =
    Option<unsafe extern "C" fn(symbol: ol_symbol_handle_t, user_data: *mut c_void) -> bool>;

/// A step of a queue that runs on the host. It must return, not throw or jump out.
pub type ol_host_function_cb_t = Option<unsafe extern "C" fn(user_data: *mut c_void)>;

/// Receives a record. It may be called on several threads at once, and its own API calls
/// are not reported.
pub type olx_tool_cb_t =
    Option<unsafe extern "C" fn(record: *const olx_tool_record_t, user_data: *mut c_void)>;

unsafe extern "C" {
    /// Starts the library, or counts one more user of it. Match each call with one
    /// `olShutDown`. Backends start later, when their devices are first listed.
    pub fn olInit() -> ol_result_t;
    /// [`olInit`], with the caller's location for traces and tools.
    pub fn olInitWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t;
    /// Starts the library with some backends, or counts one more user of it. No other driver is
    /// opened until a later call chooses it too. The CPU device and the host device are always
    /// there.
    pub fn olxInit(init_args: *const olx_init_args_t) -> ol_result_t;
    /// [`olxInit`], with the caller's location for traces and tools.
    pub fn olxInitWithCodeLoc(
        init_args: *const olx_init_args_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Undoes one `olInit`. The last one waits for all pending work, runs programs' destructors
    /// and releases everything; every handle and allocation is then invalid.
    pub fn olShutDown() -> ol_result_t;
    /// [`olShutDown`], with the caller's location for traces and tools.
    pub fn olShutDownWithCodeLoc(code_location: *mut ol_code_location_t) -> ol_result_t;
    /// Makes an empty context.
    pub fn olxCreateContext(
        devices_count: usize,
        devices: *mut ol_device_handle_t,
        context: *mut ol_context_handle_t,
    ) -> ol_result_t;
    /// [`olxCreateContext`], with the caller's location for traces and tools.
    pub fn olxCreateContextWithCodeLoc(
        devices_count: usize,
        devices: *mut ol_device_handle_t,
        context: *mut ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Waits for the work in a context's queues, destroyed ones too. Then releases it, with the
    /// queues, programs and allocations that it still owns.
    pub fn olxDestroyContext(context: ol_context_handle_t) -> ol_result_t;
    /// [`olxDestroyContext`], with the caller's location for traces and tools.
    pub fn olxDestroyContextWithCodeLoc(
        context: ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the context of the calls that take none. It has every device, and work in any
    /// context may use its memory and programs.
    pub fn olxGetDefaultContext(context: *mut ol_context_handle_t) -> ol_result_t;
    /// [`olxGetDefaultContext`], with the caller's location for traces and tools.
    pub fn olxGetDefaultContextWithCodeLoc(
        context: *mut ol_context_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of a context.
    pub fn olxGetContextInfo(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olxGetContextInfo`], with the caller's location for traces and tools.
    pub fn olxGetContextInfoWithCodeLoc(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of a context.
    pub fn olxGetContextInfoSize(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olxGetContextInfoSize`], with the caller's location for traces and tools.
    pub fn olxGetContextInfoSizeWithCodeLoc(
        context: ol_context_handle_t,
        prop_name: olx_context_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes an empty queue in a context.
    pub fn olxContextCreateQueue(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        queue: *mut ol_queue_handle_t,
    ) -> ol_result_t;
    /// [`olxContextCreateQueue`], with the caller's location for traces and tools.
    pub fn olxContextCreateQueueWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        queue: *mut ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Loads an image in a context and runs its constructors, by ascending priority.
    pub fn olxContextCreateProgram(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
    ) -> ol_result_t;
    /// [`olxContextCreateProgram`], with the caller's location for traces and tools.
    pub fn olxContextCreateProgramWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates device or managed memory in a context, aligned to 256 bytes and not cleared.
    pub fn olxContextMemAlloc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxContextMemAlloc`], with the caller's location for traces and tools.
    pub fn olxContextMemAllocWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates device or managed memory in a context, aligned as asked and to at least 256
    /// bytes and not cleared.
    pub fn olxContextMemAllocAligned(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxContextMemAllocAligned`], with the caller's location for traces and tools.
    pub fn olxContextMemAllocAlignedWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates host memory in a context, aligned to 256 bytes and not cleared.
    pub fn olxContextMemAllocHost(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxContextMemAllocHost`], with the caller's location for traces and tools.
    pub fn olxContextMemAllocHostWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates host memory in a context, aligned as asked and to at least 256 bytes and not
    /// cleared.
    pub fn olxContextMemAllocAlignedHost(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxContextMemAllocAlignedHost`], with the caller's location for traces and tools.
    pub fn olxContextMemAllocAlignedHostWithCodeLoc(
        context: ol_context_handle_t,
        device: ol_device_handle_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Frees an allocation of a context without waiting. The memory is not reused until the
    /// pending work that may use it has finished.
    pub fn olxContextMemFree(context: ol_context_handle_t, address: *mut c_void) -> ol_result_t;
    /// [`olxContextMemFree`], with the caller's location for traces and tools.
    pub fn olxContextMemFreeWithCodeLoc(
        context: ol_context_handle_t,
        address: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of an allocation of a context.
    pub fn olxContextGetMemInfo(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olxContextGetMemInfo`], with the caller's location for traces and tools.
    pub fn olxContextGetMemInfoWithCodeLoc(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of an allocation of a context.
    pub fn olxContextGetMemInfoSize(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olxContextGetMemInfoSize`], with the caller's location for traces and tools.
    pub fn olxContextGetMemInfoSizeWithCodeLoc(
        context: ol_context_handle_t,
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Visits every device: GPUs first, then the CPU device, then the host device, unless
    /// `OFFLOAD_DEVICES` chooses otherwise. The callback may call the API.
    pub fn olIterateDevices(
        callback: ol_device_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olIterateDevices`], with the caller's location for traces and tools.
    pub fn olIterateDevicesWithCodeLoc(
        callback: ol_device_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of a device.
    pub fn olGetDeviceInfo(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetDeviceInfo`], with the caller's location for traces and tools.
    pub fn olGetDeviceInfoWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of a device, counting a string's NUL.
    pub fn olGetDeviceInfoSize(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetDeviceInfoSize`], with the caller's location for traces and tools.
    pub fn olGetDeviceInfoSizeWithCodeLoc(
        device: ol_device_handle_t,
        prop_name: ol_device_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the host device, without starting any GPU's driver.
    pub fn olxGetHostDevice(device: *mut ol_device_handle_t) -> ol_result_t;
    /// [`olxGetHostDevice`], with the caller's location for traces and tools.
    pub fn olxGetHostDeviceWithCodeLoc(
        device: *mut ol_device_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Waits for the work that is in a device's queues now, also in those that have been
    /// destroyed. Reports a failure as `olSyncQueue` on each live queue would.
    pub fn olxSyncDevice(device: ol_device_handle_t) -> ol_result_t;
    /// [`olxSyncDevice`], with the caller's location for traces and tools.
    pub fn olxSyncDeviceWithCodeLoc(
        device: ol_device_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the first failure in any of a device's queues, destroyed ones too, since the last
    /// such call. It does not wait, and what waits report is unchanged. A GPU's fault is
    /// sticky, so once a wait has reported it, every call gives it.
    pub fn olxTakeDeviceFailure(
        device: ol_device_handle_t,
        kind: *mut olx_failure_kind_t,
        failure: *mut ol_result_t,
    ) -> ol_result_t;
    /// [`olxTakeDeviceFailure`], with the caller's location for traces and tools.
    pub fn olxTakeDeviceFailureWithCodeLoc(
        device: ol_device_handle_t,
        kind: *mut olx_failure_kind_t,
        failure: *mut ol_result_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes a limit of a device at least so large. It is never lowered, since other code may
    /// rely on it.
    pub fn olxRaiseDeviceLimit(
        device: ol_device_handle_t,
        limit: olx_device_limit_t,
        size: usize,
        current: *mut usize,
    ) -> ol_result_t;
    /// [`olxRaiseDeviceLimit`], with the caller's location for traces and tools.
    pub fn olxRaiseDeviceLimitWithCodeLoc(
        device: ol_device_handle_t,
        limit: olx_device_limit_t,
        size: usize,
        current: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Says whether a device's kernels can be given access to the device memory of another.
    pub fn olxCanAccessPeer(
        device: ol_device_handle_t,
        peer: ol_device_handle_t,
        can_access: *mut bool,
    ) -> ol_result_t;
    /// [`olxCanAccessPeer`], with the caller's location for traces and tools.
    pub fn olxCanAccessPeerWithCodeLoc(
        device: ol_device_handle_t,
        peer: ol_device_handle_t,
        can_access: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Lets a device's kernels use the device allocations of another, from now on. It may be
    /// repeated.
    pub fn olxEnablePeerAccess(device: ol_device_handle_t, peer: ol_device_handle_t)
    -> ol_result_t;
    /// [`olxEnablePeerAccess`], with the caller's location for traces and tools.
    pub fn olxEnablePeerAccessWithCodeLoc(
        device: ol_device_handle_t,
        peer: ol_device_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes an event behind the work that is in a queue now.
    pub fn olCreateEvent(queue: ol_queue_handle_t, event: *mut ol_event_handle_t) -> ol_result_t;
    /// [`olCreateEvent`], with the caller's location for traces and tools.
    pub fn olCreateEventWithCodeLoc(
        queue: ol_queue_handle_t,
        event: *mut ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes an event, with options, behind the work that is in a queue now.
    pub fn olxCreateEvent(
        queue: ol_queue_handle_t,
        flags: olx_event_flags_t,
        event: *mut ol_event_handle_t,
    ) -> ol_result_t;
    /// [`olxCreateEvent`], with the caller's location for traces and tools.
    pub fn olxCreateEventWithCodeLoc(
        queue: ol_queue_handle_t,
        flags: olx_event_flags_t,
        event: *mut ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the time between two profiling events of one device, as the device measured it.
    pub fn olxGetEventElapsedTime(
        start_event: ol_event_handle_t,
        end_event: ol_event_handle_t,
        elapsed_time: *mut f32,
    ) -> ol_result_t;
    /// [`olxGetEventElapsedTime`], with the caller's location for traces and tools.
    pub fn olxGetEventElapsedTimeWithCodeLoc(
        start_event: ol_event_handle_t,
        end_event: ol_event_handle_t,
        elapsed_time: *mut f32,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Releases an event without waiting. Queues that wait for it still do.
    pub fn olDestroyEvent(event: ol_event_handle_t) -> ol_result_t;
    /// [`olDestroyEvent`], with the caller's location for traces and tools.
    pub fn olDestroyEventWithCodeLoc(
        event: ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Waits for an event, and reports a failure in the work before it that no wait had
    /// reported by the time the event completed.
    pub fn olSyncEvent(event: ol_event_handle_t) -> ol_result_t;
    /// [`olSyncEvent`], with the caller's location for traces and tools.
    pub fn olSyncEventWithCodeLoc(
        event: ol_event_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of an event.
    pub fn olGetEventInfo(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetEventInfo`], with the caller's location for traces and tools.
    pub fn olGetEventInfoWithCodeLoc(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of an event, counting a string's NUL.
    pub fn olGetEventInfoSize(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetEventInfoSize`], with the caller's location for traces and tools.
    pub fn olGetEventInfoSizeWithCodeLoc(
        event: ol_event_handle_t,
        prop_name: ol_event_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the driver's names for a device. They stay the library's, and are valid until the
    /// last `olShutDown`.
    pub fn olxGetDeviceNativeHandle(
        device: ol_device_handle_t,
        native_device: *mut u64,
        native_context: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxGetDeviceNativeHandle`], with the caller's location for traces and tools.
    pub fn olxGetDeviceNativeHandleWithCodeLoc(
        device: ol_device_handle_t,
        native_device: *mut u64,
        native_context: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the driver's queue, which stays the library's and is valid until `olDestroyQueue`.
    /// Later commands, events and waits come after work that the caller adds to it. Call
    /// `olxFlushQueue` before adding any.
    pub fn olxGetQueueNativeHandle(
        queue: ol_queue_handle_t,
        native_queue: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxGetQueueNativeHandle`], with the caller's location for traces and tools.
    pub fn olxGetQueueNativeHandleWithCodeLoc(
        queue: ol_queue_handle_t,
        native_queue: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the driver's event, to wait for or query. It stays the library's and is valid
    /// until `olDestroyEvent`. Waits, as `olxFlushQueue` does, until the driver has it.
    pub fn olxGetEventNativeHandle(
        event: ol_event_handle_t,
        native_event: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxGetEventNativeHandle`], with the caller's location for traces and tools.
    pub fn olxGetEventNativeHandleWithCodeLoc(
        event: ol_event_handle_t,
        native_event: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes a queue over the caller's CUDA stream. It behaves like one whose native handle has
    /// been taken.
    pub fn olxWrapNativeQueue(
        device: ol_device_handle_t,
        native_queue: *mut c_void,
        ownership: olx_ownership_t,
        queue: *mut ol_queue_handle_t,
    ) -> ol_result_t;
    /// [`olxWrapNativeQueue`], with the caller's location for traces and tools.
    pub fn olxWrapNativeQueueWithCodeLoc(
        device: ol_device_handle_t,
        native_queue: *mut c_void,
        ownership: olx_ownership_t,
        queue: *mut ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Waits until work that the caller adds to the native queue would come after all that is
    /// in the queue now. That is at once, unless the library has deferred commands: behind a
    /// host function, a copy of pageable memory or another backend's event.
    pub fn olxFlushQueue(queue: ol_queue_handle_t) -> ol_result_t;
    /// [`olxFlushQueue`], with the caller's location for traces and tools.
    pub fn olxFlushQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes memory that someone else allocated known to copies, fills, queries and bounds
    /// checks, like an allocation. It stays its owner's, who must keep it until `olxMemDisown`.
    pub fn olxMemAdopt(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        ptr: *mut c_void,
        size: usize,
    ) -> ol_result_t;
    /// [`olxMemAdopt`], with the caller's location for traces and tools.
    pub fn olxMemAdoptWithCodeLoc(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        ptr: *mut c_void,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Undoes `olxMemAdopt` and frees nothing. It does not wait, so pending work may still use
    /// the memory.
    pub fn olxMemDisown(ptr: *mut c_void) -> ol_result_t;
    /// [`olxMemDisown`], with the caller's location for traces and tools.
    pub fn olxMemDisownWithCodeLoc(
        ptr: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates device memory, aligned to a page, that `olxMemExport` accepts. `olMemFree`
    /// frees it.
    pub fn olxMemAllocExportable(
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxMemAllocExportable`], with the caller's location for traces and tools.
    pub fn olxMemAllocExportableWithCodeLoc(
        device: ol_device_handle_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives a new file descriptor for an allocation. The memory lives until the allocation and
    /// every import of it are freed and every descriptor is closed.
    pub fn olxMemExport(
        ptr: *const c_void,
        descriptor: *mut c_int,
        exported_size: *mut usize,
    ) -> ol_result_t;
    /// [`olxMemExport`], with the caller's location for traces and tools.
    pub fn olxMemExportWithCodeLoc(
        ptr: *const c_void,
        descriptor: *mut c_int,
        exported_size: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Maps the memory behind a file descriptor as device memory. `olMemFree` unmaps it.
    pub fn olxMemImport(
        device: ol_device_handle_t,
        r#type: olx_external_memory_t,
        descriptor: c_int,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxMemImport`], with the caller's location for traces and tools.
    pub fn olxMemImportWithCodeLoc(
        device: ol_device_handle_t,
        r#type: olx_external_memory_t,
        descriptor: c_int,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Runs a kernel over a grid of groups.
    pub fn olLaunchKernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments_data: *const c_void,
        arguments_size: usize,
        launch_size_args: *const ol_kernel_launch_size_args_t,
    ) -> ol_result_t;
    /// [`olLaunchKernel`], with the caller's location for traces and tools.
    pub fn olLaunchKernelWithCodeLoc(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        arguments_data: *const c_void,
        arguments_size: usize,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Runs a kernel over a grid of groups, with arguments that are checked against its
    /// parameters.
    pub fn olxLaunchKernel(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        properties: *const olx_kernel_launch_prop_t,
        num_args: usize,
        arg_ptrs: *mut *mut c_void,
        arg_sizes: *const usize,
    ) -> ol_result_t;
    /// [`olxLaunchKernel`], with the caller's location for traces and tools.
    pub fn olxLaunchKernelWithCodeLoc(
        queue: ol_queue_handle_t,
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        properties: *const olx_kernel_launch_prop_t,
        num_args: usize,
        arg_ptrs: *mut *mut c_void,
        arg_sizes: *const usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the most groups that a cooperative launch of a kernel can have.
    pub fn olxGetKernelMaxCooperativeGroupCount(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        max_group_count: *mut u32,
    ) -> ol_result_t;
    /// [`olxGetKernelMaxCooperativeGroupCount`], with the caller's location for traces and tools.
    pub fn olxGetKernelMaxCooperativeGroupCountWithCodeLoc(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        launch_size_args: *const ol_kernel_launch_size_args_t,
        max_group_count: *mut u32,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Suggests the group size that keeps a device busiest.
    pub fn olCalculateOptimalOccupancy(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared_memory: usize,
        group_size: *mut usize,
    ) -> ol_result_t;
    /// [`olCalculateOptimalOccupancy`], with the caller's location for traces and tools.
    pub fn olCalculateOptimalOccupancyWithCodeLoc(
        device: ol_device_handle_t,
        kernel: ol_symbol_handle_t,
        shared_memory: usize,
        group_size: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates memory, aligned to 256 bytes and not cleared.
    pub fn olMemAlloc(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemAlloc`], with the caller's location for traces and tools.
    pub fn olMemAllocWithCodeLoc(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Allocates memory, aligned as asked and to at least 256 bytes. `olMemFree` frees it.
    pub fn olxMemAllocAligned(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxMemAllocAligned`], with the caller's location for traces and tools.
    pub fn olxMemAllocAlignedWithCodeLoc(
        device: ol_device_handle_t,
        r#type: ol_alloc_type_t,
        size: usize,
        alignment: usize,
        allocation_out: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Frees an allocation without waiting. The memory is not reused until the pending work
    /// that was submitted during its life, and can reach it, has finished.
    pub fn olMemFree(address: *mut c_void) -> ol_result_t;
    /// [`olMemFree`], with the caller's location for traces and tools.
    pub fn olMemFreeWithCodeLoc(
        address: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of an allocation.
    pub fn olGetMemInfo(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetMemInfo`], with the caller's location for traces and tools.
    pub fn olGetMemInfoWithCodeLoc(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of an allocation, counting a string's NUL.
    pub fn olGetMemInfoSize(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetMemInfoSize`], with the caller's location for traces and tools.
    pub fn olGetMemInfoSizeWithCodeLoc(
        ptr: *const c_void,
        prop_name: ol_mem_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Pins host memory and brings it within a device's reach. Registering all or part of a
    /// registered range again counts one more reference to that range.
    pub fn olMemRegister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olMemRegister`], with the caller's location for traces and tools.
    pub fn olMemRegisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Undoes one `olMemRegister`. The range stays pinned until pending work has finished.
    pub fn olMemUnregister(device: ol_device_handle_t, ptr: *mut c_void) -> ol_result_t;
    /// [`olMemUnregister`], with the caller's location for traces and tools.
    pub fn olMemUnregisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes a range of host memory known, so that copies and fills accept and check it. With
    /// `OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY` it is also pinned and within the device's reach.
    /// Registering all or part of a registered range again counts one more reference to that
    /// range.
    pub fn olxMemRegister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
    ) -> ol_result_t;
    /// [`olxMemRegister`], with the caller's location for traces and tools.
    pub fn olxMemRegisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        size: usize,
        flags: ol_memory_register_flags_t,
        pinned_ptr: *mut *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Undoes one registration. The range stays pinned until pending work has finished.
    pub fn olxMemUnregister(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        flags: ol_memory_register_flags_t,
    ) -> ol_result_t;
    /// [`olxMemUnregister`], with the caller's location for traces and tools.
    pub fn olxMemUnregisterWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *mut c_void,
        flags: ol_memory_register_flags_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Says whether a device's kernels can use the whole of a range, at that address. The range
    /// must lie within one allocation, registered range or program's variable; on the host
    /// device, other memory is taken to be the host's. A GPU may see a registered range only at
    /// the address that `olMemRegister` gave.
    pub fn olxMemIsAccessible(
        device: ol_device_handle_t,
        ptr: *const c_void,
        size: usize,
        accessible: *mut bool,
    ) -> ol_result_t;
    /// [`olxMemIsAccessible`], with the caller's location for traces and tools.
    pub fn olxMemIsAccessibleWithCodeLoc(
        device: ol_device_handle_t,
        ptr: *const c_void,
        size: usize,
        accessible: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Says what any address is in. Unlike `olGetMemInfo` it takes an unknown one for no error.
    pub fn olxGetAddressInfo(ptr: *const c_void, info: *mut olx_address_info_t) -> ol_result_t;
    /// [`olxGetAddressInfo`], with the caller's location for traces and tools.
    pub fn olxGetAddressInfoWithCodeLoc(
        ptr: *const c_void,
        info: *mut olx_address_info_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Visits every platform, also those with no devices. The callback may call the API.
    pub fn olxIteratePlatforms(
        callback: olx_platform_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olxIteratePlatforms`], with the caller's location for traces and tools.
    pub fn olxIteratePlatformsWithCodeLoc(
        callback: olx_platform_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of a platform.
    pub fn olGetPlatformInfo(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetPlatformInfo`], with the caller's location for traces and tools.
    pub fn olGetPlatformInfoWithCodeLoc(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of a platform, counting a string's NUL.
    pub fn olGetPlatformInfoSize(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetPlatformInfoSize`], with the caller's location for traces and tools.
    pub fn olGetPlatformInfoSizeWithCodeLoc(
        platform: ol_platform_handle_t,
        prop_name: ol_platform_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Never succeeds, because the library runs no RPC server. It exists so that programs link.
    pub fn olxPlatformRegisterRPCCallback(
        platform: ol_platform_handle_t,
        callback: olx_platform_rpc_cb_t,
    ) -> ol_result_t;
    /// [`olxPlatformRegisterRPCCallback`], with the caller's location for traces and tools.
    pub fn olxPlatformRegisterRPCCallbackWithCodeLoc(
        platform: ol_platform_handle_t,
        callback: olx_platform_rpc_cb_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Loads an image and runs its constructors, by ascending priority. PTX for the CPU device,
    /// and LLVM IR, are first compiled by `olcc`, or found in the user's cache.
    pub fn olCreateProgram(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
    ) -> ol_result_t;
    /// [`olCreateProgram`], with the caller's location for traces and tools.
    pub fn olCreateProgramWithCodeLoc(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        program: *mut ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Says whether an image suits a device, without loading or compiling it. A bad image is no
    /// error.
    pub fn olIsValidBinary(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        valid: *mut bool,
    ) -> ol_result_t;
    /// [`olIsValidBinary`], with the caller's location for traces and tools.
    pub fn olIsValidBinaryWithCodeLoc(
        device: ol_device_handle_t,
        prog_data: *const c_void,
        prog_data_size: usize,
        valid: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Runs a program's destructors and releases it and its symbols. While a queue that has
    /// used the program is busy, the call returns at once and the destructors run after that
    /// work.
    pub fn olDestroyProgram(program: ol_program_handle_t) -> ol_result_t;
    /// [`olDestroyProgram`], with the caller's location for traces and tools.
    pub fn olDestroyProgramWithCodeLoc(
        program: ol_program_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Finds a kernel or variable. Asking again gives the same handle.
    pub fn olGetSymbol(
        program: ol_program_handle_t,
        name: *const c_char,
        kind: ol_symbol_kind_t,
        symbol: *mut ol_symbol_handle_t,
    ) -> ol_result_t;
    /// [`olGetSymbol`], with the caller's location for traces and tools.
    pub fn olGetSymbolWithCodeLoc(
        program: ol_program_handle_t,
        name: *const c_char,
        kind: ol_symbol_kind_t,
        symbol: *mut ol_symbol_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Visits a program's kernels and then its variables, each by name. The callback may call
    /// the API.
    pub fn olxIterateSymbols(
        program: ol_program_handle_t,
        callback: olx_symbol_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olxIterateSymbols`], with the caller's location for traces and tools.
    pub fn olxIterateSymbolsWithCodeLoc(
        program: ol_program_handle_t,
        callback: olx_symbol_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Visits a program's kernels or its variables, by name. The callback may call the API.
    pub fn olxIterateSymbolsOfKind(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: olx_symbol_iterate_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olxIterateSymbolsOfKind`], with the caller's location for traces and tools.
    pub fn olxIterateSymbolsOfKindWithCodeLoc(
        program: ol_program_handle_t,
        kind: ol_symbol_kind_t,
        callback: olx_symbol_iterate_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of a symbol.
    pub fn olGetSymbolInfo(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetSymbolInfo`], with the caller's location for traces and tools.
    pub fn olGetSymbolInfoWithCodeLoc(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of a symbol, counting a string's NUL.
    pub fn olGetSymbolInfoSize(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetSymbolInfoSize`], with the caller's location for traces and tools.
    pub fn olGetSymbolInfoSizeWithCodeLoc(
        symbol: ol_symbol_handle_t,
        prop_name: ol_symbol_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes an empty queue.
    pub fn olCreateQueue(device: ol_device_handle_t, queue: *mut ol_queue_handle_t) -> ol_result_t;
    /// [`olCreateQueue`], with the caller's location for traces and tools.
    pub fn olCreateQueueWithCodeLoc(
        device: ol_device_handle_t,
        queue: *mut ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Releases a queue. Its pending work still runs, and its events stay usable. It does not
    /// wait, except that a queue over a borrowed stream is first flushed.
    pub fn olDestroyQueue(queue: ol_queue_handle_t) -> ol_result_t;
    /// [`olDestroyQueue`], with the caller's location for traces and tools.
    pub fn olDestroyQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Waits for the work that is in a queue now, and reports the first failure in it since the
    /// last such wait. Other threads can go on adding work meanwhile.
    pub fn olSyncQueue(queue: ol_queue_handle_t) -> ol_result_t;
    /// [`olSyncQueue`], with the caller's location for traces and tools.
    pub fn olSyncQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Makes a queue's later work wait until some events, of any devices, have completed. The
    /// call itself does not wait. A failure that an event reports becomes a failure of this
    /// queue too.
    pub fn olWaitEvents(
        queue: ol_queue_handle_t,
        events: *mut ol_event_handle_t,
        num_events: usize,
    ) -> ol_result_t;
    /// [`olWaitEvents`], with the caller's location for traces and tools.
    pub fn olWaitEventsWithCodeLoc(
        queue: ol_queue_handle_t,
        events: *mut ol_event_handle_t,
        num_events: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Adds a call to a queue. It runs on a thread of the library, may use the API, and may
    /// block for as long as it likes without delaying other queues.
    pub fn olLaunchHostFunction(
        queue: ol_queue_handle_t,
        callback: ol_host_function_cb_t,
        user_data: *mut c_void,
    ) -> ol_result_t;
    /// [`olLaunchHostFunction`], with the caller's location for traces and tools.
    pub fn olLaunchHostFunctionWithCodeLoc(
        queue: ol_queue_handle_t,
        callback: ol_host_function_cb_t,
        user_data: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Reads a property of a queue.
    pub fn olGetQueueInfo(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
    ) -> ol_result_t;
    /// [`olGetQueueInfo`], with the caller's location for traces and tools.
    pub fn olGetQueueInfoWithCodeLoc(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size: usize,
        prop_value: *mut c_void,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Gives the size of a property of a queue, counting a string's NUL.
    pub fn olGetQueueInfoSize(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size_ret: *mut usize,
    ) -> ol_result_t;
    /// [`olGetQueueInfoSize`], with the caller's location for traces and tools.
    pub fn olGetQueueInfoSizeWithCodeLoc(
        queue: ol_queue_handle_t,
        prop_name: ol_queue_info_t,
        prop_size_ret: *mut usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Says whether all of a queue's work has finished. Never blocks.
    pub fn olxQueryQueue(
        queue: ol_queue_handle_t,
        is_queue_work_completed: *mut bool,
    ) -> ol_result_t;
    /// [`olxQueryQueue`], with the caller's location for traces and tools.
    pub fn olxQueryQueueWithCodeLoc(
        queue: ol_queue_handle_t,
        is_queue_work_completed: *mut bool,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Starts reporting operations to a callback, first of all the devices that have already
    /// started. A library that `OFFLOAD_TOOLS` names calls this from its `void
    /// olxToolStart(void)`.
    pub fn olxSubscribe(
        phases: olx_tool_phases_t,
        callback: olx_tool_cb_t,
        user_data: *mut c_void,
        subscription: *mut olx_subscription_handle_t,
    ) -> ol_result_t;
    /// [`olxSubscribe`], with the caller's location for traces and tools.
    pub fn olxSubscribeWithCodeLoc(
        phases: olx_tool_phases_t,
        callback: olx_tool_cb_t,
        user_data: *mut c_void,
        subscription: *mut olx_subscription_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Stops the reports, even between the phases of an operation, and waits for other threads
    /// to leave the callback. From within a callback it does not wait.
    pub fn olxUnsubscribe(subscription: olx_subscription_handle_t) -> ol_result_t;
    /// [`olxUnsubscribe`], with the caller's location for traces and tools.
    pub fn olxUnsubscribeWithCodeLoc(
        subscription: olx_subscription_handle_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Tells tools of a named range of the calling thread's time, which ends now. A timeline
    /// shows it on that thread's track.
    pub fn olxReportRange(name: *const c_char, start_time: u64) -> ol_result_t;
    /// [`olxReportRange`], with the caller's location for traces and tools.
    pub fn olxReportRangeWithCodeLoc(
        name: *const c_char,
        start_time: u64,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Copies bytes. An operand on the host device is any host memory; on another device it is
    /// an allocation, a registered range or a program's variable. Both must stay valid, and the
    /// source is read, when the queue reaches the copy.
    pub fn olMemcpy(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
    ) -> ol_result_t;
    /// [`olMemcpy`], with the caller's location for traces and tools.
    pub fn olMemcpyWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Copies bytes. An operand on the host device is any host memory; on another device it is
    /// an allocation, a registered range or a program's variable. Both must stay valid, and the
    /// source is read, when the queue reaches the copy. Both may be on the host device, also
    /// with a queue.
    pub fn olxMemcpyBetween(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
    ) -> ol_result_t;
    /// [`olxMemcpyBetween`], with the caller's location for traces and tools.
    pub fn olxMemcpyBetweenWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_device: ol_device_handle_t,
        src_ptr: *const c_void,
        src_device: ol_device_handle_t,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Repeats a pattern over memory.
    pub fn olMemFill(
        queue: ol_queue_handle_t,
        ptr: *mut c_void,
        pattern_size: usize,
        pattern_ptr: *const c_void,
        fill_size: usize,
    ) -> ol_result_t;
    /// [`olMemFill`], with the caller's location for traces and tools.
    pub fn olMemFillWithCodeLoc(
        queue: ol_queue_handle_t,
        ptr: *mut c_void,
        pattern_size: usize,
        pattern_ptr: *const c_void,
        fill_size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Copies bytes between any two kinds of memory, which it tells from the addresses. What
    /// neither the library nor a driver knows is taken to be host memory. Host to host is in
    /// queue order too.
    pub fn olxMemcpy(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        src_ptr: *const c_void,
        size: usize,
    ) -> ol_result_t;
    /// [`olxMemcpy`], with the caller's location for traces and tools.
    pub fn olxMemcpyWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        src_ptr: *const c_void,
        size: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Copies slices of rows, between memory as for `olxMemcpy`, and touches no byte between
    /// them. For two dimensions give one slice. Source and destination rows must not overlap.
    pub fn olxMemcpy3D(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_row_pitch: usize,
        dst_slice_pitch: usize,
        src_ptr: *const c_void,
        src_row_pitch: usize,
        src_slice_pitch: usize,
        row_size: usize,
        num_rows: usize,
        num_slices: usize,
    ) -> ol_result_t;
    /// [`olxMemcpy3D`], with the caller's location for traces and tools.
    pub fn olxMemcpy3DWithCodeLoc(
        queue: ol_queue_handle_t,
        dst_ptr: *mut c_void,
        dst_row_pitch: usize,
        dst_slice_pitch: usize,
        src_ptr: *const c_void,
        src_row_pitch: usize,
        src_slice_pitch: usize,
        row_size: usize,
        num_rows: usize,
        num_slices: usize,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
    /// Starts moving managed memory to where it will be used. It is a hint, and ignores other
    /// memory.
    pub fn olxMemPrefetch(
        queue: ol_queue_handle_t,
        count: usize,
        mems: *mut *const c_void,
        sizes: *const usize,
        flags: olx_mem_migration_flags_t,
    ) -> ol_result_t;
    /// [`olxMemPrefetch`], with the caller's location for traces and tools.
    pub fn olxMemPrefetchWithCodeLoc(
        queue: ol_queue_handle_t,
        count: usize,
        mems: *mut *const c_void,
        sizes: *const usize,
        flags: olx_mem_migration_flags_t,
        code_location: *mut ol_code_location_t,
    ) -> ol_result_t;
}
