//! Emits the statements of one function. Each family of instructions has a module.

mod atomic;
mod barrier;
mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod memory;
mod op;
mod special;
mod video;
mod warp;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use ptx_syntax::{Instruction, MAX_DEPTH, Space, Statement, StatementKind, Variable};

pub use self::control::{DRIVER_PREFIX, FROM_DRIVER};
use self::op::Op;
pub use self::op::constant_bits;
use super::convention::{Convention, Passed};
use super::scope::{Entity, Memory, Scope, slot};
use super::{at, variables};
use crate::ir::{Block, Builder, Type, Value};

/// The error is a message that lacks its line.
pub type Result<T = ()> = std::result::Result<T, String>;

/// What `ret` does.
pub enum Ending {
    Kernel,
    /// `results` are where the body leaves them, and `pointers` where the caller wants them.
    Function {
        convention: Convention,
        results: Vec<Value>,
        pointers: Vec<Value>,
    },
    /// It is refused, since the function is the source's.
    Inline,
}

pub struct Lifter<'a> {
    pub b: Builder,
    pub ending: Ending,
    globals: &'a Scope,
    /// Those of an `asm` statement.
    operands: Scope,
    /// The function's, and then each open block's.
    scopes: RefCell<Vec<Scope>>,
    placed_labels: HashSet<Block>,
    carry: OnceCell<Value>,
}

impl<'a> Lifter<'a> {
    pub fn new(b: Builder, globals: &'a Scope) -> Self {
        let (scopes, (operands, placed_labels, carry)) =
            (RefCell::new(vec![Scope::default()]), Default::default());
        Self { b, ending: Ending::Inline, globals, operands, scopes, placed_labels, carry }
    }

    fn find(&self, name: &str) -> Option<Entity> {
        let mut scopes = self.scopes.borrow_mut();
        (scopes.iter_mut().rev().find_map(|scope| scope.find(&self.b, name)))
            .or_else(|| self.operands.names.get(name).or(self.globals.names.get(name)).cloned())
    }

    fn name(&mut self, name: &str, entity: Entity) {
        let scopes = self.scopes.get_mut();
        scopes.last_mut().expect("the function's stays").names.insert(name.into(), entity);
    }

    fn carry(&self) -> Value {
        *self.carry.get_or_init(|| slot(&self.b, Type::int(1)))
    }

    /// Declares a parameter or result, and gives the stack variable that holds it.
    pub fn declare_passed(&mut self, variable: &Variable) -> Result<Value> {
        let place = match (Passed::of(variable), variable.space) {
            (Passed::Scalar { bits }, _) if variable.run.is_none() => {
                slot(&self.b, Type::int(bits))
            }
            (Passed::Aggregate { bytes: 1.. }, Space::Parameter) => self.array(variable),
            _ => return Err(format!("{} must be a scalar, or a .param array", variable.name)),
        };
        let entity = match variable.space {
            Space::Register => Entity::Register(vec![place]),
            _ => Entity::Memory(Memory::new(place, variable)),
        };
        self.name(variable.name, entity);
        Ok(place)
    }

    /// Declares a parameter. One that `is_in_place` is the function's own copy already.
    pub fn receive(&mut self, variable: &Variable, argument: Value, is_in_place: bool) -> Result {
        if is_in_place {
            self.name(variable.name, Entity::Memory(Memory::new(argument, variable)));
            return Ok(());
        }
        let (place, b) = (self.declare_passed(variable)?, &self.b);
        match Passed::of(variable) {
            scalar @ Passed::Scalar { .. } => b.set(place, b.reinterpret(argument, scalar.ty())),
            Passed::Aggregate { bytes } => b.copy_bytes(place, argument, bytes, 1),
        }
        Ok(())
    }

    fn array(&self, variable: &Variable) -> Value {
        self.b.variable(Type::int(8).array(variable.bytes())).aligned(variable.alignment)
    }

    fn declare(&mut self, variable: &Variable) -> Result {
        let is_plain = variable.initial.is_empty();
        match variable.space {
            Space::Register if is_plain && variable.length.is_none() => {
                let scope = self.scopes.get_mut().last_mut().expect("the function's stays");
                scope.declare_registers(&self.b, variable);
            }
            Space::Local | Space::Parameter if is_plain && variable.run.is_none() => {
                let memory = Memory::new(self.array(variable), variable);
                self.name(variable.name, Entity::Memory(memory));
            }
            Space::Register | Space::Local | Space::Parameter => {
                return Err(format!("{} cannot be declared in this form", variable.name));
            }
            _ => {
                let memory = variables::declare(self.b.module(), variable)?;
                self.name(variable.name, Entity::Memory(memory));
                let scopes = self.scopes.borrow();
                let scopes: Vec<_> = [self.globals].into_iter().chain(scopes.iter()).collect();
                variables::define(memory.pointer, variable, &scopes)?;
            }
        }
        Ok(())
    }

    /// Emits an `asm` statement. Its labels are its own, since it may be copied by inlining.
    pub fn fragment(&mut self, statements: &[Statement], operands: Scope) -> super::Result {
        self.operands = operands;
        self.declare_labels(statements);
        self.statements(statements, &mut |_, _| {})?;
        for scope in self.scopes.get_mut() {
            scope.names.retain(|_, entity| !matches!(entity, Entity::Label(_)));
        }
        Ok(())
    }

    /// `locate` gives the builder a statement's line.
    pub fn statements(
        &mut self,
        statements: &[Statement],
        locate: &mut dyn FnMut(&Builder, &Statement),
    ) -> super::Result {
        for (index, statement) in statements.iter().enumerate() {
            locate(&self.b, statement);
            at(statement.line, self.statement(&statement.kind, &statements[index + 1..]))?;
        }
        Ok(())
    }

