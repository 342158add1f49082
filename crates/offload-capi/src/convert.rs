//! Between the C API's types and the core's. A C enumeration may hold any integer.

use offload_core::{Handle, SymbolKind};
use offload_hal::{Code, DeviceKind, Error, MemoryKind, PlatformKind, Result, Shape, error};
use offload_sys::*;

#[inline]
pub fn handle<T>(pointer: *mut T) -> Handle {
    Handle(pointer.addr() as u64)
}

#[inline]
pub fn c_handle<T>(handle: Handle) -> *mut T {
    std::ptr::without_provenance_mut(handle.0 as usize)
}

pub fn unknown_enumerator(value: u32, name: &'static str, type_name: &str) -> Error {
    error!(InvalidEnumeration, "is {value}; expected an enumerator of {type_name}").about(name)
}

pub fn memory_kind(kind: ol_alloc_type_t) -> Result<MemoryKind> {
    match kind {
        OL_ALLOC_TYPE_HOST => Ok(MemoryKind::Host),
        OL_ALLOC_TYPE_DEVICE => Ok(MemoryKind::Device),
        OL_ALLOC_TYPE_MANAGED => Ok(MemoryKind::Managed),
        _ => Err(unknown_enumerator(kind.0, "Type", "ol_alloc_type_t")),
    }
}

pub fn alloc_type(kind: MemoryKind) -> ol_alloc_type_t {
    match kind {
        MemoryKind::Host => OL_ALLOC_TYPE_HOST,
        MemoryKind::Device => OL_ALLOC_TYPE_DEVICE,
        MemoryKind::Managed => OL_ALLOC_TYPE_MANAGED,
    }
}

pub fn symbol_kind(kind: ol_symbol_kind_t) -> Result<SymbolKind> {
    match kind {
        OL_SYMBOL_KIND_KERNEL => Ok(SymbolKind::Kernel),
        OL_SYMBOL_KIND_GLOBAL_VARIABLE => Ok(SymbolKind::Variable),
        _ => Err(unknown_enumerator(kind.0, "Kind", "ol_symbol_kind_t")),
    }
}

pub fn backend(kind: PlatformKind) -> ol_platform_backend_t {
    match kind {
        PlatformKind::Cuda => OL_PLATFORM_BACKEND_CUDA,
        PlatformKind::Hsa => OL_PLATFORM_BACKEND_AMDGPU,
        PlatformKind::Cpu => OLX_PLATFORM_BACKEND_CPU,
        PlatformKind::Host => OL_PLATFORM_BACKEND_HOST,
    }
}

pub fn device_type(kind: DeviceKind) -> ol_device_type_t {
    match kind {
        DeviceKind::Gpu => OL_DEVICE_TYPE_GPU,
        DeviceKind::Cpu => OL_DEVICE_TYPE_CPU,
        DeviceKind::Host => OL_DEVICE_TYPE_HOST,
    }
}

#[inline]
pub fn shape(size: ol_kernel_launch_size_args_t) -> Shape {
    let extents = |ol_dimensions_t { x, y, z }| [x, y, z];
    Shape {
        grid: extents(size.NumGroups),
        group: extents(size.GroupSize),
        dynamic_shared_bytes: size.DynSharedMemory,
    }
}

pub fn error_code(code: Code) -> ol_errc_t {
    match code {
        Code::Unknown => OL_ERRC_UNKNOWN,
        Code::InvalidBinary => OL_ERRC_INVALID_BINARY,
        Code::InvalidNullPointer => OL_ERRC_INVALID_NULL_POINTER,
        Code::InvalidArgument => OL_ERRC_INVALID_ARGUMENT,
        Code::NotFound => OL_ERRC_NOT_FOUND,
        Code::OutOfResources => OL_ERRC_OUT_OF_RESOURCES,
        Code::InvalidSize => OL_ERRC_INVALID_SIZE,
        Code::InvalidEnumeration => OL_ERRC_INVALID_ENUMERATION,
        Code::InvalidValue => OL_ERRC_INVALID_VALUE,
        Code::Unsupported => OL_ERRC_UNSUPPORTED,
        Code::CompileFailure => OL_ERRC_COMPILE_FAILURE,
        Code::BackendFailure => OL_ERRC_BACKEND_FAILURE,
        Code::Uninitialized => OL_ERRC_UNINITIALIZED,
        Code::InvalidNullHandle => OL_ERRC_INVALID_NULL_HANDLE,
        Code::InvalidPlatform => OL_ERRC_INVALID_PLATFORM,
        Code::InvalidDevice => OL_ERRC_INVALID_DEVICE,
        Code::InvalidQueue => OL_ERRC_INVALID_QUEUE,
        Code::InvalidEvent => OL_ERRC_INVALID_EVENT,
        Code::SymbolKind => OL_ERRC_SYMBOL_KIND,
    }
}
