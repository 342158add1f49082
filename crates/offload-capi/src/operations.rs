//! The operations that tools can watch and that several API functions share: each says what it is,
//! and calls the core.

use crate::arg::Out;
use crate::convert::{self, c_handle};
use crate::{BACKENDS, entry, reserve, tools};
use offload_core::tools::{Call, Operation, Outcome};
use offload_core::{
    Arguments, BRIEF_COPY_BYTES, Handle, Pointer, Recent, Runtime, again, with_recent, with_runtime,
};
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

/// [`making`], for a call that is worth remembering, unless it has no queue and so waits for work
/// that is not `brief`.
#[inline]
fn submitting<R: Outcome>(
    operation: Operation,
    queue: Handle,
    is_brief: bool,
    describe: impl FnOnce(Call) -> Call,
    run: impl FnOnce(&Runtime, Option<&mut Recent>) -> Result<R>,
) -> Result<R> {
    with_recent(queue.0 != 0 || is_brief, |runtime, recent| {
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

/// [`again`], for a call that needs memory.
#[inline(always)]
fn growing_again<R>(call: impl FnOnce(&Runtime, &mut Recent) -> Option<R>) -> Option<R> {
    if reserve::is_drawn_on() { None } else { again(call) }
}

// Each of the calls below first tries the way that takes no lookup, and keeps the other out of line.

#[inline(always)]
pub fn create_event(queue: Handle, is_timed: bool, out: Out<ol_event_handle_t>) -> Result {
    #[cold]
    #[inline(never)]
    fn in_full(queue: Handle, is_timed: bool) -> Result<Handle> {
        submitting(
            Operation::EventCreate,
            queue,
            false,
            |it| it,
            |runtime, recent| runtime.create_event(recent, queue, is_timed),
        )
    }
    let made = if is_timed {
        None
    } else {
        growing_again(
            #[inline(always)]
            move |it, recent| it.create_event_again(recent, queue),
        )
    };
    made.unwrap_or_else(|| in_full(queue, is_timed)).map(|event| out.set(c_handle(event)))
}

#[inline(always)]
pub fn destroy_event(event: Handle) -> Result {
    #[cold]
    #[inline(never)]
    fn in_full(event: Handle) -> Result {
        observed(Operation::EventDestroy, |it| Call { event, ..it }, |it| it.destroy_event(event))
    }
    again(
        #[inline(always)]
        move |it, recent| Some(it.destroy_event_for_reuse(recent, event)),
    )
    .unwrap_or_else(|| in_full(event))
}

/// # Safety
///
/// The caller's own memory must stay valid until the copy has finished.
#[inline(always)]
pub unsafe fn copy(queue: Handle, to: Pointer, from: Pointer, size: usize) -> Result {
    #[cold]
    #[inline(never)]
    unsafe fn in_full(queue: Handle, [to, from]: [Pointer; 2], size: usize) -> Result {
        let describe = |it| Call { address: to.address, source: from.address, size, ..it };
        // SAFETY: the caller gives the same guarantee.
        submitting(
            Operation::Copy,
            queue,
            size <= BRIEF_COPY_BYTES,
            describe,
            |runtime, recent| unsafe { runtime.copy(recent, queue, [to, from], size) },
        )
    }
    // SAFETY: the caller gives the same guarantee.
    unsafe {
        growing_again(
            #[inline(always)]
            move |it, recent| it.copy_again(recent, queue, [to, from], size),
        )
        .unwrap_or_else(move || in_full(queue, [to, from], size))
    }
}

/// # Safety
///
/// The kernel must be sound for these arguments.
#[inline(always)]
pub unsafe fn launch(handles: [Handle; 3], arguments: &mut impl Arguments, shape: Shape) -> Result {
    #[cold]
    #[inline(never)]
    unsafe fn in_full(
        queue: Handle,
        device: Handle,
        kernel: Handle,
        arguments: &mut impl Arguments,
        &shape: &Shape,
    ) -> Result {
        let describe = |it| Call { device, kernel, shape: Some(shape), ..it };
        // SAFETY: the caller gives the same guarantee.
        submitting(Operation::Launch, queue, false, describe, |runtime, recent| unsafe {
            runtime.launch(recent, [queue, device, kernel], arguments, shape)
        })
    }
    let [queue, device, kernel] = handles;
    // SAFETY: the caller gives the same guarantee.
    unsafe {
        growing_again(
            #[inline(always)]
            |it, recent| it.launch_again(recent, handles, arguments, &shape),
        )
        .unwrap_or_else(|| in_full(queue, device, kernel, arguments, &shape))
    }
}
