//! Finds the plain loads that may give the tiles of a group different values from one address.
//!
//! That takes a race, but flags are often read without care: `if (*found) return;`. Were such a load
//! taken to be the same for the whole group, one tile would decide where all the others go on.

use std::collections::HashSet;

use crate::cpu::primitive::Primitive;
use crate::ir::{Function, Opcode, Value};

/// Which variable or array an address is in. Pointers of different origins are taken not to overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Parameter(usize),
    /// A pointer at this offset in a struct that is a parameter.
    Field(usize, i64),
    Global(Value),
    /// The variable at this offset in static shared memory.
    Shared(i64),
    DynamicShared,
}

/// Only its own group writes shared memory, so there a race needs both accesses in one region.
pub fn raced_loads(regions: &[Function]) -> HashSet<Value> {
    let written = |region: &Function| -> HashSet<_> {
        let writes = region.instructions().into_iter().filter(|it| !it.is(Opcode::LLVMLoad));
        writes.filter_map(|write| origin(*region, write.memory_access()?.0)).collect()
    };
    let by_region: Vec<_> = regions.iter().map(written).collect();
    let is_global = |it: &&Origin| !matches!(it, Origin::Shared(_) | Origin::DynamicShared);
    let anywhere: HashSet<_> = by_region.iter().flatten().filter(is_global).collect();

    let mut raced = HashSet::new();
    for (&region, here) in regions.iter().zip(&by_region) {
        raced.extend(region.instructions().into_iter().filter(|load| {
            let source =
                load.is(Opcode::LLVMLoad).then(|| origin(region, load.operand(0))).flatten();
            source.is_some_and(|source| here.contains(&source) || anywhere.contains(&source))
        }));
    }
    raced
}

fn origin(region: Function, mut address: Value) -> Option<Origin> {
    use Opcode::*;
    let parameter = |value| region.parameters().into_iter().position(|it| it == value);
    // The constant part of the last step, which for a shared variable is its place.
    let mut offset = 0;
    while let Some(step @ (LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMIntToPtr)) =
        address.opcode().or(address.constant_opcode())
    {
        offset = if step == LLVMGetElementPtr { address.address_terms().0 } else { 0 };
        address = address.operand(0);
    }
    match Primitive::called_by(address) {
        Some(Primitive::Shared) => Some(Origin::Shared(offset)),
        Some(Primitive::DynamicShared) => Some(Origin::DynamicShared),
        // The slots are declarations too.
        _ if address.is_global() => (!address.is_declaration()).then_some(Origin::Global(address)),
        _ if address.is(LLVMLoad) => {
            let field = address.operand(0);
            let offset = if field.is(LLVMGetElementPtr) { field.address_terms().0 } else { 0 };
            Some(Origin::Field(parameter(field.base_object())?, offset))
        }
        _ => parameter(address).map(Origin::Parameter),
    }
}
