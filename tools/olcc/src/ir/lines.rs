//! Line tables for code that olcc itself translates.

use std::ptr;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{Builder, Function, Module, Value, context};

pub struct LineTable(LLVMDIBuilderRef);

impl LineTable {
    pub fn new(module: Module, path: &str) -> Self {
        let (table, none) = (Self(llvm!(LLVMCreateDIBuilder(module.0))), c"".as_ptr());
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC;
        let kind = LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly;
        let (builder, file) = (table.0, table.file(path));
        llvm!(LLVMDIBuilderCreateCompileUnit(
            builder, language, file, none, 0, 0, none, 0, 0, none, 0, kind, 0, 0, 0, none, 0, none,
            0
        ));
        // LLVM drops the debug information of a module that does not say this.
        let (key, version) = ("Debug Info Version", Value::i32(llvm!(LLVMDebugMetadataVersion())));
        let on_clash = llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
        let version = llvm!(LLVMValueAsMetadata(version.0));
        llvm!(LLVMAddModuleFlag(module.0, on_clash, key.as_ptr().cast(), key.len(), version));
        table
    }

    fn file(&self, path: &str) -> LLVMMetadataRef {
        llvm!(LLVMDIBuilderCreateFile(self.0, path.as_ptr().cast(), path.len(), c"".as_ptr(), 0))
    }

    /// Says where a function starts, which must come before [`Self::point`] in it.
    pub fn begin(&self, function: Function, path: &str, line: u32) {
        let (file, name) = (self.file(path), function.name());
        let ty = llvm!(LLVMDIBuilderCreateSubroutineType(self.0, file, ptr::null_mut(), 0, 0));
        let (name, length, none) = (name.as_ptr().cast(), name.len(), c"".as_ptr());
        let node = llvm!(LLVMDIBuilderCreateFunction(
            self.0, file, name, length, none, 0, file, line, ty, 0, 1, line, 0, 0
        ));
        llvm!(LLVMSetSubprogram(function.0.0, node));
    }

    /// Gives that line to what `b` emits from now on.
    pub fn point(&self, b: &Builder, path: &str, line: u32) {
        let function = llvm!(LLVMGetSubprogram(b.block().function().0.0));
        let scope =
            llvm!(LLVMDIBuilderCreateLexicalBlockFile(self.0, function, self.file(path), 0));
        let at =
            llvm!(LLVMDIBuilderCreateDebugLocation(context(), line, 0, scope, ptr::null_mut()));
        llvm!(LLVMSetCurrentDebugLocation2(b.0, at));
    }
}

impl Drop for LineTable {
    fn drop(&mut self) {
        llvm!(LLVMDIBuilderFinalize(self.0));
        llvm!(LLVMDisposeDIBuilder(self.0));
    }
}
