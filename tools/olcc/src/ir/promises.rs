//! Withdrawing what clang has promised LLVM about a value, and asking what an instruction orders.

use llvm_sys::LLVMAttributeReturnIndex as RESULT;
use llvm_sys::core::*;

use super::function::attribute_kind;
use super::{Function, Opcode, Ordering, Value};

impl Function {
    /// Lets the parameters and the result be unset.
    pub fn allow_undefined_values(self) {
        for place in RESULT..=self.parameters().len() as u32 {
            llvm!(LLVMRemoveEnumAttributeAtIndex(self.0.0, place, attribute_kind("noundef")));
        }
    }
}

impl Value {
    /// Lets the arguments and the result of a call, or the result of a load, be unset.
    pub fn allow_undefined_values(self) {
        self.drop_metadata("noundef");
        if self.is(Opcode::LLVMCall) {
            for place in RESULT..=self.arguments().len() as u32 {
                llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, place, attribute_kind("noundef")));
            }
        }
    }

    /// Makes a load or store atomic.
    pub fn ordered(self, order: Ordering) -> Self {
        llvm!(LLVMSetOrdering(self.0, order));
        self
    }

    /// Says that the function behind an indirect call may involve other threads.
    pub fn mark_convergent(self) {
        let kind = attribute_kind("convergent");
        let attribute = llvm!(LLVMCreateEnumAttribute(super::context(), kind, 0));
        llvm!(LLVMAddCallSiteAttribute(self.0, llvm_sys::LLVMAttributeFunctionIndex, attribute));
    }

    /// Lets an address computation lead to a lower address.
    pub fn allow_negative_offsets(self) {
        let flags = llvm!(LLVMGEPGetNoWrapFlags(self.0));
        llvm!(LLVMGEPSetNoWrapFlags(self.0, flags & !llvm_sys::LLVMGEPFlagNUW));
    }

    /// Whether this is a fence, or an atomic operation that acquires or releases.
    pub fn orders_memory(self) -> bool {
        use Ordering::{LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingUnordered};
        let is_strong =
            |order| !matches!(order, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingUnordered);
        match self.opcode() {
            Some(Opcode::LLVMFence) => true,
            Some(Opcode::LLVMAtomicCmpXchg) => {
                is_strong(llvm!(LLVMGetCmpXchgSuccessOrdering(self.0)))
            }
            _ => self.is_atomic() && is_strong(self.ordering()),
        }
    }
}
