//! Clang's OpenMP images. A kernel is a function of 64-bit words that starts its own threads.

use crate::program::refusal;
use offload_exec::{LoadError, LoadedLibrary};
use offload_hal::{Executor, Global, Kernel, KernelInfo, Parameter, Program, Result, SymbolKind};
use offload_image::plain::{self, Exports, Variable};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::{MaybeUninit, transmute};

/// The arguments that go in registers, and the most that go on the stack.
const IN_REGISTERS: usize = 6;
const ON_STACK: usize = 4090;

/// The exports of an image of this kind, which only x86-64 can call.
pub fn recognize(image: &[u8]) -> Option<Exports> {
    plain::exports(image).filter(|_| cfg!(target_arch = "x86_64"))
}

pub struct PlainProgram {
    library: LoadedLibrary,
    functions: BTreeSet<String>,
    variables: BTreeMap<String, Variable>,
}

impl PlainProgram {
    /// The loader runs the constructors, and the destructors when this is dropped.
    pub fn load(image: &[u8], exports: Exports) -> Result<Self> {
        // SAFETY: the file is complete, and to load an image is to trust its code.
        let library =
            unsafe { LoadedLibrary::open(image, LoadError::InvalidImage) }.map_err(refusal)?;
        let variables = exports.variables.into_iter().map(|it| (it.name.clone(), it)).collect();
        Ok(Self { library, functions: exports.functions.into_iter().collect(), variables })
    }

    fn address_of(&self, name: &str) -> Option<usize> {
        self.library.address_of::<u8>(name).map(|address| address as usize)
    }
}

impl Program for PlainProgram {
    fn names(&self, kind: SymbolKind) -> Result<Vec<String>> {
        Ok(match kind {
            SymbolKind::Kernel => self.functions.iter().cloned().collect(),
            SymbolKind::Variable => self.variables.keys().cloned().collect(),
        })
    }

    fn kernel(&self, name: &str) -> Result<Option<Box<dyn Kernel>>> {
        let address = self.functions.get(name).and_then(|name| self.address_of(name));
        Ok(address.map(|address| Box::new(Function(address)) as _))
    }

    fn global(&self, name: &str) -> Result<Option<Global>> {
        Ok(self.variables.get(name).and_then(|&Variable { size, writable, .. }| {
            Some(Global { address: self.address_of(name)?, size, writable })
        }))
    }

    fn has_destructors(&self) -> bool {
        // The loader runs them.
        true
    }

    fn finalize(&self) -> Result {
        Ok(())
    }
}

/// The address of a kernel.
#[derive(Clone, Copy)]
pub struct Function(usize);

impl Kernel for Function {
    fn info(&self) -> &KernelInfo {
        &KernelInfo {
            argument_bytes: (IN_REGISTERS + ON_STACK) * size_of::<u64>(),
            static_shared_bytes: 0,
            max_group_threads: offload_exec::MAX_GROUP_THREADS,
            executor: Executor::Function,
        }
    }

    fn parameters(&self) -> &[Parameter] {
        &[]
    }

    fn best_group_size(&self, _dynamic_shared_bytes: usize) -> Result<usize> {
        Ok(1)
    }
}

impl Function {
    /// # Safety
    ///
    /// Its program must be loaded, and `arguments` must be its own.
    #[inline]
    pub unsafe fn call(self, arguments: &[u8]) {
        // SAFETY: each choice has room, since the core keeps to `argument_bytes`.
        unsafe {
            match (arguments.len() / size_of::<u64>()).saturating_sub(IN_REGISTERS) {
                ..=10 => self.call_with::<10>(arguments),
                11..=122 => self.call_with::<122>(arguments),
                _ => self.call_with::<ON_STACK>(arguments),
            }
        }
    }

    /// System V passes a large struct as it would its words one by one, and a function ignores
    /// arguments beyond its own.
    ///
    /// # Safety
    ///
    /// As for [`Self::call`], with no more than `N` words beyond the registers'.
    #[inline(never)]
    unsafe fn call_with<const N: usize>(self, arguments: &[u8]) {
        #[repr(C)]
        struct Stack<const N: usize>([MaybeUninit<u64>; N]);
        #[repr(C)]
        struct Words<const N: usize>([u64; IN_REGISTERS], Stack<N>);
        type Entry<const N: usize> = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, Stack<N>);

        let mut words = Words([0; IN_REGISTERS], Stack([MaybeUninit::uninit(); N]));
        // SAFETY: the caller vouches for the room and for the function.
        unsafe {
            (&raw mut words)
                .cast::<u8>()
                .copy_from_nonoverlapping(arguments.as_ptr(), arguments.len());
            let Words([a, b, c, d, e, f], stack) = words;
            transmute::<usize, Entry<N>>(self.0)(a, b, c, d, e, f, stack);
        }
    }
}
