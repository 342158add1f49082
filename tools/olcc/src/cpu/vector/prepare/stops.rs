//! Finds where the lanes of a warp may have to wait for each other, and makes those places stops.
//!
//! Lockstep gives every lane operation its meaning as long as no lane has to run ahead of another.
//! Two things break that: a lane that yields, and CUDA's `_sync` functions, which pair up across the
//! arms of a branch. From there to the next barrier, each lane operation becomes a stop. That ends a
//! region just as a barrier does, and the runtime decides which lanes go on.
//!
//! Most such kernels never do part their lanes. So until its first stop after a barrier, a warp checks
//! at each lane operation whether lockstep still serves, and if so carries on.

use std::collections::HashSet;
use std::mem::offset_of;

use offload_kernel_abi::{Stop, StopKind, Tile, Warp};

use super::joins;
use crate::cpu::primitive::{Partners, Primitive};
use crate::cpu::vector::analysis::{Analysis, Divergence, Scope};
use crate::ir::{Builder, Cfg, Function, Opcode, Type, Value};

/// A set of [`StopKind`]s.
type Kinds = u32;

fn kind_of(call: Value) -> Option<StopKind> {
    Primitive::called_by(call)?.stop_kind()
}

fn bit(kind: StopKind) -> Kinds {
    1 << kind as u32
}

/// The barriers and lane operations of each node.
fn calls_by_node(cfg: &Cfg) -> Vec<Vec<(Value, StopKind)>> {
    let calls = |body: Vec<Value>| body.into_iter().filter_map(|it| Some((it, kind_of(it)?)));
    cfg.blocks.iter().map(|block| calls(block.instructions()).collect()).collect()
}

/// The calls at which lanes of this `tile` may have to wait while others of it go on, in order.
pub fn find_partings(kernel: Function, tile: Tile) -> Vec<Value> {
    let can_part =
        |kind| !matches!(kind, StopKind::Barrier | StopKind::Lockstep | StopKind::Converge);
    if !kernel.instructions().into_iter().filter_map(kind_of).any(can_part) {
        return Vec::new();
    }
    let Analysis { cfg, control, .. } =
        Analysis::new(kernel, Scope::Tile(tile), &Default::default());
    let calls = calls_by_node(&cfg);
    let by_node = calls.iter().enumerate();
    let mut candidates: Vec<_> =
        by_node.flat_map(|(node, calls)| calls.iter().map(move |&it| (node, it))).collect();
    candidates.retain(|&(_, (_, kind))| can_part(kind));

    let (ahead, mut partings) = (kinds_ahead(&cfg, &calls), HashSet::new());
    let has_barrier = |node: usize| calls[node].iter().any(|&(_, kind)| kind == StopKind::Barrier);
    for branch in (0..cfg.blocks.len()).filter(|&node| control.divergent_branch[node]) {
        let mut alone = Divergence::new(&cfg);
        alone.diverge_at(&cfg, branch);
        let is_split = |node: usize| alone.is_split(&cfg, node);
        // A mask of the lanes that were active after the branch names none of the others.
        let names_only_own_side = |call: Value| {
            let vote = call.arguments().last().and_then(|&mask| vote_behind(mask));
            vote.and_then(|vote| cfg.node(vote.block())).is_some_and(is_split)
        };
        let [first, second] = cfg.successors[branch][..] else { continue };
        for (side, other) in [(first, second), (second, first)] {
            let (reached, mut meetings) = (reachable(&cfg, side, |_| false), 0);
            for &(_, (call, kind)) in candidates.iter().filter(|it| reached[it.0] && is_split(it.0))
            {
                if kind == StopKind::Yield {
                    partings.extend((ahead[other] & !bit(kind) != 0).then_some(call));
                } else if ahead[other] & bit(kind) != 0 && !names_only_own_side(call) {
                    partings.insert(call);
                    meetings |= bit(kind);
                }
            }
            // The lanes that those wait for have to stop too, wherever they come to meet them.
            let reached = reachable(&cfg, other, has_barrier);
            let partners =
                candidates.iter().filter(|it| reached[it.0] && meetings & bit(it.1.1) != 0);
            partings.extend(partners.map(|&(_, (call, _))| call));
        }
    }
    candidates.into_iter().map(|(_, (call, _))| call).filter(|it| partings.contains(it)).collect()
}

