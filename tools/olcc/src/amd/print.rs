//! Links `print.c` into a module that prints or asserts.

use crate::clang::Clang;
use crate::front::{Device, Input, Job};
use crate::ir::{Linkage, Module};
use crate::{Error, Options};

/// What `printf` becomes. It takes the format, a struct of the arguments, and the size of that.
pub const PRINT: &str = "__offload_print";
/// What `<assert.h>` calls before it traps.
const REPORT: &str = "__offload_report_assertion";

/// A module that does neither costs no run of clang.
pub fn link(module: Module, clang: &Clang, device: &Device) -> Result<(), Error> {
    let functions = || [PRINT, REPORT].into_iter().filter_map(|name| module.function(name));
    if functions().next().is_none() {
        return Ok(());
    }
    let path = clang.write("print.c", include_bytes!("print.c"))?;
    let (input, options) = (Input::source(&path)?, Options::default());
    let (bitcode, _) = Job::new(clang, &input, &options, device)?.compile()?;
    let library = Module::parse_for_any_target(&bitcode).map_err(Error::Internal)?;
    library.strip_debug_info();
    module.link(library).map_err(Error::Internal)?;
    functions().for_each(|it| it.0.set_linkage(Linkage::LLVMInternalLinkage));
    Ok(())
}
