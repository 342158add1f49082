//! Branches, calls and returns.

use std::rc::Rc;

use ptx_syntax::{Kind, Operand, Space, Type as PtxType};

use super::op::{ADDRESS, Op};
use super::{Ending, Result};
use crate::front::CPU_PRINT;
use crate::ir::{Block, Type, Value};
use crate::ptx::FAILED_ASSERTION;
use crate::ptx::convention::{Convention, Passed};
use crate::ptx::pointers::Window;
use crate::ptx::scope::Entity;

/// The functions that NVIDIA's driver defines, and what the names of their declarations start with.
pub const FROM_DRIVER: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];
pub const DRIVER_PREFIX: &str = "driver.";

/// What follows an instruction that does not go on is reached only through a label.
fn start_dead_block(op: &Op) {
    op.b.move_to(op.b.new_block());
}

fn label(op: &Op, name: &str) -> Result<Block> {
    match op.find(name)? {
        Entity::Label(block) => Ok(block),
        _ => Err(format!("{name} is no label")),
    }
}

pub fn branch(op: &Op) -> Result {
    op.flag("uni");
    match (op.name, op.operands) {
        ("bra", [Operand::Name(name)]) => op.b.jump(label(op, name)?),
        ("brx", [index, Operand::Name(list)]) if op.flag("idx") => {
            let Entity::Targets(names) = op.find(list)? else {
                return Err(format!("{list} is no list of labels"));
            };
            let case = |(index, name): (u32, &String)| Ok((Value::i32(index), label(op, name)?));
            let cases = (0..).zip(&names).map(case).collect::<Result<Vec<_>>>()?;
            let ((_, last), others) = cases.split_last().ok_or("the list of labels is empty")?;
            op.b.switch(op.word(index)?, *last, others);
        }
        _ => return Err("expected a label".into()),
    }
    start_dead_block(op);
    Ok(())
}

pub fn leave(op: &Op) -> Result {
    let (b, []) = (op.b, op.exactly()?);
    op.flag("uni");
    match (op.name, &op.lifter.ending) {
        ("ret", _) | ("exit", Ending::Kernel) => op.lifter.finish()?,
        ("exit", _) => {
            op.library("exit", Type::void(), &[]);
            b.unreachable();
        }
        _ => {
            b.intrinsic("trap", &[], &[]);
            b.unreachable();
        }
    }
    start_dead_block(op);
    Ok(())
}

pub fn sleep(op: &Op) -> Result {
    let [time] = op.exactly()?;
    op.read(time, op.ty("u32")?)?;
    op.library("sleep", Type::void(), &[]);
    Ok(())
}

/// The instructions that only tune a GPU. Kernels of a queue do not overlap here.
pub fn hint(op: &Op) -> Result {
    op.ignore_modifiers();
    Ok(())
}

