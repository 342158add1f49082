//! Cuts a kernel at its barriers into functions; see [`super::Prepared`].
//!
//! [`extract`] expects every value that leaves its block to live in a stack variable, so that a
//! block can be copied on its own. The variables that are live at a barrier become slots.

use std::collections::{BTreeSet, HashMap};

use super::together::Waits;
use crate::cpu::primitive::Primitive;
use crate::ir::{Block, Builder, Cfg, Function, Module, Opcode, Type, Value};

/// A region that may skip stops has a copy of all the code beyond them. Once such regions are this many
/// times the kernel's size, the others stop each time, which is slower to run but keeps the code linear.
const SKIPPING_COPIES: usize = 2;

/// Ends a block after each barrier, and returns the barriers.
pub fn split_at_barriers(kernel: Function) -> Vec<Value> {
    let mut barriers = kernel.instructions();
    barriers.retain(|&call| Primitive::Barrier.is_called_by(call));
    for barrier in barriers.iter().rev() {
        let head = barrier.block();
        let tail = head.split_before(barrier.next());
        Builder::at_end(head).jump(tail);
    }
    barriers
}

/// A slot other than the first.
pub struct Kept {
    pub slot: Value,
    pub variable: Value,
    /// The numbers of the barriers across which it holds that variable.
    pub barriers: Vec<usize>,
}

/// Returns the regions and the slots.
pub fn extract(
    module: Module,
    kernel: Function,
    next_region: Value,
    &Waits { barriers, stops }: &Waits,
) -> (Vec<Function>, Vec<Kept>) {
    let cfg = Cfg::new(kernel);
    let node_of = |barrier: &Value| cfg.node(barrier.block()).expect("all blocks are reachable");
    let waits: Vec<_> = barriers.iter().map(node_of).collect();
    let resumptions: Vec<_> = waits.iter().map(|&node| cfg.successors[node][0]).collect();
    let barrier_before: HashMap<usize, usize> = resumptions.iter().copied().zip(0..).collect();

    let mut slots = Vec::new();
    let mut kept = vec![Vec::new(); barriers.len()];
    for variable in kernel.entry().instructions().into_iter().filter(|i| i.is(Opcode::LLVMAlloca)) {
        let live = live_on_entry(&cfg, variable).into_iter();
        let crossings: Vec<_> =
            live.filter_map(|node| barrier_before.get(&node).copied()).collect();
        if !crossings.is_empty() {
            let slot = module.declare_global("slot", variable.allocated_type(), 0);
            crossings.iter().for_each(|&barrier| kept[barrier].push((variable, slot)));
            slots.push(Kept { slot, variable, barriers: crossings });
        }
    }

    let barrier_in = waits.iter().copied().zip(0..).collect();
    let is_shortcut =
        cfg.blocks.iter().map(|block| block.condition().is_some_and(is_skip)).collect();
    let cut = Cut { kernel, cfg: &cfg, barrier_in, kept: &kept, next_region, is_shortcut };
    let first = cut.region(module, 0, &[], true);
    let mut budget = SKIPPING_COPIES * kernel.instructions().len();
    let later = barriers.iter().enumerate().map(|(number, barrier)| {
        let may_skip_stops = budget > 0 && !stops.contains(barrier);
        let region = cut.region(module, resumptions[number], &kept[number], may_skip_stops);
        budget =
            budget.saturating_sub(if may_skip_stops { region.instructions().len() } else { 0 });
        region
    });
    ([first].into_iter().chain(later).collect(), slots)
}

fn is_skip(value: Value) -> bool {
    Primitive::SkipsStop.is_called_by(value)
}

/// Removes the stores that put back what was loaded from the same slot.
pub fn drop_unchanged_slots(region: Function) {
    for store in region.instructions().into_iter().filter(|i| i.is(Opcode::LLVMStore)) {
        let (value, place) = (store.operand(0), store.operand(1));
        let is_slot = place.is_global() && place.name().starts_with("slot");
        if is_slot && value.is(Opcode::LLVMLoad) && value.operand(0) == place {
            store.erase();
        }
    }
}

/// The nodes at whose start `variable` holds a value that may yet be read.
fn live_on_entry(cfg: &Cfg, variable: Value) -> BTreeSet<usize> {
    let nodes = |opcode| {
        let users = variable.users().into_iter().filter(move |user| user.is(opcode));
        users.filter_map(|user| cfg.node(user.block())).collect::<BTreeSet<_>>()
    };
    let writers = nodes(Opcode::LLVMStore);
    let reads_first = |node: &usize| {
        !writers.contains(node) || {
            let mut body = cfg.blocks[*node].instructions().into_iter();
            let first =
                body.find(|i| i.memory_access().is_some_and(|(place, _)| place == variable));
            first.is_some_and(|access| access.is(Opcode::LLVMLoad))
        }
    };
    let mut live: BTreeSet<_> = nodes(Opcode::LLVMLoad).into_iter().filter(reads_first).collect();
    let mut work: Vec<_> = live.iter().copied().collect();
    while let Some(node) = work.pop() {
        let earlier = cfg.predecessors[node].iter().copied();
        work.extend(earlier.filter(|from| !writers.contains(from) && live.insert(*from)));
    }
    live
}

