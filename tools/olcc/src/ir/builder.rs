//! Emits instructions, folding those on constants, with helpers for branches and loops.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{
    AtomicOp, Block, Function, Module, Opcode, Ordering, Predicate, RealPredicate, Type, Value,
    context, raw,
};

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder(pub(super) LLVMBuilderRef);

macro_rules! binary_operations {
    ($($name:ident = $opcode:ident),*) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

/// Position.
impl Builder {
    pub fn at_end(block: Block) -> Self {
        let builder = Self(llvm!(LLVMCreateBuilderInContext(context())));
        builder.move_to(block);
        builder
    }

    /// What it emits takes the source line of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = Self(llvm!(LLVMCreateBuilderInContext(context())));
        llvm!(LLVMPositionBuilderBefore(builder.0, instruction.0));
        builder
    }

    pub fn at_start(function: Function) -> Self {
        function.entry().first().map_or_else(|| Self::at_end(function.entry()), Self::before)
    }

    pub fn move_to(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.0, block.0));
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMGetInsertBlock(self.0)))
    }

    pub fn new_block(&self) -> Block {
        self.block().function().append_block()
    }

    pub fn module(&self) -> Module {
        Module(llvm!(LLVMGetGlobalParent(self.block().function().0.0)))
    }

    /// Emits a copy of `instruction` with other operands, and without what it claims about
    /// aliasing, which holds within one thread only.
    pub fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = Value(llvm!(LLVMInstructionClone(instruction.0)));
        operands.iter().enumerate().for_each(|(index, &operand)| copy.set_operand(index, operand));
        for kind in ["tbaa", "tbaa.struct", "alias.scope", "noalias", "llvm.loop"] {
            copy.drop_metadata(kind);
        }
        llvm!(LLVMInsertIntoBuilder(self.0, copy.0));
        copy
    }

    /// Moves `instruction` here.
    pub fn adopt(&self, instruction: Value) {
        llvm!(LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(LLVMInsertIntoBuilder(self.0, instruction.0));
    }
}

/// Arithmetic.
impl Builder {
    binary_operations!(
        add = LLVMAdd,
        sub = LLVMSub,
        mul = LLVMMul,
        udiv = LLVMUDiv,
        urem = LLVMURem,
        and = LLVMAnd,
        or = LLVMOr,
        xor = LLVMXor,
        shl = LLVMShl,
        lshr = LLVMLShr
    );

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.0, opcode, left.0, right.0, UNNAMED)))
    }

    pub fn add_constant(&self, value: Value, constant: i64) -> Value {
        if constant == 0 { value } else { self.add(value, value.ty().constant(constant)) }
    }

    pub fn mul_constant(&self, value: Value, constant: i64) -> Value {
        if constant == 1 { value } else { self.mul(value, value.ty().constant(constant)) }
    }

    pub fn not(&self, value: Value) -> Value {
        self.xor(value, value.ty().ones())
    }

    pub fn negate_float(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFNeg(self.0, value.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.0, predicate, left.0, right.0, UNNAMED)))
    }

    /// Compares as the floating-point comparison `model` does.
    pub fn compare_floats_like(&self, model: Value, left: Value, right: Value) -> Value {
        self.compare_floats(llvm!(LLVMGetFCmpPredicate(model.0)), left, right)
    }

    pub fn compare_floats(&self, predicate: RealPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildFCmp(self.0, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn equal(&self, left: Value, right: Value) -> Value {
        self.compare(Predicate::LLVMIntEQ, left, right)
    }

    pub fn below(&self, left: Value, right: Value) -> Value {
        self.compare(Predicate::LLVMIntULT, left, right)
    }

    pub fn non_zero(&self, value: Value) -> Value {
        self.compare(Predicate::LLVMIntNE, value, value.ty().zero())
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.0, condition.0, if_true.0, if_false.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.0, opcode, value.0, ty.0, UNNAMED)))
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::LLVMBitCast, value, ty)
    }

    /// The same bits as another type of the same size, which may be a pointer.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        match (value.ty().is_pointer(), ty.is_pointer()) {
            (true, _) => self.cast_pointer(value, ty),
            (false, true) => self.cast(Opcode::LLVMIntToPtr, value, ty),
            (false, false) => self.bitcast(value, ty),
        }
    }

    /// Truncates or extends an integer.
    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.0, value.0, ty.0, signed.into(), UNNAMED)))
    }

    /// Promises that `value` fits into `ty` with a sign, and also without one if it `is_unsigned`.
    pub fn truncate_exactly(&self, value: Value, ty: Type, is_unsigned: bool) -> Value {
        let narrow = self.cast(Opcode::LLVMTrunc, value, ty);
        llvm!(LLVMSetNSW(narrow.0, 1));
        llvm!(LLVMSetNUW(narrow.0, is_unsigned.into()));
        narrow
    }

    /// Moves a pointer to another address space, or turns it into an integer.
    pub fn cast_pointer(&self, pointer: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildPointerCast(self.0, pointer.0, ty.0, UNNAMED)))
    }

    pub fn call(&self, function: Function, arguments: &[Value]) -> Value {
        self.call_pointer(function.0.value_type(), function.0, arguments)
    }

    pub fn call_pointer(&self, ty: Type, pointer: Value, arguments: &[Value]) -> Value {
        let count = arguments.len() as u32;
        Value(llvm!(LLVMBuildCall2(self.0, ty.0, pointer.0, raw(arguments), count, UNNAMED)))
    }

    pub fn intrinsic(&self, name: &str, types: &[Type], arguments: &[Value]) -> Value {
        self.call(self.module().intrinsic(name, types), arguments)
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument alone.
    pub fn apply(&self, name: &str, arguments: &[Value]) -> Value {
        self.intrinsic(name, &[arguments[0].ty()], arguments)
    }
}

