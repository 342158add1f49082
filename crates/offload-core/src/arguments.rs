//! The two forms of a launch's arguments, checked against the kernel's parameters.

use offload_hal::{Error, Executor, Kernel, KernelInfo, Parameter, Result, error};
use std::mem::MaybeUninit;

/// What a plain function takes for each argument.
const WORD: usize = size_of::<u64>();

/// The arguments of most kernels fit, so that their launches allocate nothing.
const INLINE_BYTES: usize = 512;

/// Something that gives the block of bytes that a backend takes.
pub trait Arguments {
    /// `name` is the kernel's.
    fn block(&mut self, kernel: &dyn Kernel, name: &str) -> Result<&[u8]>;
}

/// A C struct of the parameters.
impl Arguments for &[u8] {
    #[inline]
    fn block(&mut self, kernel: &dyn Kernel, name: &str) -> Result<&[u8]> {
        let info = kernel.info();
        let (given, size) = (self.len(), info.argument_bytes);
        let block = match info.executor {
            Executor::Function => (given <= size && given.is_multiple_of(WORD)).then_some(*self),
            _ => self.get(..size),
        };
        block.ok_or_else(|| wrong_size(given, info, name).about("ArgumentsSize"))
    }
}

#[cold]
fn wrong_size(given: usize, info: &KernelInfo, name: &str) -> Error {
    let size = info.argument_bytes;
    match info.executor {
        Executor::Function => error!(
            InvalidArgument,
            "is {given}, but function {name:?} takes whole words of {WORD} bytes, up to {size}"
        ),
        _ => error!(
            InvalidArgument,
            "is {given}, but the parameters of kernel {name:?} take {size} bytes"
        ),
    }
}

/// The address and size of each argument.
pub struct ArgumentList<'a> {
    addresses: &'a [*const u8],
    sizes: &'a [usize],
    inline: [MaybeUninit<u8>; INLINE_BYTES],
    spilled: Vec<u8>,
}

impl<'a> ArgumentList<'a> {
    /// # Safety
    ///
    /// Each address must be null or readable for its size, and there must be as many of each.
    #[inline]
    pub unsafe fn new(addresses: &'a [*const u8], sizes: &'a [usize]) -> Self {
        Self {
            addresses,
            sizes,
            inline: [MaybeUninit::uninit(); INLINE_BYTES],
            spilled: Vec::new(),
        }
    }
}

impl Arguments for ArgumentList<'_> {
    #[inline]
    fn block(&mut self, kernel: &dyn Kernel, name: &str) -> Result<&[u8]> {
        let (info, parameters, count) = (kernel.info(), kernel.parameters(), self.sizes.len());
        let is_function = info.executor == Executor::Function;
        let total = if is_function { count * WORD } else { info.argument_bytes };
        if total > info.argument_bytes || !is_function && count != parameters.len() {
            return Err(wrong_count(count, kernel, name).about("NumArgs"));
        }
        let block = match self.inline.get_mut(..total) {
            Some(room) => {
                room.fill(MaybeUninit::new(0));
                // SAFETY: every byte has just been written.
                unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), total) }
            }
            None => {
                self.spilled.resize(total, 0);
                &mut self.spilled[..]
            }
        };
        for (index, (&address, &given)) in self.addresses.iter().zip(self.sizes).enumerate() {
            let word = Parameter { offset: index * WORD, size: given.clamp(1, WORD) };
            let Parameter { offset, size } = if is_function { word } else { parameters[index] };
            if given != size {
                return Err(error!(
                    InvalidArgument,
                    "ArgSizes[{index}] is {given}, but that parameter of kernel {name:?} has \
                     {size} bytes"
                ));
            }
            if address.is_null() {
                return Err(error!(
                    InvalidNullPointer,
                    "ArgPtrs[{index}] is null; expected a pointer"
                ));
            }
            // SAFETY: whoever made the list vouched for the address, and the block is ours.
            unsafe { address.copy_to_nonoverlapping(block[offset..][..size].as_mut_ptr(), size) };
        }
        Ok(block)
    }
}

#[cold]
fn wrong_count(count: usize, kernel: &dyn Kernel, name: &str) -> Error {
    let (most, declared) = (kernel.info().argument_bytes / WORD, kernel.parameters().len());
    match kernel.info().executor {
        Executor::Function => {
            error!(InvalidArgument, "is {count}, but function {name:?} can take at most {most}")
        }
        _ => error!(InvalidArgument, "is {count}, but kernel {name:?} has {declared} parameters"),
    }
}
