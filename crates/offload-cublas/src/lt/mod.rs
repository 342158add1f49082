//! cuBLASLt: turns a program's descriptors into a [`Product`].

pub mod descriptors;

use crate::context::CONTEXTS;
use crate::epilogue::{Activation, Epilogue, sum_rows};
use crate::gemm::{Product, precision};
use crate::number::DataType;
use crate::operand::{Address, Matrix, Operation};
use crate::status::{INVALID_VALUE, given, narrow, unsupported};
use crate::tasks::Queue;
use descriptors::{Extra, LAYOUTS, Layout, MATMULS, Matmul, PREFERENCES, SAME_TYPE};
use offload_cudalib::runtime::Stream;
use offload_cudalib::{Handle, Result, Status, require};
use std::ffi::c_int;

const ROW_MAJOR: c_int = 1;

/// The bits of a `cublasLtEpilogue_t`.
const DEFAULT: c_int = 1;
const RELU: c_int = 2;
const BIAS: c_int = 4;
const GELU: c_int = 32;
const DGELU: c_int = 64;
const AUX: c_int = 128;
const BGRADA: c_int = 256;
const BGRADB: c_int = 512;

/// A `cublasLtMatmulHeuristicResult_t`.
#[derive(Default)]
#[repr(C)]
pub struct Heuristic {
    algorithm: [u64; 8],
    workspace_bytes: usize,
    state: Status,
    waves: f32,
    reserved: [c_int; 4],
}

fn transposed(matrix: Matrix) -> Result<Matrix> {
    let operation = match (matrix.operation, matrix.stored) {
        (Operation::ConjugateTranspose, DataType::C32 | DataType::C64) => {
            return Err(unsupported("conjugation is supported only in column-major order"));
        }
        (Operation::None, _) => Operation::Transpose,
        _ => Operation::None,
    };
    Ok(Matrix { operation, ..matrix })
}

/// The matrix in column-major terms, and its shape after the operation.
fn operand(layout: &Layout, address: Address, operation: c_int) -> Result<(Matrix, [c_int; 2])> {
    let matrix = Matrix::new(address, DataType::new(layout.data_type)?, narrow(layout.ld)?);
    let matrix = matrix.strided(layout.stride).under(operation)?;
    let shape = matrix.operation.apply([narrow(layout.shape[0])?, narrow(layout.shape[1])?]);
    match layout.order {
        0 => Ok((matrix, shape)),
        ROW_MAJOR => Ok((transposed(matrix)?, shape)),
        other => Err(unsupported(format_args!("the order {other} is not supported"))),
    }
}

/// A product as it was described, and checked.
struct Plan {
    product: Product,
    precision: DataType,
    /// The matrix whose rows are summed, its shape, and the bias that gets the sums.
    bias_gradient: Option<(Matrix, [c_int; 2], Matrix)>,
}

