//! Makes a group's tiles take *turns* in a loop that deals an array out among threads.
//!
//! In `for (i = id; i < n; i += threads)` a tile on its own would touch a line or two and jump, again and again. With a
//! barrier after every few iterations, the next tile goes on where it left off, and the group reads a few steady streams.
//!
//! That changes no result if nothing else makes the threads meet. If something does, as at the end of a reduction, all of
//! them have to go round equally often, which [`vote`] sees to.

mod vote;

use std::rc::Rc;

use self::vote::Way;
use super::CANONICALISE;
use super::counting::{CountingLoop, redirect};
use super::streams::{self, Stream};
use crate::cpu::Unit;
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::{Analysis, Growth, Scope, Shape, is_independent, raced_loads};
use crate::ir::{Builder, Function, Opcode, Type, Value};

/// With more to do in an iteration, memory keeps up anyway.
const MAX_INSTRUCTIONS: usize = 400;
/// Each iteration of a turn makes a stream of each access, and the processor follows only so many.
const MAX_STREAMS: usize = 4;
/// With a longer stride, a tile's own part is so long that a vote costs more than it gains.
const MAX_STRIDE_FOR_VOTE: i64 = 4;
/// It also does if there are few tiles to follow each other, or if their steps are shorter than so many bytes.
const MIN_THREADS_FOR_VOTE: u32 = 128;
const MIN_STEP_FOR_VOTE: i64 = 4096;

/// A loop in which tiles are to take turns.
pub struct Turns {
    pub index: usize,
    /// The most iterations of a turn.
    length: usize,
    inner: CountingLoop,
    /// If threads meet: the way to the loop, and the step of a stream that gains.
    vote: Option<(Way, Growth)>,
}

impl Turns {
    /// For the first loop that gains. `tile` is of a kernel in loop-closed form, and `streams` has those of each loop.
    pub fn find(kernel: Function, tile: &Analysis, streams: &[Vec<Stream>]) -> Option<Self> {
        let cfg = &tile.cfg;
        let is_simple = |&index: &usize| {
            let found = &cfg.loops[index];
            !streams[index].is_empty()
                && found.parent.is_none()
                && cfg.loop_of[found.header..=found.last].iter().all(|&it| it == Some(index))
                && cfg.body(index).nth(MAX_INSTRUCTIONS).is_none()
                && cfg.body(index).all(is_independent)
        };
        let loops: Vec<_> = (0..cfg.loops.len()).filter(is_simple).collect();
        // All the tiles of a group would need these at once.
        let has_own_memory =
            |it| Primitive::Private.is_called_by(it) || Primitive::Staging.is_called_by(it);
        if loops.is_empty() || tile.instructions().any(has_own_memory) {
            return None;
        }
        let raced = Rc::new(raced_loads(&[kernel]));
        let group = Analysis::with_races(kernel, Scope::Group, &Default::default(), raced);
        let never_meet = cfg.loops.len() == 1 && tile.instructions().all(is_independent);
        loops.into_iter().find_map(|index| {
            let inner = CountingLoop::of(cfg, index)?;
            let (phis, streams) = (inner.header.phis(), &streams[index]);
            let deals =
                |&phi: &Value| tile.shape(phi).stride().is_some() && !group.shape(phi).is_uniform();
            // Any other variable will vary, since lanes end their turns at different times.
            let keeps_shape = |&phi: &Value| tile.shape(phi) == Shape::Varying || inner.counts(phi);
            // There each mask waits for the loads under the last one, and other tiles can fill that time.
            let is_ragged = tile.is_ragged(index);
            let is_common = |it: &Growth| {
                it.0.iter().flat_map(|term| &term.1).all(|&it| group.shape(it).is_uniform())
            };
            let gains = |it: &&Stream| match never_meet {
                true => it.skips() || is_ragged,
                false => {
                    it.jumps()
                        && !it.steps_by_group
                        && it.stride <= MAX_STRIDE_FOR_VOTE
                        && is_common(&it.growth)
                }
            };
            let growth = streams.iter().find(gains)?.growth.clone();
            if !(phis.iter().any(deals) && phis.iter().all(keeps_shape)) {
                return None;
            }
            let vote =
                if never_meet { None } else { Some((Way::to(index, kernel, &group)?, growth)) };
            let length = if is_ragged { 1 } else { (MAX_STREAMS / streams.len()).max(1) };
            Some(Self { index, length, inner, vote })
        })
    }

