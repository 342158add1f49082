//! The routines that copy and fill device memory, at once or in a task.

use crate::abi::{self, Dependence, FAILURE};
use crate::rect::{Axis, Shape};
use crate::report::{Result, error};
use crate::routine::{BoxCopy, Memory, attempt};
use crate::{libomp, ompt};
use std::ffi::c_int;

/// An `omp_depend_t`. The record before its first holds their number.
type DependObject = *const Dependence;

/// Runs `work` in a target task that depends on `count` objects.
unsafe fn later(
    routine: &'static str,
    count: c_int,
    objects: *const DependObject,
    work: impl FnOnce() -> Result + Send + 'static,
) -> Result {
    // SAFETY: the list has that many objects.
    let objects = unsafe { abi::array(objects, count) };
    if objects.len() as c_int != count || objects.iter().any(|object| object.is_null()) {
        return Err(error!("depobj_list does not hold {count} initialized objects"));
    }
    // SAFETY: clang's `depobj` made each.
    let records = |&first: &DependObject| unsafe { abi::array(first, (*first.sub(1)).address) };
    let caller = ompt::caller();
    libomp::defer(objects.iter().flat_map(records).copied().collect(), move || {
        ompt::set_caller(caller);
        attempt(routine, (), work);
    });
    Ok(())
}

/// The destination's and then the source's of something.
type Pair<T> = [T; 2];

fn line(
    addresses: Pair<usize>,
    size: usize,
    offsets: Pair<usize>,
    devices: Pair<c_int>,
) -> Result<BoxCopy> {
    // Null will do for an empty copy.
    let side = |name, at: usize| {
        Memory::new(name, addresses[at].max((size == 0).into()), offsets[at], size, devices[at])
    };
    Ok(BoxCopy { to: side("dst", 0)?, from: side("src", 1)?, shape: Shape::new(Vec::new(), size) })
}

pub unsafe extern "C" fn copy(
    to: usize,
    from: usize,
    size: usize,
    to_offset: usize,
    from_offset: usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    attempt("omp_target_memcpy", FAILURE, || {
        let copy = line([to, from], size, [to_offset, from_offset], [to_device, from_device])?;
        // SAFETY: both ranges are valid.
        unsafe { copy.run() }.map(|()| 0)
    })
}

pub unsafe extern "C" fn copy_later(
    to: usize,
    from: usize,
    size: usize,
    to_offset: usize,
    from_offset: usize,
    to_device: c_int,
    from_device: c_int,
    count: c_int,
    objects: *const DependObject,
) -> c_int {
    const ROUTINE: &str = "omp_target_memcpy_async";
    attempt(ROUTINE, FAILURE, || {
        let copy = line([to, from], size, [to_offset, from_offset], [to_device, from_device])?;
        // SAFETY: the objects are valid now, and both ranges until the task has run.
        unsafe { later(ROUTINE, count, objects, move || copy.run()) }.map(|()| 0)
    })
}

