//! Chooses how to emit a run: as a [`Transfer`] straight from or to memory where its addresses are as expected,
//! or else by way of a [`Relay`].

use std::ops::Range;

use super::Emitter;
use super::elementwise::Records;
use super::geometry::Geometry;
use super::lanes::Recipe;
use super::mask::Mask;
use super::relay::Relay;
use super::transfer::Transfer;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{Pattern, linear_weights};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Value};

/// With a longer stride, no piece serves two lanes.
const MAX_RECORD_STRIDE: i64 = 64;

/// What the lanes' addresses are taken to be.
enum Spacing {
    /// The stride of their plan, unless their pattern says more.
    Strided {
        stride: i64,
        by_row: bool,
    },
    Patterned(Pattern),
}

impl Emitter<'_> {
    pub fn run(&self, run: &Run, mask: Mask) {
        let spacing = self.spacing(run.address());
        let geometry = self.geometry(run, &spacing);
        if mask.is_full() && self.analysis.is_scattered(run.anchor) && !geometry.shares_pieces(run)
        {
            let is_load = run.anchor.is(Opcode::LLVMLoad);
            let operation = if is_load { SlowOperation::Gather } else { SlowOperation::Scatter };
            self.remark(run.anchor, operation);
        }
        let is_direct = mask.is_full() || self.allows_mask(run, &spacing, &geometry);
        self.move_run(run, is_direct.then(|| self.direct(run, spacing, geometry, mask)), mask)
    }

    /// Emits a lone access, which is neither uniform nor consecutive, if it is better off as a run.
    pub fn as_run(&self, access: Value, mask: Mask) -> Option<()> {
        let run = Run::of_one(Some(access).filter(|&it| self.analysis.gains_from_run(it))?);
        let spacing = self.spacing(run.address());
        let geometry = self.geometry(&run, &spacing);
        let gains = match mask.is_full() {
            true => geometry.shares_pieces(&run),
            false => self.allows_mask(&run, &spacing, &geometry),
        };
        gains.then(|| self.move_run(&run, Some(self.direct(&run, spacing, geometry, mask)), mask))
    }

    fn spacing(&self, address: Value) -> Spacing {
        let pattern = self.analysis.pattern(address);
        let is_known =
            pattern.weights[..self.tile.columns.ilog2() as usize].iter().all(Option::is_some);
        let plan = self.analysis.plan(address).filter(|plan| !(plan.is_doubtful && is_known));
        match plan.map(|plan| (plan.strides[&address], plan.by_row)) {
            Some((stride, by_row)) if stride.abs() <= MAX_RECORD_STRIDE => {
                Spacing::Strided { stride, by_row }
            }
            _ => Spacing::Patterned(pattern),
        }
    }

    fn geometry(&self, run: &Run, spacing: &Spacing) -> Geometry {
        let weights = match *spacing {
            Spacing::Strided { stride, by_row } => {
                linear_weights(stride, by_row, self.tile.columns)
            }
            Spacing::Patterned(ref pattern) => pattern.weights,
        };
        Geometry::new(run, weights, self.frame.isa, self.tile)
    }

    /// Whether masked accesses can move the run, and gain by it. A pattern will not do, since it takes
    /// addresses from lanes that may be off.
    fn allows_mask(&self, run: &Run, spacing: &Spacing, geometry: &Geometry) -> bool {
        matches!(spacing, Spacing::Strided { .. })
            && self.has_masked_moves(geometry.element)
            && geometry.shares_pieces(run)
            && (run.anchor.is(Opcode::LLVMLoad) || geometry.keeps_lanes_apart())
    }

    /// The transfer straight from or to memory, and the condition under which it is right.
    fn direct<'a>(
        &'a self,
        run: &'a Run,
        spacing: Spacing,
        geometry: Geometry,
        mask: Mask,
    ) -> (Transfer<'a>, Value) {
        let (b, frame, address) = (self.b, self.frame, run.address());
        let (addresses, holds) = match spacing {
            Spacing::Strided { .. } => {
                let guess = self.guess(address, mask, |_| true).expect("it has a plan");
                (Recipe::new(frame, address.ty(), guess.addresses), guess.holds)
            }
            Spacing::Patterned(pattern) => {
                let mut holds = self.all_hold(&pattern.assumptions, mask);
                if pattern.needs_exact_fit {
                    let spare = b.and(frame.group[0], Value::i32(self.tile.columns - 1));
                    holds = b.and(holds, b.not(b.non_zero(spare)));
                }
                (self.recipe(address), holds)
            }
        };
        let holds = b.and(holds, self.all_hold(&run.assumptions, mask));
        (Transfer { e: self, run, geometry, addresses, mask }, holds)
    }

    fn move_run(&self, run: &Run, direct: Option<(Transfer, Value)>, mask: Mask) {
        let relay = Relay::new(self, run, mask);
        let (transfer, holds) = match &direct {
            Some((transfer, holds)) => (transfer, *holds),
            None => (&relay.transfer, Value::bool(false)),
        };
        if run.anchor.is(Opcode::LLVMLoad) {
            return self.load_run(transfer, holds, &relay);
        }
        // Both ways take the same form of the values, or else both forms would be computed.
        let is_whole = transfer.records().contains(&(0..run.members.len()));
        let elements = is_whole.then(|| self.elementwise(&run.accesses())).flatten();
        let fields = transfer.join();
        let store = |transfer: &Transfer| match elements {
            Some(elements) => transfer.store_records(elements),
            None => transfer.store(&fields),
        };
        let indirectly = || {
            store(&relay.transfer);
            relay.copy();
        };
        self.b.usually(holds, || store(transfer), indirectly)
    }

    /// Loads each field, and also the records in the order of memory. LLVM drops the form that is not used.
    fn load_run(&self, transfer: &Transfer, holds: Value, relay: &Relay) {
        let (b, frame) = (self.b, self.frame);
        let (loads, records) = (transfer.run.accesses(), transfer.records());
        let whole =
            |record: &Range<usize>| transfer.bits().vector(record.len() as u32 * self.tile.lanes());
        let (field, count) = (frame.wide_type(transfer.geometry.element), transfer.geometry.fields_of_lane());
        let types = std::iter::repeat_n(field, count).chain(records.iter().map(whole));
        let results: Vec<_> = types.map(|ty| b.variable(ty)).collect();
        let load = |transfer: &Transfer| {
            let elements = records.iter().map(|record| transfer.load_records(record.clone()));
            let vectors = transfer.load().into_iter().chain(elements);
            results.iter().zip(vectors).for_each(|(&it, vector)| b.set(it, vector));
        };
        let indirectly = || {
            relay.copy();
            load(&relay.transfer);
        };
        b.usually(holds, || load(transfer), indirectly);
        let fields: Vec<_> = results[..count].iter().map(|&it| b.get(it)).collect();
        for (&load, vector) in loads.iter().zip(transfer.split(&fields)) {
            self.define(load, Wide::Varying(vector));
        }
        for (record, &result) in records.into_iter().zip(&results[count..]) {
            let (first, loads) = (loads[record.start], loads[record].to_vec());
            self.records.borrow_mut().insert(first, Records { loads, elements: b.get(result) });
        }
    }
}
