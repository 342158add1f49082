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
use crate::ir::{Opcode, Type, Value};

/// With more bytes, an access for each lane is not worth a remark.
const SHORT_RUN: i64 = 16;

impl Emitter<'_> {
    pub fn run(&self, run: &Run, mask: Mask) {
        let layout = self.layout(run, mask);
        let is_spread_out =
            layout.as_ref().is_some_and(|(_, geometry)| !geometry.shares_pieces(run));
        if is_spread_out && run.bytes() <= SHORT_RUN && self.analysis.is_scattered(run.anchor) {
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
        let (b, relay) = (self.b, Relay::new(self, run, mask));
        let Some((spacing, geometry)) = layout else {
            let route = Route {
                transfer: &relay.transfer,
                holds: Value::bool(false),
                relay: &relay,
                is_shared: true,
            };
            return self.take_route(route);
        };
        let (mut leaders, holds) = self.leaders(run, &spacing, mask);
        let holds = b.and(holds, self.all_hold(&run.assumptions, mask));
        let is_shared = geometry.is_part_of(&relay.transfer.geometry);
        if is_shared && holds != Value::bool(true) {
            let (in_memory, in_buffer) = (leaders, &relay.transfer.leaders);
            leaders = Box::new(move |lane| {
                let [yes, no] = [in_memory(lane), in_buffer(lane)]
                    .map(|it| b.cast_pointer(it, Type::pointer()));
                b.select(holds, yes, no)
            });
        }
        let transfer = &Transfer { e: self, run, geometry, leaders, mask };
        self.take_route(Route { transfer, holds, relay: &relay, is_shared })
    }

    fn take_route(&self, route: Route) {
        let (transfer, run) = (route.transfer, route.transfer.run);
        if run.anchor.is(Opcode::LLVMLoad) {
            return self.load_run(route);
        }
        // Both ways take the same form of the values, or else both forms would be computed.
        let is_whole = transfer.records().contains(&(0..run.members.len()));
        let elements = is_whole.then(|| self.elementwise(&run.accesses())).flatten();
        if elements.is_none() {
            self.remark_on_transposition(transfer);
        }
        let fields = transfer.join();
        route.emit(|transfer| match elements {
            Some(elements) => transfer.store_records(elements),
            None => transfer.store(&fields),
        })
    }

    /// Members that fill one word stay in their lane.
    fn remark_on_transposition(&self, transfer: &Transfer) {
        if transfer.geometry.fields.len() > 1 {
            self.remark_on_any(transfer.run.accesses(), SlowOperation::Transposition);
        }
    }

    /// Loads each field, and also the records in the order of memory. LLVM drops the form that is not used.
    fn load_run(&self, route: Route) {
        let (b, frame, transfer) = (self.b, self.frame, route.transfer);
        let (loads, records) = (transfer.run.accesses(), transfer.records());
        if records.is_empty() || !self.analysis.are_only_stored(loads.iter().copied().collect()) {
            self.remark_on_transposition(transfer);
        }
        let whole =
            |record: &Range<usize>| transfer.bits().vector(record.len() as u32 * self.tile.lanes());
        let (field, count) =
            (frame.wide_type(transfer.geometry.element), transfer.geometry.fields_of_lane());
        let types = std::iter::repeat_n(field, count).chain(records.iter().map(whole));
        let results: Vec<_> = types.map(|ty| b.variable(ty)).collect();
        route.emit(|transfer| {
            let elements = records.iter().map(|record| transfer.load_records(record.clone()));
            let vectors = transfer.load().into_iter().chain(elements);
            results.iter().zip(vectors).for_each(|(&it, vector)| b.set(it, vector));
        });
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

/// A run goes by `transfer` if that `holds`, and otherwise through the `relay`.
#[derive(Clone, Copy)]
struct Route<'a> {
    transfer: &'a Transfer<'a>,
    holds: Value,
    relay: &'a Relay<'a>,
    /// Whether `transfer` then turns to the relay's buffer, which saves a second copy of its shuffles.
    is_shared: bool,
}

impl Route<'_> {
    fn emit(self, by: impl Fn(&Transfer)) {
        let (b, is_load) = (self.transfer.e.b, self.transfer.run.anchor.is(Opcode::LLVMLoad));
        let around = |copy: &dyn Fn(), transfer| {
            if is_load {
                copy();
                by(transfer)
            } else {
                by(transfer);
                copy()
            }
        };
        match self.is_shared {
            true => around(&|| b.usually(self.holds, || {}, || self.relay.copy()), self.transfer),
            false => b.usually(
                self.holds,
                || by(self.transfer),
                || around(&|| self.relay.copy(), &self.relay.transfer),
            ),
        }
    }
}
