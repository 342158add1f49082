//! Debug information: reading where code was inlined, and describing variables that olcc adds.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{Function, Module, Type, Value, borrowed_text, context};

/// A type as a debugger sees it.
#[derive(Clone, Copy)]
pub struct DebugType(LLVMMetadataRef);

/// Numbers from the DWARF standard.
const DEREFERENCE: u64 = 0x06;
const FLOAT: u32 = 0x04;
const SIGNED: u32 = 0x05;
const UNSIGNED: u32 = 0x07;

/// The positions of operands in LLVM's nodes.
const VARIABLE_NAME: usize = 1;
const VARIABLE_TYPE: usize = 3;
const GLOBAL_DISPLAY_NAME: u32 = 4;
const GLOBAL_EXPRESSION: u32 = 1;

fn present<T>(pointer: *mut T) -> Option<*mut T> {
    (!pointer.is_null()).then_some(pointer)
}

impl Value {
    /// The file and line of an instruction, and then of each call that it was inlined through.
    pub fn source_lines(self) -> Vec<(String, u32)> {
        let first = present(llvm!(LLVMInstructionGetDebugLoc(self.0)));
        let places =
            std::iter::successors(first, |&at| present(llvm!(LLVMDILocationGetInlinedAt(at))));
        let describe = |place| {
            let file = present(llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(place))))?;
            let (line, mut length) = (llvm!(LLVMDILocationGetLine(place)), 0);
            let name = llvm!(LLVMDIFileGetFilename(file, &mut length));
            (line != 0).then(|| (borrowed_text(name, length as usize), line))
        };
        places.filter_map(describe).collect()
    }

    /// The node that pairs a global variable's description with how to find it.
    fn debug_node(self) -> Option<LLVMMetadataRef> {
        let (kind, mut count) = (llvm!(LLVMGetMDKindIDInContext(context(), c"dbg".as_ptr(), 3)), 0);
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let index = (0..count as u32)
            .find(|&at| llvm!(LLVMValueMetadataEntriesGetKind(entries, at)) == kind);
        let node = index.map(|at| llvm!(LLVMValueMetadataEntriesGetMetadata(entries, at)));
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        node
    }

    /// Takes the name from a global variable's description, so that a debugger passes over it.
    pub fn hide_from_debugger(self) {
        if let Some(node) = self.debug_node() {
            let variable = llvm!(LLVMDIGlobalVariableExpressionGetVariable(node));
            let variable = llvm!(LLVMMetadataAsValue(context(), variable));
            for name in [VARIABLE_NAME as u32, GLOBAL_DISPLAY_NAME] {
                llvm!(LLVMReplaceMDNodeOperandWith(variable, name, ptr::null_mut()));
            }
        }
    }

    /// The name and type that the source gave a global variable.
    pub fn debug_variable(self) -> Option<(String, DebugType)> {
        let variable = llvm!(LLVMDIGlobalVariableExpressionGetVariable(self.debug_node()?));
        let variable = llvm!(LLVMMetadataAsValue(context(), variable));
        let mut operands =
            vec![ptr::null_mut(); llvm!(LLVMGetMDNodeNumOperands(variable)) as usize];
        llvm!(LLVMGetMDNodeOperands(variable, operands.as_mut_ptr()));
        let (name, ty) = (present(operands[VARIABLE_NAME])?, present(operands[VARIABLE_TYPE])?);
        let mut length = 0;
        let name = llvm!(LLVMGetMDString(name, &mut length));
        Some((borrowed_text(name, length as usize), DebugType(llvm!(LLVMValueAsMetadata(ty)))))
    }
}

/// Adds to the debug information of a module.
pub struct DebugInfo(LLVMDIBuilderRef);

impl DebugInfo {
    pub fn new(module: Module) -> Self {
        Self(llvm!(LLVMCreateDIBuilderDisallowUnresolved(module.0)))
    }