struct Cut<'a> {
    kernel: Function,
    cfg: &'a Cfg,
    /// The number of the barrier that a node ends with.
    barrier_in: HashMap<usize, usize>,
    /// For each barrier, the live variables with their slots.
    kept: &'a [Vec<(Value, Value)>],
    next_region: Value,
    /// For each node, whether it branches on [`Primitive::SkipsStop`].
    is_shortcut: Vec<bool>,
}

/// A node, and the loop around the region's start that has gone back to its header, if any.
///
/// A region may start in the middle of a loop. Copying the rest of that iteration apart from the
/// later ones keeps the loop's header its only entry, and so keeps where lanes reconverge.
type Copy = (usize, Option<usize>);

impl Cut<'_> {
    fn region(
        &self,
        module: Module,
        start: usize,
        restored: &[(Value, Value)],
        may_skip_stops: bool,
    ) -> Function {
        let region = module.add_function("region", self.kernel.0.value_type());
        let b = Builder::at_end(region.append_block());
        let values = self.kernel.parameters().into_iter().zip(region.parameters()).collect();
        let mut copier = Copier { b, values, blocks: HashMap::new(), work: Vec::new() };
        for &(variable, slot) in restored {
            let copy = copier.value(variable);
            copier.b.set(copy, copier.b.load(slot.value_type(), slot));
        }
        let first = copier.block((start, None));
        copier.b.jump(first);

        let (park, mut arrivals) = (region.append_block(), Vec::new());
        while let Some(((node, restarted), block)) = copier.work.pop() {
            copier.b.move_to(block);
            let mut body = self.cfg.blocks[node].instructions();
            let terminator = body.pop().expect("a block has a terminator");
            body.into_iter().for_each(|instruction| copier.instruction(instruction));
            if let Some(&barrier) = self.barrier_in.get(&node) {
                for &(variable, slot) in &self.kept[barrier] {
                    let copy = copier.value(variable);
                    copier.b.store(copier.b.get(copy), slot);
                }
                copier.b.jump(park);
                arrivals.push((Value::i32(barrier as u32 + 1), block));
                continue;
            }
            if let (false, true, &[_, stop]) =
                (may_skip_stops, self.is_shortcut[node], &self.cfg.successors[node][..])
            {
                let copy = copier.block(self.follow(start, (node, restarted), stop));
                copier.b.jump(copy);
                continue;
            }
            for &target in &self.cfg.successors[node] {
                let copy = copier.block(self.follow(start, (node, restarted), target));
                copier.values.insert(self.cfg.blocks[target].as_value(), copy.as_value());
            }
            copier.instruction(terminator);
        }

        let b = Builder::at_end(park);
        if !arrivals.is_empty() {
            b.store(b.phi(Type::int(32), &arrivals), self.next_region);
        }
        b.finish(None);
        region
    }

    fn follow(&self, start: usize, (from, restarted): Copy, target: usize) -> Copy {
        let loops = &self.cfg.loops;
        let repeated =
            self.cfg.loop_headed_by(target).filter(|&l| target <= from && loops[l].contains(start));
        (target, restarted.filter(|&l| loops[l].contains(target)).or(repeated))
    }
}

struct Copier {
    b: Builder,
    values: HashMap<Value, Value>,
    blocks: HashMap<Copy, Block>,
    work: Vec<(Copy, Block)>,
}

impl Copier {
    fn block(&mut self, copy: Copy) -> Block {
        *self.blocks.entry(copy).or_insert_with(|| {
            let block = self.b.new_block();
            self.work.push((copy, block));
            block
        })
    }

    fn value(&mut self, value: Value) -> Value {
        if value.is(Opcode::LLVMAlloca) {
            return *self
                .values
                .entry(value)
                .or_insert_with(|| self.b.variable(value.allocated_type()));
        }
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn instruction(&mut self, instruction: Value) {
        let is_barrier = Primitive::Barrier.is_called_by(instruction);
        if is_skip(instruction) {
            let condition = self.value(instruction.operand(0));
            self.values.insert(instruction, condition);
        } else if !is_barrier && !instruction.is(Opcode::LLVMAlloca) {
            let operands: Vec<_> =
                instruction.operands().into_iter().map(|v| self.value(v)).collect();
            self.values.insert(instruction, self.b.copy(instruction, &operands));
        }
    }
}