/// The vote whose result `mask` is, or is a part of.
fn vote_behind(mask: Value) -> Option<Value> {
    let parts = if mask.is(Opcode::LLVMAnd) { mask.operands() } else { vec![mask] };
    parts.into_iter().find(|&part| matches!(Primitive::called_by(part), Some(Primitive::Ballot(_))))
}

/// The nodes that lanes at `start` may come to, going no further than one that `is_last`.
fn reachable(cfg: &Cfg, start: usize, is_last: impl Fn(usize) -> bool) -> Vec<bool> {
    let (mut reached, mut work) = (vec![false; cfg.blocks.len()], vec![start]);
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut reached[node], true) && !is_last(node) {
            work.extend(&cfg.successors[node]);
        }
    }
    reached
}

/// For the start of each node, the kinds of lane operation that may come before the next barrier.
fn kinds_ahead(cfg: &Cfg, calls: &[Vec<(Value, StopKind)>]) -> Vec<Kinds> {
    let mut ahead = vec![0; calls.len()];
    let mut work: Vec<_> = (0..calls.len()).collect();
    while let Some(node) = work.pop() {
        let after = cfg.successors[node].iter().fold(0, |kinds, &next| kinds | ahead[next]);
        let kinds = calls[node].iter().rev().fold(after, |kinds, &(_, kind)| match kind {
            StopKind::Barrier => 0,
            _ => kinds | bit(kind),
        });
        if std::mem::replace(&mut ahead[node], kinds) != kinds {
            work.extend(&cfg.predecessors[node]);
        }
    }
    ahead
}

/// Every yield, and every lane operation from one of `partings` up to the next barrier.
fn stops_after(cfg: &Cfg, partings: &[Value]) -> Vec<(Value, StopKind)> {
    let calls = calls_by_node(cfg);
    // Visits a node's calls with whether the lanes may be apart there, and says if so at its end.
    let walk = |node: usize, mut are_apart: bool, visit: &mut dyn FnMut(Value, StopKind, bool)| {
        for &(call, kind) in &calls[node] {
            are_apart = kind != StopKind::Barrier && (are_apart || partings.contains(&call));
            visit(call, kind, are_apart);
        }
        are_apart
    };
    let mut enter_apart = vec![false; calls.len()];
    let mut work: Vec<_> = (0..calls.len()).collect();
    while let Some(node) = work.pop() {
        if walk(node, enter_apart[node], &mut |_, _, _| {}) {
            let next = cfg.successors[node].iter().copied();
            work.extend(next.filter(|&it| !std::mem::replace(&mut enter_apart[it], true)));
        }
    }
    let mut stops = Vec::new();
    for (node, &are_apart) in enter_apart.iter().enumerate() {
        walk(node, are_apart, &mut |call, kind, are_apart| {
            stops.extend((are_apart || kind == StopKind::Yield).then_some((call, kind)));
        });
    }
    stops
}

/// Turns each stop into a barrier, with stores before it that tell the runtime what it really is.
/// Returns those barriers.
pub fn lower(kernel: Function, mut partings: Vec<Value>) -> Vec<Value> {
    let cfg = Cfg::new(kernel);
    let stops = stops_after(&cfg, &partings);
    if stops.is_empty() {
        return Vec::new();
    }
    // As with barriers that may each be skipped, this keeps the copies of the code few.
    let ends_region = |node: usize| {
        let mut body = cfg.blocks[node].instructions().into_iter();
        body.any(|it| kind_of(it) == Some(StopKind::Barrier) || stops.iter().any(|s| s.0 == it))
    };
    let ends: Vec<_> = (0..cfg.blocks.len()).map(ends_region).collect();
    for node in joins::crowded(&cfg, &ends, |_| true, |_| false) {
        let b = Builder::before(cfg.blocks[node].first_after_phis());
        partings.push(Primitive::Lockstep.call(&b, Type::void(), &[]));
    }

    let stops = stops_after(&cfg, &partings);
    for barrier in kernel.instructions() {
        if kind_of(barrier) == Some(StopKind::Barrier) {
            record(&Builder::before(barrier), offset_of!(Warp, stops), Value::i32(Stop::BARRIER.0));
        }
    }
    for &(call, _) in stops.iter().filter(|stop| stop.1 == StopKind::Yield) {
        announce_yield(&cfg, call);
    }
    let lower_one = |((call, kind), site)| {
        let call = if kind == StopKind::Yield { call } else { offer_shortcut(call, kind) };
        let (b, mut barrier) = (Builder::before(call), call);
        Primitive::replace_with_stop(&b, call, |value, mask| {
            record(&b, offset_of!(Warp, stops), Value::i32(Stop::new(site, kind).0));
            record(&b, offset_of!(Warp, values), value);
            record(&b, offset_of!(Warp, masks), mask);
            b.store(Value::i32(1), field(&b, offset_of!(Warp, has_parted))).set_volatile(true);
            barrier = Primitive::Barrier.call(&b, Type::void(), &[]);
            field(&b, offset_of!(Warp, exchange))
        });
        barrier
    };
    stops.into_iter().zip(1..).map(lower_one).collect()
}

