//! Device memory that file descriptors stand for: virtual memory, and a graphics API's.

use crate::context::PrimaryContext;
use crate::driver::ffi::*;
use crate::driver::{Driver, Outcome, is_fatal, zeroed};
use crate::memory::Heap;
use offload_gpu::duplicate;
use offload_hal::{Error, Exported, Memory, Result, error};
use std::ffi::c_int;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};
use std::ptr;
use std::sync::Arc;

/// Virtual memory. Dropping it undoes as many of the steps that make it as were taken.
pub(crate) struct Mapping {
    context: Arc<PrimaryContext>,
    memory: CUmemGenericAllocationHandle,
    size: usize,
    /// Zero until it is reserved.
    address: CUdeviceptr,
    is_mapped: bool,
}

/// The same, for memory that was made here. The driver does not export what it has imported.
pub(crate) struct Exportable(Mapping);

/// A graphics API's memory.
pub(crate) struct External {
    context: Arc<PrimaryContext>,
    memory: CUexternalMemory,
    /// Zero until it is mapped.
    address: CUdeviceptr,
}

fn properties(ordinal: c_int) -> CUmemAllocationProp {
    CUmemAllocationProp {
        type_: CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        location: CUmemLocation { type_: CU_MEM_LOCATION_TYPE_DEVICE, id: ordinal },
        ..zeroed()
    }
}