    fn statement(&mut self, kind: &StatementKind, rest: &[Statement]) -> Result {
        let depth = self.scopes.get_mut().len();
        match kind {
            StatementKind::Open if depth > MAX_DEPTH => return Err("blocks nest too deep".into()),
            StatementKind::Open => {
                self.scopes.get_mut().push(Scope::default());
                self.declare_labels(rest);
            }
            StatementKind::Close if depth == 1 => return Err("this `}` closes nothing".into()),
            StatementKind::Close => _ = self.scopes.get_mut().pop(),
            StatementKind::Label(name) => match self.find(name) {
                Some(Entity::Label(block)) if self.placed_labels.insert(block) => {
                    self.b.jump(block);
                    self.b.move_to(block);
                }
                _ => return Err(format!("{name} is defined twice")),
            },
            StatementKind::Variable(variable) => self.declare(variable)?,
            StatementKind::Prototype(name, signature) => {
                self.name(name, Entity::Prototype(Rc::new(Convention::of(signature))));
            }
            StatementKind::Targets(name, targets) => {
                self.name(name, Entity::Targets(targets.iter().map(|&it| it.into()).collect()));
            }
            StatementKind::Source(..) => {}
            StatementKind::Instruction(instruction) => self.instruction(instruction)?,
        }
        Ok(())
    }

    /// Declares the labels of the block that these statements are in, for branches forward.
    fn declare_labels(&mut self, statements: &[Statement]) {
        let mut depth = 0;
        for statement in statements {
            match statement.kind {
                StatementKind::Open => depth += 1,
                StatementKind::Close if depth == 0 => return,
                StatementKind::Close => depth -= 1,
                StatementKind::Label(name) if depth == 0 => {
                    self.name(name, Entity::Label(self.b.new_block()));
                }
                _ => {}
            }
        }
    }

    fn instruction(&self, instruction: &Instruction) -> Result {
        let (op, b) = (Op::new(self, instruction), &self.b);
        let guarded = || {
            let Some(guard) = &instruction.guard else { return dispatch(&op) };
            let (holds, [body, after]) = (op.predicate(guard)?, [b.new_block(), b.new_block()]);
            b.branch(holds, body, after);
            b.move_to(body);
            dispatch(&op)?;
            b.jump(after);
            b.move_to(after);
            Ok(())
        };
        guarded().and_then(|()| op.end()).map_err(|why| format!("{}: {why}", op.spelling()))
    }

    /// Returns from the function.
    pub fn finish(&self) -> Result {
        let b = &self.b;
        match &self.ending {
            Ending::Kernel => b.finish(None),
            Ending::Function { convention, results, pointers } => {
                for ((&from, &to), passed) in results.iter().zip(pointers).zip(&convention.results)
                {
                    b.copy_bytes(to, from, passed.bytes(), 1);
                }
                b.finish(convention.returned().map(|_| b.get(results[0])));
            }
            Ending::Inline => return Err("an `asm` statement cannot leave its function".into()),
        }
        Ok(())
    }
}

fn dispatch(op: &Op) -> Result {
    let is_float = op.first_type().is_some_and(|ty| ty.is_float());
    let lift = match op.name {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" if is_float => float::arithmetic,
        "min" | "max" if is_float => float::extreme,
        "abs" | "neg" if is_float => float::sign,
        "rcp" | "sqrt" => float::arithmetic,
        "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => float::approximation,
        "copysign" => float::copy_sign,
        "testp" => float::test,
        "add" | "sub" | "addc" | "subc" => integer::sum,
        "mul" | "mad" | "madc" | "mul24" | "mad24" => integer::product,
        "div" | "rem" => integer::quotient,
        "min" | "max" => integer::extreme,
        "abs" | "neg" => integer::sign,
        "sad" => integer::distance,
        "dp4a" | "dp2a" => integer::dot_product,
        "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" => video::packed,
        "vadd4" | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" => video::packed,
        "and" | "or" | "xor" | "not" | "cnot" => bits::logic,
        "lop3" => bits::table,
        "shl" | "shr" => bits::shift,
        "shf" => bits::funnel_shift,
        "popc" | "clz" | "bfind" | "brev" => bits::scan,
        "fns" => bits::find_set_bit,
        "bfe" => bits::extract,
        "bfi" => bits::insert,
        "szext" | "bmsk" => bits::field,
        "prmt" => bits::permute,
        "setp" | "set" => compare::set,
        "selp" | "slct" => compare::select,
        "cvt" => convert::convert,
        "mov" => memory::copy_register,
        "ld" | "ldu" => memory::load,
        "st" => memory::store,
        "cvta" => memory::convert_address,
        "isspacep" => memory::test_address,
        "alloca" | "stacksave" | "stackrestore" => memory::stack,
        "cp" => memory::copy,
        "prefetch" | "prefetchu" | "createpolicy" | "applypriority" | "discard" => memory::hint,
        "atom" | "red" => atomic::update,
        "fence" | "membar" => atomic::fence,
        "bar" | "barrier" => barrier::barrier,
        "shfl" => warp::shuffle,
        "vote" => warp::vote,
        "match" => warp::matching,
        "redux" => warp::reduce,
        "activemask" => warp::active_mask,
        "elect" => warp::elect,
        "ldmatrix" | "stmatrix" => matrix::transfer,
        "movmatrix" => matrix::transpose,
        "mma" => matrix::multiply,
        "bra" | "brx" => control::branch,
        "call" => control::call,
        "ret" | "exit" | "trap" | "brkpt" => control::leave,
        "nanosleep" => control::sleep,
        "pmevent" | "griddepcontrol" | "setmaxnreg" => control::hint,
        _ => return Err("this instruction is not supported".into()),
    };
    lift(op)
}
