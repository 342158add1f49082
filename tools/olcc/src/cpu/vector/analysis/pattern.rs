//! Finds how an address is made from the bits of the lane's number.
//!
//! Tuned kernels take their id apart, as in `row = t / 4` and `column = t % 4 * 8`. Such an address has
//! no stride, but each bit of the lane's number still adds a fixed amount to it, the bit's *weight*.

use std::array::from_fn;
use std::collections::HashMap;

use offload_kernel_abi::Tile;

use super::address::{Assumption, is_local, signedness};
use super::plan::exact_quotient;
use super::{Analysis, Scope, Spread};
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Type, Value};

const MAX_DEPTH: u32 = 12;
/// Weights stay far below the range of an index.
const MAX_WEIGHT: u64 = 1 << 24;
/// The bits in the number of a lane of the largest tile.
const LANE_BITS: usize = 7;

/// For each bit of the lane's number, what it adds, if that is known.
pub type Weights = [Option<i64>; LANE_BITS];

/// The weights of an address in a tile whose lanes are all on, and what they rest on.
#[derive(Default)]
pub struct Pattern {
    pub weights: Weights,
    pub assumptions: Vec<Assumption>,
    /// Whether the width of the group has to be a multiple of the tile's.
    pub needs_exact_fit: bool,
}

/// How one value varies.
#[derive(Clone, Copy)]
struct Variation {
    weights: Weights,
    /// Whether each weight that is not zero is a bit of the value, which equals the lane's bit.
    is_bitwise: bool,
    /// Whether that is so only if the tile fits the group exactly.
    needs_exact_fit: bool,
}

struct Search<'a> {
    analysis: &'a Analysis,
    tile: Tile,
    is_local: bool,
    known: HashMap<Value, Variation>,
    pattern: Pattern,
}

impl Analysis {
    pub fn pattern(&self, address: Value) -> Pattern {
        let Scope::Tile(tile) = self.scope else { return Pattern::default() };
        let mut search = Search {
            analysis: self,
            tile,
            is_local: is_local(address),
            known: HashMap::new(),
            pattern: Pattern::default(),
        };
        Pattern { weights: search.variation(address, MAX_DEPTH).weights, ..search.pattern }
    }
}

/// The weights of a value that is linear in a tile with so many `columns`.
pub fn linear_weights(stride: i64, by_row: bool, columns: u32) -> Weights {
    from_fn(|bit| if 1 << bit < columns { Some(stride << bit) } else { (!by_row).then_some(0) })
}

fn sum(terms: &[(Weights, i64)]) -> Weights {
    let add = |total: i64, weight: i64, factor| total.checked_add(weight.checked_mul(factor)?);
    from_fn(|bit| {
        let total = terms.iter().try_fold(0, |total, (it, factor)| add(total, it[bit]?, *factor));
        total.filter(|total| total.unsigned_abs() < MAX_WEIGHT)
    })
}

