//! How a lifted function takes its parameters and gives its results.
//!
//! A scalar is passed as an integer, and anything else by a pointer. A lone scalar result is
//! returned. Other results are written through pointers, which come before the parameters.

use ptx_syntax::{Signature, Variable};

use crate::ir::Type;

/// A parameter or result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passed {
    Scalar { bits: u32 },
    Aggregate { bytes: u64 },
}

impl Passed {
    pub fn of(variable: &Variable) -> Self {
        match (variable.length, variable.vector) {
            (None, 1) => Self::Scalar { bits: variable.ty.bits() },
            _ => Self::Aggregate { bytes: variable.bytes() },
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Scalar { bits } => bits.div_ceil(8).into(),
            Self::Aggregate { bytes } => bytes,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Scalar { bits } => Type::int(bits),
            Self::Aggregate { .. } => Type::pointer(),
        }
    }
}

#[derive(PartialEq, Eq)]
pub struct Convention {
    pub results: Vec<Passed>,
    pub parameters: Vec<Passed>,
}

impl Convention {
    pub fn of(signature: &Signature) -> Self {
        let all = |variables: &[Variable]| variables.iter().map(Passed::of).collect();
        Self { results: all(&signature.results), parameters: all(&signature.parameters) }
    }

    /// The type of the result, if that is returned.
    pub fn returned(&self) -> Option<Type> {
        match self.results[..] {
            [scalar @ Passed::Scalar { .. }] => Some(scalar.ty()),
            _ => None,
        }
    }

    pub fn result_pointers(&self) -> usize {
        if self.returned().is_some() { 0 } else { self.results.len() }
    }

    pub fn ty(&self) -> Type {
        let mut parameters = vec![Type::pointer(); self.result_pointers()];
        parameters.extend(self.parameters.iter().map(|parameter| parameter.ty()));
        Type::function(self.returned().unwrap_or(Type::void()), &parameters)
    }
}
