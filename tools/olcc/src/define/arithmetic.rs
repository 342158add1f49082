//! Gives each arithmetic operation a result for every input.
//!
//! Guarantees that no divisor is zero, that shifts and conversions to integers give no poison, and
//! that `fmax` and `fmin` take -0 to be less than +0.

use crate::ir::{Builder, Linkage, Module, Opcode, RealPredicate, Type, Value};

/// Whose results to give where GPUs differ. That follows a source's language, and not the target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// A shift count is clamped to the width. A NaN converts to the top bit alone if either type has
    /// 64 bits, and otherwise to zero.
    Nvidia,
    /// A shift count is taken modulo the width, and a NaN converts to zero.
    Amd,
}

pub fn run(module: Module, dialect: Dialect) {
    use Opcode::*;
    for instruction in module.instructions() {
        let (b, ty) = (Builder::before(instruction), instruction.ty());
        let convert = |number, signed| to_integer(&b, number, ty, signed, dialect);
        let first = || instruction.operand(0);
        let result = match (instruction.opcode(), instruction.intrinsic().as_deref()) {
            _ if instruction.is_division() => {
                // GPUs differ in the quotient, so any will do.
                let divisor = instruction.operand(1);
                let is_zero = b.equal(divisor, ty.zero());
                instruction.set_operand(1, b.select(is_zero, ty.constant(1), divisor));
                continue;
            }
            (Some(opcode @ (LLVMShl | LLVMLShr | LLVMAShr)), _) => {
                let (count, bits) = (instruction.operand(1), i64::from(ty.scalar().bits()));
                if count.as_int().is_some_and(|count| (0..bits).contains(&count)) {
                    continue;
                }
                shift(&b, opcode, first(), count, dialect)
            }
            (Some(LLVMFPToSI), _) | (_, Some("fptosi.sat")) => convert(first(), true),
            (Some(LLVMFPToUI), _) | (_, Some("fptoui.sat")) => convert(first(), false),
            (_, Some("lrint" | "llrint")) => convert(b.apply("rint", &[first()]), true),
            (_, Some("lround" | "llround")) => convert(b.apply("round", &[first()]), true),
            (_, Some("maxnum")) => b.apply("maximumnum", &instruction.arguments()),
            (_, Some("minnum")) => b.apply("minimumnum", &instruction.arguments()),
            // The flag says whether zero, or for `abs` the lowest number, gives poison.
            (_, Some(name @ ("ctlz" | "cttz" | "abs"))) => {
                b.apply(name, &[first(), Value::bool(false)])
            }
            (_, Some("powi")) if !ty.is_vector() => power(&b, first(), instruction.operand(1)),
            _ => continue,
        };
        instruction.replace_and_erase(result);
    }
}

pub fn shift(b: &Builder, opcode: Opcode, value: Value, count: Value, dialect: Dialect) -> Value {
    let ty = value.ty();
    let bits = i64::from(ty.scalar().bits());
    match (dialect, opcode) {
        (Dialect::Amd, _) => b.binary(opcode, value, b.urem(count, ty.constant(bits))),
        (_, Opcode::LLVMAShr) => {
            b.binary(opcode, value, b.apply("umin", &[count, ty.constant(bits - 1)]))
        }
        _ => b.select(b.below(count, ty.constant(bits)), b.binary(opcode, value, count), ty.zero()),
    }
}

/// Saturates. This is spelled out because LLVM's own saturating conversion has no vector form on x86.
pub fn to_integer(b: &Builder, number: Value, ty: Type, signed: bool, dialect: Dialect) -> Value {
    use RealPredicate::*;
    let (real, bits) = (number.ty(), ty.scalar().bits());
    // Selecting among narrower integers would cost shuffles of the masks.
    let word = ty.with_scalar(Type::int(bits.max(32)));
    let top_bit = b.shl(word.constant(1), word.constant(i64::from(bits) - 1));
    let below_top = b.add_constant(top_bit, -1);
    // The bounds are powers of two, so they are exact, or infinite in a type too narrow for them.
    let end = 2f64.powi(bits as i32 - i32::from(signed));
    let (start, least, most) = match signed {
        true => (-end, b.not(below_top), below_top),
        false => (0.0, word.zero(), b.or(top_bit, below_top)),
    };
    let opcode = if signed || bits < 32 { Opcode::LLVMFPToSI } else { Opcode::LLVMFPToUI };
    let compare = |predicate, bound| b.compare_floats(predicate, number, real.real(bound));
    let from_least = b.select(compare(LLVMRealOGT, start), b.cast(opcode, number, word), least);
    let mut result = b.select(compare(LLVMRealOGE, end), most, from_least);

    // So far a NaN gives the least integer, which for a signed type is the top bit alone.
    let nan_is_top_bit = dialect == Dialect::Nvidia && (bits == 64 || real.scalar().bits() == 64);
    if nan_is_top_bit != signed {
        let for_nan = if signed { word.zero() } else { top_bit };
        result = b.select(compare(LLVMRealUNO, 0.0), for_nan, result);
    }
    b.resize(result, ty, signed)
}

/// A power with an integer exponent, for which LLVM would call a library that GPUs do not have.
fn power(b: &Builder, base: Value, exponent: Value) -> Value {
    let (module, real, int) = (b.module(), base.ty(), exponent.ty());
    let name = format!("offload_power_{:?}", real.kind());
    let function = module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, Type::function(real, &[real, int]));
        function.0.set_linkage(Linkage::LLVMInternalLinkage);
        let (b, parameters) = (Builder::at_end(function.append_block()), function.parameters());
        let (entry, exponent, one) = (b.block(), parameters[1], real.real(1.0));
        let magnitude = b.apply("abs", &[exponent, Value::bool(false)]);
        let mut result = one;
        b.repeat(|| {
            let starts = [one, parameters[0], magnitude];
            let [product, square, rest] = starts.map(|start| b.phi(start.ty(), &[(start, entry)]));
            let factor = b.select(b.non_zero(b.and(rest, int.constant(1))), square, one);
            result = b.binary(Opcode::LLVMFMul, product, factor);
            let higher_bits = b.lshr(rest, int.constant(1));
            product.add_incoming(result, b.block());
            square.add_incoming(b.binary(Opcode::LLVMFMul, square, square), b.block());
            rest.add_incoming(higher_bits, b.block());
            b.non_zero(higher_bits)
        });
        let is_negative = b.compare(crate::ir::Predicate::LLVMIntSLT, exponent, int.zero());
        b.finish(Some(b.select(is_negative, b.binary(Opcode::LLVMFDiv, one, result), result)));
        function
    });
    b.call(function, &[base, exponent])
}
