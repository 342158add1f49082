//! The answers to the `olGet...Info` queries. One function per kind of object serves both the query
//! for a value and the query for its size.

use crate::arg::{Out, OutBytes};
use crate::convert::{self, handle, unknown_enumerator};
use offload_core::{Handle, Runtime, SymbolItem, with_runtime};
use offload_hal::{DeviceInfo, Executor, MemoryKind, Parameter, Result, error};
use offload_sys::*;
use std::ffi::c_void;

/// The value of a property, by its representation.
pub enum Value<'r> {
    Bool(bool),
    U32(u32),
    U64(u64),
    Size(usize),
    Handle(Handle),
    Dimensions([u32; 3]),
    Text(&'r str),
    Bytes(Vec<u8>),
}

/// What the caller wants to know about a value.
pub enum Reply {
    Value(OutBytes),
    Size(Out<usize>),
}

impl Reply {
    /// Answers with what `query` says about `property` of `object`.
    pub fn with<O, P>(
        self,
        query: impl for<'r> FnOnce(&'r Runtime, O, P) -> Result<Value<'r>>,
        object: O,
        property: P,
    ) -> Result {
        with_runtime(|runtime| match query(runtime, object, property)? {
            Value::Bool(value) => self.send([&[value.into()], &[]]),
            Value::U32(value) => self.send([&value.to_ne_bytes(), &[]]),
            Value::U64(value) => self.send([&value.to_ne_bytes(), &[]]),
            Value::Size(value) => self.send([&value.to_ne_bytes(), &[]]),
            Value::Handle(value) => self.send([&(value.0 as usize).to_ne_bytes(), &[]]),
            Value::Dimensions(value) => {
                self.send([value.map(u32::to_ne_bytes).as_flattened(), &[]])
            }
            Value::Bytes(value) => self.send([&value, &[]]),
            Value::Text(value) => self.send([value.as_bytes(), &[0]]),
        })
    }

    fn send(self, parts: [&[u8]; 2]) -> Result {
        let size = parts[0].len() + parts[1].len();
        match self {
            Self::Size(out) => out.set(size),
            Self::Value(out) if out.set(parts) => {}
            Self::Value(out) => {
                let error =
                    error!(InvalidSize, "is {}; the value needs {size} bytes", out.capacity);
                return Err(error.about("PropSize"));
            }
        }
        Ok(())
    }
}

pub fn platform(
    runtime: &Runtime,
    platform: ol_platform_handle_t,
    property: ol_platform_info_t,
) -> Result<Value<'_>> {
    let info = runtime.platform_info(handle(platform))?;
    Ok(match property {
        OL_PLATFORM_INFO_NAME => Value::Text(&info.name),
        OL_PLATFORM_INFO_VENDOR_NAME => Value::Text(&info.vendor),
        OL_PLATFORM_INFO_VERSION => Value::Text(&info.version),
        OL_PLATFORM_INFO_BACKEND => Value::U32(info.family.id),
        OLX_PLATFORM_INFO_RUNTIME_NAME => Value::Text(info.family.runtime_name),
        OLX_PLATFORM_INFO_ABSENCE_REASON => Value::Text(&info.absence),
        _ => return Err(unknown_enumerator(property.0, "PropName", "ol_platform_info_t")),
    })
}

/// Every device's arithmetic is IEEE 754's, with a fused multiply-add.
const FULL_ARITHMETIC: u32 = OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_DENORM.0
    | OL_DEVICE_FP_CAPABILITY_FLAG_FMA.0;

