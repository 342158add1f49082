//! Operations that stay opaque calls while LLVM optimises, and that [`expand`] spells out just
//! before code generation.
//!
//! The code generator handles a vector of booleans, and the addresses of a gather, well only in
//! one form and next to their use. The optimiser would move them elsewhere and rearrange them.

use offload_kernel_abi::Isa;

use crate::ir::{Builder, Module, Type, Value};

const PREFIX: &str = "mask.";
const ADDRESSES: &str = "addresses.";
const PERMUTE: &str = "permute.";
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
    fold_flags(mask)
        .unwrap_or_else(|| opaque(b, &format!("{PREFIX}{name}.{}", from.bits()), to, &[mask]))
}

/// The addresses `start + scale * index`, for a vector of signed 32-bit indices.
pub fn addresses(b: &Builder, start: Value, indices: Value, scale: i64) -> Value {
    let (lanes, start) = (indices.ty().length(), b.cast_pointer(start, Type::pointer()));
    opaque(
        b,
        &format!("{ADDRESSES}{lanes}"),
        start.ty().vector(lanes),
        &[start, indices, Value::i64(scale)],
    )
}

/// For each of `lanes`, that element of `words`. Both are vectors of 32-bit integers, in AVX2 or AVX-512 code.
pub fn permute(b: &Builder, words: Value, lanes: Value) -> Value {
    let name = format!("{PERMUTE}{}.{}", words.ty().length(), lanes.ty().length());
    opaque(b, &name, lanes.ty(), &[words, lanes])
}

/// LLVM has no portable way to say this.
fn expand_permute(call: Value, isa: Isa) {
    let (b, width) = (Builder::before(call), if isa == Isa::Avx512 { 16 } else { 8 });
    let [words, lanes] = [0, 1].map(|index| {
        let vector = b.freeze(call.operand(index));
        let length = vector.ty().length();
        let register = |first| b.pick(vector, (first..first + width).map(|at| at % length));
        Vec::from_iter((0..length).step_by(width as usize).map(register))
    });
    let picked = Vec::from_iter(lanes.into_iter().map(|lanes| pick(&b, &words, lanes)));
    call.replace_and_erase(b.pick(b.concatenate(&picked), 0..call.ty().length()));
}

/// An instruction picks from one or two `registers` by an index's low bits. Each higher bit chooses between halves.
fn pick(b: &Builder, registers: &[Value], lanes: Value) -> Value {
    match (lanes.ty().length(), registers) {
        (8, &[only]) => b.intrinsic("x86.avx2.permd", &[], &[only, lanes]),
        (16, &[only]) => b.intrinsic("x86.avx512.permvar.si.512", &[], &[only, lanes]),
        (16, &[low, high]) => b.intrinsic("x86.avx512.vpermi2var.d.512", &[], &[low, lanes, high]),
        (width, _) => {
            let (low, high) = registers.split_at(registers.len().next_power_of_two() / 2);
            let bit = lanes.ty().constant(i64::from(width) * low.len() as i64);
            b.select(b.non_zero(b.and(lanes, bit)), pick(b, high, lanes), pick(b, low, lanes))
        }
    }
}

fn opaque(b: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let function = b.module().function(name).unwrap_or_else(|| {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let function = b.module().add_function(name, Type::function(result, &parameters));
        function.add_attributes(&["memory", "willreturn", "nosync"]);
        function
    });
    b.call(function, arguments)
}

fn expand_addresses(call: Value) {
    let compute = |b: &Builder| match call.operand(2).as_int() {
        Some(scale) => b.index(Type::int(8).array(scale as u64), call.operand(0), call.operand(1)),
        // LLVM has merged two calls with different scales.
        None => {
            let wide = Type::int(64).vector(call.ty().length());
            let offsets = b.mul(
                b.resize(call.operand(1), wide, true),
                b.splat(call.operand(2), wide.length()),
            );
            b.index(Type::int(8), call.operand(0), offsets)
        }
    };
    for user in call.users().into_iter().filter(|user| user.intrinsic().is_some()) {
        let place = user.operands().iter().position(|&operand| operand == call);
        place
            .into_iter()
            .for_each(|place| user.set_operand(place, compute(&Builder::before(user))));
    }
    call.replace_and_erase(compute(&Builder::before(call)));
}

fn fold_flags(flags: Value) -> Option<Value> {
    let lanes = Some(flags).filter(|flags| flags.is_constant())?.ty().length();
    let lanes = Some(lanes).filter(|&lanes| lanes <= i64::BITS)?;
    let mut bits = (0..lanes).map(|lane| Some((flags.element(lane)?.as_int()? & 1) << lane));
    Some(Type::int(lanes).constant(bits.try_fold(0, |all, bit| Some(all | bit?))?))
}

fn is_conversion(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with(PREFIX))
}

/// The code was emitted as for `style`, which differs from `isa` only in tests.
pub fn expand(module: Module, style: Isa, isa: Isa) {
    let calls_of = |prefix| {
        let functions =
            module.functions().into_iter().filter(move |it| it.name().starts_with(prefix));
        functions.flat_map(|function| function.calls())
    };
    calls_of(ADDRESSES).for_each(expand_addresses);
    calls_of(PERMUTE).for_each(|call| expand_permute(call, isa));
    let calls: Vec<_> =
        module.instructions().into_iter().filter(|&call| is_conversion(call)).collect();
    let (to_flags, to_bits): (Vec<_>, Vec<_>) =
        calls.into_iter().partition(|call| call.ty().is_vector());
    for call in to_flags {
        let (b, bits) = (Builder::before(call), call.operand(0));
        let is_round_trip = is_conversion(bits) && bits.block() == call.block();
        call.replace_and_erase(match style {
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