    /// How many iterations ahead to prefetch: a whole number of turns. A loop whose vote is left out needs the `usual` number.
    pub fn lead(&self, usual: usize) -> usize {
        if self.vote.is_some() { usual.next_multiple_of(self.length) } else { self.length }
    }

    /// Keeps loop-closed form.
    pub fn take(self, unit: &Unit, kernel: Function) {
        let length = self.length as u32;
        match self.vote {
            Some((way, growth)) => {
                let is_long = is_long(&self.inner, length, growth);
                let outer = nest(&self.inner, length, is_long);
                unit.run_on(kernel, "lcssa");
                way.go_round_together(&outer, is_long);
            }
            None => {
                let outer = if length > 1 {
                    nest(&self.inner, length, Value::bool(true))
                } else {
                    self.inner
                };
                // On the way back, so that a thread which needs only one turn never waits.
                let b = Builder::before(outer.split_back_edge().terminator());
                Primitive::Barrier.call(&b, Type::void(), &[]);
            }
        }
        unit.run_on(kernel, CANONICALISE);
    }
}

/// The counter whose next value the latch compares with a bound, and that bound.
fn counter_and_bound(found: &CountingLoop) -> Option<(Value, Value)> {
    let test = found.latch.condition().filter(|it| it.is(Opcode::LLVMICmp))?;
    let is_tested =
        |&phi: &Value| found.counts(phi) && phi.ty().is_int() && found.next(phi) == test.operand(0);
    Some((found.header.phis().into_iter().find(is_tested)?, test.operand(1)))
}

/// Emits, in the preheader, whether a vote pays. It does not in a small group or with a short step, nor if a thread that
/// counts from zero needs only one turn, as in the many launches that have a thread for each element.
fn is_long(found: &CountingLoop, length: u32, growth: Growth) -> Value {
    let (counter, bound) = counter_and_bound(found).expect("the way was found");
    let test = found.latch.condition().expect("it has one");
    let b = Builder::before(found.preheader.terminator());
    let holds =
        b.compare(test.predicate(), found.advance(&b, counter, counter.ty().zero(), length), bound);
    let [x, y] = [0, 1].map(|axis| Primitive::GroupSize(axis).call(&b, Type::int(32), &[]));
    let conditions = [
        if found.latch.successors()[0] == found.header { holds } else { b.not(holds) },
        b.below(Value::i32(MIN_THREADS_FOR_VOTE - 1), b.mul(x, y)),
        b.below(Value::i64(MIN_STEP_FOR_VOTE - 1), streams::evaluate(&b, growth)),
    ];
    b.freeze(conditions.into_iter().fold(Value::bool(true), |all, it| b.and(all, it)))
}

/// Puts a loop around `inner`. In each iteration of it `inner` makes at most `length`, if it `is_limited`.
fn nest(inner: &CountingLoop, length: u32, is_limited: Value) -> CountingLoop {
    let CountingLoop { preheader, header, latch, exit, .. } = *inner;
    let (top, again) = (header.function().append_block(), inner.repeats());
    // The exit's phis follow the branch to its new block.
    let bottom = latch.split_before(latch.terminator());
    let (b, end) = (Builder::at_end(top), Builder::before(bottom.terminator()));
    for phi in header.phis() {
        let (start, next) = (inner.start(phi), inner.next(phi));
        let outer = b.phi(phi.ty(), &[(start, preheader)]);
        let later = if inner.counts(phi) { inner.advance(&end, phi, outer, length) } else { next };
        outer.add_incoming(later, bottom);
        phi.replace_and_erase(Builder::before(phi).phi(phi.ty(), &[(outer, top), (next, latch)]));
    }
    let (last, word) = (Builder::at_end(latch), Type::int(32));
    let made = Builder::before(header.first_after_phis()).phi(word, &[(Value::i32(1), top)]);
    made.add_incoming(last.add_constant(made, 1), latch);
    let has_time = last.or(last.below(made, Value::i32(length)), last.not(is_limited));
    last.branch(last.select(has_time, again, Value::bool(false)), header, bottom);
    b.jump(header);
    redirect(preheader, header, top);
    redirect(bottom, header, top);
    let blocks = [&[top], &inner.blocks[..], &[bottom]].concat();
    CountingLoop { preheader, header: top, latch: bottom, exit, blocks }
}
