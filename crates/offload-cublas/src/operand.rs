//! The scalars, vectors and matrices of a call.

use crate::number::{DataType, Number, load};
use crate::status::{INVALID_VALUE, choice};
use offload_cudalib::{Result, require};
use std::ffi::c_int;

/// A pointer from the program, which vouches that it leads to an operand of the size that the call gives,
/// until the call's work has run. If it does not, that work fails as a kernel would.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    pub const NULL: Self = Self(0);

    pub fn of<T>(own: &mut [T]) -> Self {
        Self(own.as_mut_ptr() as usize)
    }

    pub fn cast<T>(self) -> *mut T {
        self.0 as *mut T
    }

    pub fn plus(self, elements: i64, of: DataType) -> Self {
        Self(self.0.wrapping_add(elements.wrapping_mul(of.size()) as usize))
    }

    pub fn given(self, name: &str) -> Result<Self> {
        require!(self != Self::NULL, INVALID_VALUE, "{name} is null; expected a pointer");
        Ok(self)
    }
}

/// A number such as alpha. One on the device is read only when the work runs.
#[derive(Clone, Copy)]
pub enum Scalar<T> {
    Value(T),
    At(Address, DataType),
}

impl<T: Number> Scalar<T> {
    pub fn get(self) -> T {
        match self {
            Self::Value(value) => value,
            Self::At(address, stored) => {
                let mut value = [T::of(0.0)];
                // SAFETY: the program vouches for the address.
                unsafe { load(&mut value, address, stored) };
                value[0]
            }
        }
    }
}

/// Some neighbouring indices.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: c_int,
    pub count: c_int,
}

/// The lowest address of a vector, and its increment.
#[derive(Clone, Copy)]
pub struct Vector(pub Address, pub c_int);

impl Vector {
    /// A part of one that has `n` elements. With a negative increment, BLAS starts at the far end.
    pub fn part<T: Number>(self, span: Span, n: c_int) -> Address {
        let below = if self.1 < 0 { n - span.start - span.count } else { span.start };
        self.0.plus(i64::from(below) * i64::from(self.1).abs(), T::TYPE)
    }
}

/// A `cublasOperation_t`.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
pub enum Operation {
    None,
    Transpose,
    ConjugateTranspose,
}

impl Operation {
    pub fn new(value: c_int) -> Result<Self> {
        choice(value, Self::from_repr, "a cublasOperation_t")
    }

    /// Turns a row and a column, or counts of them, into those of the matrix as it is stored.
    pub fn apply<T>(self, [row, column]: [T; 2]) -> [T; 2] {
        if self == Self::None { [row, column] } else { [column, row] }
    }

    /// How BLAS spells it.
    pub fn letter(self) -> u8 {
        b"NTC"[self as usize]
    }
}

/// A matrix in column-major order, or a batch of them, and the operation that is applied to it.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub address: Address,
    /// The elements from one column to the next.
    pub ld: c_int,
    pub stored: DataType,
    pub operation: Operation,
    /// The elements from one matrix of a batch to the next.
    pub stride: i64,
    /// Whether the address is instead that of an array with each matrix's.
    pub is_listed: bool,
}

impl Matrix {
    pub fn new(address: Address, stored: DataType, ld: c_int) -> Self {
        Self { address, ld, stored, operation: Operation::None, stride: 0, is_listed: false }
    }

    pub fn under(self, operation: c_int) -> Result<Self> {
        Ok(Self { operation: Operation::new(operation)?, ..self })
    }

    pub fn strided(self, stride: i64) -> Self {
        Self { stride, ..self }
    }

    pub fn listed(self) -> Self {
        Self { is_listed: true, ..self }
    }

    /// Checks that its columns do not overlap, if it has this shape after its operation.
    pub fn check(&self, name: &str, shape: [c_int; 2]) -> Result {
        let (ld, least) = (self.ld, self.operation.apply(shape)[0].max(1));
        require!(ld >= least, INVALID_VALUE, "ld{name} is {ld}; expected at least {least}");
        Ok(())
    }

    /// One matrix of the batch. A list is on the device, so this is for when the work runs.
    pub fn item(self, index: u32) -> Self {
        let address = match self.is_listed {
            // SAFETY: the program vouches for a list as long as the batch.
            true => unsafe { self.address.cast::<Address>().add(index as usize).read() },
            false => self.address.plus(self.stride.wrapping_mul(index.into()), self.stored),
        };
        Self { address, stride: 0, is_listed: false, ..self }
    }

    /// The element that is at this place after the operation.
    pub fn at(&self, row: c_int, column: c_int) -> Address {
        let [row, column] = self.operation.apply([row, column]).map(i64::from);
        self.address.plus(row + column * i64::from(self.ld), self.stored)
    }

    /// The block that starts there.
    pub fn block(&self, row: c_int, column: c_int) -> Self {
        Self { address: self.at(row, column), ..*self }
    }

    /// The elements from one of its rows to the next, after the operation.
    pub fn row_step(&self) -> c_int {
        self.operation.apply([1, self.ld])[0]
    }
}
