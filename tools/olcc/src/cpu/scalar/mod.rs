//! From clang's output to optimised code for one thread, which both executors start from.
//!
//! Guarantees that kernels are plain functions with everything inlined that can be, that control
//! flow is reducible with two-way branches and one latch to a loop, that no division can trap,
//! that each loop that may wait yields, and that shared memory is addressed from a primitive. Every
//! symbol that is left can be referred to from another object of the image.

mod debugger;
mod division;
mod inline;
mod kernels;
mod lifetime;
mod lockstep;
mod retarget;
mod shared;
mod support;
mod traps;
mod waits;

use offload_kernel_abi::Role;

pub use kernels::Kernel;
pub use retarget::{forget_gpu, source_name};
pub use shared::{functions_using, is_shared};
pub use support::frame_bytes;

use super::primitive::Primitive;
use super::{Unit, check, maths};
use crate::Error;
use crate::clang::Clang;
use crate::define::{polls, shared_address};
use crate::ir::{Builder, Linkage, Type, Value};
use crate::ptx::pointers;

/// What the host will see of a module.
pub struct Program {
    pub kernels: Vec<Kernel>,
    pub globals: Vec<Global>,
}

pub struct Global {
    pub name: String,
    pub symbol: String,
    pub size: u64,
    pub writable: bool,
}

/// LLVM's simplification pipeline, without the vectorisers and the partial unrolling that follow
/// it: those would work across iterations, and we work across threads.
const OPTIMISE: &str = "thinlto-pre-link<O2>";

/// From the leaves up, since promoting variables takes time for each of them and each block of their
/// function, and templates bring thousands of both.
const INLINE_AND_PROMOTE: &str = "cgscc(inline<only-mandatory>,function(sroa)),always-inline,globaldce,function(unreachableblockelim,sroa)";

const CANONICALISE: &str = "function(lower-constant-intrinsics,lower-switch,unreachableblockelim,fix-irreducible,loop-simplify)";

pub fn prepare(unit: &Unit, clang: &Clang) -> Result<Program, Error> {
    let module = unit.module;
    unit.checkpoint("source")?;
    let mut kernels = kernels::collect(module)?;
    let globals = retarget::run(module, &mut kernels);
    for (role, function) in lifetime::synthesise(module) {
        kernels.push(Kernel::synthesised(role, function));
    }
    if unit.options.debug_info {
        debugger::run(module, unit.options.optimise)?;
    }
    traps::run(module);
    lockstep::mark_volatile_accesses(module);
    inline::mark(module, unit.options.optimise || unit.options.check)?;
    recover_pointers(unit);
    check::drop_hints(module);
    if unit.options.check {
        check::instrument(unit)?;
    }
    let shared = shared::detach(module)?;
    unit.checkpoint("retargeted")?;

    let wanted = support::undefined_symbols(module);
    unit.run(if unit.options.optimise { INLINE_AND_PROMOTE } else { "always-inline,globaldce" });
    if unit.options.optimise {
        shared_address::wrap(module, None);
        polls::run(module);
        unit.run(OPTIMISE);
    } else {
        shared_address::wrap(module, Some(is_in_shared_memory));
        polls::run(module);
    }
    if unit.options.check {
        check::follow_unwritten_values(unit)?;
    }
    support::check(module, &wanted)?;
    if unit.options.optimise {
        maths::inline(unit, clang)?;
    }
    shared.lay_out(module, &mut kernels)?;
    traps::lower_lifted_assertions(module);
    traps::run(module);
    division::run(module);
    // LLVM would skip the functions that have this attribute.
    module.functions().into_iter().for_each(|function| function.remove_attributes(&["optnone"]));
    unit.run(CANONICALISE);
    lockstep::mark_loop_ends(module);
    waits::run(module, &mut kernels);
    if unit.options.optimise {
        unit.run("function(mem2reg)");
    }

    // Until now it helped the optimiser to know that no kernel writes a `__constant__` variable.
    module
        .globals()
        .into_iter()
        .filter(|it| it.is_set_by_host())
        .for_each(|it| it.set_read_only(false));
    let functions = module.defined_functions().into_iter().map(|function| function.0);
    for symbol in functions.chain(module.globals()) {
        if symbol.is_local_symbol() {
            symbol.set_name(&format!("local.{}", symbol.name()));
            symbol.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
    unit.checkpoint("scalar")?;
    Ok(Program { kernels, globals })
}

/// Inline PTX often gets its addresses from other functions, so this waits until they can be inlined.
fn recover_pointers(unit: &Unit) {
    if pointers::has_marks(unit.module) {
        // The checker must still see the accesses that SROA would drop, and gdb the variables.
        unit.run(match unit.options {
            options if options.check => {
                "always-inline,globaldce,function(unreachableblockelim,mem2reg)"
            }
            options if options.optimise => INLINE_AND_PROMOTE,
            _ => "always-inline,globaldce,function(unreachableblockelim)",
        });
        pointers::recover(unit.module, |b, pointer| Primitive::Shared.call(b, pointer, &[]));
    }
}

fn is_in_shared_memory(b: &Builder, pointer: Value) -> Value {
    let pointer = b.cast_pointer(pointer, Type::pointer());
    b.non_zero(Primitive::IsShared.call(b, Type::int(32), &[pointer]))
}

impl Program {
    /// The kernels that the user wrote.
    pub fn user_kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().filter(|kernel| kernel.role == Role::Kernel)
    }
}
