//! Routines on vectors. As in BLAS, a count below one is an empty vector, and so for the routines of a
//! single vector is an increment below one.

use crate::number::Number;
use crate::operand::{Address, Vector};
use crate::tasks::{Queue, STREAMED};
use offload_cudalib::Result;
use std::ffi::c_int;

/// Runs `task(count, x, y)` on matching parts of two vectors.
fn pairwise<T: Number>(
    queue: Queue,
    n: c_int,
    [x, y]: [Vector; 2],
    task: impl Fn(c_int, Address, Address) + Copy + Sync + 'static,
) -> Result {
    // With no increment all parts would share one element.
    let work = if x.1 == 0 || y.1 == 0 { 0.0 } else { STREAMED };
    queue.split(n, work, move |it| task(it.count, x.part::<T>(it, n), y.part::<T>(it, n)))
}

pub fn axpy<T: Number>(queue: Queue, n: c_int, alpha: Address, x: Vector, y: Vector) -> Result {
    let alpha = queue.scalar::<T>(alpha, "alpha")?;
    // SAFETY: these are parts of the program's vectors.
    pairwise::<T>(queue, n, [x, y], move |n, from, to| unsafe {
        blas!(axpy::<T>(n, alpha.get(), from, x.1, to, y.1))
    })
}

pub fn copy<T: Number>(queue: Queue, n: c_int, x: Vector, y: Vector) -> Result {
    // SAFETY: these are parts of the program's vectors.
    pairwise::<T>(queue, n, [x, y], move |n, from, to| unsafe {
        blas!(copy::<T>(n, from, x.1, to, y.1))
    })
}

pub fn swap<T: Number>(queue: Queue, n: c_int, x: Vector, y: Vector) -> Result {
    // SAFETY: these are parts of the program's vectors.
    pairwise::<T>(queue, n, [x, y], move |n, one, other| unsafe {
        blas!(swap::<T>(n, one, x.1, other, y.1))
    })
}

pub fn rot<T: Number>(
    queue: Queue,
    n: c_int,
    x: Vector,
    y: Vector,
    [c, s]: [Address; 2],
) -> Result {
    let (c, s) = (queue.scalar::<T::Real>(c, "c")?, queue.scalar::<T::Real>(s, "s")?);
    // SAFETY: these are parts of the program's vectors.
    pairwise::<T>(queue, n, [x, y], move |n, one, other| unsafe {
        blas!(rot::<T>(n, one, x.1, other, y.1, c.get(), s.get()))
    })
}

/// Alpha is an `A`, which is `T` or its real type.
pub fn scal<T: Number, A: Number>(queue: Queue, n: c_int, alpha: Address, x: Vector) -> Result {
    let alpha = queue.scalar::<A>(alpha, "alpha")?;
    // SAFETY: this is a part of the program's vector.
    queue.split(if x.1 > 0 { n } else { 0 }, STREAMED, move |it| unsafe {
        match A::TYPE == T::TYPE {
            true => blas!(scal::<T>(it.count, alpha.get(), x.part::<T>(it, n), x.1)),
            false => blas!(real_scal::<T>(it.count, alpha.get(), x.part::<T>(it, n), x.1)),
        }
    })
}

pub fn dot<T: Number>(
    queue: Queue,
    n: c_int,
    [x, y]: [Vector; 2],
    is_conjugated: bool,
    result: Address,
) -> Result {
    // SAFETY: these are the program's vectors.
    queue.reduce(result, move || unsafe {
        match is_conjugated {
            true => blas!(dotc::<T>(n, x.0, x.1, y.0, y.1) -> T),
            false => blas!(dotu::<T>(n, x.0, x.1, y.0, y.1) -> T),
        }
    })
}

macro_rules! reductions {
    ($($name:ident -> $result:ty;)*) => {$(
        pub fn $name<T: Number>(queue: Queue, n: c_int, x: Vector, result: Address) -> Result {
            let n = if x.1 > 0 { n } else { 0 };
            // SAFETY: this is the program's vector.
            queue.reduce(result, move || unsafe { blas!($name::<T>(n, x.0, x.1) -> $result) })
        }
    )*};
}

reductions! {
    nrm2 -> T::Real;
    asum -> T::Real;
    iamax -> c_int;
    iamin -> c_int;
}
