//! How a value varies across the lanes of a tile, and how each instruction passes that on.

use offload_kernel_abi::Layout;

use super::{Analysis, Scope};
use crate::cpu::primitive::Primitive;
use crate::ir::{Opcode, Predicate, Type, Value};

/// How far the questions below look into an expression.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not found yet.
    Unknown,
    /// Along a row, each lane has `stride` more than the one before, wrapping around as the type
    /// does. Only integers and pointers have a stride other than zero.
    Linear {
        stride: i64,
        /// Whether each row has a start of its own.
        by_row: bool,
    },
    Varying,
}

use Shape::{Linear, Unknown, Varying};

impl Shape {
    pub const UNIFORM: Self = Linear { stride: 0, by_row: false };

    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Linear { stride, .. } => Some(stride),
            _ => None,
        }
    }

    pub fn is_by_row(self) -> bool {
        matches!(self, Linear { by_row: true, .. })
    }

    /// The most precise shape that covers both.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Unknown, shape) | (shape, Unknown) => shape,
            (Linear { stride, by_row }, _) if other.stride() == Some(stride) => {
                Linear { stride, by_row: by_row || other.is_by_row() }
            }
            _ => Varying,
        }
    }
}

/// The stride of an instruction that is linear in its operands, given theirs.
///
/// Strides stay so far below the range of their type that a row wraps around at most once.
pub fn linear_stride(instruction: Value, stride_of: impl Fn(Value) -> Option<i64>) -> Option<i64> {
    use Opcode::*;
    let stride = |index| stride_of(instruction.operand(index));
    let constant = |index| instruction.operand(index).as_int();
    let ty = instruction.ty();
    let result = match instruction.opcode().filter(|_| ty.is_int() || ty.is_pointer())? {
        LLVMAdd => stride(0)?.checked_add(stride(1)?)?,
        LLVMOr if instruction.is_disjoint_or() => stride(0)?.checked_add(stride(1)?)?,
        LLVMSub => stride(0)?.checked_sub(stride(1)?)?,
        LLVMXor if constant(1) == Some(-1) => stride(0)?.checked_neg()?,
        LLVMMul => stride(0)?.checked_mul(constant(1)?)?,
        LLVMShl => stride(0)?.checked_mul(1 << constant(1).filter(|n| (0..48).contains(n))?)?,
        LLVMTrunc | LLVMAddrSpaceCast | LLVMFreeze => stride(0)?,
        LLVMPtrToInt | LLVMIntToPtr if instruction.operand(0).ty().bits() == ty.bits() => {
            stride(0)?
        }
        LLVMGetElementPtr => instruction.address_terms().1.into_iter().try_fold(
            stride(0)?,
            |sum, (index, scale)| {
                let stride = stride_of(index).filter(|&s| s == 0 || index.ty() == Type::int(64))?;
                sum.checked_add(stride.checked_mul(scale)?)
            },
        )?,
        _ => return None,
    };
    (ty.bits() <= 64 && result.unsigned_abs() < 1 << ty.bits().saturating_sub(8)).then_some(result)
}

impl Analysis {
    pub(super) fn instruction_shape(&self, instruction: Value) -> Shape {
        let operands = instruction.operands().into_iter().map(|operand| self.shape(operand));
        let shapes: Vec<_> = operands.collect();
        if shapes.contains(&Unknown) {
            return Unknown;
        }
        if let Some(primitive) = Primitive::called_by(instruction)
            && let Some(shape) = self.primitive_shape(primitive, instruction, &shapes)
        {
            return shape;
        }
        let by_row = shapes.iter().any(|shape| shape.is_by_row());
        if self.acts_per_thread(instruction, by_row) {
            return Varying;
        }
        let stride = if shapes.iter().all(|shape| shape.stride() == Some(0)) {
            Some(0)
        } else {
            linear_stride(instruction, |operand| self.shape(operand).stride())
                .or_else(|| self.special_stride(instruction))
        };
        stride.map_or(Varying, |stride| Linear { stride, by_row })
    }

