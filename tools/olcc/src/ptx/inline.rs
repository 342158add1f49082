//! Replaces a source's `asm` statements by what their PTX means.
//!
//! The statements of a function share their declarations and the carry flag, as they do in the PTX
//! that a compiler for NVIDIA's GPUs would write.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lift::{Lifter, Result};
use super::pointers::Window;
use super::scope::{Entity, Scope, slot};
use crate::Error;
use crate::front::Vendor;
use crate::ir::{Builder, Function, Module, Opcode, Type, Value};
use crate::source::source_error;

/// How LLVM writes an operand, a unique number, and the letters that it gives a meaning.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$(?:(\d+)|\{(\d+)(?::\w*)?\}|(\{:uid\})|([$(|)]))").expect("it is well formed")
});

/// The names of AMD's instructions have underscores, and those of PTX have none.
static AMD_INSTRUCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*(?:;|[a-z]+_\w+(?:\s|;|$))").expect("it is well formed"));

/// What shows that a statement depends on others, or that others depend on it.
static SHARED_STATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.cc\b|\b(?:addc|subc|madc)\b").expect("it is well formed"));

fn text_of(call: Value, vendor: Vendor) -> Option<String> {
    let text = call.is(Opcode::LLVMCall).then(|| call.called_value().assembly())??;
    let is_native = vendor == Vendor::Amd && AMD_INSTRUCTION.is_match(&text);
    (!text.is_empty() && !is_native).then_some(text)
}

pub fn run(module: Module, vendor: Vendor) -> std::result::Result<(), Error> {
    // Libraries of long arithmetic give each instruction of a carry chain a function of its own.
    let shares_state = |call| text_of(call, vendor).is_some_and(|it| SHARED_STATE.is_match(&it));
    let mut helpers = module.functions_reaching(shares_state);
    helpers.retain(|function| !function.is_kernel() && !function.calls().is_empty());
    if !helpers.is_empty() {
        helpers.into_iter().for_each(Function::inline_always);
        module.run_portable_passes("always-inline");
    }

    let globals = super::variables::of_source(module);
    for function in module.defined_functions() {
        let mut lifter = Lifter::new(Builder::at_start(function), &globals);
        for (number, call) in function.instructions().into_iter().enumerate() {
            let Some(text) = text_of(call, vendor) else { continue };
            replace(&mut lifter, call, &text, number)
                .map_err(|message| source_error(call, &format!("in inline PTX: {message}")))?;
        }
    }
    Ok(())
}

fn replace(lifter: &mut Lifter, call: Value, text: &str, number: usize) -> Result {
    let (head, constraints) = (call.block(), call.called_value().constraints());
    let tail = head.split_before(call);
    lifter.b = Builder::before(call);
    lifter.b.move_to(head);

    let result_types = call.ty().parts().filter(|_| !call.ty().is_vector());
    let result_types = result_types.unwrap_or_else(|| vec![call.ty()]);
    let (mut types, mut arguments) = (result_types.iter(), call.arguments().into_iter());
    let (mut operands, mut spellings, mut outputs) = (Scope::default(), Vec::new(), Vec::new());
    for constraint in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')) {
        let (b, name) = (&lifter.b, format!("%operand_{}", spellings.len()));
        let refusal = || format!("the constraint `{constraint}` is not supported");
        let place = if constraint.contains('*') {
            return Err(refusal());
        } else if constraint.starts_with('=') {
            let ty = *types.next().ok_or_else(refusal)?;
            outputs.push((slot(b, bits_of(ty).ok_or_else(refusal)?), ty));
            outputs[outputs.len() - 1].0
        } else {
            let value = arguments.next().ok_or_else(refusal)?;
            if let (Some(number), "n" | "i") = (value.as_int(), constraint) {
                // LLVM prints a constant with its sign, but for a `bool`.
                spellings.push(if value.ty().is_bool() { -number } else { number }.to_string());
                continue;
            }
            let bits = to_bits(b, value, bits_of(value.ty()).ok_or_else(refusal)?);
            let tied = constraint.parse::<usize>().ok().and_then(|output| outputs.get(output));
            let place = tied.map_or_else(|| b.variable(bits.ty()), |output| output.0);
            b.set(place, b.resize(bits, place.allocated_type(), false));
            place
        };
        operands.names.insert(name.clone(), Entity::Operand(place));
        spellings.push(name);
    }

    let text = ESCAPE.replace_all(text, |found: &Captures| {
        let index = found.get(1).or(found.get(2)).and_then(|it| it.as_str().parse::<usize>().ok());
        match (index, found.get(4).map(|letter| letter.as_str())) {
            (Some(index), _) => spellings.get(index).cloned().unwrap_or_default(),
            (_, Some("(")) => "{".into(),
            (_, Some(")")) => "}".into(),
            (_, Some(letter)) => letter.into(),
            _ => number.to_string(),
        }
    });
    let statements = ptx_syntax::fragment(&text).map_err(|error| error.message)?;
    lifter.fragment(&statements, operands).map_err(|error| error.message)?;

    let b = &lifter.b;
    let mut results = outputs.into_iter().map(|(place, ty)| from_bits(b, b.get(place), ty));
    if result_types != [call.ty()] {
        call.replace_uses(b.assemble(call.ty(), results));
    } else if let Some(result) = results.next() {
        call.replace_uses(result);
    }
    b.jump(tail);
    call.erase();
    Ok(())
}

fn bits_of(ty: Type) -> Option<Type> {
    (ty.is_int() || ty.is_float() || ty.is_pointer() || ty.is_vector())
        .then(|| Type::int(ty.bits()))
}

fn to_bits(b: &Builder, value: Value, bits: Type) -> Value {
    if value.ty().is_pointer() { Window::Generic.address(b, value) } else { b.bitcast(value, bits) }
}

fn from_bits(b: &Builder, bits: Value, ty: Type) -> Value {
    match ty.is_pointer() {
        true => b.cast_pointer(Window::Generic.pointer(b, bits), ty),
        false => b.bitcast(bits, ty),
    }
}
