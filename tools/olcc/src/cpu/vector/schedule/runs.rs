//! Brings together the loads, or the stores, of a thread's neighbouring elements.
//!
//! On its own each field of a `float4` is a gather or a scatter. Together they form a *run*, which takes
//! a few vector accesses and shuffles. Its loads move up to the first, and its stores down to the last.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Region, Step};
use crate::cpu::vector::analysis::{Address, Assumption, Terms, may_conflict};
use crate::ir::{Opcode, Type, Value};

/// The most accesses that the members of a run lie among.
const MAX_SPAN: usize = 128;
/// Loads may leave out so many bytes between them.
const MAX_GAP: i64 = 12;
/// The most checks that one stretch of code is worth.
const MAX_HAZARDS: usize = 24;

#[derive(Clone)]
pub struct Run {
    /// The member that comes first in the code.
    pub anchor: Value,
    /// By ascending address, each with its distance in bytes from the anchor.
    pub members: Vec<(i64, Value)>,
    /// What those distances rest on.
    pub assumptions: Vec<Assumption>,
}

impl Run {
    /// A cache line.
    pub const MAX_BYTES: i64 = 64;

    /// That of the anchor.
    pub fn address(&self) -> Value {
        self.anchor.memory_access().expect("it is a load or a store").0
    }

    /// From its first byte to its last, with any gaps.
    pub fn bytes(&self) -> i64 {
        let (first, last) = (self.members[0].0, self.members[self.members.len() - 1].0);
        last - first + self.member_type().size() as i64
    }

    pub fn accesses(&self) -> Vec<Value> {
        self.members.iter().map(|&(_, access)| access).collect()
    }

    /// The members' types have its size.
    pub fn member_type(&self) -> Type {
        self.anchor.memory_access().expect("it is a load or a store").1
    }

    pub fn of_one(access: Value) -> Self {
        Self { anchor: access, members: vec![(0, access)], assumptions: Vec::new() }
    }
}

/// Two addresses whose runs have changed places. That is wrong if `to - from` is among `overlaps`.
pub struct Hazard {
    pub from: Value,
    pub to: Value,
    pub overlaps: Range<i64>,
    /// Whether that difference is the same in all lanes, modulo 2^32.
    pub is_uniform: bool,
}

pub struct Formed {
    pub steps: Vec<Step>,
    pub hazards: Vec<Hazard>,
}

/// A load or store that is not atomic.
struct Access {
    instruction: Value,
    pointer: Value,
    address: Address,
    size: i64,
    is_store: bool,
    /// Its place among the steps.
    place: usize,
    /// The number of fences, calls and the like before it. Nothing moves past those.
    epoch: usize,
}

/// With `is_known_early`, which says that an address can be computed before all the steps, there may be hazards.
pub(super) fn form(
    region: Region,
    steps: &[Step],
    is_known_early: Option<&dyn Fn(Value) -> bool>,
) -> Formed {
    let accesses = accesses(region, steps);
    let places = steps.iter().enumerate().map(|(place, step)| (step.instructions()[0], place));
    let mover = Mover { steps, places: places.collect() };
    let mut groups = candidates(region, &accesses);
    groups.retain(|(members, run)| {
        let first = accesses[members[0]].place;
        run.anchor.is(Opcode::LLVMStore)
            || members.iter().all(|&it| mover.can_precede(accesses[it].pointer, first))
    });

    // Each access with the one that stands for its run, and the one whose place it takes.
    let mut moves: Vec<_> = (0..accesses.len()).map(|index| (index, index)).collect();
    for (members, _) in &groups {
        let target = members[if accesses[members[0]].is_store { members.len() - 1 } else { 0 }];
        members.iter().for_each(|&member| moves[member] = (members[0], target));
    }
    let (mut hazards, mut runs) = (Vec::<Hazard>::new(), HashMap::new());
    for (members, run) in groups {
        let Some(found) = find_hazards(region, &accesses, &moves, &members) else { continue };
        let is_checkable = |hazard: &Hazard| {
            is_known_early.is_some_and(|is_known| is_known(hazard.from) && is_known(hazard.to))
        };
        if found.iter().all(is_checkable) && hazards.len() + found.len() <= MAX_HAZARDS {
            found.into_iter().for_each(|hazard| include(&mut hazards, hazard));
            runs.insert(accesses[moves[members[0]].1].place, run);
        }
    }
    Formed { steps: mover.arrange(runs), hazards }
}