    /// Whether the same operands may still give each thread a result of its own.
    fn acts_per_thread(&self, instruction: Value, by_row: bool) -> bool {
        match instruction.opcode() {
            Some(Opcode::LLVMLoad) if instruction.is_atomic() => by_row || !self.scope.is_tile(),
            Some(Opcode::LLVMLoad) => {
                !self.scope.is_tile()
                    && (instruction.is_volatile() || self.raced.contains(&instruction))
            }
            Some(Opcode::LLVMCall) => {
                let is_query = Primitive::called_by(instruction).is_some();
                let mut values = instruction.arguments().into_iter().chain([instruction]);
                let has_pointer = values.any(|value| value.ty().is_pointer());
                let reads_clock =
                    instruction.intrinsic().is_some_and(|name| name.ends_with("counter"));
                instruction.is_real_call() || !is_query && has_pointer || reads_clock
            }
            _ => instruction.is_atomic(),
        }
    }

    fn primitive_shape(
        &self,
        primitive: Primitive,
        call: Value,
        operands: &[Shape],
    ) -> Option<Shape> {
        use Primitive::*;
        if matches!(primitive, Zip | Unzip | Spread) {
            let only_repeats = super::Spread::of(call).is_some_and(|it| it.step == 0);
            let is_unchanged = only_repeats && operands[0].stride() == Some(0);
            return Some(if is_unchanged { operands[0] } else { Varying });
        }
        let Scope::Tile(tile) = self.scope else {
            let differs = matches!(
                primitive,
                ThreadId(_)
                    | GlobalX
                    | LaneId
                    | TileLane
                    | Private
                    | Staging
                    | Warp
                    | AnyLane
                    | First
                    | Greatest
            ) || self.scope == Scope::Strip
                && matches!(primitive, GroupId(0) | Shared | DynamicShared);
            return (differs || primitive == Check || primitive.is_lane_operation())
                .then_some(Varying);
        };
        let by_row = tile.rows > 1;
        match primitive {
            ThreadId(_) | GlobalX if tile.layout == Layout::Flat => Some(Varying),
            ThreadId(0) | GlobalX => Some(Linear { stride: 1, by_row: false }),
            ThreadId(1) => Some(Linear { stride: 0, by_row }),
            LaneId | TileLane => Some(Linear { stride: 1, by_row }),
            Check => Some(Varying),
            Ballot(_) | AnyLane | First | Greatest => Some(Shape::UNIFORM),
            Shuffle(_) => Some(if operands[1].is_uniform() { Shape::UNIFORM } else { Varying }),
            _ => None,
        }
    }

    /// The stride of an instruction that is linear only because of what is known of its operands.
    fn special_stride(&self, instruction: Value) -> Option<i64> {
        use Opcode::*;
        let Scope::Tile(tile) = self.scope else { return None };
        let (opcode, first) = (instruction.opcode()?, instruction.operands().first().copied()?);
        let stride = |index| self.shape(instruction.operand(index)).stride();
        match opcode {
            LLVMSelect if stride(0) == Some(0) && stride(1) == stride(2) => return stride(1),
            LLVMZExt | LLVMSExt => return self.exact_extension(instruction).and(stride(0)),
            LLVMICmp => return self.parts_only_rows(instruction, tile.columns).then_some(0),
            LLVMAnd | LLVMOr | LLVMXor | LLVMLShr | LLVMAShr | LLVMUDiv | LLVMURem => {}
            // Tiles that fit exactly serve only launches in which this is not negative.
            LLVMSDiv | LLVMSRem if Primitive::GlobalX.is_called_by(first) => {}
            _ => return None,
        }
        // Along an aligned row only the lowest bits change, and they count the columns.
        let constant = instruction.operand(1).as_int()?;
        // A shift may have moved those bits up.
        let shift = first
            .is(LLVMShl)
            .then(|| first.operand(1).as_int())
            .flatten()
            .filter(|it| (0..16).contains(it));
        let (counter, shift) = shift.map_or((first, 0), |shift| (first.operand(0), shift));
        let (step, low_bits) = (1 << shift, (i64::from(tile.columns) - 1) << shift);
        if stride(0) != Some(step) || !self.is_aligned(counter, false) {
            return None;
        }
        let divides = constant % (low_bits + step) == 0;
        match (opcode, constant & low_bits) {
            (LLVMLShr | LLVMAShr, _) => (constant > low_bits.ilog2().into()).then_some(0),
            (LLVMAnd, 0) => Some(0),
            (LLVMOr | LLVMXor, 0) => Some(step),
            (LLVMUDiv | LLVMSDiv, _) => divides.then_some(0),
            (LLVMURem | LLVMSRem, _) => divides.then_some(step),
            (LLVMAnd, bits) if bits == low_bits => Some(step),
            _ => None,
        }
    }

