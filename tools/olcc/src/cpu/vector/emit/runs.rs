//! Chooses how to emit a run: as a [`Transfer`] straight from or to memory where its addresses are as expected,
//! or else by way of a [`Relay`].

use std::ops::Range;

use super::Emitter;
use super::elementwise::Records;
use super::geometry::Geometry;
use super::mask::Mask;
use super::relay::Relay;
use super::spacing::Spacing;
use super::transfer::Transfer;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Value};

impl Emitter<'_> {
    pub fn run(&self, run: &Run, mask: Mask) {
        let layout = self.layout(run, mask);
        let is_spread_out =
            layout.as_ref().is_some_and(|(_, geometry)| !geometry.shares_pieces(run));
        if is_spread_out && self.analysis.is_scattered(run.anchor) {
            let is_load = run.anchor.is(Opcode::LLVMLoad);
            let operation = if is_load { SlowOperation::Gather } else { SlowOperation::Scatter };
            self.remark(run.anchor, operation);
        }
        self.move_run(run, layout, mask)
    }

    /// Emits a lone access, which is neither uniform nor consecutive, if it is better off as a run.
    pub fn as_run(&self, access: Value, mask: Mask) -> Option<()> {
        let run = Run::of_one(Some(access).filter(|&it| self.analysis.gains_from_run(it))?);
        let layout =
            self.layout(&run, mask).filter(|(_, geometry)| geometry.shares_pieces(&run))?;
        self.move_run(&run, Some(layout), mask);
        Some(())
    }

    /// There is none if some lanes are off, and masked accesses cannot move the run or would gain nothing.
    fn layout(&self, run: &Run, mask: Mask) -> Option<(Spacing, Geometry)> {
        let spacing = self.spacing(run, mask)?;
        let geometry =
            Geometry::new(run, spacing.weights(self.tile.columns), self.frame.isa, self.tile);
        let allows_mask = || {
            self.has_masked_moves(geometry.element)
                && geometry.shares_pieces(run)
                && (run.anchor.is(Opcode::LLVMLoad) || geometry.keeps_lanes_apart())
        };
        (mask.is_full() || allows_mask()).then_some((spacing, geometry))
    }

    fn move_run(&self, run: &Run, layout: Option<(Spacing, Geometry)>, mask: Mask) {
        let relay = Relay::new(self, run, mask);
        let direct = layout.map(|(spacing, geometry)| {
            let (leaders, holds) = self.leaders(run, &spacing, mask);
            let holds = self.b.and(holds, self.all_hold(&run.assumptions, mask));
            (Transfer { e: self, run, geometry, leaders, mask }, holds)
        });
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
        let (field, count) =
            (frame.wide_type(transfer.geometry.element), transfer.geometry.fields_of_lane());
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