/// Vectors and aggregates.
impl Builder {
    pub fn extract(&self, vector: Value, index: Value) -> Value {
        Value(llvm!(LLVMBuildExtractElement(self.0, vector.0, index.0, UNNAMED)))
    }

    /// A field of a struct, or an element of an array or vector.
    pub fn part(&self, whole: Value, index: u32) -> Value {
        if whole.ty().is_vector() {
            return self.extract(whole, Value::i32(index));
        }
        Value(llvm!(LLVMBuildExtractValue(self.0, whole.0, index, UNNAMED)))
    }

    pub fn with_part(&self, whole: Value, part: Value, index: u32) -> Value {
        Value(match whole.ty().is_vector() {
            true => {
                llvm!(LLVMBuildInsertElement(self.0, whole.0, part.0, Value::i32(index).0, UNNAMED))
            }
            false => llvm!(LLVMBuildInsertValue(self.0, whole.0, part.0, index, UNNAMED)),
        })
    }

    pub fn assemble(&self, ty: Type, parts: impl Iterator<Item = Value>) -> Value {
        parts.zip(0..).fold(ty.poison(), |whole, (part, index)| self.with_part(whole, part, index))
    }

    /// Picks elements from `first` followed by `second`.
    pub fn shuffle(&self, first: Value, second: Value, picks: impl Iterator<Item = u32>) -> Value {
        self.shuffle_some(first, second, picks.map(Some))
    }

    /// Leaves poison where there is no pick.
    pub fn shuffle_some(
        &self,
        first: Value,
        second: Value,
        picks: impl Iterator<Item = Option<u32>>,
    ) -> Value {
        let picks = picks.map(|pick| pick.map_or(Type::int(32).poison(), Value::i32));
        let picks = Value::vector(&picks.collect::<Vec<_>>());
        Value(llvm!(LLVMBuildShuffleVector(self.0, first.0, second.0, picks.0, UNNAMED)))
    }

    pub fn pick(&self, vector: Value, picks: impl Iterator<Item = u32>) -> Value {
        self.shuffle(vector, vector.ty().poison(), picks)
    }

