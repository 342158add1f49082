//! Values: constants, global variables, parameters and instructions.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{
    AtomicOp, Block, Function, Linkage, Opcode, Ordering, Predicate, Type, borrowed_text, context,
    linked_list, raw,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

/// Constants.
impl Value {
    pub fn bool(value: bool) -> Self {
        Type::int(1).constant(value.into())
    }

    pub fn i32(value: impl Into<i64>) -> Self {
        Type::int(32).constant(value.into())
    }

    pub fn i64(value: i64) -> Self {
        Type::int(64).constant(value)
    }

    pub fn vector(elements: &[Self]) -> Self {
        Self(llvm!(LLVMConstVector(raw(elements), elements.len() as u32)))
    }

    pub fn array(element: Type, elements: &[Self]) -> Self {
        Self(llvm!(LLVMConstArray2(element.0, raw(elements), elements.len() as u64)))
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self(llvm!(LLVMConstStringInContext2(context(), bytes.as_ptr().cast(), bytes.len(), 1)))
    }

    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self.0)) != 0
    }

    pub fn is_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.0)) != 0
    }

    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// The sign-extended value of an integer constant of up to 64 bits.
    pub fn as_int(self) -> Option<i64> {
        let is_int = !llvm!(LLVMIsAConstantInt(self.0)).is_null() && self.ty().is_int();
        (is_int && self.ty().bits() <= 64).then(|| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// Whether this is a floating-point constant, or a vector of those, with no NaN.
    pub fn is_number(self) -> bool {
        match self.ty().is_vector() {
            _ if !self.is_constant() => false,
            true => (0..self.ty().length()).all(|at| self.element(at).is_some_and(Self::is_number)),
            false => {
                !llvm!(LLVMIsAConstantFP(self.0)).is_null()
                    && !llvm!(LLVMConstRealGetDouble(self.0, &mut 0)).is_nan()
            }
        }
    }

    /// An element of a constant vector, array or struct.
    pub fn element(self, index: u32) -> Option<Self> {
        let element = llvm!(LLVMGetAggregateElement(self.0, index));
        (!element.is_null()).then_some(Self(element))
    }

    /// The operation of a constant expression.
    pub fn constant_opcode(self) -> Option<Opcode> {
        (!llvm!(LLVMIsAConstantExpr(self.0)).is_null()).then(|| llvm!(LLVMGetConstOpcode(self.0)))
    }
}

/// Any value.
impl Value {
    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetValueName2(self.0, &mut length));
        borrowed_text(start, length)
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// Its users, once for each use.
    pub fn users(self) -> Vec<Self> {
        linked_list(llvm!(LLVMGetFirstUse(self.0)), LLVMGetNextUse, |u| Self(llvm!(LLVMGetUser(u))))
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses(self, replacement: Self) {
        llvm!(LLVMReplaceAllUsesWith(self.0, replacement.0));
    }

    pub fn operand(self, index: usize) -> Self {
        Self(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    pub fn operands(self) -> Vec<Self> {
        (0..llvm!(LLVMGetNumOperands(self.0)) as usize).map(|index| self.operand(index)).collect()
    }

    pub fn set_operand(self, index: usize, operand: Self) {
        llvm!(LLVMSetOperand(self.0, index as u32, operand.0));
    }

    pub fn as_function(self) -> Option<Function> {
        (!llvm!(LLVMIsAFunction(self.0)).is_null()).then_some(Function(self))
    }

    pub fn is_inline_assembly(self) -> bool {
        !llvm!(LLVMIsAInlineAsm(self.0)).is_null()
    }

    /// The alignment of a global, an allocation or a memory access.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.0))
    }

    pub fn aligned(self, bytes: u32) -> Self {
        llvm!(LLVMSetAlignment(self.0, bytes));
        self
    }

    /// The file and line of an instruction, function or global variable.
    pub fn source_line(self) -> Option<(String, u32)> {
        let (line, mut length) = (llvm!(LLVMGetDebugLocLine(self.0)), 0);
        let file = llvm!(LLVMGetDebugLocFilename(self.0, &mut length));
        (line != 0).then(|| (borrowed_text(file, length as usize), line))
    }
}

/// Global variables and functions.
impl Value {
    pub fn is_global(self) -> bool {
        !llvm!(LLVMIsAGlobalValue(self.0)).is_null()
    }

    /// Whether it is a global variable, and not a function or an alias.
    pub fn is_variable(self) -> bool {
        !llvm!(LLVMIsAGlobalVariable(self.0)).is_null()
    }

    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    /// The type of what a global holds.
    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    /// Sets the linkage, and keeps the symbol from being seen outside the image.
    pub fn set_linkage(self, linkage: Linkage) {
        use llvm_sys::LLVMVisibility::*;
        let is_local =
            matches!(linkage, Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage);
        llvm!(LLVMSetLinkage(self.0, linkage));
        llvm!(LLVMSetVisibility(
            self.0,
            if is_local { LLVMDefaultVisibility } else { LLVMHiddenVisibility }
        ));
        if !llvm!(LLVMIsAGlobalObject(self.0)).is_null() {
            llvm!(llvm_sys::comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
        }
    }

    pub fn export(self) {
        llvm!(LLVMSetVisibility(self.0, llvm_sys::LLVMVisibility::LLVMDefaultVisibility));
    }

    /// Like [`Self::export`], but the image's own code may still take the definition for final.
    pub fn export_protected(self) {
        llvm!(LLVMSetVisibility(self.0, llvm_sys::LLVMVisibility::LLVMProtectedVisibility));
    }

    pub fn initializer(self) -> Option<Self> {
        let initializer = llvm!(LLVMGetInitializer(self.0));
        (!initializer.is_null()).then_some(Self(initializer))
    }

    pub fn set_initializer(self, initializer: Option<Self>) {
        llvm!(LLVMSetInitializer(self.0, initializer.map_or(std::ptr::null_mut(), |v| v.0)));
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn set_read_only(self, read_only: bool) {
        llvm!(LLVMSetGlobalConstant(self.0, read_only.into()));
    }

    pub fn set_section(self, section: &str) {
        llvm!(LLVMSetSection(self.0, super::c_string(section).as_ptr()));
    }

    pub fn erase_global(self) {
        llvm!(LLVMDeleteGlobal(self.0));
    }
}

/// Instructions.
impl Value {
    /// The operation, if this is an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        let is_instruction = !llvm!(LLVMIsAInstruction(self.0)).is_null();
        is_instruction.then(|| llvm!(LLVMGetInstructionOpcode(self.0)))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_cast(self) -> bool {
        !llvm!(LLVMIsACastInst(self.0)).is_null()
    }

    /// Whether this usually takes no machine instruction of its own.
    pub fn is_free(self) -> bool {
        self.is_cast() || self.is(Opcode::LLVMPHI) || self.is(Opcode::LLVMGetElementPtr)
    }

    pub fn is_binary(self) -> bool {
        !llvm!(LLVMIsABinaryOperator(self.0)).is_null()
    }

    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.0)))
    }

    pub fn next(self) -> Self {
        Self(llvm!(LLVMGetNextInstruction(self.0)))
    }

    pub fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }

    pub fn replace_and_erase(self, replacement: Self) {
        self.replace_uses(replacement);
        self.erase();
    }

    /// Gives this instruction's users what `wrap` makes of it, which has it as the first operand.
    pub fn wrap_uses(self, wrap: impl FnOnce(&super::Builder) -> Self) {
        let wrapper = wrap(&super::Builder::before(self.next()));
        self.replace_uses(wrapper);
        wrapper.set_operand(0, self);
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Function> {
        self.is(Opcode::LLVMCall).then(|| self.called_value().as_function())?
    }

    /// Whether this calls a function of the program, as opposed to an intrinsic or a library.
    pub fn is_real_call(self) -> bool {
        self.is(Opcode::LLVMCall) && self.callee().is_none_or(Function::is_defined)
    }

    /// Whether this keeps an integer from going beyond a bound, and leaves it alone within that.
    pub fn is_clamp(self) -> bool {
        matches!(
            self.intrinsic().as_deref(),
            Some("smin" | "smax" | "umin" | "umax" | "usub.sat" | "abs")
        )
    }

    /// The alignment that a call states for a pointer argument.
    pub fn argument_alignment(self, index: u32) -> u32 {
        let kind = super::function::attribute_kind("align");
        let attribute = llvm!(LLVMGetCallSiteEnumAttribute(self.0, index + 1, kind));
        if attribute.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(attribute)) as u32 }
    }

    /// The indices of an `extractvalue`.
    pub fn field_path(self) -> Vec<u32> {
        llvm!(std::slice::from_raw_parts(
            LLVMGetIndices(self.0),
            LLVMGetNumIndices(self.0) as usize
        ))
        .to_vec()
    }

    /// The pointer that this one is an offset from.
    pub fn base_object(mut self) -> Self {
        while self.is(Opcode::LLVMGetElementPtr) || self.is(Opcode::LLVMAddrSpaceCast) {
            self = self.operand(0);
        }
        self
    }

    pub fn called_value(self) -> Self {
        Self(llvm!(LLVMGetCalledValue(self.0)))
    }

    pub fn arguments(self) -> Vec<Self> {
        (0..llvm!(LLVMGetNumArgOperands(self.0)) as usize).map(|i| self.operand(i)).collect()
    }

    /// The name of the LLVM intrinsic that this calls, without `llvm.` and the type suffixes.
    pub fn intrinsic(self) -> Option<String> {
        let name = self.callee()?.name();
        let is_type = |part: &str| {
            let digits = part.trim_start_matches(['i', 'f', 'p', 'v', 'b']);
            digits.starts_with(|c: char| c.is_ascii_digit())
        };
        let parts = name.strip_prefix("llvm.")?.split('.').take_while(|part| !is_type(part));
        Some(parts.collect::<Vec<_>>().join("."))
    }

    pub fn incoming(self) -> Vec<(Self, Block)> {
        let block = |index| Block(llvm!(LLVMGetIncomingBlock(self.0, index)));
        self.operands().into_iter().zip((0..).map(block)).collect()
    }

    pub fn add_incoming(self, mut value: Self, mut block: Block) {
        llvm!(LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1));
    }

    pub fn predicate(self) -> Predicate {
        llvm!(LLVMGetICmpPredicate(self.0))
    }

    /// Whether this is an addition, subtraction, product or left shift that is poison if it wraps.
    pub fn never_wraps(self, signed: bool) -> bool {
        use Opcode::*;
        match self.opcode() {
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl) if signed => llvm!(LLVMGetNSW(self.0)) != 0,
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => llvm!(LLVMGetNUW(self.0)) != 0,
            _ => self.is_disjoint_or(),
        }
    }

    /// Whether two instructions differ in nothing but their operands.
    pub fn is_same_operation(self, other: Self) -> bool {
        let traits = |i: Self| {
            let address = i.is(Opcode::LLVMGetElementPtr).then(|| {
                (llvm!(LLVMGetGEPSourceElementType(i.0)), llvm!(LLVMGEPGetNoWrapFlags(i.0)))
            });
            let flags = (i.promises(), i.fast_math_flags());
            let types: Vec<_> = i.operands().into_iter().chain([i]).map(Self::ty).collect();
            (address, flags, types)
        };
        self.opcode() == other.opcode() && traits(self) == traits(other)
    }

    /// The flags that make an integer operation or a conversion poison where they do not hold.
    fn promises(self) -> [bool; 2] {
        use Opcode::*;
        match self.opcode() {
            Some(LLVMTrunc) => [llvm!(LLVMGetNSW(self.0)) != 0, llvm!(LLVMGetNUW(self.0)) != 0],
            Some(LLVMUDiv | LLVMSDiv | LLVMLShr | LLVMAShr) => {
                [llvm!(LLVMGetExact(self.0)) != 0; 2]
            }
            Some(LLVMZExt | LLVMUIToFP) => [self.extends_non_negative(); 2],
            _ => [self.never_wraps(true), self.never_wraps(false)],
        }
    }

    fn fast_math_flags(self) -> Option<u32> {
        (llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0)
            .then(|| llvm!(LLVMGetFastMathFlags(self.0)))
    }

    /// Whether both give the same result for the same operands, if they keep their promises.
    pub fn computes_like(self, other: Self) -> bool {
        let traits = |i: Self| {
            let comparisons = (
                i.is(Opcode::LLVMICmp).then(|| i.predicate()),
                i.is(Opcode::LLVMFCmp).then(|| llvm!(LLVMGetFCmpPredicate(i.0))),
            );
            (i.opcode(), i.callee(), comparisons)
        };
        traits(self) == traits(other)
    }

    /// Whether this repeats one scalar, as [`Builder::splat`](super::Builder::splat) has it.
    pub fn is_splat(self) -> bool {
        self.is(Opcode::LLVMShuffleVector)
            && self.operand(0).is(Opcode::LLVMInsertElement)
            && self.operand(0).operand(2).is_zero()
            && (0..self.ty().length()).all(|lane| llvm!(LLVMGetMaskValue(self.0, lane)) == 0)
    }

    /// Whether this is a truncation that promises to lose nothing, with a sign or without.
    pub fn fits_when_cut(self, signed: bool) -> bool {
        self.is(Opcode::LLVMTrunc)
            && 0 != if signed { llvm!(LLVMGetNSW(self.0)) } else { llvm!(LLVMGetNUW(self.0)) }
    }

    /// The positive constant that a division, a remainder or a right shift divides by.
    pub fn constant_divisor(self) -> Option<i64> {
        let is_shift = self.is(Opcode::LLVMLShr) || self.is(Opcode::LLVMAShr);
        let constant = Some(self).filter(|it| is_shift || it.is_division())?.operand(1).as_int()?;
        let divisor =
            if is_shift { (0..62).contains(&constant).then(|| 1 << constant)? } else { constant };
        (divisor > 0).then_some(divisor)
    }

    pub fn is_division(self) -> bool {
        use Opcode::*;
        matches!(self.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem))
    }

    pub fn is_disjoint_or(self) -> bool {
        self.is(Opcode::LLVMOr) && llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether this is an unsigned conversion of a value that is not negative.
    pub fn extends_non_negative(self) -> bool {
        (self.is(Opcode::LLVMZExt) || self.is(Opcode::LLVMUIToFP))
            && llvm!(LLVMGetNNeg(self.0)) != 0
    }

    /// The address that a load, store or atomic operation accesses, and the type it moves.
    pub fn memory_access(self) -> Option<(Self, Type)> {
        use Opcode::*;
        match self.opcode()? {
            LLVMLoad => Some((self.operand(0), self.ty())),
            LLVMStore => Some((self.operand(1), self.operand(0).ty())),
            LLVMAtomicRMW | LLVMAtomicCmpXchg => Some((self.operand(0), self.operand(1).ty())),
            _ => None,
        }
    }

    pub fn is_atomic(self) -> bool {
        self.is(Opcode::LLVMAtomicCmpXchg)
            || self.memory_access().is_some()
                && self.ordering() != Ordering::LLVMAtomicOrderingNotAtomic
    }

    pub fn is_volatile(self) -> bool {
        self.memory_access().is_some() && llvm!(LLVMGetVolatile(self.0)) != 0
    }

    /// Whether this is a load or a store that is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        self.memory_access().is_some() && !self.is_atomic() && !self.is_volatile()
    }

    /// Whether a load may be moved across this: it writes nothing, orders nothing, and returns.
    pub fn only_reads(self) -> bool {
        match self.opcode() {
            Some(Opcode::LLVMLoad) => !self.is_atomic() && !self.is_volatile(),
            Some(Opcode::LLVMCall) => self.callee().is_some_and(Function::is_speculatable),
            _ => self.memory_access().is_none() && !self.is(Opcode::LLVMFence),
        }
    }

    /// Whether this may run anywhere that its operands are known: it reads no memory, and cannot trap.
    pub fn is_arithmetic(self) -> bool {
        let is_safe = || !self.is_division() || self.operand(1).as_int().is_some_and(|it| it > 0);
        let is_fixed = matches!(self.opcode(), Some(Opcode::LLVMPHI | Opcode::LLVMLoad));
        self.only_reads() && !is_fixed && is_safe()
    }

    pub fn is_parameter(self) -> bool {
        !llvm!(LLVMIsAArgument(self.0)).is_null()
    }

    pub fn set_volatile(self, volatile: bool) {
        llvm!(LLVMSetVolatile(self.0, volatile.into()));
    }

    pub fn ordering(self) -> Ordering {
        llvm!(LLVMGetOrdering(self.0))
    }

    pub fn atomic_op(self) -> AtomicOp {
        llvm!(LLVMGetAtomicRMWBinOp(self.0))
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.0)))
    }

    /// The size of an allocation whose length is constant.
    pub fn allocated_bytes(self) -> Option<u64> {
        Some(self.allocated_type().size().saturating_mul(self.operand(0).as_int()? as u64))
    }

    /// An address computation as a constant byte offset plus indices with their scales.
    pub fn address_terms(self) -> (i64, Vec<(Self, i64)>) {
        let mut ty = Type(llvm!(LLVMGetGEPSourceElementType(self.0)));
        let (mut offset, mut terms) = (0i64, Vec::new());
        for (depth, &index) in self.operands()[1..].iter().enumerate() {
            if depth > 0 && ty.kind() == super::Kind::LLVMStructTypeKind {
                let (field, start) = ty.field(index.as_int().expect("fields are constant") as u32);
                (ty, offset) = (field, offset.wrapping_add(start as i64));
                continue;
            }
            ty = if depth > 0 { ty.element() } else { ty };
            match index.as_int() {
                Some(index) => offset = offset.wrapping_add(index.wrapping_mul(ty.size() as i64)),
                None => terms.push((index, ty.size() as i64)),
            }
        }
        (offset, terms)
    }

    /// Removes metadata of the given kind, such as `tbaa`.
    pub fn drop_metadata(self, kind: &str) {
        let id =
            llvm!(LLVMGetMDKindIDInContext(context(), kind.as_ptr().cast(), kind.len() as u32));
        llvm!(LLVMSetMetadata(self.0, id, std::ptr::null_mut()));
    }

    /// Tells LLVM that a conditional branch nearly always takes its first successor.
    pub fn expect_true(self) {
        let label = llvm!(LLVMMDStringInContext2(context(), c"branch_weights".as_ptr(), 14));
        let weight = |weight: u32| llvm!(LLVMValueAsMetadata(Self::i32(weight).0));
        let mut parts = [label, weight(2000), weight(1)];
        let node = llvm!(LLVMMDNodeInContext2(context(), parts.as_mut_ptr(), 3));
        let kind = llvm!(LLVMGetMDKindIDInContext(context(), c"prof".as_ptr(), 4));
        llvm!(LLVMSetMetadata(self.0, kind, LLVMMetadataAsValue(context(), node)));
    }

    pub fn mark_unpredictable(self) {
        let kind = llvm!(LLVMGetMDKindIDInContext(context(), c"unpredictable".as_ptr(), 13));
        let empty = llvm!(LLVMMDNodeInContext2(context(), std::ptr::null_mut(), 0));
        llvm!(LLVMSetMetadata(self.0, kind, LLVMMetadataAsValue(context(), empty)));
    }

    /// Asks for `count` copies of the body of the loop that this branch closes.
    pub fn request_unrolling(self, count: u32) {
        use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
        let node = |parts: &[LLVMMetadataRef]| {
            llvm!(LLVMMDNodeInContext2(context(), raw(parts), parts.len()))
        };
        let label = c"llvm.loop.unroll.count";
        let label = llvm!(LLVMMDStringInContext2(context(), label.as_ptr(), label.count_bytes()));
        let request = node(&[label, llvm!(LLVMValueAsMetadata(Self::i32(count).0))]);
        // A loop's metadata starts with a reference to itself.
        let itself = llvm!(LLVMTemporaryMDNode(context(), std::ptr::null_mut(), 0));
        let properties = node(&[itself, request]);
        llvm!(LLVMMetadataReplaceAllUsesWith(itself, properties));
        let kind = llvm!(LLVMGetMDKindIDInContext(context(), c"llvm.loop".as_ptr(), 9));
        llvm!(LLVMSetMetadata(self.0, kind, LLVMMetadataAsValue(context(), properties)));
    }

    pub fn use_c_convention(self) {
        llvm!(LLVMSetInstructionCallConv(self.0, 0));
    }

    /// Whether this calls assembly with no instructions, which only restrains the optimiser.
    pub fn is_empty_assembly(self) -> bool {
        let (callee, mut length) = (self.called_value(), 0);
        callee.is_inline_assembly() && {
            llvm!(LLVMGetInlineAsmAsmString(callee.0, &mut length));
            length == 0
        }
    }

    pub fn has_call_attribute(self, name: &str) -> bool {
        let kind = super::function::attribute_kind(name);
        !llvm!(LLVMGetCallSiteEnumAttribute(self.0, llvm_sys::LLVMAttributeFunctionIndex, kind))
            .is_null()
    }

    pub fn remove_call_attribute(self, name: &str) {
        let kind = super::function::attribute_kind(name);
        llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, llvm_sys::LLVMAttributeFunctionIndex, kind));
    }

    pub fn remove_argument_attribute(self, index: usize, name: &str) {
        let kind = super::function::attribute_kind(name);
        llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, index as u32 + 1, kind));
    }
}

/// The same operand of each of `instructions`.
pub fn nth_operands(instructions: &[Value], index: usize) -> Vec<Value> {
    instructions.iter().map(|instruction| instruction.operand(index)).collect()
}
