//! What it takes to link modules for any target, and to read what clang says about a symbol.

use std::ptr;

use llvm_sys::core::*;

use super::{Function, Linkage, Module, Value, borrowed_text, context, recorded_error};

impl Module {
    /// Reads bitcode, and leaves it a module for the target that it was written for.
    pub fn parse_for_any_target(bitcode: &[u8]) -> Result<Self, String> {
        let (start, name) = (bitcode.as_ptr().cast(), c"".as_ptr());
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), name, 0));
        let mut module = ptr::null_mut();
        llvm!(llvm_sys::bit_reader::LLVMParseBitcodeInContext2(context(), buffer, &mut module));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        recorded_error().map(|()| Self(module))
    }
}

impl Function {
    /// The value of a string attribute.
    pub fn option(self, key: &str) -> Option<String> {
        let (place, mut length) = (llvm_sys::LLVMAttributeFunctionIndex, 0);
        let (key, size) = (key.as_ptr().cast(), key.len() as u32);
        let attribute = llvm!(LLVMGetStringAttributeAtIndex(self.0.0, place, key, size));
        (!attribute.is_null()).then(|| {
            let start = llvm!(LLVMGetStringAttributeValue(attribute, &mut length));
            borrowed_text(start, length as usize)
        })
    }

    /// Whether it is a kernel of either kind of GPU.
    pub fn is_kernel(self) -> bool {
        use llvm_sys::LLVMCallConv::{LLVMAMDGPUKERNELCallConv, LLVMPTXKernelCallConv};
        [LLVMPTXKernelCallConv as u32, LLVMAMDGPUKERNELCallConv as u32]
            .contains(&self.calling_convention())
    }
}

impl Value {
    /// Whether no other module can name this global.
    pub fn is_local_symbol(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    /// Whether the host may write this variable, even if it is constant for a kernel.
    pub fn is_set_by_host(self) -> bool {
        llvm!(LLVMIsExternallyInitialized(self.0)) != 0
    }

    /// The section that a global is put in, or nothing.
    pub fn section(self) -> String {
        let name = llvm!(LLVMGetSection(self.0));
        if name.is_null() {
            String::new()
        } else {
            borrowed_text(name, llvm!(std::ffi::CStr::from_ptr(name)).count_bytes())
        }
    }

    /// Keeps a global within the program or library that it is linked into.
    pub fn hide(self) {
        llvm!(LLVMSetVisibility(self.0, llvm_sys::LLVMVisibility::LLVMHiddenVisibility));
    }

    /// Makes the linker leave out a global's section.
    pub fn exclude_from_link(self) {
        let kind = llvm!(LLVMGetMDKindIDInContext(context(), c"exclude".as_ptr(), 7));
        let empty = llvm!(LLVMMDNodeInContext2(context(), ptr::null_mut(), 0));
        llvm!(LLVMGlobalSetMetadata(self.0, kind, empty));
    }

    /// Lets the host find this variable and write it.
    pub fn offer_to_host(self) {
        llvm!(LLVMSetExternallyInitialized(self.0, 1));
        self.set_linkage(Linkage::LLVMExternalLinkage);
        self.export_protected();
    }

    /// The global that this is the address of, if it only moves one to another address space.
    pub fn without_constant_casts(mut self) -> Self {
        while self.constant_opcode() == Some(super::Opcode::LLVMAddrSpaceCast) {
            self = self.operand(0);
        }
        self
    }

    /// The constant C string that this points to the start of.
    pub fn pointed_text(self) -> Option<String> {
        let variable = self.without_constant_casts();
        let is_variable = !llvm!(LLVMIsAGlobalVariable(variable.0)).is_null();
        let text = is_variable.then(|| variable.initializer())??;
        let is_data = !llvm!(LLVMIsAConstantDataSequential(text.0)).is_null();
        (is_data && llvm!(LLVMIsConstantString(text.0)) != 0).then(|| {
            let mut length = 0;
            let start = llvm!(LLVMGetAsString(text.0, &mut length));
            borrowed_text(start, length).trim_end_matches('\0').into()
        })
    }

    /// Whether a compare-and-swap that succeeds releases earlier accesses.
    pub fn is_ordered_swap(self) -> bool {
        use super::Ordering::{LLVMAtomicOrderingAcquire, LLVMAtomicOrderingMonotonic};
        let order = llvm!(LLVMGetCmpXchgSuccessOrdering(self.0));
        !matches!(order, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingAcquire)
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> Option<String> {
        self.is_inline_assembly().then(|| {
            let mut length = 0;
            let start = llvm!(LLVMGetInlineAsmAsmString(self.0, &mut length));
            borrowed_text(start, length)
        })
    }

    /// A constant struct.
    pub fn record(fields: &[Self]) -> Self {
        Self(llvm!(LLVMConstStructInContext(context(), super::raw(fields), fields.len() as u32, 0)))
    }
}
