//! Starts to fetch memory that the processor would not foresee. A wrong guess at an address does no harm here,
//! so nothing checks it.

use super::Emitter;
use super::mask::Mask;
use super::wide::Wide;
use crate::SlowOperation;
use crate::cpu::vector::analysis::{CACHE_LINE, is_local};
use crate::cpu::vector::schedule::Run;
use crate::ir::{Opcode, Type, Value};

/// The processor takes a longer row for a stream, and fetches it ahead itself.
const LONGEST_ROW: i64 = 256;
/// In a shorter region, it reaches the next tile's loads while it is still at work on this one.
const LONG_REGION: usize = 200;

/// The levels of cache, as LLVM numbers them.
#[derive(Clone, Copy)]
enum Cache {
    First = 3,
    Second = 2,
}

impl Emitter<'_> {
    /// For a later iteration, as a `call` of the primitive asks.
    pub fn prefetch_iteration(&self, call: Value, mask: Mask) {
        let (address, distance, cfg) = (call.operand(0), call.operand(1), &self.analysis.cfg);
        // Turns make long rows of it, and so do interleaved groups where a barrier has cut the loop.
        let is_cut = cfg.node(call.block()).is_some_and(|node| cfg.loop_of[node].is_none());
        if call.operand(2).is_zero() && !(is_cut && self.frame.interleaves_groups) {
            self.remark_on_address(address, SlowOperation::Jump);
        }
        let is_short =
            |stride| (1..=LONGEST_ROW).contains(&(stride * i64::from(self.tile.columns)));
        if let Some(guess) = self.guess(address, mask, is_short)
            && self.shape(distance).stride().is_some()
        {
            self.prefetch(&guess.addresses, self.scalar(distance), Cache::Second);
        }
    }

    /// For the next tile, whose records probably follow those at `addresses`.
    pub fn prefetch_tile(&self, run: &Run, addresses: &Wide) {
        let Wide::Linear { stride, .. } = *addresses else { unreachable!("they are linear") };
        if run.anchor.is(Opcode::LLVMLoad)
            && run.members.len() > 1
            && !is_local(run.address())
            && self.analysis.instructions().nth(LONG_REGION).is_some()
        {
            self.prefetch(
                addresses,
                Value::i64(stride * i64::from(self.tile.columns)),
                Cache::First,
            );
        }
    }

    fn prefetch(&self, addresses: &Wide, distance: Value, cache: Cache) {
        let Wide::Linear { ref starts, stride } = *addresses else {
            unreachable!("they are linear")
        };
        let b = self.b;
        for &start in starts {
            for offset in (0..stride * i64::from(self.tile.columns)).step_by(CACHE_LINE as usize) {
                let line = b.offset(b.index(Type::int(8), start, distance), offset);
                // For reading, and as data.
                let arguments = [line, Value::i32(0), Value::i32(cache as u32), Value::i32(1)];
                b.intrinsic("prefetch", &[line.ty()], &arguments);
            }
        }
    }
}
