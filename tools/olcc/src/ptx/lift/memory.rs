//! Moves, loads, stores and addresses.

use ptx_syntax::{Constant, Kind, Operand, Space, Type as PtxType};

use super::Result;
use super::op::{ADDRESS, Op, WORD, element_type, window};
use crate::ir::{Ordering, Type, Value};
use crate::ptx::pointers::Window;
use crate::ptx::scope::Entity;

const MOVED: &str = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
const TWO_OPERANDS: &str = "expected an address and a value";
pub const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

impl<'a> Op<'a> {
    pub fn space(&self) -> Option<Space> {
        self.take(|name| Space::parse(name).filter(|&space| space != Space::Register))
    }

    /// The generic pointer that an operand such as `[%rd1 + 8]` stands for.
    pub fn pointer(&self, operand: &Operand, space: Option<Space>) -> Result<Value> {
        let inner = match operand {
            Operand::Memory(parts) if parts.len() == 1 => &parts[0],
            Operand::Element(..) => operand,
            _ => return Err("expected an address in square brackets".into()),
        };
        let (b, (name, offset)) = (
            self.b,
            match *inner {
                Operand::Name(name) => (name, 0),
                Operand::Offset(name, offset) | Operand::Element(name, offset) => (name, offset),
                _ => return Ok(window(space).pointer(self.b, self.read(inner, ADDRESS)?)),
            },
        );
        let Entity::Memory(variable) = self.find(name)? else {
            let address = self.address(&Operand::Name(name), space)?;
            return Ok(window(space).pointer(b, b.add_constant(address, offset)));
        };
        if space.is_some_and(|space| space != variable.space) {
            return Err(format!("{name} is in another state space"));
        }
        let unit = if matches!(inner, Operand::Element(..)) { variable.element_bytes } else { 1 };
        let start = b.cast_pointer(variable.pointer, Type::pointer());
        Ok(b.offset(start, offset.wrapping_mul(unit as i64)))
    }

    /// The value of an address, which in shared memory may have 32 bits.
    fn address(&self, operand: &Operand, space: Option<Space>) -> Result<Value> {
        let is_short = self.register(operand)?.is_some_and(|it| it.0.allocated_type().bits() == 32);
        match (is_short, space) {
            (true, Some(Space::Shared)) => self.word(operand),
            (true, _) => Err("only an address in shared memory may have 32 bits".into()),
            _ => self.read(operand, ADDRESS),
        }
    }

    /// Takes the hints for the caches, and gives the operands without that of a hint.
    pub fn without_hints(&self) -> &'a [Operand<'a>] {
        let extra = usize::from(self.flag("L2::cache_hint"));
        let is_hint = |name: &str| name.starts_with("L1::") || name.starts_with("L2::");
        while self.take(|name| is_hint(name).then_some(())).is_some() {}
        &self.operands[..self.operands.len().saturating_sub(extra)]
    }
}

pub fn copy_register(op: &Op) -> Result {
    let ([result, source], length) = (op.exactly()?, op.vector());
    let ty = op.ty("pred b16 b32 b64 b128 u16 u32 u64 s16 s32 s64 f32 f64")?;
    let part = |count: usize| match count {
        2 | 4 if ty.bits() >= 8 * count as u32 => {
            Ok(PtxType::new(Kind::Bits, ty.bits() / count as u32))
        }
        _ => Err(format!("this type cannot be cut into {count} parts")),
    };
    match (op.elements(result).len(), op.elements(source).len()) {
        (1, count) if length == 1 && count != 1 => {
            op.write(result, op.pack(&op.read_vector(source, count, part(count)?)?))
        }
        (count, 1) if length == 1 && count != 1 => {
            op.write_vector(result, &op.unpack(op.read(source, ty)?, element_type(part(count)?)))
        }
        _ => op.write_vector(result, &op.read_vector(source, length, ty)?),
    }
}

/// How a load or store reaches memory.
struct Access {
    space: Option<Space>,
    ty: PtxType,
    length: usize,
    order: Option<Ordering>,
    is_volatile: bool,
}

