//! Makes code announce each access, fence and barrier to the runtime's checker.
//!
//! Expects functions marked for inlining, and shared variables that are still globals. It runs before
//! optimisation, which would move, merge and invent accesses, and drop the very ones that are bugs.

mod ops;
mod provenance;
mod shortcut;

use offload_kernel_abi::Site;

use self::ops::CheckedOp;
use self::provenance::Provenance;
use self::shortcut::Shortcuts;
pub use self::shortcut::{EXTENT, extent_type};
use super::Unit;
use super::scalar::{functions_using, is_shared};
use crate::Error;
use crate::ir::{Builder, Function, Linkage, Module, Type, Value};

/// The function that stands for [`offload_kernel_abi::Services::check`].
pub const ANNOUNCE: &str = "offload.check";
/// The places of its arguments.
const SITE: usize = 0;
const ADDRESS: usize = 1;
const BYTES: usize = 2;
const BASE: usize = 3;
const OBJECT: usize = 4;

/// What CUDA's lane operations call first, with their mask.
const MEET: &str = "__offload_meet";

/// The most calls that a report lists behind a line.
const MAX_CALLERS: usize = 4;

pub fn signature() -> Type {
    let (pointer, number) = (Type::pointer(), Type::int(64));
    Type::function(Type::void(), &[pointer, pointer, number, pointer, pointer, number])
}

/// Removes what the headers tell only the checker.
pub fn drop_hints(module: Module) {
    module.function(MEET).into_iter().flat_map(Function::calls).for_each(Value::erase);
}

pub fn instrument(unit: &Unit) -> Result<(), Error> {
    let module = unit.module;
    unit.run("always-inline,globaldce,function(unreachableblockelim,mem2reg)");
    let announce = module.add_function(ANNOUNCE, signature());
    for function in module.defined_functions() {
        if !function.calls().is_empty() {
            // Otherwise runaway recursion could become a loop that never ends, or vanish.
            function.set_option("disable-tail-calls", Some("true"));
            emit(
                &Builder::at_start(function),
                announce,
                "",
                CheckedOp::without_access(Site::DECLARE),
            );
        }
        for instruction in function.instructions() {
            let Some(place) = place(instruction) else { continue };
            let b = Builder::before(instruction);
            ops::of(&b, instruction).into_iter().for_each(|it| emit(&b, announce, &place, it));
        }
    }
    for variable in module.globals().into_iter().filter(|&variable| is_shared(variable)) {
        for function in functions_using(variable)? {
            let op = CheckedOp { address: variable, ..CheckedOp::without_access(Site::DECLARE) };
            emit(&Builder::at_start(function), announce, "", op);
        }
    }

    drop_hints(module);

    // This finds the pointers that pass through structs, such as a lambda's captures.
    unit.run("function(sroa<preserve-cfg>)");
    let (mut provenance, calls) = (Provenance::new(module), announce.calls());
    let shortcuts = Shortcuts::new(module, announce);
    for call in calls {
        let (base, object) = provenance.of(call.operand(ADDRESS), call.block().function());
        call.set_operand(BASE, base);
        call.set_operand(OBJECT, object);
        try_shortcut(&shortcuts, call);
    }
    unit.checkpoint("checked")
}

fn try_shortcut(shortcuts: &Shortcuts, call: Value) {
    let field = |constant: Value, index| constant.initializer()?.element(index)?.as_int();
    let [Some(action), Some(alignment)] = [1, 2].map(|index| field(call.operand(SITE), index))
    else {
        return;
    };
    let (action, object) = (action as u32, call.operand(OBJECT));
    if action & !(Site::READ | Site::WRITE | Site::COPY | Site::HAS_VALUE) != 0 {
        return;
    }
    let size = object.is_global().then(|| field(object, 1)).flatten();
    let is_refused = action & Site::WRITE != 0 && object.is_global() && field(object, 2) == Some(0);
    let is_in_shared = size.is_some() && is_shared(call.operand(BASE).without_constant_casts());
    if !is_refused && !is_in_shared {
        shortcuts.take(call, size.map(|size| size as u64), alignment as u32);
    }
}

/// An instruction with no line is one that olcc added.
fn place(instruction: Value) -> Option<String> {
    let lines = instruction.source_lines().into_iter().take(1 + MAX_CALLERS);
    let lines: Vec<_> = lines.map(|(file, line)| format!("{file}:{line}")).collect();
    Some(match lines.split_first()? {
        (line, []) => line.clone(),
        (line, callers) => format!("{line} (called from {})", callers.join(", from ")),
    })
}

fn emit(b: &Builder, announce: Function, place: &str, op: CheckedOp) {
    let (module, null) = (b.module(), Type::pointer().zero());
    // No access of a GPU needs more, and CUB keeps types that ask for 32 bytes in storage that has 16.
    let alignment = op.alignment.min(16);
    let fields = [module.string(place), Value::i32(op.action), Value::i32(alignment)];
    let address = b.cast_pointer(op.address, Type::pointer());
    b.call(announce, &[constant(module, &fields), address, op.bytes, null, null, op.value]);
}

/// A pointer to a struct. Its address is significant, so equal ones are not merged.
fn constant(module: Module, fields: &[Value]) -> Value {
    let global = module.define_global("check", Value::record(fields), Linkage::LLVMPrivateLinkage);
    global.set_read_only(true);
    global
}
