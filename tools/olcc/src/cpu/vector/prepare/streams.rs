//! Finds the *streams* of a loop, and keeps memory coming for those that jump.
//!
//! A tile that walks down columns, or marches through planes, touches a line or two and then jumps. The processor
//! foresees only short steps, and would wait for memory in each iteration. So the loop prefetches for a later one, and
//! its tiles may take [turns](super::turns).

use offload_kernel_abi::MAX_GROUP_THREADS;

use super::turns::Turns;
use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{
    Address, Analysis, CACHE_LINE, Growth, MAX_RECORD_BYTES, Scope, Spread, is_local, sources,
};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Type, Value};

/// The processor sees to shorter steps itself.
const MIN_STEP: u64 = 2048;
/// How many iterations ahead to fetch: as many as take about so many instructions, within a limit.
const LEAD_INSTRUCTIONS: usize = 96;
const MAX_LEAD: usize = 6;

/// An access of global memory whose lanes lie close together, and move on steadily from iteration to iteration.
pub struct Stream {
    access: Value,
    address: Value,
    pub stride: i64,
    pub growth: Growth,
    /// Whether it seems to go on where the last thread of a one-dimensional group left off.
    pub steps_by_group: bool,
}

/// Expects and keeps loop-closed form.
pub fn run(unit: &Unit, kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    let by_loop = Vec::from_iter((0..cfg.loops.len()).map(|index| of_loop(index, &analysis)));
    let turns = Turns::find(kernel, &analysis, &by_loop);
    for (index, (found, mut streams)) in cfg.loops.iter().zip(by_loop).enumerate() {
        let has_barrier = cfg.body(index).any(|it| Primitive::Barrier.is_called_by(it));
        let usual = LEAD_INSTRUCTIONS.div_ceil(cfg.body(index).count()).min(MAX_LEAD);
        let turns = turns.as_ref().filter(|it| it.index == index);
        // Across a barrier, all the other tiles run in between.
        let lead = turns.map_or(if has_barrier { 1 } else { usual }, |it| it.lead(usual));
        streams.retain(|it| it.jumps() && !((has_barrier || turns.is_some()) && it.steps_by_group));
        let before = Builder::before(cfg.blocks[cfg.dominator[found.header]].terminator());
        for Stream { access, address, growth, .. } in streams {
            let distance = before.mul_constant(evaluate(&before, growth), lead as i64);
            let b = Builder::before(access.block().terminator());
            let address = b.cast_pointer(address, Type::pointer());
            Primitive::Prefetch.call(
                &b,
                Type::void(),
                &[address, distance, Value::bool(turns.is_some())],
            );
        }
    }
    turns.into_iter().for_each(|turns| turns.take(unit, kernel));
}

/// Those of the loop with this index, but not of the loops within it.
fn of_loop(index: usize, analysis: &Analysis) -> Vec<Stream> {
    let cfg = &analysis.cfg;
    let is_own = |it: &Value| cfg.node(it.block()).is_some_and(|it| cfg.loop_of[it] == Some(index));
    let y = Primitive::ThreadId(1);
    let stream = |access: Value| {
        let (address, _) = access.memory_access()?;
        let address = Spread::of(address).map_or(address, |spread| spread.value);
        let stride = analysis.plan(address).filter(|_| !is_local(address))?.strides[&address];
        let stride = Some(stride).filter(|it| (1..=MAX_RECORD_BYTES).contains(it))?;
        let growth = analysis.growth(address, index)?;
        let steps_by_group = is_width_of_group(&growth, stride)
            && !sources([address], |_| true).into_iter().any(|it| y.is_called_by(it));
        Some(Stream { access, address, stride, growth, steps_by_group })
    };
    distinct(cfg.body(index).filter(is_own).filter_map(stream).collect())
}

/// A constant is taken to be that if it can.
fn is_width_of_group(growth: &Growth, stride: i64) -> bool {
    growth.0.iter().all(|(amount, factors)| match factors[..] {
        [] => (0..=stride * i64::from(MAX_GROUP_THREADS)).contains(amount),
        [threads] => Primitive::GroupSize(0).is_called_by(threads) && *amount == stride,
        _ => false,
    })
}

impl Stream {
    /// Whether a tile leaves out elements, which are other tiles'.
    pub fn skips(&self) -> bool {
        let own = self.stride.unsigned_abs() * u64::from(tiles::TYPICAL.columns);
        self.growth.constant().is_none_or(|it| it.unsigned_abs() > own)
    }

    pub fn jumps(&self) -> bool {
        self.growth.constant().is_none_or(|it| it.unsigned_abs() >= MIN_STEP)
    }
}

/// Leaves out each stream that shares its cache lines with an earlier one.
fn distinct(streams: Vec<Stream>) -> Vec<Stream> {
    let mut lines = Vec::<Address>::new();
    let is_new = |stream: &Stream| {
        let line = Address::of(stream.address);
        let is_near =
            |it: &Address| it.terms == line.terms && it.offset.abs_diff(line.offset) < CACHE_LINE;
        (!lines.iter().any(is_near)).then(|| lines.push(line)).is_some()
    };
    streams.into_iter().filter(is_new).collect()
}

/// In 64 bits.
pub fn evaluate(b: &Builder, growth: Growth) -> Value {
    let product = |(amount, factors): (i64, Vec<Value>)| {
        let factors = factors.into_iter().map(|it| b.resize(it, Type::int(64), true));
        factors.fold(Value::i64(amount), |product, factor| b.mul(factor, product))
    };
    growth.0.into_iter().map(product).fold(Value::i64(0), |sum, term| b.add(term, sum))
}
