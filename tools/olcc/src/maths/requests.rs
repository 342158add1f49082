//! Finds the operations of a module that need one of our functions.

use super::catalogue::Instance;
use crate::front::Vendor;
use crate::ir::{Function, Module, Opcode, Type, Value};

/// The intrinsics that neither GPU's code generator lowers at full precision, if at all.
const FOR_BOTH: &str = "acos asin atan atan2 cos cosh modf pow powi sin sincos sinh tan tanh";
/// AMD's lowers these, except for `double`.
const EXPONENTIALS: &str = "exp exp10 exp2 log log10 log2";
/// AMD's lowers these for every type.
const TO_INTEGER: &str = "llrint llround lrint lround";

/// An instruction, and the functions that replace it.
pub struct Request {
    pub instruction: Value,
    pub arguments: Vec<Value>,
    /// One for each field if the result is a struct, and otherwise just one.
    pub instances: Vec<Instance>,
}

pub fn find(module: Module, vendor: Vendor) -> Vec<Request> {
    let mut requests = Vec::new();
    for function in module.functions().into_iter().filter(|function| !function.is_defined()) {
        if let Some(instance) = named(function, vendor) {
            let calls = function.calls().into_iter().filter(|&call| fits(call, instance));
            requests.extend(calls.map(|call| of_call(call, vec![instance])));
        } else if vendor != Vendor::Cpu && function.name().starts_with("llvm.") {
            let calls = function.calls().into_iter();
            requests.extend(calls.map_while(|call| of_intrinsic(call, vendor)));
        }
    }
    if vendor != Vendor::Cpu {
        let remainders = module.instructions().into_iter().filter(|i| i.is(Opcode::LLVMFRem));
        requests.extend(remainders.filter_map(|instruction| {
            let instances = vec![Instance::new("fmod", fits_in_float(instruction.ty())?)?];
            Some(Request { instruction, arguments: instruction.operands(), instances })
        }));
    }
    requests
}

/// What a declaration's name asks for. The CPU device has the C library.
pub fn named(function: Function, vendor: Vendor) -> Option<Instance> {
    let name = function.name();
    let in_c = || Instance::spelled_as_in_c(&name).filter(|it| vendor != Vendor::Cpu && it.is_c());
    Instance::of_vendor(&name).or_else(in_c)
}

fn of_call(call: Value, instances: Vec<Instance>) -> Request {
    Request { instruction: call, arguments: call.arguments(), instances }
}

/// A call with other types is of some other function, and is left to be reported as undefined.
fn fits(call: Value, instance: Instance) -> bool {
    // OCML has functions on `half`, and takes private pointers. Julia passes pointers as integers.
    let serves = |ours: Type, theirs: Type| {
        ours == theirs
            || ours == Type::float() && theirs.is_float() && theirs.bits() == 16
            || ours.is_pointer() && (theirs.is_pointer() || theirs == Type::int(64))
    };
    let (ours, theirs) = (instance.parameters(), call.arguments());
    serves(instance.result(), call.ty())
        && ours.len() == theirs.len()
        && ours.into_iter().zip(theirs).all(|(ours, theirs)| serves(ours, theirs.ty()))
}

fn of_intrinsic(call: Value, vendor: Vendor) -> Option<Request> {
    let name = call.intrinsic()?;
    let is_among = |names: &str| names.split(' ').any(|known| known == name);
    if ![FOR_BOTH, EXPONENTIALS, TO_INTEGER].into_iter().any(is_among) {
        return None;
    }
    let is_float = fits_in_float(call.operand(0).ty())?;
    if vendor == Vendor::Amd && (is_among(TO_INTEGER) || is_float && is_among(EXPONENTIALS)) {
        return None;
    }
    let names: &[&str] = match &*name {
        "sincos" => &["sin", "cos"],
        "modf" => &["fractional_part", "trunc"],
        "lrint" => &["llrint"],
        "lround" => &["llround"],
        name => &[name],
    };
    let instances = names.iter().map(|name| Instance::new(name, is_float));
    Some(of_call(call, instances.collect::<Option<_>>()?))
}

/// Whether the elements are computed as `float` or as `double`. We have nothing for wider ones.
fn fits_in_float(ty: Type) -> Option<bool> {
    let bits = ty.scalar().bits();
    (bits <= 64).then_some(bits <= 32)
}
