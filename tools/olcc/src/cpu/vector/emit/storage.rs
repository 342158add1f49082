//! Where a tile's state lives while other tiles run.
//!
//! A value that the whole group agrees on stays in a register. The others lie in the tile's
//! scratch memory, in the form that their shape gives them, between the mask of the threads that
//! have not returned and the private variables. In a kernel with stops, that mask is the first
//! field of a [`Warp`].

use offload_kernel_abi::Warp;

use super::mask::Mask;
use super::wide::Wide;
use super::{Frame, TileInstance};
use crate::cpu::vector::analysis::slots::KernelAnalysis;
use crate::cpu::vector::analysis::{CACHE_LINE, Shape};
use crate::cpu::vector::prepare::Prepared;
use crate::ir::{Type, Value};

pub struct Slot {
    shape: Shape,
    home: Home,
    /// Whether storing it means that the thread waits at a barrier.
    parks: bool,
    /// Whether a store has to leave the other lanes' values alone. In step, those lanes have returned.
    is_blended: bool,
}

enum Home {
    /// [`Frame::next_region`], which only the driver reads.
    Dispatch,
    /// Two variables: every tile reads what the last region left, and writes for the next.
    Common { current: Value, next: Value },
    /// The type and offset of each register.
    Scratch(Vec<(Type, u64)>),
}

pub struct Storage {
    /// In the order of [`Prepared::slots`].
    slots: Vec<Slot>,
    /// The variables of each [`Home::Common`].
    common: Vec<(Value, Value)>,
    numbers: std::collections::HashMap<Value, usize>,
    /// Whether the threads that wait at a barrier have to be recorded.
    pub tracks_threads: bool,
    private_offset: u64,
    pub tile_bytes: u64,
}

fn alignment(ty: Type) -> u64 {
    u64::from(ty.alignment()).min(CACHE_LINE)
}

impl Storage {
    /// Regions that `are_apart`, in functions of their own, cannot share registers.
    pub fn new(
        frame: &Frame,
        kernel: &Prepared,
        analysis: &KernelAnalysis,
        are_apart: bool,
    ) -> Self {
        let mut end = match kernel.slots.is_empty() {
            true => 0,
            false if kernel.has_stops() => size_of::<Warp>() as u64,
            false => frame.mask_type().size(),
        };
        let mut largest = alignment(frame.mask_type());
        let mut allocate = |ty: Type| {
            largest = largest.max(alignment(ty));
            let offset = end.next_multiple_of(alignment(ty));
            end = offset + ty.size();
            (ty, offset)
        };
        let slots = kernel.slots.iter().enumerate().map(|(number, &slot)| {
            let (ty, shape) = (slot.value_type(), analysis.slots[&slot]);
            let home = match analysis.is_common(slot) {
                true if number == 0 => Home::Dispatch,
                true if !are_apart => {
                    Home::Common { current: frame.b.variable(ty), next: frame.b.variable(ty) }
                }
                _ => Home::Scratch(
                    frame.register_types(ty, shape).into_iter().map(&mut allocate).collect(),
                ),
            };
            let is_blended = !analysis.are_tiles_in_step && !kernel.settled.contains(&slot);
            Slot { shape, home, parks: number == 0, is_blended }
        });
        let slots: Vec<_> = slots.collect();
        let common = slots.iter().filter_map(|slot| match slot.home {
            Home::Common { current, next } => Some((current, next)),
            _ => None,
        });
        // Tiles that keep only a few scalars share cache lines.
        let is_small = kernel.private_bytes == 0 && !kernel.has_stops();
        let private_offset = end.next_multiple_of(if is_small { largest } else { CACHE_LINE });
        let private_bytes = kernel.private_bytes * u64::from(frame.tile.lanes());
        Self {
            common: common.collect(),
            slots,
            numbers: kernel.slots.iter().copied().zip(0..).collect(),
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

    pub fn private(&self, frame: &Frame, instance: TileInstance) -> Value {
        frame.b.offset(instance.scratch, self.private_offset as i64)
    }

    /// The threads of a tile that wait at a barrier.
    pub fn parked(frame: &Frame, instance: TileInstance) -> Value {
        frame.b.load(frame.mask_type(), instance.scratch)
    }

    pub fn set_parked(frame: &Frame, instance: TileInstance, lanes: Value) {
        frame.b.store(lanes, instance.scratch);
    }

    pub fn write(
        &self,
        frame: &Frame,
        instance: TileInstance,
        slot: &Slot,
        value: &Wide,
        mask: Mask,
    ) {
        let b = &frame.b;
        if slot.parks && self.tracks_threads {
            Self::set_parked(frame, instance, b.or(Self::parked(frame, instance), mask.bits));
        }
        if value.registers()[0].is_undefined() {
            return;
        }
        let mut value = frame.reshape(value, slot.shape);
        if slot.is_blended {
            let old = slot.read(frame, instance);
            value = Wide::Varying(frame.blend(mask, value.registers()[0], old.registers()[0]));
        }
        match &slot.home {
            Home::Dispatch => _ = b.store(value.start(0), frame.next_region),
            Home::Common { next, .. } => b.set(*next, value.start(0)),
            Home::Scratch(registers) => {
                for (&(ty, offset), &register) in registers.iter().zip(value.registers()) {
                    b.store(register, b.offset(instance.scratch, offset as i64))
                        .aligned(alignment(ty) as u32);
                }
            }
        }
    }

    /// Forgets the last group's common values, so that they take no registers.
    pub fn start_group(&self, frame: &Frame) {
        frame.b.store(Value::i32(0), frame.next_region);
        self.common
            .iter()
            .for_each(|&(_, next)| frame.b.set(next, next.allocated_type().undefined()));
    }

    /// Once every tile has run a region in step, makes what they wrote current. Returns the next
    /// region, which is 0 if no thread has parked.
    pub fn pass_barrier(&self, frame: &Frame) -> Value {
        let b = &frame.b;
        self.common.iter().for_each(|&(current, next)| b.set(current, b.get(next)));
        let region = b.load(Type::int(32), frame.next_region);
        b.store(Value::i32(0), frame.next_region);
        region
    }
}

impl Slot {
    pub fn read(&self, frame: &Frame, instance: TileInstance) -> Wide {
        let b = &frame.b;
        match &self.home {
            Home::Dispatch => unreachable!("no region reads it"),
            Home::Common { current, .. } => Wide::uniform(b.get(*current)),
            Home::Scratch(registers) => {
                let load = |&(ty, offset): &(Type, u64)| {
                    b.load(ty, b.offset(instance.scratch, offset as i64))
                        .aligned(alignment(ty) as u32)
                };
                Wide::from_registers(registers.iter().map(load).collect(), self.shape)
            }
        }
    }
}
