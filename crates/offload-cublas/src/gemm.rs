//! The general product in all its forms: D = epilogue(alpha op(A) op(B) + beta C), for each item of a batch.
//!
//! D is cut into tiles, and each is a task. Where OpenBLAS can work on the program's matrices it does.
//! Otherwise a task converts a block of each at a time, so its memory is bounded.

use crate::epilogue::Epilogue;
use crate::number::{C32, C64, DataType, Number, load, store};
use crate::operand::{Address, Matrix, Operation, Span};
use crate::status::{not_negative, unsupported};
use crate::tasks::{Parts, Queue};
use offload_cudalib::Result;
use std::ffi::c_int;

/// The longest side of a block that is converted. With much less, converting costs as much as multiplying.
const BLOCK: u32 = 768;

#[derive(Clone, Copy)]
pub struct Product {
    /// m, n and k.
    pub shape: [c_int; 3],
    pub batch: c_int,
    pub a: Matrix,
    pub b: Matrix,
    pub c: Matrix,
    pub d: Matrix,
    pub epilogue: Option<Epilogue>,
}

/// The type that a `cublasComputeType_t` asks for, or the `cudaDataType` that older programs pass for one.
pub fn precision(compute_type: c_int) -> Result<DataType> {
    match compute_type {
        64 | 65 | 2 => Ok(DataType::F16),
        68 | 69 | 74 | 75 | 77 | 78 | 0 | 4 => Ok(DataType::F32),
        70 | 71 | 1 | 5 => Ok(DataType::F64),
        72 | 73 | 10 => Ok(DataType::I32),
        _ => Err(unsupported(format_args!("the compute type {compute_type} is not supported"))),
    }
}

/// C = alpha op(A) op(B) + beta C, by OpenBLAS on this thread.
///
/// # Safety
///
/// The matrices must be of `T`, and hold this shape.
pub unsafe fn multiply<T: Number>(
    [m, n, k]: [c_int; 3],
    [alpha, beta]: [T; 2],
    [a, b, c]: [Matrix; 3],
) {
    let [ta, tb] = [a, b].map(|it| it.operation.letter());
    // A and B need not exist then, but OpenBLAS's code for small matrices would read them.
    let k = if alpha == T::of(0.0) { 0 } else { k };
    // SAFETY: the caller vouches for the matrices.
    unsafe {
        blas!(gemm::<T>(
            ta, tb, m, n, k, alpha, a.address, a.ld, b.address, b.ld, beta, c.address, c.ld
        ))
    }
}

impl Product {
    /// The product of cuBLAS's own routines, which overwrite C.
    pub fn new(shape: [c_int; 3], [a, b, c]: [Matrix; 3], batch: c_int) -> Self {
        Self { shape, batch, a, b, c, d: c, epilogue: None }
    }

    /// Checks it, and gives the type of alpha and beta.
    pub fn check(&self, precision: DataType) -> Result<DataType> {
        use DataType::*;
        let (Self { a, b, c, d, .. }, [m, n, k]) = (self, self.shape);
        not_negative(&[("m", m), ("n", n), ("k", k), ("batchCount", self.batch)])?;
        a.check("a", [m, k]).and(b.check("b", [k, n]))?;
        c.check("c", [m, n]).and(d.check("d", [m, n]))?;
        let scale = match (precision, a.stored, d.stored) {
            (F16, F16, F16) | (I32, I8, I32) | (F64, F64, F64) => Some(precision),
            (F32, F16, F16) | (F32, Bf16, Bf16) | (F32, F16 | Bf16 | I8 | F32, F32) => Some(F32),
            (F32, C32, C32) | (F64, C64, C64) => Some(d.stored),
            _ => None,
        };
        scale.filter(|_| a.stored == b.stored && c.stored == d.stored).ok_or_else(|| {
            let [a, b, c] = [a, b, d].map(|it| it.stored);
            unsupported(format_args!(
                "{a:?} times {b:?} into {c:?} is not supported in {precision:?}"
            ))
        })
    }

    pub fn run(self, queue: Queue, precision: DataType, factors: [Address; 2]) -> Result {
        let scale = self.check(precision)?;
        match scale {
            DataType::C32 => self.run_in::<C32>(queue, scale, factors),
            DataType::C64 => self.run_in::<C64>(queue, scale, factors),
            // A double holds any sum of products of bytes exactly.
            DataType::F64 | DataType::I32 => self.run_in::<f64>(queue, scale, factors),
            _ => self.run_in::<f32>(queue, scale, factors),
        }
    }

