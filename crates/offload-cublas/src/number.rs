//! The types that OpenBLAS computes in, and conversions from and to those that are only stored.

use crate::operand::Address;
use crate::status::unsupported;
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use offload_cudalib::Result;
use std::ffi::c_int;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// The values of `cudaDataType` that we have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum DataType {
    F32 = 0,
    F64 = 1,
    F16 = 2,
    I8 = 3,
    C32 = 4,
    C64 = 5,
    I32 = 10,
    Bf16 = 14,
}

impl DataType {
    pub fn new(value: c_int) -> Result<Self> {
        Self::from_repr(value as usize)
            .ok_or_else(|| unsupported(format_args!("the cudaDataType {value} is not supported")))
    }

    pub fn size(self) -> i64 {
        match self {
            Self::I8 => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Complex<R>(R, R);
pub type C32 = Complex<f32>;
pub type C64 = Complex<f64>;

/// A type that BLAS has routines for.
pub trait Number: Copy + PartialEq + Send + Sync + 'static {
    const TYPE: DataType;
    /// The place of its letter in BLAS's S, D, C and Z.
    const LETTER: usize;
    type Real: Number;

    fn of(real: f64) -> Self;
    fn real(self) -> f64;
    fn conjugate(self) -> Self;
}

macro_rules! number {
    ($real:ty, $real_type:ident, $complex_type:ident, $letter:literal) => {
        impl Number for $real {
            const TYPE: DataType = DataType::$real_type;
            const LETTER: usize = $letter;
            type Real = Self;

            fn of(real: f64) -> Self {
                real as Self
            }
            fn real(self) -> f64 {
                self.into()
            }
            fn conjugate(self) -> Self {
                self
            }
        }

        impl Number for Complex<$real> {
            const TYPE: DataType = DataType::$complex_type;
            const LETTER: usize = $letter + 2;
            type Real = $real;

            fn of(real: f64) -> Self {
                Self(real as $real, 0.0)
            }
            fn real(self) -> f64 {
                self.0.into()
            }
            fn conjugate(self) -> Self {
                Self(self.0, -self.1)
            }
        }
    };
}
number!(f32, F32, C32, 0);
number!(f64, F64, C64, 1);

/// Halves pass through this many floats at a time, since only whole slices convert with vector code.
const CHUNK: usize = 256;

/// Fills `to` with numbers of another type, which is complex only if it is `T`.
///
/// # Safety
///
/// `from` must hold as many.
pub unsafe fn load<T: Number>(to: &mut [T], from: Address, stored: DataType) {
    fn convert<T: Number, S: Copy>(to: &mut [T], from: &[S], widen: impl Fn(S) -> f64) {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = T::of(widen(from)));
    }
    let count = to.len();
    // SAFETY: each arm reads `count` numbers of the type that is stored.
    unsafe {
        match stored {
            _ if stored == T::TYPE => to.as_mut_ptr().copy_from(from.cast(), count),
            DataType::F16 => {
                let halves = from_raw_parts(from.cast::<f16>(), count);
                for (to, halves) in to.chunks_mut(CHUNK).zip(halves.chunks(CHUNK)) {
                    let floats = &mut [0.0; CHUNK][..to.len()];
                    halves.convert_to_f32_slice(floats);
                    convert(to, floats, f64::from);
                }
            }
            DataType::Bf16 => {
                let widen = |it: bf16| it.to_f32().into();
                convert(to, from_raw_parts(from.cast(), count), widen);
            }
            DataType::I8 => convert(to, from_raw_parts(from.cast::<i8>(), count), f64::from),
            DataType::I32 => convert(to, from_raw_parts(from.cast::<i32>(), count), f64::from),
            DataType::F32 => convert(to, from_raw_parts(from.cast::<f32>(), count), f64::from),
            _ => unreachable!("no product mixes these types"),
        }
    }
}

/// The reverse of [`load`]. Floats round to nearest, and integers wrap.
///
/// # Safety
///
/// `to` must have room for as many.
pub unsafe fn store<T: Number>(to: Address, stored: DataType, from: &[T]) {
    fn convert<T: Number, S>(to: &mut [S], from: &[T], narrow: impl Fn(f64) -> S) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = narrow(from.real()));
    }
    let count = from.len();
    // SAFETY: each arm writes `count` numbers of the type that is stored.
    unsafe {
        match stored {
            _ if stored == T::TYPE => to.cast::<T>().copy_from(from.as_ptr(), count),
            DataType::F16 => {
                let halves = from_raw_parts_mut(to.cast::<f16>(), count);
                for (halves, from) in halves.chunks_mut(CHUNK).zip(from.chunks(CHUNK)) {
                    let floats = &mut [0.0; CHUNK][..from.len()];
                    convert(floats, from, |it| it as f32);
                    halves.convert_from_f32_slice(floats);
                }
            }
            DataType::Bf16 => {
                convert(from_raw_parts_mut(to.cast(), count), from, |it| bf16::from_f32(it as f32))
            }
            DataType::I32 => {
                convert(from_raw_parts_mut(to.cast(), count), from, |it| it as i64 as i32)
            }
            _ => unreachable!("no product mixes these types"),
        }
    }
}
