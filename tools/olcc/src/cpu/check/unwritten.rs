//! Follows values that nobody wrote, to where they decide a branch or an address, or are stored.
//!
//! Each value that may be such gets a *mask*, with a bit for each of its bytes. The masks are computed
//! after optimisation, when arrays have become registers and most conditions selects, which pass a mask
//! on and decide nothing. Until then, [`Marks`] tie them to their loads and stores.
//!
//! A mask is lost, and its value counts as written, in calls that are left and in private memory other
//! than plain [`arrays`].

use std::collections::{HashMap, HashSet};

use offload_kernel_abi::{ByteMask, Operand, Site};

use super::{Announcement, arrays, helper, operand, place};
use crate::Error;
use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::front::CPU_PRINT;
use crate::ir::{Builder, Function, Kind, Module, Opcode, Type, Value};

/// What the names of the marks start with.
pub const MARK_PREFIX: &str = "check.mark.";
/// Takes a value and a mask, and gives the value with that mask.
const TAINT: &str = "check.mark.taint";
/// Takes a value, and gives its mask.
const MASK: &str = "check.mark.mask";

/// The largest value that has a mask.
pub const MASK_BYTES: u64 = ByteMask::BITS as u64;

/// The functions that stand for masks during optimisation, by name and type.
pub struct Marks(Module, HashMap<(&'static str, Type), Function>);

impl Marks {
    pub fn new(module: Module) -> Self {
        Self(module, HashMap::new())
    }

    fn call(
        &mut self,
        b: &Builder,
        name: &'static str,
        result: Type,
        arguments: &[Value],
    ) -> Value {
        let function = *self.1.entry((name, arguments[0].ty())).or_insert_with(|| {
            let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
            let function = self.0.add_function(name, Type::function(result, &parameters));
            function.add_attributes(&["memory", "speculatable", "willreturn", "nosync"]);
            function
        });
        b.call(function, arguments)
    }

    pub fn tainted(&mut self, b: &Builder, value: Value, mask: Value) -> Value {
        if mask.is_zero() { value } else { self.call(b, TAINT, value.ty(), &[value, mask]) }
    }

    /// Gives the users of `instruction` its value with that mask.
    pub fn taint(&mut self, instruction: Value, mask: Value) {
        if instruction.ty().size() <= MASK_BYTES && !mask.is_zero() {
            instruction.wrap_uses(|b| self.tainted(b, instruction, mask));
        }
    }

    pub fn mask_of(&mut self, b: &Builder, value: Value) -> Value {
        if value.is_constant() {
            Value::i32(0)
        } else {
            self.call(b, MASK, Type::int(32), &[value])
        }
    }

    /// Removes an announcement whose answer is known to be zero. The marks that have it would keep
    /// LLVM from seeing through private variables.
    pub fn erase_with_marks(announcement: Value) {
        let (mut masks, mut marks) = (announcement.users(), Vec::new());
        while let Some(user) = masks.pop() {
            match user.opcode() {
                Some(Opcode::LLVMLShr) => masks.extend(user.users()),
                _ => marks.extend(is_mark(user, TAINT).then_some(user)),
            }
        }
        marks.into_iter().for_each(|mark| mark.replace_and_erase(mark.operand(0)));
        announcement.replace_and_erase(Value::i32(0));
    }
}

fn is_mark(call: Value, name: &str) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with(name))
}

fn is_shuffle(call: Value) -> bool {
    matches!(Primitive::called_by(call), Some(Primitive::Shuffle(_)))
}

