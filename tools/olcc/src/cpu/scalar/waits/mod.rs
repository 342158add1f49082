//! Makes each loop that may be waiting for another thread yield now and then.
//!
//! Any loop that reads volatile or atomic memory, or that has a fence, may be waiting unless
//! [`proof`] shows that it is not. A wrong guess costs only time.
//!
//! Expects reducible control flow. Guarantees that no [`Primitive::Pause`] is left. What it adds
//! keeps its state in stack variables.

mod news;
mod proof;

use std::collections::HashSet;

use self::proof::Observers;
use super::Kernel;
use crate::cpu::primitive::{Primitive, functions_reaching};
use crate::ir::{Builder, Cfg, Function, Module, Type, Value};

/// A loop yields after an iteration without [`news`], and otherwise once in so many. More would delay
/// the thread that it may be waiting for, and fewer would slow a loop that is not waiting.
const PERIOD: u32 = 16;

pub fn run(module: Module, kernels: &mut [Kernel]) {
    let observers = Observers::new(module);
    module.defined_functions().into_iter().for_each(|function| add_yields(function, &observers));
    let is_pause = |call: &Value| Primitive::Pause.is_called_by(*call);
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
    // All is decided before anything is added, and blocks are split last, which outdates `cfg`.
    let waiting = (0..cfg.loops.len()).filter(|&index| proof::may_wait(&cfg, index, observers));
    let plans: Vec<_> =
        waiting.map(|index| (index, place_for(&cfg, index), news::sources(&cfg, index))).collect();
    let set_up = |(index, place, sources): (usize, Value, Option<news::Sources>)| Yield {
        place,
        primitive: yield_for(&cfg, index),
        count: loop_variable(&cfg, index, Value::i32(0)),
        news: sources.map(|it| [it.watch(&cfg, index), loop_variable(&cfg, index, Value::i32(0))]),
    };
    let yields: Vec<_> = plans.into_iter().map(set_up).collect();
    yields.into_iter().for_each(Yield::emit);
}

struct Yield {
    /// The instruction that it comes before.
    place: Value,
    primitive: Primitive,
    /// A variable with the iterations since the last yield.
    count: Value,
    /// Variables that say whether there was news in this iteration, and since the last yield.
    news: Option<[Value; 2]>,
}

impl Yield {
    fn emit(self) {
        let (head, zero) = (self.place.block(), Value::i32(0));
        let (rest, b) = (head.split_before(self.place), Builder::at_end(head));
        b.set(self.count, b.add_constant(b.get(self.count), 1));
        let mut goes_on = b.below(b.get(self.count), Value::i32(PERIOD));
        if let Some([latest, lately]) = self.news {
            // The tiles of a group must all yield to other groups in the same iteration.
            if self.primitive == Primitive::Yield {
                let has_news = Primitive::AnyLane.call(&b, zero.ty(), &[b.get(latest)]);
                goes_on = b.and(goes_on, b.non_zero(has_news));
            }
            b.set(lately, b.or(b.get(lately), b.get(latest)));
            b.set(latest, zero);
        }
        let give_way = || {
            let has_news = self.news.map_or(Value::i32(1), |[_, lately]| b.get(lately));
            self.primitive.call(&b, Type::void(), &[has_news]);
            self.news.into_iter().for_each(|[_, lately]| b.set(lately, zero));
            b.set(self.count, zero);
        };
        b.usually(goes_on, || {}, give_way);
        b.jump(rest);
    }
}

/// Just before the loop's attempt, since one that has failed may be undone later in the iteration:
/// `while (atomicAdd(users, 1) > 0) atomicSub(users, 1);`.
fn place_for(cfg: &Cfg, index: usize) -> Value {
    let is_attempt = |it: &Value| {
        let is_own = cfg.node(it.block()).is_some_and(|node| cfg.loop_of[node] == Some(index));
        it.is_atomic() && it.is_used() && is_own && cfg.runs_each_time(index, *it)
    };
    let start = || cfg.blocks[cfg.loops[index].header].first_after_phis();
    cfg.body(index).find(is_attempt).unwrap_or_else(start)
}

/// With a barrier in each iteration, the threads of the group take turns already.
fn yield_for(cfg: &Cfg, index: usize) -> Primitive {
    let is_barrier = |call| Primitive::Barrier.is_called_by(call);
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