/// Sets `has_parted` if any lane is about to stop. A stop's own block leaves the region, so it may be
/// emitted after the code that the other lanes go on to, and they would take their shortcuts.
fn announce(b: &Builder, stops: Value) {
    let (word, has_parted) = (Type::int(32), field(b, offset_of!(Warp, has_parted)));
    let before = b.load(word, has_parted);
    before.set_volatile(true);
    b.store(b.or(before, stops), has_parted).set_volatile(true);
}

fn announce_yield(cfg: &Cfg, call: Value) {
    let Some(node) = cfg.node(call.block()) else { return };
    for &from in &cfg.predecessors[node] {
        let (branch, word) = (cfg.blocks[from].terminator(), Type::int(32));
        let b = Builder::before(branch);
        let yields = match cfg.successors[from][..] {
            [first, _] if first == node => branch.operand(0),
            [_, _] => b.not(branch.operand(0)),
            _ => Value::bool(true),
        };
        announce(&b, Primitive::AnyLane.call(&b, word, &[b.resize(yields, word, false)]));
    }
}

/// Makes `call` one arm of a branch on whether lockstep serves, and returns its copy in the other.
fn offer_shortcut(call: Value, kind: StopKind) -> Value {
    let (head, word) = (call.block(), Type::int(32));
    let (rest, b) = (head.split_before(call), Builder::at_end(head));
    let needs_stop = match kind {
        StopKind::Lockstep | StopKind::Converge => {
            let has_parted = b.load(word, field(&b, offset_of!(Warp, has_parted)));
            // Other lanes write it, which the code for one thread does not show.
            has_parted.set_volatile(true);
            has_parted
        }
        _ => {
            let vote = [Value::i32(1), Value::i32(0)];
            let active = Primitive::Ballot(Partners::Converged).call(&b, word, &vote);
            let mask = *call.arguments().last().expect("a meeting has a mask");
            let misses_some = Primitive::AnyLane.call(&b, word, &[b.and(mask, b.not(active))]);
            announce(&b, misses_some);
            misses_some
        }
    };
    let skips = Primitive::SkipsStop.call(&b, Type::int(1), &[b.equal(needs_stop, word.zero())]);
    let arms = [(); 2].map(|()| b.new_block());
    b.branch(skips, arms[0], arms[1]).expect_true();
    let copies = arms.map(|arm| {
        b.move_to(arm);
        let copy = b.copy(call, &call.operands());
        b.jump(rest);
        (copy, arm)
    });
    if !call.ty().is_void() {
        call.replace_uses(Builder::before(call).phi(call.ty(), &copies));
    }
    call.erase();
    copies[1].0
}

fn field(b: &Builder, offset: usize) -> Value {
    b.offset(Primitive::Warp.call(b, Type::pointer(), &[]), offset as i64)
}

/// Stores this lane's element of an array in the [`Warp`].
fn record(b: &Builder, array: usize, value: Value) {
    let lane = b.resize(Primitive::TileLane.call(b, Type::int(32), &[]), Type::int(64), false);
    b.store(value, b.index(value.ty(), field(b, array), lane));
}