/// Replaces the marks by code that computes the masks, and announces where those decide something.
pub fn follow_unwritten_values(unit: &Unit) -> Result<(), Error> {
    let (functions, mut marks) = (unit.module.defined_functions(), Marks::new(unit.module));
    let (announce_if_set, b) = helper(unit.module, "check.use", &[Type::pointer(), Type::int(32)]);
    let [site, mask] = announce_if_set.parameters()[..] else { unreachable!("it has two") };
    b.when(b.non_zero(mask), || _ = Announcement::new(0).emit_for(&b, site));
    b.finish(None);

    for function in functions {
        let mut arrays = HashSet::new();
        while arrays::add_twins(function, &suspects(function), &mut arrays, &mut marks) {}
        let instructions = function.instructions();
        let masks = Masks::compute(suspects(function));
        for &instruction in &instructions {
            let Some((action, value)) = decision(instruction) else { continue };
            let Some(&mask) = masks.0.get(&value) else { continue };
            let mut places = [instruction, value].into_iter().filter_map(place);
            let site =
                Announcement::new(action).site(unit.module, &places.next().unwrap_or_default());
            Builder::before(instruction).call(announce_if_set, &[site, mask]);
        }
        let marks = |name| instructions.iter().filter(move |&&it| is_mark(it, name)).copied();
        let (questions, taints): (Vec<_>, Vec<_>) = (marks(MASK).collect(), marks(TAINT).collect());
        questions.into_iter().for_each(|it| it.replace_and_erase(masks.of(it.operand(0))));
        taints.into_iter().for_each(|it| it.replace_and_erase(it.operand(0)));
        let placeholders = masks.0.into_values().filter(|it| it.is(Opcode::LLVMFreeze));
        placeholders.for_each(|it| it.replace_and_erase(it.operand(0)));
    }
    unit.run("always-inline,globaldce");
    if unit.options.optimise {
        unit.run("function(early-cse,instcombine<no-verify-fixpoint>,adce)");
    }
    unit.checkpoint("unwritten")
}

/// The value that must have been written for this instruction, and the action that says it was not.
fn decision(instruction: Value) -> Option<(u32, Value)> {
    match instruction.opcode()? {
        Opcode::LLVMBr => Some((Site::UNWRITTEN, instruction.block().condition()?)),
        Opcode::LLVMSwitch => Some((Site::UNWRITTEN, instruction.operand(0))),
        Opcode::LLVMStore => {
            let (buffer, is_print) =
                (instruction.operand(1).base_object(), |it: Function| it.name() == CPU_PRINT);
            let is_printed = buffer.is(Opcode::LLVMAlloca)
                && buffer.users().into_iter().filter_map(Value::callee).any(is_print);
            is_printed.then(|| (Site::UNWRITTEN | Site::WRITE, instruction.operand(0)))
        }
        _ => (Primitive::Check.is_called_by(instruction))
            .then(|| (Site::UNWRITTEN | Site::READ, operand(instruction, Operand::Address))),
    }
}

/// The values that may be unwritten.
fn suspects(function: Function) -> Vec<Value> {
    let passes_on = |it: &Value| {
        let is_opaque = it.memory_access().is_some()
            || it.is_real_call()
            || it.is(Opcode::LLVMAlloca)
            || is_mark(*it, MASK)
            || Primitive::Check.is_called_by(*it);
        !it.ty().is_void() && !is_opaque
    };
    let (mut work, mut seen, mut found) = (function.instructions(), HashSet::new(), Vec::new());
    // Lanes may meet at different shuffles, so each needs a second one for the masks.
    work.retain(|&it| is_mark(it, TAINT) || is_shuffle(it));
    while let Some(value) = work.pop() {
        if seen.insert(value) {
            work.extend(value.users().into_iter().filter(passes_on));
            found.push(value);
        }
    }
    found
}

/// The mask with a bit for each byte of a type.
fn whole(ty: Type) -> Value {
    Value::i32((1i64 << u64::from(ty.bits().div_ceil(8)).min(MASK_BYTES)) - 1)
}

/// The masks of one function's values. Any other value is written.
struct Masks(HashMap<Value, Value>);

impl Masks {
    fn compute(found: Vec<Value>) -> Self {
        // Placeholders come first, since loops make the rules circular.
        let placeholder = |&value: &Value| match value.is(Opcode::LLVMPHI) {
            true => (value, Builder::before(value).phi(Type::int(32), &[])),
            false => (value, Builder::before(value.next()).freeze(Type::int(32).poison())),
        };
        let masks = Self(found.iter().map(placeholder).collect());
        for value in found {
            let mask = masks.0[&value];
            if value.is(Opcode::LLVMPHI) {
                value
                    .incoming()
                    .into_iter()
                    .for_each(|(it, from)| mask.add_incoming(masks.of(it), from));
            } else {
                let b = Builder::before(mask);
                let exact = masks.exact(&b, value).filter(|_| value.ty().size() <= MASK_BYTES);
                let rough = || masks.all_if_any(&b, &value.operands(), value.ty());
                mask.set_operand(0, exact.unwrap_or_else(rough));
            }
        }
        masks
    }

    fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(Value::i32(0))
    }

    /// The mask of a result of which any byte of the operands may change any byte.
    fn all_if_any(&self, b: &Builder, operands: &[Value], result: Type) -> Value {
        let masks = operands.iter().filter_map(|it| self.0.get(it)).map(|&it| b.non_zero(it));
        let is_any = masks.reduce(|first, second| b.or(first, second));
        b.select(is_any.unwrap_or(Value::bool(false)), whole(result), Value::i32(0))
    }

    /// The mask of an operation that moves, picks or drops bytes. Structs are made of those.
    fn exact(&self, b: &Builder, value: Value) -> Option<Value> {
        use Opcode::*;
        let (ty, opcode) = (value.ty(), value.opcode()?);
        let of = |index| self.of(value.operand(index));
        let within = |mask| b.and(mask, whole(ty));
        Some(match opcode {
            LLVMCall if is_mark(value, TAINT) => within(value.operand(1)),
            LLVMCall if is_shuffle(value) => {
                b.or(b.copy(value, &[of(0)]), self.all_if_any(b, &[value.operand(1)], ty))
            }
            LLVMFreeze | LLVMBitCast | LLVMAddrSpaceCast => of(0),
            LLVMExtractValue | LLVMExtractElement => {
                within(b.lshr(of(0), part_offset(value, value.operand(0).ty())?))
            }
            LLVMInsertValue | LLVMInsertElement => {
                let offset = part_offset(value, ty)?;
                let others = b.not(b.shl(whole(value.operand(1).ty()), offset));
                b.or(b.and(of(0), others), b.shl(of(1), offset))
            }
            _ if ty.is_vector() => return None,
            LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMIntToPtr => within(of(0)),
            LLVMShl | LLVMLShr => {
                let bits = value.operand(1).as_int().filter(|it| (0..=248).contains(it))?;
                let by = |bytes: i64| b.binary(opcode, of(0), Value::i32(bytes));
                within(b.or(by(bits / 8), by((bits + 7) / 8)))
            }
            LLVMXor => b.or(of(0), of(1)),
            LLVMAnd | LLVMOr => self.bitwise(b, [0, 1].map(|it| value.operand(it)), opcode),
            // LLVM writes `&&` and `||` like this, and may have swapped their sides.
            LLVMSelect if ty.is_bool() && value.operand(2).is_zero() => {
                self.bitwise(b, [0, 1].map(|it| value.operand(it)), LLVMAnd)
            }
            LLVMSelect if ty.is_bool() && value.operand(1) == ty.ones() => {
                self.bitwise(b, [0, 2].map(|it| value.operand(it)), LLVMOr)
            }
            LLVMSelect => {
                let picked = b.select(b.freeze(value.operand(0)), of(1), of(2));
                b.or(picked, self.all_if_any(b, &[value.operand(0)], ty))
            }
            _ => return None,
        })
    }

    /// One side of an `and` does not count where the other is zero, and of an `or` where it is all ones.
    fn bitwise(&self, b: &Builder, [left, right]: [Value; 2], opcode: Opcode) -> Value {
        let ty = left.ty();
        let absorbing = if opcode == Opcode::LLVMAnd { ty.zero() } else { ty.ones() };
        let passes = |side: Value| match side.as_int().zip(absorbing.as_int()) {
            Some((side, absorbing)) => {
                let bits = side ^ absorbing;
                let bytes = (0..8).filter(|byte| bits >> (8 * byte) & 0xff != 0);
                Value::i32(bytes.map(|byte| 1 << byte).sum::<i32>())
            }
            None => b.select(b.equal(b.freeze(side), absorbing), self.of(side), whole(ty)),
        };
        let through = |side, other| match self.of(side) {
            mask if mask.is_zero() => mask,
            mask => b.and(mask, passes(other)),
        };
        b.or(through(left, right), through(right, left))
    }
}

/// Where the part that an instruction extracts or inserts lies in the `whole`.
fn part_offset(instruction: Value, mut whole: Type) -> Option<Value> {
    let path = match whole.is_vector() {
        true if !whole.element().is_machine_scalar() => return None,
        true => vec![instruction.operands().last()?.as_int()? as u32],
        false => instruction.field_path(),
    };
    let mut offset = 0;
    for index in path {
        let (part, start) = match whole.kind() {
            Kind::LLVMStructTypeKind => whole.field(index),
            _ => (whole.element(), u64::from(index) * whole.element().size()),
        };
        (whole, offset) = (part, offset + start);
    }
    (offset < MASK_BYTES).then(|| Value::i32(offset as i64))
}