    fn basic(&self, name: &str, bits: u32, encoding: u32) -> LLVMMetadataRef {
        let (name, length) = (name.as_ptr().cast(), name.len());
        llvm!(LLVMDIBuilderCreateBasicType(self.0, name, length, bits.into(), encoding, 0))
    }

    /// A pointer to numbers like `element`, or to bytes if that is no number.
    pub fn pointer_to(&self, element: Type) -> DebugType {
        let target = match (element.is_float(), element.is_int(), element.bits()) {
            (true, _, 32) => self.basic("float", 32, FLOAT),
            (true, _, 64) => self.basic("double", 64, FLOAT),
            (_, true, 16) => self.basic("short", 16, SIGNED),
            (_, true, 32) => self.basic("int", 32, SIGNED),
            (_, true, 64) => self.basic("long", 64, SIGNED),
            _ => self.basic("unsigned char", 8, UNSIGNED),
        };
        DebugType(llvm!(LLVMDIBuilderCreatePointerType(self.0, target, 64, 0, 0, ptr::null(), 0)))
    }

    /// A struct of three unsigned numbers, `x`, `y` and `z`.
    pub fn index_type(&self) -> DebugType {
        let (number, none) = (self.basic("unsigned int", 32, UNSIGNED), ptr::null_mut());
        let mut members = [(c"x", 0), (c"y", 32), (c"z", 64)].map(|(name, offset)| {
            let name = name.as_ptr();
            llvm!(LLVMDIBuilderCreateMemberType(
                self.0, none, name, 1, none, 0, 32, 0, offset, 0, number
            ))
        });
        let (members, text) = (members.as_mut_ptr(), c"".as_ptr());
        DebugType(llvm!(LLVMDIBuilderCreateStructType(
            self.0, none, text, 0, none, 0, 96, 0, 0, none, members, 3, 0, none, text, 0
        )))
    }

    /// Shows a local variable throughout the function of `slot`, an allocation that holds its value
    /// or, if `indirect`, its address.
    pub fn declare(&self, slot: Value, indirect: bool, name: &str, ty: DebugType) {
        let scope = llvm!(LLVMGetSubprogram(slot.block().function().0.0));
        let (file, line) =
            (llvm!(LLVMDIScopeGetFile(scope)), llvm!(LLVMDISubprogramGetLine(scope)));
        let (name, length) = (name.as_ptr().cast(), name.len());
        let variable = llvm!(LLVMDIBuilderCreateAutoVariable(
            self.0, scope, name, length, file, line, ty.0, 0, 0, 0
        ));
        let mut steps = [DEREFERENCE];
        let path =
            llvm!(LLVMDIBuilderCreateExpression(self.0, steps.as_mut_ptr(), indirect.into()));
        let at =
            llvm!(LLVMDIBuilderCreateDebugLocation(context(), line, 0, scope, ptr::null_mut()));
        llvm!(LLVMDIBuilderInsertDeclareRecordBefore(
            self.0,
            slot.0,
            variable,
            path,
            at,
            slot.next().0
        ));
    }

    /// Says that a global variable is simply at its address, and in no address space of a GPU.
    pub fn place_plainly(&self, variable: Value) {
        if let Some(node) = variable.debug_node() {
            let plain = llvm!(LLVMDIBuilderCreateExpression(self.0, ptr::null_mut(), 0));
            let node = llvm!(LLVMMetadataAsValue(context(), node));
            llvm!(LLVMReplaceMDNodeOperandWith(node, GLOBAL_EXPRESSION, plain));
        }
    }
}

impl Drop for DebugInfo {
    fn drop(&mut self) {
        llvm!(LLVMDisposeDIBuilder(self.0));
    }
}

impl Function {
    /// Whether a debugger knows of it.
    pub fn has_debug_info(self) -> bool {
        !llvm!(LLVMGetSubprogram(self.0.0)).is_null()
    }
}
