//! Allocating, registering and asking about memory.

use crate::call::{Call, Out, entries};
use crate::engine::Action;
use crate::options::OPTIONS;
use crate::status::*;
use crate::world::{Id, Kind, Region, World, new_id};
use sim_kit::fill_with_junk;
use sim_kit::host::is_mapped;
use std::alloc::{self, Layout};

const ALIGNMENT: usize = 256;
/// In place of a device.
const CPU: i32 = -1;

/// How far past an aligned address an allocation in host memory starts.
fn skew(kind: Kind) -> usize {
    if OPTIONS.misalign && kind == Kind::Pinned { 64 } else { 0 }
}

fn host_layout(kind: Kind, size: usize) -> Layout {
    Layout::from_size_align(size + skew(kind), ALIGNMENT).expect("the size was bounded")
}

impl World {
    pub fn free_region(&mut self, start: usize) {
        let Some(Region { kind, device, size }) = self.regions.remove(&start) else { return };
        match kind {
            Kind::Device | Kind::Variable(_) | Kind::External(_) => {
                self.devices[device].arena.free(start)
            }
            // SAFETY: `allocate` made the block with this layout.
            Kind::Managed | Kind::Pinned => unsafe {
                fill_with_junk(start, size);
                alloc::dealloc((start - skew(kind)) as *mut u8, host_layout(kind, size));
            },
            Kind::Registered | Kind::Virtual => {}
        }
    }
}

impl Call {
    fn allocate(&mut self, out: Out<usize>, kind: Kind, size: usize) -> Result {
        let device = self.device()?;
        self.require(size > 0, "the size is 0")?;
        let start = match kind {
            _ if size > OPTIONS.memory => None,
            Kind::Device => self.devices[device].arena.allocate(size),
            // SAFETY: the size is not zero, and only a block that was given is written.
            _ => unsafe {
                let block = alloc::alloc(host_layout(kind, size)) as usize;
                (block != 0).then(|| block + skew(kind)).inspect(|&at| fill_with_junk(at, size))
            },
        };
        let start = start.ok_or(OUT_OF_MEMORY)?;
        self.regions.insert(start, Region { kind, device, size });
        self.put(out, start)
    }

    pub fn free(&mut self, start: usize, kinds: &[Kind], otherwise: Status) -> Result {
        self.device()?;
        if !self.regions.get(&start).is_some_and(|region| kinds.contains(&region.kind)) {
            let why =
                format_args!("{start:#x} is not the start of memory that is one of {kinds:?}");
            return Err(self.refuse(otherwise, why));
        }
        self.require(!self.is_in_use(start), format_args!("work is pending on {start:#x}"))?;
        if self.regions[&start].kind != Kind::Registered {
            self.wait_for_device();
        }
        self.free_region(start);
        Ok(())
    }
}

entries! {
    fn cuMemAlloc_v2(call, out: Out<usize>, size: usize) {
        call.allocate(out, Kind::Device, size)
    } unchecked {
        // Nothing will touch it, so any new address in a part of the address space unused will do.
        out.offer((1 << 60) + (new_id() << 24));
    }

    fn cuMemAllocManaged(call, out: Out<usize>, size: usize, flags: u32) {
        call.require(matches!(flags, 1 | 2), "the flags must say where the memory is attached")?;
        call.allocate(out, Kind::Managed, size)
    }

    fn cuMemAllocHost_v2(call, out: Out<usize>, size: usize) {
        call.allocate(out, Kind::Pinned, size)
    }

    fn cuMemFree_v2(call, start: usize) {
        match call.regions.get(&start).map(|region| region.kind) {
            Some(kind @ Kind::External(_)) => call.free(start, &[kind], INVALID_VALUE),
            _ => call.free(start, &[Kind::Device, Kind::Managed], INVALID_VALUE),
        }
    } unchecked {}

    fn cuMemFreeHost(call, start: usize) {
        call.free(start, &[Kind::Pinned], INVALID_VALUE)
    }

    fn cuMemHostRegister_v2(call, start: usize, size: usize, flags: u32) {
        let device = call.device()?;
        let end = start.checked_add(size).filter(|_| size > 0 && flags < 16);
        let end = end.ok_or_else(|| call.refuse(INVALID_VALUE, "the size or the flags are wrong"))?;
        let last = call.regions.range(..end).next_back();
        match last.filter(|&(&other, region)| other + region.size > start) {
            Some((_, Region { kind: Kind::Registered, .. })) => Err(HOST_MEMORY_ALREADY_REGISTERED),
            None if is_mapped(start, size) && !call.is_device_address(start) => {
                call.regions.insert(start, Region { kind: Kind::Registered, device, size });
                Ok(())
            }
            _ => Err(INVALID_VALUE),
        }
    }

    fn cuMemHostUnregister(call, start: usize) {
        call.free(start, &[Kind::Registered], HOST_MEMORY_NOT_REGISTERED)
    }

    fn cuMemPrefetchAsync(call, start: usize, size: usize, to: i32, stream: Id) {
        let stream = call.stream(stream)?;
        call.require(OPTIONS.extras, "the GPU cannot prefetch")?;
        if to != CPU {
            call.ordinal(to)?;
        }
        let (region, Region { kind, .. }) = call.device_range(start, size)?;
        call.require(kind == Kind::Managed && size > 0, "the range is empty or not managed")?;
        call.submit(stream, vec![region], Action::Nothing).map(drop)
    }

    fn cuPointerGetAttributes(
        call, count: u32, attributes: *const u32, values: *const *mut u8, address: usize,
    ) {
        let found = call.region_at(address);
        let of = |read: fn(usize, Region) -> usize| found.map_or(0, |(at, region)| read(at, region));
        for index in 0..count as usize {
            // SAFETY: the caller passes two arrays of `count` elements.
            let (attribute, to) = unsafe { (*attributes.add(index), *values.add(index)) };
            let (value, size) = match attribute {
                1 => match found {
                    Some((_, it)) if it.kind != Kind::Virtual => (call.devices[it.device].context, 8),
                    _ => (0, 8),
                },
                8 => (of(|_, region| (region.kind == Kind::Managed).into()), 4),
                2 => (of(|_, region| if region.kind.is_on_host() { 1 } else { 2 }), 4),
                9 => (of(|_, region| region.device), 4),
                11 => (of(|start, _| start), 8),
                12 => (of(|_, region| region.size), 8),
                _ => return Err(call.refuse(NOT_SUPPORTED, "the simulator lacks this attribute")),
            };
            // SAFETY: each value has the size of its attribute.
            unsafe { to.copy_from(value.to_le_bytes().as_ptr(), size) };
        }
        Ok(())
    }
}
