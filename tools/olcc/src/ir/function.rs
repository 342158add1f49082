//! Functions, their attributes and their basic blocks.

use llvm_sys::LLVMAttributeFunctionIndex as WHOLE_FUNCTION;
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};
use llvm_sys::prelude::*;

use super::{Module, Opcode, Type, Value, context, linked_list};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub Value);

pub(super) fn attribute_kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute {name}");
    kind
}

impl Function {
    pub fn name(self) -> String {
        self.0.name()
    }

    pub fn is_defined(self) -> bool {
        !self.0.is_declaration()
    }

    pub fn parameters(self) -> Vec<Value> {
        linked_list(llvm!(LLVMGetFirstParam(self.0.0)), LLVMGetNextParam, Value)
    }

    pub fn blocks(self) -> Vec<Block> {
        linked_list(llvm!(LLVMGetFirstBasicBlock(self.0.0)), LLVMGetNextBasicBlock, Block)
    }

    pub fn entry(self) -> Block {
        Block(llvm!(LLVMGetEntryBasicBlock(self.0.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The direct calls of this function.
    pub fn calls(self) -> Vec<Value> {
        self.0.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    pub fn append_block(self) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(context(), self.0.0, c"".as_ptr())))
    }

    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.0.0))
    }

    pub fn use_c_convention(self) {
        llvm!(LLVMSetFunctionCallConv(self.0.0, 0));
    }

    fn add_at(self, place: u32, name: &str, value: u64) {
        let attribute = llvm!(LLVMCreateEnumAttribute(context(), attribute_kind(name), value));
        llvm!(LLVMAddAttributeAtIndex(self.0.0, place, attribute));
    }

    fn find_at(self, place: u32, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = llvm!(LLVMGetEnumAttributeAtIndex(self.0.0, place, attribute_kind(name)));
        (!attribute.is_null()).then_some(attribute)
    }

    /// Adds attributes with the value zero, which for `memory` means that none is accessed.
    pub fn add_attributes(self, names: &[&str]) {
        names.iter().for_each(|name| self.add_at(WHOLE_FUNCTION, name, 0));
    }

    /// Says that the function touches only memory that the module cannot name.
    pub fn touches_only_hidden_memory(self) {
        const READS_AND_WRITES_INACCESSIBLE: u64 = 0b11 << 2;
        self.add_at(WHOLE_FUNCTION, "memory", READS_AND_WRITES_INACCESSIBLE);
    }

    pub fn is_inlined_always(self) -> bool {
        self.find_at(WHOLE_FUNCTION, "alwaysinline").is_some()
    }

    /// Whether a call has no effect but its result.
    pub fn is_speculatable(self) -> bool {
        self.find_at(WHOLE_FUNCTION, "speculatable").is_some()
    }

    pub fn remove_attributes(self, names: &[&str]) {
        for name in names {
            llvm!(LLVMRemoveEnumAttributeAtIndex(self.0.0, WHOLE_FUNCTION, attribute_kind(name)));
        }
    }

    /// Has the pass `always-inline` inline every direct call, whatever the source asked for.
    pub fn inline_always(self) {
        self.remove_attributes(&["noinline", "optnone"]);
        self.add_attributes(&["alwaysinline"]);
        self.calls().iter().for_each(|call| call.remove_call_attribute("noinline"));
    }

    /// Sets a string attribute, or removes it.
    pub fn set_option(self, key: &str, value: Option<&str>) {
        let (key, length) = (key.as_ptr().cast(), key.len() as u32);
        llvm!(LLVMRemoveStringAttributeAtIndex(self.0.0, WHOLE_FUNCTION, key, length));
        if let Some(value) = value {
            let (text, size) = (value.as_ptr().cast(), value.len() as u32);
            let attribute = llvm!(LLVMCreateStringAttribute(context(), key, length, text, size));
            llvm!(LLVMAddAttributeAtIndex(self.0.0, WHOLE_FUNCTION, attribute));
        }
    }

    /// Promises that the 32-bit result lies in `range`.
    pub fn set_result_range(self, range: std::ops::Range<u64>) {
        let kind = attribute_kind("range");
        let attribute =
            llvm!(LLVMCreateConstantRangeAttribute(context(), kind, 32, &range.start, &range.end));
        llvm!(LLVMAddAttributeAtIndex(self.0.0, llvm_sys::LLVMAttributeReturnIndex, attribute));
    }

    pub fn add_parameter_attribute(self, index: usize, name: &str, value: u64) {
        self.add_at(index as u32 + 1, name, value);
    }

    fn has_parameter_attribute(self, index: usize, name: &str) -> bool {
        self.find_at(index as u32 + 1, name).is_some()
    }

    pub fn remove_parameter_attribute(self, index: usize, name: &str) {
        llvm!(LLVMRemoveEnumAttributeAtIndex(self.0.0, index as u32 + 1, attribute_kind(name)));
    }

    /// Replaces a function that nothing calls by one that has a further parameter.
    pub fn with_parameter(self, module: Module, ty: Type) -> Self {
        let (name, old) = (self.name(), self.parameters());
        let types: Vec<_> = old.iter().map(|it| it.ty()).chain([ty]).collect();
        let result = Type(llvm!(LLVMGetReturnType(self.0.value_type().0)));
        self.0.set_name("");
        let new = module.add_function(&name, Type::function(result, &types));
        let (from, to) = (self.0.0, new.0.0);
        new.0.set_linkage(self.0.linkage());
        llvm!(LLVMSetVisibility(to, LLVMGetVisibility(from)));
        llvm!(LLVMSetFunctionCallConv(to, self.calling_convention()));
        for place in (0..=old.len() as u32).chain([WHOLE_FUNCTION]) {
            let count = llvm!(LLVMGetAttributeCountAtIndex(from, place));
            let mut attributes = vec![std::ptr::null_mut(); count as usize];
            llvm!(LLVMGetAttributesAtIndex(from, place, attributes.as_mut_ptr()));
            attributes.into_iter().for_each(|it| llvm!(LLVMAddAttributeAtIndex(to, place, it)));
        }
        llvm!(LLVMSetSubprogram(to, LLVMGetSubprogram(from)));
        for block in self.blocks() {
            llvm!(LLVMRemoveBasicBlockFromParent(block.0));
            llvm!(LLVMAppendExistingBasicBlock(to, block.0));
        }
        old.iter().zip(new.parameters()).for_each(|(old, new)| old.replace_uses(new));
        self.0.replace_uses(new.0);
        llvm!(LLVMDeleteFunction(from));
        new
    }

    /// Makes a parameter a pointer to a copy of the argument.
    pub fn pass_copy(self, index: usize, ty: Type, alignment: u32) {
        let attribute = llvm!(LLVMCreateTypeAttribute(context(), attribute_kind("byval"), ty.0));
        llvm!(LLVMAddAttributeAtIndex(self.0.0, index as u32 + 1, attribute));
        self.add_parameter_attribute(index, "align", alignment.into());
    }

    /// The type and alignment of a parameter that is passed as a pointer to a copy.
    pub fn copied_parameter(self, index: usize) -> Option<(Type, u32)> {
        self.pointee(index, "byval")
    }

    /// The same for one that points into an AMD kernel's arguments.
    pub fn referenced_parameter(self, index: usize) -> Option<(Type, u32)> {
        self.pointee(index, "byref")
    }

    fn pointee(self, index: usize, attribute: &str) -> Option<(Type, u32)> {
        let place = index as u32 + 1;
        let ty = Type(llvm!(LLVMGetTypeAttributeValue(self.find_at(place, attribute)?)));
        let stated = self.find_at(place, "align").map(|a| llvm!(LLVMGetEnumAttributeValue(a)));
        Some((ty, stated.map_or(ty.alignment(), |alignment| alignment as u32)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn as_value(self) -> Value {
        Value(llvm!(LLVMBasicBlockAsValue(self.0)))
    }

    pub fn function(self) -> Function {
        Function(Value(llvm!(LLVMGetBasicBlockParent(self.0))))
    }

    pub fn instructions(self) -> Vec<Value> {
        linked_list(llvm!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction, Value)
    }

    pub fn first(self) -> Option<Value> {
        let first = llvm!(LLVMGetFirstInstruction(self.0));
        (!first.is_null()).then_some(Value(first))
    }

    pub fn phis(self) -> Vec<Value> {
        let phi = |value: Value| value.is(Opcode::LLVMPHI).then_some(value);
        std::iter::successors(self.first().and_then(phi), |value| phi(value.next())).collect()
    }

    pub fn first_after_phis(self) -> Value {
        self.phis().last().map(|phi| phi.next()).or(self.first()).expect("a block has a terminator")
    }

    /// Moves `instruction` and all that follow it into a new block, leaving this one unfinished.
    pub fn split_before(self, instruction: Value) -> Self {
        let tail = self.function().append_block();
        // Only replacing a block updates the phis of its successors, but it also redirects the
        // branches to it, which have to be put back.
        self.as_value().replace_uses(tail.as_value());
        for branch in tail.as_value().users() {
            let uses =
                branch.operands().into_iter().enumerate().filter(|(_, v)| *v == tail.as_value());
            uses.for_each(|(index, _)| branch.set_operand(index, self.as_value()));
        }
        // A block that is its own successor was redirected before its phis could be updated.
        let own_phis = self
            .phis()
            .into_iter()
            .filter(|phi| phi.incoming().iter().any(|(_, from)| *from == self));
        for phi in own_phis {
            let redirect = |(value, from)| (value, if from == self { tail } else { from });
            let incoming: Vec<_> = phi.incoming().into_iter().map(redirect).collect();
            phi.replace_and_erase(super::Builder::before(phi).phi(phi.ty(), &incoming));
        }
        let moved: Vec<_> = std::iter::successors(Some(instruction), |&i| {
            (i != self.terminator()).then(|| i.next())
        })
        .collect();
        let b = super::Builder::at_end(tail);
        moved.into_iter().for_each(|instruction| b.adopt(instruction));
        tail
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// For a conditional branch, the successor for true comes first.
    pub fn successors(self) -> Vec<Self> {
        let terminator = self.terminator().0;
        let count = llvm!(LLVMGetNumSuccessors(terminator));
        (0..count).map(|index| Self(llvm!(LLVMGetSuccessor(terminator, index)))).collect()
    }

    /// The condition, if the block ends in a two-way branch.
    pub fn condition(self) -> Option<Value> {
        let branch = self.terminator();
        let is_conditional = branch.is(Opcode::LLVMBr) && llvm!(LLVMIsConditional(branch.0)) != 0;
        is_conditional.then(|| Value(llvm!(LLVMGetCondition(branch.0))))
    }
}

impl Value {
    /// Whether it is a parameter with `__restrict__`.
    pub fn is_restricted(self) -> bool {
        self.is_parameter() && {
            let function = Function(Self(llvm!(LLVMGetParamParent(self.0))));
            let index = function.parameters().iter().position(|&it| it == self);
            index.is_some_and(|index| function.has_parameter_attribute(index, "noalias"))
        }
    }
}