    pub fn splat(&self, value: Value, length: u32) -> Value {
        let first = self.with_part(value.ty().vector(length).poison(), value, 0);
        self.pick(first, (0..length).map(|_| 0))
    }

    /// Joins a power of two of equal vectors.
    pub fn concatenate(&self, parts: &[Value]) -> Value {
        if let [whole] = parts {
            return *whole;
        }
        let (low, high) = parts.split_at(parts.len() / 2);
        let (low, high) = (self.concatenate(low), self.concatenate(high));
        self.shuffle(low, high, 0..2 * low.ty().length())
    }
}

/// Memory.
impl Builder {
    /// Allocates on the stack, once for the whole function.
    pub fn variable(&self, ty: Type) -> Value {
        let entry = Self::at_start(self.block().function());
        Value(llvm!(LLVMBuildAlloca(entry.0, ty.0, UNNAMED))).aligned(ty.alignment().min(64))
    }

    /// Reads what [`Self::variable`] allocated.
    pub fn get(&self, variable: Value) -> Value {
        self.load(variable.allocated_type(), variable).aligned(variable.alignment())
    }

    pub fn set(&self, variable: Value, value: Value) {
        self.store(value, variable).aligned(variable.alignment());
    }

    pub fn load(&self, ty: Type, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED)))
    }

    pub fn store(&self, value: Value, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildStore(self.0, value.0, pointer.0)))
    }

    /// The address of element `index` in an array of `ty`.
    pub fn index(&self, ty: Type, pointer: Value, mut index: Value) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.0, ty.0, pointer.0, &mut index.0, 1, UNNAMED)))
    }

    /// Repeats the address computation `model` on other operands, without its flags.
    pub fn index_like(&self, model: Value, operands: &[Value]) -> Value {
        let (ty, indices) = (llvm!(LLVMGetGEPSourceElementType(model.0)), &operands[1..]);
        Value(llvm!(LLVMBuildGEP2(
            self.0,
            ty,
            operands[0].0,
            raw(indices),
            indices.len() as u32,
            UNNAMED
        )))
    }

    /// A masked `load` or `gather`, with `rest` the mask and the value for lanes that are off; or
    /// a masked `store` or `scatter`, with `rest` the value and the mask.
    pub fn masked(
        &self,
        name: &str,
        ty: Type,
        address: Value,
        alignment: u32,
        rest: &[Value; 2],
    ) -> Value {
        let position = usize::from(matches!(name, "store" | "scatter"));
        let mut arguments = rest.to_vec();
        arguments.insert(position, address);
        let call = self.intrinsic(&format!("masked.{name}"), &[ty, address.ty()], &arguments);
        llvm!(LLVMSetInstrParamAlignment(call.0, position as u32 + 1, alignment));
        call
    }

    /// Allocates on the stack each time that it runs.
    pub fn allocate(&self, bytes: Value) -> Value {
        Value(llvm!(LLVMBuildArrayAlloca(self.0, Type::int(8).0, bytes.0, UNNAMED)))
    }

    /// Orders the accesses of this thread, and takes no machine instruction.
    pub fn compiler_fence(&self) {
        let order = Ordering::LLVMAtomicOrderingSequentiallyConsistent;
        llvm!(LLVMBuildFence(self.0, order, 1, c"".as_ptr()));
    }

    pub fn load_relaxed(&self, ty: Type, pointer: Value) -> Value {
        self.load(ty, pointer).ordered(Ordering::LLVMAtomicOrderingMonotonic)
    }

    /// Gives the old value, and whether it was replaced. `orders` are for success and failure.
    pub fn swap(&self, pointer: Value, old: Value, new: Value, orders: [Ordering; 2]) -> Value {
        let [success, failure] = orders;
        Value(llvm!(LLVMBuildAtomicCmpXchg(self.0, pointer.0, old.0, new.0, success, failure, 0)))
    }

    /// Compares and exchanges, and says whether that succeeded.
    pub fn try_replace(&self, pointer: Value, old: Value, new: Value) -> Value {
        let order = Ordering::LLVMAtomicOrderingSequentiallyConsistent;
        self.part(self.swap(pointer, old, new, [order; 2]), 1)
    }

    pub fn offset(&self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 { pointer } else { self.index(Type::int(8), pointer, Value::i64(bytes)) }
    }

    pub fn copy_bytes(&self, to: Value, from: Value, bytes: u64, alignment: u32) {
        let bytes = Value::i64(bytes as i64);
        llvm!(LLVMBuildMemCpy(self.0, to.0, alignment, from.0, alignment, bytes.0));
    }

    pub fn atomic(&self, op: AtomicOp, pointer: Value, operand: Value, order: Ordering) -> Value {
        Value(llvm!(LLVMBuildAtomicRMW(self.0, op, pointer.0, operand.0, order, 0)))
    }
}

