//! The functions that LLVM's code generator calls, and that only some releases of libgcc have.

use crate::ir::{Builder, Function, Linkage, Module, Opcode, RealPredicate, Type, Value};

pub fn define(module: Module) {
    let from_float = narrowing(module, "__truncsfbf2", Type::float(), float_to_bfloat);
    narrowing(module, "__truncdfbf2", Type::double(), |b, number| {
        b.call(from_float, &[round_to_odd(b, number)])
    });
}

fn narrowing(
    module: Module,
    name: &str,
    from: Type,
    body: impl FnOnce(&Builder, Value) -> Value,
) -> Function {
    let function = module.add_function(name, Type::function(Type::bfloat(), &[from]));
    function.0.set_linkage(Linkage::LLVMExternalLinkage);
    let b = Builder::at_end(function.append_block());
    b.finish(Some(body(&b, function.parameters()[0])));
    function
}

/// Keeps the upper half, rounded to nearest and in a tie to even.
pub fn float_to_bfloat(b: &Builder, number: Value) -> Value {
    const QUIET_BIT: u32 = 1 << 22;
    let (bits, half) = (b.bitcast(number, Type::int(32)), Value::i32(16));
    let is_odd = b.and(b.lshr(bits, half), Value::i32(1));
    let rounded = b.add(b.add_constant(bits, 0x7fff), is_odd);
    let is_nan = b.compare_floats(RealPredicate::LLVMRealUNO, number, number);
    // LLVM carries a `bfloat` around an atomic's loop as a float, and needs the same bits back.
    let loses_bits = b.non_zero(b.and(bits, Value::i32(0xffff)));
    let nan = b.select(loses_bits, b.or(bits, Value::i32(QUIET_BIT)), bits);
    let result = b.select(is_nan, nan, rounded);
    b.bitcast(b.resize(b.lshr(result, half), Type::int(16), false), Type::bfloat())
}

/// Of the two floats around a double, the one whose last bit is set. Rounding that again gives what
/// rounding the double would.
fn round_to_odd(b: &Builder, number: Value) -> Value {
    let (nearest, word) = (b.cast(Opcode::LLVMFPTrunc, number, Type::float()), Type::int(32));
    let [before, after] = [number, b.cast(Opcode::LLVMFPExt, nearest, Type::double())]
        .map(|it| b.apply("fabs", &[it]));
    let [has_grown, is_inexact] = [RealPredicate::LLVMRealOGT, RealPredicate::LLVMRealONE]
        .map(|predicate| b.resize(b.compare_floats(predicate, after, before), word, false));
    b.bitcast(b.or(b.sub(b.bitcast(nearest, word), has_grown), is_inexact), Type::float())
}
