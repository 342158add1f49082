//! Between the C API's types and the core's. A C enumeration may hold any integer.

use crate::arg;
use offload_core::Handle;
use offload_hal::{
    Code, DeviceKind, Error, ExternalMemory, FailureKind, Limit, MemoryKind, Result, Shape,
    SymbolKind, error,
};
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

/// The same, for the calls that leave host memory to another.
pub fn device_memory_kind(kind: ol_alloc_type_t) -> Result<MemoryKind> {
    if kind == OL_ALLOC_TYPE_HOST {
        let error = error!(
            InvalidEnumeration,
            "is OL_ALLOC_TYPE_HOST, which has a call of its own; expected DEVICE or MANAGED"
        );
        return Err(error.about("Type"));
    }
    memory_kind(kind)
}

pub fn limit(limit: olx_device_limit_t) -> Result<Limit> {
    match limit {
        OLX_DEVICE_LIMIT_STACK_SIZE => Ok(Limit::Stack),
        OLX_DEVICE_LIMIT_HEAP_SIZE => Ok(Limit::Heap),
        _ => Err(unknown_enumerator(limit.0, "Limit", "olx_device_limit_t")),
    }
}

pub fn failure_kind(kind: Option<FailureKind>) -> olx_failure_kind_t {
    match kind {
        None => OLX_FAILURE_KIND_NONE,
        Some(FailureKind::Address) => OLX_FAILURE_KIND_ADDRESS,
        Some(FailureKind::Assertion) => OLX_FAILURE_KIND_ASSERTION,
        Some(FailureKind::Other) => OLX_FAILURE_KIND_OTHER,
    }
}

pub fn address_info(found: Option<(MemoryKind, Handle, usize)>) -> olx_address_info_t {
    let (device, address) = found.map(|it| (it.1, it.2)).unwrap_or_default();
    let kind = match found.map(|it| it.0) {
        None => OLX_ADDRESS_KIND_UNKNOWN,
        Some(MemoryKind::Host) => OLX_ADDRESS_KIND_PINNED,
        Some(MemoryKind::Device) => OLX_ADDRESS_KIND_DEVICE,
        Some(MemoryKind::Managed) => OLX_ADDRESS_KIND_MANAGED,
    };
    olx_address_info_t { Kind: kind, Device: c_handle(device), DevicePtr: address as _ }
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
        cooperative: false,
    }
}

pub fn launch_size(shape: Shape) -> ol_kernel_launch_size_args_t {
    let extents = |[x, y, z]: [u32; 3]| ol_dimensions_t { x, y, z };
    let used = (0..3).rfind(|&axis| shape.grid[axis] != 1 || shape.group[axis] != 1);
    ol_kernel_launch_size_args_t {
        Dimensions: used.unwrap_or(0) + 1,
        NumGroups: extents(shape.grid),
        GroupSize: extents(shape.group),
        DynSharedMemory: shape.dynamic_shared_bytes,
    }
}

/// Whether a launch's options make it cooperative.
///
/// # Safety
///
/// `list` must be null or a valid list.
#[inline]
pub unsafe fn is_cooperative(mut list: *const olx_kernel_launch_prop_t) -> Result<bool> {
    const NAME: &str = "the type of an item of Properties";
    let mut cooperative = false;
    while !list.is_null() {
        // SAFETY: the list has not ended yet, and the caller vouches for its items.
        unsafe {
            let item = list.read_unaligned();
            cooperative = match item.r#type {
                OLX_KERNEL_LAUNCH_PROP_TYPE_NONE => break,
                OLX_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE => {
                    arg::read(item.data.cast::<u8>(), "the data of an item of Properties")? != 0
                }
                other => {
                    return Err(unknown_enumerator(other.0, NAME, "olx_kernel_launch_prop_type_t"));
                }
            };
            list = list.add(1);
        }
    }
    Ok(cooperative)
}

