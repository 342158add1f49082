//! Lifts PTX to IR like that of clang: a whole file, or the `asm` statements of a source.
//!
//! Registers become stack variables, and [`lift`] emits each instruction. What depends on the
//! target is a call of the [`library`]. Addresses stay integers, with marks, until [`pointers`] has
//! seen the code inlined.

mod convention;
pub mod inline;
pub mod library;
mod lift;
pub mod pointers;
mod scope;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;

use offload_image::nvidia::{CONSTRUCTORS, DESTRUCTORS};
use offload_image::symbol::unescape;
use ptx_syntax::{Initial, Kind, Linkage as PtxLinkage, Statement, StatementKind, Variable};

use self::convention::{Convention, Passed};
use self::lift::{Ending, Lifter};
use self::scope::{Entity, Scope};
use crate::Error;
use crate::ir::{Builder, Function, LineTable, Linkage, Module, Type, Value};

/// The CPU device's `__assertfail`, which `traps` turns into a failure.
pub const FAILED_ASSERTION: &str = "ptx.assertfail";

/// How the names of the variables start by which clang lists constructors and destructors, and
/// LLVM's lists for them.
const LISTS: [(&str, &str); 2] =
    [("__init_array_", "llvm.global_ctors"), ("__fini_array_", "llvm.global_dtors")];

type Result<T = ()> = std::result::Result<T, ptx_syntax::Error>;

fn at<T>(line: u32, outcome: lift::Result<T>) -> Result<T> {
    outcome.map_err(|message| ptx_syntax::Error { line, message })
}

/// Makes a module of a file, which messages call `path`.
pub fn lift(text: &str, path: &str) -> std::result::Result<Module, Error> {
    let module = Module::new();
    let outcome = ptx_syntax::module(text).and_then(|ptx| fill(module, ptx, path));
    outcome.map_err(|it| Error::Source(format!("{path}:{}: error: {}", it.line, it.message)))?;
    module.verify().map_err(|flaw| Error::Internal(format!("bad IR from PTX: {flaw}")))?;
    module.run_portable_passes("function(unreachableblockelim,sroa<preserve-cfg>,adce)");
    Ok(module)
}

fn fill(module: Module, mut ptx: ptx_syntax::Module, path: &str) -> Result {
    // The CPU device runs those itself, and has no use for the kernels that walk the lists.
    let is_listing = |it: &mut Variable| LISTS.iter().any(|(start, _)| it.name.starts_with(start));
    let listings: Vec<_> = ptx.variables.extract_if(.., is_listing).collect();
    ptx.functions.retain(|function| ![CONSTRUCTORS, DESTRUCTORS].contains(&function.name));

    let mut globals = declare_functions(module, &ptx)?;
    // A definition counts, whether its declarations come before or after it.
    ptx.variables.sort_by_key(|variable| variable.linkage == PtxLinkage::Extern);
    let mut made = Vec::new();
    for variable in &ptx.variables {
        if !globals.names.contains_key(variable.name) {
            let memory = at(variable.line, variables::declare(module, variable))?;
            globals.names.insert(variable.name.into(), Entity::Memory(memory));
            made.push((memory.pointer, variable));
        } else if variable.linkage != PtxLinkage::Extern {
            return at(variable.line, Err(format!("{} is defined twice", variable.name)));
        }
    }
    for (global, variable) in made {
        at(variable.line, variables::define(global, variable, &[&globals]))?;
    }
    list_constructors(module, &listings, &globals);

    let lines = LineTable::new(module, path);
    for source in &ptx.functions {
        let (Some(body), Some(Entity::Function(function, _))) =
            (&source.body, globals.names.get(source.name))
        else {
            continue;
        };
        lines.begin(*function, path, source.line);
        let mut place = None;
        define(*function, source, body, &globals, &mut |b, statement| {
            if let StatementKind::Source(file, line @ 1..) = statement.kind {
                place = ptx.files.get(&file).map(|&file| (file, line));
            }
            let (file, line) = place.unwrap_or((path, statement.line));
            lines.point(b, file, line);
        })?;
    }
    Ok(())
}

fn declare_functions(module: Module, ptx: &ptx_syntax::Module) -> Result<Scope> {
    let mut globals = Scope::default();
    let aliases: HashMap<_, _> = ptx.aliases.iter().map(|alias| (alias.name, alias)).collect();
    let (definitions, declarations): (Vec<_>, Vec<_>) =
        ptx.functions.iter().partition(|function| function.body.is_some());
    for source in definitions.into_iter().chain(declarations) {
        if !globals.names.contains_key(source.name) && !aliases.contains_key(source.name) {
            globals.names.insert(source.name.into(), declare(module, source));
        } else if source.body.is_some() {
            return at(source.line, Err(format!("{} is defined twice", source.name)));
        }
    }
    for alias in &ptx.aliases {
        let target = globals.names.get(alias.target).cloned();
        let target = target.ok_or_else(|| format!("{} is no function", alias.target));
        globals.names.insert(alias.name.into(), at(alias.line, target)?);
    }
    Ok(globals)
}

