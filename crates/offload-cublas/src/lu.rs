//! Batches of LU factorisations, and what is solved with them. Each matrix is one task.

use crate::number::{DataType, Number};
use crate::operand::{Address, Matrix};
use crate::status::{given, not_negative};
use crate::tasks::Queue;
use offload_cudalib::Result;
use std::ffi::c_int;

/// The `n` pivots of one matrix, or null if the batch has none.
fn pivots_of(all: Address, n: c_int, item: u32) -> Address {
    if all == Address::NULL { all } else { all.plus(i64::from(n) * i64::from(item), DataType::I32) }
}

/// Stores the place of the first zero on U's diagonal, from one, or else zero.
///
/// # Safety
///
/// `factors` must be of order `n`, and `infos` null or as long as the batch.
unsafe fn report<T: Number>(factors: &Matrix, n: c_int, infos: Address, item: u32) -> c_int {
    // SAFETY: the caller vouches for both.
    unsafe {
        let zero = (0..n).find(|&at| factors.at(at, at).cast::<T>().read() == T::of(0.0));
        let info = zero.map_or(0, |at| at + 1);
        if infos != Address::NULL {
            infos.cast::<c_int>().add(item as usize).write(info);
        }
        info
    }
}

/// Solves op(A) X = B in B's place.
///
/// # Safety
///
/// The operands must have these sizes, and their leading dimensions must have been checked.
unsafe fn solve<T: Number>([n, count]: [c_int; 2], a: &Matrix, pivots: Address, b: &Matrix) {
    let mut unmoved: Vec<c_int> = (1..=n).filter(|_| pivots == Address::NULL).collect();
    let pivots = if pivots == Address::NULL { Address::of(&mut unmoved) } else { pivots };
    let (trans, mut info) = (a.operation.letter(), [0 as c_int]);
    // SAFETY: the caller vouches for the operands.
    unsafe {
        blas!(getrs::<T>(
            trans,
            n,
            count,
            a.address,
            a.ld,
            pivots,
            b.address,
            b.ld,
            Address::of(&mut info)
        ))
    }
}

pub fn getrf<T: Number>(
    queue: Queue,
    n: c_int,
    a: Matrix,
    [pivots, infos]: [Address; 2],
    batch: c_int,
) -> Result {
    not_negative(&[("n", n), ("batchSize", batch)])?;
    a.check("a", [n, n])?;
    queue.run(batch, 1, move |item, _| {
        let (a, pivots, mut info) = (a.item(item), pivots_of(pivots, n, item), [0 as c_int]);
        // SAFETY: these are the program's operands, whose arguments were checked.
        unsafe {
            if pivots != Address::NULL {
                blas!(getrf::<T>(n, n, a.address, a.ld, pivots, Address::of(&mut info)));
            } else {
                // LAPACK always pivots. Without that, each step divides a column and updates the rest.
                for (at, rest) in (0..n - 1).map(|at| (at, n - at - 1)) {
                    let (pivot, column, row) = (a.at(at, at), a.at(at + 1, at), a.at(at, at + 1));
                    let (one, others) = (T::of(1.0), a.at(at + 1, at + 1));
                    blas!(trsm::<T>(
                        b'R', b'U', b'N', b'N', rest, 1, one, pivot, a.ld, column, a.ld
                    ));
                    blas!(geru::<T>(rest, rest, T::of(-1.0), column, 1, row, a.ld, others, a.ld));
                }
            }
            report::<T>(&a, n, infos, item);
        }
    })
}

pub fn getrs<T: Number>(
    queue: Queue,
    [n, count]: [c_int; 2],
    [a, b]: [Matrix; 2],
    pivots: Address,
    info: Option<&mut c_int>,
    batch: c_int,
) -> Result {
    // As in LAPACK, `info` tells which argument is wrong.
    let checks = [
        (-2, not_negative(&[("n", n)])),
        (-3, not_negative(&[("nrhs", count)])),
        (-5, a.check("a", [n, n])),
        (-8, b.check("b", [n, count])),
        (-10, not_negative(&[("batchSize", batch)])),
    ];
    let (place, outcome) = checks.into_iter().find(|it| it.1.is_err()).unwrap_or((0, Ok(())));
    *given(info, "info")? = place;
    outcome?;
    // SAFETY: these are the program's operands, whose arguments were checked.
    queue.run(batch, 1, move |item, _| unsafe {
        solve::<T>([n, count], &a.item(item), pivots_of(pivots, n, item), &b.item(item))
    })
}

pub fn getri<T: Number>(
    queue: Queue,
    n: c_int,
    [a, c]: [Matrix; 2],
    [pivots, infos]: [Address; 2],
    batch: c_int,
) -> Result {
    not_negative(&[("n", n), ("batchSize", batch)])?;
    a.check("a", [n, n]).and(c.check("c", [n, n]))?;
    queue.run(batch, 1, move |item, _| {
        let (a, c) = (a.item(item), c.item(item));
        // SAFETY: these are the program's operands, whose arguments were checked.
        unsafe {
            if report::<T>(&a, n, infos, item) == 0 {
                for column in 0..n {
                    c.at(0, column).cast::<T>().write_bytes(0, n as usize);
                    c.at(column, column).cast::<T>().write(T::of(1.0));
                }
                solve::<T>([n, n], &a, pivots_of(pivots, n, item), &c);
            }
        }
    })
}