/// The backends that `olxInit` is given. None stands for all.
///
/// # Safety
///
/// `args` must be null or valid, and its array must outlive `'a`.
pub unsafe fn chosen_backends<'a>(
    args: *const olx_init_args_t,
) -> Result<&'a [ol_platform_backend_t]> {
    if args.is_null() {
        return Ok(&[]);
    }
    // SAFETY: every version of the struct starts with its size.
    let (size, least) =
        (unsafe { args.cast::<usize>().read_unaligned() }, size_of::<olx_init_args_t>());
    if size < least {
        return Err(
            error!(InvalidSize, "is {size}; expected at least {least}").about("InitArgs->Size")
        );
    }
    // SAFETY: it is large enough, and the caller vouches for the array.
    let chosen = unsafe {
        let args = args.read_unaligned();
        arg::slice(args.Platforms, args.NumPlatforms as usize, "InitArgs->Platforms")
    }?;
    match chosen.iter().find(|backend| backend.name().is_none()) {
        Some(odd) => Err(unknown_enumerator(
            odd.0,
            "an item of InitArgs->Platforms",
            "ol_platform_backend_t",
        )),
        None => Ok(chosen),
    }
}

/// Refuses bits that are not among the `known`.
pub fn flags(given: u32, known: &[u32], name: &'static str, type_name: &str) -> Result<u32> {
    if given & !known.iter().fold(0, |all, bit| all | bit) != 0 {
        let error = error!(InvalidEnumeration, "is {given:#x}; expected a set of {type_name}");
        return Err(error.about(name));
    }
    Ok(given)
}

/// Whether a registration's flags ask for a pin.
pub fn is_locking(given: ol_memory_register_flags_t) -> Result<bool> {
    let known = [OLX_MEMORY_REGISTER_FLAG_LOCK_MEMORY.0, OLX_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY.0];
    Ok(flags(given, &known, "Flags", "olx_memory_register_flag_t")? & known[0] != 0)
}

pub fn is_to_host(given: olx_mem_migration_flags_t) -> Result<bool> {
    let known = [OLX_MEM_MIGRATION_FLAG_DEVICE_TO_HOST.0, OLX_MEM_MIGRATION_FLAG_HOST_TO_DEVICE.0];
    Ok(flags(given, &known, "Flags", "olx_mem_migration_flag_t")? & known[0] != 0)
}

pub fn is_timed(flags: olx_event_flags_t) -> Result<bool> {
    match flags {
        OLX_EVENT_FLAGS_NONE => Ok(false),
        OLX_EVENT_FLAGS_ENABLE_PROFILING => Ok(true),
        _ => Err(unknown_enumerator(flags.0, "Flags", "olx_event_flags_t")),
    }
}

pub fn is_transferred(ownership: olx_ownership_t) -> Result<bool> {
    match ownership {
        OLX_OWNERSHIP_BORROWED => Ok(false),
        OLX_OWNERSHIP_TRANSFERRED => Ok(true),
        _ => Err(unknown_enumerator(ownership.0, "Ownership", "olx_ownership_t")),
    }
}

pub fn external_memory(kind: olx_external_memory_t) -> Result<ExternalMemory> {
    match kind {
        OLX_EXTERNAL_MEMORY_EXPORTED => Ok(ExternalMemory::Exported),
        OLX_EXTERNAL_MEMORY_OPAQUE_FD => Ok(ExternalMemory::Opaque { is_dedicated: false }),
        OLX_EXTERNAL_MEMORY_OPAQUE_FD_DEDICATED => {
            Ok(ExternalMemory::Opaque { is_dedicated: true })
        }
        _ => Err(unknown_enumerator(kind.0, "Type", "olx_external_memory_t")),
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
        Code::InvalidContext => OLX_ERRC_INVALID_CONTEXT,
        Code::SymbolKind => OL_ERRC_SYMBOL_KIND,
    }
}
