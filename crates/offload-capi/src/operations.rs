//! The operations that tools can watch and that several API functions share: each says what it is,
//! and calls the core.

use crate::arg::Out;
use crate::convert::{self, c_handle};
use crate::{BACKENDS, entry, reserve, tools};
use offload_core::tools::{Call, Operation, Outcome};
use offload_core::{Arguments, Handle, Pointer, Recent, Runtime, with_recent, with_runtime};
use offload_hal::{Result, Shape};
use offload_sys::*;
use std::ffi::c_void;

/// [`with_runtime`], for a call that makes something or adds work, and so needs memory.
#[inline]
pub fn growing<R>(call: impl FnOnce(&Runtime) -> Result<R>) -> Result<R> {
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

/// [`observed`] and [`growing`].
#[inline]
pub fn making<R: Outcome>(
    operation: Operation,
    describe: impl FnOnce(Call) -> Call,
    run: impl FnOnce(&Runtime) -> Result<R>,
) -> Result<R> {
    growing(|runtime| runtime.observe(|| describe(tools::call(operation)), || run(runtime)))
}

/// [`making`], for a call that is worth remembering unless it has no queue, and so waits.
#[inline]
fn submitting(
    operation: Operation,
    queue: Handle,
    describe: impl FnOnce(Call) -> Call,
    run: impl FnOnce(&Runtime, Option<&mut Recent>) -> Result,
) -> Result {
    with_recent(queue.0 != 0, |runtime, recent| {
        reserve::require_room()?;
        runtime
            .observe(|| describe(Call { queue, ..tools::call(operation) }), || run(runtime, recent))
    })
}

/// An empty list chooses every backend.
pub fn init(chosen: &[ol_platform_backend_t]) -> Result {
    reserve::require_room()?;
    if !offload_core::is_initialized() {
        entry::read_settings();
    }
    let is_chosen = |kind| chosen.is_empty() || chosen.contains(&convert::backend(kind));
    if offload_core::init(BACKENDS, &is_chosen)? {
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
        let handles = growing(|runtime| list(runtime, index))?;
        if !handles.is_some_and(|handles| handles.into_iter().all(&mut visit)) {
            break;
        }
    }
    Ok(())
}

#[inline]
pub fn allocate(
    device: Handle,
    size: usize,
    out: Out<*mut c_void>,
    run: impl FnOnce(&Runtime) -> Result<usize>,
) -> Result {
    making(Operation::Allocate, |it| Call { device, size, ..it }, run).map(|at| out.set(at as _))
}

pub fn register(device: Handle, address: usize, size: usize, pinned: bool) -> Result<usize> {
    let describe = |it| Call { device, address, size, ..it };
    making(Operation::Register, describe, |runtime| runtime.register(device, address, size, pinned))
}

pub fn unregister(device: Handle, address: usize) -> Result {
    let describe = |it| Call { device, address, ..it };
    observed(Operation::Unregister, describe, |runtime| runtime.unregister(device, address))
}

#[inline]
pub fn create_event(queue: Handle, is_timed: bool, out: Out<ol_event_handle_t>) -> Result {
    let describe = |it| Call { queue, ..it };
    making(Operation::EventCreate, describe, |runtime| runtime.create_event(queue, is_timed))
        .map(|event| out.set(c_handle(event)))
}

/// # Safety
///
/// The caller's own memory must stay valid until the copy has finished.
#[inline]
pub unsafe fn copy(queue: Handle, to: Pointer, from: Pointer, size: usize) -> Result {
    let describe = |it| Call { address: to.address, source: from.address, size, ..it };
    // SAFETY: the caller gives the same guarantee.
    submitting(Operation::Copy, queue, describe, |runtime, recent| unsafe {
        runtime.copy(recent, queue, to, from, size)
    })
}

/// # Safety
///
/// The kernel must be sound for these arguments.
#[inline]
pub unsafe fn launch(
    handles @ [queue, device, kernel]: [Handle; 3],
    arguments: &mut impl Arguments,
    shape: Shape,
) -> Result {
    let describe = |it| Call { device, kernel, shape: Some(shape), ..it };
    // SAFETY: the caller gives the same guarantee.
    submitting(Operation::Launch, queue, describe, |runtime, recent| unsafe {
        runtime.launch(recent, handles, arguments, shape)
    })
}
