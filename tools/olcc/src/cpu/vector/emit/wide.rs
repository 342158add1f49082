//! A value for all the lanes of a tile.
//!
//! A varying scalar is a vector with the rows one after another. A varying struct, array or short
//! vector is a struct with the wide form of each of its parts.

use offload_kernel_abi::Isa;

use super::Frame;
use crate::cpu::vector::analysis::Shape;
use crate::cpu::vector::opaque::permute;
use crate::ir::{Type, Value};

#[derive(Clone, Debug)]
pub enum Wide {
    /// The value in column 0, of each row or of all; that lane need not be on.
    Linear {
        starts: Vec<Value>,
        stride: i64,
    },
    Varying(Value),
}

impl Wide {
    pub fn uniform(value: Value) -> Self {
        Self::Linear { starts: vec![value], stride: 0 }
    }

    /// The first value of a row of a linear value.
    pub fn start(&self, row: u32) -> Value {
        match self {
            Self::Linear { starts, .. } => starts[row as usize % starts.len()],
            Self::Varying(_) => unreachable!("the analysis found this value to be linear"),
        }
    }

    /// The registers that hold it, as [`Frame::register_types`] lists them.
    pub fn registers(&self) -> &[Value] {
        match self {
            Self::Linear { starts, .. } => starts,
            Self::Varying(vector) => std::slice::from_ref(vector),
        }
    }

    pub fn from_registers(registers: Vec<Value>, shape: Shape) -> Self {
        match shape.stride() {
            Some(stride) => Self::Linear { starts: registers, stride },
            None => Self::Varying(registers[0]),
        }
    }
}

impl Frame {
    pub fn wide_type(&self, ty: Type) -> Type {
        match ty.parts() {
            Some(parts) => {
                Type::structure(&parts.into_iter().map(|p| self.wide_type(p)).collect::<Vec<_>>())
            }
            None => ty.vector(self.tile.lanes()),
        }
    }

    /// How many starts a linear value of this shape has.
    pub fn starts_of(&self, shape: Shape) -> u32 {
        if shape.is_by_row() { self.tile.rows } else { 1 }
    }

    pub fn register_types(&self, ty: Type, shape: Shape) -> Vec<Type> {
        match shape.stride() {
            Some(_) => vec![ty; self.starts_of(shape) as usize],
            None => vec![self.wide_type(ty)],
        }
    }

    /// `wide` in the form for `shape`, which covers its own.
    pub fn reshape(&self, wide: &Wide, shape: Shape) -> Wide {
        let registers = match shape.stride() {
            Some(_) => (0..self.starts_of(shape)).map(|row| wide.start(row)).collect(),
            None => vec![self.to_vector(wide)],
        };
        Wide::from_registers(registers, shape)
    }

    pub fn to_vector(&self, wide: &Wide) -> Value {
        let b = &self.b;
        let (starts, stride) = match wide {
            Wide::Linear { starts, stride } => (starts, *stride),
            Wide::Varying(vector) => return *vector,
        };
        let ty = starts[0].ty();
        if let Some(parts) = ty.parts() {
            let part = |index| {
                let starts = starts.iter().map(|&start| b.part(start, index)).collect();
                self.to_vector(&Wide::Linear { starts, stride: 0 })
            };
            return b.assemble(self.wide_type(ty), (0..parts.len() as u32).map(part));
        }
        if ty.is_bool() && starts.len() > 1 {
            // LLVM would join the rows one lane at a time.
            return self.flags(self.bits_of_rows(starts));
        }
        let step_type = if ty.is_int() { ty } else { Type::int(64) };
        let steps =
            (0..self.tile.columns).map(|column| step_type.constant(stride * i64::from(column)));
        let steps = Value::vector(&steps.collect::<Vec<_>>());
        let row = |&start: &Value| match stride {
            0 => b.splat(start, self.tile.columns),
            _ if ty.is_pointer() => b.index(Type::int(8), start, steps),
            _ => b.add(b.splat(start, self.tile.columns), steps),
        };
        self.join_rows(&starts.iter().map(row).collect::<Vec<_>>())
    }

    /// Makes a whole vector from one for each row, or from one that all rows repeat.
    pub fn join_rows(&self, rows: &[Value]) -> Value {
        match rows {
            [row] if self.tile.rows > 1 => {
                self.b.pick(*row, (0..self.tile.lanes()).map(|l| l % self.tile.columns))
            }
            _ => self.b.concatenate(rows),
        }
    }

    pub fn row_of(&self, vector: Value, row: u32) -> Value {
        let columns = self.tile.columns;
        if self.tile.rows == 1 {
            vector
        } else {
            self.b.pick(vector, row * columns..(row + 1) * columns)
        }
    }

    /// The element of a `vector` of 32-bit integers in a lane. LLVM would take it through the stack, where a load from the upper
    /// half of a 64-byte store has to wait until that is in the cache.
    pub fn element(&self, vector: Value, lane: Value) -> Value {
        let (b, ty) = (&self.b, vector.ty());
        if self.isa != Isa::Avx512 || lane.is_constant() || ty.size() < 64 {
            return b.extract(vector, lane);
        }
        b.part(permute(b, vector, b.splat(lane, ty.length())), 0)
    }

    /// Values of type `ty` from the low bits of a vector of `integers`.
    pub fn low_bits(&self, ty: Type, integers: Value) -> Value {
        let [bits, own] = [Type::int(ty.bits()), ty].map(|it| self.wide_type(it));
        self.b.bitcast(self.b.resize(integers, bits, false), own)
    }

    /// Chooses between two varying values of any type, lane by lane.
    pub fn choose(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let (b, ty) = (&self.b, if_true.ty());
        match ty.parts().filter(|_| !ty.is_vector()) {
            Some(parts) => {
                let part =
                    |index| self.choose(condition, b.part(if_true, index), b.part(if_false, index));
                b.assemble(ty, (0..parts.len() as u32).map(part))
            }
            None => b.select(condition, if_true, if_false),
        }
    }

    /// `value` advanced by `count` strides; `count` is a 32-bit integer.
    pub fn advance(&self, value: Value, stride: i64, count: Value) -> Value {
        let b = &self.b;
        let distance = |ty| b.mul_constant(b.resize(count, ty, false), stride);
        match value.ty() {
            _ if stride == 0 || count.is_zero() => value,
            ty if ty.is_pointer() => b.index(Type::int(8), value, distance(Type::int(64))),
            ty => b.add(value, distance(ty)),
        }
    }
}
