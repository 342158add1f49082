//! What the parser gives.

use std::collections::BTreeMap;

use crate::{Space, Type};

/// A whole file.
#[derive(Debug, Default)]
pub struct Module<'a> {
    /// The variables outside any function.
    pub variables: Vec<Variable<'a>>,
    /// Declarations and definitions, in order.
    pub functions: Vec<Function<'a>>,
    /// Further names of functions.
    pub aliases: Vec<Alias<'a>>,
    /// The source files that [`StatementKind::Source`] refers to, by number.
    pub files: BTreeMap<u32, &'a str>,
}

/// Who can name a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// This module.
    Internal,
    /// Every module, and the host.
    Visible,
    /// The same, and another module may define it too.
    Weak,
    /// Another module defines it, or for shared memory the launch.
    Extern,
}

/// A further name of a function.
#[derive(Debug)]
pub struct Alias<'a> {
    /// Its line.
    pub line: u32,
    /// The new name.
    pub name: &'a str,
    /// The function.
    pub target: &'a str,
}

/// A variable, a parameter or a run of registers.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    /// Its line.
    pub line: u32,
    /// Its name, or what those of the run start with.
    pub name: &'a str,
    /// Who can name it.
    pub linkage: Linkage,
    /// Where it lives.
    pub space: Space,
    /// The type of its elements.
    pub ty: Type,
    /// The length of a vector, and otherwise 1.
    pub vector: u32,
    /// A power of two.
    pub alignment: u32,
    /// The length of the run, as in `%r<10>`.
    pub run: Option<u32>,
    /// The product of an array's dimensions. It is zero if the first is left open.
    pub length: Option<u64>,
    /// The elements that have a first value, with their ascending positions.
    pub initial: Vec<(u64, Initial<'a>)>,
}

impl Variable<'_> {
    /// The size of a scalar or vector, or of each one in an array.
    pub fn element_bytes(&self) -> u64 {
        u64::from(self.ty.bits().div_ceil(8) * self.vector)
    }

    /// The size of the whole.
    pub fn bytes(&self) -> u64 {
        self.element_bytes().saturating_mul(self.length.unwrap_or(1))
    }
}

/// The first value of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initial<'a> {
    /// A number.
    Constant(Constant),
    /// The address of a symbol, plus an offset.
    Address(&'a str, i64),
    /// The byte of such an address that has this number.
    AddressByte(&'a str, i64, u32),
}

/// A number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// Its 64 bits.
    Integer(i64),
    /// The bits of a `float`, as in `0f3F800000`.
    Single(u32),
    /// Any other floating-point number.
    Double(f64),
}

/// What a function takes and gives.
#[derive(Clone, Debug, Default)]
pub struct Signature<'a> {
    /// What it gives.
    pub results: Vec<Variable<'a>>,
    /// What it takes.
    pub parameters: Vec<Variable<'a>>,
}

/// A kernel or function.
#[derive(Debug)]
pub struct Function<'a> {
    /// Its first line.
    pub line: u32,
    /// Its name.
    pub name: &'a str,
    /// Who can name it.
    pub linkage: Linkage,
    /// Whether it is a kernel.
    pub is_kernel: bool,
    /// What it takes and gives.
    pub signature: Signature<'a>,
    /// The most threads in a group, if it says.
    pub max_threads: Option<u32>,
    /// A definition's statements. They start and end with its braces.
    pub body: Option<Vec<Statement<'a>>>,
}

/// One step of a function's text.
#[derive(Debug)]
pub struct Statement<'a> {
    /// Its line.
    pub line: u32,
    /// What it is.
    pub kind: StatementKind<'a>,
}

/// What a statement is.
#[derive(Debug)]
pub enum StatementKind<'a> {
    /// The start of a block, whose names hide those outside.
    Open,
    /// Its end.
    Close,
    /// A place to branch to.
    Label(&'a str),
    /// A declaration.
    Variable(Box<Variable<'a>>),
    /// A name for what an indirect call takes and gives.
    Prototype(&'a str, Signature<'a>),
    /// A name for a list of labels, or of functions.
    Targets(&'a str, Vec<&'a str>),
    /// The file and line of the source that the following instructions were compiled from.
    Source(u32, u32),
    /// An instruction.
    Instruction(Instruction<'a>),
}

/// An instruction, such as `@p ld.global.f32 x, [a + 4];`.
#[derive(Debug)]
pub struct Instruction<'a> {
    /// The predicate under which it runs.
    pub guard: Option<Operand<'a>>,
    /// The part before the first dot.
    pub name: &'a str,
    /// The other parts, without their dots.
    pub modifiers: Vec<&'a str>,
    /// Its operands.
    pub operands: Vec<Operand<'a>>,
}

/// An operand.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    /// A register, variable, function or label.
    Name(&'a str),
    /// An element of a vector register, as in `%tid.x`.
    Component(&'a str, u32),
    /// A name plus a number of bytes.
    Offset(&'a str, i64),
    /// An element of an array, as in `table[3]`.
    Element(&'a str, i64),
    /// A number.
    Constant(Constant),
    /// The opposite of a predicate.
    Not(&'a str),
    /// `_`, which takes a result that is not wanted.
    Sink,
    /// What is in square brackets: an address, or the parts of a texture's operand.
    Memory(Vec<Operand<'a>>),
    /// What is in braces, or in a call's parentheses.
    List(Vec<Operand<'a>>),
    /// Two results, as in `p|q`.
    Pair(Box<[Operand<'a>; 2]>),
}
