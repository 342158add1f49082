//! Finds the kernels and lays out their parameters.
//!
//! Expects clang's output. Guarantees that a struct passed by value is copied explicitly, from a
//! read-only pointer into the argument block; optimisation removes the copy unless it is written.

use std::mem::offset_of;

use offload_kernel_abi::{MAX_GROUP_THREADS, Parameter, Role, Thread};

use crate::Error;
use crate::cpu::source_error;
use crate::ir::{Builder, Function, Module, Type, Value};

/// All that the runtime promises of the argument block.
const ARGUMENT_ALIGNMENT: u32 = 8;
const MAX_ARGUMENT_BYTES: u64 = 1 << 20;

pub struct Kernel {
    pub name: String,
    pub symbol: String,
    pub role: Role,
    pub parameters: Vec<Parameter>,
    /// For each parameter, whether the function takes its address.
    pub(super) by_address: Vec<bool>,
    pub shared_bytes: u32,
    pub max_group_threads: u32,
    /// Whether it reaches a loop that yields.
    pub may_wait: bool,
}

impl Kernel {
    pub(super) fn synthesised(role: Role, function: Function) -> Self {
        let (name, symbol) = (function.name(), function.name());
        Self {
            name,
            symbol,
            role,
            parameters: Vec::new(),
            by_address: Vec::new(),
            shared_bytes: 0,
            max_group_threads: MAX_GROUP_THREADS,
            may_wait: false,
        }
    }

    /// Reads what `function`, the kernel's body, takes from the argument block of `thread`.
    pub fn load_arguments(&self, b: &Builder, function: Function, thread: Value) -> Vec<Value> {
        let block = b.load(Type::pointer(), b.offset(thread, offset_of!(Thread, arguments) as i64));
        let places = self.parameters.iter().zip(&self.by_address);
        let load = |((place, &by_address), parameter): ((&Parameter, _), Value)| {
            let (address, ty) = (b.offset(block, place.offset.into()), parameter.ty());
            match by_address {
                true => address,
                false if ty.is_bool() => b.non_zero(b.load(Type::int(8), address)),
                false => b.load(ty, address).aligned(ty.alignment().min(ARGUMENT_ALIGNMENT)),
            }
        };
        places.zip(function.parameters()).map(load).collect()
    }
}

pub fn collect(module: Module) -> Result<Vec<Kernel>, Error> {
    let functions = module.defined_functions().into_iter();
    functions.filter(|f| f.is_kernel()).map(convert).collect()
}

fn convert(function: Function) -> Result<Kernel, Error> {
    let mut kernel = Kernel::synthesised(Role::Kernel, function);
    if let Some(bound) = function.option("nvvm.maxntid").and_then(|threads| threads.parse().ok()) {
        kernel.max_group_threads = MAX_GROUP_THREADS.min(bound).max(1);
    }
    let mut end = 0u64;
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        let copied = function.copied_parameter(index);
        let (ty, alignment) = copied.unwrap_or((parameter.ty(), parameter.ty().alignment()));
        let offset = end.next_multiple_of(alignment.into());
        end = offset + ty.size();
        if end > MAX_ARGUMENT_BYTES {
            let name = &kernel.name;
            let message = format!("the parameters of {name} exceed {MAX_ARGUMENT_BYTES} bytes");
            return Err(source_error(function.0, &message));
        }
        kernel.parameters.push(Parameter { offset: offset as u32, size: ty.size() as u32 });
        kernel.by_address.push(copied.is_some());
        if copied.is_some() {
            copy_explicitly(function, index, ty, alignment);
        }
    }
    Ok(kernel)
}

fn copy_explicitly(function: Function, index: usize, ty: Type, alignment: u32) {
    let (b, parameter) = (Builder::at_start(function), function.parameters()[index]);
    let copy = b.variable(ty).aligned(alignment);
    parameter.replace_uses(copy);
    let promised = alignment.min(ARGUMENT_ALIGNMENT);
    b.copy_bytes(copy, parameter, ty.size(), promised);

    function.remove_parameter_attribute(index, "byval");
    function.calls().iter().for_each(|call| call.remove_argument_attribute(index, "byval"));
    let facts = [("align", promised.into()), ("dereferenceable", ty.size().max(1))];
    for (name, value) in facts.into_iter().chain([("noalias", 0), ("readonly", 0)]) {
        function.add_parameter_attribute(index, name, value);
    }
}
