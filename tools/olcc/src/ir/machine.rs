//! The code generator for one instruction set of the host's architecture.

use std::ptr;
use std::sync::Once;

use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use offload_kernel_abi::Isa;

use super::module::take_buffer;
use super::{Builder, Module, Opcode, Type, c_string, recorded_error, take_message};

/// LLVM's global options, which have no other switch.
const OPTIONS: [&std::ffi::CStr; 6] = [
    c"olcc",
    // Partial redundancy elimination turns indices into phis, which hide their strides.
    c"-enable-pre=false",
    // A copy of a test for each way to it can hide that all threads agree on it, and so on the barrier behind it.
    c"-jump-threading-threshold=0",
    // The scheduler takes time quadratic in this many memory accesses of a block.
    c"-dag-maps-huge-region=100",
    // Unless a function counts as huge, the code generator's first pass starts over after each of some changes.
    c"-cgpp-huge-func=0",
    // A short loop that straddles two cache lines is slower to fetch.
    c"-x86-experimental-pref-innermost-loop-alignment=5",
];

pub struct Machine(pub(super) LLVMTargetMachineRef);

impl Machine {
    pub const TRIPLE: &str = if cfg!(target_arch = "aarch64") {
        "aarch64-unknown-linux-gnu"
    } else {
        "x86_64-unknown-linux-gnu"
    };

    /// The instruction sets that an image has code for.
    pub const ISAS: &[Isa] = if cfg!(target_arch = "x86_64") {
        &[Isa::Baseline, Isa::Avx2, Isa::Avx512]
    } else {
        &[Isa::Baseline]
    };

    pub fn new(isa: Isa, optimise: bool) -> Self {
        static REGISTER_TARGET: Once = Once::new();
        REGISTER_TARGET.call_once(|| {
            llvm!(LLVM_InitializeNativeTarget());
            llvm!(LLVM_InitializeNativeAsmPrinter());
            let arguments = OPTIONS.map(std::ffi::CStr::as_ptr);
            let count = arguments.len() as i32;
            llvm!(llvm_sys::support::LLVMParseCommandLineOptions(
                count,
                arguments.as_ptr(),
                ptr::null()
            ));
        });
        let (cpu, features) = match isa {
            // `cmpxchg16b` gives 128-bit atomics. Only the very first x86-64 processors lacked it.
            Isa::Baseline if cfg!(target_arch = "x86_64") => (c"x86-64", c"+cx16"),
            Isa::Baseline => (c"generic", c""),
            Isa::Avx2 => (c"x86-64-v3", c"+fast-gather"),
            Isa::Avx512 => (c"x86-64-v4", c"-prefer-256-bit"),
        };
        let level = match optimise {
            true => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            false => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
        };
        let (triple, mut target, mut error) =
            (c_string(Self::TRIPLE), ptr::null_mut(), ptr::null_mut());
        let failed = llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut error));
        assert!(failed == 0, "LLVM lacks the host's target: {}", take_message(error));
        Self(llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            level,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        )))
    }

    pub(super) fn data_layout(&self) -> LLVMTargetDataRef {
        llvm!(LLVMCreateTargetDataLayout(self.0))
    }

    /// Compiles `module` into a relocatable object.
    pub fn emit(&self, module: Module) -> Result<Vec<u8>, String> {
        hide_divisors(module);
        hide_truncations(module);
        split_long_blocks(module);
        let (kind, mut error, mut object) =
            (LLVMCodeGenFileType::LLVMObjectFile, ptr::null_mut(), ptr::null_mut());
        if llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.0,
            kind,
            &mut error,
            &mut object
        )) != 0
        {
            return Err(take_message(error));
        }
        let object = take_buffer(object);
        recorded_error().map(|()| object)
    }
}

/// LLVM 22's code generator takes an element of a vector quotient for zero if it is zero in both
/// operands, and drops whatever would have masked the NaN. A fence hides that, and costs no code.
fn hide_divisors(module: Module) {
    for division in module.instructions() {
        if division.is(Opcode::LLVMFDiv) && division.ty().is_vector() {
            let fenced =
                Builder::before(division).apply("arithmetic.fence", &[division.operand(1)]);
            division.set_operand(1, fenced);
        }
    }
}

/// LLVM 22's code generator merges a truncation into a masked store, and then, if the mask turns out to have one
/// lane on, stores that lane at its old width. A fence, which takes only floats, keeps the two apart.
fn hide_truncations(module: Module) {
    for store in module.instructions() {
        if store.intrinsic().as_deref() == Some("masked.store") {
            let (b, value) = (Builder::before(store), store.operand(0));
            let is_at_risk = store.operand(2).is_constant() || value.is(Opcode::LLVMTrunc);
            if is_at_risk && value.ty().element().is_int() {
                let words = value.ty().length() * value.ty().element().bits() / 32;
                let floats = b.bitcast(value, Type::float().vector(words));
                store.set_operand(0, b.bitcast(b.apply("arithmetic.fence", &[floats]), value.ty()));
            }
        }
    }
}

/// Selecting and scheduling the instructions of a block takes time quadratic in their number.
fn split_long_blocks(module: Module) {
    const LONG: usize = 2000;
    const PIECE: usize = 500;
    for block in module.functions().into_iter().flat_map(|function| function.blocks()) {
        let mut body = block.instructions();
        body.retain(|it| !it.is(Opcode::LLVMPHI));
        // Stack variables have to stay in a function's first block.
        let start = body.iter().rposition(|it| it.is(Opcode::LLVMAlloca)).unwrap_or(0);
        for piece in body[start..].chunks(PIECE).skip(1).rev().filter(|_| body.len() > LONG) {
            let tail = block.split_before(piece[0]);
            Builder::at_end(block).jump(tail);
            // LLVM would join the two again, unless the address of the second is taken.
            llvm!(llvm_sys::core::LLVMBlockAddress(block.function().0.0, tail.0));
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(LLVMDisposeTargetMachine(self.0));
    }
}