fn accesses(region: Region, steps: &[Step]) -> Vec<Access> {
    let (mut accesses, mut epoch, mut last_volatile) = (Vec::new(), 0, None);
    for (place, step) in steps.iter().enumerate() {
        let &Step::One(instruction) = step else { continue };
        if instruction.memory_access().is_some() {
            // Volatile loads, or stores, that follow each other are one wide access to a GPU.
            let volatile = instruction.opcode().filter(|_| instruction.is_volatile());
            epoch += usize::from(std::mem::replace(&mut last_volatile, volatile) != volatile);
        }
        match instruction.memory_access().filter(|_| !instruction.is_atomic()) {
            Some(_) if region.slot(instruction).is_some() => {}
            Some((pointer, ty)) => accesses.push(Access {
                instruction,
                pointer,
                address: Address::of(pointer),
                size: ty.size() as i64,
                is_store: instruction.is(Opcode::LLVMStore),
                place,
                epoch,
            }),
            None => epoch += usize::from(!instruction.only_reads()),
        }
    }
    accesses
}

/// The runs that there would be if nothing were in their way, each with its accesses in order.
fn candidates(region: Region, accesses: &[Access]) -> Vec<(Vec<usize>, Run)> {
    let mut open = HashMap::<(&Terms, i64, bool, usize), usize>::new();
    let mut families = Vec::<Vec<usize>>::new();
    for (index, access) in accesses.iter().enumerate() {
        if !region.analysis.gains_from_run(access.instruction) {
            continue;
        }
        let key = (&access.address.terms, access.size, access.is_store, access.epoch);
        let has_room = |&family: &usize| {
            let is_repeated = |&it: &usize| accesses[it].address.offset == access.address.offset;
            !families[family].iter().rev().take(MAX_SPAN).any(is_repeated)
        };
        let family = open.get(&key).copied().filter(has_room).unwrap_or(families.len());
        families.resize(families.len().max(family + 1), Vec::new());
        families[family].push(index);
        open.insert(key, family);
    }

    let mut runs = Vec::new();
    for mut family in families {
        family.sort_by_key(|&it| accesses[it].address.offset);
        let offset = |index: usize| accesses[index].address.offset;
        let Access { size, is_store, .. } = accesses[family[0]];
        let is_next = |&low: &usize, &high: &usize| {
            let gap = offset(high).wrapping_sub(offset(low)).wrapping_sub(size);
            (0..=if is_store { 0 } else { MAX_GAP }).contains(&gap) && gap % size == 0
        };
        for chain in family.chunk_by(is_next) {
            let line = |index: usize| offset(index).wrapping_sub(offset(chain[0])) / Run::MAX_BYTES;
            runs.extend(
                chain.chunk_by(|&a, &b| line(a) == line(b)).filter_map(|it| run_of(accesses, it)),
            );
        }
    }
    runs.sort_by_key(|(members, _)| members[0]);
    runs
}

fn run_of(accesses: &[Access], by_address: &[usize]) -> Option<(Vec<usize>, Run)> {
    let mut in_order = by_address.to_vec();
    in_order.sort_unstable();
    let &[first, .., last] = &in_order[..] else { return None };
    let anchor = Some(&accesses[first]).filter(|_| last - first < MAX_SPAN)?;
    let mut run = Run { anchor: anchor.instruction, members: Vec::new(), assumptions: Vec::new() };
    for access in by_address.iter().map(|&it| &accesses[it]) {
        let distance = access.address.offset.wrapping_sub(anchor.address.offset);
        run.members.push((distance, access.instruction));
        run.assumptions.extend(anchor.address.assumptions_to(&access.address)?);
    }
    Some((in_order, run))
}

