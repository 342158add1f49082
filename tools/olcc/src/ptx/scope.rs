//! What the names in PTX stand for.

use std::collections::HashMap;
use std::rc::Rc;

use ptx_syntax::{Space, Variable};

use super::convention::Convention;
use crate::ir::{Block, Builder, Function, Type, Value};

#[derive(Clone)]
pub enum Entity {
    /// A stack variable for each element. They hold integers, whatever the declared type.
    Register(Vec<Value>),
    /// An operand of an `asm` statement, which takes the width that an instruction wants.
    Operand(Value),
    Memory(Memory),
    Function(Function, Rc<Convention>),
    Prototype(Rc<Convention>),
    Targets(Vec<String>),
    Label(Block),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub pointer: Value,
    pub space: Space,
    pub bytes: u64,
    pub element_bytes: u64,
}

impl Memory {
    pub fn new(pointer: Value, variable: &Variable) -> Self {
        let (bytes, element_bytes) = (variable.bytes(), variable.element_bytes());
        Self { pointer, space: variable.space, bytes, element_bytes }
    }
}

/// Registers that are declared together, as in `%r<100>`. Each is made when it is first named.
struct Run {
    length: u32,
    bits: u32,
    vector: u32,
}

/// The names of a module, a function or a block.
#[derive(Default)]
pub struct Scope {
    pub names: HashMap<String, Entity>,
    runs: HashMap<String, Run>,
}

impl Scope {
    pub fn declare_registers(&mut self, b: &Builder, variable: &Variable) {
        let (name, bits, vector) = (variable.name.into(), variable.ty.bits(), variable.vector);
        match variable.run {
            Some(length) => _ = self.runs.insert(name, Run { length, bits, vector }),
            None => _ = self.names.insert(name, register(b, bits, vector)),
        }
    }

    pub fn find(&mut self, b: &Builder, name: &str) -> Option<Entity> {
        if let Some(known) = self.names.get(name) {
            return Some(known.clone());
        }
        const MAX_DIGITS: usize = 10;
        let run = (1..=MAX_DIGITS).find_map(|digits| {
            let (start, number) = name.split_at_checked(name.len().checked_sub(digits)?)?;
            let run = self.runs.get(start)?;
            (number.parse::<u32>().ok()? < run.length).then_some(run)
        })?;
        let made = register(b, run.bits, run.vector);
        self.names.insert(name.into(), made.clone());
        Some(made)
    }
}

fn register(b: &Builder, bits: u32, vector: u32) -> Entity {
    Entity::Register((0..vector).map(|_| slot(b, Type::int(bits))).collect())
}

/// A stack variable that starts with some fixed value, as a register does.
pub fn slot(b: &Builder, ty: Type) -> Value {
    let slot = b.variable(ty);
    let start = Builder::before(slot.next());
    start.set(slot, start.freeze(ty.poison()));
    slot
}
