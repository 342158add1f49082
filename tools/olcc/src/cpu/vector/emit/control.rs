//! Emits a region's control flow.
//!
//! Uniform branches and loops stay what they are. At a divergent branch both sides run, each with
//! its lanes and only if it has any, and lanes wait at a block with several ways in until its
//! turn comes. Where all lanes may well be on, a subtree is emitted twice, once without masks.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::Emitter;
use super::mask::{Coverage, Mask};
use super::serial::Departure;
use super::structure::{Node, arrange};
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::schedule::{Schedule, Trace};
use crate::ir::{Block, Cfg, Value};

/// What a small region's second copies may add beyond their share.
const ALLOWANCE: usize = 200;

/// Second copies may add `copies` times the region's size.
pub fn emit_region(emitter: &Emitter, schedule: &Schedule, copies: usize, mask: Mask) {
    let cfg = &emitter.analysis.cfg;
    let nodes = arrange(emitter.analysis);
    // Whatever else goes without, the region as a whole gets its unmasked copy.
    let whole = usize::from(mask.coverage == Coverage::Untested);
    let budget = Cell::new(copies.max(whole) * nodes[0].size + ALLOWANCE);
    let waiting = nodes.iter().map(|_| emitter.b.variable(emitter.frame.mask_type())).collect();
    let repeating =
        cfg.loops.iter().map(|_| emitter.b.variable(emitter.frame.mask_type())).collect();
    let headers = vec![Cell::new(None); cfg.loops.len()];
    Control {
        e: emitter,
        cfg,
        schedule,
        traced: RefCell::default(),
        nodes,
        budget,
        waiting,
        repeating,
        headers,
        phis: RefCell::default(),
    }
    .tree(0, mask);
}

struct Control<'a> {
    e: &'a Emitter<'a>,
    cfg: &'a Cfg,
    schedule: &'a Schedule,
    /// The nodes of the traces that are being followed, whose bodies have been emitted, each with the
    /// next on its path.
    traced: RefCell<HashMap<usize, Option<usize>>>,
    nodes: Vec<Node>,
    /// The instructions that may still be emitted a second time.
    budget: Cell<usize>,
    /// For each node, a variable with the lanes that wait for it. Where those are all or none of
    /// the parent's, it holds a constant, so that LLVM can restore the direct branch.
    waiting: Vec<Value>,
    /// For each divergent loop, a variable with the lanes that wait for its next iteration.
    repeating: Vec<Value>,
    /// For each uniform loop, where the copy that is being emitted starts.
    headers: Vec<Cell<Option<Block>>>,
    phis: RefCell<HashMap<Value, Vec<Value>>>,
}

