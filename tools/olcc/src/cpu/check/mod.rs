//! Makes code announce its accesses and its synchronisation to the runtime's checker.
//!
//! [`instrument`] adds the announcements before optimisation, which would move, merge and invent
//! accesses, and drop the very ones that are bugs. Each is a call of [`Primitive::Check`], so checked
//! code is optimised and vectorised like any other. [`follow_unwritten_values`] comes afterwards.

mod action;
mod announce;
mod arrays;
mod provenance;
mod quiet;
mod shortcut;
mod unwritten;

use offload_kernel_abi::{Operand, Site};

use self::provenance::Provenance;
use self::shortcut::Shortcuts;
use self::unwritten::Marks;
pub use self::unwritten::{MARK_PREFIX, follow_unwritten_values};
use super::Unit;
use super::primitive::Primitive;
use super::scalar::{functions_using, is_shared};
use crate::Error;
use crate::define::polls;
use crate::ir::{Builder, Function, Linkage, Module, Opcode, Type, Value};

/// The most calls that a report lists behind a line.
const MAX_CALLERS: usize = 4;

/// Removes a hint for the checker, which relocatable objects of earlier releases have.
pub fn drop_hints(module: Module) {
    module.function("__offload_meet").into_iter().flat_map(Function::calls).for_each(Value::erase);
}

/// Expects functions marked for inlining, and shared variables that are still globals.
pub fn instrument(unit: &Unit) -> Result<(), Error> {
    let module = unit.module;
    unit.run("always-inline,globaldce,function(unreachableblockelim,mem2reg)");
    // A loop that only polls no longer looks like one once it has calls.
    polls::run(module);
    let mut marks = Marks::new(module);
    for function in module.defined_functions() {
        announce::all_of(function, &mut marks);
        if !function.calls().is_empty() {
            // Otherwise runaway recursion could become a loop that never ends, or vanish.
            function.set_option("disable-tail-calls", Some("true"));
            Announcement::new(Site::DECLARE).emit(&Builder::at_start(function), "");
        }
    }
    let mut declarations = Vec::new();
    for variable in module.globals().into_iter().filter(|&variable| is_shared(variable)) {
        declarations.extend(functions_using(variable)?.into_iter().map(|it| (it, variable)));
    }

    // An announcement keeps its variable in memory. Each one that goes may let SROA find the pointers
    // that pass through a struct, such as a lambda's captures, and so more that can go.
    let shortcuts = Shortcuts::new(module);
    loop {
        unit.run("function(sroa<preserve-cfg>)");
        let plain = announcements(module).into_iter().filter(|&call| shortcuts.drop_if_idle(call));
        if plain.count() == 0 {
            break;
        }
    }
    let mut provenance = Provenance::new(module);
    for call in announcements(module).into_iter().filter(|&call| action_of(call).is_some()) {
        let (base, object) =
            provenance.of(operand(call, Operand::Address), call.block().function());
        call.set_operand(1 + Operand::Base as usize, base);
        call.set_operand(1 + Operand::Object as usize, object);
        shortcuts.take(call);
    }
    let declare = declarer(module);
    for (function, variable) in declarations {
        let (base, object) = provenance.of(variable, function);
        let site = Announcement::new(Site::DECLARE).site(module, "");
        Builder::at_start(function)
            .call(declare, &[site, base, object, Value::bool(function.0.is_used())]);
    }
    let kernels = module.defined_functions().into_iter().filter(|it| !it.0.is_local_symbol());
    for kernel in kernels {
        for argument in quiet::mark(module, kernel, &[declare, shortcuts.function]) {
            let b = argument
                .opcode()
                .map_or_else(|| Builder::at_start(kernel), |_| Builder::before(argument.next()));
            let site = Announcement::new(Site::DECLARE | Site::WRITE).site(module, "");
            let base = b.cast_pointer(argument, Type::pointer());
            b.call(declare, &[site, base, Type::pointer().zero(), Value::bool(false)]);
        }
    }
    module.defined_functions().into_iter().for_each(put_variables_first);
    unit.checkpoint("checked")
}

/// Inlining a helper ends the entry block, and variables that came after it would stay in memory.
fn put_variables_first(function: Function) {
    let is_variable = |it: &Value| it.is(Opcode::LLVMAlloca) && it.allocated_bytes().is_some();
    let (variables, others): (Vec<_>, Vec<_>) =
        function.entry().instructions().into_iter().partition(is_variable);
    let b = Builder::before(others[0]);
    variables.into_iter().for_each(|variable| b.adopt(variable));
}

