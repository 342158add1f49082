//! Shows that a loop ends whether or not other threads get to run.
//!
//! That holds if nothing that it learns from them decides when it ends, or if it only repeats a
//! compare-and-swap that another thread's success has spoilt.

use std::collections::HashSet;

use crate::cpu::primitive::Primitive;
use crate::ir::{Block, Cfg, Function, Module, Opcode, Predicate, Value};

/// How deep a condition is searched for the outcome of a compare-and-swap.
const MAX_DEPTH: u32 = 6;

/// Tells the instructions through which a thread may learn of another's progress.
pub struct Observers(HashSet<Function>);

impl Observers {
    pub fn new(module: Module) -> Self {
        let direct = module.functions_reaching(observes_directly);
        let pointers_may_observe = direct.iter().any(|function| function.0.is_used());
        Self(module.functions_reaching(|it| {
            observes_directly(it)
                || pointers_may_observe && it.is_real_call() && it.callee().is_none()
        }))
    }

    fn includes(&self, instruction: Value) -> bool {
        observes_directly(instruction)
            || instruction.is_real_call()
                && match instruction.callee() {
                    Some(callee) => self.0.contains(&callee),
                    None => self.0.iter().any(|function| function.0.is_used()),
                }
    }
}

fn observes_directly(instruction: Value) -> bool {
    is_shared_read(instruction) || refreshes_memory(instruction)
}

fn is_shared_read(instruction: Value) -> bool {
    (instruction.is_atomic() || instruction.is_volatile()) && instruction.is_used()
}

/// Whether plain loads after this may show what other threads have written meanwhile.
fn refreshes_memory(instruction: Value) -> bool {
    instruction.orders_memory()
        || instruction.is(Opcode::LLVMCall) && instruction.is_empty_assembly()
        || matches!(
            Primitive::called_by(instruction),
            Some(Primitive::Pause | Primitive::SyncLanes(_))
        )
}

pub fn may_wait(cfg: &Cfg, index: usize, observers: &Observers) -> bool {
    let found = Candidate { cfg, index, body: cfg.body(index).collect() };
    let observing: Vec<_> =
        found.body.iter().copied().filter(|&it| observers.includes(it)).collect();
    let exits = found.exits();
    (!observing.is_empty() || found.polls_plainly())
        && (exits.is_empty() || found.depends_on_others(&exits))
        && !observing.iter().any(|&swap| found.only_retries(swap, &exits))
}

struct Candidate<'a> {
    cfg: &'a Cfg,
    index: usize,
    body: Vec<Value>,
}

/// A branch that may leave the loop.
struct Exit {
    branch: Value,
    condition: Value,
    /// The value of the condition with which it does.
    leaves_if: bool,
}

impl Candidate<'_> {
    fn has_block(&self, block: Block) -> bool {
        self.cfg.node(block).is_some_and(|node| self.cfg.loops[self.index].contains(node))
    }

    fn defines(&self, value: Value) -> bool {
        value.opcode().is_some() && self.has_block(value.block())
    }

    fn blocks(&self) -> &[Block] {
        let found = &self.cfg.loops[self.index];
        &self.cfg.blocks[found.header..=found.last]
    }

    /// Whether the loop reads one place again and again that the function also writes, with something
    /// between the reads that keeps LLVM from merging them. That is a race, but it works on GPUs.
    fn polls_plainly(&self) -> bool {
        let separates = |it: &Value| it.is_atomic() || Primitive::Barrier.is_called_by(*it);
        let is_written = |base: Value| {
            let everything = self.cfg.blocks.iter().flat_map(|block| block.instructions());
            everything.filter_map(written).any(|place| place.base_object() == base)
        };
        let is_polled = |place: Value| {
            let base = place.base_object();
            let is_own = base.is(Opcode::LLVMAlloca) || Primitive::called_by(base).is_some();
            !self.defines(place) && !is_own && is_written(base)
        };
        self.body.iter().any(separates)
            && self.body.iter().filter_map(|&it| read(it)).any(is_polled)
    }

    /// Leaves out those to a trap, which ends the launch and so no wait.
    fn exits(&self) -> Vec<Exit> {
        let traps = |block: &Block| {
            block.instructions().into_iter().any(|it| Primitive::Trap.is_called_by(it))
        };
        let exit = |block: &Block| {
            let side =
                block.successors().iter().position(|it| !self.has_block(*it) && !traps(it))?;
            Some(Exit {
                branch: block.terminator(),
                condition: block.condition()?,
                leaves_if: side == 0,
            })
        };
        self.blocks().iter().filter_map(exit).collect()
    }

    /// Follows the conditions of the exits back through values, memory and control flow.
    fn depends_on_others(&self, exits: &[Exit]) -> bool {
        let is_refreshed = self.body.iter().any(|&it| {
            let is_barrier = Primitive::Barrier.is_called_by(it);
            refreshes_memory(it) || is_barrier || it.is_real_call()
        });
        let is_polled = self.polls_plainly();
        let writes: Vec<_> = self.body.iter().filter_map(|&it| Some((it, written(it)?))).collect();
        let header = self.blocks()[0];
        let mut conditions: Vec<_> = self.blocks().iter().filter_map(|it| it.condition()).collect();
        let (mut seen, mut work) =
            (HashSet::new(), Vec::from_iter(exits.iter().map(|it| it.branch)));
        while let Some(value) = work.pop() {
            if !self.defines(value) || !seen.insert(value) {
                continue;
            }
            if is_shared_read(value) || value.is_real_call() {
                return true;
            }
            if let Some(source) = read(value) {
                if (is_refreshed || is_polled && !self.defines(source))
                    && !is_plain_variable(source)
                {
                    return true;
                }
                let feeds = writes.iter().filter(|(_, place)| self.may_overlap(source, *place));
                work.extend(feeds.map(|&(write, _)| write));
            }
            // Which way the thread went decides these, and whether a store or an exit is reached.
            let follows_branches = match value.opcode() {
                Some(Opcode::LLVMPHI) => value.block() != header,
                _ if Primitive::called_by(value).is_some_and(Primitive::is_lane_operation) => true,
                _ => {
                    (value.ty().is_void() || value.is_atomic())
                        && !self.cfg.runs_each_time(self.index, value)
                }
            };
            if follows_branches {
                work.append(&mut conditions);
            }
            work.extend(value.operands());
        }
        false
    }

    /// A thread is taken to read back its own store only through the pointer that it stored through.
    fn may_overlap(&self, first: Value, second: Value) -> bool {
        let [first, second] = [first, second].map(Value::base_object);
        let is_unknown = |base: Value, other| self.defines(base) && !is_plain_variable(other);
        first == second || is_unknown(first, second) || is_unknown(second, first)
    }

    /// Whether each iteration does `swap` on one place, expecting what was last seen there, and
    /// repeats only if that fails. With no other thread running, the second attempt succeeds.
    fn only_retries(&self, swap: Value, exits: &[Exit]) -> bool {
        if !swap.is(Opcode::LLVMAtomicCmpXchg) || !self.cfg.runs_each_time(self.index, swap) {
            return false;
        }
        let (place, expected) = (swap.operand(0), without_bitcasts(swap.operand(1)));
        let is_fresh = match expected.opcode().filter(|_| self.defines(expected)) {
            Some(Opcode::LLVMLoad) => expected.operand(0) == place,
            Some(Opcode::LLVMPHI) if expected.block() == self.blocks()[0] => {
                let mut repeats = expected.incoming().into_iter().filter(|it| self.has_block(it.1));
                repeats.all(|(value, _)| is_part(without_bitcasts(value), swap, 0))
            }
            _ => false,
        };
        let leaves_on_success = |exit: &Exit| {
            self.cfg.runs_each_time(self.index, exit.branch)
                && follows_from_success(swap, exit.condition, exit.leaves_if, MAX_DEPTH)
        };
        let writes_again = |&it: &Value| it != swap && written(it).is_some_and(|at| at == place);
        !self.defines(place)
            && is_fresh
            && exits.iter().any(leaves_on_success)
            && !self.body.iter().any(writes_again)
    }
}

