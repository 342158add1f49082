//! Tells a loop that is waiting from one that is working.
//!
//! An iteration has *news* if it reads, carries on or stores anything that the one before did not.
//! One without news will repeat until another thread acts. The answer only steers the scheduling, so
//! it may err towards news.

use super::loop_variable;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Cfg, Opcode, Type, Value};

/// A loop that carries more values than this is taken to be working.
const MAX_CARRIED: usize = 4;

/// The instructions of a loop whose values or effects are news.
pub struct Sources {
    /// Each value, with the instruction before which to compare it with the last time's.
    values: Vec<(Value, Value)>,
    effects: Vec<Value>,
}

/// Gives `None` for a loop in which every iteration has news, as one that counts does.
pub fn sources(cfg: &Cfg, index: usize) -> Option<Sources> {
    let header = cfg.blocks[cfg.loops[index].header];
    // A loop that sleeps says that it is waiting, and counts only to back off or to give up.
    let sleeps = cfg.body(index).any(|it| Primitive::Pause.is_called_by(it));
    let carried = if sleeps { Vec::new() } else { header.phis() };
    let is_opaque_or_counts = |phi: &Value| {
        let steps = |next: Value| {
            let is_step = next.is(Opcode::LLVMAdd) || next.is(Opcode::LLVMGetElementPtr);
            is_step && next.operand(0) == *phi && next.operand(1).is_constant()
        };
        !is_comparable(phi.ty()) || phi.operands().into_iter().any(steps)
    };
    if carried.len() > MAX_CARRIED || carried.iter().any(is_opaque_or_counts) {
        return None;
    }

    let values = carried.into_iter().map(|phi| (phi, header.first_after_phis())).collect();
    let mut sources = Sources { values, effects: Vec::new() };
    for it in cfg.body(index) {
        let is_local_store =
            it.is(Opcode::LLVMStore) && it.operand(1).base_object().is(Opcode::LLVMAlloca);
        if (it.is_atomic() || it.is_volatile()) && it.is_used() {
            sources.values.push((it, it.next()));
        } else if is_local_store && !sleeps {
            // Unoptimised code carries its values in variables.
            sources.values.push((it.operand(0), it));
        } else if it.is(Opcode::LLVMStore) && !is_local_store {
            // A poll may hand what it has read to its group, in the same place each time.
            match is_comparable(it.operand(0).ty()) {
                true => sources.values.extend(it.operands().into_iter().map(|part| (part, it))),
                false => sources.effects.push(it),
            }
        } else if it.is_real_call() && it.is_used() {
            sources.values.push((it, it.next()));
        }
    }
    Some(sources)
}

fn is_comparable(ty: Type) -> bool {
    ty.is_machine_scalar() || ty.is_int()
}

impl Sources {
    /// Adds a variable that the loop sets to 1 whenever it has news, as its first iteration does.
    pub fn watch(self, cfg: &Cfg, index: usize) -> Value {
        let word = Type::int(32);
        let flag = loop_variable(cfg, index, word.constant(1));
        self.effects.into_iter().for_each(|it| Builder::before(it).set(flag, word.constant(1)));
        for (value, place) in self.values {
            let b = Builder::before(place);
            let value = if value.is(Opcode::LLVMAtomicCmpXchg) { b.part(value, 0) } else { value };
            let parts = match value.ty().is_vector() {
                true => (0..value.ty().length()).map(|index| b.part(value, index)).collect(),
                false => vec![value],
            };
            for value in parts.into_iter().filter(|value| is_comparable(value.ty())) {
                let bits = b.freeze(b.reinterpret(value, Type::int(value.ty().bits())));
                let last = loop_variable(cfg, index, bits.ty().zero());
                let differs = b.resize(b.not(b.equal(bits, b.get(last))), word, false);
                b.set(flag, b.or(b.get(flag), differs));
                b.set(last, bits);
            }
        }
        flag
    }
}
