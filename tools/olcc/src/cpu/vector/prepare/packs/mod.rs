//! Vectorises a loop along each thread's neighbouring elements, and not across threads.
//!
//! A *pack* is 2, 4 or 8 values of a thread, its *fields*, that come by the same arithmetic from
//! neighbouring elements, as the sums in a row of a register tile do. A vector usually holds one field for
//! all lanes, so each load takes a transposition. Here a pack's vectors hold its values in the order of
//! memory instead: all fields of the first thread, then those of the second. For two fields and four lanes:
//!
//! ```text
//! usual    x0 x1 x2 x3 | y0 y1 y2 y3
//! packed   x0 y0 x1 y1 | x2 y2 x3 y3
//! ```
//!
//! Arithmetic, phis and slots are the same in either order, so the rewritten kernel is still scalar code.
//! Only its edges need primitives: `Zip` and `Unzip` convert between the orders, and `Spread` gives a
//! thread's value to the lanes that hold its fields. Each row of a tile is packed on its own.

mod rewrite;
mod web;

use std::collections::HashSet;

pub use self::rewrite::rewrite;
pub use self::web::find;
use super::Prepared;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::Scope;
use crate::cpu::vector::analysis::Spread;
use crate::cpu::vector::analysis::slots::analyse_in_step;
use crate::ir::{Opcode, Value};

/// Whether `instruction` gives a packed value from others.
pub fn is_packing(instruction: Value) -> bool {
    matches!(Primitive::called_by(instruction), Some(Primitive::Zip | Primitive::Spread))
}

/// Whether a rewritten kernel is right for every tile.
///
/// A lane that is off may hold the fields of a thread that is on. So nothing may mask a packed value, as a
/// blend or a store does, and a load has to see that its addresses are spread.
pub fn are_never_masked(kernel: &Prepared) -> bool {
    let Some(regions) = analyse_in_step(kernel, Scope::Group) else { return false };
    let mut work: Vec<_> = kernel.instructions().filter(|&it| is_packing(it)).collect();
    let mut seen = HashSet::new();
    while let Some(value) = work.pop() {
        for user in value.users().into_iter().filter(|&user| seen.insert(user)) {
            match user.opcode() {
                Some(Opcode::LLVMLoad) => work.push(user),
                _ if Spread::of(value).is_some() && value.ty().is_pointer() => return false,
                _ if Primitive::Unzip.is_called_by(user) => {}
                Some(Opcode::LLVMStore) if kernel.slots.contains(&user.operand(1)) => {
                    work.push(user.operand(1))
                }
                Some(Opcode::LLVMStore) => return false,
                _ if regions.iter().any(|region| region.is_blended(user)) => return false,
                _ => work.push(user),
            }
        }
    }
    true
}
