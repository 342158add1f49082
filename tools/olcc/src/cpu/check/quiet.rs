//! Finds the reads of a kernel that no write of it can race with, and marks them [`Site::QUIET`].
//!
//! In shared memory that takes no write of the same variable between the same barriers. Whether two
//! arguments point to one allocation shows only at the launch, so the kernel declares those that it
//! writes through. Expects announcements that have their bases.

use std::collections::HashSet;

use offload_kernel_abi::{Operand, Site};

use super::{action_of, operand};
use crate::cpu::primitive::Primitive;
use crate::cpu::scalar::is_shared;
use crate::ir::{Block, Function, Module, Opcode, Value};

/// What a base may point to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    /// All `extern` arrays are one, which has no variable.
    Shared(Option<Value>),
    /// Or a global variable, which one may point to.
    Argument(Value),
    /// Memory that no quiet read is in.
    Other,
    Unknown,
}

fn targets(announcement: Value, kernel: Function) -> HashSet<Target> {
    let parameters = kernel.parameters();
    let (mut seen, mut targets) = (HashSet::new(), HashSet::new());
    let mut work = vec![operand(announcement, Operand::Base)];
    while let Some(base) = work.pop().map(Value::without_constant_casts) {
        // A struct that is an argument is read before anything else, and without an announcement.
        let is_field = || {
            let address = base.operand(0).base_object();
            base.block() == kernel.entry() && parameters.contains(&address)
        };
        let target = match base.opcode() {
            _ if !seen.insert(base) => continue,
            Some(Opcode::LLVMPHI | Opcode::LLVMSelect | Opcode::LLVMAddrSpaceCast) => {
                work.extend(base.operands().into_iter().filter(|it| it.ty().is_pointer()));
                continue;
            }
            Some(Opcode::LLVMAlloca) => Target::Other,
            Some(Opcode::LLVMLoad) if is_field() && base.source_line().is_none() => {
                Target::Argument(base)
            }
            None if parameters.contains(&base) => Target::Argument(base),
            None if base.is_global() && is_shared(base) => {
                Target::Shared(Some(base).filter(|it| !it.is_declaration()))
            }
            None if base.is_global() => Target::Argument(base),
            None if base.is_zero() => Target::Other,
            _ => Target::Unknown,
        };
        targets.insert(target);
    }
    targets
}

fn action(instruction: Value) -> Option<u32> {
    (Primitive::Check.is_called_by(instruction)).then(|| action_of(instruction))?
}

/// Marks the reads, and gives the arguments that the kernel has to declare.
pub fn mark(module: Module, kernel: Function, helpers: &[Function]) -> Vec<Value> {
    let instructions = kernel.instructions();
    let is_opaque =
        |it: &Value| it.is_real_call() && !it.callee().is_some_and(|it| helpers.contains(&it));
    if kernel.0.is_used() || instructions.iter().any(is_opaque) {
        return Vec::new();
    }
    let is_write = |it: &Value| action(*it).is_some_and(|action| action & Site::WRITE != 0);
    let is_read = |it: &Value| action(*it).is_some_and(|action| action & !Site::COPY == Site::READ);
    let written_in = |part: &[Value]| -> HashSet<_> {
        part.iter().filter(|it| is_write(it)).flat_map(|&it| targets(it, kernel)).collect()
    };

    let (written, mut raced) = (written_in(&instructions), HashSet::new());
    let barriers = instructions.iter().filter(|&&it| action(it) == Some(Site::BARRIER));
    for start in barriers.map(|it| it.next()).chain(kernel.entry().first()) {
        let interval = until_barriers(start);
        let nearby = written_in(&interval);
        let may_race = |target: &Target| match target {
            Target::Shared(_) => nearby.contains(target) || nearby.contains(&Target::Unknown),
            Target::Argument(_) => written.contains(target) || written.contains(&Target::Unknown),
            Target::Unknown => {
                written.contains(target) || nearby.iter().any(|it| matches!(it, Target::Shared(_)))
            }
            Target::Other => true,
        };
        raced.extend(
            interval
                .into_iter()
                .filter(|it| is_read(it) && targets(*it, kernel).iter().any(may_race)),
        );
    }
    for read in instructions.iter().filter(|it| is_read(it) && !raced.contains(it)) {
        let (site, action) = (read.operand(0), action(*read).unwrap_or(0) | Site::QUIET);
        let fields =
            site.initializer().map(|it| [it.operand(0), Value::i32(action), it.operand(2)]);
        site.set_initializer(fields.map(|fields| Value::record(&fields)));
    }
    let candidates = kernel.parameters().into_iter().chain(kernel.entry().instructions());
    let candidates = candidates.chain(module.globals());
    candidates.filter(|&it| written.contains(&Target::Argument(it))).collect()
}

/// All that a thread may run from `start` until its next barrier.
fn until_barriers(start: Value) -> Vec<Value> {
    let (mut found, mut seen, mut work) = (Vec::new(), HashSet::<Block>::new(), vec![start]);
    while let Some(it) = work.pop() {
        if it == it.block().terminator() {
            let successors = it.block().successors().into_iter().filter(|&next| seen.insert(next));
            work.extend(successors.filter_map(Block::first));
        } else if action(it) != Some(Site::BARRIER) {
            found.push(it);
            work.push(it.next());
        }
    }
    found
}
