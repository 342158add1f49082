//! Keeps the masks of unwritten values that pass through private arrays which are still in memory.
//!
//! Such an array gets a twin, which has each element's mask in the element's place.

use std::collections::HashSet;

use super::unwritten::Marks;
use crate::cpu::primitive::Primitive;
use crate::ir::{Builder, Function, Opcode, Type, Value};

/// Gives a twin to each array that one of `suspects` is stored in, unless it is `done`, and says whether
/// there was any.
pub fn add_twins(
    function: Function,
    suspects: &[Value],
    done: &mut HashSet<Value>,
    marks: &mut Marks,
) -> bool {
    let stores = suspects.iter().flat_map(|it| it.users()).filter(|it| it.is(Opcode::LLVMStore));
    let targets: HashSet<_> = stores.map(|store| store.operand(1).base_object()).collect();
    let mut arrays = function.entry().instructions();
    arrays.retain(|it| it.is(Opcode::LLVMAlloca) && targets.contains(it) && done.insert(*it));
    let twins = arrays.into_iter().filter_map(|array| add_twin(array, marks));
    twins.map(|twin| done.insert(twin)).count() > 0
}

/// The loads and stores of an array, if they are all of numbers of one size and nothing else uses it.
fn accesses(array: Value) -> Option<Vec<Value>> {
    let (mut pointers, mut accesses) = (vec![array], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users() {
            match user.opcode()? {
                Opcode::LLVMGetElementPtr => pointers.push(user),
                Opcode::LLVMLoad => accesses.push(user),
                Opcode::LLVMStore if user.operand(0) != pointer => accesses.push(user),
                _ if user.intrinsic().is_some_and(|it| it.starts_with("lifetime")) => {}
                _ if user.intrinsic().as_deref() == Some("memset") => accesses.push(user),
                _ if Primitive::IsShared.is_called_by(user) => {}
                // The inline test of bounds computes an offset.
                Opcode::LLVMPtrToInt if user.users().iter().all(|it| it.is(Opcode::LLVMSub)) => {}
                _ => return None,
            }
        }
    }
    let types = accesses.iter().filter_map(|it| it.memory_access()).map(|(_, ty)| ty);
    let sizes: Option<HashSet<_>> =
        types.map(|ty| ty.is_machine_scalar().then(|| ty.size())).collect();
    (sizes?.len() == 1).then_some(accesses)
}

fn add_twin(array: Value, marks: &mut Marks) -> Option<Value> {
    let (accesses, bytes) = (accesses(array)?, array.allocated_bytes()?);
    let b = Builder::before(array);
    let twin = b.copy(array, &array.operands());
    let clear = |b: &Builder, start: Value, bytes: Value| {
        let arguments = [start, Type::int(8).zero(), bytes, Value::bool(false)];
        b.intrinsic("memset", &[start.ty(), bytes.ty()], &arguments);
    };
    let start = array.block().instructions().into_iter().find(|it| !it.is(Opcode::LLVMAlloca))?;
    clear(&Builder::before(start), twin, Value::i64(bytes as i64));
    for access in accesses {
        let b = Builder::before(access);
        let Some((address, ty)) = access.memory_access() else {
            clear(&b, in_twin(&b, access.operand(0), twin), access.operand(2));
            continue;
        };
        let (place, ty) = (in_twin(&b, address, twin), Type::int(ty.bits()));
        if access.is(Opcode::LLVMStore) {
            let mask = marks.mask_of(&b, access.operand(0));
            b.store(b.resize(mask, ty, false), place).aligned(access.alignment());
        } else {
            let mask = b.load(ty, place).aligned(access.alignment());
            marks.taint(access, b.resize(mask, Type::int(32), false));
        }
    }
    Some(twin)
}

fn in_twin(b: &Builder, address: Value, twin: Value) -> Value {
    if !address.is(Opcode::LLVMGetElementPtr) {
        return twin;
    }
    let mut operands = address.operands();
    operands[0] = in_twin(b, operands[0], twin);
    b.index_like(address, &operands)
}
