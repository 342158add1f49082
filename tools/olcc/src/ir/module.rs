//! Modules: reading, writing, linking and running LLVM's passes.

use std::collections::HashSet;
use std::{fmt, ptr};

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;
use llvm_sys::transforms::pass_builder::*;

use super::{
    Function, LAYOUT, Linkage, Machine, Type, Value, c_string, context, linked_list, raw,
    recorded_error, take_message,
};

/// A module of the current context, which frees it.
#[derive(Clone, Copy)]
pub struct Module(pub(super) LLVMModuleRef);

pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let (start, size) = (llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
    let bytes = llvm!(std::slice::from_raw_parts(start.cast::<u8>(), size)).to_vec();
    llvm!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

impl Module {
    pub fn new() -> Self {
        Self(llvm!(LLVMModuleCreateWithNameInContext(c"".as_ptr(), context()))).retargeted()
    }

    /// Reads bitcode, and makes it a module for the host whatever target it was written for.
    pub fn parse(bitcode: &[u8]) -> Result<Self, String> {
        let (start, name) = (bitcode.as_ptr().cast(), c"".as_ptr());
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), name, 0));
        let mut module = ptr::null_mut();
        llvm!(llvm_sys::bit_reader::LLVMParseBitcodeInContext2(context(), buffer, &mut module));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        recorded_error().map(|()| Self(module).retargeted())
    }

    fn retargeted(self) -> Self {
        llvm!(LLVMSetTarget(self.0, c_string(Machine::TRIPLE).as_ptr()));
        llvm!(llvm_sys::target::LLVMSetModuleDataLayout(self.0, LAYOUT.get()));
        self
    }

    pub fn bitcode(self) -> Vec<u8> {
        take_buffer(llvm!(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.0)))
    }

    /// Moves the contents of `other` into this module.
    pub fn link(self, other: Self) -> Result<(), String> {
        llvm!(llvm_sys::linker::LLVMLinkModules2(self.0, other.0));
        recorded_error()
    }

    pub fn strip_debug_info(self) {
        llvm!(llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.0));
    }

    pub fn verify(self) -> Result<(), String> {
        let (action, mut message) =
            (LLVMVerifierFailureAction::LLVMReturnStatusAction, ptr::null_mut());
        let broken = llvm!(LLVMVerifyModule(self.0, action, &mut message)) != 0;
        let message = take_message(message);
        if broken { Err(message) } else { Ok(()) }
    }

    /// Runs a pipeline, written as for `opt -passes`, on the module or on one function of it.
    pub fn run_passes(self, machine: &Machine, function: Option<Function>, pipeline: &str) {
        self.run_with(machine.0, function, pipeline);
    }

    /// Runs a pipeline that needs to know nothing of the target, which may then be a GPU.
    pub fn run_portable_passes(self, pipeline: &str) {
        self.run_with(ptr::null_mut(), None, pipeline);
    }

    fn run_with(self, machine: LLVMTargetMachineRef, function: Option<Function>, pipeline: &str) {
        let (passes, options) = (c_string(pipeline), llvm!(LLVMCreatePassBuilderOptions()));
        let error = match function {
            Some(f) => llvm!(LLVMRunPassesOnFunction(f.0.0, passes.as_ptr(), machine, options)),
            None => llvm!(LLVMRunPasses(self.0, passes.as_ptr(), machine, options)),
        };
        llvm!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let message = llvm!(LLVMGetErrorMessage(error));
            let text = llvm!(std::ffi::CStr::from_ptr(message)).to_string_lossy().into_owned();
            llvm!(LLVMDisposeErrorMessage(message));
            panic!("LLVM refuses the pipeline {pipeline}: {text}");
        }
    }

    pub fn functions(self) -> Vec<Function> {
        linked_list(llvm!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction, |f| {
            Function(Value(f))
        })
    }

    pub fn defined_functions(self) -> Vec<Function> {
        self.functions().into_iter().filter(|function| function.is_defined()).collect()
    }

    pub fn instructions(self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Function::instructions).collect()
    }

    /// The functions that reach, themselves or through direct calls, an instruction that is `wanted`.
    pub fn functions_reaching(self, wanted: impl Fn(Value) -> bool) -> HashSet<Function> {
        let mut work = self.defined_functions();
        work.retain(|function| function.instructions().into_iter().any(&wanted));
        let mut found: HashSet<_> = work.iter().copied().collect();
        while let Some(function) = work.pop() {
            let callers = function.calls().into_iter().map(|call| call.block().function());
            work.extend(callers.filter(|&caller| found.insert(caller)));
        }
        found
    }

    pub fn globals(self) -> Vec<Value> {
        linked_list(llvm!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal, Value)
    }

    pub fn aliases(self) -> Vec<Value> {
        linked_list(llvm!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias, Value)
    }

    pub fn function(self, name: &str) -> Option<Function> {
        let function = llvm!(LLVMGetNamedFunction(self.0, c_string(name).as_ptr()));
        (!function.is_null()).then_some(Function(Value(function)))
    }

    pub fn global(self, name: &str) -> Option<Value> {
        let global = llvm!(LLVMGetNamedGlobal(self.0, c_string(name).as_ptr()));
        (!global.is_null()).then_some(Value(global))
    }

    /// Adds a function; LLVM changes the name if it is taken.
    pub fn add_function(self, name: &str, ty: Type) -> Function {
        let function =
            Function(Value(llvm!(LLVMAddFunction(self.0, c_string(name).as_ptr(), ty.0))));
        // Kernel code is moved into such functions, and its null pointers have to fault there too.
        function.add_attributes(&["nounwind", "null_pointer_is_valid"]);
        function
    }

    /// The intrinsic `llvm.{name}` for the given overloaded types.
    pub fn intrinsic(self, name: &str, types: &[Type]) -> Function {
        let name = format!("llvm.{name}");
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "LLVM has no intrinsic {name}");
        Function(Value(llvm!(LLVMGetIntrinsicDeclaration(self.0, id, raw(types), types.len()))))
    }

    /// Declares a variable that another object of the image defines.
    pub fn declare_global(self, name: &str, ty: Type, address_space: u32) -> Value {
        let name = c_string(name);
        let global =
            Value(llvm!(LLVMAddGlobalInAddressSpace(self.0, ty.0, name.as_ptr(), address_space)));
        global.set_linkage(Linkage::LLVMExternalLinkage);
        global
    }

    pub fn define_global(self, name: &str, initializer: Value, linkage: Linkage) -> Value {
        let global = self.declare_global(name, initializer.ty(), 0);
        global.set_initializer(Some(initializer));
        global.set_linkage(linkage);
        global
    }

    /// A pointer to a NUL-terminated copy of `text`.
    pub fn string(self, text: &str) -> Value {
        let bytes = Value::bytes(c_string(text).as_bytes_with_nul());
        let global = self.define_global("text", bytes, Linkage::LLVMPrivateLinkage);
        global.set_read_only(true);
        global
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&take_message(llvm!(LLVMPrintModuleToString(self.0))))
    }
}
