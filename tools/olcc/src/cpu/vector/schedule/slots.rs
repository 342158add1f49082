//! Moves the loads and stores of slots next to the code that works on their values.
//!
//! A region loads its slots first and stores them last. With more of them than there are registers, each
//! would be copied to the stack and back on the way.

use std::collections::HashMap;

use super::Region;
use crate::cpu::vector::analysis::Divergence;
use crate::ir::{Cfg, Opcode, Value};

/// A slot is accessed only where all lanes pass: elsewhere others may have stored it already.
pub(super) fn move_inwards(region: Region, bodies: &mut [Vec<Value>]) {
    let (analysis, cfg) = (region.analysis, &region.analysis.cfg);
    let is_vector =
        |i: &Value| region.slot(*i).is_some_and(|it| region.slots[&it].stride().is_none());
    let is_open = |node: usize| cfg.loop_of[node].is_none() && analysis.is_for_all(node);
    let accesses: Vec<_> = bodies.iter().flatten().copied().filter(is_vector).collect();
    let (loads, stores): (Vec<_>, Vec<_>) =
        accesses.into_iter().partition(|it| it.is(Opcode::LLVMLoad));
    if loads.len().max(stores.len()) <= region.capacity / 2 {
        return;
    }

    let (mut targets, mut loaded_in) = (HashMap::new(), HashMap::new());
    for &load in &loads {
        let mut node = use_nodes(cfg, load).reduce(|a, b| common_dominator(cfg, a, b)).unwrap_or(0);
        // A store of the same slot must not come first.
        let overwrites = stores.iter().filter(|store| store.operand(1) == load.operand(0));
        let limit = overwrites.filter_map(|store| cfg.node(store.block())).min().unwrap_or(node);
        while node != 0 && (!is_open(node) || node > limit) {
            node = cfg.dominator[node];
        }
        targets.insert(load, node);
        loaded_in.insert(load.operand(0), node);
    }
    for &store in &stores {
        let (value, slot) = (store.operand(0), store.operand(1));
        let home = value
            .opcode()
            .filter(|_| !targets.contains_key(&value))
            .and_then(|_| cfg.node(value.block()));
        let (Some(home), Some(own)) = (home, cfg.node(store.block())) else { continue };
        let is_loaded = loaded_in.get(&slot).is_none_or(|&node| node <= home);
        if is_open(home) && is_open(own) && is_loaded && always_leads_to(cfg, home, own) {
            targets.insert(store, home);
        }
    }

    bodies.iter_mut().for_each(|body| body.retain(|it| !targets.contains_key(it)));
    loads.iter().rev().for_each(|load| bodies[targets[load]].insert(0, *load));
    for store in stores {
        targets.get(&store).into_iter().for_each(|&node| bodies[node].push(store));
    }
}

/// The nodes by whose end `value` is needed.
fn use_nodes(cfg: &Cfg, value: Value) -> impl Iterator<Item = usize> {
    let blocks = value.users().into_iter().flat_map(move |user| match user.is(Opcode::LLVMPHI) {
        true => user.incoming().into_iter().filter(|it| it.0 == value).map(|it| it.1).collect(),
        false => vec![user.block()],
    });
    blocks.filter_map(|block| cfg.node(block))
}

fn common_dominator(cfg: &Cfg, mut one: usize, mut other: usize) -> usize {
    while one != other {
        (one, other) = (one.min(other), cfg.dominator[one.max(other)]);
    }
    one
}

fn always_leads_to(cfg: &Cfg, from: usize, to: usize) -> bool {
    let next = |&node: &usize| Divergence::meeting_point(cfg, node, true);
    std::iter::successors(Some(from), next).find(|&node| node >= to) == Some(to)
}