/// Makes the copy of a box, and has `start` run it. With two nulls it gives the highest rank.
unsafe fn with_box(
    addresses: Pair<usize>,
    element: usize,
    rank: c_int,
    volume: *const usize,
    offsets: Pair<*const usize>,
    extents: Pair<*const usize>,
    devices: Pair<c_int>,
    start: impl FnOnce(BoxCopy) -> Result,
) -> Result<c_int> {
    if addresses == [0, 0] {
        return Ok(c_int::MAX);
    }
    let arrays = [volume, offsets[0], offsets[1], extents[0], extents[1]];
    if element == 0 || rank < 1 || arrays.iter().any(|array| array.is_null()) {
        return Err(error!("element_size or num_dims is below 1, or one of the arrays is null"));
    }
    // SAFETY: each array has `rank` entries.
    let [volume, arrays @ ..] = arrays.map(|array| unsafe { abi::array(array, rank) });
    let (names, mut axes) = (["dst", "src"], Vec::new());
    let (mut strides, mut starts) = ([element; 2], [0; 2]);
    for (dimension, &count) in volume.iter().enumerate().rev() {
        axes.push(Axis { count, strides: [strides[1], strides[0]] });
        for (side, name) in names.into_iter().enumerate() {
            let (offset, extent) = (arrays[side][dimension], arrays[2 + side][dimension]);
            let fits = offset.checked_add(count).is_some_and(|end| end <= extent);
            let Some(outer) = strides[side].checked_mul(extent).filter(|_| fits) else {
                return Err(error!(
                    "{count} elements from {offset} do not fit dimension {dimension} of {name}, \
                     which has {extent}"
                ));
            };
            starts[side] = (offset * strides[side]).saturating_add(starts[side]);
            strides[side] = outer;
        }
    }
    axes.reverse();
    let side = |at: usize| {
        let span = |axis: &Axis| Some(axis.count.checked_sub(1)? * axis.strides[1 - at]);
        let size = axes.iter().map(span).sum::<Option<usize>>().map_or(0, |it| it + element);
        Memory::new(names[at], addresses[at], starts[at], size, devices[at])
    };
    start(BoxCopy { to: side(0)?, from: side(1)?, shape: Shape::new(axes, element) }).map(|()| 0)
}

pub unsafe extern "C" fn copy_box(
    to: usize,
    from: usize,
    element: usize,
    rank: c_int,
    volume: *const usize,
    to_offsets: *const usize,
    from_offsets: *const usize,
    to_extents: *const usize,
    from_extents: *const usize,
    to_device: c_int,
    from_device: c_int,
) -> c_int {
    let (offsets, extents) = ([to_offsets, from_offsets], [to_extents, from_extents]);
    let devices = [to_device, from_device];
    // SAFETY: the arrays and both boxes are valid.
    attempt("omp_target_memcpy_rect", FAILURE, || unsafe {
        with_box([to, from], element, rank, volume, offsets, extents, devices, |copy| copy.run())
    })
}

pub unsafe extern "C" fn copy_box_later(
    to: usize,
    from: usize,
    element: usize,
    rank: c_int,
    volume: *const usize,
    to_offsets: *const usize,
    from_offsets: *const usize,
    to_extents: *const usize,
    from_extents: *const usize,
    to_device: c_int,
    from_device: c_int,
    count: c_int,
    objects: *const DependObject,
) -> c_int {
    const ROUTINE: &str = "omp_target_memcpy_rect_async";
    let (offsets, extents) = ([to_offsets, from_offsets], [to_extents, from_extents]);
    // SAFETY: the arrays and the objects are valid now, and both boxes until the task has run.
    attempt(ROUTINE, FAILURE, || unsafe {
        let start = |copy: BoxCopy| later(ROUTINE, count, objects, move || copy.run());
        with_box(
            [to, from],
            element,
            rank,
            volume,
            offsets,
            extents,
            [to_device, from_device],
            start,
        )
    })
}

pub unsafe extern "C" fn fill(address: usize, value: c_int, size: usize, device: c_int) -> usize {
    attempt("omp_target_memset", 0, || {
        let memory = Memory::new("ptr", address.max((size == 0).into()), 0, size, device)?;
        // SAFETY: the range is valid.
        unsafe { memory.fill(value as u8, size) }.map(|()| address)
    })
}

pub unsafe extern "C" fn fill_later(
    address: usize,
    value: c_int,
    size: usize,
    device: c_int,
    count: c_int,
    objects: *const DependObject,
) -> usize {
    const ROUTINE: &str = "omp_target_memset_async";
    attempt(ROUTINE, 0, || {
        let memory = Memory::new("ptr", address.max((size == 0).into()), 0, size, device)?;
        // SAFETY: the objects are valid now, and the range until the task has run.
        unsafe { later(ROUTINE, count, objects, move || memory.fill(value as u8, size)) }?;
        Ok(address)
    })
}
