//! What cuBLASLt does to a product before it is stored.

use crate::gemm::{copy_as, multiply};
use crate::number::{Number, load, store};
use crate::operand::{Address, Matrix};
use crate::tasks::{Parts, Queue};
use offload_cudalib::Result;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
use std::ffi::c_int;

/// How many values are converted at a time.
const CHUNK: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    None,
    Relu,
    Gelu,
    /// The product is multiplied by GELU's derivative at the auxiliary matrix.
    GeluGradient,
}

#[derive(Clone, Copy)]
pub struct Epilogue {
    /// A column that is added to each of the product's.
    pub bias: Option<Matrix>,
    pub activation: Activation,
    /// GELU's input, which it stores and its gradient reads.
    pub auxiliary: Option<Matrix>,
}

/// GELU is x times the first of these, in the approximation by tanh that cuBLASLt has. The second is its
/// derivative.
fn gate(x: f64) -> (f64, f64) {
    const SCALE: f64 = 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
    const CUBIC: f64 = 0.044715;
    // (1 + tanh u) / 2 is the logistic function of 2u.
    let gate = 1.0 / (1.0 + (-SCALE * (x + CUBIC * x * x * x)).exp());
    (gate, gate * (1.0 - gate) * SCALE * (1.0 + 3.0 * CUBIC * x * x))
}

impl Epilogue {
    /// The same for the block of one item that starts at this place.
    pub fn tile(self, item: u32, row: c_int, column: c_int) -> Self {
        let bias = self.bias.map(|it| it.item(item).block(row, 0));
        Self { bias, auxiliary: self.auxiliary.map(|it| it.item(item).block(row, column)), ..self }
    }

    /// # Safety
    ///
    /// `values` must be that column of a real tile, which this is [the epilogue](Self::tile) of.
    pub unsafe fn apply<T: Number>(&self, values: &mut [T], column: c_int) {
        for (values, row) in values.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
            let others = &mut [T::of(0.0); CHUNK][..values.len()];
            // SAFETY: the bias has the tile's rows, and the auxiliary matrix its shape.
            unsafe {
                if let Some(bias) = self.bias {
                    load(others, bias.at(row, 0), bias.stored);
                    combine(values, others, |x, bias| x + bias);
                }
                match (self.auxiliary, self.activation) {
                    (Some(it), Activation::GeluGradient) => {
                        load(others, it.at(row, column), it.stored)
                    }
                    (Some(it), _) => store(it.at(row, column), it.stored, values),
                    (None, _) => {}
                }
            }
            match self.activation {
                Activation::None => {}
                Activation::Relu => combine(values, others, |x, _| x.max(0.0)),
                Activation::Gelu => combine(values, others, |x, _| x * gate(x).0),
                Activation::GeluGradient => combine(values, others, |outer, x| {
                    let (gate, slope) = gate(x);
                    outer * (gate + x * slope)
                }),
            }
        }
    }
}

fn combine<T: Number>(values: &mut [T], others: &[T], with: impl Fn(f64, f64) -> f64) {
    values.iter_mut().zip(others).for_each(|(x, y)| *x = T::of(with(x.real(), y.real())));
}

/// Stores the sum of each row of a real matrix in a column, which is the gradient of a bias.
pub fn sum_rows<T: Number>(
    queue: Queue,
    matrix: Matrix,
    [m, k]: [c_int; 2],
    to: Matrix,
    batch: c_int,
) -> Result {
    let [bands, depths] = [m, k].map(|it| Parts::new(it, (it as u32).div_ceil(CHUNK as u32)));
    queue.run(batch, bands.count(), move |item, band| {
        let (rows, one, mut room) = (bands.get(band), T::of(1.0), Vec::<T>::new());
        let (mut ones, mut sums) = ([one; CHUNK], [T::of(0.0); CHUNK]);
        let column = |it| Matrix::new(Address::of(it), T::TYPE, CHUNK as c_int);
        let (ones, sum) = (column(&mut ones), column(&mut sums));
        // SAFETY: the blocks lie within the program's matrices, and their sides fit in the arrays.
        unsafe {
            for depth in (0..depths.count()).map(|index| depths.get(index)) {
                let block = matrix.item(item).block(rows.start, depth.start);
                let block = copy_as(&mut room, block, [rows.count, depth.count]);
                multiply([rows.count, 1, depth.count], [one, one], [block, ones, sum]);
            }
            store(to.item(item).at(rows.start, 0), to.stored, &sums[..rows.count as usize]);
        }
    })
}
