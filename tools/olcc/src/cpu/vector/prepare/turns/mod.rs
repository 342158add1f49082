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
use crate::cpu::vector::analysis::{Analysis, Scope, Shape, is_independent, raced_loads};
use crate::ir::{Builder, Function, Opcode, Type, Value};

/// With more to do in an iteration, memory keeps up anyway.
const MAX_INSTRUCTIONS: usize = 400;
/// Each iteration of a turn makes a stream of each access, and the processor follows only so many.
const MAX_STREAMS: usize = 4;
/// With a longer stride, a tile's own part is so long that a vote costs more than it gains.
const MAX_STRIDE_FOR_VOTE: i64 = 4;

/// A loop in which tiles are to take turns.
pub struct Turns {
    pub index: usize,
    /// The most iterations of a turn.
    pub length: usize,
    inner: CountingLoop,
    /// If threads meet.
    way: Option<Way>,
}

impl Turns {
    /// For the first loop that gains. `tile` is of a kernel in loop-closed form.
    pub fn find(kernel: Function, tile: &Analysis) -> Option<Self> {
        let cfg = &tile.cfg;
        let is_simple = |&index: &usize| {
            let found = &cfg.loops[index];
            found.parent.is_none()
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
            let (phis, streams) = (inner.header.phis(), streams::of_loop(index, tile));
            let deals =
                |&phi: &Value| tile.shape(phi).stride().is_some() && !group.shape(phi).is_uniform();
            // Any other variable will vary, since lanes end their turns at different times.
            let keeps_shape = |&phi: &Value| tile.shape(phi) == Shape::Varying || inner.counts(phi);
            let gains = |it: &Stream| match never_meet {
                true => it.skips(),
                false => it.jumps() && !it.steps_by_group && it.stride <= MAX_STRIDE_FOR_VOTE,
            };
            if !(streams.iter().any(gains)
                && phis.iter().any(deals)
                && phis.iter().all(keeps_shape))
            {
                return None;
            }
            let way = if never_meet { None } else { Some(Way::to(index, kernel, &group)?) };
            Some(Self { index, length: (MAX_STREAMS / streams.len()).max(1), inner, way })
        })
    }

    /// Keeps loop-closed form.
    pub fn take(self, unit: &Unit, kernel: Function) {
        let length = self.length as u32;
        match self.way {
            Some(way) => {
                let is_long = is_long(&self.inner, length);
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

/// Emits, in the preheader, whether a thread that counts from zero would need a second turn. Many launches have a
/// thread for each element.
fn is_long(found: &CountingLoop, length: u32) -> Value {
    let (counter, bound) = counter_and_bound(found).expect("the way was found");
    let (b, test) = (
        Builder::before(found.preheader.terminator()),
        found.latch.condition().expect("it has one"),
    );
    let holds =
        b.compare(test.predicate(), found.advance(&b, counter, counter.ty().zero(), length), bound);
    b.freeze(if found.latch.successors()[0] == found.header { holds } else { b.not(holds) })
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
