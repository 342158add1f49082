//! A `cublasHandle_t`'s settings, and the copies that need no handle.

use crate::operand::Address;
use crate::status::{INVALID_VALUE, MAPPING_ERROR, NOT_INITIALIZED, given, not_negative};
use crate::tasks::Queue;
use offload_cudalib::runtime::{self, Stream};
use offload_cudalib::{Failure, Handle, Handles, Result, require};
use std::ffi::c_int;

pub static CONTEXTS: Handles<Context> = Handles::new("cublasCreate", NOT_INITIALIZED);

/// The last three are hints.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub stream: Stream,
    pub pointer_mode: c_int,
    pub math_mode: c_int,
    pub atomics_mode: c_int,
    pub sm_count: c_int,
}

/// Works on any device and without OpenBLAS, since programs make handles that they may never use.
pub fn create(place: Option<&mut Handle>) -> Result {
    CONTEXTS.create(place, || {
        runtime::current_device().map_err(|cause| Failure::new(NOT_INITIALIZED, cause))?;
        Ok(Context::default())
    })
}

pub fn queue(handle: Handle) -> Result<Queue> {
    let context = CONTEXTS.get(handle)?;
    Queue::new(context.stream, context.pointer_mode == 1)
}

pub fn get<T>(handle: Handle, place: Option<&mut T>, read: fn(Context) -> T) -> Result {
    let context = CONTEXTS.get(handle)?;
    given(place, "the result's address").map(|place| *place = read(context))
}

pub fn set(
    handle: Handle,
    value: c_int,
    is_valid: bool,
    field: fn(&mut Context) -> &mut c_int,
) -> Result {
    CONTEXTS.with(handle, |context| {
        require!(is_valid, INVALID_VALUE, "the value is {value}; expected one that cuBLAS lists");
        *field(context) = value;
        Ok(())
    })
}

/// Tasks have memory of their own, so a workspace is only checked.
pub fn set_workspace(handle: Handle, Address(workspace): Address) -> Result {
    CONTEXTS.get(handle)?;
    require!(
        workspace.is_multiple_of(256),
        INVALID_VALUE,
        "workspace is {workspace:#x}; expected a multiple of 256"
    );
    Ok(())
}

/// Copies a matrix. Each side is an address and a leading dimension. A vector is a matrix of one row.
pub fn copy(
    [rows, columns, element_size]: [c_int; 3],
    from: (Address, c_int),
    to: (Address, c_int),
    stream: Option<Stream>,
) -> Result {
    not_negative(&[("rows", rows), ("the count of columns or elements", columns)])?;
    let (ld, least) = (from.1.min(to.1), if columns > 1 { rows.max(1) } else { 1 });
    require!(element_size > 0, INVALID_VALUE, "elemSize is {element_size}; expected at least 1");
    require!(ld >= least, INVALID_VALUE, "a spacing is {ld}; expected at least {least}");
    let bytes = |elements: c_int| elements as usize * element_size as usize;
    let (mut width, mut height) = (bytes(rows), columns as usize);
    if from.1 == rows && to.1 == rows {
        (width, height) = (width.saturating_mul(height), 1);
    }
    let side = |(Address(address), ld)| (address, bytes(ld).max(width));
    // SAFETY: the program vouches for both matrices.
    unsafe { runtime::copy_rows(side(to), side(from), [width, height], stream) }
        .map_err(|cause| Failure::new(MAPPING_ERROR, cause))
}
