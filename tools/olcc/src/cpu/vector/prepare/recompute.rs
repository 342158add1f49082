//! Computes indices and addresses again where they are used, so that they cross no barrier.
//!
//! That saves scratch memory and, above all, keeps it known that an address is consecutive. Where an address
//! comes of data, only its 32-bit index is kept.
//! Copies that turn out to lie in the same region as their original are merged again later.

use std::collections::{HashMap, HashSet};

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Scope};
use crate::ir::{Block, Builder, Cfg, Function, Opcode, Value};

/// The most instructions that one value is worth.
const MAX_COST: u32 = 32;

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Group, &Default::default());
    let instructions: Vec<_> = analysis.cfg.blocks.iter().flat_map(|b| b.instructions()).collect();
    let mut recipes = Recipes::default();
    for &instruction in &instructions {
        if let Some(cost) = recipes.cost(instruction, &analysis) {
            recipes.operands.insert(instruction, (cost, instruction.operands()));
        }
    }
    // Phis come last: their copies go at the ends of other blocks, after all other uses there.
    let (phis, others): (Vec<_>, Vec<_>) =
        instructions.into_iter().partition(|i| i.is(Opcode::LLVMPHI));
    for user in others {
        for (index, operand) in user.operands().into_iter().enumerate() {
            user.set_operand(index, recipes.available_at(operand, user));
        }
    }
    for phi in phis {
        for (index, (value, from)) in phi.incoming().into_iter().enumerate() {
            phi.set_operand(index, recipes.available_at(value, from.terminator()));
        }
    }
}

/// Takes the copies out of loops again. A copy that one loop shared with later code would reach that
/// through a phi, which hides what it is made of.
pub fn hoist(region: Function) {
    let cfg = Cfg::new(region);
    for (node, block) in
        cfg.blocks.iter().enumerate().filter(|&(node, _)| cfg.loop_of[node].is_some())
    {
        let is_index = |it: &Value| it.ty().is_pointer() || it.ty().is_int() && !it.ty().is_bool();
        for index in
            block.instructions().into_iter().filter(is_index).filter(|it| it.is_arithmetic())
        {
            let defined = index.operands().into_iter().filter(|it| it.opcode().is_some());
            let latest = defined.filter_map(|operand| cfg.node(operand.block())).max().unwrap_or(0);
            let headers = cfg.loops_around(node).map(|l| cfg.loops[l].header);
            if let Some(header) = headers.take_while(|&header| latest < header).last() {
                Builder::before(cfg.blocks[cfg.dominator[header]].terminator()).adopt(index);
            }
        }
    }
}

#[derive(Default)]
struct Recipes {
    /// The cost and original operands of each value that is worth computing again.
    operands: HashMap<Value, (u32, Vec<Value>)>,
    /// Those that need an index which cannot be computed again.
    from_data: HashSet<Value>,
    copies: HashMap<(Value, Block), Value>,
}

impl Recipes {
    fn cost(&mut self, instruction: Value, analysis: &Analysis) -> Option<u32> {
        use Opcode::*;
        if Primitive::called_by(instruction).is_some_and(Primitive::is_query) {
            return Some(1);
        }
        let is_cheap = match instruction.opcode()? {
            LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem => instruction.operand(1).is_constant(),
            LLVMGetElementPtr | LLVMICmp | LLVMSelect | LLVMFreeze => true,
            LLVMCall => instruction.is_clamp(),
            _ => instruction.is_binary() || instruction.is_cast(),
        };
        // What the whole group agrees on crosses a barrier in a register, but a pointer should
        // still show which memory it is in.
        let is_uniform = |value| analysis.shape(value).is_uniform();
        let ty = instruction.ty();
        if !is_cheap
            || !(ty.is_pointer()
                || ty.is_int() && (!is_uniform(instruction) || is_fixed(instruction)))
        {
            return None;
        }
        let is_widened =
            matches!(instruction.opcode(), Some(LLVMZExt | LLVMSExt)) && ty.bits() == 64;
        let operands = instruction.operands();
        let is_data = |it: &Value| {
            self.from_data.contains(it) || !self.operands.contains_key(it) && !is_uniform(*it)
        };
        match operands.iter().filter(|it| is_data(it)).count() {
            0 => {}
            1 if ty.bits() == 64 && !instruction.is_division() => {
                _ = self.from_data.insert(instruction)
            }
            _ => return None,
        }
        let costs = operands.into_iter().map(|operand| match self.operands.get(&operand) {
            Some(&(cost, _)) => Some(cost),
            None => (is_widened || is_uniform(operand)).then_some(0),
        });
        costs.sum::<Option<u32>>().map(|cost| cost + 1).filter(|&cost| cost <= MAX_COST)
    }

    /// `value`, or a copy of it in the block of `user`.
    fn available_at(&mut self, value: Value, user: Value) -> Value {
        let Some((_, operands)) =
            self.operands.get(&value).filter(|_| value.block() != user.block())
        else {
            return value;
        };
        if let Some(&copy) = self.copies.get(&(value, user.block())) {
            return copy;
        }
        let operands: Vec<_> =
            operands.clone().into_iter().map(|v| self.available_at(v, user)).collect();
        let copy = Builder::before(user).copy(value, &operands);
        self.copies.insert((value, user.block()), copy);
        copy
    }
}

/// Whether `value` is a constant once the tile is chosen.
fn is_fixed(value: Value) -> bool {
    let is_scaled = value.is_cast()
        || value.is_binary() && value.operands().into_iter().any(Value::is_constant);
    Primitive::TileLanes.is_called_by(value)
        || is_scaled && value.operands().into_iter().all(|it| it.is_constant() || is_fixed(it))
}
