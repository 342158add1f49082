//! Gives each pack its vectors, which are scalar instructions in the same number as its fields.

use std::collections::HashMap;

use super::web::{Pack, Packs, inputs, is_load, is_same};
use crate::cpu::primitive::Primitive;
use crate::cpu::vector::analysis::Spread;
use crate::ir::{Builder, Opcode, Value};

/// Leaves the fields behind as dead code, and the same conversion several times over.
pub fn rewrite(Packs { packs, broadcasts }: Packs) {
    // They start with the fields' operands, since phis make cycles.
    let start = |(pack, &last): (&Pack, &Value)| {
        let b = Builder::before(last);
        let vectors = match is_load(pack) {
            true => load_spread(&b, pack[0], pack.len(), last.ty().size() as i64),
            false if last.is(Opcode::LLVMPHI) => {
                pack.iter().map(|_| b.phi(last.ty(), &pack[0].incoming())).collect()
            }
            false => pack.iter().map(|_| b.copy(last, &[])).collect(),
        };
        (pack.clone(), vectors)
    };
    let vectors: HashMap<Pack, Vec<Value>> = packs.iter().map(start).collect();

    for pack in packs.keys() {
        let own = &vectors[pack];
        for (index, input) in inputs(pack).into_iter().enumerate() {
            let is_phi = own[0].is(Opcode::LLVMPHI);
            let user = if is_phi { own[0].incoming()[index].1.terminator() } else { own[0] };
            let (b, first) = (Builder::before(user), input[0]);
            let operands = match vectors.get(&input) {
                Some(vectors) => vectors.clone(),
                None if !is_same(&input) => zip(&b, &input),
                None if first.is_constant() => input,
                None if broadcasts.contains(&first) => {
                    load_spread(&Builder::before(first), first, pack.len(), 0)
                }
                None => spread(&b, first, pack.len(), 0),
            };
            own.iter().zip(operands).for_each(|(vector, it)| vector.set_operand(index, it));
        }
    }

    for (pack, &last) in packs.iter().filter(|(pack, _)| !is_load(pack)) {
        let is_phi = last.is(Opcode::LLVMPHI);
        let b = Builder::before(if is_phi { last.block().first_after_phis() } else { last });
        pack.iter().zip(unzip(&b, &vectors[pack])).for_each(|(field, it)| field.replace_uses(it));
    }
    packs.keys().filter(|pack| !is_load(pack)).flatten().for_each(|field| field.erase());
}

fn spread(b: &Builder, value: Value, fields: usize, step: i64) -> Vec<Value> {
    let fields = fields as u32;
    (0..fields).map(|number| Spread { value, fields, number, step }.call(b)).collect()
}

fn load_spread(b: &Builder, first: Value, fields: usize, step: i64) -> Vec<Value> {
    let addresses = spread(b, first.operand(0), fields, step).into_iter();
    addresses.map(|address| b.load(first.ty(), address).aligned(1)).collect()
}

/// The even fields and the odd ones are each packed, and then take turns.
fn zip(b: &Builder, fields: &[Value]) -> Vec<Value> {
    if let [_] = fields {
        return fields.to_vec();
    }
    let [even, odd] =
        [0, 1].map(|first| zip(b, &Vec::from_iter(fields[first..].iter().copied().step_by(2))));
    let halves = |(even, odd): (Value, Value)| {
        [0, 1].map(|half| Primitive::Zip.call(b, even.ty(), &[even, odd, Value::i32(half)]))
    };
    even.into_iter().zip(odd).flat_map(halves).collect()
}

fn unzip(b: &Builder, vectors: &[Value]) -> Vec<Value> {
    if let [_] = vectors {
        return vectors.to_vec();
    }
    let [even, odd] = [0, 1].map(|parity| {
        let pick = |it: &[Value]| {
            Primitive::Unzip.call(b, it[0].ty(), &[it[0], it[1], Value::i32(parity)])
        };
        unzip(b, &Vec::from_iter(vectors.chunks(2).map(pick)))
    });
    even.into_iter().zip(odd).flat_map(<[Value; 2]>::from).collect()
}
