//! Refuses a packed struct that a kernel would look for in the wrong place among its arguments.
//!
//! clang passes a struct with one member as that member, so the GPU aligns it even if it is packed.
//! Only the store that rebuilds the struct shows this, so the check needs IR that is as clang wrote it.

use crate::Error;
use crate::ir::{Function, Module, Opcode};
use crate::source::readable;

pub fn check(module: Module) -> Result<(), Error> {
    module.defined_functions().into_iter().filter(|it| it.is_kernel()).try_for_each(check_kernel)
}

fn check_kernel(kernel: Function) -> Result<(), Error> {
    let mut end = 0u64;
    for (index, parameter) in kernel.parameters().into_iter().enumerate() {
        let by_value = (parameter.ty(), parameter.ty().alignment());
        let (ty, alignment) = kernel.referenced_parameter(index).unwrap_or(by_value);
        let offset = end.next_multiple_of(alignment.into());
        if let [store] = parameter.users()[..]
            && store.is(Opcode::LLVMStore)
            && store.operand(0) == parameter
            && end.next_multiple_of(store.alignment().into()) < offset
        {
            return Err(Error::Source(format!(
                "olcc: error: parameter {} of {} is a packed struct with one member, which an AMD GPU \
                 aligns as that member; make it the first parameter, or do not pack it",
                index + 1,
                readable(&kernel.name())
            )));
        }
        end = offset + ty.size();
    }
    Ok(())
}
