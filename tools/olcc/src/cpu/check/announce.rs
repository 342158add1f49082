//! What the checker has to hear of each instruction.

use offload_kernel_abi::Site;

use super::shortcut::is_plainly_private;
use super::unwritten::{MASK_BYTES, Marks};
use super::{Announcement, action, place};
use crate::cpu::primitive::{Partners, Primitive};
use crate::ir::{Builder, Function, Opcode, Type, Value};

pub fn all_of(function: Function, marks: &mut Marks) {
    // What an access means depends on its users, which the marks would hide.
    let with_action = |it: Value| (it, it.memory_access().map(|_| action::of(it)));
    let instructions: Vec<_> = function.instructions().into_iter().map(with_action).collect();
    for (instruction, action) in instructions {
        if is_unset_variable(instruction) {
            marks.taint(instruction, Value::i32(-1));
        }
        let Some(place) =
            place(instruction).or_else(|| synchronisation(instruction).map(|_| "".into()))
        else {
            continue;
        };
        let mut announcer =
            Announcer { b: Builder::before(instruction), instruction, place, marks };
        match (action, synchronisation(instruction)) {
            (Some(action), _) => announcer.access(action),
            (_, Some(announcement)) => _ = announcer.emit(announcement),
            _ if instruction.is(Opcode::LLVMCall) => announcer.call(),
            _ => {}
        }
    }
}

/// Whether this is the value that a number has before it is set. Structs and arrays are left out, since
/// libraries copy their padding and their unused elements as words.
fn is_unset_variable(instruction: Value) -> bool {
    let ty = instruction.ty();
    instruction.is(Opcode::LLVMFreeze)
        && instruction.operand(0).is_undefined()
        && (ty.is_int() || ty.is_float())
        && instruction.is_used()
}

fn synchronisation(instruction: Value) -> Option<Announcement> {
    let when = |holds: bool, flag: u32| if holds { flag } else { 0 };
    if instruction.is(Opcode::LLVMFence) {
        let scope = when(instruction.is_single_threaded(), Site::IN_GROUP);
        return Some(Announcement::new(Site::FENCE | scope));
    }
    let meeting = match Primitive::called_by(instruction)? {
        Primitive::Barrier => {
            let is_unaligned = instruction.called_value().name().ends_with("unaligned");
            return Some(Announcement::new(Site::BARRIER | when(is_unaligned, Site::UNALIGNED)));
        }
        Primitive::SyncLanes(Partners::Converged) => Site::SYNC | Site::UNALIGNED,
        Primitive::SyncLanes(Partners::Masked) => Site::SYNC,
        Primitive::Ballot(Partners::Masked) => Site::VOTE,
        Primitive::Shuffle(Partners::Masked) => 0,
        _ => return None,
    };
    let value = *instruction.arguments().last()?;
    Some(Announcement { value, ..Announcement::new(Site::MEET | meeting) })
}

struct Announcer<'a> {
    /// Just before the instruction.
    b: Builder,
    instruction: Value,
    place: String,
    marks: &'a mut Marks,
}

