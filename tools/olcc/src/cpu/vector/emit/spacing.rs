//! Decides what the addresses of a run are taken to be, and emits the test of that.

use super::Emitter;
use super::lanes::Recipe;
use super::mask::Mask;
use crate::cpu::vector::analysis::{Pattern, Spread, Weights, linear_weights};
use crate::cpu::vector::schedule::Run;
use crate::ir::Value;

/// With a longer stride, no piece serves two lanes.
const MAX_STRIDE: i64 = 64;
/// The fewest lanes of a segment that is worth finding. Short rows are likeliest to be multiples of it.
const MIN_SEGMENT: u32 = 4;

pub enum Spacing {
    /// Each row of the tile has the stride of the plan.
    Rows { stride: i64, by_row: bool },
    /// So many `lanes` at a time have the `stride`. Without a `pattern` that says so, the addresses are compared.
    Segments { stride: i64, lanes: u32, pattern: Option<Pattern> },
    /// For a tile whose lanes are all on, since it takes an address from any.
    Pattern(Pattern),
}

/// Gives the anchor's address in the first lane of a segment.
pub type Leaders<'a> = Box<dyn Fn(u32) -> Value + 'a>;

impl Spacing {
    pub fn weights(&self, columns: u32) -> Weights {
        match *self {
            Self::Rows { stride, by_row } => linear_weights(stride, by_row, columns),
            Self::Segments { stride, lanes, .. } => linear_weights(stride, true, lanes),
            Self::Pattern(ref pattern) => pattern.weights,
        }
    }
}

impl Emitter<'_> {
    pub fn spacing(&self, run: &Run, mask: Mask) -> Option<Spacing> {
        let (address, bytes) = (run.address(), run.bytes());
        let (pattern, plan) = (self.analysis.pattern(address), self.analysis.plan(address));
        let columns = &pattern.weights[..self.tile.columns.ilog2() as usize];
        let is_doubtful = plan.as_ref().is_none_or(|plan| plan.is_doubtful);
        let plan = plan.filter(|_| !(is_doubtful && columns.iter().all(Option::is_some)));
        let rows = plan.map(|plan| (plan.strides[&address], plan.by_row));
        let rows = rows.filter(|(stride, _)| stride.abs() <= MAX_STRIDE);

        if mask.is_full()
            && is_doubtful
            && columns[0].is_none()
            && run.members.len() > 1
            && 2 * bytes <= MAX_STRIDE
            && self.analysis.trend(address) == Some(bytes)
        {
            return Some(Spacing::Segments { stride: bytes, lanes: MIN_SEGMENT, pattern: None });
        } else if let Some((stride, by_row)) = rows {
            return Some(Spacing::Rows { stride, by_row });
        } else if mask.is_full() {
            return Some(Spacing::Pattern(pattern));
        }
        // The mask of a spread load is that of other lanes.
        let stride =
            columns[0].filter(|it| it.abs() <= MAX_STRIDE && Spread::of(address).is_none())?;
        let lanes = 1
            << columns.iter().zip(0..).take_while(|&(&it, bit)| it == Some(stride << bit)).count();
        (lanes >= MIN_SEGMENT).then_some(Spacing::Segments {
            stride,
            lanes,
            pattern: Some(pattern),
        })
    }

    /// The addresses that `spacing` needs, and whether it holds in the lanes of `mask`.
    pub fn leaders(&self, run: &Run, spacing: &Spacing, mask: Mask) -> (Leaders<'_>, Value) {
        let (frame, address) = (self.frame, run.address());
        match *spacing {
            Spacing::Rows { .. } => {
                let guess = self.guess(address, mask, |_| true).expect("it has a plan");
                self.prefetch_tile(run, &guess.addresses);
                (self.own_addresses(Recipe::new(frame, address.ty(), guess.addresses)), guess.holds)
            }
            Spacing::Segments { stride, lanes, pattern: None } => (
                self.own_addresses(self.recipe(address)),
                self.form_segments(address, stride, lanes),
            ),
            Spacing::Segments { stride, lanes, pattern: Some(ref pattern) } => {
                let addresses = self.recipe(address);
                let start =
                    move |leader| self.start_of_segment(&addresses, leader, stride, lanes, mask);
                (Box::new(start), self.keeps_pattern(pattern, mask))
            }
            Spacing::Pattern(ref pattern) => {
                (self.own_addresses(self.recipe(address)), self.keeps_pattern(pattern, mask))
            }
        }
    }

    pub fn own_addresses(&self, addresses: Recipe) -> Leaders<'_> {
        Box::new(move |lane| addresses.read(self.frame, Value::i32(lane)))
    }

    /// The `leader` may be off, so it counts back from the first lane that is on.
    fn start_of_segment(
        &self,
        addresses: &Recipe,
        leader: u32,
        stride: i64,
        lanes: u32,
        mask: Mask,
    ) -> Value {
        let (b, frame) = (self.b, self.frame);
        let on = frame.some_bits(mask.bits, leader, lanes);
        let first = b.select(b.non_zero(on), frame.first_lane(on), Value::i32(0));
        let start = frame.advance(
            addresses.read(frame, b.add_constant(first, leader.into())),
            -stride,
            first,
        );
        frame.safe_start(start, on)
    }

    fn keeps_pattern(&self, pattern: &Pattern, mask: Mask) -> Value {
        let (b, holds) = (self.b, self.all_hold(&pattern.assumptions, mask));
        if !pattern.needs_exact_fit {
            return holds;
        }
        b.and(
            holds,
            b.not(b.non_zero(b.and(self.frame.group[0], Value::i32(self.tile.columns - 1)))),
        )
    }

    fn form_segments(&self, address: Value, stride: i64, lanes: u32) -> Value {
        let (b, all, addresses) = (self.b, 0..self.tile.lanes(), self.address_bits(address));
        let steps = all.clone().map(|lane| Value::i64(stride * i64::from(lane % lanes)));
        let starts = b.sub(addresses, Value::vector(&Vec::from_iter(steps)));
        let agree = b.equal(starts, b.pick(addresses, all.map(|lane| lane - lane % lanes)));
        b.equal(self.frame.bits(agree), self.frame.full_mask().bits)
    }
}