impl Access {
    fn take(op: &Op) -> Result<Self> {
        let (strong, order) = match op.name {
            "st" => ("release", Ordering::LLVMAtomicOrderingRelease),
            _ => ("acquire", Ordering::LLVMAtomicOrderingAcquire),
        };
        let order = match op.option(&["weak", "relaxed", strong]) {
            None | Some("weak") => None,
            Some("relaxed") => Some(Ordering::LLVMAtomicOrderingMonotonic),
            Some(_) => Some(order),
        };
        op.option(&SCOPES);
        op.option(&["ca", "cs", "lu", "wb"]);
        // Threads talk through the accesses that bypass a cache, so none may be merged or dropped.
        let bypasses = op.option(&["cg", "cv", "wt"]).is_some() & !op.flag("nc");
        let is_volatile = op.option(&["volatile", "mmio"]).is_some() || bypasses;
        Ok(Self { space: op.space(), ty: op.ty(MOVED)?, length: op.vector(), order, is_volatile })
    }

    /// How many elements move at once. PTX lets each go on its own, but GPUs move an aligned 16 bytes
    /// together, and CUB's scans count on that to publish a value with its flag.
    fn elements_at_once(&self) -> usize {
        let is_shared = self.is_volatile || self.order.is_some();
        if is_shared { self.length.min(128 / self.ty.bits() as usize) } else { 1 }
    }

    /// The type in which that many move. No target has atomic accesses of 16 bytes that are both cheap
    /// and allowed on read-only memory, but each keeps a volatile vector whole.
    fn unit(&self, count: usize) -> Type {
        match count as u32 * self.ty.bits() {
            _ if count == 1 => element_type(self.ty),
            128 => Type::int(64).vector(2),
            bits => Type::int(bits),
        }
    }

    fn element(&self, op: &Op, start: Value, index: usize) -> Value {
        op.b.offset(start, index as i64 * i64::from(self.ty.bits() / 8))
    }

    fn qualify(&self, access: Value, unit: Type) -> Value {
        access.aligned(unit.size() as u32).set_volatile(self.is_volatile || unit.is_vector());
        self.order.filter(|_| !unit.is_vector()).map_or(access, |order| access.ordered(order))
    }

    /// Gives a vector the order that it cannot carry itself.
    fn fence(&self, op: &Op, unit: Type) {
        let is_strong = self.order.is_some_and(|it| it != Ordering::LLVMAtomicOrderingMonotonic);
        if is_strong && unit.is_vector() {
            op.library("fence_system", Type::void(), &[]);
        }
    }
}

pub fn load(op: &Op) -> Result {
    let [result, address] = op.without_hints() else { return Err(TWO_OPERANDS.into()) };
    let (b, access) = (op.b, Access::take(op)?);
    let (start, count) = (op.pointer(address, access.space)?, access.elements_at_once());
    let (unit, element) = (access.unit(count), element_type(access.ty));
    for (places, index) in
        op.vector_of(result, access.length)?.chunks(count).zip((0..).step_by(count))
    {
        if places.iter().all(|place| *place == Operand::Sink) {
            continue;
        }
        let whole = access.qualify(b.load(unit, access.element(op, start, index)), unit);
        access.fence(op, unit);
        let values = match count {
            1 => vec![whole],
            _ if unit.is_vector() => {
                [0, 1].map(|half| op.unpack(b.part(whole, half), element)).concat()
            }
            _ => op.unpack(whole, element),
        };
        for (place, value) in places.iter().zip(values).filter(|it| *it.0 != Operand::Sink) {
            op.write_extended(place, value, access.ty.is_signed())?;
        }
    }
    Ok(())
}

pub fn store(op: &Op) -> Result {
    let [address, source] = op.without_hints() else { return Err(TWO_OPERANDS.into()) };
    let (b, access) = (op.b, Access::take(op)?);
    let (start, parts) = (op.pointer(address, access.space)?, op.vector_of(source, access.length)?);
    let count = if parts.contains(&Operand::Sink) { 1 } else { access.elements_at_once() };
    let unit = access.unit(count);
    for (parts, index) in parts.chunks(count).zip((0..).step_by(count)) {
        if parts == [Operand::Sink] {
            continue;
        }
        let values = parts.iter().map(|part| Ok(op.numbers(part, access.ty)?[0]));
        let values = values.collect::<Result<Vec<_>>>()?;
        let whole = match count {
            1 => values[0],
            _ if unit.is_vector() => {
                b.assemble(unit, values.chunks(count / 2).map(|it| op.pack(it)))
            }
            _ => op.pack(&values),
        };
        access.fence(op, unit);
        access.qualify(b.store(whole, access.element(op, start, index)), unit);
    }
    Ok(())
}