    /// Whether a comparison such as `t < 64` has its bound between two rows.
    fn parts_only_rows(&self, comparison: Value, columns: u32) -> bool {
        use Predicate::*;
        let (index, bound) = (comparison.operand(0), comparison.operand(1).as_int());
        let first_beyond = match comparison.predicate() {
            LLVMIntEQ | LLVMIntNE => None,
            LLVMIntULT | LLVMIntSLT | LLVMIntUGE | LLVMIntSGE => bound,
            _ => bound.map(|bound| bound.wrapping_add(1)),
        };
        first_beyond.is_some_and(|it| it % i64::from(columns) == 0)
            && self.shape(index).stride() == Some(1)
            && self.is_aligned(index, false)
    }

    /// Whether each row of a linear value starts at a multiple of the number of columns. The
    /// caller may know that the tile `fits` the group exactly.
    pub(super) fn is_aligned(&self, value: Value, fits: bool) -> bool {
        self.is_aligned_within(value, fits, MAX_DEPTH)
    }

    fn is_aligned_within(&self, value: Value, fits: bool, depth: u32) -> bool {
        use Opcode::*;
        let Scope::Tile(tile) = self.scope else { return false };
        let operand =
            |index| depth > 0 && self.is_aligned_within(value.operand(index), fits, depth - 1);
        match (Primitive::called_by(value), value.opcode()) {
            (Some(Primitive::ThreadId(0) | Primitive::LaneId | Primitive::TileLane), _) => true,
            (Some(Primitive::GlobalX | Primitive::GroupSize(0)), _) => fits || tile.fits_exactly(),
            (_, Some(LLVMAdd | LLVMSub | LLVMOr | LLVMXor)) => operand(0) && operand(1),
            (_, Some(LLVMMul | LLVMAnd)) => operand(0) || operand(1),
            (_, Some(LLVMShl)) => {
                let shift = value.operand(1).as_int();
                operand(0) || shift.is_some_and(|shift| shift >= tile.columns.ilog2().into())
            }
            (_, Some(LLVMZExt | LLVMSExt | LLVMTrunc)) => operand(0),
            _ => value.as_int().is_some_and(|constant| constant % i64::from(tile.columns) == 0),
        }
    }

    /// Whether no row of a linear value crosses the limit of its type, signed or not.
    pub fn never_crosses_limit(&self, value: Value) -> bool {
        match self.shape(value).stride() {
            Some(1) if Primitive::GlobalX.is_called_by(value) => true,
            Some(1) => self.is_aligned(value, false),
            stride => stride == Some(0),
        }
    }

    /// If `extension` is the same as extending the leaves of its operand's expression and doing
    /// the arithmetic in the wider type: whether that has to be done with signs.
    pub fn exact_extension(&self, extension: Value) -> Option<bool> {
        let signed = extension.is(Opcode::LLVMSExt);
        let choices = [signed, signed || extension.extends_non_negative()];
        let fits = extension.ty().bits() <= 64;
        choices
            .into_iter()
            .find(|&signed| fits && self.extends_exactly(extension.operand(0), signed, MAX_DEPTH))
    }

    /// Whether `value` is cut from a linear one of 64 bits, which extending it gives back.
    pub fn is_exact_part(&self, value: Value, signed: bool) -> bool {
        value.fits_when_cut(signed)
            && value.operand(0).ty() == Type::int(64)
            && self.shape(value.operand(0)).stride().is_some()
    }

    pub(super) fn extends_exactly(&self, value: Value, signed: bool, depth: u32) -> bool {
        let has_plain_factor = || {
            !value.is(Opcode::LLVMMul)
                || signed
                || value.operand(1).as_int().is_some_and(|n| n >= 0)
        };
        self.never_crosses_limit(value)
            || self.is_exact_part(value, signed)
            || depth > 0
                && self.shape(value).stride().is_some()
                && value.never_wraps(signed)
                && has_plain_factor()
                && value.operands().into_iter().all(|v| self.extends_exactly(v, signed, depth - 1))
    }
}