impl Search<'_> {
    fn variation(&mut self, value: Value, depth: u32) -> Variation {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let shape = self.analysis.shape(value);
        let Some(stride) = shape.stride() else {
            let found = depth.checked_sub(1).and_then(|depth| self.derive(value, depth));
            return *self.known.entry(value).or_insert(found.unwrap_or(linear(Weights::default())));
        };
        let weights = sum(&[(linear_weights(stride, shape.is_by_row(), self.tile.columns), 1)]);
        // A shape does not say how the rows differ, or which bits a shift has moved the lane's to.
        if shape.is_by_row() || stride > 1 && value.is(Opcode::LLVMShl) {
            let found = depth.checked_sub(1).and_then(|depth| self.derive(value, depth));
            let is_better = |it: &Variation| {
                (0..LANE_BITS).all(|bit| weights[bit].is_none_or(|w| it.weights[bit] == Some(w)))
            };
            if let Some(found) = found.filter(is_better) {
                return *self.known.entry(value).or_insert(found);
            }
        }
        let is_bitwise = stride == 1 && self.analysis.is_aligned(value, true);
        let needs_exact_fit = is_bitwise && !self.analysis.is_aligned(value, false);
        Variation { weights, is_bitwise, needs_exact_fit }
    }

    fn derive(&mut self, value: Value, depth: u32) -> Option<Variation> {
        use Opcode::*;
        if Primitive::ThreadId(1).is_called_by(value) && self.tile.rows > 1 {
            let row = |bit: usize| (1 << bit) / self.tile.columns % self.tile.rows;
            return Some(Variation {
                is_bitwise: true,
                ..linear(from_fn(|bit| Some(row(bit).into())))
            });
        }
        if let Some(spread) = Spread::of(value) {
            let (owners, field_bits) = (self.variation(spread.value, depth), spread.fields.ilog2());
            return Some(linear(from_fn(|bit| match bit.checked_sub(field_bits as usize) {
                None => Some(spread.step << bit),
                Some(lower) => {
                    owners.weights[if 1 << bit < self.tile.columns { lower } else { bit }]
                }
            })));
        }
        let opcode = value.opcode().filter(|_| value.ty().is_int() || value.ty().is_pointer())?;
        let is_formula = value.is_binary()
            || value.is_cast()
            || value.is_clamp()
            || matches!(opcode, LLVMGetElementPtr | LLVMSelect | LLVMICmp)
            || opcode == LLVMLoad && value.only_reads() && !value.operand(0).is_global()
            || opcode == LLVMPHI && value.incoming().len() == 1 && !self.analysis.is_blended(value);
        let operands = Some(value.operands()).filter(|_| is_formula)?;
        let parts: Vec<_> = operands.iter().map(|&it| self.variation(it, depth)).collect();
        let constant = operands.get(1).and_then(|operand| operand.as_int());
        let shift = constant.filter(|shift| (0..24).contains(shift));
        let (first, second) = (parts[0], parts[parts.len().min(2) - 1]);
        let is_wide = |value: Value| (32..=64).contains(&value.ty().bits());
        Some(match (opcode, constant, shift) {
            (LLVMPHI | LLVMAddrSpaceCast, ..) => first,
            _ if !is_wide(value) || !is_wide(operands[0]) => dependence(&parts),
            (LLVMTrunc, ..) => first,
            (LLVMZExt | LLVMSExt, ..) => {
                self.assume_no_wrap(value, first);
                first
            }
            (LLVMAnd, Some(kept), _) if first.is_bitwise => self.take_apart(first, |it| it & kept),
            (LLVMLShr | LLVMAShr, _, Some(shift)) if first.is_bitwise => {
                self.take_apart(first, |it| it >> shift)
            }
            (LLVMSDiv | LLVMSRem, Some(divisor), _)
                if first.is_bitwise
                    && divisor > 0
                    && divisor.count_ones() == 1
                    && value.ty().bits() == 32 =>
            {
                // It is a shift or a mask only if the sign is clear.
                self.assume_no_sign(operands[0]);
                self.take_apart(
                    first,
                    |it| if opcode == LLVMSDiv { it / divisor } else { it % divisor },
                )
            }
            _ if value.ty().bits() == 32 && has_exact_quotient(value, first) => {
                self.assume_no_sign(operands[0]);
                linear(first.weights.map(|weight| exact_quotient(value, weight?)))
            }
            (LLVMShl, _, Some(shift)) => {
                Variation { weights: sum(&[(first.weights, 1 << shift)]), ..first }
            }
            (LLVMOr, ..) if value.is_disjoint_or() => Variation {
                weights: sum(&[(first.weights, 1), (second.weights, 1)]),
                is_bitwise: parts.iter().all(|part| part.is_bitwise || !has_weights(part)),
                needs_exact_fit: first.needs_exact_fit || second.needs_exact_fit,
            },
            (LLVMAdd, ..) => linear(sum(&[(first.weights, 1), (second.weights, 1)])),
            (LLVMSub, ..) => linear(sum(&[(first.weights, 1), (second.weights, -1)])),
            (LLVMMul, Some(factor), _) => linear(sum(&[(first.weights, factor)])),
            (LLVMGetElementPtr, ..) => {
                let indices = value.address_terms().1;
                if indices.iter().any(|(index, _)| index.ty() != Type::int(64)) {
                    return Some(dependence(&parts));
                }
                let scaled = |(index, scale)| (self.variation(index, depth).weights, scale);
                linear(sum(&Vec::from_iter(
                    indices.into_iter().map(scaled).chain([(first.weights, 1)]),
                )))
            }
            _ => dependence(&parts),
        })
    }

    /// For an operation that does `change` to each bit of a bitwise value.
    fn take_apart(&mut self, whole: Variation, change: impl Fn(i64) -> i64) -> Variation {
        self.pattern.needs_exact_fit |= whole.needs_exact_fit;
        Variation { weights: whole.weights.map(|weight| weight.map(&change)), ..whole }
    }

    /// For an `index` of 32 bits.
    fn assume_no_sign(&mut self, index: Value) {
        self.pattern.assumptions.push(Assumption { index, signed: false, step: 1 << 31 });
    }

    fn assume_no_wrap(&mut self, extension: Value, variation: Variation) {
        let index = extension.operand(0);
        let may_wrap = |&signed: &bool| !self.is_local && !self.is_exact(index, signed, MAX_DEPTH);
        if let Some(signed) = signedness(extension).filter(may_wrap) {
            let step = variation.weights.iter().flatten().map(|weight| weight.abs()).sum();
            self.pattern.assumptions.push(Assumption { index, signed, step });
        }
    }

    /// Whether the weights of `index` hold without wrapping around.
    fn is_exact(&self, index: Value, signed: bool, depth: u32) -> bool {
        let Some(variation) = self.known.get(&index) else {
            return self.analysis.extends_exactly(index, signed, depth);
        };
        let has_plain_factor =
            || !index.is(Opcode::LLVMMul) || index.operand(1).as_int().is_none_or(|it| it >= 0);
        variation.is_bitwise && !variation.needs_exact_fit
            || !has_weights(variation)
            || depth > 0
                && index.never_wraps(signed)
                && has_plain_factor()
                && index.operands().into_iter().all(|it| self.is_exact(it, signed, depth - 1))
    }
}

fn linear(weights: Weights) -> Variation {
    Variation { weights, is_bitwise: false, needs_exact_fit: false }
}

fn has_weights(variation: &Variation) -> bool {
    variation.weights.iter().flatten().any(|&weight| weight != 0)
}

/// Whether `value` divides some weight of its `dividend` that is not zero.
fn has_exact_quotient(value: Value, dividend: Variation) -> bool {
    dividend.weights.iter().flatten().any(|&it| it != 0 && exact_quotient(value, it).is_some())
}

/// For any other function of `operands`: a bit that changes none of them does not change it.
fn dependence(operands: &[Variation]) -> Variation {
    let is_idle = |bit: usize| operands.iter().all(|operand| operand.weights[bit] == Some(0));
    linear(from_fn(|bit| is_idle(bit).then_some(0)))
}