pub fn device(
    runtime: &Runtime,
    device: ol_device_handle_t,
    property: ol_device_info_t,
) -> Result<Value<'_>> {
    let (platform, info) = runtime.device_info(handle(device))?;
    let widths = &info.vector_widths;
    Ok(match property {
        OL_DEVICE_INFO_TYPE => Value::U32(convert::device_type(info.kind).0),
        OL_DEVICE_INFO_PLATFORM => Value::Handle(platform),
        OL_DEVICE_INFO_NAME => Value::Text(&info.name),
        OL_DEVICE_INFO_PRODUCT_NAME => Value::Text(&info.product_name),
        OL_DEVICE_INFO_UID => Value::Text(&info.uid),
        OL_DEVICE_INFO_VENDOR => Value::Text(&info.vendor),
        OL_DEVICE_INFO_DRIVER_VERSION => Value::Text(&info.driver_version),
        OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE => Value::U32(info.max_group_threads),
        OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION => Value::Dimensions(info.max_group),
        OL_DEVICE_INFO_MAX_WORK_SIZE => {
            Value::U32(most_threads(info).into_iter().fold(1, u32::saturating_mul))
        }
        OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => Value::Dimensions(most_threads(info)),
        OL_DEVICE_INFO_VENDOR_ID => Value::U32(info.vendor_id),
        OL_DEVICE_INFO_NUM_COMPUTE_UNITS => Value::U32(info.compute_units),
        OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY => Value::U32(info.clock_mhz),
        OL_DEVICE_INFO_MEMORY_CLOCK_RATE => Value::U32(info.memory_clock_mhz),
        OL_DEVICE_INFO_ADDRESS_BITS => Value::U32(usize::BITS),
        OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => Value::U64(info.max_allocation_bytes),
        OL_DEVICE_INFO_GLOBAL_MEM_SIZE => Value::U64(info.memory_bytes),
        OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE => Value::U64(info.max_shared_bytes as u64),
        OL_DEVICE_INFO_SINGLE_FP_CONFIG | OL_DEVICE_INFO_DOUBLE_FP_CONFIG => {
            Value::U32(FULL_ARITHMETIC)
        }
        OL_DEVICE_INFO_HALF_FP_CONFIG => {
            Value::U32(if info.has_half { FULL_ARITHMETIC } else { 0 })
        }
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => Value::U32(widths.char),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT => Value::U32(widths.short),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT => Value::U32(widths.int),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG => Value::U32(widths.long),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => Value::U32(widths.float),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => Value::U32(widths.double),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => Value::U32(widths.half),
        OLX_DEVICE_INFO_SINGLE_FP_SUPPORT | OLX_DEVICE_INFO_DOUBLE_FP_SUPPORT => Value::Bool(true),
        OLX_DEVICE_INFO_HALF_FP_SUPPORT => Value::Bool(info.has_half),
        OLX_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT => Value::Bool(info.has_cooperative_launch),
        OLX_DEVICE_INFO_UUID => Value::Bytes(info.uuid.into()),
        OLX_DEVICE_INFO_MAX_GROUPS_PER_DIMENSION => Value::Dimensions(info.max_grid),
        // A platform has one driver.
        OLX_DEVICE_INFO_DRIVER_ID => Value::U32(0),
        OLX_DEVICE_INFO_FREE_MEM_SIZE => Value::U64(runtime.free_bytes(handle(device))?),
        OLX_DEVICE_INFO_CACHE_SIZE => Value::U64(info.cache_bytes),
        OLX_DEVICE_INFO_MEMORY_BUS_WIDTH => Value::U32(info.memory_bus_bits),
        OLX_DEVICE_INFO_MAX_THREADS_PER_COMPUTE_UNIT => Value::U32(info.max_unit_threads),
        OLX_DEVICE_INFO_PCI_ADDRESS => Value::U32(info.pci_address),
        OLX_DEVICE_INFO_WARP_SIZE => Value::U32(info.warp_size),
        OLX_DEVICE_INFO_ARCHITECTURE => Value::Text(&info.architecture),
        _ => return Err(unknown_enumerator(property.0, "PropName", "ol_device_info_t")),
    })
}

fn most_threads(info: &DeviceInfo) -> [u32; 3] {
    std::array::from_fn(|axis| info.max_grid[axis].saturating_mul(info.max_group[axis]))
}

pub fn context(
    runtime: &Runtime,
    context: ol_context_handle_t,
    property: olx_context_info_t,
) -> Result<Value<'_>> {
    let (platform, devices) = runtime.context_info(handle(context))?;
    Ok(match property {
        OLX_CONTEXT_INFO_NUM_DEVICES => Value::Size(devices.len()),
        OLX_CONTEXT_INFO_DEVICES => {
            Value::Bytes(devices.iter().flat_map(|it| (it.0 as usize).to_ne_bytes()).collect())
        }
        OLX_CONTEXT_INFO_PLATFORM => Value::Handle(platform),
        _ => return Err(unknown_enumerator(property.0, "PropName", "olx_context_info_t")),
    })
}

/// As [`memory`], where host memory belongs to its context and to no device.
pub fn context_memory(
    runtime: &Runtime,
    (context, at): (Handle, *const c_void),
    property: ol_mem_info_t,
) -> Result<Value<'_>> {
    let is_host = runtime.allocation_info(Some(context), at as usize)?.kind == MemoryKind::Host;
    if is_host && property == OL_MEM_INFO_DEVICE {
        let error =
            error!(InvalidArgument, "is a host allocation; OL_MEM_INFO_DEVICE expects another");
        return Err(error.about("Ptr"));
    }
    memory(runtime, (Some(context), at), property)
}

