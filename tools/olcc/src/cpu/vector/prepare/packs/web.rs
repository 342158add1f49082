//! Finds the packs of a kernel.
//!
//! A *web* starts at loads of neighbouring elements in a loop, and grows along their users and those users'
//! operands, for as long as all fields have the same operation. It is kept if it saves shuffles.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::super::unroll::trip_count;
use crate::cpu::vector::analysis::{Address, Analysis, Memory, Terms};
use crate::ir::{Block, Opcode, Value, nth_operands};

/// No tile has fewer columns.
const MAX_FIELDS: usize = 8;
/// The users of a field that are compared with each other.
const MAX_USERS: usize = 64;
/// How often a loop is taken to run, if its code does not say.
const USUAL_TRIPS: u64 = 16;

pub type Pack = Vec<Value>;

#[derive(Default)]
pub struct Packs {
    /// Each with its last field in the code, where the vectors take their place. A load may be in several.
    pub packs: IndexMap<Pack, Value>,
    /// The loads that all fields share, and that each vector had better do itself.
    pub broadcasts: HashSet<Value>,
}

struct Search<'a> {
    analysis: &'a Analysis,
    group: &'a Analysis,
    /// For each instruction, its place in its block and the number of writes before it there.
    places: HashMap<Value, (usize, usize)>,
    /// The fields of this web and of earlier ones, whether those were kept or not.
    taken: HashSet<Value>,
    web: Packs,
}

/// `analysis` is for a likely tile, and `group` for a whole group.
pub fn find(analysis: &Analysis, group: &Analysis) -> Packs {
    let mut places = HashMap::new();
    for block in &analysis.cfg.blocks {
        let mut writes = 0;
        for (place, instruction) in block.instructions().into_iter().enumerate() {
            writes += usize::from(!instruction.only_reads());
            places.insert(instruction, (place, writes));
        }
    }
    let mut search =
        Search { analysis, group, places, taken: HashSet::new(), web: Packs::default() };
    let mut kept = Packs::default();
    for seed in search.seeds() {
        if seed.iter().all(|load| !search.taken.contains(load)) {
            search.grow(seed);
            let web = std::mem::take(&mut search.web);
            // The emitter does without shuffles for what is only stored; see `emit::elementwise`.
            let is_needed =
                !analysis.are_only_stored(web.packs.keys().flatten().copied().collect());
            if is_needed
                && search.gain(&web).is_some_and(|gain| gain > 0.0)
                && !borders(&web, &kept)
            {
                kept.packs.extend(web.packs);
                kept.broadcasts.extend(web.broadcasts);
            }
        }
    }
    kept
}

/// Whether one web uses the other, whose order of fields it would not have taken into account.
fn borders(one: &Packs, other: &Packs) -> bool {
    let fields = |web: &Packs| web.packs.keys().flatten().copied().collect::<HashSet<_>>();
    let [own, others] = [one, other].map(fields);
    let neighbours = |field: &Value| [field.users(), field.operands()].concat();
    own.iter().flat_map(neighbours).any(|it| others.contains(&it) && !it.is(Opcode::LLVMLoad))
}

pub fn is_load(pack: &[Value]) -> bool {
    pack[0].is(Opcode::LLVMLoad)
}

pub fn is_same(values: &[Value]) -> bool {
    values.iter().all(|&it| it == values[0])
}

/// The operands of each field, operand by operand. Those of phis go by the first field's edges.
pub fn inputs(pack: &[Value]) -> Vec<Pack> {
    let from = |block: Block| {
        let value = |phi: &Value| phi.incoming().into_iter().find(|it| it.1 == block);
        pack.iter().filter_map(value).map(|it| it.0).collect()
    };
    let count = match pack[0].opcode() {
        Some(Opcode::LLVMLoad) => 0,
        Some(Opcode::LLVMPHI) => return pack[0].incoming().iter().map(|it| from(it.1)).collect(),
        Some(Opcode::LLVMCall) => pack[0].arguments().len(),
        _ => pack[0].operands().len(),
    };
    (0..count).map(|index| nth_operands(pack, index)).collect()
}

