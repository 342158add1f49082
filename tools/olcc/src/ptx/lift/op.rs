//! One instruction as it is lifted: taking its modifiers, and reading and writing its operands.

use std::cell::RefCell;

use ptx_syntax::{Constant, Instruction, Kind, Operand, Space, Type as PtxType};

use super::{Lifter, Result, special};
use crate::ir::{Builder, Type, Value};
use crate::ptx::library;
use crate::ptx::pointers::Window;
use crate::ptx::scope::Entity;

pub const PREDICATE: PtxType = PtxType::new(Kind::Predicate, 1);
pub const WORD: PtxType = PtxType::new(Kind::Bits, 32);
pub const ADDRESS: PtxType = PtxType::new(Kind::Bits, 64);

pub struct Op<'a> {
    pub lifter: &'a Lifter<'a>,
    pub b: &'a Builder,
    pub name: &'a str,
    pub operands: &'a [Operand<'a>],
    all_modifiers: &'a [&'a str],
    /// Those that nothing has taken yet. One that is left at the end is an error.
    modifiers: RefCell<Vec<&'a str>>,
}

/// Modifiers.
impl<'a> Op<'a> {
    pub fn new(lifter: &'a Lifter<'a>, instruction: &'a Instruction<'a>) -> Self {
        let Instruction { name, modifiers: all_modifiers, operands, .. } = instruction;
        let modifiers = RefCell::new(all_modifiers.clone());
        Self { lifter, b: &lifter.b, name, operands, all_modifiers, modifiers }
    }

    pub fn spelling(&self) -> String {
        [&[self.name], self.all_modifiers].concat().join(".")
    }

    pub fn end(&self) -> Result {
        let left = self.modifiers.borrow();
        left.first().map_or(Ok(()), |it| Err(format!("`.{it}` is not supported here")))
    }

    /// Takes the first modifier that has a meaning.
    pub fn take<T>(&self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut left = self.modifiers.borrow_mut();
        let (index, found) =
            left.iter().enumerate().find_map(|(at, it)| Some((at, meaning(it)?)))?;
        left.remove(index);
        Some(found)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.option(&[name]).is_some()
    }

    pub fn option(&self, names: &[&str]) -> Option<&'a str> {
        self.take(|it| names.contains(&it).then_some(it))
    }

    pub fn choice(&self, names: &[&str]) -> Result<&'a str> {
        self.option(names).ok_or_else(|| format!("expected .{}", names.join(" or .")))
    }

    /// Accepts all the modifiers that are left.
    pub fn ignore_modifiers(&self) {
        self.modifiers.borrow_mut().clear();
    }

    pub fn first_type(&self) -> Option<PtxType> {
        self.all_modifiers.iter().find_map(|it| PtxType::parse(it))
    }

    /// Takes the next type, which must be one of the names between spaces.
    pub fn ty(&self, allowed: &str) -> Result<PtxType> {
        match self.take(|it| Some((it, PtxType::parse(it)?))) {
            Some((name, ty)) if allowed.split(' ').any(|it| it == name) => Ok(ty),
            _ => Err(format!("expected one of the types {allowed}")),
        }
    }

    /// The length of the vectors that it moves.
    pub fn vector(&self) -> usize {
        self.option(&["v2", "v4", "v8"]).and_then(|it| it[1..].parse().ok()).unwrap_or(1)
    }
}

