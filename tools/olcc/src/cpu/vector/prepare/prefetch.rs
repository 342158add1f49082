//! Fetches ahead what a loop will access in a later iteration, where that lies far from this one's.
//!
//! A tile that walks down columns, or marches through planes, touches a line or two and then jumps. The
//! processor foresees only short steps, and would wait for memory in each iteration.

use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{
    Address, Analysis, CACHE_LINE, Growth, MAX_RECORD_BYTES, Scope, Spread, is_local,
};
use crate::cpu::vector::tiles;
use crate::ir::{Builder, Function, Type, Value};

/// The processor sees to shorter steps itself.
const MIN_STEP: u64 = 2048;
/// How many iterations ahead to fetch: as many as take about so many instructions, within a limit.
const LEAD_INSTRUCTIONS: usize = 96;
const MAX_LEAD: usize = 6;

pub fn run(kernel: Function) {
    let analysis = Analysis::new(kernel, Scope::Tile(tiles::TYPICAL), &Default::default());
    let cfg = &analysis.cfg;
    for (index, found) in cfg.loops.iter().enumerate() {
        let body: Vec<_> = cfg.body(index).collect();
        let waits = body.iter().any(|&it| Primitive::called_by(it) == Some(Primitive::Barrier));
        // Across a barrier, all the other tiles run in between.
        let lead = if waits { 1 } else { LEAD_INSTRUCTIONS.div_ceil(body.len()).min(MAX_LEAD) };
        let before = Builder::before(cfg.blocks[cfg.dominator[found.header]].terminator());
        let mut lines = Vec::<Address>::new();
        for &access in &body {
            let Some((address, _)) = access.memory_access() else { continue };
            let address = Spread::of(address).map_or(address, |spread| spread.value);
            let stride = analysis.plan(address).map(|plan| plan.strides[&address]);
            if is_local(address)
                || cfg.node(access.block()).is_none_or(|node| cfg.loop_of[node] != Some(index))
                || stride.is_none_or(|stride| !(1..=MAX_RECORD_BYTES).contains(&stride))
            {
                continue;
            }
            let line = Address::of(address);
            let is_near = |it: &Address| {
                it.terms == line.terms && it.offset.abs_diff(line.offset) < CACHE_LINE
            };
            let is_far = |it: &Growth| it.constant().is_none_or(|it| it.unsigned_abs() >= MIN_STEP);
            if let Some(growth) = analysis.growth(address, index).filter(is_far)
                && !lines.iter().any(is_near)
            {
                let distance = before.mul_constant(evaluate(&before, growth), lead as i64);
                let b = Builder::before(access.block().terminator());
                Primitive::Prefetch.call(
                    &b,
                    Type::void(),
                    &[b.cast_pointer(address, Type::pointer()), distance],
                );
                lines.push(line);
            }
        }
    }
}

/// In 64 bits.
fn evaluate(b: &Builder, growth: Growth) -> Value {
    let product = |(amount, factors): (i64, Vec<Value>)| {
        let factors = factors.into_iter().map(|it| b.resize(it, Type::int(64), true));
        factors.fold(Value::i64(amount), |product, factor| b.mul(factor, product))
    };
    growth.0.into_iter().map(product).fold(Value::i64(0), |sum, term| b.add(term, sum))
}