/// The address that an instruction reads plainly, if it does.
fn read(instruction: Value) -> Option<Value> {
    match instruction.intrinsic().as_deref() {
        Some("memcpy" | "memmove") => Some(instruction.operand(1)),
        _ => instruction.is(Opcode::LLVMLoad).then(|| instruction.operand(0)),
    }
}

fn written(instruction: Value) -> Option<Value> {
    match instruction.intrinsic().as_deref() {
        Some("memcpy" | "memmove" | "memset") => Some(instruction.operand(0)),
        _ if instruction.is(Opcode::LLVMLoad) => None,
        _ => instruction.memory_access().map(|(address, _)| address),
    }
}

/// Whether `address` is a private variable that is only ever loaded and stored, as unoptimised code
/// has for each of the source's.
fn is_plain_variable(address: Value) -> bool {
    let is_access = |user: &Value| match user.opcode() {
        Some(Opcode::LLVMStore) => user.operand(0) != address,
        opcode => opcode == Some(Opcode::LLVMLoad),
    };
    address.is(Opcode::LLVMAlloca) && address.users().iter().all(is_access)
}

fn without_bitcasts(mut value: Value) -> Value {
    while value.is(Opcode::LLVMBitCast) {
        value = value.operand(0);
    }
    value
}

/// A compare-and-swap gives the value that it found, and then whether it succeeded.
fn is_part(value: Value, swap: Value, part: u32) -> bool {
    value.is(Opcode::LLVMExtractValue) && value.operand(0) == swap && value.field_path() == [part]
}

/// Whether `condition` is sure to be `outcome` when `swap` has succeeded.
fn follows_from_success(swap: Value, condition: Value, outcome: bool, depth: u32) -> bool {
    use Opcode::*;
    let follows = |it, outcome| depth > 0 && follows_from_success(swap, it, outcome, depth - 1);
    let operands = if condition.opcode().is_some() { condition.operands() } else { Vec::new() };
    match (condition.opcode(), &operands[..]) {
        _ if is_part(condition, swap, 1) => outcome,
        (Some(LLVMICmp), &[left, right]) => {
            let equal = if outcome { Predicate::LLVMIntEQ } else { Predicate::LLVMIntNE };
            let compares = |found, expected| {
                is_part(without_bitcasts(found), swap, 0)
                    && without_bitcasts(expected) == without_bitcasts(swap.operand(1))
            };
            condition.predicate() == equal && (compares(left, right) || compares(right, left))
        }
        (Some(LLVMXor), &[inner, all]) if all == Value::bool(true) => follows(inner, !outcome),
        (Some(LLVMOr), &[left, right]) if outcome => follows(left, true) || follows(right, true),
        (Some(LLVMAnd), &[left, right]) if !outcome => {
            follows(left, false) || follows(right, false)
        }
        (Some(LLVMSelect), &[test, yes, no]) => {
            let is_sure = |side| side == Value::bool(outcome) || follows(side, outcome);
            (is_sure(yes) || follows(test, false)) && (is_sure(no) || follows(test, true))
        }
        _ => false,
    }
}
