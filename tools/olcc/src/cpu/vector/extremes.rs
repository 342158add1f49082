//! Gives `fmax` and `fmin` one AVX-512 instruction, where LLVM takes six that wait for each other.
//!
//! `vrange` orders the zeros and passes over a quiet NaN, as GPUs do. A signalling one has to be made quiet first.

use std::collections::HashSet;

use crate::ir::{Builder, Module, Opcode, Type, Value};

/// The option of `vrange` for the lesser operand with its own sign. One more is for the greater.
const LESSER: u32 = 4;
/// How many instructions are followed to show that a value is no signalling NaN.
const MAX_STEPS: usize = 32;

pub fn run(module: Module) {
    let is_served = |call: &Value| {
        [Type::float(), Type::double()].contains(&call.ty().scalar())
            && is_extreme(*call)
            // LLVM does well with a constant.
            && !call.arguments().into_iter().any(Value::is_constant)
    };
    let calls: Vec<_> = module.instructions().into_iter().filter(is_served).collect();
    let are_quiet =
        Vec::from_iter(calls.iter().map(|it| [0, 1].map(|index| is_quiet(it.operand(index)))));
    calls.into_iter().zip(are_quiet).for_each(|(call, are_quiet)| replace(call, are_quiet));
}

fn is_extreme(value: Value) -> bool {
    matches!(value.intrinsic().as_deref(), Some("maximumnum" | "minimumnum"))
}

fn is_quiet(value: Value) -> bool {
    use Opcode::*;
    let (mut work, mut seen) = (vec![value], HashSet::from([value]));
    while let Some(value) = work.pop().filter(|_| seen.len() <= MAX_STEPS) {
        let sources = match (value.opcode(), value.intrinsic().as_deref()) {
            (Some(LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMSIToFP | LLVMUIToFP), _)
            | (_, Some("fma" | "fmuladd" | "sqrt")) => continue,
            // A `bfloat` is widened by a shift, and any other type by arithmetic.
            (Some(LLVMFPExt), _)
                if [Type::half(), Type::float()].contains(&value.operand(0).ty().scalar()) =>
            {
                continue;
            }
            _ if value.is_number() || value.is_undefined() => continue,
            // With a constant, LLVM's code may pass on the other operand as it is, but not a NaN.
            _ if is_extreme(value) => continue,
            (Some(LLVMPHI | LLVMFNeg | LLVMFreeze | LLVMShuffleVector), _) => value.operands(),
            (Some(LLVMSelect), _) => value.operands().split_off(1),
            (_, Some("fabs")) => value.arguments(),
            _ => return false,
        };
        work.extend(sources.into_iter().filter(|&it| seen.insert(it)));
    }
    seen.len() <= MAX_STEPS
}

fn replace(call: Value, are_quiet: [bool; 2]) {
    let (b, element) = (Builder::before(call), call.ty().scalar());
    let length = if call.ty().is_vector() { call.ty().length() } else { 1 };
    let bits = (length.next_power_of_two() * element.bits()).clamp(128, 512);
    let width = bits / element.bits();
    let operands = [0, 1].map(|index| {
        let operand = call.operand(index);
        if call.ty().is_vector() {
            operand
        } else {
            b.with_part(element.vector(1).poison(), operand, 0)
        }
    });
    let letter = if element == Type::float() { 's' } else { 'd' };
    let option = LESSER + u32::from(call.intrinsic().as_deref() == Some("maximumnum"));
    let range = |left, right| {
        let mut arguments =
            vec![left, right, Value::i32(option), left, Type::int(width.max(8)).ones()];
        // Only this width has an option for exceptions, which are as usual.
        arguments.extend((bits == 512).then(|| Value::i32(4)));
        b.intrinsic(&format!("x86.avx512.mask.range.p{letter}.{bits}"), &[], &arguments)
    };
    let register = |first: u32| {
        let picks = || (first..first + width).map(|at| (at < length).then_some(at));
        let [left, right] = [0, 1].map(|index| {
            let part = b.shuffle_some(operands[index], operands[index].ty().poison(), picks());
            // A product with one would make it quiet too, but is slow for a denormal.
            if are_quiet[index] { part } else { range(part, part) }
        });
        range(left, right)
    };
    let registers = (0..length.next_power_of_two()).step_by(width as usize).map(register);
    let all = b.concatenate(&Vec::from_iter(registers));
    call.replace_and_erase(if call.ty().is_vector() {
        b.pick(all, 0..length)
    } else {
        b.part(all, 0)
    });
}