/// Control flow.
impl Builder {
    pub fn jump(&self, target: Block) {
        llvm!(LLVMBuildBr(self.0, target.0));
    }

    pub fn branch(&self, condition: Value, if_true: Block, if_false: Block) -> Value {
        Value(llvm!(LLVMBuildCondBr(self.0, condition.0, if_true.0, if_false.0)))
    }

    pub fn switch(&self, value: Value, default: Block, cases: &[(Value, Block)]) {
        let switch = llvm!(LLVMBuildSwitch(self.0, value.0, default.0, cases.len() as u32));
        cases.iter().for_each(|(case, block)| llvm!(LLVMAddCase(switch, case.0, block.0)));
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(llvm!(LLVMBuildPhi(self.0, ty.0, UNNAMED)));
        incoming.iter().for_each(|&(value, block)| phi.add_incoming(value, block));
        phi
    }

    pub fn finish(&self, result: Option<Value>) {
        llvm!(LLVMBuildRet(self.0, result.map_or(std::ptr::null_mut(), |value| value.0)));
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.0));
    }

    /// Emits `if (condition) body()`.
    pub fn when(&self, condition: Value, body: impl FnOnce()) {
        self.either(condition, body, || {});
    }

    /// Emits `if (condition) if_true() else if_false()`, and only one side for a constant.
    pub fn either(&self, condition: Value, if_true: impl FnOnce(), if_false: impl FnOnce()) {
        if let Some(constant) = condition.as_int() {
            return if constant != 0 { if_true() } else { if_false() };
        }
        self.fork(condition, if_true, if_false);
    }

    /// Like [`Self::either`], for a condition that nearly always holds.
    pub fn usually(&self, condition: Value, if_true: impl FnOnce(), if_false: impl FnOnce()) {
        match condition.as_int() {
            Some(_) => self.either(condition, if_true, if_false),
            None => self.fork(condition, if_true, if_false).expect_true(),
        }
    }

    fn fork(&self, condition: Value, if_true: impl FnOnce(), if_false: impl FnOnce()) -> Value {
        let [first, second, join] = [(); 3].map(|()| self.new_block());
        let branch = self.branch(condition, first, second);
        self.move_to(first);
        if_true();
        self.jump(join);
        self.move_to(second);
        if_false();
        self.jump(join);
        self.move_to(join);
        branch
    }

    /// Emits `do {} while (body())`.
    pub fn repeat(&self, body: impl FnOnce() -> Value) {
        let header = self.new_block();
        self.jump(header);
        self.move_to(header);
        let (again, exit) = (body(), self.new_block());
        self.branch(again, header, exit);
        self.move_to(exit);
    }

    /// Emits `body(i)` for `i` from zero in steps of `step` while below `end`, which is positive.
    pub fn count(&self, end: Value, step: u32, body: impl FnOnce(Value)) {
        let before = self.block();
        self.repeat(|| {
            let index = self.phi(end.ty(), &[(end.ty().zero(), before)]);
            body(index);
            let next = self.add_constant(index, step.into());
            index.add_incoming(next, self.block());
            self.below(next, end)
        });
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}
