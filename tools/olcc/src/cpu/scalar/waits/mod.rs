//! Makes each loop that may be waiting for another thread yield now and then.
//!
//! Any loop that reads volatile or atomic memory, or that has a fence, may be waiting unless
//! [`proof`] shows that it is not. A wrong guess costs only time.
//!
//! Expects reducible control flow. Guarantees that no [`Primitive::Pause`] is left. What it adds
//! keeps its state in stack variables.

mod proof;

use std::collections::HashSet;

use self::proof::Observers;
use super::Kernel;
use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::ir::{Builder, Cfg, Function, Module, Opcode, Type, Value};

/// A loop yields once in so many iterations. More would delay the thread that it waits for, and
/// fewer would slow a loop that is not waiting.
const PERIOD: u32 = 16;

pub fn run(module: Module, kernels: &mut [Kernel]) {
    let observers = Observers::new(module);
    module.defined_functions().into_iter().for_each(|function| add_yields(function, &observers));
    let is_pause = |call: &Value| Primitive::called_by(*call) == Some(Primitive::Pause);
    module.instructions().into_iter().filter(is_pause).for_each(Value::erase);

    let waiting: HashSet<_> =
        functions_reaching(module, |it| matches!(it, Primitive::Yield | Primitive::YieldGroup));
    let calls_may_wait = waiting.iter().any(|function| function.0.is_used());
    for kernel in kernels {
        let function = module.function(&kernel.symbol).expect("kernels survive every pass");
        kernel.may_wait = waiting.contains(&function)
            || calls_may_wait && function.instructions().into_iter().any(Value::is_real_call);
    }
}

fn add_yields(function: Function, observers: &Observers) {
    let cfg = Cfg::new(function);
    let may_wait: Vec<_> =
        (0..cfg.loops.len()).map(|index| proof::may_wait(&cfg, index, observers)).collect();
    let mut news = vec![None; cfg.loops.len()];
    let mut yields = Vec::new();
    for (index, found) in cfg.loops.iter().enumerate() {
        // Loops within each other share one flag, which the outermost sets up.
        news[index] = found.parent.and_then(|parent| news[parent]);
        if may_wait[index] {
            let flag = *news[index].get_or_insert_with(|| watch_reads(&cfg, index));
            let count = loop_variable(&cfg, index, Value::i32(0));
            yields.push((cfg.blocks[found.header], count, flag, yield_for(&cfg, index)));
        }
    }

    for (header, count, flag, primitive) in yields {
        let (rest, b) = (header.split_before(header.first_after_phis()), Builder::at_end(header));
        b.set(count, b.add_constant(b.get(count), 1));
        let give_way = || {
            primitive.call(&b, Type::void(), &[b.get(flag)]);
            [count, flag].into_iter().for_each(|variable| b.set(variable, Value::i32(0)));
        };
        b.usually(b.below(b.get(count), Value::i32(PERIOD)), || {}, give_way);
        b.jump(rest);
    }
}

/// With a barrier in each iteration, the threads of the group take turns already.
fn yield_for(cfg: &Cfg, index: usize) -> Primitive {
    let is_barrier = |call| Primitive::called_by(call) == Some(Primitive::Barrier);
    let has_barrier =
        cfg.body(index).any(|call| is_barrier(call) && cfg.runs_each_time(index, call));
    if has_barrier { Primitive::YieldGroup } else { Primitive::Yield }
}

/// A variable that is set to `start` each time that the loop is entered.
fn loop_variable(cfg: &Cfg, index: usize, start: Value) -> Value {
    let header = cfg.loops[index].header;
    let variable = Builder::at_end(cfg.blocks[header]).variable(start.ty());
    for &entry in cfg.predecessors[header].iter().filter(|&&from| from < header) {
        Builder::before(cfg.blocks[entry].terminator()).set(variable, start);
    }
    variable
}

/// A flag that is set whenever an atomic or volatile read in the loop gives something other than it
/// did the last time. That is how the runtime tells waiting from working.
fn watch_reads(cfg: &Cfg, index: usize) -> Value {
    let word = Type::int(32);
    let flag = loop_variable(cfg, index, word.constant(1));
    let is_read = |it: &Value| (it.is_atomic() || it.is_volatile()) && it.is_used();
    for read in cfg.body(index).filter(is_read).collect::<Vec<_>>() {
        let b = Builder::before(read.next());
        let value = if read.is(Opcode::LLVMAtomicCmpXchg) { b.part(read, 0) } else { read };
        if value.ty().is_machine_scalar() {
            let bits = b.freeze(b.reinterpret(value, Type::int(value.ty().bits())));
            let last = loop_variable(cfg, index, bits.ty().zero());
            let differs = b.resize(b.not(b.equal(bits, b.get(last))), word, false);
            b.set(flag, b.or(b.get(flag), differs));
            b.set(last, bits);
        }
    }
    flag
}