    fn run_in<T: Number>(
        self,
        queue: Queue,
        scale: DataType,
        [alpha, beta]: [Address; 2],
    ) -> Result {
        let alpha = queue.stored_scalar::<T>(alpha, scale, "alpha")?;
        let beta = queue.stored_scalar::<T>(beta, scale, "beta")?;
        let place = |it: Matrix| (it.address, it.ld, it.stride);
        let is_direct =
            self.a.stored == T::TYPE && self.epilogue.is_none() && place(self.c) == place(self.d);
        let [down, across] = self.tiles(&queue, if is_direct { u32::MAX } else { BLOCK });
        queue.run(self.batch, down.count().saturating_mul(across.count()), move |item, tile| {
            let (rows, columns) = (down.get(tile % down.count()), across.get(tile / down.count()));
            let (tile, factors) = (self.tile(item, rows, columns), [alpha.get(), beta.get()]);
            // SAFETY: this is a tile of the program's matrices, whose arguments were checked.
            unsafe {
                match is_direct {
                    true => multiply(tile.shape, factors, [tile.a, tile.b, tile.d]),
                    false => tile.convert_and_multiply(factors),
                }
            }
        })
    }

    /// Cuts D's rows and columns. Each task packs a band of A and one of B, which is least if tiles are
    /// square and few.
    fn tiles(&self, queue: &Queue, longest_side: u32) -> [Parts; 2] {
        let [m, n, k] = self.shape;
        let wanted =
            queue.parts_wanted(self.batch, [m, n, k.max(1)].map(f64::from).iter().product());
        let ways = (1..=wanted).filter(|&it| wanted.is_multiple_of(it)).map(|it| [it, wanted / it]);
        let bands = |&[down, across]: &[u32; 2]| m as u32 / down + n as u32 / across;
        let [down, across] = ways.min_by_key(bands).unwrap_or([1, 1]);
        [(m, down), (n, across)].map(|(length, parts)| {
            Parts::new(length, (length as u32).div_ceil(longest_side).next_multiple_of(parts))
        })
    }

    /// The product that gives one tile of one item.
    fn tile(&self, item: u32, rows: Span, columns: Span) -> Self {
        let (row, column) = (rows.start, columns.start);
        let [c, d] = [self.c, self.d].map(|it| it.item(item).block(row, column));
        Self {
            shape: [rows.count, columns.count, self.shape[2]],
            batch: 1,
            a: self.a.item(item).block(row, 0),
            b: self.b.item(item).block(0, column),
            c,
            d,
            epilogue: self.epilogue.map(|it| it.tile(item, row, column)),
        }
    }

    /// Sums in a matrix of `T`, and stores that.
    ///
    /// # Safety
    ///
    /// It must be a [`Self::tile`] of a product that was checked.
    unsafe fn convert_and_multiply<T: Number>(&self, [alpha, beta]: [T; 2]) {
        let ([m, n, k], zero) = (self.shape, T::of(0.0));
        let (mut a, mut b, mut sums) =
            (Vec::<T>::new(), Vec::<T>::new(), vec![zero; m as usize * n as usize]);
        let k = if alpha == zero { 0 } else { k };
        let depths = Parts::new(k, (k as u32).div_ceil(BLOCK));
        // SAFETY: the blocks lie within the tile's matrices, and `sums` has the tile's shape.
        unsafe {
            let sum = match beta == zero {
                true => Matrix::new(Address::of(&mut sums), T::TYPE, m),
                false => copy_as(&mut sums, self.c, [m, n]),
            };
            if k == 0 {
                multiply([m, n, 0], [alpha, beta], [sum; 3]);
            }
            for depth in (0..depths.count()).map(|index| depths.get(index)) {
                let a = view_as(&mut a, self.a.block(0, depth.start), [m, depth.count]);
                let b = view_as(&mut b, self.b.block(depth.start, 0), [depth.count, n]);
                let kept = if depth.start == 0 { beta } else { T::of(1.0) };
                multiply([m, n, depth.count], [alpha, kept], [a, b, sum]);
            }
            for (values, column) in sums.chunks_mut(m as usize).zip(0..) {
                self.epilogue.iter().for_each(|it| it.apply(values, column));
                store(self.d.at(0, column), self.d.stored, values);
            }
        }
    }
}

/// A block as a matrix of `T`: itself, or else a copy in `room`.
///
/// # Safety
///
/// The block must have this shape after its operation.
unsafe fn view_as<T: Number>(room: &mut Vec<T>, block: Matrix, shape: [c_int; 2]) -> Matrix {
    // SAFETY: the caller vouches for the block.
    if block.stored == T::TYPE { block } else { unsafe { copy_as(room, block, shape) } }
}

/// # Safety
///
/// As for [`view_as`].
pub unsafe fn copy_as<T: Number>(room: &mut Vec<T>, block: Matrix, shape: [c_int; 2]) -> Matrix {
    let [rows, columns] = block.operation.apply(shape);
    let as_stored = Matrix { operation: Operation::None, ..block };
    room.resize(rows as usize * columns as usize, T::of(0.0));
    for (values, column) in room.chunks_mut(rows as usize).zip(0..) {
        // SAFETY: the caller vouches for the block.
        unsafe { load(values, as_stored.at(0, column), block.stored) };
    }
    Matrix { address: Address::of(room), ld: rows, stored: T::TYPE, ..block }
}
