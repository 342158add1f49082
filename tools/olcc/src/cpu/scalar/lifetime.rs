//! Turns constructors and destructors into two kernels, so that loading an image runs no code.
//!
//! Constructors run by ascending priority. Then, at the end, C++ objects are destroyed in the
//! reverse order of their construction, and destructor functions run by descending priority.

use offload_kernel_abi::Role;

use crate::ir::{AtomicOp, Builder, Function, Linkage, Module, Ordering, Type, Value};

pub fn synthesise(module: Module) -> Vec<(Role, Function)> {
    let constructors = take_list(module, "llvm.global_ctors");
    let destructors = take_list(module, "llvm.global_dtors");
    let objects = register_objects(module);
    let mut kernels = Vec::new();
    let mut add_kernel = |role, name, body: &dyn Fn(&Builder)| {
        let function = module.add_function(name, Type::function(Type::void(), &[]));
        function.0.set_linkage(Linkage::LLVMExternalLinkage);
        let b = Builder::at_end(function.append_block());
        body(&b);
        b.finish(None);
        kernels.push((role, function));
    };
    let call = |b: &Builder, function: &Value| {
        b.call_pointer(Type::function(Type::void(), &[]), *function, &[]);
    };
    if !constructors.is_empty() {
        add_kernel(Role::Constructor, "(constructors)", &|b| {
            constructors.iter().for_each(|function| call(b, function));
        });
    }
    if !destructors.is_empty() || objects.is_some() {
        add_kernel(Role::Destructor, "(destructors)", &|b| {
            objects.into_iter().for_each(|list| destroy_objects(b, list));
            destructors.iter().rev().for_each(|function| call(b, function));
        });
    }
    kernels
}

/// Removes one of LLVM's lists of functions, and returns them by ascending priority.
fn take_list(module: Module, name: &str) -> Vec<Value> {
    let Some(list) = module.global(name) else { return Vec::new() };
    let mut entries = list.initializer().map_or(Vec::new(), Value::operands);
    entries.sort_by_key(|entry| entry.operand(0).as_int());
    let functions = entries.iter().map(|entry| entry.operand(1)).collect();
    list.erase_global();
    functions
}

/// The fields of a node in the list of objects to destroy.
const NEXT: i64 = 0;
const DESTRUCTOR: i64 = 8;
const OBJECT: i64 = 16;

/// Makes each call of `__cxa_atexit` push a static node of its own, and returns the list's head.
fn register_objects(module: Module) -> Option<Value> {
    let calls = module.function("__cxa_atexit")?.calls();
    let pointer = Type::pointer();
    let variable =
        |ty: Type| module.define_global("objects", ty.zero(), Linkage::LLVMInternalLinkage);
    let head = variable(pointer);
    for call in calls {
        let (b, node) = (Builder::before(call), variable(pointer.array(3)));
        // Threads can race to construct a local static; the node must still be pushed only once.
        let order = Ordering::LLVMAtomicOrderingSequentiallyConsistent;
        let exchange =
            |place, value| b.atomic(AtomicOp::LLVMAtomicRMWBinOpXchg, place, value, order);
        let is_repeat = b.non_zero(exchange(b.offset(node, DESTRUCTOR), call.operand(0)));
        let (nowhere, next) = (b.variable(pointer), b.offset(node, NEXT));
        b.store(b.cast_pointer(call.operand(1), pointer), b.offset(node, OBJECT));
        let previous = exchange(b.select(is_repeat, nowhere, head), node);
        b.store(previous, b.select(is_repeat, nowhere, next));
        call.replace_and_erase(Value::i32(0));
    }
    Some(head)
}

fn destroy_objects(b: &Builder, head: Value) {
    let pointer = Type::pointer();
    b.repeat(|| {
        let node = b.load(pointer, head);
        let exists = b.non_zero(node);
        b.when(exists, || {
            let [next, destructor, object] =
                [NEXT, DESTRUCTOR, OBJECT].map(|field| b.load(pointer, b.offset(node, field)));
            b.store(next, head);
            b.call_pointer(Type::function(Type::void(), &[pointer]), destructor, &[object]);
        });
        exists
    });
}
