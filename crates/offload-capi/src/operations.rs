//! The operations that tools can watch and that several API functions share: each says what it is,
//! and calls the core.

use crate::arg::Out;
use crate::convert::{c_handle, handle};
use crate::{BACKENDS, entry, reserve, tools};
use offload_core::tools::{Call, Operation, Outcome};
use offload_core::{Arguments, Handle, HostCopies, Pointer, Runtime, with_runtime};
use offload_hal::{Family, MemoryKind, Result, Shape, SymbolKind};
use offload_sys::*;
use std::ffi::c_void;

/// [`with_runtime`], for a call that makes something or adds work, and so needs memory.
#[inline]
pub fn allocating<R>(call: impl FnOnce(&Runtime) -> Result<R>) -> Result<R> {
    with_runtime(|runtime| reserve::require_room().and_then(|()| call(runtime)))
}

/// [`with_runtime`], for an operation that tools are told of. `describe` adds its operands.
#[inline]
pub fn observed<R: Outcome>(
    operation: Operation,
    describe: impl FnOnce(Call) -> Call,
    run: impl FnOnce(&Runtime) -> Result<R>,
) -> Result<R> {
    with_runtime(|runtime| runtime.observe(|| describe(tools::call(operation)), || run(runtime)))
}

/// [`observed`] and [`allocating`].
#[inline]
pub fn observed_allocating<R: Outcome>(
    operation: Operation,
    describe: impl FnOnce(Call) -> Call,
    run: impl FnOnce(&Runtime) -> Result<R>,
) -> Result<R> {
    allocating(|runtime| runtime.observe(|| describe(tools::call(operation)), || run(runtime)))
}

/// An empty list chooses every backend.
pub fn init(chosen: &[ol_platform_backend_t]) -> Result {
    reserve::require_room()?;
    if !offload_core::is_initialized() {
        entry::read_settings();
    }
    let is_chosen = |it: &Family| chosen.is_empty() || chosen.iter().any(|id| id.0 == it.id);
    if offload_core::init(&BACKENDS, &is_chosen)? {
        tools::start().inspect_err(|_| _ = offload_core::shut_down())?;
    }
    Ok(())
}

/// Visits what `list` gives for each index in turn, so that stopping early starts no more backends.
pub fn iterate(
    list: impl Fn(&Runtime, usize) -> Result<Option<Vec<Handle>>>,
    mut visit: impl FnMut(Handle) -> bool,
) -> Result {
    for index in 0.. {
        // The callback runs outside the runtime, since it may even shut it down.
        let handles = allocating(|runtime| list(runtime, index))?;
        if !handles.is_some_and(|handles| handles.into_iter().all(&mut visit)) {
            break;
        }
    }
    Ok(())
}

pub fn iterate_symbols(
    program: Handle,
    kinds: &[SymbolKind],
    mut visit: impl FnMut(Handle) -> bool,
) -> Result {
    for &kind in kinds {
        for name in allocating(|runtime| runtime.symbol_names(program, kind))? {
            if !visit(allocating(|runtime| runtime.symbol(program, name.as_bytes(), kind))?) {
                return Ok(());
            }
        }
    }
    Ok(())
}

#[inline]
pub fn allocate(
    context: Option<Handle>,
    device: ol_device_handle_t,
    kind: MemoryKind,
    [size, alignment]: [usize; 2],
    out: Out<*mut c_void>,
) -> Result {
    let device = handle(device);
    allocate_with(device, size, out, |it| it.allocate(context, device, kind, size, alignment))
}

#[inline]
pub fn free(context: Option<Handle>, address: usize) -> Result {
    observed(Operation::Free, |it| Call { address, ..it }, |it| it.free(context, address))
}

#[inline]
pub fn allocate_with(
    device: Handle,
    size: usize,
    out: Out<*mut c_void>,
    run: impl FnOnce(&Runtime) -> Result<usize>,
) -> Result {
    observed_allocating(Operation::Allocate, |it| Call { device, size, ..it }, run)
        .map(|at| out.set(at as _))
}

pub fn register(device: Handle, address: usize, size: usize, pinned: bool) -> Result<usize> {
    let describe = |it| Call { device, address, size, ..it };
    observed_allocating(Operation::Register, describe, |runtime| {
        runtime.register(device, address, size, pinned)
    })
}

pub fn unregister(device: Handle, address: usize) -> Result {
    let describe = |it| Call { device, address, ..it };
    observed(Operation::Unregister, describe, |runtime| runtime.unregister(device, address))
}

pub fn create_queue(
    context: Option<Handle>,
    device: Handle,
    out: Out<ol_queue_handle_t>,
) -> Result {
    let describe = |it| Call { device, ..it };
    observed_allocating(Operation::QueueCreate, describe, |it| it.create_queue(context, device))
        .map(|queue| out.set(c_handle(queue)))
}

pub fn create_program(
    context: Option<Handle>,
    device: Handle,
    image: &[u8],
    out: Out<ol_program_handle_t>,
) -> Result {
    let describe = |it| Call { device, source: image.as_ptr() as usize, size: image.len(), ..it };
    observed_allocating(Operation::ProgramLoad, describe, |it| {
        it.create_program(context, device, image)
    })
    .map(|program| out.set(c_handle(program)))
}

#[inline]
pub fn create_event(queue: Handle, is_timed: bool, out: Out<ol_event_handle_t>) -> Result {
    observed_allocating(
        Operation::EventCreate,
        |it| Call { queue, ..it },
        |it| it.create_event(queue, is_timed),
    )
    .map(|event| out.set(c_handle(event)))
}

/// # Safety
///
/// The caller's own memory must stay valid until the copy has finished.
#[inline]
pub unsafe fn copy(
    queue: Handle,
    [to, from]: [Pointer; 2],
    size: usize,
    rule: HostCopies,
) -> Result {
    let describe = |it| Call { queue, address: to.address, source: from.address, size, ..it };
    // SAFETY: the caller gives the same guarantee.
    observed_allocating(Operation::Copy, describe, |it| unsafe {
        it.copy(queue, [to, from], size, rule)
    })
}

/// # Safety
///
/// The kernel must be sound for these arguments.
#[inline]
pub unsafe fn launch(handles: [Handle; 3], arguments: &mut impl Arguments, shape: Shape) -> Result {
    let [queue, device, kernel] = handles;
    let describe = |it| Call { queue, device, kernel, shape: Some(shape), ..it };
    // SAFETY: the caller gives the same guarantee.
    observed_allocating(Operation::Launch, describe, |it| unsafe {
        it.launch(handles, arguments, shape)
    })
}