fn declare(module: Module, source: &ptx_syntax::Function) -> Entity {
    let (name, convention) = (unescape(source.name), Convention::of(&source.signature));
    let function = match source.is_kernel {
        true => declare_kernel(module, &name, source),
        // A call of one of the driver's functions is lifted on its own, and needs the name.
        false if source.body.is_none() && lift::FROM_DRIVER.contains(&source.name) => {
            module.add_function(&format!("{}{name}", lift::DRIVER_PREFIX), convention.ty())
        }
        false => module.add_function(&name, convention.ty()),
    };
    function.add_attributes(&["convergent"]);
    if source.body.is_some() && !source.is_kernel {
        function.0.set_linkage(variables::linkage(source.linkage));
    }
    Entity::Function(function, Rc::new(convention))
}

/// Any 64-bit integer may be an address, and later passes learn most from a pointer.
fn declare_kernel(module: Module, name: &str, source: &ptx_syntax::Function) -> Function {
    let parameters = &source.signature.parameters;
    let is_copied = |it: &Variable| {
        matches!(Passed::of(it), Passed::Aggregate { .. }) || u64::from(it.alignment) != it.bytes()
    };
    let ty = |it: &Variable| match is_copied(it) || it.ty.bits() == 64 && it.ty.kind != Kind::Float
    {
        true => Type::pointer(),
        false => Type::int(it.ty.bits()),
    };
    let types: Vec<_> = parameters.iter().map(ty).collect();
    let function = module.add_function(name, Type::function(Type::void(), &types));
    function.make_kernel();
    function.set_option("nvvm.maxntid", source.max_threads.map(|it| it.to_string()).as_deref());
    for (index, it) in parameters.iter().enumerate().filter(|(_, it)| is_copied(it)) {
        function.pass_copy(index, Type::int(8).array(it.bytes()), it.alignment);
    }
    function
}

fn define(
    function: Function,
    source: &ptx_syntax::Function,
    body: &[Statement],
    globals: &Scope,
    locate: &mut dyn FnMut(&Builder, &Statement),
) -> Result {
    // The first block has only stack variables, which are added as registers turn up.
    let b = Builder::at_end(function.append_block());
    let start = b.new_block();
    b.jump(start);
    b.move_to(start);
    locate(&b, &body[0]);
    let mut lifter = Lifter::new(b, globals);
    let (signature, convention) = (&source.signature, Convention::of(&source.signature));
    if source.is_kernel && !signature.results.is_empty() {
        return at(source.line, Err("a kernel has no results".into()));
    }
    let mut arguments = function.parameters();
    let pointers: Vec<_> = arguments.drain(..convention.result_pointers()).collect();
    for (index, (variable, argument)) in signature.parameters.iter().zip(arguments).enumerate() {
        let is_in_place = source.is_kernel && function.copied_parameter(index).is_some();
        at(variable.line, lifter.receive(variable, argument, is_in_place))?;
    }
    let results = signature.results.iter().map(|it| at(it.line, lifter.declare_passed(it)));
    let results = results.collect::<Result<Vec<_>>>()?;
    lifter.ending = match source.is_kernel {
        true => Ending::Kernel,
        false => Ending::Function { convention, results, pointers },
    };
    lifter.statements(body, locate)?;
    at(source.line, lifter.finish())
}

fn list_constructors(module: Module, listings: &[Variable], globals: &Scope) {
    for (start, list) in LISTS {
        let entry = |it: &Variable| {
            let priority: u32 = it.name.strip_prefix(start)?.rsplit('_').next()?.parse().ok()?;
            let &[(_, Initial::Address(name, 0))] = &it.initial[..] else { return None };
            let Entity::Function(function, _) = globals.names.get(name)? else { return None };
            let fields = [Value::i32(priority), function.0, Type::pointer().zero()];
            Some(Value::record(&fields))
        };
        let entries: Vec<_> = listings.iter().filter_map(entry).collect();
        if let Some(first) = entries.first() {
            let entries = Value::array(first.ty(), &entries);
            module.define_global(list, entries, Linkage::LLVMAppendingLinkage);
        }
    }
}