impl Plan {
    fn new(matmul: &Matmul, layouts: [Handle; 4], addresses: [Address; 4]) -> Result<Self> {
        let [a, b, c, d] = layouts.map(|it| LAYOUTS.get(it));
        let layouts = [a?, b?, c?, d?];
        let operations = [matmul.operations[0], matmul.operations[1], matmul.operations[2], 0];
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|it| operand(&layouts[it], addresses[it], operations[it]));
        let ((a, [m, k]), (b, b_shape), (c, c_shape), (d, d_shape)) = (a?, b?, c?, d?);
        let (n, batch) = (b_shape[1], layouts[3].batch);
        require!(
            b_shape[0] == k && c_shape == [m, n] && d_shape == [m, n],
            INVALID_VALUE,
            "op(A) is {:?}, op(B) {b_shape:?}, C {c_shape:?} and D {d_shape:?}; expected a product's shapes",
            [m, k]
        );
        require!(
            layouts.iter().all(|it| it.batch == batch),
            INVALID_VALUE,
            "the layouts' batch counts differ; expected one count"
        );
        let is_row_major = layouts[3].order == ROW_MAJOR;
        if c.operation != d.operation || is_row_major && matmul.epilogue != DEFAULT {
            return Err(unsupported(
                "C must have D's order, and with an epilogue that is column-major",
            ));
        }
        // A row-major D is the column-major product of the transposes, in reverse.
        let product = match is_row_major {
            true => {
                let [a, b, c, d] = [b, a, c, d].map(transposed);
                Product { d: d?, ..Product::new([n, m, k], [a?, b?, c?], batch) }
            }
            false => Product { d, ..Product::new([m, n, k], [a, b, c], batch) },
        };
        let precision = precision(matmul.compute_type)?;
        let scale = product.check(precision)?;
        if DataType::new(matmul.scale_type)? != scale || !matches!(matmul.pointer_mode, 0 | 1) {
            return Err(unsupported(format_args!("alpha and beta must each be one {scale:?}")));
        }
        Self { product, precision, bias_gradient: None }.with_epilogue(matmul)
    }

    fn with_epilogue(mut self, matmul: &Matmul) -> Result<Self> {
        use DataType::*;
        let (Product { a, b, d, .. }, [m, n, k]) = (self.product, self.product.shape);
        let bits = matmul.epilogue;
        let activation = match bits {
            DEFAULT => return Ok(self),
            BIAS | BGRADA | BGRADB => Some(Activation::None),
            _ if bits & !BIAS == RELU => Some(Activation::Relu),
            _ if bits & !(BIAS | AUX) == GELU => Some(Activation::Gelu),
            _ => (bits == DGELU | AUX).then_some(Activation::GeluGradient),
        };
        let activation = activation.filter(|_| matches!(d.stored, F16 | Bf16 | F32 | F64));
        let activation = activation.ok_or_else(|| {
            unsupported(format_args!("the epilogue {bits} is not supported for {:?}", d.stored))
        })?;
        let extra = |it: Extra, ld| {
            let stored =
                if it.data_type == SAME_TYPE { d.stored } else { DataType::new(it.data_type)? };
            if stored != d.stored && (d.stored == F64 || !matches!(stored, F16 | Bf16 | F32)) {
                return Err(unsupported(format_args!(
                    "an epilogue's {stored:?} does not go with D"
                )));
            }
            Ok(Matrix::new(Address(it.address), stored, ld).strided(it.stride))
        };
        match bits {
            BGRADA => self.bias_gradient = Some((a, [m, k], extra(matmul.bias, 1)?)),
            BGRADB => self.bias_gradient = Some((transposed(b)?, [n, k], extra(matmul.bias, 1)?)),
            _ => {
                let bias = (bits & BIAS != 0).then(|| extra(matmul.bias, 1)).transpose()?;
                let auxiliary = || extra(matmul.auxiliary, narrow(matmul.auxiliary_ld)?);
                let auxiliary = (bits & AUX != 0).then(auxiliary).transpose()?;
                auxiliary.iter().try_for_each(|it| it.check(" of the auxiliary matrix", [m, n]))?;
                self.product.epilogue = Some(Epilogue { bias, activation, auxiliary });
            }
        }
        Ok(self)
    }
}

pub fn matmul(
    handle: Handle,
    description: Handle,
    factors: [Address; 2],
    layouts: [Handle; 4],
    addresses: [Address; 4],
    stream: Stream,
) -> Result {
    let matmul = CONTEXTS.get(handle).and(MATMULS.get(description))?;
    let queue = Queue::new(stream, matmul.pointer_mode == 1)?;
    let Plan { product, precision, bias_gradient } = Plan::new(&matmul, layouts, addresses)?;
    let extras = product.epilogue.iter().flat_map(|it| [it.bias, it.auxiliary]).flatten();
    for extra in extras.chain(bias_gradient.map(|it| it.2)) {
        extra.address.given("the epilogue's bias or auxiliary pointer")?;
    }
    product.run(queue, precision, factors)?;
    bias_gradient.map_or(Ok(()), |(matrix, shape, bias)| match precision {
        DataType::F64 => sum_rows::<f64>(queue, matrix, shape, bias, product.batch),
        _ => sum_rows::<f32>(queue, matrix, shape, bias, product.batch),
    })
}

/// Offers the one algorithm, if the product is one that we have.
pub fn heuristic(
    [handle, description, preference]: [Handle; 3],
    layouts: [Handle; 4],
    wanted: c_int,
    first: Option<&mut Heuristic>,
    count: Option<&mut c_int>,
) -> Result {
    let count = given(count, "returnAlgoCount")?;
    *count = 0;
    let matmul =
        CONTEXTS.get(handle).and(PREFERENCES.get(preference)).and(MATMULS.get(description))?;
    require!(wanted > 0, INVALID_VALUE, "requestedAlgoCount is {wanted}; expected at least 1");
    Queue::new(Stream::default(), false)?;
    Plan::new(&matmul, layouts, [Address::NULL; 4])?;
    *given(first, "heuristicResultsArray")? = Heuristic { waves: 1.0, ..Heuristic::default() };
    *count = 1;
    Ok(())
}