impl Search<'_> {
    fn is_in_loop(&self, instruction: Value) -> bool {
        let cfg = &self.analysis.cfg;
        cfg.node(instruction.block()).is_some_and(|node| cfg.loop_of[node].is_some())
    }

    /// Those whose records follow each other from lane to lane come first.
    fn seeds(&self) -> Vec<Pack> {
        let mut families = Vec::<Vec<(i64, Value)>>::new();
        let mut numbers = HashMap::<(Terms, Block, usize), usize>::new();
        for load in self.analysis.instructions().filter(|it| it.is(Opcode::LLVMLoad)) {
            if self.is_in_loop(load) && self.analysis.gains_from_run(load) {
                let Address { terms, offset, .. } = Address::of(load.operand(0));
                let key = (terms, load.block(), self.places[&load].1);
                let number = *numbers.entry(key).or_insert(families.len());
                families.resize(families.len().max(number + 1), Vec::new());
                families[number].push((offset, load));
            }
        }
        let mut seeds = Vec::new();
        for family in &mut families {
            family.sort_by_key(|&(offset, _)| offset);
            let size = family[0].1.ty().size() as i64;
            let stride = self.analysis.pattern(family[0].1.operand(0)).weights[0];
            for chain in family.chunk_by(|low, high| high.0.wrapping_sub(low.0) == size) {
                let longest = 1 << chain.len().min(MAX_FIELDS).ilog2();
                let record = (2..=longest).find(|&it| stride == Some(it as i64 * size));
                let fields = record.filter(|it: &usize| it.is_power_of_two()).unwrap_or(longest);
                let packs = chain.chunks_exact(fields).filter(|_| fields > 1);
                seeds.extend(
                    packs.map(|it| (record.is_none(), Vec::from_iter(it.iter().map(|it| it.1)))),
                );
            }
        }
        seeds.sort_by_key(|&(is_apart, _)| is_apart);
        seeds.into_iter().map(|(_, pack)| pack).collect()
    }

    /// Operands go first, since they leave no doubt about which field is which.
    fn grow(&mut self, seed: Pack) {
        let mut unfollowed = self.add(seed);
        while let Some(pack) = unfollowed.pop() {
            for user in pack[0].users() {
                if let Some(users) = self.users_like(user, &pack) {
                    unfollowed.extend(self.add(users));
                }
            }
        }
    }

    /// Takes `fields` and their operands into the web, as far as they are packs, and returns those.
    fn add(&mut self, fields: Pack) -> Vec<Pack> {
        let (mut added, mut work) = (Vec::new(), vec![fields]);
        while let Some(pack) = work.pop() {
            if is_same(&pack) && self.is_broadcast(pack[0], pack.len()) {
                self.web.broadcasts.insert(pack[0]);
            } else if !self.web.packs.contains_key(&pack) && self.is_pack(&pack) {
                let last = *pack.iter().max_by_key(|it| self.places[it]).expect("it has fields");
                self.web.packs.insert(pack.clone(), last);
                self.taken.extend(&pack);
                work.extend(inputs(&pack));
                added.push(pack);
            }
        }
        added
    }

    /// For each field, the user that is most like `model`, which uses the first.
    fn users_like(&self, model: Value, pack: &[Value]) -> Option<Pack> {
        let operands = Some(model).filter(|it| !self.taken.contains(it))?.operands();
        let place = operands.iter().position(|&it| it == pack[0])?;
        let user = |&field: &Value| {
            let users = field.users().into_iter().take(MAX_USERS).filter(|&it| {
                is_alike(it, model) && it.operand(place) == field && !self.taken.contains(&it)
            });
            users.min_by_key(|it| {
                it.operands().iter().zip(&operands).filter(|(a, b)| a != b).count()
            })
        };
        [Some(model)].into_iter().chain(pack[1..].iter().map(user)).collect()
    }

    fn is_pack(&self, fields: &[Value]) -> bool {
        let (first, ty) = (fields[0], fields[0].ty());
        let is_number = ty.is_machine_scalar() && !ty.is_pointer() || ty.is_bool();
        if !is_number
            || first.opcode().is_none()
            || !fields.iter().all(|&it| is_alike(it, first))
            || HashSet::<&Value>::from_iter(fields).len() < fields.len()
        {
            return false;
        } else if is_load(fields) {
            return self.are_neighbours(fields);
        }
        let is_plain = |&field: &Value| match field.is(Opcode::LLVMPHI) {
            true => !self.group.is_blended(field),
            false => {
                field.is_elementwise()
                    && self.is_in_loop(field)
                    && !field.operand(0).ty().is_pointer()
                    && field.operand(0).ty().parts().is_none()
            }
        };
        // A field that needs another is a later term of the same sum.
        let is_apart = |field: &Value| !field.operands().iter().any(|it| fields.contains(it));
        fields.iter().all(|it| is_plain(it) && is_apart(it) && !self.taken.contains(it))
    }

    fn are_neighbours(&self, loads: &[Value]) -> bool {
        let (first, size) = (Address::of(loads[0].operand(0)), loads[0].ty().size() as i64);
        loads.iter().zip(0..).all(|(&load, field)| {
            let address = Address::of(load.operand(0));
            is_movable(load)
                && self.places[&load].1 == self.places[&loads[0]].1
                && address.terms == first.terms
                && address.offset == first.offset.wrapping_add(field * size)
                && first.assumptions_to(&address).is_some_and(|it| it.is_empty())
        })
    }

    /// Whether `value` is a load that differs among the lanes, but not among those of one packed vector.
    fn is_broadcast(&self, value: Value, fields: usize) -> bool {
        value.is(Opcode::LLVMLoad)
            && is_movable(value)
            && self.analysis.shape(value).stride().is_none()
            && {
                let owners = self.analysis.columns().min(16) as usize / fields;
                let weights = self.analysis.pattern(value.operand(0)).weights;
                weights[..owners.ilog2() as usize].iter().all(|&weight| weight == Some(0))
            }
    }

    /// How often `block` runs.
    fn frequency(&self, block: Block) -> f64 {
        let cfg = &self.analysis.cfg;
        let trips = |index: usize| {
            let latch = cfg.blocks[cfg.latches(index).next().expect("a loop has a latch")];
            trip_count(cfg.blocks[cfg.loops[index].header], latch).unwrap_or(USUAL_TRIPS) as f64
        };
        cfg.node(block).into_iter().flat_map(|node| cfg.loops_around(node)).map(trips).product()
    }

    /// The shuffles that `web` saves. `None` if other code needs a field before its pack is complete.
    fn gain(&self, web: &Packs) -> Option<f64> {
        // Each field, with the users that take it from its pack's vectors.
        let mut uses = HashSet::new();
        let (mut gain, mut converted) = (0.0, HashSet::new());
        let transposition = |pack: &[Value]| pack.len() as f64 * f64::from(pack.len().ilog2());
        for pack in web.packs.keys() {
            let edges = pack[0].is(Opcode::LLVMPHI).then(|| pack[0].incoming());
            for (index, input) in inputs(pack).into_iter().enumerate() {
                let block = edges.as_ref().map_or(pack[0].block(), |edges| edges[index].1);
                let cost = match is_same(&input) {
                    false if web.packs.contains_key(&input) => {
                        uses.extend(input.into_iter().zip(pack.iter().copied()));
                        continue;
                    }
                    false => transposition(pack),
                    true if web.broadcasts.contains(&input[0]) => -1.0,
                    true if self.analysis.shape(input[0]).stride() == Some(0) => 0.0,
                    true => pack.len() as f64,
                };
                if converted.insert((input, block)) {
                    gain -= cost * self.frequency(block);
                }
            }
        }
        for (pack, last) in &web.packs {
            let users =
                pack.iter().flat_map(|&field| field.users().into_iter().map(move |it| (field, it)));
            let others: Vec<_> = users.filter(|it| !uses.contains(it)).map(|it| it.1).collect();
            let is_early = |user: &Value| {
                user.block() == last.block()
                    && !user.is(Opcode::LLVMPHI)
                    && self.places[user] <= self.places[last]
            };
            let saved = match is_load(pack) {
                true if others.is_empty() && self.analysis.gains_from_run(pack[0]) => 1.0,
                false if others.iter().any(is_early) => return None,
                false if !others.is_empty() => -1.0,
                _ => 0.0,
            };
            gain += saved * transposition(pack) * self.frequency(last.block());
        }
        Some(gain)
    }
}

fn is_alike(one: Value, other: Value) -> bool {
    one.is_same_operation(other) && one.computes_like(other) && one.block() == other.block()
}

/// Whether another lane may do this load for a thread. Private memory is interleaved by lanes already.
fn is_movable(load: Value) -> bool {
    let is_private = Memory::of(load.operand(0)) == Some(Memory::Private);
    load.only_reads() && load.ty().is_machine_scalar() && !load.ty().is_pointer() && !is_private
}
