//! Routines on a matrix and vectors.

use crate::number::Number;
use crate::operand::{Address, Matrix, Vector};
use crate::status::{INVALID_VALUE, not_negative};
use crate::tasks::{Queue, STREAMED};
use offload_cudalib::{Result, require};
use std::ffi::c_int;

/// `[m, n]` is the shape of `a` as it is stored.
fn check([m, n]: [c_int; 2], a: &Matrix, [x, y]: [Vector; 2]) -> Result {
    not_negative(&[("m", m), ("n", n)])?;
    require!(x.1 != 0 && y.1 != 0, INVALID_VALUE, "incx or incy is 0; expected an increment");
    a.check("a", a.operation.apply([m, n]))
}

pub fn gemv<T: Number>(
    queue: Queue,
    shape: [c_int; 2],
    [alpha, beta]: [Address; 2],
    a: Matrix,
    [x, y]: [Vector; 2],
) -> Result {
    check(shape, &a, [x, y])?;
    let (alpha, beta) = (queue.scalar::<T>(alpha, "alpha")?, queue.scalar::<T>(beta, "beta")?);
    let [rows, columns] = a.operation.apply(shape);
    queue.split(rows, STREAMED * f64::from(columns), move |it| {
        let ([m, n], trans) = (a.operation.apply([it.count, columns]), a.operation.letter());
        let (block, to) = (a.at(it.start, 0), y.part::<T>(it, rows));
        // SAFETY: these are some rows of the product, whose arguments were checked.
        unsafe {
            blas!(gemv::<T>(trans, m, n, alpha.get(), block, a.ld, x.0, x.1, beta.get(), to, y.1))
        }
    })
}

pub fn ger<T: Number>(
    queue: Queue,
    [m, n]: [c_int; 2],
    alpha: Address,
    [x, y]: [Vector; 2],
    is_conjugated: bool,
    a: Matrix,
) -> Result {
    check([m, n], &a, [x, y])?;
    let alpha = queue.scalar::<T>(alpha, "alpha")?;
    queue.split(n, STREAMED * f64::from(m), move |it| {
        let (alpha, row, block) = (alpha.get(), y.part::<T>(it, n), a.at(0, it.start));
        // SAFETY: these are some columns of the update, whose arguments were checked.
        unsafe {
            match is_conjugated {
                true => blas!(gerc::<T>(m, it.count, alpha, x.0, x.1, row, y.1, block, a.ld)),
                false => blas!(geru::<T>(m, it.count, alpha, x.0, x.1, row, y.1, block, a.ld)),
            }
        }
    })
}
