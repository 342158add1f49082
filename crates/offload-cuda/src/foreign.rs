//! What the driver knows about memory that someone else has allocated.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome};
use offload_hal::{MemoryKind, Result};
use std::ffi::{c_int, c_uint, c_void};
use std::ops::Range;

/// What the driver knows about an address. It is all zeros for one that it does not know.
#[derive(Default)]
pub(crate) struct Pointer {
    pub(crate) memory_type: c_uint,
    is_managed: c_uint,
    ordinal: c_int,
    /// Null for virtual memory and for memory from a pool, which belong to no context.
    context: CUcontext,
    pub(crate) range: Range<usize>,
}

impl Pointer {
    pub(crate) fn query(cu: &Driver, address: usize) -> Outcome<Self> {
        let (mut found, mut size) = (Self::default(), 0usize);
        let mut attributes = [
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            CU_POINTER_ATTRIBUTE_IS_MANAGED,
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CU_POINTER_ATTRIBUTE_CONTEXT,
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut values: [*mut c_void; 6] = [
            (&raw mut found.memory_type).cast(),
            (&raw mut found.is_managed).cast(),
            (&raw mut found.ordinal).cast(),
            (&raw mut found.context).cast(),
            (&raw mut found.range.start).cast(),
            (&raw mut size).cast(),
        ];
        // SAFETY: each of the six values has the type of its attribute.
        unsafe {
            cu.cuPointerGetAttributes(6, attributes.as_mut_ptr(), values.as_mut_ptr(), address as _)
        }?;
        found.range.end = found.range.start.saturating_add(size);
        Ok(found)
    }

    /// The allocation that holds a whole range, if there is one that the context can use.
    pub(crate) fn containing(
        context: &PrimaryContext,
        address: usize,
        size: usize,
    ) -> Result<Option<Self>> {
        context.enter(|cu| {
            let first = Self::query(cu, address)?;
            let is_usable = first.kind() != MemoryKind::Device
                || [CUcontext::default(), context.handle].contains(&first.context);
            // The range of virtual memory is its reservation, of which only a part may be mapped.
            let holds = first.memory_type != 0
                && size <= first.range.end.saturating_sub(address)
                && Self::query(cu, address + size.max(1) - 1)?.memory_type == first.memory_type;
            Ok((is_usable && holds).then_some(first))
        })
    }

    pub(crate) fn kind(&self) -> MemoryKind {
        match self.memory_type {
            _ if self.is_managed != 0 => MemoryKind::Managed,
            CU_MEMORYTYPE_HOST => MemoryKind::Host,
            _ => MemoryKind::Device,
        }
    }

    /// Whether it is device or managed memory that was allocated for that device.
    pub(crate) fn is_on(&self, ordinal: c_int) -> bool {
        self.kind() != MemoryKind::Host && self.ordinal == ordinal
    }
}