pub fn call(op: &Op) -> Result {
    op.flag("uni");
    let (results, rest) = match op.operands {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    let (target, arguments, prototype) = match rest {
        [target, Operand::List(arguments), prototype @ ..] => (target, &arguments[..], prototype),
        [target, prototype @ ..] => (target, &[][..], prototype),
        [] => return Err("expected a function".into()),
    };
    let (callee, convention) = callee(op, target, prototype)?;
    if results.len() != convention.results.len() || arguments.len() != convention.parameters.len() {
        let (takes, gives) = (convention.parameters.len(), convention.results.len());
        return Err(format!("the function takes {takes} arguments and gives {gives} results"));
    }

    let (b, mut values) = (op.b, Vec::new());
    for (result, &passed) in results.iter().zip(&convention.results) {
        values.push(place_of(op, result, passed)?);
    }
    let returned_to = convention.returned().and_then(|_| values.pop());
    for (argument, &passed) in arguments.iter().zip(&convention.parameters) {
        values.push(match (passed, parameter(op, argument, passed)?) {
            (Passed::Scalar { .. }, Some(place)) => b.load(passed.ty(), place).aligned(1),
            (Passed::Scalar { bits }, None) => op.read(argument, PtxType::new(Kind::Bits, bits))?,
            _ => place_of(op, argument, passed)?,
        });
    }
    let returned = match callee.name().strip_prefix(DRIVER_PREFIX) {
        Some(name) => call_driver(op, name, &values, convention.returned())?,
        None => {
            let call = b.call_pointer(convention.ty(), callee, &values);
            call.mark_convergent();
            call
        }
    };
    returned_to.into_iter().for_each(|place| _ = b.store(returned, place).aligned(1));
    Ok(())
}

fn callee(op: &Op, target: &Operand, prototype: &[Operand]) -> Result<(Value, Rc<Convention>)> {
    let function = |name: &str| match op.find(name)? {
        Entity::Function(function, convention) if !function.is_kernel() => {
            Ok((function.0, convention))
        }
        _ => Err(format!("{name} is no function that can be called")),
    };
    let convention = match (target, prototype) {
        (Operand::Name(name), []) => return function(name),
        (_, [Operand::Name(name)]) => match op.find(name)? {
            Entity::Prototype(convention) => convention,
            Entity::Targets(names) => function(names.first().ok_or("the list is empty")?)?.1,
            _ => return Err(format!("{name} is neither a .callprototype nor .calltargets")),
        },
        _ => return Err("expected a function, or a register and a prototype".into()),
    };
    Ok((Window::Generic.pointer(op.b, op.read(target, ADDRESS)?), convention))
}

/// The memory of an operand that is a `.param` variable.
fn parameter(op: &Op, operand: &Operand, passed: Passed) -> Result<Option<Value>> {
    let &Operand::Name(name) = operand else { return Ok(None) };
    match op.find(name)? {
        Entity::Memory(it) if it.space == Space::Parameter && it.bytes >= passed.bytes() => {
            Ok(Some(op.b.cast_pointer(it.pointer, Type::pointer())))
        }
        Entity::Memory(_) => {
            Err(format!("expected {name} to be a .param of {} bytes", passed.bytes()))
        }
        _ => Ok(None),
    }
}

fn place_of(op: &Op, operand: &Operand, passed: Passed) -> Result<Value> {
    let register = op.register(operand)?.map(|(slot, _)| slot);
    let register = register.filter(|slot| slot.allocated_type() == passed.ty());
    let place = parameter(op, operand, passed)?.or(register);
    let place = place.ok_or("an argument or result does not have the function's type")?;
    Ok(op.b.cast_pointer(place, Type::pointer()))
}

fn call_driver(op: &Op, name: &str, values: &[Value], returned: Option<Type>) -> Result<Value> {
    let (b, [word, long]) = (op.b, [32, 64].map(Type::int));
    let pointer = |index: usize| Window::Generic.pointer(b, values[index]);
    let call = |name, result, arguments: &[Value]| {
        b.call(b.module().declare(name, result, arguments), arguments)
    };
    let is = |types: &[Type], result| {
        values.iter().map(|it| it.ty()).eq(types.iter().copied()) && returned == result
    };
    Ok(match name {
        // Only the format tells the size of the arguments.
        "vprintf" if is(&[long, long], Some(word)) => {
            call(CPU_PRINT, word, &[pointer(0), pointer(1), long.ones()])
        }
        "malloc" if is(&[long], Some(long)) => {
            Window::Generic.address(b, call(name, Type::pointer(), values))
        }
        "free" if is(&[long], None) => call(name, Type::void(), &[pointer(0)]),
        "__assertfail" if is(&[long, long, word, long, long], None) => {
            let failure =
                call(FAILED_ASSERTION, Type::void(), &[pointer(0), pointer(1), values[2]]);
            // Each call must keep its own constants.
            failure.callee().inspect(|it| it.add_attributes(&["noreturn", "nomerge"]));
            failure
        }
        _ => return Err(format!("{name} is not declared as the driver defines it")),
    })
}
