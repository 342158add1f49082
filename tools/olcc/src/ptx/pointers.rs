//! Turns PTX's addresses, which are integers, back into pointers and offsets.
//!
//! LLVM, the vector executor and the checker all go by the pointer that an access is based on. So
//! the lifter marks where a pointer becomes an address and where an address is used, and [`recover`]
//! later follows the sums between the two. Where it cannot tell which term is the pointer, it
//! converts the whole sum, which is right but slower.

use std::collections::HashMap;

use crate::define::shared_address;
use crate::ir::{Builder, Function, Module, Opcode, SHARED_SPACE, Type, Value};

/// What addresses count from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Window {
    /// Zero. Global, constant, local and parameter addresses are all generic ones here.
    Generic,
    /// The start of the group's shared memory. Only 32 bits count.
    Shared,
}

const WINDOWS: [Window; 2] = [Window::Generic, Window::Shared];

impl Window {
    /// The names of the marks that give an address, and a pointer.
    fn marks(self) -> [&'static str; 2] {
        match self {
            Self::Generic => ["ptx.generic.address", "ptx.generic.pointer"],
            Self::Shared => ["ptx.shared.address", "ptx.shared.pointer"],
        }
    }

    /// The 64-bit address of a pointer.
    pub fn address(self, b: &Builder, pointer: Value) -> Value {
        mark(b, self.marks()[0], Type::int(64), b.cast_pointer(pointer, Type::pointer()))
    }

    /// The generic pointer to an address.
    pub fn pointer(self, b: &Builder, address: Value) -> Value {
        mark(b, self.marks()[1], Type::pointer(), b.resize(address, Type::int(64), false))
    }
}

fn mark(b: &Builder, name: &str, result: Type, argument: Value) -> Value {
    let function = b.module().declare(name, result, &[argument]);
    function.add_attributes(&["memory", "speculatable", "willreturn"]);
    b.call(function, &[argument])
}

fn marks_in(module: Module, which: usize) -> Vec<(Window, Value)> {
    let calls = |window: Window| {
        let calls = module.function(window.marks()[which]).map_or(Vec::new(), Function::calls);
        // LLVM lists the latest use first. In program order, most of a sum's terms are known already.
        calls.into_iter().rev().map(move |call| (window, call))
    };
    WINDOWS.into_iter().flat_map(calls).collect()
}

pub fn has_marks(module: Module) -> bool {
    WINDOWS.iter().flat_map(|window| window.marks()).any(|name| module.function(name).is_some())
}

/// Emits a pointer to the start of shared memory.
pub type SharedStart = fn(&Builder, Type) -> Value;

/// Removes all marks. Expects no unreachable code, and follows only values that are in registers.
pub fn recover(module: Module, shared_start: SharedStart) {
    let mut sums = Sums { origins: origins(module), parts: HashMap::new(), shared_start };
    let mut replacements = Vec::new();
    for (window, mark) in marks_in(module, 1) {
        let (b, (base, offset)) =
            (Builder::before(mark), sums.split(mark.operand(0), window, mark));
        replacements.push((mark, b.index(Type::int(8), base, offset)));
    }
    for (window, mark) in marks_in(module, 0) {
        let b = Builder::before(mark);
        let ends = [mark.operand(0), sums.start(&b, window)];
        let [place, start] = ends.map(|pointer| b.cast_pointer(pointer, mark.ty()));
        replacements.push((mark, if start.is_zero() { place } else { b.sub(place, start) }));
    }
    // No replacement is itself a mark, so each stays valid while the marks go.
    replacements.iter().for_each(|&(mark, value)| mark.replace_uses(value));
    replacements.iter().for_each(|(mark, _)| mark.erase());
}

/// What an integer is made of. Each knows less of being a mere number than the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Number,
    /// One value from outside, which may be a generic address, plus numbers.
    Unknown,
    /// One address, plus other values.
    Address(Window),
    /// Several addresses, or one that has been changed in another way.
    Mixed,
}

use Origin::*;

impl Origin {
    fn rank(self) -> u32 {
        match self {
            Number => 0,
            Unknown => 1,
            Address(_) => 2,
            Mixed => 3,
        }
    }

    fn either(self, other: Self) -> Self {
        match (self, other) {
            (Address(one), Address(another)) if one != another => Mixed,
            _ => std::cmp::max_by_key(self, other, |it| it.rank()),
        }
    }

    fn plus(self, other: Self) -> Self {
        if matches!((self, other), (Address(_), Address(_))) { Mixed } else { self.either(other) }
    }
}

type Origins = HashMap<Value, Origin>;

fn origin(known: &Origins, value: Value) -> Origin {
    let is_outside = || match value.constant_opcode() {
        Some(_) => true,
        None => value.opcode().is_none() && !value.is_constant() && value.ty() == Type::int(64),
    };
    known.get(&value).copied().unwrap_or_else(|| if is_outside() { Unknown } else { Number })
}

fn origins(module: Module) -> Origins {
    let mut known: Origins =
        marks_in(module, 0).into_iter().map(|(window, mark)| (mark, Address(window))).collect();
    let mut work = module.instructions();
    work.reverse();
    while let Some(value) = work.pop() {
        if value.ty().is_int() && !value.ty().is_bool() {
            let (old, new) = (origin(&known, value), derive(&known, value));
            if old.either(new) != old {
                known.insert(value, old.either(new));
                work.extend(value.users());
            }
        }
    }
    known
}

