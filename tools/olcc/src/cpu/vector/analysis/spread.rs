//! The calls of [`Primitive::Spread`], which give a thread's value to the lanes that hold its pack.
//!
//! `prepare::packs` explains packs.

use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Value};

#[derive(Clone, Copy)]
pub struct Spread {
    pub value: Value,
    /// The size of the pack, and which of its vectors this is for.
    pub fields: u32,
    pub number: u32,
    /// For an address: how many bytes further on each field's is.
    pub step: i64,
}

impl Spread {
    pub fn of(call: Value) -> Option<Self> {
        let call = Some(call).filter(|&it| Primitive::Spread.is_called_by(it))?;
        let [fields, number, step] = [1, 2, 3].map(|index| call.operand(index).as_int());
        let (fields, number) = (fields? as u32, number? as u32);
        Some(Self { value: call.operand(0), fields, number, step: step? })
    }

    pub fn call(self, b: &Builder) -> Value {
        let Self { value, fields, number, step } = self;
        let arguments = [value, Value::i32(fields), Value::i32(number), Value::i64(step)];
        Primitive::Spread.call(b, value.ty(), &arguments)
    }

    /// The lane of the thread that `lane` works for, in a tile with so many `columns`.
    pub fn owner(self, lane: u32, columns: u32) -> u32 {
        lane - lane % columns + (self.number * columns + lane % columns) / self.fields
    }
}
