//! Runs the rest of a divergent loop for one lane after another.
//!
//! Vector code pays for the lanes that have finished, and a loop that mostly gathers gains nothing from it
//! anyway. As scalar code each lane also reads memory in order.

use std::collections::HashMap;

use super::Emitter;
use super::lanes::{Buffer, Recipe};
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::primitive::Primitive;
use crate::ir::{Block, Loop, Opcode, Value};

/// What the lanes that left a loop by one exit bring with them.
pub struct Departure {
    pub exit: usize,
    pub lanes: Value,
    pub phis: Vec<(Value, Wide)>,
}

/// An exit while the lanes run: a variable with those that took it, and its blended phis.
struct SerialExit {
    block: Block,
    lanes: Value,
    phis: Vec<(Value, Buffer)>,
}

impl Emitter<'_> {
    /// Starts at the header, whose phis have their values. The loop's instructions must be independent.
    pub fn run_serially(&self, found: &Loop, mask: Mask) -> Vec<Departure> {
        let (b, frame, cfg) = (self.b, self.frame, &self.analysis.cfg);
        let blocks = &cfg.blocks[found.header..=found.last];
        self.remark(
            blocks[blocks.len() - 1].terminator(),
            SlowOperation::Scalarised("loop".into()),
        );
        let exit = |&node: &usize| {
            let (block, lanes) = (cfg.blocks[node], b.variable(mask.bits.ty()));
            b.set(lanes, mask.bits.ty().zero());
            let blended = block.phis().into_iter().filter(|&phi| self.analysis.is_blended(phi));
            SerialExit {
                block,
                lanes,
                phis: blended.map(|phi| (phi, Buffer::new(frame, phi.ty()))).collect(),
            }
        };
        let exits: Vec<_> = found.exits.iter().map(exit).collect();
        let inputs = self.inputs(found, &exits);
        let start = |phi: Value| (phi, Recipe::new(frame, phi.ty(), self.wide(phi)));
        let starts: Vec<_> = blocks[0].phis().into_iter().map(start).collect();
        frame.for_each_lane(mask, |lane| {
            let [inputs, starts] = [&inputs, &starts].map(|recipes| {
                recipes.iter().map(|(value, recipe)| (*value, recipe.read(frame, lane))).collect()
            });
            self.copy_loop(blocks, &exits, inputs, starts, lane);
        });

        let depart = |(&node, exit): (&usize, &SerialExit)| {
            let value = |phi: Value| match exit.phis.iter().find(|(blended, _)| *blended == phi) {
                Some((_, buffer)) => Some((phi, Wide::Varying(buffer.vector(frame)))),
                // Any other has one value, from before the loop.
                None => phi
                    .operands()
                    .into_iter()
                    .find(|v| !v.is_undefined())
                    .map(|v| (phi, self.wide(v))),
            };
            Departure {
                exit: node,
                lanes: b.get(exit.lanes),
                phis: exit.block.phis().into_iter().filter_map(value).collect(),
            }
        };
        found.exits.iter().zip(&exits).map(depart).collect()
    }

    /// The values that the loop and its exits take from outside.
    fn inputs(&self, found: &Loop, exits: &[SerialExit]) -> Vec<(Value, Recipe)> {
        let cfg = &self.analysis.cfg;
        let body =
            cfg.blocks[found.header..=found.last].iter().flat_map(|block| block.instructions());
        let exit_phis = exits.iter().flat_map(|exit| exit.phis.iter().map(|(phi, _)| *phi));
        let mut inputs: Vec<(Value, Recipe)> = Vec::new();
        for value in body.chain(exit_phis).flat_map(Value::operands) {
            let is_inside = value
                .opcode()
                .and_then(|_| cfg.node(value.block()))
                .is_some_and(|n| found.contains(n));
            let recipe = match Primitive::called_by(value) {
                _ if inputs.iter().any(|(known, _)| *known == value) => continue,
                Some(query) if is_inside => {
                    Recipe::new(self.frame, value.ty(), self.query(query, value.ty()))
                }
                _ if !is_inside && self.values.borrow().contains_key(&value) => self.recipe(value),
                _ => continue,
            };
            inputs.push((value, recipe));
        }
        inputs
    }

    fn copy_loop(
        &self,
        blocks: &[Block],
        exits: &[SerialExit],
        mut values: HashMap<Value, Value>,
        starts: HashMap<Value, Value>,
        lane: Value,
    ) {
        let (b, before) = (self.b, self.b.block());
        let originals = blocks.iter().copied().chain(exits.iter().map(|exit| exit.block));
        let copies: HashMap<_, _> = originals.map(|block| (block, b.new_block())).collect();
        values.extend(copies.iter().map(|(block, copy)| (block.as_value(), copy.as_value())));
        b.jump(copies[&blocks[0]]);

        let (mut phis, mut ends) = (Vec::new(), HashMap::new());
        for block in blocks {
            b.move_to(copies[block]);
            for instruction in
                block.instructions().into_iter().filter(|&i| Primitive::called_by(i).is_none())
            {
                let copy = if instruction.is(Opcode::LLVMPHI) {
                    phis.push((instruction, b.phi(instruction.ty(), &[])));
                    phis[phis.len() - 1].1
                } else {
                    let operands =
                        instruction.operands().into_iter().map(|v| *values.get(&v).unwrap_or(&v));
                    match instruction.is_atomic() {
                        true => self.scalar_atomic(instruction, &operands.collect::<Vec<_>>()),
                        false => b.copy(instruction, &operands.collect::<Vec<_>>()),
                    }
                };
                // LLVM would make a branch of it, which a binary search takes at random.
                if copy.is(Opcode::LLVMSelect) {
                    copy.mark_unpredictable();
                }
                values.insert(instruction, copy);
            }
            ends.insert(*block, b.block());
        }

        let after = b.new_block();
        for exit in exits {
            b.move_to(copies[&exit.block]);
            let results: Vec<_> = exit.phis.iter().map(|(phi, _)| b.phi(phi.ty(), &[])).collect();
            for ((phi, buffer), result) in exit.phis.iter().zip(results) {
                buffer.write(self.frame, lane, result);
                phis.push((*phi, result));
            }
            let ty = self.frame.mask_type();
            b.set(
                exit.lanes,
                b.or(b.get(exit.lanes), b.shl(ty.constant(1), b.resize(lane, ty, false))),
            );
            b.jump(after);
        }
        for (phi, copy) in phis {
            for (value, from) in phi.incoming() {
                match ends.get(&from) {
                    Some(&end) => copy.add_incoming(*values.get(&value).unwrap_or(&value), end),
                    None => copy.add_incoming(starts[&phi], before),
                }
            }
        }
        b.move_to(after);
    }
}