pub fn convert_address(op: &Op) -> Result {
    let ([result, source], ty) = (op.exactly()?, op.ty("u64")?);
    let (b, own) = (op.b, window(Some(op.space().ok_or("expected a state space")?)));
    let (from, to) = if op.flag("to") { (Window::Generic, own) } else { (own, Window::Generic) };
    op.write(result, to.address(b, from.pointer(b, op.read(source, ty)?)))
}

pub fn test_address(op: &Op) -> Result {
    let (b, [result, source]) = (op.b, op.exactly()?);
    let pointer = Window::Generic.pointer(b, op.read(source, ADDRESS)?);
    let is = |question| b.non_zero(op.ask(question, &[pointer]));
    let holds = match op.space() {
        Some(Space::Shared) => is("is_shared"),
        Some(Space::Local) => is("is_local"),
        Some(Space::Global) => b.not(b.or(is("is_shared"), is("is_local"))),
        _ => return Err("only .global, .shared and .local are supported".into()),
    };
    op.write(result, holds)
}

pub fn stack(op: &Op) -> Result {
    let (b, ty) = (op.b, op.ty("u64")?);
    // Its address space depends on the target.
    let stack_pointer = b.variable(Type::int(8)).ty();
    let (result, pointer) = match (op.name, op.operands) {
        ("alloca", [result, size, alignment @ ..]) => {
            let alignment = match *alignment {
                [] => 8,
                [Operand::Constant(Constant::Integer(it @ 1..=65536))] if it.count_ones() == 1 => {
                    it
                }
                _ => return Err("expected a power of two for the alignment".into()),
            };
            (result, b.allocate(op.read(size, ty)?).aligned(alignment as u32))
        }
        ("stacksave", [result]) => (result, b.intrinsic("stacksave", &[stack_pointer], &[])),
        _ => {
            let pointer = Window::Generic.pointer(b, op.read(&op.exactly::<1>()?[0], ty)?);
            b.apply("stackrestore", &[b.cast_pointer(pointer, stack_pointer)]);
            return Ok(());
        }
    };
    op.write(result, Window::Generic.address(b, pointer))
}

/// `cp.async` copies at once, which leaves nothing to wait for.
pub fn copy(op: &Op) -> Result {
    op.choice(&["async"])?;
    if op.option(&["commit_group", "wait_group", "wait_all"]).is_some() {
        return Ok(());
    }
    let spaces = [op.space(), op.space()];
    if op.option(&["ca", "cg"]).is_none() || spaces != [Some(Space::Shared), Some(Space::Global)] {
        return Err("only cp.async.ca and .cg, from global to shared memory, are supported".into());
    }
    let [to, from, Operand::Constant(Constant::Integer(size @ (4 | 8 | 16))), rest @ ..] =
        op.without_hints()
    else {
        return Err("expected two addresses, and a size of 4, 8 or 16".into());
    };
    let (b, to, from) = (op.b, op.pointer(to, spaces[0])?, op.pointer(from, spaces[1])?);
    let is_predicate =
        |it| op.register(it).is_ok_and(|it| it.is_some_and(|it| it.0.allocated_type().is_bool()));
    let whole = Value::i32(*size);
    let given = match rest {
        [] => whole,
        [ignores] if is_predicate(ignores) => {
            b.select(op.predicate(ignores)?, Value::i32(0), whole)
        }
        [given] => op.read(given, WORD)?,
        _ => return Err("there are too many operands".into()),
    };
    let words = || (0..*size).step_by(4);
    let copy_words = || {
        words()
            .for_each(|at| _ = b.store(b.load(whole.ty(), b.offset(from, at)), b.offset(to, at)));
    };
    b.either(
        b.below(given, whole),
        || {
            words().for_each(|at| _ = b.store(Value::i32(0), b.offset(to, at)));
            let byte = Type::int(8);
            let copy_byte =
                |at| _ = b.store(b.load(byte, b.index(byte, from, at)), b.index(byte, to, at));
            b.when(b.non_zero(given), || b.count(given, 1, copy_byte));
        },
        copy_words,
    );
    Ok(())
}

/// The instructions that only steer a cache.
pub fn hint(op: &Op) -> Result {
    op.ignore_modifiers();
    match (op.name, op.operands) {
        ("createpolicy", [policy, ..]) => op.write(policy, Value::i64(0)),
        _ => Ok(()),
    }
}