impl Announcer<'_> {
    fn emit(&self, announcement: Announcement) -> Value {
        match is_plainly_private(announcement.address, announcement.bytes) {
            true => Value::i32(0),
            false => announcement.emit(&self.b, &self.place),
        }
    }

    fn access(&mut self, action: u32) {
        let access = self.instruction;
        let Some((address, ty)) = access.memory_access() else { return };
        let bytes = Value::i64(ty.bits().div_ceil(8).into());
        if is_plainly_private(address, bytes) {
            return;
        }
        let alignment = access.alignment();
        let mut announcement =
            Announcement { address, bytes, alignment, ..Announcement::new(action) };
        if action & Site::WRITE != 0 {
            let is_store = access.is(Opcode::LLVMStore);
            let stored = access.operand(if is_store { 0 } else { access.operands().len() - 1 });
            announcement.value = digest(&self.b, &[stored]);
            announcement.unwritten = self.marks.mask_of(&self.b, stored);
        }
        let mask = self.emit(announcement);
        if action & Site::READ != 0 && access.is_used() {
            self.marks.taint(access, mask);
        }
    }

    fn call(&mut self) {
        let call = self.instruction;
        let at = |action, address| Announcement { address, ..Announcement::new(action) };
        let Some(callee) = call.callee() else {
            if !call.called_value().is_inline_assembly() {
                self.emit(at(Site::CALL, call.called_value()));
            }
            return;
        };
        match call.intrinsic().unwrap_or_else(|| callee.name()).as_str() {
            "memcpy" | "memcpy.inline" | "memmove" => self.copy(),
            "memset" | "memset.inline" => {
                let write = self.range(Site::WRITE | Site::HAS_VALUE, 0);
                self.emit(Announcement { value: call.operand(1), ..write });
            }
            "memcmp" => (0..2).for_each(|side| _ = self.emit(self.range(Site::READ, side))),
            "strlen" => {
                self.emit(Announcement { bytes: Value::i64(1), ..at(Site::READ, call.operand(0)) });
            }
            "malloc" => {
                let block = Announcement { bytes: call.operand(0), ..at(Site::MALLOC, call) };
                block.emit(&Builder::before(call.next()), &self.place);
            }
            "free" => {
                at(Site::FREE, call.operand(0)).emit(&self.b, &self.place);
                call.erase();
            }
            _ => {}
        }
    }

    /// For an argument of a call whose third is a size.
    fn range(&self, action: u32, argument: u32) -> Announcement {
        let call = self.instruction;
        Announcement {
            address: call.operand(argument as usize),
            bytes: call.operand(2),
            alignment: call.argument_alignment(argument),
            ..Announcement::new(action)
        }
    }

    /// A short copy becomes loads and stores, so that its unwritten bytes can be followed.
    fn copy(&mut self) {
        let (read, write) =
            (self.range(Site::READ | Site::COPY, 1), self.range(Site::WRITE | Site::COPY, 0));
        let (from, to, alignment) =
            (read.address, write.address, read.alignment.min(write.alignment));
        if [from, to].iter().all(|&side| is_plainly_private(side, read.bytes)) {
            return;
        }
        let is_short = |bytes: &i64| (1..=MASK_BYTES as i64).contains(bytes);
        let bytes = read.bytes.as_int().filter(|it| is_short(it) && !self.instruction.is_used());
        let (b, mask) = (&self.b, self.emit(read));
        let Some(bytes) = bytes else {
            if !is_plainly_private(to, write.bytes) {
                let value = b.cast_pointer(from, Type::int(64));
                self.emit(Announcement { value, unwritten: mask, ..write });
            }
            return;
        };

        let size = 1 << bytes.trailing_zeros().min(if alignment >= 8 { 3 } else { 2 });
        // A pointer that was copied as a number would lose its base.
        let ty = if size == 8 { Type::pointer() } else { Type::int(8 * size) };
        let (mut pieces, mut unwritten) = (Vec::new(), Value::i32(0));
        for offset in (0..bytes).step_by(size as usize) {
            let piece = b.load(ty, b.offset(from, offset)).aligned(alignment.min(size));
            let piece = self.marks.tainted(b, piece, b.lshr(mask, Value::i32(offset)));
            unwritten = b.or(unwritten, b.shl(self.marks.mask_of(b, piece), Value::i32(offset)));
            pieces.push(piece);
        }
        let (action, value) = (write.action | Site::HAS_VALUE, digest(b, &pieces));
        self.emit(Announcement { action, value, unwritten, ..write });
        for (piece, offset) in pieces.into_iter().zip((0..).step_by(size as usize)) {
            b.store(piece, b.offset(to, offset)).aligned(alignment.min(size));
        }
        self.instruction.erase();
    }
}

/// A number that is the same for the same values, and seldom otherwise.
fn digest(b: &Builder, values: &[Value]) -> Value {
    let of_one = |&value: &Value| match value.ty().parts() {
        Some(parts) => {
            digest(b, &(0..parts.len() as u32).map(|it| b.part(value, it)).collect::<Vec<_>>())
        }
        None => b.resize(b.reinterpret(value, Type::int(value.ty().bits())), Type::int(64), false),
    };
    let mix = |sum, next| b.add(b.mul_constant(sum, 0x0100_0000_01b3), next);
    values.iter().map(of_one).reduce(mix).unwrap_or(Value::i64(0))
}