/// Takes a site, a base, an object and whether any thread may be the first to come. At the start of a
/// kernel only the first thread of a group is, so most others announce nothing.
fn declarer(module: Module) -> Function {
    let (pointer, zero) = (Type::pointer(), Value::i64(0));
    let (function, b) = helper(module, "check.declare", &[pointer, pointer, pointer, Type::int(1)]);
    let [site, base, object, is_for_all] = function.parameters()[..] else {
        unreachable!("it has four")
    };
    let is_first = b.not(b.non_zero(Primitive::ThreadId(0).call(&b, Type::int(32), &[])));
    b.when(b.or(is_for_all, is_first), || {
        Primitive::Check.call(&b, Type::int(32), &[site, base, zero, base, object, zero, zero]);
    });
    b.finish(None);
    function
}

fn announcements(module: Module) -> Vec<Value> {
    let mut functions = module.functions().into_iter();
    functions
        .find(|&it| Primitive::of(it) == Some(Primitive::Check))
        .map_or(vec![], Function::calls)
}

pub fn operand(announcement: Value, operand: Operand) -> Value {
    announcement.operand(1 + operand as usize)
}

/// Absent in a helper, whose site is a parameter.
pub fn action_of(announcement: Value) -> Option<u32> {
    field(announcement.operand(0), 1).map(|action| action as u32)
}

pub fn alignment_of(announcement: Value) -> u64 {
    field(announcement.operand(0), 2).unwrap_or(1)
}

/// A number in a [`constant`].
fn field(constant: Value, index: u32) -> Option<u64> {
    let record = constant.is_global().then(|| constant.initializer())??;
    Some(record.element(index)?.as_int()? as u64)
}

/// An instruction with no line is one that olcc added.
fn place(instruction: Value) -> Option<String> {
    let lines = instruction.source_lines().into_iter().take(1 + MAX_CALLERS);
    let lines: Vec<_> = lines.map(|(file, line)| format!("{file}:{line}")).collect();
    Some(match lines.split_first()? {
        (line, []) => line.clone(),
        (line, callers) => format!("{line}{}{})", Site::CALLERS, callers.join(", from ")),
    })
}

/// A [`Site`] and its operands. Base and object are filled in later.
struct Announcement {
    action: u32,
    alignment: u32,
    address: Value,
    bytes: Value,
    value: Value,
    unwritten: Value,
}

impl Announcement {
    fn new(action: u32) -> Self {
        let (address, zero) = (Type::pointer().zero(), Value::i64(0));
        Self { action, alignment: 1, address, bytes: zero, value: zero, unwritten: zero }
    }

    /// Gives the mask of the unwritten bytes that the operation will read.
    fn emit(&self, b: &Builder, place: &str) -> Value {
        self.emit_for(b, self.site(b.module(), place))
    }

    fn site(&self, module: Module, place: &str) -> Value {
        // No access of a GPU needs more, and CUB keeps types that ask for 32 bytes in storage that has 16.
        let alignment = self.alignment.min(16);
        constant(module, &[module.string(place), Value::i32(self.action), Value::i32(alignment)])
    }

    fn emit_for(&self, b: &Builder, site: Value) -> Value {
        let (address, null) =
            (b.cast_pointer(self.address, Type::pointer()), Type::pointer().zero());
        let [bytes, value, unwritten] =
            [self.bytes, self.value, self.unwritten].map(|it| b.resize(it, Type::int(64), false));
        Primitive::Check.call(
            b,
            Type::int(32),
            &[site, address, bytes, null, null, value, unwritten],
        )
    }
}

/// A pointer to a struct. Its address is significant, so equal ones are not merged.
fn constant(module: Module, fields: &[Value]) -> Value {
    let global = module.define_global("check", Value::record(fields), Linkage::LLVMPrivateLinkage);
    global.set_read_only(true);
    global
}

/// Starts a function that returns nothing and is always inlined. That adds a branch to its caller
/// without splitting a block under the pass that is at work there.
fn helper(module: Module, name: &str, parameters: &[Type]) -> (Function, Builder) {
    let function = module.add_function(name, Type::function(Type::void(), parameters));
    function.0.set_linkage(Linkage::LLVMInternalLinkage);
    function.add_attributes(&["alwaysinline"]);
    (function, Builder::at_end(function.append_block()))
}
