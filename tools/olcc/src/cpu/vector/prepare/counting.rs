//! Describes a loop that tests at its end whether to go round again, for the rewrites that take such a loop apart.

use crate::ir::{Block, Builder, Cfg, Opcode, Type, Value};

#[derive(Clone)]
pub struct CountingLoop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// Where the latch leaves the loop to.
    pub exit: Block,
    /// The header first.
    pub blocks: Vec<Block>,
}

impl CountingLoop {
    pub fn of(cfg: &Cfg, index: usize) -> Option<Self> {
        let (found, latch) = (&cfg.loops[index], cfg.latches(index).next()?);
        let exit = cfg.successors[latch].iter().find(|&&it| !found.contains(it))?;
        cfg.blocks[latch].condition()?;
        Some(Self {
            preheader: cfg.blocks[cfg.dominator[found.header]],
            header: cfg.blocks[found.header],
            latch: cfg.blocks[latch],
            exit: cfg.blocks[*exit],
            blocks: cfg.blocks[found.header..=found.last].to_vec(),
        })
    }

    pub fn contains(&self, value: Value) -> bool {
        value.opcode().is_some() && self.blocks.contains(&value.block())
    }

    pub fn has_one_exit(&self) -> bool {
        let leaves = |block: &&Block| block.successors().iter().any(|it| !self.blocks.contains(it));
        self.blocks.iter().filter(leaves).eq([&self.latch])
    }

    /// Emits, at the end of the latch, whether it goes round again.
    pub fn repeats(&self) -> Value {
        leads_to(&Builder::before(self.latch.terminator()), self.latch, self.header)
    }

    /// Returns a new block between the latch and the header.
    pub fn split_back_edge(&self) -> Block {
        let between = self.header.function().append_block();
        for phi in self.header.phis() {
            let incoming = [(self.start(phi), self.preheader), (self.next(phi), between)];
            phi.replace_and_erase(Builder::before(phi).phi(phi.ty(), &incoming));
        }
        redirect(self.latch, self.header, between);
        Builder::at_end(between).jump(self.header);
        between
    }

    /// The first value of a `phi` of the header.
    pub fn start(&self, phi: Value) -> Value {
        phi.incoming().into_iter().find(|it| it.1 == self.preheader).expect("it is a header's").0
    }

    pub fn next(&self, phi: Value) -> Value {
        phi.incoming().into_iter().find(|it| it.1 != self.preheader).expect("it is a header's").0
    }

    /// Whether `phi` makes the same step in each iteration.
    pub fn counts(&self, phi: Value) -> bool {
        step_operands(phi, self.next(phi))
            .is_some_and(|it| !it.into_iter().any(|it| self.contains(it)))
    }

    /// `value` after `count` of the steps that the counter `phi` makes. The distance is computed in the preheader.
    pub fn advance(&self, b: &Builder, phi: Value, value: Value, count: u32) -> Value {
        let before = Builder::before(self.preheader.terminator());
        moved(b, value, before.mul_constant(step(&before, phi, self.next(phi)), count.into()))
    }
}

/// If `next` only adds to the counter `phi`, or subtracts from it: the other operands.
pub fn step_operands(phi: Value, next: Value) -> Option<Vec<Value>> {
    use Opcode::*;
    let mut operands = next.operands();
    let place = operands.iter().position(|&it| it == phi)?;
    operands.remove(place);
    let is_step =
        next.is(LLVMAdd) || place == 0 && (next.is(LLVMSub) || next.is(LLVMGetElementPtr));
    (is_step && !phi.ty().is_vector() && !operands.contains(&phi)).then_some(operands)
}

/// Emits what such a `next` adds to `phi`. For a pointer that is in bytes.
pub fn step(b: &Builder, phi: Value, next: Value) -> Value {
    if phi.ty().is_pointer() {
        let (offset, terms) = next.address_terms();
        let scaled = terms
            .iter()
            .map(|&(it, scale)| b.mul_constant(b.resize(it, Type::int(64), true), scale));
        return scaled.fold(Value::i64(offset), |sum, term| b.add(term, sum));
    }
    let other = next.operand(usize::from(next.operand(0) == phi));
    if next.is(Opcode::LLVMSub) { b.sub(other.ty().zero(), other) } else { other }
}

/// A counter's `value` after steps that add up to `distance`.
pub fn moved(b: &Builder, value: Value, distance: Value) -> Value {
    if value.ty().is_pointer() {
        b.index(Type::int(8), value, distance)
    } else {
        b.add(value, distance)
    }
}

/// Whether the branch of `from` goes `to` that block.
pub fn leads_to(b: &Builder, from: Block, to: Block) -> Value {
    match from.condition() {
        Some(condition) if from.successors()[0] == to => condition,
        Some(condition) => b.not(condition),
        None => Value::bool(true),
    }
}

/// Makes the branch of `block` go to `new` in the place of `old`.
pub fn redirect(block: Block, old: Block, new: Block) {
    let branch = block.terminator();
    let place = branch.operands().iter().position(|&it| it == old.as_value());
    branch.set_operand(place.expect("it goes there"), new.as_value());
}
