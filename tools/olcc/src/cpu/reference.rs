//! Builds the reference executor's code: the scalar module, with each primitive turned into a
//! read of the running `Thread` or a call into the runtime.
//!
//! Expects a module from [`super::scalar`]. Guarantees an entry point for each kernel, and that
//! no call of a primitive is left.

use std::mem::offset_of;

use offload_kernel_abi::{CALL_STACK_BYTES, Services, Stop, StopKind, Thread};

use super::image::call_service;
use super::primitive::Primitive;
use super::scalar::{Kernel, Program, frame_bytes};
use super::{Unit, source_line};
use crate::Error;
use crate::ir::{Builder, Cfg, Function, Linkage, Opcode, Type, Value};

/// As in the manifest.
#[derive(Clone, Copy)]
pub struct StackSize {
    pub usable: u32,
    pub reserve: u32,
}

pub fn entry_symbol(kernel: &Kernel) -> String {
    format!("reference.{}", kernel.symbol)
}

pub fn lower(unit: &Unit, program: &Program) -> Result<StackSize, Error> {
    // The lanes inside a call must go on before those waiting after it, so callees come first.
    let (mut functions, uncalled): (Vec<_>, Vec<_>) =
        unit.module.defined_functions().into_iter().partition(|function| function.0.is_used());
    let stack = guard_stack(unit, &functions, &uncalled);
    functions.extend(uncalled);

    let mut sites = 0;
    for function in functions {
        let cfg = Cfg::new(function);
        let mut lowering = Lowering { function, thread: None, sites: &mut sites };
        for instruction in cfg.blocks.iter().flat_map(|block| block.instructions()) {
            lowering.lower(instruction);
        }
    }
    program.kernels.iter().for_each(|kernel| add_entry(unit, kernel));
    unit.run("always-inline,globaldce,function(unreachableblockelim)");
    unit.checkpoint("reference")?;
    Ok(stack)
}

fn current_thread(b: &Builder) -> Value {
    call_service(b, offset_of!(Services, thread), Type::pointer(), &[])
}

fn pointer_field(b: &Builder, thread: Value, field: usize) -> Value {
    b.load(Type::pointer(), b.offset(thread, field as i64))
}

/// Computes [`Primitive::IsShared`] or [`Primitive::IsPrivate`].
pub fn classify_pointer(b: &Builder, question: Primitive, thread: Value, pointer: Value) -> Value {
    let bounds = match question {
        Primitive::IsShared => [offset_of!(Thread, shared), offset_of!(Thread, shared_end)],
        _ => [offset_of!(Thread, private), offset_of!(Thread, private_end)],
    };
    let [start, end] = bounds.map(|field| pointer_field(b, thread, field));
    b.resize(b.and(b.not(b.below(pointer, start)), b.below(pointer, end)), Type::int(32), false)
}