/// What has to be checked for a run to form, whichever others do. `None` if it is sure to be wrong.
fn find_hazards(
    region: Region,
    accesses: &[Access],
    moves: &[(usize, usize)],
    members: &[usize],
) -> Option<Vec<Hazard>> {
    let mut hazards = Vec::new();
    for &member in members {
        let (leader, target) = moves[member];
        let nearby = target.saturating_sub(2 * MAX_SPAN)..accesses.len().min(target + 2 * MAX_SPAN);
        for other in nearby.filter(|&other| moves[other].0 != leader) {
            let (own, access) = (&accesses[member], &accesses[other]);
            let is_passed = |place: usize| (other < member) != (place < target);
            if !(own.is_store || access.is_store)
                || !(is_passed(other) || is_passed(moves[other].1))
                || !may_conflict(own.pointer, access.pointer)
            {
                continue;
            }
            let distance =
                |from: &Access, to: &Access| to.address.offset.wrapping_sub(from.address.offset);
            if own.address.terms == access.address.terms {
                let apart = i64::from(distance(own, access) as i32);
                if -access.size < apart && apart < own.size {
                    return None;
                }
                continue;
            }
            let (from, to) = (&accesses[leader], &accesses[moves[other].0]);
            let centre = distance(from, own) - distance(to, access);
            let is_uniform = |value| region.analysis.shape(value).is_uniform();
            let hazard = Hazard {
                from: from.pointer,
                to: to.pointer,
                overlaps: centre + 1 - access.size..centre + own.size,
                is_uniform: from.address.differs_by(&to.address, &is_uniform),
            };
            include(&mut hazards, hazard);
        }
    }
    Some(hazards)
}

fn include(hazards: &mut Vec<Hazard>, new: Hazard) {
    let Range { start, end } = new.overlaps;
    for known in hazards.iter_mut() {
        let more = match (known.from, known.to) {
            pair if pair == (new.from, new.to) => start..end,
            pair if pair == (new.to, new.from) => 1 - end..1 - start,
            _ => continue,
        };
        known.overlaps = known.overlaps.start.min(more.start)..known.overlaps.end.max(more.end);
        return;
    }
    hazards.push(new);
}

struct Mover<'a> {
    steps: &'a [Step],
    places: HashMap<Value, usize>,
}

impl Mover<'_> {
    /// The steps from `place` on that `value` needs, in order.
    fn needed_from(&self, value: Value, place: usize) -> Vec<usize> {
        let (mut needed, mut work) = (HashSet::new(), vec![value]);
        while let Some(value) = work.pop() {
            let own = self.places.get(&value).filter(|&&own| own >= place && needed.insert(own));
            work.extend(own.into_iter().flat_map(|&own| self.steps[own].operands()));
        }
        let mut needed = Vec::from_iter(needed);
        needed.sort_unstable();
        needed
    }

    fn can_precede(&self, value: Value, place: usize) -> bool {
        let mut needed = self.needed_from(value, place).into_iter();
        needed.all(|own| self.steps[own].instructions()[0].is_arithmetic())
    }

    /// `runs` has each at its place.
    fn arrange(&self, mut runs: HashMap<usize, Run>) -> Vec<Step> {
        let members = runs.values().flat_map(|run| &run.members);
        let mut taken: HashSet<_> = members.map(|(_, member)| self.places[member]).collect();
        let mut steps = Vec::new();
        for (place, step) in self.steps.iter().enumerate() {
            let Some(run) = runs.remove(&place) else {
                steps.extend(taken.insert(place).then(|| step.clone()));
                continue;
            };
            for (_, load) in run.members.iter().filter(|_| run.anchor.is(Opcode::LLVMLoad)) {
                let early = self.needed_from(load.operand(0), place).into_iter();
                steps.extend(early.filter(|&it| taken.insert(it)).map(|it| self.steps[it].clone()));
            }
            steps.push(Step::Run(run));
        }
        steps
    }
}