/// The size in whole granules, unless that overflows.
fn rounded(context: &PrimaryContext, ordinal: c_int, size: usize) -> Result<Option<usize>> {
    let (mut granule, least) = (0, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    // SAFETY: the driver reads the properties and writes one size.
    context.enter(|cu| unsafe {
        cu.cuMemGetAllocationGranularity(&mut granule, &properties(ordinal), least)
    })?;
    Ok(size.checked_next_multiple_of(granule))
}

/// Makes a call that fails if what the program has passed is wrong, which `blame` puts into words.
/// Drivers differ in the status that they give for that.
fn judge(
    context: &PrimaryContext,
    call: impl FnOnce(&Driver) -> Outcome,
    blame: impl FnOnce(String) -> Error,
) -> Result {
    context.enter(|cu| Ok(call(cu)))?.map_err(|failure| {
        match is_fatal(failure) || failure.status == CUDA_ERROR_OUT_OF_MEMORY {
            true => context.error(failure),
            false => blame(context.driver.explain(failure)),
        }
    })
}

pub(crate) fn too_large(size: usize, cause: &str) -> Error {
    error!(InvalidSize, "is {size}; expected the size that the memory was allocated with ({cause})")
        .about("Size")
}

impl Exportable {
    pub(crate) fn allocate(heap: &Arc<Heap>, ordinal: c_int, size: usize) -> Result<Self> {
        let size = rounded(&heap.driver, ordinal, size)?
            .ok_or_else(|| error!(OutOfResources, "no GPU has {size} bytes of memory"))?;
        let memory = heap.with_room(|| {
            heap.driver.obtain(size, |cu| {
                let mut memory = 0;
                // SAFETY: the driver reads the properties and writes one handle.
                unsafe { cu.cuMemCreate(&mut memory, size, &properties(ordinal), 0) }
                    .map(|()| memory)
            })
        })?;
        let blame = |cause| error!(BackendFailure, "the CUDA driver reported {cause}");
        Mapping::new(&heap.driver, memory, size).map(ordinal, blame).map(Self)
    }
}

impl Mapping {
    fn new(
        context: &Arc<PrimaryContext>,
        memory: CUmemGenericAllocationHandle,
        size: usize,
    ) -> Self {
        Self { context: Arc::clone(context), memory, size, address: 0, is_mapped: false }
    }

    pub(crate) fn import(
        context: &Arc<PrimaryContext>,
        ordinal: c_int,
        descriptor: BorrowedFd<'_>,
        size: usize,
    ) -> Result<Self> {
        let number = descriptor.as_raw_fd();
        let wrong = |cause: &str| {
            let error = error!(
                InvalidArgument,
                "{number} is not what olxMemExport gives for this GPU; expected that ({cause})"
            );
            error.about("Descriptor")
        };
        let whole = rounded(context, ordinal, size)?.ok_or_else(|| too_large(size, "too large"))?;
        let (mut memory, kind) = (0, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
        let value = ptr::without_provenance_mut(number as usize);
        judge(
            context,
            // SAFETY: the driver writes one handle, and takes the descriptor in place of a pointer.
            |cu| unsafe { cu.cuMemImportFromShareableHandle(&mut memory, value, kind) },
            |cause| wrong(&cause),
        )?;
        let (mapping, mut found) =
            (Self::new(context, memory, whole), zeroed::<CUmemAllocationProp>());
        // SAFETY: the driver writes the properties.
        context.enter(|cu| unsafe {
            let found = &raw mut found;
            cu.cuMemGetAllocationPropertiesFromHandle(found, memory)
        })?;
        if (found.location.type_, found.location.id) != (CU_MEM_LOCATION_TYPE_DEVICE, ordinal) {
            return Err(wrong("it is another device's"));
        }
        mapping.map(ordinal, |cause| too_large(size, &cause))
    }

    /// Gives the memory an address. `blame` is for a size that is not the memory's.
    fn map(mut self, ordinal: c_int, blame: impl FnOnce(String) -> Error) -> Result<Self> {
        let Self { ref context, memory, size, .. } = self;
        let location = properties(ordinal).location;
        let access = CUmemAccessDesc { location, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
        // SAFETY: the driver writes one address and reads one description. The range is new.
        unsafe {
            context.enter(|cu| cu.cuMemAddressReserve(&mut self.address, size, 0, 0, 0))?;
            judge(context, |cu| cu.cuMemMap(self.address, size, 0, memory, 0), blame)?;
            self.is_mapped = true;
            context.enter(|cu| cu.cuMemSetAccess(self.address, size, &access, 1))?;
        }
        Ok(self)
    }
}

impl Memory for Mapping {
    fn address(&self) -> usize {
        self.address as usize
    }

    fn may_wait_for_device(&self) -> bool {
        true
    }

    fn drop_without_waiting(self: Box<Self>) {
        Arc::clone(&self.context.releaser).add(self);
    }
}

impl Memory for Exportable {
    fn address(&self) -> usize {
        self.0.address()
    }

    fn may_wait_for_device(&self) -> bool {
        true
    }

    fn drop_without_waiting(self: Box<Self>) {
        Arc::clone(&self.0.context.releaser).add(self);
    }

    fn export(&self) -> Result<Exported> {
        let Mapping { ref context, memory, size, .. } = self.0;
        let (mut number, kind) = (-1, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
        // SAFETY: the driver writes one integer, which is a new descriptor.
        let made = unsafe {
            let out = (&raw mut number).cast();
            context.enter(|cu| cu.cuMemExportToShareableHandle(out, memory, kind, 0))?;
            OwnedFd::from_raw_fd(number)
        };
        // The driver does not say that its own is closed on `exec`.
        Ok(Exported { descriptor: duplicate(&made)?, size })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let Self { ref context, memory, size, address, is_mapped } = *self;
        // SAFETY: each call undoes one that succeeded, and no work uses the memory any more.
        unsafe {
            if is_mapped {
                context.release(|cu| cu.cuMemUnmap(address, size));
            }
            if address != 0 {
                context.release(|cu| cu.cuMemAddressFree(address, size));
            }
            context.release(|cu| cu.cuMemRelease(memory));
        }
    }
}

impl External {
    pub(crate) fn import(
        context: &Arc<PrimaryContext>,
        descriptor: BorrowedFd<'_>,
        size: usize,
        is_dedicated: bool,
    ) -> Result<Self> {
        let (given, mut memory) = (duplicate(descriptor)?, CUexternalMemory::default());
        let mut handle = zeroed::<CUDA_EXTERNAL_MEMORY_HANDLE_DESC>().handle;
        handle.fd = given.as_raw_fd();
        let description = CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
            type_: CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            handle,
            size: size as u64,
            flags: if is_dedicated { CUDA_EXTERNAL_MEMORY_DEDICATED } else { 0 },
            ..zeroed()
        };
        let blame = |cause| {
            let error = error!(
                InvalidArgument,
                "{} is not {size} bytes that Vulkan exported for this GPU as {}; expected that ({cause})",
                descriptor.as_raw_fd(),
                if is_dedicated { "a dedicated allocation" } else { "no dedicated allocation" }
            );
            error.about("Descriptor")
        };
        judge(
            context,
            // SAFETY: the driver reads the description and writes one handle.
            |cu| unsafe { cu.cuImportExternalMemory(&mut memory, &description) },
            blame,
        )?;
        // The driver has taken the descriptor.
        let _ = given.into_raw_fd();

        let mut external = Self { context: Arc::clone(context), memory, address: 0 };
        let buffer = CUDA_EXTERNAL_MEMORY_BUFFER_DESC { size: size as u64, ..zeroed() };
        judge(
            context,
            // SAFETY: the driver reads the description and writes one address.
            |cu| unsafe {
                cu.cuExternalMemoryGetMappedBuffer(&mut external.address, memory, &buffer)
            },
            |cause| too_large(size, &cause),
        )?;
        Ok(external)
    }
}

impl Memory for External {
    fn address(&self) -> usize {
        self.address as usize
    }

    fn may_wait_for_device(&self) -> bool {
        true
    }

    fn drop_without_waiting(self: Box<Self>) {
        Arc::clone(&self.context.releaser).add(self);
    }
}

impl Drop for External {
    fn drop(&mut self) {
        // SAFETY: each call undoes one that succeeded, and no work uses the memory any more.
        unsafe {
            if self.address != 0 {
                self.context.release(|cu| cu.cuMemFree_v2(self.address));
            }
            self.context.release(|cu| cu.cuDestroyExternalMemory(self.memory));
        }
    }
}
