//! The forms of the general product, cuBLASXt's among them.

use super::*;
use crate::context::CONTEXTS;
use crate::gemm::{Product, precision};
use crate::status::{INVALID_VALUE, given, narrow};
use half::f16;
use offload_cudalib::{Result, require};

/// The types of the routines that have a letter for one.
trait Element {
    const STORED: DataType;
    const PRECISION: DataType;
}

impl<T: Number> Element for T {
    const STORED: DataType = T::TYPE;
    const PRECISION: DataType = T::Real::TYPE;
}

impl Element for f16 {
    const STORED: DataType = DataType::F16;
    const PRECISION: DataType = DataType::F16;
}

/// How the items of a batch are found, and how many there are.
enum Batch {
    One,
    Listed(int),
    Strided([i64; 3], int),
}

fn gemm(
    handle: Handle,
    [transa, transb]: [int; 2],
    shape: [int; 3],
    factors: [Address; 2],
    [a, b, c]: [Matrix; 3],
    precision: DataType,
    batch: Batch,
) -> Result {
    let (queue, matrices) = (queue(handle)?, [a.under(transa)?, b.under(transb)?, c]);
    let (matrices, count) = match batch {
        Batch::One => (matrices, 1),
        Batch::Listed(count) => (matrices.map(Matrix::listed), count),
        Batch::Strided(strides, count) => {
            ([0, 1, 2].map(|it| matrices[it].strided(strides[it])), count)
        }
    };
    Product::new(shape, matrices, count).run(queue, precision, factors)
}

/// Each is an address and a leading dimension.
fn of_type<T: Element>(all: [(Address, int); 3]) -> [Matrix; 3] {
    all.map(|(address, ld)| Matrix::new(address, T::STORED, ld))
}

/// Each is an address, a `cudaDataType` and a leading dimension.
fn of_types(all: [(Address, int, int); 3]) -> Result<[Matrix; 3]> {
    let [a, b, c] =
        all.map(|(at, stored, ld)| DataType::new(stored).map(|it| Matrix::new(at, it, ld)));
    Ok([a?, b?, c?])
}

exports! {
    INTERNAL_ERROR;

    [cublasHgemm: f16, cublasSgemm: f32, cublasDgemm: f64, cublasCgemm: C32, cublasZgemm: C64,
     cublasCgemm3m: C32, cublasZgemm3m: C64]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address, a: Address, lda: int,
     b: Address, ldb: int, beta: Address, c: Address, ldc: int) => {
        let all = of_type::<T>([(a, lda), (b, ldb), (c, ldc)]);
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, T::PRECISION, Batch::One)
    };

    [cublasHgemmBatched: f16, cublasSgemmBatched: f32, cublasDgemmBatched: f64, cublasCgemmBatched: C32,
     cublasZgemmBatched: C64]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address, a: Address, lda: int,
     b: Address, ldb: int, beta: Address, c: Address, ldc: int, count: int) => {
        let (all, batch) = (of_type::<T>([(a, lda), (b, ldb), (c, ldc)]), Batch::Listed(count));
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, T::PRECISION, batch)
    };

    [cublasHgemmStridedBatched: f16, cublasSgemmStridedBatched: f32, cublasDgemmStridedBatched: f64,
     cublasCgemmStridedBatched: C32, cublasZgemmStridedBatched: C64]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address,
     a: Address, lda: int, stride_a: i64, b: Address, ldb: int, stride_b: i64, beta: Address,
     c: Address, ldc: int, stride_c: i64, count: int) => {
        let all = of_type::<T>([(a, lda), (b, ldb), (c, ldc)]);
        let batch = Batch::Strided([stride_a, stride_b, stride_c], count);
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, T::PRECISION, batch)
    };

    [cublasSgemmEx]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address,
     a: Address, a_type: int, lda: int, b: Address, b_type: int, ldb: int, beta: Address,
     c: Address, c_type: int, ldc: int) => {
        let all = of_types([(a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)])?;
        require!(all[0].stored != DataType::C32, INVALID_VALUE, "A is complex; expected a real type");
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, DataType::F32, Batch::One)
    };

    [cublasGemmEx]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address,
     a: Address, a_type: int, lda: int, b: Address, b_type: int, ldb: int, beta: Address,
     c: Address, c_type: int, ldc: int, compute: int, _algorithm: int) => {
        let all = of_types([(a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)])?;
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, precision(compute)?, Batch::One)
    };

    [cublasGemmBatchedEx]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address,
     a: Address, a_type: int, lda: int, b: Address, b_type: int, ldb: int, beta: Address,
     c: Address, c_type: int, ldc: int, count: int, compute: int, _algorithm: int) => {
        let all = of_types([(a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)])?;
        let batch = Batch::Listed(count);
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, precision(compute)?, batch)
    };

    [cublasGemmStridedBatchedEx]
    (handle: Handle, transa: int, transb: int, m: int, n: int, k: int, alpha: Address,
     a: Address, a_type: int, lda: int, stride_a: i64, b: Address, b_type: int, ldb: int, stride_b: i64,
     beta: Address, c: Address, c_type: int, ldc: int, stride_c: i64, count: int, compute: int,
     _algorithm: int) => {
        let all = of_types([(a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)])?;
        let batch = Batch::Strided([stride_a, stride_b, stride_c], count);
        gemm(handle, [transa, transb], [m, n, k], [alpha, beta], all, precision(compute)?, batch)
    };

    // cuBLASXt spreads matrices of the host over devices, and waits. CPU devices share their memory and
    // their workers, so the choice of devices and blocks changes nothing.
    [cublasXtSgemm: f32, cublasXtDgemm: f64, cublasXtCgemm: C32, cublasXtZgemm: C64]
    (handle: Handle, transa: int, transb: int, m: usize, n: usize, k: usize, alpha: Address,
     a: Address, lda: usize, b: Address, ldb: usize, beta: Address, c: Address, ldc: usize) => {
        let all = of_type::<T>([(a, narrow(lda)?), (b, narrow(ldb)?), (c, narrow(ldc)?)]);
        let shape = [narrow(m)?, narrow(n)?, narrow(k)?];
        gemm(handle, [transa, transb], shape, [alpha, beta], all, T::PRECISION, Batch::One)?;
        queue(handle)?.wait()
    };

    [cublasXtDeviceSelect] (handle: Handle, count: int, devices: Option<&int>) => {
        CONTEXTS.get(handle).and(given(devices, "deviceId"))?;
        require!(count > 0, INVALID_VALUE, "nbDevices is {count}; expected at least 1");
        Ok(())
    };

    [cublasXtSetBlockDim] (handle: Handle, side: int) => {
        CONTEXTS.get(handle)?;
        require!(side > 0, INVALID_VALUE, "blockDim is {side}; expected at least 1");
        Ok(())
    };
}
