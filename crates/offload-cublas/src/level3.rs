//! Routines on matrices, other than the general product.

use crate::gemm::multiply;
use crate::number::Number;
use crate::operand::{Address, Matrix, Operation};
use crate::status::{INVALID_VALUE, choice, not_negative};
use crate::tasks::{Parts, Queue, STREAMED};
use offload_cudalib::{Result, require};
use std::ffi::c_int;

/// BLAS's letter for an enumerator that is 0 or 1.
fn letter(value: c_int, letters: &[u8; 2], name: &str) -> Result<u8> {
    choice(value, |index| (index < 2).then_some(index), name).map(|index| letters[index])
}

/// C = alpha op(A) + beta op(B).
pub fn geam<T: Number>(
    queue: Queue,
    [m, n]: [c_int; 2],
    [alpha, beta]: [Address; 2],
    [a, b, c]: [Matrix; 3],
) -> Result {
    not_negative(&[("m", m), ("n", n)])?;
    c.check("c", [m, n])?;
    for (name, term) in [("a", a), ("b", b)] {
        term.check(name, [m, n])?;
        require!(
            term.address != c.address || term.ld == c.ld && term.operation == Operation::None,
            INVALID_VALUE,
            "C is also an input; expected ld{name} to be ldc, and no transposition"
        );
    }
    let terms = [(queue.scalar::<T>(alpha, "alpha")?, a), (queue.scalar::<T>(beta, "beta")?, b)];
    queue.split(n, STREAMED * f64::from(m), move |columns| {
        let (zero, rows) = (T::of(0.0), Parts::new(m, (m as u32).div_ceil(256)));
        let (mut term, mut sum) = ([zero; 256], [zero; 256]);
        // A band of rows at a time, so that a transposed operand stays in the cache.
        for rows in (0..rows.count()).map(|index| rows.get(index)) {
            for column in columns.start..columns.start + columns.count {
                sum.fill(zero);
                // SAFETY: the rows lie within the program's matrices, and fit in the arrays.
                unsafe {
                    // An operand whose factor is zero need not exist.
                    for (factor, it) in terms.iter().filter(|it| it.0.get() != zero) {
                        let from = it.at(rows.start, column);
                        blas!(copy::<T>(
                            rows.count,
                            from,
                            it.row_step(),
                            Address::of(&mut term),
                            1
                        ));
                        if it.operation == Operation::ConjugateTranspose {
                            term = term.map(T::conjugate);
                        }
                        let (term, sum) = (Address::of(&mut term), Address::of(&mut sum));
                        blas!(axpy::<T>(rows.count, factor.get(), term, 1, sum, 1));
                    }
                    let to = c.at(rows.start, column);
                    blas!(copy::<T>(rows.count, Address::of(&mut sum), 1, to, 1));
                }
            }
        }
    })
}

/// One triangle of C = alpha op(A) op(A)ᵀ + beta C.
pub fn syrk<T: Number>(
    queue: Queue,
    uplo: c_int,
    [n, k]: [c_int; 2],
    [alpha, beta]: [Address; 2],
    [a, c]: [Matrix; 2],
) -> Result {
    let uplo = letter(uplo, b"LU", "uplo")?;
    not_negative(&[("n", n), ("k", k)])?;
    a.check("a", [n, k]).and(c.check("c", [n, n]))?;
    let (alpha, beta) = (queue.scalar::<T>(alpha, "alpha")?, queue.scalar::<T>(beta, "beta")?);
    // This routine never conjugates.
    let [own, other] = a.operation.apply([Operation::None, Operation::Transpose]);
    let (a, transposed) = (Matrix { operation: own, ..a }, Matrix { operation: other, ..a });
    // Columns of a triangle differ in length, so it takes more parts than workers to keep all busy.
    let work = f64::from(n).powi(2) * f64::from(k) / 2.0;
    let parts = Parts::new(n, 4 * queue.parts_wanted(1, work) - 3);
    queue.run(1, parts.count(), move |_, part| {
        let (it, alpha, beta) = (parts.get(part), alpha.get(), beta.get());
        let (start, end) = (it.start, it.start + it.count);
        let (row, rows) = if uplo == b'L' { (end, n - end) } else { (0, start) };
        let blocks = [a.block(row, 0), transposed.block(0, start), c.block(row, start)];
        let (band, diagonal) = (a.at(start, 0), c.at(start, start));
        // SAFETY: these are the two blocks of some columns of the triangle, whose arguments were checked.
        unsafe {
            blas!(syrk::<T>(
                uplo,
                own.letter(),
                it.count,
                k,
                alpha,
                band,
                a.ld,
                beta,
                diagonal,
                c.ld
            ));
            multiply([rows, it.count, k], [alpha, beta], blocks);
        }
    })
}

/// Solves op(A) X = alpha B or X op(A) = alpha B, in B's place.
pub fn trsm<T: Number>(
    queue: Queue,
    [side, uplo, diag]: [c_int; 3],
    [m, n]: [c_int; 2],
    alpha: Address,
    [a, b]: [Matrix; 2],
    batch: c_int,
) -> Result {
    let (side, uplo) = (letter(side, b"LR", "side")?, letter(uplo, b"LU", "uplo")?);
    let (diag, trans) = (letter(diag, b"NU", "diag")?, a.operation.letter());
    not_negative(&[("m", m), ("n", n), ("batchCount", batch)])?;
    // Each column of B is a system of its own, or on the right each row.
    let (order, systems) = if side == b'L' { (m, n) } else { (n, m) };
    a.check("a", [order, order]).and(b.check("b", [m, n]))?;
    let alpha = queue.scalar::<T>(alpha, "alpha")?;
    let work = f64::from(order).powi(2) * f64::from(systems) / 2.0;
    let parts = Parts::new(systems, queue.parts_wanted(batch, work));
    queue.run(batch, parts.count(), move |item, part| {
        let (it, a, b) = (parts.get(part), a.item(item), b.item(item));
        let (m, n, block) = match side {
            b'L' => (m, it.count, b.at(0, it.start)),
            _ => (it.count, n, b.at(it.start, 0)),
        };
        // SAFETY: these are some of the systems, whose arguments were checked.
        unsafe {
            blas!(trsm::<T>(
                side,
                uplo,
                trans,
                diag,
                m,
                n,
                alpha.get(),
                a.address,
                a.ld,
                block,
                b.ld
            ))
        }
    })
}
