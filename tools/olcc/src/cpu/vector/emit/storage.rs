//! Where a tile's state lives while other tiles run.
//!
//! A value that the whole group agrees on stays in a register. The others lie in the tile's
//! scratch memory, in the form that their shape gives them, between the mask of the threads that
//! have not returned and the private variables.

use super::mask::Mask;
use super::wide::Wide;
use super::{Frame, Place};
use crate::cpu::vector::analysis::Shape;
use crate::cpu::vector::analysis::slots::KernelAnalysis;
use crate::cpu::vector::prepare::Prepared;
use crate::ir::{Type, Value};

const CACHE_LINE: u64 = 64;

pub struct Slot {
    shape: Shape,
    home: Home,
    /// Whether storing it means that the thread waits at a barrier.
    parks: bool,
}

enum Home {
    /// Two variables: every tile reads what the last region left, and writes for the next.
    Common { current: Value, next: Value },
    /// The type and offset of each register.
    Scratch(Vec<(Type, u64)>),
}

pub struct Storage {
    /// In the order of [`Prepared::slots`].
    slots: Vec<Slot>,
    numbers: std::collections::HashMap<Value, usize>,
    is_in_step: bool,
    /// Whether the threads that wait at a barrier have to be recorded.
    pub tracks_threads: bool,
    private_offset: u64,
    pub tile_bytes: u64,
}

fn alignment(ty: Type) -> u64 {
    u64::from(ty.alignment()).min(CACHE_LINE)
}

impl Storage {
    pub fn new(frame: &Frame, kernel: &Prepared, analysis: &KernelAnalysis) -> Self {
        let mut end = if kernel.slots.is_empty() { 0 } else { frame.mask_type().size() };
        let mut allocate = |ty: Type| {
            let offset = end.next_multiple_of(alignment(ty));
            end = offset + ty.size();
            (ty, offset)
        };
        let slots = kernel.slots.iter().enumerate().map(|(number, &slot)| {
            let (ty, shape) = (slot.value_type(), analysis.slots[&slot]);
            let home = match analysis.is_common(slot) {
                true => Home::Common { current: frame.b.variable(ty), next: frame.b.variable(ty) },
                false => Home::Scratch(
                    frame.register_types(ty, shape).into_iter().map(&mut allocate).collect(),
                ),
            };
            Slot { shape, home, parks: number == 0 }
        });
        let slots = slots.collect();
        let private_offset = end.next_multiple_of(CACHE_LINE);
        let private_bytes = kernel.private_bytes * u64::from(frame.tile.lanes());
        Self {
            slots,
            numbers: kernel.slots.iter().copied().zip(0..).collect(),
            is_in_step: analysis.is_in_step,
            tracks_threads: !kernel.slots.is_empty() && !analysis.is_always_full,
            private_offset,
            tile_bytes: private_offset + private_bytes.next_multiple_of(CACHE_LINE),
        }
    }

    /// The slot that a global variable stands for.
    pub fn slot(&self, variable: Value) -> Option<&Slot> {
        self.numbers.get(&variable).map(|&number| &self.slots[number])
    }

    /// The slot with the region that each thread runs next.
    pub fn next_region(&self) -> &Slot {
        &self.slots[0]
    }

    pub fn private(&self, frame: &Frame, place: Place) -> Value {
        frame.b.offset(place.scratch, self.private_offset as i64)
    }

    /// The threads of a tile that wait at a barrier.
    pub fn parked(frame: &Frame, place: Place) -> Value {
        frame.b.load(frame.mask_type(), place.scratch)
    }

    pub fn set_parked(frame: &Frame, place: Place, lanes: Value) {
        frame.b.store(lanes, place.scratch);
    }

    pub fn write(&self, frame: &Frame, place: Place, slot: &Slot, value: &Wide, mask: Mask) {
        let b = &frame.b;
        if slot.parks && self.tracks_threads {
            Self::set_parked(frame, place, b.or(Self::parked(frame, place), mask.bits));
        }
        if value.registers()[0].is_undefined() {
            return;
        }
        let mut value = frame.reshape(value, slot.shape);
        // In step, the lanes that are off have returned, and their values no longer matter.
        if !self.is_in_step {
            let old = slot.read(frame, place);
            value = Wide::Varying(frame.blend(mask, value.registers()[0], old.registers()[0]));
        }
        match &slot.home {
            Home::Common { next, .. } => b.set(*next, value.start(0)),
            Home::Scratch(registers) => {
                for (&(ty, offset), &register) in registers.iter().zip(value.registers()) {
                    b.store(register, b.offset(place.scratch, offset as i64))
                        .aligned(alignment(ty) as u32);
                }
            }
        }
    }

    /// Forgets the last group's common values, so that they take no registers.
    pub fn start_group(&self, frame: &Frame) {
        for slot in &self.slots {
            if let Home::Common { next, .. } = slot.home {
                let ty = next.allocated_type();
                frame.b.set(next, if slot.parks { ty.zero() } else { ty.undefined() });
            }
        }
    }

    /// Once every tile has run a region, makes what they wrote current. Until a thread parks
    /// again, the next region is 0, which stands for none.
    pub fn pass_barrier(&self, frame: &Frame) {
        for slot in &self.slots {
            if let Home::Common { current, next } = slot.home {
                frame.b.set(current, frame.b.get(next));
                if slot.parks {
                    frame.b.set(next, Value::i32(0));
                }
            }
        }
    }
}

impl Slot {
    /// The value of a slot that the whole group agrees on.
    pub fn read_common(&self, frame: &Frame) -> Option<Value> {
        match self.home {
            Home::Common { current, .. } => Some(frame.b.get(current)),
            Home::Scratch(_) => None,
        }
    }

    pub fn read(&self, frame: &Frame, place: Place) -> Wide {
        let b = &frame.b;
        match &self.home {
            Home::Common { current, .. } => Wide::uniform(b.get(*current)),
            Home::Scratch(registers) => {
                let load = |&(ty, offset): &(Type, u64)| {
                    b.load(ty, b.offset(place.scratch, offset as i64)).aligned(alignment(ty) as u32)
                };
                Wide::from_registers(registers.iter().map(load).collect(), self.shape)
            }
        }
    }
}