/// Operands. A value is an integer of its type's width unless a method says otherwise.
impl<'a> Op<'a> {
    pub fn exactly<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        let found = self.operands.len();
        self.operands.try_into().map_err(|_| format!("expected {N} operands, but found {found}"))
    }

    pub fn find(&self, name: &str) -> Result<Entity> {
        self.lifter.find(name).ok_or_else(|| match name.starts_with('%') {
            true => format!("{name} is not declared, and is no special register that is supported"),
            false => format!("{name} is not declared"),
        })
    }

    /// The stack variable of a register, and whether an instruction may take it for any width.
    pub fn register(&self, operand: &Operand) -> Result<Option<(Value, bool)>> {
        let (name, component) = match *operand {
            Operand::Name(name) | Operand::Offset(name, _) | Operand::Not(name) => (name, None),
            Operand::Component(name, index) => (name, Some(index as usize)),
            _ => return Ok(None),
        };
        match (self.lifter.find(name), component) {
            (Some(Entity::Operand(slot)), None) => Ok(Some((slot, true))),
            (Some(Entity::Register(slots)), _) => {
                let slot = slots.get(component.unwrap_or(0));
                let slot = slot.filter(|_| component.is_some() == (slots.len() > 1));
                Ok(Some((*slot.ok_or(format!("{name} is not a vector of that length"))?, false)))
            }
            _ => Ok(None),
        }
    }

    /// Only the instructions that move data may use the low bits of a wider register.
    fn check_width(&self, (slot, is_flexible): (Value, bool), bits: u32) -> Result {
        let own = slot.allocated_type().bits();
        let may_be_wider = bits > 1 && matches!(self.name, "ld" | "ldu" | "st" | "cvt" | "call");
        match is_flexible || own == bits || own > bits && may_be_wider {
            true => Ok(()),
            false => Err(format!("a register has {own} bits; expected {bits}")),
        }
    }

    pub fn read(&self, operand: &Operand, ty: PtxType) -> Result<Value> {
        let (b, int) = (self.b, Type::int(ty.bits()));
        let value = match (self.register(operand)?, operand) {
            (Some(register), _) => {
                self.check_width(register, ty.bits())?;
                b.get(register.0)
            }
            (_, &Operand::Constant(number)) => return Ok(int.constant(constant_bits(number, ty)?)),
            (_, &Operand::Component(name, axis)) => special::read(self, name, Some(axis))?,
            (_, &(Operand::Name(name) | Operand::Offset(name, _) | Operand::Element(name, _))) => {
                self.address_of(name, operand, ty)?
            }
            (_, Operand::List(parts)) if parts.len() == 1 => self.read(&parts[0], ty)?,
            (_, &Operand::Not(name)) => special::read(self, name, None)?,
            _ => return Err("expected a register or a number".into()),
        };
        let value = b.resize(value, int, false);
        Ok(match *operand {
            Operand::Not(_) if ty == PREDICATE => b.not(value),
            Operand::Not(_) => return Err("only a predicate can have a `!`".into()),
            Operand::Offset(_, offset) => b.add_constant(value, offset),
            _ => value,
        })
    }

    fn address_of(&self, name: &str, operand: &Operand, ty: PtxType) -> Result<Value> {
        let (window, pointer) = match (self.lifter.find(name), operand) {
            (Some(Entity::Memory(it)), &Operand::Element(_, index)) => {
                let offset = index.wrapping_mul(it.element_bytes as i64);
                (window(Some(it.space)), self.b.offset(it.pointer, offset))
            }
            (Some(Entity::Memory(it)), _) => (window(Some(it.space)), it.pointer),
            (Some(Entity::Function(function, _)), _) => (Window::Generic, function.0),
            (Some(_), _) => return Err(format!("{name} has no value")),
            (None, _) => return special::read(self, name, None),
        };
        match (window, ty.bits()) {
            (Window::Shared, 32) | (_, 64) => Ok(window.address(self.b, pointer)),
            _ => Err(format!("the address of {name} has 64 bits")),
        }
    }

    pub fn word(&self, operand: &Operand) -> Result<Value> {
        self.read(operand, WORD)
    }

    pub fn predicate(&self, operand: &Operand) -> Result<Value> {
        self.read(operand, PREDICATE)
    }

    /// Takes a value of any type. A wider register is filled with zeros.
    pub fn write(&self, operand: &Operand, value: Value) -> Result {
        self.write_extended(operand, value, false)
    }

    pub fn write_extended(&self, operand: &Operand, value: Value, is_signed: bool) -> Result {
        let (b, bits) = (self.b, value.ty().bits());
        match (self.register(operand)?, operand) {
            (Some(register), Operand::Name(_) | Operand::Component(..)) => {
                self.check_width(register, bits)?;
                let (value, slot) = (b.bitcast(value, Type::int(bits)), register.0);
                b.set(slot, b.resize(value, slot.allocated_type(), is_signed));
                Ok(())
            }
            (_, Operand::Sink) => Ok(()),
            (_, Operand::List(parts)) if parts.len() == 1 => {
                self.write_extended(&parts[0], value, is_signed)
            }
            (_, Operand::Name(name)) => self.find(name).and(Err(format!("{name} is no register"))),
            _ => Err("expected a register for the result".into()),
        }
    }

    /// Writes a result, and a predicate too if the operand has the form `d|p`.
    pub fn write_pair(&self, operand: &Operand, value: Value, predicate: Value) -> Result {
        let Operand::Pair(both) = operand else { return self.write(operand, value) };
        self.write(&both[0], value).and_then(|()| self.write(&both[1], predicate))
    }

    /// The elements of a list or of a vector register. Anything else is its one element.
    pub fn elements(&self, operand: &Operand<'a>) -> Vec<Operand<'a>> {
        match *operand {
            Operand::List(ref parts) => parts.clone(),
            Operand::Name(name) => match self.lifter.find(name) {
                Some(Entity::Register(slots)) if slots.len() > 1 => {
                    (0..slots.len() as u32).map(|at| Operand::Component(name, at)).collect()
                }
                _ => vec![operand.clone()],
            },
            _ => vec![operand.clone()],
        }
    }

    pub fn vector_of(&self, operand: &Operand<'a>, length: usize) -> Result<Vec<Operand<'a>>> {
        let elements = self.elements(operand);
        match elements.len() {
            found if found == length => Ok(elements),
            found => Err(format!("an operand has {found} elements; expected {length}")),
        }
    }

    pub fn read_vector(&self, it: &Operand<'a>, length: usize, ty: PtxType) -> Result<Vec<Value>> {
        self.vector_of(it, length)?.iter().map(|element| self.read(element, ty)).collect()
    }

    pub fn write_vector(&self, operand: &Operand<'a>, values: &[Value]) -> Result {
        let places = self.vector_of(operand, values.len())?;
        places.iter().zip(values).try_for_each(|(place, &value)| self.write(place, value))
    }

    /// The packed elements of an operand, each as a float if the type is one.
    pub fn numbers(&self, operand: &Operand, ty: PtxType) -> Result<Vec<Value>> {
        Ok(self.unpack(self.read(operand, ty)?, element_type(ty)))
    }

    /// Cuts an integer into parts of that type, the lowest first.
    pub fn unpack(&self, whole: Value, part: Type) -> Vec<Value> {
        let (b, bits) = (self.b, part.bits());
        let cut = |start: u32| {
            let low =
                if start == 0 { whole } else { b.lshr(whole, whole.ty().constant(start.into())) };
            b.bitcast(b.resize(low, Type::int(bits), false), part)
        };
        (0..whole.ty().bits()).step_by(bits as usize).map(cut).collect()
    }

    /// Joins values of one width into an integer, the lowest first.
    pub fn pack(&self, parts: &[Value]) -> Value {
        let (b, bits) = (self.b, parts[0].ty().bits());
        let whole = Type::int(bits * parts.len() as u32);
        let widen = |part: Value| b.resize(b.bitcast(part, Type::int(bits)), whole, false);
        (1..).zip(&parts[1..]).fold(widen(parts[0]), |low, (index, &part)| {
            b.or(low, b.shl(widen(part), whole.constant((index * bits).into())))
        })
    }

    /// For an instruction whose `N` sources have one type: computes each packed element.
    pub fn map<const N: usize>(&self, ty: PtxType, each: impl Fn([Value; N]) -> Value) -> Result {
        if self.operands.len() != N + 1 {
            return Err(format!("expected {} operands, but found {}", N + 1, self.operands.len()));
        }
        let sources = self.operands[1..].iter().map(|source| self.numbers(source, ty));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let element = |index| each(std::array::from_fn(|source| sources[source][index]));
        let results: Vec<_> = (0..ty.elements as usize).map(element).collect();
        self.write(&self.operands[0], self.pack(&results))
    }

    pub fn library(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        library::call(self.b, name, result, arguments)
    }

    /// The same, for a function that gives a word.
    pub fn ask(&self, name: &str, arguments: &[Value]) -> Value {
        self.library(name, Type::int(32), arguments)
    }

    pub fn to_word(&self, value: Value) -> Value {
        self.b.resize(value, Type::int(32), false)
    }
}

pub fn window(space: Option<Space>) -> Window {
    if space == Some(Space::Shared) { Window::Shared } else { Window::Generic }
}

/// LLVM's type for one packed element.
pub fn element_type(ty: PtxType) -> Type {
    match (ty.kind, ty.element_bits) {
        (Kind::Float, 16) => Type::half(),
        (Kind::BFloat, _) => Type::bfloat(),
        (Kind::Float | Kind::Tf32, 32) => Type::float(),
        (Kind::Float, _) => Type::double(),
        (_, bits) => Type::int(bits),
    }
}

pub fn constant_bits(number: Constant, ty: PtxType) -> Result<i64> {
    let is_real = ty.kind == Kind::Float && ty.elements == 1;
    let real = match number {
        Constant::Integer(value) if ty == PREDICATE => return Ok((value != 0).into()),
        Constant::Integer(value) if is_real && ty.bits() > 16 => value as f64,
        Constant::Integer(value) => return Ok(value),
        Constant::Single(bits) if ty.bits() == 32 => return Ok(bits.into()),
        Constant::Single(bits) => f32::from_bits(bits).into(),
        Constant::Double(value) => value,
    };
    match (ty.kind, ty.bits(), ty.elements) {
        (Kind::Float | Kind::Bits, 32, 1) => Ok((real as f32).to_bits().into()),
        (Kind::Float | Kind::Bits, 64, 1) => Ok(real.to_bits() as i64),
        _ => Err(format!("{real} is no number of this type")),
    }
}
