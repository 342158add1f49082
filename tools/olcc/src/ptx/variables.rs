//! Variables outside a thread's own memory, and their first values.

use ptx_syntax::{Initial, Linkage as PtxLinkage, Space, Variable};

use super::lift::{Result, constant_bits};
use super::scope::{Entity, Memory, Scope};
use crate::ir::{CONSTANT_SPACE, GLOBAL_SPACE, Linkage, Module, SHARED_SPACE, Type, Value};

const POINTER_BYTES: u64 = 8;
/// A longer gap between first values is not spelled out, so that time stays in step with the text.
const MAX_SPELLED_GAP: u64 = 64;

pub fn linkage(linkage: PtxLinkage) -> Linkage {
    match linkage {
        PtxLinkage::Internal => Linkage::LLVMInternalLinkage,
        PtxLinkage::Weak => Linkage::LLVMWeakODRLinkage,
        PtxLinkage::Visible | PtxLinkage::Extern => Linkage::LLVMExternalLinkage,
    }
}

/// Makes the variable, with no first value yet, since that may name a later symbol.
pub fn declare(module: Module, variable: &Variable) -> Result<Memory> {
    let space = match variable.space {
        _ if variable.run.is_some() => return Err("only registers can be declared in a run".into()),
        Space::Global => GLOBAL_SPACE,
        Space::Constant => CONSTANT_SPACE,
        Space::Shared if variable.initial.is_empty() => SHARED_SPACE,
        Space::Shared => return Err("shared memory cannot have a first value".into()),
        _ => return Err("a variable outside a function must be .global, .const or .shared".into()),
    };
    let value = first_value(variable, &|_, _| Ok(Type::pointer().zero()))?;
    let name = offload_image::symbol::unescape(variable.name);
    let global = module.declare_global(&name, value.ty(), space).aligned(variable.alignment);
    Ok(Memory::new(global, variable))
}

/// `scopes` are searched for the symbols that its first value names, from the last one.
pub fn define(global: Value, variable: &Variable, scopes: &[&Scope]) -> Result {
    if variable.linkage == PtxLinkage::Extern {
        return Ok(());
    }
    let address =
        |name: &str, offset| match scopes.iter().rev().find_map(|scope| scope.names.get(name)) {
            Some(Entity::Memory(it)) if matches!(it.space, Space::Global | Space::Constant) => {
                Ok(it.pointer.constant_address(offset))
            }
            Some(Entity::Function(function, _)) => Ok(function.0.constant_address(offset)),
            _ => Err(format!("{name} is no function, and no global or constant variable")),
        };
    global.set_initializer(Some(match variable.space {
        Space::Shared => global.value_type().undefined(),
        _ => first_value(variable, &address)?,
    }));
    global.set_read_only(variable.space == Space::Constant);
    if variable.linkage != PtxLinkage::Internal && variable.space != Space::Shared {
        global.offer_to_host();
    }
    global.set_linkage(linkage(variable.linkage));
    Ok(())
}

/// Bytes, or a packed struct of bytes and pointers.
fn first_value(variable: &Variable, address: &dyn Fn(&str, i64) -> Result<Value>) -> Result<Value> {
    let (size, mut parts) = (u64::from(variable.ty.bits().div_ceil(8)), Parts::default());
    let mut values = variable.initial.iter().map(|&(index, value)| (index * size, value));
    while let Some((at, value)) = values.next() {
        parts.pad_to(at);
        match value {
            Initial::Constant(number) => {
                let bits = constant_bits(number, variable.ty)?;
                parts.add_bytes(&i128::from(bits).to_le_bytes()[..size as usize]);
            }
            Initial::Address(name, offset) if size == POINTER_BYTES => {
                parts.add(address(name, offset)?);
            }
            Initial::AddressByte(name, offset, 0) if size == 1 => {
                let part = |byte| (at + byte, Initial::AddressByte(name, offset, byte as u32));
                if !(1..POINTER_BYTES).all(|byte| values.next() == Some(part(byte))) {
                    return Err(format!("expected all 8 bytes of the address of {name}, in order"));
                }
                parts.add(address(name, offset)?);
            }
            _ => return Err(format!("{} has no room for a whole address", variable.name)),
        }
    }
    parts.pad_to(variable.bytes());
    parts.end_bytes();
    Ok(match parts.done[..] {
        [] => Type::int(8).array(0).zero(),
        [only] => only,
        _ => Value::packed_record(&parts.done),
    })
}

#[derive(Default)]
struct Parts {
    done: Vec<Value>,
    bytes: Vec<u8>,
    /// The size of both together.
    size: u64,
}

impl Parts {
    fn add_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.size += bytes.len() as u64;
    }

    fn add(&mut self, part: Value) {
        self.end_bytes();
        self.done.push(part);
        self.size += part.ty().size();
    }

    fn pad_to(&mut self, size: u64) {
        match size - self.size {
            gap @ ..=MAX_SPELLED_GAP => self.add_bytes(&vec![0; gap as usize]),
            gap => self.add(Type::int(8).array(gap).zero()),
        }
    }

    fn end_bytes(&mut self) {
        if !self.bytes.is_empty() {
            self.done.push(Value::bytes(&std::mem::take(&mut self.bytes)));
        }
    }
}

/// The variables of a source, which its inline PTX may name.
pub fn of_source(module: Module) -> Scope {
    let mut scope = Scope::default();
    for pointer in module.globals() {
        let space = match pointer.ty().address_space() {
            SHARED_SPACE => Space::Shared,
            CONSTANT_SPACE => Space::Constant,
            _ => Space::Global,
        };
        let memory =
            Memory { pointer, space, bytes: pointer.value_type().size(), element_bytes: 1 };
        scope.names.insert(pointer.name(), Entity::Memory(memory));
    }
    scope
}
