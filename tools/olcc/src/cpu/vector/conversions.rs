//! Converts between a mask's two forms: an integer and a vector of booleans.
//!
//! Without mask registers LLVM handles such vectors well only next to their use, and would happily
//! move them elsewhere or do integer logic on them. So the conversions are opaque calls while it
//! optimises, and [`expand`] spells them out just before code generation.

use offload_kernel_abi::Isa;

use crate::ir::{Builder, Module, Type, Value};

const PREFIX: &str = "mask.";
const WORD: u32 = 32;

/// Either form of a mask as the other. A lane that holds poison does not spoil the rest.
pub fn convert(b: &Builder, mask: Value) -> Value {
    let from = mask.ty();
    let (name, to) = match from.is_vector() {
        true => ("bits", Type::int(from.length())),
        false => ("flags", Type::int(1).vector(from.bits())),
    };
    if let Some(bits) = mask.as_int() {
        return Value::vector(
            &(0..from.bits()).map(|lane| Value::bool(bits >> lane & 1 == 1)).collect::<Vec<_>>(),
        );
    }
    let (module, name) = (b.module(), format!("{PREFIX}{name}.{}", from.bits()));
    let function = module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, Type::function(to, &[from]));
        function.add_attributes(&["memory", "willreturn", "nosync"]);
        function
    });
    fold_flags(mask).unwrap_or_else(|| b.call(function, &[mask]))
}

fn fold_flags(flags: Value) -> Option<Value> {
    let lanes = Some(flags).filter(|flags| flags.is_constant())?.ty().length();
    let mut bits = (0..lanes).map(|lane| Some((flags.element(lane)?.as_int()? & 1) << lane));
    Some(Type::int(lanes).constant(bits.try_fold(0, |all, bit| Some(all | bit?))?))
}

fn is_conversion(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with(PREFIX))
}

pub fn expand(module: Module, isa: Isa) {
    let calls: Vec<_> =
        module.instructions().into_iter().filter(|&call| is_conversion(call)).collect();
    let (to_flags, to_bits): (Vec<_>, Vec<_>) =
        calls.into_iter().partition(|call| call.ty().is_vector());
    for call in to_flags {
        let (b, bits) = (Builder::before(call), call.operand(0));
        let is_round_trip = is_conversion(bits) && bits.block() == call.block();
        call.replace_and_erase(match isa {
            _ if is_round_trip => bits.operand(0),
            Isa::Avx512 => b.bitcast(bits, call.ty()),
            _ => spread(&b, bits),
        });
    }
    for call in to_bits {
        let b = Builder::before(call);
        call.replace_and_erase(b.bitcast(b.freeze(call.operand(0)), call.ty()));
    }
}

/// A broadcast and two instructions for each register, where a bit cast would go bit by bit.
fn spread(b: &Builder, bits: Value) -> Value {
    let (word, lanes) = (Type::int(WORD), bits.ty().bits());
    let length = lanes.min(WORD);
    let places =
        Value::vector(&(0..length).map(|lane| word.constant(1 << lane)).collect::<Vec<_>>());
    let isolate = |first: u32| {
        let part = b.resize(b.lshr(bits, bits.ty().constant(first.into())), word, false);
        b.and(b.splat(part, length), places)
    };
    let words: Vec<_> = (0..lanes).step_by(WORD as usize).map(isolate).collect();
    b.equal(b.concatenate(&words), b.concatenate(&vec![places; words.len()]))
}
