//! `__managed__` variables, whose memory the CUDA runtime layer allocates as the program runs.
//!
//! Device code finds one through a pointer, which the layer sets when it loads the image. The variable
//! itself stays, to hold the first value. Host code asks the layer for the address.

use offload_kernel_abi::unit::{MANAGED_ADDRESS, MANAGED_PREFIX};

use super::constants;
use crate::Error;
use crate::ir::{Linkage, Module, Type, Value};
use crate::source::variable_name;

/// What the keyword puts a variable in.
const SECTION: &str = "offload.managed";

/// Finds the managed variables, and leaves them ordinary ones.
pub fn take(module: Module) -> Vec<Value> {
    let mut variables = module.globals();
    variables.retain(|variable| variable.section() == SECTION);
    variables.iter().for_each(|variable| variable.set_section(""));
    variables
}

/// Without host code, a managed variable is a device variable.
pub fn lower_for_device(module: Module, has_host_code: bool) -> Result<(), Error> {
    let mut variables = take(module);
    variables.retain(|variable| has_host_code && !variable.is_local_symbol());
    if variables.is_empty() {
        return Ok(());
    }
    refuse_initializers(module, &variables)?;
    let name = |variable: Value| format!("{MANAGED_PREFIX}{}", variable.name());
    for &variable in &variables {
        let (ty, space) = (variable.ty(), variable.ty().address_space());
        // If the host's side never names the variable, nobody sets this.
        let pointer = module.declare_global(&name(variable), ty, space).aligned(8);
        pointer.set_initializer(Some(variable));
        pointer.offer_to_host();
        variable.set_read_only(false);
    }
    constants::replace(module, &|global| variables.contains(&global), &|b, variable| {
        b.load(variable.ty(), module.global(&name(variable)).expect("it was just made")).aligned(8)
    });
    Ok(())
}

pub fn lower_for_host(module: Module, variables: &[Value]) -> Result<(), Error> {
    if variables.is_empty() {
        return Ok(());
    }
    refuse_initializers(module, variables)?;
    let ty = Type::function(Type::pointer(), &[Type::pointer()]);
    let address = module.add_function(MANAGED_ADDRESS, ty);
    // The answer never changes, so LLVM may ask once for a whole loop.
    address.add_attributes(&["memory", "willreturn"]);
    constants::replace(module, &|global| variables.contains(&global), &|b, it| {
        b.call(address, &[it])
    });
    Ok(())
}

fn refuse_initializers(module: Module, variables: &[Value]) -> Result<(), Error> {
    let is_from_source = |global: &Value| {
        global.linkage() != Linkage::LLVMAppendingLinkage
            && !["__const.", "__clang_"].iter().any(|start| global.name().starts_with(start))
    };
    let is_managed = |global| variables.contains(&global);
    let mentions =
        |it: &Value| it.initializer().is_some_and(|it| constants::mentions(it, &is_managed));
    module.globals().into_iter().filter(is_from_source).find(mentions).map_or(Ok(()), |global| {
        Err(Error::Source(format!(
            "olcc: error: {} starts as the address of a __managed__ variable, which is no constant; \
             assign it in a function",
            variable_name(&global.name())
        )))
    })
}