pub fn memory(
    runtime: &Runtime,
    (context, at): (Option<Handle>, *const c_void),
    property: ol_mem_info_t,
) -> Result<Value<'_>> {
    let info = runtime.allocation_info(context, at as usize)?;
    Ok(match property {
        OL_MEM_INFO_DEVICE => Value::Handle(info.device),
        OL_MEM_INFO_BASE => Value::Size(info.base),
        OL_MEM_INFO_SIZE => Value::Size(info.size),
        OL_MEM_INFO_TYPE => Value::U32(convert::alloc_type(info.kind).0),
        _ => return Err(unknown_enumerator(property.0, "PropName", "ol_mem_info_t")),
    })
}

pub fn queue(
    runtime: &Runtime,
    queue: ol_queue_handle_t,
    property: ol_queue_info_t,
) -> Result<Value<'_>> {
    match property {
        OL_QUEUE_INFO_DEVICE => runtime.queue_owners(handle(queue)).map(|it| Value::Handle(it.1)),
        OLX_QUEUE_INFO_CONTEXT => runtime.queue_owners(handle(queue)).map(|it| Value::Handle(it.0)),
        OL_QUEUE_INFO_EMPTY => runtime.queue_is_idle(handle(queue)).map(Value::Bool),
        _ => Err(unknown_enumerator(property.0, "PropName", "ol_queue_info_t")),
    }
}

pub fn event(
    runtime: &Runtime,
    event: ol_event_handle_t,
    property: ol_event_info_t,
) -> Result<Value<'_>> {
    match property {
        OL_EVENT_INFO_QUEUE => runtime.event_queue(handle(event)).map(Value::Handle),
        OL_EVENT_INFO_IS_COMPLETE => runtime.event_is_complete(handle(event)).map(Value::Bool),
        _ => Err(unknown_enumerator(property.0, "PropName", "ol_event_info_t")),
    }
}

pub fn symbol(
    runtime: &Runtime,
    symbol: ol_symbol_handle_t,
    property: ol_symbol_info_t,
) -> Result<Value<'_>> {
    use SymbolItem::{Kernel, Variable};
    let info = runtime.symbol_info(handle(symbol))?;
    let text = |text: String| Value::Bytes([text.as_bytes(), &[0]].concat());
    let array = |parameters: Vec<Parameter>, part: fn(&Parameter) -> usize| {
        Value::Bytes(parameters.iter().flat_map(|it| part(it).to_ne_bytes()).collect())
    };
    Ok(match (property, info.item) {
        (OL_SYMBOL_INFO_KIND, Kernel(..)) => Value::U32(OL_SYMBOL_KIND_KERNEL.0),
        (OL_SYMBOL_INFO_KIND, Variable(_)) => Value::U32(OL_SYMBOL_KIND_GLOBAL_VARIABLE.0),
        (OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, Variable(global)) => Value::Size(global.address),
        (OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, Variable(global)) => Value::Size(global.size),
        (OLX_SYMBOL_INFO_NAME, _) => text(info.name),
        (OLX_SYMBOL_INFO_SOURCE_NAME, _) => text(info.source_name),
        (OLX_SYMBOL_INFO_KERNEL_PARAMETER_OFFSETS, Kernel(_, all)) => array(all, |it| it.offset),
        (OLX_SYMBOL_INFO_KERNEL_PARAMETER_SIZES, Kernel(_, all)) => array(all, |it| it.size),
        (OLX_SYMBOL_INFO_KERNEL_STATIC_SHARED_SIZE, Kernel(it, _)) => {
            Value::Size(it.static_shared_bytes)
        }
        (OLX_SYMBOL_INFO_KERNEL_MAX_GROUP_SIZE, Kernel(it, _)) => Value::U32(it.max_group_threads),
        (OLX_SYMBOL_INFO_KERNEL_EXECUTOR, Kernel(it, _)) => Value::Text(match it.executor {
            Executor::Native => "native",
            Executor::Vector => "vector",
            Executor::Reference => "reference",
            Executor::Function => "function",
        }),
        (_, item) => {
            let Some(name) = property.name() else {
                return Err(unknown_enumerator(property.0, "PropName", "ol_symbol_info_t"));
            };
            return Err(match item {
                Kernel(..) => error!(SymbolKind, "is a kernel; {name} expects a global variable"),
                Variable(_) => error!(SymbolKind, "is a global variable; {name} expects a kernel"),
            }
            .about("Symbol"));
        }
    })
}
