//! Chooses how to emit a run: as a [`Transfer`] where all lanes are on and its addresses are as expected, or
//! else one element at a time.

use std::collections::HashMap;
use std::ops::Range;

use super::Emitter;
use super::elementwise::Records;
use super::geometry::Geometry;
use super::lanes::{Buffer, Recipe};
use super::mask::Mask;
use super::transfer::Transfer;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{Pattern, linear_weights};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Value};

/// A lone access takes this path only if its pieces serve so many lanes each.
const LANES_PER_PIECE: usize = 2;
/// With a longer stride, no piece serves two lanes.
const MAX_RECORD_STRIDE: i64 = 64;

fn address_of(access: Value) -> Value {
    access.memory_access().expect("it is a load or a store").0
}

/// What the lanes' addresses are taken to be.
enum Spacing {
    /// The stride of their plan, unless their pattern says more.
    Strided(i64),
    Patterned(Pattern),
}

impl Emitter<'_> {
    pub fn run(&self, run: &Run, mask: Mask) {
        if mask.is_full() {
            return self.transfer(run, self.spacing(address_of(run.anchor)), mask);
        }
        let loaded = run.members.iter().zip(self.one_by_one(run, mask));
        loaded.for_each(|(&(_, load), vector)| self.define(load, Wide::Varying(vector)));
    }

    /// Emits a lone access, which is neither uniform nor consecutive, if it is better off as a run.
    pub fn as_run(&self, access: Value, mask: Mask) -> Option<()> {
        let access =
            Some(access).filter(|&it| mask.is_full() && self.analysis.gains_from_run(it))?;
        let (run, spacing) = (Run::of_one(access), self.spacing(address_of(access)));
        let weights = match &spacing {
            Spacing::Strided(stride) => linear_weights(*stride, true, self.tile.columns),
            Spacing::Patterned(pattern) => pattern.weights,
        };
        let geometry = Geometry::new(&run, weights, self.frame.isa, self.tile);
        let lanes = (geometry.lanes * geometry.rows) as usize;
        (geometry.pieces(access).len() * LANES_PER_PIECE <= lanes)
            .then(|| self.transfer(&run, spacing, mask))
    }

    fn spacing(&self, address: Value) -> Spacing {
        let pattern = self.analysis.pattern(address);
        let is_known =
            pattern.weights[..self.tile.columns.ilog2() as usize].iter().all(Option::is_some);
        let plan = self.analysis.plan(address).filter(|plan| !(plan.is_doubtful && is_known));
        match plan.map(|plan| plan.strides[&address]) {
            Some(stride) if stride.abs() <= MAX_RECORD_STRIDE => Spacing::Strided(stride),
            _ => Spacing::Patterned(pattern),
        }
    }

    /// Emits a run for a tile whose lanes are all on.
    fn transfer(&self, run: &Run, spacing: Spacing, mask: Mask) {
        let (b, frame, address) = (self.b, self.frame, address_of(run.anchor));
        let (weights, addresses, holds) = match spacing {
            Spacing::Strided(_) => {
                let guess = self.guess(address, mask, |_| true).expect("it has a plan");
                let Wide::Linear { ref starts, stride } = guess.addresses else {
                    unreachable!("it is linear")
                };
                let weights = linear_weights(stride, starts.len() > 1, self.tile.columns);
                (weights, Recipe::new(frame, address.ty(), guess.addresses), guess.holds)
            }
            Spacing::Patterned(pattern) => {
                let mut holds = self.all_hold(&pattern.assumptions, mask);
                if pattern.needs_exact_fit {
                    let spare = b.and(frame.group[0], Value::i32(self.tile.columns - 1));
                    holds = b.and(holds, b.not(b.non_zero(spare)));
                }
                (pattern.weights, self.recipe(address), holds)
            }
        };
        let geometry = Geometry::new(run, weights, frame.isa, self.tile);
        let is_load = run.anchor.is(Opcode::LLVMLoad);
        if self.analysis.is_scattered(run.anchor)
            && geometry.pieces(run.anchor).len() >= geometry.lanes as usize
        {
            self.remark(
                run.anchor,
                if is_load { SlowOperation::Gather } else { SlowOperation::Scatter },
            );
        }

        let transfer = Transfer { e: self, run, geometry, addresses };
        let holds = b.and(holds, self.all_hold(&run.assumptions, mask));
        let slowly = || self.one_by_one(run, Mask::partial(mask.bits));
        if !is_load {
            return b.usually(holds, || transfer.store(), || drop(slowly()));
        }
        // Each field, and then the records in the order of memory. LLVM drops the form that is not used.
        let (loads, records) = (run.accesses(), transfer.records());
        let whole =
            |record: &Range<usize>| transfer.bits().vector(record.len() as u32 * self.tile.lanes());
        let types =
            loads.iter().map(|load| frame.wide_type(load.ty())).chain(records.iter().map(whole));
        let results: Vec<_> = types.map(|ty| b.variable(ty)).collect();
        let keep = |fields: &[Value], elements: &dyn Fn(Range<usize>) -> Value| {
            let all = fields.iter().copied().chain(records.iter().cloned().map(elements));
            results.iter().zip(all).for_each(|(&it, vector)| b.set(it, vector));
        };
        b.usually(
            holds,
            || keep(&transfer.load(), &|record| transfer.load_records(record)),
            || {
                let fields = slowly();
                let bits = |&it: &Value| b.bitcast(it, frame.wide_type(transfer.bits()));
                keep(&fields, &|record| {
                    self.interleave(&Vec::from_iter(fields[record].iter().map(bits)))
                })
            },
        );
        for (&load, &result) in loads.iter().zip(&results) {
            self.define(load, Wide::Varying(b.get(result)));
        }
        for (record, &result) in records.into_iter().zip(&results[loads.len()..]) {
            let (first, loads) = (loads[record.start], loads[record].to_vec());
            self.records.borrow_mut().insert(first, Records { loads, elements: b.get(result) });
        }
    }

    /// The slow way: gathers, scatters, or one loop over the lanes. Returns what it loads.
    fn one_by_one(&self, run: &Run, mask: Mask) -> Vec<Value> {
        let (b, frame, ty) = (self.b, self.frame, run.member_type());
        let members = run.members.iter().map(|&(_, member)| member);
        if run.anchor.is(Opcode::LLVMLoad) && self.has_gather(ty) {
            return members.map(|load| self.gather(load, mask, false)).collect();
        } else if run.anchor.is(Opcode::LLVMStore) && self.has_scatter(ty) {
            members.for_each(|store| self.scatter(store, mask, false));
            return Vec::new();
        }
        let mut known = HashMap::new();
        let anchor = self.recipe_among(address_of(run.anchor), &mut known);
        let prepare = |&(distance, member): &(i64, Value)| {
            let own = (!run.assumptions.is_empty())
                .then(|| self.recipe_among(address_of(member), &mut known));
            let buffer = match member.is(Opcode::LLVMLoad) {
                true => Buffer::new(frame, member.ty()),
                false => {
                    Buffer::holding(frame, member.operand(0).ty(), self.vector(member.operand(0)))
                }
            };
            (distance, member, own, buffer)
        };
        let members: Vec<_> = run.members.iter().map(prepare).collect();
        frame.for_each_lane(mask, |lane| {
            let anchor = anchor.read(frame, lane);
            for (distance, member, own, buffer) in &members {
                let address = own
                    .as_ref()
                    .map_or_else(|| b.offset(anchor, *distance), |it| it.read(frame, lane));
                match member.is(Opcode::LLVMLoad) {
                    true => buffer.write(frame, lane, b.load(member.ty(), address).aligned(1)),
                    false => _ = b.store(buffer.read(frame, lane), address).aligned(1),
                }
            }
        });
        let loads = members.iter().filter(|(_, member, ..)| member.is(Opcode::LLVMLoad));
        loads.map(|(.., buffer)| buffer.vector(frame)).collect()
    }
}