fn derive(known: &Origins, value: Value) -> Origin {
    use Opcode::*;
    let of = |index| origin(known, value.operand(index));
    let any =
        || value.operands().into_iter().map(|it| origin(known, it)).fold(Number, Origin::either);
    match value.opcode() {
        Some(LLVMAdd | LLVMOr) => of(0).plus(of(1)),
        Some(LLVMSub) if of(1) == Number => of(0),
        Some(LLVMPHI | LLVMSelect) => any(),
        Some(LLVMTrunc | LLVMZExt | LLVMSExt) if of(0) == Address(Window::Shared) => of(0),
        Some(LLVMCall) if value.intrinsic().is_none() && known.contains_key(&value) => {
            known[&value]
        }
        _ if any().rank() >= Address(Window::Generic).rank() => Mixed,
        Some(LLVMMul | LLVMShl | LLVMLShr | LLVMAShr | LLVMZExt | LLVMSExt) => Number,
        Some(LLVMFreeze | LLVMAnd | LLVMXor | LLVMSub) => any(),
        _ if value.ty() == Type::int(64) => Unknown,
        _ => Number,
    }
}

/// A generic pointer, and an offset from it that has the type of the address.
type Parts = (Value, Value);

struct Sums {
    origins: Origins,
    parts: HashMap<(Value, Window), Parts>,
    shared_start: SharedStart,
}

impl Sums {
    fn start(&self, b: &Builder, window: Window) -> Value {
        match window {
            Window::Generic => Type::pointer().zero(),
            Window::Shared => {
                let start = (self.shared_start)(b, Type::pointer_in(SHARED_SPACE));
                b.cast_pointer(start, Type::pointer())
            }
        }
    }

    /// Both parts are there wherever `address` is. `user` is an instruction of its function.
    fn split(&mut self, address: Value, window: Window, user: Value) -> Parts {
        let Some(opcode) = address.opcode() else {
            return self.whole(&Builder::at_start(user.block().function()), address, window);
        };
        if let Some(&parts) = self.parts.get(&(address, window)) {
            return parts;
        }
        let may_be_pointer = match origin(&self.origins, address) {
            Address(own) => own == window,
            other => other == Unknown && window == Window::Generic,
        };
        let parts = may_be_pointer.then(|| self.follow(address, opcode, window)).flatten();
        let parts = parts.unwrap_or_else(|| {
            let is_phi = opcode == Opcode::LLVMPHI;
            let next = if is_phi { address.block().first_after_phis() } else { address.next() };
            self.whole(&Builder::before(next), address, window)
        });
        *self.parts.entry((address, window)).or_insert(parts)
    }

    fn whole(&self, b: &Builder, address: Value, window: Window) -> Parts {
        match window {
            Window::Generic => (b.reinterpret(address, Type::pointer()), address.ty().zero()),
            Window::Shared => {
                let low = b.resize(address, Type::int(32), true);
                (self.start(b, window), b.resize(low, address.ty(), true))
            }
        }
    }

    fn follow(&mut self, address: Value, opcode: Opcode, window: Window) -> Option<Parts> {
        use Opcode::*;
        let (b, ty) = (Builder::before(address), address.ty());
        let rank = |index| origin(&self.origins, address.operand(index)).rank();
        Some(match opcode {
            LLVMPtrToInt if address.operand(0).ty() == Type::pointer() => {
                (address.operand(0), ty.zero())
            }
            LLVMCall if address.callee().is_some_and(|it| it.name() == window.marks()[0]) => {
                (address.operand(0), ty.zero())
            }
            LLVMAdd | LLVMOr | LLVMSub if rank(0) != rank(1) => {
                let side = usize::from(rank(1) > rank(0));
                if opcode == LLVMSub && rank(1) != 0 {
                    return None;
                }
                let (term, other) = (address.operand(side), address.operand(1 - side));
                let (base, offset) = self.split(term, window, address);
                match opcode {
                    // Compilers write this for a sum when an alignment shows that no bit is in both.
                    LLVMOr => (base, b.add(offset, b.and(other, b.not(term)))),
                    _ if window == Window::Shared => {
                        (base, b.binary(opcode, offset, shared_address::signed(&b, other)))
                    }
                    _ => (base, b.binary(opcode, offset, other)),
                }
            }
            LLVMTrunc | LLVMZExt | LLVMSExt if window == Window::Shared => {
                let (base, offset) = self.split(address.operand(0), window, address);
                (base, b.resize(offset, ty, true))
            }
            LLVMSelect => {
                let [one, other] =
                    [1, 2].map(|at| self.split(address.operand(at), window, address));
                let condition = address.operand(0);
                (b.select(condition, one.0, other.0), b.select(condition, one.1, other.1))
            }
            LLVMPHI => {
                let (base, offset) = (b.phi(Type::pointer(), &[]), b.phi(ty, &[]));
                self.parts.insert((address, window), (base, offset));
                let mut by_block = HashMap::new();
                for (value, from) in address.incoming() {
                    let parts =
                        *by_block.entry(from).or_insert_with(|| self.split(value, window, address));
                    base.add_incoming(parts.0, from);
                    offset.add_incoming(parts.1, from);
                }
                (base, offset)
            }
            _ => return None,
        })
    }
}
