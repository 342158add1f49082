//! The names of `static` kernels and variables. So that the host can find one, clang makes it visible, with
//! a *mark* of its file after the name.

use offload_kernel_abi::unit::{FILE_MARKS, unmarked};

use crate::ir::{Module, Value};
use crate::source::readable;

/// How clang spells [`FILE_MARKS`] for an AMD GPU.
const AMD_FILE_MARKS: [&str; 2] = [".intern.", ".static."];

fn plain_name(name: &str) -> Option<&str> {
    unmarked(name).filter(|plain| plain.starts_with("_Z"))
}

/// Gives each marked symbol of one file the one name that the host's side has for it.
pub fn unify(module: Module) {
    let functions = module.functions().into_iter().map(|function| function.0);
    for symbol in functions.chain(module.globals()) {
        let name = symbol.name();
        if let Some((theirs, usual)) =
            AMD_FILE_MARKS.into_iter().zip(FILE_MARKS).find(|it| name.contains(it.0))
        {
            symbol.set_name(&name.replace(theirs, usual));
        }
    }
    // clang marks a variable once it has seen host code use it. A kernel before that has the plain name.
    let names: Vec<_> = module.globals().into_iter().map(Value::name).collect();
    for name in &names {
        if let (Some(marked), Some(plain)) =
            (module.global(name), plain_name(name).and_then(|it| module.global(it)))
        {
            plain.replace_uses(marked);
            plain.erase_global();
        }
    }
}

/// Takes the mark off a symbol of the linked module, unless another file has one of that name. Then it
/// gives a warning.
pub fn drop(module: Module, symbol: Value) -> Option<String> {
    let name = symbol.name();
    let plain = plain_name(&name)?;
    if module.function(plain).is_none() && module.global(plain).is_none() {
        symbol.set_name(plain);
        return None;
    }
    let plain = readable(plain);
    Some(format!(
        "olcc: warning: several files have a static {plain}; that name finds the first, and the next is called {name}\n"
    ))
}