/// Checks the stack wherever its depth is not known, and says how much a thread needs.
fn guard_stack(unit: &Unit, called: &[Function], uncalled: &[Function]) -> StackSize {
    let check = unit.module.add_function(
        "check_stack",
        Type::function(Type::void(), &[Type::int(64), Type::pointer()]),
    );
    check.0.set_linkage(Linkage::LLVMInternalLinkage);
    check.add_attributes(&["alwaysinline"]);
    let b = Builder::at_end(check.append_block());
    let limit = pointer_field(&b, current_thread(&b), offset_of!(Thread, stack_limit));
    let top = b.intrinsic("stacksave", &[Type::pointer()], &[]);
    let [limit, top] = [limit, top].map(|pointer| b.cast_pointer(pointer, Type::int(64)));
    let room = b.apply("usub.sat", &[top, limit]);
    b.when(b.not(b.below(check.parameters()[0], room)), || {
        let reason = check.parameters()[1];
        call_service(&b, offset_of!(Services, trap), Type::void(), &[reason]);
    });
    b.finish(None);

    let reason = |at: Value| {
        let place = source_line(at).map_or(String::new(), |place| format!(" at {place}"));
        unit.module.string(&format!("stack overflow{place}"))
    };
    for &function in called {
        let mut body = function.entry().instructions().into_iter();
        let first = body.find(|i| !i.is(Opcode::LLVMAlloca)).expect("a block has a terminator");
        Builder::before(first).call(check, &[Value::i64(0), reason(function.0)]);
    }
    for array in unit.module.instructions() {
        if array.is(Opcode::LLVMAlloca) && array.allocated_bytes().is_none() {
            let b = Builder::before(array);
            let length = b.resize(array.operand(0), Type::int(64), false);
            let bytes = b.mul_constant(length, array.allocated_type().size() as i64);
            b.call(check, &[bytes, reason(array)]);
        }
    }

    // Sixteen bytes for each instruction bound what register allocation can add to a frame.
    let frame = |f: &Function| frame_bytes(*f) + 16 * f.instructions().len() as u64;
    let largest = |functions: &[Function]| functions.iter().map(frame).max().unwrap_or(0);
    let dynamic = if check.0.is_used() { CALL_STACK_BYTES + 2 * largest(called) } else { 0 };
    let clamp = |bytes: u64| u32::try_from(bytes).unwrap_or(u32::MAX);
    StackSize { usable: clamp(largest(uncalled) + dynamic), reserve: clamp(largest(called)) }
}

struct Lowering<'a> {
    function: Function,
    thread: Option<Value>,
    sites: &'a mut u32,
}

impl Lowering<'_> {
    fn thread(&mut self) -> Value {
        *self.thread.get_or_insert_with(|| current_thread(&Builder::at_start(self.function)))
    }

    fn stop(&mut self, b: &Builder, call: Value, kind: StopKind) {
        *self.sites += 1;
        let stop = Value::i32(Stop::new(*self.sites, kind).0);
        Primitive::replace_with_stop(b, call, |value, mask| {
            call_service(b, offset_of!(Services, stop), Type::pointer(), &[stop, value, mask])
        });
    }

    fn lower(&mut self, instruction: Value) {
        let Some(primitive) = Primitive::called_by(instruction) else { return };
        let (b, ty) = (Builder::before(instruction), instruction.ty());
        let service = |service| call_service(&b, service, Type::void(), &instruction.arguments());
        let result = match primitive {
            Primitive::Barrier => service(offset_of!(Services, barrier)),
            Primitive::Exit => service(offset_of!(Services, exit)),
            Primitive::Trap => service(offset_of!(Services, trap)),
            Primitive::Check => {
                call_service(&b, offset_of!(Services, check_thread), ty, &instruction.arguments())
            }
            Primitive::AnyLane => instruction.operand(0),
            Primitive::YieldGroup => return self.stop(&b, instruction, StopKind::Yield),
            _ if primitive.is_lane_operation() => {
                return self.stop(&b, instruction, primitive.stop_kind().expect("each has one"));
            }
            Primitive::IsShared | Primitive::IsPrivate => {
                classify_pointer(&b, primitive, self.thread(), instruction.operand(0))
            }
            query => {
                let field = query.thread_field().expect("only queries are left");
                b.load(ty, b.offset(self.thread(), field as i64))
            }
        };
        if !ty.is_void() {
            instruction.replace_uses(result);
        }
        instruction.erase();
    }
}

fn add_entry(unit: &Unit, kernel: &Kernel) {
    let entry = unit.module.add_function(&entry_symbol(kernel), Type::function(Type::void(), &[]));
    entry.0.set_linkage(Linkage::LLVMExternalLinkage);
    let b = Builder::at_end(entry.append_block());
    let body = unit.function(&kernel.symbol);
    if unit.options.debug_info {
        // The entry point has no debug information, and what is inlined into it loses its own.
        body.remove_attributes(&["alwaysinline"]);
    }
    // Vector code can name only what the scalar module did, so this then needs no copy of its own.
    if !body.0.is_used() {
        body.0.set_linkage(Linkage::LLVMInternalLinkage);
    }
    b.call(body, &kernel.load_arguments(&b, body, current_thread(&b)));
    b.finish(None);
}
