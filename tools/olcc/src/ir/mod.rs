//! LLVM's C API as small copyable handles, so that the passes read as plain Rust.
//!
//! Each thread works in one [`Context`], which constructors find by themselves. The handles
//! carry no lifetimes: as in LLVM itself, one must not be used after its object is erased or its
//! context dropped, and a method must suit the kind of object it is called on. That is the whole
//! safety argument for every call made through `llvm!`, and why this module is private.

/// Calls a function of LLVM's C API.
macro_rules! llvm {
    ($call:expr) => {{
        // SAFETY: the handles are live and of the right kind; see the module's documentation.
        unsafe { $call }
    }};
}

mod builder;
mod cfg;
mod debug;
mod elementwise;
mod function;
mod lines;
mod machine;
mod module;
mod promises;
mod symbols;
mod types;
mod value;

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as Predicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate,
    LLVMTypeKind as Kind,
};

pub use builder::Builder;
pub use cfg::{Cfg, Loop};
pub use debug::DebugInfo;
pub use function::{Block, Function};
pub use lines::LineTable;
pub use machine::Machine;
pub use module::Module;
pub use types::Type;
pub use value::{Value, nth_operands};

/// The address space of shared memory, on both kinds of GPU and in our `gpuintrin.h`.
pub const SHARED_SPACE: u32 = 3;
/// That of a device's variables.
pub const GLOBAL_SPACE: u32 = 1;
/// That of `__constant__` variables.
pub const CONSTANT_SPACE: u32 = 4;

thread_local! {
    static CONTEXT: Cell<LLVMContextRef> = const { Cell::new(ptr::null_mut()) };
    static LAYOUT: Cell<llvm_sys::target::LLVMTargetDataRef> = const { Cell::new(ptr::null_mut()) };
    static FIRST_ERROR: Cell<Option<String>> = const { Cell::new(None) };
}

/// Owns this thread's types, constants and modules.
pub struct Context(LLVMContextRef);

impl Context {
    /// Gives this thread a context whose sizes and alignments are those of `machine`.
    pub fn enter(machine: &Machine) -> Self {
        let context = llvm!(LLVMContextCreate());
        llvm!(LLVMContextSetDiagnosticHandler(context, Some(record_error), ptr::null_mut()));
        assert!(CONTEXT.replace(context).is_null(), "a thread has one context");
        LAYOUT.set(machine.data_layout());
        Self(context)
    }

    /// LLVM's passes name what they make, and keeping those names apart takes time.
    pub fn discard_local_names(&self) {
        llvm!(LLVMContextSetDiscardValueNames(self.0, 1));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        CONTEXT.set(ptr::null_mut());
        llvm!(llvm_sys::target::LLVMDisposeTargetData(LAYOUT.replace(ptr::null_mut())));
        llvm!(LLVMContextDispose(self.0));
    }
}

/// Keeps an error for the call that caused it to return; without a handler LLVM would exit.
extern "C" fn record_error(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    if llvm!(LLVMGetDiagInfoSeverity(diagnostic)) == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
        let message = take_message(llvm!(LLVMGetDiagInfoDescription(diagnostic)));
        FIRST_ERROR.set(FIRST_ERROR.take().or(Some(message)));
    }
}

fn recorded_error() -> Result<(), String> {
    FIRST_ERROR.take().map_or(Ok(()), Err)
}

fn context() -> LLVMContextRef {
    CONTEXT.get()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("no NUL is left")
}

fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = llvm!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(message));
    text
}

fn borrowed_text(start: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(start.cast(), length))).into_owned()
}

/// Collects one of LLVM's linked lists, so that the caller may change it while it iterates.
fn linked_list<T, Item>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
    wrap: impl Fn(*mut T) -> Item,
) -> Vec<Item> {
    let present = |node: *mut T| (!node.is_null()).then_some(node);
    std::iter::successors(present(first), |&node| present(llvm!(next(node)))).map(wrap).collect()
}

/// A slice of transparent handles as the array that the C API wants, but does not write to.
fn raw<Handle, Raw>(handles: &[Handle]) -> *mut Raw {
    handles.as_ptr().cast_mut().cast()
}
