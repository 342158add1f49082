//! What it takes to link modules for any target, and to read what clang says about a symbol.

use std::ptr;

use llvm_sys::core::*;

use super::{
    Function, Linkage, Module, Type, Value, borrowed_text, c_string, context, recorded_error,
    take_message,
};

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

    /// The same for bitcode or text from a user. A message about text starts with `name` and a line.
    pub fn read(contents: &[u8], name: &str) -> Result<Self, String> {
        let (start, name) = (contents.as_ptr().cast(), c_string(name));
        let buffer =
            llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(start, contents.len(), name.as_ptr()));
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        llvm!(llvm_sys::ir_reader::LLVMParseIRInContext2(
            context(),
            buffer,
            &mut module,
            &mut message
        ));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        if module.is_null() { Err(take_message(message)) } else { Ok(Self(module)) }
    }

    pub fn triple(self) -> String {
        llvm!(std::ffi::CStr::from_ptr(LLVMGetTarget(self.0))).to_string_lossy().into_owned()
    }

    /// Gives it the triple and the data layout of another.
    pub fn take_target_of(self, other: Self) {
        llvm!(LLVMSetTarget(self.0, LLVMGetTarget(other.0)));
        llvm!(LLVMSetDataLayout(self.0, LLVMGetDataLayoutStr(other.0)));
    }

    /// The function of that name, which is declared for these arguments if there is none.
    pub fn declare(self, name: &str, result: Type, arguments: &[Value]) -> Function {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        (self.function(name))
            .unwrap_or_else(|| self.add_function(name, Type::function(result, &parameters)))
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

    pub fn make_kernel(self) {
        let convention = llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv;
        llvm!(LLVMSetFunctionCallConv(self.0.0, convention as u32));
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
        let text = variable.is_variable().then(|| variable.initializer())??;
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

    /// Whether a fence orders nothing for other system threads.
    pub fn is_single_threaded(self) -> bool {
        llvm!(LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> Option<String> {
        self.is_inline_assembly().then(|| {
            let mut length = 0;
            let start = llvm!(LLVMGetInlineAsmAsmString(self.0, &mut length));
            borrowed_text(start, length)
        })
    }

    /// The constraints of inline assembly, between commas.
    pub fn constraints(self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetInlineAsmConstraintString(self.0, &mut length));
        borrowed_text(start, length)
    }

    /// The generic address of a global, plus an offset.
    pub fn constant_address(self, offset: i64) -> Self {
        let (start, mut index) =
            (llvm!(LLVMConstPointerCast(self.0, Type::pointer().0)), Self::i64(offset).0);
        Self(llvm!(LLVMConstGEP2(Type::int(8).0, start, &mut index, 1)))
    }

    /// A constant struct with no padding.
    pub fn packed_record(fields: &[Self]) -> Self {
        Self(llvm!(LLVMConstStructInContext(context(), super::raw(fields), fields.len() as u32, 1)))
    }

    /// A constant struct.
    pub fn record(fields: &[Self]) -> Self {
        Self(llvm!(LLVMConstStructInContext(context(), super::raw(fields), fields.len() as u32, 0)))
    }
}