impl Control<'_> {
    /// Emits `node` and all that it dominates. Some lane of `mask` is on.
    fn tree(&self, node: usize, mask: Mask) {
        let (b, full) = (self.e.b, self.e.frame.full_mask());
        let headed = self.cfg.loop_headed_by(node);
        let is_divergent_loop = headed.is_some_and(|l| self.e.analysis.control.divergent_loop[l]);
        let Node { gains_from_full_mask, size, ref after_loop, .. } = self.nodes[node];
        if self.traced.borrow().contains_key(&node) {
            return self.leave(node, full);
        }
        // A trace's own test serves for this one.
        let is_tested =
            is_divergent_loop || headed.is_none() && self.schedule.traces[node].is_some();
        if mask.coverage == Coverage::Untested && gains_from_full_mask && !is_tested {
            let partial = || self.tree(node, Mask::partial(mask.bits));
            return match self.can_afford(size) {
                true if node == 0 => {
                    b.usually(b.equal(mask.bits, full.bits), || self.tree(node, full), partial)
                }
                true => b.either(b.equal(mask.bits, full.bits), || self.tree(node, full), partial),
                false => partial(),
            };
        }
        let Some(l) = headed else { return self.block(node, mask) };
        self.clear(after_loop);
        if is_divergent_loop {
            self.divergent_loop(l, mask);
        } else {
            let header = b.new_block();
            b.jump(header);
            b.move_to(header);
            self.headers[l].set(Some(header));
            self.block(node, mask);
        }
        self.resume(after_loop, mask);
    }

    fn can_afford(&self, size: usize) -> bool {
        self.budget.get().checked_sub(size).map(|rest| self.budget.set(rest)).is_some()
    }

    /// The size of a node's subtree, without what follows the loop that it heads.
    fn size_within_loop(&self, node: usize) -> usize {
        let Node { size, ref after_loop, .. } = self.nodes[node];
        size - after_loop.iter().map(|&later| self.nodes[later].size).sum::<usize>()
    }

    /// Returns the lanes that go round again.
    fn iteration(&self, l: usize, mask: Mask) -> Value {
        self.e.b.set(self.repeating[l], mask.bits.ty().zero());
        self.block(self.cfg.loops[l].header, mask);
        self.e.b.get(self.repeating[l])
    }

    /// Runs without masks for as long as all lanes stay in the loop, and then with them. The last few lanes, or
    /// all, may be better off one after another.
    fn divergent_loop(&self, l: usize, mask: Mask) {
        let (e, b, full) = (self.e, self.e.b, self.e.frame.full_mask());
        let size = self.size_within_loop(self.cfg.loops[l].header);
        let few = e.analysis.serial_lanes(l, e.tile.lanes(), e.frame.isa);
        let are_many = |lanes: Value| match few {
            0 => b.non_zero(lanes),
            _ => b.below(lanes.ty().constant(few.into()), b.apply("ctpop", &[lanes])),
        };
        let left = || b.get(self.repeating[l]);
        b.set(self.repeating[l], mask.bits);
        if few < e.tile.lanes() {
            if mask.coverage != Coverage::Partial && self.can_afford(size) {
                let unmasked = || b.repeat(|| b.equal(self.iteration(l, full), full.bits));
                b.when(b.equal(mask.bits, full.bits), unmasked);
            }
            let masked = || b.repeat(|| are_many(self.iteration(l, Mask::partial(left()))));
            b.when(are_many(left()), masked);
        }
        if few > 0 {
            b.when(b.non_zero(left()), || self.serial_loop(l, Mask::partial(left())));
        }
    }

    fn serial_loop(&self, l: usize, mask: Mask) {
        let (e, b, found) = (self.e, self.e.b, &self.cfg.loops[l]);
        self.read_phis(found.header);
        for Departure { exit, lanes, phis } in e.run_serially(found, mask) {
            // An exit that also leaves an outer loop may already have lanes from earlier rounds.
            b.set(self.waiting[exit], b.or(b.get(self.waiting[exit]), lanes));
            phis.iter().for_each(|(phi, wide)| self.assign(*phi, wide, Mask::partial(lanes)));
        }
    }

    /// Gives `phi` the value with which the lanes of `mask` arrive.
    fn assign(&self, phi: Value, value: &Wide, mask: Mask) {
        let (e, b) = (self.e, self.e.b);
        let wide = e.frame.reshape(value, e.shape(phi));
        let is_blended = e.analysis.is_blended(phi);
        for (variable, &new) in self.variables(phi).into_iter().zip(wide.registers()) {
            b.set(
                variable,
                if is_blended { e.frame.blend(mask, new, b.get(variable)) } else { new },
            );
        }
    }

    fn read_phis(&self, node: usize) {
        for phi in self.cfg.blocks[node].phis() {
            let registers = self.variables(phi).into_iter().map(|v| self.e.b.get(v)).collect();
            self.e.define(phi, Wide::from_registers(registers, self.e.shape(phi)));
        }
    }

    fn block(&self, node: usize, mask: Mask) {
        let (e, b) = (self.e, self.e.b);
        self.read_phis(node);
        let plainly = |mask| {
            e.steps(&self.schedule.bodies[node], mask);
            self.leave(node, mask);
        };
        let trace =
            self.schedule.traces[node].as_ref().filter(|_| mask.coverage != Coverage::Partial);
        match trace.filter(|_| self.can_afford(self.size_within_loop(node))) {
            Some(trace) => b.usually(
                e.follows(trace, mask),
                || self.follow(trace),
                || plainly(Mask::partial(mask.bits)),
            ),
            None => plainly(mask),
        }
    }

    fn follow(&self, trace: &Trace) {
        let (full, path) = (self.e.frame.full_mask(), &trace.path);
        self.e.steps(&trace.steps, full);
        let with_next =
            path.iter().enumerate().map(|(at, &node)| (node, path.get(at + 1).copied()));
        self.traced.borrow_mut().extend(with_next);
        self.leave(path[0], full);
        self.traced.borrow_mut().retain(|node, _| !path.contains(node));
    }

    /// Emits the branch of `node`, and the nodes that wait for its sides.
    fn leave(&self, node: usize, mask: Mask) {
        let (e, b) = (self.e, self.e.b);
        let traced = self.traced.borrow().get(&node).copied().flatten();
        let successors =
            if traced.is_some() { traced.as_slice() } else { &self.cfg.successors[node] };
        let is_divergent = e.analysis.control.divergent_branch[node];
        let predictions = if is_divergent { e.analysis.predictions(node) } else { Vec::new() };
        self.clear(&self.nodes[node].merges);
        match (self.cfg.blocks[node].condition(), successors) {
            (Some(condition), &[yes, no]) if !predictions.is_empty() => {
                self.waterfall(node, [yes, no], condition, &predictions, mask)
            }
            (Some(condition), &[yes, no]) if is_divergent => {
                let holds = e.condition_bits(condition);
                let mut sides = [(yes, holds), (no, b.not(holds))];
                // The first value that a phi gets needs no blend, and a side with code may be skipped.
                sides.sort_by_key(|&(target, _)| self.has_code(node, target));
                for (target, lanes) in sides {
                    let side = mask.narrowed(b.and(mask.bits, lanes));
                    // Other edges only blend, which costs less than a test that is hard to predict.
                    let is_rare = mask.is_full() && self.leaves_loop(node, target);
                    if is_rare || self.has_code(node, target) {
                        b.when(b.non_zero(side.bits), || self.edge(node, target, side));
                    } else {
                        self.edge(node, target, side);
                    }
                }
            }
            (Some(condition), &[yes, no]) => {
                b.either(
                    e.scalar(condition),
                    || self.edge(node, yes, mask),
                    || self.edge(node, no, mask),
                );
            }
            (_, targets) => targets.iter().for_each(|&target| self.edge(node, target, mask)),
        }
        self.resume(&self.nodes[node].merges, mask);
    }

    /// Sends lanes to `yes` for as long as new `predictions` hold for some.
    fn waterfall(
        &self,
        node: usize,
        [yes, no]: [usize; 2],
        condition: Value,
        predictions: &[Value],
        mask: Mask,
    ) {
        let (e, b) = (self.e, self.e.b);
        let fallback = self.cfg.blocks[no].instructions();
        if fallback.iter().any(|it| it.is_division() && !it.operand(1).is_constant()) {
            e.frame.remark(&fallback, SlowOperation::ShortRows);
        }
        let send = |target, lanes| {
            b.when(b.non_zero(lanes), || self.edge(node, target, mask.narrowed(lanes)))
        };
        let left = b.variable(mask.bits.ty());
        b.set(left, mask.bits);
        b.repeat(|| {
            let waiting = Mask::partial(b.get(left));
            predictions.iter().for_each(|&instruction| e.instruction(instruction, waiting));
            let lanes = b.and(waiting.bits, e.condition_bits(condition));
            send(yes, lanes);
            b.set(left, b.xor(waiting.bits, lanes));
            b.and(b.non_zero(lanes), b.non_zero(b.get(left)))
        });
        send(no, b.get(left));
    }

    fn is_nested(&self, from: usize, to: usize) -> bool {
        to > from && self.nodes[to].is_nested
    }

    /// Whether an edge does more than give phis their values. Only then must some lane take it.
    fn has_code(&self, from: usize, to: usize) -> bool {
        let only_forwards = match self.cfg.successors[to][..] {
            [next] => self.nodes[to].size == 1 && self.schedule.bodies[to].is_empty() && next > to,
            _ => false,
        };
        self.is_nested(from, to) && !only_forwards
    }

    fn leaves_loop(&self, from: usize, to: usize) -> bool {
        self.cfg.loop_of[from].is_some_and(|l| !self.cfg.loops[l].contains(to))
    }

    fn edge(&self, from: usize, to: usize, mask: Mask) {
        let (e, b) = (self.e, self.e.b);
        for phi in self.cfg.blocks[to].phis() {
            let incoming =
                phi.incoming().into_iter().find(|&(_, block)| block == self.cfg.blocks[from]);
            let Some((value, _)) = incoming.filter(|(value, _)| !value.is_undefined()) else {
                continue;
            };
            self.assign(phi, &e.wide(value), mask);
        }
        if self.is_nested(from, to) {
            return self.tree(to, mask);
        }
        let join = |variable| b.set(variable, b.or(b.get(variable), mask.bits));
        match self.cfg.loop_headed_by(to).filter(|_| to <= from).map(|l| (l, self.headers[l].get()))
        {
            Some((_, Some(header))) => {
                b.jump(header);
                b.move_to(b.new_block());
            }
            Some((l, None)) => join(self.repeating[l]),
            None if self.nodes[to].is_partial => join(self.waiting[to]),
            None => b.set(self.waiting[to], mask.bits.ty().ones()),
        }
    }

    /// Starts the wait for each of `nodes`, so that nothing is carried over from an earlier time.
    fn clear(&self, nodes: &[usize]) {
        let b = self.e.b;
        for &node in nodes {
            b.set(self.waiting[node], self.e.frame.mask_type().zero());
            for phi in self.cfg.blocks[node].phis() {
                let may_stay_unset = phi.operands().into_iter().any(Value::is_undefined);
                for variable in self.variables(phi) {
                    let ty = variable.allocated_type();
                    b.set(variable, if may_stay_unset { ty.undefined() } else { ty.poison() });
                }
            }
        }
    }

    /// Gives each of `nodes` its turn; `mask` is that of their parent.
    fn resume(&self, nodes: &[usize], mask: Mask) {
        let b = self.e.b;
        for &node in nodes {
            let Node { is_certain, is_partial, .. } = self.nodes[node];
            if is_certain {
                self.tree(node, mask);
                continue;
            }
            let lanes = b.get(self.waiting[node]);
            b.when(b.non_zero(lanes), || {
                self.tree(node, if is_partial { mask.narrowed(lanes) } else { mask })
            });
        }
    }

    fn variables(&self, phi: Value) -> Vec<Value> {
        let create = || {
            let types = self.e.frame.register_types(phi.ty(), self.e.shape(phi));
            types.into_iter().map(|ty| self.e.b.variable(ty)).collect()
        };
        self.phis.borrow_mut().entry(phi).or_insert_with(create).clone()
    }
}
