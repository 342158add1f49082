//! Gives shared variables their places in a group's shared memory.
//!
//! They stay distinct external variables while LLVM optimises, which tells it that they do not
//! overlap and that other threads may change them. Afterwards each use becomes an offset from
//! [`Primitive::Shared`] or [`Primitive::DynamicShared`].

use std::collections::{HashMap, HashSet};

use offload_kernel_abi::{MAX_SHARED_BYTES, SHARED_ALIGNMENT};

use super::Kernel;
use crate::Error;
use crate::cpu::primitive::Primitive;
use crate::cpu::{SHARED_SPACE, source_error};
use crate::ir::{Builder, Function, Linkage, Module, Opcode, Type, Value};
use crate::source::variable_name;

/// The variable that all `extern` arrays are merged into, since they all start at one address.
const DYNAMIC: &str = "shared.dynamic";

/// The names of the static shared variables, in source order.
pub struct Variables(Vec<String>);

pub fn is_shared(variable: Value) -> bool {
    variable.ty().address_space() == SHARED_SPACE
}

pub fn detach(module: Module) -> Result<Variables, Error> {
    let variables: Vec<_> = module.globals().into_iter().filter(|&it| is_shared(it)).collect();
    let dynamic = module.declare_global(DYNAMIC, Type::int(8).array(0), SHARED_SPACE);
    let mut names = Vec::new();
    for variable in variables {
        let name = variable.name();
        let refuse = |why| {
            Err(Error::Source(format!(
                "olcc: error: shared variable {} {why}",
                variable_name(&name)
            )))
        };
        match variable.initializer() {
            None => variable.replace_uses(dynamic),
            Some(value) if !value.is_zero() && !value.is_undefined() => {
                return refuse("has an initial value, which shared memory cannot have");
            }
            Some(_) if variable.alignment() as usize > SHARED_ALIGNMENT => {
                return refuse("asks for an alignment above 64 KiB");
            }
            Some(_) => {
                variable.set_initializer(None);
                variable.set_linkage(Linkage::LLVMExternalLinkage);
                names.push(name);
            }
        }
    }
    Ok(Variables(names))
}

/// Offsets in static shared memory.
#[derive(Clone, Default)]
struct Layout {
    offsets: HashMap<Value, u64>,
    bytes: u64,
}

impl Layout {
    fn place(&mut self, variable: Value) {
        if !self.offsets.contains_key(&variable) {
            let size = variable.value_type().size();
            // Arrays start on a cache line, so that a vector access touches as few as it can.
            let alignment = variable.alignment().max(if size >= 64 { 64 } else { 1 });
            let offset = self.bytes.next_multiple_of(alignment.into());
            self.offsets.insert(variable, offset);
            self.bytes = offset.saturating_add(size);
        }
    }
}

impl Variables {
    /// Variables that called functions use have one offset for all kernels, and come first.
    pub fn lay_out(&self, module: Module, kernels: &mut [Kernel]) -> Result<(), Error> {
        let mut common = Layout::default();
        let mut owned: HashMap<Function, Vec<Value>> = HashMap::new();
        for variable in self.0.iter().filter_map(|name| module.global(name)) {
            for function in functions_using(variable)? {
                match function.0.is_used() {
                    true => common.place(variable),
                    false => owned.entry(function).or_default().push(variable),
                }
            }
        }
        module.global(DYNAMIC).map(functions_using).transpose()?;

        let mut sizes = HashMap::new();
        for function in module.defined_functions() {
            let sees_common = function.0.is_used()
                || function.instructions().into_iter().any(Value::is_real_call);
            let mut layout = if sees_common { common.clone() } else { Layout::default() };
            owned.get(&function).into_iter().flatten().for_each(|&variable| layout.place(variable));
            if layout.bytes > MAX_SHARED_BYTES as u64 {
                let bytes = layout.bytes;
                let message = format!(
                    "this needs {bytes} bytes of shared memory, and a group has {MAX_SHARED_BYTES}"
                );
                return Err(source_error(function.0, &message));
            }
            sizes.insert(function.name(), layout.bytes as u32);
            rewrite(function, &layout);
        }
        kernels.iter_mut().for_each(|kernel| kernel.shared_bytes = sizes[&kernel.symbol]);
        Ok(())
    }
}

pub fn functions_using(variable: Value) -> Result<HashSet<Function>, Error> {
    let (mut functions, mut work) = (HashSet::new(), variable.users());
    while let Some(user) = work.pop() {
        if user.opcode().is_some() {
            functions.insert(user.block().function());
        } else if !user.is_global() {
            work.extend(user.users());
        } else if !user.name().starts_with("llvm.") {
            return Err(Error::Source(format!(
                "olcc: error: a global variable is initialised with the address of {}, which \
                 differs from group to group",
                variable.name()
            )));
        }
    }
    Ok(functions)
}

fn rewrite(function: Function, layout: &Layout) {
    let instructions = function.instructions();
    let b = Builder::at_start(function);
    let mut rewriter = Rewriter { b, layout, done: HashMap::new() };
    for instruction in instructions {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if let Some(replacement) = rewriter.replacement(operand) {
                instruction.set_operand(index, replacement);
            }
        }
    }
}

/// Rebuilds constants that mention shared variables as instructions at a function's start.
struct Rewriter<'a> {
    b: Builder,
    layout: &'a Layout,
    done: HashMap<Value, Option<Value>>,
}

impl Rewriter<'_> {
    fn replacement(&mut self, value: Value) -> Option<Value> {
        if !value.is_constant() {
            return None;
        }
        if let Some(&known) = self.done.get(&value) {
            return known;
        }
        let replacement =
            if value.is_global() { self.variable(value) } else { self.compound(value) };
        self.done.insert(value, replacement);
        replacement
    }

    fn variable(&self, variable: Value) -> Option<Value> {
        let start = |primitive: Primitive| primitive.call(&self.b, variable.ty(), &[]);
        match self.layout.offsets.get(&variable) {
            Some(&offset) => Some(self.b.offset(start(Primitive::Shared), offset as i64)),
            None => (variable.name() == DYNAMIC).then(|| start(Primitive::DynamicShared)),
        }
    }

    fn compound(&mut self, constant: Value) -> Option<Value> {
        let old = constant.operands();
        let new: Vec<_> = old.iter().map(|&part| self.replacement(part).unwrap_or(part)).collect();
        let (b, ty) = (&self.b, constant.ty());
        (new != old).then(|| match constant.constant_opcode() {
            Some(Opcode::LLVMGetElementPtr) => b.offset(new[0], constant.address_terms().0),
            Some(opcode) if new.len() == 1 => b.cast(opcode, new[0], ty),
            Some(opcode) => b.binary(opcode, new[0], new[1]),
            None => b.assemble(ty, new.iter().copied()),
        })
    }
}
