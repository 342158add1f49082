//! The routines other than the general product.

use super::*;
use crate::operand::Vector;
use crate::{level1, level2, level3, lu};

exports! {
    INTERNAL_ERROR;

    [cublasSaxpy: f32, cublasDaxpy: f64, cublasCaxpy: C32, cublasZaxpy: C64]
    (handle: Handle, n: int, alpha: Address, x: Address, incx: int, y: Address, incy: int) =>
        level1::axpy::<T>(queue(handle)?, n, alpha, Vector(x, incx), Vector(y, incy));

    [cublasScopy: f32, cublasDcopy: f64, cublasCcopy: C32, cublasZcopy: C64]
    (handle: Handle, n: int, x: Address, incx: int, y: Address, incy: int) =>
        level1::copy::<T>(queue(handle)?, n, Vector(x, incx), Vector(y, incy));

    [cublasSswap: f32, cublasDswap: f64, cublasCswap: C32, cublasZswap: C64]
    (handle: Handle, n: int, x: Address, incx: int, y: Address, incy: int) =>
        level1::swap::<T>(queue(handle)?, n, Vector(x, incx), Vector(y, incy));

    [cublasSrot: f32, cublasDrot: f64, cublasCsrot: C32, cublasZdrot: C64]
    (handle: Handle, n: int, x: Address, incx: int, y: Address, incy: int, c: Address, s: Address) =>
        level1::rot::<T>(queue(handle)?, n, Vector(x, incx), Vector(y, incy), [c, s]);

    [cublasSscal: f32, cublasDscal: f64, cublasCscal: C32, cublasZscal: C64]
    (handle: Handle, n: int, alpha: Address, x: Address, incx: int) =>
        level1::scal::<T, T>(queue(handle)?, n, alpha, Vector(x, incx));

    [cublasCsscal: C32, cublasZdscal: C64] (handle: Handle, n: int, alpha: Address, x: Address, incx: int) =>
        level1::scal::<T, <T as Number>::Real>(queue(handle)?, n, alpha, Vector(x, incx));

    [cublasSdot: f32, cublasDdot: f64, cublasCdotu: C32, cublasZdotu: C64]
    (handle: Handle, n: int, x: Address, incx: int, y: Address, incy: int, result: Address) =>
        level1::dot::<T>(queue(handle)?, n, [Vector(x, incx), Vector(y, incy)], false, result);

    [cublasCdotc: C32, cublasZdotc: C64]
    (handle: Handle, n: int, x: Address, incx: int, y: Address, incy: int, result: Address) =>
        level1::dot::<T>(queue(handle)?, n, [Vector(x, incx), Vector(y, incy)], true, result);

    [cublasSnrm2: f32, cublasDnrm2: f64, cublasScnrm2: C32, cublasDznrm2: C64]
    (handle: Handle, n: int, x: Address, incx: int, result: Address) =>
        level1::nrm2::<T>(queue(handle)?, n, Vector(x, incx), result);

    [cublasSasum: f32, cublasDasum: f64, cublasScasum: C32, cublasDzasum: C64]
    (handle: Handle, n: int, x: Address, incx: int, result: Address) =>
        level1::asum::<T>(queue(handle)?, n, Vector(x, incx), result);

    [cublasIsamax: f32, cublasIdamax: f64, cublasIcamax: C32, cublasIzamax: C64]
    (handle: Handle, n: int, x: Address, incx: int, result: Address) =>
        level1::iamax::<T>(queue(handle)?, n, Vector(x, incx), result);

    [cublasIsamin: f32, cublasIdamin: f64, cublasIcamin: C32, cublasIzamin: C64]
    (handle: Handle, n: int, x: Address, incx: int, result: Address) =>
        level1::iamin::<T>(queue(handle)?, n, Vector(x, incx), result);

    [cublasSgemv: f32, cublasDgemv: f64, cublasCgemv: C32, cublasZgemv: C64]
    (handle: Handle, trans: int, m: int, n: int, alpha: Address, a: Address, lda: int, x: Address, incx: int,
     beta: Address, y: Address, incy: int) => {
        let (queue, a) = (queue(handle)?, matrix::<T>(a, lda).under(trans)?);
        level2::gemv::<T>(queue, [m, n], [alpha, beta], a, [Vector(x, incx), Vector(y, incy)])
    };

    [cublasSger: f32, cublasDger: f64, cublasCgeru: C32, cublasZgeru: C64]
    (handle: Handle, m: int, n: int, alpha: Address, x: Address, incx: int, y: Address, incy: int,
     a: Address, lda: int) => {
        let vectors = [Vector(x, incx), Vector(y, incy)];
        level2::ger::<T>(queue(handle)?, [m, n], alpha, vectors, false, matrix::<T>(a, lda))
    };

    [cublasCgerc: C32, cublasZgerc: C64]
    (handle: Handle, m: int, n: int, alpha: Address, x: Address, incx: int, y: Address, incy: int,
     a: Address, lda: int) => {
        let vectors = [Vector(x, incx), Vector(y, incy)];
        level2::ger::<T>(queue(handle)?, [m, n], alpha, vectors, true, matrix::<T>(a, lda))
    };

    [cublasSgeam: f32, cublasDgeam: f64, cublasCgeam: C32, cublasZgeam: C64]
    (handle: Handle, transa: int, transb: int, m: int, n: int, alpha: Address, a: Address, lda: int,
     beta: Address, b: Address, ldb: int, c: Address, ldc: int) => {
        let (a, b) = (matrix::<T>(a, lda).under(transa)?, matrix::<T>(b, ldb).under(transb)?);
        level3::geam::<T>(queue(handle)?, [m, n], [alpha, beta], [a, b, matrix::<T>(c, ldc)])
    };

    [cublasSsyrk: f32, cublasDsyrk: f64, cublasCsyrk: C32, cublasZsyrk: C64]
    (handle: Handle, uplo: int, trans: int, n: int, k: int, alpha: Address, a: Address, lda: int,
     beta: Address, c: Address, ldc: int) => {
        let matrices = [matrix::<T>(a, lda).under(trans)?, matrix::<T>(c, ldc)];
        level3::syrk::<T>(queue(handle)?, uplo, [n, k], [alpha, beta], matrices)
    };

    [cublasStrsm: f32, cublasDtrsm: f64, cublasCtrsm: C32, cublasZtrsm: C64]
    (handle: Handle, side: int, uplo: int, trans: int, diag: int, m: int, n: int, alpha: Address,
     a: Address, lda: int, b: Address, ldb: int) => {
        let matrices = [matrix::<T>(a, lda).under(trans)?, matrix::<T>(b, ldb)];
        level3::trsm::<T>(queue(handle)?, [side, uplo, diag], [m, n], alpha, matrices, 1)
    };

    [cublasStrsmBatched: f32, cublasDtrsmBatched: f64, cublasCtrsmBatched: C32, cublasZtrsmBatched: C64]
    (handle: Handle, side: int, uplo: int, trans: int, diag: int, m: int, n: int, alpha: Address,
     a: Address, lda: int, b: Address, ldb: int, batch: int) => {
        let matrices = [matrix::<T>(a, lda).under(trans)?, matrix::<T>(b, ldb)].map(Matrix::listed);
        level3::trsm::<T>(queue(handle)?, [side, uplo, diag], [m, n], alpha, matrices, batch)
    };

    [cublasSgetrfBatched: f32, cublasDgetrfBatched: f64, cublasCgetrfBatched: C32, cublasZgetrfBatched: C64]
    (handle: Handle, n: int, a: Address, lda: int, pivots: Address, infos: Address, batch: int) =>
        lu::getrf::<T>(queue(handle)?, n, matrix::<T>(a, lda).listed(), [pivots, infos], batch);

    [cublasSgetrsBatched: f32, cublasDgetrsBatched: f64, cublasCgetrsBatched: C32, cublasZgetrsBatched: C64]
    (handle: Handle, trans: int, n: int, count: int, a: Address, lda: int, pivots: Address, b: Address,
     ldb: int, info: Option<&mut int>, batch: int) => {
        let matrices = [matrix::<T>(a, lda).under(trans)?, matrix::<T>(b, ldb)].map(Matrix::listed);
        lu::getrs::<T>(queue(handle)?, [n, count], matrices, pivots, info, batch)
    };

    [cublasSgetriBatched: f32, cublasDgetriBatched: f64, cublasCgetriBatched: C32, cublasZgetriBatched: C64]
    (handle: Handle, n: int, a: Address, lda: int, pivots: Address, c: Address, ldc: int, infos: Address,
     batch: int) => {
        let matrices = [matrix::<T>(a, lda), matrix::<T>(c, ldc)].map(Matrix::listed);
        lu::getri::<T>(queue(handle)?, n, matrices, [pivots, infos], batch)
    };
}
